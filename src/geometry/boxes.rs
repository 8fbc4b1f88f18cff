//! Contacts between two boxes: separating axes, then one edge clipped to the face across from it.

use bevy::math::Vec2;

use super::{
    manifold::{Gap, Manifold, ManifoldPoint, Pairing},
    math::{max, min, sign},
};

/// Axes whose dot product is below this count as lying across each other.
pub(crate) const ACROSS: f32 = 0.3;

/// The second shape's face is taken only when it is better by this share of the seam tolerance.
/// Otherwise rounding would pick between two flush faces anew in each step.
pub(crate) const FIRST_FACE_BIAS: f32 = 0.01;

/// In each array, 0 and 1 are the first box's x and y, and 2 and 3 the second's.
pub(super) struct BoxBox {
    axes: [Vec2; 4],
    half_sizes: [f32; 4],
    /// The distance between the centres, along each axis, at which the boxes touch.
    reaches: [f32; 4],
    seam: f32,
}

impl BoxBox {
    #[inline]
    pub fn new((first, first_axis): (Vec2, Vec2), (second, second_axis): (Vec2, Vec2), seam: f32) -> Self {
        let cos = first_axis.dot(second_axis).abs();
        let sin = first_axis.perp_dot(second_axis).abs();
        Self {
            axes: [first_axis, first_axis.perp(), second_axis, second_axis.perp()],
            half_sizes: [first.x, first.y, second.x, second.y],
            reaches: [
                first.x + (cos * second.x + sin * second.y),
                first.y + (sin * second.x + cos * second.y),
                second.x + (cos * first.x + sin * first.y),
                second.y + (sin * first.x + cos * first.y),
            ],
            seam: min(seam, 0.25 * min(first.min_element(), second.min_element())),
        }
    }

    #[inline]
    fn gap_along(&self, face: usize, offset: Vec2) -> Gap {
        let along = self.axes[face].dot(offset);
        Gap { normal: self.axes[face] * sign(along), distance: along.abs() - self.reaches[face] }
    }

    #[inline]
    fn distances(&self, offset: Vec2) -> [f32; 4] {
        let distance = |face: usize| self.axes[face].dot(offset).abs() - self.reaches[face];
        [distance(0), distance(1), distance(2), distance(3)]
    }

    #[inline]
    fn best_face(&self, distances: &[f32; 4]) -> usize {
        let of_first = usize::from(distances[1] >= distances[0]);
        let of_second = 2 + usize::from(distances[3] >= distances[2]);
        let second_wins = distances[of_second] > distances[of_first] + FIRST_FACE_BIAS * self.seam;
        if second_wins { of_second } else { of_first }
    }

    /// The face to push along. Where only two corners meet, as at the seam between two tiles, that
    /// is the face that the move would cross least, or none if the boxes are sliding past.
    #[inline]
    fn blocking_face(&self, offset: Vec2, motion: Vec2) -> Option<usize> {
        let distances = self.distances(offset);
        let best = self.best_face(&distances);
        let mut across = best ^ 1;
        for face in [best ^ 2, best ^ 3] {
            if distances[face] > distances[across] && self.axes[face].dot(self.axes[best]).abs() < ACROSS {
                across = face;
            }
        }
        if distances[across] <= -self.seam {
            return Some(best);
        }
        let after = |face: usize| {
            let gap = self.gap_along(face, offset);
            gap.distance + min(gap.normal.dot(motion), 0.0)
        };
        let after_best = after(best);
        let after_across = after(across);
        if max(after_best, after_across) > -self.seam {
            return None;
        }
        Some(if after_across > after_best { across } else { best })
    }

    /// Clips the other box's nearest edge to `face`. All is measured from the second box, which is
    /// the moving one, so that a vast floor costs no precision.
    #[inline]
    fn clip(&self, face: usize, offset: Vec2) -> Manifold {
        let normal = self.gap_along(face, offset).normal;
        let tangent = normal.perp();
        let on_first = face < 2;
        let (outward, face_origin, edge_origin) =
            if on_first { (normal, -offset, Vec2::ZERO) } else { (-normal, Vec2::ZERO, -offset) };

        let other = (face & 2) ^ 2;
        let facing = [self.axes[other].dot(outward), self.axes[other + 1].dot(outward)];
        let nearer = usize::from(facing[1].abs() > facing[0].abs());
        let edge = other + nearer;
        let edge_center = edge_origin - self.axes[edge] * (sign(facing[nearer]) * self.half_sizes[edge]);
        let edge_run = self.axes[edge ^ 1].dot(tangent);
        let slope = facing[nearer ^ 1] / edge_run;

        let face_middle = tangent.dot(face_origin);
        let face_half = self.half_sizes[face ^ 1];
        let edge_middle = tangent.dot(edge_center);
        let edge_half = self.half_sizes[edge ^ 1] * edge_run.abs();
        let low = max(face_middle - face_half, edge_middle - edge_half);
        let high = min(face_middle + face_half, edge_middle + edge_half);

        let face_height = outward.dot(face_origin) + self.half_sizes[face];
        let point_at = |along: f32| {
            let edge_height = outward.dot(edge_center) + (along - edge_middle) * slope;
            ManifoldPoint {
                on_second: tangent * along + outward * if on_first { edge_height } else { face_height },
                separation: edge_height - face_height,
            }
        };
        if high > low {
            return Manifold { normal, offset, lead: 0.0, points: [point_at(low), point_at(high)], count: 2 };
        }
        // The edge lies beside the face, so its nearer end is all that can touch.
        let end = edge_middle + edge_half * sign(face_middle - edge_middle);
        Manifold { normal, offset, lead: 0.0, points: [point_at(end); 2], count: 1 }
    }
}

impl Pairing for BoxBox {
    #[inline]
    fn gap(&self, offset: Vec2) -> Gap {
        self.gap_along(self.best_face(&self.distances(offset)), offset)
    }

    #[inline(always)]
    fn contact(&self, offset: Vec2, _gap: Gap, motion: Vec2) -> Option<Manifold> {
        Some(self.clip(self.blocking_face(offset, motion)?, offset))
    }
}
