//! Boxes fall onto a floor and pile up. Click one to edit it.

use bevy::prelude::*;
use bevy_verlet2d::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VerletPlugin::default(), VerletInspectorPlugin::default()))
        .add_systems(Startup, setup)
        .run();
}

fn setup(mut commands: Commands) {
    commands.spawn(Camera2d);

    // A collider alone stays put.
    commands.spawn((
        Transform::from_xyz(0.0, -280.0, 0.0),
        BoxCollider::new(1200.0, 40.0),
        Sprite::from_color(Color::srgb(0.3, 0.33, 0.4), Vec2::new(1200.0, 40.0)),
    ));

    // With a RigidBody it moves and turns, and with Gravity it falls.
    for index in 0..40 {
        let column = (index % 5) as f32;
        let height = index as f32 * 24.0;
        commands.spawn((
            Transform::from_xyz(column * 60.0 - 300.0, height, 0.0).with_rotation(Quat::from_rotation_z(height)),
            (RigidBody, Gravity::default(), BoxCollider::new(44.0, 44.0)),
            Sprite::from_color(Color::hsl(height % 360.0, 0.6, 0.6), Vec2::splat(44.0)),
        ));
    }
}
