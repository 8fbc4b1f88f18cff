//! Saves and restores a component that Bevy keeps in tables, page by page.

use core::{any::Any, marker::PhantomData, ops::Range};
use std::sync::Arc;

use bevy::{
    ecs::{
        change_detection::Tick,
        component::{ComponentId, ComponentMutability},
        storage::TableId,
    },
    prelude::*,
};

use super::{
    entities::{Capture, Differences},
    kinds::{Column, SavedColumn, SizeFn, heap_of, map_entities, mapped, remove_all},
    members::{ByTable, TableRow},
    moment::Since,
};
use crate::{
    bridge::store::{changed_ticks, insert, values, values_mut},
    state::{EntityMap, PAGE},
};

/// A `Box<[C]>`.
type Page = Arc<dyn Any + Send + Sync>;

pub(super) type SavedDense = ByTable<Arc<[Page]>>;

pub(super) fn items<C: 'static>(page: &Page) -> &[C] {
    page.downcast_ref::<Box<[C]>>().map_or(&[], |items| items)
}

/// A saved value: its page, and its place there.
type Slot<'a> = (&'a Page, usize);

/// All that depends on the component's type. It is little, since it is compiled for each.
trait Typed: Send + Sync {
    fn copy(&self, world: &World, table: TableId, rows: Range<usize>) -> Page;

    /// Whether `rows` have changed from the values at `then` with no tick to show it.
    fn differs(&self, world: &World, table: TableId, rows: Range<usize>, then: Slot) -> bool;

    /// Writes in place, and maps the entities in every row.
    fn overwrite(&self, world: &mut World, table: TableId, rows: &[(usize, Slot)], reborn: &EntityMap);

    fn insert(&self, world: &mut World, entity: Entity, then: Slot, reborn: &EntityMap);

    fn names_any(&self, value: Slot, reborn: &EntityMap) -> bool;
}

type Comparison<C> = fn(&[C], &[C]) -> bool;

struct TypedAs<C> {
    are_equal: Option<Comparison<C>>,
    component: PhantomData<C>,
}

impl<C: Component + Clone> Typed for TypedAs<C> {
    fn copy(&self, world: &World, table: TableId, rows: Range<usize>) -> Page {
        Arc::new(Box::<[C]>::from(&values::<C>(world, table)[rows]))
    }

    fn differs(&self, world: &World, table: TableId, rows: Range<usize>, (page, start): Slot) -> bool {
        self.are_equal
            .is_some_and(|are_equal| !are_equal(&items(page)[start..][..rows.len()], &values(world, table)[rows]))
    }

    fn overwrite(&self, world: &mut World, table: TableId, rows: &[(usize, Slot)], reborn: &EntityMap) {
        let now: Tick = world.change_tick();
        let (values, ticks) = values_mut::<C>(world, table);
        for &(row, (page, index)) in rows {
            values[row].clone_from(&items(page)[index]);
            ticks[row] = now;
        }
        for row in 0..if reborn.is_empty() { 0 } else { values.len() } {
            if map_entities(&mut values[row], reborn) {
                ticks[row] = now;
            }
        }
    }

    fn insert(&self, world: &mut World, entity: Entity, (page, index): Slot, reborn: &EntityMap) {
        insert::<C>(world, entity, mapped(&items(page)[index], reborn));
    }

    fn names_any(&self, (page, index): Slot, reborn: &EntityMap) -> bool {
        map_entities(&mut items::<C>(page)[index].clone(), reborn)
    }
}

pub(super) struct Dense {
    id: ComponentId,
    typed: Box<dyn Typed>,
    scale: SizeFn,
    is_mutable: bool,
    /// Whether it can change with no tick to show it.
    is_compared: bool,
    page_size: usize,
}

