//! Sets `DeathFlag`s, and acts on them.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use crate::{
    bridge::{
        read::{Flagged, release_links_of_the_dead},
        schedule::{Mode, is_alive, is_gone},
        store::{Store, with_store},
    },
    components::{DeathFlag, Lifetime, Tracked},
    hierarchy::with_descendants,
};

/// A lifetime ends once less than this share of a step is left, so that rounding never adds a step.
const LAST_SLIVER: u32 = 100;

/// Despawns what has a `DeathFlag`, and then the links that have lost an end.
pub(crate) fn despawn_the_dead(world: &mut World, flagged: &mut Flagged) {
    for entity in flagged.in_order(world) {
        despawn(world, entity);
    }
    with_store(world, |world, store| release_links_of_the_dead(world, store));
    for link in world.resource::<Store>().links.orphans(world) {
        despawn(world, link);
    }
}

pub(crate) fn flag(world: &mut World, entity: Entity) {
    if Mode::of(world).preview {
        despawn(world, entity);
    } else if is_alive(world, entity) {
        world.entity_mut(entity).insert(DeathFlag);
    }
}

/// It may have gone with an ancestor already.
fn despawn(world: &mut World, entity: Entity) {
    match Mode::of(world) {
        _ if is_gone(world, entity) => {}
        Mode { preview: true, .. } => {
            // A restore would not enable a child that has no physics.
            for entity in with_descendants(world, vec![entity]) {
                let entity = world.get_entity_mut(entity).ok().filter(EntityWorldMut::contains::<Tracked>);
                if let Some(mut entity) = entity {
                    entity.insert_if_new(Disabled);
                }
            }
        }
        Mode { despawn_policy: Some(despawn_policy), .. } => (despawn_policy.despawn)(world, entity, Vec::new()),
        _ => _ = world.try_despawn(entity),
    }
}

/// Collects the entities whose time is up in a step.
#[derive(FromWorld)]
pub(crate) struct Expiry {
    lifetimes: QueryState<(Entity, &'static Tracked, &'static mut Lifetime)>,
    doomed: Vec<(u64, Entity)>,
}

impl Expiry {
    pub fn doom(&mut self, key: u64, entity: Entity) {
        self.doomed.push((key, entity));
    }

    /// Counts lifetimes down by a step, and flags those that end along with all that were doomed.
    pub fn flag_the_expired(&mut self, world: &mut World) {
        let step = world.get_resource::<Time>().map(Time::delta).unwrap_or_default();
        for (entity, tracked, mut lifetime) in self.lifetimes.iter_mut(world) {
            lifetime.0 = lifetime.saturating_sub(step);
            if lifetime.0 <= step / LAST_SLIVER {
                self.doomed.push((tracked.key, entity));
            }
        }
        self.doomed.sort_unstable();
        for (_, entity) in self.doomed.drain(..) {
            flag(world, entity);
        }
    }
}
