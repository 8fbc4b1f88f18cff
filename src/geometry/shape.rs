//! Shapes, their sizes and how their weight is spread.

use core::f32::consts::PI;

use bevy::math::Vec2;

use super::math::min;

/// A convex shape centred on its origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    Circle { radius: f32 },
    Box { half_size: Vec2 },
}

impl Shape {
    /// Half the size of the shape's bounds, when its x axis points along `axis`.
    #[inline]
    pub fn half_bounds(self, axis: Vec2) -> Vec2 {
        match self {
            Self::Circle { radius } => Vec2::splat(radius),
            Self::Box { half_size } => axis.abs() * half_size.x + axis.perp().abs() * half_size.y,
        }
    }

    /// The radius of the largest circle inside the shape.
    #[inline]
    pub fn inner_radius(self) -> f32 {
        match self {
            Self::Circle { radius } => radius,
            Self::Box { half_size } => min(half_size.x, half_size.y),
        }
    }

    /// The radius of the smallest circle around the shape.
    #[inline]
    pub fn outer_radius(self) -> f32 {
        match self {
            Self::Circle { radius } => radius,
            Self::Box { half_size } => half_size.length(),
        }
    }

    /// How far the outline can advance for each radian that the shape turns about its origin.
    #[inline]
    pub fn swing_radius(self) -> f32 {
        match self {
            Self::Circle { .. } => 0.0,
            Self::Box { .. } => self.outer_radius(),
        }
    }

    /// The radius that it rolls on, if it does.
    #[inline]
    pub fn rolling_radius(self) -> f32 {
        match self {
            Self::Circle { radius } => radius,
            Self::Box { .. } => 0.0,
        }
    }

    pub fn area(self) -> f32 {
        match self {
            Self::Circle { radius } => PI * radius * radius,
            Self::Box { half_size } => 4.0 * half_size.x * half_size.y,
        }
    }

    /// The moment of inertia for each unit of mass, about the origin.
    pub fn unit_inertia(self) -> f32 {
        match self {
            Self::Circle { radius } => 0.5 * radius * radius,
            Self::Box { half_size } => half_size.length_squared() / 3.0,
        }
    }
}

/// A mass, its centre, and its moment of inertia about that centre for each unit of mass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MassProperties {
    pub mass: f32,
    pub center: Vec2,
    pub unit_inertia: f32,
}

impl MassProperties {
    /// The two masses as one rigid piece, by the parallel axis theorem.
    pub fn joined(self, other: Self) -> Self {
        let mass = self.mass + other.mass;
        let share = other.mass / mass;
        let apart = other.center - self.center;
        Self {
            mass,
            center: self.center + apart * share,
            unit_inertia: (1.0 - share) * self.unit_inertia
                + share * other.unit_inertia
                + share * (1.0 - share) * apart.length_squared(),
        }
    }
}
