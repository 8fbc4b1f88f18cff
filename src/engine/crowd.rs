//! Sets aside colliders that are heaped on one spot, whose pairs would grow with the square of their number.
//!
//! One that is set aside has no pair with another moving collider, but still meets the static ones. It is let back
//! in once there is room.

use std::collections::VecDeque;

use super::{
    Engine,
    collider::{Collider, ColliderId, Colliders},
    index::Index,
    label::Label,
};
use crate::geometry::Aabb;

/// A collider with more than this many others on top of it is set aside.
pub(crate) const CRUSH: usize = 256;

/// It is let back in with no more than this many, so that a heap spreads from a few at a time.
const ROOM: usize = 16;

/// Sensors overlap in the ordinary way, as the sight of each in a horde does. One is heaped only on those within this
/// share of its size.
const SENSOR_SPOT: f32 = 0.02;

/// Each try may pass over the whole heap.
const TRIES_PER_STEP: usize = 128;

#[derive(Clone, Default)]
pub(super) struct Crowd {
    /// In the order of their next tries.
    waiting: VecDeque<ColliderId>,
    /// By moving collider. It is empty while none waits.
    is_waiting: Vec<bool>,
}

super::heft_fields!(Crowd: waiting, is_waiting);

impl Crowd {
    #[inline]
    pub fn has(&self, id: ColliderId) -> bool {
        !id.is_static() && self.is_waiting.get(id.index() as usize) == Some(&true)
    }

    /// Whether more than `limit` colliders that are not set aside lie on top of `id`. Each must hold the other's
    /// centre, so a large sensor is not crowded by all that is in it. Sparks that pass through each other crowd only
    /// their like, and not the player that they start from.
    #[cold]
    pub fn presses(&self, id: ColliderId, limit: usize, colliders: &Colliders, moving: &Index) -> bool {
        let (own, mut count) = (&colliders[id], 0);
        let (bounds, center_of) = (own.bounds(), |bounds: Aabb| Aabb { min: bounds.center(), max: bounds.center() });
        let spot =
            Aabb::around(bounds.center(), bounds.half_size() * if own.spec.roles.sensor { SENSOR_SPOT } else { 1.0 });
        let is_on_top = |other: Aabb| other.contains(center_of(bounds)) && spot.contains(center_of(other));
        let meets_its_like = |it: &Collider| it.scope.may_meet(&it.scope);
        let counts = |other: &Collider| own.may_pair_with(other) && (meets_its_like(other) || !meets_its_like(own));
        moving.visit_while(center_of(bounds), |index| {
            let other =
                Some(ColliderId::moving(index)).filter(|&other| !self.has(other)).map(|other| &colliders[other]);
            count += usize::from(other.is_some_and(|other| counts(other) && is_on_top(other.bounds())));
            count <= limit
        });
        count > limit
    }

    pub fn forget_retired(&mut self, colliders: &Colliders) {
        self.waiting.retain(|&id| {
            self.is_waiting[id.index() as usize] = !colliders.is_retired(id);
            !colliders.is_retired(id)
        });
    }

    fn add(&mut self, id: ColliderId) {
        self.is_waiting.resize(self.is_waiting.len().max(id.index() as usize + 1), false);
        self.is_waiting[id.index() as usize] = true;
        self.waiting.push_back(id);
    }

    fn parts(&self, [first, second]: [ColliderId; 2]) -> bool {
        !first.is_static() && (self.has(first) || self.has(second))
    }
}

impl Engine {
    /// `found` are the new pairs, among which a collider that is paired with itself is to be set aside. Returns one
    /// of those, if a crowd has just formed.
    pub(super) fn set_aside_crowded(&mut self, found: &mut Vec<[ColliderId; 2]>) -> Option<Label> {
        let crowd = &mut self.broad_phase.crowd;
        let waited = crowd.waiting.len();
        found.iter().filter(|[first, second]| first == second).for_each(|&[id, _]| crowd.add(id));
        let &first = crowd.waiting.front()?;
        found.retain(|&ids| !crowd.parts(ids));
        if crowd.waiting.len() > waited {
            let (bodies, colliders, touches) = (&mut self.bodies, &self.colliders, &mut self.touches);
            self.pairs.purge(|ids| crowd.parts(ids), |pair| touches.cut(pair, bodies, colliders));
        }
        (waited == 0).then(|| self.colliders[first].spec.label)
    }

    /// Gives some of those that have room again the pairs that they lack.
    pub(super) fn admit_crowded(&mut self) {
        let (crowd, moving, colliders) = (&mut self.broad_phase.crowd, &self.broad_phase.moving, &self.colliders);
        for _ in 0..crowd.waiting.len().min(TRIES_PER_STEP) {
            let Some(id) = crowd.waiting.pop_front() else { break };
            if crowd.presses(id, ROOM, colliders, moving) {
                crowd.waiting.push_back(id);
                continue;
            }
            let mut found = Vec::new();
            moving.visit(colliders[id].scope.bounds, |index| {
                let other = ColliderId::moving(index);
                let meets = !crowd.has(other) && colliders[id].may_pair_with(&colliders[other]);
                found.extend(meets.then_some([id.min(other), id.max(other)]));
            });
            found.sort_unstable();
            self.pairs.near.add(found);
            crowd.is_waiting[id.index() as usize] = false;
            self.bodies.rouse(colliders[id].spec.body);
        }
        if crowd.waiting.is_empty() {
            *crowd = Crowd::default();
        }
    }
}
