//! When a shape that moves in a straight line reaches one that stands still.

use bevy::math::Vec2;

use super::{
    Nearest, Sweep, Turned,
    math::{max, min},
    nearest_now, time_of_approach,
};

/// A cast stops within this share of its `graze` from the surface.
const CAST_PRECISION: f32 = 0.01;

/// How far `moving` goes from `offset` along the unit vector `direction` until it touches `still`.
/// A path that would go no deeper into it than `graze` is a miss.
pub(crate) fn cast_shape(
    still: Turned,
    moving: Turned,
    (offset, direction): (Vec2, Vec2),
    limit: f32,
    graze: f32,
) -> Option<(f32, Nearest)> {
    let sweeps: [Sweep; 2] =
        [Sweep::straight(still, Vec2::ZERO, Vec2::ZERO), Sweep::straight(moving, offset, direction)];
    let graze = min(graze, 0.25 * (still.0.inner_radius() + moving.0.inner_radius()));
    let tolerance = max(CAST_PRECISION * graze, f32::EPSILON * offset.abs().max_element());
    let touch = time_of_approach(&sweeps, nearest_now(&sweeps), (0.0, tolerance), limit)?;
    let onward: [Sweep; 2] = sweeps.map(|sweep| sweep.after(touch.0));
    let beyond = 2.0 * (still.0.outer_radius() + moving.0.outer_radius());
    let (_, deep) = time_of_approach(&onward, touch.1, (-graze, tolerance), beyond)?;
    // Where two corners touch, the normal is anyone's guess.
    let is_blocking = touch.1.normal.dot(direction) < 0.0 || touch.1.distance < -graze;
    Some(if is_blocking { touch } else { (touch.0, Nearest { normal: deep.normal, ..touch.1 }) })
}
