//! Gears, racks and pulleys, against theory.

use crate::{mechanisms::alone_and_in_a_crowd, support::*};

/// It has no gravity, and meets nothing.
fn disc(scene: &mut TestScene, x: f32, y: f32, radius: f32, mass: f32) -> Entity {
    let layers = CollisionLayers::new(Layers::NONE, Layers::NONE);
    scene.spawn(x, y, (RigidBody, CircleCollider::new(radius * scene.units), Mass(mass), layers))
}

#[test]
fn gears_turn_at_their_ratio_and_pass_on_the_inertia_that_it_gives() {
    alone_and_in_a_crowd(|mut scene| {
        let frame = scene.spawn(0.0, 0.0, ());
        let meter = scene.units;
        let small = disc(&mut scene, 0.0, 0.0, 0.5, 2.0);
        let large = disc(&mut scene, 2.0, 0.0, 1.5, 8.0);
        let drive: Entity = scene.link(HingeJoint::new(frame, small).with_motor(1e3, 5.0 * meter * meter));
        let driven: Entity = scene.link(HingeJoint::new(frame, large));
        let gear: Entity = scene.link(GearJoint::meshing(small, large, 0.5, 1.5));
        scene.run(300);
        // The motor feels 0.25 + 9 / 3² kg·m².
        assert_near!(scene.spin(small), 5.0 * 5.0 / 1.25, 0.1);
        assert_near!(scene.state_of(driven).angle, scene.state_of(drive).angle / -3.0, 0.002);
        assert_near!(scene.state_of(gear).torque / (meter * meter), -9.0 * 4.0 / 3.0, 0.1);
    });
}

#[test]
fn a_planet_gear_rolls_around_a_fixed_sun() {
    alone_and_in_a_crowd(|mut scene| {
        let sun: Entity = scene.spawn(0.0, 0.0, ());
        let carrier = disc(&mut scene, 0.0, 0.0, 1.0, 1.0);
        let planet = disc(&mut scene, 1.5, 0.0, 0.5, 1.0);
        scene.link(HingeJoint::new(sun, carrier).with_motor(2.0, f32::INFINITY));
        scene.link(HingeJoint::new(carrier, planet));
        scene.link(GearJoint::meshing(sun, planet, 1.0, 0.5));
        scene.run(200);
        assert_near!(scene.spin(planet), 2.0 * (1.0 + 1.0 / 0.5), 0.02);
    });
}

#[test]
fn a_pinion_drives_a_rack_from_either_side() {
    for side in [1.0, -1.0] {
        alone_and_in_a_crowd(|mut scene| {
            let frame = scene.spawn(0.0, 0.0, ());
            let meter = scene.units;
            let rack = scene.block(0.0, 0.0, 4.0, 0.2);
            let pinion = disc(&mut scene, 0.0, side * 0.35, 0.25, 1.0);
            scene.entity(rack).insert(Mass(3.0));
            scene.link(SliderJoint::new(frame, rack));
            scene.link(HingeJoint::new(frame, pinion).with_motor(2.0, f32::INFINITY));
            scene.link(RackJoint::new(rack, pinion, 0.25 * meter));
            scene.run(120);
            assert_near!(scene.position(rack), Vec2::X * side, 0.005);
        });
    }
}

/// Two loads that hang 20 m below their sheaves.
fn atwood(scene: &mut TestScene, masses: [f32; 2], ratio: f32) -> ([Entity; 2], Entity) {
    let loads: [Entity; 2] = [0, 1].map(|side| scene.point(side as f32, 0.0, masses[side]));
    let [left, right] = [0.0, 1.0].map(|x| Vec2::new(x, 20.0) * scene.units);
    (loads, scene.link(PulleyJoint::new(loads[0], loads[1], left, right).with_ratio(ratio)))
}

#[test]
fn a_pulleys_loads_accelerate_as_in_atwoods_machine() {
    for ([first, second], ratio) in [([3.0, 1.0], 1.0), ([1.0, 1.1], 1.0), ([1000.0, 1.0], 1.0), ([2.0, 3.0], 2.0f32)] {
        alone_and_in_a_crowd(|mut scene| {
            let (loads, pulley) = atwood(&mut scene, [first, second], ratio);
            scene.run(60);
            let fall: f32 = GRAVITY * (first - second / ratio) / (first + second / (ratio * ratio));
            assert_near!(scene.velocity(loads[0]).y / -fall, 1.0, 0.005);
            assert_near!(scene.velocity(loads[1]).y * ratio / fall, 1.0, 0.005);
            assert_near!(scene.state_of(pulley).tension / scene.units / (first * (GRAVITY - fall)), 1.0, 0.01);
        });
    }
}

