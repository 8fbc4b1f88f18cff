//! The shapes that collide.

mod capsule;
mod circle;
mod memo;
mod polygon;
mod polyline;
mod primitives;
mod rectangle;
mod rounded_box;
mod terrain;
mod tile_text;
mod tiles;

use bevy::{math::DVec2, prelude::*};
use smallvec::{SmallVec, smallvec};

pub use capsule::CapsuleCollider;
pub use circle::CircleCollider;
pub use polygon::PolygonCollider;
pub use polyline::PolylineCollider;
pub use rectangle::BoxCollider;
pub use rounded_box::RoundedBoxCollider;
pub(crate) use rounded_box::core_and_radius;
pub use terrain::TerrainCollider;
pub use tiles::{Tile, TileCollider};

use super::{Quantity, Tracked};
use crate::{
    geometry::{Polygon, Shape, math::max, outline::Terrain},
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

    /// How it is drawn and cut, before any scale.
    fn figure(&self) -> Figure<'_>;
}

#[derive(Clone, Copy)]
pub(crate) enum Figure<'a> {
    /// With corners of that radius.
    Rectangle {
        size: Vec2,
        radius: f32,
    },
    /// An upright capsule or, with no length, a circle. It takes the larger of the two scales.
    Round {
        radius: f32,
        length: f32,
    },
    #[cfg_attr(not(feature = "overlays"), expect(dead_code))]
    Line {
        points: &'a [Vec2],
        is_closed: bool,
    },
    Polygon {
        first: &'a [Vec2],
        islands: &'a [Vec<Vec2>],
        holes: &'a [Vec<Vec2>],
    },
    Terrain(&'a Terrain),
}

#[cfg(feature = "overlays")]
impl Figure<'_> {
    pub fn bounds(&self) -> Rect {
        let centered = |size: Vec2| Rect::from_center_size(Vec2::ZERO, size.abs());
        let grown = |bounds: Rect, &point: &Vec2| bounds.union_point(point);
        match *self {
            Self::Rectangle { size, .. } => centered(size),
            Self::Round { radius, length } => centered(2.0 * radius + Vec2::Y * length),
            Self::Line { points, .. } => points.iter().fold(Rect::EMPTY, grown),
            Self::Polygon { first, islands, .. } => {
                first.iter().chain(islands.iter().flatten()).fold(Rect::EMPTY, grown)
            }
            Self::Terrain(terrain) => {
                terrain.bounds().map(|[low, high]| Rect { min: low.as_vec2(), max: high.as_vec2() }).unwrap_or_default()
            }
        }
    }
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

    /// `None` if the scale leaves it no area.
    fn convex(index: u32, outline: &[DVec2], scale: Vec2) -> Option<Self> {
        let (shape, center) = Polygon::shape(outline.iter().map(|&point| point * scale.as_dvec2()))?;
        Some(Self { index, shape, center, axis: Vec2::X })
    }
}

fn check_scaled(subject: &'static str, points: impl Iterator<Item = Vec2>, scale: Vec2) -> Result<f32, Fault> {
    finite(subject, points.map(|point| (point * scale).abs().max_element()).fold(0.0, max))
}

pub(crate) fn round_scale(scale: Vec2) -> f32 {
    max(scale.x.abs(), scale.y.abs())
}

/// Keeps this entity's colliders at their stated size, however it or its ancestors are scaled.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct IgnoreScale;
