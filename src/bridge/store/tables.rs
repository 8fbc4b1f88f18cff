//! Goes through all bodies on the step's threads, by cutting Bevy's tables into runs of rows.

use bevy::{
    ecs::{
        change_detection::{ContiguousComponentTicksMut, Tick},
        query::{IterQueryData, QueryItem},
    },
    prelude::*,
};

use super::{
    Store,
    bodies::{BodyMeta, BodyTable},
    pose::WrittenPose,
};
use crate::{
    components::Tracked,
    engine::{Body, BodyId, Columns, SharedSlots, SleepStates, Step, Workers},
};

/// The fewest rows worth handing to another thread.
const ROW_GRAIN: usize = 256;

/// This many rows take about as long as one read from main memory.
const ROWS_AHEAD: usize = 10;

/// A column whose changes others must notice.
pub(crate) struct TrackedColumn<'a, T> {
    pub values: &'a mut [T],
    changed: &'a mut [Tick],
    now: Tick,
}

impl<'a, T> TrackedColumn<'a, T> {
    pub fn new((values, ticks): &'a mut (&mut [T], ContiguousComponentTicksMut)) -> Self {
        Self { values, now: ticks.this_run(), changed: ticks.changed_mut() }
    }

    #[inline(always)]
    pub fn mark(&mut self, row: usize, changed: bool) {
        if changed {
            self.changed[row] = self.now;
        }
    }
}

impl<T: Send> Columns for TrackedColumn<'_, T> {
    fn split_off(&mut self, count: usize) -> Self {
        Self { values: self.values.split_off(count), changed: self.changed.split_off(count), now: self.now }
    }
}

/// Calls `job` on runs of the rows of `tables`, and returns what it finds.
pub(crate) fn share_tables<'a, C: Columns, F: Send>(
    workers: &Workers,
    tables: Vec<(&'a [Entity], C)>,
    job: impl Fn(&'a [Entity], C, &mut Vec<F>) + Sync,
) -> Vec<F> {
    let rows: usize = tables.iter().map(|(entities, _)| entities.len()).sum();
    let longest = rows.div_ceil(workers.parts(rows, ROW_GRAIN)).max(1);
    let runs = tables.into_iter().flat_map(|(entities, mut columns)| {
        entities.chunks(longest).map(move |entities| (entities, columns.split_off(entities.len())))
    });
    let mut found = Vec::new();
    #[cfg(test)]
    let leader: std::thread::ThreadId = std::thread::current().id();
    workers.share(runs, &mut found, |(entities, columns), found| {
        #[cfg(test)]
        crate::engine::note_if_a_helper(leader, core::any::type_name_of_val(&job));
        job(entities, columns, found);
    });
    found
}

/// Hands each entity of a query all that is kept about its body.
pub(crate) struct SharedBodies<'a> {
    slots: SharedSlots<'a, Body, WrittenPose, Option<BodyMeta>>,
    sleep_states: SleepStates<'a>,
}

pub(crate) struct BodyAccess<'a> {
    pub id: BodyId,
    pub entity: Entity,
    pub asleep: bool,
    pub body: &'a mut Body,
    pub pose: &'a mut WrittenPose,
    pub meta: &'a mut Option<BodyMeta>,
}

impl SharedBodies<'_> {
    /// For one thread.
    #[inline(always)]
    pub fn lend(&mut self, entity: Entity, tracked: &Tracked) -> Option<BodyAccess<'_>> {
        let id = BodyId(tracked.body?);
        let (body, pose, meta) = self.slots.get_mut(id.0, entity)?;
        Some(BodyAccess { id, entity, asleep: self.sleep_states.is_asleep(id), body, pose, meta })
    }

    /// For a row of a table, on any thread. Rows need not be in the order of their slots, so it also fetches one that is
    /// soon to come.
    ///
    /// # Safety
    ///
    /// It may be called only once for each entity.
    #[expect(unsafe_code)]
    #[inline(always)]
    pub unsafe fn lend_row(&self, entity: Entity, tracked: &[Tracked], row: usize) -> Option<BodyAccess<'_>> {
        if let Some(slot) = tracked.get(row + ROWS_AHEAD).and_then(|tracked| tracked.body) {
            self.slots.prefetch(slot);
        }
        let id = BodyId(tracked[row].body?);
        // SAFETY: As the caller promises.
        let (body, pose, meta) = unsafe { self.slots.lend(id.0, entity) }?;
        Some(BodyAccess { id, entity, asleep: self.sleep_states.is_asleep(id), body, pose, meta })
    }
}

#[inline(always)]
pub(crate) fn for_listed_or_all<D: IterQueryData>(
    world: &mut World,
    query: &mut QueryState<D>,
    listed: Option<&[Entity]>,
    mut visit: impl FnMut(QueryItem<D>),
) {
    let Some(listed) = listed else { return query.iter_mut(world).for_each(visit) };
    let mut items = query.iter_many_mut(world, listed);
    while let Some(item) = items.fetch_next() {
        visit(item);
    }
}

impl Store {
    /// Lets `work` change the bodies of a query: those that are `listed`, or else all, with helpers if there is a `step`.
    pub fn lend_bodies<R>(
        &mut self,
        listed: Option<&[Entity]>,
        step: Option<Step>,
        work: impl FnOnce(&mut SharedBodies, &Workers) -> R,
    ) -> R {
        let threads: usize = step.filter(|_| listed.is_none()).map_or(1, |step| self.engine.threads(&step));
        let ids: Option<Vec<BodyId>> = listed.map(|listed| listed.iter().filter_map(|&it| self.body_of(it)).collect());
        let (bodies, sleep_states) = self.engine.bodies_mut(ids.as_deref());
        let BodyTable { entities, poses, metas, .. } = &mut self.bodies;
        let mut shared_bodies =
            SharedBodies { slots: SharedSlots::new((bodies, poses, metas.edit_unnoticed()), entities), sleep_states };
        self.worker_pool.assemble(threads, |workers| work(&mut shared_bodies, workers))
    }
}
