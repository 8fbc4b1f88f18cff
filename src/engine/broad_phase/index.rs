//! Finds items by their bounds, however they come, move and go.
//!
//! An item that is new, or lands far from where it was, would spoil its node in a large tree. It
//! waits in a small one until there are enough to repay sorting all.

use std::sync::Arc;

use bevy::math::Vec2;
use fearless_simd::{Level, Simd};
use macro_rules_attribute::macro_rules_derive;

use super::{
    bvh::{Bvh, SearchQueue},
    categories::{Categories, Wanted},
};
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
    /// By item.
    categories: Arc<Vec<Categories>>,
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
            self.recent.categorize(item, Categories::of(item, &self.categories));
        }
    }

    pub fn categorize(&mut self, item: u32, categories: Categories) {
        if Categories::of(item, &self.categories) != categories {
            let all: &mut Vec<Categories> = Arc::make_mut(&mut self.categories);
            all.resize(all.len().max(item as usize + 1), Categories::default());
            all[item as usize] = categories;
            self.settled.categorize(item, categories);
            self.recent.categorize(item, categories);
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
            self.settled.rebuild_with(&mut self.recent, &self.categories, workers);
            self.traffic = 0;
        }
        self.settled.refresh(&self.categories, workers);
        self.recent.refresh(&self.categories, workers);
    }

    /// As [`Bvh::search`].
    #[inline(always)]
    pub fn search<S: Simd>(
        &self,
        simd: S,
        wanted: Wanted,
        region: Aabb,
        waiting: &mut SearchQueue,
        mut visit: impl FnMut(u32) -> bool,
    ) -> bool {
        for tree in [&self.settled, &self.recent] {
            if !tree.search(simd, wanted, region, waiting, &mut visit) {
                return false;
            }
        }
        true
    }

    /// Like [`Self::search`], for one search on its own. It is not generic, so that it is compiled once.
    pub fn visit_while(&self, level: Level, wanted: Wanted, region: Aabb, visit: &mut dyn FnMut(u32) -> bool) {
        dispatch!(level, simd => self.search(simd, wanted, region, &mut SearchQueue::default(), visit));
    }

    #[inline]
    pub fn visit(&self, level: Level, region: Aabb, visit: impl FnMut(u32)) {
        self.visit_among(level, Wanted::All, region, visit);
    }

    #[inline]
    pub fn visit_among(&self, level: Level, wanted: Wanted, region: Aabb, mut visit: impl FnMut(u32)) {
        self.visit_while(level, wanted, region, &mut |item| {
            visit(item);
            true
        });
    }

    /// As [`Bvh::cast`].
    #[inline]
    pub fn cast(
        &self,
        level: Level,
        wanted: Wanted,
        bounds: Aabb,
        motion: Vec2,
        limit: &mut f32,
        mut visit: impl FnMut(u32, &mut f32),
    ) {
        for tree in [&self.settled, &self.recent] {
            tree.cast(level, wanted, bounds, motion, limit, &mut visit);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::collider::LayerFilter;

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
    fn a_search_by_layers_misses_none_that_it_meets_and_passes_over_most_others() {
        let mut random = fastrand::Rng::with_seed(3);
        let on = |layers: u32| Categories { filter: LayerFilter { layers, mask: u32::MAX }, ..Categories::NONE };
        let wanted = Wanted::Meeting(LayerFilter { layers: 1, mask: 2 });
        let mut index = SpatialIndex::default();
        let mut layers = vec![0; 3000];
        for round in 0..6000 {
            let item: usize = if round < layers.len() { round } else { random.usize(..layers.len()) };
            layers[item] = if random.u8(..) == 0 { 2 } else { 1 };
            index.categorize(item as u32, on(layers[item]));
            if round < layers.len() || random.bool() {
                index.set(item as u32, Aabb::around(Vec2::new(random.f32(), random.f32()) * 50.0, Vec2::ONE));
            }
            index.refresh(&Workers::ALONE);
            if round % 20 == 0 {
                let mut found: Vec<usize> = Vec::new();
                index.visit_among(Level::new(), wanted, Aabb::around(Vec2::ZERO, Vec2::MAX), |it| {
                    found.push(it as usize)
                });
                assert!((0..layers.len()).all(|item| layers[item] != 2 || found.contains(&item)), "round {round}");
                assert!(found.len() < 300, "round {round}");
            }
        }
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
