//! Parents, children and scale.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::ecs::entity_disabling::Disabled;

use crate::support::*;

fn unsmoothed() -> TestScene {
    let mut scene = TestScene::with_floor();
    scene.settings().smoothing = false;
    scene
}

#[test]
fn a_ball_with_no_depth_lands_like_any_other() {
    at_both_scales(|mut scene| {
        scene.floor();
        let ball = scene.ball(0.0, 3.0, 0.5);
        scene.get_mut::<Transform>(ball).scale = Vec3::new(1.0, 1.0, 0.0);
        scene.run(180);
        assert_near!(scene.position(ball), Vec2::Y * 0.5, 0.01);
    });
}

#[test]
fn scale_sizes_shapes_unless_it_is_ignored() {
    let mut scene = TestScene::with_floor();
    let bodies = [scene.block(0.0, 3.0, 1.0, 1.0), scene.ball(5.0, 3.0, 0.5), scene.ball(10.0, 3.0, 0.5)];
    scene.entity(bodies[2]).insert(IgnoreScale);
    for body in bodies {
        scene.get_mut::<Transform>(body).scale = Vec3::new(-3.0, 2.0, 1.0);
    }
    scene.run(120);
    for (body, height) in bodies.into_iter().zip([1.0, 1.5, 0.5]) {
        assert_near!(scene.position(body).y, height, 0.006);
    }
    scene.entity(bodies[2]).remove::<IgnoreScale>();
    scene.run(120);
    assert_near!(scene.position(bodies[2]).y, 1.5, 0.006);
}

#[test]
fn a_body_under_any_parent_moves_in_world_space() {
    let turned = Transform::from_xyz(3.0, 9.0, 0.0).with_rotation(Quat::from_rotation_z(0.7));
    let flipped = turned.with_rotation(Quat::from_rotation_z(0.3) * Quat::from_rotation_y(PI));
    for parent in [turned, turned.with_scale(Vec3::splat(2.0)), turned.with_scale(Vec3::new(-2.0, 2.0, 1.0)), flipped] {
        let mut scene = unsmoothed();
        let root = scene.world().spawn(parent).id();
        let middle = scene.spawn(0.5, 0.0, ChildOf(root));
        let body =
            scene.spawn(0.5, 1.0, (RigidBody, PriorRotation::spinning(1.0), Gravity::default(), ChildOf(middle)));
        scene.run(60);
        let start = parent.transform_point(Vec3::new(1.0, 1.0, 0.0)).xy();
        assert_near!(scene.drawn_position(body), start + Vec2::NEG_Y * 5.0, 1e-3);
        let was = parent.compute_affine().matrix3.x_axis;
        let is = scene.get::<GlobalTransform>(body).affine().matrix3.x_axis;
        assert_near!(was.xy().angle_to(is.xy()), 1.0, 1e-3);

        scene.nudge(body, 0.05, 0.0);
        scene.run(1);
        assert_near!(scene.velocity(body), was.xy() * 3.0 + Vec2::NEG_Y * GRAVITY * (1.0 + STEP), 2e-3);
    }
}

#[test]
fn a_static_collider_follows_its_ancestors() {
    let mut scene = unsmoothed();
    let level = scene.world().spawn(Transform::from_xyz(0.0, 2.0, 0.0).with_scale(Vec3::new(4.0, 2.0, 1.0))).id();
    let shelf = scene.spawn(0.0, 1.0, (BoxCollider::new(0.5, 3.0), ChildOf(level)));
    scene.get_mut::<Transform>(shelf).rotate_z(FRAC_PI_2);
    let ball = scene.ball(5.0, 6.0, 0.5);
    scene.run(60);
    assert_near!(scene.position(ball).y, 5.0, 0.006);
    scene.nudge(level, 0.0, -1.0);
    scene.run(60);
    assert_near!(scene.position(ball).y, 4.0, 0.006);
    scene.entity(shelf).remove::<ChildOf>();
    scene.run(90);
    assert_near!(scene.position(ball).y, 0.5, 0.006);
}

#[test]
fn moving_or_changing_an_ancestor_teleports_the_bodies_below() {
    let mut scene = unsmoothed();
    let root = scene.spawn(0.0, 5.0, ());
    let other = scene.spawn(0.0, 5.3, ());
    let body = scene.spawn(0.0, 0.0, (PriorPosition::moving(Vec2::X), ChildOf(root)));
    scene.run(30);
    scene.nudge(root, 0.0, 0.1);
    scene.run(15);
    assert_near!(scene.drawn_position(body), Vec2::new(0.75, 5.1), 1e-4);
    scene.entity(body).insert(ChildOf(other));
    scene.run(15);
    assert_near!(scene.drawn_position(body), Vec2::new(1.0, 5.3), 1e-4);
    assert_eq!(scene.velocity(body), Vec2::X);
}

#[test]
fn a_teleport_takes_a_position_in_the_world() {
    let mut scene = unsmoothed();
    let root = scene.world().spawn(Transform::from_xyz(4.0, 1.0, 0.0).with_rotation(Quat::from_rotation_z(1.0))).id();
    let body = scene.spawn(0.0, 0.0, (PriorPosition::default(), ChildOf(root)));
    scene.run(1);
    scene.nudge(root, 0.2, 0.0);
    scene.entity(body).teleport(Vec2::new(7.0, 8.0));
    scene.run(2);
    assert_near!(scene.drawn_position(body), Vec2::new(7.0, 8.0), 1e-4);
}

