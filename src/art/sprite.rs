//! A collider from a sprite's alpha.

use bevy::{
    ecs::system::SystemParam,
    image::TextureAccessError,
    math::{DAffine2, DVec2},
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use bevy_sprite::{Anchor, Sprite};

use super::{
    fitting::{Fitted, Fitter, Outcome, failure, fit, renewed, stop_following},
    quads::{Quad, quads_of},
};
use crate::{
    components::{AwaitsShape, PolygonCollider, Quantity},
    geometry::outline::ShapeError,
    validation::{Requirement, check_all},
};

/// With more traced frames than this in memory, all are forgotten. A sprite whose `rect` scrolls would have no end of them.
const MAX_REMEMBERED: usize = 16_384;

/// Gives the entity a [`PolygonCollider`] in the shape of its `Sprite`'s solid pixels, or fills its
/// [`TerrainCollider`](crate::TerrainCollider) if it has one.
///
/// It follows the image, its atlas frame, `rect`, anchor, flips, `custom_size` and image mode. A body stays where it is until the
/// image has loaded, and for that of a static collider all the physics waits. Remove this to keep the collider as it is then.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn spawn_a_rock(mut commands: Commands, assets: Res<AssetServer>) {
///     commands.spawn((Sprite::from_image(assets.load("rock.png")), SpriteCollider::default(), RigidBody));
/// }
/// # bevy::ecs::system::assert_is_system(spawn_a_rock);
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Transform, AwaitsShape)]
#[component(on_remove = stop_following::<Self>)]
#[non_exhaustive]
pub struct SpriteCollider {
    /// How far the outline may stray from the pixels' edges, in pixels. A larger one gives fewer corners, and 0 every step.
    #[reflect(@Quantity::new("px", 0).within(0.0, 64.0).usually(0.0, 8.0))]
    pub tolerance: f32,
    /// A pixel is solid if its alpha is above this.
    #[reflect(@Quantity::NUMBER.within(0.0, 1.0))]
    pub alpha: f32,
}

/// Within one pixel of those that are over half opaque.
impl Default for SpriteCollider {
    fn default() -> Self {
        Self::within(1.0)
    }
}

impl SpriteCollider {
    /// With that [`tolerance`](Self::tolerance).
    pub const fn within(tolerance: f32) -> Self {
        Self { tolerance, alpha: 0.5 }
    }

    /// Sets [`alpha`](Self::alpha).
    #[must_use]
    pub const fn above_alpha(self, alpha: f32) -> Self {
        Self { alpha, ..self }
    }

    fn bits(self) -> [u32; 2] {
        [self.tolerance, self.alpha].map(f32::to_bits)
    }
}

impl Fitter for SpriteCollider {
    type Picture = Sprite;
    /// It has no quads if the image has failed to load.
    type Key = (AssetId<Image>, [u32; 2], Option<Vec<Quad>>);
}

/// An image, an area of it, and the bits of the settings.
type FrameKey = (AssetId<Image>, URect, [u32; 2]);

/// The outline of each frame that has been traced, in pixels from its middle.
#[derive(Default)]
pub(super) struct Frames(HashMap<FrameKey, Result<PolygonCollider, ShapeError>>);

#[derive(SystemParam)]
pub(super) struct Pictures<'w, 's> {
    server: Option<Res<'w, AssetServer>>,
    images: Option<Res<'w, Assets<Image>>>,
    layouts: Option<Res<'w, Assets<TextureAtlasLayout>>>,
    image_events: Option<MessageReader<'w, 's, AssetEvent<Image>>>,
    layout_events: Option<MessageReader<'w, 's, AssetEvent<TextureAtlasLayout>>>,
}

type Follower = (
    Entity,
    Ref<'static, Sprite>,
    Ref<'static, Anchor>,
    Ref<'static, SpriteCollider>,
    Option<Ref<'static, Fitted<SpriteCollider>>>,
);

