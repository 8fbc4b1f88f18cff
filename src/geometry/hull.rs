//! Any shape as a convex core, grown by a radius.

use bevy::math::Vec2;
use smallvec::SmallVec;

use super::{Shape, Turned};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Corner {
    pub point: Vec2,
    /// Of the face from here to the next corner.
    pub normal: Vec2,
}

/// A side of a core, which runs from `start` along `normal.perp()`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Face {
    pub start: Vec2,
    pub end: Vec2,
    pub normal: Vec2,
}

impl Face {
    /// The ends of a capsule, and all sides of a circle, have none.
    pub fn has_length(&self) -> bool {
        self.start != self.end
    }

    /// Where it starts and ends along `normal.perp()`.
    pub fn span(&self) -> (f32, f32) {
        (self.normal.perp_dot(self.start), self.normal.perp_dot(self.end))
    }
}

/// Along the world's axes, from the shape's origin. Circles and capsules are flattened boxes.
pub(super) struct Hull {
    corners: SmallVec<[Corner; 8]>,
    pub radius: f32,
}

impl Hull {
    pub fn of((shape, axis): Turned) -> Self {
        let half_size = match *shape {
            Shape::Circle { .. } => Vec2::ZERO,
            Shape::Box { half_size } => half_size,
            Shape::Capsule { half_length, .. } => Vec2::new(half_length, 0.0),
            Shape::Polygon(ref polygon) => {
                let turned = |it: &Corner| Corner { point: axis.rotate(it.point), normal: axis.rotate(it.normal) };
                return Self { corners: polygon.corners.iter().map(turned).collect(), radius: 0.0 };
            }
        };
        let (across, up) = (axis.perp(), axis.perp() * half_size.y);
        let right = axis * half_size.x;
        let corners = [(right + up, across), (up - right, -axis), (-right - up, -across), (right - up, axis)];
        Self {
            corners: SmallVec::from_slice(&corners.map(|(point, normal)| Corner { point, normal })),
            radius: shape.rolling_radius(),
        }
    }

    pub fn points(&self) -> impl Iterator<Item = Vec2> {
        self.corners.iter().map(|corner| corner.point)
    }

    pub fn faces(&self) -> impl Iterator<Item = Face> {
        let ends = self.corners[1..].iter().chain(&self.corners[..1]);
        self.corners.iter().zip(ends).map(|(start, end)| Face {
            start: start.point,
            end: end.point,
            normal: start.normal,
        })
    }

    /// The corner of the core that is farthest along `direction`.
    pub fn farthest(&self, direction: Vec2) -> Vec2 {
        let first = self.corners[0].point;
        self.points().fold(first, |best, point| if point.dot(direction) > best.dot(direction) { point } else { best })
    }

    /// The face that looks most nearly along `direction`. A circle has none.
    pub fn face_toward(&self, direction: Vec2) -> Option<Face> {
        let is_better = |face: &Face, best: &Face| face.normal.dot(direction) > best.normal.dot(direction);
        self.faces().filter(Face::has_length).reduce(|best, face| if is_better(&face, &best) { face } else { best })
    }
}
