//! A crane that holds a tonne on a chain of half-kilogram links.

use bevy::{color::palettes::tailwind, prelude::*};
use bevy_verlet2d::prelude::*;

use super::{GROUND, NEWTON_METER, block, weighing};

const MAST: Vec2 = Vec2::new(420.0, 190.0);
const JIB: f32 = 260.0;
const CHAIN_LINK: f32 = 20.0;
/// In units and in radians a second.
const WINCH_SPEED: f32 = 80.0;
const JIB_SPEED: f32 = 0.3;

#[derive(Component)]
pub struct Crane;

pub fn spawn(mut commands: Commands) {
    let size = Vec2::new(20.0, MAST.y - GROUND);
    let mast: Entity = commands.spawn(block(MAST - Vec2::Y * 0.5 * size.y, size, tailwind::YELLOW_600)).id();
    let beam = block(MAST - Vec2::X * 0.5 * JIB, Vec2::new(JIB, 14.0), tailwind::YELLOW_500);
    let jib: Entity = commands.spawn((beam, weighing(200.0))).id();
    commands.spawn((HingeJoint::new(mast, jib).at(MAST).with_servo(0.0, 1e5 * NEWTON_METER), Crane));

    let mut top: Vec2 = MAST - Vec2::new(JIB, 120.0);
    let mut last: Option<Entity> = None;
    for index in 0..6 {
        let (size, mass, color) = match index {
            5 => (Vec2::splat(60.0), 1000.0, tailwind::RED_700),
            _ => (Vec2::new(6.0, CHAIN_LINK), 0.5, tailwind::SLATE_300),
        };
        let part: Entity = commands.spawn((block(top - Vec2::Y * 0.5 * size.y, size, color), weighing(mass))).id();
        match last.replace(part) {
            Some(above) => commands.spawn(HingeJoint::new(above, part).at(top)),
            None => commands.spawn((
                Link::rope(jib, part, 120.0).with_anchors(Vec2::X * -0.5 * JIB, Vec2::Y * 0.5 * size.y),
                Crane,
            )),
        };
        top.y -= size.y;
    }
    for level in 0..3 {
        let center = Vec2::new(MAST.x - JIB, GROUND + 20.0 + 40.0 * level as f32);
        commands.spawn((block(center, Vec2::new(70.0, 40.0), tailwind::AMBER_800), weighing(2.0)));
    }
}

pub fn operate(
    (keys, time): (Res<ButtonInput<KeyCode>>, Res<Time>),
    mut winch: Single<&mut Link, With<Crane>>,
    mut hinge: Single<&mut HingeJoint, With<Crane>>,
) {
    let travel = |more: KeyCode, less: KeyCode| {
        (f32::from(keys.pressed(more)) - f32::from(keys.pressed(less))) * time.delta_secs()
    };
    let paid_out = travel(KeyCode::KeyS, KeyCode::KeyW);
    let turn = travel(KeyCode::KeyA, KeyCode::KeyD);
    if paid_out != 0.0 {
        winch.length = (winch.length + WINCH_SPEED * paid_out).clamp(30.0, 500.0);
    }
    if turn != 0.0
        && let Some(servo) = &mut hinge.servo
    {
        servo.target = (servo.target + JIB_SPEED * turn).clamp(-0.6, 0.3);
    }
}
