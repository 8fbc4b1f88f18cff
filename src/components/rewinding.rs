//! What snapshots and netcode ask of an entity.

use bevy::prelude::*;

use super::{Quantity, Tracked};

/// Makes an entity with no physics a member of [snapshots](crate::VerletSnapshot): one that keeps
/// score, say, or a sprite that is a body's child.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Tracked)]
pub struct InSnapshots;

/// Has an entity count as spawned in this order, for peers that may spawn the same things in
/// different ones. The bits of a result depend on the order.
///
/// Among the entities that arrive before one step, those with none come first, and then the lowest.
/// Descendants inherit it. Those with the same value keep the order in which they were spawned.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// #[derive(Component)]
/// struct Player(u64);
///
/// // The order of a query differs from peer to peer.
/// fn fire(mut commands: Commands, players: Query<(&Player, &Transform)>) {
///     for (player, &transform) in &players {
///         commands.spawn((RigidBody, CircleCollider::new(4.0), transform, SpawnOrder(player.0)));
///     }
/// }
/// # bevy::ecs::system::assert_is_system(fire);
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deref, DerefMut)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct SpawnOrder(#[reflect(@Quantity::NUMBER.within(0.0, 1e15))] pub u64);
