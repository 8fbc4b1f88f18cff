//! The starts and ends of the last steps, for `Pairs` to catch up on. It stays empty in an app that
//! has no `Pairs`.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, Weak},
};

use bevy::prelude::Resource;

use super::reader::{Reader, ReaderState, lock};
use crate::{
    engine::{ColliderLabel, SortKey, TouchChange},
    state::{EntityMap, State, Value},
};

/// A second at Bevy's default rate.
pub(super) const STEPS: usize = 64;

/// Tells one pair of colliders from all others.
pub(super) type TouchKey = [SortKey; 2];

pub(super) fn key([first, second]: [ColliderLabel; 2]) -> TouchKey {
    SortKey::of_pair(first.order, second.order)
}

#[derive(Resource)]
pub(crate) struct TouchHistory {
    steps: VecDeque<Arc<Vec<TouchChange>>>,
    /// How many steps have been recorded, the forgotten ones included.
    count: u64,
    readers: Vec<Weak<Mutex<Reader>>>,
    /// Whether those that run now are rewound with the physics. Any other gets the net change of a restore.
    pub rewinds_readers: bool,
}

impl Default for TouchHistory {
    fn default() -> Self {
        Self { steps: VecDeque::new(), count: 0, readers: Vec::new(), rewinds_readers: true }
    }
}

#[derive(Default)]
pub(crate) struct SavedHistory {
    steps: VecDeque<Arc<Vec<TouchChange>>>,
    count: u64,
    readers: Vec<(Weak<Mutex<Reader>>, ReaderState)>,
}

impl TouchHistory {
    pub fn record(&mut self, mut changes: Vec<TouchChange>) {
        if self.steps.len() == STEPS {
            self.steps.pop_front();
        }
        changes.shrink_to_fit();
        self.steps.push_back(Arc::new(changes));
        self.count += 1;
    }

    #[cfg(feature = "ggrs")]
    pub fn start_afresh(&mut self) {
        self.load(&SavedHistory::default());
    }

    pub(super) fn new_reader(&mut self) -> Arc<Mutex<Reader>> {
        let reader = Arc::default();
        self.readers.retain(|reader| reader.strong_count() > 0);
        self.readers.push(Arc::downgrade(&reader));
        reader
    }

    pub(super) fn count(&self) -> u64 {
        self.count
    }

    /// Each step's changes after the first `count` steps, unless some are forgotten.
    pub(super) fn since(&self, count: u64) -> Option<impl Iterator<Item = &[TouchChange]>> {
        let missed = usize::try_from(self.count.checked_sub(count)?).ok()?;
        Some(self.steps.range(self.steps.len().checked_sub(missed)?..).map(|changes| &changes[..]))
    }
}

impl State for TouchHistory {
    type Saved = SavedHistory;

    fn save(&mut self) -> SavedHistory {
        let saved = |reader: &Weak<Mutex<Reader>>| Some((reader.clone(), lock(&*reader.upgrade()?).save()?));
        let readers = self.readers.iter().filter_map(saved).collect();
        SavedHistory { steps: self.steps.clone(), count: self.count, readers }
    }

    fn load(&mut self, saved: &SavedHistory) {
        self.steps = saved.steps.clone();
        self.count = saved.count;
        for reader in &self.readers {
            let state = saved.readers.iter().find(|(then, _)| then.ptr_eq(reader)).map(|(_, state)| state);
            reader.upgrade().inspect(|reader| lock(reader).load(state));
        }
    }

    fn remap(&mut self, map: &EntityMap) {
        self.steps.remap(map);
        for reader in self.readers.iter().filter_map(Weak::upgrade) {
            lock(&reader).state.remap(map);
        }
    }

    fn saved_size(saved: &SavedHistory, beside: Option<&SavedHistory>) -> usize {
        let new_steps: usize = beside.map_or(STEPS, |other| saved.count.abs_diff(other.count) as usize);
        let steps = saved.steps.iter().rev().take(new_steps).map(|step| step.heap_size(None));
        let readers = saved.readers.iter().enumerate();
        let readers =
            readers.map(|(index, (_, own))| own.heap_size(beside.and_then(|it| Some(&it.readers.get(index)?.1))));
        saved.steps.len() * size_of::<usize>() + steps.chain(readers).sum::<usize>()
    }
}
