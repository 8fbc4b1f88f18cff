//! Saves and restores a component that Bevy keeps in tables.

use bevy::{
    ecs::{
        change_detection::ContiguousMut,
        component::{ComponentId, Immutable, Mutable},
        entity::EntityHashMap,
    },
    prelude::*,
};

use super::{
    dependencies::Member,
    entities::{Capture, Restoral},
    kinds::{Column, SavedColumn, Scale, heap_of, insert_all, map_entities, mapped, remove_all},
    members::{ByTable, Seat, table_of},
};
use crate::{hierarchy::unfiltered, state::PAGE};

/// Calls a function on each table of members.
type Tables<C> = Box<dyn FnMut(&mut World, &mut dyn FnMut(&[Entity], ContiguousMut<C>)) + Send + Sync>;

type Comparison<C> = fn(&[C], &[C]) -> bool;

/// Holds for every component's mutability.
pub trait Overwrite<C> {
    #[doc(hidden)]
    fn tables(world: &mut World) -> Option<Tables<C>>;
}

impl<C: Component<Mutability = Mutable>> Overwrite<C> for Mutable {
    fn tables(world: &mut World) -> Option<Tables<C>> {
        let mut query: QueryState<(Entity, &mut C), Member> = unfiltered(world);
        Some(Box::new(move |world, visit| {
            query
                .contiguous_iter_mut(world)
                .into_iter()
                .flatten()
                .for_each(|(entities, values)| visit(entities, values));
        }))
    }
}

impl<C> Overwrite<C> for Immutable {
    fn tables(_: &mut World) -> Option<Tables<C>> {
        None
    }
}

/// The rows of a table that need their old values, by the table's first entity.
type Outdated<'a, C> = EntityHashMap<Vec<(usize, &'a C)>>;

pub(super) struct Dense<C: Component> {
    id: ComponentId,
    query: QueryState<(Entity, Ref<'static, C>), Member>,
    /// `None` if it can only be inserted.
    tables: Option<Tables<C>>,
    /// A page has 2 to the power of this.
    page_bits: u32,
    /// For one that can change with no tick to show it.
    are_equal: Option<Comparison<C>>,
}

impl<C: Component<Mutability: Overwrite<C>> + Clone> Dense<C> {
    pub fn new(world: &mut World) -> Self {
        let (query, tables) = (unfiltered(world), C::Mutability::tables(world));
        Self { id: world.register_component::<C>(), query, tables, page_bits: PAGE.ilog2(), are_equal: None }
    }

    pub fn compared(self) -> Self
    where
        C: PartialEq,
    {
        Self { are_equal: Some(<[C]>::eq), ..self }
    }

    /// For a large one, so that a change to it copies no other.
    pub fn one_to_a_page(self) -> Self {
        Self { page_bits: 0, ..self }
    }
}

impl<C: Component + Clone> Dense<C> {
    fn value_at<'a>(&self, saved: &'a ByTable<C>, Seat { table, row }: Seat) -> Option<&'a C> {
        saved.get(table)?.get(row >> self.page_bits)?.get(row % (1 << self.page_bits))
    }

    /// A value that has not changed since the capture is still the snapshot's.
    fn find_outdated<'a>(&mut self, world: &World, restoral: &Restoral, saved: &'a ByTable<C>) -> Outdated<'a, C> {
        let (since, size, mut outdated) = (restoral.since(world), 1 << self.page_bits, Outdated::new());
        let tables: Vec<_> = self.query.contiguous_iter(world).into_iter().flatten().collect();
        for (entities, values) in tables {
            let Some(table) = table_of(world, entities) else { continue };
            let (ticks, pages, mut rows) = (values.changed_ticks_slice(), saved.get(table), Vec::new());
            if self.are_equal.is_none() && !since.covers_any(ticks) {
                continue;
            }
            let differ = |then: &[C], now: &[C]| self.are_equal.is_some_and(|are_equal| !are_equal(then, now));
            for (start, entities) in (0..).step_by(size).zip(entities.chunks(size)) {
                let (now, ticks) = (&values[start..][..entities.len()], &ticks[start..][..entities.len()]);
                let seated = pages.filter(|_| restoral.are_seated(table, start, entities));
                let seated = seated.map(|pages| &pages[start / size][..entities.len()]);
                if seated.is_some_and(|then| !since.covers_any(ticks) && !differ(then, now)) {
                    continue;
                }
                for (index, &entity) in entities.iter().enumerate() {
                    let then = match seated {
                        Some(then) => Some(&then[index]),
                        None => restoral.seat_of(entity, table, start + index).and_then(|it| self.value_at(saved, it)),
                    };
                    let is_outdated = |then: &&C| {
                        since.covers(ticks[index]) || differ(core::slice::from_ref(then), &now[index..=index])
                    };
                    rows.extend(then.filter(is_outdated).map(|then| (start + index, then)));
                }
            }
            outdated.insert(entities[0], rows);
        }
        outdated
    }

    fn reinsert(&mut self, world: &mut World, outdated: Outdated<C>, reborn: &EntityHashMap<Entity>) -> bool {
        let mut due: EntityHashMap<C> = default();
        for (entities, values) in self.query.contiguous_iter(world).into_iter().flatten() {
            for (&entity, value) in entities.iter().zip(values.iter()).take_while(|_| !reborn.is_empty()) {
                let mut value = value.clone();
                due.extend(map_entities(&mut value, reborn).then_some((entity, value)));
            }
            let rows = entities.first().and_then(|first| outdated.get(first)).into_iter().flatten();
            due.extend(rows.map(|&(row, then)| (entities[row], mapped(then, reborn))));
        }
        insert_all(world, due.into_iter().collect())
    }
}

