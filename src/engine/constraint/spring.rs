//! Springs, as rows.

use core::f32::consts::FRAC_PI_4;

use super::row::Row;
use crate::engine::simd::{Real, Vector};

/// A spring whose phase moves by under the root of this in a substep follows Verlet's rule, and keeps its energy.
/// A stiffer one looks ahead, which damps it but keeps it stable.
const EXPLICIT_LIMIT: f32 = 0.1;

/// Looking ahead would also slow the swing, so a spring that is given by its frequency is stiffened to keep its
/// period, up to this phase in a substep.
const TUNED_PHASE: f32 = FRAC_PI_4;

/// A spring is as good as rigid at this many times the mass that it moves, in a substep. More could overflow.
const RIGID: f32 = 1e7;

/// The impulse in a substep: for each unit of stretch, and for each unit of speed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Gains<T> {
    pub stiffness: T,
    pub damping: T,
}

impl<T: Real> Gains<T> {
    /// `per_mass` is 1 or 0, as `SpringDef::is_per_mass`. The gains are then for each unit of mass too.
    #[inline(always)]
    pub fn new([stiffness, damping]: [T; 2], per_mass: T, seconds: f32) -> Self {
        let one = stiffness.constant(1.0);
        let square = stiffness.times(seconds * seconds);
        // With `s = k·h²/m` and `e = EXPLICIT_LIMIT`, a substep's recurrence has the roots of `(1 + s − e)·z² − (2 − e)·z + 1`.
        // They turn by `tuned` when `√(1 + s − e) = (1 − e/2) / cos(tuned)`, which gives `s`.
        let tuned = square.root().at_most(one.constant(TUNED_PHASE));
        let kept = 1.0 - 0.5 * EXPLICIT_LIMIT;
        let root: T = one.constant(kept) / Vector::from_angle(tuned).x;
        let stiffening: T = (root * root + one.constant(1.0 - 2.0 * kept)) / (tuned * tuned);
        let factor: T = one.constant(EXPLICIT_LIMIT).if_below(square * per_mass, stiffening, one);
        Self { stiffness: (stiffness * factor).times(seconds), damping: damping.times(seconds) }
    }

    #[inline(always)]
    pub fn scaled(self, mass: T) -> Self {
        Self { stiffness: self.stiffness * mass, damping: self.damping * mass }
    }

    /// `mass` is what the spring moves if nothing else holds its ends.
    #[inline(always)]
    pub fn row(self, stretch: T, mass: T, seconds: f32) -> Row<T> {
        let zero = mass.zero();
        let high = mass.constant(f32::MAX);
        let stiffness: T = self.stiffness.at_most(mass.times(RIGID / seconds));
        let look_ahead: T = (stiffness.times(seconds) - mass.times(EXPLICIT_LIMIT)).at_least(zero);
        let resistance: T = look_ahead + self.damping.at_most(mass.times(RIGID));
        Row { preload: -stiffness * stretch, stiffness: resistance, wanted: zero, low: -high, high }
    }
}
