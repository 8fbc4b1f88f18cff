//! How surfaces act on each other. A collider that has none of these takes its body's.

use bevy::prelude::*;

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
pub struct Friction(pub f32);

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
pub struct Restitution(pub f32);
