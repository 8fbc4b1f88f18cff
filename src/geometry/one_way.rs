//! The geometry of platforms that are solid from one side.

use bevy::math::Vec2;

use super::{Turned, hull::Hull};

/// The cosine of the steepest solid slope, 60°.
const STEEPEST: f32 = 0.5;

pub(crate) fn faces_up(normal: Vec2, up: Vec2) -> bool {
    normal.dot(up) > STEEPEST
}

/// How far all of `rider` is above the solid face of `platform` that is nearest to `normal`.
/// `offset` is from the platform to the rider.
pub(crate) fn height_above(platform: Turned, rider: Turned, offset: Vec2, normal: Vec2, up: Vec2) -> f32 {
    let hull = Hull::of(platform);
    let solid = hull.faces().filter(|face| face.has_length() && faces_up(face.normal, up)).map(|face| face.normal);
    let normal =
        solid.reduce(|best, next| if next.dot(normal) > best.dot(normal) { next } else { best }).unwrap_or(normal);
    normal.dot(offset) - platform.0.extent(platform.1, normal) - rider.0.extent(rider.1, -normal)
}
