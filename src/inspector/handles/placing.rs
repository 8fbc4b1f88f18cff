//! Moves and turns entities, and leaves them at rest.

use bevy::{ecs::entity::EntityHashSet, prelude::*};

use super::handle::{CanvasHandle, Look, set};
use crate::{
    bridge::{frame_of, local_point, parent_frame, position_of},
    geometry::Frame,
    hierarchy::ancestors,
    inspector::{extent, history::Changes, snapping::Snap},
    prelude::*,
};

/// The handle that turns is this many pixels above what it turns.
const LEVER: f32 = 28.0;

/// Where an entity was when the drag began.
#[derive(Clone, Copy)]
struct Start {
    entity: Entity,
    position: Vec2,
    rotation: Quat,
}

pub(super) fn handles(world: &World, selected: &[Entity], pixel: f32) -> Option<[CanvasHandle; 2]> {
    let all: EntityHashSet = selected.iter().copied().collect();
    let start = |&entity: &Entity| {
        let goes_along: bool = ancestors(world, world.get_entity(entity).ok()?).any(|it| all.contains(&it.id()));
        let rotation: Quat = world.get::<Transform>(entity).filter(|_| !goes_along)?.rotation;
        Some(Start { entity, position: position_of(world, entity)?, rotation })
    };
    let starts: Vec<Start> = selected.iter().filter_map(start).collect();
    let (center, top, up) = match starts[..] {
        [] => return None,
        [Start { entity, .. }] => {
            let frame: Frame = frame_of(world, entity)?;
            let top: Vec2 = frame.point(Vec2::Y * extent::own(world, entity).max.y.max(0.0));
            (frame.position, top, frame.vector(Vec2::Y).normalize_or(Vec2::Y))
        }
        _ => {
            let bounds: Rect = extent::of_entities(world, selected)?;
            (bounds.center(), bounds.center().with_y(bounds.max.y), Vec2::Y)
        }
    };
    let movers: Vec<Start> = starts.clone();
    let moving =
        move |world: &World, to: Vec2, snap: Snap| Some(moved(world, &movers, center, snap.point(to - center), 0.0));
    let turning = move |world: &World, to: Vec2, snap: Snap| {
        // It snaps to the world's angles, and not to those from where it began.
        let angle: f32 = snap.angle((to - center).try_normalize()?.to_angle()) - up.to_angle();
        Some(moved(world, &starts, center, Vec2::ZERO, angle))
    };
    Some([
        CanvasHandle::new(center, Look::Cross, "the move", moving),
        CanvasHandle::new(top + up * LEVER * pixel, Look::Round, "the turn", turning),
    ])
}

/// Turned by `angle` about `center`, and then shifted by `offset`.
fn moved(world: &World, starts: &[Start], center: Vec2, offset: Vec2, angle: f32) -> Changes {
    let pose = |&Start { entity, position, rotation }: &Start| {
        let swing: Vec2 = Vec2::from_angle(angle).rotate(position - center) - (position - center);
        let turn = Quat::from_rotation_z(angle * parent_frame(world, entity)?.handedness());
        Some((entity, Transform { rotation: turn * rotation, ..put_at(world, entity, position + swing + offset)? }))
    };
    set_down(world, starts.iter().filter_map(pose).collect())
}

/// Its `Transform`, with its origin at `position` in the world.
pub(in crate::inspector) fn put_at(world: &World, entity: Entity, position: Vec2) -> Option<Transform> {
    let old: &Transform = world.get(entity)?;
    Some(old.with_translation(local_point(world, entity, position)?.extend(old.translation.z)))
}

/// Undo gives back both the place and the motion.
pub(in crate::inspector) fn set_down(world: &World, mut poses: Vec<(Entity, Transform)>) -> Changes {
    if poses.iter().all(|(entity, pose)| world.get(*entity) == Some(pose)) {
        poses.clear();
    }
    let mut changes = Changes::new();
    for &(entity, _) in &poses {
        if world.get::<PriorPosition>(entity).is_some_and(|prior| prior.velocity() != Vec2::ZERO) {
            changes.push(set(entity, PriorPosition::default()));
        }
        if world.get::<PriorRotation>(entity).is_some_and(|prior| prior.spin() != 0.0) {
            changes.push(set(entity, PriorRotation::default()));
        }
    }
    // The moves come last, where the history merges them with those of the next frame.
    changes.extend(poses.into_iter().map(|(entity, pose)| set(entity, pose)));
    changes
}
