//! A crane with a winch, gears that drive a rack, a pulley and a walker. W and S work the winch, A and D raise and
//! lower the jib, and the pointer drags anything.

mod crane;
mod walker;

use bevy::{color::palettes::tailwind, prelude::*};
use bevy_verlet2d::prelude::*;

/// At 100 units to the metre.
const NEWTON_METER: f32 = 1e4;
const GROUND: f32 = -270.0;

#[derive(Component)]
struct Drive;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VerletPlugin::default(), VerletInspectorPlugin::default()))
        // Without this, the rods and ropes would hide with the inspector.
        .add_plugins(VerletOverlayPlugin::default())
        .insert_resource(ClearColor(tailwind::SLATE_900.into()))
        .add_systems(Startup, (setup, spawn_machines))
        .add_plugins(controls)
        .run();
}

fn setup(mut commands: Commands) {
    // The inspector is on the right.
    commands.spawn((Camera2d, Transform::from_xyz(170.0, 0.0, 0.0)));
    commands.spawn((Text2d::new("W, S: winch.  A, D: jib.  Drag anything."), Transform::from_xyz(0.0, 330.0, 0.0)));
}

pub(crate) fn spawn_machines(mut commands: Commands) {
    commands.spawn(block(Vec2::new(0.0, GROUND - 50.0), Vec2::new(2000.0, 100.0), tailwind::SLATE_700));
    commands.run_system_cached(gears);
    commands.run_system_cached(pulley);
    commands.run_system_cached(crane::spawn);
    commands.run_system_cached(walker::spawn);
}

pub(crate) fn controls(app: &mut App) {
    app.add_systems(FixedUpdate, (reverse_gears, crane::operate, walker::turn_back));
}

fn block(center: Vec2, size: Vec2, color: Srgba) -> impl Bundle {
    (Transform::from_translation(center.extend(0.0)), BoxCollider::new(size.x, size.y), Sprite::from_color(color, size))
}

fn weighing(kilograms: f32) -> impl Bundle {
    (RigidBody, Gravity::default(), Mass(kilograms))
}

/// A motor turns the small gear, which turns the large one, which drives the rack.
fn gears(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: ResMut<Assets<ColorMaterial>>) {
    let frame: Entity = commands.spawn(Transform::default()).id();
    let [small, large] =
        [(Vec2::new(-385.0, 235.0), 25.0), (Vec2::new(-310.0, 235.0), 50.0)].map(|(center, radius): (Vec2, f32)| {
            let disc = (
                Mesh2d(meshes.add(Circle::new(radius - 4.0))),
                MeshMaterial2d(materials.add(Color::from(tailwind::AMBER_600))),
            );
            let mut gear = commands.spawn((
                weighing(5.0),
                CircleCollider::new(radius - 4.0),
                disc,
                Transform::from_translation(center.extend(0.0)),
            ));
            let teeth: f32 = 0.4 * radius;
            for tooth in 0..teeth as u32 {
                let way = Vec2::from_angle(std::f32::consts::TAU * (tooth as f32 + radius / 50.0) / teeth);
                let place = Transform::from_translation((way * radius).extend(0.0))
                    .with_rotation(Quat::from_rotation_z(way.to_angle()));
                gear.with_child((Sprite::from_color(tailwind::AMBER_600, Vec2::new(9.0, 6.0)), place));
            }
            gear.id()
        });
    let rack: Entity = commands
        .spawn((weighing(5.0), block(Vec2::new(-310.0, 173.0), Vec2::new(170.0, 14.0), tailwind::SKY_700)))
        .id();
    commands.spawn((HingeJoint::new(frame, small).with_motor(2.0, 50.0 * NEWTON_METER), Drive));
    commands.spawn(HingeJoint::new(frame, large));
    commands.spawn(SliderJoint::new(frame, rack).with_limits(-80.0, 80.0));
    commands.spawn(GearJoint::meshing(small, large, 25.0, 50.0));
    commands.spawn(RackJoint::new(rack, large, 50.0));
}

fn reverse_gears(drive: Single<(Entity, &mut HingeJoint), With<Drive>>, links: LinkQuery) {
    let (entity, mut hinge) = drive.into_inner();
    if let (Some(state), Some(motor)) = (links.get(entity), hinge.motor)
        && state.angle * motor.speed.signum() > 3.0
    {
        hinge.motor = Some(Motor { speed: -motor.speed, ..motor });
    }
}

/// On two falls of rope, 20 kg balance 10 kg.
fn pulley(mut commands: Commands) {
    let [light, heavy] = [(-130.0, 32.0, 10.0), (-50.0, 45.0, 20.0)].map(|(x, size, mass): (f32, f32, f32)| {
        let load = block(Vec2::new(x, 130.0), Vec2::splat(size), tailwind::EMERALD_600);
        commands.spawn((load, weighing(mass), LinearDrag(0.5))).id()
    });
    let pulley = PulleyJoint::new(light, heavy, Vec2::new(-130.0, 280.0), Vec2::new(-50.0, 280.0));
    commands.spawn(pulley.with_anchors(Vec2::Y * 16.0, Vec2::Y * 22.5).with_ratio(2.0));
}
