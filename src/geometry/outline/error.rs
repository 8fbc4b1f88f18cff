//! What can be wrong with a shape.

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
    /// A closed outline is flat, or its holes leave nothing of it.
    #[error("the outline has no area: its points lie on one line, or its holes cover it")]
    NoArea,
    /// A polygon is a scribble: it crosses itself over 250,000 times. The two edges are one such crossing.
    #[error(
        "the outline crosses itself over 250,000 times, as where the edge from point {first} meets that from point {second}"
    )]
    SelfCrossing {
        /// The point that one edge starts at.
        first: usize,
        /// The point that the other starts at.
        second: usize,
    },
    /// A picture has no pixel that is solid.
    #[error("the picture has no solid pixel")]
    NoPixels,
    /// A picture is too large to trace.
    #[error("the picture has too many pixels: {found}, where the limit is {most}")]
    TooManyPixels {
        /// How many it has.
        found: u64,
        /// How many it may have.
        most: u64,
    },
    /// A mesh is made of lines or points, or has given its vertices away to the renderer.
    #[error(
        "the mesh has no triangles that can be read; it needs a triangle topology and RenderAssetUsages::MAIN_WORLD"
    )]
    NoTriangles,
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
