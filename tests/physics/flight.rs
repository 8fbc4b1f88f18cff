//! Bodies that touch nothing.

use std::f32::consts::TAU;

use crate::support::*;

#[test]
fn a_body_falls_five_meters_in_a_second_at_any_rate() {
    for hertz in [20, 60, 250] {
        at_both_scales(|mut scene| {
            scene.set_rate(hertz.into());
            let body = scene.spawn(0.0, 0.0, (PriorPosition::default(), Gravity::default()));
            scene.run(hertz);
            assert_near!(scene.position(body).y, -5.0, 0.001);
            assert_near!(scene.velocity(body).y, -10.0, 0.001);
        });
    }
}

#[test]
fn a_body_falls_on_the_exact_parabola_when_the_step_varies() {
    let mut scene = TestScene::with_plugin(1.0, VerletPlugin::default().in_schedule(Update));
    let body = scene.ball(0.0, 0.0, 0.5);
    let mut random = fastrand::Rng::with_seed(1);
    let mut left: f64 = 1.0;
    while left > 1e-9 {
        let seconds = left.min((0.5 + random.f64()) / 60.0);
        scene.set_frame_rate(1.0 / seconds);
        scene.run(1);
        left -= seconds;
    }
    assert_near!(scene.position(body).y, -5.0, 0.001);
}

#[test]
fn each_step_is_the_time_corrected_verlet_formula_while_acceleration_changes() {
    for variation in [0.0, 1.0] {
        let mut scene = TestScene::with_plugin(1.0, VerletPlugin::default().in_schedule(Update));
        let body = scene.spawn(0.0, 0.0, (PriorPosition::moving(Vec2::X), Acceleration::default(), Gravity::default()));
        scene.run(1);
        let mut random = fastrand::Rng::with_seed(2);
        let mut last_step = STEP;
        let mut last_position = Vec2::ZERO;
        for _ in 0..60 {
            let step = STEP * (1.0 + variation * (random.f32() - 0.5));
            let own = Vec2::new(random.f32() - 0.5, random.f32()) * 40.0;
            scene.get_mut::<Acceleration>(body).0 = own;
            let position = scene.position(body);
            let prior = scene.get::<PriorPosition>(body).get();
            assert_near!(prior, last_position, 2e-6);
            scene.set_frame_rate(1.0 / f64::from(step));
            scene.run(1);
            let acceleration = own + Vec2::NEG_Y * GRAVITY;
            let expected =
                position + (position - prior) * step / last_step + acceleration * step * (step + last_step) / 2.0;
            assert_near!(scene.position(body), expected, 4e-6);
            last_step = step;
            last_position = position;
        }
    }
}

#[test]
fn an_orbit_steered_by_a_system_keeps_its_radius() {
    let radius = 10.0;
    let speed = TAU * 10.0 / 5.0;
    let mut scene = TestScene::new();
    scene.app.add_systems(FixedUpdate, move |mut moon: Single<(&Transform, &mut Acceleration)>| {
        let position = moon.0.translation.xy();
        moon.1.0 = -position * speed * speed * radius / position.length().powi(3);
    });
    let moon = scene.spawn(radius, 0.0, (PriorPosition::moving(Vec2::Y * speed), Acceleration::default()));
    for _ in 0..20 * 5 * 60 {
        scene.run(1);
        assert_near!(scene.position(moon).length(), radius, 0.01 * radius);
    }
}

#[test]
fn gravity_waits_for_a_body_and_starts_and_stops_cleanly() {
    let mut scene = TestScene::new();
    let entity = scene.spawn(0.0, 0.0, Gravity::default());
    scene.run(10);
    assert_eq!(scene.position(entity), Vec2::ZERO);
    scene.entity(entity).insert(PriorPosition::default());
    scene.run(60);
    scene.entity(entity).remove::<Gravity>();
    scene.run(60);
    assert_near!(scene.position(entity).y, -15.0, 1e-3);
    scene.entity(entity).insert(Acceleration(Vec2::Y * 10.0));
    scene.run(60);
    assert_near!(scene.position(entity).y, -20.0, 1e-3);
    scene.entity(entity).remove::<PriorPosition>();
    scene.run(10);
    assert_near!(scene.position(entity).y, -20.0, 1e-3);
}

