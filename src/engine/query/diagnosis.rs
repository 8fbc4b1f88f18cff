//! How two colliders stand to each other, for explaining why they did or did not meet.

use super::casts::QueryHit;
use crate::engine::{
    Engine,
    collider::{ColliderId, ColliderLabel, Placed},
    time_step::FARTHEST,
};

/// The search starts within this many of the collider's own radii, and widens by the same factor.
const WIDENING: f32 = 4.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct PairDiagnosis {
    pub labels: [ColliderLabel; 2],
    /// It is negative if they overlap.
    pub gap: f32,
    pub sensors: [bool; 2],
    pub one_ways: [bool; 2],
    pub hooked: [bool; 2],
    /// Whether each one's layers have room for the other.
    pub admits: [bool; 2],
    pub are_ignored: bool,
    pub are_linked: bool,
    pub are_both_immovable: bool,
    pub are_touching: bool,
}

impl PairDiagnosis {
    pub fn reversed(mut self) -> Self {
        self.labels.reverse();
        for it in [&mut self.sensors, &mut self.one_ways, &mut self.hooked, &mut self.admits] {
            it.reverse();
        }
        self
    }
}

impl Engine {
    /// Of `id` and the nearest collider or cell that is `wanted`.
    pub fn diagnose_pair(&self, id: ColliderId, wanted: impl Fn(&ColliderLabel) -> bool) -> Option<PairDiagnosis> {
        let view = self.view();
        let mut best = None::<PairDiagnosis>;
        let own = view.placed(id);
        let judge = |other: &Placed, gap: f32| PairDiagnosis {
            labels: [own.label, other.label],
            gap,
            sensors: [&own, other].map(|it| it.spec.roles.sensor),
            one_ways: [&own, other].map(|it| it.up.is_some()),
            hooked: [&own, other].map(|it| it.spec.roles.hooked),
            admits: [(&own, other), (other, &own)].map(|(a, b)| a.spec.filter.mask & b.spec.filter.layers != 0),
            are_ignored: own.spec.ignores(other.spec),
            are_linked: self.links.keep_apart(own.label.body, other.label.body),
            are_both_immovable: view.is_immovable(own.spec.body) && view.is_immovable(other.spec.body),
            are_touching: false,
        };
        let mut reach = own.shape.outer_radius().max(f32::EPSILON);
        while best.is_none() && reach < FARTHEST {
            reach *= WIDENING;
            let found = |other: &Placed, QueryHit { distance, .. }: QueryHit| {
                if best.is_none_or(|best| distance < best.gap) {
                    best = Some(judge(other, distance));
                }
            };
            self.around((own.turned(), own.center), reach, |other| wanted(&other.label), found);
        }
        let mut touching = self.touching(|body| body == own.spec.body);
        let is_this_pair =
            |[a, b]: [ColliderLabel; 2]| (a == own.label && wanted(&b)) || (b == own.label && wanted(&a));
        Some(PairDiagnosis { are_touching: touching.any(|(labels, _)| is_this_pair(labels)), ..best? })
    }
}
