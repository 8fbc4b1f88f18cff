//! Takes in the settings at the start of a step.

use bevy::prelude::*;

use super::inputs::SleeperInputs;
use crate::{
    bridge::{
        schedule::{ActiveSettings, mended},
        store::Store,
    },
    components::VerletSettings,
};

/// Returns the entities that must be read again for them. If the resource was removed, the last settings go on.
pub(crate) fn read_settings(world: &mut World) -> Vec<Entity> {
    let Some((settings, faults)) = world.get_resource().map(mended) else { return Vec::new() };
    let old: ActiveSettings = core::mem::replace(
        &mut *world.resource_mut(),
        ActiveSettings { values: settings.clone(), faults: faults.clone() },
    );
    for fault in faults.iter().filter(|fault| !old.faults.iter().any(|known| known.has_same_cause(fault))) {
        warn!("VerletSettings: {fault}. The default is used until it is.");
    }
    world.resource_mut::<SleeperInputs>().are_read &= settings == old.values;
    let mut store: Mut<Store> = world.resource_mut();
    *store.engine.level = Some(settings.max_vector_level.resolve());
    if changes_the_physics(&old.values, &settings) {
        store.engine.wake_all();
    }
    if settings.units_per_meter == old.values.units_per_meter { Vec::new() } else { store.entities().collect() }
}

/// Gravity is left out: a change to it wakes just the bodies that feel it.
fn changes_the_physics(old: &VerletSettings, new: &VerletSettings) -> bool {
    let key = |it: &VerletSettings| {
        (it.units_per_meter, it.substep_hz, it.max_speed, it.push_out_speed, it.sleeping, it.bounds)
    };
    key(old) != key(new)
}