impl Dense {
    pub fn new<C: Component + Clone>(world: &mut World, are_equal: Option<Comparison<C>>) -> Self {
        Self {
            id: world.register_component::<C>(),
            typed: Box::new(TypedAs { are_equal, component: PhantomData }),
            scale: |saved, beside| {
                size_of_pages(saved, beside, |page| {
                    items::<C>(page).iter().map(|it| size_of::<C>() + heap_of(it)).sum()
                })
            },
            is_mutable: C::Mutability::MUTABLE,
            is_compared: are_equal.is_some(),
            page_size: PAGE,
        }
    }

    /// For a large one, so that a change to it copies no other.
    pub fn one_to_a_page(self) -> Self {
        Self { page_size: 1, ..self }
    }

    fn slot<'a>(&self, saved: &'a SavedDense, TableRow { table, row }: TableRow) -> Option<Slot<'a>> {
        Some((saved.get(table)?.get(row / self.page_size)?, row % self.page_size))
    }

    /// The rows of each page of a table that has `count`.
    fn pages(&self, count: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let size: usize = self.page_size;
        (0..count).step_by(size).map(move |start| start..count.min(start + size))
    }

    /// The rows that need their old values. One that has not changed since the capture still has the snapshot's.
    fn find_outdated<'a>(
        &self,
        world: &World,
        table: TableId,
        differences: &Differences,
        saved: &'a SavedDense,
    ) -> Vec<(usize, Slot<'a>)> {
        let since: Since = differences.since(world);
        let ticks: &[Tick] = changed_ticks(world, table, self.id);
        let entities: &[Entity] = world.storages().tables[table].entities();
        let mut outdated: Vec<(usize, Slot)> = Vec::new();
        if !self.is_compared && !since.covers_any(ticks) {
            return outdated;
        }
        let is_outdated = |rows: Range<usize>, then: Slot| {
            since.covers_any(&ticks[rows.clone()]) || (self.is_compared && self.typed.differs(world, table, rows, then))
        };
        for rows in self.pages(ticks.len()) {
            let is_in_place: bool = differences.are_in_place(table, rows.start, &entities[rows.clone()]);
            let page: Option<Slot> = self.slot(saved, TableRow { table, row: rows.start }).filter(|_| is_in_place);
            if page.is_some_and(|then| !is_outdated(rows.clone(), then)) {
                continue;
            }
            for (index, row) in rows.enumerate() {
                let then: Option<Slot> = match page {
                    Some((page, _)) => Some((page, index)),
                    None => differences.place_of(entities[row], table, row).and_then(|place| self.slot(saved, place)),
                };
                outdated.extend(then.filter(|&then| is_outdated(row..row + 1, then)).map(|then| (row, then)));
            }
        }
        outdated
    }

    /// The values to insert again in a table of an immutable component.
    fn find_reinsertions(
        &self,
        world: &World,
        table: TableId,
        outdated: &[(usize, Slot)],
        reborn: &EntityMap,
    ) -> Vec<(Entity, Page, usize)> {
        let entities: &[Entity] = world.storages().tables[table].entities();
        let mut due: Vec<(Entity, Page, usize)> =
            outdated.iter().map(|&(row, (page, index))| (entities[row], Arc::clone(page), index)).collect();
        if !reborn.is_empty() {
            let now: Page = self.typed.copy(world, table, 0..entities.len());
            let is_due = |&row: &usize| {
                outdated.binary_search_by_key(&row, |it| it.0).is_err() && self.typed.names_any((&now, row), reborn)
            };
            due.extend((0..entities.len()).filter(is_due).map(|row| (entities[row], Arc::clone(&now), row)));
        }
        due
    }
}

