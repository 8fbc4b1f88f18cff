//! What acts on fluids at the start of each step: drains, emitters and fields.

use bevy::prelude::*;

use crate::{
    bridge::{
        read::frame_of,
        schedule::current_step,
        store::{FluidRecords, SeenField, Store, entities_with, report_too_many, with_store},
    },
    components::{FieldEffect, FluidDrain, FluidEmitter},
    engine::{FieldKind, FluidField, FluidId, MAX_PARTICLES, Nozzle, Region, Step},
    geometry::Frame,
    hierarchy::ancestors,
};

/// A field that acts within the collider of `entity`.
pub(crate) struct FieldOnFluids {
    pub entity: Entity,
    pub effect: FieldEffect,
    /// All that `strength_at` depends on. A change to them wakes the fluid.
    pub values: [f32; 6],
    pub strength_at: Box<dyn Fn(Vec2) -> Vec2>,
}

/// `fields` is called only if there are fluids, and must give a fixed order.
pub(crate) fn feed_fluids(world: &mut World, fields: impl FnOnce(&mut World) -> Vec<FieldOnFluids>) {
    let Some(step) = current_step(world).filter(|_| !world.resource::<FluidRecords>().slots.is_empty()) else { return };
    let fields: Vec<FieldOnFluids> = fields(world);
    with_store(world, |world, store| {
        let mut records: FluidRecords = core::mem::take(&mut world.resource_mut());
        for entity in entities_with::<FluidDrain>(world) {
            store.engine.open_drain(entity, store.region_of(entity));
        }
        emit(world, store, &mut records, &step);
        accelerate(store, &mut records, &fields, &step);
        *world.resource_mut() = records;
    });
}

fn emit(world: &World, store: &mut Store, records: &mut FluidRecords, step: &Step) {
    let mut is_refused: bool = false;
    for (id, record) in (0..).map(FluidId).zip(&mut records.slots).filter_map(|(id, it)| Some((id, it.as_mut()?))) {
        let Some(nozzle) = nozzle_of(world, store, record.entity) else { continue };
        if let Err(excess) = store.engine.emit_fluid(id, &nozzle, &mut record.rows, step.seconds) {
            if !core::mem::replace(&mut records.is_full, true) {
                report_too_many(world, record.entity, excess, "Emitters wait until there is room.");
            }
            is_refused = true;
        }
    }
    records.is_full &= is_refused || store.engine.fluids.count() > MAX_PARTICLES / 2;
}

fn nozzle_of(world: &World, store: &Store, entity: Entity) -> Option<Nozzle> {
    let &FluidEmitter { velocity, width, lifetime } = world.get(entity)?;
    let frame: Frame = frame_of(world, entity)?;
    let mut lineage = [entity].into_iter().chain(ancestors(world, world.entity(entity)).map(|it| it.id()));
    let carried: Vec2 = lineage.find_map(|it| store.body_of(it)).map_or(Vec2::ZERO, |id| {
        let body = store.engine.body(id);
        let rates: Vec3 = body.velocity + body.last_steer();
        rates.xy() + (frame.position - body.center_of_mass()).perp() * rates.z
    });
    let velocity: Vec2 = frame.rotor.rotate(velocity * frame.scale.signum());
    Some(Nozzle { center: frame.position, width, velocity, carried, lifetime: lifetime.unwrap_or(f32::INFINITY) })
}

fn accelerate(store: &mut Store, records: &mut FluidRecords, fields: &[FieldOnFluids], step: &Step) {
    let mut seen: Vec<SeenField> = Vec::new();
    let mut acting: Vec<FluidField> = Vec::new();
    for &FieldOnFluids { entity, effect, values, ref strength_at } in fields {
        let kind: FieldKind = match effect {
            FieldEffect::Acceleration => FieldKind::Acceleration,
            FieldEffect::Force => FieldKind::Force,
            FieldEffect::Gravity => FieldKind::Gravity,
        };
        let region: Region = store.region_of(entity);
        seen.push(SeenField { kind, values, bounds: region.bounds() });
        acting.push(FluidField { region, kind, strength_at });
    }
    if seen != records.fields {
        let (new, old): (&[SeenField], &[SeenField]) = (&seen, &records.fields);
        for field in new.iter().filter(|it| !old.contains(it)).chain(old.iter().filter(|it| !new.contains(it))) {
            store.engine.fluids.disturb(|| field.bounds);
        }
        records.fields = seen;
    }
    store.engine.accelerate_fluids(&acting, step);
}
