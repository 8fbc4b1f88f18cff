//! The kernels that every contact goes through.

use core::f32::consts::TAU;

use bevy::math::Vec4;
use fearless_simd::{Simd, prelude::*};

use super::{
    Constants,
    batch::{Batch, Demand, Kernel, Line, Sides, Weights},
};
use crate::{
    engine::{
        Step,
        contact::Contact,
        lanes::{LANES, Lanes, Wide, columns, inverse_or_zero, max, min, only, splat},
        pair::Pair,
        shared::SharedRows,
    },
    geometry::math,
};

/// A contact is a spring that takes this many substeps to swing once. Stacks on stiffer ones shake.
const SUBSTEPS_PER_SWING: f32 = 4.0;

/// Well over 1, so that a contact's spring never rebounds.
const DAMPING_RATIO: f32 = 6.0;

/// Fills batches from their pairs, and starts the bodies off with last step's impulses.
pub(super) struct Load<'a> {
    pub pairs: &'a [Pair],
    /// Each body's row.
    pub rows: &'a [u32],
    pub constants: &'a [Constants],
    pub unpushed: SharedRows<'a>,
    pub impulse_scale: f32,
}

impl Kernel for Load<'_> {
    #[inline(always)]
    fn run<S: Simd, const POINTS: usize>(&self, simd: S, batch: &mut Batch<POINTS>) {
        let empty = Contact::default();
        let mut contacts = [&empty; LANES];
        batch.bodies = Default::default();
        for (lane, contact) in contacts.iter_mut().enumerate().take(batch.filled as usize) {
            let pair = &self.pairs[batch.pairs[lane] as usize];
            *contact = &pair.contact;
            (batch.bodies[0][lane], batch.bodies[1][lane]) = pair.bodies.map(|body| self.rows[body.0 as usize]).into();
        }

        let [first, second] = batch.gather(simd, |body| self.constants[body as usize].weights).0;
        // The more dominant body is as good as immovable to the other.
        let (first_yields, second_yields) = (first[3].simd_le(second[3]), second[3].simd_le(first[3]));
        for axis in 0..3 {
            batch.lightness[0][axis] = only(first_yields, first[axis]).into();
            batch.lightness[1][axis] = only(second_yields, second[axis]).into();
        }
        let [x, y, friction, restitution] = columns(simd, |lane| contacts[lane].surface_row());
        (batch.normal, batch.friction, batch.restitution) = ([x.into(), y.into()], friction.into(), restitution.into());

        let weights = batch.weights(simd);
        let mut unpushed = batch.gather(simd, |body| self.unpushed.get(body));
        for index in 0..POINTS {
            let [first, second, separation, impulse] = columns(simd, |lane| contacts[lane].points[index].row());
            let impulse = self.rescaled(impulse);
            batch.points[index].axis.levers = [first.into(), second.into()];
            let line = batch.normal_line(simd, index);
            let point = &mut batch.points[index];
            point.axis.mass = inverse_or_zero(weights.coupling(&line, &line)).into();
            point.axis.impulse = impulse.into();
            (point.start_separation, point.separation) = (separation.into(), separation.into());
            unpushed.apply(-impulse, &line, &weights);
        }

        if POINTS == 2 {
            batch.coupling = weights.coupling(&batch.normal_line(simd, 0), &batch.normal_line(simd, 1)).into();
        }

        let [first, second, impulse, overlap] = columns(simd, |lane| contacts[lane].friction_row());
        let impulse = self.rescaled(impulse);
        batch.overlap = overlap.into();
        batch.surface.levers = [first.into(), second.into()];
        let line = batch.surface_line(simd);
        batch.surface.mass = inverse_or_zero(weights.coupling(&line, &line)).into();
        batch.surface.impulse = impulse.into();
        unpushed.apply(-impulse, &line, &weights);

        let [surface_speed, steered_slip, limit, impulse] = columns(simd, |lane| contacts[lane].slip_row());
        let impulse = self.rescaled(impulse);
        batch.slip = (steered_slip - surface_speed).into();
        (batch.rolling_limit, batch.rolling_impulse) = (limit.into(), impulse.into());
        batch.total_impulse = Lanes::default();
        unpushed.apply(-impulse, &rolling_line(simd), &weights);
        batch.scatter(simd, &unpushed, self.unpushed);
    }
}

impl Load<'_> {
    /// An impulse that overflowed is dropped, or it would spoil every later step.
    #[inline(always)]
    fn rescaled<S: Simd>(&self, impulse: Wide<S>) -> Wide<S> {
        only(impulse.abs().simd_lt(f32::INFINITY), impulse * self.impulse_scale)
    }
}

/// Stops approaching bodies at the surface, and springs squeezed ones apart.
pub(super) struct Push<'a> {
    velocities: SharedRows<'a>,
    /// Given when the bodies have moved since the separations were stored.
    moves: Option<&'a [Vec4]>,
    substep_rate: f32,
    push_out_speed: f32,
    /// The spring, as a soft constraint: the speed for each unit of depth, and the share of the
    /// impulse that it lets go.
    spring_rate: f32,
    give: f32,
}

impl<'a> Push<'a> {
    pub fn new(velocities: SharedRows<'a>, moves: Option<&'a [Vec4]>, step: &Step) -> Self {
        let seconds = step.substep_seconds;
        let frequency = TAU * math::min(step.settings.substep_hz, 1.0 / seconds) / SUBSTEPS_PER_SWING;
        let resistance = 2.0 * DAMPING_RATIO + seconds * frequency;
        Self {
            velocities,
            moves,
            substep_rate: 1.0 / seconds,
            push_out_speed: step.settings.push_out_speed,
            spring_rate: frequency / resistance,
            give: 1.0 / (1.0 + seconds * frequency * resistance),
        }
    }
}