#[test]
fn nested_bodies_are_independent() {
    let mut scene = unsmoothed();
    let parent = scene.spawn(0.0, 5.0, (PriorPosition::moving(Vec2::X * 3.0), PriorRotation::spinning(2.0)));
    let child = scene.spawn(1.0, 0.0, (PriorPosition::moving(Vec2::Y), ChildOf(parent)));
    let grandchild = scene.spawn(1.0, 0.0, (PriorPosition::default(), ChildOf(child)));
    scene.run(30);
    scene.nudge(parent, 0.1, 0.1);
    scene.run(15);
    scene.entity(parent).teleport(Vec2::splat(20.0));
    scene.run(15);
    scene.settings().paused = true;
    scene.nudge(parent, 3.0, 0.0);
    scene.run(2);
    assert_near!(scene.drawn_position(child), Vec2::new(1.0, 6.0), 1e-4);
    assert_near!(scene.drawn_position(grandchild), Vec2::new(2.0, 5.0), 1e-4);
    assert_near!(scene.get::<GlobalTransform>(child).right().xy(), Vec2::X, 1e-4);
}

/// A body with no collider of its own, on two legs that reach 1 below it.
fn table(scene: &mut TestScene) -> (Entity, [Entity; 2]) {
    let body = scene.spawn(0.0, 1.0, (RigidBody, Gravity::default()));
    (body, [-1.0, 1.0].map(|x| scene.spawn(x, -0.5, (BoxCollider::new(0.5, 1.0), ChildOf(body)))))
}

#[test]
fn child_colliders_belong_to_their_body_and_inherit_its_friction() {
    let mut scene = unsmoothed();
    let (body, legs) = table(&mut scene);
    scene.entity(body).insert(Friction(0.0));
    scene.set_velocity(body, 2.0, 0.0);
    scene.run(60);
    assert_near!(scene.position(body), Vec2::new(2.0, 1.0), 0.005);
    for leg in legs {
        scene.entity(leg).insert(Friction(0.6));
    }
    scene.run(60);
    assert_near!(scene.position(body).x, 2.0 + 2.0 * 2.0 / (2.0 * 0.6 * GRAVITY), 0.01);
}

#[test]
fn a_disabled_body_takes_its_child_colliders_with_it() {
    let mut scene = unsmoothed();
    let (body, _) = table(&mut scene);
    scene.run(1);
    scene.entity(body).insert(Disabled);
    scene.run(1);
    assert_eq!((scene.stats().bodies, scene.stats().colliders), (0, 1));
    scene.entity(body).remove::<Disabled>();
    scene.run(60);
    assert_near!(scene.position(body).y, 1.0, 0.005);
}

#[test]
fn a_body_spawned_under_one_that_was_just_moved_starts_beside_it() {
    let mut scene = unsmoothed();
    let parent = scene.spawn(0.0, 5.0, RigidBody);
    scene.run(1);
    scene.nudge(parent, 50.0, 0.0);
    let child = scene.spawn(1.0, 0.0, (RigidBody, ChildOf(parent)));
    scene.run(2);
    assert_near!(scene.drawn_position(child), Vec2::new(51.0, 5.0), 1e-5);
}

#[test]
fn a_body_detached_while_the_clock_is_stopped_ignores_its_old_parent() {
    let mut scene = unsmoothed();
    let parent = scene.spawn(0.0, 0.0, RigidBody);
    let child = scene.spawn(1.0, 0.0, (RigidBody, ChildOf(parent)));
    scene.run(1);
    scene.world().resource_mut::<Time<Virtual>>().pause();
    scene.entity(child).remove::<ChildOf>();
    scene.nudge(parent, 0.5, 0.0);
    scene.run(3);
    assert_eq!(scene.position(child), Vec2::X);
}

#[test]
fn a_nested_body_stays_upright_when_its_parent_faces_the_other_way() {
    let mut scene = unsmoothed();
    let parent = scene.spawn(0.0, 5.0, RigidBody);
    let child = scene.spawn(1.0, 0.0, (RigidBody, ChildOf(parent)));
    scene.run(1);
    scene.get_mut::<Transform>(parent).rotate_y(PI);
    scene.run(2);
    assert_near!(scene.get::<GlobalTransform>(child).up().xy(), Vec2::Y, 1e-5);
    assert_near!(scene.drawn_position(child), Vec2::new(1.0, 5.0), 1e-5);
}

#[test]
fn a_new_parent_or_a_return_from_a_pool_is_a_teleport_at_any_frame_rate() {
    type Placing = fn(&mut TestScene, Entity, Entity);
    let placings: [Placing; 2] = [
        |scene, item, cart| _ = scene.entity(item).insert((ChildOf(cart), Transform::IDENTITY)),
        |scene, item, _| {
            scene.entity(item).insert((Disabled, Transform::from_xyz(10.0, 0.0, 0.0))).remove::<Disabled>();
        },
    ];
    for (place, frame_rate) in placings.into_iter().flat_map(|place| [20.0, 45.0, 144.0].map(|rate| (place, rate))) {
        let mut scene = TestScene::new();
        scene.set_frame_rate(frame_rate);
        let item = scene.spawn(5.0, 0.0, (Kinematic, BoxCollider::new(1.0, 1.0)));
        let cart = scene.spawn(10.0, 0.0, ());
        let balls: [Entity; 2] = [8.5, 12.0].map(|x| scene.spawn(x, 0.0, (RigidBody, CircleCollider::new(0.5))));
        scene.run(5);
        place(&mut scene, item, cart);
        scene.run(10);
        assert_eq!(balls.map(|ball| scene.velocity(ball)), [Vec2::ZERO; 2], "at {frame_rate} Hz");
        assert_near!(scene.drawn_position(item), Vec2::X * 10.0, 1e-5);
    }
}
