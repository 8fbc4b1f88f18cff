//! Sets `DeathFlag`s, and acts on them.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::{
    simulation::Simulation,
    sync::{settle, with_descendants},
};
use crate::components::{DeathFlag, Lifetime, Tracked};

/// A lifetime ends once less than this share of a step is left, so that rounding never adds a step.
const LAST_SLIVER: u32 = 100;

/// Finds the entities that have a `DeathFlag`.
#[derive(FromWorld)]
pub(crate) struct Flagged(QueryState<(&'static Tracked, Entity), EvenIfDisabled>);

type EvenIfDisabled = (With<DeathFlag>, Allow<Disabled>);

impl Flagged {
    fn in_order(&mut self, world: &World) -> Vec<Entity> {
        let mut flagged: Vec<(u64, Entity)> =
            self.0.iter(world).map(|(tracked, entity)| (tracked.key, entity)).collect();
        flagged.sort_unstable();
        flagged.into_iter().map(|(_, entity)| entity).collect()
    }

    /// Takes them and their descendants out of the engine.
    pub(super) fn release(&mut self, world: &mut World, simulation: &mut Simulation) {
        for entity in with_descendants(world, self.in_order(world)) {
            simulation.release(world, entity);
        }
        settle(world, simulation);
    }
}

pub(crate) fn despawn_flagged(world: &mut World, mut flagged: Local<Flagged>) {
    let despawn = |world: &mut World, entities: Vec<Entity>| {
        // One may have gone with an ancestor already.
        entities.into_iter().for_each(|entity| _ = world.try_despawn(entity));
    };
    despawn(world, flagged.in_order(world));
    super::with_simulation(world, |world, simulation| simulation.release_links_of_the_dead(world));
    despawn(world, world.resource::<Simulation>().ties.orphans(world));
}

/// Collects the entities whose time is up in a step.
#[derive(FromWorld)]
pub(crate) struct Reaper {
    lifetimes: QueryState<(Entity, &'static Tracked, &'static mut Lifetime)>,
    doomed: Vec<(u64, Entity)>,
}

impl Reaper {
    pub(super) fn doom(&mut self, key: u64, entity: Entity) {
        self.doomed.push((key, entity));
    }

    /// Counts lifetimes down by a step, and flags those that end along with all that were doomed.
    pub(super) fn flag_the_expired(&mut self, world: &mut World) {
        let step = world.get_resource::<Time>().map(Time::delta).unwrap_or_default();
        for (entity, tracked, mut lifetime) in self.lifetimes.iter_mut(world) {
            lifetime.0 = lifetime.saturating_sub(step);
            if lifetime.0 <= step / LAST_SLIVER {
                self.doomed.push((tracked.key, entity));
            }
        }
        self.doomed.sort_unstable();
        for (_, entity) in self.doomed.drain(..) {
            if let Ok(mut entity) = world.get_entity_mut(entity) {
                entity.insert_if_new(DeathFlag);
            }
        }
    }
}
