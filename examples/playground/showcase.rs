//! The playground's own scenes.

use std::f32::consts::PI;

use bevy::prelude::*;
use bevy_verlet2d::prelude::*;

use crate::gallery::spawn_ragdoll;

pub const VIEW: Rect = Rect { min: Vec2::new(-600.0, -40.0), max: Vec2::new(600.0, 900.0) };

/// The height of the banks.
const BANK: f32 = 240.0;
const NEWTON_METER: f32 = 1e4;

/// On the wheels of the car that drives to and fro.
#[derive(Component)]
pub struct Shuttle;

fn at(x: f32, y: f32) -> Transform {
    Transform::from_xyz(x, y, 0.0)
}

fn body(x: f32, y: f32) -> impl Bundle {
    (at(x, y), RigidBody, Gravity::default())
}

fn wall(commands: &mut Commands, [left, bottom, right, top]: [f32; 4]) -> Entity {
    commands.spawn((at(0.5 * (left + right), 0.5 * (bottom + top)), BoxCollider::new(right - left, top - bottom))).id()
}

fn room(commands: &mut Commands) {
    for sides in [[-620.0, -40.0, 620.0, 0.0], [-620.0, 0.0, -600.0, 900.0], [600.0, 0.0, 620.0, 900.0]] {
        wall(commands, sides);
    }
}

pub fn workshop(commands: &mut Commands) {
    room(commands);
    wall(commands, [-600.0, 0.0, -200.0, BANK]);
    wall(commands, [200.0, 0.0, 600.0, BANK]);
}

pub fn everything(commands: &mut Commands) {
    room(commands);
    let banks: [Entity; 2] = [[-600.0, 0.0, -380.0, BANK], [40.0, 0.0, 240.0, BANK]].map(|sides| wall(commands, sides));
    pond(commands);
    plank_bridge(commands, banks, [-380.0, 40.0]);
    car(commands, Vec2::new(-490.0, BANK + 26.0));
    mixer(commands, Vec2::new(-20.0, 690.0));
    Cloth::new(Rect::new(-560.0, 640.0, -280.0, 860.0), 13, 10).pinned_every(4).spawn(commands);
    commands.spawn((
        Name::new("Breeze"),
        at(-420.0, 720.0),
        BoxCollider::new(350.0, 200.0),
        DirectionalField::acceleration(Vec2::X * 250.0),
    ));

    for (row, column) in (0..6_u8).flat_map(|row| (0..6 - row).map(move |column| (f32::from(row), f32::from(column)))) {
        commands.spawn((body(305.0 + 46.0 * (column + 0.5 * row), 22.0 + 44.0 * row), BoxCollider::new(44.0, 44.0)));
    }
    let head: Entity = spawn_ragdoll(commands, Vec2::new(400.0, 560.0), 0);
    Rope::new(Vec2::new(420.0, 870.0), Vec2::new(400.0, 598.0))
        .with_segments(12)
        .with_mass(0.2)
        .pinned()
        .tied_to(head, Vec2::Y * 12.0)
        .spawn(commands);
}

fn pond(commands: &mut Commands) {
    commands.spawn((Name::new("Pond"), at(-170.0, 65.0), BoxCollider::new(420.0, 130.0), Water::default()));
    if let Ok(hull) = PolygonCollider::new([(-75.0, 16.0), (-50.0, -18.0), (50.0, -18.0), (75.0, 16.0)]) {
        commands.spawn((Name::new("Boat"), body(-260.0, 160.0), hull));
    }
    commands.spawn((body(-110.0, 170.0), CircleCollider::new(22.0), Density(0.6)));
    commands.spawn((body(-30.0, 60.0), CapsuleCollider::new(14.0, 50.0), PriorRotation::spinning(1.0)));
}

fn plank_bridge(commands: &mut Commands, [first, last]: [Entity; 2], [left, right]: [f32; 2]) {
    const PLANKS: u8 = 10;
    let hinge = |index: u8| {
        let along: f32 = f32::from(index) / f32::from(PLANKS);
        Vec2::new(left.lerp(right, along), BANK - 6.0 - 70.0 * along * (1.0 - along))
    };
    let mut before: Entity = first;
    for index in 0..PLANKS {
        let [from, to] = [hinge(index), hinge(index + 1)];
        let pose: Transform = Transform::from_translation(from.midpoint(to).extend(0.0))
            .with_rotation(Quat::from_rotation_z((to - from).to_angle()));
        let plank: Entity = commands
            .spawn((
                pose,
                RigidBody,
                Gravity::default(),
                BoxCollider::new(from.distance(to), 12.0),
                Mass(1.0),
                LinearDrag(0.5),
            ))
            .id();
        commands.spawn(HingeJoint::new(before, plank).at(from));
        before = plank;
    }
    commands.spawn(HingeJoint::new(before, last).at(hinge(PLANKS)));
}

