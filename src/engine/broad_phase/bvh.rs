//! A packed bounding volume hierarchy with eight boxes to a node, tested in vector lanes.
//!
//! It is a cache: its shape decides how fast a search is, and never what the search finds.

use bevy::math::{Vec2, Vec4};
use fearless_simd::{Level, Simd, prelude::*};
use macro_rules_attribute::macro_rules_derive;

use super::categories::{Categories, Wanted};
use crate::{
    engine::{
        parallel::Workers,
        simd::{LANES, Lanes, dispatch, max, min, splat},
    },
    geometry::Aabb,
    state::{impl_plain_value, impl_value},
};

const NOWHERE: u32 = u32::MAX;

/// Items may move this many times each, on average, before the tree is rebuilt around them.
const MOVES_PER_REBUILD: usize = 8;

/// New items are appended unsorted until there is one for this many old ones.
const ITEMS_PER_INSERT: usize = 16;

/// The fewest items worth handing to another thread to sort.
const SORTED_PER_PART: usize = 512;

/// Room for what waits during a search: seven on each level of the deepest tree, and one more.
const MAX_WAITING: usize = 80;

/// A search goes breadth first until this many have waited, and then depth first, which needs little room.
const BREADTH: usize = 104;

/// A node or an item that waits is its index times this, plus how many levels are below it.
const MAX_LEVELS: u32 = 16;

/// For each set of lanes, those in it, times [`MAX_LEVELS`].
static LANES_OF: [[u8; LANES]; 1 << LANES] = {
    let mut table = [[0; LANES]; 1 << LANES];
    let mut index: usize = 0;
    while index < table.len() * LANES {
        let (set, lane) = (index / LANES, index % LANES);
        if set >> lane & 1 != 0 {
            table[set][(set % (1 << lane)).count_ones() as usize] = lane as u8 * MAX_LEVELS as u8;
        }
        index += 1;
    }
    table
};

/// Stands in for 1 / 0, which would make a NaN of a box that is just touched.
const STEEPEST: f32 = 1e30;

#[derive(Clone, Copy)]
struct BvhNode {
    min_x: Lanes,
    min_y: Lanes,
    max_x: Lanes,
    max_y: Lanes,
}

impl BvhNode {
    const EMPTY: Self = Self {
        min_x: Lanes([f32::INFINITY; LANES]),
        min_y: Lanes([f32::INFINITY; LANES]),
        max_x: Lanes([f32::NEG_INFINITY; LANES]),
        max_y: Lanes([f32::NEG_INFINITY; LANES]),
    };

    fn get(&self, lane: usize) -> Aabb {
        Aabb {
            min: Vec2::new(self.min_x.0[lane], self.min_y.0[lane]),
            max: Vec2::new(self.max_x.0[lane], self.max_y.0[lane]),
        }
    }

    fn set(&mut self, lane: usize, bounds: Aabb) {
        (self.min_x.0[lane], self.min_y.0[lane]) = bounds.min.into();
        (self.max_x.0[lane], self.max_y.0[lane]) = bounds.max.into();
    }

    fn bounds(&self) -> Aabb {
        let halves = |lanes: &Lanes| [Vec4::from_slice(&lanes.0), Vec4::from_slice(&lanes.0[4..])];
        let least = |[low, high]: [Vec4; 2]| low.min(high).min_element();
        let most = |[low, high]: [Vec4; 2]| low.max(high).max_element();
        Aabb {
            min: Vec2::new(least(halves(&self.min_x)), least(halves(&self.min_y))),
            max: Vec2::new(most(halves(&self.max_x)), most(halves(&self.max_y))),
        }
    }
}

/// The nodes and items that a search has yet to look at.
pub(crate) struct SearchQueue([u32; BREADTH + MAX_WAITING + LANES]);

impl Default for SearchQueue {
    fn default() -> Self {
        Self([0; _])
    }
}

#[derive(Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct Bvh {
    /// Lane `n` of level 0 bounds `items[n]`. On higher levels it bounds node `n` of the one below.
    levels: Vec<Vec<BvhNode>>,
    /// For each node, what its items have, or have had since the last rebuild.
    categories: Vec<Vec<Categories>>,
    items: Vec<u32>,
    /// Where each item is in `items`.
    places: Vec<u32>,
    /// Nodes of level 0 whose ancestors are out of date.
    stale: Vec<u32>,
    moves: usize,
    inserts: usize,
}

