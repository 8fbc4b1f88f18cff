//! The distance from a convex shape to a point.

use bevy::math::Vec2;

use super::{
    Polygon, Shape,
    math::{clamp, sign},
};

/// Where a shape's outline is nearest to a point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Surface {
    /// Out of the shape.
    pub normal: Vec2,
    /// Negative within the shape.
    pub distance: f32,
}

impl Shape {
    /// `point` and the normal are along the shape's own axes.
    #[inline]
    pub fn surface_near(&self, point: Vec2) -> Surface {
        let core: Vec2 = match *self {
            Self::Circle { .. } => Vec2::ZERO,
            Self::Capsule { half_length, .. } => Vec2::X * half_length,
            Self::Box { half_size } | Self::RoundedBox { core: half_size, .. } => half_size,
            Self::Polygon(ref polygon) => return near_polygon(polygon, point),
        };
        let outside: Vec2 = point.abs() - core;
        let (normal, distance): (Vec2, f32) = match outside.length() {
            length if outside.x > 0.0 && outside.y > 0.0 && length > 0.0 => (outside / length, length),
            _ if outside.x > outside.y => (Vec2::X, outside.x),
            _ => (Vec2::Y, outside.y),
        };
        Surface { normal: normal * point.map(sign), distance: distance - self.rolling_radius() }
    }
}

/// The nearest point is on the face that `point` is farthest out from.
fn near_polygon(polygon: &Polygon, point: Vec2) -> Surface {
    let corners = &polygon.corners;
    let mut best: usize = 0;
    let mut height: f32 = f32::NEG_INFINITY;
    for (index, corner) in corners.iter().enumerate() {
        let own: f32 = corner.normal.dot(point - corner.point);
        if own > height {
            (best, height) = (index, own);
        }
    }
    let normal: Vec2 = corners[best].normal;
    let start: Vec2 = corners[best].point;
    let length: f32 = normal.perp_dot(corners[(best + 1) % corners.len()].point - start);
    let along: f32 = normal.perp_dot(point - start);
    let way: Vec2 = Vec2::new(height, along - clamp(along, 0.0, length));
    if height <= 0.0 || way.y == 0.0 || way.length() == 0.0 {
        return Surface { normal, distance: height };
    }
    Surface { normal: normal.rotate(way / way.length()), distance: way.length() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::nearest;

    #[test]
    fn it_agrees_with_the_distance_between_two_shapes() {
        let outline = [(-1.0, -0.5), (1.5, -0.7), (0.9, 0.2), (0.0, 1.0)].map(Into::into);
        let shapes: [Shape; 5] = [
            Shape::Circle { radius: 0.7 },
            Shape::Box { half_size: Vec2::new(1.0, 0.4) },
            Shape::Capsule { half_length: 1.0, radius: 0.2 },
            Shape::RoundedBox { core: Vec2::new(0.8, 0.3), radius: 0.25 },
            Polygon::shape(outline).expect("it has area").0,
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for shape in shapes.iter().cycle().take(5000) {
            let point: Vec2 = 5.0 * Vec2::new(random.f32(), random.f32()) - 2.5;
            let expected = nearest((shape, Vec2::X), (&Shape::POINT, Vec2::X), point);
            let found: Surface = shape.surface_near(point);
            assert!((found.distance - expected.distance).abs() < 1e-4, "{shape:?} {point}");
            assert!(found.distance < 0.01 || found.normal.distance(expected.normal) < 1e-2, "{shape:?} {point}");
        }
    }
}
