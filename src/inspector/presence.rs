//! Adds and deletes entities so that it can be undone.
//!
//! A deleted entity is only disabled, until no edit can bring it back. So it keeps its id, and all that the game gave it.

use std::sync::Arc;

use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled},
    prelude::*,
};

use super::Timeline;
use crate::{
    bridge::{cancel_deferred_despawn, is_gone},
    hierarchy::{ancestors, detach_descendants, unfiltered},
    prelude::*,
};

#[derive(Component, Clone)]
#[component(clone_behavior = Ignore)]
pub(super) struct Deleted;

/// On what the user has added. A rewind to before then keeps it, as it was when the scene was last arranged.
#[derive(Component, Clone, Copy, Default)]
#[component(clone_behavior = Ignore)]
#[require(Arrangement)]
pub(super) struct Built;

/// It is in no snapshot, so that all parts have theirs from the same moment.
#[derive(Component, Clone, Copy, Default)]
#[component(clone_behavior = Ignore)]
struct Arrangement {
    transform: Option<Transform>,
    velocity: Option<Vec2>,
    spin: Option<f32>,
}

#[derive(Clone, Copy)]
struct Entry {
    entity: Entity,
    /// By the game.
    is_disabled: bool,
}

/// The entities that an edit adds, and those that it deletes.
#[derive(Clone, Default)]
pub(super) struct Turnover {
    added: Arc<[Entry]>,
    deleted: Arc<[Entry]>,
}

/// The panel may be on it, so it is no part of any scene.
pub(super) fn is_a_viewer(entity: EntityRef) -> bool {
    entity.contains::<Camera>() || entity.contains::<Window>()
}

impl Turnover {
    pub fn new(world: &World, added: &[Entity], deleted: &[Entity]) -> Self {
        let [added, deleted] = [added, deleted].map(|entities| {
            let present = entities.iter().filter_map(|&it| world.get_entity(it).ok()).filter(|&it| !is_a_viewer(it));
            present.map(|it| Entry { entity: it.id(), is_disabled: it.contains::<Disabled>() }).collect()
        });
        Self { added, deleted }
    }

    pub fn adding(self, world: &World, added: &[Entity]) -> Self {
        Self { deleted: self.deleted, ..Self::new(world, added, &[]) }
    }

    pub fn reversed(&self) -> Self {
        Self { added: Arc::clone(&self.deleted), deleted: Arc::clone(&self.added) }
    }

    pub fn count(&self) -> usize {
        self.added.len() + self.deleted.len()
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.added.iter().chain(&*self.deleted).map(|entry| entry.entity)
    }

    pub fn apply(&self, world: &mut World) {
        for &Entry { entity, is_disabled } in &*self.added {
            bring_back(world, world.resource::<Timeline>().current_id(entity), is_disabled);
        }
        for entry in &*self.deleted {
            if let Ok(mut entity) = world.get_entity_mut(world.resource::<Timeline>().current_id(entry.entity)) {
                entity.insert((Deleted, Disabled));
            }
        }
        world.flush();
    }
}

fn bring_back(world: &mut World, entity: Entity, is_disabled: bool) {
    // A rewind has put it aside.
    if is_gone(world, entity)
        && let Some(&arrangement) = world.get::<Arrangement>(entity)
    {
        cancel_deferred_despawn(world, entity);
        arrangement.restore(world.entity_mut(entity));
    }
    let stays_disabled: bool = is_disabled || is_gone(world, entity);
    let Ok(mut entity) = world.get_entity_mut(entity) else { return };
    entity.remove::<Deleted>();
    if !stays_disabled && entity.take::<Disabled>().is_some() {
        // Its parent may have moved meanwhile.
        entity.get_mut::<Transform>().iter_mut().for_each(DetectChangesMut::set_changed);
    }
}

impl Arrangement {
    fn restore(self, mut entity: EntityWorldMut) {
        entity.remove::<Sleeping>();
        if let Some((mut now, then)) = entity.get_mut::<Transform>().zip(self.transform) {
            *now = then;
        }
        if let Some((mut now, then)) = entity.get_mut::<PriorPosition>().zip(self.velocity) {
            *now = PriorPosition::moving(then);
        }
        if let Some((mut now, then)) = entity.get_mut::<PriorRotation>().zip(self.spin) {
            now.set_spin(then);
        }
    }
}

/// All at once, so that parts which were joined fit together.
pub(super) fn note_arrangement(world: &mut World) {
    type Part<'a> = (&'a mut Arrangement, Option<&'a Transform>, Option<&'a PriorPosition>, Option<&'a PriorRotation>);
    for (mut arrangement, transform, position, rotation) in world.query::<Part>().iter_mut(world) {
        *arrangement = Arrangement {
            transform: transform.copied(),
            velocity: position.map(PriorPosition::velocity),
            spin: rotation.map(PriorRotation::spin),
        };
    }
}

/// Despawns the deleted entities, but for those that an edit can bring back.
pub(super) fn purge(world: &mut World, needed: &EntityHashSet) {
    let mut deleted: Vec<Entity> = unfiltered::<Entity, With<Deleted>>(world).iter(world).collect();
    deleted.retain(|entity| !needed.contains(entity));
    // Parents go first. A child that goes alone is searched for among all its siblings.
    deleted.sort_by_cached_key(|&entity| ancestors(world, world.entity(entity)).count());
    for entity in deleted {
        detach_descendants(world, entity, |world, it| world.get::<Deleted>(it).is_none() || needed.contains(&it));
        _ = world.try_despawn(entity);
    }
}
