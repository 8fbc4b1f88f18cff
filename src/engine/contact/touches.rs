//! Decides after each step which pairs touch, and reports the changes to whoever listens.

use bevy::math::{Vec2, Vec3Swizzles};
use fearless_simd::{Simd, prelude::*};
use macro_rules_attribute::macro_rules_derive;

use super::{
    graph::{Batch, ContactLane, Kernel},
    pair::{ContactPair, ContactReport},
    pairs::ContactPairs,
    swept_touches::SweptTouch,
};
use crate::{
    engine::{
        body::{BlockingImpulse, Bodies, Body, BodyId, BodyKind, BodyRows},
        collider::{ColliderId, ColliderLabel, Colliders},
        parallel::{RowCells, Workers},
        simd::{LaneSet, lanes},
        time_step::Step,
    },
    geometry::math::{clamp, max, min},
    state::{Scratch, impl_state, impl_value},
};

/// Solids touch within this gap, in metres, and part again beyond the second. The difference keeps
/// a resting pair from starting and ending on alternate steps.
const TOUCHING_GAP: f32 = 0.001;
const PARTED_GAP: f32 = 0.005;

/// Solids that close faster than this, in m/s, touch only once they hit, so that the start of the
/// touch has the impulse.
const GENTLE_APPROACH: f32 = 0.1;

#[derive(Clone, Copy, Debug)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct TouchChange {
    pub labels: [ColliderLabel; 2],
    pub report: ContactReport,
    pub touching: bool,
    /// How far into the step a touch began.
    pub(super) seconds: f32,
    /// False if all that changed is that the touch is now wanted.
    pub is_news: bool,
    pub announce: bool,
}

#[derive(Default)]
#[macro_rules_derive(impl_state!)]
pub(crate) struct TouchLog {
    /// Whether to log every pair's changes, and not only those to announce.
    pub log_all: Scratch<bool>,
    pub(in crate::engine) changes: Vec<TouchChange>,
    /// Those of the last step.
    pub(in crate::engine) swept_touches: Vec<SweptTouch>,
}

impl TouchLog {
    /// Ends come first, since a collider that moves to another body ends a touch and starts it anew.
    /// Starts are in the order of their impacts.
    pub fn take(&mut self) -> Vec<TouchChange> {
        // The bits of floats that are not negative sort as the floats do.
        self.changes.sort_by_key(|it| (it.touching, it.seconds.to_bits(), it.labels.map(|label| label.order)));
        core::mem::take(&mut self.changes)
    }

    /// Ends the touch of a pair that is being removed.
    pub(in crate::engine) fn cut(&mut self, pair: &mut ContactPair, bodies: &mut Bodies, colliders: &Colliders) {
        if pair.color.is_some() {
            for body in pair.bodies {
                bodies.wake_if_asleep(body);
            }
        }
        let change = pair.set_touching(false, 0.0, *self.log_all, bodies, colliders);
        self.changes.extend(change);
    }

    /// Runs after the substeps, while the bodies are still as they began the step. Returns the
    /// pushes against steered bodies.
    pub(in crate::engine) fn review(
        &mut self,
        (pairs, swept_touches): (&mut ContactPairs, Vec<SweptTouch>),
        rows: &mut BodyRows,
        (bodies, colliders): (&Bodies, &Colliders),
        step: &Step,
        workers: &Workers,
    ) -> Vec<BlockingImpulse> {
        let updater = TouchUpdater { log_all: *self.log_all, bodies, colliders, step };
        let first_change = self.changes.len();
        self.changes.append(&mut workers.collect(&mut pairs.unbatched, 256, |_, pairs, changes| {
            changes.extend(pairs.iter_mut().filter_map(|pair| updater.update_unbatched(pair, rows)));
        }));
        let mut blocks = Vec::new();
        for finding in
            pairs.graph.sweep(&UpdateTouches { updater, intents: RowCells::new(&mut rows.intents) }, step, workers)
        {
            match finding {
                TouchResult::Change(change) => self.changes.push(change),
                TouchResult::Block(block) => blocks.push(block),
            }
        }
        self.review_swept_touches(swept_touches, first_change, pairs, colliders);
        blocks
    }
}

