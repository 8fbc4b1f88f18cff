//! Shares out the parts of a stage between threads.

use core::{
    marker::PhantomData,
    ops::Range,
    sync::atomic::{AtomicPtr, Ordering},
};

use smallvec::SmallVec;

use super::{
    columns::Columns,
    stage_queue::{BLOCKS_PER_THREAD, StageQueue},
};

/// The calling thread, and the helpers that it leads.
pub(crate) struct Workers<'a> {
    queue: Option<&'a StageQueue>,
    /// This is not `Sync`, so only the leader posts, and never from within a stage.
    leader_only: PhantomData<*const ()>,
}

impl Workers<'_> {
    pub const ALONE: Self = Self { queue: None, leader_only: PhantomData };

    pub(super) fn on(queue: &StageQueue) -> Workers<'_> {
        Workers { queue: Some(queue), leader_only: PhantomData }
    }

    /// How many parts to make of `work`, so that each has at least `grain` of it.
    #[inline]
    pub fn parts(&self, work: usize, grain: usize) -> usize {
        self.queue.map_or(1, |queue| (work / grain).clamp(1, queue.threads * BLOCKS_PER_THREAD))
    }

    #[inline]
    pub fn ranges(&self, length: usize, grain: usize) -> impl Iterator<Item = Range<usize>> + Clone + use<> {
        even_ranges(length, self.parts(length, grain))
    }

    /// Calls `job` on each of `parts`. What the calls find comes back in the order of the parts, and
    /// so does not depend on how many there are.
    #[inline]
    pub fn share<T: Send, F: Send>(
        &self,
        parts: impl Iterator<Item = T>,
        found: &mut Vec<F>,
        job: impl Fn(T, &mut Vec<F>) + Sync,
    ) {
        if self.queue.is_none() {
            return parts.for_each(|part| job(part, found));
        }
        let mut parts: SmallVec<[(Option<T>, Vec<F>); 8]> = parts.map(|part| (Some(part), Vec::new())).collect();
        self.for_each(&mut parts, 1, |_, parts| {
            for (part, kept) in parts {
                // The list is local, or threads would fight over the cache line of its length.
                let mut found = Vec::new();
                if let Some(part) = part.take() {
                    job(part, &mut found);
                }
                *kept = found;
            }
        });
        for (_, kept) in parts.iter_mut() {
            found.append(kept);
        }
    }

    /// Like [`Self::share`], for a job that finds nothing.
    #[inline]
    pub fn work_on<T: Send>(&self, parts: impl Iterator<Item = T>, job: impl Fn(T) + Sync) {
        self.share::<T, ()>(parts, &mut Vec::new(), |part, _| job(part));
    }

    /// Like [`Self::share`], for parts of the first `length` rows of `columns`, and their places.
    #[inline]
    pub fn share_rows<C: Columns, F: Send>(
        &self,
        mut columns: C,
        (length, grain): (usize, usize),
        found: &mut Vec<F>,
        job: impl Fn(Range<usize>, C, &mut Vec<F>) + Sync,
    ) {
        let parts = self.ranges(length, grain).map(|range| (range.clone(), columns.split_off(range.len())));
        self.share(parts, found, |(range, part), found| job(range, part, found));
    }

    /// Like [`Self::share`], for parts of `items` and their places in it.
    #[inline]
    pub fn collect<T: Send, F: Send>(
        &self,
        items: &mut [T],
        grain: usize,
        job: impl Fn(Range<usize>, &mut [T], &mut Vec<F>) + Sync,
    ) -> Vec<F> {
        let size = (items.len(), grain);
        let mut found = Vec::new();
        self.share_rows(items, size, &mut found, job);
        found
    }

    /// Calls `job` on parts of `items`, with the index of each part's first item. A part has at
    /// least `grain` items, unless that is all there are.
    #[inline]
    pub fn for_each<T: Send>(&self, items: &mut [T], grain: usize, job: impl Fn(usize, &mut [T]) + Sync) {
        let length = items.len();
        let Some(queue) = self.queue.filter(|_| length >= 2 * grain) else {
            if length > 0 {
                job(0, items);
            }
            return;
        };
        let blocks = (length / grain).min(queue.threads * BLOCKS_PER_THREAD);
        let first = AtomicPtr::new(items.as_mut_ptr());
        queue.run(blocks, &|block| {
            let [start, end] =
                [block, block + 1].map(|border| (border as u64 * length as u64 / blocks as u64) as usize);
            // SAFETY: The ranges of the blocks are disjoint and within `items`, which is borrowed
            // mutably until `run` returns, and `run` hands out each block once.
            let part =
                unsafe { core::slice::from_raw_parts_mut(first.load(Ordering::Relaxed).add(start), end - start) };
            job(start, part);
        });
    }
}

/// `0..length` in `parts` ranges of like length.
#[inline]
pub(crate) fn even_ranges(length: usize, parts: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let border = move |part: usize| (part as u64 * length as u64 / parts as u64) as usize;
    (0..parts).map(move |part| if parts == 1 { 0..length } else { border(part)..border(part + 1) })
}

#[cfg(test)]
mod tests {
    use bevy::tasks::{ComputeTaskPool, TaskPoolBuilder};

    use super::{super::WorkerPool, *};

    fn start_pool() {
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(3).build());
    }

    #[test]
    fn every_item_is_visited_once_in_every_stage() {
        start_pool();
        let mut counts = vec![0; 1003];
        WorkerPool::default().assemble(4, |workers| {
            for stage in 0..2000 {
                workers.for_each(&mut counts, 1 + stage % 600, |first, part| {
                    for (index, count) in (first..).zip(part) {
                        assert_eq!(*count, stage * index);
                        *count += index;
                    }
                });
            }
        });
        assert!(counts.iter().enumerate().all(|(index, &count)| count == 2000 * index));
    }

    #[test]
    fn findings_come_back_in_order() {
        start_pool();
        let mut numbers: Vec<usize> = (0..5000).collect();
        for threads in 1..5 {
            let odd = |_: Range<usize>, part: &mut [usize], found: &mut Vec<usize>| {
                found.extend(part.iter().filter(|&number| number % 2 == 1));
            };
            let found = WorkerPool::default().assemble(threads, |workers| workers.collect(&mut numbers, 7, odd));
            assert!(found.into_iter().eq((1..5000).step_by(2)));
        }
    }

    #[test]
    fn a_panic_in_any_block_reaches_the_caller() {
        start_pool();
        for bad in [0, 7, 15] {
            let outcome = std::panic::catch_unwind(|| {
                WorkerPool::default()
                    .assemble(4, |workers| workers.for_each(&mut [0; 16], 1, |first, _| assert_ne!(first, bad)));
            });
            assert!(outcome.is_err());
        }
    }
}
