//! Colours joints and chains, so that no two of one colour move the same body.

use core::ops::Range;

use crate::engine::body::{Bodies, BodyId};

/// Cuts `colors` down to the first `count` batches, and adds those of some more batches that follow.
pub(super) fn append_colors(colors: &mut Vec<Range<usize>>, count: usize, more: &[Range<usize>]) {
    colors.retain_mut(|color| {
        color.end = color.end.min(count);
        color.start < color.end
    });
    colors.extend(more.iter().map(|color| color.start + count..color.end + count));
}

pub(super) struct Coloring<'a> {
    bodies: &'a Bodies,
    /// A bit for each colour that each body has.
    taken: Vec<u64>,
    overflowed: usize,
}

impl<'a> Coloring<'a> {
    pub fn new(bodies: &'a Bodies) -> Self {
        Self { bodies, taken: vec![0; bodies.slot_count()], overflowed: 0 }
    }

    /// What fits none of the colours that a body has bits for gets one of its own.
    pub fn take(&mut self, ends: impl Iterator<Item = BodyId> + Clone) -> usize {
        let movers = ends.filter(|&body| !self.bodies[body].is_pinned()).map(|body| body.0 as usize);
        let color: u32 = movers.clone().fold(0, |all, body| all | self.taken[body]).trailing_ones();
        let Some(bit) = 1u64.checked_shl(color) else {
            self.overflowed += 1;
            return color as usize + self.overflowed;
        };
        for body in movers {
            self.taken[body] |= bit;
        }
        color as usize
    }
}
