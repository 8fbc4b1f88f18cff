//! How the window looks onto the plane z = 0.

use bevy::{camera::RenderTarget, ecs::system::SystemParam, prelude::*};

#[derive(SystemParam)]
pub(crate) struct View<'w, 's> {
    cameras: Query<'w, 's, (&'static Camera, &'static GlobalTransform, &'static RenderTarget)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Sight {
    /// The bounds of what is in view.
    pub region: Rect,
    /// The size of a pixel at its middle.
    pub pixel: f32,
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

    pub fn point_under(&self, pixel: Vec2) -> Option<Vec2> {
        let (camera, transform) = self.camera()?;
        let ray = camera.viewport_to_world(transform, pixel).ok()?;
        Some(ray.get_point(-ray.origin.z / ray.direction.z).xy()).filter(|point| point.is_finite())
    }

    pub fn sight(&self) -> Option<Sight> {
        let viewport = self.camera()?.0.logical_viewport_rect()?;
        let corners =
            [viewport.min, viewport.max, viewport.min.with_x(viewport.max.x), viewport.max.with_x(viewport.min.x)];
        let region = corners
            .into_iter()
            .try_fold(Rect::EMPTY, |region, corner| Some(region.union_point(self.point_under(corner)?)))?;
        let [middle, beside] = [0.0, 10.0].map(|x| self.point_under(viewport.center() + Vec2::X * x));
        Some(Sight { region, pixel: middle?.distance(beside?) / 10.0 })
    }
}
