//! The shapes that collide.

use bevy::prelude::*;

use super::{PolygonCollider, PolylineCollider, Quantity, TileCollider, Tracked};

pub(crate) fn has_collider(entity: EntityRef) -> bool {
    entity.contains::<BoxCollider>()
        || entity.contains::<CircleCollider>()
        || entity.contains::<CapsuleCollider>()
        || entity.contains::<PolygonCollider>()
        || entity.contains::<PolylineCollider>()
        || entity.contains::<TileCollider>()
}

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

/// Keeps this entity's colliders at their stated size, however it or its ancestors are scaled.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct IgnoreScale;
