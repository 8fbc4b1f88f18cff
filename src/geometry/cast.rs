//! When a moving shape reaches one that stands still, by Brian Mirtich's conservative advancement.

use bevy::math::Vec2;

use super::{
    Nearest, Rotor, Turned,
    math::{max, min},
    nearest,
};

/// Only a shape that spins wildly beside another needs as many.
const MAX_ADVANCES: usize = 64;

/// A cast stops within this share of its `graze` from the surface.
const CAST_PRECISION: f32 = 0.01;

/// A steady move and turn. Times are multiples of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Path {
    /// From the other shape's origin to the point that this one turns about.
    pub pivot: Vec2,
    /// From there to this shape's origin.
    pub arm: Vec2,
    pub motion: Vec2,
    pub turn: f32,
}

/// The first time, up to `limit`, at which `moving` is as near to `still` as `target`, give or take
/// `tolerance`. If that takes too long to find, the time is an earlier one.
pub(crate) fn time_of_distance(
    still: Turned,
    (shape, axis): Turned,
    path: &Path,
    (target, tolerance): (f32, f32),
    limit: f32,
) -> Option<(f32, Nearest)> {
    let arm_length = path.arm.length();
    let swing = (arm_length + shape.swing_radius()) * path.turn.abs();
    let mut time = 0.0;
    for advances in 1.. {
        let turned = Rotor::from_angle(path.turn * time).axis();
        let (arm, axis) = (turned.rotate(path.arm), turned.rotate(axis));
        let near = nearest(still, (shape, axis), path.pivot + path.motion * time + arm);
        let (room, closing) = (near.distance - target, -near.normal.dot(path.motion));
        if room < tolerance || advances == MAX_ADVANCES {
            return Some((time, near));
        }
        let mut advance = time_to_close(room, closing + swing);
        if swing > 0.0 {
            // However it turns, it stays within a circle. That lets a many-sided wheel roll.
            let unused = arm_length + shape.outer_radius() - (shape.extent(axis, -near.normal) - arm.dot(near.normal));
            if room > unused {
                advance = max(advance, time_to_close(room - unused, closing));
            }
        }
        // Rounding may leave no time between this one and the next.
        if time + advance == time {
            return Some((time, near));
        }
        time += advance;
        if time.is_nan() || time > limit {
            break;
        }
    }
    None
}

fn time_to_close(room: f32, speed: f32) -> f32 {
    if speed > 0.0 { room / speed } else { f32::INFINITY }
}

/// How far `moving` goes from `offset` along the unit vector `direction` until it touches `still`.
/// A path that would go no deeper into it than `graze` is a miss.
pub(crate) fn cast_shape(
    still: Turned,
    moving: Turned,
    (offset, direction): (Vec2, Vec2),
    limit: f32,
    graze: f32,
) -> Option<(f32, Nearest)> {
    let path = Path { pivot: offset, arm: Vec2::ZERO, motion: direction, turn: 0.0 };
    let graze = min(graze, 0.25 * (still.0.inner_radius() + moving.0.inner_radius()));
    let tolerance = max(CAST_PRECISION * graze, f32::EPSILON * offset.abs().max_element());
    let touch = time_of_distance(still, moving, &path, (0.0, tolerance), limit)?;
    let onward = Path { pivot: offset + direction * touch.0, ..path };
    let beyond = 2.0 * (still.0.outer_radius() + moving.0.outer_radius());
    let (_, deep) = time_of_distance(still, moving, &onward, (-graze, tolerance), beyond)?;
    // Where two corners touch, the normal is anyone's guess.
    let is_blocking = touch.1.normal.dot(direction) < 0.0 || touch.1.distance < -graze;
    Some(if is_blocking { touch } else { (touch.0, Nearest { normal: deep.normal, ..touch.1 }) })
}
