//! What a rollback session needs around each of its frames.

use bevy::prelude::*;

use super::{
    changes::Changes,
    integrate::PausedEdits,
    mode::{Grave, Mode},
    settings::is_paused,
    simulation::Simulation,
};
use crate::components::{Tracked, VerletStats};

pub(crate) fn join_netcode(world: &mut World, grave: Grave) {
    let mut mode = world.get_resource_or_init::<Mode>();
    (mode.holds_messages, mode.grave) = (true, Some(grave));
    world.get_resource_or_init::<Simulation>().history.rewinds_readers = false;
}

/// Forgets all that components don't say, since each peer has had another past.
pub(crate) fn start_afresh(world: &mut World) {
    let tracked: Vec<Entity> = world.iter_entities().filter(EntityRef::contains::<Tracked>).map(|it| it.id()).collect();
    for &entity in &tracked {
        world.get_mut::<Tracked>(entity).into_iter().for_each(|mut tracked| tracked.body = None);
    }
    *world.resource_mut::<Changes>() = Changes { touched: tracked, ..default() };
    world.insert_resource(VerletStats::default());
    let simulation = world.resource_mut::<Simulation>().into_inner();
    let old = core::mem::take(simulation);
    (simulation.history, simulation.engine.touches.log_all) = (old.history, old.engine.touches.log_all);
    simulation.history.start_afresh();
}

/// Readers of messages can't be rewound. They all read the last frame's now, before the step or after it.
pub(crate) fn begin_frame(world: &mut World) {
    let simulation = world.resource_mut::<Simulation>().into_inner();
    simulation.history.rewinds_readers = true;
    core::mem::take(&mut simulation.held_letters).into_iter().for_each(|letter| letter.deliver(world));
}

/// It leaves nothing to the systems that run between frames, since a replay has none of those.
pub(crate) fn end_frame(world: &mut World, mut edits: Local<PausedEdits>) {
    let is_paused = is_paused(world);
    let simulation = world.resource_mut::<Simulation>().into_inner();
    simulation.history.rewinds_readers = false;
    simulation.was_paused |= is_paused;
    edits.absorb(world);
}
