//! One system's view of which pairs have started and ended.

use std::collections::BTreeMap;

use bevy::{platform::collections::HashMap, prelude::*};

use super::{
    Pair,
    history::{self, History, TouchKey},
    kills,
};
use crate::engine::TouchChange;

#[derive(Default)]
pub(super) struct Reader {
    pub started: Vec<Pair>,
    pub ended: Vec<Pair>,
    pub kills: Option<kills::Watch>,
    /// How many steps it has seen. `None` before its first run.
    steps_seen: Option<u64>,
    /// The touches of colliders that it has seen start and not end.
    touches: BTreeMap<TouchKey, Pair>,
    /// How many of those each two entities have. A compound body can have several.
    counts: HashMap<[Entity; 2], u32>,
}

impl Reader {
    pub fn catch_up<Touches: Iterator<Item = (TouchKey, Pair)>>(
        &mut self,
        history: &History,
        matched: impl Fn(&TouchChange) -> Option<Pair>,
        touches_now: impl FnOnce() -> Touches,
    ) {
        let seen = self.steps_seen.replace(history.count());
        match seen.and_then(|seen| history.since(seen)) {
            Some(steps) => steps.for_each(|changes| self.take_step(changes, &matched)),
            None => self.take_net_change(touches_now()),
        }
    }

    /// Ends are counted last, so that a compound body that rolls from one part onto another is in
    /// touch throughout.
    fn take_step(&mut self, changes: &[TouchChange], matched: impl Fn(&TouchChange) -> Option<Pair>) {
        let mut ends = Vec::new();
        for change in changes {
            let key = history::key(change.labels);
            if change.touching {
                matched(change).into_iter().for_each(|pair| self.start(key, pair));
            } else if let Some(known) = self.touches.remove(&key) {
                ends.push(known);
            } else if let Some(pair) = matched(change).filter(|pair| !self.counts.contains_key(&pair.key())) {
                // It came to match the filters while it was touching.
                self.counts.insert(pair.key(), 1);
                ends.push(pair);
            }
        }
        ends.into_iter().for_each(|pair| self.count_end(pair));
    }

    pub fn end_run(&mut self) {
        self.started.clear();
        self.ended.clear();
        self.kills = None;
    }

    fn take_net_change(&mut self, now: impl Iterator<Item = (TouchKey, Pair)>) {
        let before = core::mem::take(&mut self.touches);
        now.for_each(|(key, pair)| self.start(key, pair));
        before.into_values().for_each(|pair| self.count_end(pair));
    }

    fn start(&mut self, key: TouchKey, pair: Pair) {
        self.touches.insert(key, pair);
        let count = self.counts.entry(pair.key()).or_default();
        *count += 1;
        if *count == 1 {
            self.started.push(pair);
        }
    }

    fn count_end(&mut self, pair: Pair) {
        match self.counts.get_mut(&pair.key()) {
            Some(count @ 2..) => *count -= 1,
            _ => {
                self.counts.remove(&pair.key());
                self.ended.push(pair);
            }
        }
    }
}
