//! Eight pairs at once of boxes that are grown by a radius, which capsules and circles are too.
//!
//! It gives what [`geometry::manifold`](crate::geometry::manifold) does while the cores are clear of each other.

use fearless_simd::{Simd, prelude::*};

use super::{
    boxes::{CoreBoxes, LaneContact, Vector, choose, dot, minus, negated_if, perp, plus, scaled},
    rocking::rolling_radius,
};
use crate::{
    engine::simd::{Mask, Wide, clamp, max, min, only, splat},
    geometry::{FLAT, ON_FACE},
};

/// Between cores that are nearer than this share of the radii, the direction is left to the scalar code.
const CLEAR: f32 = 0.1;

/// Points are measured from its centre, along the world's axes.
#[derive(Clone, Copy)]
pub(super) struct Core<S: Simd> {
    axis: Vector<S>,
    half_size: Vector<S>,
    radius: Wide<S>,
    pub is_plain: Mask<S>,
}

/// A side of a core, as heights along a normal over places along its perpendicular.
struct Edge<S: Simd> {
    middle: Wide<S>,
    half_span: Wide<S>,
    height: Wide<S>,
    slope: Wide<S>,
    /// The sine between its own normal and that one.
    tilt: Wide<S>,
}

impl<S: Simd> Core<S> {
    #[inline(always)]
    fn new([x, y, width, height]: [Wide<S>; 4], min_extent: Wide<S>) -> Self {
        let is_plain: Mask<S> = width.simd_ge(0.0);
        let radius: Wide<S> = only(is_plain & height.simd_eq(0.0), min_extent);
        Self { axis: [x, y], half_size: [width.abs(), height], radius, is_plain }
    }

    #[inline(always)]
    fn choose(mask: Mask<S>, if_set: &Self, otherwise: &Self) -> Self {
        Self {
            axis: choose(mask, if_set.axis, otherwise.axis),
            half_size: choose(mask, if_set.half_size, otherwise.half_size),
            radius: mask.select(if_set.radius, otherwise.radius),
            is_plain: (mask & if_set.is_plain) | (!mask & otherwise.is_plain),
        }
    }

    #[inline(always)]
    fn at(&self, x: Wide<S>, y: Wide<S>) -> Vector<S> {
        plus(scaled(self.axis, x), scaled(perp(self.axis), y))
    }

    #[inline(always)]
    fn nearest_to(&self, point: Vector<S>) -> Vector<S> {
        let [x, y] = self.half_size;
        self.at(clamp(dot(self.axis, point), -x, x), clamp(dot(perp(self.axis), point), -y, y))
    }

    #[inline(always)]
    fn farthest(&self, way: Vector<S>) -> Vector<S> {
        let [x, y] = self.half_size;
        self.at(negated_if(dot(self.axis, way).simd_lt(0.0), x), negated_if(dot(perp(self.axis), way).simd_lt(0.0), y))
    }

    #[inline(always)]
    pub fn swing_radius(&self) -> Wide<S> {
        dot(self.half_size, self.half_size).sqrt()
    }

    /// How far the whole shape reaches along a unit vector.
    #[inline(always)]
    pub fn extent(&self, way: Vector<S>) -> Wide<S> {
        dot(self.axis, way).abs() * self.half_size[0]
            + dot(perp(self.axis), way).abs() * self.half_size[1]
            + self.radius
    }

    /// The side that looks most nearly `outward`, which is along `normal` or against it.
    #[inline(always)]
    fn edge(&self, center: Vector<S>, normal: Vector<S>, outward: Vector<S>) -> Edge<S> {
        let is_an_end: Mask<S> =
            self.half_size[1].simd_gt(0.0) & dot(self.axis, outward).abs().simd_gt(dot(perp(self.axis), outward).abs());
        let out: Vector<S> = choose(is_an_end, self.axis, perp(self.axis));
        let [depth, half_length] = choose(is_an_end, self.half_size, [self.half_size[1], self.half_size[0]]);
        let middle: Vector<S> = plus(center, scaled(out, negated_if(dot(out, outward).simd_lt(0.0), depth)));
        let (run, rise): (Wide<S>, Wide<S>) = (dot(perp(out), perp(normal)), dot(perp(out), normal));
        Edge {
            middle: dot(middle, perp(normal)),
            half_span: half_length * run.abs(),
            height: dot(middle, normal),
            slope: rise / run,
            tilt: rise.abs(),
        }
    }
}

impl<S: Simd> Edge<S> {
    #[inline(always)]
    fn height_at(&self, along: Wide<S>) -> Wide<S> {
        self.height + (along - self.middle) * self.slope
    }
}

