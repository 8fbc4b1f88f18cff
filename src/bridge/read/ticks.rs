//! Finds the entities whose components have changed, faster than `Changed` when few have.

use bevy::{
    ecs::{
        change_detection::Tick,
        component::{ComponentId, StorageType},
        storage::{Table, TableId},
    },
    prelude::*,
};

use crate::bridge::store::changed_ticks;

/// Ticks are tested this many at a time, in vector lanes.
const BLOCK: usize = 64;

/// It sees disabled entities too.
#[derive(Default)]
pub(crate) struct TickScan {
    components: Vec<ComponentId>,
    /// A table is scanned if it has any of the first, and none of the second.
    with_any: Vec<ComponentId>,
    without: Vec<ComponentId>,
    /// Those to scan, among the first `tables_seen`. Bevy only ever adds tables.
    columns: Vec<(TableId, ComponentId)>,
    tables_seen: usize,
}

impl TickScan {
    pub fn new(with_any: Vec<ComponentId>, without: Vec<ComponentId>) -> Self {
        Self { with_any, without, ..default() }
    }

    /// Only before the first [`Self::collect`].
    pub fn watch<C: Component>(&mut self, world: &mut World) {
        const { assert!(matches!(C::STORAGE_TYPE, StorageType::Table)) };
        self.components.push(world.register_component::<C>());
    }

    /// Adds those that have changed since `last_run`. One may come twice.
    pub fn collect(&mut self, world: &World, last_run: Tick, changed: &mut Vec<Entity>) {
        self.find_new_columns(world);
        let now: Tick = world.read_change_tick();
        let window: u32 = now.get().wrapping_sub(last_run.get());
        let is_recent = |tick: &Tick| u32::from(now.get().wrapping_sub(tick.get()) < window);
        for &(table, id) in &self.columns {
            let entities: &[Entity] = world.storages().tables[table].entities();
            for (entities, ticks) in entities.chunks(BLOCK).zip(changed_ticks(world, table, id).chunks(BLOCK)) {
                if ticks.iter().map(is_recent).sum::<u32>() > 0 {
                    let newer = entities.iter().zip(ticks).filter(|(_, tick)| tick.is_newer_than(last_run, now));
                    changed.extend(newer.map(|(&entity, _)| entity));
                }
            }
        }
    }

    fn find_new_columns(&mut self, world: &World) {
        let tables = &world.storages().tables;
        for id in (self.tables_seen..tables.len()).map(TableId::from_usize) {
            let table: &Table = &tables[id];
            let has = |&component: &ComponentId| table.has_column(component);
            if self.with_any.iter().any(has) && !self.without.iter().any(has) {
                self.columns.extend(self.components.iter().copied().filter(has).map(|component| (id, component)));
            }
        }
        self.tables_seen = tables.len();
    }
}
