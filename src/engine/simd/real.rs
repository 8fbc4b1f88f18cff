//! Arithmetic that is written once, and runs on eight lanes of `f32` or on one `f64`.
//!
//! Like all code that works in lanes, whatever is generic over [`Real`] must be inlined, and so has no closures.

use core::{
    f32::consts::TAU,
    ops::{Add, Div, Mul, Neg, Sub},
};

use fearless_simd::{Select, Simd, SimdBase, SimdFloat};

use super::lanes::{Lanes, Wide, max, min};

pub(crate) trait Real:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    /// What picks a value out of [`Lanes`]: an instruction set, or the index of one lane.
    type Lane: Copy;

    fn read(lane: Self::Lane, lanes: &Lanes) -> Self;

    /// `value`, as the same kind of number as this.
    fn constant(self, value: f32) -> Self;

    fn if_below(self, bound: Self, then: Self, otherwise: Self) -> Self;

    fn magnitude(self) -> Self;

    fn root(self) -> Self;

    fn rounded(self) -> Self;

    #[inline(always)]
    fn zero(self) -> Self {
        self.constant(0.0)
    }

    #[inline(always)]
    fn times(self, factor: f32) -> Self {
        self * self.constant(factor)
    }

    #[inline(always)]
    fn at_most(self, bound: Self) -> Self {
        self.if_below(bound, self, bound)
    }

    #[inline(always)]
    fn at_least(self, bound: Self) -> Self {
        bound.if_below(self, self, bound)
    }

    #[inline(always)]
    fn within(self, low: Self, high: Self) -> Self {
        self.at_least(low).at_most(high)
    }

    /// Zero where it is not above zero.
    #[inline(always)]
    fn inverse(self) -> Self {
        self.constant(f32::MIN_POSITIVE).if_below(self, self.constant(1.0) / self, self.zero())
    }

    /// This angle, less the whole turns that leave it nearest to zero.
    #[inline(always)]
    fn wrapped(self) -> Self {
        self - self.times(1.0 / TAU).rounded().times(TAU)
    }
}

impl Real for f64 {
    type Lane = usize;

    #[inline(always)]
    fn read(lane: usize, lanes: &Lanes) -> Self {
        lanes.0[lane].into()
    }

    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        value.into()
    }

    #[inline(always)]
    fn if_below(self, bound: Self, then: Self, otherwise: Self) -> Self {
        if self < bound { then } else { otherwise }
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn rounded(self) -> Self {
        // A sum this large has no bits left for a fraction.
        const LARGE: f64 = 1.5 / f64::EPSILON;
        (self + LARGE) - LARGE
    }
}

impl<S: Simd> Real for Wide<S> {
    type Lane = S;

    #[inline(always)]
    fn read(simd: S, lanes: &Lanes) -> Self {
        lanes.load(simd)
    }

    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    fn if_below(self, bound: Self, then: Self, otherwise: Self) -> Self {
        self.simd_lt(bound).select(then, otherwise)
    }

    #[inline(always)]
    fn at_most(self, bound: Self) -> Self {
        min(self, bound)
    }

    #[inline(always)]
    fn at_least(self, bound: Self) -> Self {
        max(self, bound)
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn rounded(self) -> Self {
        const LARGE: f32 = 1.5 / f32::EPSILON;
        (self + LARGE) - LARGE
    }
}

/// A vector in the plane, or a rotation as a complex number.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Vector<T> {
    pub x: T,
    pub y: T,
}

impl Vector<Lanes> {
    #[inline(always)]
    pub fn read<T: Real>(&self, lane: T::Lane) -> Vector<T> {
        Vector { x: T::read(lane, &self.x), y: T::read(lane, &self.y) }
    }

    pub fn set(&mut self, lane: usize, value: bevy::math::Vec2) {
        (self.x.0[lane], self.y.0[lane]) = value.into();
    }
}

impl<S: Simd> From<Vector<Wide<S>>> for Vector<Lanes> {
    #[inline(always)]
    fn from(vector: Vector<Wide<S>>) -> Self {
        Self { x: vector.x.into(), y: vector.y.into() }
    }
}

impl<T: Real> Vector<T> {
    /// The cosine and the sine, from Taylor's series for half the angle.
    #[inline(always)]
    pub fn from_angle(angle: T) -> Self {
        let half: T = angle.wrapped().times(0.5);
        let square = half * half;
        let (mut cos, mut sin) = (half.constant(-1.0 / 3_628_800.0), half.constant(-1.0 / 39_916_800.0));
        for [even, odd] in [[40_320.0, 362_880.0], [-720.0, -5040.0], [24.0, 120.0], [-2.0, -6.0], [1.0, 1.0]] {
            cos = half.constant(1.0 / even) + square * cos;
            sin = half.constant(1.0 / odd) + square * sin;
        }
        let rotor = Self { x: cos, y: sin * half };
        rotor.rotate(rotor)
    }

    /// The angle of a unit vector whose x is not negative. Each step halves the angle, until the series of the
    /// arctangent is exact to `f32` precision.
    #[inline(always)]
    pub fn acute_angle(self) -> T {
        let one: T = self.x.constant(1.0);
        let mut tangent: T = self.y / (one + self.x);
        for _ in 0..2 {
            tangent = tangent / (one + (one + tangent * tangent).root());
        }
        let mut sum: T = one.zero();
        for term in [9.0, 7.0, 5.0, 3.0, 1.0] {
            sum = one.constant(1.0 / term) - tangent * tangent * sum;
        }
        (sum * tangent).times(8.0)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> T {
        self.x * other.x + self.y * other.y
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> T {
        self.x * other.y - self.y * other.x
    }

    #[inline(always)]
    pub fn length(self) -> T {
        self.dot(self).root()
    }

    #[inline(always)]
    pub fn perp(self) -> Self {
        Self { x: -self.y, y: self.x }
    }

    #[inline(always)]
    pub fn rotate(self, other: Self) -> Self {
        Self { x: self.x * other.x - self.y * other.y, y: self.y * other.x + self.x * other.y }
    }

    #[inline(always)]
    pub fn unrotate(self, other: Self) -> Self {
        Self { x: self.dot(other), y: self.cross(other) }
    }
}

impl<T: Real> Add for Vector<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<T: Real> Sub for Vector<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl<T: Real> Mul<T> for Vector<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_agree_with_trigonometry() {
        for step in -2000..=2000 {
            let angle: f64 = f64::from(step) * 0.01;
            let unit: Vector<f64> = Vector::from_angle(angle);
            assert!((unit - Vector { x: angle.cos(), y: angle.sin() }).length() < 2e-6, "{angle}");
            let acute: f64 = angle * core::f64::consts::FRAC_PI_2 / 20.0;
            assert!((Vector { x: acute.cos(), y: acute.sin() }.acute_angle() - acute).abs() < 1e-7, "{acute}");
        }
    }
}
