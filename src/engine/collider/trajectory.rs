//! The way that a body takes through a step. Times are shares of the step.

use bevy::math::{Vec2, Vec3, Vec3Swizzles};

use super::Collider;
use crate::geometry::{Rotor, Sweep};

/// From a time on, the body turns steadily about a pivot that moves steadily. A free body's pivot is its centre of
/// mass, and a flipper's is its hinge.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Trajectory {
    since: f32,
    /// How far the centre of mass had moved by then, and the body had turned.
    travel: Vec3,
    /// From the pivot to the centre of mass, then.
    lever: Vec2,
    /// The pivot's move and the turn, in a whole step.
    pub rates: Vec3,
}

impl Trajectory {
    /// With `lever` as the step begins.
    #[inline]
    pub fn new(lever: Vec2, rates: Vec3) -> Self {
        Self { since: 0.0, travel: Vec3::ZERO, lever, rates }
    }

    /// The one that ends after `travel`.
    #[inline]
    pub fn ending_at(travel: Vec3, lever: Vec2) -> Self {
        let swung: Vec2 = Self::new(lever, Vec3::Z * travel.z).at(1.0).travel.xy();
        Self::new(lever, travel - swung.extend(0.0))
    }

    /// The same trajectory, told from `time` on.
    #[inline]
    pub fn at(&self, time: f32) -> Self {
        let way: Vec3 = self.rates * (time - self.since);
        let lever: Vec2 =
            if self.lever == Vec2::ZERO { Vec2::ZERO } else { Rotor::from_angle(way.z).rotate(self.lever) };
        Self { since: time, travel: self.travel + way + (lever - self.lever).extend(0.0), lever, rates: self.rates }
    }

    #[inline]
    pub fn travel(&self) -> Vec3 {
        self.travel
    }

    #[inline]
    pub fn lever(&self) -> Vec2 {
        self.lever
    }

    /// Goes on from where it is, about another pivot.
    pub fn continued(&self, lever: Vec2, rates: Vec3) -> Self {
        Self { lever, rates, ..*self }
    }

    /// Of one of the body's colliders, measured from `origin`.
    #[inline]
    pub fn sweep<'a>(&self, collider: &'a Collider, origin: Vec2) -> Sweep<'a> {
        let turned: Vec2 = if self.travel.z == 0.0 { Vec2::X } else { Rotor::from_angle(self.travel.z).axis() };
        let arm: Vec2 = turned.rotate(collider.arm) + self.lever;
        Sweep {
            shape: &collider.spec.shape,
            axis: turned.rotate(collider.axis),
            pivot: collider.offset_from(origin) - collider.arm + self.travel.xy() - self.lever,
            arm,
            motion: self.rates.xy(),
            // A ball that spins on the spot stays as it is.
            turn: if collider.is_round && arm == Vec2::ZERO { 0.0 } else { self.rates.z },
        }
    }
}
