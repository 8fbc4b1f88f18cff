//! The colliders that are given by their points.

use std::sync::{Arc, OnceLock};

use bevy::{math::DVec2, prelude::*};

use super::{Polygon, *};
use crate::geometry::outline::{Outline, ShapeError, convex_pieces};

/// A solid polygon, convex or concave, in either winding. Its points are in the entity's own frame,
/// and are scaled and mirrored by its `Transform`. To change it, assign a new one.
///
/// Bevy's triangles, rhombi, polygons, ellipses, sectors and segments convert with `try_from`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// let arrowhead = PolygonCollider::new([(0.0, 40.0), (-30.0, -20.0), (0.0, 0.0), (30.0, -20.0)])?;
/// world.spawn((RigidBody, arrowhead));
/// world.spawn((RigidBody, PolygonCollider::try_from(RegularPolygon::new(25.0, 6))?));
///
/// let bow_tie = PolygonCollider::new([(0.0, 0.0), (1.0, 1.0), (1.0, 0.0), (0.0, 1.0)]);
/// assert_eq!(bow_tie, Err(ShapeError::SelfCrossing { first: 0, second: 2 }));
/// # Ok::<(), ShapeError>(())
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Transform, Tracked)]
pub struct PolygonCollider {
    #[reflect(@Quantity::LENGTH.starting_at(0.5))]
    points: Vec<Vec2>,
    #[reflect(ignore, clone)]
    pieces: Memo<Vec<Vec<DVec2>>>,
}

impl PolygonCollider {
    /// The most points that one can have.
    pub const MAX_POINTS: usize = 1024;

    /// The polygon with these corners, in order.
    ///
    /// # Errors
    ///
    /// If it has under 3 distinct points, too many, a bad one or no area, or if it crosses itself.
    pub fn new(points: impl IntoIterator<Item = impl Into<Vec2>>) -> Result<Self, ShapeError> {
        let polygon = Self { points: points.into_iter().map(Into::into).collect(), pieces: default() };
        polygon.pieces()?;
        Ok(polygon)
    }

    /// As they were given.
    pub fn points(&self) -> &[Vec2] {
        &self.points
    }

    pub(crate) fn pieces(&self) -> Result<Arc<Vec<Vec<DVec2>>>, ShapeError> {
        self.pieces.get(&self.points, true, || Ok(convex_pieces(&Outline::new(&self.points, true, Self::MAX_POINTS)?)))
    }
}

/// A triangle 1 across, like Bevy's `Triangle2d`.
impl Default for PolygonCollider {
    fn default() -> Self {
        Self { points: Triangle2d::default().vertices.into(), pieces: default() }
    }
}

/// A line through points, which is solid from both sides and has no inside. It suits hills, caves
/// and containers. Its points are placed like a [`PolygonCollider`]'s.
///
/// On a body the line is 5 mm thick and weighs nothing. A body that has only lines is 1 kg, spread
/// along them. Bevy's segments, polylines and arcs convert with `try_from`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// let hills = (-40..=40).map(|step| Vec2::new(20.0 * step as f32, 30.0 * (0.3 * step as f32).sin()));
/// world.spawn(PolylineCollider::open(hills)?);
/// # Ok::<(), ShapeError>(())
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Transform, Tracked)]
pub struct PolylineCollider {
    #[reflect(@Quantity::LENGTH.starting_at(2.0))]
    points: Vec<Vec2>,
    closed: bool,
    #[reflect(ignore, clone)]
    outline: Memo<Outline>,
}

impl PolylineCollider {
    /// The most points that one can have. Lines that meet end to end have no seam between them.
    pub const MAX_POINTS: usize = 65_536;

    /// A line from the first point to the last.
    ///
    /// # Errors
    ///
    /// If it has under 2 distinct points, too many or a bad one, or if it crosses itself.
    pub fn open(points: impl IntoIterator<Item = impl Into<Vec2>>) -> Result<Self, ShapeError> {
        Self::new(points.into_iter().map(Into::into).collect(), false)
    }

    /// A line that goes on from the last point back to the first.
    ///
    /// # Errors
    ///
    /// As for [`PolygonCollider::new`].
    pub fn closed(points: impl IntoIterator<Item = impl Into<Vec2>>) -> Result<Self, ShapeError> {
        Self::new(points.into_iter().map(Into::into).collect(), true)
    }

