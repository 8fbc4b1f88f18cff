//! Finds where an outline meets itself.

use bevy::math::DVec2;

use super::Outline;

/// The indices of two edges that meet other than end to end.
pub(super) fn find(outline: &Outline) -> Option<[usize; 2]> {
    let edges: Vec<[DVec2; 2]> = outline.edges().collect();
    // Edges are swept along the axis on which they overlap least, and only those that do are tried.
    let crowding = |axis: usize| {
        let values = outline.points.iter().map(|point| point[axis]);
        let spread = values.clone().fold(f64::MIN, f64::max) - values.fold(f64::MAX, f64::min);
        edges.iter().map(|[a, b]| (a[axis] - b[axis]).abs() + f64::MIN_POSITIVE).sum::<f64>() / spread
    };
    let axis = usize::from(crowding(1) < crowding(0));
    let span = |index: usize| (edges[index][0].min(edges[index][1])[axis], edges[index][0].max(edges[index][1])[axis]);
    let mut order: Vec<usize> = (0..edges.len()).collect();
    order.sort_by(|&a, &b| span(a).0.total_cmp(&span(b).0));

    order.iter().enumerate().find_map(|(place, &edge)| {
        let overlapping = order[place + 1..].iter().take_while(|&&other| span(other).0 <= span(edge).1);
        overlapping.map(|&other| [edge.min(other), edge.max(other)]).find(|&[first, second]| {
            let adjoin = second == first + 1 || (outline.closed && first == 0 && second == edges.len() - 1);
            if adjoin { doubles_back(edges[first], edges[second]) } else { meet(edges[first], edges[second]) }
        })
    })
}

fn doubles_back([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> bool {
    (b - a).perp_dot(d - c) == 0.0 && (b - a).dot(d - c) < 0.0
}

fn meet([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> bool {
    let bounds_overlap = a.min(b).cmple(c.max(d)).all() && c.min(d).cmple(a.max(b)).all();
    bounds_overlap
        && (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) <= 0.0
        && (d - c).perp_dot(a - c) * (d - c).perp_dot(b - c) <= 0.0
}
