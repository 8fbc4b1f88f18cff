//! The one form that every lock, limit, motor and spring takes in a substep. In the direct solver, rods and contacts take it too.
//!
//! A row has a Jacobian, which turns the two bodies' velocities into one speed. Its impulse follows from the speed
//! that the solve leaves: `clamp(preload + stiffness · (wanted − speed), low, high)`. This is Catto's soft
//! constraint (2011), written for the impulse.

use crate::engine::simd::{Real, Vector};

/// Something for each of two bodies: along x, along y, and about z.
pub(crate) type Sides<T> = [[T; 3]; 2];

/// The Jacobian of the relative turn.
#[inline(always)]
pub(crate) fn turning<T: Real>(like: T) -> Sides<T> {
    let (zero, one) = (like.zero(), like.constant(1.0));
    [[zero, zero, -one], [zero, zero, one]]
}

/// The Jacobian of the speed at which the ends of `arms` part along `direction`.
#[inline(always)]
pub(crate) fn along<T: Real>(direction: Vector<T>, arms: [Vector<T>; 2]) -> Sides<T> {
    [[-direction.x, -direction.y, -arms[0].cross(direction)], [direction.x, direction.y, arms[1].cross(direction)]]
}

#[inline(always)]
pub(crate) fn dot<T: Real>([a, b]: &Sides<T>, [c, d]: &Sides<T>) -> T {
    (a[0] * c[0] + b[0] * d[0]) + (a[1] * c[1] + b[1] * d[1]) + (a[2] * c[2] + b[2] * d[2])
}

/// The product of each part.
#[inline(always)]
pub(crate) fn product<T: Real>([a, b]: &Sides<T>, [c, d]: &Sides<T>) -> Sides<T> {
    [[a[0] * c[0], a[1] * c[1], a[2] * c[2]], [b[0] * d[0], b[1] * d[1], b[2] * d[2]]]
}

#[inline(always)]
pub(crate) fn add_scaled<T: Real>([a, b]: &Sides<T>, [c, d]: &Sides<T>, scale: T) -> Sides<T> {
    [
        [a[0] + c[0] * scale, a[1] + c[1] * scale, a[2] + c[2] * scale],
        [b[0] + d[0] * scale, b[1] + d[1] * scale, b[2] + d[2] * scale],
    ]
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Row<T> {
    pub preload: T,
    /// In impulse for each unit of speed, which is a mass.
    pub stiffness: T,
    pub wanted: T,
    pub low: T,
    pub high: T,
}

/// How firmly a solver holds one row.
#[derive(Clone, Copy)]
pub(crate) struct Softness<T> {
    /// The stiffness of a row that corrects an error, and of one that only keeps a speed.
    pub correcting: T,
    pub rigid: T,
    /// The speed of correction for each unit of error, and the most that it comes to.
    pub correction_rate: f32,
    pub max_correction: T,
    pub seconds: f32,
    /// After the bodies have moved, rows correct nothing, and take back the speed that they added.
    pub is_relaxing: bool,
}

/// In each of these, `impulse` is what the row has applied so far.
impl<T: Real> Row<T> {
    /// Keeps `error` at zero.
    #[inline(always)]
    pub fn lock(error: T, impulse: T, softness: &Softness<T>) -> Self {
        let zero = error.zero();
        let high = error.constant(f32::MAX);
        if softness.is_relaxing {
            return Self { preload: impulse, stiffness: softness.rigid, wanted: zero, low: -high, high };
        }
        let wanted: T =
            -error.times(softness.correction_rate).within(-softness.max_correction, softness.max_correction);
        Self { preload: zero, stiffness: softness.correcting, wanted, low: -high, high }
    }

    /// Keeps `room` from falling below zero, and only pushes. While there is room, it allows the speed that uses it up.
    #[inline(always)]
    pub fn stop(room: T, impulse: T, softness: &Softness<T>) -> Self {
        let zero = room.zero();
        let closed = Self::lock(room, impulse, softness);
        let wanted: T = zero.if_below(room, -room.times(1.0 / softness.seconds), closed.wanted);
        Self { wanted, stiffness: zero.if_below(room, softness.rigid, closed.stiffness), low: zero, ..closed }
    }

    /// Keeps a speed, with an impulse of at most `most`. It builds on its impulse, and so does not creep under a load.
    #[inline(always)]
    pub fn drive(wanted: T, most: T, impulse: T, softness: &Softness<T>) -> Self {
        Self { preload: impulse, stiffness: softness.rigid, wanted, low: -most, high: most }
    }

    /// Resists any speed, in proportion to it.
    #[inline(always)]
    pub fn damper(stiffness: T) -> Self {
        let (zero, high): (T, T) = (stiffness.zero(), stiffness.constant(f32::MAX));
        Self { preload: zero, stiffness, wanted: zero, low: -high, high }
    }

    /// Applies `impulse` whatever the speed.
    #[inline(always)]
    pub fn fixed(impulse: T) -> Self {
        Self { preload: impulse, stiffness: impulse.zero(), wanted: impulse.zero(), low: impulse, high: impulse }
    }

    /// The same row for the opposite Jacobian.
    #[inline(always)]
    pub fn reversed(self) -> Self {
        Self { preload: -self.preload, wanted: -self.wanted, low: -self.high, high: -self.low, ..self }
    }

    #[inline(always)]
    pub fn unbounded_impulse(&self, speed: T) -> T {
        self.preload + self.stiffness * (self.wanted - speed)
    }

    /// The impulse that meets this row alone, if each unit of it adds `inverse_mass` to `speed`. The change `Δ` solves
    /// `impulse + Δ = preload + stiffness · (wanted − speed − Δ · inverse_mass)`.
    #[inline(always)]
    pub fn solve(&self, speed: T, impulse: T, inverse_mass: T) -> T {
        let change: T =
            (self.unbounded_impulse(speed) - impulse) / (speed.constant(1.0) + self.stiffness * inverse_mass);
        (impulse + change).within(self.low, self.high)
    }
}
