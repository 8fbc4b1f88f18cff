//! A solid that is given by its outlines.

use std::sync::Arc;

use bevy::math::DAffine2;

use super::{memo::Memo, *};
use crate::geometry::outline::{Region, Ring, ShapeError, convex_pieces, enclosed, trace};

type Rings = Vec<Vec<Vec2>>;

/// A solid polygon, convex or concave, with any holes and islands. Its points are in the entity's own frame,
/// and are scaled and mirrored by its `Transform`. To change it, assign a new one.
///
/// An outline may wind either way, repeat points, and touch or cross itself or others. All that it winds around is solid.
/// Bevy's 2D primitives convert with `try_from`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// let arrowhead = PolygonCollider::new([(0.0, 40.0), (-30.0, -20.0), (0.0, 0.0), (30.0, -20.0)])?;
/// world.spawn((RigidBody, arrowhead));
/// world.spawn((RigidBody, PolygonCollider::try_from(RegularPolygon::new(25.0, 6))?));
///
/// let square = |size: f32| [(-size, -size), (size, -size), (size, size), (-size, size)];
/// world.spawn((RigidBody, PolygonCollider::with_holes([square(40.0)], [square(30.0)])?));
///
/// assert_eq!(PolygonCollider::new([(0.0, 0.0), (1.0, 1.0), (2.0, 2.0)]), Err(ShapeError::NoArea));
/// # Ok::<(), ShapeError>(())
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Transform, Tracked)]
pub struct PolygonCollider {
    #[reflect(@Quantity::LENGTH.starting_at(0.5))]
    points: Vec<Vec2>,
    /// The outlines after the first.
    #[reflect(@Quantity::LENGTH)]
    islands: Rings,
    #[reflect(@Quantity::LENGTH)]
    holes: Rings,
    #[reflect(ignore, clone)]
    pieces: Memo<(Vec<Vec2>, Rings, Rings), Vec<Ring>>,
}

impl PolygonCollider {
    /// The most points that one can have, in all its outlines and holes.
    pub const MAX_POINTS: usize = 1 << 20;

    /// The polygon with these corners, in order.
    ///
    /// # Errors
    ///
    /// If it has under 3 distinct points, too many, a bad one or no area, or if it crosses itself over 250,000 times.
    pub fn new(points: impl IntoIterator<Item = impl Into<Vec2>>) -> Result<Self, ShapeError> {
        Self::with_islands([points])
    }

    /// All that is within any of the `outlines`. They may lie apart, and still make one collider.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new). Beside others, an outline with no area does no harm.
    pub fn with_islands(
        outlines: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<Vec2>>>,
    ) -> Result<Self, ShapeError> {
        Self::with_holes(outlines, Rings::new())
    }

    /// All that is within more `outlines` than `holes`. So an island can lie in a hole.
    ///
    /// # Errors
    ///
    /// As for [`with_islands`](Self::with_islands).
    pub fn with_holes(
        outlines: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<Vec2>>>,
        holes: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<Vec2>>>,
    ) -> Result<Self, ShapeError> {
        let polygon: Self = Self::unchecked(collected(outlines), collected(holes));
        polygon.pieces()?;
        Ok(polygon)
    }

    /// The outline of the pixels for which `is_solid`, centred, with one unit to the pixel. Pixel (0, 0) is at the top left.
    ///
    /// It strays from their edges by at most `tolerance` pixels, and by less at a thin limb, slit or speck, so those stay.
    ///
    /// # Errors
    ///
    /// If no pixel is solid, there are over 2²⁶ pixels, or the outline would have too many points.
    pub fn trace(size: UVec2, tolerance: f32, is_solid: impl FnMut(UVec2) -> bool) -> Result<Self, ShapeError> {
        let [outlines, holes] = trace(size, tolerance, Self::MAX_POINTS, is_solid)?;
        Self::with_holes(outlines, holes)
    }

    /// The first outline, as it was given.
    pub fn points(&self) -> &[Vec2] {
        &self.points
    }

