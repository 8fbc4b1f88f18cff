//! Creates a pair's contact from the manifold of its shapes, and keeps it up to date.

use bevy::math::Vec2;

use super::{
    rocking::{ROCKING_DRIFT_SHARE, rocking_levers},
    turning::{self, TurnForecast},
};
use crate::{
    engine::{
        collider::{Collider, ColliderId},
        contact::{
            filter::ContactFilter,
            pair::{ContactPair, ContactPoint},
        },
        time_step::{DEEP_OVERLAP, Step},
    },
    geometry::{
        self, Approach, Manifold, ManifoldPoint,
        math::{clamp, max, min},
    },
};

/// Last step's impulses are no guide once the normal has turned past this cosine.
pub(super) const SAME_NORMAL: f32 = 0.7;

/// A contact is worked out again once its shapes have moved this far against each other: in metres,
/// or as a share of the smaller one's min extent.
pub(super) const MAX_DRIFT: f32 = 0.005;
pub(super) const MAX_DRIFT_SHARE: f32 = 0.01;

/// Shapes rush at each other if they close by this many of the smaller one's min extents in a step.
pub(crate) const FAST_APPROACH: f32 = 2.0;

/// The clearance of shapes that pass through each other. Whatever ends that has their pair looked at again.
pub(super) const IGNORED: f32 = f32::MAX;

impl ContactPair {
    /// Creates, renews or drops the contact, for the poses and intended moves of this step.
    pub fn update(&mut self, filter: &ContactFilter) {
        let colliders = filter.view.colliders;
        let step = filter.step;
        let (first, second) = (&colliders[self.colliders[0]], &colliders[self.colliders[1]]);
        self.disturbed = first.displaced | second.displaced;
        self.hooked = false;
        self.is_fast = false;
        if self.parted | !first.proxy.meets(&second.proxy) {
            self.parted = true;
            self.point_count = 0;
            return;
        }
        let mut offset = (second.base - first.base) + (second.offset - first.offset);
        self.rotation_drift += first.rotation_drift + second.rotation_drift;
        if self.is_unchanged(offset, first, second, step) {
            return self.contact.release_overlap(self.point_count);
        }
        // Whatever may change the materials or roles also shows as one of these.
        let has_materials = self.color.is_some()
            & (self.rotation_drift < f32::INFINITY)
            & !(self.disturbed | self.volatile | first.steer.is_some() | second.steer.is_some());
        self.found_at = offset;
        self.rotation_drift = 0.0;
        self.clearance = 0.0;
        if offset == Vec2::ZERO {
            offset = self.scattered_direction() * (0.01 * step.skin());
        }
        let approach = Approach {
            offset,
            motions: [first.motion, second.motion],
            motion_margin: first.motion_margin + second.motion_margin,
            skin: step.skin(),
            seam: step.seam(),
        };
        let sides: [&Collider; 2] = [first, second];
        let forecast_turn: TurnForecast = if approach.motion_margin > approach.skin {
            turning::forecast_turn(sides, filter)
        } else {
            TurnForecast::Straight
        };
        let mut arms: [Vec2; 2] = [first.arm, second.arm];
        let found = match forecast_turn {
            TurnForecast::Straight => self.find_contact(sides, &approach, filter),
            TurnForecast::Impact(manifold, at_impact) if !filter.ignores(second, &first.spec) => {
                arms = at_impact;
                Some((manifold, true))
            }
            _ => None,
        };
        let Some((manifold, is_volatile)) = found else {
            self.point_count = 0;
            self.prevents_sleep = false;
            return;
        };
        self.set_manifold(&manifold, sides, arms, step);
        if !has_materials {
            self.apply_materials(first, second);
        }
        self.volatile |= is_volatile;
        self.is_fast = manifold.normal.dot(first.motion - second.motion)
            > FAST_APPROACH * min(first.min_extent, second.min_extent);
    }

    /// Returns the contact, and whether it depends on more than the two poses.
    #[inline]
    fn find_contact(
        &mut self,
        sides: [&Collider; 2],
        approach: &Approach,
        filter: &ContactFilter,
    ) -> Option<(Manifold, bool)> {
        let [first, second] = sides;
        match geometry::manifold(first.turned(), second.turned(), approach) {
            Err(clearance) => {
                self.clearance = clearance;
                None
            }
            Ok(_) if filter.ignores(second, &first.spec) => {
                self.clearance = IGNORED;
                None
            }
            Ok(found) if approach.motion_margin > approach.skin && spins_clear(&found, sides, filter.step) => None,
            Ok(found) if first.needs_filtering() | second.needs_filtering() => {
                filter.filter_contact(self, sides, found, approach)
            }
            Ok(found) => Some((found, false)),
        }
    }

    /// Whether the contact, with the separations that the solver left it, still holds. That of
    /// two balls is renewed in lanes, with no note of where it was found.
    #[inline]
    fn is_unchanged(&self, offset: Vec2, first: &Collider, second: &Collider, step: &Step) -> bool {
        let drift = (offset - self.found_at).abs() + (second.motion - first.motion).abs();
        let tolerance = min(step.meters(MAX_DRIFT), MAX_DRIFT_SHARE * min(first.min_extent, second.min_extent));
        let tolerance = if self.contact.rocks() { tolerance * ROCKING_DRIFT_SHARE } else { tolerance };
        self.color.is_some()
            & !(self.disturbed | self.volatile | first.steer.is_some() | second.steer.is_some())
            & !(first.is_ball() & second.is_ball())
            & (first.shift == second.shift)
            & (drift.element_sum() + self.rotation_drift < tolerance)
    }

