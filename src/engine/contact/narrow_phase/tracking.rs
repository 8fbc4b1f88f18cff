//! Renews the contacts of polygons, pieces of compounds and static colliders in lanes, while they stay on the same sides.

use bevy::math::Vec2;
use fearless_simd::{Simd, prelude::*};

use super::{
    boxes::{LaneContact, dot, minus, perp, plus},
    facets::{FacetContact, FacetPairs, FacetRows},
    manifold::FAST_APPROACH,
    renewal::{Pivots, renew},
    rocking::BOTH_TURNING,
    summaries::PairSummaries,
    turning::may_turn_far,
};
use crate::{
    engine::{
        collider::{Collider, ColliderId, Colliders},
        contact::{MANY_CONTACTS, filter::ContactFilter, graph::Batch},
        simd::{LANES, LaneSet, Lanes, Mask, Wide, max, min, splat},
    },
    geometry::{NEAR_END, Shape},
};

/// What is read from the colliders of some lanes.
#[derive(Default)]
struct Sides {
    rows: [[FacetRows; LANES]; 2],
    /// Those whose contacts depend on nothing but shapes. One-way platforms and kinematic bodies have rules of their own.
    ordinary: LaneSet,
    /// For each side, those that a neighbour may lie flush with, and those that a push can turn.
    seamed: [LaneSet; 2],
    turning: [LaneSet; 2],
    turning_far: LaneSet,
}

impl Sides {
    #[inline(never)]
    fn read(&mut self, colliders: &Colliders, ids: &[[ColliderId; LANES]; 2], normal: &[Lanes; 2], lanes: LaneSet) {
        for lane in lanes.lanes() {
            colliders.prefetch([ids[0][lane], ids[1][lane]]);
        }
        for lane in lanes.lanes() {
            let normal = Vec2::new(normal[0].0[lane], normal[1].0[lane]);
            let (mut is_ordinary, mut turns_far): (bool, bool) = (true, false);
            for (side, direction) in [normal, -normal].into_iter().enumerate() {
                let collider: &Collider = &colliders[ids[side][lane]];
                let is_static: bool = ids[side][lane].is_static();
                self.rows[side][lane] = FacetRows::new(collider.turned(), direction, collider.arm);
                let is_a_circle: bool = matches!(collider.spec.shape, Shape::Circle { .. });
                self.seamed[side].set(lane, (is_static | collider.is_piece) & !is_a_circle);
                self.turning[side].set(lane, !(is_static | collider.is_round));
                is_ordinary &= collider.spec.up.is_none() & (collider.immovable == is_static);
                turns_far |= may_turn_far(collider);
            }
            self.ordinary.set(lane, is_ordinary);
            self.turning_far.set(lane, turns_far);
        }
    }
}

/// Returns those of `lanes` that it has renewed.
#[cfg_attr(not(unoptimized), inline(always))]
pub(super) fn track_facets<S: Simd, const POINTS: usize>(
    simd: S,
    batch: &mut Batch<POINTS>,
    summaries: &PairSummaries<S>,
    lanes: LaneSet,
    filter: &ContactFilter,
) -> LaneSet {
    let mut sides = Sides::default();
    sides.read(filter.view.colliders, &batch.tracking.colliders, &batch.core.normal, lanes);
    let pairs: FacetPairs<S> = FacetPairs::new(simd, &sides.rows, summaries.offset);
    let (zero, skin): (Wide<S>, f32) = (splat(simd, 0.0), filter.step.skin());
    let seam: Wide<S> = min(splat(simd, filter.step.seam()), summaries.min_extent * 0.25);
    let FacetContact { mut contact, has_two_points, is_on, inset } = pairs.contact(summaries.min_extent, seam);
    let LaneContact { is_found, normal, distance, separations, .. } = contact;

    // No seam can hide a shallow contact far from the ends of its face, or a corner of a piece that is on the other's face.
    let grounded: Mask<S> = batch.core.flags.grounded.mask(simd);
    let sliding: Wide<S> = dot(perp(normal), minus(summaries.motions[1], summaries.motions[0])).abs();
    let is_mid_face: Mask<S> = inset.simd_gt(sliding + NEAR_END * filter.step.seam()) & distance.simd_gt(-seam);
    let is_borne: Mask<S> = inset.simd_gt(filter.step.seam());
    let is_open: Mask<S> =
        ((!sides.seamed[0]).mask(simd) | (is_on[0] & is_mid_face) | (is_on[1] & is_borne & !grounded))
            & ((!sides.seamed[1]).mask(simd) | (is_on[1] & is_mid_face) | (is_on[0] & is_borne));

    // As `forecast_turn` would find.
    let mut is_straight: Mask<S> =
        (!sides.turning_far | sides.seamed[0] | sides.seamed[1]).mask(simd) | distance.simd_lt(zero);
    if filter.view.bodies.awake_count() > MANY_CONTACTS {
        is_straight |= summaries.are_rubble();
    }
    let (closing, margin): (Wide<S>, Wide<S>) = summaries.closing_and_margin(normal, skin);
    let has_both: Mask<S> = has_two_points & max(separations[0], separations[1]).simd_le(margin);
    // The normal of a round shape turns on the way to an impact, which needs a forecast.
    let is_at_hand: Mask<S> = distance.simd_le(pairs.radius_sum().simd_gt(seam).select(zero, splat(simd, skin)));
    let settled: Mask<S> = sides.ordinary.mask(simd)
        & is_found
        & is_open
        & (if POINTS == 2 { has_both } else { !has_both })
        & distance.simd_le(margin)
        & (is_at_hand | distance.simd_ge(closing))
        & (summaries.motion_margin.simd_le(skin) | (is_straight & distance.simd_le(skin)))
        & closing.simd_le(summaries.min_extent * FAST_APPROACH);

    let [first_arm, second_arm] = pairs.arms;
    for point in 0..2 {
        contact.alongs[point] += dot(second_arm, perp(normal));
        contact.heights[point] += dot(second_arm, normal);
    }
    contact.rolling_radius *= grounded.select(splat(simd, 1.0 / BOTH_TURNING), splat(simd, 1.0));
    let pivots = Pivots {
        offset: plus(summaries.offset, minus(first_arm, second_arm)),
        turns: [sides.turning[0].mask(simd), sides.turning[1].mask(simd)],
    };
    renew(simd, batch, summaries, (&contact, &pivots), settled)
}
