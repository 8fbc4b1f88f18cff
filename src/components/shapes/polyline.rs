//! A line through points.

use std::sync::Arc;

use bevy::math::DVec2;

use super::{memo::Memo, *};
use crate::geometry::outline::{Outline, ShapeError};

/// A line through points, which is solid from both sides and has no inside. It suits hills, caves
/// and containers, and may cross itself. Its points are placed like a [`PolygonCollider`]'s.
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
    outline: Memo<(Vec<Vec2>, bool), Outline>,
}

impl PolylineCollider {
    /// The most points that one can have. Lines that meet end to end have no seam between them.
    pub const MAX_POINTS: usize = 65_536;

    /// A line from the first point to the last.
    ///
    /// # Errors
    ///
    /// If it has under 2 distinct points, too many or a bad one.
    pub fn open(points: impl IntoIterator<Item = impl Into<Vec2>>) -> Result<Self, ShapeError> {
        Self::new(points.into_iter().map(Into::into).collect(), false)
    }

    /// A line that goes on from the last point back to the first.
    ///
    /// # Errors
    ///
    /// If it has under 3 distinct points, too many or a bad one, or if they all lie on one line.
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
        self.outline.get(
            |(points, closed)| *points == self.points && *closed == self.closed,
            || Ok(((self.points.clone(), self.closed), Outline::new(&self.points, self.closed, Self::MAX_POINTS)?)),
        )
    }
}

/// A level line 1 long, like Bevy's `Segment2d`.
impl Default for PolylineCollider {
    fn default() -> Self {
        Self { points: Segment2d::default().vertices.into(), closed: false, outline: default() }
    }
}

impl ShapeComponent for PolylineCollider {
    const NAME: &str = "Polyline";
    const IS_LINE: bool = true;

    fn figure(&self) -> Figure<'_> {
        Figure::Line { points: self.points(), is_closed: self.closed }
    }

    fn define(&self, scale: Vec2, radius: f32) -> Result<Pieces, Fault> {
        let outline = self.outline().map_err(|error| Fault::in_shape("PolylineCollider", error))?;
        check_scaled("PolylineCollider's size times the Transform's scale", self.points.iter().copied(), scale)?;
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
