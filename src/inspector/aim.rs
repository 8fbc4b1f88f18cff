//! Finds the point of the world that a pixel of the window shows, also by way of a camera that draws to an image.

use bevy::{
    camera::{ImageRenderTarget, RenderTarget, visibility::RenderLayers},
    ecs::system::SystemParam,
    prelude::*,
};
use bevy_sprite::{Anchor, Sprite};
use bevy_ui::{ComputedNode, UiGlobalTransform, widget::ImageNode};

use super::screens::Screens;
use crate::overlays::{Eye, View};

/// A pixel's size in the world is measured over this many.
const RULER: f32 = 10.0;

type Sprites = (&'static Sprite, &'static Anchor, &'static GlobalTransform, Layered, &'static InheritedVisibility);
type Layered = Option<&'static RenderLayers>;
type Nodes = (&'static ImageNode, &'static ComputedNode, &'static UiGlobalTransform, &'static InheritedVisibility);

#[derive(SystemParam)]
pub(super) struct Aim<'w, 's> {
    pub view: View<'w, 's>,
    pub screens: Screens<'w, 's>,
    sprites: Query<'w, 's, Sprites>,
    nodes: Query<'w, 's, Nodes>,
    images: Res<'w, Assets<Image>>,
    atlases: Option<Res<'w, Assets<TextureAtlasLayout>>>,
}

/// How a camera's picture gets to the window. The first is the most likely to be on top.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Route {
    ShownImage,
    Direct,
    /// A material of the game's may show it, and is taken to fit it to the window.
    FittedImage,
}

impl Aim<'_, '_> {
    /// The camera whose picture of the physics is at `pixel`. A minimap lies over a larger picture, and a camera that
    /// draws later over the same area is an overlay.
    pub fn camera_at(&self, pixel: Vec2) -> Option<Entity> {
        let ranked = self.view.physics_cameras().filter_map(|eye| {
            let (route, pixel) = self.trace(&eye, pixel)?;
            let viewport = eye.camera.logical_viewport_rect()?;
            let area: u32 = eye.camera.physical_viewport_size()?.element_product();
            viewport.contains(pixel).then_some((route, area, eye.camera.order, eye.entity))
        });
        ranked.min().map(|(.., camera)| camera)
    }

    /// The point under `pixel` as `camera` has it, and the size of a pixel there.
    pub fn point_under(&self, camera: Entity, pixel: Vec2) -> Option<(Vec2, f32)> {
        let eye: Eye = self.view.cameras().find(|eye| eye.entity == camera)?;
        let [point, beside] = [0.0, RULER].map(|x| eye.point_under(self.trace(&eye, pixel + Vec2::X * x)?.1));
        Some((point?, point?.distance(beside?) / RULER))
    }

    /// Where `pixel` of the panel's window is on the camera's target.
    fn trace(&self, eye: &Eye, pixel: Vec2) -> Option<(Route, Vec2)> {
        let (id, window): (Entity, &Window) = self.screens.panel_window()?;
        let RenderTarget::Image(ImageRenderTarget { handle, scale_factor }) = eye.target else {
            return (self.screens.window_of(eye.entity)? == id).then_some((Route::Direct, pixel));
        };
        let size: Vec2 = self.images.get(handle)?.size_f32();
        let on_a_node = || self.on_a_node(handle, pixel * window.scale_factor()).map(|share| (share + 0.5) * size);
        let fitted = || (pixel - 0.5 * window.size()) / (window.size() / size).min_element() + 0.5 * size;
        let shown: Option<Vec2> = self.on_a_sprite(handle, id, pixel).or_else(on_a_node);
        let (route, texel) = shown.map_or_else(|| (Route::FittedImage, fitted()), |texel| (Route::ShownImage, texel));
        Some((route, texel / *scale_factor))
    }

    fn on_a_sprite(&self, image: &Handle<Image>, window: Entity, pixel: Vec2) -> Option<Vec2> {
        let shows = |(sprite, .., visibility): &(&Sprite, _, _, _, &InheritedVisibility)| {
            sprite.image.id() == image.id() && visibility.get()
        };
        let (sprite, &anchor, pose, layers, _) = self.sprites.iter().find(shows)?;
        let outer = self.view.cameras().filter(|eye| self.screens.window_of(eye.entity) == Some(window));
        let outer: Eye = outer.filter(|eye| eye.sees(layers)).max_by_key(|eye| eye.camera.order)?;
        let point: Vec2 = pose.affine().inverse().transform_point3(outer.point_under(pixel)?.extend(0.0)).xy();
        // A drag may leave the sprite.
        let (Ok(texel) | Err(texel)) =
            sprite.compute_pixel_space_point(point, anchor, &self.images, self.atlases.as_deref()?);
        Some(texel)
    }

    /// From the node's middle, as a share of its size.
    fn on_a_node(&self, image: &Handle<Image>, physical_pixel: Vec2) -> Option<Vec2> {
        let shown = self.nodes.iter().find(|(node, .., visibility)| node.image.id() == image.id() && visibility.get());
        shown.and_then(|(_, layout, &pose, _)| layout.normalize_point(pose, physical_pixel))
    }
}
