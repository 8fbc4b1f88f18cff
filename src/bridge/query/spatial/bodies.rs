//! Queries that start from an entity's own colliders.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{SpatialQuery, shape::QueryShape};
use crate::{
    bridge::read::layer_filter,
    components::{CollisionLayers, Piece},
    engine::{BodyId, ColliderSpec, LayerFilter, Placed},
    geometry::{Aabb, math::min},
};

/// The part of a body that lies within a collider. See [`SpatialQuery::bodies_within`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyWithin {
    /// The body.
    pub entity: Entity,
    /// In units².
    pub area: f32,
    /// The share of the body's solid area that this is, from 0 to 1.
    pub share: f32,
    /// The centroid, in the world.
    pub center: Vec2,
}

impl SpatialQuery<'_, '_> {
    /// All of a body's solid colliders as one shape, scaled and turned as they are, and the body's position in the
    /// world. Cast it with [`SpatialFilter::solid_to`](crate::SpatialFilter::solid_to) to see where the body can go.
    pub fn shape_of(&self, body: Entity) -> Option<(QueryShape, Vec2)> {
        let body_now = self.store.engine.body(self.store.body_of(body)?);
        let piece = |Placed { shape, axis, spec, .. }: Placed| Piece {
            index: 0,
            shape: shape.clone(),
            center: body_now.rotor.rotate(spec.position),
            axis,
        };
        Some((QueryShape::of_pieces(self.solids_of(body).map(piece).collect()), body_now.position))
    }

    /// The bodies whose solid colliders overlap `entity`'s own, oldest first. A body with none of its own is
    /// taken as all of its parts. It goes by their layers and
    /// [`IgnoreCollisions`](crate::IgnoreCollisions). A round outline is taken for a polygon of 32 sides.
    ///
    /// The [bare points](Self::is_a_bare_point) within it come last. They have no area, and count as on the default layers.
    pub fn bodies_within(&self, entity: Entity) -> Vec<BodyWithin> {
        let engine = &self.store.engine;
        let mut overlap_areas = Vec::new();
        if let Some(record) = self.store.records.get(entity).filter(|_| self.alive.contains(entity)) {
            for &(_, id) in record.colliders.iter() {
                engine.overlap_areas_in(id, &mut overlap_areas);
            }
            if record.colliders.is_empty() {
                for id in self.store.colliders_of(entity) {
                    engine.overlap_areas_in(id, &mut overlap_areas);
                }
            }
            for map in record.map.iter() {
                engine.overlap_areas_in_map(map.id, &mut overlap_areas);
            }
        }
        overlap_areas.sort_by_cached_key(|overlap_area| overlap_area.labels.map(|label| label.order));
        let mut overlaps = Vec::with_capacity(overlap_areas.len());
        let mut places = EntityHashMap::with_capacity(overlap_areas.len());
        for overlap_area in overlap_areas.into_iter().filter(|overlap_area| self.is_alive(overlap_area.labels[0])) {
            let entity = overlap_area.labels[0].body;
            let place: usize = *places.entry(entity).or_insert_with(|| {
                overlaps.push(BodyWithin { entity, area: 0.0, share: 0.0, center: overlap_area.centroid });
                overlaps.len() - 1
            });
            let BodyWithin { area, center, .. } = &mut overlaps[place];
            *area += overlap_area.area;
            if *area > 0.0 {
                *center += (overlap_area.centroid - *center) * (overlap_area.area / *area);
            }
        }
        for BodyWithin { entity, area, share, .. } in &mut overlaps {
            let whole: f32 = self.solids_of(*entity).map(|solid| solid.shape.area()).sum();
            *share = if whole > 0.0 { min(*area / whole, 1.0) } else { 1.0 };
        }
        let points = self.bare_points_within(entity).into_iter();
        overlaps.extend(points.map(|(entity, center)| BodyWithin { entity, area: 0.0, share: 1.0, center }));
        overlaps
    }

    /// Whether `entity` is a movable body that links hold, and that has no solid collider: a point of a cloth, or of a
    /// rope with no thickness. No cast or overlap finds those, but fields and explosions do.
    pub fn is_a_bare_point(&self, entity: Entity) -> bool {
        self.store.body_of(entity).is_some_and(|id| self.store.engine.is_a_bare_point(id))
    }

    /// The [bare points](Self::is_a_bare_point) within `radius` of `center`, oldest first, and where they are.
    pub fn bare_points_near(&self, center: Vec2, radius: f32) -> Vec<(Entity, Vec2)> {
        let points = self.store.engine.bare_points(Aabb::around(center, Vec2::splat(radius)));
        self.oldest_first(points.filter(|(_, point)| point.distance(center) <= radius).collect())
    }

    fn bare_points_within(&self, entity: Entity) -> Vec<(Entity, Vec2)> {
        let store = &self.store;
        let mut points = Vec::new();
        let Some(record) = store.records.get(entity).filter(|_| self.alive.contains(entity)) else {
            return Vec::new();
        };
        let layers: LayerFilter = layer_filter(CollisionLayers::default());
        let mut add = |id: BodyId, point: Vec2, host: &ColliderSpec| {
            let is_ignored = |entity: Entity| {
                host.label.body == entity || host.ignored.as_ref().is_some_and(|it| it.contains(&entity))
            };
            if host.filter.meets(layers) && store.bodies.entity(id).is_some_and(|entity| !is_ignored(entity)) {
                points.push((id, point));
            }
        };
        let of_its_parts = store.colliders_of(entity).take_while(|_| record.colliders.is_empty());
        for id in record.colliders.iter().map(|&(_, id)| id).chain(of_its_parts) {
            store.engine.bare_points_in(id, &mut add);
        }
        for map in record.map.iter() {
            store.engine.bare_points_in_map(map.id, &mut add);
        }
        self.oldest_first(points)
    }

    fn oldest_first(&self, points: Vec<(BodyId, Vec2)>) -> Vec<(Entity, Vec2)> {
        let keyed = |(id, point): (BodyId, Vec2)| {
            let entity: Entity = self.store.bodies.entity(id).filter(|&it| self.alive.contains(it))?;
            Some((self.store.records.get(entity)?.key, entity, point))
        };
        let mut points: Vec<(u64, Entity, Vec2)> = points.into_iter().filter_map(keyed).collect();
        points.sort_unstable_by_key(|&(key, ..)| key);
        points.dedup_by_key(|&mut (key, ..)| key);
        points.into_iter().map(|(_, entity, point)| (entity, point)).collect()
    }

    fn solids_of(&self, body: Entity) -> impl Iterator<Item = Placed<'_>> {
        self.store.colliders_of(body).map(|id| self.store.engine.placed(id)).filter(|it| !it.spec.roles.sensor)
    }
}
