//! Brings the engine into line with entities that may have changed.
//!
//! An entity is read whole, so it does not matter what changed or in which order. Reading one that
//! has not changed does nothing.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    binding::{Binding, Rig},
    colliders::{CollidersReading, read_colliders},
    fault::{Fault, describe},
    frame,
    reading::{BodyReading, read_body},
    simulation::{Record, Simulation},
    tiles::sync_map,
    weighing::weigh,
};
use crate::{
    components::{PriorPosition, Request, Tracked, has_collider},
    engine::{BodyId, ColliderSpec},
    hierarchy::{ancestors, is_disabled, with_descendants},
};

/// Reads `touched` and all their descendants.
pub(super) fn sync(world: &mut World, simulation: &mut Simulation, touched: Vec<Entity>) {
    let (mut present, mut arrivals) = (Vec::new(), Arrivals::default());
    for entity in with_descendants(world, touched) {
        simulation.ties.touch(world, entity);
        let enabled = world.get_entity(entity).ok().filter(|&entity| !is_disabled(world, entity));
        let rank = enabled.and_then(|entity| Some((ancestors(world, entity).count(), entity.get::<Tracked>()?.key)));
        let key = rank.map(|(_, key)| key);
        match (simulation.records.get(entity), enabled) {
            (Some(record), _) if Some(record.key) != key => simulation.release(world, entity),
            (None, Some(entity)) => arrivals.count(entity),
            _ => {}
        }
        match rank {
            Some(rank) => present.push((rank, entity)),
            None => drop(simulation.faults.remove(&entity)),
        }
    }
    // Frees slots first, so that a scene that replaces another takes its memory.
    simulation.engine.purge();
    arrivals.make_room(simulation);
    // Bodies come before the entities below them.
    present.sort_unstable();
    for ((_, key), entity) in present {
        match sync_entity(world, simulation, entity, key) {
            Ok(()) => drop(simulation.faults.remove(&entity)),
            Err(fault) => fence_off(world, simulation, entity, fault),
        }
    }
    settle(world, simulation);
}

/// A guess at what is about to join the engine.
#[derive(Default)]
struct Arrivals {
    points: usize,
    solids: usize,
    statics: usize,
}

impl Arrivals {
    fn count(&mut self, entity: EntityRef) {
        match (entity.contains::<PriorPosition>(), has_collider(entity)) {
            (true, false) => self.points += 1,
            (true, true) => self.solids += 1,
            (false, has_collider) => self.statics += usize::from(has_collider),
        }
    }

    fn make_room(&self, simulation: &mut Simulation) {
        let slots = simulation.engine.reserve(self.points + self.solids, self.solids, self.statics);
        // The static world has a slot too.
        simulation.bindings.reserve(slots + 1);
        simulation.rigs.reserve(slots + 1);
        simulation.records.reserve(self.points + self.solids + self.statics);
    }
}

/// Finishes a round of additions and removals.
pub(super) fn settle(world: &mut World, simulation: &mut Simulation) {
    simulation.engine.purge();
    let mut unweighed = core::mem::take(&mut simulation.unweighed);
    unweighed.sort_unstable();
    unweighed.dedup();
    for id in unweighed {
        weigh(world, simulation, id);
    }
}

fn fence_off(world: &mut World, simulation: &mut Simulation, entity: Entity, fault: Fault) {
    simulation.release(world, entity);
    if !simulation.faults.insert(entity, fault).is_some_and(|known| known.has_same_cause(&fault)) {
        warn!("{}: {fault}. The entity is left out of the physics until {}.", describe(world, entity), fault.cure());
    }
}

fn sync_entity(world: &mut World, simulation: &mut Simulation, entity: Entity, key: u64) -> Result<(), Fault> {
    let body = read_body(world, simulation, world.entity(entity))?;
    let colliders = read_colliders(world, simulation, (world.entity(entity), key), body.as_ref())?;
    if body.is_none() && colliders.is_none() {
        simulation.release_record(world, entity);
        return Ok(());
    }
    simulation.records.get_or_insert_with(entity, || Record { key, ..default() });
    match body {
        Some(body) => sync_body(world, simulation, entity, &body),
        None => simulation.release_body(world, entity),
    }
    match colliders {
        Some(colliders) => sync_colliders(world, simulation, (entity, key), colliders)?,
        None => simulation.release_colliders(entity),
    }
    Ok(())
}

