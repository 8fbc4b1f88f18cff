//! The part that two shapes have in common, by Sutherland and Hodgman's clipping.

use core::f32::consts::TAU;

use bevy::math::Vec2;
use smallvec::SmallVec;

use super::{
    Rotor, Shape, Turned,
    outline::{edges, rounded_outline},
};

/// A circle is taken for a polygon with this many sides.
const SIDES: usize = 32;
/// That polygon's corners lie this many radii out, which gives it the circle's area: √(τ / (32·sin(τ / 32))).
const BULGE: f32 = 1.003_222_1;

/// Convex and anticlockwise.
type Outline = SmallVec<[Vec2; SIDES + 8]>;

/// The area, and its centroid from `first`'s origin. `offset` is from `first` to `second`.
pub(crate) fn common_part(first: Turned, second: Turned, offset: Vec2) -> (f32, Vec2) {
    let mut part = outline(first);
    for [start, end] in edges(&outline(second)) {
        part = left_of(&part, start + offset, end - start);
    }
    let mut doubled_area = 0.0;
    let mut moment = Vec2::ZERO;
    for [a, b] in edges(&part) {
        doubled_area += a.perp_dot(b);
        moment += (a + b) * a.perp_dot(b);
    }
    if doubled_area > 0.0 { (0.5 * doubled_area, moment / (3.0 * doubled_area)) } else { (0.0, Vec2::ZERO) }
}

fn outline((shape, axis): Turned) -> Outline {
    let turn = Rotor::from_angle(TAU / SIDES as f32).axis();
    let rim = |start: Vec2| core::iter::successors(Some(start * BULGE), move |&point| Some(turn.rotate(point)));
    match *shape {
        // It does not turn with the body, so a ball has no side that it would rather float on.
        Shape::Circle { radius } => rim(Vec2::X * radius).take(SIDES).collect(),
        Shape::Box { half_size: Vec2 { x, y } } => {
            [(-x, -y), (x, -y), (x, y), (-x, y)].into_iter().map(|corner| axis.rotate(corner.into())).collect()
        }
        Shape::Capsule { half_length, radius } => {
            let cap = |out: Vec2| rim(-out.perp() * radius).take(SIDES / 2 + 1).map(move |it| it + out * half_length);
            cap(axis).chain(cap(-axis)).collect()
        }
        Shape::RoundedBox { core, radius } => rounded_outline(core.as_dvec2(), radius.into())
            .into_iter()
            .map(|point| axis.rotate(point.as_vec2()))
            .collect(),
        Shape::Polygon(ref polygon) => polygon.corners.iter().map(|corner| axis.rotate(corner.point)).collect(),
    }
}

fn left_of(outline: &[Vec2], start: Vec2, way: Vec2) -> Outline {
    let mut kept = Outline::new();
    for [a, b] in edges(outline) {
        let [a_in, b_in] = [a, b].map(|point| way.perp_dot(point - start));
        kept.extend((a_in >= 0.0).then_some(a));
        kept.extend(((a_in >= 0.0) != (b_in >= 0.0)).then(|| a + (b - a) * (a_in / (a_in - b_in))));
    }
    kept
}
