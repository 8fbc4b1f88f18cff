//! The handles that resize colliders, and move their corners.

use std::sync::Arc;

use bevy::{ecs::archetype::ArchetypeEntity, prelude::*};

use super::{
    handle::{CanvasHandle, Look, set},
    placing::put_at,
};
use crate::{
    bridge::frame_of,
    components::{ends_of, is_a_link},
    geometry::Frame,
    inspector::{history::Changes, presence::Deleted, snapping::Snap},
    overlays::{MARKER, Sight},
    prelude::*,
    tuning::{Change, Patch, Target, TunableType, fields_of},
};

/// With more corners than this in view, none has a handle until the view is zoomed in.
const MAX_CORNERS: usize = 200;
const RESIZE: &str = "the new size";

pub(super) fn handles(world: &World, entity: Entity, sight: Sight) -> Vec<CanvasHandle> {
    let Some(frame) = frame_of(world, entity) else { return Vec::new() };
    let mut handles: Vec<CanvasHandle> = Vec::new();
    let scale: f32 = frame.scale.abs().max_element();
    let outwards = |way: Vec2, reach: f32| frame.position + frame.rotor.rotate(way) * reach * scale;
    if let Some(rectangle) = world.get::<BoxCollider>(entity) {
        let sides = (0..9).filter(|&it| it != 4).map(|it| IVec2::new(it % 3 - 1, it / 3 - 1).as_vec2());
        handles.extend(sides.map(|side| box_handle(entity, frame, rectangle.size(), side)));
    }
    if let Some(circle) = world.get::<CircleCollider>(entity) {
        handles.push(CanvasHandle::new(outwards(Vec2::X, circle.radius), Look::Square, RESIZE, move |_, to, snap| {
            Some(vec![set(entity, CircleCollider::new(snap.radius(to.distance(frame.position)) / scale))])
        }));
    }
    if let Some(&CapsuleCollider { radius, length }) = world.get(entity) {
        let within = move |point: Vec2| frame.rotor.inverse().rotate(point - frame.position).abs();
        handles.push(CanvasHandle::new(outwards(Vec2::X, radius), Look::Square, RESIZE, move |_, to, snap| {
            Some(vec![set(entity, CapsuleCollider::new(snap.radius(within(to).x) / scale, length))])
        }));
        handles.push(CanvasHandle::new(
            outwards(Vec2::Y, radius + 0.5 * length),
            Look::Square,
            RESIZE,
            move |_, to, snap| {
                let length: f32 = snap.length(2.0 * (within(to).y - radius * scale)).max(0.0) / scale;
                Some(vec![set(entity, CapsuleCollider::new(radius, length))])
            },
        ));
    }
    if let Some(polygon) = world.get::<PolygonCollider>(entity) {
        let kind = TunableType::of::<PolygonCollider>();
        handles
            .extend(Outline { entity, kind, frame, points: polygon.points().into(), is_closed: true }.handles(sight));
    }
    if let Some(line) = world.get::<PolylineCollider>(entity) {
        let kind = TunableType::of::<PolylineCollider>();
        handles.extend(
            Outline { entity, kind, frame, points: line.points().into(), is_closed: line.is_closed() }.handles(sight),
        );
    }
    handles
}

/// `side` has -1, 0 or 1 for each axis.
fn box_handle(entity: Entity, frame: Frame, size: Vec2, side: Vec2) -> CanvasHandle {
    CanvasHandle::new(frame.point(0.5 * side * size), Look::Square, RESIZE, move |world, to, snap| {
        // The far side stays, unless moving the origin would take a joint or a child along.
        let keeps_its_origin: bool = world.get::<Children>(entity).is_some() || is_linked(world, entity);
        let reach: Vec2 = frame.local_point(to) * side;
        let wanted: Vec2 = if keeps_its_origin { 2.0 * reach } else { reach + 0.5 * size };
        let snapped: Vec2 = (wanted * frame.scale.abs()).map(|it| snap.size(it)) / frame.scale.abs();
        let new = Vec2::select(side.cmpeq(Vec2::ZERO), size, snapped);
        let mut changes: Changes = vec![set(entity, BoxCollider::new(new.x, new.y))];
        if !keeps_its_origin {
            changes.push(set(entity, put_at(world, entity, frame.point(0.5 * side * (new - size)))?));
        }
        Some(changes)
    })
}

fn is_linked(world: &World, entity: Entity) -> bool {
    let holds_it = |link: &ArchetypeEntity| ends_of(world.entity(link.id())).contains(&entity);
    let of_links =
        world.archetypes().iter().filter(|it| it.entities().first().is_some_and(|it| is_a_link(world.entity(it.id()))));
    of_links.flat_map(|it| it.entities()).filter(|it| world.get::<Deleted>(it.id()).is_none()).any(holds_it)
}

#[derive(Clone)]
struct Outline {
    entity: Entity,
    kind: TunableType,
    frame: Frame,
    points: Arc<[Vec2]>,
    is_closed: bool,
}

impl Outline {
    /// One on each corner, and one that adds a corner in the middle of each side.
    fn handles(&self, Sight { region, pixel }: Sight) -> Vec<CanvasHandle> {
        let count: usize = self.points.len();
        let place = |index: usize| self.frame.point(self.points[index % count]);
        let corners: Vec<usize> = (0..count).filter(|&index| region.contains(place(index))).collect();
        let mut handles: Vec<CanvasHandle> = Vec::new();
        for &index in corners.iter().take_while(|_| corners.len() <= MAX_CORNERS) {
            handles.push(self.handle(place(index), Look::Square, index..index + 1));
            if (self.is_closed || index + 1 < count) && place(index).distance(place(index + 1)) > 6.0 * MARKER * pixel {
                handles.push(self.handle(place(index).midpoint(place(index + 1)), Look::Dot, index + 1..index + 1));
            }
        }
        handles
    }

    /// It puts one point in place of those that are `replaced`. Dropped on a neighbour, it puts none.
    fn handle(&self, at: Vec2, look: Look, replaced: core::ops::Range<usize>) -> CanvasHandle {
        let Self { entity, kind, frame, points, is_closed } = self.clone();
        CanvasHandle::new(at, look, "the edit to the outline", move |_, to, snap: Snap| {
            let wrapped = |index: usize| points.get(if is_closed { index % points.len() } else { index });
            let before: usize =
                replaced.start.checked_sub(1).unwrap_or(if is_closed { points.len() - 1 } else { usize::MAX });
            let mut neighbors = [before, replaced.end].into_iter().filter_map(wrapped);
            let merges: bool = neighbors.any(|&it| frame.point(it).distance(to) < MARKER * snap.pixel);
            let mut new: Vec<Vec2> = points.to_vec();
            new.splice(replaced.clone(), (!merges).then(|| frame.local_point(snap.point(to))));
            let field = fields_of(kind.info)?.into_iter().find(|field| field.name == "points")?;
            Some(vec![(
                Target::Entity(entity),
                kind.clone(),
                Change::Edit(Patch::Fields(vec![(field, Patch::whole(new))])),
            )])
        })
    }
}
