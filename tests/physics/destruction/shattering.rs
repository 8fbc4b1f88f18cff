//! Shards.

use super::*;

#[test]
fn a_convex_body_gives_as_many_shards_as_asked_smaller_near_the_blow_and_alike_for_one_seed() {
    let shards = |seed: u32| {
        let mut scene = TestScene::new();
        let pane: Entity = scene.spawn(0.0, 0.0, (RigidBody, BoxCollider::new(4.0, 2.0)));
        let pieces: Vec<Entity> = scene.pieces_of(Cut::shatter(pane, Vec2::X * 2.0, 50, seed).dropping_under(0.0));
        pieces.into_iter().map(|it| scene.center_of_mass(it)).collect::<Vec<Vec2>>()
    };
    let centers: Vec<Vec2> = shards(1);
    assert_eq!(centers.len(), 50);
    assert!(centers.iter().filter(|center| center.x > 0.0).count() > 30);
    assert!(centers == shards(1) && centers != shards(2));
}

#[test]
fn a_glass_survives_a_low_drop_and_shatters_once_in_a_high_one() {
    at_both_scales(|mut scene| {
        scene.floor();
        // 4 m/s is a fall of 0.8 m.
        let glasses: [Entity; 2] = [(-5.0, 0.7), (5.0, 1.1)].map(|(x, drop)| scene.block(x, 0.3 + drop, 0.4, 0.6));
        let shatters: Shatters = Shatters::above(4.0 * scene.units).into_pieces(8);
        let mut fractures: Vec<Fractured> = Vec::new();
        for glass in glasses {
            scene.entity(glass).insert(shatters);
        }
        for _ in 0..180 {
            scene.run(1);
            fractures.extend(scene.fractures());
        }
        let [only] = &fractures[..] else { panic!("{fractures:?}") };
        assert_eq!((only.parent, only.pieces.len() + only.slivers.len()), (glasses[1], 8));
        for &piece in &only.pieces {
            assert_near!(scene.center_of_mass(piece) / scene.units, Vec2::new(5.0, 0.3), 1.5);
        }
    });
}

#[test]
fn a_stone_goes_on_through_a_static_pane_and_a_pebble_or_a_sensor_does_not_break_it() {
    let mut scene = TestScene::new();
    scene.settings().gravity = Vec2::ZERO;
    let pane: Entity = scene.wall(0.0, 0.0, 0.1, 2.0);
    scene.entity(pane).insert(Shatters::above(2.0).with_impulse(5.0));
    let mut throw = |mass: f32, is_a_sensor: bool| {
        let stone: Entity =
            scene.spawn(-1.0, 0.0, (PriorPosition::moving(Vec2::X * 10.0), CircleCollider::new(0.15), Mass(mass)));
        if is_a_sensor {
            scene.entity(stone).insert(Sensor);
        }
        scene.run(30);
        let outcome: (f32, usize) = (scene.velocity(stone).x, scene.stats().bodies - 1);
        scene.world().despawn(stone);
        outcome
    };
    assert_eq!(throw(5.0, true), (10.0, 0));
    assert_eq!(throw(0.1, false).1, 0);
    // Breaking takes 2 m/s, and the whole pane weighs a 25th of the stone.
    let (speed, shards) = throw(5.0, false);
    assert!((7.5..=8.01).contains(&speed) && shards >= 8, "{speed} m/s, {shards} shards");
}

#[test]
fn a_brittle_part_breaks_off_and_leaves_its_body_whole() {
    let mut scene = TestScene::new();
    let car: Entity =
        scene.spawn(0.0, 0.0, (RigidBody, PriorPosition::moving(Vec2::X), BoxCollider::new(4.0, 1.0), Friction(0.2)));
    let pane: Entity =
        scene.spawn(1.0, 1.0, (BoxCollider::new(0.2, 1.0), Shatters::above(2.0).into_pieces(5), ChildOf(car)));
    scene.spawn(3.0, 1.2, (PriorPosition::moving(Vec2::X * -8.0), CircleCollider::new(0.1)));
    let mut fractures: Vec<Fractured> = Vec::new();
    for _ in 0..20 {
        scene.run(1);
        fractures.extend(scene.fractures());
    }
    let [Fractured { parent, pieces, .. }] = &fractures[..] else { panic!("{fractures:?}") };
    assert_eq!((*parent, pieces.len(), scene.get::<Friction>(pieces[1])), (pane, 5, Friction(0.2)));
    assert_near!(scene.mass(car), 4.0, 1e-5);
    assert_near!(scene.center_of_mass(pane), Vec2::new(1.3, 1.0), 0.6);
}