fn sync_body(world: &mut World, simulation: &mut Simulation, entity: Entity, reading: &BodyReading) {
    let known = simulation.body_of(entity);
    let id = known.unwrap_or_else(|| add_body(world, simulation, entity));
    let (binding, body) = simulation.bound_body(id);
    let (transform, old_mount) = (&reading.transform, binding.mount.as_deref().copied());
    binding.scale = transform.scale.xy();

    // Under another parent the old pose means nothing, so there is no edit to tell from it.
    let is_fresh = known.is_none() || old_mount.map(|old| old.parent) != reading.mount.map(|new| new.parent);
    if is_fresh {
        (binding.translation, binding.rotation) = (transform.translation.xy(), transform.rotation);
    }
    if is_fresh || old_mount.map(|old| (old.anchor, old.between)) != reading.mount.map(|new| (new.anchor, new.between))
    {
        binding.mount = reading.mount.map(Arc::new);
        binding.reseat(body, if is_fresh { reading.edited_parent } else { binding.parent_frame() });
        if let Some(mut prior) = world.get_mut::<PriorPosition>(entity).filter(|prior| prior.request != Request::Point)
        {
            prior.point = body.position - if known.is_some() { body.stride() } else { prior.velocity * prior.step };
        }
        simulation.engine.index_body(id);
    }

    if reading.mount.is_some_and(|mount| mount.anchor.is_some()) {
        simulation.nested.insert(id);
    } else {
        simulation.nested.remove(&id);
    }
    if let Some(rig) = simulation.rig_mut(id) {
        (rig.build, rig.flipped) = (reading.build, frame::is_flipped(transform.rotation));
    }
    if let Some(mut tracked) = world.get_mut::<Tracked>(entity) {
        tracked.set_changed();
    }
    simulation.unweighed.push(id);
}

fn add_body(world: &mut World, simulation: &mut Simulation, entity: Entity) -> BodyId {
    let id = simulation.engine.add_body();
    let slot = id.0 as usize;
    if simulation.bindings.len() <= slot {
        simulation.bindings.resize(slot + 1, Binding::default());
        simulation.rigs.grow(slot + 1, || None);
        simulation.owners.grow(slot + 1, || 0);
    }
    (simulation.bindings[slot], *simulation.owners.edit(slot)) = (Binding::default(), entity.to_bits());
    *simulation.rigs.edit(slot) = Some(Rig {
        entity,
        build: default(),
        parts: default(),
        capped_edits: 0,
        had_bad_push: false,
        flipped: false,
        last_kick: default(),
    });
    simulation.records.get_or_insert_with(entity, default).body = Some(id);
    if let Some(mut tracked) = world.get_mut::<Tracked>(entity) {
        tracked.body = Some(id.0);
    }
    id
}

fn sync_colliders(
    world: &mut World,
    simulation: &mut Simulation,
    (entity, key): (Entity, u64),
    reading: CollidersReading,
) -> Result<(), Fault> {
    let owner = reading.owner.and_then(|owner| simulation.body_of(owner)).unwrap_or(BodyId::WORLD);
    if simulation.records.get(entity).is_some_and(|record| record.owner != owner) {
        simulation.release_colliders(entity);
    }
    let (engine, record) = (&mut simulation.engine, simulation.records.get_or_insert_with(entity, default));
    record.owner = owner;
    let mut known = core::mem::take(&mut record.colliders).into_iter().peekable();
    for spec in reading.specs {
        let (piece, spec) = (spec.label.order.piece, ColliderSpec { body: owner, ..spec });
        while let Some((_, id)) = known.next_if(|&(old, _)| old < piece) {
            engine.remove_collider(id);
        }
        let id = match known.next_if(|&(old, _)| old == piece) {
            Some((_, id)) => {
                engine.change_collider(id, spec);
                id
            }
            None => engine.add_collider(spec),
        };
        record.colliders.push((piece, id));
    }
    known.for_each(|(_, id)| engine.remove_collider(id));
    if let Some(copy) = record.map.take_if(|_| reading.map.is_none()) {
        engine.remove_map(copy.id);
    }

    if let Some(rig) = simulation.rig_mut(owner) {
        match (rig.parts.binary_search_by_key(&key, |part| part.key), reading.part) {
            (Ok(index), Some(part)) => rig.parts[index] = part,
            (Ok(index), None) => _ = rig.parts.remove(index),
            (Err(index), part) => rig.parts.insert_many(index, part),
        }
        simulation.unweighed.push(owner);
    }
    reading.map.map_or(Ok(()), |spec| sync_map(world, simulation, entity, spec))
}
