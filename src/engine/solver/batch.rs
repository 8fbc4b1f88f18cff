//! Eight contacts side by side, and the bodies' state as the kernels see it.

use bevy::math::Vec4;
use fearless_simd::{Simd, prelude::*};

use crate::engine::{
    contact::Contact,
    lanes::{self, LANES, Lanes, Wide},
    shared::SharedRows,
};

/// One pass over the contacts.
///
/// Everything that `run` calls must be inlined into it, or it is compiled without the chosen
/// instruction set. That rules out closures and iterator adapters that work on lanes.
pub(super) trait Kernel: Sync {
    fn run<S: Simd, const POINTS: usize>(&self, simd: S, batch: &mut Batch<POINTS>);
}

/// Keeps the equations of two points that nearly coincide from dividing by zero.
const MIN_INDEPENDENCE: f32 = 1e-3;

/// A contact whose load changes by more than this share is in an impact.
const SUDDEN_CHANGE: f32 = 0.1;

/// What one point of a contact asks for.
#[derive(Clone, Copy)]
pub(super) struct Demand<S: Simd> {
    /// The impulse that it has applied so far.
    pub old: Wide<S>,
    /// The impulse that would stop it dead, if nothing else changed.
    pub rigid: Wide<S>,
    /// The share of that which it takes: 1 if it is rigid, less for a spring, and 0 to sit out.
    pub firmness: Wide<S>,
}

impl<S: Simd> Demand<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        let zero = lanes::splat(simd, 0.0);
        Self { old: zero, rigid: zero, firmness: zero }
    }
}

/// A direction in which a contact pushes: along its normal at a point, or along its surface.
#[derive(Clone, Copy, Default)]
pub(super) struct Axis {
    pub levers: [Lanes; 2],
    /// The impulse that changes the speed along the axis by 1.
    pub mass: Lanes,
    pub impulse: Lanes,
}

#[derive(Clone, Copy, Default)]
pub(super) struct BatchPoint {
    pub axis: Axis,
    pub start_separation: Lanes,
    /// As of the bodies' last move.
    pub separation: Lanes,
}

/// Lanes past `filled` join the static world to itself, and so do nothing.
#[derive(Clone)]
pub(super) struct Batch<const POINTS: usize> {
    pub bodies: [[u32; LANES]; 2],
    /// Each body's inverse mass along x and y, and its inverse inertia.
    pub lightness: [[Lanes; 3]; 2],
    pub normal: [Lanes; 2],
    pub points: [BatchPoint; POINTS],
    /// The speed that an impulse of 1 at one point gives the other.
    pub coupling: Lanes,
    pub surface: Axis,
    pub friction: Lanes,
    /// The sliding that friction works towards.
    pub slip: Lanes,
    /// The impulses along the normal, summed over the step.
    pub total_impulse: Lanes,
    pub restitution: Lanes,
    pub rolling_limit: Lanes,
    pub rolling_impulse: Lanes,
    pub overlap: Lanes,
    pub pairs: [u32; LANES],
    pub filled: u32,
}

impl<const POINTS: usize> Default for Batch<POINTS> {
    fn default() -> Self {
        let zero = Lanes::default();
        Self {
            bodies: Default::default(),
            lightness: [[zero; 3]; 2],
            normal: [zero; 2],
            points: [BatchPoint::default(); POINTS],
            coupling: zero,
            surface: Axis::default(),
            friction: zero,
            slip: zero,
            total_impulse: zero,
            restitution: zero,
            rolling_limit: zero,
            rolling_impulse: zero,
            overlap: zero,
            pairs: [0; LANES],
            filled: 0,
        }
    }
}

impl<const POINTS: usize> Batch<POINTS> {
    /// Returns the lane's total impulse.
    #[inline]
    pub fn copy_impulses(&self, lane: usize, contact: &mut Contact) -> f32 {
        contact.rolling_impulse = self.rolling_impulse.0[lane];
        contact.friction_impulse = self.surface.impulse.0[lane];
        for (kept, solved) in contact.points.iter_mut().zip(&self.points) {
            (kept.impulse, kept.separation) = (solved.axis.impulse.0[lane], solved.separation.0[lane]);
        }
        self.total_impulse.0[lane]
    }

    #[inline(always)]
    pub fn weights<S: Simd>(&self, simd: S) -> Weights<S> {
        let [first, second] = &self.lightness;
        Weights([
            [first[0].load(simd), first[1].load(simd), first[2].load(simd)],
            [second[0].load(simd), second[1].load(simd), second[2].load(simd)],
        ])
    }

    #[inline(always)]
    pub fn normal_line<S: Simd>(&self, simd: S, point: usize) -> Line<S> {
        let [x, y] = load_both(simd, &self.normal);
        Line { x, y, levers: load_both(simd, &self.points[point].axis.levers) }
    }

    #[inline(always)]
    pub fn surface_line<S: Simd>(&self, simd: S) -> Line<S> {
        let [x, y] = load_both(simd, &self.normal);
        Line { x: -y, y: x, levers: load_both(simd, &self.surface.levers) }
    }

