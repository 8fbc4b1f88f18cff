//! Tells ahead of a step what the engine would refuse.

use bevy::prelude::*;

use super::{bodies::read_body, colliders::read_colliders, links::check_values};
use crate::{
    bridge::{
        schedule::{ActiveSettings, mended},
        store::Store,
    },
    components::VerletSettings,
    validation::Fault,
};

/// Why `entity` would be left out of the physics.
pub(crate) fn flaw_in(world: &World, entity: Entity) -> Option<String> {
    let entity = world.get_entity(entity).ok()?;
    let store = world.get_resource::<Store>()?;
    world.get_resource::<ActiveSettings>()?;
    let check = || -> Result<(), Fault> {
        let body = read_body(world, store, entity)?;
        read_colliders(world, store, (entity, 0), body.as_ref())?;
        #[cfg(feature = "fluids")]
        super::fluids::check_fluid(entity)?;
        check_values(entity)
    };
    check().err().map(|fault| fault.to_string())
}

pub(crate) fn flaw_in_settings(settings: &VerletSettings) -> Option<String> {
    mended(settings).1.first().map(Fault::to_string)
}

/// A world that is just enough for [`flaw_in`].
pub(crate) fn dry_run_world() -> World {
    let mut world = World::new();
    world.init_resource::<Store>();
    world.init_resource::<ActiveSettings>();
    world
}
