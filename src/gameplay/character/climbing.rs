//! Looks along a character's way for one step: up slopes, over steps, and into walls.

use bevy::prelude::*;

use super::{
    caster::{LIFT, ShapeCaster, greater, lesser},
    footing::Footing,
};
use crate::Hit;

// These are in metres.
/// It is put this far onto a step, since the engine lets a corner that is barely on one slip off.
const FOOTHOLD: f32 = 0.025;
/// It is lifted this far clear of a step's edge, and put down after the move. The engine sees contacts coming from 2 cm.
const CLEARANCE: f32 = 0.03;
/// A wall that is this near is not walked into any more.
const AT_THE_WALL: f32 = 0.002;

/// A surface leans back if its normal has this share upward. Walking into one would climb it.
pub(super) const LEANING: f32 = 0.02;
/// The engine slows a body for what it would hit early in the next step, so steps are looked for this many strides ahead.
const FORESIGHT: f32 = 1.5;
/// Enough for a flight of stairs at a run.
const MAX_BENDS: usize = 4;

/// How to walk for one step.
pub(super) struct Stride {
    /// To the right.
    pub distance: f32,
    /// It starts from this much higher, so that a straight move ends on what is ahead.
    pub shift: Vec2,
}

impl ShapeCaster<'_, '_, '_> {
    /// `distance` is to the right.
    pub fn stride(&self, from: &Footing, distance: f32) -> Stride {
        let sign = distance.signum();
        let foot = from.hit.point - self.position;
        let first_course = self.course_on(from.hit.normal) * sign;
        let mut at = self.position;
        let mut course = first_course;
        let mut left = distance.abs();
        // The casts pass over a crest that it has all but reached, and the engine does not.
        let is_below_a_crest = from.is_on_an_edge() && from.push.dot(first_course) < -LEANING && left > 0.0;
        let mut walked = left;
        let mut clearance = if is_below_a_crest { CLEARANCE * self.meter } else { 0.0 };
        for _ in 0..MAX_BENDS {
            let sight = if left > 0.0 { FORESIGHT * left + AT_THE_WALL * self.meter } else { break };
            let Some(hit) = self.obstacle(self.lifted(at), course * sight) else { break };
            let gap = hit.distance * sight;
            if self.is_on_board(from, &hit)
                && self.step_up(at + course * gap, foot, FOOTHOLD * self.meter * sign).is_none()
            {
                let cut: f32 = greater(left - gap / FORESIGHT, 0.0);
                walked -= cut;
                left -= cut;
                break;
            } else if gap > left {
                if self.view.is_lighter(hit.entity, self.entity) {
                    break;
                } else if self.is_walkable(hit.normal) {
                    let bend = (self.course_on(hit.normal) * sign - course).dot(self.up);
                    clearance = greater(clearance, bend * (sight - gap) + LIFT * self.meter);
                } else if let Some((top, _)) = self.step_up(at + course * gap, foot, FOOTHOLD * self.meter * sign) {
                    clearance = (top - at - course * left).dot(self.up) + CLEARANCE * self.meter;
                }
                break;
            }
            at += course * gap;
            left -= gap;
            let least = if from.is_on_an_edge() { 0.0 } else { FOOTHOLD * self.meter };
            let mut tries = [greater(left, least), FOOTHOLD * self.meter].into_iter();
            if self.view.is_lighter(hit.entity, self.entity) {
                break;
            } else if self.is_walkable(hit.normal) {
                at = self.lifted(at);
                course = self.course_on(hit.normal) * sign;
            } else if let Some((top, normal)) = tries.find_map(|onward| self.step_up(at, foot, onward * sign)) {
                left -= (top - at).dot(self.right) * sign;
                at = top;
                course = self.course_on(normal) * sign;
                clearance = CLEARANCE * self.meter;
            } else {
                let excess = self.excess_at(&hit, walked - left, left);
                let lift = LIFT * self.meter;
                let setback = if hit.normal.dot(self.up) > LEANING { lift * self.setback_of(&hit) } else { 0.0 };
                let cut = if excess > 0.0 { lesser(excess + setback, walked) } else { 0.0 };
                walked -= cut;
                left -= cut;
                break;
            }
        }
        let onward = greater(-left, 0.0) * f32::from(walked == distance.abs());
        let end = at + course * (left + onward);
        let rise = (end - self.position - first_course * (walked + onward)).dot(self.up);
        let has_headroom = |rise: &f32| self.obstacle(self.position, self.up * *rise).is_none();
        let rise =
            [rise + clearance, rise].into_iter().filter(|&rise| rise > 0.1 * LIFT * self.meter).find(has_headroom);
        Stride {
            distance: walked * sign,
            shift: rise.map_or(Vec2::ZERO, |rise| self.up * rise + first_course * onward),
        }
    }

    /// Whether `hit` is a wall of the vehicle that it stands on. It stops short of that, since a push would drive the vehicle.
    fn is_on_board(&self, footing: &Footing, hit: &Hit) -> bool {
        hit.entity == footing.hit.entity && !self.is_walkable(hit.normal) && !self.view.is_immovable(hit.entity)
    }

    /// How much of its `run` it must give up in the air, lest a slope that is too steep turn that into a climb.
    pub fn run_into_a_slope(&self, flight: Vec2, run: f32, seconds: f32) -> f32 {
        let is_a_ramp = |hit: &Hit| {
            let is_steep = hit.normal.dot(self.up) > LEANING && !self.is_walkable(hit.normal);
            is_steep && hit.normal.dot(self.right) * run < 0.0 && self.view.is_immovable(hit.entity)
        };
        let Some(ramp) = self.obstacle(self.position, 2.0 * seconds * flight).filter(is_a_ramp) else { return 0.0 };
        // It may close half of the gap.
        let excess = (1.0 - ramp.distance) * flight.dot(ramp.normal) / ramp.normal.dot(self.right);
        lesser(excess.abs(), run.abs()).copysign(run)
    }

    /// How much of the way that is `left` must not be walked. It runs into an upright wall once, so that the impact
    /// is a real one, and it goes on pushing what can be pushed.
    fn excess_at(&self, wall: &Hit, gap: f32, left: f32) -> f32 {
        let stops = wall.normal.dot(self.up) > LEANING || gap < AT_THE_WALL * self.meter;
        if stops && self.view.is_immovable(wall.entity) { left } else { 0.0 }
    }

    /// How much farther a cast gets toward a wall that leans back, for each unit that it is lifted.
    fn setback_of(&self, wall: &Hit) -> f32 {
        wall.normal.dot(self.up) / wall.normal.dot(self.right).abs()
    }

    /// Up, `onward` to the right, and down. Returns where it lands, and the normal there.
    fn step_up(&self, from: Vec2, foot: Vec2, onward: f32) -> Option<(Vec2, Vec2)> {
        let allowed = self.tuning.step_height + LIFT * self.meter;
        let lift = self.up * (allowed + LIFT * self.meter + onward.abs() * self.steepness);
        let headroom = self.obstacle(from, lift).map_or(1.0, |ceiling| ceiling.distance);
        let raised = from + lift * headroom;
        let across = self.right * onward;
        if self.obstacle(raised, across).is_some() {
            return None;
        }
        let top = self.footing(raised + across, lift.length() * headroom, true)?;
        let of_its_slope = greater(self.course_on(top.hit.normal).dot(self.up) * onward, 0.0);
        let is_low = (top.hit.point - (from + foot)).dot(self.up) <= allowed + of_its_slope;
        is_low.then_some((raised + across - self.up * top.gap, top.hit.normal))
    }
}
