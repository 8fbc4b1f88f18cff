//! The shapes that spatial queries are made with.

use bevy::prelude::*;
use smallvec::smallvec;

use crate::{
    components::{Piece, Pieces, *},
    geometry::{Shape, math::max},
    validation::{Fault, finite_vector, positive},
};

/// A shape to cast or to overlap. Pass any collider but a tile map, or Bevy's `Circle`, `Rectangle`
/// or `Capsule2d`.
#[derive(Clone, Debug)]
pub struct QueryShape(Result<Pieces, Fault>);

impl QueryShape {
    pub(super) fn point() -> Self {
        Self(Ok(smallvec![Piece::centered(Shape::POINT)]))
    }

    pub(super) fn of_pieces(pieces: Pieces) -> Self {
        Self(Ok(pieces))
    }

    /// How far it reaches from its origin along the unit vector `direction`. It is 0 if it has a bad value or no parts.
    pub fn extent(&self, direction: Vec2) -> f32 {
        let reach = |piece: &Piece| piece.center.dot(direction) + piece.shape.extent(piece.axis, direction);
        self.0.iter().flatten().map(reach).reduce(max).unwrap_or(0.0)
    }

    /// In the world.
    pub(in crate::bridge) fn at(self, pose: Isometry2d) -> Result<Pieces, Fault> {
        let position = finite_vector("the position", pose.translation)?;
        let axis = Vec2::new(pose.rotation.cos, pose.rotation.sin);
        let axis = axis / positive("the rotation's length", axis.length())?;
        let mut pieces = self.0?;
        for piece in &mut pieces {
            piece.center = position + axis.rotate(piece.center);
            piece.axis = axis.rotate(piece.axis);
        }
        Ok(pieces)
    }
}

macro_rules! from_shape {
    ($given:ty $(as $collider:ty)?) => {
        impl From<&$given> for QueryShape {
            fn from(shape: &$given) -> Self {
                $(let shape = <$collider>::from(*shape);)?
                Self(shape.define(Vec2::ONE, 0.0))
            }
        }

        impl From<$given> for QueryShape {
            fn from(shape: $given) -> Self {
                Self::from(&shape)
            }
        }
    };
}

for_each_component!(shapes, from_shape!);
from_shape!(Rectangle as BoxCollider);
from_shape!(Circle as CircleCollider);
from_shape!(Capsule2d as CapsuleCollider);
