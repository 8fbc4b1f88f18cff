//! A game whose red button, on a camera of its own, lies under the whole inspector. It prints each press that it hears.

use bevy::{camera::visibility::RenderLayers, prelude::*};
use bevy_verlet2d::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VerletPlugin::default(), VerletInspectorPlugin::default()))
        .add_systems(Startup, setup)
        .add_systems(Update, listen)
        .add_observer(|_: On<Pointer<Press>>| println!("heard a pointer"))
        .run();
}

fn setup(mut commands: Commands) {
    commands.spawn(Camera2d);
    let hud = Camera { order: 1, clear_color: ClearColorConfig::None, ..default() };
    commands.spawn((Camera2d, hud, RenderLayers::layer(1)));
    let whole_window = Node { width: percent(100), height: percent(100), ..default() };
    commands.spawn((Button, whole_window, BackgroundColor(Color::srgb(1.0, 0.0, 0.0))));
}

fn listen(buttons: Query<&Interaction, Changed<Interaction>>) {
    if buttons.iter().any(|&interaction| interaction == Interaction::Pressed) {
        println!("heard a button");
    }
}
