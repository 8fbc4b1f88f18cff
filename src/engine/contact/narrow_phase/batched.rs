//! Brings batched contacts up to date where they are.
//!
//! The common cases of `ContactPair::update` are settled in lanes, the cheapest first: a contact between balls, one that has
//! barely moved, one among boxes, capsules and balls, that of rubble which may last a little longer, and one that stays on
//! the same sides of any other shapes. The remaining lanes go through that function itself.

use fearless_simd::{Simd, prelude::*};

use super::{
    boxes::{BoxPairs, CoreBoxes, LaneContact, gather_cores},
    manifold::{FAST_APPROACH, MAX_DRIFT, MAX_DRIFT_SHARE, SAME_NORMAL},
    renewal::{Pivots, renew, set_overlap},
    rocking::ROCKING_DRIFT_SHARE,
    rounded::RoundedPairs,
    summaries::PairSummaries,
    tracking::track_facets,
    turning::LONG_TURN,
};
use crate::engine::{
    contact::{
        MANY_CONTACTS,
        filter::ContactFilter,
        graph::{Batch, Kernel, RemovedContact},
    },
    simd::{LaneSet, Mask, Wide, clamp, load_both, max, min, only, splat},
};

/// In radians.
const NEGLIGIBLE_TURN: f32 = 0.003;

/// In a busy scene, a contact of rubble that lanes can't renew is kept for up to this many steps of its drift. That is at most
/// this share of the smaller one's min extent, and at most the skin, so that no corner without a point sinks in.
const RUBBLE_STEPS: f32 = 8.0;
const RUBBLE_DRIFT_SHARE: f32 = 0.1;

pub(crate) struct UpdateContacts<'a>(pub &'a ContactFilter<'a>);

#[expect(unsafe_code)]
// SAFETY: It has no rows.
unsafe impl Kernel for UpdateContacts<'_> {
    type Found = RemovedContact;

    const GRAIN: usize = 6;

    #[cfg_attr(not(unoptimized), inline(always))]
    fn run<S: Simd, const POINTS: usize>(&self, simd: S, batch: &mut Batch<POINTS>, removed: &mut Vec<RemovedContact>) {
        let summaries =
            PairSummaries::gather(simd, self.0.view.colliders, |side, lane| batch.tracking.colliders[side][lane]);
        let flags = batch.core.flags;
        let steady = (flags.filled & !flags.volatile).mask(simd) & summaries.proxies_meet & summaries.are_calm();
        let mut settled = LaneSet::NONE;
        if POINTS == 1 && (steady & summaries.are_balls).any_true() {
            settled = self.update_circles(
                simd,
                batch,
                &summaries,
                steady & summaries.are_balls & (!flags.has_lever).mask(simd),
            );
        }
        if (steady & !summaries.are_balls).any_true() {
            let tolerance: Wide<S> =
                min(splat(simd, self.0.step.meters(MAX_DRIFT)), summaries.min_extent * MAX_DRIFT_SHARE);
            settled = settled | keep_unchanged(simd, batch, &summaries, tolerance, steady & !summaries.are_balls);
        }
        let moved: Mask<S> = steady & !summaries.are_balls & (!settled).mask(simd);
        if moved.any_true() {
            let colliders = self.0.view.colliders;
            let ids = &batch.tracking.colliders;
            let cores: CoreBoxes<S> = gather_cores(simd, |side, lane| colliders.core_box(ids[side][lane]));
            let boxes: BoxPairs<S> = BoxPairs::new(cores, summaries.offset);
            if (moved & boxes.are_boxes).any_true() {
                settled = settled | self.clip_boxes(simd, batch, &summaries, &boxes, moved);
            }
            let shapes: RoundedPairs<S> = summaries.rounded(cores);
            if (moved & shapes.are_rounded()).any_true() {
                settled = settled | self.update_rounded(simd, batch, &summaries, &shapes, moved);
            }
            let rubble: Mask<S> = moved & summaries.are_rubble() & (!settled).mask(simd);
            if self.0.view.bodies.awake_count() > MANY_CONTACTS && rubble.any_true() {
                settled = settled | keep_unchanged(simd, batch, &summaries, self.rubble_tolerance(&summaries), rubble);
            }
            let others: LaneSet =
                LaneSet::of(moved & !(shapes.cores[0].is_plain & shapes.cores[1].is_plain)) & !settled;
            if others.any() {
                settled = settled | track_facets(simd, batch, &summaries, others, self.0);
            }
        }
        let unsettled = flags.filled & !settled;
        if unsettled.any() {
            self.update_singly(batch, unsettled, removed);
        }
    }
}

