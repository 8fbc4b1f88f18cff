//! Recording, rewinding and running on from there.

mod archive;
pub(super) mod clock;
pub(super) mod forecast;
pub(super) mod ghost;
pub(super) mod input;
pub(super) mod stand_in;

use bevy::prelude::*;

use super::{
    Inspector,
    history::{self, History},
    timeline::{Frame, Reading, Timeline},
};
use crate::{
    VerletSnapshot,
    bridge::{
        EnergyData, Stopwatch, defer_despawns, finish_deferred_despawns, is_netcode_in_charge, step_seconds,
        total_energies, waits_for_ground,
    },
};
use archive::Archive;

pub(super) fn install(app: &mut App) {
    app.init_resource::<clock::Clock>().init_resource::<Archive>().init_resource::<forecast::Forecast>();
    app.init_resource::<stand_in::StandIns>();
    // A step may be in a fixed tick, or once in a frame.
    app.add_systems(First, before_steps.run_if(has_work).before(bevy::time::TimeSystems));
    app.add_systems(FixedFirst, before_steps.run_if(|timeline: Res<Timeline>| timeline.was_paused));
    app.add_systems(FixedLast, after_steps.run_if(has_work)).add_systems(Last, after_steps.run_if(has_work));
    app.add_observer(archive::keep);
    archive::register_looks(app);
    input::install(app);
}

/// A system that takes the whole world costs a frame some time even if it does nothing.
fn has_work(timeline: Res<Timeline>, clock: Res<clock::Clock>) -> bool {
    timeline.recording || !timeline.is_empty() || timeline.is_deferring || clock.is_in_use()
}

fn before_steps(world: &mut World) {
    clock::follow_the_game(world);
    let is_paused = clock::is_paused(world);
    if core::mem::replace(&mut world.resource_mut::<Timeline>().was_paused, is_paused) && !is_paused {
        run_on(world);
        // What was done during the pause belongs to the frame that it ran on from.
        retake_last(world);
    }
}

fn after_steps(world: &mut World, bodies: &mut QueryState<EnergyData>) {
    input::give_back(world);
    let timeline = world.resource::<Timeline>();
    let steps = clock::steps(world);
    let here = timeline.cursor.map_or(timeline.frames.back(), |cursor| timeline.frames.get(cursor));
    let known = here.map(|frame| frame.snapshot.stats().steps);
    if !timeline.recording || is_netcode_in_charge(world) {
        if known.is_some() || timeline.is_deferring {
            world.resource_mut::<Timeline>().clear();
            run_on(world);
        }
    } else if known != Some(steps) && !waits_for_ground(world) {
        run_on(world);
        record(world, bodies, known.map_or(0, |known| steps.saturating_sub(known).max(1)));
    }
    clock::stop_if_due(world);
}

fn record(world: &mut World, bodies: &mut QueryState<EnergyData>, steps_taken: u64) {
    let Ok(snapshot) = VerletSnapshot::capture(world) else { return };
    let serial = world.resource::<History>().serial;
    let energies = total_energies(world, bodies);
    let laps = world.get_resource::<Stopwatch>().map(|it| it.last_step).unwrap_or_default();
    let seconds = steps_taken as f64 * f64::from(step_seconds(world).unwrap_or_default());
    let timeline = world.resource_mut::<Timeline>().into_inner();
    let time = timeline.end() + seconds;
    timeline.readings.push_back(Reading { time, energies, laps });
    timeline.push(snapshot, time, serial);
    timeline.ghost.expire(time);
    let Frame { time: oldest, serial, .. } = timeline.frames[0];
    world.resource_mut::<History>().forget_until(serial);
    world.resource_mut::<Archive>().forget_until(oldest);
}

/// Gives up the frames after the cursor.
fn run_on(world: &mut World) {
    let timeline = world.resource_mut::<Timeline>().into_inner();
    if let Some(cursor) = timeline.cursor.take() {
        if cursor + 1 == timeline.frames.len() {
            timeline.ghost = default();
        } else {
            timeline.mark = Some(timeline.frames[cursor].time);
        }
        timeline.frames.truncate(cursor + 1);
        let now = timeline.end();
        timeline.readings.retain(|reading| reading.time <= now);
    }
    let is_empty = timeline.is_empty();
    if core::mem::take(&mut timeline.is_deferring) {
        finish_deferred_despawns(world);
    }
    if is_empty {
        world.resource_mut::<History>().forget_until(u64::MAX);
        *world.resource_mut() = Archive::default();
    }
}

fn retake_last(world: &mut World) {
    let last = world.resource::<Timeline>().frames.back().map(|last| last.snapshot.stats().steps);
    if last == Some(clock::steps(world))
        && let Ok(snapshot) = VerletSnapshot::capture(world)
    {
        let serial = world.resource::<History>().serial;
        let mut timeline = world.resource_mut::<Timeline>();
        let time = timeline.frames.pop_back().map_or(0.0, |last| last.time);
        timeline.push(snapshot, time, serial);
    }
}

/// Pauses, and puts the world as it was at about `time`, with the tuning that it has now.
pub(super) fn seek(world: &mut World, time: f64) {
    if world.resource::<Timeline>().is_empty() {
        return;
    }
    clock::set_paused(world, true);
    input::set_playing(world, false);
    if world.resource::<Timeline>().cursor.is_none() {
        run_on(world);
        retake_last(world);
        ghost::build(world);
        defer_despawns(world);
    }
    let timeline = world.resource_mut::<Timeline>().into_inner();
    timeline.was_paused = true;
    timeline.is_deferring = true;
    let Some(index) = timeline.frame_nearest(time).filter(|&index| timeline.cursor != Some(index)) else { return };
    timeline.cursor = Some(index);
    let snapshot = timeline.frames[index].snapshot.clone();
    let serial = timeline.frames[index].serial;
    let mut reborn: Vec<(Entity, Entity)> = Vec::new();
    for (old, new) in stand_in::restore_around_the_panel(world, &snapshot) {
        let latest = world.resource::<Timeline>().current_id(old);
        if latest != new {
            world.resource_mut::<Timeline>().aliases.insert(latest, new);
            reborn.push((latest, new));
        }
    }
    archive::hand_on(world, &reborn);
    world.resource_scope(|world, mut inspector: Mut<Inspector>| {
        for entity in inspector.selected.iter_mut() {
            *entity = world.resource::<Timeline>().current_id(*entity);
        }
    });
    history::catch_up(world, serial);
}

/// Runs again from the cursor, from where it last ran on after a rewind, or else from the oldest frame.
pub(super) fn replay(world: &mut World) {
    let timeline = world.resource::<Timeline>();
    if timeline.now() == timeline.end() {
        seek(world, timeline.mark.unwrap_or(0.0));
    }
    input::set_playing(world, true);
    clock::set_paused(world, false);
}

/// After a rewind, a step has the input that it had the first time.
pub(super) fn step(world: &mut World) {
    if world.resource::<Timeline>().cursor.is_some() {
        input::set_playing(world, true);
    }
    clock::step(world);
}
