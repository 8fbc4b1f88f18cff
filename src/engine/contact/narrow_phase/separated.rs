//! The pairs with no contact, which are little more than two ids.

use core::ops::Range;

use bevy::math::{Vec2, Vec4};
use fearless_simd::{Simd, prelude::*};
use macro_rules_attribute::macro_rules_derive;

use super::{
    boxes::{BoxPairs, CoreBoxes, Vector, dot, gather_cores},
    manifold::IGNORED,
    rounded::RoundedPairs,
    summaries::PairSummaries,
};
use crate::{
    engine::{
        collider::ColliderId,
        contact::{filter::ContactFilter, pair::ContactPair},
        parallel::Workers,
        simd::{LANES, LaneSet, Lanes, Mask, Wide, columns, dispatch, max, min},
    },
    state::{impl_plain_value, impl_value},
};

#[derive(Clone, Copy, Default)]
pub(crate) struct SeparatedPair {
    pub ids: [ColliderId; 2],
    /// The shapes' offset when they were last looked at.
    found_at: Vec2,
    /// How far apart they were then, less their swing since.
    clearance: f32,
}

#[derive(Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct SeparatedPairs {
    pub list: Vec<SeparatedPair>,
    /// How many were added since all were last put in order.
    unsorted: usize,
}

/// A part of the list, once it has been looked at.
struct CheckedPart {
    /// Where the pairs that stay have been gathered.
    staying: Range<usize>,
    met: Vec<ContactPair>,
}

impl SeparatedPairs {
    #[inline]
    pub fn add(&mut self, pairs: impl IntoIterator<Item = [ColliderId; 2]>) {
        let before = self.list.len();
        self.list.extend(pairs.into_iter().map(|ids| SeparatedPair { ids, ..SeparatedPair::default() }));
        self.unsorted += self.list.len() - before;
    }

    pub fn forget_clearances(&mut self) {
        for near in &mut self.list {
            near.clearance = 0.0;
        }
    }

    /// Drops the pairs that have parted, and moves to `unbatched` those that now have a contact.
    pub fn find_contacts(&mut self, unbatched: &mut Vec<ContactPair>, filter: &ContactFilter, workers: &Workers) {
        // Pairs in the order of their colliders make this pass walk through memory in order.
        if self.unsorted > 2 * self.list.len() {
            self.list.sort_by_key(|near| near.ids[1]);
            self.unsorted = 0;
        }
        let parts = workers.collect(&mut self.list, 128, |range, pairs, sifted| {
            let mut met = Vec::new();
            let kept = dispatch!(filter.step.settings.level, simd => check_pairs(simd, pairs, &mut met, filter));
            sifted.push(CheckedPart { staying: range.start..range.start + kept, met });
        });
        let mut end = 0;
        for CheckedPart { staying, mut met } in parts {
            self.list.copy_within(staying.clone(), end);
            end += staying.len();
            unbatched.append(&mut met);
        }
        self.list.truncate(end);
        shrink_if_oversized(&mut self.list);
    }
}

