//! Decides after each step which pairs touch, and reports the changes to whoever listens.

use bevy::math::{Vec2, Vec3Swizzles};
use fearless_simd::{Simd, prelude::*};
use macro_rules_attribute::macro_rules_derive;

use super::{
    graph::{Batch, Kernel, Seat},
    pair::{Pair, Report},
    pairs::Pairs,
    swept_touches::Brush,
};
use crate::{
    engine::{
        body::{Block, Bodies, Body, BodyId, Kind, Rows},
        collider::{ColliderId, ColliderLabel, Colliders},
        parallel::{SharedRows, Team},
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
    pub report: Report,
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
    pub(in crate::engine) brushes: Vec<Brush>,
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
    pub(in crate::engine) fn cut(&mut self, pair: &mut Pair, bodies: &mut Bodies, colliders: &Colliders) {
        if pair.color.is_some() {
            pair.bodies.into_iter().for_each(|body| bodies.rouse_if_asleep(body));
        }
        let change = pair.set_touching(false, 0.0, *self.log_all, bodies, colliders);
        self.changes.extend(change);
    }

    /// Runs after the substeps, while the bodies are still as they began the step. Returns the
    /// pushes against steered bodies.
    pub(in crate::engine) fn review(
        &mut self,
        (pairs, brushes): (&mut Pairs, Vec<Brush>),
        rows: &mut Rows,
        (bodies, colliders): (&Bodies, &Colliders),
        step: &Step,
        team: &Team,
    ) -> Vec<Block> {
        let (clerk, first_change) = (Clerk { log_all: *self.log_all, bodies, colliders, step }, self.changes.len());
        self.changes.append(&mut team.collect(&mut pairs.loose, 256, |_, pairs, changes| {
            changes.extend(pairs.iter_mut().filter_map(|pair| clerk.review_loose(pair, rows)));
        }));
        let mut blocks = Vec::new();
        for finding in pairs.graph.sweep(&Review { clerk, intents: SharedRows::new(&mut rows.intents) }, step, team) {
            match finding {
                Finding::Change(change) => self.changes.push(change),
                Finding::Block(block) => blocks.push(block),
            }
        }
        self.review_brushes(brushes, first_change, pairs, colliders);
        blocks
    }
}

#[derive(Clone, Copy)]
struct Clerk<'a> {
    log_all: bool,
    bodies: &'a Bodies,
    colliders: &'a Colliders,
    step: &'a Step,
}

impl Clerk<'_> {
    /// The solver has not had it. One with a colour is asleep, and stays as it was.
    fn review_loose(&self, pair: &mut Pair, rows: &Rows) -> Option<TouchChange> {
        let (step, start_gap) = (self.step, pair.contact.gap(pair.point_count));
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

    fn note(&self, pair: &mut Pair, touching: bool, start_gap: f32) -> Option<TouchChange> {
        let seconds = start_gap / max(pair.touch.approach_speed, f32::MIN_POSITIVE);
        let seconds = if touching { clamp(seconds, 0.0, self.step.seconds) } else { 0.0 };
        pair.set_touching(touching, seconds, self.log_all, self.bodies, self.colliders)
    }
}

enum Finding {
    Change(TouchChange),
    Block(Block),
}

/// Decides as [`Clerk::review_loose`] does, for seated contacts.
struct Review<'a> {
    clerk: Clerk<'a>,
    intents: SharedRows<'a>,
}

