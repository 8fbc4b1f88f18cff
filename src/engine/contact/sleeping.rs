//! The pairs with no body awake. Each collider has a linked list of its own, as in Box2D, so waking or removing one
//! costs nothing for the rest.

use macro_rules_attribute::macro_rules_derive;

use super::pair::ContactPair;
use crate::{
    engine::collider::ColliderId,
    state::{Paged, Saved, Slab, impl_plain_value, impl_state},
};

/// A pair's slot times two, plus the side that a collider has in it.
type Edge = u32;

const NO_EDGE: Edge = Edge::MAX;

#[derive(Clone)]
struct Entry {
    pair: ContactPair,
    /// In the list of each side's collider.
    previous: [Edge; 2],
    next: [Edge; 2],
}

#[derive(Default)]
#[macro_rules_derive(impl_state!)]
pub(crate) struct SleepingPairs {
    entries: Slab<Option<Entry>>,
    /// The first edge of each collider.
    of_moving: Paged<Edge>,
    of_statics: Paged<Edge>,
}

impl SleepingPairs {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &ContactPair> {
        self.entries.slots().iter().flatten().map(|entry| &entry.pair)
    }

    pub fn saved(saved: &Saved<Self>) -> impl Iterator<Item = &ContactPair> {
        saved.entries.slots().flatten().map(|entry| &entry.pair)
    }

    pub fn insert(&mut self, pair: ContactPair) {
        let ids: [ColliderId; 2] = pair.colliders;
        let next: [Edge; 2] = ids.map(|id| self.first(id));
        let slot: u32 = self.entries.insert(Some(Entry { pair, previous: [NO_EDGE; 2], next }));
        for side in 0..2 {
            let edge: Edge = 2 * slot + side as u32;
            self.set_previous(next[side], edge);
            self.set_first(ids[side], edge);
        }
    }

    /// Moves to `taken` the pairs of `id` that `is_due` picks.
    pub fn take(&mut self, id: ColliderId, is_due: impl Fn(&ContactPair) -> bool, taken: &mut Vec<ContactPair>) {
        let mut edge: Edge = self.first(id);
        while let Some(Some(entry)) = self.entries.slots().get(edge as usize / 2) {
            let slot: u32 = edge / 2;
            edge = entry.next[edge as usize % 2];
            if is_due(&entry.pair) {
                taken.extend(self.remove(slot));
            }
        }
    }

    fn remove(&mut self, slot: u32) -> Option<ContactPair> {
        let Entry { pair, previous, next } = self.entries[slot].take()?;
        self.entries.remove(slot);
        for side in 0..2 {
            self.set_previous(next[side], previous[side]);
            if previous[side] == NO_EDGE {
                self.set_first(pair.colliders[side], next[side]);
            } else if let Some(entry) = &mut self.entries[previous[side] / 2] {
                entry.next[previous[side] as usize % 2] = next[side];
            }
        }
        if self.len() == 0 {
            self.entries = Slab::default();
        }
        Some(pair)
    }

    fn first(&self, id: ColliderId) -> Edge {
        let firsts: &[Edge] = if id.is_static() { &self.of_statics } else { &self.of_moving };
        firsts.get(id.index() as usize).copied().unwrap_or(NO_EDGE)
    }

    fn set_first(&mut self, id: ColliderId, edge: Edge) {
        let firsts: &mut Paged<Edge> = if id.is_static() { &mut self.of_statics } else { &mut self.of_moving };
        firsts.grow(id.index() as usize + 1, || NO_EDGE);
        *firsts.edit(id.index() as usize) = edge;
    }

    fn set_previous(&mut self, edge: Edge, previous: Edge) {
        if edge != NO_EDGE
            && let Some(entry) = &mut self.entries[edge / 2]
        {
            entry.previous[edge as usize % 2] = previous;
        }
    }
}

impl_plain_value!(Entry);
