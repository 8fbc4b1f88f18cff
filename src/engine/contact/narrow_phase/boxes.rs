//! The contacts of eight pairs of boxes at once, for the common case of an edge that lies across a face.
//!
//! It is the separating-axis test and the clipping of [`geometry::manifold`](crate::geometry::manifold), in lanes.

use fearless_simd::{Simd, prelude::*};

use crate::{
    engine::{
        collider::CoreBox,
        simd::{Mask, Wide, columns, max, min, splat},
    },
    geometry::{ACROSS, FIRST_FACE_BIAS},
};

pub(super) type Vector<S> = [Wide<S>; 2];

#[inline(always)]
pub(super) fn dot<S: Simd>(a: Vector<S>, b: Vector<S>) -> Wide<S> {
    a[0] * b[0] + a[1] * b[1]
}

#[inline(always)]
pub(super) fn perp<S: Simd>([x, y]: Vector<S>) -> Vector<S> {
    [-y, x]
}

#[inline(always)]
pub(super) fn minus<S: Simd>(a: Vector<S>, b: Vector<S>) -> Vector<S> {
    [a[0] - b[0], a[1] - b[1]]
}

#[inline(always)]
pub(super) fn plus<S: Simd>(a: Vector<S>, b: Vector<S>) -> Vector<S> {
    [a[0] + b[0], a[1] + b[1]]
}

#[inline(always)]
pub(super) fn scaled<S: Simd>(vector: Vector<S>, factor: Wide<S>) -> Vector<S> {
    [vector[0] * factor, vector[1] * factor]
}

#[inline(always)]
pub(super) fn choose<S: Simd>(mask: Mask<S>, if_set: Vector<S>, otherwise: Vector<S>) -> Vector<S> {
    [mask.select(if_set[0], otherwise[0]), mask.select(if_set[1], otherwise[1])]
}

#[inline(always)]
pub(super) fn negated_if<S: Simd>(mask: Mask<S>, value: Wide<S>) -> Wide<S> {
    mask.select(-value, value)
}

/// The columns of each side's [`CoreBox`].
pub(super) type CoreBoxes<S> = [[Wide<S>; 4]; 2];

#[inline(always)]
pub(super) fn gather_cores<S: Simd>(simd: S, core_box: impl Fn(usize, usize) -> CoreBox) -> CoreBoxes<S> {
    [columns(simd, |lane| core_box(0, lane).0), columns(simd, |lane| core_box(1, lane).0)]
}

/// One box of each pair.
#[derive(Clone, Copy)]
struct Side<S: Simd> {
    axis: Vector<S>,
    half_size: Vector<S>,
    /// How far the other box is out from its faces along x, and along y.
    distances: Vector<S>,
}

impl<S: Simd> Side<S> {
    #[inline(always)]
    fn new(own: [Wide<S>; 4], other: [Wide<S>; 4], offset: Vector<S>) -> Self {
        let axis: Vector<S> = [own[0], own[1]];
        let other_axis: Vector<S> = [other[0], other[1]];
        let (cos, sin): (Wide<S>, Wide<S>) = (dot(axis, other_axis).abs(), dot(perp(axis), other_axis).abs());
        let distances: Vector<S> = [
            dot(axis, offset).abs() - (own[2] + (cos * other[2] + sin * other[3])),
            dot(perp(axis), offset).abs() - (own[3] + (sin * other[2] + cos * other[3])),
        ];
        Self { axis, half_size: [own[2], own[3]], distances }
    }

    #[inline(always)]
    fn choose(mask: Mask<S>, if_set: &Self, otherwise: &Self) -> Self {
        Self {
            axis: choose(mask, if_set.axis, otherwise.axis),
            half_size: choose(mask, if_set.half_size, otherwise.half_size),
            distances: choose(mask, if_set.distances, otherwise.distances),
        }
    }