impl<C: Component + Clone> Column for Dense<C> {
    fn scale(&self) -> Scale {
        |saved, beside| {
            let beside = beside.and_then(|it| it.downcast_ref());
            saved.downcast_ref::<ByTable<C>>().map_or(0, |tables| tables.size_with(beside, |value| heap_of(value)))
        }
    }

    fn save(&mut self, world: &World, capture: &Capture, last: Option<&SavedColumn>) -> Option<SavedColumn> {
        let (last, size) = (last.and_then(|last| last.downcast_ref::<ByTable<C>>()), 1 << self.page_bits);
        let columns = self.query.contiguous_iter(world).ok()?.filter_map(|(entities, values)| {
            let table = table_of(world, entities)?;
            let has_same_entities = capture.same_entities(table)?;
            let still_holds = |page: usize, then: &[C], now: &[C]| {
                has_same_entities(page * size)
                    && !capture.since_last.covers_any(&values.changed_ticks_slice()[page * size..][..now.len()])
                    && self.are_equal.is_none_or(|are_equal| are_equal(then, now))
            };
            let last = last.and_then(|last| last.get(table)).cloned().unwrap_or_default();
            Some((table, last.renewed(&values, size, still_holds)))
        });
        let columns: ByTable<C> = columns.collect();
        (!columns.is_empty()).then(|| Box::new(columns) as SavedColumn)
    }

    fn reshape(&mut self, world: &mut World, restoral: &Restoral, saved: Option<&SavedColumn>) -> bool {
        let (saved, mut lacking, mut surplus) = (saved.and_then(|it| it.downcast_ref()), Vec::new(), Vec::new());
        for &(entity, seat) in &restoral.reshaped {
            let Ok(holder) = world.get_entity(entity) else { continue };
            match (saved.and_then(|saved| self.value_at(saved, seat)), holder.contains_id(self.id)) {
                (Some(then), false) => lacking.push((entity, mapped(then, restoral.reborn))),
                (None, true) => surplus.push(entity),
                _ => {}
            }
        }
        insert_all(world, lacking) | remove_all(world, self.id, surplus)
    }

    fn rewrite(&mut self, world: &mut World, restoral: &Restoral, saved: &SavedColumn) -> bool {
        let Some(saved) = saved.downcast_ref() else { return false };
        let (outdated, reborn) = (self.find_outdated(world, restoral, saved), restoral.reborn);
        if outdated.is_empty() && reborn.is_empty() {
            return false;
        }
        let Some(tables) = &mut self.tables else { return self.reinsert(world, outdated, reborn) };
        tables(world, &mut |entities, column| {
            let (values, mut ticks) = ContiguousMut::bypass_change_detection_split(column);
            let (now, ticks) = (ticks.this_run(), ticks.changed_mut());
            for &(row, then) in entities.first().and_then(|first| outdated.get(first)).into_iter().flatten() {
                values[row].clone_from(then);
                ticks[row] = now;
            }
            for (value, tick) in values.iter_mut().zip(ticks).take_while(|_| !reborn.is_empty()) {
                if map_entities(value, reborn) {
                    *tick = now;
                }
            }
        });
        false
    }
}
