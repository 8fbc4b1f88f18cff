//! What a despawned entity had that no snapshot keeps, such as its sprite, in case a rewind brings it back.

use core::any::TypeId;

use bevy::{
    camera::visibility::{NoFrustumCulling, RenderLayers},
    ecs::{entity::EntityHashMap, entity_disabling::Disabled, lifecycle::Despawn, world::DeferredWorld},
    prelude::*,
    reflect::TypeRegistry,
};

use bevy_sprite::{Anchor, Sprite};

use super::Timeline;
use crate::{
    bridge::{SnapshotDependency, is_in_snapshots},
    components::Tracked,
    inspector::presence::Deleted,
    tuning::{TunableType, copy_of},
};

/// The deepest descendant that is kept.
const MAX_DEPTH: usize = 8;

struct ArchivedComponents {
    /// The id that they were on.
    entity: Entity,
    components: Vec<(TunableType, Box<dyn Reflect>)>,
    /// Those with no physics in or below them. The others are in snapshots.
    children: Vec<Self>,
}

/// Each with the time at which it was despawned.
#[derive(Resource, Default)]
pub(super) struct Archive(EntityHashMap<(f64, ArchivedComponents)>);

impl Archive {
    pub fn forget_until(&mut self, time: f64) {
        self.0.retain(|_, &mut (left_at, _)| left_at >= time);
    }
}

/// Only registered components can be copied, and without its feature `reflect_auto_register` Bevy registers none of these.
pub(super) fn register_looks(app: &mut App) {
    app.register_type::<(Sprite, Anchor, Mesh2d, Visibility, RenderLayers, NoFrustumCulling, Disabled)>();
}

pub(super) fn keep(despawn: On<Despawn, (Tracked, SnapshotDependency)>, mut world: DeferredWorld) {
    let Some(time) = world.get_resource::<Timeline>().filter(|it| !it.is_empty()).map(Timeline::end) else { return };
    if world.get::<Deleted>(despawn.entity).is_some() {
        return;
    }
    let archived = ArchivedComponents::of(&world, despawn.entity, &world.resource::<AppTypeRegistry>().read(), 0);
    world.resource_mut::<Archive>().0.extend(archived.map(|archived| (despawn.entity, (time, archived))));
}

/// `reborn` has the last id of each entity that has come back, and its new one.
pub(super) fn hand_on(world: &mut World, reborn: &[(Entity, Entity)]) {
    let mut new_ids: EntityHashMap<Entity> = reborn.iter().copied().collect();
    let mut due: Vec<ArchivedComponents> = Vec::new();
    for &(old, new) in reborn {
        let Some((_, mut archived)) = world.resource_mut::<Archive>().0.remove(&old) else { continue };
        // The snapshot knows what it had then. This is what it had at its end.
        archived.components.retain(|(kind, _)| !is_in_snapshots(world, kind.id()));
        archived.spawn_children(world, new, &mut new_ids);
        due.push(archived);
    }
    let registry: AppTypeRegistry = world.resource::<AppTypeRegistry>().clone();
    for archived in due {
        archived.restore(world, &mut new_ids, &registry);
    }
}

impl ArchivedComponents {
    fn of(world: &World, entity: Entity, registry: &TypeRegistry, depth: usize) -> Option<Self> {
        let copy =
            |kind: TunableType| copy_of(kind.read(world, entity)?.as_partial_reflect()).map(|value| (kind, value));
        let children = world.get::<Children>(entity).filter(|_| depth < MAX_DEPTH).into_iter().flatten();
        let children = children.filter(|&&child| !has_physics(world, child, depth));
        Some(Self {
            entity,
            components: archived_kinds(world, entity, registry)?.filter_map(copy).collect(),
            children: children.filter_map(|&child| Self::of(world, child, registry, depth + 1)).collect(),
        })
    }

    /// They start empty, so that every id is known before a component names it.
    fn spawn_children(&self, world: &mut World, parent: Entity, new_ids: &mut EntityHashMap<Entity>) {
        for archived in &self.children {
            let child: Entity = world.spawn(ChildOf(parent)).id();
            new_ids.insert(archived.entity, child);
            archived.spawn_children(world, child, new_ids);
        }
    }

    fn restore(mut self, world: &mut World, new_ids: &mut EntityHashMap<Entity>, registry: &AppTypeRegistry) {
        let entity: Entity = new_ids[&self.entity];
        for (kind, value) in &mut self.components {
            kind.reflect.map_entities(&mut **value, new_ids);
        }
        self.insert(world, entity, registry);
        let copies: Vec<Entity> = self.copies_of_children(world, new_ids, &registry.read());
        if !copies.is_empty() {
            for copy in copies {
                _ = world.try_despawn(copy);
            }
            // Whatever spawned them may have noted their ids.
            self.insert(world, entity, registry);
        }
        for child in self.children {
            child.restore(world, new_ids, registry);
        }
    }

    fn insert(&self, world: &mut World, entity: Entity, registry: &AppTypeRegistry) {
        for (kind, value) in &self.components {
            let Ok(mut holder) = world.get_entity_mut(entity) else { return };
            kind.reflect.insert(&mut holder, value.as_partial_reflect(), &registry.read());
        }
        world.flush();
    }

    /// The children that the game's hooks and observers have spawned again, as they did the first time.
    fn copies_of_children(
        &self,
        world: &World,
        new_ids: &EntityHashMap<Entity>,
        registry: &TypeRegistry,
    ) -> Vec<Entity> {
        let is_copy = |&child: &Entity| {
            let kinds: Vec<TypeId> =
                archived_kinds(world, child, registry).into_iter().flatten().map(|it| it.id()).collect();
            let has = |archived: &Self, id: &TypeId| archived.components.iter().any(|(kind, _)| kind.id() == *id);
            let is_restored: bool = self.children.iter().any(|archived| new_ids[&archived.entity] == child);
            !(is_restored || kinds.is_empty() || has_physics(world, child, 0))
                && self.children.iter().any(|archived| kinds.iter().all(|id| has(archived, id)))
        };
        world.get::<Children>(new_ids[&self.entity]).into_iter().flatten().copied().filter(is_copy).collect()
    }
}

/// `None` if the entity is gone.
fn archived_kinds(world: &World, entity: Entity, registry: &TypeRegistry) -> Option<impl Iterator<Item = TunableType>> {
    Some(
        TunableType::portable_on(world, entity, registry)?
            .filter(|kind| !(kind.is_built_in() || kind.info.is::<Disabled>())),
    )
}

fn has_physics(world: &World, entity: Entity, depth: usize) -> bool {
    let mut children = world.get::<Children>(entity).filter(|_| depth < MAX_DEPTH).into_iter().flatten();
    world.get::<Tracked>(entity).is_some()
        || world.get::<SnapshotDependency>(entity).is_some()
        || children.any(|&child| has_physics(world, child, depth + 1))
}
