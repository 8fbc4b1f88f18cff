//! Axis-aligned bounding boxes.

use bevy::math::{Vec2, Vec4};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aabb {
    pub min: Vec2,
    pub max: Vec2,
}

impl Aabb {
    /// Overlaps nothing, and adds nothing to a union.
    pub const EMPTY: Self = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };

    #[inline]
    pub fn around(center: Vec2, half_size: Vec2) -> Self {
        Self { min: center - half_size, max: center + half_size }
    }

    #[inline]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    #[inline]
    pub fn shifted(self, by: Vec2) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        Vec4::from((self.min, other.min)).cmple(Vec4::from((other.max, self.max))).all()
    }

    #[inline]
    pub fn contains(self, other: Self) -> bool {
        self.min.cmple(other.min).all() & other.max.cmple(self.max).all()
    }

    #[inline]
    pub fn half_size(self) -> Vec2 {
        0.5 * (self.max - self.min)
    }

    #[inline]
    pub fn center(self) -> Vec2 {
        0.5 * (self.min + self.max)
    }
}
