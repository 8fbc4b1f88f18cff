//! Meets the rows of a batch of joints, each joint by itself.

use core::f32::consts::TAU;

use fearless_simd::{Simd, prelude::*};

use super::Pass;
use crate::engine::{
    Step,
    constraint::{
        Gains,
        joint::{Axis, Coupling, HIGH, HOLD, JointKind, LOW, Layout, MOTOR, Measure, SLOTS, load_of, share_strength},
        row::{Firmness, Row, Sides, add_scaled, dot, product},
    },
    lanes::{Lanes, Wide, only, splat},
    real::Real,
    shared::SharedRows,
    solver::links::{LEVER, NEAR, ends::top_speeds},
};

/// A swept lock is a spring that takes this many substeps to swing once, with this damping ratio. Sweeps don't
/// converge within a substep, and a rigid lock would turn what they leave into energy.
const SUBSTEPS_PER_SWING: f32 = 2.5;
const DAMPING_RATIO: f32 = 2.0;

/// The stiffness of a rigid row, in masses.
const RIGID: f32 = 1e6;

/// A large error shrinks at least by this many times its own size in a second.
const LEAST_CORRECTION_RATE: f32 = 4.0;

/// Past this turn in a substep, in radians, following the curve of an arm would feed the spin.
const LONGEST_TURN: f32 = 0.2;

/// The rows of both bodies: x, y, angle and one more.
pub(super) type Columns<S> = [[Wide<S>; 4]; 2];

/// How far a swept lock gives, for each unit of speed that its impulse adds in a substep.
pub(in crate::engine::solver) fn joint_compliance(step: &Step) -> f32 {
    step.substep_seconds * (SUBSTEPS_PER_SWING / TAU) * (SUBSTEPS_PER_SWING / TAU)
}

#[inline(always)]
fn sides<S: Simd>([a, b]: &Columns<S>) -> Sides<Wide<S>> {
    [[a[0], a[1], a[2]], [b[0], b[1], b[2]]]
}

#[inline(always)]
fn read<S: Simd>(simd: S, lanes: &[Lanes; 3]) -> [Wide<S>; 3] {
    [lanes[0].load(simd), lanes[1].load(simd), lanes[2].load(simd)]
}

#[inline(always)]
fn read_sides<S: Simd>(simd: S, lanes: &Sides<Lanes>) -> Sides<Wide<S>> {
    [read(simd, &lanes[0]), read(simd, &lanes[1])]
}

#[inline(always)]
fn written<S: Simd>(values: &[Wide<S>; 3]) -> [Lanes; 3] {
    [values[0].into(), values[1].into(), values[2].into()]
}

