//! Work and memory shared between threads. This is the crate's only `unsafe` code.
//!
//! A step has about a hundred stages, each too short to spawn tasks for. So a [`Team`] spawns its
//! helpers once, and the calling thread posts one stage after another. Everyone claims blocks of a
//! stage, and the caller waits only for blocks that were claimed. If the pool is busy, it simply
//! does all the work itself.
#![allow(unsafe_code)]

use core::{
    marker::PhantomData,
    sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize, Ordering},
};

use std::sync::{Mutex, PoisonError};

use bevy::{math::Vec4, tasks::ComputeTaskPool};

/// More blocks than threads lets a fast thread take over from a slow one.
const BLOCKS_PER_THREAD: usize = 4;
const MAX_BLOCKS: usize = 128;

/// The low bits of a posting hold the number of blocks, and the rest count the stages.
const BLOCK_BITS: u32 = 8;
const DISBANDED: u64 = u64::MAX;

/// How long a thread spins before it offers its core to another.
const SPINS_BEFORE_YIELD: u32 = 2000;

type Job<'a> = &'a (dyn Fn(usize) + Sync);

/// Keeps a value off its neighbours' cache lines.
#[derive(Default)]
#[repr(align(64))]
struct Padded<T>(T);

struct Board {
    posting: Padded<AtomicU64>,
    /// Points to the posted stage's [`Job`].
    job: AtomicPtr<()>,
    /// The last posting under which each block was claimed.
    claims: [Padded<AtomicU64>; MAX_BLOCKS],
    finished: Padded<AtomicUsize>,
    panicked: AtomicBool,
    threads: usize,
}

impl Board {
    fn help(&self, worker: usize) {
        let mut seen = 0;
        loop {
            wait_until(|| self.posting.0.load(Ordering::Relaxed) != seen);
            seen = self.posting.0.load(Ordering::Acquire);
            if seen == DISBANDED {
                return;
            }
            self.work(seen, worker);
        }
    }

    /// Runs every block of `posting` that is still unclaimed. Each worker starts on a share of its
    /// own, so that from stage to stage the same data stays with the same core.
    fn work(&self, posting: u64, worker: usize) {
        let blocks = (posting % (1 << BLOCK_BITS)) as usize;
        let (start, end) = (worker * blocks / self.threads, (worker + 1) * blocks / self.threads);
        let mut tally = Tally { board: self, claimed: 0 };
        for block in (start..end).chain((0..start).rev()).chain((end..blocks).rev()) {
            let claim = &self.claims[block].0;
            if claim.load(Ordering::Relaxed) >= posting || claim.fetch_max(posting, Ordering::Relaxed) >= posting {
                continue;
            }
            tally.claimed += 1;
            // SAFETY: Postings only grow, and a stage ends only when all its blocks are claimed, so
            // a claim succeeds only while `posting` is the current stage. Its job was stored before
            // the posting that this thread acquired. `Team::run` neither returns nor unwinds, and
            // so keeps the job alive, until `tally` reports this block.
            let job = unsafe { *self.job.load(Ordering::Relaxed).cast::<Job>() };
            job(block);
        }
    }
}

/// Reports a worker's blocks as finished, even if one of them panics.
struct Tally<'a> {
    board: &'a Board,
    claimed: usize,
}

impl Drop for Tally<'_> {
    fn drop(&mut self) {
        if self.claimed > 0 {
            if std::thread::panicking() {
                self.board.panicked.store(true, Ordering::Relaxed);
            }
            self.board.finished.0.fetch_add(self.claimed, Ordering::Release);
        }
    }
}

/// Runs its closure when dropped, so also on a panic.
struct Finally<F: FnMut()>(F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        self.0();
    }
}

fn wait_until(ready: impl Fn() -> bool) {
    let mut spins = 0;
    while !ready() {
        if spins < SPINS_BEFORE_YIELD {
            spins += 1;
            core::hint::spin_loop();
        } else {
            std::thread::yield_now();
        }
    }
}

/// The calling thread, and the helpers that it leads.
pub(super) struct Team<'a> {
    board: Option<&'a Board>,
    /// A team is not `Sync`, so only its leader posts, and never from within a stage.
    leader_only: PhantomData<*const ()>,
}

