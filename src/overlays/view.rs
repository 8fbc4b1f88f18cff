//! How the cameras look onto the plane z = 0.

use bevy::{
    camera::{RenderTarget, visibility::RenderLayers},
    ecs::system::SystemParam,
    prelude::*,
};

use super::OverlayGizmos;

type Cameras =
    (Entity, &'static Camera, &'static GlobalTransform, &'static RenderTarget, Option<&'static RenderLayers>);

#[derive(SystemParam)]
pub(crate) struct View<'w, 's> {
    cameras: Query<'w, 's, Cameras>,
}

/// An active camera.
#[cfg_attr(not(feature = "inspector"), expect(dead_code, reason = "only the inspector's pointer needs all of it"))]
pub(crate) struct Eye<'a> {
    pub entity: Entity,
    pub camera: &'a Camera,
    pub target: &'a RenderTarget,
    pose: &'a GlobalTransform,
    layers: &'a RenderLayers,
}

#[derive(Clone, Copy)]
pub(crate) struct Sight {
    /// The bounds of what is in view.
    pub region: Rect,
    /// The size of a pixel at its middle.
    pub pixel: f32,
}

impl Eye<'_> {
    pub fn sees(&self, layers: Option<&RenderLayers>) -> bool {
        self.layers.intersects(layers.unwrap_or_default())
    }

    /// `pixel` is on its target.
    pub fn point_under(&self, pixel: Vec2) -> Option<Vec2> {
        let ray: Ray3d = self.camera.viewport_to_world(self.pose, pixel).ok()?;
        Some(ray.get_point(-ray.origin.z / ray.direction.z).xy()).filter(|point| point.is_finite())
    }

    fn sight(&self) -> Option<Sight> {
        let viewport: Rect = self.camera.logical_viewport_rect()?;
        let corners: [Vec2; 4] =
            [viewport.min, viewport.max, viewport.min.with_x(viewport.max.x), viewport.max.with_x(viewport.min.x)];
        let region: Rect = corners
            .into_iter()
            .try_fold(Rect::EMPTY, |region, corner| Some(region.union_point(self.point_under(corner)?)))?;
        let [middle, beside] = [0.0, 10.0].map(|x| self.point_under(viewport.center() + Vec2::X * x));
        Some(Sight { region, pixel: middle?.distance(beside?) / 10.0 })
    }
}

impl View<'_, '_> {
    pub fn cameras(&self) -> impl Iterator<Item = Eye<'_>> {
        let active = self.cameras.iter().filter(|(_, camera, ..)| camera.is_active);
        active.map(|(entity, camera, pose, target, layers)| Eye {
            entity,
            camera,
            target,
            pose,
            layers: layers.unwrap_or_default(),
        })
    }

    /// The physics is taken to be on the default layer or, if no camera sees that, on those of the first to draw.
    fn physics_layers(&self) -> Option<&RenderLayers> {
        let first: Option<Eye> = self.cameras().min_by_key(|eye| (eye.camera.order, eye.entity));
        first.filter(|_| !self.cameras().any(|eye| eye.sees(None))).map(|eye| eye.layers)
    }

    pub fn physics_cameras(&self) -> impl Iterator<Item = Eye<'_>> {
        let layers: Option<&RenderLayers> = self.physics_layers();
        self.cameras().filter(move |eye| eye.sees(layers))
    }

    /// What all of them see, with the pixel of the first to draw.
    pub fn sight(&self) -> Option<Sight> {
        let sights = self.physics_cameras().filter_map(|eye| Some((eye.camera.order, eye.sight()?)));
        let joined = sights.reduce(|a, b| {
            let (order, first): (isize, Sight) = if b.0 < a.0 { b } else { a };
            (order, Sight { region: a.1.region.union(b.1.region), ..first })
        });
        joined.map(|(_, sight)| sight)
    }
}

pub(super) fn draw_on_the_physics_layers(view: View, mut store: ResMut<GizmoConfigStore>) {
    let layers: &RenderLayers = view.physics_layers().unwrap_or_default();
    if store.config::<OverlayGizmos>().0.render_layers != *layers {
        store.config_mut::<OverlayGizmos>().0.render_layers = layers.clone();
    }
}
