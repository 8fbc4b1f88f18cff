//! Fills in `ForceHistory`.

use bevy::prelude::*;

use crate::{
    bridge::{schedule::StepProgress, store::Store},
    components::{ComputedMass, Drag, ForceHistory, ForceRecord, Tracked},
    engine::{BodyId, BodyKind, Step},
};

pub(super) type Histories = (&'static Tracked, &'static ComputedMass, Option<&'static Drag>, &'static mut ForceHistory);

pub(crate) type Watched = QueryState<&'static Tracked, With<ForceHistory>>;

pub(crate) fn watch_contacts(world: &World, store: &mut Store, watched: &mut Watched) {
    for slot in watched.iter(world).filter_map(|tracked| tracked.body) {
        store.engine.body_mut(BodyId(slot)).watch_contacts();
    }
}

pub(super) fn record_forces(world: &mut World, store: &Store, histories: &mut QueryState<Histories>, step: &Step) {
    let serial: u64 = world.resource::<StepProgress>().serial;
    for (tracked, mass, drag, mut history) in histories.iter_mut(world) {
        let Some(id) = tracked.body.map(BodyId) else { continue };
        let kick =
            store.bodies.meta(id).map(|meta| meta.last_kick).filter(|&(when, _)| when == serial).unwrap_or_default().1;
        let body = store.engine.body(id);
        let mass = if body.kind() == BodyKind::Kinematic { 0.0 } else { mass.mass };
        let [gravity, acceleration, applied] = body.pulls().map(|pull| pull * mass);
        let asleep = store.engine.is_asleep(id);
        history.record(ForceRecord {
            gravity,
            acceleration,
            applied: applied + kick * (mass / step.seconds),
            drag: body.stride() * (-mass * drag.map_or(0.0, |drag| drag.0) / step.seconds),
            contacts: if asleep { -(gravity + acceleration) } else { body.contact_kick() * (mass / step.seconds) },
        });
    }
}
