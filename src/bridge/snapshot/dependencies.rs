//! Marks the entities that have no physics of their own, but that the physics depends on.

use bevy::{ecs::entity::EntityHashSet, prelude::*};

use crate::{
    bridge::read::loose_ends,
    components::Tracked,
    hierarchy::{ancestors, unfiltered},
};

/// An ancestor of a physics entity, or the end of a link.
#[derive(Component, Clone)]
#[component(clone_behavior = Ignore)]
pub(crate) struct SnapshotDependency;

/// The entities that a snapshot has.
pub(super) type Member = Or<(With<Tracked>, With<SnapshotDependency>)>;

pub(super) struct Dependencies {
    parents: QueryState<&'static ChildOf, With<Tracked>>,
    marked: QueryState<Entity, With<SnapshotDependency>>,
}

impl FromWorld for Dependencies {
    fn from_world(world: &mut World) -> Self {
        Self { parents: unfiltered(world), marked: unfiltered(world) }
    }
}

impl Dependencies {
    pub fn mark(&mut self, world: &mut World) {
        let mut needed = loose_ends(world);
        for child in self.parents.iter(world) {
            needed.extend((needed.last() != Some(&child.parent())).then_some(child.parent()));
        }
        let mut dependencies = EntityHashSet::new();
        for entity in needed.into_iter().filter_map(|entity| world.get_entity(entity).ok()) {
            let lineage = [entity].into_iter().chain(ancestors(world, entity));
            // The ancestors of a tracked one are needed by it.
            lineage.take_while(|it| !it.contains::<Tracked>() && dependencies.insert(it.id())).for_each(drop);
        }
        let former: Vec<Entity> = self.marked.iter(world).filter(|entity| !dependencies.remove(entity)).collect();
        for entity in former {
            world.entity_mut(entity).remove::<SnapshotDependency>();
        }
        for entity in dependencies {
            world.entity_mut(entity).insert(SnapshotDependency);
        }
    }
}
