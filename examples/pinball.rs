//! Pinball. Hold S to draw the plunger back and let go to shoot. A and D work the flippers.

use core::f32::consts::PI;

use bevy::{color::palettes::tailwind, prelude::*};
use bevy_verlet2d::prelude::*;

/// Units in a metre. The table is 0.6 m wide, and all lengths below are in units.
pub(crate) const METER: f32 = 600.0;
const RADIUS: f32 = 8.0;
const BALL_MASS: f32 = 0.08;
/// The table slopes by about 9°.
pub(crate) const SLOPE_GRAVITY: f32 = 1.5 * METER;
const BALL_START: Vec2 = Vec2::new(169.0, -220.0);

/// From its hinge to its tip, how far it swings in radians, and how fast in rad/s.
const FLIPPER: f32 = 50.0;
const SWING: f32 = 1.0;
const FLIP_SPEED: f32 = 30.0;
const STROKE: f32 = 45.0;
const BUMPER_KICK: f32 = 0.7 * METER;

#[derive(Component)]
struct Ball;

/// On a flipper's hinge. `way` is 1 if it flips anticlockwise.
#[derive(Component)]
struct Flipper {
    key: KeyCode,
    way: f32,
}

#[derive(Component)]
struct Plunger;

#[derive(Component, Default)]
struct Score(u32);

fn main() {
    let physics = VerletPlugin::default()
        .with_units_per_meter(METER)
        .with_settings(|it| it.gravity = Vec2::NEG_Y * SLOPE_GRAVITY);
    App::new()
        .add_plugins((DefaultPlugins, physics, VerletInspectorPlugin::default()))
        .insert_resource(ClearColor(tailwind::INDIGO_950.into()))
        .add_systems(Startup, (setup, spawn_table, spawn_moving_parts))
        .add_plugins(controls)
        .add_systems(Update, draw_rails)
        .run();
}

/// The outer wall, whose top is a curved lane, then a guide at the lane's end, the plunger's lane and the slopes
/// down to the flippers.
fn rails() -> [Vec<Vec2>; 5] {
    let arch = (0..=48).map(|corner| Vec2::from_angle(PI * corner as f32 / 48.0) * 180.0 + Vec2::Y * 130.0);
    let outer = [Vec2::new(180.0, -310.0)].into_iter().chain(arch).chain([Vec2::new(-180.0, -310.0)]);
    [
        outer.collect(),
        vec![Vec2::new(-180.0, 110.0), Vec2::new(-165.0, 60.0), Vec2::new(-120.0, 20.0)],
        vec![Vec2::new(158.0, -310.0), Vec2::new(158.0, 110.0)],
        vec![Vec2::new(-180.0, -130.0), Vec2::new(-75.0, -212.0)],
        vec![Vec2::new(158.0, -130.0), Vec2::new(53.0, -212.0)],
    ]
}

fn draw_rails(mut gizmos: Gizmos) {
    for rail in rails() {
        gizmos.linestrip_2d(rail, tailwind::SKY_300);
    }
}

fn at(place: Vec2) -> Transform {
    Transform::from_translation(place.extend(0.0))
}

fn setup(mut commands: Commands) {
    // The inspector is on the right.
    commands.spawn((Camera2d, Transform::from_xyz(120.0, 0.0, 0.0)));
    commands.spawn((Text2d::new("S: plunger\nA, D: flippers"), at(Vec2::new(-350.0, 200.0))));
}

pub(crate) fn controls(app: &mut App) {
    app.add_systems(FixedUpdate, (flip, draw_the_plunger));
}

pub(crate) fn spawn_table(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) -> Result {
    commands.spawn((Score::default(), InSnapshots, Text2d::new("0"), at(Vec2::new(-350.0, 270.0))));
    for rail in rails() {
        commands.spawn((PolylineCollider::open(rail)?, Friction(0.0), Transform::default()));
    }
    let look = (Mesh2d(meshes.add(Circle::new(20.0))), MeshMaterial2d(materials.add(Color::from(tailwind::PINK_500))));
    for place in [Vec2::new(-75.0, 160.0), Vec2::new(45.0, 175.0), Vec2::new(-15.0, 85.0)] {
        commands
            .spawn((look.clone(), at(place), CircleCollider::new(20.0), Restitution(0.6), CollisionEvents))
            .observe(kick);
    }
    commands.spawn((Sensor, BoxCollider::new(330.0, 20.0), at(Vec2::new(-12.0, -320.0)))).observe(drain);
    Ok(())
}