/// Returns how many of `pairs` stay, which it has moved to the front.
#[cfg_attr(not(unoptimized), inline(always))]
fn check_pairs<S: Simd>(
    simd: S,
    pairs: &mut [SeparatedPair],
    met: &mut Vec<ContactPair>,
    filter: &ContactFilter,
) -> usize {
    let mut kept = 0;
    let skin = filter.step.skin();
    for start in (0..pairs.len()).step_by(LANES) {
        let count = LANES.min(pairs.len() - start);
        let mut batch = [pairs[start]; LANES];
        match pairs[start..].first_chunk() {
            Some(whole) => batch = *whole,
            None => batch[..count].copy_from_slice(&pairs[start..]),
        }
        let summaries = PairSummaries::gather(simd, filter.view.colliders, |side, lane| batch[lane].ids[side]);
        let circles = summaries.circles(skin);
        let mut are_apart = circles.gap.simd_gt(circles.margin);
        if !summaries.are_balls.all_true() {
            let [x, y, clearance, _] =
                columns(simd, |lane| Vec4::from((batch[lane].found_at, batch[lane].clearance, 0.0)));
            let mut clearance = clearance - summaries.rotation_drift;
            let gap = max(circles.gap, clearance - (summaries.offset[0] - x).abs() - (summaries.offset[1] - y).abs());
            // Other shapes may meet along any normal.
            let [first, second] = summaries.motions;
            let widest =
                summaries.motion_margin + skin + first[0].abs() + first[1].abs() + second[0].abs() + second[1].abs();
            are_apart = (summaries.are_balls & are_apart) | gap.simd_gt(widest) & !summaries.are_balls;
            let unsure: Mask<S> = summaries.proxies_meet & summaries.are_calm() & !are_apart & !summaries.are_balls;
            if unsure.any_true() {
                let colliders = filter.view.colliders;
                let cores: CoreBoxes<S> = gather_cores(simd, |side, lane| colliders.core_box(batch[lane].ids[side]));
                let boxes: BoxPairs<S> = BoxPairs::new(cores, summaries.offset);
                let mut are_clear: Mask<S> = unsure & boxes.are_boxes & boxes.clearance().simd_gt(widest);
                clearance = are_clear.select(boxes.clearance(), clearance);
                if (unsure & !are_clear).any_true() {
                    let shapes: RoundedPairs<S> = summaries.rounded(cores);
                    let way: Vector<S> = shapes.parting_way();
                    let first: Wide<S> = min(shapes.cores[0].extent(way), summaries.sides[0].outer_radius);
                    let second: Wide<S> = min(shapes.cores[1].extent(way), summaries.sides[1].outer_radius);
                    let gap: Wide<S> = dot(way, summaries.offset) - first - second;
                    let are_parted: Mask<S> =
                        unsure & !are_clear & gap.simd_gt(summaries.reach_along(way, &shapes, skin));
                    clearance = are_parted.select(gap, clearance);
                    are_clear |= are_parted;
                }
                are_apart |= are_clear;
                let [x, y]: [Lanes; 2] = [summaries.offset[0].into(), summaries.offset[1].into()];
                for lane in LaneSet::of(are_clear).lanes() {
                    batch[lane].found_at = Vec2::new(x.0[lane], y.0[lane]);
                }
            }
            for (near, clearance) in batch.iter_mut().zip(Lanes::from(clearance).0) {
                near.clearance = clearance;
            }
        }
        let mut stays = LaneSet::of(summaries.proxies_meet);
        let doubtful = stays & !LaneSet::of(summaries.are_calm() & are_apart);
        for lane in doubtful.lanes() {
            filter.view.colliders.prefetch(batch[lane].ids);
        }
        for lane in doubtful.lanes().take_while(|&lane| lane < count) {
            if !(batch[lane].clearance == IGNORED && LaneSet::of(summaries.are_calm()).has(lane)) {
                stays.set(lane, look_closer(&mut batch[lane], met, filter));
            }
        }
        for (lane, &near) in batch.iter().enumerate().take(count) {
            pairs[kept] = near;
            kept += usize::from(stays.has(lane));
        }
    }
    kept
}

/// Returns whether the pair stays near.
#[inline(never)]
fn look_closer(near: &mut SeparatedPair, met: &mut Vec<ContactPair>, filter: &ContactFilter) -> bool {
    let mut pair = ContactPair::new(near.ids, filter.view.colliders);
    pair.update(filter);
    near.found_at = pair.found_at;
    near.clearance = pair.clearance;
    let stays = pair.point_count == 0 && !pair.parted;
    if pair.point_count > 0 {
        met.push(pair);
    }
    stays
}

/// Gives back the memory of a passing crush.
pub(crate) fn shrink_if_oversized<T>(items: &mut Vec<T>) {
    if items.capacity() > 8 * items.len() + 8192 {
        items.shrink_to(2 * items.len() + 4096);
    }
}

impl_plain_value!(SeparatedPair);
