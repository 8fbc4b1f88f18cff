//! Scenes to watch, poke, tune and build on. `-- --scene NAME` opens one directly.

#![allow(clippy::duplicate_mod, reason = "each example in the gallery has its own helper for the pointer")]

mod camera;
mod gallery;
mod looks;
mod menu;
mod meshes;
mod mouse;
#[path = "../scenes/mod.rs"]
mod scenes;
mod showcase;
mod stage;

use std::time::Duration;

use bevy::prelude::*;
use bevy_verlet2d::prelude::*;
use clap::{Parser, builder::PossibleValuesParser};

/// `Transform` units in a metre, which is the crate's default.
const METER: f32 = 100.0;

#[derive(Parser)]
#[command(about = "Scenes to watch, poke, tune and build on")]
struct Options {
    /// The scene to open
    #[arg(long, default_value = gallery::EXHIBITS[0].name, value_parser = PossibleValuesParser::new(stage::names()))]
    scene: String,
}

fn main() -> AppExit {
    let options = Options::parse();
    let window = Window { title: "bevy_verlet2d playground".into(), fit_canvas_to_parent: true, ..default() };
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
        .add_plugins((VerletPlugin::default(), VerletInspectorPlugin::default()))
        // Without this, ropes and joints would hide with the inspector.
        .add_plugins(VerletOverlayPlugin::default())
        .add_plugins((stage::plugin, gallery::plugin, camera::plugin, looks::plugin, menu::plugin, mouse::plugin))
        .insert_resource(stage::Stage::opening(options.scene))
        .insert_resource(Time::<Fixed>::from_hz(60.0))
        // On a slow machine a large scene plays slowly, and does not freeze the window.
        .insert_resource(Time::<Virtual>::from_max_delta(Duration::from_millis(67)));
    app.run()
}
