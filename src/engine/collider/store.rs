//! All the colliders, and which of them a step must bring up to date.

use core::ops::Index;

use macro_rules_attribute::macro_rules_derive;
use smallvec::SmallVec;

use super::{
    Collider, ColliderId, ProxyMove,
    saved::MovingColliders,
    spec::ColliderSpec,
    summary::{ColliderSummary, CoreBox},
};
use crate::{
    engine::{
        body::{Bodies, Body, BodyId},
        parallel::{Workers, prefetch},
        time_step::Step,
    },
    geometry::Aabb,
    state::{Paged, Scratch, Slab, impl_plain_value, impl_state},
};

/// Listing the colliders of a body takes as long as passing over this many.
const LOOKUP_COST: usize = 8;

/// What passes over all colliders need to know, in little memory.
#[derive(Clone, Copy, Default)]
pub(super) struct Status {
    pub body: BodyId,
    live: bool,
    /// Whether its body slept when it was last looked at, or `None` if it is new.
    settled: Option<bool>,
}

#[derive(Default)]
#[macro_rules_derive(impl_state!)]
struct Statuses {
    moving: Paged<Status>,
    statics: Paged<Status>,
}

impl Statuses {
    #[inline]
    fn list_of(&mut self, id: ColliderId) -> &mut Paged<Status> {
        if id.is_static() { &mut self.statics } else { &mut self.moving }
    }
}

/// Static colliders are kept apart, so that a step spends nothing on those that have not changed.
#[derive(Default)]
#[macro_rules_derive(impl_state!)]
pub(crate) struct Colliders {
    pub moving: MovingColliders,
    pub statics: Slab<Collider>,

    statuses: Statuses,
    /// These two are of the moving ones, and of the static ones.
    summaries: Scratch<[Vec<ColliderSummary>; 2]>,
    core_boxes: Scratch<[Vec<CoreBox>; 2]>,
    /// The bodies' epoch for which the active ones are known, if they are the same in the next step.
    active_as_of: Option<u64>,
    /// Those with new proxies in this step.
    pub moved_proxies: Scratch<Vec<ProxyMove>>,
    /// Those among them whose bodies have just gone to sleep.
    falling_asleep: Scratch<Vec<u32>>,
    pub edited_statics: Vec<u32>,
    /// The moving ones, by body.
    families: Paged<SmallVec<[ColliderId; 4]>>,
}

impl Colliders {
    /// `edited` is false for one that was there all along, out of everything's reach.
    pub fn insert(&mut self, spec: ColliderSpec, edited: bool) -> ColliderId {
        let body = spec.body;
        let mut collider = Collider { spec, edited, ..Collider::default() };
        collider.measure();
        let id = if body == BodyId::WORLD {
            let index = self.statics.insert(collider);
            self.edited_statics.push(index);
            ColliderId::fixed(index)
        } else {
            let id = ColliderId::moving(self.moving.insert(collider));
            self.families.grow(body.0 as usize + 1, SmallVec::new);
            self.families.edit(body.0 as usize).push(id);
            self.active_as_of = None;
            id
        };
        let statuses = self.statuses.list_of(id);
        statuses.grow(id.index() as usize + 1, Status::default);
        *statuses.edit(id.index() as usize) = Status { body, live: true, settled: None };
        self.summaries[usize::from(id.is_static())].resize(statuses.len(), ColliderSummary::default());
        self.core_boxes[usize::from(id.is_static())].resize(statuses.len(), CoreBox::default());
        id
    }

    pub fn reserve(&mut self, moving: usize, statics: usize) {
        for ((slab, summaries), count) in
            [&mut *self.moving, &mut self.statics].into_iter().zip(&mut *self.summaries).zip([moving, statics])
        {
            summaries.reserve(slab.reserve(count));
        }
    }

