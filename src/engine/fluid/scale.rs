//! The lengths and speeds that follow from the size of a particle, and the length of a tick.

use crate::{
    engine::time_step::Step,
    geometry::math::{max, min},
    state::impl_plain_value,
};

/// Particles act on each other within this many sizes. With fewer neighbours, they lock into a crystal that bears shear.
pub(super) const RANGE: f32 = 2.4;

/// A particle's centre stays this many sizes from a solid. It is over a half because the layer along a wall has
/// neighbours on one side only, and so packs more densely. With this, a pool has the area of its particles.
const RADIUS: f32 = 0.78;

/// The sides of a cell of a hexagonal lattice whose area is 1.
pub(crate) const LATTICE: [f32; 2] = [1.074_57, 0.930_605];

/// The square of the speed of sound, over gravity times the size. A column of `n` particles is compressed by `n` over
/// this at its foot.
pub(super) const STIFFNESS: f32 = 3600.0;

/// Stiffness and surface tension go by this gravity, in m/s². Stiffness follows a stronger one.
const USUAL_GRAVITY: f32 = 10.0;

/// Sound may cross this many sizes in a tick. A fluid at rest density turns unstable at 2.3.
const COURANT_NUMBER: f32 = 1.6;

/// That times the viscosity may be this much. It turns unstable at about 1.4.
const VISCOUS_NUMBER: f32 = 0.9;

/// The viscosity that is added between particles which rush at each other (Monaghan, 1992).
pub(super) const SHOCK_VISCOSITY: f32 = 0.3;

/// A substep that needs more ticks than this has a softer fluid, so that it still ends soon.
const MAX_TICKS: f32 = 64.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Scale {
    /// The side of the square that a particle fills.
    pub size: f32,
    pub(super) sound_speed: f32,
    pub(super) usual_gravity: f32,
}

impl Scale {
    pub fn new(size: f32, gravity: f32, units_per_meter: f32) -> Self {
        let usual_gravity: f32 = USUAL_GRAVITY * units_per_meter;
        Self { size, sound_speed: (STIFFNESS * size).sqrt() * max(gravity, usual_gravity).sqrt(), usual_gravity }
    }

    #[inline]
    pub(super) fn range(&self) -> f32 {
        RANGE * self.size
    }

    /// No particle has a contact with a solid that is farther.
    #[inline]
    pub(super) fn reach(&self) -> f32 {
        1.05 * self.size
    }

    /// The mean of the particles'.
    #[inline]
    pub(super) fn radius(&self) -> f32 {
        RADIUS * self.size
    }
}

/// A part of a substep.
#[derive(Clone, Copy, Default)]
pub(super) struct Tick {
    /// How many make a substep.
    pub count: u32,
    pub seconds: f32,
    pub scale: Scale,
    pub max_speed: f32,
}

impl Tick {
    /// A light particle among heavy ones rings faster, by the root of their `mass_ratio`.
    pub fn new(mut scale: Scale, mass_ratio: f32, viscosity: f32, step: &Step) -> Self {
        let crossed: f32 = scale.sound_speed * step.substep_seconds / scale.size;
        let needed: f32 = crossed
            * max((0.5 + 0.5 * mass_ratio).sqrt() / COURANT_NUMBER, (viscosity + SHOCK_VISCOSITY) / VISCOUS_NUMBER);
        let count: f32 = libm::ceilf(needed).clamp(1.0, MAX_TICKS);
        scale.sound_speed *= min(MAX_TICKS / needed, 1.0);
        Self { count: count as u32, seconds: step.substep_seconds / count, scale, max_speed: step.settings.max_speed }
    }
}

impl_plain_value!(Scale);
