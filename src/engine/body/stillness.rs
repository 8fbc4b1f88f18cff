//! When a body counts as still, which is what lets its island sleep.

use bevy::math::{Vec2, Vec3, Vec3Swizzles};

use super::{Body, BodyKind};
use crate::engine::time_step::Step;

/// The fastest that a still body moves, in m/s. One that is wedged among others only sways, but a
/// free one is surely going somewhere.
const STILL_IN_A_PILE: f32 = 0.1;

const STILL_ON_ONE_SUPPORT: f32 = 0.05;

const STILL_IN_FLIGHT: f32 = 0.001;

/// How long `body` has been still, after a step in which it had `contacts`.
#[inline]
pub(super) fn still_seconds(body: &Body, contacts: u32, step: &Step) -> f32 {
    let falling = body.free && body.acceleration != Vec3::ZERO;
    let limit = match (body.kind(), body.free && !falling, contacts) {
        (BodyKind::Kinematic, ..) => 0.0,
        (_, true, _) => STILL_IN_FLIGHT,
        (_, false, 0 | 1) if body.links < 2 => STILL_ON_ONE_SUPPORT,
        _ => STILL_IN_A_PILE,
    };
    let allowed = step.meters(limit) - body.velocity.z.abs() * body.max_extent;
    let spins_unseen = body.max_extent == 0.0 && body.velocity.z.abs() > limit;
    if allowed < 0.0
        || body.velocity.xy().length_squared() > allowed * allowed
        || spins_unseen
        || body.shift != Vec2::ZERO
    {
        0.0
    } else if falling {
        // However weak the pull, the body is not at rest. It may just have lost touch for a moment.
        body.still_seconds
    } else {
        body.still_seconds + step.seconds
    }
}
