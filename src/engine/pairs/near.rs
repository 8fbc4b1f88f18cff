//! The pairs with no contact, which are no more than two ids.

use core::ops::Range;

use fearless_simd::{Simd, dispatch, prelude::*};

use super::{Pair, Screen, probe::Probed, release_slack};
use crate::engine::{
    ColliderId,
    lanes::{LANES, LaneSet},
    shared::Team,
};

#[derive(Clone, Default)]
pub(in crate::engine) struct NearPairs {
    pub list: Vec<[ColliderId; 2]>,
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
        self.list.extend(pairs);
        self.unsorted += self.list.len() - before;
    }

    /// Drops the pairs that have parted, and moves to `loose` those that now have a contact.
    pub(super) fn find_contacts(&mut self, loose: &mut Vec<Pair>, screen: &Screen, team: &Team) {
        // Pairs in the order of their colliders make this pass walk through memory in order.
        if self.unsorted > 2 * self.list.len() {
            self.list.sort_by_key(|ids| ids[1]);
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
fn sift<S: Simd>(simd: S, pairs: &mut [[ColliderId; 2]], met: &mut Vec<Pair>, screen: &Screen) -> usize {
    let mut kept = 0;
    for start in (0..pairs.len()).step_by(LANES) {
        let count = LANES.min(pairs.len() - start);
        let mut ids = [pairs[start]; LANES];
        match pairs[start..].first_chunk() {
            Some(whole) => ids = *whole,
            None => ids[..count].copy_from_slice(&pairs[start..]),
        }
        let probed = Probed::gather(simd, screen.scenery.colliders, |side, lane| ids[lane][side]);
        let circles = probed.circles(screen.step.skin());
        // Other shapes may meet along any normal.
        let [first, second] = probed.motions;
        let widest =
            probed.slack + screen.step.skin() + first[0].abs() + first[1].abs() + second[0].abs() + second[1].abs();
        let are_apart = probed.are_calm() & circles.gap.simd_gt(probed.are_balls.select(circles.margin, widest));
        let mut stays = LaneSet::of(probed.scopes_meet);
        for lane in (stays & !LaneSet::of(are_apart)).lanes().take_while(|&lane| lane < count) {
            stays.set(lane, look_closer(ids[lane], met, screen));
        }
        for (lane, &ids) in ids.iter().enumerate().take(count) {
            pairs[kept] = ids;
            kept += usize::from(stays.has(lane));
        }
    }
    kept
}

/// Returns whether the pair stays near.
#[inline(never)]
fn look_closer(ids: [ColliderId; 2], met: &mut Vec<Pair>, screen: &Screen) -> bool {
    let mut pair = Pair::new(ids, screen.scenery.colliders);
    pair.update(screen);
    let stays = pair.point_count == 0 && !pair.parted;
    if pair.point_count > 0 {
        met.push(pair);
    }
    stays
}
