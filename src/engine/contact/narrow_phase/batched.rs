//! Brings seated contacts up to date where they are.
//!
//! Three common cases of `Pair::update` are settled in lanes: a contact that has
//! barely moved, one between balls, and one between boxes. Any other lane goes through that function itself.

use fearless_simd::{Simd, prelude::*};

use super::{
    boxes::{BoxContact, BoxPairs, Vector, dot, perp},
    manifold::{MAX_DRIFT, MAX_DRIFT_SHARE, RUSH, SAME_NORMAL},
    summaries::Probed,
    turning::LONG_TURN,
};
use crate::engine::{
    contact::{
        filter::Screen,
        graph::{Batch, Evicted, Kernel},
    },
    simd::{LaneSet, Mask, Wide, clamp, load_both, max, min, only, splat},
};

/// In radians.
const NEGLIGIBLE_TURN: f32 = 0.003;

pub(crate) struct Refresh<'a>(pub &'a Screen<'a>);

#[expect(unsafe_code)]
// SAFETY: It has no rows.
unsafe impl Kernel for Refresh<'_> {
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
        let moved: Mask<S> = steady & !probed.are_balls & (!settled).mask(simd);
        if moved.any_true() {
            let (colliders, ids) = (self.0.scenery.colliders, &batch.watch.colliders);
            let boxes = BoxPairs::gather(simd, probed.offset, |side, lane| colliders.plain_box(ids[side][lane]));
            if (moved & boxes.are_boxes).any_true() {
                settled = settled | self.clip_boxes(simd, batch, &probed, &boxes, moved);
            }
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

    /// Renews the contacts of boxes that stay on the same face, with as many points.
    #[inline(always)]
    fn clip_boxes<S: Simd, const POINTS: usize>(
        &self,
        simd: S,
        batch: &mut Batch<POINTS>,
        probed: &Probed<S>,
        boxes: &BoxPairs<S>,
        moved: Mask<S>,
    ) -> LaneSet {
        let (skin, zero) = (self.0.step.skin(), splat(simd, 0.0));
        let BoxContact { is_found, normal, distance, separations, alongs, heights } =
            boxes.contact(min(splat(simd, self.0.step.seam()), probed.girth * 0.25));
        let advances: Vector<S> = [dot(probed.motions[0], normal), -dot(probed.motions[1], normal)];
        let closing: Wide<S> = advances[0] + advances[1];
        let margin: Wide<S> = probed.slack + skin + max(advances[0], zero) + max(advances[1], zero);
        let is_high_deeper: Mask<S> = separations[1].simd_lt(separations[0]);
        let deepest: Wide<S> = is_high_deeper.select(separations[1], separations[0]);
        let has_both: Mask<S> = max(separations[0], separations[1]).simd_le(margin);
        let old_normal: Vector<S> = load_both(simd, &batch.core.normal);
        let is_turning_gently: Mask<S> = probed.slack.simd_lt(probed.girth * LONG_TURN) & deepest.simd_le(skin);
        // A forecast is needed for an impact that is still to come, and another mark for a lone point with no lever.
        let settled: Mask<S> = moved
            & is_found
            & (if POINTS == 2 { has_both } else { !has_both & (alongs[0] * alongs[1]).simd_ne(zero) })
            & distance.simd_le(margin)
            & (distance.simd_le(skin) | distance.simd_ge(closing))
            & (probed.slack.simd_le(skin) | deepest.simd_lt(zero) | is_turning_gently)
            & closing.simd_le(probed.girth * RUSH)
            & dot(probed.offset, probed.offset).simd_gt(zero)
            & dot(normal, old_normal).simd_gt(SAME_NORMAL);

        let mut overlap: Wide<S> = zero;
        let parted: Wide<S> = dot(old_normal, probed.shift);
        if batch.core.marks.overlapped.any() || parted.simd_lt(zero).any_true() {
            let old: Wide<S> = batch.overlap(simd);
            overlap = settled.select(clamp(old - parted, zero, max(-deepest, zero)), old);
            set_overlap(batch, overlap);
        }
        let offset_lever: Wide<S> = -dot(perp(normal), probed.offset);
        for index in 0..POINTS {
            let (along, separation): (Wide<S>, Wide<S>) = if POINTS == 2 {
                (alongs[index], separations[index])
            } else {
                (is_high_deeper.select(alongs[1], alongs[0]), deepest)
            };
            batch.core.points[index].separation.update(settled, separation + overlap);
            batch.spin.levers[index][0].update(settled, offset_lever - along);
            batch.spin.levers[index][1].update(settled, -along);
        }
        let height: Wide<S> = is_high_deeper.select(heights[1], heights[0]);
        batch.spin.friction_levers[0].update(settled, dot(probed.offset, normal) + (height - deepest));
        batch.spin.friction_levers[1].update(settled, height);
        for (axis, &part) in normal.iter().enumerate() {
            batch.core.normal[axis].update(settled, part);
            batch.watch.found_at[axis].update(settled, probed.offset[axis]);
        }
        batch.watch.swung.update(settled, zero);
        let (marks, settled) = (&mut batch.core.marks, LaneSet::of(settled));
        marks.levered = marks.levered | settled;
        marks.unweighed |= settled.any();
        settled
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
