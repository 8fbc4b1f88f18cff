//! Sensors that act on the bodies within them.

mod influence;

use bevy::prelude::*;

#[cfg(feature = "fluids")]
pub(super) use influence::turned;
pub(super) use influence::{Influence, Surroundings, gather};

use super::checked::Checked;
use crate::prelude::*;
use crate::validation::{Check, Requirement};

const STRENGTH: Quantity = Quantity::ACCELERATION.starting_at(10.0);

/// Pushes every body that touches this entity's collider one way: wind, an updraft, or gravity of its own.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// world.spawn((DirectionalField::force(Vec2::X * 300.0), BoxCollider::new(800.0, 200.0)));
/// world.spawn((DirectionalField::gravity(Vec2::Y * 983.0), BoxCollider::new(300.0, 600.0)));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Sensor)]
pub struct DirectionalField {
    /// It turns and mirrors with the entity.
    #[reflect(@STRENGTH)]
    pub strength: Vec2,
    /// What that stands for.
    pub effect: FieldEffect,
}

impl DirectionalField {
    /// In units per second squared.
    pub const fn acceleration(strength: Vec2) -> Self {
        Self { strength, effect: FieldEffect::Acceleration }
    }

    /// In kg·units/s².
    pub const fn force(strength: Vec2) -> Self {
        Self { strength, effect: FieldEffect::Force }
    }

    /// In place of the settings' gravity.
    pub const fn gravity(strength: Vec2) -> Self {
        Self { strength, effect: FieldEffect::Gravity }
    }
}

/// How a [`RadialField`] weakens with distance.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[non_exhaustive]
pub enum Falloff {
    /// It is as strong everywhere.
    None,
    /// From its full strength at the centre to nothing at its radius.
    Linear,
    /// As a planet's: full at its radius, a quarter at twice that, and fading toward the centre within.
    #[default]
    InverseSquare,
}

/// Pulls every body that touches this entity's collider toward the entity's origin: a planet or a magnet. Put it on a
/// child of whatever is solid, since it makes its own entity a sensor.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// world.spawn((CircleCollider::new(100.0), children![(RadialField::planet(100.0, 500.0), CircleCollider::new(900.0))]));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Sensor)]
pub struct RadialField {
    /// Toward the centre. A negative one pushes away.
    #[reflect(@STRENGTH.usually(-50.0, 50.0))]
    pub strength: f32,
    /// The distance that the falloff goes by, in the world. It must be above 0.
    #[reflect(@Quantity::LENGTH.within(0.001, 1e6).starting_at(1.0))]
    pub radius: f32,
    /// How it weakens.
    pub falloff: Falloff,
    /// What the strength stands for.
    pub effect: FieldEffect,
}

/// 10 m/s² at 1 m, for 100 units to the metre.
impl Default for RadialField {
    fn default() -> Self {
        Self { strength: 1000.0, radius: 100.0, falloff: default(), effect: default() }
    }
}

impl RadialField {
    /// Gravity that has `strength` at `radius`, and falls off with the square of the distance.
    pub const fn planet(radius: f32, strength: f32) -> Self {
        Self { strength, radius, falloff: Falloff::InverseSquare, effect: FieldEffect::Gravity }
    }

    /// A force that has `strength` at the centre, and fades out at `radius`.
    pub const fn magnet(radius: f32, strength: f32) -> Self {
        Self { strength, radius, falloff: Falloff::Linear, effect: FieldEffect::Force }
    }

    /// Its strength and direction at `offset` from its centre.
    pub fn strength_at(&self, offset: Vec2) -> Vec2 {
        let radii = offset.length() / self.radius;
        let share = match self.falloff {
            Falloff::None => 1.0,
            Falloff::Linear => (1.0 - radii).clamp(0.0, 1.0),
            Falloff::InverseSquare if radii < 1.0 => radii,
            Falloff::InverseSquare => 1.0 / (radii * radii),
        };
        offset.normalize_or_zero() * (-self.strength * share)
    }
}

/// Fills this entity's collider with a liquid. A body is lifted by the weight of what it displaces, at the middle of
/// that, and slowed. The collider can be a tile map.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// world.spawn((Water::default(), BoxCollider::new(800.0, 300.0)));
/// // It floats a quarter deep.
/// world.spawn((RigidBody, Gravity::default(), BoxCollider::new(120.0, 30.0), Density(0.5)));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Sensor)]
pub struct Water {
    /// In kg/m². It is 2 by default, so a body of the default density floats half submerged.
    #[reflect(@Quantity::new("kg/m²", 0).within(1e-6, 1e12).usually(0.1, 100.0))]
    pub density: f32,
    /// It slows a body that floats as a `Drag` of this would, and one that sinks less. It is 3 by default.
    #[reflect(@Quantity::new("/s", 0).within(0.0, 1e4).usually(0.0, 10.0))]
    pub drag: f32,
    /// The velocity that it drags bodies to. It turns and mirrors with the entity.
    #[reflect(@Quantity::SPEED)]
    pub current: Vec2,
}

impl Default for Water {
    fn default() -> Self {
        Self { density: 2.0, drag: 3.0, current: Vec2::ZERO }
    }
}

impl Checked for DirectionalField {
    fn checks(&self) -> impl IntoIterator<Item = Check> {
        [("strength x", self.strength.x, Requirement::Finite), ("strength y", self.strength.y, Requirement::Finite)]
    }
}

impl Checked for RadialField {
    fn checks(&self) -> impl IntoIterator<Item = Check> {
        [("strength", self.strength, Requirement::Finite), ("radius", self.radius, Requirement::Positive)]
    }
}

impl Checked for Water {
    fn checks(&self) -> impl IntoIterator<Item = Check> {
        [
            ("density", self.density, Requirement::Positive),
            ("drag", self.drag, Requirement::NotNegative),
            ("current x", self.current.x, Requirement::Finite),
            ("current y", self.current.y, Requirement::Finite),
        ]
    }
}
