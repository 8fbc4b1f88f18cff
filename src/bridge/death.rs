//! Sets `DeathFlag`s, and acts on them.

use bevy::{
    ecs::{entity::EntityNotSpawnedError, entity_disabling::Disabled},
    prelude::*,
};

use super::{
    mode::Mode,
    simulation::Simulation,
    stopwatch::{Lap, Phase},
    sync::settle,
};
use crate::{
    components::{DeathFlag, Lifetime, Tracked},
    hierarchy::{unfiltered, with_descendants},
};

/// A lifetime ends once less than this share of a step is left, so that rounding never adds a step.
const LAST_SLIVER: u32 = 100;

/// Finds the entities that have a `DeathFlag`.
pub(crate) struct Flagged(QueryState<(&'static Tracked, Entity), With<DeathFlag>>);

impl FromWorld for Flagged {
    fn from_world(world: &mut World) -> Self {
        Self(unfiltered(world))
    }
}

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
    let lap = Lap::start(world, Phase::Despawn);
    flagged.in_order(world).into_iter().for_each(|entity| despawn(world, entity));
    super::with_simulation(world, |world, simulation| simulation.release_links_of_the_dead(world));
    world.resource::<Simulation>().ties.orphans(world).into_iter().for_each(|link| despawn(world, link));
    super::overrun::end_step(world);
    lap.finish(world);
}

/// Whether it was despawned, and is not just still to come.
pub(super) fn is_gone(world: &World, entity: Entity) -> bool {
    match world.get_entity(entity) {
        Ok(entity) => Mode::of(world).has_buried(entity),
        Err(error) => entity != Entity::PLACEHOLDER && matches!(error, EntityNotSpawnedError::Invalid(_)),
    }
}

/// Whether it is there, and is to stay.
pub(super) fn is_alive(world: &World, entity: Entity) -> bool {
    world.get_entity(entity).is_ok_and(|it| !it.contains::<DeathFlag>() && !Mode::of(world).has_buried(it))
}

pub(super) fn flag(world: &mut World, entity: Entity) {
    if Mode::of(world).preview {
        despawn(world, entity);
    } else if is_alive(world, entity) {
        world.entity_mut(entity).insert(DeathFlag);
    }
}

/// It may have gone with an ancestor already.
fn despawn(world: &mut World, entity: Entity) {
    match Mode::of(world) {
        _ if is_gone(world, entity) => {}
        Mode { preview: true, .. } => {
            // A restore would not enable a child that has no physics.
            for entity in with_descendants(world, vec![entity]) {
                let entity = world.get_entity_mut(entity).ok().filter(EntityWorldMut::contains::<Tracked>);
                entity.into_iter().for_each(|mut entity| _ = entity.insert_if_new(Disabled));
            }
        }
        Mode { grave: Some(grave), .. } => (grave.bury)(world, entity, Vec::new()),
        _ => _ = world.try_despawn(entity),
    }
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
        self.doomed.drain(..).for_each(|(_, entity)| flag(world, entity));
    }
}
