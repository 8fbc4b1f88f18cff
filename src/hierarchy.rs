//! Walks up and down hierarchies, and sees the entities that are disabled.

use bevy::{
    ecs::{
        component::ComponentId,
        entity::EntityHashSet,
        entity_disabling::DefaultQueryFilters,
        query::{QueryData, QueryFilter},
    },
    prelude::*,
};

/// Far deeper than any real hierarchy. It stops the walk up one that loops.
pub(crate) const MAX_DEPTH: usize = 1024;

/// From the parent up.
pub(crate) fn ancestors<'w>(world: &'w World, entity: EntityRef<'w>) -> impl Iterator<Item = EntityRef<'w>> {
    let parent = |child: &EntityRef<'w>| world.get_entity(child.get::<ChildOf>()?.parent()).ok();
    core::iter::successors(parent(&entity), parent).take(MAX_DEPTH)
}

pub(crate) fn with_descendants(world: &World, mut entities: Vec<Entity>) -> Vec<Entity> {
    entities.sort_unstable();
    entities.dedup();
    let has_children = |entity: Entity| world.get::<Children>(entity).is_some();
    if !entities.iter().copied().any(has_children) {
        return entities;
    }
    let mut seen: EntityHashSet = entities.iter().copied().collect();
    let mut next = 0;
    while let Some(&entity) = entities.get(next) {
        entities.extend(world.get::<Children>(entity).into_iter().flatten().filter(|&&child| seen.insert(child)));
        next += 1;
    }
    entities
}

pub(crate) fn disablers(world: &World) -> impl Iterator<Item = ComponentId> {
    world.get_resource::<DefaultQueryFilters>().into_iter().flat_map(DefaultQueryFilters::disabling_ids)
}

pub(crate) fn is_disabled(world: &World, entity: EntityRef) -> bool {
    disablers(world).any(|id| entity.contains_id(id))
}

/// A query that sees disabled entities too, whatever disables them.
pub(crate) fn unfiltered<D: QueryData, F: QueryFilter>(world: &mut World) -> QueryState<D, F> {
    let swap = |world: &mut World, filters: DefaultQueryFilters| {
        world.get_resource_mut().map(|mut current| core::mem::replace(&mut *current, filters))
    };
    let filters = swap(world, DefaultQueryFilters::empty());
    let query = world.query_filtered();
    filters.map(|filters| swap(world, filters));
    query
}

/// Takes the entities that `stays` off their parents, wherever they are below `root`. Returns each with the parent that it had.
pub(crate) fn detach_descendants(
    world: &mut World,
    root: Entity,
    stays: impl Fn(&World, Entity) -> bool,
) -> Vec<(Entity, Entity)> {
    let mut detached: Vec<(Entity, Entity)> = Vec::new();
    let mut parents: Vec<(Entity, usize)> = vec![(root, 0)];
    while let Some((parent, depth)) = parents.pop() {
        for &child in world.get::<Children>(parent).filter(|_| depth < MAX_DEPTH).into_iter().flatten() {
            if stays(world, child) { detached.push((child, parent)) } else { parents.push((child, depth + 1)) }
        }
    }
    for &(child, _) in &detached {
        if let Ok(mut child) = world.get_entity_mut(child) {
            child.remove::<ChildOf>();
        }
    }
    detached
}
