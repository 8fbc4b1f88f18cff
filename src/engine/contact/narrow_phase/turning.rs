//! The contact of a shape that turns far within a step, such as a flipper or a bat.
//!
//! A contact is linear in the bodies' moves. One that is found where the step begins would have the wrong normal by
//! the time of the impact, or would stop a shape that is going to miss. So it is found where they meet.

use bevy::math::{Vec2, Vec3, Vec3Swizzles};

use crate::{
    engine::{
        body::BodyId,
        collider::{Collider, Course},
        contact::filter::Screen,
    },
    geometry::{self, Manifold, Nearest, Sweep},
};

/// Up to this turn in a step, in radians, a straight move is as good: it is off by a hundredth of the arm.
pub(super) const LONG_TURN: f32 = 0.15;

/// Shapes that are nearer than this share of the skin touch already.
const TOUCHING: f32 = 0.01;

pub(super) enum Outlook {
    /// The contact as the step begins will do.
    Straight,
    Miss,
    /// With the way from each body's centre of mass to its shape, at the impact.
    Impact(Manifold, [Vec2; 2]),
}

/// Seams and one-way platforms are judged where the step begins, so their contacts stay as they are.
#[inline(never)]
pub(super) fn outlook(sides: [&Collider; 2], screen: &Screen) -> Outlook {
    let is_plain = |side: &&Collider| side.spec.body != BodyId::WORLD && !side.is_piece && side.spec.up.is_none();
    // A collider's slack has its turn in it, and is nearer at hand than its body.
    let may_turn = |side: &&Collider| !side.is_round && side.slack >= LONG_TURN * side.spec.shape.swing_radius();
    if !(sides.iter().all(is_plain) && sides.iter().any(may_turn)) {
        return Outlook::Straight;
    }
    // Joints bend a limb's course within the step, so a miss is no more than a guess.
    if sides.iter().all(|side| side.is_linked && screen.hinge_lever(side.spec.body).is_none()) {
        return Outlook::Straight;
    }
    let courses: [Course; 2] = sides.map(|side| {
        let (id, lever) = (side.spec.body, screen.hinge_lever(side.spec.body).unwrap_or_default());
        let intent: Vec3 = screen.scenery.bodies[id].intended_motion(screen.step);
        Course::new(lever, intent - (lever.perp() * intent.z).extend(0.0))
    });
    let (sweeps, skin) = ([0, 1].map(|side| courses[side].sweep(sides[side], sides[1].base)), screen.step.skin());
    if sweeps.iter().all(|sweep| sweep.turn.abs() < LONG_TURN) {
        return Outlook::Straight;
    }
    let near: Nearest = geometry::nearest_now(&sweeps);
    if near.distance < TOUCHING * skin {
        return Outlook::Straight;
    }
    let Some((time, met)) = geometry::time_of_approach(&sweeps, near, (0.0, 0.5 * TOUCHING * skin), 1.0) else {
        return if near.distance > skin { Outlook::Miss } else { Outlook::Straight };
    };

    let [first, second]: [Sweep; 2] = sweeps.map(|sweep| sweep.after(time));
    let offset: Vec2 = second.center() - first.center();
    let shapes = [first.turned(), second.turned()];
    let Some(mut manifold) = geometry::resting_manifold(shapes, offset, met.distance.abs(), skin) else {
        return Outlook::Straight;
    };
    let courses: [Course; 2] = courses.map(|course| course.at(time));
    let arms: [Vec2; 2] = [first.arm - courses[0].lever(), second.arm - courses[1].lever()];
    // Each gap is the one that the moves up to the impact close.
    let parting = |on_second: Vec2| {
        let at = |side: usize, arm: Vec2| courses[side].travel().xy() + arm.perp() * courses[side].travel().z;
        manifold.normal.dot(at(1, arms[1] + on_second) - at(0, arms[0] + offset + on_second))
    };
    let leads: [f32; 2] = manifold.points.map(|point| -parting(point.on_second));
    if leads.iter().any(|&lead| lead < 0.0) {
        return Outlook::Miss;
    }
    manifold.points.iter_mut().zip(leads).for_each(|(point, lead)| point.separation += lead);
    manifold.lead = leads[usize::from(manifold.points[1].separation < manifold.points[0].separation)];
    Outlook::Impact(manifold, arms)
}
