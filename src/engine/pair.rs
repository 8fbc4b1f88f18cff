//! The narrow phase: each pair's contact, in the form that the solver loads.

use bevy::math::{Vec2, Vec4};

use super::{
    BodyId, ColliderId, Step,
    collider::{Collider, Colliders},
    shared::Team,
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

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Point {
    /// How far a turn of one radian by each body moves the point along the normal.
    pub levers: [f32; 2],
    /// The gap along the normal, not counting the pair's `overlap`.
    pub separation: f32,
    /// What the point pushed with in the last substep.
    pub impulse: f32,
}

impl Point {
    #[inline(always)]
    pub fn row(&self) -> Vec4 {
        Vec4::new(self.levers[0], self.levers[1], self.separation, self.impulse)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Contact {
    pub normal: Vec2,
    pub friction: f32,
    pub restitution: f32,
    /// Like [`Point::levers`], along the surface. The points lie in line, so they share friction.
    pub friction_levers: [f32; 2],
    pub friction_impulse: f32,
    /// The depth that came from a spawn or an edit, and not from motion. The springs of the contact
    /// ignore it, and it is removed without adding velocity.
    pub overlap: f32,
    pub points: [Point; 2],
}

impl Contact {
    #[inline]
    pub fn gap(&self, point_count: u8) -> f32 {
        min(self.points[0].separation, self.points[usize::from(point_count == 2)].separation)
    }

    /// Gives up as much of `overlap` as the shapes have moved apart.
    #[inline]
    fn release_overlap(&mut self, point_count: u8) {
        let released = clamp(self.gap(point_count), 0.0, self.overlap);
        self.overlap -= released;
        self.points.iter_mut().for_each(|point| point.separation -= released);
    }

    #[inline(always)]
    pub fn surface_row(&self) -> Vec4 {
        Vec4::new(self.normal.x, self.normal.y, self.friction, self.restitution)
    }

    #[inline(always)]
    pub fn friction_row(&self) -> Vec4 {
        Vec4::new(self.friction_levers[0], self.friction_levers[1], self.friction_impulse, self.overlap)
    }
}

/// Two colliders whose bounds overlap.
#[derive(Clone, Debug)]
pub(super) struct Pair {
    /// Only the first can be static.
    pub colliders: [ColliderId; 2],
    pub bodies: [BodyId; 2],
    pub contact: Contact,
    /// 0 while the shapes can't touch.
    pub point_count: u8,
    /// Whether the bounds have stopped overlapping, which ends the pair.
    pub parted: bool,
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
            color: None,
            seat: 0,
            found_at: Vec2::ZERO,
            swung: 0.0,
        }
    }

    #[inline]
    fn update(&mut self, colliders: &Colliders, step: &Step) {
        let (first, second) = (&colliders[self.colliders[0]], &colliders[self.colliders[1]]);
        if !first.bounds.overlaps(second.bounds) {
            (self.parted, self.point_count) = (true, 0);
            return;
        }
        let mut offset = (second.base - first.base) + (second.offset - first.offset);
        self.swung += first.swung + second.swung;
        if self.is_unchanged(offset, first, second, step) {
            return self.contact.release_overlap(self.point_count);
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
        match geometry::manifold((first.spec.shape, first.axis), (second.spec.shape, second.axis), &approach) {
            Some(manifold) => self.touch(&manifold, first, second),
            None => self.point_count = 0,
        }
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
            & !(first.displaced | second.displaced)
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
    fn touch(&mut self, manifold: &Manifold, first: &Collider, second: &Collider) {
        let normal = manifold.normal;
        let old = &self.contact;
        let old_count = if normal.dot(old.normal) > SAME_NORMAL { self.point_count } else { 0 };

        let last = manifold.count - 1;
        let depth = max(-min(manifold.points[0].separation, manifold.points[last].separation), 0.0);
        let overlap = if old_count == 0 {
            depth
        } else if first.displaced | second.displaced {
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
        let (first_spec, second_spec) = (&first.spec, &second.spec);
        self.contact = Contact {
            normal,
            friction: (first_spec.friction * second_spec.friction).sqrt(),
            restitution: max(first_spec.restitution, second_spec.restitution),
            friction_levers: [first_arm.dot(normal) + on_first, second.arm.dot(normal) + on_second],
            friction_impulse: if old_count == 0 { 0.0 } else { old.friction_impulse },
            overlap,
            points,
        };
        self.point_count = manifold.count as u8;
    }
}

pub(super) fn update_contacts(pairs: &mut [Pair], colliders: &Colliders, step: &Step, team: &Team) {
    team.for_each(pairs, 128, |_, pairs| {
        for pair in pairs {
            pair.update(colliders, step);
        }
    });
}
