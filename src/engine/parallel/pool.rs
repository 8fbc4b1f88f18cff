//! Borrows helpers from Bevy's compute pool, and keeps them from one set of a step to the next.

use core::sync::atomic::{AtomicU8, AtomicU32, Ordering::SeqCst};
use std::{
    sync::Arc,
    thread::{self, ThreadId},
};

use bevy::tasks::{ComputeTaskPool, futures_lite::future::yield_now};

use super::{
    stage_queue::{Finally, MAX_THREADS, StageQueue},
    workers::Workers,
};

/// How long a helper waits for the next set, in spins: about 100 µs, which is what waking it costs.
const LINGERING_SPINS: u32 = 2100;

/// A round is one stage, or this long a wait for one: about 5 µs.
const SPINS_PER_ROUND: u32 = 100;

/// How many rounds most helpers keep their threads. None may keep one for good: a thread takes tasks from the pool's queue
/// in bunches, and the others steal those only when that queue is empty, which it never is while a helper keeps yielding.
const LONG_TURN: u32 = 16;

const DISMISSED: u8 = 0;
const LINGERING: u8 = 1;
const WORKING: u8 = 2;

struct PoolState {
    queue: StageQueue,
    duty: AtomicU8,
    /// A bit for each helper that has been spawned and has not left.
    enlisted: AtomicU32,
}

impl PoolState {
    /// Lets the pool's other tasks run after every `turn` rounds.
    async fn serve(&self, worker: usize, leader: ThreadId, turn: u32) {
        let may_leave = |spins: u32| match self.duty.load(SeqCst) {
            LINGERING => spins >= LINGERING_SPINS,
            duty => duty == DISMISSED,
        };
        let mut seen: u64 = 0;
        let mut spins: u32 = 0;
        let mut rounds: u32 = 0;
        // A pool with no threads runs its tasks on the spot, and a scope runs any task while it waits.
        let mut is_misplaced: bool = thread::current().id() == leader;
        while !is_misplaced {
            let round_ends: u32 = spins.saturating_add(SPINS_PER_ROUND);
            let may_stop = |spins: u32| may_leave(spins) || spins >= round_ends;
            if !self.queue.help(worker, &mut seen, &mut spins, may_stop) && may_leave(spins) {
                self.enlisted.fetch_and(!(1 << worker), SeqCst);
                // The leader may have counted on this helper just as it left.
                if self.duty.load(SeqCst) != WORKING || !self.enlist(worker) {
                    return;
                }
            }
            rounds = (rounds + 1) % turn;
            if rounds == 0 {
                yield_now().await;
                is_misplaced = thread::current().id() == leader;
            }
        }
        self.enlisted.fetch_and(!(1 << worker), SeqCst);
    }

    /// Returns whether the place was open.
    fn enlist(&self, worker: usize) -> bool {
        self.enlisted.fetch_or(1 << worker, SeqCst) & 1 << worker == 0
    }
}

#[derive(Default)]
pub(crate) struct WorkerPool(Option<Arc<PoolState>>);

impl WorkerPool {
    /// Runs `lead` with up to `threads` threads, counting this one.
    pub fn assemble<R>(&mut self, threads: usize, lead: impl FnOnce(&Workers) -> R) -> R {
        let Some(pool) = ComputeTaskPool::try_get().filter(|_| threads > 1) else { return lead(&Workers::ALONE) };
        let threads = threads.min(pool.thread_num() + 1).min(MAX_THREADS);
        self.0.take_if(|state| state.queue.threads != threads);
        let state = &*self.0.get_or_insert_with(|| {
            Arc::new(PoolState {
                queue: StageQueue::new(threads),
                duty: AtomicU8::default(),
                enlisted: AtomicU32::default(),
            })
        });
        state.duty.store(WORKING, SeqCst);
        let _rest = Finally(|| state.duty.store(LINGERING, SeqCst));
        let leader = thread::current().id();
        for worker in (1..threads).filter(|&worker| state.enlist(worker)) {
            let state = Arc::clone(state);
            // The renderer's and the game's tasks must not wait long, so the pool's last thread is offered after each round.
            let turn: u32 = if worker == pool.thread_num() { 1 } else { LONG_TURN };
            // Waiting for a helper, as a scope does, could mean running someone else's long task.
            pool.spawn(async move { state.serve(worker, leader, turn).await }).detach();
        }
        lead(&Workers::on(&state.queue))
    }

    /// Gives the helpers back to the pool at once.
    pub fn dismiss(&mut self) {
        for state in self.0.iter() {
            state.duty.store(DISMISSED, SeqCst);
        }
    }
}

#[cfg(test)]
mod tests {
    use core::time::Duration;
    use std::sync::{Barrier, mpsc};

    use bevy::tasks::TaskPoolBuilder;

    use super::*;

    #[test]
    fn a_leader_finishes_alone_while_the_pool_is_busy_and_its_helpers_share_the_pool() {
        let pool = ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(3).build());
        let mut worker_pool = WorkerPool::default();
        let mut counts = [0; 100];
        let mut count =
            |workers: &Workers| workers.for_each(&mut counts, 1, |_, part| part.iter_mut().for_each(|it| *it += 1));
        // Every thread of the pool must come to the barrier, so none can still be a helper.
        for _ in 0..3 {
            worker_pool.assemble(4, &mut count);
            let barrier = Arc::new(Barrier::new(pool.thread_num() + 1));
            let (arrived, arrivals) = mpsc::channel();
            for _ in 0..pool.thread_num() {
                let barrier = Arc::clone(&barrier);
                let arrived = arrived.clone();
                pool.spawn(async move { (arrived.send(()), barrier.wait()) }).detach();
            }
            assert_eq!(arrivals.iter().take(pool.thread_num()).count(), pool.thread_num());
            worker_pool.assemble(4, &mut count);
            barrier.wait();
        }
        assert_eq!(counts, [6; 100]);

        // The pool is shared, so this is no test of its own: it would hold threads that the barrier waits for.
        let is_served = |news: mpsc::Receiver<()>| news.recv_timeout(Duration::from_secs(120)).is_ok();
        let spawn = || {
            let (done, news) = mpsc::channel();
            pool.spawn(async move { done.send(()) }).detach();
            news
        };
        for _ in 0..20 {
            worker_pool.assemble(pool.thread_num() + 1, |_| {
                // These are queued right behind the helpers, so a thread takes some of them along with its helper.
                let bunch: Vec<mpsc::Receiver<()>> = (0..50).map(|_| spawn()).collect();
                assert!(bunch.into_iter().all(is_served), "a helper held up the tasks that came with it");
                assert!((0..5).all(|_| is_served(spawn())), "the helpers held the whole pool");
            });
            worker_pool.dismiss();
            worker_pool = WorkerPool::default();
        }
    }
}
