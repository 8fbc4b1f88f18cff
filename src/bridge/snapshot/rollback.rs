//! What a rollback session needs around each of its frames.

use bevy::prelude::*;

use super::resources::reset_saved;
use crate::{
    bridge::{
        events::{HeldMessages, TouchHistory},
        read::{Changes, PausedEdits, SleeperInputs},
        schedule::{DespawnPolicy, Mode, StepClock, is_paused},
        store::Store,
    },
    components::{Tracked, VerletStats},
};

pub(crate) fn join_netcode(world: &mut World, despawn_policy: DespawnPolicy) {
    let mut mode = world.get_resource_or_init::<Mode>();
    mode.holds_messages = true;
    mode.despawn_policy = Some(despawn_policy);
    world.get_resource_or_init::<TouchHistory>().rewinds_readers = false;
}

/// Forgets all that components don't say, since each peer has had another past.
pub(crate) fn start_afresh(world: &mut World) {
    let tracked: Vec<Entity> = world.iter_entities().filter(EntityRef::contains::<Tracked>).map(|it| it.id()).collect();
    for &entity in &tracked {
        if let Some(mut tracked) = world.get_mut::<Tracked>(entity) {
            tracked.body = None;
        }
    }
    let log_all: bool = *world.resource::<Store>().engine.touches.log_all;
    let mut history: TouchHistory = core::mem::take(&mut world.resource_mut());
    reset_saved(world);
    history.start_afresh();
    *world.resource_mut() = history;
    *world.resource_mut() = Store::default();
    *world.resource_mut::<Store>().engine.touches.log_all = log_all;
    *world.resource_mut() = SleeperInputs::default();
    world.insert_resource(VerletStats::default());
    world.resource_mut::<Changes>().touched = tracked;
}

/// Readers of messages can't be rewound. They all read the last frame's now, before the step or after it.
pub(crate) fn begin_frame(world: &mut World) {
    world.resource_mut::<TouchHistory>().rewinds_readers = true;
    for message in core::mem::take(&mut world.resource_mut::<HeldMessages>().messages) {
        message.deliver(world);
    }
}

/// It leaves nothing to the systems that run between frames, since a replay has none of those.
pub(crate) fn end_frame(world: &mut World, mut edits: Local<PausedEdits>) {
    let is_paused = is_paused(world);
    world.resource_mut::<TouchHistory>().rewinds_readers = false;
    world.resource_mut::<StepClock>().was_paused |= is_paused;
    edits.absorb(world);
}
