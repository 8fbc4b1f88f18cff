//! What is announced when colliders meet and part.

use bevy::prelude::*;
use macro_rules_attribute::macro_rules_derive;

use crate::state::impl_value;

/// Two colliders have begun to touch. It is sent for pairs in which one side has
/// [`CollisionEvents`](crate::CollisionEvents) or is a [`Sensor`](crate::Sensor).
///
/// As a message it comes once, with a side that asked for it first. Observers hear it once for each
/// side, with that side as `first`. Every start gets exactly one [`CollisionEnded`]. Each cell of a
/// tile map starts and ends on its own. A step's starts come in the order of their impacts.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn play_thuds(mut hits: MessageReader<CollisionStarted>) {
///     for hit in hits.read().filter(|hit| hit.approach_speed > 200.0) {
///         println!("thud at {}", hit.point);
///     }
/// }
/// # bevy::ecs::system::assert_is_system(play_thuds);
/// ```
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[macro_rules_derive(impl_value!)]
pub struct CollisionStarted {
    /// One body, or a static collider. It is the observer's target.
    #[event_target]
    pub first: Entity,
    /// The other.
    pub second: Entity,
    /// The entity that has `first`'s shape: itself or a descendant.
    pub first_collider: Entity,
    /// The entity that has `second`'s shape.
    pub second_collider: Entity,
    /// The cell of `first`'s shape, if that is a [`TileCollider`](crate::TileCollider).
    pub first_cell: Option<IVec2>,
    /// The cell of `second`'s shape, likewise.
    pub second_cell: Option<IVec2>,
    /// Where they met, in the world.
    pub point: Vec2,
    /// From `first` to `second`.
    pub normal: Vec2,
    /// How fast they were closing along the normal, in units per second.
    pub approach_speed: f32,
    /// What the contact pushed with along the normal in that step, in kg·units/s. A sensor's is 0.
    pub impulse: f32,
}

/// Two colliders that were announced as touching have stopped. It also comes when one of them is
/// despawned, disabled or filtered out, so its entities may be gone.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[macro_rules_derive(impl_value!)]
pub struct CollisionEnded {
    /// As in the [`CollisionStarted`]. It is the observer's target.
    #[event_target]
    pub first: Entity,
    /// The other body or static collider.
    pub second: Entity,
    /// The entity that had `first`'s shape.
    pub first_collider: Entity,
    /// The entity that had `second`'s shape.
    pub second_collider: Entity,
    /// The cell of `first`'s shape, if that is a [`TileCollider`](crate::TileCollider).
    pub first_cell: Option<IVec2>,
    /// The cell of `second`'s shape, likewise.
    pub second_cell: Option<IVec2>,
}

/// A [`Kinematic`](crate::Kinematic) body presses this one against something else that can't give way: a static
/// collider, or another kinematic body. Other bodies may lie in between, and each gets its own.
///
/// It is sent in every step for as long as that lasts, as a message and to observers. The body needs no component for
/// it. If the game does nothing, the body stays on its side of the wall, and the press moves on through it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// world.spawn((RigidBody, CircleCollider::new(20.0))).observe(|crushed: On<Crushed>, mut commands: Commands| {
///     if crushed.depth > 10.0 {
///         commands.entity(crushed.entity).insert(DeathFlag);
///     }
/// });
/// ```
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[macro_rules_derive(impl_value!)]
pub struct Crushed {
    /// The body. It is the observer's target.
    pub entity: Entity,
    /// The kinematic body that presses it.
    pub by: Entity,
    /// The static collider, or the kinematic body, that it is pressed against.
    pub against: Entity,
    /// The way that it is pressed.
    pub normal: Vec2,
    /// How much room is lacking between the two. It starts at about 2 cm, or less for a very small body.
    pub depth: f32,
}
