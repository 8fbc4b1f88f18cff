//! Finds the pairs of colliders whose bounds have begun to overlap.
//!
//! A pair exists for exactly as long as its scopes meet. So it is new if the old scopes did not,
//! and no set of known pairs is needed. Only colliders with a new scope search, and a static one
//! searches only the moving ones.

use fearless_simd::{Simd, dispatch};

use super::{
    ColliderId, Step,
    collider::{Collider, Colliders},
    pair::Pair,
    shared::Team,
    tree::Tree,
};

/// The searches are shared out in up to this many parts.
const MAX_PARTS: usize = 32;
const SEARCHES_PER_PART: usize = 64;

#[derive(Clone, Default)]
pub(super) struct BroadPhase {
    pub moving: Tree,
    pub statics: Tree,
    searchers: Vec<ColliderId>,
    found: [Vec<[ColliderId; 2]>; MAX_PARTS],
    /// Pairs added since all were last put in order.
    unsorted: usize,
}

impl BroadPhase {
    pub fn tree_of(&mut self, id: ColliderId) -> &mut Tree {
        if id.is_static() { &mut self.statics } else { &mut self.moving }
    }

    pub fn refresh(&mut self) {
        self.moving.refresh();
        self.statics.refresh();
    }

    pub fn add_new_pairs(&mut self, colliders: &Colliders, pairs: &mut Vec<Pair>, step: &Step, team: &Team) {
        self.update_trees(colliders);

        let mut found = core::mem::take(&mut self.found);
        let share = self.searchers.len().div_ceil(MAX_PARTS).max(SEARCHES_PER_PART);
        let parts = self.searchers.len().div_ceil(share);
        team.for_each(&mut found[..parts], 1, |first, found| {
            for (found, searchers) in found.iter_mut().zip(self.searchers.chunks(share).skip(first)) {
                dispatch!(step.settings.level, simd => self.search(simd, searchers, colliders, found));
            }
        });
        for found in &mut found[..parts] {
            self.unsorted += found.len();
            pairs.extend(found.drain(..).map(|ids| Pair::new(ids, colliders)));
        }
        self.found = found;

        // Pairs in the order of their bodies make every later pass walk through memory in order.
        if self.unsorted > pairs.len() {
            pairs.sort_unstable_by_key(|pair| (pair.colliders[1], pair.colliders[0], pair.parted));
            self.unsorted = 0;
        }
    }

    fn update_trees(&mut self, colliders: &Colliders) {
        self.searchers.clear();
        for &index in &colliders.active {
            let collider = &colliders.moving[index];
            if collider.has_new_scope() {
                self.moving.set(index, collider.scope.bounds);
                self.searchers.push(ColliderId::moving(index));
            }
        }
        for &index in &colliders.edited_statics {
            if colliders.statics[index].has_new_scope() {
                self.statics.set(index, colliders.statics[index].scope.bounds);
                self.searchers.push(ColliderId::fixed(index));
            }
        }
        self.refresh();
    }

    /// A static collider comes first in its pairs, and otherwise the lower id does.
    #[inline(always)]
    fn search<S: Simd>(
        &self,
        simd: S,
        searchers: &[ColliderId],
        colliders: &Colliders,
        found: &mut Vec<[ColliderId; 2]>,
    ) {
        for &id in searchers {
            let searcher = &colliders[id];
            let is_new = |other: &Collider| {
                !searcher.old_scope.meets(&other.old_scope)
                    && searcher.scope.meets(&other.scope)
                    && searcher.spec.body != other.spec.body
            };
            let start = found.len();
            self.moving.search(simd, searcher.scope.bounds, |index| {
                let (other, other_id) = (&colliders.moving[index], ColliderId::moving(index));
                let other_reports_it = other_id < id && other.has_new_scope();
                if is_new(other) && !other_reports_it {
                    found.push(if id.is_static() || id < other_id { [id, other_id] } else { [other_id, id] });
                }
            });
            if !id.is_static() {
                self.statics.search(simd, searcher.scope.bounds, |index| {
                    if is_new(&colliders.statics[index]) {
                        found.push([ColliderId::fixed(index), id]);
                    }
                });
            }
            // The order must not depend on the shape of the trees.
            found[start..].sort_unstable();
        }
    }
}
