//! What a restore does with the members that its snapshot lacks.

use bevy::{ecs::component::ComponentId, prelude::*};

use super::{dependencies::SnapshotDependency, moment::Moment};
use crate::{
    bridge::schedule::{DespawnPolicy, Mode},
    components::Tracked,
    hierarchy::{ancestors, detach_descendants},
};

/// Entities that a restore treats as older than its snapshot.
#[derive(Resource, Clone, Default)]
pub(crate) struct Spared(pub Vec<Entity>);

/// Those that were spawned after `moment` go, and the rest lose the `physics` components that they have gained.
pub(super) fn dismiss(world: &mut World, newcomers: &[Entity], moment: Moment, physics: &[ComponentId]) {
    let Spared(spared) = world.get_resource().cloned().unwrap_or_default();
    let is_old = |world: &World, entity: Entity| {
        spared.contains(&entity) || world.get_entity(entity).is_ok_and(|it| !moment.precedes_spawn(world, it))
    };
    let above_spared = spared.iter().flat_map(|&it| world.get_entity(it)).flat_map(|it| ancestors(world, it));
    let above_spared: Vec<Entity> = above_spared.map(|it| it.id()).collect();
    let (old, new): (Vec<Entity>, Vec<Entity>) = newcomers.iter().partition(|&&entity| is_old(world, entity));
    // A camera that was put on a new body is not the snapshot's to despawn.
    let stays = |world: &World, child: Entity| is_old(world, child) || above_spared.contains(&child);
    let orphans: Vec<Vec<(Entity, Entity)>> =
        new.iter().map(|&entity| detach_descendants(world, entity, stays)).collect();
    let policy: Option<DespawnPolicy> = Mode::of(world).despawn_policy.filter(|policy| policy.takes_newcomers);
    for (entity, orphans) in new.into_iter().zip(orphans) {
        match policy {
            Some(policy) => (policy.despawn)(world, entity, orphans),
            None => _ = world.try_despawn(entity),
        }
    }
    for entity in old {
        let Ok(holder) = world.get_entity(entity) else { continue };
        let gained: Vec<ComponentId> =
            physics.iter().copied().filter(|&id| moment.precedes_addition(world, holder, id)).collect();
        let mut holder: EntityWorldMut = world.entity_mut(entity);
        if !holder.remove_by_ids(&gained).is_despawned() {
            holder.remove::<(Tracked, SnapshotDependency)>();
        }
    }
}
