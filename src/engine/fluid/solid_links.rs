//! Has a solid link meet particles as one piece that both of its ends carry.
//!
//! Each half is a collider of one end, and is aimed anew after the step. If it moved with that end alone, aiming would
//! do work on the fluid, and a wet skin would never come to rest.

use bevy::math::{Vec2, Vec3};

use super::coupling::move_of_point;
use crate::{
    engine::{
        body::BodyId,
        broad_phase::QueryView,
        collider::SortKey,
        constraint::{End, Links},
    },
    geometry::math::clamp,
};

/// The point of a body that bears a `share` of a contact.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bearing {
    pub body: BodyId,
    /// From its centre of mass.
    pub arm: Vec2,
    pub share: f32,
}

impl Bearing {
    #[inline]
    pub fn jacobian(&self, direction: Vec2) -> Vec3 {
        direction.extend(self.arm.perp_dot(direction)) * self.share
    }
}

/// One half, as the step starts.
pub(super) struct LinkHalf {
    pub key: SortKey,
    /// The end that has it, and the other. Their shares are those of its centre.
    pub ends: [Bearing; 2],
    /// From the first to the second.
    pub way: Vec2,
}

impl LinkHalf {
    /// How far its two ends move if their bodies have these `travels`.
    pub fn moves(&self, travels: [Vec3; 2]) -> [Vec2; 2] {
        [0, 1].map(|side| move_of_point(self.ends[side].arm, travels[side]))
    }

    /// What bears a particle that is `along` its axis from its centre.
    pub fn bearings(&self, along: f32) -> [Bearing; 2] {
        let [own, other]: [Bearing; 2] = self.ends;
        let length: f32 = self.way.length();
        let beyond: f32 = if length > 0.0 { along / length } else { 0.0 };
        let share: f32 = other.share + clamp(beyond, -other.share, other.share);
        [Bearing { share: 1.0 - share, ..own }, Bearing { share, ..other }]
    }
}

/// Those that are awake, in the order of their keys.
pub(super) fn find_halves(links: &Links, view: QueryView) -> Vec<LinkHalf> {
    let mut halves: Vec<LinkHalf> = Vec::new();
    for link in links.solid(view.bodies) {
        for (side, half) in link.halves.into_iter().enumerate().filter_map(|(side, half)| Some((side, half?))) {
            let ends: [&End; 2] = [side, 1 - side].map(|side| &link.spec.ends[side]);
            let points: [Vec2; 2] = ends.map(|end| end.in_world(view.bodies).0);
            let far_share: f32 = ends[1].share_of_the_far_half();
            let bearing = |end: usize, share: f32| {
                let body: BodyId = ends[end].body;
                Bearing { body, arm: points[end] - view.bodies[body].center_of_mass(), share }
            };
            halves.push(LinkHalf {
                key: view.colliders[half].spec.label.order,
                ends: [bearing(0, 1.0 - far_share), bearing(1, far_share)],
                way: points[1] - points[0],
            });
        }
    }
    halves.sort_unstable_by_key(|half| half.key);
    halves
}
