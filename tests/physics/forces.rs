//! Forces, impulses and their history.

use crate::support::*;

fn disc(scene: &mut TestScene) -> Entity {
    scene.spawn(3.0, 4.0, (RigidBody, CircleCollider::new(1.0), Mass(2.0)))
}

#[test]
fn a_force_by_degrees_points_the_right_way() {
    for (degrees, direction) in [(0.0, Vec2::X), (90.0, Vec2::Y), (-180.0, Vec2::NEG_X), (270.0, Vec2::NEG_Y)] {
        assert_eq!(Force::from_degrees(degrees, 3.0).0, direction * 3.0);
    }
    assert_near!(Force::from_degrees(120.0, 2.0).0, Vec2::new(-1.0, 3f32.sqrt()), 1e-6);
}

#[test]
fn a_force_respects_mass_and_lasts_one_step() {
    let mut scene = TestScene::new();
    let body = disc(&mut scene);
    for _ in 0..60 {
        scene.get_mut::<Forces>(body).apply(Vec2::X * 5.0).apply(Force::new(Vec2::X)).apply_torque(2.0);
        scene.run(1);
    }
    assert_near!(scene.position(body).x, 3.0 + 1.5, 1e-4);
    assert_near!(scene.angle(body), 1.0, 1e-4);
    scene.run(30);
    assert_near!(scene.velocity(body), Vec2::X * 3.0, 1e-4);
    assert_near!(scene.spin(body), 2.0, 1e-4);
}

#[test]
fn impulses_at_points_add_momentum_and_angular_momentum() {
    let mut scene = TestScene::new();
    let body = disc(&mut scene);
    let mut forces = scene.get_mut::<Forces>(body);
    forces.apply_impulse_at(Vec2::Y * 4.0, Vec2::new(4.0, 4.0)).apply_impulse_at(Vec2::X * 2.0, Vec2::new(3.0, 4.5));
    forces.apply_impulse(Vec2::X * 2.0).apply_angular_impulse(0.5).apply_at(Vec2::Y * 60.0, Vec2::new(2.0, 4.0));
    scene.run(1);
    assert_near!(scene.velocity(body), Vec2::new(2.0, 2.5), 1e-5);
    assert_near!(scene.spin(body), 4.0 - 1.0 + 0.5 - 1.0, 1e-5);
}

#[test]
fn a_spring_made_of_forces_keeps_its_energy() {
    let mut scene = TestScene::new();
    scene.app.add_systems(FixedUpdate, |mut body: Single<(&Transform, &mut Forces)>| {
        let position = body.0.translation.xy();
        let turn = (body.0.rotation * Vec3::X).xy().to_angle();
        body.1.apply(-40.0 * position).apply_torque(-20.0 * turn);
    });
    let body = disc(&mut scene);
    scene.get_mut::<Transform>(body).rotate_z(1.0);
    scene.run(6000);
    let mut reach = 0f32;
    let mut swing = 0f32;
    for _ in 0..200 {
        scene.run(1);
        reach = reach.max(scene.position(body).length());
        swing = swing.max(scene.angle(body));
    }
    assert_near!(reach, 5.0, 0.02);
    assert_near!(swing, 1.0, 0.01);
}

#[test]
fn impulses_and_collisions_conserve_momentum() {
    let mut scene = TestScene::new();
    let mut random = fastrand::Rng::with_seed(1);
    let mut bodies = Vec::new();
    for index in 0..100 {
        let at = Vec2::new((index % 10) as f32, (index / 10) as f32) * 1.5;
        let matter = (RigidBody, Mass(0.5 + 5.0 * random.f32()), Restitution(random.f32()));
        let body = scene.spawn(at.x, at.y, matter);
        if index % 2 == 0 {
            scene.entity(body).insert(BoxCollider::new(1.0, 0.7));
        } else {
            scene.entity(body).insert(CircleCollider::new(0.5));
        }
        bodies.push(body);
    }
    let mut given = Vec2::ZERO;
    for &body in &bodies {
        let point = scene.position(body) + 0.2;
        let impulse = 2.0 * (Vec2::splat(8.0) - scene.position(body));
        scene.get_mut::<Forces>(body).apply_impulse_at(impulse, point);
        given += impulse;
    }
    scene.run(90);
    assert!(scene.stats().pairs > 0);
    let momentum: Vec2 = bodies.iter().map(|&body| scene.velocity(body) * scene.get::<Mass>(body).0).sum();
    assert_near!(momentum, given, 0.001 * given.length());
}

#[test]
fn the_history_shows_the_ground_cancelling_gravity_awake_and_asleep() {
    let mut scene = TestScene::with_floor();
    scene.settings().sleeping = true;
    let body = scene.block(0.0, 1.5, 1.0, 1.0);
    scene.entity(body).insert((Mass(3.0), ForceHistory::new(10)));
    let latest = |scene: &TestScene| *scene.get::<ForceHistory>(body).latest().expect("a step has run");
    scene.run(5);
    assert_near!(latest(&scene).net(), Vec2::NEG_Y * 30.0, 1e-3);
    for (frames, asleep) in [(40, false), (60, true)] {
        scene.run(frames);
        assert_eq!(scene.entity(body).contains::<Sleeping>(), asleep);
        assert_eq!(latest(&scene).gravity, Vec2::NEG_Y * 30.0);
        assert_near!(latest(&scene).contacts, Vec2::Y * 30.0, 0.05);
    }
    scene.get_mut::<Forces>(body).apply(Vec2::X * 4.0).apply_impulse(Vec2::X * STEP);
    scene.run(1);
    assert_near!(latest(&scene).applied, Vec2::X * 5.0, 1e-4);
    assert_near!(latest(&scene).contacts, Vec2::new(-5.0, 30.0), 0.5);
    assert_eq!(scene.get::<ForceHistory>(body).iter().len(), 10);
}

#[test]
fn a_pause_drops_forces_and_keeps_impulses() {
    let mut scene = TestScene::new();
    let body = disc(&mut scene);
    scene.settings().paused = true;
    scene.get_mut::<Forces>(body).apply_impulse(Vec2::Y * 2.0);
    for _ in 0..10 {
        scene.get_mut::<Forces>(body).apply(Vec2::X * 100.0);
        scene.run(1);
    }
    scene.settings().paused = false;
    scene.run(1);
    assert_eq!(scene.velocity(body), Vec2::Y);
}

#[test]
fn a_bad_force_is_dropped_with_one_message_and_the_good_ones_act() {
    let mut scene = TestScene::new();
    let body = disc(&mut scene);
    for _ in 0..60 {
        scene.get_mut::<Forces>(body).apply(Vec2::X * 2.0).apply(Vec2::NAN);
        scene.run(1);
    }
    assert_near!(scene.velocity(body), Vec2::X, 1e-5);
    let warnings = scene.warnings();
    assert!(matches!(&warnings[..], [only] if only.contains("Forces") && only.contains("NaN")), "{warnings:?}");
}
