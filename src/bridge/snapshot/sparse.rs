//! Saves and restores a component that Bevy keeps in a sparse set.

use bevy::{
    ecs::{component::ComponentId, entity::EntityHashSet},
    prelude::*,
};

use super::{
    dependencies::Member,
    entities::{Capture, Differences},
    kinds::{Column, SavedColumn, SizeFn, insert_all, map_entities, mapped, remove_all},
};
use crate::{bridge::schedule::Mode, hierarchy::unfiltered};

pub(super) struct Sparse<C: Component> {
    id: ComponentId,
    query: QueryState<(Entity, &'static C), Member>,
}

impl<C: Component> Sparse<C> {
    pub fn new(world: &mut World) -> Self {
        Self { id: world.register_component::<C>(), query: unfiltered(world) }
    }

    fn holders<'a>(&'a mut self, world: &'a World) -> impl Iterator<Item = (Entity, &'a C)> {
        let mode = Mode::of(world);
        self.query
            .iter(world)
            .filter(move |&(entity, _)| mode.despawn_policy.is_none() || !mode.has_despawned(world.entity(entity)))
    }
}

fn entries<'a, C: Component>(
    saved: Option<&'a SavedColumn>,
    differences: &Differences,
) -> impl Iterator<Item = (Entity, &'a C)> {
    let entries = saved.and_then(|saved| saved.downcast_ref::<Box<[(Entity, C)]>>()).into_iter().flatten();
    entries.map(|(entity, value)| (*differences.reborn.get(entity).unwrap_or(entity), value))
}

impl<C: Component + Clone> Column for Sparse<C> {
    fn scale(&self) -> SizeFn {
        |saved, _| saved.downcast_ref::<Box<[(Entity, C)]>>().map_or(0, |entries| size_of_val(&entries[..]))
    }

    fn save(&mut self, world: &World, _: &Capture, _: Option<&SavedColumn>) -> Option<SavedColumn> {
        let entries: Box<[(Entity, C)]> = self.holders(world).map(|(entity, value)| (entity, value.clone())).collect();
        (!entries.is_empty()).then(|| Box::new(entries) as SavedColumn)
    }

    fn reshape(&mut self, world: &mut World, differences: &Differences, saved: Option<&SavedColumn>) -> bool {
        if self.holders(world).map(|it| it.0).eq(entries::<C>(saved, differences).map(|it| it.0)) {
            return false;
        }
        let mut surplus: EntityHashSet = self.holders(world).map(|(entity, _)| entity).collect();
        for newcomer in differences.newcomers.iter() {
            surplus.remove(newcomer);
        }
        let lacking = entries::<C>(saved, differences).filter(|(entity, _)| !surplus.remove(entity));
        let lacking = lacking.map(|(entity, then)| (entity, mapped(then, differences.reborn))).collect();
        insert_all(world, lacking) | remove_all(world, self.id, surplus.into_iter().collect())
    }

    fn rewrite(&mut self, world: &mut World, differences: &Differences, saved: &SavedColumn) -> bool {
        let since = differences.since(world);
        let outdated = |(entity, then): (Entity, &C)| {
            let changed = world.get_entity(entity).ok()?.get_change_ticks_by_id(self.id)?.changed;
            let mut value = then.clone();
            (map_entities(&mut value, differences.reborn) || since.covers(changed)).then_some((entity, value))
        };
        let has_a_value = size_of::<C>() > 0;
        let outdated = entries(Some(saved).filter(|_| has_a_value), differences).filter_map(outdated).collect();
        insert_all(world, outdated)
    }
}
