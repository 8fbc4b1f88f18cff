//! Where a leader posts stages for its helpers.
//!
//! A step has about a hundred stages, each too short to spawn tasks for. So helpers stay, and the
//! calling thread posts one stage after another. Everyone claims blocks of a stage, and the caller
//! waits only for blocks that were claimed. If the pool is busy, it simply does all the work itself.

use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize, Ordering};
use std::thread;

/// More blocks than threads lets a fast thread take over from a slow one.
pub(super) const BLOCKS_PER_THREAD: usize = 4;
pub(super) const MAX_THREADS: usize = 32;
const MAX_BLOCKS: usize = MAX_THREADS * BLOCKS_PER_THREAD;

/// The low bits of a posting hold the number of blocks, and the rest count the stages.
const BLOCK_BITS: u32 = 8;

/// How long a thread spins before it offers its core to another.
const SPINS_BEFORE_YIELD: u32 = 2000;

type Job<'a> = &'a (dyn Fn(usize) + Sync);

/// Keeps a value off its neighbours' cache lines.
#[derive(Default)]
#[repr(align(64))]
struct Padded<T>(T);

pub(super) struct StageQueue {
    posting: Padded<AtomicU64>,
    /// Points to the posted stage's [`Job`].
    job: AtomicPtr<()>,
    /// The last posting under which each block was claimed.
    claims: [Padded<AtomicU64>; MAX_BLOCKS],
    finished: Padded<AtomicUsize>,
    panicked: AtomicBool,
    pub threads: usize,
}

impl StageQueue {
    pub fn new(threads: usize) -> Self {
        Self {
            posting: Padded::default(),
            job: AtomicPtr::default(),
            claims: core::array::from_fn(|_| Padded::default()),
            finished: Padded::default(),
            panicked: AtomicBool::new(false),
            threads,
        }
    }

    /// Returns once every block has been run. Only the leader may call it.
    pub fn run(&self, blocks: usize, job: Job) {
        let stage = (self.posting.0.load(Ordering::Relaxed) >> BLOCK_BITS) + 1;
        let posting = stage << BLOCK_BITS | blocks as u64;
        self.finished.0.store(0, Ordering::Relaxed);
        self.job.store((&raw const job).cast_mut().cast(), Ordering::Relaxed);
        self.posting.0.store(posting, Ordering::Release);
        {
            let _wait = Finally(|| {
                if thread::panicking() {
                    let unclaimed =
                        |claim: &&Padded<AtomicU64>| claim.0.fetch_max(posting, Ordering::Relaxed) < posting;
                    self.finished
                        .0
                        .fetch_add(self.claims[..blocks].iter().filter(unclaimed).count(), Ordering::Relaxed);
                }
                wait_until(0, |_| self.finished.0.load(Ordering::Acquire) == blocks);
                if thread::panicking() {
                    self.panicked.store(false, Ordering::Relaxed);
                }
            });
            self.work(posting, 0);
        }
        assert!(!self.panicked.swap(false, Ordering::Relaxed), "a physics task panicked");
    }

    /// Works on the stage after the one that it has `seen`, and returns true. Or, having spun `spins` times already, it
    /// returns false once none is posted and `may_stop` says so after that many spins.
    pub fn help(&self, worker: usize, seen: &mut u64, spins: &mut u32, may_stop: impl Fn(u32) -> bool) -> bool {
        *spins = wait_until(*spins, |spins| self.posting.0.load(Ordering::Relaxed) != *seen || may_stop(spins));
        let posting = self.posting.0.load(Ordering::Acquire);
        let is_new: bool = core::mem::replace(seen, posting) != posting;
        if is_new {
            self.work(posting, worker);
            *spins = 0;
        }
        is_new
    }

    /// Runs every block of `posting` that is still unclaimed. Each worker starts on a share of its
    /// own, so that from stage to stage the same data stays with the same core.
    fn work(&self, posting: u64, worker: usize) {
        let blocks = (posting % (1 << BLOCK_BITS)) as usize;
        let (start, end) = (worker * blocks / self.threads, (worker + 1) * blocks / self.threads);
        let mut tally = ClaimedBlocks { queue: self, claimed: 0 };
        for block in (start..end).chain((0..start).rev()).chain((end..blocks).rev()) {
            let claim = &self.claims[block].0;
            if claim.load(Ordering::Relaxed) >= posting || claim.fetch_max(posting, Ordering::Relaxed) >= posting {
                continue;
            }
            tally.claimed += 1;
            // SAFETY: Postings only grow, and a stage ends only when all its blocks are claimed, so
            // a claim succeeds only while `posting` is the current stage. Its job was stored before
            // the posting that this thread acquired. `Self::run` neither returns nor unwinds, and
            // so keeps the job alive, until `tally` reports this block.
            let job = unsafe { *self.job.load(Ordering::Relaxed).cast::<Job>() };
            job(block);
        }
    }
}

/// Reports a worker's blocks as finished, even if one of them panics.
struct ClaimedBlocks<'a> {
    queue: &'a StageQueue,
    claimed: usize,
}

impl Drop for ClaimedBlocks<'_> {
    fn drop(&mut self) {
        if self.claimed > 0 {
            if thread::panicking() {
                self.queue.panicked.store(true, Ordering::Relaxed);
            }
            self.queue.finished.0.fetch_add(self.claimed, Ordering::Release);
        }
    }
}

/// Runs its closure when dropped, so also on a panic.
pub(super) struct Finally<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        self.0();
    }
}

/// Counts on from `spins`.
fn wait_until(mut spins: u32, ready: impl Fn(u32) -> bool) -> u32 {
    while !ready(spins) {
        spins = spins.saturating_add(1);
        if spins < SPINS_BEFORE_YIELD { core::hint::spin_loop() } else { thread::yield_now() }
    }
    spins
}
