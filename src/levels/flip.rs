//! Flipped and turned tiles.

use bevy::prelude::*;

use crate::{components::Tile, geometry::outline::edges};

/// As in Tiled and in Bevy: the diagonal from the top left comes first. Together they make every quarter turn.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Flip {
    pub x: bool,
    pub y: bool,
    pub diagonal: bool,
}

impl Flip {
    /// `point` is in a cell from (-0.5, -0.5) to (0.5, 0.5).
    pub fn point(self, point: Vec2) -> Vec2 {
        let point: Vec2 = if self.diagonal { -point.yx() } else { point };
        Vec2::select(BVec2::new(self.x, self.y), -point, point)
    }

    #[cfg(feature = "tilemap_chunk")]
    pub fn tile(self, tile: Tile) -> Tile {
        let corners: Vec<Vec2> = tile.corners().iter().map(|&corner| self.point(corner)).collect();
        with_corners(&corners).unwrap_or(tile)
    }
}

/// The tile that has these corners, in either winding.
pub(super) fn with_corners(corners: &[Vec2]) -> Option<Tile> {
    // The sides of a bow tie are diagonals.
    let diagonals = edges(corners).filter(|[a, b]| a.cmpne(*b).all());
    let has_them =
        |tile: &Tile| tile.corners().len() == corners.len() && tile.corners().iter().all(|it| corners.contains(it));
    Tile::ALL.iter().copied().find(has_them).filter(|_| diagonals.count() < 2)
}