impl Team<'_> {
    /// Runs `lead` with up to `threads` threads, counting this one, from Bevy's compute pool.
    pub fn assemble(threads: usize, lead: impl FnOnce(&Team)) {
        let Some(pool) = ComputeTaskPool::try_get().filter(|_| threads > 1) else {
            return lead(&Team { board: None, leader_only: PhantomData });
        };
        let board = Board {
            posting: Padded::default(),
            job: AtomicPtr::default(),
            claims: core::array::from_fn(|_| Padded::default()),
            finished: Padded::default(),
            panicked: AtomicBool::new(false),
            threads: threads.min(pool.thread_num() + 1).min(MAX_BLOCKS / BLOCKS_PER_THREAD),
        };
        let board = &board;
        pool.scope(|scope| {
            let _disband = Finally(|| board.posting.0.store(DISBANDED, Ordering::Release));
            for worker in 1..board.threads {
                scope.spawn(async move { board.help(worker) });
            }
            lead(&Team { board: Some(board), leader_only: PhantomData });
        });
    }

    /// Calls `job` on parts of `items`, with the index of each part's first item. A part has at
    /// least `grain` items, unless that is all there are.
    #[inline]
    pub fn for_each<T: Send>(&self, items: &mut [T], grain: usize, job: impl Fn(usize, &mut [T]) + Sync) {
        let length = items.len();
        let Some(board) = self.board.filter(|_| length >= 2 * grain) else {
            if length > 0 {
                job(0, items);
            }
            return;
        };
        let blocks = (length / grain).min(board.threads * BLOCKS_PER_THREAD);
        let first = AtomicPtr::new(items.as_mut_ptr());
        Self::run(board, blocks, &|block| {
            let (start, end) = (block * length / blocks, (block + 1) * length / blocks);
            // SAFETY: The ranges of the blocks are disjoint and within `items`, which is borrowed
            // mutably until `run` returns, and `run` hands out each block once.
            let part =
                unsafe { core::slice::from_raw_parts_mut(first.load(Ordering::Relaxed).add(start), end - start) };
            job(start, part);
        });
    }

    fn run(board: &Board, blocks: usize, job: Job) {
        let stage = (board.posting.0.load(Ordering::Relaxed) >> BLOCK_BITS) + 1;
        let posting = stage << BLOCK_BITS | blocks as u64;
        board.finished.0.store(0, Ordering::Relaxed);
        board.job.store((&raw const job).cast_mut().cast(), Ordering::Relaxed);
        board.posting.0.store(posting, Ordering::Release);
        {
            let _wait = Finally(|| {
                if std::thread::panicking() {
                    let unclaimed =
                        |claim: &&Padded<AtomicU64>| claim.0.fetch_max(posting, Ordering::Relaxed) < posting;
                    board
                        .finished
                        .0
                        .fetch_add(board.claims[..blocks].iter().filter(unclaimed).count(), Ordering::Relaxed);
                }
                wait_until(|| board.finished.0.load(Ordering::Acquire) == blocks);
            });
            board.work(posting, 0);
        }
        assert!(!board.panicked.load(Ordering::Relaxed), "a physics task panicked");
    }
}

/// What the threads of a stage find.
pub(super) struct Harvest<T>(Mutex<Vec<T>>);

impl<T> Default for Harvest<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Harvest<T> {
    #[inline]
    pub fn add(&self, mut items: Vec<T>) {
        if !items.is_empty() {
            self.0.lock().unwrap_or_else(PoisonError::into_inner).append(&mut items);
        }
    }

    /// The keys must be unique, or the order would depend on the threads.
    pub fn sorted_by_key<K: Ord>(self, key: impl FnMut(&T) -> K) -> Vec<T> {
        let mut items = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        items.sort_unstable_by_key(key);
        items
    }
}

/// One row for each body, which the threads of a stage read and write at once.
///
/// That is sound because of how the solver uses it: the contacts of one stage have one colour, and
/// so no moving body in common. Row 0, the static world's, is the only one that they share, and it
/// is never written. `Graph` checks the colouring in builds with debug assertions.
#[derive(Clone, Copy)]
pub(super) struct SharedRows<'a> {
    first: *mut Vec4,
    length: usize,
    rows: PhantomData<&'a mut [Vec4]>,
}

// SAFETY: No two threads touch the same row unless both only read it; see above.
unsafe impl Sync for SharedRows<'_> {}

impl<'a> SharedRows<'a> {
    pub fn new(rows: &'a mut [Vec4]) -> Self {
        Self { first: rows.as_mut_ptr(), length: rows.len(), rows: PhantomData }
    }

    #[inline(always)]
    pub fn get(self, body: u32) -> Vec4 {
        assert!((body as usize) < self.length);
        // SAFETY: The row is in bounds, and no other thread writes to it in this stage.
        unsafe { self.first.add(body as usize).read() }
    }

    #[inline(always)]
    pub fn set(self, body: u32, row: Vec4) {
        assert!((body as usize) < self.length);
        if body != 0 {
            // SAFETY: The row is in bounds, and no other thread touches it in this stage.
            unsafe { self.first.add(body as usize).write(row) }
        }
    }
}

#[cfg(test)]
mod tests {
    use bevy::tasks::TaskPoolBuilder;

    use super::*;

    fn start_pool() {
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(3).build());
    }

    #[test]
    fn every_item_is_visited_once_in_every_stage() {
        start_pool();
        let mut counts = vec![0; 1003];
        Team::assemble(4, |team| {
            for stage in 0..2000 {
                team.for_each(&mut counts, 1 + stage % 600, |first, part| {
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
    fn a_panic_in_any_block_reaches_the_caller() {
        start_pool();
        for bad in [0, 7, 15] {
            let outcome = std::panic::catch_unwind(|| {
                Team::assemble(4, |team| team.for_each(&mut [0; 16], 1, |first, _| assert_ne!(first, bad)));
            });
            assert!(outcome.is_err());
        }
    }
}