impl UpdateContacts<'_> {
    /// The levers of balls never change, so the normal and the gap are all that is new.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn update_circles<S: Simd, const POINTS: usize>(
        &self,
        simd: S,
        batch: &mut Batch<POINTS>,
        summaries: &PairSummaries<S>,
        balls: Mask<S>,
    ) -> LaneSet {
        let skin = self.0.step.skin();
        let zero = splat(simd, 0.0);
        let circles = summaries.circles(skin);
        let [old_x, old_y] = load_both(simd, &batch.core.normal);
        let [x, y] = circles.normal;
        let gap = circles.gap;
        // The normal turns on the way to an impact, by the share of the move across it that comes before.
        let [first, second] = summaries.motions;
        let across = ((second[1] - first[1]) * x - (second[0] - first[0]) * y).abs();
        let turns = (across * gap).simd_gt(circles.closing * summaries.radius_sum * NEGLIGIBLE_TURN);
        let will_strike = gap.simd_lt(circles.closing) & (gap.simd_gt(skin) | (turns & gap.simd_gt(zero)));
        let settled = balls
            & gap.simd_le(circles.margin)
            & !will_strike
            & summaries.motion_margin.simd_le(skin)
            & circles.closing.simd_le(summaries.min_extent * FAST_APPROACH)
            & (x * old_x + y * old_y).simd_gt(SAME_NORMAL);
        batch.core.normal[0].update(settled, x);
        batch.core.normal[1].update(settled, y);
        let mut separation = gap;
        let parted = old_x * summaries.shift[0] + old_y * summaries.shift[1];
        if batch.core.flags.overlapped.any() || parted.simd_lt(zero).any_true() {
            let old = batch.overlap(simd);
            let left = old - parted;
            let overlap = settled.select(clamp(left, zero, max(-gap, zero)), old);
            set_overlap(batch, overlap);
            separation += overlap;
        }
        batch.core.points[0].separation.update(settled, separation);
        LaneSet::of(settled)
    }

    /// A contact is taken as linear over a step's move anyway, so that of moving rubble may last for a few. Once the rubble
    /// slows down, it is renewed.
    #[inline(always)]
    fn rubble_tolerance<S: Simd>(&self, summaries: &PairSummaries<S>) -> Wide<S> {
        let [first, second] = summaries.motions;
        let drift: Wide<S> = (second[0] - first[0]).abs() + (second[1] - first[1]).abs() + summaries.rotation_drift;
        let most: Wide<S> = min(splat(drift.simd, self.0.step.skin()), summaries.min_extent * RUBBLE_DRIFT_SHARE);
        min(drift * RUBBLE_STEPS, most)
    }

    /// Renews the contacts of boxes that stay on the same face, with as many points.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn clip_boxes<S: Simd, const POINTS: usize>(
        &self,
        simd: S,
        batch: &mut Batch<POINTS>,
        summaries: &PairSummaries<S>,
        boxes: &BoxPairs<S>,
        moved: Mask<S>,
    ) -> LaneSet {
        let skin = self.0.step.skin();
        let zero = splat(simd, 0.0);
        let contact: LaneContact<S> = boxes.contact(min(splat(simd, self.0.step.seam()), summaries.min_extent * 0.25));
        let LaneContact { is_found, normal, distance, separations, alongs, .. } = contact;
        let (closing, margin): (Wide<S>, Wide<S>) = summaries.closing_and_margin(normal, skin);
        let deepest: Wide<S> = min(separations[0], separations[1]);
        let has_both: Mask<S> = max(separations[0], separations[1]).simd_le(margin);
        let is_turning_gently: Mask<S> =
            summaries.motion_margin.simd_lt(summaries.min_extent * LONG_TURN) & deepest.simd_le(skin);
        // A forecast is needed for an impact that is still to come, and another flag for a lone point with no lever.
        let settled: Mask<S> = moved
            & is_found
            & (if POINTS == 2 { has_both } else { !has_both & (alongs[0] * alongs[1]).simd_ne(zero) })
            & distance.simd_le(margin)
            & (distance.simd_le(skin) | distance.simd_ge(closing))
            & (summaries.motion_margin.simd_le(skin) | deepest.simd_lt(zero) | is_turning_gently)
            & closing.simd_le(summaries.min_extent * FAST_APPROACH);
        renew(simd, batch, summaries, (&contact, &Pivots::central(summaries)), settled)
    }

    /// Renews the contacts among capsules, balls and boxes that keep their number of points.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn update_rounded<S: Simd, const POINTS: usize>(
        &self,
        simd: S,
        batch: &mut Batch<POINTS>,
        summaries: &PairSummaries<S>,
        shapes: &RoundedPairs<S>,
        moved: Mask<S>,
    ) -> LaneSet {
        let skin: f32 = self.0.step.skin();
        let zero: Wide<S> = splat(simd, 0.0);
        let (contact, is_on_a_face): (LaneContact<S>, Mask<S>) = shapes.contact();
        let LaneContact { is_found, normal, distance, separations, .. } = contact;
        let (closing, margin): (Wide<S>, Wide<S>) = summaries.closing_and_margin(normal, skin);
        let has_both: Mask<S> = is_on_a_face & max(separations[0], separations[1]).simd_le(margin);
        // As `forecast_turn` would find.
        let [first, second] = summaries.sides;
        let turns_gently: Mask<S> = (first.is_ball
            | first.motion_margin.simd_lt(shapes.cores[0].swing_radius() * LONG_TURN))
            & (second.is_ball | second.motion_margin.simd_lt(shapes.cores[1].swing_radius() * LONG_TURN));
        let mut is_straight: Mask<S> = turns_gently | summaries.motion_margin.simd_le(skin) | distance.simd_lt(zero);
        if self.0.view.bodies.awake_count() > MANY_CONTACTS {
            is_straight |= summaries.are_rubble();
        }
        // The normal of a round shape turns on the way to an impact, which needs a forecast.
        let settled: Mask<S> = moved
            & is_found
            & (if POINTS == 2 { has_both } else { !has_both })
            & is_straight
            & distance.simd_le(summaries.reach_along(normal, shapes, skin))
            & (distance.simd_le(zero) | distance.simd_ge(closing))
            & closing.simd_le(summaries.min_extent * FAST_APPROACH);
        renew(simd, batch, summaries, (&contact, &Pivots::central(summaries)), settled)
    }

    #[inline(never)]
    fn update_singly<const POINTS: usize>(
        &self,
        batch: &mut Batch<POINTS>,
        lanes: LaneSet,
        removed: &mut Vec<RemovedContact>,
    ) {
        for lane in lanes.lanes() {
            self.0.view.colliders.prefetch(batch.view().colliders(lane));
        }
        for lane in lanes.lanes() {
            let mut pair = batch.view().pair(lane);
            pair.update(self.0);
            if pair.solid & (usize::from(pair.point_count) == POINTS) & !(pair.hooked | pair.is_fast) {
                batch.put(lane, &pair);
            } else {
                removed.push(batch.remove(lane, pair));
            }
        }
    }
}

