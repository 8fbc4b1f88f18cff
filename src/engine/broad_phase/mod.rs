//! Finds the pairs of colliders whose bounds have begun to overlap.
//!
//! A pair exists for exactly as long as its proxies meet. So it is new if the old proxies did not,
//! and no set of known pairs is needed. Only colliders with a new proxy search, and a static one
//! searches only the moving ones. Those in the [`Crowd`] are the one exception.

mod bvh;
mod categories;
mod crowd;
mod index;
mod tile_maps;
mod view;

use core::hint::select_unpredictable;
use std::sync::Arc;

use fearless_simd::Simd;
use macro_rules_attribute::macro_rules_derive;

use bvh::SearchQueue;
pub(crate) use categories::{Categories, Wanted};
pub(crate) use crowd::CROWD_SIZE;
use crowd::Crowd;
pub(crate) use index::SpatialIndex;
pub(crate) use tile_maps::{CellKind, MapId, MapSpec, TileMap, TileMaps};
pub(crate) use view::QueryView;

use super::{
    body::BodyId,
    collider::{ColliderId, Colliders, Proxy, ProxyMove},
    parallel::Workers,
    simd::dispatch,
    time_step::Step,
};
use crate::state::{Scratch, impl_state};

/// The fewest searches worth handing to another thread.
const SEARCHES_PER_PART: usize = 32;

const NOT_MOVED: u32 = u32::MAX;

/// All that a search needs to know of a collider that it comes across.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct ProxyEntry {
    proxy: Proxy,
    body: BodyId,
    /// Its place among this step's renewals.
    proxy_move: u32,
}

impl ProxyEntry {
    fn at_rest(proxy: Proxy, body: BodyId) -> Self {
        Self { proxy, body, proxy_move: NOT_MOVED }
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
    pub moving: SpatialIndex,
    pub statics: Arc<SpatialIndex>,
    pub crowd: Crowd,
    /// Of the moving colliders, and of the static ones.
    entries: Scratch<[Vec<ProxyEntry>; 2]>,
}

impl BroadPhase {
    /// Follows a load.
    pub fn rebuild_entries(&mut self, colliders: &Colliders) {
        let [moving, statics] = &mut *self.entries;
        moving.clear();
        moving.extend(colliders.moving.slots().iter().map(|it| ProxyEntry::at_rest(it.proxy, it.spec.body)));
        statics.resize(colliders.statics.slots().len(), ProxyEntry::at_rest(Proxy::NONE, BodyId::WORLD));
        for index in colliders.statics.loaded() {
            statics[index] = ProxyEntry::at_rest(colliders.statics.slots()[index].proxy, BodyId::WORLD);
        }
    }

    pub fn index_of(&mut self, id: ColliderId) -> &mut SpatialIndex {
        if id.is_static() { Arc::make_mut(&mut self.statics) } else { &mut self.moving }
    }

    pub fn refresh(&mut self, workers: &Workers) {
        self.moving.refresh(workers);
        // While a snapshot shares it, it is unchanged since its last refresh.
        if let Some(statics) = Arc::get_mut(&mut self.statics) {
            statics.refresh(workers);
        }
    }

    pub fn find_new_pairs(&mut self, colliders: &Colliders, step: &Step, workers: &Workers) -> NewPairs {
        let moved_proxies = &colliders.moved_proxies[..];
        // The highest ids come last, so the lists grow only once.
        for (place, &ProxyMove { id, body, new, .. }) in moved_proxies.iter().enumerate().rev() {
            let entries = &mut self.entries[usize::from(id.is_static())];
            let index = id.index() as usize;
            if entries.len() <= index {
                entries.resize(index + 1, ProxyEntry::at_rest(Proxy::NONE, body));
            }
            entries[index] = ProxyEntry { proxy: new, body, proxy_move: place as u32 };
            self.index_of(id).set(id.index(), new.bounds);
        }
        self.refresh(workers);
        let mut parts: Vec<NewPairs> = Vec::new();
        workers.share(workers.ranges(moved_proxies.len(), SEARCHES_PER_PART), &mut parts, |range, parts| {
            parts.push(dispatch!(step.settings.level, simd => self.search(simd, &moved_proxies[range], colliders)));
        });
        for ProxyMove { id, .. } in moved_proxies {
            self.entries[usize::from(id.is_static())][id.index() as usize].proxy_move = NOT_MOVED;
        }
        let mut found: NewPairs = parts.into_iter().reduce(NewPairs::followed_by).unwrap_or_default();
        self.crowd.set_aside(&found.crowded, &mut found.pairs);
        found
    }

    /// A static collider comes first in its pairs, and otherwise the lower id does.
    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, searchers: &[ProxyMove], colliders: &Colliders) -> NewPairs {
        let mut found: Vec<[ColliderId; 2]> = Vec::new();
        let mut crowded: Vec<ColliderId> = Vec::new();
        let mut waiting = SearchQueue::default();
        let moved_proxies = &colliders.moved_proxies[..];
        let moving_entries: &[ProxyEntry] = &self.entries[0];
        for &ProxyMove { id, body, old, new } in searchers {
            let is_new = |other: &ProxyEntry| {
                let if_moved: &Proxy = &moved_proxies[(other.proxy_move as usize).min(moved_proxies.len() - 1)].old;
                let others_old: &Proxy = select_unpredictable(other.proxy_move == NOT_MOVED, &other.proxy, if_moved);
                !old.meets(others_old) & new.meets(&other.proxy) & (body != other.body)
            };
            let start = found.len();
            // A search that meets a great many is broken off, to see whether they are a crowd.
            let mut allowed = if id.is_static() { usize::MAX } else { CROWD_SIZE + 1 };
            while !self.crowd.has(id) {
                let is_complete: bool = self.moving.search(
                    simd,
                    Wanted::Meeting(new.filter),
                    new.bounds,
                    &mut waiting,
                    #[inline(always)]
                    |index| {
                        let other = &moving_entries[index as usize];
                        let other_id = ColliderId::moving(index);
                        let other_reports_it = (other_id <= id) & (other.proxy_move != NOT_MOVED);
                        // A branch on whether the pair is new would be mispredicted too often.
                        found.push(select_unpredictable(
                            id.is_static() | (id < other_id),
                            [id, other_id],
                            [other_id, id],
                        ));
                        found.truncate(found.len() - usize::from(other_reports_it | !is_new(other)));
                        allowed -= usize::from(new.may_meet(&other.proxy));
                        allowed > 0
                    },
                );
                if is_complete {
                    break;
                }
                found.truncate(start);
                if self.crowd.presses(id, CROWD_SIZE, colliders, &self.moving, simd.level()) {
                    crowded.push(id);
                    break;
                }
                allowed = usize::MAX;
            }
            if !id.is_static() {
                self.statics.search(simd, Wanted::All, new.bounds, &mut waiting, |index| {
                    if is_new(&self.entries[1][index as usize]) {
                        found.push([ColliderId::fixed(index), id]);
                    }
                    true
                });
            }
            // The order must not depend on the shape of the trees.
            found[start..].sort_unstable_by_key(|ids| u64::from(ids[0].to_bits()) << 32 | u64::from(ids[1].to_bits()));
        }
        NewPairs { pairs: found, crowded }
    }
}
