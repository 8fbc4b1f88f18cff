//! An egui panel for tuning the physics while the game runs.

mod editor;
mod link_editors;
mod links;
mod outlines;
mod panel;
mod picking;
mod selection_panel;
mod settings_panel;
mod shape_editors;
mod tile_edges;
mod widgets;

use bevy::{gizmos::GizmoPlugin, prelude::*, render::RenderPlugin};
/// The version of `bevy_egui`, and so of `egui`, that [`inspector_ui`] works with.
pub use bevy_egui;
use bevy_egui::{EguiGlobalSettings, EguiPlugin, EguiPostUpdateSet, EguiPrimaryContextPass, PrimaryEguiContext};

pub use panel::inspector_ui;

use crate::{VerletPlugin, VerletSystems};

/// Adds a window that pauses and steps the physics, tunes its settings, outlines colliders, and
/// edits whichever entity you click.
///
/// It adds `EguiPlugin` unless the app has it. In an app with no renderer it does nothing.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// App::new().add_plugins((DefaultPlugins, VerletPlugin::default(), VerletInspectorPlugin::default())).run();
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerletInspectorPlugin {}

/// What the inspector shows. Your systems can read and change it.
///
/// ```
/// # use bevy::prelude::*;
/// use bevy_verlet2d::inspector::Inspector;
///
/// fn toggle_with_f1(keys: Res<ButtonInput<KeyCode>>, mut inspector: ResMut<Inspector>) {
///     inspector.visible ^= keys.just_pressed(KeyCode::F1);
/// }
/// # bevy::ecs::system::assert_is_system(toggle_with_f1);
/// ```
#[derive(Resource, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inspector {
    /// Whether the window and the outlines are drawn, and clicks select. On by default.
    pub visible: bool,
    /// Whether every collider is outlined, and not just the selected one. On by default.
    pub outlines: bool,
    /// The entity whose components are being edited.
    pub selected: Option<Entity>,
    /// The cell that is being edited, if that entity has a [`TileCollider`](crate::TileCollider).
    pub selected_cell: Option<IVec2>,
}

impl Default for Inspector {
    fn default() -> Self {
        Self { visible: true, outlines: true, selected: None, selected_cell: None }
    }
}

/// Bevy does not finish a plugin that is added while plugins are being finished, so the inspector
/// finishes `EguiPlugin` itself. That must come after the renderer has finished.
#[derive(Resource)]
struct EguiSetup {
    renderer_comes_first: bool,
    unfinished: bool,
}

impl Plugin for VerletInspectorPlugin {
    fn build(&self, app: &mut App) {
        let renderer_comes_first = app.is_plugin_added::<RenderPlugin>();
        app.init_resource::<Inspector>().insert_resource(EguiSetup { renderer_comes_first, unfinished: false });
    }

    // Only now is it known which plugins the app adds for itself.
    fn finish(&self, app: &mut App) {
        if !app.is_plugin_added::<VerletPlugin>() {
            return warn!("VerletInspectorPlugin has nothing to inspect. Add VerletPlugin too.");
        }
        if !app.is_plugin_added::<RenderPlugin>() || !app.is_plugin_added::<WindowPlugin>() {
            return warn!(
                "VerletInspectorPlugin has no window to draw in, so it is off. Add DefaultPlugins to use it."
            );
        }
        if !app.is_plugin_added::<EguiPlugin>() {
            app.add_plugins(EguiPlugin::default());
            if app.world().resource::<EguiSetup>().renderer_comes_first {
                EguiPlugin::default().finish(app);
            } else {
                app.world_mut().resource_mut::<EguiSetup>().unfinished = true;
            }
        }

        let visible = |inspector: Res<Inspector>| inspector.visible;
        app.add_systems(EguiPrimaryContextPass, (panel::show_window, picking::select_on_click).chain().run_if(visible));
        app.add_systems(Update, reattach_egui);
        // The panels must see true poses, not drawn ones.
        app.configure_sets(PostUpdate, VerletSystems::Smooth.after(EguiPostUpdateSet::EndPass));
        if app.is_plugin_added::<GizmoPlugin>() {
            app.init_gizmo_group::<outlines::OutlineGizmos>();
            app.add_systems(
                PostUpdate,
                (outlines::draw, links::draw).after(TransformSystems::Propagate).run_if(visible),
            );
        }
    }

    fn cleanup(&self, app: &mut App) {
        if app.world_mut().remove_resource::<EguiSetup>().is_some_and(|setup| setup.unfinished) {
            EguiPlugin::default().finish(app);
        }
    }
}

/// `bevy_egui` attaches to the first camera only, and games replace their cameras.
fn reattach_egui(
    mut commands: Commands,
    settings: Res<EguiGlobalSettings>,
    contexts: Query<(), With<PrimaryEguiContext>>,
    cameras: Query<(Entity, &Camera)>,
    mut was_attached: Local<bool>,
) {
    if !contexts.is_empty() {
        *was_attached = true;
    } else if *was_attached
        && settings.auto_create_primary_context
        && let Some((camera, _)) =
            cameras.iter().filter(|(_, camera)| camera.is_active).max_by_key(|(_, camera)| camera.order)
    {
        commands.entity(camera).try_insert(PrimaryEguiContext);
    }
}