fn car(commands: &mut Commands, center: Vec2) {
    let outline =
        [(-75.0, -12.0), (75.0, -12.0), (75.0, 10.0), (40.0, 16.0), (18.0, 40.0), (-45.0, 40.0), (-75.0, 12.0)];
    let Ok(shape) = PolygonCollider::new(outline) else { return };
    let chassis: Entity = commands.spawn((Name::new("Car"), body(center.x, center.y + 26.0), shape, Mass(4.0))).id();
    for x in [center.x - 48.0, center.x + 48.0] {
        let wheel: Entity =
            commands.spawn((body(x, center.y), CircleCollider::new(24.0), Mass(1.0), Friction(1.5))).id();
        commands.spawn((WheelJoint::new(chassis, wheel).with_motor(-4.0, 4.0 * NEWTON_METER), Shuttle));
    }
}

pub fn turn_back(mut wheels: Query<&mut WheelJoint, With<Shuttle>>, transforms: Query<&Transform>) {
    for mut wheel in &mut wheels {
        let (Ok(chassis), Some(motor)) = (transforms.get(wheel.first), wheel.motor) else { continue };
        if if motor.speed < 0.0 { chassis.translation.x > 100.0 } else { chassis.translation.x < -470.0 } {
            wheel.motor = Some(Motor { speed: -motor.speed, ..motor });
        }
    }
}

/// A drum that a motor turns, with jellies and shapes in it.
fn mixer(commands: &mut Commands, center: Vec2) {
    let Ok(sides) =
        PolylineCollider::closed((0..7_u8).map(|corner| Vec2::from_angle(2.0 * PI * f32::from(corner) / 7.0) * 190.0))
    else {
        return;
    };
    let drum: Entity = commands.spawn((Name::new("Drum"), at(center.x, center.y), RigidBody, sides, Mass(20.0))).id();
    let axle: Entity = commands.spawn(at(center.x, center.y)).id();
    commands.spawn(HingeJoint::new(axle, drum).with_motor(0.6, 500.0 * NEWTON_METER));
    for offset in [Vec2::new(-60.0, -60.0), Vec2::new(60.0, -60.0)] {
        SoftBody::new(center + offset, 48.0).with_segments(16).spawn(commands);
    }
    commands.spawn((body(center.x - 70.0, center.y + 50.0), CapsuleCollider::new(16.0, 44.0), Density(3.0)));
    commands.spawn((body(center.x, center.y + 60.0), CircleCollider::new(24.0), Density(3.0)));
    if let Ok(triangle) = PolygonCollider::try_from(RegularPolygon::new(34.0, 3)) {
        commands.spawn((body(center.x + 75.0, center.y + 50.0), triangle, Density(3.0)));
    }
}

pub fn ropes(commands: &mut Commands) {
    room(commands);
    Rope::new(Vec2::new(-590.0, 330.0), Vec2::new(-40.0, 330.0))
        .with_segments(28)
        .with_thickness(8.0)
        .pinned_at_both_ends()
        .spawn(commands);
    for x in [-400.0, -320.0, -240.0] {
        commands.spawn((body(x, 420.0), BoxCollider::new(60.0, 60.0)));
    }
    for (hook, end) in
        [(Vec2::new(-280.0, 860.0), Vec2::new(-560.0, 800.0)), (Vec2::new(-120.0, 860.0), Vec2::new(160.0, 780.0))]
    {
        let lamp: Entity = commands.spawn((body(end.x, end.y), CircleCollider::new(28.0), Mass(3.0))).id();
        Rope::new(hook, end).with_thickness(6.0).pinned().tied_to(lamp, Vec2::ZERO).spawn(commands);
    }
    // Newton's cradle.
    for index in 0..5_u8 {
        let hook = Vec2::new(220.0 + 60.5 * f32::from(index), 520.0);
        let place: Vec2 = hook + Vec2::from_angle(if index == 0 { -0.7 * PI } else { -0.5 * PI }) * 300.0;
        let ball: Entity =
            commands.spawn((body(place.x, place.y), CircleCollider::new(30.0), Restitution(1.0), Friction(0.0))).id();
        let hook: Entity = commands.spawn(at(hook.x, hook.y)).id();
        commands.spawn(Link::rope(hook, ball, 300.0));
    }
}
