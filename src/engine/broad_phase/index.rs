//! Finds items by their bounds, however they come, move and go.
//!
//! An item that is new, or lands far from where it was, would spoil its node in a large tree. It
//! waits in a small one until there are enough to repay sorting all.

use bevy::math::Vec2;
use fearless_simd::{Level, Simd};
use macro_rules_attribute::macro_rules_derive;

use super::bvh::{Bvh, SearchStack};
use crate::{
    engine::{
        parallel::Workers,
        simd::{LANES, dispatch},
    },
    geometry::Aabb,
    state::impl_value,
};

/// The trees are merged once the small one has an item for this many in the large one.
const SETTLED_PER_RECENT: usize = 8;

/// Or, if it has more than one node's worth, once it has been searched this many times for each item
/// in the large one.
const SEARCHES_PER_MERGE: usize = 4;

#[derive(Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct SpatialIndex {
    settled: Bvh,
    recent: Bvh,
    /// How many items have been set since the last merge. Each is likely to search.
    traffic: usize,
}

impl SpatialIndex {
    /// Adds or moves an item. [`Self::refresh`] must follow before a search.
    #[inline]
    pub fn set(&mut self, item: u32, bounds: Aabb) {
        self.traffic += 1;
        if !self.settled.nudge(item, bounds) {
            self.settled.remove(item);
            self.recent.set(item, bounds);
        }
    }

    pub fn remove(&mut self, item: u32) {
        self.settled.remove(item);
        self.recent.remove(item);
    }

    pub fn refresh(&mut self, workers: &Workers) {
        let settled = self.settled.len();
        let recent = self.recent.len();
        let is_costly = recent > LANES && self.traffic > settled * SEARCHES_PER_MERGE;
        if recent > settled / SETTLED_PER_RECENT || is_costly || self.settled.is_worn() {
            self.settled.rebuild_with(&mut self.recent, workers);
            self.traffic = 0;
        }
        self.settled.refresh(workers);
        self.recent.refresh(workers);
    }

    /// As [`Bvh::search`].
    #[inline(always)]
    pub fn search<S: Simd>(
        &self,
        simd: S,
        region: Aabb,
        waiting: &mut SearchStack,
        mut visit: impl FnMut(u32) -> bool,
    ) -> bool {
        for tree in [&self.settled, &self.recent] {
            if !tree.search(simd, region, waiting, &mut visit) {
                return false;
            }
        }
        true
    }

    /// Like [`Self::search`], for one search on its own. It is not generic, so that it is compiled once.
    pub fn visit_while(&self, level: Level, region: Aabb, visit: &mut dyn FnMut(u32) -> bool) {
        dispatch!(level, simd => self.search(simd, region, &mut SearchStack::default(), visit));
    }

    #[inline]
    pub fn visit(&self, level: Level, region: Aabb, mut visit: impl FnMut(u32)) {
        self.visit_while(level, region, &mut |item| {
            visit(item);
            true
        });
    }

    /// As [`Bvh::cast`].
    #[inline]
    pub fn cast(
        &self,
        level: Level,
        bounds: Aabb,
        motion: Vec2,
        limit: &mut f32,
        mut visit: impl FnMut(u32, &mut f32),
    ) {
        for tree in [&self.settled, &self.recent] {
            tree.cast(level, bounds, motion, limit, &mut visit);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_region_finds_each_item_once() {
        let mut index = SpatialIndex::default();
        let mut found = Vec::new();
        for item in 0..3 {
            index.set(item, Aabb::around(Vec2::X * item as f32, Vec2::ONE));
        }
        index.refresh(&Workers::ALONE);
        index.visit(Level::new(), Aabb::around(Vec2::ZERO, Vec2::INFINITY), |item| found.push(item));
        found.sort_unstable();
        assert_eq!(found, [0, 1, 2]);
    }

    #[test]
    fn a_search_finds_what_brute_force_finds_as_items_come_move_and_go() {
        let mut random = fastrand::Rng::with_seed(7);
        let random_box = |random: &mut fastrand::Rng| {
            Aabb::around(Vec2::new(random.f32(), random.f32()) * 50.0, Vec2::new(random.f32(), random.f32()) * 3.0)
        };
        let mut tree = SpatialIndex::default();
        let mut truth = [Aabb::EMPTY; 700];
        for round in 0..1500 {
            for _ in 0..if round % 100 == 99 { 200 } else { 2 } {
                let item = random.usize(..truth.len().min(round + 1));
                if random.f32() < 0.3 {
                    truth[item] = Aabb::EMPTY;
                    tree.remove(item as u32);
                } else {
                    truth[item] = random_box(&mut random);
                    tree.set(item as u32, truth[item]);
                }
            }
            tree.refresh(&Workers::ALONE);
            let region = random_box(&mut random).grown(5.0);
            let mut found = Vec::new();
            tree.visit(Level::new(), region, |item| found.push(item as usize));
            found.sort_unstable();
            let expected: Vec<usize> = (0..truth.len()).filter(|&item| truth[item].overlaps(region)).collect();
            assert_eq!(found, expected, "round {round}");
        }
    }
}
