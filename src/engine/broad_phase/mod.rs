//! Finds the pairs of colliders whose bounds have begun to overlap.
//!
//! A pair exists for exactly as long as its scopes meet. So it is new if the old scopes did not,
//! and no set of known pairs is needed. Only colliders with a new scope search, and a static one
//! searches only the moving ones. Those in the [`Crowd`] are the one exception.

mod bvh;
mod crowd;
mod index;
mod tile_maps;
mod view;

use std::sync::Arc;

use fearless_simd::Simd;
use macro_rules_attribute::macro_rules_derive;

use bvh::Waiting;
pub(crate) use crowd::CRUSH;
use crowd::Crowd;
pub(crate) use index::Index;
pub(crate) use tile_maps::{CellKind, MapId, MapSpec, TileMap, TileMaps};
pub(crate) use view::Scenery;

use super::{
    body::BodyId,
    collider::{ColliderId, Colliders, Renewal, Scope},
    parallel::Team,
    simd::dispatch,
    time_step::Step,
};
use crate::state::{Scratch, impl_state};

/// The fewest searches worth handing to another thread.
const SEARCHES_PER_PART: usize = 32;

const NOT_RENEWED: u32 = u32::MAX;

/// All that a search needs to know of a collider that it comes across.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Sight {
    scope: Scope,
    body: BodyId,
    /// Its place among this step's renewals.
    renewal: u32,
}

impl Sight {
    fn at_rest(scope: Scope, body: BodyId) -> Self {
        Self { scope, body, renewal: NOT_RENEWED }
    }
}

/// What the searches of a step have found.
#[derive(Default)]
pub(super) struct NewPairs {
    pub pairs: Vec<[ColliderId; 2]>,
    /// Those that have just joined the [`Crowd`]. Their old pairs must go.
    pub crowded: Vec<ColliderId>,
}

impl NewPairs {
    fn followed_by(mut self, mut next: Self) -> Self {
        self.pairs.append(&mut next.pairs);
        self.crowded.append(&mut next.crowded);
        self
    }
}

#[derive(Default)]
#[macro_rules_derive(impl_state!)]
pub(super) struct BroadPhase {
    pub moving: Index,
    pub statics: Arc<Index>,
    pub crowd: Crowd,
    /// Of the moving colliders, and of the static ones.
    sights: Scratch<[Vec<Sight>; 2]>,
}

impl BroadPhase {
    /// Follows a load.
    pub fn rebuild_sights(&mut self, colliders: &Colliders) {
        let [moving, statics] = &mut *self.sights;
        moving.clear();
        moving.extend(colliders.moving.slots().iter().map(|it| Sight::at_rest(it.scope, it.spec.body)));
        statics.resize(colliders.statics.slots().len(), Sight::at_rest(Scope::NONE, BodyId::WORLD));
        for index in colliders.statics.loaded() {
            statics[index] = Sight::at_rest(colliders.statics.slots()[index].scope, BodyId::WORLD);
        }
    }

    pub fn index_of(&mut self, id: ColliderId) -> &mut Index {
        if id.is_static() { Arc::make_mut(&mut self.statics) } else { &mut self.moving }
    }

    pub fn refresh(&mut self, team: &Team) {
        self.moving.refresh(team);
        // While a snapshot shares it, it is unchanged since its last refresh.
        Arc::get_mut(&mut self.statics).into_iter().for_each(|statics| statics.refresh(team));
    }

    pub fn find_new_pairs(&mut self, colliders: &Colliders, step: &Step, team: &Team) -> NewPairs {
        let renewed = &colliders.renewed[..];
        // The highest ids come last, so the lists grow only once.
        for (place, &Renewal { id, body, new, .. }) in renewed.iter().enumerate().rev() {
            let (sights, index) = (&mut self.sights[usize::from(id.is_static())], id.index() as usize);
            if sights.len() <= index {
                sights.resize(index + 1, Sight::at_rest(Scope::NONE, body));
            }
            sights[index] = Sight { scope: new, body, renewal: place as u32 };
            self.index_of(id).set(id.index(), new.bounds);
        }
        self.refresh(team);
        let mut parts: Vec<NewPairs> = Vec::new();
        team.share(team.ranges(renewed.len(), SEARCHES_PER_PART), &mut parts, |range, parts| {
            parts.push(dispatch!(step.settings.level, simd => self.search(simd, &renewed[range], colliders)));
        });
        for Renewal { id, .. } in renewed {
            self.sights[usize::from(id.is_static())][id.index() as usize].renewal = NOT_RENEWED;
        }
        let mut found: NewPairs = parts.into_iter().reduce(NewPairs::followed_by).unwrap_or_default();
        self.crowd.set_aside(&found.crowded, &mut found.pairs);
        found
    }

    /// A static collider comes first in its pairs, and otherwise the lower id does.
    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, searchers: &[Renewal], colliders: &Colliders) -> NewPairs {
        let mut found: Vec<[ColliderId; 2]> = Vec::new();
        let mut crowded: Vec<ColliderId> = Vec::new();
        let (mut waiting, renewed) = (Waiting::default(), &colliders.renewed[..]);
        for &Renewal { id, body, old, new } in searchers {
            let is_new = |other: &Sight| {
                let others_old = renewed.get(other.renewal as usize).map_or(&other.scope, |renewal| &renewal.old);
                !old.meets(others_old) & new.meets(&other.scope) & (body != other.body)
            };
            let start = found.len();
            // A search that meets a great many is broken off, to see whether they are a crowd.
            let mut allowed = if id.is_static() { usize::MAX } else { CRUSH + 1 };
            while !self.crowd.has(id) {
                let is_complete = self.moving.search(simd, new.bounds, &mut waiting, |index| {
                    let (other, other_id) = (&self.sights[0][index as usize], ColliderId::moving(index));
                    let other_reports_it = (other_id <= id) & (other.renewal != NOT_RENEWED);
                    if !other_reports_it && is_new(other) {
                        found.push(if id.is_static() || id < other_id { [id, other_id] } else { [other_id, id] });
                    }
                    allowed -= usize::from(new.may_meet(&other.scope));
                    allowed > 0
                });
                if is_complete {
                    break;
                }
                found.truncate(start);
                if self.crowd.presses(id, CRUSH, colliders, &self.moving, simd.level()) {
                    crowded.push(id);
                    break;
                }
                allowed = usize::MAX;
            }
            if !id.is_static() {
                self.statics.search(simd, new.bounds, &mut waiting, |index| {
                    if is_new(&self.sights[1][index as usize]) {
                        found.push([ColliderId::fixed(index), id]);
                    }
                    true
                });
            }
            // The order must not depend on the shape of the trees.
            found[start..].sort_unstable();
        }
        NewPairs { pairs: found, crowded }
    }
}
