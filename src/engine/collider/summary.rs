//! Small copies of each collider, which let the narrow phase settle most pairs without reading the collider itself.

use bevy::math::{Vec2, Vec4, Vec4Swizzles};

use super::Collider;
use crate::geometry::{Aabb, Shape, math::max};

/// A [`Collider`] in one cache line.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(crate) struct ColliderSummary {
    /// Its base and its offset.
    pub place: Vec4,
    /// Its motion, its motion margin, and how far it swung. That is infinite if its pairs need a closer look.
    pub trajectory: Vec4,
    pub proxy: Vec4,
    /// Its outer radius, which is negated if it [is loose](Collider::is_loose), its min extent, which is negated for a ball,
    /// and its shift.
    pub size: Vec4,
}

impl ColliderSummary {
    #[inline(always)]
    pub fn of(collider: &Collider) -> Self {
        let Collider { base, offset, motion, proxy, .. } = collider;
        let is_upset = collider.displaced | collider.steer.is_some();
        Self {
            place: Vec4::new(base.x, base.y, offset.x, offset.y),
            trajectory: Vec4::new(
                motion.x,
                motion.y,
                collider.motion_margin,
                if is_upset { f32::INFINITY } else { collider.rotation_drift },
            ),
            proxy: Vec4::new(proxy.bounds.min.x, proxy.bounds.min.y, proxy.bounds.max.x, proxy.bounds.max.y),
            size: Vec4::new(
                if collider.is_loose() { -collider.outer_radius } else { collider.outer_radius },
                if collider.is_ball() { -collider.min_extent } else { collider.min_extent },
                collider.shift.x,
                collider.shift.y,
            ),
        }
    }

    #[inline]
    pub fn min_extent(&self) -> f32 {
        self.size.y.abs()
    }

    #[inline]
    pub fn outer_radius(&self) -> f32 {
        self.size.x.abs()
    }

    #[inline]
    pub fn proxy(&self) -> Aabb {
        Aabb { min: self.proxy.xy(), max: self.proxy.zw() }
    }
}

/// A collider's x axis and a half size.
///
/// A *plain* collider is a box, a capsule or a circle about its body's centre of mass, whose contacts need no filtering.
/// This is then its core: with no height, the core is grown by the collider's min extent. For any other it is a box
/// around the shape, with its width negated.
#[derive(Clone, Copy, Default)]
pub(crate) struct CoreBox(pub Vec4);

impl CoreBox {
    #[inline(always)]
    pub fn of(collider: &Collider) -> Self {
        let may_be_plain: bool = !collider.needs_filtering() & (collider.arm == Vec2::ZERO);
        let half_size: Vec2 = match collider.spec.shape {
            Shape::Circle { .. } if may_be_plain => Vec2::ZERO,
            Shape::Box { half_size } if may_be_plain => half_size,
            Shape::Capsule { half_length, radius } if may_be_plain && radius > 0.0 => Vec2::new(half_length, 0.0),
            _ => Vec2::new(-max(collider.half_extents.x, f32::MIN_POSITIVE), collider.half_extents.y),
        };
        Self(Vec4::from((collider.axis, half_size)))
    }
}