#[test]
fn gravity_can_be_scaled_or_replaced_for_one_body() {
    let mut scene = TestScene::new();
    let balloon = scene.spawn(0.0, 0.0, (PriorPosition::default(), Gravity::scaled(-0.5)));
    let walker = scene.spawn(0.0, 0.0, (PriorPosition::default(), Gravity::custom(Vec2::X * 2.0)));
    scene.run(60);
    assert_near!(scene.position(balloon), Vec2::Y * 2.5, 1e-3);
    assert_near!(scene.position(walker), Vec2::X, 1e-3);
}

#[test]
fn drag_decays_velocity_and_spin_exponentially_at_any_rate() {
    for hertz in [20, 240] {
        let mut scene = TestScene::new();
        scene.set_rate(hertz.into());
        let priors = (PriorPosition::moving(Vec2::X * 8.0), PriorRotation::spinning(4.0));
        let body = scene.spawn(0.0, 0.0, (priors, LinearDrag(2.0), AngularDrag(1.0)));
        scene.run(hertz);
        assert_near!(scene.velocity(body).x, 8.0 * (-2.0f32).exp(), 1e-4);
        assert_near!(scene.spin(body), 4.0 * (-1.0f32).exp(), 1e-4);
        assert_near!(scene.position(body).x, 4.0 * (1.0 - (-2.0f32).exp()), 0.005);
    }
}

#[test]
fn a_falling_body_with_drag_reaches_its_terminal_speed() {
    let mut scene = TestScene::new();
    let body = scene.spawn(0.0, 0.0, (PriorPosition::default(), Gravity::default(), LinearDrag(4.0)));
    scene.run(300);
    assert_near!(scene.velocity(body).y, -GRAVITY / 4.0, 0.005);
}

#[test]
fn a_slow_coast_is_not_lost_to_rounding_far_from_the_origin() {
    for on_floor in [false, true] {
        at_both_scales(|mut scene| {
            scene.wall(10_000.0, -5.0, 100.0, 10.0);
            let body = scene.block(10_000.0, 0.5, 1.0, 1.0);
            scene.entity(body).insert((Friction(0.0), Gravity::scaled(f32::from(on_floor))));
            scene.set_velocity(body, 0.05, 0.0);
            scene.run(600);
            assert_near!(scene.position(body).x - 10_000.0, 0.5, 0.01);
        });
    }
}

#[test]
fn nothing_goes_faster_than_max_speed() {
    let mut scene = TestScene::new();
    scene.settings().max_speed = 6.0;
    let body = scene.spawn(0.0, 0.0, (PriorPosition::moving(Vec2::X * 50.0), Acceleration(Vec2::Y * 5000.0)));
    for _ in 0..10 {
        let before = scene.position(body);
        scene.run(1);
        assert!(scene.velocity(body).length() < 6.001 && scene.position(body).distance(before) < 6.001 * STEP);
    }
    assert_near!(scene.velocity(body), Vec2::Y * 6.0, 0.01);
}

#[test]
fn only_a_body_with_prior_rotation_turns() {
    let mut scene = TestScene::new();
    let body = scene.spawn(0.0, 0.0, (RigidBody, PriorRotation::spinning(1.0)));
    let no_body = scene.spawn(0.0, 0.0, PriorRotation::spinning(1.0));
    scene.run(60);
    scene.entity(body).remove::<PriorRotation>();
    scene.run(60);
    assert_near!(scene.angle(body), 1.0, 1e-4);
    assert_eq!(scene.angle(no_body), 0.0);
}

#[test]
fn a_jump_from_the_ground_follows_the_exact_parabola() {
    let mut scene = TestScene::with_floor();
    let body = scene.block(0.0, 0.5, 1.0, 1.0);
    scene.run(30);
    scene.set_velocity(body, 0.0, 8.0);
    assert_near!(scene.next_peak(body), 0.5 + 8.0 * 8.0 / (2.0 * GRAVITY), 0.001);
}
