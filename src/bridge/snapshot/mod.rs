//! `VerletSnapshot`.

#[cfg(feature = "inspector")]
mod deferred_despawn;
mod dense;
mod dependencies;
mod entities;
mod kinds;
mod members;
mod moment;
mod newcomers;
mod resources;
#[cfg(feature = "ggrs")]
mod rollback;
mod sparse;

use core::fmt;
use std::sync::Arc;

use bevy::{
    ecs::{entity::EntityHashMap, world::WorldId},
    prelude::*,
};

#[cfg(feature = "inspector")]
pub(crate) use deferred_despawn::{
    cancel_deferred_despawn, defer_despawns, finish_deferred_despawns, is_netcode_in_charge,
};
#[cfg(feature = "inspector")]
pub(crate) use dependencies::SnapshotDependency;
#[cfg(feature = "inspector")]
pub(crate) use entities::is_in_snapshots;
#[cfg(feature = "presets")]
pub(crate) use entities::is_reborn;
use entities::{EcsSnapshot, SnapshotRegistry};
pub use kinds::AddToSnapshots;
pub(crate) use moment::outlast_ticks;
#[cfg(feature = "inspector")]
pub(crate) use newcomers::Spared;
use resources::SavedResources;
pub(crate) use resources::init_saved;
#[cfg(feature = "ggrs")]
pub(crate) use rollback::{begin_frame, end_frame, join_netcode, start_afresh};

use super::{
    events::messages,
    read::{Changes, Scan, SleeperInputs},
    schedule::{StepClock, VerletError, check_between_steps, is_set_to_pause},
    store::Store,
    write::smoothing,
};
use crate::{
    components::{NextKey, VerletSettings, VerletStats},
    engine::Engine,
    state::{Checksum, Saved, State},
};

/// The physics of a `World` at one moment. After [`restore`](Self::restore), the same inputs give the
/// same bits, events and [`Pairs`](crate::Pairs) as they did the first time.
///
/// It has the engine's whole state, the settings, and the *members*: each entity that has a body, a
/// collider, a link, a `Lifetime` or [`InSnapshots`](crate::InSnapshots), their ancestors, and the ends of
/// links. Of those it has this crate's components, `Transform`, `ChildOf`, `Disabled`, `Name`, and any that
/// you [add](AddToSnapshots).
///
/// A snapshot is for memory, not for storage: it can't be written to a file, or restored in another
/// world. Snapshots share what did not change between them, and a clone shares everything.
///
/// ```
/// # use std::time::Duration;
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut app = App::new();
/// # let world = app.add_plugins(VerletPlugin::default()).world_mut();
/// world.spawn((RigidBody, CircleCollider::new(10.0), Gravity::default()));
/// let start = VerletSnapshot::capture(world)?;
/// world.advance_physics(Duration::from_secs(1))?;
/// let first_time = VerletSnapshot::capture(world)?.checksum();
///
/// start.restore(world)?;
/// world.advance_physics(Duration::from_secs(1))?;
/// assert_eq!(VerletSnapshot::capture(world)?.checksum(), first_time);
/// # Ok::<(), VerletError>(())
/// ```
#[derive(Clone)]
pub struct VerletSnapshot(Arc<Contents>);

/// The last chance for work that is due before the next step, and that no snapshot would have on its list.
#[derive(Event)]
pub(crate) struct BeforeCapture;

struct Contents {
    world: WorldId,
    ecs: Arc<EcsSnapshot>,
    resources: SavedResources,
    next_key: NextKey,
    settings: Option<VerletSettings>,
    stats: VerletStats,
}

impl VerletSnapshot {
    /// Captures `world`, with any edits that the next step has yet to take. It changes no later result.
    ///
    /// # Errors
    ///
    /// If the world has no physics, or a step is under way.
    pub fn capture(world: &mut World) -> Result<Self, VerletError> {
        check_between_steps(world)?;
        world.flush();
        world.trigger(BeforeCapture);
        world.flush();
        Scan::run(world);
        let ecs = smoothing::with_true_poses(world, SnapshotRegistry::capture);
        Ok(Self(Arc::new(Contents {
            world: world.id(),
            ecs,
            resources: SavedResources::capture(world),
            next_key: *world.resource(),
            settings: world.get_resource().cloned(),
            stats: world.get_resource().copied().unwrap_or_default(),
        })))
    }

