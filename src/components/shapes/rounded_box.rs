//! A box with round corners.

use super::*;
use crate::geometry::math::min;

/// A solid rectangle with round corners, centred on the entity. The `Transform` scales its size as it does a
/// [`BoxCollider`]'s, and its radius by the smaller of the two scales.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// world.spawn((RigidBody, RoundedBoxCollider::new(60.0, 40.0, 8.0)));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Transform, Tracked)]
pub struct RoundedBoxCollider {
    /// The whole size along x. It must be above 0.
    #[reflect(@Quantity::SIZE)]
    pub width: f32,
    /// The whole size along y. It must be above 0.
    #[reflect(@Quantity::SIZE)]
    pub height: f32,
    /// Of the corners. It must be 0 or above. Half of the shorter side, or more, makes a capsule.
    #[reflect(@Quantity::SIZE.within(0.0, 1e6).starting_at(0.1))]
    pub radius: f32,
}

impl RoundedBoxCollider {
    /// A box of the given whole size, corners included.
    pub const fn new(width: f32, height: f32, radius: f32) -> Self {
        Self { width, height, radius }
    }
}

/// 1 × 1, with corners of 0.2.
impl Default for RoundedBoxCollider {
    fn default() -> Self {
        Self::new(1.0, 1.0, 0.2)
    }
}

/// Half the size of the box that is left without the rounding, and the radius.
pub(crate) fn core_and_radius(size: Vec2, radius: f32, scale: Vec2) -> (Vec2, f32) {
    let half_size: Vec2 = 0.5 * size * scale.abs();
    let radius: f32 = min(radius * min(scale.x.abs(), scale.y.abs()), min(half_size.x, half_size.y));
    (half_size - radius, radius)
}

impl ShapeComponent for RoundedBoxCollider {
    const NAME: &str = "Rounded box";

    fn figure(&self) -> Figure<'_> {
        Figure::Rectangle { size: Vec2::new(self.width, self.height), radius: self.radius }
    }

    fn define(&self, scale: Vec2, _: f32) -> Result<Pieces, Fault> {
        let size = Vec2::new(
            positive("RoundedBoxCollider width", self.width)?,
            positive("RoundedBoxCollider height", self.height)?,
        );
        for side in (size * scale.abs()).to_array() {
            positive("RoundedBoxCollider size times the Transform's scale", side)?;
        }
        let (core, radius) = core_and_radius(size, not_negative("RoundedBoxCollider radius", self.radius)?, scale);
        let (shape, axis) = match [core.x > 0.0, core.y > 0.0] {
            _ if radius == 0.0 => (Shape::Box { half_size: core }, Vec2::X),
            [true, true] => (Shape::RoundedBox { core, radius }, Vec2::X),
            [true, false] => (Shape::Capsule { half_length: core.x, radius }, Vec2::X),
            [false, true] => (Shape::Capsule { half_length: core.y, radius }, Vec2::Y),
            [false, false] => (Shape::Circle { radius }, Vec2::X),
        };
        Ok(smallvec![Piece { axis, ..Piece::centered(shape) }])
    }
}
