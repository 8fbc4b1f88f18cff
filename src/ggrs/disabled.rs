//! Lets an entity that has `Rollback` be disabled and enabled.
//!
//! `bevy_ggrs` 0.22 does not see a disabled entity. On a rollback it would spawn a twin of one that has been disabled
//! since, and despawn one that has been enabled.

use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled},
    platform::collections::HashMap,
    prelude::*,
};
use bevy_ggrs::{RollbackFrameCount, RollbackId, prelude::*};

use super::Snapshots;

pub(super) type Members = QueryState<(Entity, &'static RollbackId, Has<Disabled>)>;

/// Those that were disabled in a frame.
#[derive(Clone)]
pub(super) struct Unseen(HashMap<RollbackId, Entity>);

impl Unseen {
    pub fn find(world: &World, members: &mut Members) -> Self {
        Self(
            members.iter(world).filter(|&(.., is_disabled)| is_disabled).map(|(entity, &id, _)| (id, entity)).collect(),
        )
    }

    /// Gives those that a restore has brought back their places in the session again.
    pub fn enroll(&self, world: &mut World, reborn: &EntityHashMap<Entity>) {
        for (&id, then) in &self.0 {
            let now = reborn.get(then).and_then(|&now| world.get_entity_mut(now).ok());
            if let Some(mut now) = now {
                now.insert_if_new((id, Rollback));
            }
        }
    }
}

/// Has `bevy_ggrs` see the entities that it saw in the frame that it is about to load.
pub(super) fn show_as_then(world: &mut World, members: &mut Members) {
    let frame: i32 = world.resource::<RollbackFrameCount>().0;
    let Some((_, Unseen(unseen))) = world.resource::<Snapshots>().peek(frame) else { return };
    let changed = members.iter(world).filter(|&(_, id, is_disabled)| is_disabled != unseen.contains_key(id));
    for (entity, is_disabled) in changed.map(|(entity, _, is_disabled)| (entity, is_disabled)).collect::<Vec<_>>() {
        let Ok(mut entity) = world.get_entity_mut(entity) else { continue };
        if is_disabled {
            entity.remove::<Disabled>()
        } else {
            entity.insert(Disabled)
        };
    }
}
