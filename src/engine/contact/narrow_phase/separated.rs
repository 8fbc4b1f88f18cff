//! The pairs with no contact, which are little more than two ids.

use core::ops::Range;

use bevy::math::{Vec2, Vec4};
use fearless_simd::{Simd, prelude::*};
use macro_rules_attribute::macro_rules_derive;

use super::{boxes::BoxPairs, summaries::Probed};
use crate::{
    engine::{
        collider::ColliderId,
        contact::{filter::Screen, pair::Pair},
        parallel::Team,
        simd::{LANES, LaneSet, Lanes, Mask, columns, dispatch, max},
    },
    state::{impl_plain_value, impl_value},
};

#[derive(Clone, Copy, Default)]
pub(crate) struct Near {
    pub ids: [ColliderId; 2],
    /// The shapes' offset when they were last looked at.
    found_at: Vec2,
    /// How far apart they were then, less their swing since.
    clearance: f32,
}

#[derive(Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct NearPairs {
    pub list: Vec<Near>,
    /// How many were added since all were last put in order.
    unsorted: usize,
}

/// A part of the list, once it has been looked at.
struct Sifted {
    /// Where the pairs that stay have been gathered.
    staying: Range<usize>,
    met: Vec<Pair>,
}

impl NearPairs {
    #[inline]
    pub fn add(&mut self, pairs: impl IntoIterator<Item = [ColliderId; 2]>) {
        let before = self.list.len();
        self.list.extend(pairs.into_iter().map(|ids| Near { ids, ..Near::default() }));
        self.unsorted += self.list.len() - before;
    }

    /// Drops the pairs that have parted, and moves to `loose` those that now have a contact.
    pub fn find_contacts(&mut self, loose: &mut Vec<Pair>, screen: &Screen, team: &Team) {
        // Pairs in the order of their colliders make this pass walk through memory in order.
        if self.unsorted > 2 * self.list.len() {
            self.list.sort_by_key(|near| near.ids[1]);
            self.unsorted = 0;
        }
        let parts = team.collect(&mut self.list, 128, |range, pairs, sifted| {
            let mut met = Vec::new();
            let kept = dispatch!(screen.step.settings.level, simd => sift(simd, pairs, &mut met, screen));
            sifted.push(Sifted { staying: range.start..range.start + kept, met });
        });
        let mut end = 0;
        for Sifted { staying, mut met } in parts {
            self.list.copy_within(staying.clone(), end);
            end += staying.len();
            loose.append(&mut met);
        }
        self.list.truncate(end);
        release_slack(&mut self.list);
    }
}

/// Returns how many of `pairs` stay, which it has moved to the front.
#[inline(always)]
fn sift<S: Simd>(simd: S, pairs: &mut [Near], met: &mut Vec<Pair>, screen: &Screen) -> usize {
    let (mut kept, skin) = (0, screen.step.skin());
    for start in (0..pairs.len()).step_by(LANES) {
        let count = LANES.min(pairs.len() - start);
        let mut batch = [pairs[start]; LANES];
        match pairs[start..].first_chunk() {
            Some(whole) => batch = *whole,
            None => batch[..count].copy_from_slice(&pairs[start..]),
        }
        let probed = Probed::gather(simd, screen.scenery.colliders, |side, lane| batch[lane].ids[side]);
        let circles = probed.circles(skin);
        let mut are_apart = circles.gap.simd_gt(circles.margin);
        if !probed.are_balls.all_true() {
            let [x, y, clearance, _] =
                columns(simd, |lane| Vec4::from((batch[lane].found_at, batch[lane].clearance, 0.0)));
            let mut clearance = clearance - probed.swung;
            let gap = max(circles.gap, clearance - (probed.offset[0] - x).abs() - (probed.offset[1] - y).abs());
            // Other shapes may meet along any normal.
            let [first, second] = probed.motions;
            let widest = probed.slack + skin + first[0].abs() + first[1].abs() + second[0].abs() + second[1].abs();
            are_apart = (probed.are_balls & are_apart) | gap.simd_gt(widest) & !probed.are_balls;
            let unsure: Mask<S> = probed.scopes_meet & probed.are_calm() & !are_apart & !probed.are_balls;
            if unsure.any_true() {
                let colliders = screen.scenery.colliders;
                let boxes =
                    BoxPairs::gather(simd, probed.offset, |side, lane| colliders.plain_box(batch[lane].ids[side]));
                let are_clear: Mask<S> = unsure & boxes.are_boxes & boxes.clearance().simd_gt(widest);
                (are_apart, clearance) = (are_apart | are_clear, are_clear.select(boxes.clearance(), clearance));
                let [x, y]: [Lanes; 2] = [probed.offset[0].into(), probed.offset[1].into()];
                for lane in LaneSet::of(are_clear).lanes() {
                    batch[lane].found_at = Vec2::new(x.0[lane], y.0[lane]);
                }
            }
            batch.iter_mut().zip(Lanes::from(clearance).0).for_each(|(near, clearance)| near.clearance = clearance);
        }
        let mut stays = LaneSet::of(probed.scopes_meet);
        let doubtful = stays & !LaneSet::of(probed.are_calm() & are_apart);
        doubtful.lanes().for_each(|lane| screen.scenery.colliders.foresee(batch[lane].ids));
        for lane in doubtful.lanes().take_while(|&lane| lane < count) {
            stays.set(lane, look_closer(&mut batch[lane], met, screen));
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
fn look_closer(near: &mut Near, met: &mut Vec<Pair>, screen: &Screen) -> bool {
    let mut pair = Pair::new(near.ids, screen.scenery.colliders);
    pair.update(screen);
    (near.found_at, near.clearance) = (pair.found_at, pair.clearance);
    let stays = pair.point_count == 0 && !pair.parted;
    if pair.point_count > 0 {
        met.push(pair);
    }
    stays
}

/// Gives back the memory of a passing crush.
pub(crate) fn release_slack<T>(items: &mut Vec<T>) {
    if items.capacity() > 8 * items.len() + 8192 {
        items.shrink_to(2 * items.len() + 4096);
    }
}

impl_plain_value!(Near);
