//! The lines that outline a tile map.

use bevy::{math::Affine2, prelude::*};

use crate::{geometry::outline::edges, prelude::*};

/// With more cells than this in view, only the map's border is drawn.
const MAX_CELLS: i64 = 100_000;

/// Calls `line` with each open side of a cell that may be within `region` of the world.
pub(super) fn visit(map: &TileCollider, frame: Affine2, region: Rect, mut line: impl FnMut(Vec2, Vec2)) {
    let inverse = frame.inverse();
    let seen = Tile::Solid.corners().iter().map(|&corner| region.center() + corner * region.size());
    let seen = seen.map(|corner| map.cell_at(inverse.transform_point2(corner)));
    let low = seen.clone().fold(IVec2::MAX, IVec2::min).max(IVec2::ZERO);
    let high = seen.fold(IVec2::MIN, IVec2::max).min(map.size().as_ivec2().saturating_sub(IVec2::ONE));
    if low.cmpgt(high).any() {
        return;
    }
    if ((high - low).as_i64vec2() + 1).element_product() > MAX_CELLS {
        let place = |corner: Vec2| frame.transform_point2(corner * map.size().as_vec2() * map.cell_size);
        return sides(Tile::Solid).for_each(|[start, end]| line(place(start), place(end)));
    }
    for cell in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| IVec2::new(x, y))) {
        let tile = map.get(cell).unwrap_or_default();
        let place = |corner: Vec2| frame.transform_point2(map.center_of(cell) + corner * map.cell_size);
        for [start, end] in sides(tile) {
            // It is zero for a slope, which has no neighbour across it.
            let outward = start + end;
            let neighbor = map.get(cell + outward.as_ivec2()).filter(|&it| it != Tile::OneWay).unwrap_or_default();
            if tile == Tile::OneWay {
                if outward == Vec2::Y {
                    line(place(start), place(end));
                    line(place(Vec2::new(0.0, 0.5)), place(Vec2::new(0.0, 0.25)));
                }
            } else if outward == Vec2::ZERO || !sides(neighbor).any(|[a, b]| a + b == -outward) {
                line(place(start), place(end));
            }
        }
    }
}

fn sides(tile: Tile) -> impl Iterator<Item = [Vec2; 2]> {
    edges(tile.corners())
}
