//! The bodies' state, and the ends of links on it.

use bevy::math::{Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::super::{Constants, graph::Graph};
use crate::{
    engine::{Bodies, BodyId, Step, links::Link},
    geometry::Rotor,
};

/// A fixed anchor or a length that changes faster than this, in m/s, has jumped. The link then
/// closes the gap gently, as bodies leave an overlap.
const JUMP_SPEED: f32 = 60.0;

/// Within a substep, links take no body past this many times its top speed, or this spin in rad/s.
const HEADROOM: f32 = 8.0;
const MAX_SPIN: f32 = 1e4;

pub(super) fn is_a_jump(distance: f32, step: &Step) -> bool {
    distance.abs() > step.meters(JUMP_SPEED) * step.seconds
}

/// The solver's lists. A fixed anchor that moves gets a row after the bodies'.
pub(in crate::engine::solver) struct Rows<'a> {
    pub graph: &'a Graph,
    pub of_bodies: &'a [u32],
    pub bodies: &'a mut Vec<BodyId>,
    pub constants: &'a mut Vec<Constants>,
    pub velocities: &'a mut Vec<Vec4>,
    pub unpushed: &'a mut Vec<Vec4>,
    pub moves: &'a mut Vec<Vec4>,
    pub max_speed: f32,
}

/// One end of a link, as the step starts.
#[derive(Clone, Copy)]
pub(super) struct Grip {
    pub row: u32,
    /// The centre of mass is at `base + offset`. Apart, the two keep their precision.
    pub base: Vec2,
    pub offset: Vec2,
    /// From there to the anchor.
    pub arm: Vec2,
    pub rotor: Rotor,
}

impl Grip {
    pub fn offset_from(&self, other: &Self) -> Vec2 {
        (self.base - other.base) + (self.offset - other.offset)
    }
}

impl Rows<'_> {
    pub(super) fn grip(&mut self, link: &Link, side: usize, bodies: &Bodies, step: &Step) -> Grip {
        let end = &link.spec.ends[side];
        if end.body != BodyId::WORLD {
            let body = &bodies[end.body];
            let axis = body.rotor.axis();
            let (offset, arm) = (body.carry + axis.rotate(body.center), axis.rotate(end.position - body.center));
            return Grip {
                row: self.of_bodies[end.body.0 as usize],
                base: body.position,
                offset,
                arm,
                rotor: body.rotor * end.rotor,
            };
        }
        let moved = link
            .memory
            .ends
            .get(side)
            .filter(|&old| old != end && !is_a_jump(old.position.distance(end.position), step));
        let row = moved.map_or(0, |old| {
            let turn = (end.rotor * old.rotor.inverse()).angle();
            let velocity = (end.position - old.position).extend(turn).extend(0.0) / step.seconds;
            self.bodies.push(BodyId::WORLD);
            self.constants.push(Constants { girth: f32::INFINITY, ..Constants::default() });
            self.velocities.push(velocity);
            self.unpushed.push(velocity);
            self.moves.push(Vec4::ZERO);
            self.bodies.len() as u32 - 1
        });
        let start = moved.unwrap_or(end);
        Grip { row, base: start.position, offset: Vec2::ZERO, arm: Vec2::ZERO, rotor: start.rotor }
    }

    #[inline(always)]
    pub(super) fn lightness(&self, row: u32) -> Vec3 {
        self.constants[row as usize].weights.xyz()
    }

    #[inline(always)]
    pub(super) fn velocity(&self, row: u32) -> Vec3 {
        self.velocities[row as usize].xyz()
    }

    /// The move so far in this step, and for `ahead` seconds more.
    #[inline(always)]
    pub(super) fn moved(&self, row: u32, ahead: f32) -> Vec3 {
        (self.moves[row as usize] + self.velocities[row as usize] * ahead).xyz()
    }

    /// Unlike a contact's, this impulse is not repeated in the next substep.
    #[inline(always)]
    pub(super) fn push(&mut self, row: u32, impulse: Vec3) {
        if row != 0 {
            // Links that contradict each other can ask for any impulse.
            let (velocity, most) = (self.velocity(row), Vec3::new(self.max_speed, self.max_speed, MAX_SPIN) * HEADROOM);
            let change = (impulse * self.lightness(row)).max(-most - velocity).min(most - velocity).extend(0.0);
            self.velocities[row as usize] += change;
            self.unpushed[row as usize] += change;
        }
    }

    pub(super) fn has_contacts(&self, row: u32) -> bool {
        let body = self.bodies[row as usize];
        body != BodyId::WORLD && self.graph.degree(body) > 0
    }

    /// Marks the body as not being in free flight.
    pub(super) fn mark_held(&mut self, row: u32) {
        if row != 0 {
            self.velocities[row as usize].w = 1.0;
        }
    }
}

/// The two ends of a link.
#[derive(Clone, Copy)]
pub(super) struct Tether {
    pub rows: [u32; 2],
    /// From the first centre of mass to the second.
    span: Vec2,
    arms: [Vec2; 2],
}

/// A [`Tether`] at some moment.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    /// From the first anchor to the second.
    pub gap: Vec2,
    pub arms: [Vec2; 2],
}

impl Tether {
    pub fn new([first, second]: [Grip; 2]) -> Self {
        Self { rows: [first.row, second.row], span: second.offset_from(&first), arms: [first.arm, second.arm] }
    }

    #[inline(always)]
    pub fn reach(&self, rows: &Rows, ahead: f32) -> Reach {
        let moves = [rows.moved(self.rows[0], ahead), rows.moved(self.rows[1], ahead)];
        let mut arms = self.arms;
        if arms != [Vec2::ZERO; 2] {
            arms = [0, 1].map(|side| Rotor::from_angle(moves[side].z).rotate(arms[side]));
        }
        Reach { gap: self.span + ((moves[1] - moves[0]).xy() + (arms[1] - arms[0])), arms }
    }
}

/// The impulse on each end, and its torque, for an impulse of 1 that drives them apart.
#[derive(Clone, Copy, Default)]
pub(super) struct Thrust(pub [Vec3; 2]);

impl Thrust {
    pub const TURN: Self = Self([Vec3::NEG_Z, Vec3::Z]);

    #[inline(always)]
    pub fn along(direction: Vec2, [first, second]: [Vec2; 2]) -> Self {
        Self([-direction.extend(first.perp_dot(direction)), direction.extend(second.perp_dot(direction))])
    }

    #[inline(always)]
    pub fn speed(&self, tether: &Tether, rows: &Rows) -> f32 {
        self.0[0].dot(rows.velocity(tether.rows[0])) + self.0[1].dot(rows.velocity(tether.rows[1]))
    }

    /// The speed along `other` that an impulse of 1 along this gives.
    #[inline(always)]
    pub fn coupling(&self, other: &Self, tether: &Tether, rows: &Rows) -> f32 {
        (self.0[0] * rows.lightness(tether.rows[0])).dot(other.0[0])
            + (self.0[1] * rows.lightness(tether.rows[1])).dot(other.0[1])
    }

    #[inline(always)]
    pub fn apply(&self, impulse: f32, tether: &Tether, rows: &mut Rows) {
        rows.push(tether.rows[0], self.0[0] * impulse);
        rows.push(tether.rows[1], self.0[1] * impulse);
    }
}
