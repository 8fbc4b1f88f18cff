//! The record of the last steps. `time` fills it and rewinds to it.

use std::collections::VecDeque;

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use crate::{VerletSnapshot, bridge::Laps};

/// The allocator takes up to about a byte for this many.
const BYTES_PER_OVERHEAD: usize = 8;

/// The ghost stays this long after the new run has passed its end, in seconds.
const LINGER: f64 = 3.0;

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
    pub(super) mark: Option<f64>,
    pub(super) ghost: Ghost,
    /// From the id of an entity that was despawned, to the one that it came back under.
    pub(super) aliases: EntityHashMap<Entity>,
    pub(super) was_paused: bool,
    pub(super) is_deferring: bool,
}

pub(super) struct Frame {
    pub snapshot: VerletSnapshot,
    /// In simulated seconds.
    pub time: f64,
    /// The history's, at that time.
    pub serial: u64,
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

    pub(super) fn push(&mut self, snapshot: VerletSnapshot, time: f64, serial: u64) {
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

/// The paths that bodies took before the last rewind.
#[derive(Default)]
pub(super) struct Ghost {
    pub times: Vec<f64>,
    /// By the id that each had when it was built.
    pub paths: EntityHashMap<Path>,
}

#[derive(Default)]
pub(super) struct Path {
    /// The index of the first pose's time.
    pub start: usize,
    pub poses: Vec<Isometry2d>,
}

impl Ghost {
    pub fn pose_at(&self, path: &Path, time: f64) -> Option<Isometry2d> {
        let index = self.times.partition_point(|&other| other < time - 1e-6);
        path.poses.get(index.checked_sub(path.start)?).copied()
    }

    pub(super) fn expire(&mut self, now: f64) {
        if self.times.last().is_some_and(|&end| now > end + LINGER) {
            *self = Self::default();
        }
    }
}
