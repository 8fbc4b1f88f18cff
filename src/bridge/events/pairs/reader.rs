//! One system's view of which pairs have started and ended.

use std::{
    collections::BTreeMap,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

use bevy::{
    ecs::{change_detection::Tick, system::SystemChangeTick},
    platform::collections::HashMap,
    prelude::*,
};
use macro_rules_attribute::macro_rules_derive;

use super::{
    Pair,
    history::{self, TouchHistory, TouchKey},
    kills,
};
use crate::{
    engine::TouchChange,
    state::{UnorderedPair, impl_value},
};

#[derive(Default)]
pub(super) struct Reader {
    pub kills: Option<kills::Watch>,
    pub state: ReaderState,
    /// The tick at which its `Pairs` was last built, and the flag to set if the system then ran.
    last_offer: Option<(Tick, Arc<AtomicBool>)>,
    /// Whether it last ran outside of what is replayed.
    is_onlooker: bool,
}

/// What it keeps from one run to the next.
#[derive(Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(super) struct ReaderState {
    /// How many steps it has seen. `None` before its first run.
    steps_seen: Option<u64>,
    touches: Arc<Touches>,
    pub started: Vec<Pair>,
    pub ended: Vec<Pair>,
    /// Whether the system has run with those two lists. That is known only later, so snapshots share the flag.
    is_delivered: Arc<AtomicBool>,
    /// How many steps it had seen when the lists were last empty.
    listed_since: u64,
}

#[derive(Clone, Default)]
#[macro_rules_derive(impl_value!)]
struct Touches {
    /// The touches of colliders that it has seen start and not end.
    by_key: BTreeMap<TouchKey, Pair>,
    /// How many of those each two entities have. A compound body can have several.
    counts: HashMap<UnorderedPair<Entity>, u32>,
}

pub(super) fn lock(reader: &Mutex<Reader>) -> MutexGuard<'_, Reader> {
    reader.lock().unwrap_or_else(PoisonError::into_inner)
}

impl ReaderState {
    /// Cancels starts against ends, which bounds the lists of a system that is skipped for long.
    fn keep_net_change(&mut self) {
        let mut net: HashMap<UnorderedPair<Entity>, i64> = HashMap::default();
        for (pairs, change) in [(&self.started, 1), (&self.ended, -1)] {
            for pair in pairs {
                *net.entry(pair.key()).or_default() += change;
            }
        }
        for (pairs, change) in [(&mut self.started, 1), (&mut self.ended, -1)] {
            pairs.retain(|pair| net.get(&pair.key()) == Some(&change) && net.remove(&pair.key()).is_some());
        }
    }
}

impl Reader {
    pub fn catch_up<Touches: Iterator<Item = (TouchKey, Pair)>>(
        &mut self,
        ticks: &SystemChangeTick,
        history: &TouchHistory,
        matched: impl Fn(&TouchChange) -> Option<Pair>,
        touches_now: impl FnOnce() -> Touches,
    ) {
        self.is_onlooker = !history.rewinds_readers;
        self.drop_delivered(ticks, history.count());
        let seen = self.state.steps_seen.replace(history.count());
        match seen.and_then(|seen| history.since(seen)) {
            Some(steps) => steps.for_each(|changes| self.take_step(changes, &matched)),
            None => self.take_net_change(touches_now()),
        }
        if history.count().abs_diff(self.state.listed_since) > history::STEPS as u64 {
            self.state.keep_net_change();
            self.state.listed_since = history.count();
        }
    }

    /// Bevy also builds a parameter just to validate it: in a `ParamSet`, and for a system that is then skipped. Only a
    /// real run moves `last_run`, so the lists are kept until it has.
    fn drop_delivered(&mut self, ticks: &SystemChangeTick, steps: u64) {
        if self.last_offer.as_ref().is_some_and(|(tick, _)| *tick == ticks.this_run()) {
            return;
        }
        if let Some((tick, is_delivered)) = self.last_offer.take() {
            is_delivered.store(tick == ticks.last_run(), Ordering::Relaxed);
        }
        let state: &mut ReaderState = &mut self.state;
        if state.is_delivered.load(Ordering::Relaxed) {
            state.started.clear();
            state.ended.clear();
            state.listed_since = state.steps_seen.unwrap_or(steps);
        }
        state.is_delivered = Arc::default();
        self.last_offer = Some((ticks.this_run(), Arc::clone(&state.is_delivered)));
    }

    pub fn save(&self) -> Option<ReaderState> {
        (!self.is_onlooker).then(|| self.state.clone())
    }

    pub fn load(&mut self, saved: Option<&ReaderState>) {
        if self.is_onlooker {
            self.state.steps_seen = None;
        } else {
            self.state = saved.cloned().unwrap_or_default();
        }
    }

    /// Ends are counted last, so that a compound body that rolls from one part onto another is in
    /// touch throughout.
    fn take_step(&mut self, changes: &[TouchChange], matched: impl Fn(&TouchChange) -> Option<Pair>) {
        let mut ends = Vec::new();
        for change in changes {
            let key = history::key(change.labels);
            let touches = &self.state.touches;
            if change.touching {
                if let Some(pair) = matched(change) {
                    self.start(key, pair);
                }
            } else if touches.by_key.contains_key(&key) {
                ends.extend(self.touches_mut().by_key.remove(&key));
            } else if let Some(pair) = matched(change).filter(|pair| !touches.counts.contains_key(&pair.key())) {
                // It came to match the filters while it was touching.
                self.touches_mut().counts.insert(pair.key(), 1);
                ends.push(pair);
            }
        }
        for pair in ends {
            self.count_end(pair);
        }
    }

    fn take_net_change(&mut self, now: impl Iterator<Item = (TouchKey, Pair)>) {
        let before = core::mem::take(&mut self.touches_mut().by_key);
        for (key, pair) in now {
            self.start(key, pair);
        }
        for pair in before.into_values() {
            self.count_end(pair);
        }
    }

    fn start(&mut self, key: TouchKey, pair: Pair) {
        let touches = self.touches_mut();
        touches.by_key.insert(key, pair);
        let count = touches.counts.entry(pair.key()).or_default();
        *count += 1;
        if *count == 1 {
            self.state.started.push(pair);
        }
    }

    fn count_end(&mut self, pair: Pair) {
        let counts = &mut self.touches_mut().counts;
        match counts.get_mut(&pair.key()) {
            Some(count @ 2..) => *count -= 1,
            _ => {
                counts.remove(&pair.key());
                self.state.ended.push(pair);
            }
        }
    }

    fn touches_mut(&mut self) -> &mut Touches {
        Arc::make_mut(&mut self.state.touches)
    }
}
