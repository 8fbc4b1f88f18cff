//! Checks the outlines that users give, and cuts concave ones into convex pieces.

mod crossing;
mod pieces;

use bevy::math::{DVec2, Vec2};

pub(crate) use pieces::convex_pieces;

/// Points that differ by less than this share of their size are one point, rounded two ways.
const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;

/// No coordinate may be larger, so that the product of two is still finite.
const HUGE: f32 = 1e12;

/// Why an outline or a tile map can't be a collider. Indices count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ShapeError {
    /// A point that repeats the one before it does not count.
    #[error("the outline has too few distinct points: {found}, where it needs {least}")]
    TooFewPoints {
        /// How many it has.
        found: usize,
        /// How many it needs.
        least: usize,
    },
    /// The outline is past the limit of its kind of collider.
    #[error("the outline has too many points: {found}, where the limit is {most}")]
    TooManyPoints {
        /// How many it has.
        found: usize,
        /// How many it may have.
        most: usize,
    },
    /// A point is NaN, infinite or vast.
    #[error("point {index} of the outline is not a number within ±1e12")]
    BadPoint {
        /// Which one.
        index: usize,
    },
    /// A closed outline is flat.
    #[error("the outline has no area, since all its points lie on one line")]
    NoArea,
    /// Two edges cross, touch or lie on each other.
    #[error("the outline crosses itself: the edge from point {first} meets the edge from point {second}")]
    SelfCrossing {
        /// The point that one edge starts at.
        first: usize,
        /// The point that the other starts at.
        second: usize,
    },
    /// A tile map is past a limit on its size.
    #[error("the tile map has too many cells: {found}, where the limit is {most}")]
    TooManyCells {
        /// How many it has.
        found: u64,
        /// How many it may have.
        most: u64,
    },
    /// A loaded tile map has more or fewer cells than its size calls for.
    #[error("the tile map has {found} cells, where its size calls for {expected}")]
    WrongCellCount {
        /// How many it has.
        found: u64,
        /// Its width times its height.
        expected: u64,
    },
    /// A character in a tile map's text stands for no tile.
    #[error("cell ({}, {}) of the tile map is {symbol:?}, which is none of . # - / \\ 7 F", cell.x, cell.y)]
    UnknownTile {
        /// The character.
        symbol: char,
        /// Its column, and its row from the bottom.
        cell: bevy::math::IVec2,
    },
}

/// An outline that has passed its checks. No point repeats the one before.
#[derive(Debug)]
pub(crate) struct Outline {
    pub points: Vec<DVec2>,
    pub closed: bool,
}

impl Outline {
    /// One that ends where it starts is closed too.
    pub fn new(given: &[Vec2], closed: bool, most: usize) -> Result<Self, ShapeError> {
        if given.len() > most {
            return Err(ShapeError::TooManyPoints { found: given.len(), most });
        }
        if let Some(index) = given.iter().position(|point| !point.abs().cmple(Vec2::splat(HUGE)).all()) {
            return Err(ShapeError::BadPoint { index });
        }
        let mut numbered: Vec<(usize, DVec2)> = given.iter().copied().map(Vec2::as_dvec2).enumerate().collect();
        numbered.dedup_by(|a, b| is_same(a.1, b.1));
        let comes_back = matches!(numbered[..], [(_, first), .., (_, last)] if is_same(first, last));
        numbered.truncate(numbered.len() - usize::from(comes_back));
        let (indices, points): (Vec<usize>, Vec<DVec2>) = numbered.into_iter().unzip();

        let closed = closed || comes_back;
        let least = if closed { 3 } else { 2 };
        if points.len() < least {
            return Err(ShapeError::TooFewPoints { found: points.len(), least });
        }
        if closed && is_flat(&points) {
            return Err(ShapeError::NoArea);
        }
        let outline = Self { points, closed };
        match crossing::find(&outline) {
            Some([first, second]) => Err(ShapeError::SelfCrossing { first: indices[first], second: indices[second] }),
            None => Ok(outline),
        }
    }

    pub fn edges(&self) -> impl Iterator<Item = [DVec2; 2]> {
        let count = self.points.len();
        (0..count - usize::from(!self.closed)).map(move |index| [self.points[index], self.points[(index + 1) % count]])
    }
}

fn is_same(a: DVec2, b: DVec2) -> bool {
    a.distance(b) <= ROUNDING * a.abs().max(b.abs()).max_element()
}

fn is_on_line(point: DVec2, [a, b]: [DVec2; 2]) -> bool {
    (b - a).perp_dot(point - a).abs() <= ROUNDING * a.abs().max(b.abs()).max_element() * a.distance(b)
}

fn is_flat(points: &[DVec2]) -> bool {
    let distance = |point: &DVec2| point.distance_squared(points[0]);
    let farthest = points.iter().copied().max_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or_default();
    points.iter().all(|&point| is_on_line(point, [points[0], farthest]))
}
