//! Brings the engine into line with entities that may have changed.
//!
//! An entity is read whole, so it does not matter what changed or in which order. Reading one that
//! has not changed does nothing.

use std::sync::Arc;

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use macro_rules_attribute::macro_rules_derive;

use super::{
    bodies::{BodyReading, read_body},
    colliders::{CollidersReading, read_colliders},
    mass::update_mass,
    terrain,
    tiles::sync_map,
};
use crate::{
    bridge::store::{EntityRecord, Store},
    components::{PriorPosition, Request, Tracked, has_collider},
    engine::{BodyId, ColliderSpec},
    geometry::frame,
    hierarchy::{ancestors, is_disabled, with_descendants},
    state::impl_value,
    validation::{Fault, describe},
};

/// The entities that have a bad value, and what was said about each.
#[derive(Resource, Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct LeftOut {
    pub faults: EntityHashMap<Fault>,
}

/// Reads `touched` and all their descendants.
pub(super) fn sync(world: &mut World, store: &mut Store, touched: Vec<Entity>) {
    let mut faults: EntityHashMap<Fault> = core::mem::take(&mut world.resource_mut::<LeftOut>().faults);
    let mut present = Vec::new();
    let mut arrivals = Arrivals::default();
    for entity in with_descendants(world, touched) {
        store.links.touch(world, entity);
        let enabled = world.get_entity(entity).ok().filter(|&entity| !is_disabled(world, entity));
        let rank = enabled.and_then(|entity| Some((ancestors(world, entity).count(), entity.get::<Tracked>()?.key)));
        let key = rank.map(|(_, key)| key);
        match (store.records.get(entity), enabled) {
            (Some(record), _) if Some(record.key) != key => store.release(world, entity),
            (None, Some(entity)) => arrivals.count(entity),
            _ => {}
        }
        match rank {
            Some(rank) => present.push((rank, entity)),
            None => drop(faults.remove(&entity)),
        }
    }
    // Frees slots first, so that a scene that replaces another takes its memory.
    store.engine.purge();
    arrivals.make_room(store);
    // Bodies come before the entities below them.
    present.sort_unstable();
    for ((_, key), entity) in present {
        match sync_entity(world, store, entity, key) {
            Ok(()) => drop(faults.remove(&entity)),
            Err(fault) => leave_out(world, store, &mut faults, entity, fault),
        }
    }
    world.resource_mut::<LeftOut>().faults = faults;
    settle(world, store);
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

    fn make_room(&self, store: &mut Store) {
        let slots = store.engine.reserve(self.points + self.solids, self.solids, self.statics);
        store.bodies.reserve(slots);
        store.records.reserve(self.points + self.solids + self.statics);
    }
}

/// Finishes a round of additions and removals.
pub(super) fn settle(world: &mut World, store: &mut Store) {
    store.engine.purge();
    let mut stale_masses = core::mem::take(&mut store.bodies.stale_masses);
    stale_masses.sort_unstable();
    stale_masses.dedup();
    for id in stale_masses {
        update_mass(world, store, id);
    }
}

fn leave_out(world: &mut World, store: &mut Store, faults: &mut EntityHashMap<Fault>, entity: Entity, fault: Fault) {
    store.release(world, entity);
    if !faults.insert(entity, fault).is_some_and(|known| known.has_same_cause(&fault)) {
        warn!("{}: {fault}. The entity is left out of the physics until {}.", describe(world, entity), fault.cure());
    }
}

fn sync_entity(world: &mut World, store: &mut Store, entity: Entity, key: u64) -> Result<(), Fault> {
    let body = read_body(world, store, world.entity(entity))?;
    let colliders = read_colliders(world, store, (world.entity(entity), key), body.as_ref())?;
    if body.is_none() && colliders.is_none() {
        store.release_record(world, entity);
        return Ok(());
    }
    store.records.get_or_insert_with(entity, || EntityRecord::new(key));
    match body {
        Some(body) => sync_body(world, store, entity, &body),
        None => store.release_body(world, entity),
    }
    match colliders {
        Some(colliders) => sync_colliders(world, store, (entity, key), colliders)?,
        None => store.release_colliders(entity),
    }
    Ok(())
}

fn sync_body(world: &mut World, store: &mut Store, entity: Entity, reading: &BodyReading) {
    let known = store.body_of(entity);
    let id = known.unwrap_or_else(|| store.add_body(world, entity));
    let (pose, body) = store.pose_and_body(id);
    let transform = &reading.transform;
    let old_parent = pose.parent_frame.as_deref().copied();
    pose.scale = transform.scale.xy();

    // Under another parent the old pose means nothing, so there is no edit to tell from it.
    let is_fresh = known.is_none() || old_parent.map(|old| old.parent) != reading.parent_frame.map(|new| new.parent);
    if is_fresh {
        pose.translation = transform.translation.xy();
        pose.rotation = transform.rotation;
    }
    if is_fresh
        || old_parent.map(|old| (old.anchor, old.between)) != reading.parent_frame.map(|new| (new.anchor, new.between))
    {
        pose.parent_frame = reading.parent_frame.map(Arc::new);
        pose.place_in(body, if is_fresh { reading.edited_parent } else { pose.parent_frame() });
        if let Some(mut prior) = world.get_mut::<PriorPosition>(entity).filter(|prior| prior.request != Request::Point)
        {
            prior.point = body.position - if known.is_some() { body.stride() } else { prior.velocity * prior.step };
        }
        store.engine.index_body(id);
    }

    if reading.parent_frame.is_some_and(|parent_frame| parent_frame.anchor.is_some()) {
        store.bodies.nested.insert(id);
    } else {
        store.bodies.nested.remove(&id);
    }
    if let Some(meta) = store.bodies.meta_mut(id) {
        meta.properties = reading.properties;
        meta.flipped = frame::is_flipped(transform.rotation);
    }
    if let Some(mut tracked) = world.get_mut::<Tracked>(entity) {
        tracked.set_changed();
    }
    store.bodies.stale_masses.push(id);
}

fn sync_colliders(
    world: &mut World,
    store: &mut Store,
    (entity, key): (Entity, u64),
    reading: CollidersReading,
) -> Result<(), Fault> {
    let owner = reading.owner.and_then(|owner| store.body_of(owner)).unwrap_or(BodyId::WORLD);
    if store.records.get(entity).is_some_and(|record| record.owner != owner) {
        store.release_colliders(entity);
    }
    let engine = &mut store.engine;
    let record = store.records.get_or_insert_with(entity, default);
    record.owner = owner;
    record.terrain = reading.terrain;
    if let Some(removed) = reading.removed {
        terrain::apply_edit(engine, record, &removed, reading.specs.into_iter());
        return Ok(());
    }
    let mut known = core::mem::take(&mut record.colliders).into_iter().peekable();
    for spec in reading.specs {
        let piece = spec.label.order.piece;
        let spec = ColliderSpec { body: owner, ..spec };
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
    for (_, id) in known {
        engine.remove_collider(id);
    }
    if let Some(copy) = record.map.take_if(|_| reading.map.is_none()) {
        engine.remove_map(copy.id);
    }

    if let Some(meta) = store.bodies.meta_mut(owner) {
        match (meta.parts.binary_search_by_key(&key, |part| part.key), reading.part) {
            (Ok(index), Some(part)) => meta.parts[index] = part,
            (Ok(index), None) => _ = meta.parts.remove(index),
            (Err(index), part) => meta.parts.insert_many(index, part),
        }
        store.bodies.stale_masses.push(owner);
    }
    reading.map.map_or(Ok(()), |spec| sync_map(world, store, entity, spec))
}
