//! How surfaces act on each other. A collider that has none of these takes its body's.

use bevy::prelude::*;

use super::Quantity;

/// How well a surface grips; 0 is ice. A box holds on a slope whose tangent is below this. A pair
/// takes the geometric mean of its two, and the default is 0.6.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// world.spawn((BoxCollider::new(800.0, 20.0), Friction(0.0)));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct Friction(#[reflect(@Quantity::NUMBER.within(0.0, 1e3).usually(0.0, 2.0))] pub f32);

impl Default for Friction {
    fn default() -> Self {
        Self(0.6)
    }
}

/// The share of its speed that an impact gives back: 0, the default, is a dead stop and 1 loses
/// nothing. A pair takes the larger of its two.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// // Rebounds to 0.8² of the height that it fell from.
/// world.spawn((RigidBody, CircleCollider::new(25.0), Gravity::default(), Restitution(0.8)));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct Restitution(#[reflect(@Quantity::NUMBER.within(0.0, 2.0).usually(0.0, 1.0))] pub f32);

/// Slows round shapes that roll. A ball holds on a slope whose tangent is below this. A pair takes
/// the larger of its two, and the default is 0.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct RollingResistance(#[reflect(@Quantity::NUMBER.within(0.0, 1e3).usually(0.0, 0.5))] pub f32);

/// Makes a collider a conveyor. Its surface runs clockwise around it at this speed, in units per
/// second, so its top carries things to the right.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// world.spawn((BoxCollider::new(400.0, 20.0), SurfaceSpeed(150.0)));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct SurfaceSpeed(#[reflect(@Quantity::SPEED.usually(-5.0, 5.0))] pub f32);

/// How this collider's [`Friction`] and [`Restitution`] combine with the other's. `None` leaves the
/// choice to the other collider, and then to the usual rule.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// // Mud: even a rubber ball stops dead.
/// world.spawn((BoxCollider::new(400.0, 20.0), Combine::restitution(CombineRule::Min)));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct Combine {
    /// The usual rule is [`CombineRule::GeometricMean`].
    pub friction: Option<CombineRule>,
    /// The usual rule is [`CombineRule::Max`].
    pub restitution: Option<CombineRule>,
}

impl Combine {
    /// Chooses for friction alone.
    pub const fn friction(rule: CombineRule) -> Self {
        Self { friction: Some(rule), restitution: None }
    }

    /// Chooses for restitution alone.
    pub const fn restitution(rule: CombineRule) -> Self {
        Self { friction: None, restitution: Some(rule) }
    }

    /// Chooses for both.
    pub const fn both(rule: CombineRule) -> Self {
        Self { friction: Some(rule), restitution: Some(rule) }
    }
}

/// Makes one value of two. If two colliders choose differently, the rule listed later wins.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[non_exhaustive]
pub enum CombineRule {
    /// `√(a·b)`
    GeometricMean,
    /// `(a + b) / 2`
    Average,
    /// The larger.
    Max,
    /// `a·b`
    Multiply,
    /// The smaller.
    Min,
}
