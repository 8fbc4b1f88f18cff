//! What a block of particles, one to a lane, reads of its neighbours.

use core::ops::Range;

use bevy::math::{IVec2, Vec2};
use fearless_simd::{Simd, prelude::*};

use super::grid::{NeighborSpans, blocks_of};
use crate::engine::simd::Widest;

/// Positions are compared as integers, with this many to a range. They wrap, which leaves a near pair's offset exact.
pub(super) const QUANTA: f32 = (1 << 20) as f32;

/// A span is taken this many particles at a time, one to a bit.
pub(super) const CHUNK: usize = u64::BITS as usize;

/// What a particle shows its neighbours.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Neighbor {
    pub at: IVec2,
    /// In the forces' unit of speed, over [`QUANTA`].
    pub velocity: Vec2,
    /// Half of its own, so that a pair adds up to the mean.
    pub viscosity: f32,
    /// The same for fluids that mix.
    pub substance: f32,
    pub is_new: bool,
}

/// The neighbours of a block.
pub(super) struct Surroundings {
    /// The indices of its particles.
    pub block: Range<usize>,
    pub spans: NeighborSpans,
    /// A bit for each place in a chunk of each span. Where it is clear, no chunk has one that is in range of the block.
    pub in_range: [u64; 3],
}

#[inline(always)]
pub(super) fn chunks_of([start, end]: [u32; 2]) -> impl Iterator<Item = Range<usize>> {
    blocks_of(&(start as usize..end as usize), CHUNK)
}

/// A field of each item of a block. Spare lanes repeat the last.
macro_rules! lanes {
    ($kind:ty, $simd:expr, $items:expr, |$item:ident| $field:expr) => {{
        let mut values = [Default::default(); $crate::engine::simd::MOST_LANES];
        for (lane, value) in values[..<$kind>::LEN].iter_mut().enumerate() {
            let $item = &$items[lane.min($items.len() - 1)];
            *value = $field;
        }
        <$kind>::from_slice($simd, &values[..<$kind>::LEN])
    }};
}

pub(super) use lanes;

/// The positions of a block.
pub(super) struct Places<S: Simd>([S::i32s; 2]);

impl<S: Simd> Places<S> {
    #[inline(always)]
    pub fn of(simd: S, block: &[Neighbor]) -> Self {
        Self([lanes!(S::i32s, simd, block, |it| it.at.x), lanes!(S::i32s, simd, block, |it| it.at.y)])
    }

    /// The way from `other` in quanta, and the square of its length.
    #[inline(always)]
    pub fn away_from(&self, other: &Neighbor) -> ([Widest<S>; 2], Widest<S>) {
        let x: Widest<S> = (self.0[0] - other.at.x).to_float();
        let y: Widest<S> = (self.0[1] - other.at.y).to_float();
        ([x, y], x * x + y * y)
    }
}
