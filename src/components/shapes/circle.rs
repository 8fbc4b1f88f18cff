//! A disc.

use super::*;

/// A solid disc, centred on the entity. It is scaled by the larger of the `Transform`'s x and y
/// scales, and is otherwise like a [`BoxCollider`].
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// world.spawn((RigidBody, CircleCollider::new(25.0), Gravity::default(), Restitution(0.8)));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Transform, Tracked)]
pub struct CircleCollider {
    /// It must be above 0.
    #[reflect(@Quantity::SIZE.starting_at(0.25))]
    pub radius: f32,
}

impl CircleCollider {
    /// A disc of the given radius.
    pub const fn new(radius: f32) -> Self {
        Self { radius }
    }
}

/// 1 across, like Bevy's `Circle`.
impl Default for CircleCollider {
    fn default() -> Self {
        Self::new(0.5)
    }
}

impl ShapeComponent for CircleCollider {
    const NAME: &str = "Circle";

    fn figure(&self) -> Figure<'_> {
        Figure::Round { radius: self.radius, length: 0.0 }
    }

    fn define(&self, scale: Vec2, _: f32) -> Result<Pieces, Fault> {
        let radius = positive("CircleCollider radius", self.radius)? * round_scale(scale);
        let radius = positive("CircleCollider radius times the Transform's scale", radius)?;
        Ok(smallvec![Piece::centered(Shape::Circle { radius })])
    }
}