#[derive(Clone, Copy)]
struct TouchUpdater<'a> {
    log_all: bool,
    bodies: &'a Bodies,
    colliders: &'a Colliders,
    step: &'a Step,
}

impl TouchUpdater<'_> {
    /// The solver has not had it. One with a colour is asleep, and stays as it was.
    fn update_unbatched(&self, pair: &mut ContactPair, rows: &BodyRows) -> Option<TouchChange> {
        let step = self.step;
        let start_gap = pair.contact.gap(pair.point_count);
        if pair.color.is_none() {
            let motions = pair.bodies.map(|body| rows.motion_of(body));
            for point in 0..usize::from(pair.point_count) {
                pair.contact.points[point].separation += pair.contact.parting(point, motions);
            }
            pair.touch.impulse = 0.0;
        }
        let gap = pair.contact.gap(pair.point_count) - pair.contact.overlap;
        let closing_speed = || pair.closing_speed(self.bodies, step);
        let touching = if pair.point_count == 0 {
            false
        } else if (pair.touch.impulse > 0.0) | (gap < 0.0) {
            true
        } else if pair.touch.touching {
            gap < step.meters(PARTED_GAP)
        } else {
            pair.solid && gap < step.meters(TOUCHING_GAP) && closing_speed() < step.meters(GENTLE_APPROACH)
        };
        if touching && !pair.touch.touching {
            pair.touch.approach_speed = max(closing_speed(), 0.0);
        }
        self.note(pair, touching, start_gap)
    }

    fn note(&self, pair: &mut ContactPair, touching: bool, start_gap: f32) -> Option<TouchChange> {
        let seconds = start_gap / max(pair.touch.approach_speed, f32::MIN_POSITIVE);
        let seconds = if touching { clamp(seconds, 0.0, self.step.seconds) } else { 0.0 };
        pair.set_touching(touching, seconds, self.log_all, self.bodies, self.colliders)
    }
}

enum TouchResult {
    Change(TouchChange),
    Block(BlockingImpulse),
}

/// Decides as [`TouchUpdater::update_unbatched`] does, for batched contacts.
struct UpdateTouches<'a> {
    updater: TouchUpdater<'a>,
    intents: RowCells<'a>,
}

#[expect(unsafe_code)]
// SAFETY: It reaches rows only by its batch's bodies.
unsafe impl Kernel for UpdateTouches<'_> {
    type Found = TouchResult;

    const GRAIN: usize = 64;

    #[cfg_attr(not(unoptimized), inline(always))]
    fn run<S: Simd, const POINTS: usize>(&self, simd: S, batch: &mut Batch<POINTS>, found: &mut Vec<TouchResult>) {
        let step = self.updater.step;
        let flags = batch.core.flags;
        let gap = batch.gap(simd) - batch.overlap(simd);
        let pressed = LaneSet::of(batch.core.total_impulse.load(simd).simd_gt(0.0) | gap.simd_lt(0.0));
        let mut touching =
            flags.filled & (pressed | (flags.touching & LaneSet::of(gap.simd_lt(step.meters(PARTED_GAP)))));
        let arriving = flags.filled & !flags.touching & (pressed | LaneSet::of(gap.simd_lt(step.meters(TOUCHING_GAP))));
        if arriving.any() {
            let intents = batch.gather(simd, self.intents);
            let mut parting = match batch.without_levers() {
                Some(batch) => intents.along(&batch.normal_jacobian(simd, 0)),
                None => intents.along(&batch.normal_jacobian(simd, 0)),
            };
            if let [low, high] = &batch.core.points[..] {
                let is_nearer = high.separation.load(simd).simd_lt(low.separation.load(simd));
                parting = is_nearer.select(intents.along(&batch.normal_jacobian(simd, 1)), parting);
            }
            let closing_speed = -parting / step.seconds;
            touching = touching | (arriving & LaneSet::of(closing_speed.simd_lt(step.meters(GENTLE_APPROACH))));
            let started = (touching & arriving).mask(simd);
            batch.tracking.approach_speed.update(started, lanes::max(closing_speed, lanes::splat(simd, 0.0)));
        }
        let logged = if self.updater.log_all { touching ^ flags.touching } else { LaneSet::NONE };
        let of_note = logged | flags.volatile | (flags.announced ^ (touching & (flags.announced | flags.wanted)));
        if (of_note & flags.filled).any() {
            self.report(batch, of_note & flags.filled, touching, found);
        }
        batch.core.flags.touching = touching;
    }
}

