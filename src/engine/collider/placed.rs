//! A collider where it is in the world.

use bevy::math::Vec2;

use super::{label::ColliderLabel, spec::ColliderSpec};
use crate::geometry::{Aabb, Shape, Turned};

/// A collider, or one cell of a tile map, in the world.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    /// For a cell, it is the map's.
    pub spec: &'a ColliderSpec,
    pub label: ColliderLabel,
    pub shape: &'a Shape,
    pub center: Vec2,
    pub axis: Vec2,
    /// Its solid side, if it is one-way.
    pub up: Option<Vec2>,
}

impl<'a> Placed<'a> {
    #[inline]
    pub fn turned(&self) -> Turned<'a> {
        (self.shape, self.axis)
    }

    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.shape.bounds(self.axis).shifted(self.center)
    }
}
