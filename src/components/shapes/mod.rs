//! The shapes that collide.

mod capsule;
mod circle;
mod outlines;
mod primitives;
mod rectangle;
mod tile_text;
mod tiles;

use std::borrow::Cow;

use bevy::prelude::*;
use smallvec::{SmallVec, smallvec};

pub use capsule::CapsuleCollider;
pub use circle::CircleCollider;
pub use outlines::{PolygonCollider, PolylineCollider};
pub use rectangle::BoxCollider;
pub use tiles::{Tile, TileCollider};

use super::{Quantity, Tracked};
use crate::{
    geometry::{Polygon, Shape, math::max},
    validation::{Fault, finite, not_negative, positive},
};

/// How a collider's component reaches the engine. An entity can have one of each kind.
pub(crate) trait ShapeComponent: Component {
    /// What the inspector calls an entity that has it.
    #[cfg_attr(not(feature = "inspector"), expect(dead_code))]
    const NAME: &str;

    /// Whether it has no area to weigh.
    const IS_LINE: bool = false;

    /// Checks its values, and returns its pieces in the order of their indices. A negative `scale` mirrors them. Lines get
    /// `line_radius` for half their thickness.
    fn define(&self, scale: Vec2, line_radius: f32) -> Result<Pieces, Fault>;

    /// How it is drawn, before any scale.
    #[cfg_attr(not(feature = "overlays"), expect(dead_code))]
    fn figure(&self) -> Figure<'_>;
}

#[cfg_attr(not(feature = "overlays"), expect(dead_code))]
pub(crate) enum Figure<'a> {
    /// Of this size.
    Rectangle(Vec2),
    /// An upright capsule or, with no length, a circle. It takes the larger of the two scales.
    Round {
        radius: f32,
        length: f32,
    },
    Line {
        points: Cow<'a, [Vec2]>,
        is_closed: bool,
    },
}

/// A convex shape in its entity's frame, with the scale applied.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub index: u32,
    pub shape: Shape,
    pub center: Vec2,
    pub axis: Vec2,
}

pub(crate) type Pieces = SmallVec<[Piece; 1]>;

impl Piece {
    pub fn centered(shape: Shape) -> Self {
        Self { index: 0, shape, center: Vec2::ZERO, axis: Vec2::X }
    }
}

fn round_scale(scale: Vec2) -> f32 {
    max(scale.x.abs(), scale.y.abs())
}

/// Keeps this entity's colliders at their stated size, however it or its ancestors are scaled.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct IgnoreScale;