impl UpdateTouches<'_> {
    #[inline(never)]
    fn report<const POINTS: usize>(
        &self,
        batch: &mut Batch<POINTS>,
        lanes: LaneSet,
        touching: LaneSet,
        found: &mut Vec<TouchResult>,
    ) {
        for lane in lanes.lanes() {
            let mut pair = batch.view().pair(lane);
            if pair.volatile && pair.touch.impulse > 0.0 {
                found.extend(blocks_in(&pair, self.updater.bodies).map(TouchResult::Block));
            }
            let start_gap = batch.core.points.iter().map(|point| point.start_separation.0[lane]).fold(f32::MAX, min);
            found.extend(self.updater.note(&mut pair, touching.has(lane), start_gap).map(TouchResult::Change));
            batch.core.flags.announced.set(lane, pair.touch.announced);
        }
    }
}

impl ContactPair {
    #[inline]
    fn set_touching(
        &mut self,
        touching: bool,
        seconds: f32,
        log_all: bool,
        bodies: &Bodies,
        colliders: &Colliders,
    ) -> Option<TouchChange> {
        let is_news = core::mem::replace(&mut self.touch.touching, touching) != touching;
        let announced = touching & (self.touch.announced | self.touch.wanted);
        let announce = core::mem::replace(&mut self.touch.announced, announced) != announced;
        (announce | (is_news & log_all)).then(|| TouchChange {
            labels: self.labels(colliders),
            report: self.report(bodies, seconds),
            touching,
            seconds,
            is_news,
            announce,
        })
    }

    fn labels(&self, colliders: &Colliders) -> [ColliderLabel; 2] {
        self.colliders.map(|id| colliders[id].spec.label)
    }
}

/// Where a touch is kept.
#[derive(Clone, Copy)]
pub(crate) enum TouchSource<'a> {
    Batched(ContactLane<'a>),
    Unbatched(&'a ContactPair),
    Swept(&'a SweptTouch),
}

impl ContactPairs {
    /// Every pair that touched after the last step and has an `involved` body.
    pub fn touching(
        &self,
        involved: impl Fn(BodyId) -> bool,
    ) -> impl Iterator<Item = ([ColliderId; 2], TouchSource<'_>)> {
        let batched = self
            .graph
            .contacts(|flags| flags.touching)
            .map(|it| (it.bodies(), it.colliders(), TouchSource::Batched(it)));
        let others = self.unbatched.iter().chain(self.sleeping.iter()).filter(|pair| pair.touch.touching);
        let all = batched.chain(others.map(|pair| (pair.bodies, pair.colliders, TouchSource::Unbatched(pair))));
        all.filter(move |(bodies, ..)| involved(bodies[0]) || involved(bodies[1])).map(|(_, ids, kept)| (ids, kept))
    }
}

/// The pushes that the pair's contact gave to steered bodies.
fn blocks_in(pair: &ContactPair, bodies: &Bodies) -> impl Iterator<Item = BlockingImpulse> {
    let impulses: [f32; 2] = [-pair.touch.impulse, pair.touch.impulse];
    (0..2).filter_map(move |side| {
        let body: &Body = &bodies[pair.bodies[side]];
        let other: &Body = &bodies[pair.bodies[1 - side]];
        let is_static: bool = pair.bodies[1 - side] == BodyId::WORLD;
        let yields: bool = is_static || other.kind() == BodyKind::Kinematic || body.dominance <= other.dominance;
        let kick: Vec2 = pair.contact.normal * impulses[side] * body.inverse_mass.xy();
        BlockingImpulse::new(pair.bodies[side], kick, is_static)
            .filter(|_| yields && body.extra().steer.xy() != Vec2::ZERO)
    })
}
