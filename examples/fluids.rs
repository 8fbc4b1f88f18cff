//! Water drives a wheel and oil pours on to the pond, where a boat floats. Drag things with the left button; the right
//! one sets off a blast. Select a tap to tune its fluid, or open Build to paint some.

#[path = "common/pointer.rs"]
mod pointer;

use std::f32::consts::TAU;

use bevy::{color::palettes::tailwind, prelude::*};
use bevy_verlet2d::prelude::*;

use pointer::Swipe;

const PADDLES: u8 = 8;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VerletPlugin::default(), VerletInspectorPlugin::default(), pointer::plugin))
        .insert_resource(ClearColor(Color::srgb_u8(19, 22, 32)))
        .add_systems(Startup, (setup, build_the_mill))
        .add_systems(Update, blast)
        .run();
}

fn setup(mut commands: Commands, mut overlays: ResMut<Overlays>) {
    (overlays.shapes, overlays.sleep) = (false, false);
    // The inspector is on the right.
    commands.spawn((Camera2d, Transform::from_xyz(165.0, 0.0, 0.0)));
    commands.spawn((Text2d::new("Drag things. The right button blasts."), Transform::from_xyz(0.0, 335.0, 0.0)));
}

fn block(color: Srgba, width: f32, height: f32) -> impl Bundle {
    (BoxCollider::new(width, height), Sprite::from_color(color, Vec2::new(width, height)))
}

pub(crate) fn build_the_mill(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) -> Result {
    // Solids are drawn in front of the fluid, which is at a z of 0.
    let at = |x: f32, y: f32| Transform::from_xyz(x, y, 1.0);
    let turned = |x: f32, y: f32, angle: f32| at(x, y).with_rotation(Quat::from_rotation_z(angle));
    let wall = |width: f32, height: f32| block(tailwind::SLATE_600, width, height);
    commands.spawn((Name::new("Floor"), wall(900.0, 20.0), at(0.0, -290.0)));
    for x in [-440.0, 440.0] {
        commands.spawn((Name::new("Wall"), wall(20.0, 600.0), at(x, 0.0)));
    }
    commands.spawn((Name::new("Weir"), wall(16.0, 120.0), at(370.0, -220.0)));
    commands.spawn((Name::new("Flume"), wall(210.0, 12.0), turned(-330.0, 185.0, -0.15)));
    commands.spawn((Name::new("Ramp"), wall(170.0, 12.0), turned(300.0, 130.0, 0.3)));

    // A Fluid fills its collider, an emitter pours more, and a drain takes it away.
    commands.spawn((
        Name::new("Pond"),
        Fluid::water(),
        BoxCollider::new(792.0, 130.0),
        Transform::from_xyz(-34.0, -215.0, 0.0),
    ));
    let tap =
        |x: f32, y: f32, width: f32| (FluidEmitter::new(Vec2::NEG_Y * 150.0, width), Transform::from_xyz(x, y, 0.0));
    commands.spawn((Name::new("Water tap"), Fluid::water(), tap(-380.0, 280.0, 36.0)));
    commands.spawn((Name::new("Oil tap"), Fluid::oil(), tap(340.0, 250.0, 20.0)));
    for (x, y, width) in [(-380.0, 290.0, 52.0), (340.0, 260.0, 36.0)] {
        commands.spawn((Name::new("Spout"), wall(width, 14.0), at(x, y)));
    }
    commands.spawn((Name::new("Drain"), FluidDrain::default(), BoxCollider::new(52.0, 70.0), at(404.0, -245.0)));

    let body = |name: &str, x: f32, y: f32| {
        (Name::new(name.to_owned()), RigidBody, Gravity::default(), Visibility::default(), at(x, y))
    };
    let wheel: Entity = commands.spawn((body("Wheel", -200.0, 20.0), AngularDrag(1.5))).id();
    for angle in (0..PADDLES).map(|paddle| TAU * f32::from(paddle) / f32::from(PADDLES)) {
        let middle: Vec2 = Vec2::from_angle(angle) * 55.0;
        commands.spawn((ChildOf(wheel), block(tailwind::AMBER_700, 110.0, 9.0), turned(middle.x, middle.y, angle)));
    }
    let axle: Entity = commands.spawn(at(-200.0, 20.0)).id();
    commands.spawn(HingeJoint::new(axle, wheel));

    let hull = PolygonCollider::new([(-100.0, 25.0), (-65.0, -25.0), (65.0, -25.0), (100.0, 25.0)])?;
    let paint = (Mesh2d(meshes.add(&hull)), MeshMaterial2d(materials.add(Color::from(tailwind::ROSE_500))));
    let cabin = children![(block(tailwind::STONE_200, 60.0, 26.0), Transform::from_xyz(-10.0, 38.0, 0.0))];
    let boat: Entity = commands.spawn((body("Boat", 60.0, -110.0), hull, paint, Density(0.7), cabin)).id();
    let mooring: Entity = commands.spawn(at(20.0, -280.0)).id();
    commands.spawn(Link::rope(mooring, boat, 200.0));
    commands.spawn((body("Cork", -330.0, -60.0), block(tailwind::AMBER_200, 60.0, 34.0), Density(0.5)));
    Ok(())
}

fn blast(mut commands: Commands, buttons: Res<ButtonInput<MouseButton>>, swipe: Res<Swipe>) {
    if buttons.just_pressed(MouseButton::Right) {
        commands.queue(Explosion::new(swipe.to, 200.0, 900.0).ignoring_mass());
    }
}
