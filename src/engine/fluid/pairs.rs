//! The force between each particle of a block and one neighbour.
//!
//! Pressure is the gradient of an energy, and every other force is a pair's own potential or damps the pair, so none adds
//! energy.

use fearless_simd::{Simd, prelude::*};

use super::{
    density::Load,
    neighbors::{Neighbor, Places, QUANTA},
    scale::{RANGE, SHOCK_VISCOSITY},
};
use crate::engine::simd::{Widest, clamp, max, min};

/// Particles nearer than this many sizes repel, so that they don't pair up. Farther ones of one fluid attract.
const NEAR: f32 = 0.9;

/// Within this many ranges a pair's own forces fade out, or two particles on one spot would chatter.
const BLUNTED: f32 = 0.05;

/// The repulsion of near particles, as a share of the stiffness.
const NEAR_STIFFNESS: f32 = 0.002;

/// [`SHOCK_VISCOSITY`] is reached at this share of the speed of sound.
const SHOCK_SPEED: f32 = 0.1;

/// Forces are worked out in units of this, which is the repulsion over the square of the overlap.
pub(super) const REPULSION: f32 = NEAR_STIFFNESS * RANGE * RANGE / (NEAR * NEAR);

/// Speeds are shares of the speed of sound times this, and viscosities are divided by it and by [`REPULSION`]. A closing
/// speed is then its own shock viscosity.
pub(super) fn speed_scale() -> f32 {
    (SHOCK_VISCOSITY / SHOCK_SPEED / REPULSION).sqrt()
}

/// How a block lies and moves towards one neighbour.
#[derive(Clone, Copy)]
pub(super) struct Approach<S: Simd> {
    /// In quanta.
    offset: [Widest<S>; 2],
    /// In ranges.
    distance: Widest<S>,
    per_distance: Widest<S>,
    /// The closing speed times the distance.
    closing: Widest<S>,
    /// The neighbour's.
    viscosity: f32,
    substance: f32,
    load: Load,
}

impl<S: Simd> Approach<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        let zero: Widest<S> = Widest::<S>::splat(simd, 0.0);
        let load: Load = Load::default();
        Self {
            offset: [zero; 2],
            distance: zero,
            per_distance: zero,
            closing: zero,
            viscosity: 0.0,
            substance: 0.0,
            load,
        }
    }
}

/// Particles in lanes, in the units of [`Neighbor`] and [`Load`].
pub(super) struct Block<S: Simd> {
    pub simd: S,
    pub places: Places<S>,
    pub velocity: [Widest<S>; 2],
    pub viscosity: Widest<S>,
    pub substance: Widest<S>,
    pub pressure: Widest<S>,
    pub density: Widest<S>,
    pub tension: Widest<S>,
}

impl<S: Simd> Block<S> {
    #[inline(always)]
    pub fn splat(&self, value: f32) -> Widest<S> {
        Widest::<S>::splat(self.simd, value)
    }

    #[inline(always)]
    pub fn approach_to(&self, other: &Neighbor, load: Load) -> Approach<S> {
        let ([x, y], square) = self.places.away_from(other);
        let distance: Widest<S> = square.sqrt() * (1.0 / QUANTA);
        Approach {
            offset: [x, y],
            distance,
            per_distance: self.splat(1.0) / max(distance, self.splat(BLUNTED)),
            closing: (self.splat(other.velocity.x) - self.velocity[0]) * x
                + (self.splat(other.velocity.y) - self.velocity[1]) * y,
            viscosity: other.viscosity,
            substance: other.substance,
            load,
        }
    }

    #[inline(always)]
    pub fn add_forces(&self, approaches: &[Approach<S>], sums: &mut [Widest<S>; 2]) {
        let (zero, most_shock): (Widest<S>, Widest<S>) = (self.splat(0.0), self.splat(SHOCK_SPEED * speed_scale()));
        for &Approach { offset: [x, y], distance, per_distance, closing, viscosity, substance, load } in approaches {
            let rest: Widest<S> = max(self.splat(1.0) - distance, zero);
            let square: Widest<S> = rest * rest;
            let closing: Widest<S> = closing * per_distance;
            let damping: Widest<S> = (self.viscosity + viscosity + clamp(closing, zero, most_shock)) * closing;
            let beyond: Widest<S> = distance - NEAR / RANGE;
            let overlap: Widest<S> = min(beyond, zero);
            let pull: Widest<S> = (self.substance.simd_eq(substance).select(beyond, overlap) - overlap) * self.tension;
            let lighter: Widest<S> = min(self.density, self.splat(load.density)) * per_distance;
            let force: Widest<S> = (self.pressure + load.pressure) * (rest * square)
                + (overlap * overlap + square * (damping - pull)) * lighter;
            sums[0] += force * x;
            sums[1] += force * y;
        }
    }
}
