//! Shapes and their sizes.

use core::f32::consts::PI;
use std::sync::Arc;

use bevy::math::Vec2;

use super::{
    Aabb, Polygon,
    math::{max, min, unrotate},
};

/// A convex shape, with its centroid at its origin.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shape {
    Circle {
        radius: f32,
    },
    Box {
        half_size: Vec2,
    },
    /// Along x. With no radius it is a line segment.
    Capsule {
        half_length: f32,
        radius: f32,
    },
    /// A box of half the size `core`, grown by `radius`. All three numbers are above 0.
    RoundedBox {
        core: Vec2,
        radius: f32,
    },
    Polygon(Arc<Polygon>),
}

/// A shape, and the direction of its x axis.
pub(crate) type Turned<'a> = (&'a Shape, Vec2);

impl Shape {
    pub const POINT: Self = Self::Circle { radius: 0.0 };

    /// From the origin, when the x axis points along `axis`.
    #[inline(always)]
    pub fn bounds(&self, axis: Vec2) -> Aabb {
        let half_size = match *self {
            Self::Circle { radius } => Vec2::splat(radius),
            Self::Box { half_size } => axis.abs() * half_size.x + axis.perp().abs() * half_size.y,
            Self::Capsule { half_length, radius } => axis.abs() * half_length + radius,
            Self::RoundedBox { core, radius } => axis.abs() * core.x + axis.perp().abs() * core.y + radius,
            Self::Polygon(ref polygon) => return polygon.bounds(axis),
        };
        Aabb::around(Vec2::ZERO, half_size)
    }

    /// How far it reaches from its origin along the unit vector `direction`.
    pub fn extent(&self, axis: Vec2, direction: Vec2) -> f32 {
        let local = unrotate(axis, direction);
        match *self {
            Self::Circle { radius } => radius,
            Self::Box { half_size } => half_size.dot(local.abs()),
            Self::Capsule { half_length, radius } => half_length * local.x.abs() + radius,
            Self::RoundedBox { core, radius } => core.dot(local.abs()) + radius,
            Self::Polygon(ref polygon) => polygon.corners.iter().map(|corner| corner.point.dot(local)).fold(0.0, max),
        }
    }

    /// The radius of the largest circle about the origin inside the shape.
    #[inline]
    pub fn inner_radius(&self) -> f32 {
        match *self {
            Self::Circle { radius } | Self::Capsule { radius, .. } => radius,
            Self::Box { half_size } => min(half_size.x, half_size.y),
            Self::RoundedBox { core, radius } => min(core.x, core.y) + radius,
            Self::Polygon(ref polygon) => polygon.inner_radius,
        }
    }

    /// The radius of the smallest circle about the origin around the shape.
    #[inline]
    pub fn outer_radius(&self) -> f32 {
        self.swing_radius() + self.rolling_radius()
    }

    /// The size that tolerances are shares of: the inner radius, unless there is none.
    #[inline]
    pub fn min_extent(&self) -> f32 {
        if self.inner_radius() > 0.0 { self.inner_radius() } else { self.outer_radius() }
    }

    /// How far the outline can advance for each radian that the shape turns about its origin.
    #[inline]
    pub fn swing_radius(&self) -> f32 {
        match *self {
            Self::Circle { .. } => 0.0,
            Self::Box { half_size } | Self::RoundedBox { core: half_size, .. } => half_size.length(),
            Self::Capsule { half_length, .. } => half_length,
            Self::Polygon(ref polygon) => polygon.outer_radius,
        }
    }

    /// The radius that it rolls on, if it does.
    #[inline]
    pub fn rolling_radius(&self) -> f32 {
        match *self {
            Self::Circle { radius } | Self::Capsule { radius, .. } | Self::RoundedBox { radius, .. } => radius,
            Self::Box { .. } | Self::Polygon(_) => 0.0,
        }
    }

    /// Of the outline, where it faces along the unit vector `direction`. It is infinite on a face. A corner that is nearly
    /// level with one counts as the end of an arc across that face.
    pub fn curve_radius(&self, axis: Vec2, direction: Vec2) -> f32 {
        const NEARLY_LEVEL: f32 = 0.1;
        let local: Vec2 = unrotate(axis, direction);
        let tilt: f32 = match *self {
            Self::Circle { .. } => 1.0,
            Self::Capsule { .. } => local.x.abs(),
            Self::Box { .. } | Self::RoundedBox { .. } => min(local.x.abs(), local.y.abs()),
            Self::Polygon(ref polygon) => {
                let facing = polygon.corners.iter().filter(|corner| corner.normal.dot(local) > 0.0);
                facing.map(|corner| corner.normal.perp_dot(local).abs()).fold(1.0, min)
            }
        };
        let swing: f32 = self.swing_radius();
        self.rolling_radius() + if tilt < NEARLY_LEVEL && swing > 0.0 { swing / tilt } else { 0.0 }
    }

    pub fn area(&self) -> f32 {
        match *self {
            Self::Circle { radius } => PI * radius * radius,
            Self::Box { half_size } => 4.0 * half_size.x * half_size.y,
            Self::Capsule { half_length, radius } => radius * (4.0 * half_length + PI * radius),
            Self::RoundedBox { core, radius } => {
                4.0 * core.x * core.y + radius * (4.0 * (core.x + core.y) + PI * radius)
            }
            Self::Polygon(ref polygon) => polygon.area,
        }
    }

    /// The moment of inertia for each unit of mass, about the origin.
    pub fn unit_inertia(&self) -> f32 {
        match *self {
            Self::Circle { radius } => 0.5 * radius * radius,
            Self::Box { half_size } => half_size.length_squared() / 3.0,
            Self::Capsule { half_length, radius } => {
                let caps_share = PI * radius / (4.0 * half_length + PI * radius);
                let middle = (half_length * half_length + radius * radius) / 3.0;
                // Each cap's centroid is 4r / 3π beyond the end of the middle.
                let caps = 0.5 * radius * radius + half_length * (half_length + 8.0 * radius / (3.0 * PI));
                middle + caps_share * (caps - middle)
            }
            Self::RoundedBox { core, radius } => {
                // A cross of two boxes less their overlap, and four quarter discs with their centroids 4r / 3π out each way.
                let area: f32 = self.area();
                let of_box = |half: Vec2| 4.0 * half.x * half.y / area * half.length_squared() / 3.0;
                let cross: f32 = of_box(core + Vec2::X * radius) + of_box(core + Vec2::Y * radius) - of_box(core);
                let corners: f32 =
                    0.5 * radius * radius + core.length_squared() + 8.0 * radius * (core.x + core.y) / (3.0 * PI);
                cross + PI * radius * radius / area * corners
            }
            Self::Polygon(ref polygon) => polygon.unit_inertia,
        }
    }
}