    /// The same box, with its y axis for its x axis where `mask` is set.
    #[inline(always)]
    fn quarter_turned(&self, mask: Mask<S>) -> Self {
        let half_size = [self.half_size[1], self.half_size[0]];
        let distances = [self.distances[1], self.distances[0]];
        Self::choose(mask, &Self { axis: perp(self.axis), half_size, distances }, self)
    }

    #[inline(always)]
    fn distance(&self) -> Wide<S> {
        max(self.distances[0], self.distances[1])
    }
}

pub(super) struct BoxPairs<S: Simd> {
    sides: [Side<S>; 2],
    offset: Vector<S>,
    /// The lanes in which both are [plain](crate::engine::collider::CoreBox) boxes. The others mean nothing.
    pub are_boxes: Mask<S>,
}

/// Two points, in order along `perp(normal)`. A contact with one has it twice.
#[derive(Clone, Copy)]
pub(super) struct LaneContact<S: Simd> {
    /// It is unset where corners meet, or an edge lies beside the face.
    pub is_found: Mask<S>,
    pub normal: Vector<S>,
    /// Along the normal, between the shapes' nearest parts.
    pub distance: Wide<S>,
    pub separations: [Wide<S>; 2],
    /// Where each point is on the second shape, from its centre: along `perp(normal)`, and along the normal.
    pub alongs: [Wide<S>; 2],
    pub heights: [Wide<S>; 2],
    /// As [`rolling_radius`](super::rocking::rolling_radius).
    pub rolling_radius: Wide<S>,
}

impl<S: Simd> BoxPairs<S> {
    /// `offset` is from the first box to the second.
    #[inline(always)]
    pub fn new([first, second]: CoreBoxes<S>, offset: Vector<S>) -> Self {
        let sides: [Side<S>; 2] = [Side::new(first, second, offset), Side::new(second, first, offset)];
        Self { sides, offset, are_boxes: min(min(first[2], first[3]), min(second[2], second[3])).simd_gt(0.0) }
    }

    /// A distance that they are at least apart.
    #[inline(always)]
    pub fn clearance(&self) -> Wide<S> {
        max(self.sides[0].distance(), self.sides[1].distance())
    }

    /// Corners that overlap by less than `seam` have none.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn contact(&self, seam: Wide<S>) -> LaneContact<S> {
        let [first, second] = &self.sides;
        let offset = self.offset;
        let zero = splat(seam.simd, 0.0);
        let on_second: Mask<S> = second.distance().simd_gt(first.distance() + seam * FIRST_FACE_BIAS);
        // The reference box has the face, and the incident one the edge. Each is turned to have that across its x axis.
        let reference: Side<S> = Side::choose(on_second, second, first);
        let reference: Side<S> = reference.quarter_turned(reference.distances[1].simd_ge(reference.distances[0]));
        let is_behind: Mask<S> = dot(reference.axis, offset).simd_lt(zero);
        let normal: Vector<S> = [negated_if(is_behind, reference.axis[0]), negated_if(is_behind, reference.axis[1])];
        let outward: Vector<S> = [negated_if(on_second, normal[0]), negated_if(on_second, normal[1])];
        let incident: Side<S> = Side::choose(on_second, first, second);
        let is_sideways: Mask<S> = dot(perp(incident.axis), outward).abs().simd_gt(dot(incident.axis, outward).abs());
        let incident: Side<S> = incident.quarter_turned(is_sideways);

