//! The narrow phase: keeps each pair's contact up to date.

use bevy::math::Vec2;

use super::{
    BodyId, ColliderId, Step,
    collider::{Collider, Colliders},
    contact::{Contact, Point},
    shared::{Harvest, Team},
    touch::Touch,
};
use crate::geometry::{
    self, Approach, Manifold,
    math::{clamp, max, min},
};

/// Last step's impulses are no guide once the normal has turned past this cosine.
const SAME_NORMAL: f32 = 0.7;

/// A contact is worked out again once its shapes have moved this far against each other: in metres,
/// or as a share of the smaller one's inner radius.
const MAX_DRIFT: f32 = 0.002;
const MAX_DRIFT_SHARE: f32 = 0.004;

/// Two colliders whose bounds overlap.
#[derive(Clone, Debug)]
pub(super) struct Pair {
    /// Only the first can be static.
    pub colliders: [ColliderId; 2],
    pub bodies: [BodyId; 2],
    pub contact: Contact,
    /// 0 while the shapes can't touch.
    pub point_count: u8,
    /// Whether the scopes have stopped meeting, which ends the pair.
    pub parted: bool,
    /// Whether the contact pushes. One with a sensor, or with nothing movable, only overlaps.
    pub solid: bool,
    /// Whether a collider was edited before this step.
    pub disturbed: bool,
    /// Whether the contact depends on more than the poses, and so is worked out in every step.
    pub volatile: bool,
    /// Whether it may move its bodies however still they are.
    pub restless: bool,
    /// Whether the solver has it in this step.
    pub seated: bool,
    pub touch: Touch,
    pub color: Option<u8>,
    /// Where the pair is among those of its colour and point count in this step.
    pub seat: u32,
    /// The colliders' offset when the contact was last worked out, and their swing since.
    found_at: Vec2,
    swung: f32,
}

impl Pair {
    pub fn new(ids: [ColliderId; 2], colliders: &Colliders) -> Self {
        Self {
            colliders: ids,
            bodies: ids.map(|id| colliders[id].spec.body),
            contact: Contact::default(),
            point_count: 0,
            parted: false,
            solid: false,
            disturbed: false,
            volatile: false,
            restless: false,
            seated: false,
            touch: Touch::default(),
            color: None,
            seat: 0,
            found_at: Vec2::ZERO,
            swung: 0.0,
        }
    }

    /// Whether the solver is to keep the bodies apart.
    #[inline]
    pub fn pushes(&self) -> bool {
        self.solid & (self.point_count > 0)
    }

    /// Returns whether there is a contact to put up as a question.
    #[inline]
    fn update(&mut self, colliders: &Colliders, step: &Step) -> bool {
        let (first, second) = (&colliders[self.colliders[0]], &colliders[self.colliders[1]]);
        self.disturbed = first.displaced | second.displaced;
        if self.parted | !first.scope.meets(&second.scope) {
            (self.parted, self.point_count) = (true, 0);
            return false;
        }
        let mut offset = (second.base - first.base) + (second.offset - first.offset);
        self.swung += first.swung + second.swung;
        if self.is_unchanged(offset, first, second, step) {
            self.contact.release_overlap(self.point_count);
            return false;
        }
        (self.found_at, self.swung) = (offset, 0.0);
        if offset == Vec2::ZERO {
            offset = self.scattered_direction() * (0.01 * step.skin());
        }
        let approach = Approach {
            offset,
            motions: [first.motion, second.motion],
            slack: first.slack + second.slack,
            skin: step.skin(),
            seam: step.seam(),
        };
        let shapes = [first, second].map(|collider| (collider.spec.shape, collider.axis));
        let Some(manifold) = geometry::manifold(shapes[0], shapes[1], &approach) else {
            (self.point_count, self.restless) = (0, false);
            return false;
        };
        self.shape_contact(&manifold, first, second);
        self.dress_contact(first, second)
    }

    /// Whether the contact, with the separations that the solver left it, still holds.
    #[inline]
    fn is_unchanged(&self, offset: Vec2, first: &Collider, second: &Collider, step: &Step) -> bool {
        let drift = (offset - self.found_at).abs() + (second.motion - first.motion).abs();
        let tolerance = min(
            step.meters(MAX_DRIFT),
            MAX_DRIFT_SHARE * min(first.spec.shape.inner_radius(), second.spec.shape.inner_radius()),
        );
        self.color.is_some()
            & !(self.disturbed | self.volatile | first.steer.is_some() | second.steer.is_some())
            & (first.shift == second.shift)
            & (drift.element_sum() + self.swung < tolerance)
    }