fn size_of_pages(saved: &SavedColumn, beside: Option<&SavedColumn>, size_of_items: fn(&Page) -> usize) -> usize {
    let beside: Option<&SavedDense> = beside.and_then(|it| it.downcast_ref());
    let mut size: usize = 0;
    for (table, pages) in saved.downcast_ref::<SavedDense>().into_iter().flat_map(ByTable::iter) {
        size += size_of::<(TableId, Arc<[Page]>)>();
        let others: &[Page] = match beside.and_then(|it| it.get(table)) {
            Some(others) if Arc::ptr_eq(pages, others) => continue,
            others => others.map_or(&[], |others| others),
        };
        let is_own = |&(index, page): &(usize, &Page)| !others.get(index).is_some_and(|other| Arc::ptr_eq(page, other));
        let own = pages.iter().enumerate().filter(is_own).map(|(_, page)| 2 * size_of::<Page>() + size_of_items(page));
        size += size_of_val::<[Page]>(pages) + own.sum::<usize>();
    }
    size
}

impl Column for Dense {
    fn scale(&self) -> SizeFn {
        self.scale
    }

    fn save(&mut self, world: &World, capture: &Capture, last: Option<&SavedColumn>) -> Option<SavedColumn> {
        let last: Option<&SavedDense> = last.and_then(|last| last.downcast_ref());
        let mut columns: Vec<(TableId, Arc<[Page]>)> = Vec::new();
        for table in capture.tables().filter(|&table| world.storages().tables[table].has_column(self.id)) {
            let ticks: &[Tick] = changed_ticks(world, table, self.id);
            let old: Option<&Arc<[Page]>> = last.and_then(|last| last.get(table));
            let has_same_entities = capture.same_entities(table);
            let kept = |rows: Range<usize>| {
                old?.get(rows.start / self.page_size).filter(|&page| {
                    has_same_entities(rows.start)
                        && !capture.since_last.covers_any(&ticks[rows.clone()])
                        && !(self.is_compared && self.typed.differs(world, table, rows, (page, 0)))
                })
            };
            let is_unchanged = |old: &&Arc<[Page]>| {
                old.len() == ticks.len().div_ceil(self.page_size)
                    && self.pages(ticks.len()).all(|rows| kept(rows).is_some())
            };
            let renewed =
                |rows: Range<usize>| kept(rows.clone()).cloned().unwrap_or_else(|| self.typed.copy(world, table, rows));
            columns.push((
                table,
                old.filter(is_unchanged).cloned().unwrap_or_else(|| self.pages(ticks.len()).map(renewed).collect()),
            ));
        }
        (!columns.is_empty()).then(|| Box::new(SavedDense::from_iter(columns)) as SavedColumn)
    }

    fn reshape(&mut self, world: &mut World, differences: &Differences, saved: Option<&SavedColumn>) -> bool {
        let saved: Option<&SavedDense> = saved.and_then(|it| it.downcast_ref());
        let mut lacking: Vec<(Entity, Slot)> = Vec::new();
        let mut surplus: Vec<Entity> = Vec::new();
        for &(entity, place) in &differences.reshaped {
            let Ok(holder) = world.get_entity(entity) else { continue };
            match (saved.and_then(|saved| self.slot(saved, place)), holder.contains_id(self.id)) {
                (Some(then), false) => lacking.push((entity, then)),
                (None, true) => surplus.push(entity),
                _ => {}
            }
        }
        for &(entity, then) in &lacking {
            self.typed.insert(world, entity, then, differences.reborn);
        }
        remove_all(world, self.id, surplus) || !lacking.is_empty()
    }

    fn rewrite(&mut self, world: &mut World, differences: &Differences, saved: &SavedColumn) -> bool {
        let Some(saved) = saved.downcast_ref::<SavedDense>() else { return false };
        let mut due: Vec<(Entity, Page, usize)> = Vec::new();
        for &table in &differences.tables {
            if !world.storages().tables[table].has_column(self.id) {
                continue;
            }
            let outdated: Vec<(usize, Slot)> = self.find_outdated(world, table, differences, saved);
            if self.is_mutable {
                self.typed.overwrite(world, table, &outdated, differences.reborn);
            } else {
                due.extend(self.find_reinsertions(world, table, &outdated, differences.reborn));
            }
        }
        for (entity, page, index) in &due {
            self.typed.insert(world, *entity, (page, *index), differences.reborn);
        }
        !due.is_empty()
    }
}
