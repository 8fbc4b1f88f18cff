//! Finds what lies along a path or near a shape.

use bevy::math::Vec2;

use crate::{
    engine::{
        Engine,
        body::{Body, Dropping},
        broad_phase::Wanted,
        collider::{ColliderId, ColliderLabel, Placed},
        contact::{ContactReport, Platform, may_stop},
        time_step::FARTHEST,
    },
    geometry::{
        self, Aabb, Nearest, Turned,
        math::{blur, min},
    },
};

/// Where a query meets a collider.
#[derive(Clone, Copy, Debug)]
pub(crate) struct QueryHit {
    /// On the collider's outline.
    pub point: Vec2,
    /// Out of the collider.
    pub normal: Vec2,
    pub distance: f32,
}

impl QueryHit {
    /// For a ray with an origin and a direction.
    #[inline]
    pub fn of_ray(other: &Placed, [origin, direction]: [Vec2; 2], limit: f32) -> Option<Self> {
        let slack = blur(origin.abs() + other.center.abs());
        let (distance, normal) = geometry::cast_ray(other.turned(), origin - other.center, direction, slack)?;
        let is_hit: bool =
            distance <= limit && other.up.is_none_or(|up| distance > 0.0 && geometry::faces_up(normal, up));
        is_hit.then(|| Self { point: origin + direction * distance, normal, distance })
    }

    /// `near` is from the collider to a shape at `center`.
    fn of(near: Nearest, center: Vec2, distance: f32) -> Self {
        Self { point: center + near.on_second - near.normal * near.distance, normal: near.normal, distance }
    }
}

/// A `direction` is a unit vector. A cast's `found` can lower `limit`, and is called in no fixed order.
impl Engine {
    #[inline]
    pub fn cast_ray(
        &self,
        wanted: Wanted,
        ray: [Vec2; 2],
        limit: &mut f32,
        mut found: impl FnMut(&Placed, QueryHit, &mut f32),
    ) {
        let [origin, direction] = ray;
        let bounds = Aabb::around(origin, Vec2::splat(blur(origin)));
        self.view().visit_all(wanted, bounds, direction, limit, |other, limit| {
            if let Some(hit) = QueryHit::of_ray(&other, ray, *limit) {
                found(&other, hit, limit);
            }
        });
    }

    /// A path that would go no deeper than `graze` into a collider misses it.
    pub fn cast_shape(
        &self,
        (shape, center): (Turned, Vec2),
        direction: Vec2,
        graze: f32,
        limit: &mut f32,
        mut found: impl FnMut(&Placed, QueryHit, &mut f32),
    ) {
        let bounds = shape.0.bounds(shape.1).shifted(center).grown(graze);
        self.view().visit_all(Wanted::All, bounds, direction, limit, |other, limit| {
            let offset = center - other.center;
            if let Some((distance, near)) =
                geometry::cast_shape(other.turned(), shape, (offset, direction), *limit, graze)
                && other.up.is_none_or(|up| near.distance > -graze && geometry::faces_up(near.normal, up))
            {
                found(&other, QueryHit::of(near, center + direction * distance, distance), limit);
            }
        });
    }

    /// Finds the colliders whose outlines are within `distance` of the shape's, or overlap it.
    pub fn around(
        &self,
        (shape, center): (Turned, Vec2),
        distance: f32,
        wanted: impl Fn(&Placed) -> bool,
        mut found: impl FnMut(&Placed, QueryHit),
    ) {
        let region = shape.0.bounds(shape.1).shifted(center).grown(min(distance, FARTHEST) + blur(center));
        self.view().visit_region(Wanted::All, region, |other| {
            if wanted(&other) {
                let near = geometry::nearest(other.turned(), shape, center - other.center);
                if near.distance <= distance {
                    found(&other, QueryHit::of(near, center, near.distance));
                }
            }
        });
    }

    /// Visits the padded bounds of the colliders in `region`.
    #[cfg(feature = "overlays")]
    pub fn visit_bounds(&self, region: Aabb, mut visit: impl FnMut(Aabb)) {
        let mut visit_id = |id: ColliderId| visit(self.colliders[id].proxy.bounds);
        self.broad_phase.moving.visit(self.level(), region, |index| visit_id(ColliderId::moving(index)));
        self.broad_phase.statics.visit(self.level(), region, |index| visit_id(ColliderId::fixed(index)));
    }

    /// Like [`Self::around`] for a collider and those of other bodies. The report goes from `id`.
    pub fn near(
        &self,
        id: ColliderId,
        distance: f32,
        wanted: impl Fn(&ColliderLabel) -> bool,
        mut found: impl FnMut([ColliderLabel; 2], ContactReport),
    ) {
        let own = self.view().placed(id);
        let wanted = |other: &Placed| other.label.body != own.label.body && wanted(&other.label);
        self.around((own.turned(), own.center), distance, wanted, |other, QueryHit { point, normal, distance }| {
            found(
                [own.label, other.label],
                ContactReport { point, normal: -normal, distance, ..ContactReport::default() },
            );
        });
    }

    /// Whether `other` can stop `id`, going by all but the direction.
    pub fn is_solid_to(&self, id: ColliderId, other: &Placed, units_per_meter: f32) -> bool {
        let rider: Placed = self.placed(id);
        let body: &Body = &self.bodies[rider.spec.body];
        let is_under = |up: Vec2| {
            let pieces = self.colliders.of_body(rider.spec.body).iter().map(|&id| self.placed(id));
            Platform { shape: other.turned(), normal: up, up }.is_under(
                (rider.turned(), rider.center - other.center),
                pieces
                    .filter(|piece| !piece.spec.roles.sensor)
                    .map(|piece| (piece.turned(), piece.center - other.center)),
                body.dropping(),
                units_per_meter,
            )
        };
        // For one piece that is not dropping, the cast itself tells whether it comes from above, wherever it starts.
        let up: Option<Vec2> = other.up.filter(|_| body.is_compound || body.dropping() != Dropping::No);
        !rider.spec.roles.sensor
            && rider.label.body != other.label.body
            && may_stop(rider.spec, other, Some(&self.links), &self.disabled_contacts)
            && up.is_none_or(is_under)
    }
}
