//! Where bodies are and were, read from the engine or from a snapshot.

use bevy::prelude::*;

use crate::{
    bridge::{
        schedule::current_step,
        snapshot::VerletSnapshot,
        store::{BodyTable, Store},
    },
    components::ComputedMass,
    engine::{Body, BodyId, BodyKind, Engine},
    state::Saved,
};

/// A body at one moment, in the world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BodyState {
    pub pose: Isometry2d,
    pub velocity: Vec2,
    spin: f32,
    /// For each kg, counted from the world's origin.
    potential: f32,
}

impl BodyState {
    fn of(body: &Body) -> Self {
        let axis = body.rotor.axis();
        let is_kinematic = body.kind() == BodyKind::Kinematic;
        Self {
            pose: Isometry2d::new(body.position, Rot2 { cos: axis.x, sin: axis.y }),
            velocity: body.velocity.xy(),
            spin: body.velocity.z,
            potential: if is_kinematic { 0.0 } else { -body.pulls()[0].dot(body.center_of_mass()) },
        }
    }

    /// Kinetic, and potential in its gravity.
    pub fn energies(&self, mass: &ComputedMass) -> [f32; 2] {
        let motion = mass.mass * self.velocity.length_squared() + mass.inertia * self.spin * self.spin;
        [0.5 * motion, mass.mass * self.potential]
    }
}

/// A body's place in the engine, which it keeps for life.
#[derive(Clone, Copy)]
pub(crate) struct Slot(usize);

pub(crate) fn body_state(world: &World, entity: Entity) -> Option<(Slot, BodyState)> {
    let store = world.get_resource::<Store>()?;
    store.body_of(entity).map(|id| (Slot(id.0 as usize), BodyState::of(store.engine.body(id))))
}

pub(crate) type EnergyData = (&'static crate::components::Tracked, &'static ComputedMass);

/// As [`BodyState::energies`], for all bodies.
pub(crate) fn total_energies(world: &World, bodies: &mut QueryState<EnergyData>) -> [f32; 2] {
    let engine = &world.resource::<Store>().engine;
    let mut totals = [0.0_f64; 2];
    for (slot, mass) in bodies.iter(world).filter_map(|(tracked, mass)| Some((tracked.body?, mass))) {
        let [kinetic, potential] = BodyState::of(engine.body(BodyId(slot))).energies(mass);
        totals = [totals[0] + f64::from(kinetic), totals[1] + f64::from(potential)];
    }
    totals.map(|total| total as f32)
}

/// Of the last step, unless it was paused.
pub(crate) fn step_seconds(world: &World) -> Option<f32> {
    current_step(world).map(|step| step.seconds)
}

impl VerletSnapshot {
    /// The body in `slot`, under the id that it had then.
    pub(crate) fn body_state(&self, Slot(slot): Slot) -> Option<(Entity, BodyState)> {
        let saved: &Saved<Store> = self.store();
        Some((BodyTable::saved_entity(&saved.bodies, slot)?, BodyState::of(Engine::saved_body(&saved.engine, slot)?)))
    }

    pub(crate) fn all_body_states(&self) -> impl Iterator<Item = (Entity, BodyState)> {
        let slots = (0..).take_while(|&slot| Engine::saved_body(&self.store().engine, slot).is_some());
        slots.filter_map(|slot| self.body_state(Slot(slot)))
    }
}
