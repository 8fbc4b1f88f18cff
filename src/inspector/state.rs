//! The inspector's own settings and selection.

use bevy::prelude::*;

/// What the inspector shows. Your systems can read and change it.
///
/// ```
/// # use bevy::prelude::*;
/// use bevy_verlet2d::inspector::{Inspector, Timeline};
///
/// fn start_out_of_the_way(mut inspector: ResMut<Inspector>, mut timeline: ResMut<Timeline>) {
///     inspector.visible = false;
///     timeline.recording = false;
/// }
/// # bevy::ecs::system::assert_is_system(start_out_of_the_way);
/// ```
#[derive(Resource, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inspector {
    /// Whether it is drawn and takes input. On by default. Overlays hide with it, unless the app added their plugin.
    pub visible: bool,
    /// Whether it draws its own two windows. On by default. Turn it off if you call [`inspector_ui`](super::inspector_ui).
    pub own_windows: bool,
    /// Whether the left button selects and drags in the world. On by default.
    pub picking: bool,
    /// The entities that are being edited. The values shown are those of the first.
    pub selected: Vec<Entity>,
    /// The cell that is being edited, if the first has a [`TileCollider`](crate::TileCollider).
    pub selected_cell: Option<IVec2>,
    /// Hides it, and shows it again. F1 by default.
    pub hide_key: Option<KeyCode>,
    /// Pauses and resumes, while it is visible. F2 by default.
    pub pause_key: Option<KeyCode>,
    /// The file that presets are saved to and loaded from, seen from the folder above the assets. By default it
    /// is [`VerletPresetPlugin`](crate::VerletPresetPlugin)'s, or else `assets/tuning.verlet.ron`.
    pub preset_path: String,
    /// Likewise, the file for the whole scene; `assets/scenes/built.scn.ron` by default.
    pub scene_path: String,
    /// Likewise, the file for a selection; `assets/prefabs/prefab.scn.ron` by default.
    pub prefab_path: String,
    /// Likewise, the folder in which unsaved work is kept; `.verlet-drafts` by default. With `None`, it is lost on quitting.
    pub drafts_folder: Option<String>,
}

impl Default for Inspector {
    fn default() -> Self {
        Self {
            visible: true,
            own_windows: true,
            picking: true,
            selected: Vec::new(),
            selected_cell: None,
            hide_key: Some(KeyCode::F1),
            pause_key: Some(KeyCode::F2),
            preset_path: "assets/tuning.verlet.ron".into(),
            scene_path: "assets/scenes/built.scn.ron".into(),
            prefab_path: "assets/prefabs/prefab.scn.ron".into(),
            drafts_folder: Some(".verlet-drafts".into()),
        }
    }
}
