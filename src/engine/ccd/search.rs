//! Finds the bodies that may have met something unforeseen, and what lies on their trajectories.

use bevy::math::Vec2;
use fearless_simd::Level;
use smallvec::SmallVec;

use super::{
    bodies::SweptBodies,
    time_of_impact::{SweptCollider, TimeOfImpact},
};
use crate::{
    engine::{
        body::{BodyId, BodyRows},
        broad_phase::{Categories, SpatialIndex, Wanted},
        collider::{Collider, ColliderId},
        contact::{ContactFilter, FAST_APPROACH},
        parallel::Workers,
        time_step::FARTHEST,
    },
    geometry::{Aabb, Sweep},
};

/// A body that travels, or strays from its intended move, by less than this share of its min extent can't get through
/// anything by that.
pub(super) const SAFE_SHARE: f32 = 0.5;

/// A detour below this share of the skin is rounding.
const FORESEEN: f32 = 0.01;

/// Up to this many new sweeps are looked through one by one, before they are put in a tree.
const MAX_UNINDEXED: usize = 64;

pub(super) struct FastBody {
    pub body: BodyId,
    pub seeks_statics: bool,
    pub seeks_bodies: bool,
}

impl FastBody {
    #[inline]
    pub fn of(body: BodyId, rows: &BodyRows, filter: &ContactFilter) -> Option<Self> {
        let min_extent: f32 = rows.min_extent_of(body);
        let distance: f32 = rows.distance_of(body);
        let detour: f32 = rows.detour_of(body);
        // A body that rushes has lost its contacts with whatever seemed to be behind a wall.
        let seeks_bodies: bool = (detour > SAFE_SHARE * min_extent) | (distance > FAST_APPROACH * min_extent);
        let near_statics = || {
            let view = &filter.view;
            let ids = filter.view.colliders.of_body(body);
            // A proxy holds the intended move.
            ids.iter().any(|&id| view.may_have_statics(view.colliders.summary(id).proxy().grown(detour)))
        };
        // One that has kept to its intended move had its contacts, and is too slow to get through if one was missed.
        let is_as_foreseen: bool = detour < FORESEEN * filter.step.skin() && distance < min_extent;
        let seeks_statics: bool = distance > SAFE_SHARE * min_extent && !is_as_foreseen && near_statics();
        (seeks_bodies | seeks_statics).then_some(Self { body, seeks_statics, seeks_bodies })
    }
}

/// The sweeps of the colliders that leave their proxies, where the broad phase can't find them.
#[derive(Default)]
pub(super) struct SweptBounds {
    sweeps: Vec<(ColliderId, Aabb, Categories)>,
    /// Of the first `indexed` sweeps.
    index: SpatialIndex,
    indexed: usize,
}

impl SweptBounds {
    pub fn add(&mut self, body: BodyId, time: f32, movers: &SweptBodies) {
        for (id, collider, sweep) in solid_sweeps(body, time, movers) {
            let bounds: Aabb = sweep.bounds(1.0 - time).shifted(collider.base);
            if !collider.proxy.bounds.contains(bounds) {
                self.sweeps.push((id, bounds, Categories::of_collider(collider, movers.body(body))));
            }
        }
    }

    pub fn index_all(&mut self, workers: &Workers) {
        for (item, &(_, bounds, categories)) in self.sweeps.iter().enumerate().skip(self.indexed) {
            self.index.categorize(item as u32, categories);
            self.index.set(item as u32, bounds);
        }
        if core::mem::replace(&mut self.indexed, self.sweeps.len()) < self.sweeps.len() {
            self.index.refresh(workers);
        }
    }

    pub fn index_if_many(&mut self) {
        if self.sweeps.len() > self.indexed + MAX_UNINDEXED {
            self.index_all(&Workers::ALONE);
        }
    }

    fn visit(&self, level: Level, wanted: Wanted, region: Aabb, mut visit: impl FnMut(ColliderId)) {
        if self.indexed > 0 {
            self.index.visit_among(level, wanted, region, |item| visit(self.sweeps[item as usize].0));
        }
        for &(id, ..) in self.sweeps[self.indexed..].iter().filter(|(_, bounds, _)| bounds.overlaps(region)) {
            visit(id);
        }
    }
}

/// Each sweep is measured from its collider's base.
fn solid_sweeps<'a>(
    body: BodyId,
    time: f32,
    movers: &SweptBodies<'a>,
) -> impl Iterator<Item = (ColliderId, &'a Collider, Sweep<'a>)> + use<'a> {
    let colliders = movers.filter.view.colliders;
    let trajectory = movers.trajectory(body, time);
    let solids = colliders.of_body(body).iter().map(|&id| (id, &colliders[id])).filter(|it| !it.1.spec.roles.sensor);
    let sweeps = solids.map(move |(id, collider)| (id, collider, trajectory.sweep(collider, collider.base)));
    // Extreme inputs can overflow. The body is then stopped as the step ends.
    sweeps.filter(|(.., it)| (it.pivot.abs() + it.arm.abs() + it.motion.abs()).element_sum() + it.turn.abs() < FARTHEST)
}

/// Adds what the body hits from `time` on. `is_wanted` says which other bodies to look at.
pub(super) fn find_hits<'a>(
    fast_body: &FastBody,
    time: f32,
    is_wanted: impl Fn(BodyId) -> bool,
    (movers, swept_bounds): (&SweptBodies<'a>, &SweptBounds),
    hits: &mut Vec<TimeOfImpact<'a>>,
) {
    let view = &movers.filter.view;
    let left = 1.0 - time;
    let crowd = &view.broad_phase.crowd;
    for (id, collider, sweep) in solid_sweeps(fast_body.body, time, movers) {
        let own = SweptCollider::moving(id, view);
        let region = sweep.bounds(left).shifted(collider.base);
        if fast_body.seeks_statics && !collider.immovable {
            // A cast covers less than the region if the move is long and slanting.
            let is_straight: bool = sweep.turn.abs() * sweep.arm.length() <= collider.min_extent;
            let (bounds, motion): (Aabb, Vec2) = if is_straight {
                (sweep.cast_bounds(left).shifted(collider.base), sweep.motion * left)
            } else {
                (region, Vec2::ZERO)
            };
            view.visit_statics(bounds, motion, &mut 1.0, |wall, _| {
                hits.extend(movers.forecast([SweptCollider::fixed(wall), own], time));
            });
        }
        if !fast_body.seeks_bodies || crowd.has(id) {
            continue;
        }
        let mut others: SmallVec<[ColliderId; 32]> = SmallVec::new();
        let mut add = |other: ColliderId| {
            let body: BodyId = view.colliders.body_of(other);
            let may_meet: bool = body != fast_body.body && !crowd.has(other) && !movers.is_rubble([id, other]);
            others.extend((may_meet && is_wanted(body)).then_some(other));
        };
        let wanted: Wanted = movers.targets_of(collider);
        view.broad_phase.moving.visit_among(view.level, wanted, region, |index| {
            // The tree's bounds can be left over from earlier steps, which a restored one does not have.
            let other = ColliderId::moving(index);
            if view.colliders.summary(other).proxy().overlaps(region) {
                add(other);
            }
        });
        swept_bounds.visit(view.level, wanted, region, add);
        others.sort_unstable();
        others.dedup();
        for other in others.into_iter().filter(|&other| view.colliders[other].proxy.may_meet(&collider.proxy)) {
            let ids: [ColliderId; 2] = [id.min(other), id.max(other)];
            hits.extend(movers.forecast_moving(ids, time));
        }
    }
}
