//! Servos, springs that are given by their stiffness, and suspensions.

use core::f32::consts::TAU;

use crate::{
    links::period,
    mechanisms::{alone_and_in_a_crowd, floating},
    scenes::mechanisms::doll,
    support::*,
};

#[test]
fn a_servo_reaches_its_angle_without_overshooting_and_holds_what_it_is_strong_enough_for() {
    // The bar's weight has a moment of 10 N·m when it is level.
    for (strength, holds) in [(15.0, true), (f32::INFINITY, true), (6.0, false)] {
        alone_and_in_a_crowd(|mut scene| {
            let pin = scene.spawn(0.0, 0.0, ());
            let bar = scene.block(1.0, 0.0, 2.0, 0.1);
            scene.entity(bar).insert(Mass(1.0));
            scene.link(HingeJoint::new(pin, bar).at(Vec2::ZERO).with_servo(0.5, strength * scene.units * scene.units));
            for _ in 0..120 {
                scene.run(1);
                assert!(scene.angle(bar) < 0.505);
            }
            assert_eq!((scene.angle(bar) - 0.5).abs() < 0.002, holds, "{}", scene.angle(bar));
        });
    }
}

#[test]
fn a_sliders_servo_keeps_to_its_top_speed_and_sleeps_once_it_is_there() {
    at_both_scales(|mut scene| {
        scene.settings().sleeping = true;
        let pin = scene.spawn(0.0, 0.0, ());
        let lift = scene.block(0.0, 0.0, 1.0, 1.0);
        let meter = scene.units;
        let mut slider = SliderJoint::new(pin, lift).along(Vec2::Y);
        slider.servo = Some(Servo { max_speed: 0.03 * meter, ..Servo::new(0.09 * meter, 1e5 * meter) });
        scene.link(slider);
        scene.run(120);
        assert_near!(scene.position(lift), Vec2::Y * 0.06, 0.001);
        scene.run(150);
        assert_near!(scene.position(lift), Vec2::Y * 0.09, 0.001);
        assert!(scene.is_asleep(lift));
    });
}

#[test]
fn a_ragdoll_with_servos_holds_a_pose_and_returns_to_it() {
    alone_and_in_a_crowd(|mut scene| {
        let parts: Vec<Entity> = scene.load(&doll(Vec2::ZERO));
        scene.entity(parts[0]).insert(Kinematic);
        let torque = 2.0 * scene.units * scene.units;
        let mut posed = Vec::<(Entity, f32)>::new();
        let mut hinges = scene.world().query::<(Entity, &mut HingeJoint)>();
        for (entity, mut hinge) in hinges.iter_mut(scene.world()).filter(|(_, hinge)| hinge.limits.is_some()) {
            let Pivot::World(pivot) = hinge.pivot else { continue };
            let target: f32 = 0.5f32.copysign(pivot.x);
            hinge.spring = None;
            hinge.servo = Some(Servo::new(target, torque));
            posed.push((entity, target));
        }
        assert_eq!(posed.len(), 9);
        for _ in 0..2 {
            scene.run(120);
            for &(hinge, target) in posed.iter() {
                assert_near!(scene.state_of(hinge).angle, target, 0.01);
            }
            scene.set_velocity(parts[3], 10.0, 5.0);
        }
    });
}

#[test]
fn a_spring_with_a_stiffness_sags_by_hookes_law() {
    for (mass, stiffness) in [(1.0, 50.0), (1000.0, 1e5), (2.0, 2e4), (500.0, 1e3f32)] {
        for kind in 0..3 {
            alone_and_in_a_crowd(|mut scene| {
                let pin = scene.spawn(0.0, 1.0, ());
                let weight = scene.block(0.0, 0.0, 0.5, 0.5);
                let meter = scene.units;
                scene.entity(weight).insert(Mass(mass));
                let damping: f32 = 2.0 * (stiffness * mass).sqrt();
                match kind {
                    0 => scene.link(Link::spring_with_stiffness(pin, weight, meter, stiffness, damping)),
                    1 => scene.link(SliderJoint::new(pin, weight).along(Vec2::Y).with_stiffness(stiffness, damping)),
                    _ => scene.link(WheelJoint::new(pin, weight).with_stiffness(stiffness, damping)),
                };
                scene.run(400);
                assert_near!(-scene.position(weight).y / (mass * GRAVITY / stiffness), 1.0, 0.01);
            });
        }
    }
}

#[test]
fn a_torsion_spring_has_the_period_of_its_stiffness() {
    alone_and_in_a_crowd(|mut scene| {
        let pin = scene.spawn(0.0, 0.0, ());
        let plate = floating(&mut scene, Vec2::ZERO, Vec2::new(3.0, 1.0));
        scene.link(HingeJoint::new(pin, plate).with_stiffness(30.0 * scene.units * scene.units, 0.0));
        scene.get_mut::<PriorRotation>(plate).set_spin(1.0);
        assert_near!(period(&mut scene, |it| it.angle(plate)), TAU * (10.0 / 12.0 / 30.0f32).sqrt(), 0.003);
    });
}

#[test]
fn a_car_rides_level_at_the_frequency_of_its_suspension_whatever_its_wheels_weigh() {
    for (wheel_mass, center, frequency) in [(20.0, 0.0, 5.0), (1.0, 0.4, 1.5), (100.0, -0.3, 2.0)] {
        alone_and_in_a_crowd(|mut scene| {
            scene.floor();
            let chassis = scene.block(0.0, 1.0, 4.0, 0.4);
            let meter = scene.units;
            scene.entity(chassis).insert((Mass(900.0), CenterOfMass(Vec2::X * center * meter)));
            let cab: Entity = scene.block(center, 1.5, 1.0, 0.6);
            scene.entity(cab).insert(Mass(100.0));
            scene.link(WeldJoint::new(chassis, cab));
            let joints: [Entity; 2] = [-1.3, 1.3].map(|x| {
                let wheel: Entity = scene.ball(x, 0.35, 0.35);
                scene.entity(wheel).insert(Mass(wheel_mass));
                scene.link(WheelJoint::new(chassis, wheel).with_spring(frequency, 0.7))
            });
            scene.run(240);
            let sag: f32 = GRAVITY / (TAU * frequency).powi(2);
            for joint in joints {
                assert_near!(scene.state_of(joint).slide / meter / sag, 1.0, 0.02);
            }
        });
    }
}
