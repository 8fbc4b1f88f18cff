//! Speeds and impulses along the lines of a batch's contacts.

use fearless_simd::{Simd, prelude::*};

use super::batch::Batch;
use crate::engine::{
    parallel::RowCells,
    simd::{Wide, lanes, load_both, splat},
};
use crate::geometry::math::max;

/// Keeps the equations of two points that nearly coincide from dividing by zero.
const MIN_INDEPENDENCE: f32 = 1e-3;

/// A contact whose load changes by more than this share is in an impact.
const SUDDEN_CHANGE: f32 = 0.1;

/// The impulses of two points, with neither pulling, as in [`Batch::solve_normal_block`]. Each point is given as what it
/// would take alone, and the share of the other's impulse that comes off that.
#[inline]
pub(crate) fn solve_two_points([(low_alone, low_share), (high_alone, high_share)]: [(f32, f32); 2]) -> [f32; 2] {
    let independence: f32 = max(1.0 - low_share * high_share, MIN_INDEPENDENCE);
    let high_if_both_push: f32 = max((high_alone - high_share * low_alone) / independence, 0.0);
    let low: f32 = max(low_alone - low_share * high_if_both_push, 0.0);
    [low, max(high_alone - high_share * low, 0.0)]
}

/// What one point of a contact asks for.
#[derive(Clone, Copy)]
pub(crate) struct PointTarget<S: Simd> {
    /// The impulse that it has applied so far.
    pub old: Wide<S>,
    /// The impulse that would stop it dead, if nothing else changed.
    pub rigid: Wide<S>,
    /// The share of that which it takes: 1 if it is rigid, less for a spring, and 0 to sit out.
    pub mass_scale: Wide<S>,
}

impl<S: Simd> PointTarget<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        let zero = lanes::splat(simd, 0.0);
        Self { old: zero, rigid: zero, mass_scale: zero }
    }
}

impl<const POINTS: usize, const LEVERS: bool> Batch<'_, POINTS, LEVERS> {
    #[inline(always)]
    pub fn inverse_masses<S: Simd>(&self, simd: S) -> InverseMasses<S> {
        let along_y =
            if LEVERS && self.core.flags.axis_locked { &self.rare.inverse_mass } else { &self.core.inverse_mass };
        InverseMasses([
            load_both(simd, &self.core.inverse_mass),
            load_both(simd, along_y),
            load_both(simd, &self.spin.inverse_mass),
        ])
    }

    #[inline(always)]
    pub fn normal_jacobian<S: Simd>(&self, simd: S, point: usize) -> Jacobian<S, LEVERS> {
        let [x, y] = load_both(simd, &self.core.normal);
        Jacobian { x, y, levers: load_both(simd, &self.spin.levers[point]) }
    }

    #[inline(always)]
    pub fn tangent_jacobian<S: Simd>(&self, simd: S) -> Jacobian<S, true> {
        let [x, y] = load_both(simd, &self.core.normal);
        Jacobian { x: -y, y: x, levers: load_both(simd, &self.spin.friction_levers) }
    }

    /// How much faster the surfaces slide than friction wants them to.
    #[inline(always)]
    pub fn sliding<S: Simd>(&self, simd: S, velocities: &BodyColumns<S>) -> Wide<S> {
        let speed = velocities.along(&self.tangent_jacobian(simd));
        if self.core.flags.rolls_or_runs.any() {
            speed - (self.rare.steered_slip.load(simd) - self.rare.surface_speed.load(simd))
        } else {
            speed
        }
    }

    /// The gap at `point` after `moves`, taken as linear in them.
    #[inline(always)]
    pub fn separation<S: Simd>(&self, simd: S, point: usize, moves: &BodyColumns<S>) -> Wide<S> {
        self.core.points[point].start_separation.load(simd) + moves.along(&self.normal_jacobian(simd, point))
    }

    /// The least separation, as of the bodies' last move.
    #[inline(always)]
    pub fn gap<S: Simd>(&self, simd: S) -> Wide<S> {
        lanes::min(self.core.points[0].separation.load(simd), self.core.points[POINTS - 1].separation.load(simd))
    }

    #[inline(always)]
    pub fn overlap<S: Simd>(&self, simd: S) -> Wide<S> {
        if self.core.flags.overlapped.any() { self.rare.overlap.load(simd) } else { splat(simd, 0.0) }
    }

    /// The impulses that meet the points' targets, with none of them pulling.
    ///
    /// In an impact two points are solved at once, or they would tip a box that lands flat. Under a
    /// steady load they take turns, which keeps a tall pyramid from swaying.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn solve_normal_block<S: Simd>(&self, simd: S, targets: [PointTarget<S>; POINTS]) -> [Wide<S>; POINTS] {
        let zero = lanes::splat(simd, 0.0);
        let mut impulses = [zero; POINTS];
        let ([low, high], [low_impulse, high_impulse]) = (&targets[..], &mut impulses[..]) else {
            return [lanes::max(targets[0].rigid * targets[0].mass_scale, zero); POINTS];
        };
        // Each impulse is what the point would take alone, less a share of the other's: `λ₁ = a₁ − s₁λ₂` and
        // `λ₂ = a₂ − s₂λ₁`. If both push, `λ₂ = (a₂ − s₂a₁) / (1 − s₁s₂)`.
        let coupling = self.spin.coupling.load(simd);
        let low_share = coupling * self.core.points[0].mass.load(simd) * low.mass_scale;
        let high_share = coupling * self.core.points[1].mass.load(simd) * high.mass_scale;
        let low_alone = low.rigid * low.mass_scale + low_share * high.old;
        let high_alone = high.rigid * high.mass_scale + high_share * low.old;
        let independence = lanes::max(-(low_share * high_share) + 1.0, lanes::splat(simd, MIN_INDEPENDENCE));
        let high_if_both_push = lanes::max((high_alone - high_share * low_alone) / independence, zero);
        let sudden =
            (low.rigid - low.old + (high.rigid - high.old)).abs().simd_gt((low.old + high.old) * SUDDEN_CHANGE);
        *low_impulse = lanes::max(low_alone - low_share * sudden.select(high_if_both_push, high.old), zero);
        *high_impulse = lanes::max(high_alone - high_share * *low_impulse, zero);
        impulses
    }

    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, rows: RowCells) -> BodyColumns<S> {
        BodyColumns([rows.gather(simd, &self.core.bodies[0]), rows.gather(simd, &self.core.bodies[1])])
    }

    #[inline(always)]
    pub fn scatter<S: Simd>(&self, simd: S, sides: &BodyColumns<S>, rows: RowCells) {
        rows.scatter(simd, &self.core.bodies[0], sides.0[0]);
        rows.scatter(simd, &self.core.bodies[1], sides.0[1]);
    }
}