impl Bvh {
    /// Adds or moves an item. [`Self::refresh`] must follow before a search.
    pub fn set(&mut self, item: u32, bounds: Aabb) {
        if self.nudge(item, bounds) {
            return;
        }
        if self.places.len() <= item as usize {
            self.places.resize(item as usize + 1, NOWHERE);
        }
        if self.places[item as usize] == NOWHERE {
            self.places[item as usize] = self.items.len() as u32;
            self.items.push(item);
            if self.items.len() % LANES == 1 {
                self.resize_levels();
            }
        }
        // An item that lands far from where it was spoils its node as much as a new one does.
        let place = self.places[item as usize] as usize;
        self.levels[0][place / LANES].set(place % LANES, bounds);
        self.stale.push((place / LANES) as u32);
        self.inserts += 1;
    }

    /// Moves an item if `bounds` overlap those that it has, and returns whether they did.
    #[inline]
    pub fn nudge(&mut self, item: u32, bounds: Aabb) -> bool {
        let Some(&place) = self.places.get(item as usize).filter(|&&place| place != NOWHERE) else { return false };
        let node = &mut self.levels[0][place as usize / LANES];
        let lane = place as usize % LANES;
        let is_near = node.get(lane).overlaps(bounds);
        if is_near {
            node.set(lane, bounds);
            self.stale.push(place / LANES as u32);
            self.moves += 1;
        }
        is_near
    }

    /// Tells the nodes above `item` of its categories, if it is here.
    pub fn categorize(&mut self, item: u32, categories: Categories) {
        let Some(&place) = self.places.get(item as usize).filter(|&&place| place != NOWHERE) else { return };
        let mut node = place as usize;
        for level in &mut self.categories {
            node /= LANES;
            level[node].add(categories);
        }
    }

    /// It counts those that were removed since the last rebuild.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether its items have moved enough to repay a rebuild.
    pub fn is_worn(&self) -> bool {
        self.moves > self.len() * MOVES_PER_REBUILD
    }

    pub fn remove(&mut self, item: u32) {
        if let Some(&place) = self.places.get(item as usize).filter(|&&place| place != NOWHERE) {
            self.levels[0][place as usize / LANES].set(place as usize % LANES, Aabb::EMPTY);
        }
    }

    /// `categories` are by item.
    pub fn refresh(&mut self, categories: &[Categories], workers: &Workers) {
        let count = self.items.len();
        if self.inserts > count / ITEMS_PER_INSERT + LANES || self.is_worn() {
            self.rebuild_with(&mut Self::default(), categories, workers);
        } else if self.stale.is_empty() {
            return;
        } else if self.stale.len() * self.levels.len() * LANES > count {
            self.refit_all();
        } else {
            for index in 0..self.stale.len() {
                let mut node = self.stale[index] as usize;
                for level in 1..self.levels.len() {
                    self.refit(level, node);
                    node /= LANES;
                }
            }
        }
        self.stale.clear();
    }

