//! Which entities a snapshot has, table by table, and how the world has come to differ.

use bevy::{
    ecs::{component::ComponentId, entity::EntityHashMap, storage::TableId},
    prelude::*,
};

use super::dependencies::SnapshotDependency;
use crate::{
    bridge::schedule::Mode,
    components::Tracked,
    state::{PAGE, Pages},
};

/// A column for each table, in the order of their ids.
pub(super) struct ByTable<T>(Vec<(TableId, T)>);

impl<T> Default for ByTable<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> FromIterator<(TableId, T)> for ByTable<T> {
    fn from_iter<I: IntoIterator<Item = (TableId, T)>>(columns: I) -> Self {
        let mut columns: Vec<(TableId, T)> = columns.into_iter().collect();
        columns.sort_unstable_by_key(|(table, _)| table.as_u32());
        columns.shrink_to_fit();
        Self(columns)
    }
}

impl<T> ByTable<T> {
    pub fn get(&self, table: TableId) -> Option<&T> {
        let index = self.0.binary_search_by_key(&table.as_u32(), |(table, _)| table.as_u32()).ok()?;
        Some(&self.0[index].1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (TableId, &T)> {
        self.0.iter().map(|(table, pages)| (*table, pages))
    }
}

pub(super) type MemberTables = ByTable<Pages<Entity>>;

/// Where an entity's components are in a snapshot.
#[derive(Clone, Copy)]
pub(super) struct TableRow {
    pub table: TableId,
    pub row: usize,
}

fn member_tables(world: &World) -> impl Iterator<Item = (TableId, &[Entity])> {
    tables_of_members(world, Mode::of(world).despawn_policy.map(|despawn_policy| despawn_policy.marker))
}

pub(super) fn tables_of_members(
    world: &World,
    without: Option<ComponentId>,
) -> impl Iterator<Item = (TableId, &[Entity])> {
    let markers: [Option<ComponentId>; 2] =
        [world.component_id::<Tracked>(), world.component_id::<SnapshotDependency>()];
    world.storages().tables.iter().enumerate().filter_map(move |(index, table)| {
        let is_member = markers.into_iter().flatten().any(|id| table.has_column(id))
            && !without.is_some_and(|id| table.has_column(id));
        (is_member && !table.is_empty()).then(|| (TableId::from_usize(index), table.entities()))
    })
}

impl MemberTables {
    /// As [`Pages::size_with`].
    pub fn size(&self, beside: Option<&Self>) -> usize {
        let of_table =
            |(table, pages): (TableId, &Pages<Entity>)| pages.size_with(beside.and_then(|it| it.get(table)), |_, _| 0);
        size_of_val(&self.0[..]) + self.iter().map(of_table).sum::<usize>()
    }

    /// The world's, sharing what it can with this one.
    pub fn renewed(&self, world: &World) -> Self {
        let renewed = |(table, entities): (TableId, &[Entity])| {
            (table, self.get(table).cloned().unwrap_or_default().renewed(entities, PAGE, |_, then, now| then == now))
        };
        member_tables(world).map(renewed).collect()
    }

    /// The entities that are not in the rows that they had, or not in it at all.
    pub fn compare(&self, world: &World) -> MovedMembers {
        let mut shuffle = MovedMembers::default();
        for (table, pages) in self.iter() {
            let now = world.storages().tables.get(table).map_or(&[][..], |table| table.entities());
            for (start, page) in (0..).step_by(PAGE).zip(pages.iter()) {
                if now.get(start..start + page.len()) != Some(page) {
                    let moved = (start..).zip(page.iter()).filter(|&(row, entity)| now.get(row) != Some(entity));
                    shuffle.moved_members.extend(moved.map(|(row, &entity)| (entity, TableRow { table, row })));
                }
            }
        }
        for (table, entities) in member_tables(world) {
            let pages = self.get(table).map_or(&[][..], |pages| pages);
            for (page, now) in entities.chunks(PAGE).enumerate() {
                let then = pages.get(page).map_or(&[][..], |page| page);
                if then != now {
                    let moved = now.iter().enumerate().filter(|&(row, entity)| then.get(row) != Some(entity));
                    shuffle.newcomers.extend(moved.map(|(_, &entity)| entity));
                }
            }
        }
        shuffle
    }
}

#[derive(Default)]
pub(super) struct MovedMembers {
    /// The snapshot's entities that have left their rows.
    pub moved_members: EntityHashMap<TableRow>,
    /// The world's members that are in no row of their own. Some are strays.
    pub newcomers: Vec<Entity>,
}
