//! A car seen from above, on four tyres that grip sideways, among crates that slide to a stop. W and S drive, A and D
//! steer, and space pulls the handbrake.

use bevy::{color::palettes::tailwind, prelude::*};
use bevy_verlet2d::prelude::*;

/// Units in a metre, and the weight of a kilogram in those.
const METER: f32 = 16.0;
const KILOGRAM: f32 = 9.8 * METER;

const CAR_MASS: f32 = 1200.0;
/// The weight on each tyre. Its grip is given in shares of that.
const TYRE_LOAD: f32 = 0.25 * CAR_MASS * KILOGRAM;
const GRIP: f32 = 1.3;
const ROLLING: f32 = 0.06;
const SKIDDING: f32 = 0.6;
const ENGINE: f32 = 0.8 * CAR_MASS * KILOGRAM;
/// In radians.
const STEERING_LOCK: f32 = 0.5;

#[derive(Component)]
struct Car;

/// On a tyre's `FrictionJoint`.
#[derive(Component)]
struct Tyre {
    steers: bool,
}

fn main() {
    App::new()
        .add_plugins((
            DefaultPlugins,
            VerletPlugin::default().with_units_per_meter(METER),
            VerletInspectorPlugin::default(),
        ))
        .insert_resource(ClearColor(tailwind::SLATE_800.into()))
        .add_systems(Startup, (spawn_yard, spawn_car))
        .add_systems(FixedUpdate, (accelerate, steer))
        .run();
}

/// It is given in metres.
fn block(center: Vec2, size: Vec2, color: Srgba) -> impl Bundle {
    let place = Transform::from_translation(center.extend(0.0) * METER);
    let size = size * METER;
    (place, BoxCollider::new(size.x, size.y), Sprite::from_color(color, size))
}

fn spawn_yard(mut commands: Commands) {
    // The inspector is on the right.
    commands.spawn((Camera2d, Transform::from_xyz(170.0, 0.0, 0.0)));
    commands
        .spawn((Text2d::new("W, S: drive.  A, D: steer.  Space: handbrake."), Transform::from_xyz(0.0, 330.0, 0.0)));
    for side in [-1.0, 1.0] {
        commands.spawn(block(Vec2::X * 28.0 * side, Vec2::new(1.0, 37.0), tailwind::SLATE_500));
        commands.spawn(block(Vec2::Y * 18.0 * side, Vec2::new(55.0, 1.0), tailwind::SLATE_500));
    }
    for (row, column) in (0..5).flat_map(|row| (0..=row).map(move |column| (row as f32, column as f32))) {
        let center = Vec2::new(6.0 + 1.6 * row, 1.6 * (column - 0.5 * row));
        // With no Gravity, only friction with the ground stops it.
        let body: Entity =
            commands.spawn((block(center, Vec2::splat(1.3), tailwind::AMBER_700), RigidBody, Mass(40.0))).id();
        let friction: f32 = 0.6 * 40.0 * KILOGRAM;
        commands.spawn(FrictionJoint::new(body, friction, friction * 0.5 * METER));
    }
}

fn spawn_car(mut commands: Commands) {
    let shell = block(Vec2::X * -18.0, Vec2::new(4.4, 1.8), tailwind::SKY_600);
    let car: Entity = commands.spawn((Car, shell, RigidBody, Mass(CAR_MASS), LinearDrag(0.2), Forces::default())).id();
    commands.spawn((
        Sprite::from_color(tailwind::SKY_200, Vec2::new(0.7, 1.5) * METER),
        Transform::from_xyz(0.6 * METER, 0.0, 1.0),
        ChildOf(car),
    ));
    for (x, y) in [(1.4, 0.95), (1.4, -0.95), (-1.4, 0.95), (-1.4, -0.95)] {
        // The joint holds this child of the car, so turning the child steers.
        let rubber = Sprite::from_color(tailwind::ZINC_950, Vec2::new(0.9, 0.35) * METER);
        let wheel: Entity = commands.spawn((rubber, Transform::from_xyz(x * METER, y * METER, 1.0), ChildOf(car))).id();
        let joint = FrictionJoint::new(wheel, ROLLING * TYRE_LOAD, 0.0).with_sideways_force(GRIP * TYRE_LOAD);
        commands.spawn((joint, Tyre { steers: x > 0.0 }));
    }
}

fn axis(keys: &ButtonInput<KeyCode>, more: KeyCode, less: KeyCode) -> f32 {
    f32::from(keys.pressed(more)) - f32::from(keys.pressed(less))
}

fn accelerate(keys: Res<ButtonInput<KeyCode>>, car: Single<(&Transform, &mut Forces), With<Car>>) {
    let (transform, mut forces) = car.into_inner();
    let throttle = axis(&keys, KeyCode::KeyW, KeyCode::KeyS);
    if throttle != 0.0 {
        forces.apply(transform.right().xy() * ENGINE * throttle);
    }
}

fn steer(
    keys: Res<ButtonInput<KeyCode>>,
    mut tyres: Query<(&Tyre, &mut FrictionJoint)>,
    mut wheels: Query<&mut Transform>,
) {
    let turn = Quat::from_rotation_z(STEERING_LOCK * axis(&keys, KeyCode::KeyA, KeyCode::KeyD));
    // A locked wheel slides alike in all directions.
    let [forwards, sideways] = if keys.pressed(KeyCode::Space) { [SKIDDING; 2] } else { [ROLLING, GRIP] };
    for (tyre, mut joint) in &mut tyres {
        if !tyre.steers {
            joint.force = forwards * TYRE_LOAD;
            joint.sideways_force = Some(sideways * TYRE_LOAD);
        } else if let Ok(mut wheel) = wheels.get_mut(joint.body) {
            wheel.rotation = wheel.rotation.rotate_towards(turn, 0.05);
        }
    }
}
