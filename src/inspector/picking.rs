//! Finds what is under the pointer, or in a box.

use bevy::{
    ecs::{entity::EntityHashSet, system::SystemParam},
    prelude::*,
};

use super::Inspector;
use crate::{
    bridge::{frame_of, position_of},
    components::{Tracked, ends_of},
    overlays::{
        figure::{Form, HasFigure, LinkFigure},
        shapes::{InPhysics, Shapes, body_of},
    },
    prelude::*,
};

/// An entity, and the cell if it has a tile map.
pub(super) type Pick = (Entity, Option<IVec2>);

#[derive(SystemParam)]
pub(super) struct Picker<'w, 's> {
    space: SpatialQuery<'w, 's>,
    world: &'w World,
    links: Query<'w, 's, Entity, HasFigure>,
    shapes: Query<'w, 's, Shapes, InPhysics>,
    bodies: Query<'w, 's, (), With<PriorPosition>>,
}

impl Picker<'_, '_> {
    /// The smallest shape at `point`, and failing that the nearest within `reach`.
    pub fn shape_at(&self, point: Vec2, reach: f32, selected: Option<Entity>) -> Option<Pick> {
        let hits = self.space.overlap_shape(Circle::new(reach), point, &SpatialFilter::default().with_sensors());
        let colliders = hits.iter().map(|hit| (reach + hit.distance, hit.collider, hit.cell));
        // A body with no collider, or one that is left out for a bad value, is picked by its origin.
        let origins = self.shapes.iter().map(|shapes| (shapes.position().distance(point), shapes.entity, None));
        let ranked = colliders.chain(origins.filter(|&(distance, ..)| distance <= reach)).filter_map(
            |(distance, entity, cell)| Some((distance.max(0.0), self.shapes.get(entity).ok()?.reach(), entity, cell)),
        );
        let best = ranked
            .min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)))
            .map(|(.., entity, cell)| (entity, cell));
        // A selected map stays so when one of its empty cells is clicked, so that the cell can be filled.
        let empty_cell = || {
            let shapes = self.shapes.get(selected?).ok()?;
            let cell = shapes.map?.cell_at(shapes.frame().inverse().transform_point2(point));
            (shapes.map?.get(cell)? == Tile::Empty).then_some((shapes.entity, Some(cell)))
        };
        best.filter(|&(entity, _)| Some(entity) != selected).or_else(empty_cell).or(best)
    }

    /// The bodies and the static colliders that are solid within `reach` of `point`, the smallest first.
    pub fn solids_at(&self, point: Vec2, reach: f32) -> Vec<Entity> {
        let hits: Vec<Hit> = self.space.overlap_shape(Circle::new(reach), point, &default());
        let sized = hits.iter().filter_map(|hit| Some((self.shapes.get(hit.collider).ok()?.reach(), hit.entity)));
        let bare = self.shapes.iter().filter(|it| it.position().distance(point) <= 2.0 * reach && it.reach() == 0.0);
        let mut sized: Vec<(f32, Entity)> = sized.chain(bare.map(|it| (0.0, it.entity))).collect();
        sized.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut seen = EntityHashSet::new();
        sized.into_iter().map(|(_, entity)| entity).filter(|&entity| seen.insert(entity)).collect()
    }

    /// The radius of a circle around its colliders.
    pub fn reach_of(&self, entity: Entity) -> f32 {
        self.shapes.get(entity).map_or(0.0, |shapes| shapes.reach())
    }

    /// The bodies and the fixed ends of links that `area` touches or, if there are none, the static colliders.
    pub fn within(&self, area: Rect) -> Vec<Entity> {
        let shape = Rectangle::from_size(area.size().max(Vec2::splat(f32::EPSILON)));
        let hits = self.space.overlap_shape(shape, area.center(), &SpatialFilter::default().with_sensors());
        let origins =
            self.shapes.iter().filter(|it| area.contains(it.position()) && it.reach() == 0.0).map(|it| it.entity);
        let mut seen = EntityHashSet::new();
        let all = hits.into_iter().map(|hit| hit.entity).chain(origins).filter(|&entity| seen.insert(entity));
        let (bodies, statics): (Vec<Entity>, Vec<Entity>) = all.partition(|&entity| self.bodies.contains(entity));
        if bodies.is_empty() {
            return statics;
        }
        let is_boxed = |&end: &Entity| {
            is_a_bare_anchor(self.world, end) && position_of(self.world, end).is_some_and(|it| area.contains(it))
        };
        let ends = self.links.iter().flat_map(|link| ends_of(self.world.entity(link)));
        bodies.into_iter().chain(ends.filter(is_boxed).filter(|&end| seen.insert(end))).collect()
    }

    /// The nearest link or joint within `reach`. The middle of a bare point hides it.
    pub fn link_at(&self, point: Vec2, reach: f32) -> Option<Pick> {
        if self.shapes.iter().any(|it| it.position().distance(point) < 0.5 * reach && it.reach() == 0.0) {
            return None;
        }
        let distance = |[first, second]: [Vec2; 2]| {
            let along = (point - first).dot(second - first) / first.distance_squared(second).max(f32::MIN_POSITIVE);
            point.distance(first.lerp(second, along.clamp(0.0, 1.0)))
        };
        let to_line = |figure: LinkFigure| {
            figure.path().zip(figure.path().skip(1)).map(|(from, to)| distance([from, to])).fold(f32::MAX, f32::min)
        };
        let near =
            self.figures().map(|(link, figure)| (to_line(figure), link)).filter(|&(distance, _)| distance <= reach);
        near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, link)| (link, None))
    }

    /// A joint whose ring is within `reach`.
    pub fn ring_at(&self, point: Vec2, reach: f32) -> Option<Entity> {
        let is_hit = |(_, figure): &(Entity, LinkFigure)| {
            matches!(figure.form, Form::Joint(joint) if joint.kind.point_locks() > 0)
                && figure.points[1].distance(point) <= reach
        };
        self.figures().find(is_hit).map(|(link, _)| link)
    }

    fn figures(&self) -> impl Iterator<Item = (Entity, LinkFigure)> {
        self.links.iter().filter_map(|link| Some((link, LinkFigure::of(self.world, link, frame_of)?)))
    }
}

