//! Rotations in the plane.

use core::ops::Mul;

use bevy::math::Vec2;

use super::math::sign;

/// A rotation, held as the cosine and sine of half its angle. Those are the `w` and `z` of its
/// quaternion, so it goes to and from a `Transform` with no trigonometry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rotor(pub Vec2);

/// Half-angles below this, in radians, take a short series that is exact to `f32` precision.
const SMALL_HALF_ANGLE: f32 = 0.125;

impl Rotor {
    pub const IDENTITY: Self = Self(Vec2::X);
    pub const HALF_TURN: Self = Self(Vec2::Y);

    #[inline]
    pub fn from_angle(angle: f32) -> Self {
        let half = 0.5 * angle;
        if half.abs() < SMALL_HALF_ANGLE {
            let square = half * half;
            let cos = 1.0 - square * (0.5 - square * (1.0 / 24.0));
            let sin = half * (1.0 - square * (1.0 / 6.0 - square * (1.0 / 120.0)));
            return Self(Vec2::new(cos, sin));
        }
        let (sin, cos) = libm::sincosf(half);
        Self(Vec2::new(cos, sin))
    }

    /// The angle, from -π to π.
    pub fn angle(self) -> f32 {
        let half = self.0 * sign(self.0.x);
        2.0 * libm::atan2f(half.y, half.x)
    }

    /// Where the rotation takes the x axis.
    #[inline]
    pub fn axis(self) -> Vec2 {
        self.0.rotate(self.0)
    }

    #[inline]
    pub fn rotate(self, vector: Vec2) -> Vec2 {
        self.axis().rotate(vector)
    }

    #[inline]
    pub fn inverse(self) -> Self {
        Self(Vec2::new(self.0.x, -self.0.y))
    }

    /// Like [`Self::normalized`], for one that only rounding has taken off unit length.
    #[inline]
    pub fn renormalized(self) -> Self {
        Self(self.0 * (1.5 - 0.5 * self.0.length_squared()))
    }

    #[inline]
    pub fn normalized(self) -> Self {
        Self(self.0 / self.0.length())
    }
}

impl Mul for Rotor {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self(self.0.rotate(other.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rotor_agrees_with_trigonometry_on_both_sides_of_the_series_limit() {
        for step in -300..=300 {
            let angle = step as f32 * 0.01;
            let rotor = Rotor::from_angle(angle);
            let (sin, cos) = f64::from(angle).sin_cos();
            let expected = Vec2::new(cos as f32, sin as f32);
            assert!(rotor.axis().distance(expected) < 3e-7, "{angle}");
            assert!((rotor.angle() - angle).abs() < 1e-6, "{angle}");
        }
    }
}
