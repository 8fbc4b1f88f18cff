//! Everything that collides, where its body is now, found by region.

use bevy::math::Vec2;
use fearless_simd::Level;
use smallvec::SmallVec;

use super::{BroadPhase, Wanted, tile_maps::TileMaps};
use crate::{
    engine::{
        body::{Bodies, BodyId, BodyKind},
        collider::{ColliderId, Colliders, Placed},
    },
    geometry::Aabb,
};

/// Each visit covers what `bounds` may cross in `limit` times `motion`, near things first. The
/// visitor can lower the limit.
#[derive(Clone, Copy)]
pub(crate) struct QueryView<'a> {
    pub bodies: &'a Bodies,
    pub colliders: &'a Colliders,
    pub broad_phase: &'a BroadPhase,
    pub tile_maps: &'a TileMaps,
    pub level: Level,
}

impl<'a> QueryView<'a> {
    #[inline]
    pub fn placed(&self, id: ColliderId) -> Placed<'a> {
        let spec = &self.colliders[id].spec;
        let body = &self.bodies[spec.body];
        let body_axis = body.rotor.axis();
        let axis = body_axis.rotate(spec.axis);
        let center = body.position + body_axis.rotate(spec.position);
        let up = spec.up.map(|up| axis.rotate(up));
        Placed { spec, label: spec.label, shape: &spec.shape, center, axis, up }
    }

    pub fn is_immovable(&self, body: BodyId) -> bool {
        body == BodyId::WORLD || self.bodies[body].kind() == BodyKind::Kinematic
    }

    #[inline]
    pub fn visit_statics(
        &self,
        bounds: Aabb,
        motion: Vec2,
        limit: &mut f32,
        mut visit: impl FnMut(Placed<'a>, &mut f32),
    ) {
        self.broad_phase.statics.cast(self.level, Wanted::All, bounds, motion, limit, |index, limit| {
            if let Some(id) = self.unlent(index) {
                visit(self.placed(id), limit);
            }
        });
        self.tile_maps.cast(self.level, bounds, motion, limit, |_, _, cell, limit| visit(cell, limit));
    }

    #[inline]
    pub fn visit_all(
        &self,
        wanted: Wanted,
        bounds: Aabb,
        motion: Vec2,
        limit: &mut f32,
        mut visit: impl FnMut(Placed<'a>, &mut f32),
    ) {
        self.broad_phase.moving.cast(self.level, wanted, bounds, motion, limit, |index, limit| {
            visit(self.placed(ColliderId::moving(index)), limit);
        });
        self.visit_statics(bounds, motion, limit, visit);
    }

    pub fn visit_region(&self, wanted: Wanted, region: Aabb, visit: impl FnMut(Placed<'a>)) {
        self.visit_regions(wanted, region, region, visit);
    }

    /// Looks for moving colliders in `wider`, and for static ones in `region`.
    #[inline]
    pub fn visit_regions(&self, wanted: Wanted, wider: Aabb, region: Aabb, mut visit: impl FnMut(Placed<'a>)) {
        let mut ids: SmallVec<[ColliderId; 16]> = SmallVec::new();
        self.broad_phase.moving.visit_among(self.level, wanted, wider, |index| ids.push(ColliderId::moving(index)));
        self.broad_phase.statics.visit(self.level, region, |index| ids.extend(self.unlent(index)));
        for id in ids {
            visit(self.placed(id));
        }
        self.tile_maps.cast(self.level, region, Vec2::ZERO, &mut 1.0, |_, _, cell, _| visit(cell));
    }

    /// False only if no static collider or cell is in `region`.
    #[inline]
    pub fn may_have_statics(&self, region: Aabb) -> bool {
        let mut found = self.tile_maps.count() > 0;
        if !found {
            self.broad_phase.statics.visit(self.level, region, |_| found = true);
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
