//! Where entities are, by their `Transform`s. A `GlobalTransform` can be stale, or smoothed.

use bevy::prelude::*;

use super::bodies::compose;
use crate::{geometry::Frame, hierarchy::ancestors};

/// The frame that the entity's `Transform` is given in.
pub(crate) fn parent_frame(world: &World, entity: Entity) -> Option<Frame> {
    compose(Frame::IDENTITY, ancestors(world, world.get_entity(entity).ok()?)).ok()
}

/// The frame of its colliders and anchors.
#[cfg(feature = "overlays")]
pub(crate) fn frame_of(world: &World, entity: Entity) -> Option<Frame> {
    let frame: Frame = parent_frame(world, entity)?.then_turning(Frame::of(world.get(entity)?));
    let scale: Vec2 = super::bodies::shape_scale(world, world.entity(entity), frame.scale);
    (frame.position.is_finite() && scale.is_finite()).then_some(Frame { scale, ..frame })
}

#[cfg(feature = "presets")]
pub(crate) fn position_of(world: &World, entity: Entity) -> Option<Vec2> {
    let position: Vec2 = parent_frame(world, entity)?.point(world.get::<Transform>(entity)?.translation.xy());
    position.is_finite().then_some(position)
}

/// The translation that would put `entity` at `position` in the world.
#[cfg(feature = "inspector")]
pub(crate) fn local_point(world: &World, entity: Entity, position: Vec2) -> Option<Vec2> {
    Some(parent_frame(world, entity)?.local_point(position)).filter(|point| point.is_finite())
}
