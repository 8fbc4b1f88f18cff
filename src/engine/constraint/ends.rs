//! The ends of links, on the bodies' rows.

use bevy::math::{Vec2, Vec3, Vec4Swizzles};

use super::link::Link;
use crate::{
    engine::{
        body::{Bodies, BodyId, BodyRows},
        time_step::Step,
    },
    geometry::Rotor,
};

/// A fixed anchor or a length that changes faster than this, in m/s, has jumped. The link then
/// closes the gap gently, as bodies leave an overlap.
const JUMP_SPEED: f32 = 60.0;

/// Within a substep, links take no body past this many times its top speed, or this spin in rad/s.
const HEADROOM: f32 = 8.0;
const MAX_SPIN: f32 = 1e4;

/// A longer move in one step is a jump.
pub(super) fn longest_move(step: &Step) -> f32 {
    step.meters(JUMP_SPEED) * step.seconds
}

/// Links that contradict each other can ask for any impulse.
#[inline(always)]
pub(crate) fn top_speeds(max_speed: f32) -> Vec3 {
    Vec3::new(max_speed, max_speed, MAX_SPIN) * HEADROOM
}

/// One end of a link, as the step starts.
#[derive(Clone, Copy)]
pub(crate) struct EndPose {
    pub row: u32,
    /// The centre of mass is at `base + offset`. Apart, the two keep their precision.
    pub base: Vec2,
    pub offset: Vec2,
    /// From there to the anchor.
    pub arm: Vec2,
    pub rotor: Rotor,
}

impl EndPose {
    pub fn offset_from(&self, other: &Self) -> Vec2 {
        (self.base - other.base) + (self.offset - other.offset)
    }
}

impl BodyRows {
    pub fn end_pose(&mut self, link: &Link, side: usize, bodies: &Bodies, step: &Step) -> EndPose {
        let end = &link.spec.ends[side];
        if end.body != BodyId::WORLD {
            let body = &bodies[end.body];
            let axis = body.rotor.axis();
            let offset = body.carry + axis.rotate(body.extra().center);
            let arm = axis.rotate(end.position - body.extra().center);
            return EndPose { row: end.body.0, base: body.position, offset, arm, rotor: body.rotor * end.rotor };
        }
        let moved = link
            .last_ends
            .get(side)
            .filter(|&old| old != end && old.position.distance(end.position) <= longest_move(step));
        let row = moved.map_or(0, |old| {
            let turn = (end.rotor * old.rotor.inverse()).angle();
            self.add_anchor((end.position - old.position).extend(turn) / step.seconds)
        });
        let start = moved.unwrap_or(end);
        EndPose { row, base: start.position, offset: Vec2::ZERO, arm: Vec2::ZERO, rotor: start.rotor }
    }

    #[inline(always)]
    pub fn inverse_mass(&self, row: u32) -> Vec3 {
        self.inverse_masses[row as usize].xyz()
    }

    #[inline(always)]
    pub fn velocity(&self, row: u32) -> Vec3 {
        self.velocities[row as usize].xyz()
    }

    /// The move so far in this step, and for `ahead` seconds more.
    #[inline(always)]
    pub fn moved(&self, row: u32, ahead: f32) -> Vec3 {
        (self.moves[row as usize] + self.velocities[row as usize] * ahead).xyz()
    }

    /// Unlike a contact's, this impulse is not repeated in the next substep.
    #[inline(always)]
    pub fn push(&mut self, row: u32, impulse: Vec3) {
        if row != 0 {
            let velocity = self.velocity(row);
            let most = top_speeds(self.max_speed);
            let change = (impulse * self.inverse_mass(row)).max(-most - velocity).min(most - velocity).extend(0.0);
            self.velocities[row as usize] += change;
            self.without_contacts[row as usize] += change;
        }
    }

    /// Marks the body as not being in free flight.
    pub fn mark_held(&mut self, row: u32) {
        if row != 0 {
            self.velocities[row as usize].w = 1.0;
        }
    }
}

/// The two ends of a link.
#[derive(Clone, Copy)]
pub(super) struct LinkEnds {
    pub rows: [u32; 2],
    /// From the first centre of mass to the second.
    pub span: Vec2,
    pub arms: [Vec2; 2],
}

impl LinkEnds {
    pub fn new([first, second]: [EndPose; 2]) -> Self {
        Self { rows: [first.row, second.row], span: second.offset_from(&first), arms: [first.arm, second.arm] }
    }
}
