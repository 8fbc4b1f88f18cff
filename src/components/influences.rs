//! What speeds a body up or slows it down. On an entity that is no body, these wait.

use bevy::{ecs::VariantDefaults, prelude::*};

use super::Quantity;

/// A body's own acceleration, in units per second squared. It lasts until changed, and adds to
/// [`Gravity`].
///
/// A system may change it before every step, and springs and orbits made that way keep their energy.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn spring_to_origin(mut bodies: Query<(&Transform, &mut Acceleration)>) {
///     for (transform, mut acceleration) in &mut bodies {
///         acceleration.0 = -20.0 * transform.translation.xy();
///     }
/// }
/// # App::new().add_systems(FixedUpdate, spring_to_origin);
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct Acceleration(#[reflect(@Quantity::ACCELERATION)] pub Vec2);

/// Makes a body fall. Without it there is no gravity.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// let stone = world.spawn((RigidBody, Gravity::default()));
/// let balloon = world.spawn((RigidBody, Gravity::scaled(-0.2)));
/// let wall_walker = world.spawn((RigidBody, Gravity::custom(Vec2::new(983.0, 0.0))));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, VariantDefaults)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[non_exhaustive]
pub enum Gravity {
    /// A multiple of [`VerletSettings::gravity`](crate::VerletSettings::gravity). The default is 1.
    Scaled(#[reflect(@Quantity::new("×", 0).usually(-2.0, 4.0).starting_at(1.0))] f32),
    /// This body's own, in units per second squared.
    Custom(#[reflect(@Quantity::ACCELERATION.starting_at(-9.83))] Vec2),
}

impl Default for Gravity {
    fn default() -> Self {
        Self::Scaled(1.0)
    }
}

impl Gravity {
    /// The settings' gravity times `scale`.
    pub const fn scaled(scale: f32) -> Self {
        Self::Scaled(scale)
    }

    /// `gravity`, whatever the settings say.
    pub const fn custom(gravity: Vec2) -> Self {
        Self::Custom(gravity)
    }

    /// The acceleration that this gives where the settings' gravity is `ambient`.
    pub fn acceleration(self, ambient: Vec2) -> Vec2 {
        match self {
            Self::Scaled(scale) => ambient * scale,
            Self::Custom(gravity) => gravity,
        }
    }
}

/// Slows a body: `Drag(k)` scales its velocity by `exp(-k·t)` over `t` seconds. It must be 0 or
/// more. The prelude has it as `LinearDrag`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// // Falls no faster than gravity / 4.
/// world.spawn((PriorPosition::default(), Gravity::default(), LinearDrag(4.0)));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct Drag(#[reflect(@Quantity::RATE)] pub f32);

/// Slows a body's spin, as [`Drag`] slows its velocity.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct AngularDrag(#[reflect(@Quantity::RATE)] pub f32);

/// What a field's strength stands for.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[non_exhaustive]
pub enum FieldEffect {
    /// The same acceleration for every body.
    #[default]
    Acceleration,
    /// A force, which moves light bodies more. The strength is what it does to 1 kg.
    Force,
    /// It takes the place of the settings' gravity, for bodies that have [`Gravity`]. Several add up.
    Gravity,
}
