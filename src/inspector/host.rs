//! Brings egui to an app that has none, and keeps it on a camera.

use bevy::{prelude::*, render::RenderPlugin};
use bevy_egui::{EguiGlobalSettings, EguiPlugin, EguiPrimaryContextPass, PrimaryEguiContext};

use super::{rest, theme, windows};

/// Bevy does not finish a plugin that is added while plugins are being finished, so the inspector
/// finishes `EguiPlugin` itself. That must come after the renderer has finished.
#[derive(Resource)]
struct Setup {
    renderer_comes_first: bool,
    unfinished: bool,
}

pub(super) fn build(app: &mut App) {
    let renderer_comes_first: bool = app.is_plugin_added::<RenderPlugin>();
    app.insert_resource(Setup { renderer_comes_first, unfinished: false });
}

/// `add_tools` adds the inspector's systems to egui's pass. An app that has its own egui keeps its own theme, too.
pub(super) fn finish(app: &mut App, add_tools: impl FnOnce(&mut App)) {
    let app_draws_too: bool = rest::systems_in_the_pass(app.world().resource()) > 0;
    add_tools(app);
    app.add_systems(PreUpdate, reattach.run_if(not(any_with_component::<PrimaryEguiContext>)));
    if app.is_plugin_added::<EguiPlugin>() {
        return;
    }
    app.add_systems(EguiPrimaryContextPass, theme::apply.before(windows::show));
    if app_draws_too {
        app.add_plugins(EguiPlugin::default());
    } else {
        rest::add_egui_that_can_rest(app);
    }
    if app.world().resource::<Setup>().renderer_comes_first {
        EguiPlugin::default().finish(app);
    } else {
        app.world_mut().resource_mut::<Setup>().unfinished = true;
    }
}

pub(super) fn cleanup(app: &mut App) {
    if app.world_mut().remove_resource::<Setup>().is_some_and(|setup| setup.unfinished) {
        EguiPlugin::default().finish(app);
    }
}

/// `bevy_egui` attaches to the first camera only, and games replace their cameras.
fn reattach(mut commands: Commands, settings: Res<EguiGlobalSettings>, cameras: Query<(Entity, Ref<Camera>)>) {
    // A camera that has only just come may be that first one.
    let settled = cameras.iter().filter(|(_, camera)| camera.is_active && !camera.is_added());
    if let Some((camera, _)) =
        settled.max_by_key(|(_, camera)| camera.order).filter(|_| settings.auto_create_primary_context)
    {
        commands.entity(camera).try_insert(PrimaryEguiContext);
    }
}
