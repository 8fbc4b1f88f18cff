//! Where entities are, by their `Transform`s. A `GlobalTransform` can be stale, or smoothed.

use bevy::prelude::*;

use super::bodies::{compose, invertible, own_frame, shape_scale};
use crate::{components::PriorPosition, geometry::Frame, hierarchy::ancestors, validation::Fault};

/// Where a body or a static collider is, as the engine would have it.
pub(crate) struct SolidFrames {
    /// That of its children and its picture.
    pub own: Frame,
    /// The scale of its own colliders and anchors.
    pub shape_scale: Vec2,
}

impl SolidFrames {
    /// Those of `part`, which is `root` or below it, from the root's unscaled pose.
    pub fn of_part(&self, world: &World, root: Entity, part: EntityRef) -> Result<Self, Fault> {
        let lineage = [part].into_iter().chain(ancestors(world, part)).take_while(|it| it.id() != root);
        let frame: Frame = compose(Frame { scale: self.own.scale, ..Frame::IDENTITY }, lineage)?;
        Ok(Self { own: frame, shape_scale: shape_scale(world, part, frame.scale) })
    }
}

/// In the world.
pub(crate) fn solid_frames(world: &World, root: EntityRef) -> Result<SolidFrames, Fault> {
    let parent: Frame = compose(Frame::IDENTITY, ancestors(world, root))?;
    let local: Frame = own_frame(&root.get().copied().unwrap_or_default())?;
    let own: Frame = if root.contains::<PriorPosition>() { parent.then_turning(local) } else { parent.then(local) };
    let own: Frame = invertible(own).map_err(|fault| fault.about("its scale in the world"))?;
    Ok(SolidFrames { own, shape_scale: shape_scale(world, root, own.scale) })
}

/// The frame that the entity's `Transform` is given in.
pub(crate) fn parent_frame(world: &World, entity: Entity) -> Option<Frame> {
    compose(Frame::IDENTITY, ancestors(world, world.get_entity(entity).ok()?)).ok()
}

/// The frame of its colliders and anchors.
pub(crate) fn frame_of(world: &World, entity: Entity) -> Option<Frame> {
    let frame: Frame = parent_frame(world, entity)?.then_turning(Frame::of(world.get(entity)?));
    let scale: Vec2 = shape_scale(world, world.entity(entity), frame.scale);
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
