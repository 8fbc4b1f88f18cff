//! What the pieces of a body keep.

use super::*;

#[derive(Component, Clone)]
struct Fruit;

#[derive(Component, Clone)]
struct Player;

fn plank(scene: &mut TestScene) -> Entity {
    scene.spawn(0.0, 0.0, (RigidBody, BoxCollider::new(4.0, 1.0)))
}

#[test]
fn pieces_keep_density_materials_layers_and_the_velocity_of_their_place() {
    let mut scene = TestScene::new();
    scene.app.add_to_pieces::<Fruit>();
    let parent: Entity = plank(&mut scene);
    let layers = CollisionLayers::new(Layers::bit(3), Layers::bit(4));
    let motion = (PriorPosition::moving(Vec2::X), PriorRotation::spinning(2.0));
    scene.entity(parent).insert((Density(3.0), Friction(0.1), Restitution(0.7), layers, motion, Fruit, Player));

    let pieces: Vec<Entity> = scene.pieces_of(at_x(parent, 1.0));
    let [first, piece] = pieces[..] else { panic!("{pieces:?}") };
    assert_eq!(first, parent);
    assert_near!(scene.mass(parent), 9.0, 1e-4);
    assert_near!(scene.mass(piece), 3.0, 1e-4);
    assert_near!(scene.position(piece), Vec2::X * 1.5, 1e-6);
    assert_eq!((scene.get(piece), scene.get(piece), scene.get(piece)), (Friction(0.1), Restitution(0.7), layers));
    assert!(scene.entity(piece).contains::<Fruit>() && !scene.entity(piece).contains::<Player>());
    scene.entity(piece).insert(IgnoreCollisions::with(parent));
    scene.run(10);
    assert_near!(scene.velocity(parent), Vec2::new(1.0, -1.0), 1e-4);
    assert_near!(scene.velocity(piece), Vec2::new(1.0, 3.0), 1e-4);
    assert_near!(scene.spin(piece), 2.0, 1e-4);
}

#[test]
fn a_mass_and_an_impulse_that_is_still_to_act_are_shared_out() {
    let mut scene = TestScene::new();
    let parent: Entity = plank(&mut scene);
    scene.entity(parent).insert(Mass(20.0));
    scene.get_mut::<Forces>(parent).apply_impulse(Vec2::Y * 40.0);
    let pieces: Vec<Entity> = scene.pieces_of(at_x(parent, -1.0));
    scene.run(1);
    for (piece, mass) in pieces.into_iter().zip([15.0, 5.0]) {
        assert_near!(scene.mass(piece), mass, 1e-4);
        assert_near!(scene.velocity(piece), Vec2::Y * 2.0, 1e-4);
    }
}

#[test]
fn pieces_stay_in_their_places_under_a_parent_that_is_stretched() {
    let mut scene = TestScene::new();
    let frame: Entity = scene.world().spawn(Transform::from_scale(Vec3::new(2.0, 1.0, 1.0))).id();
    let parent: Entity = plank(&mut scene);
    scene.entity(parent).insert((ChildOf(frame), Transform::from_rotation(Quat::from_rotation_z(1.0))));
    scene.run(1);
    let (mass, center) = (scene.mass(parent), scene.center_of_mass(parent));
    let pieces: Vec<Entity> = scene.pieces_of(at_x(parent, 0.5));
    let moment: Vec2 = pieces.iter().map(|&piece| scene.center_of_mass(piece) * scene.mass(piece)).sum();
    assert_eq!(pieces.len(), 2);
    assert_near!(moment / mass, center, 1e-4);
}

#[test]
fn a_cut_that_misses_or_ends_within_changes_nothing() {
    let mut scene = TestScene::new();
    let parent: Entity = plank(&mut scene);
    assert_eq!(scene.cut(at_x(parent, 3.0)), None);
    assert_eq!(scene.cut(at_x(parent, 2.0)), None);
    assert_eq!(scene.cut(Cut::slice(parent, Vec2::ZERO, Vec2::Y * 5.0)), None);
    assert_eq!(scene.cut(Cut::subtract(parent, Circle::new(1.0), Vec2::Y * 3.0)), None);
    assert_eq!(scene.cut(Cut::add(parent, Circle::new(0.2), Vec2::ZERO)), None);
    assert!(scene.entity(parent).contains::<BoxCollider>());
    assert_eq!(scene.warnings(), [""; 0]);
}