    /// Calls `visit` with each item whose bounds overlap `region`, in no fixed order, for as long as it returns true.
    /// Returns whether it got to the end.
    ///
    /// Mispredicted branches are most of a search's time. So a node's hits are queued with none, and going breadth first
    /// brings all the nodes before all the items.
    #[inline(always)]
    pub fn search<S: Simd>(
        &self,
        simd: S,
        wanted: Wanted,
        region: Aabb,
        SearchQueue(waiting): &mut SearchQueue,
        visit: &mut impl FnMut(u32) -> bool,
    ) -> bool {
        if self.levels.is_empty() {
            return true;
        }
        // An endless region would overlap even the empty lanes.
        let region = Aabb { min: region.min.max(Vec2::MIN), max: region.max.min(Vec2::MAX) };
        let (min_x, min_y) = (splat(simd, region.min.x), splat(simd, region.min.y));
        let (max_x, max_y) = (splat(simd, region.max.x), splat(simd, region.max.y));
        waiting[0] = self.levels.len() as u32;
        let (mut front, mut back): (usize, usize) = (0, 1);
        while front < back {
            let next: u32 = if back < BREADTH {
                front += 1;
                waiting[front - 1]
            } else {
                back -= 1;
                waiting[back]
            };
            let index = (next / MAX_LEVELS) as usize;
            let Some(level) = (next % MAX_LEVELS).checked_sub(1) else {
                if visit(self.items[index]) {
                    continue;
                }
                return false;
            };
            let node = &self.levels[level as usize][index];
            let overlap = node.min_x.load(simd).simd_le(max_x)
                & node.min_y.load(simd).simd_le(max_y)
                & node.max_x.load(simd).simd_ge(min_x)
                & node.max_y.load(simd).simd_ge(min_y);
            let is_wanted: bool = wanted.may_be_among(|| self.categories[level as usize][index]);
            let hits: u8 = overlap.to_bitmask() as u8 * u8::from(is_wanted);
            let first_child: u32 = (index * LANES) as u32 * MAX_LEVELS + level;
            let children: [u32; LANES] = LANES_OF[usize::from(hits)].map(|lane| first_child + u32::from(lane));
            waiting[back..back + LANES].copy_from_slice(&children);
            back += hits.count_ones() as usize;
        }
        true
    }

    /// Calls `visit` with each item whose bounds `bounds` crosses in `limit` times `motion`, near ones
    /// first. It can lower the limit, which must be finite.
    pub fn cast(
        &self,
        level: Level,
        wanted: Wanted,
        bounds: Aabb,
        motion: Vec2,
        limit: &mut f32,
        visit: &mut dyn FnMut(u32, &mut f32),
    ) {
        if !self.levels.is_empty() {
            dispatch!(level, simd => self.cast_with(simd, wanted, bounds, motion, limit, visit));
        }
    }

    #[inline(always)]
    fn cast_with<S: Simd>(
        &self,
        simd: S,
        wanted: Wanted,
        bounds: Aabb,
        motion: Vec2,
        limit: &mut f32,
        visit: &mut dyn FnMut(u32, &mut f32),
    ) {
        let backwards = motion.cmplt(Vec2::ZERO);
        let rate = motion.abs().recip().min(Vec2::splat(STEEPEST)) * Vec2::select(backwards, Vec2::NEG_ONE, Vec2::ONE);
        let front = Vec2::select(backwards, bounds.min, bounds.max);
        let back = Vec2::select(backwards, bounds.max, bounds.min);
        // When it is reached, how many levels are below it, and its index. The nearest is last.
        let mut waiting = [(0.0f32, 0u32, 0u32); MAX_WAITING];
        waiting[0].1 = self.levels.len() as u32;
        let mut count = 1;
        while count > 0 {
            count -= 1;
            let (time, height, index) = waiting[count];
            if time > *limit {
                continue;
            }
            if height == 0 {
                visit(self.items[index as usize], limit);
                continue;
            }
            if !wanted.may_be_among(|| self.categories[height as usize - 1][index as usize]) {
                continue;
            }
            let node = &self.levels[height as usize - 1][index as usize];
            let (near_x, far_x) = if backwards.x { (&node.max_x, &node.min_x) } else { (&node.min_x, &node.max_x) };
            let (near_y, far_y) = if backwards.y { (&node.max_y, &node.min_y) } else { (&node.min_y, &node.max_y) };
            let enter = max((near_x.load(simd) - front.x) * rate.x, (near_y.load(simd) - front.y) * rate.y);
            let leave = min((far_x.load(simd) - back.x) * rate.x, (far_y.load(simd) - back.y) * rate.y);
            let mut hits = max(enter, splat(simd, 0.0)).simd_le(min(leave, splat(simd, *limit))).to_bitmask();
            let times = Lanes::from(enter).0;
            let floor = count;
            while hits != 0 {
                let lane = hits.trailing_zeros();
                hits &= hits - 1;
                let time = times[lane as usize];
                let mut place = count;
                while place > floor && waiting[place - 1].0 < time {
                    waiting[place] = waiting[place - 1];
                    place -= 1;
                }
                waiting[place] = (time, height - 1, index * LANES as u32 + lane);
                count += 1;
            }
        }
    }

