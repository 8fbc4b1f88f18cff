//! Refuses an outline that crosses itself so often that untangling it would hang the game.

use bevy::math::DVec2;

use super::{Ring, ShapeError, edges};

const MAX_CROSSINGS: usize = 250_000;

/// This many edges are tried against all the others, and stand for the rest.
const SAMPLES: usize = 128;

pub(super) fn refuse_a_scribble(rings: &[Ring]) -> Result<(), ShapeError> {
    let count: usize = rings.iter().map(Vec::len).sum();
    if count.saturating_mul(count) <= 2 * MAX_CROSSINGS {
        return Ok(());
    }
    let all: Vec<[DVec2; 2]> = rings.iter().flat_map(|ring| edges(ring)).collect();
    // An odd stride does not fall into step with rings of two or four edges.
    let stride: usize = (count / SAMPLES) | 1;
    let mut ends_of_crossings: usize = 0;
    for (first, &sample) in all.iter().enumerate().step_by(stride) {
        for (second, _) in all.iter().enumerate().filter(|&(_, &other)| cross(sample, other)) {
            ends_of_crossings += stride;
            if ends_of_crossings > 2 * MAX_CROSSINGS {
                return Err(ShapeError::SelfCrossing { first: first.min(second), second: first.max(second) });
            }
        }
    }
    Ok(())
}

fn cross([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> bool {
    (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0 && (d - c).perp_dot(a - c) * (d - c).perp_dot(b - c) < 0.0
}
