//! Things that float and things that sink. Drag them with the left button; the right one sets off a blast. Select the
//! water to change its density, drag and current.

#[path = "common/pointer.rs"]
mod pointer;

use bevy::{color::palettes::tailwind, prelude::*};
use bevy_verlet2d::prelude::*;

use pointer::Swipe;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VerletPlugin::default(), VerletInspectorPlugin::default(), pointer::plugin))
        // Without this, the outlines would hide with the inspector.
        .add_plugins(VerletOverlayPlugin::default())
        .insert_resource(ClearColor(Color::srgb_u8(19, 22, 32)))
        .add_systems(Startup, (setup, fill_the_tank))
        .add_systems(Update, blast)
        .run();
}

fn setup(mut commands: Commands) {
    // The inspector is on the right.
    commands.spawn((Camera2d, Transform::from_xyz(165.0, 0.0, 0.0)));
    commands.spawn((Text2d::new("Drag things. The right button blasts."), Transform::from_xyz(0.0, 325.0, 0.0)));
}

pub(crate) fn fill_the_tank(mut commands: Commands) -> Result {
    let tank = PolylineCollider::closed([(-440.0, -270.0), (440.0, -270.0), (440.0, 300.0), (-440.0, 300.0)])?;
    commands.spawn((Name::new("Tank"), tank));
    let water = Water::default();
    let size = Vec2::new(880.0, 280.0);
    let looks = (Sprite::from_color(tailwind::SKY_500.with_alpha(0.25), size), Transform::from_xyz(0.0, -130.0, 1.0));
    commands.spawn((Name::new("Water"), water, BoxCollider::new(size.x, size.y), looks));

    let body = |name: &str, share: f32, x: f32, y: f32| {
        let place = Transform::from_xyz(x, y, 0.0).with_rotation(Quat::from_rotation_z(0.1));
        (Name::new(name.to_owned()), RigidBody, Gravity::default(), Density(share * water.density), place)
    };
    let block = |color: Srgba, size: Vec2| (BoxCollider::new(size.x, size.y), Sprite::from_color(color, size));
    commands.spawn((body("Cork", 0.2, -370.0, 120.0), block(tailwind::AMBER_300, Vec2::new(70.0, 40.0))));
    commands.spawn((body("Pine", 0.5, -260.0, 200.0), block(tailwind::AMBER_600, Vec2::new(90.0, 50.0))));
    commands.spawn((body("Ice", 0.9, -140.0, 150.0), block(tailwind::CYAN_100, Vec2::new(90.0, 60.0))));
    commands.spawn((body("Stone", 2.5, -50.0, 240.0), block(tailwind::SLATE_500, Vec2::splat(46.0))));

    let hull = PolygonCollider::new([(-120.0, 25.0), (-85.0, -30.0), (85.0, -30.0), (120.0, 25.0)])?;
    commands.spawn((body("Boat", 0.25, 130.0, 50.0), hull));
    for x in [95.0, 130.0, 165.0] {
        commands.spawn((body("Cargo", 0.6, x, 120.0), block(tailwind::ROSE_400, Vec2::splat(30.0))));
    }
    let buoy = commands.spawn((body("Buoy", 0.15, 350.0, -150.0), CircleCollider::new(28.0))).id();
    let anchor = commands.spawn(Transform::from_xyz(330.0, -270.0, 0.0)).id();
    commands.spawn(Link::rope(anchor, buoy, 190.0));
    Ok(())
}

fn blast(mut commands: Commands, buttons: Res<ButtonInput<MouseButton>>, swipe: Res<Swipe>) {
    if buttons.just_pressed(MouseButton::Right) {
        commands.queue(Explosion::new(swipe.to, 350.0, 900.0).ignoring_mass());
    }
}
