//! A box.

use super::*;

/// A solid rectangle, centred on the entity and scaled by its `Transform`.
///
/// A collider belongs to the nearest body at or above it in the hierarchy. With no such body it
/// stays put.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// let floor = world.spawn((BoxCollider::new(800.0, 20.0), Transform::from_xyz(0.0, -200.0, 0.0)));
/// let hammer = world.spawn((
///     RigidBody,
///     BoxCollider::new(10.0, 80.0),
///     children![(BoxCollider::new(50.0, 20.0), Transform::from_xyz(0.0, 50.0, 0.0))],
/// ));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Transform, Tracked)]
pub struct BoxCollider {
    /// The whole size along x. It must be above 0.
    #[reflect(@Quantity::SIZE)]
    pub width: f32,
    /// The whole size along y. It must be above 0.
    #[reflect(@Quantity::SIZE)]
    pub height: f32,
}

impl BoxCollider {
    /// A box of the given whole size.
    pub const fn new(width: f32, height: f32) -> Self {
        Self { width, height }
    }

    /// The width and the height.
    pub const fn size(&self) -> Vec2 {
        Vec2::new(self.width, self.height)
    }
}

/// 1 × 1, like Bevy's `Rectangle`, to be sized by the `Transform`'s scale.
impl Default for BoxCollider {
    fn default() -> Self {
        Self::new(1.0, 1.0)
    }
}

impl ShapeComponent for BoxCollider {
    const NAME: &str = "Box";

    fn figure(&self) -> Figure<'_> {
        Figure::Rectangle { size: self.size(), radius: 0.0 }
    }

    fn define(&self, scale: Vec2, _: f32) -> Result<Pieces, Fault> {
        let width = positive("BoxCollider width", self.width)? * scale.x.abs();
        let height = positive("BoxCollider height", self.height)? * scale.y.abs();
        let size = Vec2::new(
            positive("BoxCollider width times the Transform's scale", width)?,
            positive("BoxCollider height times the Transform's scale", height)?,
        );
        Ok(smallvec![Piece::centered(Shape::Box { half_size: 0.5 * size })])
    }
}
