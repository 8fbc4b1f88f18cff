//! How far entities reach.

use core::any::Any;

use bevy::prelude::*;

use crate::{
    bridge::frame_of,
    components::{ShapeComponent, for_each_component},
    geometry::Frame,
    hierarchy::with_descendants,
    prelude::*,
};

/// In its entity's frame. `None` if it is no collider.
pub(super) fn of_collider(component: &dyn Any) -> Option<Rect> {
    let centered = |size: Vec2| Rect::from_center_size(Vec2::ZERO, size.abs());
    for_each_component!(shapes, S => if let Some(shape) = component.downcast_ref::<S>() {
        return Some(shape.figure().bounds());
    });
    component.downcast_ref::<TileCollider>().map(|map| centered(map.size().as_vec2() * map.cell_size))
}

/// Of its own colliders, in its own frame. With none, it is just the origin.
pub(super) fn own(world: &World, entity: Entity) -> Rect {
    let mut all: Option<Rect> = None;
    for_each_component!(colliders, C => if let Some(one) = world.get::<C>(entity).and_then(|it| of_collider(it)) {
        all = Some(all.map_or(one, |all| all.union(one)));
    });
    all.unwrap_or_default()
}

/// The bounds of `area` in the frame that `frame` is given in.
pub(super) fn placed(area: Rect, frame: Frame) -> Rect {
    let corners: [Vec2; 4] = [area.min, area.max, area.min.with_x(area.max.x), area.max.with_x(area.min.x)];
    corners.into_iter().fold(Rect::EMPTY, |bounds, corner| bounds.union_point(frame.point(corner)))
}

/// Of the entities and their descendants, in the world.
pub(super) fn of_entities(world: &World, entities: &[Entity]) -> Option<Rect> {
    let each = |entity: Entity| Some(placed(own(world, entity), frame_of(world, entity)?));
    with_descendants(world, entities.to_vec()).into_iter().filter_map(each).reduce(|a, b| a.union(b))
}
