//! Compare-and-select arithmetic. The built-in `min` and `max` treat ±0 and NaN differently from
//! one platform to the next.

use bevy::math::Vec2;

#[inline]
pub(crate) fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline]
pub(crate) fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline]
pub(crate) fn clamp(value: f32, low: f32, high: f32) -> f32 {
    min(max(value, low), high)
}

/// 1 or -1, with both zeros counted as positive.
#[inline]
pub(crate) fn sign(value: f32) -> f32 {
    if value < 0.0 { -1.0 } else { 1.0 }
}

/// `vector`, shortened to `limit` if it is longer.
#[inline]
pub(crate) fn limit_length(vector: Vec2, limit: f32) -> Vec2 {
    if vector.length_squared() <= limit * limit {
        return vector;
    }
    // In `f64`, because the square of a finite length can overflow.
    let wide = vector.as_dvec2();
    (wide * (f64::from(limit) / wide.length())).as_vec2()
}

/// How far rounding may have moved a point that was worked out from ones as large as `point`.
#[inline]
pub(crate) fn blur(point: Vec2) -> f32 {
    2.0 * f32::EPSILON * max(point.x.abs(), point.y.abs())
}

/// `vector` in the frame whose x axis is the unit vector `axis`.
#[inline]
pub(crate) fn unrotate(axis: Vec2, vector: Vec2) -> Vec2 {
    Vec2::new(axis.dot(vector), axis.perp_dot(vector))
}