    /// Follows a load.
    pub fn rebuild_summaries(&mut self) {
        let copies = self.summaries.iter_mut().zip(&mut *self.core_boxes);
        for (slab, (summaries, core_boxes)) in [&*self.moving, &self.statics].into_iter().zip(copies) {
            summaries.resize(slab.slots().len(), ColliderSummary::default());
            core_boxes.resize(slab.slots().len(), CoreBox::default());
            for index in slab.loaded() {
                summaries[index] = ColliderSummary::of(&slab.slots()[index]);
                core_boxes[index] = CoreBox::of(&slab.slots()[index]);
            }
        }
    }

    pub fn change(&mut self, id: ColliderId, spec: ColliderSpec) {
        let collider = &mut self.slab_mut(id)[id.index()];
        collider.spec = spec;
        collider.measure();
        if !core::mem::replace(&mut collider.edited, true) && id.is_static() {
            self.edited_statics.push(id.index());
        }
    }

    pub fn retire(&mut self, id: ColliderId) {
        self.statuses.list_of(id).edit(id.index() as usize).live = false;
        self.active_as_of.take_if(|_| !id.is_static());
    }

    #[inline]
    pub fn is_retired(&self, id: ColliderId) -> bool {
        let statuses: &[Status] = if id.is_static() { &self.statuses.statics } else { &self.statuses.moving };
        !statuses[id.index() as usize].live
    }

    pub fn of_body(&self, body: BodyId) -> &[ColliderId] {
        self.families.get(body.0 as usize).map_or(&[], |family| family)
    }

    /// Frees the slots of `retired`, and empties it.
    pub fn free(&mut self, retired: &mut Vec<ColliderId>) {
        let moving = retired.iter().filter(|id| !id.is_static());
        let mut bodies: Vec<BodyId> = moving.map(|&id| self[id].spec.body).collect();
        bodies.dedup();
        for body in bodies {
            self.families.edit(body.0 as usize).retain(|id| self.statuses.moving[id.index() as usize].live);
        }
        for id in retired.drain(..) {
            self.slab_mut(id).remove(id.index());
        }
    }

    /// Notes the colliders that have new proxies in `moved_proxies`.
    pub fn follow_bodies(&mut self, bodies: &Bodies, step: &Step, workers: &Workers) {
        if self.active_as_of != Some(bodies.epoch) {
            self.find_active(bodies);
        }
        let MovingColliders { slab, active } = &mut self.moving;
        let size = (self.summaries[0].len(), 128);
        let columns = (slab.slots_unnoticed(), &mut self.summaries[0][..], &mut self.core_boxes[0][..]);
        workers.share_rows(
            columns,
            size,
            &mut self.moved_proxies,
            |range, (colliders, summaries, boxes), moved_proxies| {
                let step = *step;
                let bodies = bodies.slots();
                for span in active.within(range.clone()) {
                    let skipped = span.start - range.start;
                    let summaries = summaries[skipped..].iter_mut().zip(&mut boxes[skipped..]);
                    for ((collider, (summary, core_box)), index) in
                        colliders[skipped..].iter_mut().zip(summaries).zip(span)
                    {
                        collider.follow(&bodies[collider.spec.body.0 as usize], &step);
                        if let Some(old) = collider.keep_in_proxy(&step) {
                            let id = ColliderId::moving(index as u32);
                            let body = collider.spec.body;
                            moved_proxies.push(ProxyMove { id, body, old, new: collider.proxy });
                        }
                        *summary = ColliderSummary::of(collider);
                        *core_box = CoreBox::of(collider);
                    }
                }
            },
        );
    }

    /// Adds those of `body` that it has carried out of their proxies, with bounds that hold both.
    #[inline(never)]
    pub fn note_strays(&self, id: BodyId, body: &Body, strays: &mut Vec<(ColliderId, Aabb)>) {
        for &id in self.of_body(id) {
            strays.extend(self[id].outgrown(body).map(|bounds| (id, bounds)));
        }
    }

