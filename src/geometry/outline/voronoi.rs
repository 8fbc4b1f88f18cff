//! The cracks of a thing that shatters: the walls of the Voronoi cells around seeded points in it.

use bevy::math::DVec2;
use i_triangle::int::triangulatable::IntTriangulatable;

use super::{
    Lattice, Region,
    region::{Bounds, Point},
};

/// The corners of the triangulation lie this many of the region's sizes out, so that their cells don't reach it.
const MARGIN: i64 = 4;

/// Each point is the nearest to the blow of up to this many, so the shards are smaller there.
const MOST_CANDIDATES: usize = 3;

/// They part a convex region into `count` shards.
pub(crate) fn cracks(region: &Region, blow: DVec2, count: usize, seed: u64) -> Vec<[DVec2; 2]> {
    let lattice: Lattice = region.lattice;
    let Some(bounds) = region.bounds() else { return Vec::new() };
    let mut sites: Vec<Point> = scatter(region, blow, count, seed).into_iter().map(|it| lattice.snap(it)).collect();
    sites.sort_unstable();
    sites.dedup();

    let Bounds { min_x, max_x, min_y, max_y } = bounds;
    let margin: i64 = MARGIN * bounds.width().max(bounds.height());
    let [left, right, low, high] = [min_x - margin, max_x + margin, min_y - margin, max_y + margin];
    let frame: Vec<Point> =
        [(left, low), (right, low), (right, high), (left, high)].map(|(x, y)| Point::new(x, y)).into();
    let delaunay = frame.triangulate_with_steiner_points(&sites).into_delaunay();
    let indices: Vec<usize> = delaunay.triangle_indices();
    let center = |corners: &[usize; 3]| circumcenter(corners.map(|corner| lattice.place(delaunay.points()[corner])));
    let centers: Vec<DVec2> = indices.as_chunks().0.iter().map(center).collect();

    // A wall joins the circumcentres of two triangles that share a side.
    let mut walls: Vec<[DVec2; 2]> = Vec::new();
    for (index, neighbors) in delaunay.triangle_neighbors().into_iter().enumerate() {
        walls
            .extend(neighbors.into_iter().filter(|&other| other < index).map(|other| [centers[index], centers[other]]));
    }
    walls
}

fn scatter(region: &Region, blow: DVec2, count: usize, seed: u64) -> Vec<DVec2> {
    let triangles: Vec<[DVec2; 3]> = region.triangles();
    let mut total: f64 = 0.0;
    let mut running_totals: Vec<f64> = Vec::new();
    for &[a, b, c] in &triangles {
        total += (b - a).perp_dot(c - a);
        running_totals.push(total);
    }
    let mut draws: u64 = 0;
    let mut draw = || -> f64 {
        draws += 1;
        (seahash::hash([seed, draws].map(u64::to_le_bytes).as_flattened()) >> 11) as f64 / (1_u64 << 53) as f64
    };
    let mut anywhere = || -> Option<DVec2> {
        let wanted: f64 = draw() * total;
        let &[a, b, c] = triangles.get(running_totals.partition_point(|&sum| sum < wanted))?;
        // The far half of the parallelogram is folded back onto the triangle.
        let shares = DVec2::new(draw(), draw());
        let shares: DVec2 = if shares.element_sum() > 1.0 { 1.0 - shares } else { shares };
        Some(a + (b - a) * shares.x + (c - a) * shares.y)
    };
    let nearer = |a: &DVec2, b: &DVec2| a.distance_squared(blow).total_cmp(&b.distance_squared(blow));
    (0..count).filter_map(|site| (0..=site % MOST_CANDIDATES).filter_map(|_| anywhere()).min_by(nearer)).collect()
}

fn circumcenter([a, b, c]: [DVec2; 3]) -> DVec2 {
    let first: DVec2 = b - a;
    let second: DVec2 = c - a;
    a + (first * second.length_squared() - second * first.length_squared()).perp() / (2.0 * first.perp_dot(second))
}