impl<S: Simd, const HINGES: bool> Pass<'_, S, HINGES> {
    #[inline(always)]
    pub(super) fn gather(&self, rows: SharedRows) -> Columns<S> {
        [rows.gather(self.simd, &self.work.rows[0]), rows.gather(self.simd, &self.work.rows[1])]
    }

    #[inline(always)]
    fn measure(&self, moves: &Sides<Wide<S>>) -> Measure<Wide<S>> {
        self.work.layout.read(self.simd).measure(self.kind(), moves, self.step.meters(NEAR))
    }

    #[inline(always)]
    fn jacobian(&self, axis: usize) -> Sides<Wide<S>> {
        let (zero, one) = (splat(self.simd, 0.0), splat(self.simd, 1.0));
        let stored: Sides<Wide<S>> = read_sides(self.simd, &self.work.jacobians[axis]);
        // Most of a hinge's is known, which saves reading it.
        match (HINGES, axis) {
            (true, 0) => [[-one, zero, stored[0][2]], [one, zero, stored[1][2]]],
            (true, 1) => [[zero, -one, stored[0][2]], [zero, one, stored[1][2]]],
            (true, _) => [[zero, zero, -one], [zero, zero, one]],
            _ => stored,
        }
    }

    #[inline(always)]
    pub(super) fn linearize(&mut self) {
        let (kind, measure) = (self.kind(), self.measure(&sides(&self.gather(self.rows.moves))));
        let coupling = Coupling::new(kind, &measure.jacobians, &read_sides(self.simd, &self.work.inverse_masses));
        let work = &mut *self.work;
        (work.travel, work.coupling.masses) = (written(&measure.travel), written(&coupling.masses));
        for axis in 0..kind.axes() {
            for side in 0..2 {
                for way in if HINGES { 2 } else { 0 }..3 {
                    work.jacobians[axis][side][way] = measure.jacobians[axis][side][way].into();
                }
            }
            for other in axis..kind.axes() {
                work.coupling.response[axis][other] = coupling.response[axis][other].into();
            }
        }
    }

    #[inline(always)]
    fn response(&self, axis: usize, other: usize) -> Wide<S> {
        self.work.coupling.response[axis.min(other)][axis.max(other)].load(self.simd)
    }

    /// The sum of the impulses along each axis.
    #[inline(always)]
    pub(super) fn axis_impulses(&self) -> [Wide<S>; 3] {
        let mut sums: [Wide<S>; 3] = [splat(self.simd, 0.0); 3];
        for (axis, sum) in sums.iter_mut().enumerate() {
            for slot in 0..SLOTS {
                if self.batch.slots[axis][slot] {
                    *sum += self.work.impulses[axis][slot].load(self.simd);
                }
            }
        }
        sums
    }

    /// Before a move these are the speeds along the curves that the anchors are about to follow, as in SHAKE.
    #[inline(always)]
    fn speeds(&self, velocities: &Sides<Wide<S>>, is_relaxing: bool) -> [Wide<S>; 3] {
        let (kind, seconds) = (self.kind(), self.step.substep_seconds);
        let mut speeds: [Wide<S>; 3] = [splat(self.simd, 0.0); 3];
        for (axis, speed) in speeds.iter_mut().enumerate().take(kind.axes()) {
            *speed = dot(&self.jacobian(axis), velocities);
        }
        if !is_relaxing && kind != JointKind::Friction {
            let moves = add_scaled(&sides(&self.gather(self.rows.moves)), velocities, splat(self.simd, seconds));
            let (ahead, now) = (self.measure(&moves).travel, read(self.simd, &self.work.travel));
            let is_slow = (velocities[0][2].abs().at_least(velocities[1][2].abs()) * seconds).simd_lt(LONGEST_TURN);
            for axis in 0..kind.axes() {
                speeds[axis] = is_slow.select((ahead[axis] - now[axis]) * (1.0 / seconds), speeds[axis]);
            }
        }
        speeds
    }

    /// For an axis that is off by `error`, and moves `mass`.
    #[inline(always)]
    fn firmness(&self, axis: usize, error: Wide<S>, mass: Wide<S>, is_relaxing: bool) -> Firmness<Wide<S>> {
        let (step, phase) = (self.step, TAU / SUBSTEPS_PER_SWING);
        let resistance: f32 = 2.0 * DAMPING_RATIO + phase;
        let lever: f32 = if self.kind().angular_axis() == Some(axis) { step.meters(LEVER) } else { 1.0 };
        Firmness {
            correcting: mass * (phase * resistance),
            rigid: mass * RIGID,
            correction_rate: phase / (resistance * step.substep_seconds),
            max_correction: (error.abs() * LEAST_CORRECTION_RATE).at_least(splat(self.simd, step.settings.push_out_speed / lever)),
            seconds: step.substep_seconds,
            is_relaxing,
        }
    }

    /// Returns the change in the impulse along each axis.
    ///
    /// The locks are solved as one block, by substitution with the factors in [`Coupling`]. Softening them one at a
    /// time instead would launch a body on a long arm, whose rows are nearly parallel.
    #[inline(always)]
    pub(super) fn solve(&mut self, velocities: &Columns<S>, is_relaxing: bool) -> [Wide<S>; 3] {
        let (simd, kind, zero) = (self.simd, self.kind(), splat(self.simd, 0.0));
        let (layout, travel): (Layout<Wide<S>>, _) = (self.work.layout.read(simd), read(simd, &self.work.travel));
        let masses: [Wide<S>; 3] = read(simd, &self.work.coupling.masses);
        let mut speeds: [Wide<S>; 3] = self.speeds(&sides(velocities), is_relaxing);
        let mut changes: [Wide<S>; 3] = [zero; 3];

        for lock in 0..kind.locks() {
            let error: Wide<S> = layout.position(kind, lock, &travel);
            let row = Row::lock(error, zero, &self.firmness(lock, error, splat(simd, 1.0), is_relaxing));
            let rigid: Wide<S> = (row.wanted - speeds[lock]) * masses[lock];
            let mut applied: Wide<S> = self.work.impulses[lock][HOLD].load(simd);
            for later in lock + 1..kind.locks() {
                speeds[later] += self.response(lock, later) * rigid;
                applied += self.response(lock, later) * masses[lock] * self.work.impulses[later][HOLD].load(simd);
            }
            changes[lock] = if is_relaxing { rigid } else { rigid - (rigid + applied) / (row.stiffness + 1.0) };
            for free in kind.locks()..kind.axes() {
                speeds[free] += self.response(lock, free) * changes[lock];
            }
        }

        let strengths: [Wide<S>; 3] = self.strengths(&travel, &speeds, &masses);
        for axis in kind.locks()..kind.axes() {
            let position: Wide<S> = layout.position(kind, axis, &travel);
            changes[axis] = self.solve_axis(axis, [position, speeds[axis], masses[axis], strengths[axis]], is_relaxing);
            for later in axis + 1..kind.axes() {
                speeds[later] += self.response(axis, later) * changes[axis];
            }
        }

        for lock in (0..kind.locks()).rev() {
            for later in lock + 1..kind.axes() {
                changes[lock] -= self.response(lock, later) * masses[lock] * changes[later];
            }
            let impulse: &mut Lanes = &mut self.work.impulses[lock][HOLD];
            *impulse = (impulse.load(simd) + changes[lock]).into();
        }
        changes
    }

    /// The most impulse of each axis's motor.
    #[inline(always)]
    fn strengths(&self, travel: &[Wide<S>; 3], speeds: &[Wide<S>; 3], masses: &[Wide<S>; 3]) -> [Wide<S>; 3] {
        let (simd, seconds, axes) = (self.simd, self.step.substep_seconds, &self.batch.axes);
        let mut most: [Wide<S>; 3] = [splat(simd, 0.0); 3];
        for axis in self.kind().locks()..self.kind().axes() {
            most[axis] = axes[axis].strength.load(simd) * seconds;
        }
        if self.kind().has_one_end() {
            let mut slips: [Wide<S>; 2] = [speeds[0], speeds[1]];
            for axis in 0..2 {
                slips[axis] -= axes[axis].read(simd).motor_speed(travel[axis], masses[axis], seconds);
            }
            let impulses = [self.work.impulses[0][MOTOR].load(simd), self.work.impulses[1][MOTOR].load(simd)];
            [most[0], most[1]] = share_strength([most[0], most[1]], impulses, slips, [masses[0], masses[1]]);
        }
        most
    }

    /// Meets the rows of a free axis in turn, and returns the change in its impulse.
    #[inline(always)]
    fn solve_axis(&mut self, index: usize, [position, speed, mass, strength]: [Wide<S>; 4], is_relaxing: bool) -> Wide<S> {
        let (simd, seconds) = (self.simd, self.step.substep_seconds);
        let axis: Axis<Wide<S>> = self.batch.axes[index].read(simd);
        let (inverse_mass, mut change) = (self.response(index, index), splat(simd, 0.0));
        for slot in [HOLD, MOTOR, LOW, HIGH] {
            if !self.batch.slots[index][slot] || (slot == HOLD && is_relaxing) {
                continue;
            }
            let old: Wide<S> = self.work.impulses[index][slot].load(simd);
            let firmness = self.firmness(index, axis.overrun(position), mass, is_relaxing);
            let row: Row<Wide<S>> = match slot {
                HOLD => {
                    let Gains { stiffness, damping } = &self.work.gains[index];
                    let gains = Gains { stiffness: stiffness.load(simd), damping: damping.load(simd) };
                    axis.spring_row(gains, position, mass, seconds)
                }
                MOTOR => Row::drive(axis.motor_speed(position, mass, seconds), strength, old, &firmness),
                _ => axis.limit_row(slot, position, old, &firmness),
            };
            let acts = self.batch.users[index][slot].mask(simd) & mass.simd_gt(0.0);
            let impulse: Wide<S> = only(acts, row.solve(speed + change * inverse_mass, old, inverse_mass));
            self.work.impulses[index][slot] = impulse.into();
            change += impulse - old;
        }
        change
    }

    #[inline(always)]
    pub(super) fn add_to_load(&mut self) {
        let jacobians = [self.jacobian(0), self.jacobian(1), self.jacobian(2)];
        let load = load_of(self.kind(), &self.work.layout.read(self.simd), &jacobians, &self.axis_impulses());
        for (total, part) in self.work.total.iter_mut().zip(load) {
            *total = (total.load(self.simd) + part).into();
        }
    }

    /// Unlike a contact's, these impulses are not repeated in the next substep.
    #[inline(always)]
    pub(super) fn apply(&self, impulses: &[Wide<S>; 3], before: Columns<S>) {
        let (simd, most) = (self.simd, top_speeds(self.step.settings.max_speed).to_array());
        let mut push: Sides<Wide<S>> = [[splat(simd, 0.0); 3]; 2];
        for (axis, &impulse) in impulses.iter().enumerate().take(self.kind().axes()) {
            push = add_scaled(&push, &self.jacobian(axis), impulse);
        }
        let changes: Sides<Wide<S>> = product(&push, &read_sides(simd, &self.work.inverse_masses));
        for (side, movers) in self.work.movers.iter().enumerate() {
            let mut velocity: [Wide<S>; 4] = before[side];
            for way in 0..3 {
                velocity[way] = (velocity[way] + changes[side][way]).within(splat(simd, -most[way]), splat(simd, most[way]));
            }
            self.rows.velocities.scatter(simd, movers, velocity);
            if self.work.is_touching {
                let mut unpushed: [Wide<S>; 4] = self.rows.unpushed.gather(simd, movers);
                for way in 0..3 {
                    unpushed[way] += velocity[way] - before[side][way];
                }
                self.rows.unpushed.scatter(simd, movers, unpushed);
            }
        }
    }
}
