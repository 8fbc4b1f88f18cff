//! Lets restores put newer entities aside, and not despawn them, so that looking back loses nothing.

use bevy::{
    ecs::{entity_disabling::Disabled, lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use crate::{
    bridge::schedule::{DespawnPolicy, Mode},
    components::{Arrival, Tracked},
    hierarchy::with_descendants,
};

/// It is disabled, and in no snapshot, until one that has it is restored.
#[derive(Component, Clone)]
#[component(on_remove = take_back)]
struct DespawnDeferred {
    /// The descendants that went with it, and that no snapshot would enable again.
    passengers: Vec<Entity>,
    /// The older descendants that were taken off it, such as a camera, with their parents.
    orphans: Vec<(Entity, Entity)>,
}

/// Whether a rollback session has the say over time.
pub(crate) fn is_netcode_in_charge(world: &World) -> bool {
    Mode::of(world).holds_messages
}

/// From now on, restores disable what they would despawn.
pub(crate) fn defer_despawns(world: &mut World) {
    let despawn_policy =
        DespawnPolicy { marker: world.register_component::<DespawnDeferred>(), despawn: defer, takes_newcomers: true };
    world.resource_mut::<Mode>().despawn_policy = Some(despawn_policy);
}

/// Despawns what they have disabled.
pub(crate) fn finish_deferred_despawns(world: &mut World) {
    world.resource_mut::<Mode>().despawn_policy.take_if(|despawn_policy| despawn_policy.takes_newcomers);
    let deferred: Vec<Entity> =
        world.query_filtered::<Entity, (With<DespawnDeferred>, Allow<Disabled>)>().iter(world).collect();
    for entity in deferred {
        _ = world.try_despawn(entity);
    }
}

/// Has `entity` arrive afresh, if its despawn was deferred.
pub(crate) fn cancel_deferred_despawn(world: &mut World, entity: Entity) {
    if let Some(mut entity) = world.get_entity_mut(entity).ok().filter(EntityWorldMut::contains::<DespawnDeferred>) {
        // A later entity may get the key that it had.
        let was_tracked: bool = entity.contains::<Tracked>();
        entity.remove::<(DespawnDeferred, Disabled, Tracked, Arrival)>();
        if was_tracked {
            entity.insert(Tracked::default());
        }
    }
}

fn defer(world: &mut World, entity: Entity, orphans: Vec<(Entity, Entity)>) {
    let is_passenger = |&it: &Entity| {
        it != entity && world.get_entity(it).is_ok_and(|it| !it.contains::<Tracked>() && !it.contains::<Disabled>())
    };
    let passengers: Vec<Entity> = with_descendants(world, vec![entity]).into_iter().filter(is_passenger).collect();
    for &passenger in &passengers {
        _ = world.get_entity_mut(passenger).map(|mut it| _ = it.insert(Disabled));
    }
    _ = world.get_entity_mut(entity).map(|mut it| _ = it.insert((DespawnDeferred { passengers, orphans }, Disabled)));
}

fn take_back(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(DespawnDeferred { passengers, orphans }) = world.get::<DespawnDeferred>(entity).cloned() else { return };
    for passenger in passengers {
        world.commands().entity(passenger).try_remove::<Disabled>();
    }
    for (orphan, parent) in orphans {
        world.commands().entity(orphan).queue_silenced(move |mut orphan: EntityWorldMut| {
            // A member gets its parent from the snapshot.
            if orphan.world().get_entity(parent).is_ok() && !orphan.contains::<Tracked>() {
                orphan.insert_if_new(ChildOf(parent));
            }
        });
    }
}
