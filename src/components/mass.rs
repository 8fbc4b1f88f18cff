//! How much a body weighs, and where.

use bevy::prelude::*;

use super::{PriorPosition, PriorRotation, Quantity, Tunability};

/// A body's whole mass in kg, whatever its size and [`Density`]. On a child collider it is that
/// part's mass. It must be above 0.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// world.spawn((RigidBody, BoxCollider::new(40.0, 40.0), Mass(80.0)));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct Mass(#[reflect(@Quantity::new("kg", 0).within(1e-6, 1e12).usually(0.01, 1000.0))] pub f32);

impl Default for Mass {
    fn default() -> Self {
        Self(1.0)
    }
}

/// A collider's mass for its area, in kg/m². It must be above 0. A collider without one takes its
/// body's, or else 1.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct Density(#[reflect(@Quantity::new("kg/m²", 0).within(1e-6, 1e12).usually(0.01, 100.0))] pub f32);

impl Default for Density {
    fn default() -> Self {
        Self(1.0)
    }
}

/// The point that a body balances on and turns about, in its own frame. Without this component it
/// follows from the colliders.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct CenterOfMass(#[reflect(@Quantity::LENGTH)] pub Vec2);

/// The mass that a body has, all things considered. Every body gets one, which is filled in by its
/// first step. A body with no collider and no [`Mass`] weighs 1 kg, and turns like a disc 1 m across.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn total_energy(bodies: Query<(&ComputedMass, &PriorPosition, Option<&PriorRotation>)>) -> f32 {
///     bodies.iter().map(|(mass, position, rotation)| mass.kinetic_energy(position, rotation)).sum()
/// }
/// # bevy::ecs::system::assert_is_system(total_energy);
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[reflect(@Tunability::ReadOnly)]
pub struct ComputedMass {
    #[reflect(@Quantity::new("kg", 0))]
    pub(crate) mass: f32,
    #[reflect(@Quantity::new("kg·m²", 2))]
    pub(crate) inertia: f32,
    #[reflect(@Quantity::LENGTH)]
    pub(crate) center: Vec2,
}

impl Default for ComputedMass {
    fn default() -> Self {
        Self { mass: 1.0, inertia: 0.0, center: Vec2::ZERO }
    }
}

impl ComputedMass {
    /// In kg.
    pub fn mass(&self) -> f32 {
        self.mass
    }

    /// The moment of inertia about the centre of mass, in kg·units².
    pub fn inertia(&self) -> f32 {
        self.inertia
    }

    /// The centre of mass, from the body's origin along its own axes, with its scale applied.
    pub fn center(&self) -> Vec2 {
        self.center
    }

    /// The energy of the body's motion and spin, in kg·units²/s².
    pub fn kinetic_energy(&self, position: &PriorPosition, rotation: Option<&PriorRotation>) -> f32 {
        let spin = rotation.map_or(0.0, PriorRotation::spin);
        0.5 * (self.mass * position.velocity().length_squared() + self.inertia * spin * spin)
    }
}
