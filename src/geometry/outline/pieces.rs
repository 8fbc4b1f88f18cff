//! Cuts a polygon into convex pieces: triangles from `earcut`, joined by Hertel and Mehlhorn's rule.

use std::collections::BTreeMap;

use bevy::math::DVec2;
use earcut::Earcut;

use super::{Outline, is_on_line};

/// A contact costs the product of its pieces' corners.
const MAX_CORNERS: usize = 32;

/// Each piece is anticlockwise.
pub(crate) fn convex_pieces(outline: &Outline) -> Vec<Vec<DVec2>> {
    let points = without_straights(outline.points.clone());
    let mut triangles: Vec<usize> = Vec::new();
    Earcut::new().earcut(points.iter().map(DVec2::to_array), &[], &mut triangles);
    let bend = |[a, b, c]: [usize; 3]| (points[b] - points[a]).perp_dot(points[c] - points[b]);
    let anticlockwise = |&[a, b, c]: &[usize; 3]| if bend([a, b, c]) < 0.0 { vec![a, c, b] } else { vec![a, b, c] };
    let mut pieces: Vec<Vec<usize>> = triangles.as_chunks().0.iter().map(anticlockwise).collect();

    let owned = pieces.iter().enumerate().flat_map(|(index, piece)| edges(piece).map(move |edge| (edge, index)));
    let mut owners: BTreeMap<[usize; 2], usize> = owned.collect();
    let mut cuts: Vec<[usize; 2]> =
        owners.keys().copied().filter(|&[a, b]| a < b && owners.contains_key(&[b, a])).collect();
    // Long cuts make the thinnest pieces, so they are mended first.
    let length = |&[a, b]: &[usize; 2]| points[a].distance_squared(points[b]);
    cuts.sort_by(|first, second| length(second).total_cmp(&length(first)));

    for [a, b] in cuts {
        let (left, right) = (owners[&[a, b]], owners[&[b, a]]);
        let joined: Vec<usize> = around(&pieces[left], b).chain(around(&pieces[right], a)).collect();
        let count = joined.len();
        let is_convex = (0..count).all(|index| bend([0, 1, 2].map(|ahead| joined[(index + ahead) % count])) >= 0.0);
        if left != right && count <= MAX_CORNERS && is_convex {
            owners.extend(edges(&joined).map(|edge| (edge, left)));
            pieces[left] = joined;
            pieces[right] = Vec::new();
        }
    }
    let placed = pieces.iter().map(|piece| without_straights(piece.iter().map(|&index| points[index]).collect()));
    placed.filter(|piece| piece.len() >= 3).collect()
}

fn edges(piece: &[usize]) -> impl Iterator<Item = [usize; 2]> {
    piece.iter().zip(piece.iter().cycle().skip(1)).map(|(&a, &b)| [a, b])
}

/// All of `piece`'s corners from `start` on, but the last.
fn around(piece: &[usize], start: usize) -> impl Iterator<Item = usize> {
    let place = piece.iter().position(|&corner| corner == start).unwrap_or(0);
    piece.iter().copied().cycle().skip(place).take(piece.len().saturating_sub(1))
}

fn without_straights(mut points: Vec<DVec2>) -> Vec<DVec2> {
    let mut index = 0;
    while index < points.len() && points.len() > 3 {
        let count = points.len();
        if is_on_line(points[index], [points[(index + count - 1) % count], points[(index + 1) % count]]) {
            points.remove(index);
        } else {
            index += 1;
        }
    }
    points
}
