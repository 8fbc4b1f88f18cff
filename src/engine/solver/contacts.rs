//! The kernels that every contact goes through in each substep.

use core::f32::consts::TAU;

use fearless_simd::{Simd, prelude::*};

use super::rocking::damp_rocking;
use crate::{
    engine::{
        contact::{Batch, BodyColumns, ContactId, Jacobian, Kernel, PointTarget, in_quickest_form},
        parallel::RowCells,
        simd::{LaneSet, Wide, clamp, inverse_or_zero, load_both, max, only, splat},
        time_step::Step,
    },
    geometry::math,
};

/// A contact is a spring that takes this many substeps to swing once. Stacks on stiffer ones shake.
const SUBSTEPS_PER_SWING: f32 = 4.0;

/// Well over 1, so that a contact's spring never rebounds.
const DAMPING_RATIO: f32 = 7.0;

fn frequency(step: &Step) -> f32 {
    TAU * math::min(step.settings.substep_hz, 1.0 / step.substep_seconds) / SUBSTEPS_PER_SWING
}

/// How far a contact sinks, for each unit of speed that its impulse adds in a substep: `x = F / k = Δv / (h·ω²)`.
pub(super) fn contact_compliance(step: &Step) -> f32 {
    1.0 / (step.substep_seconds * frequency(step) * frequency(step))
}

/// Stops approaching bodies at the surface, and springs squeezed ones apart.
pub(super) struct SolveContacts<'a> {
    velocities: RowCells<'a>,
    /// Given when the bodies have moved since the separations were stored.
    moves: Option<RowCells<'a>>,
    substep_rate: f32,
    step_seconds: f32,
    push_out_speed: f32,
    /// The spring, as a soft constraint: the speed for each unit of depth, and the share of the
    /// impulse that it lets go.
    spring_rate: f32,
    impulse_scale: f32,
}

impl<'a> SolveContacts<'a> {
    /// Implicit Euler on a spring with `k = m·ω²` and `c = 2·m·ζ·ω` asks for the speed `ω / (2ζ + hω)` for each unit of
    /// depth, as a row that is `hω·(2ζ + hω)` times as stiff as its mass (Catto, "Soft Constraints", 2011).
    pub fn new(velocities: RowCells<'a>, moves: Option<RowCells<'a>>, step: &Step) -> Self {
        let seconds = step.substep_seconds;
        let frequency = frequency(step);
        let resistance = 2.0 * DAMPING_RATIO + seconds * frequency;
        Self {
            velocities,
            moves,
            substep_rate: 1.0 / seconds,
            step_seconds: step.seconds,
            push_out_speed: step.settings.push_out_speed,
            spring_rate: frequency / resistance,
            impulse_scale: 1.0 / (1.0 + seconds * frequency * resistance),
        }
    }
}

#[expect(unsafe_code)]
// SAFETY: It reaches rows only by its batch's bodies.
unsafe impl Kernel for SolveContacts<'_> {
    type Found = ();

    #[inline(always)]
    fn run<S: Simd, const POINTS: usize>(&self, simd: S, batch: &mut Batch<POINTS>, _: &mut Vec<()>) {
        in_quickest_form!(self.solve(simd, batch));
    }
}

impl SolveContacts<'_> {
    #[cfg_attr(not(unoptimized), inline(always))]
    fn solve<S: Simd, const POINTS: usize, const LEVERS: bool>(&self, simd: S, batch: &mut Batch<POINTS, LEVERS>) {
        if let Some(moves) = self.moves {
            measure(simd, batch, moves);
        }
        let mut velocities = batch.gather(simd, self.velocities);
        let mut targets = [PointTarget::none(simd); POINTS];
        for (index, point) in batch.core.points.iter().enumerate() {
            let separation = point.separation.load(simd);
            let apart = separation.simd_gt(0.0);
            let spring = max(separation * self.spring_rate, splat(simd, -self.push_out_speed));
            let allowed = apart.select(separation * self.substep_rate, spring);
            let mass_scale = apart.select(splat(simd, 1.0), splat(simd, 1.0 - self.impulse_scale));
            targets[index] = point_target(simd, batch, index, &velocities, allowed, mass_scale);
        }
        let normal_impulse = apply_targets(simd, batch, targets, &mut velocities);
        damp_rocking(simd, batch, (normal_impulse, self.step_seconds), &mut velocities);
        batch.scatter(simd, &velocities, self.velocities);
    }
}

/// Takes back the speed that the springs added, and applies friction.
pub(super) struct RelaxContacts<'a> {
    pub velocities: RowCells<'a>,
    pub moves: RowCells<'a>,
    /// The last sweep adds up the impulses on each body, which tells if it is free.
    pub is_last: bool,
    pub substep_rate: f32,
    pub step_seconds: f32,
    /// The last sweep finds the contacts that are deeper than the first of these if a side can't move, and otherwise
    /// than the second.
    pub deep: [f32; 2],
}

#[expect(unsafe_code)]
// SAFETY: It reaches rows only by its batch's bodies.
unsafe impl Kernel for RelaxContacts<'_> {
    type Found = ContactId;

    #[inline(always)]
    fn run<S: Simd, const POINTS: usize>(&self, simd: S, batch: &mut Batch<POINTS>, deep: &mut Vec<ContactId>) {
        in_quickest_form!(self.relax(simd, batch));
        if self.is_last {
            let [first, second] = load_both(simd, &batch.core.inverse_mass);
            let most = (first * second).simd_eq(0.0).select(splat(simd, self.deep[0]), splat(simd, self.deep[1]));
            let lanes = batch.core.flags.filled & LaneSet::of((batch.overlap(simd) - batch.gap(simd)).simd_gt(most));
            if lanes.any() {
                deep.extend(lanes.lanes().map(|lane| batch.contact_id(lane)));
            }
        }
    }
}