#[test]
fn a_pulleys_rope_goes_slack_and_a_load_stops_at_its_sheave() {
    alone_and_in_a_crowd(|mut scene| {
        let (loads, _) = atwood(&mut scene, [5.0, 1.0], 1.0);
        scene.set_velocity(loads[1], 0.0, 15.0);
        scene.run(30);
        assert_near!(scene.velocity(loads[0]).y, -5.0, 0.03);
        scene.entity(loads[0]).insert(LinearDrag(2.0));
        scene.run(900);
        assert_near!(scene.position(loads[1]), Vec2::new(1.0, 20.0), 0.03);
        assert_near!(scene.position(loads[0]), Vec2::NEG_Y * 20.0, 0.03);
    });
}

/// Makes a joint between two bodies with one value given, which is fine at 1.
type Make = fn(&mut EntityWorldMut, Entity, Entity, f32);

#[test]
fn each_new_value_of_a_joint_gets_one_message_when_it_is_bad() {
    let makers: [(Make, &str); 12] = [
        (|it, a, b, value| _ = it.insert(GearJoint::new(a, b, value)), "gear's ratio"),
        (|it, a, b, value| _ = it.insert(RackJoint::new(a, b, value)), "pinion's radius"),
        (
            |it, a, b, value| _ = it.insert(PulleyJoint::new(a, b, Vec2::Y, Vec2::ONE).with_ratio(value)),
            "pulley's ratio",
        ),
        (|it, a, b, value| _ = it.insert(PulleyJoint::new(a, b, Vec2::Y * value, Vec2::ONE)), "sheave"),
        (|it, a, _, value| _ = it.insert(DragJoint::new(a, Vec2::X * value, 1.0)), "DragJoint target"),
        (|it, a, _, value| _ = it.insert(DragJoint::new(a, Vec2::X, value)), "DragJoint max_force"),
        (|it, a, _, value| _ = it.insert(FrictionJoint::new(a, 1.0, value)), "FrictionJoint torque"),
        (|it, a, _, value| _ = it.insert(FrictionJoint::new(a, 1.0, 1.0).with_sideways_force(value)), "sideways_force"),
        (|it, a, b, value| _ = it.insert(HingeJoint::new(a, b).with_servo(value, 1.0)), "servo's target"),
        (|it, a, b, value| _ = it.insert(SliderJoint::new(a, b).with_servo(0.0, value)), "servo's strength"),
        (|it, a, b, value| _ = it.insert(WeldJoint::new(a, b).with_stiffness(value, 1.0)), "spring's stiffness"),
        (|it, a, b, value| _ = it.insert(Link::spring_with_stiffness(a, b, 1.0, 1.0, value)), "spring's damping"),
    ];
    for (make, cause) in makers {
        let mut scene = TestScene::new();
        let [first, second] = [0.0, 1.0].map(|x| scene.ball(x, 0.0, 0.2));
        let joint = scene.link(());
        make(&mut scene.entity(joint), first, second, f32::NAN);
        scene.run(5);
        let warnings: Vec<String> = scene.warnings();
        assert!(matches!(&warnings[..], [only] if only.contains(cause) && only.contains("NaN")), "{warnings:?}");
        make(&mut scene.entity(joint), first, second, 1.0);
        scene.run(5);
        assert_eq!((scene.warnings().len(), scene.stats().links), (0, 1), "{cause}");
    }
}

#[test]
fn gears_racks_and_pulleys_break_past_their_loads() {
    // Each bears the 10 N of a weight that would fall, at an arm of 0.5 m.
    for (kind, share) in (0..3).flat_map(|kind| [(kind, 0.9), (kind, 1.1)]) {
        let mut scene = TestScene::new();
        let frame = scene.spawn(-2.0, 0.0, ());
        let weight = scene.block(0.5, 0.0, 1.0, 0.2);
        scene.entity(weight).insert(Mass(1.0));
        let joint: Entity = match kind {
            0 => {
                let axle: Entity = scene.spawn(-0.5, 0.0, ChildOf(weight));
                scene.link(HingeJoint::new(frame, axle));
                scene.link((GearJoint::new(frame, axle, -1.0), Breakable::at_torque(5.0 * share)))
            }
            1 => {
                scene.link(SliderJoint::new(frame, weight).along(Vec2::Y));
                scene.link((RackJoint::new(weight, frame, 0.5).along(Vec2::Y), Breakable::at_torque(5.0 * share)))
            }
            _ => scene.link((
                PulleyJoint::new(frame, weight, Vec2::Y, Vec2::new(0.5, 1.0)),
                Breakable::at_force(10.0 * share),
            )),
        };
        scene.run(60);
        assert_eq!(scene.exists(joint), share > 1.0, "kind {kind}");
    }
}
