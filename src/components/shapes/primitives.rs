//! Colliders from Bevy's 2D primitives.

use core::f32::consts::{PI, TAU};

use bevy::prelude::*;

use super::{BoxCollider, CapsuleCollider, CircleCollider, PolygonCollider, PolylineCollider, Tile};
use crate::geometry::outline::ShapeError;

/// Curves become this many straight sides, as in Bevy's meshes.
const CURVE_SIDES: u32 = 32;

/// On a unit circle, from `start` radians anticlockwise of the top, in steps of `turn / sides`.
fn around(start: f32, turn: f32, sides: u32, points: u32) -> impl Iterator<Item = Vec2> {
    (0..points).map(move |index| {
        let (sin, cos) = libm::sincosf(start + turn * (index as f32 / sides as f32));
        Vec2::new(-sin, cos)
    })
}

fn along(arc: Arc2d) -> impl Iterator<Item = Vec2> {
    let half_angle = if arc.half_angle > PI { PI } else { arc.half_angle };
    around(-half_angle, 2.0 * half_angle, CURVE_SIDES, CURVE_SIDES + 1).map(move |point| point * arc.radius)
}

impl From<Rectangle> for BoxCollider {
    fn from(rectangle: Rectangle) -> Self {
        Self::new(rectangle.size().x, rectangle.size().y)
    }
}

impl From<Circle> for CircleCollider {
    fn from(circle: Circle) -> Self {
        Self::new(circle.radius)
    }
}

impl From<Capsule2d> for CapsuleCollider {
    fn from(capsule: Capsule2d) -> Self {
        Self::new(capsule.radius, 2.0 * capsule.half_length)
    }
}

macro_rules! try_from {
    ($collider:ty: $($primitive:ty => |$name:ident| $build:expr),* $(,)?) => {
        $(impl TryFrom<$primitive> for $collider {
            type Error = ShapeError;

            fn try_from($name: $primitive) -> Result<Self, ShapeError> {
                $build
            }
        })*
    };
}

try_from!(PolygonCollider:
    Triangle2d => |triangle| Self::new(triangle.vertices),
    Rhombus => |rhombus| Self::new([Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|way| way * rhombus.half_diagonals)),
    Polygon => |polygon| Self::new(polygon.vertices),
    ConvexPolygon => |polygon| Self::new(polygon.vertices().iter().copied()),
    RegularPolygon => |polygon| regular(polygon),
    Ellipse => |ellipse| Self::new(around(0.0, TAU, CURVE_SIDES, CURVE_SIDES).map(|point| point * ellipse.half_size)),
    CircularSector => |sector| Self::new(along(sector.arc).chain((sector.arc.half_angle < PI).then_some(Vec2::ZERO))),
    CircularSegment => |segment| Self::new(along(segment.arc)),
    Rectangle => |rectangle| Self::new(Tile::Solid.corners().iter().map(|&corner| corner * rectangle.size())),
    Circle => |circle| Self::try_from(Ellipse::new(circle.radius, circle.radius)),
    Capsule2d => |capsule| {
        let cap = |sign: f32| along(Arc2d::new(capsule.radius, 0.5 * PI)).step_by(2).map(move |it| (it + Vec2::Y * capsule.half_length) * sign);
        Self::new(cap(1.0).chain(cap(-1.0)))
    },
    Annulus => |annulus| Self::try_from(Ring::new(annulus.outer_circle, annulus.inner_circle)),
);

try_from!(PolylineCollider:
    Segment2d => |segment| Self::open(segment.vertices),
    Polyline2d => |line| Self::open(line.vertices),
    Arc2d => |arc| Self::open(along(arc)),
);

impl<P: Primitive2d> TryFrom<Ring<P>> for PolygonCollider
where
    Self: TryFrom<P, Error = ShapeError>,
{
    type Error = ShapeError;

    fn try_from(ring: Ring<P>) -> Result<Self, ShapeError> {
        let outer: Self = <Self as TryFrom<P>>::try_from(ring.outer_shape)?;
        match <Self as TryFrom<P>>::try_from(ring.inner_shape) {
            Ok(inner) => Self::with_holes([outer.points().to_vec()], [inner.points().to_vec()]),
            Err(ShapeError::NoArea | ShapeError::TooFewPoints { .. }) => Ok(outer),
            Err(error) => Err(error),
        }
    }
}

fn regular(RegularPolygon { circumcircle, sides }: RegularPolygon) -> Result<PolygonCollider, ShapeError> {
    if sides as usize > PolygonCollider::MAX_POINTS {
        return Err(ShapeError::TooManyPoints { found: sides as usize, most: PolygonCollider::MAX_POINTS });
    }
    PolygonCollider::new(around(0.0, TAU, sides, sides).map(|point| point * circumcircle.radius))
}