#[test]
fn a_shape_is_subtracted_or_added_slivers_are_reported_and_a_body_with_nothing_left_dies() {
    let mut scene = TestScene::new();
    let parent: Entity = plank(&mut scene);
    assert_eq!(scene.pieces_of(Cut::subtract(parent, Rectangle::new(0.5, 0.5), Vec2::ZERO)), [parent]);
    assert_near!(scene.mass(parent), 3.75, 1e-5);
    scene.pieces_of(Cut::add(parent, Rectangle::new(1.0, 2.0), Vec2::new(-1.5, 1.0)));
    assert_near!(scene.mass(parent), 5.25, 1e-5);

    let shaved: Fractured = scene.cut(at_x(parent, 1.998)).expect("it is cut");
    assert_eq!((shaved.pieces.len(), shaved.slivers.len()), (1, 1));
    assert_near!(shaved.slivers[0].area, 0.002, 1e-6);
    assert_near!(shaved.slivers[0].position, Vec2::X * 1.999, 1e-5);
    assert_eq!(scene.pieces_of(at_x(parent, 1.996).dropping_under(0.001)).len(), 2);

    assert_eq!(scene.pieces_of(Cut::subtract(parent, Circle::new(9.0), Vec2::ZERO)), []);
    scene.run(1);
    assert!(!scene.exists(parent));
}

#[test]
fn joints_links_and_children_go_with_the_pieces_that_they_lie_in() {
    for has_stepped in [false, true] {
        let mut scene = TestScene::new();
        let parent: Entity = scene.block(0.0, 0.0, 6.0, 0.5);
        scene.get_mut::<Transform>(parent).scale.x = -1.0;
        let [left, middle, above] = [(-2.5, 0.0), (0.0, 0.0), (2.5, 2.0)].map(|(x, y)| scene.spawn(x, y, ()));
        let hinge: Entity = scene.link(HingeJoint::new(parent, left));
        let weld: Entity = scene.link(WeldJoint::new(middle, parent).at(Vec2::ZERO));
        let rod: Entity = scene.link(Link::rod(above, parent, 2.0).with_anchors(Vec2::ZERO, Vec2::X * -2.5));
        let flag: Entity = scene.spawn(2.2, 0.0, ChildOf(parent));
        scene.run(u32::from(has_stepped));

        let hinged: Entity = scene.pieces_of(at_x(parent, -2.0))[1];
        // The link is handed on twice before a step reads it.
        let end: Entity = scene.cut(at_x(parent, 1.2)).expect("it is cut").pieces[1];
        assert_eq!(scene.cut(at_x(end, 2.2)).map(|it| it.pieces.len()), Some(2));
        scene.world().sync_physics().expect("no step is under way");
        assert_eq!(scene.get::<HingeJoint>(hinge).first, hinged);
        assert_eq!(scene.get::<WeldJoint>(weld).second, parent);
        assert_eq!(scene.get::<ChildOf>(flag).parent(), hinged);
        scene.run(1);
        assert_near!(scene.drawn_position(flag), Vec2::X * -2.2, 0.01);
        assert_near!(scene.state_of(rod).points[1], Vec2::X * 2.5, 0.01);
        scene.run(120);
        assert_near!(scene.state_of(hinge).points[0], Vec2::X * -2.5, 0.01);
        assert_near!(scene.position(parent), Vec2::ZERO, 0.01);
        assert!(scene.position(end).y < -5.0);

        scene.cut(Cut::subtract(parent, Circle::new(0.1), Vec2::ZERO));
        scene.run(30);
        assert!(!scene.exists(weld) && scene.position(parent).y < -0.5);
        assert_eq!(scene.warnings(), [""; 0]);
    }
}

