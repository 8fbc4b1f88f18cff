//! Writes contacts that were found in lanes into their batch, as `ContactPair::set_manifold` does for one.

use fearless_simd::{Simd, prelude::*};

use super::{
    boxes::{LaneContact, Vector, dot, perp},
    manifold::SAME_NORMAL,
    rocking::rocking_arms,
    summaries::PairSummaries,
};
use crate::engine::{
    contact::graph::Batch,
    simd::{LaneSet, Mask, Wide, clamp, load_both, max, only, splat},
};

/// What the shapes of each pair turn about.
pub(super) struct Pivots<S: Simd> {
    /// From the first body's centre of mass to the second's. The contact's points are measured from that of the second.
    pub offset: Vector<S>,
    /// Whether a push along the normal can turn each.
    pub turns: [Mask<S>; 2],
}

impl<S: Simd> Pivots<S> {
    /// For [plain](crate::engine::collider::CoreBox) colliders.
    #[inline(always)]
    pub fn central(summaries: &PairSummaries<S>) -> Self {
        Self { offset: summaries.offset, turns: [!summaries.sides[0].is_ball, !summaries.sides[1].is_ball] }
    }
}

/// Gives the batch `contact` in those of the `wanted` lanes whose normal has not turned far, and returns them. A batch with
/// one point takes the deeper.
#[cfg_attr(not(unoptimized), inline(always))]
pub(super) fn renew<S: Simd, const POINTS: usize>(
    simd: S,
    batch: &mut Batch<POINTS>,
    summaries: &PairSummaries<S>,
    (contact, pivots): (&LaneContact<S>, &Pivots<S>),
    wanted: Mask<S>,
) -> LaneSet {
    let zero: Wide<S> = splat(simd, 0.0);
    let &LaneContact { normal, separations, alongs, heights, .. } = contact;
    let is_high_deeper: Mask<S> = separations[1].simd_lt(separations[0]);
    let deepest: Wide<S> = is_high_deeper.select(separations[1], separations[0]);
    let old_normal: Vector<S> = load_both(simd, &batch.core.normal);
    let settled: Mask<S> =
        wanted & dot(summaries.offset, summaries.offset).simd_gt(zero) & dot(normal, old_normal).simd_gt(SAME_NORMAL);

    let mut overlap: Wide<S> = zero;
    let parted: Wide<S> = dot(old_normal, summaries.shift);
    if batch.core.flags.overlapped.any() || parted.simd_lt(zero).any_true() {
        let old: Wide<S> = batch.overlap(simd);
        overlap = settled.select(clamp(old - parted, zero, max(-deepest, zero)), old);
        set_overlap(batch, overlap);
    }
    let offset_lever: Wide<S> = -dot(perp(normal), pivots.offset);
    for index in 0..POINTS {
        let (along, separation): (Wide<S>, Wide<S>) = if POINTS == 2 {
            (alongs[index], separations[index])
        } else {
            (is_high_deeper.select(alongs[1], alongs[0]), deepest)
        };
        batch.core.points[index].separation.update(settled, separation + overlap);
        batch.spin.levers[index][0].update(settled, only(pivots.turns[0], offset_lever - along));
        batch.spin.levers[index][1].update(settled, only(pivots.turns[1], -along));
    }
    let height: Wide<S> = is_high_deeper.select(heights[1], heights[0]);
    let friction_levers: [Wide<S>; 2] = [dot(pivots.offset, normal) + (height - deepest), height];
    batch.spin.friction_levers[0].update(settled, friction_levers[0]);
    batch.spin.friction_levers[1].update(settled, friction_levers[1]);
    let radius: Wide<S> = if POINTS == 1 { contact.rolling_radius } else { zero };
    let arms: [Wide<S>; 2] = rocking_arms(pivots.turns, summaries.min_extent, radius, friction_levers);
    let (rocks, old): (LaneSet, LaneSet) =
        (LaneSet::of(settled & (arms[0] + arms[1]).simd_gt(zero)), batch.core.flags.rocks);
    if (rocks | old).any() {
        batch.rare.rocking_levers[0].update(settled, arms[0].sqrt());
        batch.rare.rocking_levers[1].update(settled, arms[1].sqrt());
        batch.core.flags.rocks = rocks | (old & !LaneSet::of(settled));
    }
    for (axis, &part) in normal.iter().enumerate() {
        batch.core.normal[axis].update(settled, part);
        batch.tracking.found_at[axis].update(settled, summaries.offset[axis]);
    }
    batch.tracking.rotation_drift.update(settled, zero);
    let flags = &mut batch.core.flags;
    let settled = LaneSet::of(settled);
    flags.has_lever = flags.has_lever | settled;
    flags.has_stale_masses |= settled.any();
    settled
}

#[inline(always)]
pub(super) fn set_overlap<S: Simd, const POINTS: usize>(batch: &mut Batch<POINTS>, overlap: Wide<S>) {
    batch.rare.overlap = overlap.into();
    batch.core.flags.overlapped = LaneSet::of(overlap.simd_gt(0.0));
}
