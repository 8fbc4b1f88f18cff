//! A bar with round ends.

use super::*;

/// An upright solid bar with round ends, centred on the entity. Like a [`CircleCollider`], it takes
/// the larger of the `Transform`'s x and y scales.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// // 40 wide and 100 tall.
/// world.spawn((Driven, Gravity::default(), CapsuleCollider::new(20.0, 60.0)));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Transform, Tracked)]
pub struct CapsuleCollider {
    /// It must be above 0.
    #[reflect(@Quantity::SIZE.starting_at(0.25))]
    pub radius: f32,
    /// Of the straight part, as in Bevy's `Capsule2d::new`. It must be 0 or above.
    #[reflect(@Quantity::SIZE.within(0.0, 1e6))]
    pub length: f32,
}

impl CapsuleCollider {
    /// A capsule that is `length + 2 * radius` tall.
    pub const fn new(radius: f32, length: f32) -> Self {
        Self { radius, length }
    }
}

/// 1 wide and 2 tall, like Bevy's `Capsule2d`.
impl Default for CapsuleCollider {
    fn default() -> Self {
        Self::new(0.5, 1.0)
    }
}

impl ShapeComponent for CapsuleCollider {
    const NAME: &str = "Capsule";

    fn figure(&self) -> Figure<'_> {
        Figure::Round { radius: self.radius, length: self.length }
    }

    fn define(&self, scale: Vec2, _: f32) -> Result<Pieces, Fault> {
        let radius = positive("CapsuleCollider radius", self.radius)? * round_scale(scale);
        let length = not_negative("CapsuleCollider length", self.length)? * round_scale(scale);
        let radius = positive("CapsuleCollider radius times the Transform's scale", radius)?;
        let half_length = 0.5 * finite("CapsuleCollider length times the Transform's scale", length)?;
        let shape = if half_length > 0.0 { Shape::Capsule { half_length, radius } } else { Shape::Circle { radius } };
        Ok(smallvec![Piece { axis: Vec2::Y, ..Piece::centered(shape) }])
    }
}
