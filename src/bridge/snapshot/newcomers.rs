//! What a restore does with the members that its snapshot lacks.

use bevy::{ecs::component::ComponentId, prelude::*};

use super::{dependencies::SnapshotDependency, kinds::remove_all, moment::Moment};
use crate::{bridge::schedule::Mode, components::Tracked, hierarchy::ancestors};

/// Entities that a restore treats as older than its snapshot.
#[derive(Resource, Clone, Default)]
pub(crate) struct Spared(pub Vec<Entity>);

/// Those that were spawned after `moment` go, and the rest lose the `physics` components that they have gained.
pub(super) fn dismiss(world: &mut World, newcomers: &[Entity], moment: Moment, physics: &[ComponentId]) {
    let Spared(spared) = world.get_resource().cloned().unwrap_or_default();
    let is_old = |entity: Entity| {
        spared.contains(&entity) || world.get_entity(entity).is_ok_and(|it| !moment.precedes_spawn(world, it))
    };
    let above_spared = spared.iter().flat_map(|&it| world.get_entity(it)).flat_map(|it| ancestors(world, it));
    let above_spared: Vec<Entity> = above_spared.map(|it| it.id()).collect();
    let (old, new): (Vec<Entity>, Vec<Entity>) = newcomers.iter().partition(|&&entity| is_old(entity));
    // A camera that was put on a new body is not the snapshot's to despawn.
    let staying_children = |&entity: &Entity| {
        let children = world.get::<Children>(entity).into_iter().flatten().copied();
        children.filter(|&child| is_old(child) || above_spared.contains(&child)).collect()
    };
    let orphans: Vec<Vec<Entity>> = new.iter().map(staying_children).collect();
    let child_of: ComponentId = world.register_component::<ChildOf>();
    remove_all(world, child_of, orphans.concat());
    match Mode::of(world).despawn_policy.filter(|despawn_policy| despawn_policy.takes_newcomers) {
        Some(despawn_policy) => {
            new.into_iter().zip(orphans).for_each(|(entity, orphans)| (despawn_policy.despawn)(world, entity, orphans))
        }
        None => new.into_iter().for_each(|entity| _ = world.try_despawn(entity)),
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
