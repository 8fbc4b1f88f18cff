//! Bounds the work in a step in which a great many bodies are thrown about.
//!
//! Each impact in a heap leads to more. So in such a step, bodies that no one could see pass through each other are
//! left to their contacts. Walls, thin bodies, and large bodies against small ones are always swept.

use super::{bodies::SweptBodies, search::FastBody};
use crate::{
    engine::{
        body::Bodies,
        broad_phase::{Categories, Wanted},
        collider::{Collider, ColliderId},
        contact::ContactGraph,
        time_step::RUBBLE_RATIO,
    },
    geometry::math::{max, min},
};

/// A step is busy once it has this many searches, deep contacts or impacts between movable bodies.
const BUSY: usize = 512;

#[derive(Clone, Copy)]
pub(super) struct Workload {
    /// What counts towards [`BUSY`].
    pub work: usize,
    /// Whether mechanisms may lie in heaps, where parting their limbs would open their joints.
    has_heaps: bool,
}

impl Workload {
    pub fn new(fast_bodies: &[FastBody], deep_contacts: usize, graph: &ContactGraph, bodies: &Bodies) -> Self {
        let searches: usize = fast_bodies.iter().filter(|fast_body| fast_body.seeks_bodies).count();
        Self { work: searches.max(deep_contacts), has_heaps: graph.is_busy(bodies) }
    }
}

impl SweptBodies<'_> {
    /// What a search for the hits of `collider` must find.
    #[inline]
    pub fn targets_of(&self, collider: &Collider) -> Wanted {
        let own = Categories::of_collider(collider, self.body(collider.spec.body));
        if self.load.work >= BUSY { own.unlike() } else { Wanted::Meeting(own.filter) }
    }

    /// Whether two moving colliders are left to their contacts.
    #[inline]
    pub fn is_rubble(&self, ids: [ColliderId; 2]) -> bool {
        let is_busy: bool = self.load.work >= BUSY;
        if !(is_busy || self.load.has_heaps) {
            return false;
        }
        let colliders = self.filter.view.colliders;
        let bodies = ids.map(|id| colliders.body_of(id));
        let [first, second] = bodies.map(|body| self.body(body));
        let is_compact =
            |id: ColliderId| colliders.summary(id).outer_radius() <= RUBBLE_RATIO * colliders.summary(id).min_extent();
        let are_alike: bool =
            max(first.max_extent, second.max_extent) <= RUBBLE_RATIO * min(first.max_extent, second.max_extent);
        let are_limbs: bool = bodies.into_iter().all(|body| self.is_tied(body));
        !(first.is_pinned() || second.is_pinned())
            && (are_limbs || (is_busy && are_alike && ids.into_iter().all(is_compact)))
    }
}
