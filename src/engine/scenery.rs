//! Everything that collides, where its body is now, found by region.

use bevy::math::Vec2;
use smallvec::SmallVec;

use super::{
    Engine,
    bodies::{Bodies, BodyId},
    body::Kind,
    broad_phase::BroadPhase,
    collider::{ColliderId, Colliders},
    label::Label,
    shared::Team,
    spec::ColliderSpec,
    tile_maps::TileMaps,
};
use crate::geometry::{Aabb, Shape, Turned};

/// A collider, or one cell of a tile map, in the world.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    /// For a cell, it is the map's.
    pub spec: &'a ColliderSpec,
    pub label: Label,
    pub shape: &'a Shape,
    pub center: Vec2,
    pub axis: Vec2,
    /// Its solid side, if it is one-way.
    pub up: Option<Vec2>,
}

impl<'a> Placed<'a> {
    #[inline]
    pub fn turned(&self) -> Turned<'a> {
        (self.shape, self.axis)
    }

    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.shape.bounds(self.axis).shifted(self.center)
    }
}

/// Each visit covers what `bounds` may cross in `limit` times `motion`, near things first. The
/// visitor can lower the limit.
#[derive(Clone, Copy)]
pub(super) struct Scenery<'a> {
    pub bodies: &'a Bodies,
    pub colliders: &'a Colliders,
    pub broad_phase: &'a BroadPhase,
    pub tile_maps: &'a TileMaps,
}

impl<'a> Scenery<'a> {
    #[inline]
    pub fn placed(&self, id: ColliderId) -> Placed<'a> {
        let spec = &self.colliders[id].spec;
        let body = &self.bodies[spec.body];
        let body_axis = body.rotor.axis();
        let axis = body_axis.rotate(spec.axis);
        let (center, up) = (body.position + body_axis.rotate(spec.position), spec.up.map(|up| axis.rotate(up)));
        Placed { spec, label: spec.label, shape: &spec.shape, center, axis, up }
    }

    pub fn is_immovable(&self, body: BodyId) -> bool {
        body == BodyId::WORLD || self.bodies[body].kind() == Kind::Kinematic
    }

    #[inline]
    pub fn visit_statics(
        &self,
        bounds: Aabb,
        motion: Vec2,
        limit: &mut f32,
        mut visit: impl FnMut(Placed<'a>, &mut f32),
    ) {
        self.broad_phase.statics.cast(bounds, motion, limit, |index, limit| {
            if let Some(id) = self.unlent(index) {
                visit(self.placed(id), limit);
            }
        });
        self.tile_maps.cast(bounds, motion, limit, |_, _, cell, limit| visit(cell, limit));
    }

    #[inline]
    pub fn visit_all(&self, bounds: Aabb, motion: Vec2, limit: &mut f32, mut visit: impl FnMut(Placed<'a>, &mut f32)) {
        self.broad_phase.moving.cast(bounds, motion, limit, |index, limit| {
            visit(self.placed(ColliderId::moving(index)), limit);
        });
        self.visit_statics(bounds, motion, limit, visit);
    }

    pub fn visit_region(&self, region: Aabb, mut visit: impl FnMut(Placed<'a>)) {
        let mut ids: SmallVec<[ColliderId; 16]> = SmallVec::new();
        self.broad_phase.moving.visit(region, |index| ids.push(ColliderId::moving(index)));
        self.broad_phase.statics.visit(region, |index| ids.extend(self.unlent(index)));
        ids.into_iter().for_each(|id| visit(self.placed(id)));
        self.tile_maps.cast(region, Vec2::ZERO, &mut 1.0, |_, _, cell, _| visit(cell));
    }

    /// False only if no static collider or cell is in `region`.
    #[inline]
    pub fn may_have_statics(&self, region: Aabb) -> bool {
        let mut found = self.tile_maps.count() > 0;
        if !found {
            self.broad_phase.statics.visit(region, |_| found = true);
        }
        found
    }

    /// The cells that maps have lent are visited with the rest of their cells.
    #[inline]
    fn unlent(&self, index: u32) -> Option<ColliderId> {
        let id = ColliderId::fixed(index);
        self.colliders[id].spec.label.order.piece.as_cell().is_none().then_some(id)
    }
}

impl Engine {
    pub(super) fn scenery(&self) -> Scenery<'_> {
        let Self { bodies, colliders, broad_phase, tile_maps, .. } = self;
        Scenery { bodies, colliders, broad_phase, tile_maps }
    }

    pub fn refresh_index(&mut self) {
        self.broad_phase.refresh(&Team::ALONE);
        self.tile_maps.refresh();
    }

    /// Makes queries find `body` where it has been moved to. [`Self::refresh_index`] must follow.
    pub fn index_body(&mut self, body: BodyId) {
        for place in 0..self.colliders.of_body(body).len() {
            self.index_collider(self.colliders.of_body(body)[place]);
        }
    }

    /// A tree's bounds must also hold the scope, which lasts until the next step renews it.
    pub(super) fn index_collider(&mut self, id: ColliderId) {
        let collider = &self.colliders[id];
        if let Some(bounds) =
            collider.outgrown(&self.bodies[collider.spec.body]).filter(|_| !self.colliders.is_retired(id))
        {
            self.broad_phase.index_of(id).set(id.index(), bounds);
        }
    }
}
