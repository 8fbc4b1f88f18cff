//! Works out how much of a driven body's steering its contacts took back.
//!
//! Steering is added to the velocity for one step and subtracted afterwards. If a wall has stopped
//! it meanwhile, subtracting all of it would throw the body backwards.

use bevy::math::{Vec2, Vec3Swizzles};

use super::{
    rows::BodyRows,
    store::{Bodies, BodyId},
};
use crate::{engine::time_step::OPPOSED, geometry::math::clamp};

/// Enough for the blocks of a narrow wedge to agree.
const SWEEPS: usize = 24;

/// A contact's push, or a link's pull, against a steered body.
pub(crate) struct BlockingImpulse {
    body: BodyId,
    /// The velocity that the push gave the body.
    kick: Vec2,
    /// The share of `kick` that went into cancelling the steering.
    share: f32,
    is_static: bool,
}

impl BlockingImpulse {
    pub fn new(body: BodyId, kick: Vec2, is_static: bool) -> Option<Self> {
        (kick.length_squared() > 0.0).then_some(Self { body, kick, share: 0.0, is_static })
    }
}

/// Finds the shares that leave the least steering. What is left of the kicks is real: weight on a
/// floor, or a blow.
pub(crate) fn cancel_blocked_steering(bodies: &mut Bodies, mut blocks: Vec<BlockingImpulse>, rows: &BodyRows) {
    blocks.sort_by_key(|block| block.body);
    for blocks in blocks.chunk_by_mut(|a, b| a.body == b.body) {
        let body = &mut bodies[blocks[0].body];
        let mut left = body.extra().steer.xy();
        for _ in 0..if blocks.len() == 1 { 1 } else { SWEEPS } {
            for block in blocks.iter_mut() {
                let share = clamp(block.share - left.dot(block.kick) / block.kick.length_squared(), 0.0, 1.0);
                left += block.kick * (share - block.share);
                block.share = share;
            }
        }
        if is_wedged(blocks) {
            left = rows.velocity_of(blocks[0].body).xy();
        }
        body.extra_mut().blocked = left - body.extra().steer.xy();
    }
}

/// Whether two static colliders that face each other both block the steering. The body is then at rest, and whatever
/// speed the sweeps have left it is their error.
fn is_wedged(blocks: &[BlockingImpulse]) -> bool {
    let walls = || blocks.iter().filter(|it| it.is_static && it.share > 0.0).map(|it| it.kick.normalize_or_zero());
    walls().any(|first| walls().any(|second| first.dot(second) < OPPOSED))
}