    fn resize_levels(&mut self) {
        let mut lanes = self.items.len();
        for level in 0.. {
            let is_new = level == self.levels.len();
            if is_new {
                self.levels.push(Vec::new());
                self.categories.push(Vec::new());
            }
            lanes = lanes.div_ceil(LANES);
            self.levels[level].resize(lanes, BvhNode::EMPTY);
            self.categories[level].resize(lanes, Categories::NONE);
            if is_new && level > 0 {
                self.refit(level, 0);
                self.categories[level][0] = self.categories[level - 1][0];
            }
            if lanes <= 1 {
                self.levels.truncate(level + 1);
                self.categories.truncate(level + 1);
                return;
            }
        }
    }

    fn refit(&mut self, level: usize, child: usize) {
        let bounds = self.levels[level - 1][child].bounds();
        self.levels[level][child / LANES].set(child % LANES, bounds);
    }

    fn refit_all(&mut self) {
        for level in 1..self.levels.len() {
            for child in 0..self.levels[level - 1].len() {
                self.refit(level, child);
            }
        }
    }

    /// Takes over the items of `other`, and sorts all.
    pub fn rebuild_with(&mut self, other: &mut Self, categories: &[Categories], workers: &Workers) {
        let mut sorting = Vec::with_capacity(self.len() + other.len());
        for tree in [&*self, &core::mem::take(other)] {
            let placed = tree.items.iter().enumerate();
            let bounded = placed.map(|(place, &item)| (tree.levels[0][place / LANES].get(place % LANES), item));
            sorting.extend(bounded.filter(|&(bounds, _)| bounds != Aabb::EMPTY));
        }
        let count = sorting.len();
        let mut parts = vec![&mut sorting[..]];
        while parts.len() < workers.parts(count, SORTED_PER_PART) {
            let mut halves = Vec::new();
            workers.share(parts.into_iter(), &mut halves, |items, halves| halves.extend(halve(items)));
            parts = halves;
        }
        workers.work_on(parts.into_iter(), sort_into_nodes);

        self.items.clear();
        self.items.extend(sorting.iter().map(|&(_, item)| item));
        self.places.clear();
        self.places.resize(self.items.iter().max().map_or(0, |&item| item as usize + 1), NOWHERE);
        self.levels.iter_mut().for_each(Vec::clear);
        self.categories.iter_mut().for_each(Vec::clear);
        if self.items.is_empty() {
            self.levels.clear();
            self.categories.clear();
        } else {
            self.resize_levels();
        }
        for (place, &(bounds, item)) in sorting.iter().enumerate() {
            self.places[item as usize] = place as u32;
            self.levels[0][place / LANES].set(place % LANES, bounds);
            self.categories[0][place / LANES].add(Categories::of(item, categories));
        }
        for level in 1..self.categories.len() {
            for child in 0..self.categories[level - 1].len() {
                let below: Categories = self.categories[level - 1][child];
                self.categories[level][child / LANES].add(below);
            }
        }
        self.moves = 0;
        self.inserts = 0;
        self.stale.clear();
        self.refit_all();
    }
}

fn sort_into_nodes(items: &mut [(Aabb, u32)]) {
    if items.len() > LANES {
        for item in halve(items) {
            sort_into_nodes(item);
        }
    }
}

/// Splits along the longer side, at a power of two so that the halves fall on whole nodes.
fn halve(items: &mut [(Aabb, u32)]) -> [&mut [(Aabb, u32)]; 2] {
    if items.len() <= LANES {
        return [items, &mut []];
    }
    // A sample is enough to tell which side is longer.
    let sample = items.iter().step_by((items.len() / 64) | 1);
    let spread = sample.map(|(bounds, _)| Aabb::around(bounds.center(), Vec2::ZERO)).fold(Aabb::EMPTY, Aabb::union);
    let size = spread.max - spread.min;
    let middle = items.len().next_power_of_two() / 2;
    if size.x > size.y {
        items.select_nth_unstable_by(middle, |a, b| (a.0.min.x + a.0.max.x).total_cmp(&(b.0.min.x + b.0.max.x)));
    } else {
        items.select_nth_unstable_by(middle, |a, b| (a.0.min.y + a.0.max.y).total_cmp(&(b.0.min.y + b.0.max.y)));
    }
    items.split_at_mut(middle).into()
}

impl_plain_value!(BvhNode);
