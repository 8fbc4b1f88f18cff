//! Brings seated contacts up to date where they are.
//!
//! Two common cases of [`Pair::update`](super::Pair::update) are settled in lanes: a contact that has
//! barely moved, and one between balls. Any other lane goes through that function itself.

use fearless_simd::{Simd, prelude::*};

use super::{
    Screen,
    pair::{MAX_DRIFT, MAX_DRIFT_SHARE, RUSH, SAME_NORMAL},
    probe::Probed,
};
use crate::engine::{
    graph::{Batch, Evicted, Kernel},
    lanes::{LaneSet, Mask, Wide, clamp, load_both, max, min, only, splat},
};

/// In radians.
const NEGLIGIBLE_TURN: f32 = 0.003;

pub(super) struct Refresh<'a>(pub &'a Screen<'a>);

impl Kernel for Refresh<'_> {
    type Found = Evicted;

    const GRAIN: usize = 6;

    #[inline(always)]
    fn run<S: Simd, const POINTS: usize>(&self, simd: S, batch: &mut Batch<POINTS>, evicted: &mut Vec<Evicted>) {
        let probed = Probed::gather(simd, self.0.scenery.colliders, |side, lane| batch.watch.colliders[side][lane]);
        let marks = batch.core.marks;
        let steady = (marks.filled & !marks.volatile).mask(simd) & probed.scopes_meet & probed.are_calm();
        let mut settled = LaneSet::NONE;
        if POINTS == 1 && (steady & probed.are_balls).any_true() {
            settled = self.roll_on(simd, batch, &probed, steady & probed.are_balls & (!marks.levered).mask(simd));
        }
        if (steady & !probed.are_balls).any_true() {
            settled = settled | self.keep_unchanged(simd, batch, &probed, steady & !probed.are_balls);
        }
        let unsettled = marks.filled & !settled;
        if unsettled.any() {
            self.update_singly(batch, unsettled, evicted);
        }
    }
}

impl Refresh<'_> {
    /// The levers of balls never change, so the normal and the gap are all that is new.
    #[inline(always)]
    fn roll_on<S: Simd, const POINTS: usize>(
        &self,
        simd: S,
        batch: &mut Batch<POINTS>,
        probed: &Probed<S>,
        balls: Mask<S>,
    ) -> LaneSet {
        let (skin, zero) = (self.0.step.skin(), splat(simd, 0.0));
        let (circles, [old_x, old_y]) = (probed.circles(skin), load_both(simd, &batch.core.normal));
        let ([x, y], gap) = (circles.normal, circles.gap);
        // The normal turns on the way to an impact, by the share of the move across it that comes before.
        let [first, second] = probed.motions;
        let across = ((second[1] - first[1]) * x - (second[0] - first[0]) * y).abs();
        let turns = (across * gap).simd_gt(circles.closing * probed.reach * NEGLIGIBLE_TURN);
        let will_strike = gap.simd_lt(circles.closing) & (gap.simd_gt(skin) | (turns & gap.simd_gt(zero)));
        let settled = balls
            & gap.simd_le(circles.margin)
            & !will_strike
            & probed.slack.simd_le(skin)
            & circles.closing.simd_le(probed.girth * RUSH)
            & (x * old_x + y * old_y).simd_gt(SAME_NORMAL);
        batch.core.normal[0].update(settled, x);
        batch.core.normal[1].update(settled, y);
        let mut separation = gap;
        let parted = old_x * probed.shift[0] + old_y * probed.shift[1];
        if batch.core.marks.overlapped.any() || parted.simd_lt(zero).any_true() {
            let old = batch.overlap(simd);
            let left = old - parted;
            let overlap = settled.select(clamp(left, zero, max(-gap, zero)), old);
            set_overlap(batch, overlap);
            separation += overlap;
        }
        batch.core.points[0].separation.update(settled, separation);
        LaneSet::of(settled)
    }

    #[inline(always)]
    fn keep_unchanged<S: Simd, const POINTS: usize>(
        &self,
        simd: S,
        batch: &mut Batch<POINTS>,
        probed: &Probed<S>,
        steady: Mask<S>,
    ) -> LaneSet {
        let (found_at, [first, second]) = (load_both(simd, &batch.watch.found_at), probed.motions);
        let drift_x = (probed.offset[0] - found_at[0]).abs() + (second[0] - first[0]).abs();
        let drift_y = (probed.offset[1] - found_at[1]).abs() + (second[1] - first[1]).abs();
        let swung = batch.watch.swung.load(simd) + probed.swung;
        let tolerance = min(splat(simd, self.0.step.meters(MAX_DRIFT)), probed.girth * MAX_DRIFT_SHARE);
        let is_unshifted = probed.shift[0].simd_eq(0.0) & probed.shift[1].simd_eq(0.0);
        let settled = steady & is_unshifted & (drift_x + drift_y + swung).simd_lt(tolerance);
        batch.watch.swung.update(settled, swung);
        if batch.core.marks.overlapped.any() {
            let overlap = batch.overlap(simd);
            let released = only(settled, clamp(batch.gap(simd), splat(simd, 0.0), overlap));
            set_overlap(batch, overlap - released);
            for point in &mut batch.core.points {
                point.separation = (point.separation.load(simd) - released).into();
            }
        }
        LaneSet::of(settled)
    }

    #[inline(never)]
    fn update_singly<const POINTS: usize>(
        &self,
        batch: &mut Batch<POINTS>,
        lanes: LaneSet,
        evicted: &mut Vec<Evicted>,
    ) {
        lanes.lanes().for_each(|lane| self.0.scenery.colliders.foresee(batch.view().colliders(lane)));
        for lane in lanes.lanes() {
            let mut pair = batch.view().pair(lane);
            pair.update(self.0);
            if pair.solid & (usize::from(pair.point_count) == POINTS) & !(pair.questioned | pair.rushing) {
                batch.put(lane, &pair);
            } else {
                evicted.push(batch.vacate(lane, pair));
            }
        }
    }
}

#[inline(always)]
fn set_overlap<S: Simd, const POINTS: usize>(batch: &mut Batch<POINTS>, overlap: Wide<S>) {
    (batch.rare.overlap, batch.core.marks.overlapped) = (overlap.into(), LaneSet::of(overlap.simd_gt(0.0)));
}