pub(super) struct RoundedPairs<S: Simd> {
    pub cores: [Core<S>; 2],
    /// From the first to the second.
    offset: Vector<S>,
}

impl<S: Simd> RoundedPairs<S> {
    #[inline(always)]
    pub fn new(cores: CoreBoxes<S>, min_extents: [Wide<S>; 2], offset: Vector<S>) -> Self {
        Self { cores: [Core::new(cores[0], min_extents[0]), Core::new(cores[1], min_extents[1])], offset }
    }

    /// Whether both are plain, and one has a radius.
    #[inline(always)]
    pub fn are_rounded(&self) -> Mask<S> {
        let [first, second] = &self.cores;
        first.is_plain & second.is_plain & (first.radius + second.radius).simd_gt(0.0)
    }

    /// A unit vector from the first towards the second that parts them nearly as well as any, by alternating projection
    /// (Cheney and Goldstein, 1959). It is NaN where the cores overlap.
    #[inline(always)]
    pub fn parting_way(&self) -> Vector<S> {
        let [first, second] = &self.cores;
        let on_second: Vector<S> =
            plus(self.offset, second.nearest_to(minus(first.nearest_to(self.offset), self.offset)));
        let way: Vector<S> = minus(on_second, first.nearest_to(on_second));
        scaled(way, splat(way[0].simd, 1.0) / dot(way, way).sqrt())
    }

    /// For those that [are rounded](Self::are_rounded), with whether it has two points.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn contact(&self) -> (LaneContact<S>, Mask<S>) {
        let [first, second] = &self.cores;
        let zero: Wide<S> = splat(self.offset[0].simd, 0.0);
        // All is measured from the second shape, so that a vast first one costs no precision.
        let first_center: Vector<S> = [-self.offset[0], -self.offset[1]];
        let are_circles: [Mask<S>; 2] = [first.half_size[0].simd_eq(0.0), second.half_size[0].simd_eq(0.0)];
        let first_is_the_line: Mask<S> = are_circles[0] | second.radius.simd_eq(0.0);
        let line: Core<S> = Core::choose(first_is_the_line, first, second);
        let other: Core<S> = Core::choose(first_is_the_line, second, first);
        let to_line: Vector<S> = choose(first_is_the_line, first_center, self.offset);

        // A line and a box that are apart are nearest at an end of the line, or at the corner that is farthest towards it.
        // These points are measured from the box.
        let half_line: Vector<S> = scaled(line.axis, line.half_size[0]);
        let across: Vector<S> = perp(line.axis);
        let mut on_other: Vector<S> = other.farthest(scaled(across, dot(across, to_line)));
        let mut way: Vector<S> = minus(plus(to_line, line.nearest_to(minus(on_other, to_line))), on_other);
        for end in [plus(to_line, half_line), minus(to_line, half_line)] {
            let nearest: Vector<S> = other.nearest_to(end);
            let is_nearer: Mask<S> = dot(minus(end, nearest), minus(end, nearest)).simd_le(dot(way, way));
            way = choose(is_nearer, minus(end, nearest), way);
            on_other = choose(is_nearer, nearest, on_other);
        }
        let apart: Wide<S> = dot(way, way).sqrt();
        let normal: Vector<S> = scaled(way, negated_if(first_is_the_line, splat(zero.simd, 1.0) / apart));
        let radii: Wide<S> = first.radius + second.radius;
        let distance: Wide<S> = apart - radii;
        // Cores that cross have such points too, but no way between those parts them.
        let parted: Wide<S> = dot(normal, self.offset) - first.extent(normal) - second.extent(normal);
        let are_clear: Mask<S> = apart.simd_gt(radii * CLEAR) & parted.simd_gt(distance - radii * (0.5 * CLEAR));
        let on_second: Vector<S> = choose(first_is_the_line, on_other, minus(plus(on_other, way), to_line));

