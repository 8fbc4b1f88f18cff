//! The shapes that spatial queries are made with.

use bevy::prelude::*;
use smallvec::smallvec;

use crate::{
    bridge::read::{Piece, Pieces, shapes},
    components::*,
    geometry::Shape,
    validation::{Fault, finite_vector, positive},
};

/// A shape to cast or to overlap. Pass any collider but a tile map, or Bevy's `Circle`, `Rectangle`
/// or `Capsule2d`.
#[derive(Clone, Debug)]
pub struct QueryShape(Result<Pieces, Fault>);

impl QueryShape {
    pub(super) fn point() -> Self {
        Self(Ok(smallvec![Piece { id: default(), shape: Shape::POINT, center: Vec2::ZERO, axis: Vec2::X }]))
    }

    pub(super) fn of_pieces(pieces: Pieces) -> Self {
        Self(Ok(pieces))
    }

    /// In the world.
    pub(super) fn at(self, pose: Isometry2d) -> Result<Pieces, Fault> {
        let position = finite_vector("the position", pose.translation)?;
        let axis = Vec2::new(pose.rotation.cos, pose.rotation.sin);
        let axis = axis / positive("the rotation's length", axis.length())?;
        let mut pieces = self.0?;
        for piece in &mut pieces {
            (piece.center, piece.axis) = (position + axis.rotate(piece.center), axis.rotate(piece.axis));
        }
        Ok(pieces)
    }
}

macro_rules! from_colliders {
    ($($collider:ty => |$name:ident| $read:expr),* $(,)?) => {
        $(impl From<&$collider> for QueryShape {
            fn from($name: &$collider) -> Self {
                Self($read)
            }
        }

        impl From<$collider> for QueryShape {
            fn from(collider: $collider) -> Self {
                Self::from(&collider)
            }
        })*
    };
}

from_colliders!(
    BoxCollider => |it| shapes::of_box(it, Vec2::ONE).map(|piece| smallvec![piece]),
    CircleCollider => |it| shapes::of_circle(it, Vec2::ONE).map(|piece| smallvec![piece]),
    CapsuleCollider => |it| shapes::of_capsule(it, Vec2::ONE).map(|piece| smallvec![piece]),
    PolygonCollider => |it| shapes::of_polygon(it, Vec2::ONE),
    PolylineCollider => |it| shapes::of_polyline(it, Vec2::ONE, 0.0),
    Rectangle => |it| Self::from(BoxCollider::from(*it)).0,
    Circle => |it| Self::from(CircleCollider::from(*it)).0,
    Capsule2d => |it| Self::from(CapsuleCollider::from(*it)).0,
);
