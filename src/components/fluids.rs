//! Liquids that pour.

use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Quantity, Sensor, Tracked, Tunability};

/// A liquid made of particles, which fills this entity's collider once and then goes where it will. It needs the feature
/// `fluids`, and is drawn with the feature `mesh`.
///
/// The particles belong to the entity: they follow changes to this component, and go when it does. They go by its
/// [`CollisionLayers`](crate::CollisionLayers), [`IgnoreCollisions`](crate::IgnoreCollisions) and
/// [`Gravity`](crate::Gravity). With no `Gravity` they fall as with the default one. It makes its entity a sensor, so put it
/// on a child of whatever is solid.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// world.spawn((Fluid::water(), BoxCollider::new(400.0, 200.0)));
/// world.spawn((Fluid { viscosity: 0.4, color: Color::srgb(0.3, 0.8, 0.2), ..default() }, CircleCollider::new(60.0)));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Sensor, Tracked, FluidParticles, Transform)]
pub struct Fluid {
    /// In kg/m². Water has 2, so a body of the default density floats half submerged.
    #[reflect(@Quantity::new("kg/m²", 0).within(1e-3, 1e6).usually(0.2, 20.0))]
    pub density: f32,
    /// How thick it is, up to 10. Water has 0.01 and honey 1. Over 0.4, a step takes longer.
    #[reflect(@Quantity::NUMBER.within(0.0, 10.0).usually(0.005, 3.0))]
    pub viscosity: f32,
    /// How much it beads, from 0 to 1.
    #[reflect(@Quantity::NUMBER.within(0.0, 1.0).usually(0.0, 1.0))]
    pub surface_tension: f32,
    /// What it is drawn in.
    pub color: Color,
}

impl Default for Fluid {
    fn default() -> Self {
        Self::water()
    }
}

impl Fluid {
    /// Runny and blue. It is the default.
    pub const fn water() -> Self {
        Self { density: 2.0, viscosity: 0.01, surface_tension: 0.03, color: Color::srgba(0.13, 0.48, 0.92, 0.85) }
    }

    /// Lighter and a little thicker than water, on which it floats.
    pub const fn oil() -> Self {
        Self { density: 1.6, viscosity: 0.06, surface_tension: 0.08, color: Color::srgba(0.85, 0.78, 0.2, 0.9) }
    }

    /// Heavy, slow and sticky.
    pub const fn honey() -> Self {
        Self { density: 2.8, viscosity: 1.0, surface_tension: 0.3, color: Color::srgba(0.88, 0.48, 0.06, 0.95) }
    }
}

/// Pours this entity's [`Fluid`] from its origin, at `width` times the speed in units² a second. It pours nothing into
/// a solid. To stop it, set its velocity to zero or remove it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// world.spawn((Fluid::oil(), FluidEmitter::new(Vec2::new(300.0, 0.0), 30.0), Transform::from_xyz(0.0, 200.0, 0.0)));
/// let fountain = FluidEmitter::new(Vec2::Y * 700.0, 20.0).with_lifetime(2.0);
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Fluid)]
pub struct FluidEmitter {
    /// It turns and mirrors with the entity, and adds to the velocity of the body that the entity is on.
    #[reflect(@Quantity::SPEED.starting_at(-2.0))]
    pub velocity: Vec2,
    /// Of the stream, in the world. Under the size of a particle, it drips.
    #[reflect(@Quantity::LENGTH.within(0.001, 1e4).starting_at(0.3))]
    pub width: f32,
    /// How many seconds each particle lasts. With `None`, it lasts for good.
    #[reflect(@Quantity::new("s", 0).within(0.001, 1e6).starting_at(5.0))]
    pub lifetime: Option<f32>,
}

/// A tap of 0.3 m that pours down at 2 m/s, for 100 units to the metre.
impl Default for FluidEmitter {
    fn default() -> Self {
        Self::new(Vec2::NEG_Y * 200.0, 30.0)
    }
}

impl FluidEmitter {
    /// Its particles last for good.
    pub const fn new(velocity: Vec2, width: f32) -> Self {
        Self { velocity, width, lifetime: None }
    }

    /// Has each particle last for `seconds`.
    #[must_use]
    pub const fn with_lifetime(self, seconds: f32) -> Self {
        Self { lifetime: Some(seconds), ..self }
    }
}

/// Removes every particle whose centre is in this entity's collider or passes through it, if their layers meet.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// world.spawn((FluidDrain::default(), BoxCollider::new(60.0, 40.0)));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Sensor, Tracked)]
pub struct FluidDrain {
    /// How many it has removed.
    #[reflect(@Tunability::Momentary)]
    pub removed: u32,
}