pub(crate) fn spawn_moving_parts(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    let mut paint = |color: Srgba| MeshMaterial2d(materials.add(Color::from(color)));
    let steel = (Mesh2d(meshes.add(Circle::new(RADIUS))), paint(tailwind::SLATE_100));
    let body = (RigidBody, Gravity::default(), CircleCollider::new(RADIUS), Mass(BALL_MASS), Friction(0.1));
    commands.spawn((Ball, steel, at(BALL_START), body));

    for (key, way, hinge) in
        [(KeyCode::KeyA, 1.0, Vec2::new(-75.0, -219.0)), (KeyCode::KeyD, -1.0, Vec2::new(53.0, -219.0))]
    {
        // A capsule stands upright, so it is turned to point inward and down.
        let turn: f32 = -way * (0.5 * PI + 0.5 * SWING);
        let pose: Transform =
            at(hinge + Vec2::from_angle(turn).perp() * 0.5 * FLIPPER).with_rotation(Quat::from_rotation_z(turn));
        let look = (Mesh2d(meshes.add(Capsule2d::new(6.0, FLIPPER))), paint(tailwind::AMBER_400));
        let flipper: Entity =
            commands.spawn((look, pose, RigidBody, CapsuleCollider::new(6.0, FLIPPER), Mass(0.1))).id();
        let post: Entity = commands.spawn(at(hinge)).id();
        let joint: HingeJoint =
            HingeJoint::new(post, flipper).at(hinge).with_limits(SWING * way.min(0.0), SWING * way.max(0.0));
        commands.spawn((joint, Flipper { key, way }));
    }

    let size: Vec2 = Vec2::new(16.0, 24.0);
    let rest: Vec2 = BALL_START - Vec2::Y * 22.0;
    let look = Sprite::from_color(tailwind::RED_500, size);
    let plunger: Entity = commands.spawn((look, at(rest), RigidBody, BoxCollider::new(size.x, size.y), Mass(0.3))).id();
    let post: Entity = commands.spawn(at(rest)).id();
    let spring: SliderJoint =
        SliderJoint::new(post, plunger).along(Vec2::Y).with_limits(-STROKE, 0.0).with_spring(11.0, 0.0);
    commands.spawn((spring, Plunger));
}

fn flip(keys: Res<ButtonInput<KeyCode>>, mut flippers: Query<(&Flipper, &mut HingeJoint)>) {
    for (flipper, mut hinge) in &mut flippers {
        let speed: f32 = flipper.way * FLIP_SPEED * if keys.pressed(flipper.key) { 1.0 } else { -0.5 };
        let driven: HingeJoint = hinge.with_motor(speed, 5.0 * METER * METER);
        hinge.set_if_neq(driven);
    }
}

/// The motor draws it back against its spring.
fn draw_the_plunger(keys: Res<ButtonInput<KeyCode>>, mut plunger: Single<&mut SliderJoint, With<Plunger>>) {
    let mut wanted: SliderJoint = **plunger;
    wanted.motor = keys.pressed(KeyCode::KeyS).then_some(Motor { speed: -STROKE, strength: f32::INFINITY });
    plunger.set_if_neq(wanted);
}

fn kick(
    hit: On<CollisionStarted>,
    mut balls: Query<&mut Forces, With<Ball>>,
    score: Single<(&mut Score, &mut Text2d)>,
) {
    let ((mut score, mut text), Ok(mut forces)) = (score.into_inner(), balls.get_mut(hit.second)) else { return };
    forces.apply_impulse(hit.normal * BUMPER_KICK * BALL_MASS);
    score.0 += 100;
    text.0 = score.0.to_string();
}

fn drain(hit: On<CollisionStarted>, mut commands: Commands, mut balls: Query<&mut PriorPosition, With<Ball>>) {
    if let Ok(mut prior) = balls.get_mut(hit.second) {
        prior.set_velocity(Vec2::ZERO);
        commands.entity(hit.second).teleport(BALL_START + Vec2::Y * 20.0);
    }
}
