//! Keeps the panel's camera and window through a rewind to before they were spawned.
//!
//! The rewind happens within egui's pass, which panics if its camera is disabled or gone afterwards.

use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled, system::SystemState},
    prelude::*,
};
use bevy_egui::EguiContext;

use super::Timeline;
use crate::{
    VerletSnapshot,
    bridge::{SnapshotDependency, Spared},
    components::Tracked,
    hierarchy::ancestors,
    inspector::screens::Screens,
};

/// What a rewind would have taken away, had the panel not been on it or below it. By their entities, each with the
/// `Transform` that it had on its parent.
#[derive(Resource, Default)]
pub(super) struct StandIns(EntityHashMap<Transform>);

/// As [`VerletSnapshot::restore`].
pub(super) fn restore_around_the_panel(world: &mut World, snapshot: &VerletSnapshot) -> EntityHashMap<Entity> {
    let spared: Vec<Entity> = cameras_and_windows(world);
    let attached: Vec<Entity> =
        spared.iter().flat_map(|&it| lineage(world, it)).filter(|&it| is_attached(world, it)).collect();
    world.insert_resource(Spared(spared.clone()));
    let reborn: EntityHashMap<Entity> = snapshot.restore(world).unwrap_or_default();
    world.remove_resource::<Spared>();

    let mut stand_ins: EntityHashMap<Transform> = core::mem::take(&mut world.resource_mut::<StandIns>().0);
    for (entity, own_pose) in stand_ins.extract_if(|&entity, _| is_attached(world, entity)).collect::<Vec<_>>() {
        // A member has its pose from the snapshot.
        if !is_a_member(world, entity) {
            world.entity_mut(entity).insert(own_pose);
        }
    }
    for entity in spared {
        _ = world.get_entity_mut(entity).map(|mut entity| _ = entity.remove::<Disabled>());
        let Some(root) = lineage(world, entity).last().filter(|root| attached.contains(root)) else { continue };
        if !is_attached(world, root) && snapshot.precedes(world, entity) {
            // It goes on looking where it did.
            let Some(seen) = world.get::<GlobalTransform>(root).map(GlobalTransform::compute_transform) else {
                continue;
            };
            let own_pose = world.get_mut::<Transform>(root).map(|mut pose| core::mem::replace(&mut *pose, seen));
            stand_ins.entry(root).or_insert(own_pose.unwrap_or_default());
        }
    }
    world.resource_mut::<StandIns>().0 = stand_ins;
    reborn
}

pub(in crate::inspector) fn is_on_one(world: &World, camera: Entity) -> bool {
    let is_one = |root: Entity| world.resource::<StandIns>().0.contains_key(&root) && !is_attached(world, root);
    lineage(world, camera).last().is_some_and(is_one)
}

/// For when the game has a camera of its own again. During a rewind they stay, since their time may come back.
pub(in crate::inspector) fn dismiss_all(world: &mut World) {
    if world.resource::<Timeline>().cursor.is_some() || world.resource::<StandIns>().0.is_empty() {
        return;
    }
    for (entity, _) in core::mem::take(&mut world.resource_mut::<StandIns>().0) {
        if !is_attached(world, entity) && world.get::<Window>(entity).is_none() {
            _ = world.try_despawn(entity);
        }
    }
}

/// Of every context, since an app may draw the panel in any.
fn cameras_and_windows(world: &mut World) -> Vec<Entity> {
    let mut state = SystemState::<(Screens, Query<Entity, With<EguiContext>>)>::new(world);
    let Ok((screens, cameras)) = state.get(world) else { return Vec::new() };
    cameras.iter().chain(cameras.iter().filter_map(|camera| screens.window_of(camera))).collect()
}

/// It and its ancestors.
fn lineage(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    let above = world.get_entity(entity).into_iter().flat_map(|entity| ancestors(world, entity));
    [entity].into_iter().chain(above.map(|ancestor| ancestor.id()))
}

fn is_a_member(world: &World, entity: Entity) -> bool {
    world.get::<Tracked>(entity).is_some() || world.get::<SnapshotDependency>(entity).is_some()
}

/// Whether anything ties its life to the physics.
fn is_attached(world: &World, entity: Entity) -> bool {
    is_a_member(world, entity) || world.get::<ChildOf>(entity).is_some()
}
