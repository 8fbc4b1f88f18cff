//! Borrows helpers from Bevy's compute pool, and keeps them from one set of a step to the next.

use core::sync::atomic::{AtomicU8, AtomicU32, Ordering::SeqCst};
use std::{sync::Arc, thread};

use bevy::tasks::ComputeTaskPool;

use super::{
    Team,
    board::{Board, Finally, MAX_THREADS},
};

/// How long a helper waits for the next set, in spins: about 100 µs, which is what waking it costs.
const LINGERING_SPINS: u32 = 2100;

const DISMISSED: u8 = 0;
const LINGERING: u8 = 1;
const WORKING: u8 = 2;

struct Roster {
    board: Board,
    duty: AtomicU8,
    /// A bit for each helper that has been spawned and has not left.
    enlisted: AtomicU32,
}

impl Roster {
    fn serve(&self, worker: usize) {
        let may_leave = |spins: u32| match self.duty.load(SeqCst) {
            LINGERING => spins >= LINGERING_SPINS,
            duty => duty == DISMISSED,
        };
        loop {
            self.board.help(worker, may_leave);
            self.enlisted.fetch_and(!(1 << worker), SeqCst);
            // The leader may have counted on this helper just as it left.
            if self.duty.load(SeqCst) != WORKING || !self.enlist(worker) {
                return;
            }
        }
    }

    /// Returns whether the place was open.
    fn enlist(&self, worker: usize) -> bool {
        self.enlisted.fetch_or(1 << worker, SeqCst) & 1 << worker == 0
    }
}

#[derive(Default)]
pub(crate) struct Crew(Option<Arc<Roster>>);

impl Crew {
    /// Runs `lead` with up to `threads` threads, counting this one.
    pub fn assemble<R>(&mut self, threads: usize, lead: impl FnOnce(&Team) -> R) -> R {
        let Some(pool) = ComputeTaskPool::try_get().filter(|_| threads > 1) else { return lead(&Team::ALONE) };
        let threads = threads.min(pool.thread_num() + 1).min(MAX_THREADS);
        self.0.take_if(|roster| roster.board.threads != threads);
        let roster = &*self.0.get_or_insert_with(|| {
            Arc::new(Roster { board: Board::new(threads), duty: AtomicU8::default(), enlisted: AtomicU32::default() })
        });
        roster.duty.store(WORKING, SeqCst);
        let _rest = Finally(|| roster.duty.store(LINGERING, SeqCst));
        let leader = thread::current().id();
        for worker in (1..threads).filter(|&worker| roster.enlist(worker)) {
            let roster = Arc::clone(roster);
            // Waiting for a helper, as a scope does, could mean running someone else's long task.
            let helper = pool.spawn(async move {
                // A pool with no threads runs its tasks on the spot.
                if thread::current().id() == leader {
                    roster.enlisted.fetch_and(!(1 << worker), SeqCst);
                } else {
                    roster.serve(worker);
                }
            });
            helper.detach();
        }
        lead(&Team::on(&roster.board))
    }

    /// Gives the helpers back to the pool at once.
    pub fn dismiss(&mut self) {
        self.0.iter().for_each(|roster| roster.duty.store(DISMISSED, SeqCst));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Barrier, mpsc};

    use bevy::tasks::TaskPoolBuilder;

    use super::*;

    #[test]
    fn a_leader_finishes_alone_while_the_pool_is_busy_and_its_helpers_give_the_pool_back() {
        let pool = ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(3).build());
        let (mut crew, mut counts) = (Crew::default(), [0; 100]);
        let mut count = |team: &Team| team.for_each(&mut counts, 1, |_, part| part.iter_mut().for_each(|it| *it += 1));
        // Every thread of the pool must come to the barrier, so none can still be a helper.
        for _ in 0..3 {
            crew.assemble(4, &mut count);
            let (barrier, (arrived, arrivals)) = (Arc::new(Barrier::new(pool.thread_num() + 1)), mpsc::channel());
            for _ in 0..pool.thread_num() {
                let (barrier, arrived) = (Arc::clone(&barrier), arrived.clone());
                pool.spawn(async move { (arrived.send(()), barrier.wait()) }).detach();
            }
            assert_eq!(arrivals.iter().take(pool.thread_num()).count(), pool.thread_num());
            crew.assemble(4, &mut count);
            barrier.wait();
        }
        assert_eq!(counts, [6; 100]);
    }
}
