//! Hands the engine's particles to the `FluidParticles` of their entities, and its counts to the drains.

use std::sync::Arc;

use bevy::prelude::*;

use super::{FluidRecords, Store};
use crate::{
    components::{FluidDrain, FluidParticle, FluidParticles, ParticleList},
    engine::Particle,
};

/// `clock` is the fluids'.
pub(crate) fn as_seen(particle: &Particle, clock: f64) -> FluidParticle {
    FluidParticle {
        position: particle.position.as_vec2(),
        velocity: particle.velocity,
        lifetime: (particle.expires - clock) as f32,
    }
}

/// Ends the step for the drains.
pub(crate) fn count_drained(world: &mut World, store: &mut Store) {
    for drain in store.engine.fluids.close_drains() {
        if let Some(mut counter) = world.get_mut::<FluidDrain>(drain.entity).filter(|_| drain.removed > 0) {
            counter.removed = counter.removed.saturating_add(drain.removed as u32);
        }
    }
}

pub(crate) fn publish_fluids(world: &mut World, store: &Store) {
    let Some(records) = world.get_resource_mut::<FluidRecords>().filter(|it| !it.slots.is_empty()) else { return };
    let mut records: FluidRecords = core::mem::take(records.into_inner());
    let fluids = &store.engine.fluids;
    let by_fluid = |particles: &mut dyn Iterator<Item = &Particle>| {
        let mut lists: Vec<Vec<FluidParticle>> = vec![Vec::new(); records.slots.len()];
        for particle in particles {
            lists[usize::from(particle.fluid.0)].push(as_seen(particle, fluids.clock()));
        }
        lists.into_iter()
    };
    let awake = by_fluid(&mut fluids.awake().iter());
    let mut sleeping = (records.sleep_epoch != Some(fluids.sleep_epoch())).then(|| by_fluid(&mut fluids.sleeping()));
    if sleeping.is_some() {
        (records.sleep_epoch, records.sleep_clock) = (Some(fluids.sleep_epoch()), fluids.clock());
    }
    for (record, awake) in records.slots.iter_mut().zip(awake) {
        let sleeping: Option<Vec<FluidParticle>> = sleeping.as_mut().and_then(Iterator::next);
        let Some(record) = record else { continue };
        let mut list: ParticleList = record.published.clone();
        if let Some(sleeping) = sleeping {
            record.has_mortal_sleepers = sleeping.iter().any(|particle| particle.lifetime.is_finite());
            renew(&mut list.sleeping, sleeping);
        }
        renew(&mut list.awake, awake);
        list.slept = if record.has_mortal_sleepers { (fluids.clock() - records.sleep_clock) as f32 } else { 0.0 };
        if !list.is_shared_with(&record.published) || list.slept != record.published.slept {
            // An edit that was made within the step is taken in by the next.
            let is_unedited = |it: &Mut<FluidParticles>| it.list.is_shared_with(&record.published);
            if let Some(mut particles) = world.get_mut::<FluidParticles>(record.entity).filter(is_unedited) {
                particles.list = list.clone();
            }
            record.published = list;
        }
    }
    *world.resource_mut() = records;
}

fn renew(list: &mut Arc<Vec<FluidParticle>>, mut particles: Vec<FluidParticle>) {
    if **list != particles {
        particles.shrink_to_fit();
        *list = Arc::new(particles);
    }
}