    fn new(points: Vec<Vec2>, closed: bool) -> Result<Self, ShapeError> {
        let line = Self { points, closed, outline: default() };
        line.outline()?;
        Ok(line)
    }

    /// As they were given.
    pub fn points(&self) -> &[Vec2] {
        &self.points
    }

    /// Whether it was made with [`closed`](Self::closed).
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub(crate) fn outline(&self) -> Result<Arc<Outline>, ShapeError> {
        self.outline.get(&self.points, self.closed, || Outline::new(&self.points, self.closed, Self::MAX_POINTS))
    }
}

/// A level line 1 long, like Bevy's `Segment2d`.
impl Default for PolylineCollider {
    fn default() -> Self {
        Self { points: Segment2d::default().vertices.into(), closed: false, outline: default() }
    }
}

/// What was worked out from some points. Clones share it. Reflection can change the points without
/// it, so it keeps a copy to compare.
struct Memo<T>(OnceLock<(Arc<[Vec2]>, bool, Arc<T>)>);

impl<T> Memo<T> {
    fn get(
        &self,
        points: &[Vec2],
        closed: bool,
        work_out: impl FnOnce() -> Result<T, ShapeError>,
    ) -> Result<Arc<T>, ShapeError> {
        if let Some((.., value)) = self.0.get().filter(|known| (&*known.0, known.1) == (points, closed)) {
            return Ok(value.clone());
        }
        let value = Arc::new(work_out()?);
        self.0.get_or_init(|| (points.into(), closed, value.clone()));
        Ok(value)
    }
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Clone for Memo<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Memo<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> core::fmt::Debug for Memo<T> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter.write_str("..")
    }
}

impl ShapeComponent for PolygonCollider {
    const NAME: &str = "Polygon";

    fn figure(&self) -> Figure<'_> {
        Figure::Line { points: self.points().into(), is_closed: true }
    }

    fn define(&self, scale: Vec2, _: f32) -> Result<Pieces, Fault> {
        let outlines = self.pieces().map_err(|error| Fault::in_shape("PolygonCollider", error))?;
        check_scaled("PolygonCollider's size times the Transform's scale", self.points(), scale)?;
        let piece = |(index, outline): (u32, &Vec<DVec2>)| {
            let (shape, center) = Polygon::shape(outline.iter().map(|&point| point * scale.as_dvec2()))?;
            Some(Piece { index, shape, center, axis: Vec2::X })
        };
        let pieces: Pieces = (0..).zip(outlines.iter()).filter_map(piece).collect();
        positive("PolygonCollider's area times the Transform's scale", pieces.len() as f32)?;
        Ok(pieces)
    }
}

impl ShapeComponent for PolylineCollider {
    const NAME: &str = "Polyline";
    const IS_LINE: bool = true;

    fn figure(&self) -> Figure<'_> {
        Figure::Line { points: self.points().into(), is_closed: self.closed }
    }

    fn define(&self, scale: Vec2, radius: f32) -> Result<Pieces, Fault> {
        let outline = self.outline().map_err(|error| Fault::in_shape("PolylineCollider", error))?;
        check_scaled("PolylineCollider's size times the Transform's scale", self.points(), scale)?;
        let piece = |(index, edge): (u32, [DVec2; 2])| {
            let [start, end] = edge.map(|point| point * scale.as_dvec2());
            let length = (end - start).length();
            let half_length = 0.5 * length as f32;
            (half_length > 0.0).then(|| Piece {
                index,
                shape: Shape::Capsule { half_length, radius },
                center: (0.5 * (start + end)).as_vec2(),
                axis: ((end - start) / length).as_vec2(),
            })
        };
        let pieces: Pieces = (0..).zip(outline.edges()).filter_map(piece).collect();
        positive("PolylineCollider's length times the Transform's scale", pieces.len() as f32)?;
        Ok(pieces)
    }
}

fn check_scaled(subject: &'static str, points: &[Vec2], scale: Vec2) -> Result<f32, Fault> {
    finite(subject, points.iter().map(|&point| (point * scale).abs().max_element()).fold(0.0, max))
}