    /// Starts to bring the colliders of `body` into the cache.
    #[inline]
    pub fn prefetch_those_of(&self, body: BodyId) {
        if let Some(&id) = self.of_body(body).first() {
            prefetch(&self[id]);
        }
    }

    fn find_active(&mut self, bodies: &Bodies) {
        let count: usize = self.statuses.moving.len();
        let suspects: Vec<usize> = if bodies.awake_count() * LOOKUP_COST < count {
            let of_the_awake = bodies.awake().flat_map(|body| self.of_body(body)).map(|id| id.index() as usize);
            let mut suspects: Vec<usize> = self.moving.active.slots().chain(of_the_awake).collect();
            suspects.sort_unstable();
            suspects.dedup();
            suspects
        } else {
            (0..count).collect()
        };
        self.moving.active.clear();
        for index in suspects {
            let Status { body, live, settled } = self.statuses.moving[index];
            let asleep = !bodies.is_awake(body);
            if live && !(asleep && settled == Some(true)) {
                self.moving.active.push(index);
                self.falling_asleep.extend(asleep.then_some(index as u32));
            }
            if live && Some(asleep) != settled {
                self.statuses.moving.edit(index).settled = Some(asleep);
                self.moving.note_change(index as u32);
            }
        }
        self.active_as_of = self.falling_asleep.is_empty().then_some(bodies.epoch);
    }

    pub fn stand_statics(&mut self, step: &Step) {
        self.moved_proxies.reserve(self.edited_statics.len());
        self.edited_statics.sort_unstable();
        self.edited_statics.dedup();
        self.edited_statics.retain(|&index| self.statuses.statics[index as usize].live);
        for &index in &self.edited_statics {
            let collider = &mut self.statics[index];
            let (old, new) = (collider.stand(step), collider.proxy);
            self.summaries[1][index as usize] = ColliderSummary::of(collider);
            self.core_boxes[1][index as usize] = CoreBox::of(collider);
            self.moved_proxies.extend((old != new).then_some(ProxyMove {
                id: ColliderId::fixed(index),
                body: BodyId::WORLD,
                old,
                new,
            }));
        }
    }

    /// Marks the colliders that the next step will pass over as unchanged, once their contacts are
    /// up to date.
    pub fn settle(&mut self) {
        self.moved_proxies.clear();
        self.moved_proxies.shrink_to(2 * self.moving.len());
        let lists = [(&mut *self.moving, &mut *self.falling_asleep), (&mut self.statics, &mut self.edited_statics)];
        for ((slab, indices), summaries) in lists.into_iter().zip(&mut *self.summaries) {
            for index in indices.drain(..) {
                let collider = &mut slab[index];
                collider.displaced = false;
                summaries[index as usize] = ColliderSummary::of(collider);
            }
        }
    }

    /// Starts to bring a pair's colliders into the cache.
    #[inline(always)]
    pub fn prefetch(&self, [first, second]: [ColliderId; 2]) {
        prefetch(&self[first]);
        prefetch(&self[second]);
    }

    #[inline(always)]
    pub fn summary(&self, id: ColliderId) -> &ColliderSummary {
        &self.summaries[usize::from(id.is_static())][id.index() as usize]
    }

    #[inline(always)]
    pub fn core_box(&self, id: ColliderId) -> CoreBox {
        self.core_boxes[usize::from(id.is_static())][id.index() as usize]
    }

    #[inline]
    pub fn body_of(&self, id: ColliderId) -> BodyId {
        if id.is_static() { BodyId::WORLD } else { self.statuses.moving[id.index() as usize].body }
    }

    fn slab_mut(&mut self, id: ColliderId) -> &mut Slab<Collider> {
        if id.is_static() { &mut self.statics } else { &mut self.moving }
    }
}

impl Index<ColliderId> for Colliders {
    type Output = Collider;

    #[inline]
    fn index(&self, id: ColliderId) -> &Collider {
        &(if id.is_static() { &self.statics } else { &*self.moving })[id.index()]
    }
}

impl_plain_value!(Status);