impl Kernel for Push<'_> {
    #[inline(always)]
    fn run<S: Simd, const POINTS: usize>(&self, simd: S, batch: &mut Batch<POINTS>) {
        if let Some(moves) = self.moves {
            let moves = batch.gather(simd, |body| moves[body as usize]);
            for index in 0..POINTS {
                batch.points[index].separation = batch.separation(simd, index, &moves).into();
            }
        }
        let weights = batch.weights(simd);
        let mut velocities = batch.gather(simd, |body| self.velocities.get(body));
        let mut demands = [Demand::none(simd); POINTS];
        for (index, point) in batch.points.iter().enumerate() {
            let separation = point.separation.load(simd);
            let apart = separation.simd_gt(0.0);
            let spring = max(separation * self.spring_rate, splat(simd, -self.push_out_speed));
            let allowed = apart.select(separation * self.substep_rate, spring);
            let firmness = apart.select(splat(simd, 1.0), splat(simd, 1.0 - self.give));
            demands[index] = demand(simd, batch, index, &velocities, allowed, firmness);
        }
        meet(simd, batch, demands, &mut velocities, &weights);
        batch.scatter(simd, &velocities, self.velocities);
    }
}

/// Takes back the speed that the springs added, and applies friction.
pub(super) struct Relax<'a> {
    velocities: SharedRows<'a>,
    moves: &'a [Vec4],
    /// Whether to add up the impulses on each body, which tells if it is free.
    weigh: bool,
    /// Whether any contact resists rolling.
    rolling: bool,
    substep_rate: f32,
}

impl<'a> Relax<'a> {
    pub fn new(velocities: SharedRows<'a>, moves: &'a [Vec4], weigh: bool, rolling: bool, step: &Step) -> Self {
        Self { velocities, moves, weigh, rolling, substep_rate: 1.0 / step.substep_seconds }
    }
}

impl Kernel for Relax<'_> {
    #[inline(always)]
    fn run<S: Simd, const POINTS: usize>(&self, simd: S, batch: &mut Batch<POINTS>) {
        let zero = splat(simd, 0.0);
        let moves = batch.gather(simd, |body| self.moves[body as usize]);
        for index in 0..POINTS {
            batch.points[index].separation = batch.separation(simd, index, &moves).into();
        }

        let weights = batch.weights(simd);
        let mut velocities = batch.gather(simd, |body| self.velocities.get(body));
        let bouncy = batch.restitution.load(simd).simd_gt(0.0);
        let mut demands = [Demand::none(simd); POINTS];
        for (index, point) in batch.points.iter().enumerate() {
            let separation = point.separation.load(simd);
            // An impact that is still to come belongs to the next substep, where it may bounce.
            let waiting = point.axis.impulse.load(simd).simd_eq(zero) & (separation.simd_gt(zero) | bouncy);
            let allowed = max(separation * self.substep_rate, zero);
            demands[index] = demand(simd, batch, index, &velocities, allowed, waiting.select(zero, splat(simd, 1.0)));
        }
        let pressure = meet(simd, batch, demands, &mut velocities, &weights);
        batch.total_impulse = (batch.total_impulse.load(simd) + pressure).into();

        if self.rolling {
            let line = rolling_line(simd);
            let (old, limit) = (batch.rolling_impulse.load(simd), pressure * batch.rolling_limit.load(simd));
            let mass = inverse_or_zero(weights.coupling(&line, &line));
            let impulse = min(max(old - mass * velocities.along(&line), -limit), limit);
            batch.rolling_impulse = impulse.into();
            velocities.apply(impulse - old, &line, &weights);
        }

        let line = batch.surface_line(simd);
        let (old, limit) = (batch.surface.impulse.load(simd), pressure * batch.friction.load(simd));
        let sliding = velocities.along(&line) - batch.slip.load(simd);
        let impulse = min(max(old - batch.surface.mass.load(simd) * sliding, -limit), limit);
        batch.surface.impulse = impulse.into();
        velocities.apply(impulse - old, &line, &weights);

        if self.weigh {
            velocities.0[0][3] += pressure;
            velocities.0[1][3] += pressure;
        }
        batch.scatter(simd, &velocities, self.velocities);
    }
}

/// An impulse along this only turns the bodies.
#[inline(always)]
fn rolling_line<S: Simd>(simd: S) -> Line<S> {
    Line { x: splat(simd, 0.0), y: splat(simd, 0.0), levers: [splat(simd, 1.0); 2] }
}

/// What a point asks for if it may approach no faster than `allowed`.
#[inline(always)]
fn demand<S: Simd, const POINTS: usize>(
    simd: S,
    batch: &Batch<POINTS>,
    point: usize,
    velocities: &Sides<S>,
    allowed: Wide<S>,
    firmness: Wide<S>,
) -> Demand<S> {
    let axis = &batch.points[point].axis;
    let old = axis.impulse.load(simd);
    let rigid = old - axis.mass.load(simd) * (velocities.along(&batch.normal_line(simd, point)) + allowed);
    Demand { old, rigid, firmness }
}

/// Stores and applies the impulses that meet `demands`, and returns their sum.
#[inline(always)]
fn meet<S: Simd, const POINTS: usize>(
    simd: S,
    batch: &mut Batch<POINTS>,
    demands: [Demand<S>; POINTS],
    velocities: &mut Sides<S>,
    weights: &Weights<S>,
) -> Wide<S> {
    let impulses = batch.share_out(simd, demands);
    let mut sum = splat(simd, 0.0);
    for index in 0..POINTS {
        batch.points[index].axis.impulse = impulses[index].into();
        velocities.apply(impulses[index] - demands[index].old, &batch.normal_line(simd, index), weights);
        sum += impulses[index];
    }
    sum
}
