//! Checks the points that users give.

use bevy::math::{DVec2, Vec2};

use super::{Ring, ShapeError};

/// Points that differ by less than this share of their size are one point, rounded two ways.
const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;

/// No coordinate may be larger, so that the product of two is still finite.
const HUGE: f32 = 1e12;

/// An outline that has passed its checks. No point repeats the one before.
#[derive(Debug)]
pub(crate) struct Outline {
    pub points: Vec<DVec2>,
    pub closed: bool,
}

impl Outline {
    /// One that ends where it starts is closed too.
    pub fn new(given: &[Vec2], closed: bool, most: usize) -> Result<Self, ShapeError> {
        check_points([given].into_iter(), most)?;
        let mut points: Ring = given.iter().copied().map(Vec2::as_dvec2).collect();
        points.dedup_by(|a, b| is_same(*a, *b));
        let comes_back: bool = matches!(points[..], [first, .., last] if is_same(first, last));
        points.truncate(points.len() - usize::from(comes_back));

        let closed = closed || comes_back;
        let least = if closed { 3 } else { 2 };
        if points.len() < least {
            return Err(ShapeError::TooFewPoints { found: points.len(), least });
        }
        if closed && is_flat(&points) {
            return Err(ShapeError::NoArea);
        }
        Ok(Self { points, closed })
    }

    pub fn edges(&self) -> impl Iterator<Item = [DVec2; 2]> {
        let count = self.points.len();
        (0..count - usize::from(!self.closed)).map(move |index| [self.points[index], self.points[(index + 1) % count]])
    }
}

/// The points are counted through all of the `rings`.
pub(super) fn check_points<'a>(rings: impl Iterator<Item = &'a [Vec2]> + Clone, most: usize) -> Result<(), ShapeError> {
    let found: usize = rings.clone().map(<[Vec2]>::len).sum();
    if found > most {
        return Err(ShapeError::TooManyPoints { found, most });
    }
    let bad: Option<usize> = rings.flatten().position(|point| !point.abs().cmple(Vec2::splat(HUGE)).all());
    bad.map_or(Ok(()), |index| Err(ShapeError::BadPoint { index }))
}

fn is_same(a: DVec2, b: DVec2) -> bool {
    a.distance(b) <= ROUNDING * a.abs().max(b.abs()).max_element()
}

pub(super) fn is_on_line(point: DVec2, [a, b]: [DVec2; 2]) -> bool {
    (b - a).perp_dot(point - a).abs() <= ROUNDING * a.abs().max(b.abs()).max_element() * a.distance(b)
}

pub(super) fn is_flat(points: &[DVec2]) -> bool {
    let distance = |point: &DVec2| point.distance_squared(points[0]);
    let farthest = points.iter().copied().max_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or_default();
    points.iter().all(|&point| is_on_line(point, [points[0], farthest]))
}