    /// Bodies spawned on one spot spread in all directions, where one normal would line them up.
    #[cold]
    fn scattered_direction(&self) -> Vec2 {
        let [first, second] = self.colliders.map(ColliderId::index);
        let hash = (first.wrapping_mul(0x9E37_79B9) ^ second).wrapping_mul(0x85EB_CA6B);
        geometry::Rotor::from_angle((hash >> 16) as f32).axis()
    }

    #[inline]
    fn shape_contact(&mut self, manifold: &Manifold, first: &Collider, second: &Collider) {
        let normal = manifold.normal;
        let old = &self.contact;
        let old_count = if normal.dot(old.normal) > SAME_NORMAL { self.point_count } else { 0 };

        let last = manifold.count - 1;
        let depth = max(-min(manifold.points[0].separation, manifold.points[last].separation), 0.0);
        let overlap = if old_count == 0 {
            depth
        } else if self.disturbed {
            let squeeze = max(-old.gap(old_count), 0.0);
            max(depth - squeeze, 0.0)
        } else {
            clamp(old.overlap - old.normal.dot(second.shift - first.shift), 0.0, depth)
        };

        let first_arm = first.arm + manifold.offset;
        let mut points = manifold.points.map(|point| Point {
            levers: [first_arm, second.arm].map(|arm| (arm + point.on_second).perp_dot(normal)),
            separation: point.separation + overlap,
            impulse: 0.0,
        });
        let apart = |new: usize, before: usize| (points[new].levers[1] - old.points[before].levers[1]).abs();
        let impulses = match (old_count, manifold.count) {
            (0, _) => [0.0; 2],
            (1, 2) if apart(1, 0) < apart(0, 0) => [0.0, old.points[0].impulse],
            (2, 1) if apart(0, 1) < apart(0, 0) => [old.points[1].impulse, 0.0],
            (2, 2) => [old.points[0].impulse, old.points[1].impulse],
            _ => [old.points[0].impulse, 0.0],
        };
        [points[0].impulse, points[1].impulse] = impulses;

        let grip = manifold.points[usize::from(manifold.points[last].separation < manifold.points[0].separation)];
        let on_second = grip.on_second.dot(normal);
        let on_first = on_second - (grip.separation - manifold.lead);
        let contact = &mut self.contact;
        if old_count == 0 {
            (contact.friction_impulse, contact.rolling_impulse) = (0.0, 0.0);
        }
        contact.friction_levers = [first_arm.dot(normal) + on_first, second.arm.dot(normal) + on_second];
        (contact.normal, contact.overlap, contact.points) = (normal, overlap, points);
        self.point_count = manifold.count as u8;
    }

    /// Gives the contact the colliders' materials and roles, and returns whether it is questioned.
    #[inline]
    fn dress_contact(&mut self, first: &Collider, second: &Collider) -> bool {
        let (a, b, contact) = (&first.spec, &second.spec, &mut self.contact);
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

        let questioned = a.roles.questioned | b.roles.questioned;
        self.solid = !(a.roles.sensor | b.roles.sensor | (first.immovable & second.immovable));
        self.volatile = steered | questioned;
        self.restless = a.roles.fickle | b.roles.fickle | (self.solid & (contact.surface_speed != 0.0));
        self.touch.wanted = a.roles.announced | b.roles.announced;
        questioned
    }
}

/// Returns the indices of the questioned contacts, in order.
pub(super) fn update_contacts(pairs: &mut [Pair], colliders: &Colliders, step: &Step, team: &Team) -> Vec<u32> {
    let questioned = Harvest::default();
    team.for_each(pairs, 128, |first, pairs| {
        let mut found = Vec::new();
        for (index, pair) in (first as u32..).zip(pairs) {
            if pair.update(colliders, step) {
                found.push(index);
            }
        }
        questioned.add(found);
    });
    questioned.sorted_by_key(|&index| index)
}

/// Like `retain`, but it fills gaps from the end, and so moves few pairs.
pub(super) fn swap_remove_if(pairs: &mut Vec<Pair>, mut remove: impl FnMut(&mut Pair) -> bool) {
    let mut index = 0;
    while let Some(pair) = pairs.get_mut(index) {
        if remove(pair) {
            pairs.swap_remove(index);
        } else {
            index += 1;
        }
    }
}
