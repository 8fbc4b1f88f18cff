//! The part of a shape that faces another, which is all that a contact on it depends on.

use bevy::math::Vec2;

use super::{Shape, hull::highest, math::sign};

/// A side of a shape's core, in the shape's own frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Facet {
    /// Anticlockwise: the corner before the side, its two ends, and the corner after it. A capsule has each end twice, and a
    /// circle its centre four times.
    pub corners: [Vec2; 4],
    pub normal: Vec2,
}

impl Shape {
    /// The side that looks most nearly along `direction`.
    #[inline]
    pub fn facet_toward(&self, direction: Vec2) -> Facet {
        let half_size: Vec2 = match *self {
            Self::Circle { .. } => Vec2::ZERO,
            Self::Capsule { half_length, .. } => Vec2::new(half_length, 0.0),
            Self::Box { half_size } | Self::RoundedBox { core: half_size, .. } => half_size,
            Self::Polygon(ref polygon) => {
                let corners = &polygon.corners[..];
                let start: usize = highest(corners.iter().map(|corner| corner.normal.dot(direction)));
                // A division would take longer than all the rest.
                let wrapped = |index: usize| index.min(index.wrapping_sub(corners.len()));
                let at = |ahead: usize| corners[wrapped(start + ahead)].point;
                return Facet { corners: [at(corners.len() - 1), at(0), at(1), at(2)], normal: corners[start].normal };
            }
        };
        let is_an_end: bool = (half_size.y > 0.0) & (direction.x.abs() > direction.y.abs());
        let share = Vec2::new(f32::from(is_an_end), f32::from(!is_an_end));
        let normal: Vec2 = share * sign(share.dot(direction));
        let (out, along): (Vec2, Vec2) = (normal * half_size, normal.perp() * half_size);
        Facet { corners: [-out - along, out - along, out + along, along - out], normal }
    }
}
