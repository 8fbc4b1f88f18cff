//! Small copies of each collider, which let the narrow phase settle most pairs without reading the collider itself.

use bevy::math::{Vec2, Vec4, Vec4Swizzles};

use super::Collider;
use crate::geometry::{Aabb, Shape};

/// A [`Collider`] in one cache line.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(crate) struct Probe {
    /// Its base and its offset.
    pub place: Vec4,
    /// Its motion, its slack, and how far it swung. That is infinite if its pairs need a closer look.
    pub course: Vec4,
    pub scope: Vec4,
    /// Its outer radius, its girth, which is negated for a ball, and its shift.
    pub size: Vec4,
}

impl Probe {
    #[inline(always)]
    pub fn of(collider: &Collider) -> Self {
        let Collider { base, offset, motion, scope, .. } = collider;
        let is_upset = collider.displaced | collider.steer.is_some();
        Self {
            place: Vec4::new(base.x, base.y, offset.x, offset.y),
            course: Vec4::new(
                motion.x,
                motion.y,
                collider.slack,
                if is_upset { f32::INFINITY } else { collider.swung },
            ),
            scope: Vec4::new(scope.bounds.min.x, scope.bounds.min.y, scope.bounds.max.x, scope.bounds.max.y),
            size: Vec4::new(
                collider.outer_radius,
                if collider.is_ball() { -collider.girth } else { collider.girth },
                collider.shift.x,
                collider.shift.y,
            ),
        }
    }

    #[inline]
    pub fn girth(&self) -> f32 {
        self.size.y.abs()
    }

    #[inline]
    pub fn outer_radius(&self) -> f32 {
        self.size.x
    }

    #[inline]
    pub fn scope(&self) -> Aabb {
        Aabb { min: self.scope.xy(), max: self.scope.zw() }
    }
}

/// The x axis and the half size of a box about its body's centre of mass, whose contacts need no screening. It is zero
/// for any other collider.
#[derive(Clone, Copy, Default)]
pub(crate) struct PlainBox(pub Vec4);

impl PlainBox {
    #[inline(always)]
    pub fn of(collider: &Collider) -> Self {
        match collider.spec.shape {
            Shape::Box { half_size } if !collider.is_screened() & (collider.arm == Vec2::ZERO) => {
                Self(Vec4::from((collider.axis, half_size)))
            }
            _ => Self::default(),
        }
    }
}
