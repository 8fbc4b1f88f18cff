//! Works out how densely each particle is packed, and so its pressure.
//!
//! Density counts neighbours and not their masses (Solenthaler and Pajarola, 2008), so unlike fluids meet without a gap.

use core::ops::Range;

use bevy::math::Vec2;
use fearless_simd::{Simd, prelude::*};

use super::{
    grid::{Grid, NeighborSearch, blocks_of, within},
    neighbors::{CHUNK, Neighbor, Places, QUANTA, Surroundings, chunks_of},
    particle::{FluidSpec, Particle},
    scale::{LATTICE, RANGE},
};
use crate::{
    engine::simd::{Widest, min},
    geometry::{Aabb, math},
};

/// Compression beyond this turns into slack, which bounds the pressure and what a crush can store.
pub(super) const YIELD: f32 = 0.3;

/// How fast slack is let out, as a share of the density in a second.
const RECOVERY: f32 = 0.5;

/// Past this share of the rest density, forces are scaled down, or a clump would be too stiff for a tick.
const CLUMPED: f32 = 1.25;

/// Wendland's C² kernel, `(1 − r)⁴ · (4r + 1)`, times a quarter of the fifth power of `range`.
macro_rules! kernel {
    ($distance:expr, $range:expr) => {{
        let (distance, range) = ($distance, $range);
        let square = (range - distance) * (range - distance);
        square * square * (distance + range * 0.25)
    }};
}

/// Turns the kernel of distances in quanta into one that is 1 at its centre.
const WEIGHT_UNIT: f32 = 4.0 / (QUANTA * QUANTA * QUANTA * QUANTA * QUANTA);

/// The sum of the kernel over a hexagonal lattice. Its third ring is the last in range.
fn rest_density() -> f32 {
    let ring = |spacings: f32| {
        let distance: f32 = spacings * LATTICE[0] / RANGE;
        6.0 * 4.0 * kernel!(distance, 1.0)
    };
    1.0 + ring(1.0) + ring(3f32.sqrt()) + ring(2.0)
}

/// The compression of one of the `sorted` particles that gives pressure, worked out by itself.
pub(super) fn compression_of(particle: &Particle, sorted: &[Particle], range: f32) -> f32 {
    let around: Aabb = Aabb::around(particle.position.as_vec2(), Vec2::splat(range));
    let weight = |other: usize| {
        let distance: f32 = (sorted[other].position - particle.position).as_vec2().length();
        4.0 * kernel!(math::min(distance / range, 1.0), 1.0)
    };
    within(sorted, around, range).map(weight).sum::<f32>() / rest_density() - 1.0 - particle.slack
}

/// The gradient of the density is this, times the way to a neighbour in ranges, times the cube of the rest.
pub(super) fn slope() -> f32 {
    20.0 / (rest_density() * RANGE)
}

#[derive(Clone, Copy, Default)]
pub(super) struct Load {
    /// Its density times its compression, times [`Weighing::per_compression`].
    pub pressure: f32,
    /// A pair's own forces go by the lower of these.
    pub density: f32,
}

/// The kernel at the `square` of a distance in quanta, over [`WEIGHT_UNIT`].
#[inline(always)]
fn weight_at<S: Simd>(simd: S, square: Widest<S>) -> Widest<S> {
    let range: Widest<S> = Widest::<S>::splat(simd, QUANTA);
    kernel!(min(square.sqrt(), range), range)
}

pub(super) struct Weighing<'a> {
    pub grid: &'a Grid,
    pub specs: &'a [FluidSpec],
    pub neighbors: &'a [Neighbor],
    pub seconds: f32,
    /// Turns density times compression into a pressure in the forces' unit.
    pub per_compression: f32,
    /// Whether any particle is new.
    pub has_new: bool,
}

impl Weighing<'_> {
    /// Adds each block's `surroundings`.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn run<S: Simd>(
        &self,
        simd: S,
        runs: Range<usize>,
        (particles, loads): (&mut [Particle], &mut [Load]),
        first: usize,
        surroundings: &mut Vec<Surroundings>,
    ) {
        let per_density: f32 = WEIGHT_UNIT / rest_density();
        let zero: Widest<S> = Widest::<S>::splat(simd, 0.0);
        let mut search: NeighborSearch = NeighborSearch::from(self.grid, first);
        for run in &self.grid.runs[runs] {
            for block in blocks_of(run, Widest::<S>::LEN) {
                let mut around =
                    Surroundings { block: block.clone(), spans: search.spans_around(&block), in_range: [0; 3] };
                let places: Places<S> = Places::of(simd, &self.neighbors[block.clone()]);
                let sums: Widest<S> = self.sum_weights(simd, &places, &mut around) * per_density;
                let from_new: Widest<S> =
                    if self.has_new { self.sum_new_weights(simd, &places, &around) * per_density } else { zero };
                for (lane, index) in (block.start - first..block.end - first).enumerate() {
                    loads[index] = self.load_of(&mut particles[index], sums[lane], from_new[lane]);
                }
                surroundings.push(around);
            }
        }
    }

    /// Notes which are in range too. About a third are not.
    #[inline(always)]
    fn sum_weights<S: Simd>(&self, simd: S, places: &Places<S>, around: &mut Surroundings) -> Widest<S> {
        let mut sum: Widest<S> = Widest::<S>::splat(simd, 0.0);
        for (&span, in_range) in around.spans.iter().zip(&mut around.in_range) {
            for chunk in chunks_of(span) {
                let mut bits: u64 = 0;
                for other in &self.neighbors[chunk.clone()] {
                    let square: Widest<S> = places.away_from(other).1;
                    bits = 2 * bits + u64::from(square.simd_lt(QUANTA * QUANTA).any_true());
                    sum += weight_at(simd, square);
                }
                *in_range |= (bits << (CHUNK - chunk.len())).reverse_bits();
            }
        }
        sum
    }

    #[inline(always)]
    fn sum_new_weights<S: Simd>(&self, simd: S, places: &Places<S>, around: &Surroundings) -> Widest<S> {
        let mut sum: Widest<S> = Widest::<S>::splat(simd, 0.0);
        for [start, end] in around.spans {
            for other in self.neighbors[start as usize..end as usize].iter().filter(|other| other.is_new) {
                sum += weight_at(simd, places.away_from(other).1);
            }
        }
        sum
    }

    /// `packing` is a share of the rest density, and `from_new` the part of it that new particles give.
    #[inline(always)]
    fn load_of(&self, particle: &mut Particle, packing: f32, from_new: f32) -> Load {
        let compression: f32 = math::max(packing - 1.0, 0.0);
        let density: f32 = self.specs[usize::from(particle.fluid.0)].density;
        // For most particles, that is what the rest comes to.
        if !self.has_new & (particle.slack == 0.0) & (packing <= CLUMPED) {
            return Load { pressure: density * compression * self.per_compression, density };
        }
        // A new particle's slack is minus the compression that it may start with.
        let slack: f32 = particle.slack + if core::mem::take(&mut particle.is_new) { compression } else { from_new };
        let least: f32 = math::max(compression - YIELD, 0.0);
        particle.slack = math::clamp(slack - RECOVERY * packing * self.seconds, least, compression);
        let share: f32 = if packing > CLUMPED { CLUMPED / packing } else { 1.0 };
        let density: f32 = density * share;
        Load { pressure: density * share * (compression - particle.slack) * self.per_compression, density }
    }
}