#[expect(unsafe_code)]
// SAFETY: It reaches rows only by its batch's bodies.
unsafe impl Kernel for Review<'_> {
    type Found = Finding;

    const GRAIN: usize = 64;

    #[inline(always)]
    fn run<S: Simd, const POINTS: usize>(&self, simd: S, batch: &mut Batch<POINTS>, found: &mut Vec<Finding>) {
        let (step, marks) = (self.clerk.step, batch.core.marks);
        let gap = batch.gap(simd) - batch.overlap(simd);
        let pressed = LaneSet::of(batch.core.total_impulse.load(simd).simd_gt(0.0) | gap.simd_lt(0.0));
        let mut touching =
            marks.filled & (pressed | (marks.touching & LaneSet::of(gap.simd_lt(step.meters(PARTED_GAP)))));
        let arriving = marks.filled & !marks.touching & (pressed | LaneSet::of(gap.simd_lt(step.meters(TOUCHING_GAP))));
        if arriving.any() {
            let intents = batch.gather(simd, self.intents);
            let mut parting = match batch.without_levers() {
                Some(batch) => intents.along(&batch.normal_line(simd, 0)),
                None => intents.along(&batch.normal_line(simd, 0)),
            };
            if let [low, high] = &batch.core.points[..] {
                let is_nearer = high.separation.load(simd).simd_lt(low.separation.load(simd));
                parting = is_nearer.select(intents.along(&batch.normal_line(simd, 1)), parting);
            }
            let closing_speed = -parting / step.seconds;
            touching = touching | (arriving & LaneSet::of(closing_speed.simd_lt(step.meters(GENTLE_APPROACH))));
            let started = (touching & arriving).mask(simd);
            batch.watch.approach_speed.update(started, lanes::max(closing_speed, lanes::splat(simd, 0.0)));
        }
        let logged = if self.clerk.log_all { touching ^ marks.touching } else { LaneSet::NONE };
        let of_note = logged | marks.volatile | (marks.announced ^ (touching & (marks.announced | marks.wanted)));
        if (of_note & marks.filled).any() {
            self.report(batch, of_note & marks.filled, touching, found);
        }
        batch.core.marks.touching = touching;
    }
}

impl Review<'_> {
    #[inline(never)]
    fn report<const POINTS: usize>(
        &self,
        batch: &mut Batch<POINTS>,
        lanes: LaneSet,
        touching: LaneSet,
        found: &mut Vec<Finding>,
    ) {
        for lane in lanes.lanes() {
            let mut pair = batch.view().pair(lane);
            if pair.volatile && pair.touch.impulse > 0.0 {
                found.extend(blocks_in(&pair, self.clerk.bodies).map(Finding::Block));
            }
            let start_gap = batch.core.points.iter().map(|point| point.start_separation.0[lane]).fold(f32::MAX, min);
            found.extend(self.clerk.note(&mut pair, touching.has(lane), start_gap).map(Finding::Change));
            batch.core.marks.announced.set(lane, pair.touch.announced);
        }
    }
}

impl Pair {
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
pub(crate) enum Kept<'a> {
    Seated(Seat<'a>),
    Loose(&'a Pair),
    Brushed(&'a Brush),
}

impl Pairs {
    /// Every pair that touched after the last step and has an `involved` body.
    pub fn touching(&self, involved: impl Fn(BodyId) -> bool) -> impl Iterator<Item = ([ColliderId; 2], Kept<'_>)> {
        let seated = self.graph.seats(|marks| marks.touching).map(|it| (it.bodies(), it.colliders(), Kept::Seated(it)));
        let others = self.loose.iter().chain(self.shelved.iter()).filter(|pair| pair.touch.touching);
        let all = seated.chain(others.map(|pair| (pair.bodies, pair.colliders, Kept::Loose(pair))));
        all.filter(move |(bodies, ..)| involved(bodies[0]) || involved(bodies[1])).map(|(_, ids, kept)| (ids, kept))
    }
}

/// The pushes that the pair's contact gave to steered bodies.
fn blocks_in(pair: &Pair, bodies: &Bodies) -> impl Iterator<Item = Block> {
    let impulses: [f32; 2] = [-pair.touch.impulse, pair.touch.impulse];
    (0..2).filter_map(move |side| {
        let body: &Body = &bodies[pair.bodies[side]];
        let other: &Body = &bodies[pair.bodies[1 - side]];
        let is_static: bool = pair.bodies[1 - side] == BodyId::WORLD;
        let yields: bool = is_static || other.kind() == Kind::Kinematic || body.dominance <= other.dominance;
        let kick: Vec2 = pair.contact.normal * impulses[side] * body.lightness.xy();
        Block::new(pair.bodies[side], kick, is_static).filter(|_| yields && body.extra().steer.xy() != Vec2::ZERO)
    })
}