        let edges: [Edge<S>; 2] =
            [first.edge(first_center, normal, normal), second.edge([zero; 2], normal, [-normal[0], -normal[1]])];
        let low: Wide<S> = max(edges[0].middle - edges[0].half_span, edges[1].middle - edges[1].half_span);
        let high: Wide<S> = min(edges[0].middle + edges[0].half_span, edges[1].middle + edges[1].half_span);
        let tilt: Wide<S> = min(edges[0].tilt, edges[1].tilt);
        let is_a_point: Mask<S> = are_circles[0] | are_circles[1] | tilt.simd_ge(FLAT);
        let is_on_a_face: Mask<S> =
            !is_a_point & tilt.simd_lt(ON_FACE) & high.simd_gt(low) & max(edges[0].tilt, edges[1].tilt).simd_lt(0.999);
        let alongs: [Wide<S>; 2] = choose(is_on_a_face, [low, high], [dot(on_second, perp(normal)); 2]);
        let heights: [Wide<S>; 2] =
            choose(is_on_a_face, [edges[1].height_at(low), edges[1].height_at(high)], [dot(on_second, normal); 2]);
        let separations: [Wide<S>; 2] =
            [heights[0] - edges[0].height_at(low) - radii, heights[1] - edges[0].height_at(high) - radii];
        let endless: Wide<S> = splat(zero.simd, f32::INFINITY);
        let curve_radii: [Wide<S>; 2] = [
            (!are_circles[0] & edges[0].tilt.simd_lt(FLAT)).select(endless, first.radius),
            (!are_circles[1] & edges[1].tilt.simd_lt(FLAT)).select(endless, second.radius),
        ];
        let contact = LaneContact {
            is_found: self.are_rounded() & are_clear & (is_a_point | is_on_a_face),
            normal,
            distance,
            separations: choose(is_on_a_face, separations, [distance; 2]),
            alongs,
            heights: [heights[0] - second.radius, heights[1] - second.radius],
            rolling_radius: rolling_radius(curve_radii),
        };
        (contact, is_on_a_face)
    }
}

#[cfg(test)]
mod tests {
    use bevy::math::{Vec2, Vec4};
    use fearless_simd::{Level, dispatch};

    use super::{super::boxes::gather_cores, *};
    use crate::{
        engine::collider::CoreBox,
        geometry::{self, Approach, Shape},
    };

    /// Returns how many points the lanes found.
    fn compare<S: Simd>(simd: S, shapes: [(Shape, Vec2); 2], offset: Vec2) -> usize {
        let [first, second] = [0, 1].map(|side| (&shapes[side].0, shapes[side].1));
        let half_size = |shape: &Shape| match *shape {
            Shape::Box { half_size } => half_size,
            _ => Vec2::X * shape.swing_radius(),
        };
        let cores = gather_cores(simd, |side, _| CoreBox(Vec4::from((shapes[side].1, half_size(&shapes[side].0)))));
        let min_extents: [Wide<S>; 2] = [0, 1].map(|side| splat(simd, shapes[side].0.min_extent()));
        let pairs: RoundedPairs<S> =
            RoundedPairs::new(cores, min_extents, [splat(simd, offset.x), splat(simd, offset.y)]);
        let way: Vector<S> = pairs.parting_way();
        let parted: f32 = (dot(way, pairs.offset) - pairs.cores[0].extent(way) - pairs.cores[1].extent(way))[0];
        assert!(
            parted.is_nan() || parted < geometry::nearest(first, second, offset).distance + 1e-4,
            "{shapes:?} at {offset}"
        );

        let (found, has_two) = pairs.contact();
        if !found.is_found.any_true() {
            return 0;
        }
        let approach = Approach { offset, motions: [Vec2::ZERO; 2], motion_margin: 100.0, skin: 0.02, seam: 0.0 };
        let expected = geometry::manifold(first, second, &approach).expect("the margin is wide");
        let normal = Vec2::new(found.normal[0][0], found.normal[1][0]);
        let count: usize = 1 + usize::from(has_two.any_true());
        assert!(expected.count == count && normal.distance(expected.normal) < 1e-3, "{shapes:?} at {offset}");
        for (index, point) in expected.points.iter().enumerate() {
            let on_second: Vec2 = normal.perp() * found.alongs[index][0] + normal * found.heights[index][0];
            assert!(on_second.distance(point.on_second) < 2e-3, "{shapes:?} at {offset}");
            assert!((found.separations[index][0] - point.separation).abs() < 2e-3, "{shapes:?} at {offset}");
        }
        count
    }

    #[test]
    fn lanes_find_the_contact_that_the_scalar_code_finds_and_never_overstate_a_gap() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut counts: [usize; 3] = [0; 3];
        for _ in 0..10_000 {
            let shapes: [(Shape, Vec2); 2] = [(); 2].map(|()| {
                let size: Vec2 = Vec2::new(random.f32(), 0.5 * random.f32()) + 0.1;
                let shape: Shape = match random.u8(..4) {
                    0 => Shape::Circle { radius: size.y },
                    1 => Shape::Box { half_size: size },
                    _ => Shape::Capsule { half_length: size.x, radius: size.y },
                };
                (shape, Vec2::from_angle(7.0 * random.f32()))
            });
            let offset: Vec2 = 4.0 * (Vec2::new(random.f32(), random.f32()) - 0.5);
            counts[dispatch!(Level::new(), simd => compare(simd, shapes, offset))] += 1;
        }
        assert!(counts[1] > 4000 && counts[2] > 1500, "{counts:?}");
    }
}