    /// Puts `world` back as it was. That is no edit, it sends no event, and it takes back this crate's
    /// messages that are still unread. Any snapshot can be restored any number of times, in any order.
    ///
    /// | An entity that has since | Is |
    /// | --- | --- |
    /// | been spawned, and is a member | despawned |
    /// | been despawned | spawned again under a new id, with the components that the snapshot has |
    /// | become a member | left, less the physics components that it has gained |
    ///
    /// It returns the new id of each entity that has one. The components and resources in the snapshot
    /// are mapped already, through their `#[entities]` fields.
    ///
    /// These settings stay as they are: `paused`, `single_step`, `smoothing`, `max_threads` and
    /// `max_vector_level`.
    ///
    /// # Errors
    ///
    /// If it is another world's, or a step is under way.
    pub fn restore(&self, world: &mut World) -> Result<EntityHashMap<Entity>, VerletError> {
        self.restore_mapped(world, default())
    }

    /// Like [`restore`](Self::restore), when something else has brought entities back. `reborn` goes from
    /// their ids in the snapshot to their ids now.
    ///
    /// # Errors
    ///
    /// As for [`restore`](Self::restore).
    pub fn restore_mapped(
        &self,
        world: &mut World,
        reborn: EntityHashMap<Entity>,
    ) -> Result<EntityHashMap<Entity>, VerletError> {
        let reborn = self.put_back(world, reborn)?;
        // The last frame belongs to the time that was left.
        let is_paused: bool = is_set_to_pause(world);
        world.resource_mut::<StepClock>().was_paused |= is_paused;
        messages::recall(world);
        Ok(reborn)
    }

    /// A hash of every pose, velocity, contact impulse and link load, and of what sleeps. It is the same
    /// on every platform, whatever the `Entity` values. Another version of this crate may give another.
    pub fn checksum(&self) -> u64 {
        let mut checksum = Checksum::default();
        Engine::add_to_checksum(&self.store().engine, &mut checksum);
        self.0.ecs.add_to(&mut checksum);
        checksum.0
    }

    /// About how much memory it takes, less what it shares with `other`. The heaps of the components and
    /// resources that you [add](AddToSnapshots) are not counted.
    pub fn bytes_beside(&self, other: Option<&Self>) -> usize {
        self.0.ecs.size(other.map(|it| &*it.0.ecs)) + self.0.resources.size(other.map(|it| &it.0.resources))
    }

    pub(super) fn store(&self) -> &Saved<Store> {
        self.0.resources.store()
    }

    /// Whether `entity` was spawned after it.
    #[cfg(any(feature = "ggrs", feature = "inspector"))]
    pub(crate) fn precedes(&self, world: &World, entity: Entity) -> bool {
        world.get_entity(entity).is_ok_and(|entity| self.0.ecs.moment.precedes_spawn(world, entity))
    }

    /// The counts as of the last step before it.
    pub fn stats(&self) -> VerletStats {
        self.0.stats
    }

    /// The settings as they were.
    pub fn settings(&self) -> Option<&VerletSettings> {
        self.0.settings.as_ref()
    }

    pub(super) fn put_back(
        &self,
        world: &mut World,
        mut reborn: EntityHashMap<Entity>,
    ) -> Result<EntityHashMap<Entity>, VerletError> {
        let Contents { world: id, ecs, resources, next_key, settings, stats } = &*self.0;
        if world.id() != *id {
            return Err(VerletError::OtherWorld);
        }
        check_between_steps(world)?;
        world.flush();
        smoothing::restore_all_now(world);
        reborn.retain(|&old, &mut new| world.get_entity(old).is_err() && world.get_entity(new).is_ok());
        let mut unsure: Vec<Entity> = SnapshotRegistry::restore(world, ecs, &mut reborn);

        if let Some((then, mut now)) = settings.as_ref().zip(world.get_resource_mut::<VerletSettings>()) {
            let VerletSettings { paused, single_step, smoothing, max_threads, max_vector_level, .. } = *now;
            now.set_if_neq(VerletSettings { paused, single_step, smoothing, max_threads, max_vector_level, ..*then });
        }
        if let Some(mut now) = world.get_resource_mut::<VerletStats>() {
            now.set_if_neq(*stats);
        }
        *world.resource_mut() = *next_key;

        resources.restore(world, &reborn);
        unsure.remap(&reborn);
        world.resource_mut::<Changes>().touched.extend(unsure);
        // Their inputs may have changed before the capture, which no tick shows any more.
        world.resource_mut::<SleeperInputs>().are_read = false;
        Scan::skip(world);
        Ok(reborn)
    }
}

impl fmt::Debug for VerletSnapshot {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("VerletSnapshot").field("stats", &self.0.stats).finish_non_exhaustive()
    }
}
