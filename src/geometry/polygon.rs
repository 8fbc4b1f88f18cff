//! Convex polygons.

use std::sync::Arc;

use bevy::math::{DVec2, Vec2, Vec4, Vec4Swizzles};

use super::{
    Aabb, Shape,
    hull::Corner,
    math::{max, min},
    outline::edges,
};

#[derive(Debug, PartialEq)]
pub(crate) struct Polygon {
    /// Anticlockwise, from the centroid.
    pub(super) corners: Box<[Corner]>,
    pub(super) area: f32,
    pub(super) unit_inertia: f32,
    pub(super) inner_radius: f32,
    pub(super) outer_radius: f32,
}

impl Polygon {
    /// The shape of a convex outline in either winding, and where its centroid is. `None` if it has
    /// no area.
    pub fn shape(outline: impl IntoIterator<Item = DVec2>) -> Option<(Shape, Vec2)> {
        let mut points: Vec<DVec2> = outline.into_iter().collect();
        let first = *points.first()?;
        let mut doubled_area = 0.0;
        let mut moment = DVec2::ZERO;
        for (a, b) in edges(&points).map(|[a, b]| (a - first, b - first)) {
            doubled_area += a.perp_dot(b);
            moment += (a + b) * a.perp_dot(b);
        }
        if doubled_area < 0.0 {
            points.reverse();
        }
        let centroid = first + moment / (3.0 * doubled_area);
        for point in points.iter_mut() {
            *point -= centroid;
        }

        let area = 0.5 * doubled_area.abs();
        let inertia: f64 = edges(&points).map(|[a, b]| a.perp_dot(b) * (a.dot(a) + a.dot(b) + b.dot(b)) / 12.0).sum();
        let corner =
            |[a, b]: [DVec2; 2]| Corner { point: a.as_vec2(), normal: ((a - b).perp() / a.distance(b)).as_vec2() };
        let corners: Box<[Corner]> = edges(&points).map(corner).collect();
        let polygon = Self {
            area: area as f32,
            unit_inertia: (inertia / area) as f32,
            inner_radius: corners.iter().map(|corner| corner.normal.dot(corner.point)).fold(f32::MAX, min),
            outer_radius: corners.iter().map(|corner| corner.point.length()).fold(0.0, max),
            corners,
        };
        let is_sound = polygon.area > 0.0 && polygon.inner_radius > 0.0;
        is_sound.then(|| (Shape::Polygon(Arc::new(polygon)), centroid.as_vec2()))
    }

    pub(super) fn bounds(&self, axis: Vec2) -> Aabb {
        let (x, y) = (Vec4::from((axis, -axis)), Vec4::from((axis.perp(), -axis.perp())));
        let most = self.corners.iter().fold(Vec4::ZERO, |most, it| most.max(x * it.point.x + y * it.point.y));
        Aabb { min: -most.zw(), max: most.xy() }
    }
}
