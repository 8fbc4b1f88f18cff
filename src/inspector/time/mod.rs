//! The timeline: recording, rewinding and running on from there.

mod archive;
pub(super) mod clock;
pub(super) mod forecast;
pub(super) mod ghost;
pub(super) mod stand_in;

use std::collections::VecDeque;

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{
    Inspector,
    history::{self, History},
};
use crate::{
    VerletSnapshot,
    bridge::{
        Laps, Stopwatch, Weighed, defer_despawns, finish_deferred_despawns, is_netcode_in_charge, step_seconds,
        total_energies,
    },
};
use archive::Archive;
use ghost::Ghost;

/// The allocator takes up to about a byte for this many.
const BYTES_PER_OVERHEAD: usize = 8;

/// The inspector's record of the last steps, as [`VerletSnapshot`]s.
#[derive(Resource)]
pub struct Timeline {
    /// Whether steps are recorded, visible or not. On by default. Turning it off frees the record. Nothing is
    /// recorded under `VerletGgrsPlugin`.
    pub recording: bool,
    /// The most that it keeps; 10 by default.
    pub max_seconds: f32,
    /// The most memory that it takes; 256 MB by default. The heaps of a game's own components are not counted.
    pub max_bytes: usize,
    pub(super) frames: VecDeque<Frame>,
    /// These are small, so they reach back `max_seconds` in any scene.
    pub(super) readings: VecDeque<Reading>,
    /// The frame that the world was rewound to, until it runs again.
    pub(super) cursor: Option<usize>,
    /// The time at which it last ran on from a rewind.
    mark: Option<f64>,
    pub(super) ghost: Ghost,
    /// From the id of an entity that was despawned, to the one that it came back under.
    aliases: EntityHashMap<Entity>,
    was_paused: bool,
    is_deferring: bool,
}

pub(super) struct Frame {
    pub snapshot: VerletSnapshot,
    /// In simulated seconds.
    pub time: f64,
    /// The history's, at that time.
    serial: u64,
    /// What it does not share with the frame before.
    bytes: usize,
}

pub(super) struct Reading {
    pub time: f64,
    /// Kinetic and potential.
    pub energies: [f32; 2],
    pub laps: Laps,
}

impl Default for Timeline {
    fn default() -> Self {
        Self {
            recording: true,
            max_seconds: 10.0,
            max_bytes: 256_000_000,
            frames: default(),
            readings: default(),
            cursor: None,
            mark: None,
            ghost: default(),
            aliases: default(),
            was_paused: false,
            is_deferring: false,
        }
    }
}

impl Timeline {
    /// How far back it reaches.
    pub fn seconds(&self) -> f32 {
        self.frames.front().map_or(0.0, |first| self.end() - first.time) as f32
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.frames.iter().map(|frame| frame.bytes).sum()
    }

    /// Forgets all that it has, as a game may want to when it loads a level. The world stays as it is.
    pub fn clear(&mut self) {
        (self.frames, self.readings, self.cursor, self.mark, self.ghost) = default();
    }

    pub(super) fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    /// The time of the last frame.
    pub(super) fn end(&self) -> f64 {
        self.frames.back().map_or(0.0, |last| last.time)
    }

    /// The time that the world is at.
    pub(super) fn now(&self) -> f64 {
        self.cursor.map_or(self.end(), |cursor| self.frames[cursor].time)
    }

    pub(super) fn frame_nearest(&self, time: f64) -> Option<usize> {
        let off = |&index: &usize| (self.frames[index].time - time).abs();
        (0..self.frames.len()).min_by(|a, b| off(a).total_cmp(&off(b)))
    }

    pub(super) fn current_id(&self, entity: Entity) -> Entity {
        // An id is never used twice, so this ends.
        core::iter::successors(Some(entity), |entity| self.aliases.get(entity).copied()).last().unwrap_or(entity)
    }

    fn push(&mut self, snapshot: VerletSnapshot, time: f64, serial: u64) {
        let bytes = with_overhead(snapshot.bytes_beside(self.frames.back().map(|last| &last.snapshot)));
        self.frames.push_back(Frame { snapshot, time, serial, bytes });
        let mut bytes = self.bytes();
        let oldest = time - f64::from(self.max_seconds);
        // The oldest frame is the last that is not after that time.
        while self.frames.get(1).is_some_and(|second| second.time <= oldest || bytes > self.max_bytes) {
            bytes -= self.frames.pop_front().map_or(0, |first| first.bytes) + self.frames[0].bytes;
            self.frames[0].bytes = with_overhead(self.frames[0].snapshot.bytes_beside(None));
            bytes += self.frames[0].bytes;
        }
        self.readings.drain(..self.readings.partition_point(|reading| reading.time < oldest));
    }
}

fn with_overhead(bytes: usize) -> usize {
    bytes + bytes / BYTES_PER_OVERHEAD
}

pub(super) fn install(app: &mut App) {
    app.init_resource::<clock::Clock>().init_resource::<Archive>().init_resource::<forecast::Forecast>();
    app.init_resource::<stand_in::StandIns>();
    // A step may be in a fixed tick, or once in a frame.
    app.add_systems(First, before_steps.run_if(has_work).before(bevy::time::TimeSystems));
    app.add_systems(FixedFirst, before_steps.run_if(|timeline: Res<Timeline>| timeline.was_paused));
    app.add_systems(FixedLast, after_steps.run_if(has_work)).add_systems(Last, after_steps.run_if(has_work));
    app.add_observer(archive::keep);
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

fn after_steps(world: &mut World, bodies: &mut QueryState<Weighed>) {
    let timeline = world.resource::<Timeline>();
    let steps = clock::steps(world);
    let here = timeline.cursor.map_or(timeline.frames.back(), |cursor| timeline.frames.get(cursor));
    let known = here.map(|frame| frame.snapshot.stats().steps);
    if !timeline.recording || is_netcode_in_charge(world) {
        if known.is_some() || timeline.is_deferring {
            world.resource_mut::<Timeline>().clear();
            run_on(world);
        }
    } else if known != Some(steps) {
        run_on(world);
        record(world, bodies, known.map_or(0, |known| steps.saturating_sub(known).max(1)));
    }
    clock::stop_if_due(world);
}

fn record(world: &mut World, bodies: &mut QueryState<Weighed>, steps_taken: u64) {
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
    if world.resource::<Timeline>().cursor.is_none() {
        run_on(world);
        retake_last(world);
        ghost::summon(world);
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
    clock::set_paused(world, false);
}