    /// All the outlines, as they were given.
    pub fn outlines(&self) -> impl Iterator<Item = &[Vec2]> + Clone {
        [&self.points].into_iter().chain(&self.islands).map(Vec::as_slice)
    }

    /// As they were given.
    pub fn holes(&self) -> impl Iterator<Item = &[Vec2]> + Clone {
        self.holes.iter().map(Vec::as_slice)
    }

    /// Of its outlines and its holes.
    pub(crate) fn all_points(&self) -> impl Iterator<Item = Vec2> {
        self.outlines().chain(self.holes()).flatten().copied()
    }

    pub(crate) fn point_count(&self) -> usize {
        self.outlines().chain(self.holes()).map(<[Vec2]>::len).sum()
    }

    fn unchecked(outlines: Rings, holes: Rings) -> Self {
        let mut outlines = outlines.into_iter();
        Self { points: outlines.next().unwrap_or_default(), islands: outlines.collect(), holes, pieces: default() }
    }

    pub(crate) fn of_region(region: &Region, map: DAffine2) -> Result<Self, ShapeError> {
        let [outlines, holes] =
            region.rings(map).map(|rings| rings.into_iter().map(|it| it.into_iter().map(|point| point.as_vec2())));
        Self::with_holes(outlines, holes)
    }

    /// With its points moved by `map`. It need not be cut into pieces again.
    #[cfg(feature = "sprite")]
    pub(crate) fn transformed(&self, map: DAffine2) -> Result<Self, ShapeError> {
        let moved = |ring: &[Vec2]| ring.iter().map(|it| map.transform_point2(it.as_dvec2()).as_vec2()).collect();
        let polygon: Self = Self::unchecked(self.outlines().map(moved).collect(), self.holes().map(moved).collect());
        let piece = |piece: &Ring| piece.iter().map(|&point| map.transform_point2(point)).collect::<Ring>();
        polygon.remembered(|| Ok(self.pieces()?.iter().map(piece).collect()))?;
        Ok(polygon)
    }

    pub(crate) fn region(&self) -> Result<Region, ShapeError> {
        enclosed(&Vec::from_iter(self.outlines()), &Vec::from_iter(self.holes()), Self::MAX_POINTS)
    }

    fn pieces(&self) -> Result<Arc<Vec<Ring>>, ShapeError> {
        self.remembered(|| {
            convex_pieces(&Vec::from_iter(self.outlines()), &Vec::from_iter(self.holes()), Self::MAX_POINTS)
        })
    }

    fn remembered(
        &self,
        work_out: impl FnOnce() -> Result<Vec<Ring>, ShapeError>,
    ) -> Result<Arc<Vec<Ring>>, ShapeError> {
        self.pieces.get(
            |(points, islands, holes)| *points == self.points && *islands == self.islands && *holes == self.holes,
            || work_out().map(|pieces| ((self.points.clone(), self.islands.clone(), self.holes.clone()), pieces)),
        )
    }
}

fn collected(rings: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<Vec2>>>) -> Rings {
    rings.into_iter().map(|ring| ring.into_iter().map(Into::into).collect()).collect()
}

/// A triangle 1 across, like Bevy's `Triangle2d`.
impl Default for PolygonCollider {
    fn default() -> Self {
        Self::unchecked(vec![Triangle2d::default().vertices.into()], Vec::new())
    }
}

impl ShapeComponent for PolygonCollider {
    const NAME: &str = "Polygon";

    fn figure(&self) -> Figure<'_> {
        Figure::Polygon { first: &self.points, islands: &self.islands, holes: &self.holes }
    }

    fn define(&self, scale: Vec2, _: f32) -> Result<Pieces, Fault> {
        let outlines = self.pieces().map_err(|error| Fault::in_shape("PolygonCollider", error))?;
        check_scaled("PolygonCollider's size times the Transform's scale", self.all_points(), scale)?;
        let pieces: Pieces =
            (0..).zip(outlines.iter()).filter_map(|(index, it)| Piece::convex(index, it, scale)).collect();
        positive("PolygonCollider's area times the Transform's scale", pieces.len() as f32)?;
        Ok(pieces)
    }
}
