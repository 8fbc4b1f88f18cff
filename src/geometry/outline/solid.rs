//! From a polygon's rings to its region, and to its convex pieces.

use bevy::math::Vec2;

use super::{Lattice, Outline, Region, Ring, ShapeError, Terrain, checks::check_points, crossing, pieces};

/// A region with more corners is divided as terrain is. Triangles that span it would be long, and their bounds would overlap.
const MOST_IN_ONE_GO: usize = 256;

/// The convex pieces of what `outlines` enclose and `holes` don't. Each is anticlockwise.
pub(crate) fn convex_pieces(outlines: &[&[Vec2]], holes: &[&[Vec2]], most: usize) -> Result<Vec<Ring>, ShapeError> {
    if let ([only], []) = (outlines, holes) {
        let outline: Outline = Outline::new(only, true, most)?;
        if let Some(piece) = pieces::as_one_piece(outline.points) {
            return Ok(vec![piece]);
        }
    }
    let region: Region = enclosed(outlines, holes, most)?;
    let pieces: Vec<Ring> = if region.corner_count() > MOST_IN_ONE_GO {
        Terrain::new(region).patches().into_iter().flat_map(|patch| patch.pieces.clone()).collect()
    } else {
        pieces::of_region(&region)
    };
    if pieces.is_empty() { Err(ShapeError::NoArea) } else { Ok(pieces) }
}

/// What `outlines` enclose and `holes` don't.
pub(crate) fn enclosed(outlines: &[&[Vec2]], holes: &[&[Vec2]], most: usize) -> Result<Region, ShapeError> {
    check_points(outlines.iter().chain(holes).copied(), most)?;
    let widened = |ring: &&[Vec2]| ring.iter().copied().map(Vec2::as_dvec2).collect::<Ring>();
    let rings: Vec<Ring> = outlines.iter().chain(holes).map(widened).collect();
    crossing::refuse_a_scribble(&rings)?;
    let (outlines, holes) = rings.split_at(outlines.len());
    Ok(Region::fill(Lattice::around(outlines.iter().flatten().copied()), outlines, holes))
}
