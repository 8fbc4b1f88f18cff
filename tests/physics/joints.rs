//! Hinges, welds, sliders and wheels, against theory.

use core::f32::consts::TAU;

use crate::{
    links::{energy, period},
    support::*,
};

/// A fixed anchor at the origin, and a bar of 3 kg and 2 m that starts there and lies along x.
fn bar(scene: &mut TestScene) -> (Entity, Entity) {
    let pin = scene.spawn(0.0, 0.0, ());
    let bar = scene.block(1.0, 0.0, 2.0, 0.1);
    (pin, scene.entity(bar).insert(Mass(3.0)).id())
}

/// About its end.
const BAR_INERTIA: f32 = 3.0 * (4.01 / 12.0 + 1.0);

#[test]
fn a_hinged_bar_has_the_period_of_theory() {
    at_both_scales(|mut scene| {
        let (pin, bar) = bar(&mut scene);
        scene.get_mut::<Transform>(bar).rotate_around(Vec3::ZERO, Quat::from_rotation_z(-1.47));
        scene.link(HingeJoint::new(pin, bar).at(Vec2::ZERO));
        assert_near!(period(&mut scene, |it| it.position(bar).x) / (TAU * (BAR_INERTIA / 30.0).sqrt()), 1.0, 0.005);
    });
}

#[test]
fn a_hinged_bar_keeps_its_energy() {
    let mut scene = TestScene::new();
    let (pin, bar) = bar(&mut scene);
    scene.link(HingeJoint::new(pin, bar).at(Vec2::ZERO));
    for _ in 0..600 {
        scene.run(1);
        assert!((-0.05 * 30.0..0.01 * 30.0).contains(&energy(&scene, &[bar])), "{}", energy(&scene, &[bar]));
        assert!(scene.position(bar).y < 1e-3);
    }
}

#[test]
fn a_chain_of_hinges_holds_a_load_and_gains_no_energy() {
    for item in [1.0, 20.0, 10_000.0, 100_000.0] {
        swing_hinges(item);
    }
}

fn swing_hinges(load: f32) {
    let mut scene = TestScene::new();
    let mut bodies = vec![scene.spawn(0.0, 0.0, ())];
    bodies.extend((0..20).map(|index| scene.block(0.25 + 0.5 * index as f32, 0.0, 0.5, 0.1)));
    for &body in bodies[1..].iter() {
        scene.entity(body).insert(Mass(1.0));
    }
    scene.entity(bodies[20]).insert(Mass(load));
    let hinges: Vec<Entity> = (0..20)
        .map(|at| scene.link(HingeJoint::new(bodies[at], bodies[at + 1]).at(Vec2::X * 0.5 * at as f32)))
        .collect();
    for _ in 0..600 {
        scene.run(1);
        assert!(energy(&scene, &bodies[1..]) < 0.05 * GRAVITY * (load + 19.0), "under {load} kg");
        let stretch: f32 = hinges.iter().map(|&hinge| scene.state_of(hinge).stretch).sum();
        assert!(stretch < 0.01, "{stretch} m under {load} kg");
    }
}

#[test]
fn a_motor_reaches_its_speed_with_no_more_than_its_torque() {
    at_both_scales(|mut scene| {
        let (pin, bar) = bar(&mut scene);
        let square = scene.units * scene.units;
        scene.entity(bar).remove::<Gravity>();
        let hinge = scene.link(HingeJoint::new(pin, bar).at(Vec2::ZERO).with_motor(-3.0, 8.0 * square));
        scene.run(60);
        assert_near!(scene.spin(bar), -8.0 / BAR_INERTIA, 0.02);
        assert_near!(scene.state_of(hinge).torque / square, -8.0, 0.01);
        scene.run(240);
        assert_near!(scene.spin(bar), -3.0, 0.003);
        assert_near!(scene.state_of(hinge).angle, -3.0 * (5.0 - 0.5 * 3.0 * BAR_INERTIA / 8.0), 0.1);
    });
}

