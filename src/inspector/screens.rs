//! Which window a camera draws to.

use bevy::{
    camera::{NormalizedRenderTarget, RenderTarget},
    ecs::{entity::ContainsEntity, system::SystemParam},
    prelude::*,
    window::PrimaryWindow,
};
use bevy_egui::PrimaryEguiContext;

/// Finds the windows that cameras draw to.
#[derive(SystemParam)]
pub(super) struct Screens<'w, 's> {
    windows: Query<'w, 's, &'static Window>,
    primary: Query<'w, 's, Entity, With<PrimaryWindow>>,
    targets: Query<'w, 's, (Entity, &'static RenderTarget, Has<PrimaryEguiContext>)>,
}

impl Screens<'_, '_> {
    pub fn window_of(&self, camera: Entity) -> Option<Entity> {
        match self.targets.get(camera).ok()?.1.normalize(self.primary.single().ok())? {
            NormalizedRenderTarget::Window(window) => Some(window.entity()).filter(|&it| self.windows.contains(it)),
            _ => None,
        }
    }

    pub fn is_primary(&self, window: Entity) -> bool {
        self.primary.contains(window)
    }

    /// The one that the panel is on.
    pub fn panel_window(&self) -> Option<(Entity, &Window)> {
        let (camera, ..) = self.targets.iter().find(|&(.., has_the_panel)| has_the_panel)?;
        let window: Entity = self.window_of(camera)?;
        Some((window, self.windows.get(window).ok()?))
    }

    pub fn cursor(&self) -> Option<Vec2> {
        self.panel_window()?.1.cursor_position()
    }
}