        // All is measured from the second box, so that a vast first one costs no precision.
        let tangent: Vector<S> = perp(normal);
        let first_center: Vector<S> = [-offset[0], -offset[1]];
        let face_origin: Vector<S> = choose(on_second, [zero; 2], first_center);
        let edge_origin: Vector<S> = choose(on_second, first_center, [zero; 2]);
        let to_edge: Wide<S> = negated_if(dot(incident.axis, outward).simd_ge(zero), incident.half_size[0]);
        let edge_center: Vector<S> =
            [edge_origin[0] + incident.axis[0] * to_edge, edge_origin[1] + incident.axis[1] * to_edge];
        let run: Wide<S> = dot(perp(incident.axis), tangent);
        let rise: Wide<S> = dot(perp(incident.axis), outward);
        let face_middle: Wide<S> = dot(tangent, face_origin);
        let edge_middle: Wide<S> = dot(tangent, edge_center);
        let edge_half: Wide<S> = incident.half_size[1] * run.abs();
        let low: Wide<S> = max(face_middle - reference.half_size[1], edge_middle - edge_half);
        let high: Wide<S> = min(face_middle + reference.half_size[1], edge_middle + edge_half);

        let face_height: Wide<S> = dot(outward, face_origin) + reference.half_size[0];
        let middle_height: Wide<S> = dot(outward, edge_center);
        let slope: Wide<S> = rise / run;
        let edge_heights: [Wide<S>; 2] =
            [middle_height + (low - edge_middle) * slope, middle_height + (high - edge_middle) * slope];
        let are_engaged: Mask<S> =
            reference.distances[1].simd_le(-seam) & (rise.abs().simd_ge(ACROSS) | incident.distances[1].simd_le(-seam));
        LaneContact {
            is_found: self.are_boxes & are_engaged & high.simd_gt(low),
            normal,
            distance: reference.distances[0],
            separations: [edge_heights[0] - face_height, edge_heights[1] - face_height],
            alongs: [low, high],
            heights: choose(on_second, [-face_height; 2], edge_heights),
            rolling_radius: zero,
        }
    }
}

#[cfg(test)]
mod tests {
    use bevy::math::{Vec2, Vec4};
    use fearless_simd::{Level, dispatch};

    use super::*;
    use crate::geometry::{self, Approach, Shape};

    /// Returns whether the lanes found a contact.
    fn compare<S: Simd>(simd: S, boxes: [(Vec2, Vec2); 2], offset: Vec2) -> bool {
        let seam = 0.01;
        let shapes = boxes.map(|(_, half_size)| Shape::Box { half_size });
        let approach = Approach { offset, motions: [Vec2::ZERO; 2], motion_margin: 100.0, skin: 0.02, seam };
        let expected = geometry::manifold((&shapes[0], boxes[0].0), (&shapes[1], boxes[1].0), &approach);
        let wide_offset: Vector<S> = [splat(simd, offset.x), splat(simd, offset.y)];
        let pairs: BoxPairs<S> =
            BoxPairs::new(gather_cores(simd, |side, _| CoreBox(Vec4::from(boxes[side]))), wide_offset);
        let found: LaneContact<S> = pairs.contact(splat(simd, seam));
        if !found.is_found.any_true() {
            return false;
        }
        let expected = expected.expect("the lanes found a contact");
        let normal = Vec2::new(found.normal[0][0], found.normal[1][0]);
        assert!(expected.count == 2 && normal.distance(expected.normal) < 1e-5, "{boxes:?} at {offset}");
        for (index, point) in expected.points.iter().enumerate() {
            let on_second: Vec2 = normal.perp() * found.alongs[index][0] + normal * found.heights[index][0];
            assert!(on_second.distance(point.on_second) < 1e-4, "{boxes:?} at {offset}");
            assert!((found.separations[index][0] - point.separation).abs() < 1e-4, "{boxes:?} at {offset}");
        }
        true
    }

    #[test]
    fn lanes_find_the_contact_that_the_scalar_clipping_finds() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut found = 0;
        for _ in 0..5000 {
            let mut vector = || Vec2::new(random.f32(), random.f32());
            let boxes: [(Vec2, Vec2); 2] = [(); 2].map(|()| (Vec2::from_angle(7.0 * vector().x), vector() + 0.1));
            let offset: Vec2 = 3.0 * (vector() - 0.5);
            found += u32::from(dispatch!(Level::new(), simd => compare(simd, boxes, offset)));
        }
        assert!(found > 4000, "only {found} were found");
    }
}
