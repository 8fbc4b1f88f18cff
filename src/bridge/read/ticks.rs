//! Finds the entities whose component has changed, faster than `Changed` when few have.

use bevy::{
    ecs::{change_detection::Tick, query::ArchetypeFilter},
    prelude::*,
};

/// Ticks are tested this many at a time, in vector lanes.
const BLOCK: usize = 64;

struct TickScan<T: Component, F: ArchetypeFilter>(QueryState<(Entity, Ref<'static, T>), F>);

pub(super) type BoxedScan = Box<dyn FnMut(&World, &mut Vec<Entity>) + Send + Sync>;

pub(super) fn boxed_scan<T: Component, F: ArchetypeFilter + 'static>(world: &mut World) -> BoxedScan {
    let mut scan = TickScan::<T, F>(world.query_filtered());
    Box::new(move |world, changed| scan.collect(world, changed))
}

impl<T: Component, F: ArchetypeFilter> TickScan<T, F> {
    fn collect(&mut self, world: &World, changed: &mut Vec<Entity>) {
        // An app's own disabling component may be sparse, and then there are no slices.
        let Ok(tables) = self.0.contiguous_iter(world) else {
            return changed.extend(self.0.iter(world).filter(|(_, it)| it.is_changed()).map(|(entity, _)| entity));
        };
        for (entities, values) in tables {
            let (last_run, this_run) = (values.last_run_tick(), values.this_run_tick());
            let window = this_run.get().wrapping_sub(last_run.get());
            for (entities, ticks) in entities.chunks(BLOCK).zip(values.changed_ticks_slice().chunks(BLOCK)) {
                let is_recent = |tick: &Tick| u32::from(this_run.get().wrapping_sub(tick.get()) < window);
                if ticks.iter().map(is_recent).sum::<u32>() > 0 {
                    let newer = entities.iter().zip(ticks).filter(|(_, tick)| tick.is_newer_than(last_run, this_run));
                    changed.extend(newer.map(|(&entity, _)| entity));
                }
            }
        }
    }
}