    /// The gap at `point` after `moves`, taken as linear in them.
    #[inline(always)]
    pub fn separation<S: Simd>(&self, simd: S, point: usize, moves: &Sides<S>) -> Wide<S> {
        self.points[point].start_separation.load(simd) + moves.along(&self.normal_line(simd, point))
    }

    /// The impulses that meet the points' demands, with none of them pulling.
    ///
    /// In an impact two points are solved at once, or they would tip a box that lands flat. Under a
    /// steady load they take turns, which keeps a tall pyramid from swaying.
    #[inline(always)]
    pub fn share_out<S: Simd>(&self, simd: S, demands: [Demand<S>; POINTS]) -> [Wide<S>; POINTS] {
        let zero = lanes::splat(simd, 0.0);
        let mut impulses = [zero; POINTS];
        let ([low, high], [low_impulse, high_impulse]) = (&demands[..], &mut impulses[..]) else {
            return [lanes::max(demands[0].rigid * demands[0].firmness, zero); POINTS];
        };
        // Each impulse is what the point would take alone, less a share of the other's.
        let coupling = self.coupling.load(simd);
        let low_share = coupling * self.points[0].axis.mass.load(simd) * low.firmness;
        let high_share = coupling * self.points[1].axis.mass.load(simd) * high.firmness;
        let low_alone = low.rigid * low.firmness + low_share * high.old;
        let high_alone = high.rigid * high.firmness + high_share * low.old;
        let independence = lanes::max(-(low_share * high_share) + 1.0, lanes::splat(simd, MIN_INDEPENDENCE));
        let high_if_both_push = lanes::max((high_alone - high_share * low_alone) / independence, zero);
        let sudden =
            (low.rigid - low.old + (high.rigid - high.old)).abs().simd_gt((low.old + high.old) * SUDDEN_CHANGE);
        *low_impulse = lanes::max(low_alone - low_share * sudden.select(high_if_both_push, high.old), zero);
        *high_impulse = lanes::max(high_alone - high_share * *low_impulse, zero);
        impulses
    }

    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, row: impl Fn(u32) -> Vec4) -> Sides<S> {
        let [first, second] = &self.bodies;
        Sides([lanes::columns(simd, |lane| row(first[lane])), lanes::columns(simd, |lane| row(second[lane]))])
    }

    #[inline(always)]
    pub fn scatter<S: Simd>(&self, simd: S, sides: &Sides<S>, to: SharedRows) {
        for side in 0..2 {
            let rows = lanes::rows(simd, sides.0[side]);
            for (&body, row) in self.bodies[side].iter().zip(rows) {
                to.set(body, row);
            }
        }
    }
}

#[inline(always)]
fn load_both<S: Simd>(simd: S, both: &[Lanes; 2]) -> [Wide<S>; 2] {
    [both[0].load(simd), both[1].load(simd)]
}

/// A batch's `lightness`, loaded.
pub(super) struct Weights<S: Simd>([[Wide<S>; 3]; 2]);

impl<S: Simd> Weights<S> {
    /// The speed that an impulse of 1 along one line gives along another of the same direction.
    #[inline(always)]
    pub fn coupling(&self, pushed: &Line<S>, measured: &Line<S>) -> Wide<S> {
        let [first, second] = &self.0;
        (first[0] + second[0]) * (pushed.x * pushed.x)
            + (first[1] + second[1]) * (pushed.y * pushed.y)
            + first[2] * pushed.levers[0] * measured.levers[0]
            + second[2] * pushed.levers[1] * measured.levers[1]
    }
}

/// The line along which an impulse acts.
pub(super) struct Line<S: Simd> {
    pub x: Wide<S>,
    pub y: Wide<S>,
    pub levers: [Wide<S>; 2],
}

/// The rows of the first and second bodies, as columns: x, y, angle and one more.
pub(super) struct Sides<S: Simd>(pub [[Wide<S>; 4]; 2]);

impl<S: Simd> Sides<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self([[lanes::splat(simd, 0.0); 4]; 2])
    }

    /// The second body's speed, or move, along `line` relative to the first's.
    #[inline(always)]
    pub fn along(&self, line: &Line<S>) -> Wide<S> {
        let [first, second] = &self.0;
        ((second[0] - first[0]) * line.x + (second[1] - first[1]) * line.y)
            + (second[2] * line.levers[1] - first[2] * line.levers[0])
    }

    /// Pushes the second body along `line`, and the first the other way.
    #[inline(always)]
    pub fn apply(&mut self, impulse: Wide<S>, line: &Line<S>, weights: &Weights<S>) {
        let [first, second] = &mut self.0;
        let (x, y) = (impulse * line.x, impulse * line.y);
        first[0] -= x * weights.0[0][0];
        first[1] -= y * weights.0[0][1];
        first[2] -= impulse * (line.levers[0] * weights.0[0][2]);
        second[0] += x * weights.0[1][0];
        second[1] += y * weights.0[1][1];
        second[2] += impulse * (line.levers[1] * weights.0[1][2]);
    }

    #[inline(always)]
    pub fn add_scaled(&mut self, other: &Self, scale: Wide<S>) {
        for side in 0..2 {
            for column in 0..3 {
                self.0[side][column] += other.0[side][column] * scale;
            }
        }
    }
}
