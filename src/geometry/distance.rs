//! The true distance between two shapes.

use bevy::math::Vec2;

use super::{
    Shape,
    boxes::BoxBox,
    circles::{BoxCircle, CircleBox, CircleCircle},
    manifold::{Gap, Pairing},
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

/// Each shape is given with the direction of its x axis. `offset` is from the first to the second.
pub(crate) fn nearest(first: (Shape, Vec2), second: (Shape, Vec2), offset: Vec2) -> Nearest {
    match (first.0, second.0) {
        (Shape::Circle { radius: first }, Shape::Circle { radius: second }) => {
            by_contact(&CircleCircle { first, second }, offset)
        }
        (Shape::Box { half_size }, Shape::Circle { radius }) => {
            by_contact(&BoxCircle { half_size, axis: first.1, radius }, offset)
        }
        (Shape::Circle { radius }, Shape::Box { half_size }) => {
            by_contact(&CircleBox(BoxCircle { half_size, axis: second.1, radius }), offset)
        }
        (Shape::Box { half_size: a }, Shape::Box { half_size: b }) => {
            let boxes = BoxBox::new((a, first.1), (b, second.1), 0.0);
            if boxes.gap(offset).distance <= 0.0 {
                by_contact(&boxes, offset)
            } else {
                by_corners((a, first.1), (b, second.1), offset)
            }
        }
    }
}

fn by_contact(pairing: &impl Pairing, offset: Vec2) -> Nearest {
    let gap = pairing.gap(offset);
    let on_second = pairing.contact(offset, gap, Vec2::ZERO).map_or(Vec2::ZERO, |manifold| {
        let [low, high] = manifold.points;
        if high.separation < low.separation { high.on_second } else { low.on_second }
    });
    Nearest { normal: gap.normal, distance: gap.distance, on_second }
}

/// Boxes that are apart are nearest at a corner of one of them.
fn by_corners(first: (Vec2, Vec2), second: (Vec2, Vec2), offset: Vec2) -> Nearest {
    let to_point = |(half_size, axis): (Vec2, Vec2), point: Vec2| BoxCircle { half_size, axis, radius: 0.0 }.gap(point);
    let mut best = Nearest { normal: Vec2::Y, distance: f32::INFINITY, on_second: Vec2::ZERO };
    for signs in [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)] {
        let corner = second.1.rotate(second.0 * signs);
        let Gap { normal, distance } = to_point(first, offset + corner);
        if distance < best.distance {
            best = Nearest { normal, distance, on_second: corner };
        }
        let corner = first.1.rotate(first.0 * signs) - offset;
        let Gap { normal, distance } = to_point(second, corner);
        if distance < best.distance {
            best = Nearest { normal: -normal, distance, on_second: corner - normal * distance };
        }
    }
    best
}
