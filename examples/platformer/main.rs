//! A small level. A and D run, Space jumps, S drops through planks, and E holds the grapple. F1 opens the inspector
//! on the hero. Edit assets/platformer/level.tmx in Tiled.

mod level;
mod looks;
mod rules;

use bevy::prelude::*;
use bevy_verlet2d::{inspector::Inspector, prelude::*};

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins.set(ImagePlugin::default_nearest()), VerletPlugin::default()))
        .add_plugins((VerletInspectorPlugin::default(), level::plugin, rules::plugin, looks::plugin))
        // So that Replay runs and jumps as you did. The grapple reads its key in a fixed system.
        .add_to_replays::<CharacterInput, With<rules::Hero>>()
        .add_resource_to_replays::<ButtonInput<KeyCode>>()
        .add_systems(Update, select_the_hero.run_if(resource_exists_and_changed::<level::Extent>))
        .run()
}

fn select_the_hero(mut inspector: ResMut<Inspector>, hero: Single<Entity, With<rules::Hero>>) {
    inspector.visible = false;
    inspector.selected = vec![*hero];
}