#[test]
fn a_brake_holds_only_what_it_is_strong_enough_for() {
    for (strength, holds) in [(31.0, true), (f32::INFINITY, true), (25.0, false)] {
        let mut scene = TestScene::new();
        let (pin, bar) = bar(&mut scene);
        scene.link(HingeJoint::new(pin, bar).at(Vec2::ZERO).with_motor(0.0, strength));
        scene.run(120);
        assert_eq!(scene.angle(bar).abs() < 0.01, holds);
    }
}

#[test]
fn a_hinges_limits_hold_against_a_fall_a_blow_and_a_motor() {
    for (speed, strength) in [(0.0, 0.0), (80.0, 0.0), (0.0, 5000.0)] {
        let mut scene = TestScene::new();
        let (pin, bar) = bar(&mut scene);
        let hinge =
            scene.link(HingeJoint::new(pin, bar).at(Vec2::ZERO).with_limits(-0.5, 0.8).with_motor(20.0, strength));
        scene.set_velocity(bar, 0.0, speed);
        for _ in 0..120 {
            scene.run(1);
            assert_near!(scene.state_of(hinge).angle, 0.15, 0.65 + 1f32.to_radians());
        }
        assert_near!(scene.angle(bar), if strength > 0.0 { 0.8 } else { -0.5 }, 1f32.to_radians());
    }
}

#[test]
fn the_springs_of_joints_have_their_frequencies() {
    for kind in 0..4 {
        let mut scene = TestScene::new();
        let (pin, bar) = bar(&mut scene);
        scene.entity(bar).remove::<Gravity>();
        match kind {
            0 => scene.link(HingeJoint::new(pin, bar).at(Vec2::ZERO).with_spring(2.0, 0.0)),
            1 => scene.link(WeldJoint::new(pin, bar).at(Vec2::ZERO).with_spring(2.0, 0.0)),
            2 => scene.link(SliderJoint::new(pin, bar).along(Vec2::Y).with_spring(2.0, 0.0)),
            _ => scene.link(WheelJoint::new(pin, bar).with_spring(2.0, 0.0)),
        };
        scene.set_velocity(bar, 0.0, 1.0);
        assert_near!(period(&mut scene, |it| it.position(bar).y), 0.5, 0.005);
    }
}

#[test]
fn a_weld_holds_a_turned_beam_and_reads_its_weight_and_moment() {
    let mut scene = TestScene::new();
    let (pin, bar) = bar(&mut scene);
    scene.get_mut::<Transform>(bar).rotate_z(2.0);
    scene.get_mut::<Transform>(pin).rotate_z(-2.5);
    let weld = scene.link(WeldJoint::new(pin, bar).at(Vec2::ZERO));
    scene.run(120);
    assert_near!(scene.position(bar), Vec2::X, 0.002);
    assert_near!(scene.angle(bar), 2.0, 0.002);
    assert_near!(scene.state_of(weld).force, Vec2::Y * 30.0, 0.3);
    assert_near!(scene.state_of(weld).torque, 30.0, 0.3);
}

#[test]
fn a_slider_runs_down_its_axis_to_its_limit_and_a_motor_brings_it_back() {
    at_both_scales(|mut scene| {
        let (pin, bar) = bar(&mut scene);
        let meter = scene.units;
        let axis = Vec2::new(0.8, -0.6);
        let slider = scene.link(SliderJoint::new(pin, bar).along(axis * 3.0).with_limits(-meter, 4.0 * meter));
        scene.run(60);
        assert_near!(scene.position(bar), Vec2::X + axis * 0.3 * GRAVITY, 0.03);
        for _ in 0..60 {
            scene.run(1);
            assert!(scene.state_of(slider).slide / meter < 4.01);
        }
        scene.get_mut::<SliderJoint>(slider).motor = Some(Motor { speed: -2.0 * meter, strength: 900.0 * meter });
        scene.run(60);
        assert_near!(scene.velocity(bar), axis * -2.0, 0.01);
        scene.run(120);
        assert_near!(scene.position(bar), Vec2::X - axis, 0.01);
        assert_near!(scene.angle(bar), 0.0, 0.001);
    });
}

