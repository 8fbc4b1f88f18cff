//! Turns what `Forces` was given into accelerations, and fills in `ForceHistory`.

use bevy::prelude::*;

use super::{
    fault::{Fault, finite, finite_vector},
    simulation::Simulation,
};
use crate::{
    components::{ComputedMass, Drag, ForceHistory, ForceRecord, Forces, Tracked},
    engine::{Body, BodyId, Kind, Step},
};

#[derive(Default)]
pub(super) struct Effect {
    /// `None` if no force was applied.
    pub acceleration: Option<Vec3>,
    pub kick: Vec3,
    /// What was wrong with a push that was left out.
    pub fault: Option<Fault>,
}

pub(super) fn drain(forces: &mut Forces, body: &Body) -> Effect {
    let mut effect = Effect::default();
    forces.is_quiet = false;
    for push in forces.pushes.drain(..) {
        let arm = push.point.map_or(Vec2::ZERO, |point| point - body.center_of_mass());
        let change = push.vector.extend(push.torque + arm.perp_dot(push.vector)) * body.lightness;
        let subject = if push.is_impulse {
            "an impulse given to Forces, over its mass,"
        } else {
            "a force given to Forces, over its mass,"
        };
        match finite(subject, change.z).and(finite_vector(subject, change.xy())) {
            Err(fault) => effect.fault = Some(fault),
            Ok(_) if push.is_impulse => effect.kick += change,
            Ok(_) => *effect.acceleration.get_or_insert_default() += change,
        }
    }
    effect
}

pub(super) type Histories = (&'static Tracked, &'static ComputedMass, Option<&'static Drag>, &'static mut ForceHistory);

pub(super) type Watched = QueryState<&'static Tracked, With<ForceHistory>>;

pub(super) fn watch_contacts(world: &World, simulation: &mut Simulation, watched: &mut Watched) {
    for slot in watched.iter(world).filter_map(|tracked| tracked.body) {
        simulation.engine.body_mut(BodyId(slot)).watch_contacts();
    }
}

pub(super) fn record(world: &mut World, simulation: &Simulation, histories: &mut QueryState<Histories>, step: &Step) {
    for (tracked, mass, drag, mut history) in histories.iter_mut(world) {
        let Some(id) = tracked.body.map(BodyId) else { continue };
        let kick = simulation
            .rig(id)
            .map(|rig| rig.last_kick)
            .filter(|&(when, _)| when == simulation.serial)
            .unwrap_or_default()
            .1;
        let body = simulation.engine.body(id);
        let mass = if body.kind() == Kind::Kinematic { 0.0 } else { mass.mass };
        let [gravity, acceleration, applied] = body.pulls().map(|pull| pull * mass);
        let asleep = simulation.engine.is_asleep(id);
        history.record(ForceRecord {
            gravity,
            acceleration,
            applied: applied + kick * (mass / step.seconds),
            drag: body.stride() * (-mass * drag.map_or(0.0, |drag| drag.0) / step.seconds),
            contacts: if asleep { -(gravity + acceleration) } else { body.contact_kick() * (mass / step.seconds) },
        });
    }
}
