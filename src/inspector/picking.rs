//! Selects what is clicked.

use bevy::{camera::RenderTarget, ecs::system::SystemParam, prelude::*, window::PrimaryWindow};
use bevy_egui::EguiContexts;

use super::{
    Inspector,
    outlines::{InPhysics, MARKER, Shapes},
};

/// How the window looks onto the plane z = 0.
#[derive(SystemParam)]
pub(super) struct View<'w, 's> {
    cameras: Query<'w, 's, (&'static Camera, &'static GlobalTransform, &'static RenderTarget)>,
    windows: Query<'w, 's, &'static Window, With<PrimaryWindow>>,
}

impl View<'_, '_> {
    /// Cameras drawn later are overlays, so the world is in the first.
    fn camera(&self) -> Option<(&Camera, &GlobalTransform)> {
        let on_screen = self
            .cameras
            .iter()
            .filter(|(camera, _, target)| camera.is_active && matches!(target, RenderTarget::Window(_)));
        on_screen.min_by_key(|(camera, ..)| camera.order).map(|(camera, transform, _)| (camera, transform))
    }

    fn point_under(&self, pixel: Vec2) -> Option<Vec2> {
        let (camera, transform) = self.camera()?;
        let ray = camera.viewport_to_world(transform, pixel).ok()?;
        Some(ray.get_point(-ray.origin.z / ray.direction.z).xy()).filter(|point| point.is_finite())
    }

    /// The bounds of what is in view, and the size of a pixel at its middle.
    pub fn region(&self) -> Option<(Rect, f32)> {
        let viewport = self.camera()?.0.logical_viewport_rect()?;
        let corners =
            [viewport.min, viewport.max, viewport.min.with_x(viewport.max.x), viewport.max.with_x(viewport.min.x)];
        let region = corners
            .into_iter()
            .try_fold(Rect::EMPTY, |region, corner| Some(region.union_point(self.point_under(corner)?)))?;
        Some((
            region,
            self.point_under(viewport.center())?.distance(self.point_under(viewport.center() + 10.0 * Vec2::X)?) / 10.0,
        ))
    }
}

pub(super) fn select_on_click(
    mut contexts: EguiContexts,
    view: View,
    shapes: Query<Shapes, InPhysics>,
    mut inspector: ResMut<Inspector>,
) {
    let Ok(context) = contexts.ctx_mut() else { return };
    if !context.input(|input| input.pointer.primary_pressed())
        || context.is_pointer_over_egui()
        || context.egui_is_using_pointer()
    {
        return;
    }
    let cursor = view.windows.single().ok().and_then(Window::cursor_position);
    let (Some(point), Some((_, pixel))) = (cursor.and_then(|cursor| view.point_under(cursor)), view.region()) else {
        return;
    };
    // The smallest shape under the cursor wins, and failing that the nearest within a few pixels.
    let ranked = shapes.iter().filter_map(|shapes| {
        let outline = shapes.outline();
        let distance = outline.distance(point);
        (distance <= MARKER * pixel).then(|| (distance.max(0.0), outline.reach(), shapes.entity))
    });
    inspector.selected = ranked.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(.., entity)| entity);
}
