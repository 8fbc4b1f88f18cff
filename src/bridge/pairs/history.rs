//! The starts and ends of the last steps, for `Pairs` to catch up on. It stays empty in an app that
//! has no `Pairs`.

use std::collections::VecDeque;

use crate::engine::{Label, Order, TouchChange};

/// A second at Bevy's default rate.
pub(super) const STEPS: usize = 64;

/// Tells one pair of colliders from all others.
pub(super) type TouchKey = [Order; 2];

pub(super) fn key([first, second]: [Label; 2]) -> TouchKey {
    Order::of_pair(first.order, second.order)
}

#[derive(Clone, Default)]
pub(in crate::bridge) struct History {
    steps: VecDeque<Vec<TouchChange>>,
    /// How many steps have been recorded, the forgotten ones included.
    count: u64,
}

impl History {
    pub fn record(&mut self, changes: Vec<TouchChange>) {
        if self.steps.len() == STEPS {
            self.steps.pop_front();
        }
        self.steps.push_back(changes);
        self.count += 1;
    }

    pub(super) fn count(&self) -> u64 {
        self.count
    }

    /// Each step's changes after the first `count` steps, unless some are forgotten.
    pub(super) fn since(&self, count: u64) -> Option<impl Iterator<Item = &Vec<TouchChange>>> {
        let missed = usize::try_from(self.count.checked_sub(count)?).ok()?;
        Some(self.steps.range(self.steps.len().checked_sub(missed)?..))
    }
}
