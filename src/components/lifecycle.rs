//! How entities leave the world.

use core::time::Duration;

use bevy::prelude::*;

use super::{Quantity, Tracked, Tunability};

/// Marks an entity to be despawned, with its children, at the end of the next step.
///
/// It collides no more, but stays readable until
/// [`VerletSystems::Despawn`](crate::VerletSystems::Despawn). [`kill`](crate::VerletCommands::kill),
/// an ended [`Lifetime`] and leaving [`bounds`](crate::VerletSettings::bounds) all set it, so one
/// observer hears of every such death. A plain `despawn` is just as safe.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// world.add_observer(|death: On<Add, DeathFlag>, transforms: Query<&Transform>| {
///     if let Ok(transform) = transforms.get(death.entity) {
///         println!("drop loot at {}", transform.translation);
///     }
/// });
/// world.spawn(RigidBody).kill();
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Tracked)]
#[reflect(@Tunability::Momentary)]
pub struct DeathFlag;

/// The simulated time that an entity has left. When it runs out the entity gets a [`DeathFlag`].
/// It stands still while the physics is paused, and works on any entity.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// world.spawn((PriorPosition::moving(Vec2::new(900.0, 0.0)), Lifetime::seconds(2.0)));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq, Deref, DerefMut)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Tracked)]
#[reflect(@Tunability::Momentary)]
pub struct Lifetime(#[reflect(@Quantity::new("s", 0).within(0.0, f32::INFINITY).starting_at(10.0))] pub Duration);

impl Lifetime {
    /// A lifetime of `seconds`. Zero or less ends in the next step; infinity and NaN never end.
    pub fn seconds(seconds: f32) -> Self {
        let unrepresentable = if seconds < 0.0 { Duration::ZERO } else { Duration::MAX };
        Self(Duration::try_from_secs_f32(seconds).unwrap_or(unrepresentable))
    }
}

/// It never ends.
impl Default for Lifetime {
    fn default() -> Self {
        Self(Duration::MAX)
    }
}

impl From<Duration> for Lifetime {
    fn from(duration: Duration) -> Self {
        Self(duration)
    }
}
