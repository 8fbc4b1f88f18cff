//! A pair of colliders, and its contact in the terms that the solver works in.

use bevy::math::{Vec2, Vec3, Vec3Swizzles};

use crate::{
    engine::{
        body::{Bodies, BodyId},
        collider::{ColliderId, Colliders},
        time_step::Step,
    },
    geometry::math::{clamp, min},
    state::impl_plain_value,
};

/// What a user may change about a contact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ContactMaterial {
    pub friction: f32,
    pub restitution: f32,
    pub surface_speed: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ContactPoint {
    /// How far a turn of one radian by each body moves the point along the normal.
    pub levers: [f32; 2],
    /// The gap along the normal, not counting the pair's `overlap`.
    pub separation: f32,
    /// What the point pushed with in the last substep.
    pub impulse: f32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Contact {
    pub normal: Vec2,
    pub friction: f32,
    pub restitution: f32,
    /// Like [`ContactPoint::levers`], along the surface. The points lie in line, so they share friction.
    pub friction_levers: [f32; 2],
    pub friction_impulse: f32,
    /// The depth that came from a spawn or an edit, and not from motion. The springs of the contact
    /// ignore it, and it is removed without adding velocity.
    pub overlap: f32,
    pub points: [ContactPoint; 2],
    /// Of the two surfaces together.
    pub surface_speed: f32,
    /// The sliding that comes from steering, which friction leaves alone.
    pub steered_slip: f32,
    /// The most angular impulse against rolling, for each unit of impulse along the normal.
    pub rolling_limit: f32,
    pub rolling_impulse: f32,
    /// The square of each, times the force, is how stiffly the contact turns that body back to its balance. Most are 0.
    pub rocking_levers: [f32; 2],
}

impl Contact {
    #[inline]
    pub fn rocks(&self) -> bool {
        self.rocking_levers != [0.0; 2]
    }

    #[inline]
    pub fn gap(&self, point_count: u8) -> f32 {
        min(self.points[0].separation, self.points[usize::from(point_count == 2)].separation)
    }

    /// Gives up as much of `overlap` as the shapes have moved apart.
    #[inline]
    pub fn release_overlap(&mut self, point_count: u8) {
        let released = clamp(self.gap(point_count), 0.0, self.overlap);
        self.overlap -= released;
        for point in self.points.iter_mut() {
            point.separation -= released;
        }
    }

    pub fn material(&self) -> ContactMaterial {
        ContactMaterial { friction: self.friction, restitution: self.restitution, surface_speed: self.surface_speed }
    }

    pub fn set_material(&mut self, material: ContactMaterial) {
        ContactMaterial { friction: self.friction, restitution: self.restitution, surface_speed: self.surface_speed } =
            material;
    }

    /// How far `motions` of the two bodies part them at `point`.
    #[inline]
    pub fn parting(&self, point: usize, [first, second]: [Vec3; 2]) -> f32 {
        let levers = self.points[point].levers;
        self.normal.dot((second - first).xy()) + (second.z * levers[1] - first.z * levers[0])
    }
}

/// Two colliders whose bounds overlap.
#[derive(Clone, Debug, Default)]
pub(crate) struct ContactPair {
    /// Only the first can be static.
    pub colliders: [ColliderId; 2],
    pub bodies: [BodyId; 2],
    pub contact: Contact,
    /// 0 while the shapes can't touch.
    pub point_count: u8,
    /// Whether the proxies have stopped meeting, which ends the pair.
    pub parted: bool,
    /// Whether the contact pushes. One with a sensor, or with nothing movable, only overlaps.
    pub solid: bool,
    /// Whether a collider was edited before this step.
    pub disturbed: bool,
    /// Whether the contact depends on more than the poses, and so is worked out in every step.
    pub volatile: bool,
    /// Whether it may move its bodies however still they are.
    pub prevents_sleep: bool,
    /// Whether a collider has asked to have the contact checked in this step.
    pub hooked: bool,
    /// Whether the shapes rush at each other in this step.
    pub is_fast: bool,
    pub touch: TouchState,
    pub color: Option<u8>,
    /// The colliders' offset when the contact was last worked out, and their swing since.
    pub found_at: Vec2,
    pub rotation_drift: f32,
    /// If they then had no contact, a distance that they were at least apart.
    pub clearance: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TouchState {
    pub touching: bool,
    /// Whether a collider wants the touch announced.
    pub wanted: bool,
    /// Whether its start was, so that its end must be.
    pub announced: bool,
    /// When the touch began.
    pub approach_speed: f32,
    /// In the last step that solved it.
    pub impulse: f32,
}

/// A contact as users see it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ContactReport {
    pub point: Vec2,
    pub normal: Vec2,
    pub distance: f32,
    pub approach_speed: f32,
    pub impulse: f32,
}

impl ContactPair {
    #[inline]
    pub fn new(ids: [ColliderId; 2], colliders: &Colliders) -> Self {
        Self { colliders: ids, bodies: ids.map(|id| colliders.body_of(id)), ..Self::default() }
    }

    /// Whether the solver is to keep the bodies apart.
    #[inline]
    pub fn pushes(&self) -> bool {
        self.solid & (self.point_count > 0)
    }

    fn nearest_point(&self) -> usize {
        usize::from(self.point_count == 2 && self.contact.points[1].separation < self.contact.points[0].separation)
    }

    /// By the bodies' intended moves, so only between the start of a step and its end.
    pub fn closing_speed(&self, bodies: &Bodies, step: &Step) -> f32 {
        let motions = self.bodies.map(|body| bodies[body].intended_motion(step));
        -self.contact.parting(self.nearest_point(), motions) / step.seconds
    }

    /// The point is where the second body would have it after `seconds` more of its velocity.
    pub fn report(&self, bodies: &Bodies, seconds: f32) -> ContactReport {
        let contact = &self.contact;
        let body = &bodies[self.bodies[1]];
        let [low, high] = contact.points;
        let lies_flat = self.point_count == 2
            && (low.separation - high.separation).abs() < 0.02 * (low.levers[1] - high.levers[1]).abs();
        let lever = if lies_flat {
            0.5 * (low.levers[1] + high.levers[1])
        } else {
            contact.points[self.nearest_point()].levers[1]
        };
        let arm = contact.normal * contact.friction_levers[1] - contact.normal.perp() * lever;
        ContactReport {
            point: body.center_of_mass() + arm + (body.velocity + body.extra().steer).xy() * seconds,
            normal: contact.normal,
            distance: contact.gap(self.point_count) - contact.overlap,
            approach_speed: self.touch.approach_speed,
            impulse: self.touch.impulse,
        }
    }
}

impl_plain_value!(ContactPair, ContactReport);
