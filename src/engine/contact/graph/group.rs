//! The batches of one colour and point count.

use core::ops::Range;

use super::batch::{Angular, Batch, BatchView, Core, Rare, Tracking};
use crate::engine::{
    contact::pair::ContactPair,
    parallel::{Columns, even_ranges},
    simd::LANES,
};

/// A group is put in order again once this share of it has come, or been moved, out of order.
const DISORDER_SHARE: usize = 2;

/// One with fewer contacts is as quick in any order.
const FEWEST_TO_SORT: usize = 128;

#[derive(Default)]
pub(super) struct ColorGroup<const POINTS: usize> {
    cores: Vec<Core<POINTS>>,
    angulars: Vec<Angular<POINTS>>,
    rares: Vec<Rare>,
    trackings: Vec<Tracking>,
    pub occupancy: Occupancy,
    /// The indices of the unbatched pairs that are to join.
    pub arrivals: Vec<u32>,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Occupancy {
    /// The place after the last contact.
    end: usize,
    pub holes: Vec<u32>,
    disorder: usize,
}

/// Some batches of a group.
pub(super) struct BatchRun<'a, const POINTS: usize> {
    range: Range<usize>,
    cores: &'a mut [Core<POINTS>],
    angulars: &'a mut [Angular<POINTS>],
    rares: &'a mut [Rare],
    trackings: &'a mut [Tracking],
}

impl<'a, const POINTS: usize> BatchRun<'a, POINTS> {
    #[inline(always)]
    pub fn batches(self, color: u8) -> impl Iterator<Item = Batch<'a, POINTS>> {
        let parts = self.cores.iter_mut().zip(self.angulars).zip(self.rares).zip(self.trackings).zip(self.range);
        parts.map(move |((((core, spin), rare), tracking), index)| Batch {
            core,
            spin,
            rare,
            tracking,
            color,
            index: index as u32,
        })
    }
}

impl<const POINTS: usize> ColorGroup<POINTS> {
    pub fn batch_count(&self) -> usize {
        self.cores.len()
    }

    #[inline]
    pub fn runs(&mut self, parts: usize) -> impl Iterator<Item = BatchRun<'_, POINTS>> {
        let ranges = even_ranges(self.cores.len(), parts);
        let mut rest = (&mut self.cores[..], &mut self.angulars[..], &mut self.rares[..], &mut self.trackings[..]);
        ranges.map(move |range| {
            let (cores, angulars, rares, trackings) = rest.split_off(range.len());
            BatchRun { range, cores, angulars, rares, trackings }
        })
    }

    #[inline]
    pub fn views(&self, color: u8) -> impl Iterator<Item = BatchView<'_, POINTS>> {
        (0..self.cores.len()).map(move |index| self.view(index, color))
    }

    #[inline]
    pub fn view(&self, index: usize, color: u8) -> BatchView<'_, POINTS> {
        let core = &self.cores[index];
        let spin = &self.angulars[index];
        BatchView { core, spin, rare: &self.rares[index], tracking: &self.trackings[index], color }
    }

    fn pair_at(&self, place: usize) -> ContactPair {
        self.view(place / LANES, 0).pair(place % LANES)
    }

    #[inline]
    pub fn batch(&mut self, index: usize) -> Batch<'_, POINTS> {
        let core = &mut self.cores[index];
        let spin = &mut self.angulars[index];
        let rare = &mut self.rares[index];
        let tracking = &mut self.trackings[index];
        Batch { core, spin, rare, tracking, color: 0, index: index as u32 }
    }

    fn put(&mut self, place: usize, pair: &ContactPair) {
        self.batch(place / LANES).put(place % LANES, pair);
    }

    /// Gives the arrivals their lanes and closes the holes, with contacts `spacing` places apart.
    pub fn rearrange(&mut self, unbatched: &[ContactPair], spacing: usize) {
        let mut holes = core::mem::take(&mut self.occupancy.holes);
        let mut arrivals = core::mem::take(&mut self.arrivals);
        self.occupancy.disorder += holes.len().max(arrivals.len());
        holes.sort_unstable();
        let (filled, open) = holes.split_at(holes.len().min(arrivals.len()));
        let appended = (self.occupancy.end..).step_by(spacing);
        self.occupancy.end += spacing * (arrivals.len() - filled.len());
        self.fit();
        for (&index, place) in arrivals.iter().zip(filled.iter().map(|&hole| hole as usize).chain(appended)) {
            self.put(place, &unbatched[index as usize]);
        }
        for &hole in open.iter().rev() {
            self.occupancy.end -= spacing;
            if hole as usize != self.occupancy.end {
                self.put(hole as usize, &self.pair_at(self.occupancy.end));
            }
            self.put(self.occupancy.end, &ContactPair::default());
        }
        self.fit();
        holes.clear();
        arrivals.clear();
        self.occupancy.holes = holes;
        self.arrivals = arrivals;
    }

    /// Contacts in the order of their bodies make every pass walk through memory in order. They also put like shapes in one
    /// batch, and keep each thread to its own part of a scene.
    pub fn sort_if_jumbled(&mut self) {
        if self.occupancy.end < FEWEST_TO_SORT || self.occupancy.disorder < self.occupancy.end / DISORDER_SHARE {
            return;
        }
        let pairs: Vec<ContactPair> = (0..self.occupancy.end).map(|place| self.pair_at(place)).collect();
        let mut order: Vec<(u32, u32)> = pairs.iter().map(|pair| pair.bodies[1].0).zip(0..).collect();
        order.sort_unstable_by_key(|&(body, _)| body);
        for (place, (_, index)) in order.into_iter().enumerate() {
            self.put(place, &pairs[index as usize]);
        }
        self.occupancy.disorder = 0;
    }

    /// Gives it as many batches as its contacts need.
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
        let count = self.occupancy.end.div_ceil(LANES);
        resize(&mut self.cores, count);
        resize(&mut self.angulars, count);
        resize(&mut self.rares, count);
        resize(&mut self.trackings, count);
    }
}
