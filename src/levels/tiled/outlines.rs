//! The shapes that are drawn in Tiled's collision editor.

use core::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::tiled::{ObjectData, ObjectShape};

use crate::{components::PolygonCollider, geometry::Rotor};

#[derive(Clone, PartialEq)]
pub(super) struct Outline {
    pub points: Vec<Vec2>,
    /// Otherwise it is a line.
    pub is_solid: bool,
}

impl Outline {
    /// From the top left of its tile, with y up. `None` for a point, a text, or a shape with no size.
    pub fn of(object: &ObjectData) -> Option<Self> {
        let listed = |points: &[(f32, f32)]| points.iter().map(|&(x, y)| Vec2::new(x, -y)).collect::<Vec<Vec2>>();
        let centered = |polygon: Option<PolygonCollider>, turn: f32, [width, height]: [f32; 2]| {
            let place = |&point: &Vec2| Rotor::from_angle(turn).rotate(point) + 0.5 * Vec2::new(width, -height);
            polygon.map(|polygon| polygon.points().iter().map(place).collect::<Vec<Vec2>>())
        };
        let points: Vec<Vec2> = match object.shape {
            ObjectShape::Rect { width, height } => listed(&[(0.0, 0.0), (0.0, height), (width, height), (width, 0.0)]),
            ObjectShape::Ellipse { width, height } => {
                centered(Ellipse::new(0.5 * width, 0.5 * height).try_into().ok(), 0.0, [width, height])?
            }
            ObjectShape::Capsule { width, height } => {
                let capsule = Capsule2d::new(0.5 * width.min(height), (width - height).abs());
                centered(capsule.try_into().ok(), if width > height { FRAC_PI_2 } else { 0.0 }, [width, height])?
            }
            ObjectShape::Polygon { ref points } | ObjectShape::Polyline { ref points } => listed(points),
            _ => return None,
        };
        // Tiled turns clockwise, in degrees. Quarter turns are exact, so that such a shape still fills its cell.
        let axis: Vec2 = crate::components::Force::from_degrees(-object.rotation, 1.0).0;
        let points: Vec<Vec2> = points.into_iter().map(|it| axis.rotate(it) + Vec2::new(object.x, -object.y)).collect();
        Some(Self { points, is_solid: !matches!(object.shape, ObjectShape::Polyline { .. }) })
    }

    pub fn mapped(&self, map: impl Fn(Vec2) -> Vec2) -> Self {
        Self { points: self.points.iter().copied().map(map).collect(), is_solid: self.is_solid }
    }
}
