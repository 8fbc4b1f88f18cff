//! Finds the colliders near a given one, as the last step left them.

use bevy::math::Vec2;

use super::{ColliderId, Engine, Label, Report};
use crate::geometry::{self, Aabb, Shape, math::min};

/// Beyond every collider. An infinite region would overlap the trees' empty lanes too.
const FARTHEST: f32 = 1e18;

impl Engine {
    /// Calls `found` with each `wanted` collider of another body whose outline is within `distance`
    /// of `id`'s. The report goes from `id` to that collider.
    pub fn near(
        &self,
        id: ColliderId,
        distance: f32,
        wanted: impl Fn(&Label) -> bool,
        mut found: impl FnMut([Label; 2], Report),
    ) {
        let label = self.colliders[id].spec.label;
        let (center, shape) = self.placed(id);
        let region =
            Aabb::around(center, shape.0.half_bounds(shape.1)).grown(min(distance + self.solver.stray, FARTHEST));
        self.broad_phase.visit(region, |other| {
            let other_label = self.colliders[other].spec.label;
            if other_label.body == label.body || !wanted(&other_label) {
                return;
            }
            let (other_center, other_shape) = self.placed(other);
            let nearest = geometry::nearest(shape, other_shape, other_center - center);
            if nearest.distance <= distance {
                let point = other_center + nearest.on_second;
                found(
                    [label, other_label],
                    Report { point, normal: nearest.normal, distance: nearest.distance, ..Report::default() },
                );
            }
        });
    }

    /// A collider's centre, its shape and its x axis.
    fn placed(&self, id: ColliderId) -> (Vec2, (Shape, Vec2)) {
        let spec = &self.colliders[id].spec;
        let body = &self.bodies[spec.body];
        (body.position + body.rotor.rotate(spec.position), (spec.shape, body.rotor.rotate(spec.axis)))
    }
}
