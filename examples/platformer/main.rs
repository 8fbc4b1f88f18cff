//! A small level. A and D run, Space jumps, S drops through planks, and E holds the grapple. F1 opens the inspector
//! on the hero. Edit assets/platformer/level.tmx in Tiled.

mod level;
mod looks;
mod rules;

use bevy::{asset::io::file::FileAssetReader, prelude::*};
use bevy_verlet2d::{inspector::Inspector, prelude::*};

fn main() -> AppExit {
    let mut app = App::new();
    app.add_plugins((DefaultPlugins.set(ImagePlugin::default_nearest()), VerletPlugin::default()))
        .add_plugins((VerletInspectorPlugin::default(), rules::plugin, looks::plugin))
        // The inspector saves its preset to this file.
        .add_plugins(VerletPresetPlugin::new("platformer/tuning.verlet.ron"))
        // So that Replay runs and jumps as you did. The grapple reads its key in a fixed system.
        .add_to_replays::<CharacterInput, With<rules::Hero>>()
        .add_resource_to_replays::<ButtonInput<KeyCode>>()
        .add_systems(Startup, select_the_hero);
    let path = FileAssetReader::get_base_path().join("assets/platformer/level.tmx");
    if let Err(error) = level::load(app.world_mut(), &path) {
        eprintln!("Can't load {}: {}", path.display(), error.to_string().lines().next().unwrap_or_default());
        return AppExit::error();
    }
    app.run()
}

fn select_the_hero(mut inspector: ResMut<Inspector>, hero: Single<Entity, With<rules::Hero>>) {
    inspector.visible = false;
    inspector.selected = vec![*hero];
}
