//! Selects what is clicked.

use bevy::{camera::RenderTarget, ecs::system::SystemParam, prelude::*, window::PrimaryWindow};
use bevy_egui::EguiContexts;

use super::{
    Inspector,
    outlines::{InPhysics, MARKER, Shapes},
};
use crate::prelude::*;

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
    space: SpatialQuery,
    links: LinkQuery,
    shapes: Query<Shapes, InPhysics>,
    maps: Query<&TileCollider>,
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
    let hits = space.overlap_shape(Circle::new(MARKER * pixel), point, &SpatialFilter::default().with_sensors());
    let colliders = hits.iter().map(|hit| (MARKER * pixel + hit.distance, hit.collider, hit.cell));
    // A body with no collider, or one that is left out for a bad value, is picked by its origin.
    let origins = shapes.iter().map(|shapes| (shapes.position().distance(point), shapes.entity, None));
    // The smallest shape under the cursor wins, and failing that the nearest within a few pixels.
    let ranked = colliders.chain(origins.filter(|&(distance, ..)| distance <= MARKER * pixel)).filter_map(
        |(distance, entity, cell)| Some((distance.max(0.0), shapes.get(entity).ok()?.reach(), entity, cell)),
    );
    let best =
        ranked.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(.., entity, cell)| (entity, cell));
    // A link is in front of all but the middle of a bare point.
    let on_origin =
        shapes.iter().any(|shapes| shapes.reach() == 0.0 && shapes.position().distance(point) < 0.5 * MARKER * pixel);
    let best =
        super::links::nearest(&links, point, MARKER * pixel).filter(|_| !on_origin).map(|link| (link, None)).or(best);
    // A selected map stays so when one of its empty cells is clicked, so that the cell can be filled.
    let empty_cell = || {
        let (shapes, map) = (shapes.get(inspector.selected?).ok()?, maps.get(inspector.selected?).ok()?);
        let cell = map.cell_at(shapes.frame().inverse().transform_point2(point));
        (map.get(cell)? == Tile::Empty).then_some((shapes.entity, Some(cell)))
    };
    let on_another = best.filter(|&(entity, _)| Some(entity) != inspector.selected);
    let (entity, cell) = on_another.or_else(empty_cell).or(best).unzip();
    (inspector.selected, inspector.selected_cell) = (entity, cell.flatten());
}
