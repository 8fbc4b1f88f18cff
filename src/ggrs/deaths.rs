//! Makes a death last from its own frame on, in every replay and past the end of a session.
//!
//! `bevy_ggrs` 0.22 marks the dead with their frame. But it overlooks those that are also disabled, marks a dead child
//! again when its parent dies, and leaves its marks to the next session, in which they lie in the future.

use bevy::{
    ecs::{entity::EntityHashMap, world::DeferredWorld},
    prelude::*,
};
use bevy_ggrs::{ConfirmedFrameCount, RollbackFrameCount, prelude::*};

use crate::hierarchy::unfiltered;

pub(super) struct Dead(QueryState<(Entity, &'static RollbackDespawned)>);

impl FromWorld for Dead {
    fn from_world(world: &mut World) -> Self {
        Self(unfiltered(world))
    }
}

impl Dead {
    fn those(&mut self, world: &World, is_due: impl Fn(&RollbackDespawned) -> bool) -> Vec<Entity> {
        self.0.iter(world).filter(|(_, mark)| is_due(mark)).map(|(entity, _)| entity).collect()
    }
}

#[derive(Resource, Default)]
struct FirstMarks(EntityHashMap<RollbackDespawned>);

pub(super) fn watch(app: &mut App) {
    app.init_resource::<FirstMarks>().add_observer(keep_the_first_mark).add_observer(refuse_a_dead_parent);
    app.add_observer(|revived: On<Remove, RollbackDespawned>, mut marks: ResMut<FirstMarks>| {
        marks.0.remove(&revived.entity);
    });
}

pub(super) fn defer_despawn(world: &mut World, entity: Entity, _: Vec<(Entity, Entity)>) {
    world.commands().entity(entity).despawn_rollback();
    world.flush();
}

fn keep_the_first_mark(marked: On<Insert, RollbackDespawned>, mut world: DeferredWorld) {
    let Some(&mark) = world.get::<RollbackDespawned>(marked.entity) else { return };
    let first: RollbackDespawned = *world.resource_mut::<FirstMarks>().0.entry(marked.entity).or_insert(mark);
    if let Some(mut mark) = world.get_mut::<RollbackDespawned>(marked.entity) {
        *mark = first;
    }
}

/// As Bevy does once the parent is gone. Otherwise the child would go with it, whenever that frame is confirmed.
fn refuse_a_dead_parent(adopted: On<Insert, ChildOf>, mut world: DeferredWorld) {
    let is_dead = |entity: Entity| world.get::<RollbackDespawned>(entity).is_some();
    if world.get::<ChildOf>(adopted.entity).is_some_and(|it| is_dead(it.parent())) && !is_dead(adopted.entity) {
        world.commands().entity(adopted.entity).try_remove::<ChildOf>();
    }
}

pub(super) fn revive_those_of_later_frames(world: &mut World, mut dead: Local<Dead>) {
    let frame: RollbackFrameCount = *world.resource();
    for entity in dead.those(world, |mark| *mark > frame) {
        _ = world.get_entity_mut(entity).map(|mut entity| _ = entity.remove::<RollbackDespawned>());
    }
}

pub(super) fn despawn_the_confirmed(world: &mut World, mut dead: Local<Dead>) {
    let confirmed: ConfirmedFrameCount = *world.resource();
    for entity in dead.those(world, |mark| *mark <= confirmed) {
        _ = world.try_despawn(entity);
    }
}

/// Runs between sessions, and as one begins.
pub(super) fn despawn_all(world: &mut World, mut dead: Local<Dead>) {
    for entity in dead.those(world, |_| true) {
        _ = world.try_despawn(entity);
    }
}