/// Whether a link's end is just a fixed point.
pub(super) fn is_a_bare_anchor(world: &World, end: Entity) -> bool {
    world
        .get_entity(end)
        .is_ok_and(|it| !it.contains::<Tracked>() && !it.contains::<Children>() && !it.contains::<Camera>())
}

/// The nearest body at or above `entity`.
pub(super) fn body_above(world: &World, entity: Entity) -> Option<Entity> {
    body_of(entity, |entity| world.get::<PriorPosition>(entity).is_some(), |entity| world.get(entity))
}

/// Each once, in the order of the selection.
pub(super) fn selected_bodies(world: &World, inspector: &Inspector) -> Vec<Entity> {
    let mut seen = EntityHashSet::new();
    inspector
        .selected
        .iter()
        .filter_map(|&entity| body_above(world, entity))
        .filter(|&body| seen.insert(body))
        .collect()
}

impl Inspector {
    /// A click. With `adds`, as with Shift, it toggles the entity and leaves the rest.
    pub(super) fn choose(&mut self, pick: Option<Pick>, adds: bool) {
        let (entity, cell) = pick.unzip();
        let was_selected = entity.is_some_and(|it| self.selected.contains(&it));
        let count = self.selected.len();
        self.selected.retain(|&other| adds && Some(other) != entity);
        self.selected.extend(entity.filter(|_| !(adds && was_selected)));
        if !adds || count == 0 {
            self.selected_cell = cell.flatten();
        }
    }
}
