//! Finds the pairs of colliders whose bounds have begun to overlap.
//!
//! A pair exists for exactly as long as its scopes meet. So it is new if the old scopes did not,
//! and no set of known pairs is needed. Only colliders with a new scope search, and a static one
//! searches only the moving ones.

use fearless_simd::{Simd, dispatch};

use super::{
    ColliderId, Step,
    collider::{Collider, Colliders},
    shared::Team,
    tree::Tree,
};
use crate::geometry::Aabb;

/// The fewest searches worth handing to another thread.
const SEARCHES_PER_PART: usize = 32;

#[derive(Clone, Default)]
pub(super) struct BroadPhase {
    pub moving: Tree,
    pub statics: Tree,
}

impl BroadPhase {
    pub fn tree_of(&mut self, id: ColliderId) -> &mut Tree {
        if id.is_static() { &mut self.statics } else { &mut self.moving }
    }

    pub fn refresh(&mut self, team: &Team) {
        self.moving.refresh(team);
        self.statics.refresh(team);
    }

    pub fn find_new_pairs(&mut self, colliders: &Colliders, step: &Step, team: &Team) -> Vec<[ColliderId; 2]> {
        colliders.renewed.iter().for_each(|&(id, bounds)| self.tree_of(id).set(id.index(), bounds));
        self.refresh(team);
        let mut found = Vec::new();
        team.share(team.ranges(colliders.renewed.len(), SEARCHES_PER_PART), &mut found, |range, found| {
            dispatch!(step.settings.level, simd => self.search(simd, &colliders.renewed[range], colliders, found));
        });
        found
    }

    /// A static collider comes first in its pairs, and otherwise the lower id does.
    #[inline(always)]
    fn search<S: Simd>(
        &self,
        simd: S,
        searchers: &[(ColliderId, Aabb)],
        colliders: &Colliders,
        found: &mut Vec<[ColliderId; 2]>,
    ) {
        for &(id, _) in searchers {
            let searcher = &colliders[id];
            let is_new = |other: &Collider| {
                !searcher.old_scope().meets(other.old_scope())
                    && searcher.scope.meets(&other.scope)
                    && searcher.spec.body != other.spec.body
            };
            let start = found.len();
            self.moving.search(simd, searcher.scope.bounds, |index| {
                let (other, other_id) = (&colliders.moving[index], ColliderId::moving(index));
                let other_reports_it = other_id < id && other.has_new_scope;
                if other_id != id && !other_reports_it && is_new(other) {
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
