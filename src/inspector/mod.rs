//! An egui tool for building and tuning the physics while the game runs.

mod aim;
mod apps_settings;
mod build;
mod cameras;
mod carrying;
mod editors;
mod explain;
mod extent;
mod finder;
mod guard;
mod handles;
mod history;
mod host;
mod marks;
mod panels;
mod picking;
mod pointer;
mod presence;
mod rest;
mod scene;
mod screens;
mod snapping;
mod state;
mod theme;
mod time;
mod timeline;
mod widgets;
mod windows;

use bevy::{
    ecs::entity_disabling::Disabled, gizmos::GizmoPlugin, input::InputSystems, prelude::*, render::RenderPlugin,
};
/// The version of `bevy_egui`, and so of `egui`, that [`inspector_ui`] works with.
pub use bevy_egui;
use bevy_egui::{EguiPostUpdateSet, EguiPreUpdateSet, EguiPrimaryContextPass};

pub use scene::editing::{add_to_scene, replace_scene};
pub use state::Inspector;
pub use time::input::AddToReplays;
pub use timeline::Timeline;
pub use windows::inspector_ui;

use crate::{diagnostics::Publishing, overlays, prelude::*, presets::ActivePreset};

/// Adds the inspector: select, edit and build anything, rewind and replay, ask why, and keep the result.
///
/// It adds `EguiPlugin`, [`VerletOverlayPlugin`] and [`VerletDiagnosticsPlugin`] unless the app has them.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// App::new().add_plugins((DefaultPlugins, VerletPlugin::default(), VerletInspectorPlugin::default())).run();
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerletInspectorPlugin {}

impl Plugin for VerletInspectorPlugin {
    fn build(&self, app: &mut App) {
        host::build(app);
        app.init_resource::<Inspector>().init_resource::<Timeline>().init_resource::<Overlays>();
        app.init_resource::<history::History>().init_resource::<pointer::Hand>().init_resource::<build::Palette>();
        app.world_mut().register_bundle::<(Name, Transform, Gravity, Disabled, presence::Deleted)>();
    }

    // Only now is it known which plugins the app adds for itself.
    fn finish(&self, app: &mut App) {
        if !app.is_plugin_added::<VerletPlugin>() {
            return warn!("VerletInspectorPlugin has nothing to inspect. Add VerletPlugin too.");
        }
        if !app.is_plugin_added::<VerletDiagnosticsPlugin>() {
            let is_in_use =
                |inspector: Res<Inspector>, timeline: Res<Timeline>| inspector.visible || timeline.recording;
            app.add_plugins(VerletDiagnosticsPlugin::default()).configure_sets(Last, Publishing.run_if(is_in_use));
        }
        time::install(app);
        app.add_to_snapshots::<carrying::Grip>().add_to_snapshots::<presence::Built>();
        app.add_observer(history::follow_the_preset).add_observer(history::notice_a_loss);
        if !app.is_plugin_added::<RenderPlugin>() || !app.is_plugin_added::<WindowPlugin>() {
            app.world_mut().resource_mut::<Timeline>().recording = false;
            return warn!(
                "VerletInspectorPlugin has no window to draw in, so it is off. Add DefaultPlugins to use it."
            );
        }
        scene::drafts::install(app);
        let own_windows = windows::show.run_if(|inspector: Res<Inspector>| inspector.own_windows);
        let tools = (own_windows, pointer::sense.pipe(pointer::follow)).chain();
        host::finish(app, |app| _ = app.add_systems(EguiPrimaryContextPass, tools.run_if(is_visible)));
        let guard = guard::take_input.run_if(guard::has_work).after(InputSystems).after(EguiPreUpdateSet::ProcessInput);
        let guard = guard.before(bevy_ui::UiSystems::Focus).before(bevy_input_focus::InputFocusSystems::Dispatch);
        #[cfg(feature = "ggrs")]
        let guard = guard.before(bevy_ggrs::RunGgrsSystems);
        app.add_systems(PreUpdate, guard).add_systems(FixedFirst, pointer::carry.run_if(pointer::has_work));
        guard::keep_from_picking(app);
        // The panels must see true poses, not drawn ones.
        app.configure_sets(PostUpdate, VerletSystems::Smooth.after(EguiPostUpdateSet::EndPass));
        if app.is_plugin_added::<GizmoPlugin>() {
            add_gizmos(app);
        }
    }

    fn cleanup(&self, app: &mut App) {
        host::cleanup(app);
        let folder = app.get_added_plugins::<AssetPlugin>().first().map(|assets| assets.file_path.clone());
        let file = app
            .world()
            .get_resource::<ActivePreset>()
            .and_then(|it| Some(it.handle.path()?.path().display().to_string()));
        let mut inspector = app.world_mut().resource_mut::<Inspector>();
        if let Some((folder, file)) =
            folder.zip(file).filter(|_| inspector.preset_path == Inspector::default().preset_path)
        {
            inspector.preset_path = format!("{folder}/{file}");
        }
    }
}

fn is_visible(inspector: Res<Inspector>) -> bool {
    inspector.visible
}

fn add_gizmos(app: &mut App) {
    if !app.is_plugin_added::<VerletOverlayPlugin>() {
        overlays::install(app);
        let follow = |inspector: Res<Inspector>, mut overlays: ResMut<Overlays>| overlays.visible = inspector.visible;
        app.add_systems(PostUpdate, follow.run_if(resource_changed::<Inspector>).before(TransformSystems::Propagate));
    }
    let marks = (marks::draw_selection, marks::draw_jumps, marks::draw_ghost, marks::draw_handles, marks::draw_sketch)
        .chain_ignore_deferred()
        .after(TransformSystems::Propagate);
    app.add_systems(
        PostUpdate,
        marks
            .after_ignore_deferred(overlays::shapes::draw)
            .after_ignore_deferred(overlays::links::draw)
            .run_if(is_visible),
    );
}
