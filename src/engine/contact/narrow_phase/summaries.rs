//! What the narrow phase must know of two colliders to settle most pairs in lanes.

use fearless_simd::{Simd, prelude::*};

use super::{
    boxes::{CoreBoxes, Vector, dot},
    rounded::RoundedPairs,
};
use crate::engine::{
    collider::{ColliderId, Colliders},
    simd::{LANES, Mask, Wide, columns, max, min, splat},
    time_step::RUBBLE_RATIO,
};

/// Eight pairs' summaries, taken together.
pub(super) struct PairSummaries<S: Simd> {
    /// From the first collider to the second.
    pub offset: [Wide<S>; 2],
    /// How the last step's moves out of overlaps changed that.
    pub shift: [Wide<S>; 2],
    pub motions: [[Wide<S>; 2]; 2],
    pub motion_margin: Wide<S>,
    pub rotation_drift: Wide<S>,
    pub proxies_meet: Mask<S>,
    /// The sum of the outer radii.
    pub radius_sum: Wide<S>,
    /// The smaller one.
    pub min_extent: Wide<S>,
    pub are_balls: Mask<S>,
    pub sides: [SideSummary<S>; 2],
}

#[derive(Clone, Copy)]
pub(super) struct SideSummary<S: Simd> {
    pub outer_radius: Wide<S>,
    pub min_extent: Wide<S>,
    pub motion_margin: Wide<S>,
    pub is_loose: Mask<S>,
    pub is_ball: Mask<S>,
}

impl<S: Simd> SideSummary<S> {
    #[inline(always)]
    fn new(size: [Wide<S>; 4], motion_margin: Wide<S>) -> Self {
        let (is_loose, is_ball): (Mask<S>, Mask<S>) = (size[0].simd_lt(0.0), size[1].simd_lt(0.0));
        Self { outer_radius: size[0].abs(), min_extent: size[1].abs(), motion_margin, is_loose, is_ball }
    }
}

impl<S: Simd> PairSummaries<S> {
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn gather(simd: S, colliders: &Colliders, id: impl Fn(usize, usize) -> ColliderId) -> Self {
        let [mut first, mut second] = [[colliders.summary(id(0, 0)); LANES]; 2];
        for lane in 0..LANES {
            first[lane] = colliders.summary(id(0, lane));
            second[lane] = colliders.summary(id(1, lane));
        }
        let (a, b) = (columns(simd, |lane| first[lane].place), columns(simd, |lane| second[lane].place));
        let offset = [(b[0] - a[0]) + (b[2] - a[2]), (b[1] - a[1]) + (b[3] - a[3])];
        let (a, b) = (columns(simd, |lane| first[lane].proxy), columns(simd, |lane| second[lane].proxy));
        let proxies_meet = a[0].simd_le(b[2]) & a[1].simd_le(b[3]) & b[0].simd_le(a[2]) & b[1].simd_le(a[3]);
        let (a, b) = (columns(simd, |lane| first[lane].size), columns(simd, |lane| second[lane].size));
        let sizes: [[Wide<S>; 4]; 2] = [a, b];
        let radius_sum = a[0].abs() + b[0].abs();
        let min_extent = min(a[1].abs(), b[1].abs());
        let are_balls = max(a[1], b[1]).simd_lt(0.0);
        let shift = [b[2] - a[2], b[3] - a[3]];
        let (a, b) = (columns(simd, |lane| first[lane].trajectory), columns(simd, |lane| second[lane].trajectory));
        let motions = [[a[0], a[1]], [b[0], b[1]]];
        let motion_margin = a[2] + b[2];
        let rotation_drift = a[3] + b[3];
        let sides: [SideSummary<S>; 2] = [SideSummary::new(sizes[0], a[2]), SideSummary::new(sizes[1], b[2])];
        Self {
            offset,
            shift,
            motions,
            motion_margin,
            rotation_drift,
            proxies_meet,
            radius_sum,
            min_extent,
            are_balls,
            sides,
        }
    }

    /// Whether nothing but their motion has happened to the colliders.
    #[inline(always)]
    pub fn are_calm(&self) -> Mask<S> {
        self.rotation_drift.simd_lt(f32::INFINITY)
    }

    /// Whether both [are loose](crate::engine::collider::Collider::is_loose), and of like size.
    #[inline(always)]
    pub fn are_rubble(&self) -> Mask<S> {
        let [first, second] = self.sides;
        let are_alike: Mask<S> = max(first.outer_radius, second.outer_radius)
            .simd_le(min(first.outer_radius, second.outer_radius) * RUBBLE_RATIO);
        first.is_loose & second.is_loose & are_alike
    }

    /// How far their intended moves bring them together along `normal`, and the gap within which they have a contact.
    #[inline(always)]
    pub fn closing_and_margin(&self, normal: Vector<S>, skin: f32) -> (Wide<S>, Wide<S>) {
        let zero: Wide<S> = splat(self.motion_margin.simd, 0.0);
        let advances: Vector<S> = [dot(self.motions[0], normal), -dot(self.motions[1], normal)];
        (advances[0] + advances[1], self.motion_margin + skin + max(advances[0], zero) + max(advances[1], zero))
    }

    /// The gap along `normal` that the step could close, whichever of the two is stopped. Turning takes a plain shape no
    /// farther than the circle around it.
    #[inline(always)]
    pub fn reach_along(&self, normal: Vector<S>, shapes: &RoundedPairs<S>, skin: f32) -> Wide<S> {
        let zero: Wide<S> = splat(self.motion_margin.simd, 0.0);
        let mut swing: Wide<S> = zero;
        for (side, core) in self.sides.iter().zip(&shapes.cores) {
            let within_its_circle: Wide<S> = min(side.motion_margin, side.outer_radius - core.extent(normal));
            swing += core.is_plain.select(within_its_circle, side.motion_margin);
        }
        let advances: Wide<S> = max(dot(self.motions[0], normal), zero) + max(-dot(self.motions[1], normal), zero);
        advances + skin + self.motion_margin.simd_gt(skin).select(swing, self.motion_margin)
    }

    #[inline(always)]
    pub fn rounded(&self, cores: CoreBoxes<S>) -> RoundedPairs<S> {
        RoundedPairs::new(cores, [self.sides[0].min_extent, self.sides[1].min_extent], self.offset)
    }

    /// The pair as the circles around its shapes.
    #[inline(always)]
    pub fn circles(&self, skin: f32) -> Circles<S> {
        let [x, y] = self.offset;
        let distance = (x * x + y * y).sqrt();
        let normal = [x / distance, y / distance];
        let (closing, margin) = self.closing_and_margin(normal, skin);
        Circles { normal, gap: distance - self.radius_sum, closing, margin }
    }
}

/// All but `gap` are NaN for circles on one spot.
pub(super) struct Circles<S: Simd> {
    pub normal: [Wide<S>; 2],
    pub gap: Wide<S>,
    /// How far their intended moves bring them together.
    pub closing: Wide<S>,
    /// The gap within which they have a contact.
    pub margin: Wide<S>,
}