/// A particle of a [`Fluid`], in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FluidParticle {
    /// Of its centre.
    pub position: Vec2,
    /// In units per second.
    pub velocity: Vec2,
    /// The seconds that it has left, or infinity.
    pub lifetime: f32,
}

impl FluidParticle {
    /// One that lasts for good.
    pub const fn new(position: Vec2, velocity: Vec2) -> Self {
        Self { position, velocity, lifetime: f32::INFINITY }
    }
}

/// All the particles of this entity's [`Fluid`], as of the last step. Scenes save them by this. Collect others into it to
/// replace them. They have no lasting order.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn boil_off_the_spray(mut particles: Single<&mut FluidParticles>) {
///     particles.retain(|particle| particle.position.y < 300.0);
/// }
/// # bevy::ecs::system::assert_is_system(boil_off_the_spray);
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[reflect(@Tunability::Momentary)]
pub struct FluidParticles {
    /// Whether what is free of the entity's collider is to be filled. Filling it clears this.
    pub fill: bool,
    #[reflect(@Tunability::Hidden)]
    pub(crate) list: ParticleList,
    /// Where the entity was in the world. If it is loaded or copied to another place, the particles go along.
    #[reflect(@Tunability::Hidden)]
    pub(crate) origin: Option<Vec2>,
}

/// It has none, and is to be filled.
impl Default for FluidParticles {
    fn default() -> Self {
        Self { fill: true, list: default(), origin: None }
    }
}

impl FluidParticles {
    /// Those that sleep come first.
    pub fn iter(&self) -> impl Iterator<Item = FluidParticle> + '_ {
        self.list.iter()
    }

    /// Removes those for which `keeps` is false. If there are none, it wakes nothing.
    pub fn retain(&mut self, keeps: impl FnMut(&FluidParticle) -> bool) {
        let kept: Self = self.iter().filter(keeps).collect();
        if kept.len() < self.len() {
            self.list = kept.list;
        }
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.list.sleeping.len() + self.list.awake.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many of them sleep.
    pub fn sleeping(&self) -> usize {
        self.list.sleeping.len()
    }
}

impl FromIterator<FluidParticle> for FluidParticles {
    fn from_iter<I: IntoIterator<Item = FluidParticle>>(particles: I) -> Self {
        Self {
            fill: false,
            origin: None,
            list: ParticleList { awake: Arc::new(particles.into_iter().collect()), ..default() },
        }
    }
}

/// Its two parts are shared with the physics and with snapshots, so those that sleep are not copied.
#[derive(Reflect, Clone, Debug, Default)]
#[reflect(opaque, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_verlet2d"]
pub(crate) struct ParticleList {
    pub sleeping: Arc<Vec<FluidParticle>>,
    pub awake: Arc<Vec<FluidParticle>>,
    /// What has passed of the sleeping ones' lifetimes, in seconds.
    pub slept: f32,
}

impl ParticleList {
    pub fn iter(&self) -> impl Iterator<Item = FluidParticle> + '_ {
        let aged = |particle: &FluidParticle| FluidParticle { lifetime: particle.lifetime - self.slept, ..*particle };
        self.sleeping.iter().map(aged).chain(self.awake.iter().copied())
    }

    pub fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.sleeping, &other.sleeping) && Arc::ptr_eq(&self.awake, &other.awake)
    }
}

impl PartialEq for ParticleList {
    fn eq(&self, other: &Self) -> bool {
        self.is_shared_with(other) || self.iter().eq(other.iter())
    }
}

/// In a file, each is its position, its velocity and any lifetime.
type SavedParticle = (f32, f32, f32, f32, Option<f32>);

impl Serialize for ParticleList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let saved = |FluidParticle { position, velocity, lifetime }: FluidParticle| -> SavedParticle {
            (position.x, position.y, velocity.x, velocity.y, lifetime.is_finite().then_some(lifetime))
        };
        serializer.collect_seq(self.iter().map(saved))
    }
}

impl<'de> Deserialize<'de> for ParticleList {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let particle = |(x, y, along_x, along_y, lifetime): SavedParticle| FluidParticle {
            position: Vec2::new(x, y),
            velocity: Vec2::new(along_x, along_y),
            lifetime: lifetime.unwrap_or(f32::INFINITY),
        };
        Ok(Vec::deserialize(deserializer)?.into_iter().map(particle).collect::<FluidParticles>().list)
    }
}