#[test]
fn each_part_of_a_compound_keeps_its_own_material_and_one_that_is_not_cut_its_shape() {
    let mut scene = TestScene::new();
    let hammer: Entity = scene.spawn(0.0, 0.0, (RigidBody, BoxCollider::new(4.0, 0.5)));
    let group: Entity = scene.spawn(1.0, 0.0, ChildOf(hammer));
    let head: Entity = scene.spawn(1.5, 0.0, (BoxCollider::new(1.0, 2.0), Density(10.0), ChildOf(group)));
    let knob: Entity = scene.spawn(-2.2, 0.0, (CircleCollider::new(0.3), Mass(0.5), ChildOf(hammer)));

    let pieces: Vec<Entity> = scene.pieces_of(at_x(head, 2.75));
    assert_near!(scene.mass(hammer), 2.0 + 15.0 + 0.5, 1e-3);
    assert_near!(scene.mass(pieces[1]), 5.0, 1e-3);
    assert_near!(scene.center_of_mass(pieces[1]), Vec2::X * 2.875, 1e-4);
    assert!(scene.entity(hammer).contains::<BoxCollider>());

    let pieces: Vec<Entity> = scene.pieces_of(at_x(hammer, -1.0));
    assert_eq!(scene.get::<ChildOf>(knob).parent(), pieces[1]);
    assert!(scene.entity(knob).contains::<CircleCollider>());
    assert_near!(scene.mass(pieces[1]), 0.5 + 0.5, 1e-3);
}

#[test]
fn a_cut_that_is_no_good_gets_one_message_and_changes_nothing() {
    let mut scene = TestScene::new();
    let parent: Entity = plank(&mut scene);
    let line: Entity = scene.line([Vec2::ZERO, Vec2::X]);
    for (cut, cause) in [
        (Cut::slice(parent, Vec2::NAN, Vec2::ONE), "start x is NaN"),
        (Cut::subtract(parent, Circle::new(0.0), Vec2::ZERO), "shape is no good"),
        (Cut::add(parent, Circle::new(1.0), Vec2::INFINITY), "position x is inf"),
        (Cut::shatter(parent, Vec2::ZERO, u32::MAX, 0), "number of pieces"),
        (at_x(parent, 0.0).dropping_under(-1.0), "size of a sliver is -1"),
        (at_x(line, 0.5), "no collider to cut"),
    ] {
        assert_eq!(scene.cut(cut), None);
        let warnings: Vec<String> = scene.warnings();
        assert!(matches!(&warnings[..], [only] if only.contains(cause)), "{warnings:?}");
    }
    scene.world().despawn(parent);
    assert_eq!(scene.cut(at_x(parent, 0.0)), None);
    assert_eq!(scene.warnings(), [""; 0]);
}

#[test]
fn cuts_rewind_and_replay_to_the_same_bits_and_a_preview_leaves_none() -> Result {
    let mut scene = TestScene::new();
    let ground: Entity = scene.wall(0.0, -2.0, 20.0, 4.0);
    scene.entity(ground).insert(Crumbles::default());
    let [plank, ball] = [scene.block(0.0, 1.0, 4.0, 0.5), scene.ball(5.0, 1.0, 0.8)];
    let peg: Entity = scene.spawn(1.5, 1.0, ());
    scene.link(HingeJoint::new(plank, peg));
    scene.run(5);
    let start = VerletSnapshot::capture(scene.world())?;
    let wreck = |world: &mut World| -> Result<u64> {
        for cut in [
            at_x(plank, 1.0),
            Cut::subtract(ground, Annulus::new(1.0, 1.3), Vec2::X * -5.0),
            Cut::shatter(ball, Vec2::X * 5.0, 12, 7),
            Cut::add(ground, Circle::new(1.0), Vec2::X * 8.0),
        ] {
            cut.apply(world);
            world.advance_physics(core::time::Duration::from_millis(300))?;
        }
        Ok(VerletSnapshot::capture(world)?.checksum())
    };
    let previewed: u64 = scene.world().preview_physics(wreck)??;
    assert_eq!(scene.fractures(), []);
    for _ in 0..2 {
        assert_eq!(VerletSnapshot::capture(scene.world())?.checksum(), start.checksum());
        assert!(scene.entity(ground).contains::<BoxCollider>() && !scene.entity(ground).contains::<TerrainCollider>());
        assert_eq!(wreck(scene.world())?, previewed);
        assert_eq!(scene.stats().bodies, 2 + 1 + 12);
        start.restore(scene.world())?;
    }
    Ok(())
}
