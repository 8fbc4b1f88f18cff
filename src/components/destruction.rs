//! What makes things break apart, and what is announced when they do.

use bevy::prelude::*;
use macro_rules_attribute::macro_rules_derive;

use super::{CollisionEvents, Quantity};
use crate::state::{impl_plain_value, impl_value};

/// Shatters a body or a static collider when something hits it hard enough. The shards don't shatter again. On a
/// body's child, it shatters only that part.
///
/// A blow on a static pane, or a fall onto a floor, is only slowed by the `speed` that it takes to break. So a stone goes
/// on through a window.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// world.spawn((BoxCollider::new(12.0, 200.0), Shatters::above(400.0).into_pieces(30)));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(CollisionEvents)]
#[non_exhaustive]
pub struct Shatters {
    /// How fast the two must be closing, in units per second.
    #[reflect(@Quantity::SPEED.within(0.0, 1e6).starting_at(3.0))]
    pub speed: f32,
    /// The least impulse that the blow must have too, in kg·units/s. Raise it to withstand light things.
    #[reflect(@Quantity::new("N·s", 1).within(0.0, 1e8))]
    pub impulse: f32,
    /// As for [`Cut::shatter`](crate::Cut::shatter).
    #[reflect(@Quantity::NUMBER.within(2.0, 4096.0).usually(2.0, 100.0))]
    pub pieces: u32,
    /// Another seed gives other cracks.
    pub seed: u32,
}

impl Shatters {
    /// It breaks into a dozen pieces at a closing speed of `speed` or more.
    pub const fn above(speed: f32) -> Self {
        Self { speed, impulse: 0.0, pieces: 12, seed: 0 }
    }

    /// Sets [`pieces`](Self::pieces).
    #[must_use]
    pub const fn into_pieces(self, pieces: u32) -> Self {
        Self { pieces, ..self }
    }

    /// Sets [`impulse`](Self::impulse).
    #[must_use]
    pub const fn with_impulse(self, impulse: f32) -> Self {
        Self { impulse, ..self }
    }

    /// Sets [`seed`](Self::seed).
    #[must_use]
    pub const fn with_seed(self, seed: u32) -> Self {
        Self { seed, ..self }
    }
}

/// 300 units per second, which is 3 m/s at the default scale.
impl Default for Shatters {
    fn default() -> Self {
        Self::above(300.0)
    }
}

/// Lets the parts of a static collider fall, once a [`Cut`](crate::Cut) has parted them from the bedrock. Without it they float.
///
/// An island that never reached the bedrock stays afloat, and only loses its smaller parts.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[non_exhaustive]
pub struct Crumbles {
    /// Whatever reaches into this area of the entity's own frame is held. If it is `None`, the first cut sets it to the
    /// collider's lowest edge.
    pub bedrock: Option<Rect>,
}

impl Crumbles {
    /// With that [`bedrock`](Self::bedrock), such as the ceiling of a cave.
    pub const fn held_by(bedrock: Rect) -> Self {
        Self { bedrock: Some(bedrock) }
    }
}

/// A [`Cut`](crate::Cut) has changed a body or a static collider. It is sent as a message, and to observers of `parent`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn clear_rubble(mut fractures: MessageReader<Fractured>, mut commands: Commands) {
///     for piece in fractures.read().flat_map(Fractured::new_pieces) {
///         commands.entity(piece).try_insert(Lifetime::seconds(5.0));
///     }
/// }
/// # bevy::ecs::system::assert_is_system(clear_rubble);
/// ```
#[derive(Message, EntityEvent, Clone, Debug, PartialEq)]
#[non_exhaustive]
#[macro_rules_derive(impl_value!)]
pub struct Fractured {
    /// What was cut.
    #[event_target]
    pub parent: Entity,
    /// What it has become, largest first. The first is `parent` itself, which goes on as its largest piece or as the ground
    /// that stays. If nothing is left of a body, this is empty, and `parent` has a [`DeathFlag`](crate::DeathFlag).
    pub pieces: Vec<Entity>,
    /// What was too thin to be a piece, and is gone.
    pub slivers: Vec<Sliver>,
}

impl Fractured {
    /// The pieces but `parent`.
    pub fn new_pieces(&self) -> impl Iterator<Item = Entity> {
        self.pieces.iter().copied().filter(|&piece| piece != self.parent)
    }
}

/// A piece that was dropped, as it would have been. It is the place for a puff of dust.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sliver {
    /// Its centre of mass, in the world.
    pub position: Vec2,
    /// In square units.
    pub area: f32,
    /// In kg.
    pub mass: f32,
    /// About its centre, in kg·units².
    pub inertia: f32,
    /// That of its place in the parent.
    pub velocity: Vec2,
    /// The parent's, in radians per second.
    pub spin: f32,
}

impl_plain_value!(Sliver);
