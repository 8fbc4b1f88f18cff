//! The systems of a step, in order.
//!
//! They are exclusive. They read any entity whole with no long list of queries, and they leave the task pool free for the
//! step's helpers.

use bevy::prelude::*;

use super::{
    events::run_hooks,
    read::{
        Changes, Flagged, InputQueries, LeftOut, SleeperInputs, place_in_roots, read_settings, report_unknown_ends,
        sync_links, take_inputs,
    },
    schedule::{Lap, Phase, StepClock, begin_step, current_step, start_overrun_watch, warn_of_overruns},
    store::{Store, with_store},
    write::{ResultWriter, Watched, despawn_the_dead, watch_contacts},
};
use crate::{engine::CROWD_SIZE, validation::describe};

pub(crate) fn prepare(world: &mut World, mut flagged: Local<Flagged>) {
    let lap = Lap::start(world, Phase::Prepare);
    start_overrun_watch(world);
    report_unknown_ends(world);
    place_in_roots(world);
    let mut changes = Changes::take(world);
    changes.touched.extend(read_settings(world));
    // Nothing announces that a bad value has been mended, so those entities are read each time.
    changes.touched.extend(world.resource::<LeftOut>().faults.keys());
    with_store(world, |world, store| {
        begin_step(world);
        changes.apply(world, store);
        flagged.release(world, store);
        sync_links(world, store);
        #[cfg(feature = "fluids")]
        super::read::sync_fluids(world, store);
    });
    lap.finish(world);
}

pub(crate) fn integrate(world: &mut World, mut queries: Local<InputQueries>) {
    let lap = Lap::start(world, Phase::Integrate);
    with_store(world, |world, store| {
        let &StepClock { step, was_paused, .. } = world.resource();
        // A step of no length leaves edits for the next one.
        if step.is_some() || was_paused {
            take_inputs(world, store, &mut queries, step);
        }
        world.resource_mut::<SleeperInputs>().are_read = step.is_some();
    });
    lap.finish(world);
}

pub(crate) fn collide(world: &mut World) {
    let lap = Lap::start(world, Phase::Collide);
    if let Some(step) = current_step(world) {
        let Store { engine, worker_pool, .. } = world.resource_mut::<Store>().into_inner();
        if let Some(member) = worker_pool.assemble(engine.threads(&step), |workers| engine.collide(&step, workers)) {
            report_crowd(world, member.collider);
        }
        run_hooks(world, &step);
    }
    lap.finish(world);
}

pub(crate) fn solve(world: &mut World, mut flagged: Local<Flagged>, watched: &mut Watched) {
    let lap = Lap::start(world, Phase::Solve);
    with_store(world, |world, store| {
        flagged.release(world, store);
        watch_contacts(world, store, watched);
        if let Some(step) = current_step(world) {
            store.worker_pool.assemble(store.engine.threads(&step), |workers| store.engine.solve(&step, workers));
        }
    });
    lap.finish(world);
}

pub(crate) fn write_back(world: &mut World, mut writer: Local<ResultWriter>) {
    let lap = Lap::start(world, Phase::Writeback);
    writer.write(world);
    lap.finish(world);
}

pub(crate) fn despawn_flagged(world: &mut World, mut flagged: Local<Flagged>) {
    let lap = Lap::start(world, Phase::Despawn);
    despawn_the_dead(world, &mut flagged);
    warn_of_overruns(world);
    lap.finish(world);
}

pub(super) fn report_crowd(world: &World, member: Entity) {
    warn!(
        "{}: over {CROWD_SIZE} other colliders lie on top of it. They pass through other bodies until there is room. \
         Spread them out, or keep them apart with CollisionLayers.",
        describe(world, member)
    );
}