pub(super) fn follow_sprites(
    sprites: Query<Follower>,
    pictures: Pictures,
    mut frames: Local<Frames>,
    mut commands: Commands,
) {
    let Pictures { server, images, layouts, image_events, layout_events } = pictures;
    let repainted: HashSet<AssetId<Image>> = renewed(image_events);
    let has_new_layouts: bool = !renewed(layout_events).is_empty();
    if !repainted.is_empty() || frames.0.len() > MAX_REMEMBERED {
        let is_full: bool = frames.0.len() > MAX_REMEMBERED;
        frames.0.retain(|(image, ..), _| !is_full && !repainted.contains(image));
    }
    for (entity, sprite, anchor, collider, fitted) in &sprites {
        let id: AssetId<Image> = sprite.image.id();
        let is_repainted: bool = repainted.contains(&id);
        let has_failed: bool = fitted.as_ref().is_some_and(|it| it.0.2.is_none());
        let may_differ: bool = sprite.is_changed() || anchor.is_changed() || collider.is_changed() || has_new_layouts;
        let is_behind: bool = fitted.as_ref().is_none_or(|it| it.is_changed() || it.0.0 != id);
        if !(is_repainted || has_failed || may_differ || is_behind) {
            continue;
        }
        let image: Option<&Image> = images.as_ref().and_then(|images| images.get(id));
        let quads: Option<Vec<Quad>> = image.and_then(|it| quads_of(&sprite, *anchor, it.size(), layouts.as_deref()));
        let key: <SpriteCollider as Fitter>::Key = (id, collider.bits(), quads);
        if !is_repainted && fitted.is_some_and(|known| known.0 == key) {
            continue;
        }
        let outcome: Option<Outcome> = match (image, &key.2) {
            (Some(image), Some(quads)) => Some(frames.outline((id, image), quads, *collider)),
            _ => failure(server.as_deref(), id).map(Outcome::Fault),
        };
        if let Some(outcome) = outcome {
            commands.entity(entity).queue_silenced(fit::<SpriteCollider>(key, outcome));
        }
    }
}

impl Frames {
    fn outline(&mut self, (id, image): (AssetId<Image>, &Image), quads: &[Quad], collider: SpriteCollider) -> Outcome {
        let checks = [
            ("tolerance", collider.tolerance, Requirement::NotNegative),
            ("alpha", collider.alpha, Requirement::Within(0.0, 1.0)),
        ];
        if let Err(fault) = check_all(checks) {
            return Outcome::Fault(fault.to_string());
        }
        match image.get_color_at(0, 0) {
            Ok(_) | Err(TextureAccessError::OutOfBounds { .. }) => {}
            Err(error) => return Outcome::Fault(format!("the image's pixels can't be read: {error}")),
        }
        let mut parts: Vec<PolygonCollider> = Vec::new();
        for quad in quads {
            let within_the_image = |corner: Vec2| corner.round().as_uvec2().min(image.size());
            let pixels = URect::from_corners(within_the_image(quad.pixels.min), within_the_image(quad.pixels.max));
            let traced = self.0.entry((id, pixels, collider.bits())).or_insert_with(|| {
                let alpha = |at: UVec2| image.get_color_at(at.x, at.y).map_or(0.0, |color| color.alpha());
                PolygonCollider::trace(pixels.size(), collider.tolerance, |at| alpha(pixels.min + at) > collider.alpha)
            });
            let middle: DVec2 = pixels.as_rect().center().as_dvec2();
            let to_pixels = DAffine2::from_cols(DVec2::X, DVec2::NEG_Y, middle);
            match traced.as_ref().map_err(|&error| error).and_then(|it| it.transformed(quad.place * to_pixels)) {
                Ok(part) => parts.push(part),
                Err(ShapeError::NoPixels) => {}
                Err(error) => return Err(error).into(),
            }
        }
        if parts.len() <= 1 {
            return parts.pop().ok_or(ShapeError::NoPixels).into();
        }
        let outlines = parts.iter().flat_map(PolygonCollider::outlines).map(<[Vec2]>::to_vec);
        PolygonCollider::with_holes(outlines, parts.iter().flat_map(PolygonCollider::holes).map(<[Vec2]>::to_vec))
            .into()
    }
}