/// Keeps the contacts in those of the `steady` lanes that drift by less than `tolerance`, and returns them.
#[cfg_attr(not(unoptimized), inline(always))]
fn keep_unchanged<S: Simd, const POINTS: usize>(
    simd: S,
    batch: &mut Batch<POINTS>,
    summaries: &PairSummaries<S>,
    tolerance: Wide<S>,
    steady: Mask<S>,
) -> LaneSet {
    let found_at = load_both(simd, &batch.tracking.found_at);
    let [first, second] = summaries.motions;
    let drift_x = (summaries.offset[0] - found_at[0]).abs() + (second[0] - first[0]).abs();
    let drift_y = (summaries.offset[1] - found_at[1]).abs() + (second[1] - first[1]).abs();
    let rotation_drift = batch.tracking.rotation_drift.load(simd) + summaries.rotation_drift;
    let tolerance: Wide<S> = batch.core.flags.rocks.mask(simd).select(tolerance * ROCKING_DRIFT_SHARE, tolerance);
    let is_unshifted = summaries.shift[0].simd_eq(0.0) & summaries.shift[1].simd_eq(0.0);
    let settled = steady & is_unshifted & (drift_x + drift_y + rotation_drift).simd_lt(tolerance);
    batch.tracking.rotation_drift.update(settled, rotation_drift);
    if batch.core.flags.overlapped.any() {
        let overlap = batch.overlap(simd);
        let released = only(settled, clamp(batch.gap(simd), splat(simd, 0.0), overlap));
        set_overlap(batch, overlap - released);
        for point in &mut batch.core.points {
            point.separation = (point.separation.load(simd) - released).into();
        }
    }
    LaneSet::of(settled)
}