impl RelaxContacts<'_> {
    #[cfg_attr(not(unoptimized), inline(always))]
    fn relax<S: Simd, const POINTS: usize, const LEVERS: bool>(&self, simd: S, batch: &mut Batch<POINTS, LEVERS>) {
        let zero = splat(simd, 0.0);
        measure(simd, batch, self.moves);
        let mut velocities = batch.gather(simd, self.velocities);
        let bouncy = batch.core.flags.bouncy.mask(simd);
        let mut targets = [PointTarget::none(simd); POINTS];
        for (index, point) in batch.core.points.iter().enumerate() {
            let separation = point.separation.load(simd);
            // An impact that is still to come belongs to the next substep, where it may bounce.
            let waiting = point.impulse.load(simd).simd_eq(zero) & (separation.simd_gt(zero) | bouncy);
            let allowed = max(separation * self.substep_rate, zero);
            targets[index] =
                point_target(simd, batch, index, &velocities, allowed, waiting.select(zero, splat(simd, 1.0)));
        }
        let normal_impulse = apply_targets(simd, batch, targets, &mut velocities);
        batch.core.total_impulse = (batch.core.total_impulse.load(simd) + normal_impulse).into();
        damp_rocking(simd, batch, (normal_impulse, self.step_seconds), &mut velocities);
        if batch.core.flags.has_friction.any() {
            apply_friction(simd, batch, normal_impulse, &mut velocities);
        }
        if self.is_last {
            velocities.0[0][3] += normal_impulse;
            velocities.0[1][3] += normal_impulse;
        }
        batch.scatter(simd, &velocities, self.velocities);
    }
}

#[inline(always)]
fn measure<S: Simd, const POINTS: usize, const LEVERS: bool>(
    simd: S,
    batch: &mut Batch<POINTS, LEVERS>,
    moves: RowCells,
) {
    let moves = batch.gather(simd, moves);
    for index in 0..POINTS {
        batch.core.points[index].separation = batch.separation(simd, index, &moves).into();
    }
}

/// Resists rolling and sliding, as far as `normal_impulse` allows.
#[cfg_attr(not(unoptimized), inline(always))]
fn apply_friction<S: Simd, const POINTS: usize, const LEVERS: bool>(
    simd: S,
    batch: &mut Batch<POINTS, LEVERS>,
    normal_impulse: Wide<S>,
    velocities: &mut BodyColumns<S>,
) {
    if batch.core.flags.rolls_or_runs.any() {
        let line = Jacobian::rolling(simd);
        let inverse_masses = batch.inverse_masses(simd);
        let old = batch.rare.rolling_impulse.load(simd);
        let limit = normal_impulse * batch.rare.rolling_limit.load(simd);
        let mass = inverse_or_zero(inverse_masses.coupling(&line, &line));
        let impulse = clamp(old - mass * velocities.along(&line), -limit, limit);
        batch.rare.rolling_impulse = impulse.into();
        velocities.apply(impulse - old, &line, &inverse_masses);
    }
    let old = batch.spin.friction_impulse.load(simd);
    let limit = normal_impulse * batch.spin.friction.load(simd);
    let impulse = clamp(old - batch.spin.friction_mass.load(simd) * batch.sliding(simd, velocities), -limit, limit);
    batch.spin.friction_impulse = impulse.into();
    velocities.apply(impulse - old, &batch.tangent_jacobian(simd), &batch.inverse_masses(simd));
}

/// What a point asks for if it may approach no faster than `allowed`.
#[cfg_attr(not(unoptimized), inline(always))]
fn point_target<S: Simd, const POINTS: usize, const LEVERS: bool>(
    simd: S,
    batch: &Batch<POINTS, LEVERS>,
    point: usize,
    velocities: &BodyColumns<S>,
    allowed: Wide<S>,
    mass_scale: Wide<S>,
) -> PointTarget<S> {
    let axis = &batch.core.points[point];
    let old = axis.impulse.load(simd);
    let rigid = old - axis.mass.load(simd) * (velocities.along(&batch.normal_jacobian(simd, point)) + allowed);
    let lent = batch.core.flags.lent;
    PointTarget { old, rigid, mass_scale: if lent.any() { only((!lent).mask(simd), mass_scale) } else { mass_scale } }
}

/// Stores and applies the impulses that meet `targets`, and returns their sum.
#[cfg_attr(not(unoptimized), inline(always))]
fn apply_targets<S: Simd, const POINTS: usize, const LEVERS: bool>(
    simd: S,
    batch: &mut Batch<POINTS, LEVERS>,
    targets: [PointTarget<S>; POINTS],
    velocities: &mut BodyColumns<S>,
) -> Wide<S> {
    let impulses = batch.solve_normal_block(simd, targets);
    let inverse_masses = batch.inverse_masses(simd);
    let mut sum = splat(simd, 0.0);
    for index in 0..POINTS {
        batch.core.points[index].impulse = impulses[index].into();
        velocities.apply(impulses[index] - targets[index].old, &batch.normal_jacobian(simd, index), &inverse_masses);
        sum += impulses[index];
    }
    sum
}
