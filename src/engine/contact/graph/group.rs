//! The batches of one colour and point count.

use core::ops::Range;

use super::batch::{Batch, BatchView, Core, Rare, Spin, Watch};
use crate::engine::{
    contact::pair::Pair,
    parallel::{Columns, even_ranges},
    simd::LANES,
};

/// A group is put in order again once this share of it has come, or been moved, out of order.
const DISORDER_SHARE: usize = 2;

/// One with fewer contacts fits in the cache in any order.
const FEWEST_TO_SORT: usize = 1024;

#[derive(Default)]
pub(super) struct Group<const POINTS: usize> {
    cores: Vec<Core<POINTS>>,
    spins: Vec<Spin<POINTS>>,
    rares: Vec<Rare>,
    watches: Vec<Watch>,
    pub seating: Seating,
    /// The indices of the loose pairs that are to join.
    pub arrivals: Vec<u32>,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Seating {
    /// The place after the last contact.
    end: usize,
    pub holes: Vec<u32>,
    disorder: usize,
}

/// Some batches of a group.
pub(super) struct Run<'a, const POINTS: usize> {
    range: Range<usize>,
    cores: &'a mut [Core<POINTS>],
    spins: &'a mut [Spin<POINTS>],
    rares: &'a mut [Rare],
    watches: &'a mut [Watch],
}

impl<'a, const POINTS: usize> Run<'a, POINTS> {
    #[inline(always)]
    pub fn batches(self, color: u8) -> impl Iterator<Item = Batch<'a, POINTS>> {
        let parts = self.cores.iter_mut().zip(self.spins).zip(self.rares).zip(self.watches).zip(self.range);
        parts.map(move |((((core, spin), rare), watch), index)| Batch {
            core,
            spin,
            rare,
            watch,
            color,
            index: index as u32,
        })
    }
}

impl<const POINTS: usize> Group<POINTS> {
    pub fn batch_count(&self) -> usize {
        self.cores.len()
    }

    #[inline]
    pub fn runs(&mut self, parts: usize) -> impl Iterator<Item = Run<'_, POINTS>> {
        let ranges = even_ranges(self.cores.len(), parts);
        let mut rest = (&mut self.cores[..], &mut self.spins[..], &mut self.rares[..], &mut self.watches[..]);
        ranges.map(move |range| {
            let (cores, spins, rares, watches) = rest.split_off(range.len());
            Run { range, cores, spins, rares, watches }
        })
    }

    #[inline]
    pub fn views(&self, color: u8) -> impl Iterator<Item = BatchView<'_, POINTS>> {
        (0..self.cores.len()).map(move |index| self.view(index, color))
    }

    #[inline]
    pub fn view(&self, index: usize, color: u8) -> BatchView<'_, POINTS> {
        let (core, spin) = (&self.cores[index], &self.spins[index]);
        BatchView { core, spin, rare: &self.rares[index], watch: &self.watches[index], color }
    }

    fn pair_at(&self, place: usize) -> Pair {
        self.view(place / LANES, 0).pair(place % LANES)
    }

    #[inline]
    pub fn batch(&mut self, index: usize) -> Batch<'_, POINTS> {
        let (core, spin) = (&mut self.cores[index], &mut self.spins[index]);
        let (rare, watch) = (&mut self.rares[index], &mut self.watches[index]);
        Batch { core, spin, rare, watch, color: 0, index: index as u32 }
    }

    fn put(&mut self, place: usize, pair: &Pair) {
        self.batch(place / LANES).put(place % LANES, pair);
    }

    /// Seats the arrivals and closes the holes, with contacts `spacing` places apart.
    pub fn rearrange(&mut self, loose: &[Pair], spacing: usize) {
        let (mut holes, mut arrivals) = (core::mem::take(&mut self.seating.holes), core::mem::take(&mut self.arrivals));
        self.seating.disorder += holes.len().max(arrivals.len());
        holes.sort_unstable();
        let (filled, open) = holes.split_at(holes.len().min(arrivals.len()));
        let appended = (self.seating.end..).step_by(spacing);
        self.seating.end += spacing * (arrivals.len() - filled.len());
        self.fit();
        for (&index, place) in arrivals.iter().zip(filled.iter().map(|&hole| hole as usize).chain(appended)) {
            self.put(place, &loose[index as usize]);
        }
        for &hole in open.iter().rev() {
            self.seating.end -= spacing;
            if hole as usize != self.seating.end {
                self.put(hole as usize, &self.pair_at(self.seating.end));
            }
            self.put(self.seating.end, &Pair::default());
        }
        self.fit();
        holes.clear();
        arrivals.clear();
        (self.seating.holes, self.arrivals) = (holes, arrivals);
    }

    /// Contacts in the order of their bodies make every pass walk through memory in order.
    pub fn sort_if_jumbled(&mut self) {
        if self.seating.end < FEWEST_TO_SORT || self.seating.disorder < self.seating.end / DISORDER_SHARE {
            return;
        }
        let pairs: Vec<Pair> = (0..self.seating.end).map(|place| self.pair_at(place)).collect();
        let mut order: Vec<(u32, u32)> = pairs.iter().map(|pair| pair.bodies[1].0).zip(0..).collect();
        order.sort_unstable_by_key(|&(body, _)| body);
        for (place, (_, index)) in order.into_iter().enumerate() {
            self.put(place, &pairs[index as usize]);
        }
        self.seating.disorder = 0;
    }

    /// Gives it as many batches as its seating needs.
    pub fn fit(&mut self) {
        fn resize<T: Clone + Default>(items: &mut Vec<T>, length: usize) {
            // Doubling would waste much of the engine's largest lists.
            if length > items.capacity() {
                items.reserve_exact(length + length / 4 - items.len());
            }
            items.resize_with(length, T::default);
            if items.capacity() > 4 * length + 64 {
                items.shrink_to(2 * length);
            }
        }
        let count = self.seating.end.div_ceil(LANES);
        resize(&mut self.cores, count);
        resize(&mut self.spins, count);
        resize(&mut self.rares, count);
        resize(&mut self.watches, count);
    }
}
