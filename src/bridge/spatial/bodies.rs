//! Queries that start from an entity's own colliders.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{QueryShape, SpatialQuery};
use crate::{
    bridge::{shapes::Piece, sides::Side},
    engine::Placed,
    geometry::math::min,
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
        let body_now = self.simulation.engine.body(self.simulation.body_of(body)?);
        let piece = |Placed { label, shape, axis, spec, .. }: Placed| Piece {
            id: label.order.piece,
            shape: shape.clone(),
            center: body_now.rotor.rotate(spec.position),
            axis,
        };
        Some((QueryShape::of_pieces(self.solids_of(body).map(piece).collect()), body_now.position))
    }

    /// The bodies whose solid colliders overlap `entity`'s own, oldest first. A body with none of its own is
    /// taken as all of its parts. It goes by their layers and
    /// [`IgnoreCollisions`](crate::IgnoreCollisions). A round outline is taken for a polygon of 32 sides.
    pub fn bodies_within(&self, entity: Entity) -> Vec<BodyWithin> {
        let (engine, mut inroads) = (&self.simulation.engine, Vec::new());
        if let Some(record) = self.simulation.records.get(entity).filter(|_| self.alive.contains(entity)) {
            record.colliders.iter().for_each(|&(_, id)| engine.inroads_into(id, &mut inroads));
            if record.colliders.is_empty() {
                self.simulation.colliders_of(entity).for_each(|id| engine.inroads_into(id, &mut inroads));
            }
            record.map.iter().for_each(|map| engine.inroads_into_map(map.id, &mut inroads));
        }
        inroads.sort_unstable_by_key(|inroad| inroad.labels.map(|label| label.order));
        let (mut overlaps, mut places) = (Vec::new(), EntityHashMap::new());
        for inroad in inroads.into_iter().filter(|inroad| self.is_alive(inroad.labels[0].into())) {
            let entity = Side::from(inroad.labels[0]).body;
            let place: usize = *places.entry(entity).or_insert_with(|| {
                overlaps.push(BodyWithin { entity, area: 0.0, share: 0.0, center: inroad.centroid });
                overlaps.len() - 1
            });
            let BodyWithin { area, center, .. } = &mut overlaps[place];
            *area += inroad.area;
            if *area > 0.0 {
                *center += (inroad.centroid - *center) * (inroad.area / *area);
            }
        }
        for BodyWithin { entity, area, share, .. } in &mut overlaps {
            let whole: f32 = self.solids_of(*entity).map(|solid| solid.shape.area()).sum();
            *share = if whole > 0.0 { min(*area / whole, 1.0) } else { 1.0 };
        }
        overlaps
    }

    fn solids_of(&self, body: Entity) -> impl Iterator<Item = Placed<'_>> {
        self.simulation
            .colliders_of(body)
            .map(|id| self.simulation.engine.placed(id))
            .filter(|it| !it.spec.roles.sensor)
    }
}
