//! Brings egui to an app that has none.

use bevy::{
    prelude::*,
    render::{Render, RenderApp, RenderPlugin, RenderSystems},
};
use bevy_egui::{EguiPlugin, EguiPostUpdateSet, EguiPrimaryContextPass};

use super::{cameras, rest, theme, windows};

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
    let the_apps_systems: usize = rest::systems_in_the_pass(app.world().resource());
    let has_egui: bool = app.is_plugin_added::<EguiPlugin>();
    add_tools(app);
    app.add_systems(PostUpdate, cameras::keep_egui_on_top.before(EguiPostUpdateSet::EndPass));
    if let Some(renderer) = app.get_sub_app_mut(RenderApp) {
        let forget = cameras::forget_old_views.after(RenderSystems::ExtractCommands).before(RenderSystems::Queue);
        renderer.add_systems(Render, forget);
    }
    if !has_egui {
        app.add_systems(EguiPrimaryContextPass, theme::apply.before(windows::show));
    }
    let own_systems: usize = rest::systems_in_the_pass(app.world().resource()) - the_apps_systems;
    app.insert_resource(rest::OwnSystems(own_systems));
    if has_egui {
        return;
    }
    if the_apps_systems > 0 {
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
