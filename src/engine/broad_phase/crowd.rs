//! Sets aside colliders that are heaped on one spot, whose pairs would grow with the square of their number.
//!
//! One that is set aside has no pair with another moving collider, but still meets the static ones. It is let back
//! in once there is room.

use std::collections::VecDeque;

use fearless_simd::Level;
use macro_rules_attribute::macro_rules_derive;

use super::{categories::Wanted, index::SpatialIndex};
use crate::{
    engine::{
        body::Bodies,
        collider::{Collider, ColliderId, Colliders},
    },
    geometry::Aabb,
    state::impl_value,
};

/// A collider with more than this many others on top of it is set aside.
pub(crate) const CROWD_SIZE: usize = 256;

/// It is let back in with no more than this many, so that a heap spreads from a few at a time.
const ROOM: usize = 16;

/// Sensors overlap in the ordinary way, as the sight of each in a horde does. One is heaped only on those within this
/// share of its size.
const SENSOR_SPOT: f32 = 0.02;

/// Each try may pass over the whole heap.
const TRIES_PER_STEP: usize = 128;

#[derive(Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct Crowd {
    /// In the order of their next tries.
    waiting: VecDeque<ColliderId>,
    /// By moving collider. It is empty while none waits.
    is_waiting: Vec<bool>,
}

impl Crowd {
    #[inline]
    pub fn has(&self, id: ColliderId) -> bool {
        !id.is_static() && self.is_waiting.get(id.index() as usize) == Some(&true)
    }

    /// Whether more than `limit` colliders that are not set aside lie on top of `id`. Each must hold the other's
    /// centre, so a large sensor is not crowded by all that is in it. Sparks that pass through each other crowd only
    /// their like, and not the player that they start from.
    #[cold]
    pub fn presses(
        &self,
        id: ColliderId,
        limit: usize,
        colliders: &Colliders,
        moving: &SpatialIndex,
        level: Level,
    ) -> bool {
        let own = &colliders[id];
        let mut count = 0;
        let (bounds, center_of) = (own.bounds(), |bounds: Aabb| Aabb { min: bounds.center(), max: bounds.center() });
        let spot =
            Aabb::around(bounds.center(), bounds.half_size() * if own.spec.roles.sensor { SENSOR_SPOT } else { 1.0 });
        let is_on_top = |other: Aabb| other.contains(center_of(bounds)) && spot.contains(center_of(other));
        let meets_its_like = |it: &Collider| it.proxy.may_meet(&it.proxy);
        let counts = |other: &Collider| own.may_pair_with(other) && (meets_its_like(other) || !meets_its_like(own));
        moving.visit_while(level, Wanted::Meeting(own.proxy.filter), center_of(bounds), &mut |index| {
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

    /// Sets `crowded` aside, and takes the pairs that it no longer may have out of `pairs`.
    pub fn set_aside(&mut self, crowded: &[ColliderId], pairs: &mut Vec<[ColliderId; 2]>) {
        for &id in crowded {
            self.add(id);
        }
        if !self.is_empty() {
            pairs.retain(|&ids| !self.parts(ids));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Lets in some of those that have room again, and returns the pairs that they lack.
    pub fn admit(
        &mut self,
        bodies: &mut Bodies,
        colliders: &Colliders,
        moving: &SpatialIndex,
        level: Level,
    ) -> Vec<[ColliderId; 2]> {
        let mut pairs: Vec<[ColliderId; 2]> = Vec::new();
        for _ in 0..self.waiting.len().min(TRIES_PER_STEP) {
            let Some(id) = self.waiting.pop_front() else { break };
            if self.presses(id, ROOM, colliders, moving, level) {
                self.waiting.push_back(id);
                continue;
            }
            let start: usize = pairs.len();
            moving.visit(level, colliders[id].proxy.bounds, |index| {
                let other = ColliderId::moving(index);
                if !self.has(other) && colliders[id].may_pair_with(&colliders[other]) {
                    pairs.push([id.min(other), id.max(other)]);
                }
            });
            pairs[start..].sort_unstable();
            self.is_waiting[id.index() as usize] = false;
            bodies.wake(colliders[id].spec.body);
        }
        if self.is_empty() {
            *self = Self::default();
        }
        pairs
    }

    fn add(&mut self, id: ColliderId) {
        self.is_waiting.resize(self.is_waiting.len().max(id.index() as usize + 1), false);
        self.is_waiting[id.index() as usize] = true;
        self.waiting.push_back(id);
    }

    /// Whether a pair has one that is set aside.
    pub fn parts(&self, [first, second]: [ColliderId; 2]) -> bool {
        !first.is_static() && (self.has(first) || self.has(second))
    }
}
