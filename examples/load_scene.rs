//! Loads a scene from a file. Edit assets/scenes/wrecking_ball.scn.ron while this runs.

use bevy::prelude::*;
use bevy_verlet2d::prelude::*;

fn main() {
    App::new()
        // With Bevy's feature `file_watcher`, a scene is spawned again whenever its file is saved.
        .add_plugins((DefaultPlugins, VerletPlugin::default(), VerletInspectorPlugin::default()))
        // Without this, the outlines would hide with the inspector.
        .add_plugins(VerletOverlayPlugin::default())
        .insert_resource(ClearColor(Color::srgb_u8(19, 22, 32)))
        .add_systems(Startup, setup)
        .run();
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    // The inspector is on the right.
    commands.spawn((Camera2d, Transform::from_xyz(165.0, 0.0, 0.0)));
    commands.spawn(DynamicWorldRoot(assets.load("scenes/wrecking_ball.scn.ron")));
}
