//! Cuts a region into convex pieces, by joining the Delaunay triangles that `i_triangle` gives.

use bevy::math::DVec2;
use i_triangle::{advanced::convex::ConvexSplitStrategy, int::triangulatable::IntTriangulatable};

use super::{
    Region, Ring,
    checks::{is_flat, is_on_line},
    edges,
};

/// A contact costs the product of its pieces' corners.
const MAX_CORNERS: usize = 32;

/// Each piece is anticlockwise. One that is no thicker than rounding is left out.
pub(super) fn of_region(region: &Region) -> Vec<Ring> {
    let triangles = region.islands.triangulate().into_delaunay();
    let pieces = triangles.to_convex_polygons_with_max_vertices(MAX_CORNERS, ConvexSplitStrategy::default());
    let placed = pieces.iter().map(|piece| without_straights(region.lattice.place_all(piece)));
    placed.filter(|piece| piece.len() >= 3 && !is_flat(piece)).collect()
}

/// `None` unless it is convex, and small enough.
pub(super) fn as_one_piece(ring: Ring) -> Option<Ring> {
    let mut ring: Ring = without_straights(Some(ring).filter(|ring| ring.len() <= MAX_CORNERS)?);
    if (ring[1] - ring[0]).perp_dot(ring[2] - ring[1]) < 0.0 {
        ring.reverse();
    }
    let has_the_rest_inside =
        |[a, b]: [DVec2; 2]| ring.iter().filter(|&&point| (b - a).perp_dot(point - a) > 0.0).count() == ring.len() - 2;
    let is_convex: bool = edges(&ring).all(has_the_rest_inside);
    is_convex.then_some(ring)
}

fn without_straights(mut points: Ring) -> Ring {
    let mut index: usize = 0;
    while index < points.len() && points.len() > 3 {
        let count: usize = points.len();
        let ends: [DVec2; 2] = [points[(index + count - 1) % count], points[(index + 1) % count]];
        if is_on_line(points[index], ends) {
            points.remove(index);
        } else {
            index += 1;
        }
    }
    points
}