    /// Bodies spawned on one spot spread in all directions, where one normal would line them up.
    #[cold]
    fn scattered_direction(&self) -> Vec2 {
        let [first, second] = self.colliders.map(ColliderId::index);
        let hash = (first.wrapping_mul(0x9E37_79B9) ^ second).wrapping_mul(0x85EB_CA6B);
        geometry::Rotor::from_angle((hash >> 16) as f32).axis()
    }

    #[inline]
    fn set_manifold(&mut self, manifold: &Manifold, [first, second]: [&Collider; 2], arms: [Vec2; 2], step: &Step) {
        let normal = manifold.normal;
        let old = &self.contact;
        let old_count = if normal.dot(old.normal) > SAME_NORMAL { self.point_count } else { 0 };

        let depth = max(-manifold.deepest().separation, 0.0);
        let overlap = if old_count == 0 {
            // A rider comes to each new tile already sunk by its weight, and must not sink again.
            let is_sunk = (first.immovable | second.immovable) & !self.disturbed & (depth < step.meters(DEEP_OVERLAP));
            if is_sunk { 0.0 } else { depth }
        } else if self.disturbed {
            let squeeze = max(-old.gap(old_count), 0.0);
            max(depth - squeeze, 0.0)
        } else {
            clamp(old.overlap - old.normal.dot(second.shift - first.shift), 0.0, depth)
        };

        let first_arm = arms[0] + manifold.offset;
        // A lever that is exactly zero lets the contact be solved more quickly.
        let turns = [!(first.is_round | self.colliders[0].is_static()), !second.is_round];
        let point = |index: usize| {
            let ManifoldPoint { on_second, separation } = manifold.points[index];
            let lever = |side: usize, arm: Vec2| if turns[side] { (arm + on_second).perp_dot(normal) } else { 0.0 };
            ContactPoint {
                levers: [lever(0, first_arm), lever(1, arms[1])],
                separation: separation + overlap,
                impulse: 0.0,
            }
        };
        let mut points = [point(0), point(1)];
        let apart = |new: usize, before: usize| (points[new].levers[1] - old.points[before].levers[1]).abs();
        let impulses = match (old_count, manifold.count) {
            (0, _) => [0.0; 2],
            (1, 2) if apart(1, 0) < apart(0, 0) => [0.0, old.points[0].impulse],
            (2, 1) if apart(0, 1) < apart(0, 0) => [old.points[1].impulse, 0.0],
            (2, 2) => [old.points[0].impulse, old.points[1].impulse],
            _ => [old.points[0].impulse, 0.0],
        };
        [points[0].impulse, points[1].impulse] = impulses;

        let grip = manifold.deepest();
        let on_second = grip.on_second.dot(normal);
        let on_first = on_second - (grip.separation - manifold.lead);
        let contact = &mut self.contact;
        if old_count == 0 {
            contact.friction_impulse = 0.0;
            contact.rolling_impulse = 0.0;
        }
        contact.friction_levers = [first_arm.dot(normal) + on_first, arms[1].dot(normal) + on_second];
        contact.rocking_levers = rocking_levers([first, second], manifold, contact.friction_levers);
        contact.normal = normal;
        contact.overlap = overlap;
        contact.points = points;
        self.point_count = manifold.count as u8;
    }

    /// Gives the contact the colliders' materials and roles.
    #[inline]
    fn apply_materials(&mut self, first: &Collider, second: &Collider) {
        let a = &first.spec;
        let b = &second.spec;
        let contact = &mut self.contact;
        (contact.friction, contact.restitution) = a.material.blended(&b.material);
        contact.surface_speed = a.material.surface_speed + b.material.surface_speed;
        contact.rolling_limit = max(a.material.rolling_resistance, b.material.rolling_resistance)
            * max(a.shape.rolling_radius(), b.shape.rolling_radius());
        let steered = first.steer.is_some() | second.steer.is_some();
        contact.steered_slip =
            contact.normal.perp_dot(second.steer.unwrap_or_default() - first.steer.unwrap_or_default());
        // Walking into a bouncy wall must leave no inertia either.
        if steered & (first.immovable | second.immovable) {
            contact.restitution = 0.0;
        }

        let hooked = a.roles.hooked | b.roles.hooked;
        self.solid = !(a.roles.sensor | b.roles.sensor | (first.immovable & second.immovable));
        self.volatile = steered | hooked;
        self.prevents_sleep = hooked | (self.solid & (contact.surface_speed != 0.0));
        self.touch.wanted = a.roles.announced | b.roles.announced;
        self.hooked = hooked;
    }
}

/// Whether the shapes stay apart however they turn. The solver takes a turn for a straight move, so
/// a fast one would seem to reach beyond the circle that it stays in.
fn spins_clear(manifold: &Manifold, sides: [&Collider; 2], step: &Step) -> bool {
    let advance = |side: usize| {
        let collider = sides[side];
        let ahead = manifold.normal_from(side);
        let now = collider.arm.dot(ahead) + collider.spec.shape.extent(collider.axis, ahead);
        let farthest = collider.arm.length() + collider.spec.shape.outer_radius();
        max(collider.motion.dot(ahead), 0.0) + min(farthest - now, collider.motion_margin)
    };
    manifold.deepest().separation > step.skin() + advance(0) + advance(1)
}
