//! The true distance between two shapes.

use bevy::math::Vec2;

use super::{
    Shape, Turned,
    circles::{BoxCircle, CircleBox, CircleCircle},
    hulls::HullPair,
    manifold::Pairing,
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Nearest {
    /// From the first shape to the second.
    pub normal: Vec2,
    /// Negative if they overlap.
    pub distance: f32,
    /// On the second shape's outline, measured from its origin.
    pub on_second: Vec2,
}

/// `offset` is from the first to the second.
pub(crate) fn nearest(first: Turned, second: Turned, offset: Vec2) -> Nearest {
    match (first.0, second.0) {
        (&Shape::Circle { radius: first }, &Shape::Circle { radius: second }) => {
            by_contact(&CircleCircle { first, second }, offset)
        }
        _ if let Some(pairing) = BoxCircle::of(first, second.0) => by_contact(&pairing, offset),
        _ if let Some(pairing) = BoxCircle::of(second, first.0) => by_contact(&CircleBox(pairing), offset),
        _ => by_contact(&HullPair::exact(first, second), offset),
    }
}

fn by_contact(pairing: &impl Pairing, offset: Vec2) -> Nearest {
    let gap = pairing.gap(offset);
    let on_second = pairing.contact(offset, gap, Vec2::ZERO).map_or(Vec2::ZERO, |it| it.deepest().on_second);
    Nearest { normal: gap.normal, distance: gap.distance, on_second }
}
