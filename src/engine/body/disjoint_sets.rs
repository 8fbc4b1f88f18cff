//! Union-find over the slots of bodies.

use super::store::BodyId;

#[derive(Default)]
pub(crate) struct DisjointSets {
    /// For each body, one of the same set with no higher a slot.
    parents: Vec<u32>,
}

impl DisjointSets {
    /// Puts each of `members` in a set of its own. Only those may be used afterwards.
    pub fn reset(&mut self, slot_count: usize, members: impl Iterator<Item = usize>) {
        self.parents.resize(slot_count, 0);
        for slot in members {
            self.parents[slot] = slot as u32;
        }
    }

    #[inline]
    pub fn join(&mut self, pair: [BodyId; 2]) {
        let (first, second) = (self.root(pair[0]).0, self.root(pair[1]).0);
        self.parents[first.max(second) as usize] = first.min(second);
    }

    /// The lowest slot in the body's set.
    #[inline]
    pub fn root(&mut self, body: BodyId) -> BodyId {
        let mut slot = body.0 as usize;
        while self.parents[slot] as usize != slot {
            self.parents[slot] = self.parents[self.parents[slot] as usize];
            slot = self.parents[slot] as usize;
        }
        BodyId(slot as u32)
    }
}
