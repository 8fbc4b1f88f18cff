//! The contact of a shape that turns far within a step, such as a flipper or a bat.
//!
//! A contact is linear in the bodies' moves. One that is found where the step begins would have the wrong normal by
//! the time of the impact, or would stop a shape that is going to miss. So it is found where they meet.

use bevy::math::{Vec2, Vec3, Vec3Swizzles};

use crate::{
    engine::{
        body::BodyId,
        collider::{Collider, Trajectory},
        contact::{MANY_CONTACTS, filter::ContactFilter},
        time_step::RUBBLE_RATIO,
    },
    geometry::{
        self, Manifold, Nearest, Sweep,
        math::{max, min},
    },
};

/// Up to this turn in a step, in radians, a straight move is as good: it is off by a hundredth of the arm.
pub(super) const LONG_TURN: f32 = 0.15;

/// Shapes that are nearer than this share of the skin touch already.
const TOUCHING: f32 = 0.01;

pub(super) enum TurnForecast {
    /// The contact as the step begins will do.
    Straight,
    Miss,
    /// With the way from each body's centre of mass to its shape, at the impact.
    Impact(Manifold, [Vec2; 2]),
}

/// A collider's motion margin has its turn in it, and is nearer at hand than its body.
#[inline]
pub(super) fn may_turn_far(collider: &Collider) -> bool {
    !collider.is_round & (collider.motion_margin >= LONG_TURN * collider.swing_radius)
}

/// Seams and one-way platforms are judged where the step begins, so their contacts stay as they are.
#[inline(never)]
pub(super) fn forecast_turn(sides: [&Collider; 2], filter: &ContactFilter) -> TurnForecast {
    let is_plain = |side: &&Collider| side.spec.body != BodyId::WORLD && !side.is_piece && side.spec.up.is_none();
    if !(sides.iter().all(is_plain) && sides.into_iter().any(may_turn_far)) {
        return TurnForecast::Straight;
    }
    let radii: [f32; 2] = sides.map(|side| side.outer_radius);
    if filter.view.bodies.awake_count() > MANY_CONTACTS
        && sides.iter().all(|side| side.is_loose())
        && max(radii[0], radii[1]) <= RUBBLE_RATIO * min(radii[0], radii[1])
    {
        return TurnForecast::Straight;
    }
    // Joints bend a limb's trajectory within the step, so a miss is no more than a guess.
    if sides.iter().all(|side| side.is_linked && filter.hinge_lever(side.spec.body).is_none()) {
        return TurnForecast::Straight;
    }
    let trajectories: [Trajectory; 2] = sides.map(|side| {
        let id = side.spec.body;
        let lever = filter.hinge_lever(side.spec.body).unwrap_or_default();
        let intent: Vec3 = filter.view.bodies[id].intended_motion(filter.step);
        Trajectory::new(lever, intent - (lever.perp() * intent.z).extend(0.0))
    });
    let sweeps = [0, 1].map(|side| trajectories[side].sweep(sides[side], sides[1].base));
    let skin = filter.step.skin();
    if sweeps.iter().all(|sweep| sweep.turn.abs() < LONG_TURN) {
        return TurnForecast::Straight;
    }
    let near: Nearest = geometry::nearest_now(&sweeps);
    if near.distance < TOUCHING * skin {
        return TurnForecast::Straight;
    }
    let Some((time, met)) = geometry::time_of_approach(&sweeps, near, (0.0, 0.5 * TOUCHING * skin), 1.0) else {
        return if near.distance > skin { TurnForecast::Miss } else { TurnForecast::Straight };
    };

    let [first, second]: [Sweep; 2] = sweeps.map(|sweep| sweep.after(time));
    let offset: Vec2 = second.center() - first.center();
    let shapes = [first.turned(), second.turned()];
    let Some(mut manifold) = geometry::resting_manifold(shapes, offset, met.distance.abs(), skin) else {
        return TurnForecast::Straight;
    };
    let trajectories: [Trajectory; 2] = trajectories.map(|trajectory| trajectory.at(time));
    let arms: [Vec2; 2] = [first.arm - trajectories[0].lever(), second.arm - trajectories[1].lever()];
    // Each gap is the one that the moves up to the impact close.
    let parting = |on_second: Vec2| {
        let at = |side: usize, arm: Vec2| trajectories[side].travel().xy() + arm.perp() * trajectories[side].travel().z;
        manifold.normal.dot(at(1, arms[1] + on_second) - at(0, arms[0] + offset + on_second))
    };
    let leads: [f32; 2] = manifold.points.map(|point| -parting(point.on_second));
    if leads.iter().any(|&lead| lead < 0.0) {
        return TurnForecast::Miss;
    }
    for (point, lead) in manifold.points.iter_mut().zip(leads) {
        point.separation += lead;
    }
    manifold.lead = leads[usize::from(manifold.points[1].separation < manifold.points[0].separation)];
    TurnForecast::Impact(manifold, arms)
}