/// Its wheels are 0.4 m in radius. Returns its chassis and its joints.
pub fn car(scene: &mut TestScene, x: f32, y: f32) -> (Entity, [Entity; 2]) {
    let chassis = scene.block(x, y + 0.9, 2.4, 0.4);
    scene.entity(chassis).insert(Mass(6.0));
    let joints = [-0.9, 0.9].map(|offset| {
        let wheel = scene.ball(x + offset, y + 0.4, 0.4);
        scene.entity(wheel).insert((Mass(1.0), Friction(2.0)));
        scene.link(WheelJoint::new(chassis, wheel).with_limits(-0.3, 0.3))
    });
    (chassis, joints)
}

#[test]
fn a_car_sleeps_until_its_motors_drive_it_at_their_speed() {
    let mut scene = TestScene::with_floor();
    scene.settings().sleeping = true;
    let (chassis, joints) = car(&mut scene, 0.0, 0.0);
    scene.run(180);
    assert_eq!(scene.stats().sleeping, 3);
    for it in joints {
        scene.get_mut::<WheelJoint>(it).motor = Some(Motor { speed: -10.0, strength: 5.0 });
    }
    scene.run(300);
    assert_near!(scene.velocity(chassis), Vec2::X * 4.0, 0.02);
    assert_near!(scene.angle(chassis), 0.0, 0.01);
}

#[test]
fn a_hinge_between_bodies_that_do_not_turn_is_a_pin() {
    let mut scene = TestScene::new();
    let [top, bottom] = [0.0, -1.0].map(|y| scene.point(0.0, y, 1.0));
    scene.entity(top).insert((Kinematic, PriorPosition::moving(Vec2::X)));
    scene.link(HingeJoint::new(top, bottom).with_motor(5.0, f32::INFINITY).with_limits(1.0, 2.0));
    scene.run(60);
    assert_near!(scene.position(bottom), Vec2::new(1.0, -1.0), 0.002);
}

#[test]
fn the_ends_of_a_joint_collide_only_when_asked_to() {
    for collide in [false, true] {
        let mut scene = TestScene::new();
        let ledge = scene.wall(1.5, -0.55, 1.0, 1.0);
        let bar = scene.block(1.0, 0.0, 2.0, 0.1);
        let hinge = scene.link(HingeJoint::new(ledge, bar).at(Vec2::ZERO));
        scene.get_mut::<HingeJoint>(hinge).ends_collide = collide;
        scene.run(30);
        assert_eq!(scene.position(bar).y > -0.01, collide);
    }
}

#[test]
fn a_fixed_anchor_that_is_teleported_with_its_body_or_a_pivot_that_is_put_elsewhere_throws_nothing() {
    for is_teleported in [true, false] {
        let mut scene = TestScene::new();
        let post: Entity = scene.spawn(0.0, 0.0, ());
        let bar: Entity = scene.spawn(1.0, 0.0, (RigidBody, BoxCollider::new(2.0, 0.2)));
        let hinge: Entity = scene.link(HingeJoint::new(post, bar).at(Vec2::ZERO));
        scene.run(5);
        if is_teleported {
            scene.entity(post).teleport(Vec2::new(0.0, 0.5));
            scene.entity(bar).teleport(Vec2::new(1.0, 0.5));
        } else {
            scene.get_mut::<HingeJoint>(hinge).pivot = Pivot::World(Vec2::new(0.5, 0.1));
        }
        scene.run(5);
        assert_near!(scene.position(bar), Vec2::new(1.0, if is_teleported { 0.5 } else { 0.0 }), 1e-4);
        assert_near!(scene.spin(bar), 0.0, 1e-4);
    }
}
