//! An app with all of Bevy's default plugins and a `Window`, but nothing to draw with.

use std::time::Duration;

use bevy::{
    app::TerminalCtrlCHandlerPlugin,
    log::LogPlugin,
    prelude::*,
    render::{RenderPlugin, settings::WgpuSettings, sync_world::SyncWorldPlugin},
    time::TimeUpdateStrategy,
    winit::WinitPlugin,
};

/// Each frame has one step of 1/60 s. `add` adds the rest.
pub fn app(add: impl FnOnce(&mut App)) -> App {
    let no_gpu = RenderPlugin { render_creation: WgpuSettings { backends: None, ..default() }.into(), ..default() };
    let no_watcher = AssetPlugin { watch_for_changes_override: Some(false), ..default() };
    let plugins = DefaultPlugins.set(no_gpu).set(no_watcher).disable::<WinitPlugin>().disable::<LogPlugin>();
    let mut app = App::new();
    let step = Duration::from_secs_f64(1.0 / 60.0);
    app.add_plugins(plugins.disable::<TerminalCtrlCHandlerPlugin>());
    // Despawning a camera needs it, and only a GPU would bring it.
    app.add_plugins(SyncWorldPlugin);
    app.insert_resource(Time::<Fixed>::from_duration(step)).insert_resource(TimeUpdateStrategy::ManualDuration(step));
    add(&mut app);
    app.finish();
    app.cleanup();
    app.world_mut().spawn(Camera2d);
    for _ in 0..3 {
        app.update();
    }
    app
}
