//! Finds the bodies that may have met something unforeseen, and what lies on their courses.

use bevy::math::Vec2;
use fearless_simd::Level;
use smallvec::SmallVec;

use super::{
    bodies::Movers,
    time_of_impact::{Hit, Party},
};
use crate::{
    engine::{
        body::{BodyId, Rows},
        broad_phase::Index,
        collider::{Collider, ColliderId},
        contact::{RUSH, Screen},
        parallel::Team,
        time_step::FARTHEST,
    },
    geometry::{Aabb, Sweep},
};

/// A body that travels, or strays from its intended move, by less than this share of its girth can't get through
/// anything by that.
pub(super) const SAFE_SHARE: f32 = 0.5;

/// A detour below this share of the skin is rounding.
const FORESEEN: f32 = 0.01;

/// Up to this many new sweeps are looked through one by one, before they are put in a tree.
const MAX_UNINDEXED: usize = 64;

pub(super) struct Suspect {
    pub body: BodyId,
    pub seeks_statics: bool,
    pub seeks_bodies: bool,
}

impl Suspect {
    #[inline]
    pub fn of(body: BodyId, rows: &Rows, screen: &Screen) -> Option<Self> {
        let girth: f32 = rows.girth_of(body);
        let (distance, detour): (f32, f32) = (rows.distance_of(body), rows.detour_of(body));
        // A body that rushes has lost its contacts with whatever seemed to be behind a wall.
        let seeks_bodies: bool = (detour > SAFE_SHARE * girth) | (distance > RUSH * girth);
        let near_statics = || {
            let (scenery, ids) = (&screen.scenery, screen.scenery.colliders.of_body(body));
            // A scope holds the intended move.
            ids.iter().any(|&id| scenery.may_have_statics(scenery.colliders.probe(id).scope().grown(detour)))
        };
        // One that has kept to its intended move had its contacts, and is too slow to get through if one was missed.
        let is_as_foreseen: bool = detour < FORESEEN * screen.step.skin() && distance < girth;
        let seeks_statics: bool = distance > SAFE_SHARE * girth && !is_as_foreseen && near_statics();
        (seeks_bodies | seeks_statics).then_some(Self { body, seeks_statics, seeks_bodies })
    }
}

/// The sweeps of the colliders that leave their scopes, where the broad phase can't find them.
#[derive(Default)]
pub(super) struct Roamers {
    sweeps: Vec<(ColliderId, Aabb)>,
    /// Of the first `indexed` sweeps.
    index: Index,
    indexed: usize,
}

impl Roamers {
    pub fn add(&mut self, body: BodyId, time: f32, movers: &Movers) {
        for (id, collider, sweep) in solid_sweeps(body, time, movers) {
            let bounds: Aabb = sweep.bounds(1.0 - time).shifted(collider.base);
            self.sweeps.extend((!collider.scope.bounds.contains(bounds)).then_some((id, bounds)));
        }
    }

    pub fn index_all(&mut self, team: &Team) {
        for (item, &(_, bounds)) in self.sweeps.iter().enumerate().skip(self.indexed) {
            self.index.set(item as u32, bounds);
        }
        if core::mem::replace(&mut self.indexed, self.sweeps.len()) < self.sweeps.len() {
            self.index.refresh(team);
        }
    }

    pub fn index_if_many(&mut self) {
        if self.sweeps.len() > self.indexed + MAX_UNINDEXED {
            self.index_all(&Team::ALONE);
        }
    }

    fn visit(&self, level: Level, region: Aabb, mut visit: impl FnMut(ColliderId)) {
        if self.indexed > 0 {
            self.index.visit(level, region, |item| visit(self.sweeps[item as usize].0));
        }
        self.sweeps[self.indexed..].iter().filter(|(_, bounds)| bounds.overlaps(region)).for_each(|&(id, _)| visit(id));
    }
}

/// Each sweep is measured from its collider's base.
fn solid_sweeps<'a>(
    body: BodyId,
    time: f32,
    movers: &Movers<'a>,
) -> impl Iterator<Item = (ColliderId, &'a Collider, Sweep<'a>)> + use<'a> {
    let (colliders, course) = (movers.screen.scenery.colliders, movers.course(body, time));
    let solids = colliders.of_body(body).iter().map(|&id| (id, &colliders[id])).filter(|it| !it.1.spec.roles.sensor);
    let sweeps = solids.map(move |(id, collider)| (id, collider, course.sweep(collider, collider.base)));
    // Extreme inputs can overflow. The body is then stopped as the step ends.
    sweeps.filter(|(.., it)| (it.pivot.abs() + it.arm.abs() + it.motion.abs()).element_sum() + it.turn.abs() < FARTHEST)
}

/// Adds what the suspect hits from `time` on. `is_wanted` says which other bodies to look at.
pub(super) fn find_hits<'a>(
    suspect: &Suspect,
    time: f32,
    is_wanted: impl Fn(BodyId) -> bool,
    (movers, roamers): (&Movers<'a>, &Roamers),
    hits: &mut Vec<Hit<'a>>,
) {
    let (scenery, left) = (&movers.screen.scenery, 1.0 - time);
    let crowd = &scenery.broad_phase.crowd;
    for (id, collider, sweep) in solid_sweeps(suspect.body, time, movers) {
        let (own, region) = (Party::moving(id, scenery), sweep.bounds(left).shifted(collider.base));
        if suspect.seeks_statics && !collider.immovable {
            // A cast covers less than the region if the move is long and slanting.
            let is_straight: bool = sweep.turn.abs() * sweep.arm.length() <= collider.girth;
            let (bounds, motion): (Aabb, Vec2) = if is_straight {
                (sweep.cast_bounds(left).shifted(collider.base), sweep.motion * left)
            } else {
                (region, Vec2::ZERO)
            };
            scenery.visit_statics(bounds, motion, &mut 1.0, |wall, _| {
                hits.extend(movers.forecast([Party::fixed(wall), own], time));
            });
        }
        if !suspect.seeks_bodies || crowd.has(id) {
            continue;
        }
        let mut others: SmallVec<[ColliderId; 32]> = SmallVec::new();
        let mut add = |other: ColliderId| {
            let body: BodyId = scenery.colliders.body_of(other);
            let may_meet: bool = body != suspect.body && !crowd.has(other) && !movers.is_rubble([id, other]);
            others.extend((may_meet && is_wanted(body)).then_some(other));
        };
        scenery.broad_phase.moving.visit(scenery.level, region, |index| {
            // The tree's bounds can be left over from earlier steps, which a restored one does not have.
            let other = ColliderId::moving(index);
            if scenery.colliders.probe(other).scope().overlaps(region) {
                add(other);
            }
        });
        roamers.visit(scenery.level, region, add);
        others.sort_unstable();
        others.dedup();
        for other in others.into_iter().filter(|&other| scenery.colliders[other].scope.may_meet(&collider.scope)) {
            let ids: [ColliderId; 2] = [id.min(other), id.max(other)];
            hits.extend(movers.forecast_moving(ids, time));
        }
    }
}
