//! Crates, blows, ropes, fields and filters.

use super::*;

#[test]
fn it_pushes_a_crate_that_its_strength_allows() {
    // It pushes with 50 N, and a crate holds with 6 N for each kg.
    for_each_hero(|hero| {
        for (mass, moves) in [(2.0, true), (100.0, false)] {
            let mut hero = hero.twin();
            hero.scene.floor();
            let block = hero.scene.block(2.0, 0.5, 2.0, 1.0);
            hero.scene.entity(block).insert(Mass(mass));
            hero.scene.entity(hero.entity).insert(Mass(1.0));
            hero.run(2);
            hero.input().walk(1.0);
            hero.run_grounded(180);
            let pushed = hero.scene.position(block).x - 2.0;
            assert!(if moves { pushed > 3.0 } else { pushed < 0.05 }, "{mass} kg went {pushed} m");
            assert_near!(hero.feet(), Vec2::X * (0.7 + pushed), 0.03);
        }
    });
}

#[test]
fn a_blow_carries_it_as_far_as_its_grip_lets_it_whatever_the_stick_says() {
    for_each_hero(|hero| {
        for direction in [0.0, -1.0] {
            let mut hero = hero.twin();
            hero.scene.floor();
            hero.tune(|it, _| (it.seconds_to_top_speed, it.seconds_to_stop) = (0.0, 0.0));
            hero.run(2);
            hero.strike(10.0, 0.0);
            hero.run(1);
            hero.walk(direction, 23);
            // v² / 2a, and half a step.
            assert_near!(hero.feet().x, 100.0 / 50.0 + 5.0 * STEP, 0.02);
        }
    });
}

#[test]
fn a_blow_into_the_air_is_a_throw() {
    for_each_hero(|mut hero| {
        hero.scene.floor();
        hero.run(2);
        hero.scene.set_velocity(hero.entity, 8.0, 5.0);
        hero.run(30);
        assert_near!(hero.feet(), Vec2::new(4.0, 1.25), 0.01);
    });
}

#[test]
fn it_swings_on_a_rope_as_a_pendulum_pumps_it_up_and_flies_on() {
    for_each_hero(|mut hero| {
        let hook = hero.scene.spawn(3.0, HALF_HEIGHT + 4.0, ());
        let rope = hero.scene.link(Link::rope(hook, hero.entity, 5.0 * hero.scene.units));
        hero.run(100);
        assert!(hero.state().is_hanging);
        assert_near!(hero.peak(100), 0.0, 0.05);
        for _ in 0..600 {
            hero.walk(hero.velocity().x.signum(), 1);
        }
        hero.input().walk(0.0);
        assert!(hero.peak(200) > 0.3);
        while hero.velocity().x < 4.0 {
            hero.run(1);
        }
        let speed = hero.velocity().x;
        hero.scene.entity(rope).despawn();
        hero.run(60);
        assert_near!(hero.velocity().x, speed, 1e-3);
    });
}

#[test]
fn what_does_not_collide_with_it_is_no_ground_and_no_step() {
    let spoils: [fn(&mut Hero, Entity); 4] = [
        |hero, it| _ = hero.scene.entity(it).insert(Sensor),
        |hero, it| _ = hero.scene.entity(it).insert(CollisionLayers::new(Layers::bit(1), Layers::bit(1))),
        |hero, it| _ = hero.scene.entity(hero.entity).insert(IgnoreCollisions::with(it)),
        |hero, it| _ = hero.scene.entity(it).insert(OneWay::default()),
    ];
    for spoil in spoils {
        let mut hero = Hero::new(1.0, false);
        hero.scene.floor();
        let curb = hero.scene.wall(2.0, 0.1, 1.0, 0.2);
        spoil(&mut hero, curb);
        hero.input().walk(1.0);
        assert!(hero.peak(60) < 0.002 && hero.feet().x > 4.5);
    }
}

#[test]
fn it_stands_in_a_wind_up_to_its_grip_and_an_updraft_lifts_it() {
    for (wind, expected) in [(Vec2::X * 20.0, Vec2::ZERO), (Vec2::X * 35.0, Vec2::X * 5.0), (Vec2::Y * 12.0, Vec2::Y)] {
        let mut hero = Hero::new(1.0, false);
        hero.scene.floor();
        hero.run(2);
        hero.scene.spawn(0.0, 0.0, (DirectionalField::acceleration(wind), BoxCollider::new(99.0, 99.0)));
        hero.run(60);
        assert_near!(hero.feet(), expected, 0.002 + 0.06 * expected.length());
    }
}

#[test]
fn it_walks_all_round_a_planet_and_jumps_away_from_it() {
    let mut scene = TestScene::new();
    scene.spawn(
        0.0,
        0.0,
        (CircleCollider::new(3.0), children![(RadialField::planet(3.0, 10.0), CircleCollider::new(30.0))]),
    );
    let entity = scene.spawn(0.0, 3.3, (Character::for_units_per_meter(1.0), CircleCollider::new(0.3)));
    let mut hero = Hero { scene, entity, is_round: true };
    hero.walk(1.0, 10);
    hero.run_grounded(120);
    hero.input().walk(0.0);
    hero.run_grounded(20);
    let spot = hero.scene.position(entity);
    assert!(spot.y < -3.2);
    assert_near!(hero.state().up, spot.normalize(), 1e-3);
    hero.run_grounded(120);
    assert_near!(hero.scene.position(entity), spot, 0.002);
    hero.input().jump();
    hero.run(20);
    assert!(hero.scene.position(entity).length() > 5.0);
}

#[test]
fn it_floats_and_can_jump_out_of_water_if_it_swims() {
    for swims in [true, false] {
        let mut hero = Hero::new(1.0, false);
        hero.scene.spawn(0.0, -5.0, (Water::default(), BoxCollider::new(20.0, 10.0)));
        hero.tune(|it, _| it.swims = swims);
        hero.run(600);
        assert_near!(hero.state().submerged, 0.5, 0.01);
        hero.input().jump();
        assert_eq!(hero.peak(60) > -0.3, swims);
    }
}
