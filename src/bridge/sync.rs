//! Brings the engine into line with entities that may have changed.
//!
//! An entity is read whole, so it does not matter what changed or in which order. Reading one that
//! has not changed does nothing.

use bevy::{ecs::entity::EntityHashSet, prelude::*};

use super::{
    changes::is_disabled,
    fault::{Fault, describe},
    frame,
    link::{Link, Part, Rig},
    reading::{BodyReading, CollidersReading, HEAVIEST, LIGHTEST, ancestors, read_body, read_colliders},
    sides::Side,
    simulation::{Record, SHAPE_KINDS, Simulation},
};
use crate::{
    components::{ComputedMass, PriorPosition, Request, Tracked},
    engine::{BodyId, ColliderSpec, Kind},
    geometry::{
        MassProperties, Shape,
        math::{clamp, max},
    },
};

/// A body with no collider turns like a disc of this radius, in metres.
const BARE_RADIUS: f32 = 0.5;

/// Reads `touched` and all their descendants.
pub(super) fn sync(world: &mut World, simulation: &mut Simulation, touched: Vec<Entity>) {
    let mut present = Vec::new();
    for entity in with_descendants(world, touched) {
        let enabled = world.get_entity(entity).ok().filter(|&entity| !is_disabled(world, entity));
        let rank = enabled.and_then(|entity| Some((ancestors(world, entity).count(), entity.get::<Tracked>()?.key)));
        let key = rank.map(|(_, key)| key);
        if simulation.records.get(&entity).is_some_and(|record| Some(record.key) != key) {
            simulation.release(world, entity);
        }
        match rank {
            Some(rank) => present.push((rank, entity)),
            None => drop(simulation.faults.remove(&entity)),
        }
    }
    // Frees slots first, so that a scene that replaces another takes its memory.
    simulation.engine.purge();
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

pub(super) fn with_descendants(world: &World, mut entities: Vec<Entity>) -> Vec<Entity> {
    let mut seen = EntityHashSet::default();
    entities.retain(|&entity| seen.insert(entity));
    let mut next = 0;
    while let Some(&entity) = entities.get(next) {
        entities.extend(world.get::<Children>(entity).into_iter().flatten().filter(|&&child| seen.insert(child)));
        next += 1;
    }
    entities
}

fn fence_off(world: &mut World, simulation: &mut Simulation, entity: Entity, fault: Fault) {
    simulation.release(world, entity);
    if !simulation.faults.insert(entity, fault).is_some_and(|known| known.has_same_cause(&fault)) {
        warn!("{}: {fault}. The entity is left out of the physics until it is.", describe(world, entity));
    }
}

fn sync_entity(world: &mut World, simulation: &mut Simulation, entity: Entity, key: u64) -> Result<(), Fault> {
    let body = read_body(world, simulation, world.entity(entity))?;
    let colliders = read_colliders(world, simulation, world.entity(entity), body.as_ref())?;
    if body.is_none() && colliders.is_none() {
        simulation.release(world, entity);
        return Ok(());
    }
    simulation.records.entry(entity).or_insert(Record { key, ..default() });
    match body {
        Some(body) => sync_body(world, simulation, entity, &body),
        None => simulation.release_body(world, entity),
    }
    match colliders {
        Some(colliders) => sync_colliders(simulation, entity, key, &colliders),
        None => simulation.release_colliders(entity),
    }
    Ok(())
}

fn sync_body(world: &mut World, simulation: &mut Simulation, entity: Entity, reading: &BodyReading) {
    let known = simulation.body_of(entity);
    let id = known.unwrap_or_else(|| add_body(world, simulation, entity));
    let (link, body) = simulation.linked_body(id);
    let (transform, old_mount) = (&reading.transform, link.mount.as_deref().copied());
    (link.scale, link.flipped) = (transform.scale.xy(), frame::is_flipped(transform.rotation));

    // Under another parent the old pose means nothing, so there is no edit to tell from it.
    let is_fresh = known.is_none() || old_mount.map(|old| old.parent) != reading.mount.map(|new| new.parent);
    if is_fresh {
        (link.translation, link.rotation) = (transform.translation.xy(), transform.rotation);
    }
    if is_fresh || old_mount.map(|old| (old.anchor, old.between)) != reading.mount.map(|new| (new.anchor, new.between))
    {
        link.mount = reading.mount.map(Box::new);
        link.reseat(body, if is_fresh { reading.edited_parent } else { link.parent_frame() });
        if let Some(mut prior) = world.get_mut::<PriorPosition>(entity).filter(|prior| prior.request != Request::Point)
        {
            prior.point = body.position - if known.is_some() { body.stride() } else { prior.velocity * prior.step };
        }
    }

    if reading.mount.is_some_and(|mount| mount.anchor.is_some()) {
        simulation.nested.insert(id);
    } else {
        simulation.nested.remove(&id);
    }
    if let Some(rig) = simulation.rig(id) {
        rig.build = reading.build;
    }
    if let Some(mut tracked) = world.get_mut::<Tracked>(entity) {
        tracked.set_changed();
    }
    simulation.unweighed.push(id);
}

fn add_body(world: &mut World, simulation: &mut Simulation, entity: Entity) -> BodyId {
    let id = simulation.engine.add_body();
    let slot = id.0 as usize;
    if simulation.links.len() <= slot {
        simulation.links.resize(slot + 1, Link::default());
        simulation.rigs.resize(slot + 1, None);
    }
    simulation.links[slot] = Link::default();
    simulation.rigs[slot] = Some(Rig {
        entity,
        build: default(),
        parts: default(),
        capped_edits: 0,
        had_bad_push: false,
        last_kick: default(),
    });
    simulation.records.entry(entity).and_modify(|record| record.body = Some(id));
    if let Some(mut tracked) = world.get_mut::<Tracked>(entity) {
        tracked.body = Some(id.0);
    }
    id
}

fn sync_colliders(simulation: &mut Simulation, entity: Entity, key: u64, reading: &CollidersReading) {
    let owner = reading.owner.and_then(|owner| simulation.body_of(owner)).unwrap_or(BodyId::WORLD);
    if simulation.records.get(&entity).is_some_and(|record| record.owner != owner) {
        simulation.release_colliders(entity);
    }
    let (engine, record) = (&mut simulation.engine, simulation.records.entry(entity).or_default());
    record.owner = owner;
    for ((slot, spec), kind) in record.colliders.iter_mut().zip(reading.specs).zip(0..) {
        let side =
            Side { body: reading.owner.unwrap_or(entity), collider: entity, order: key * SHAPE_KINDS as u64 + kind };
        match (*slot, spec.map(|spec| ColliderSpec { body: owner, label: side.into(), ..spec })) {
            (Some(id), Some(spec)) => engine.change_collider(id, spec),
            (None, Some(spec)) => *slot = Some(engine.add_collider(spec)),
            (_, None) => slot.take().into_iter().for_each(|id| engine.remove_collider(id)),
        }
    }
    if let Some(rig) = simulation.rig(owner) {
        let is_sensor = reading.specs.iter().flatten().any(|spec| spec.roles.sensor);
        let part = Part { entity, key, mass: reading.mass, is_sensor, radius: reading.radius };
        match rig.parts.binary_search_by_key(&key, |part| part.key) {
            Ok(index) => rig.parts[index] = part,
            Err(index) => rig.parts.insert(index, part),
        }
        simulation.unweighed.push(owner);
    }
}

fn weigh(world: &mut World, simulation: &mut Simulation, id: BodyId) {
    let disc = Shape::Circle { radius: BARE_RADIUS * simulation.settings.units_per_meter };
    let Some(Rig { entity, build, parts, .. }) = simulation.rig(id) else { return };
    let bare = MassProperties { mass: 1.0, center: Vec2::ZERO, unit_inertia: disc.unit_inertia() };
    let natural = parts
        .iter()
        .filter(|part| !part.is_sensor)
        .map(|part| part.mass)
        .reduce(MassProperties::joined)
        .unwrap_or(bare);
    let (mass, center) = (build.mass.unwrap_or(natural.mass), build.center.unwrap_or(natural.center));
    // A kinematic body must end up where its `Transform` says, so it turns about its origin.
    let center = if build.control.kind == Kind::Kinematic { Vec2::ZERO } else { center };
    let unit_inertia = natural.unit_inertia + center.distance_squared(natural.center);
    let reach = parts.iter().map(|part| part.mass.center.distance(center) + part.radius).fold(0.0, max);

    if let Some(mut computed) = world.get_mut::<ComputedMass>(*entity) {
        computed.set_if_neq(ComputedMass { mass, inertia: mass * unit_inertia, center });
    }
    let control = build.control;
    let usable =
        MassProperties { mass: clamp(mass, LIGHTEST, HEAVIEST), center, unit_inertia: max(unit_inertia, LIGHTEST) };
    if simulation.engine.body_mut(id).configure(usable, reach, control) {
        simulation.engine.rouse(id);
    }
}