/// Both bodies' inverse masses along x, their inverse masses along y, and their inverse inertias.
pub(crate) struct InverseMasses<S: Simd>([[Wide<S>; 2]; 3]);

impl<S: Simd> InverseMasses<S> {
    /// The speed that an impulse of 1 along one line gives along another of the same direction.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn coupling<const LEVERS: bool>(
        &self,
        pushed: &Jacobian<S, LEVERS>,
        measured: &Jacobian<S, LEVERS>,
    ) -> Wide<S> {
        let [x, y, turn] = &self.0;
        let straight = (x[0] + x[1]) * (pushed.x * pushed.x) + (y[0] + y[1]) * (pushed.y * pushed.y);
        if LEVERS {
            straight + turn[0] * pushed.levers[0] * measured.levers[0] + turn[1] * pushed.levers[1] * measured.levers[1]
        } else {
            straight
        }
    }
}

/// The line along which an impulse acts. Without `LEVERS`, it runs through both centres of mass.
pub(crate) struct Jacobian<S: Simd, const LEVERS: bool> {
    pub x: Wide<S>,
    pub y: Wide<S>,
    pub levers: [Wide<S>; 2],
}

impl<S: Simd> Jacobian<S, true> {
    /// An impulse along this only turns the bodies.
    #[inline(always)]
    pub fn rolling(simd: S) -> Self {
        Self { x: splat(simd, 0.0), y: splat(simd, 0.0), levers: [splat(simd, 1.0); 2] }
    }
}

/// The rows of the first and second bodies, as columns: x, y, angle and one more.
pub(crate) struct BodyColumns<S: Simd>(pub [[Wide<S>; 4]; 2]);

impl<S: Simd> BodyColumns<S> {
    /// The second body's speed, or move, along `line` relative to the first's.
    #[inline(always)]
    pub fn along<const LEVERS: bool>(&self, line: &Jacobian<S, LEVERS>) -> Wide<S> {
        let [first, second] = &self.0;
        let straight = (second[0] - first[0]) * line.x + (second[1] - first[1]) * line.y;
        if LEVERS { straight + (second[2] * line.levers[1] - first[2] * line.levers[0]) } else { straight }
    }

    /// Pushes the second body along `line`, and the first the other way.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn apply<const LEVERS: bool>(
        &mut self,
        impulse: Wide<S>,
        line: &Jacobian<S, LEVERS>,
        inverse_masses: &InverseMasses<S>,
    ) {
        let [first, second] = &mut self.0;
        let [along_x, along_y, turn] = &inverse_masses.0;
        let (x, y) = (impulse * line.x, impulse * line.y);
        first[0] -= x * along_x[0];
        first[1] -= y * along_y[0];
        second[0] += x * along_x[1];
        second[1] += y * along_y[1];
        if LEVERS {
            first[2] -= impulse * (line.levers[0] * turn[0]);
            second[2] += impulse * (line.levers[1] * turn[1]);
        }
    }
}

/// Runs a kernel's `solve` on the quickest form that its batch can take.
macro_rules! in_quickest_form {
    ($kernel:ident.$solve:ident($simd:ident, $batch:ident)) => {
        match $batch.without_levers() {
            Some(mut batch) => $kernel.$solve($simd, &mut batch),
            None => $kernel.$solve($simd, $batch),
        }
    };
}

pub(crate) use in_quickest_form;
