//! What is special about the steps that are being taken.

use bevy::{
    ecs::{component::ComponentId, entity::EntityNotSpawnedError},
    prelude::*,
};

use crate::components::DeathFlag;

#[derive(Resource, Clone, Copy, Default)]
pub(crate) struct Mode {
    /// They go ahead during a pause.
    pub by_hand: bool,
    /// They are in one of Bevy's fixed schedules.
    pub fixed_rate: bool,
    /// They will be undone, so they announce nothing, and only disable what dies.
    pub preview: bool,
    /// Their messages wait for the next frame of a rollback session.
    pub holds_messages: bool,
    pub despawn_policy: Option<DespawnPolicy>,
}

/// A way to despawn that can be taken back.
#[derive(Clone, Copy)]
pub(crate) struct DespawnPolicy {
    /// The disabling component that such an entity has meanwhile.
    pub marker: ComponentId,
    /// It is given the descendants that were taken off the entity too, with their parents.
    pub despawn: fn(&mut World, Entity, Vec<(Entity, Entity)>),
    /// Whether a restore uses it too, for the entities that the snapshot lacks.
    pub takes_newcomers: bool,
}

pub(crate) fn set_fixed_rate(world: &mut World, fixed_rate: bool) {
    world.get_resource_or_init::<Mode>().fixed_rate = fixed_rate;
}

impl Mode {
    pub fn of(world: &World) -> Self {
        world.get_resource().copied().unwrap_or_default()
    }

    pub fn has_despawned(&self, entity: EntityRef) -> bool {
        self.despawn_policy.is_some_and(|despawn_policy| entity.contains_id(despawn_policy.marker))
    }

    /// Runs `work` with the mode changed.
    pub fn during<R>(world: &mut World, change: fn(&mut Self), work: impl FnOnce(&mut World) -> R) -> R {
        let old = Self::of(world);
        change(&mut world.resource_mut());
        let result = work(world);
        *world.resource_mut() = old;
        result
    }
}

/// Whether it was despawned, and is not just still to come.
pub(crate) fn is_gone(world: &World, entity: Entity) -> bool {
    match world.get_entity(entity) {
        Ok(entity) => Mode::of(world).has_despawned(entity),
        Err(error) => entity != Entity::PLACEHOLDER && matches!(error, EntityNotSpawnedError::Invalid(_)),
    }
}

/// Whether it is there, and is to stay.
pub(crate) fn is_alive(world: &World, entity: Entity) -> bool {
    world.get_entity(entity).is_ok_and(|it| !it.contains::<DeathFlag>() && !Mode::of(world).has_despawned(it))
}
