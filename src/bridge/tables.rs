//! Goes through all bodies on a team's threads, by cutting Bevy's tables into runs of rows.

use bevy::{
    ecs::change_detection::{ContiguousComponentTicksMut, Tick},
    prelude::*,
};

use super::binding::{Binding, Rig};
use crate::{
    components::Tracked,
    engine::{Body, BodyId, SharedSlots, Slumber, Team},
};

/// The fewest rows worth handing to another thread.
const ROW_GRAIN: usize = 256;

/// Some rows of one or more components.
pub(super) trait Columns: Send {
    /// Takes away the first `count` rows.
    fn split_off(&mut self, count: usize) -> Self;
}

impl<T: Sync> Columns for &[T] {
    fn split_off(&mut self, count: usize) -> Self {
        <[T]>::split_off(self, ..count).unwrap_or_default()
    }
}

impl<T: Send> Columns for &mut [T] {
    fn split_off(&mut self, count: usize) -> Self {
        self.split_off_mut(..count).unwrap_or_default()
    }
}

impl<C: Columns> Columns for Option<C> {
    fn split_off(&mut self, count: usize) -> Self {
        self.as_mut().map(|columns| columns.split_off(count))
    }
}

macro_rules! columns_of_tuple {
    ($($column:ident $index:tt),*) => {
        impl<$($column: Columns),*> Columns for ($($column,)*) {
            fn split_off(&mut self, count: usize) -> Self {
                ($(self.$index.split_off(count),)*)
            }
        }
    };
}

columns_of_tuple!(A 0, B 1, C 2);
columns_of_tuple!(A 0, B 1, C 2, D 3);

/// A column whose changes others must notice.
pub(super) struct Noticed<'a, T> {
    pub values: &'a mut [T],
    changed: &'a mut [Tick],
    now: Tick,
}

impl<'a, T> Noticed<'a, T> {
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

impl<T: Send> Columns for Noticed<'_, T> {
    fn split_off(&mut self, count: usize) -> Self {
        Self { values: self.values.split_off(count), changed: self.changed.split_off(count), now: self.now }
    }
}

/// Calls `job` on runs of the rows of `tables`, and returns what it finds.
pub(super) fn share_rows<'a, C: Columns, F: Send>(
    team: &Team,
    tables: Vec<(&'a [Entity], C)>,
    job: impl Fn(&'a [Entity], C, &mut Vec<F>) + Sync,
) -> Vec<F> {
    let rows: usize = tables.iter().map(|(entities, _)| entities.len()).sum();
    let longest = rows.div_ceil(team.parts(rows, ROW_GRAIN)).max(1);
    let runs = tables.into_iter().flat_map(|(entities, mut columns)| {
        entities.chunks(longest).map(move |entities| (entities, columns.split_off(entities.len())))
    });
    let mut found = Vec::new();
    team.share(runs, &mut found, |(entities, columns), found| job(entities, columns, found));
    found
}

/// Hands each entity of a query all that is kept about its body.
pub(super) struct Lender<'a> {
    pub bodies: SharedSlots<'a, Body>,
    pub bindings: SharedSlots<'a, Binding>,
    pub rigs: SharedSlots<'a, Option<Rig>>,
    pub slumber: Slumber<'a>,
}

pub(super) struct Loan<'a> {
    pub id: BodyId,
    pub entity: Entity,
    pub asleep: bool,
    pub body: &'a mut Body,
    pub binding: &'a mut Binding,
    pub rig: &'a mut Option<Rig>,
}

impl<'a> Lender<'a> {
    /// Each entity may ask once.
    #[inline(always)]
    pub fn lend(&self, entity: Entity, tracked: &Tracked) -> Option<Loan<'a>> {
        let (slot, owner) = (tracked.body?, entity.to_bits());
        let (body, binding) = (self.bodies.lend(slot, owner)?, self.bindings.lend(slot, owner)?);
        let (id, rig) = (BodyId(slot), self.rigs.lend(slot, owner)?);
        Some(Loan { id, entity, asleep: self.slumber.is_asleep(id), body, binding, rig })
    }
}
