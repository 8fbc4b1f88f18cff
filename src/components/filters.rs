//! Who meets whom, and who hears of it.

use core::ops::{BitAnd, BitOr, Not};

use bevy::prelude::*;

use super::{EntitiesTemplate, Tunability};

/// Makes this entity's colliders overlap others with no response, and weigh nothing. Their touches
/// send [`CollisionStarted`](crate::CollisionStarted) and [`CollisionEnded`](crate::CollisionEnded).
///
/// On a body that has no collider of its own, it applies to those of its children.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// world.spawn((Sensor, BoxCollider::new(100.0, 200.0))).observe(|entered: On<CollisionStarted>| {
///     println!("{} reached the goal", entered.second);
/// });
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct Sensor;

/// Makes this entity's colliders, or all of this body's, solid from one side only. They stop what
/// comes from wholly above, on slopes of up to 60°. All else passes through, unreported, except sensors.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// # let player = world.spawn(RigidBody).id();
/// world.spawn((BoxCollider::new(200.0, 10.0), OneWay::default()));
/// // When the player presses down:
/// world.entity_mut(player).drop_through();
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct OneWay {
    /// The way that the solid side faces. It turns and mirrors with the entity, and may have any length but 0.
    pub up: Vec2,
}

impl OneWay {
    /// Solid on the side that faces `up`.
    pub const fn new(up: Vec2) -> Self {
        Self { up }
    }
}

/// Solid on top.
impl Default for OneWay {
    fn default() -> Self {
        Self::new(Vec2::Y)
    }
}

/// Asks for [`CollisionStarted`](crate::CollisionStarted) and
/// [`CollisionEnded`](crate::CollisionEnded) for this collider, or for all of this body's.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct CollisionEvents;

/// Sends this collider's contacts, or all of this body's, through the app's
/// [contact hooks](crate::AddContactHook). Whatever is in such a contact stays awake.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct ContactHook;

/// The bodies or colliders that this one passes through. It is enough for one side to name the
/// other. An ignored pair does not touch, so it is not reported either.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// let archer = world.spawn((Driven, CircleCollider::new(20.0))).id();
/// let arrow = world.spawn((RigidBody, BoxCollider::new(30.0, 2.0), IgnoreCollisions::with(archer)));
/// ```
#[derive(Component, Reflect, FromTemplate, Clone, Debug, Default, PartialEq, Deref, DerefMut)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[reflect(@Tunability::Momentary)]
pub struct IgnoreCollisions(
    #[entities]
    #[template(EntitiesTemplate)]
    pub Vec<Entity>,
);

impl IgnoreCollisions {
    /// Ignores one entity.
    pub fn with(other: Entity) -> Self {
        Self(vec![other])
    }
}

/// Two colliders meet only if each is in a layer that the other collides with. A collider without
/// this takes its body's, or else is in [`Layers::DEFAULT`] and collides with all.
///
/// Name your layers with constants, or with an enum that converts into [`Layers`].
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// const PLAYER: Layers = Layers::bit(1);
/// const ENEMY: Layers = Layers::bit(2);
/// const BULLET: Layers = Layers::bit(3);
///
/// world.spawn((RigidBody, CircleCollider::new(4.0), CollisionLayers::new(BULLET, ENEMY | Layers::DEFAULT)));
/// world.spawn((Driven, CircleCollider::new(20.0), CollisionLayers::new(PLAYER, !BULLET)));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct CollisionLayers {
    /// The layers that this collider is in.
    pub member_of: Layers,
    /// The layers that it meets.
    pub collides_with: Layers,
}

impl Default for CollisionLayers {
    fn default() -> Self {
        Self::new(Layers::DEFAULT, Layers::ALL)
    }
}

impl CollisionLayers {
    /// Each argument is a set of layers, one of your own layers, or an array of either.
    pub fn new(member_of: impl Into<Layers>, collides_with: impl Into<Layers>) -> Self {
        Self { member_of: member_of.into(), collides_with: collides_with.into() }
    }
}

/// A set of the 32 collision layers, one bit each. Combine sets with `|`, `&` and `!`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// #[derive(Clone, Copy)]
/// enum Layer { Walls, Player, Enemy }
///
/// impl From<Layer> for Layers {
///     fn from(layer: Layer) -> Self {
///         Layers::bit(layer as u32)
///     }
/// }
///
/// let player = CollisionLayers::new(Layer::Player, [Layer::Walls, Layer::Enemy]);
/// assert_eq!(player.collides_with, Layers(0b101));
/// ```
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct Layers(pub u32);

impl Layers {
    /// No layer.
    pub const NONE: Self = Self(0);
    /// Layer 0, which colliders are in unless they say otherwise.
    pub const DEFAULT: Self = Self(1);
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);

    /// The one layer of that number, from 0 to 31. A higher number gives [`Self::NONE`].
    pub const fn bit(number: u32) -> Self {
        Self(1u32.unbounded_shl(number))
    }
}

impl<T: Into<Layers>, const N: usize> From<[T; N]> for Layers {
    fn from(layers: [T; N]) -> Self {
        layers.into_iter().map(Into::into).fold(Self::NONE, BitOr::bitor)
    }
}

impl BitOr for Layers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Layers {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Layers {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}
