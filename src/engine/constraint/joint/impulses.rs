//! Solves the rows of a batch of joints, each joint by itself.

use core::f32::consts::TAU;

use fearless_simd::{Simd, prelude::*};

use super::{
    axis::{Axis, HIGH, HOLD, LOW, MOTOR, SLOTS, share_strength},
    jacobians::{Coupling, Layout, Measure, load_of},
    solver::JointPass,
};
use crate::{
    engine::{
        constraint::{
            ends::top_speeds,
            row::{Row, Sides, Softness, add_scaled, dot, product},
            spring::Gains,
            sweep::{DRAG_SPEED, LEVER, NEAR},
        },
        parallel::RowCells,
        simd::{LaneSet, Lanes, Real, Vector, Wide, only, splat},
        time_step::Step,
    },
    joint_def::JointKind,
};

/// A swept lock is a spring that takes this many substeps to swing once, with this damping ratio. Sweeps don't
/// converge within a substep, and a rigid lock would turn what they leave into energy.
const SUBSTEPS_PER_SWING: f32 = 4.0;
const DAMPING_RATIO: f32 = 10.0;

/// The stiffness of a rigid row, in masses.
const RIGID: f32 = 1e6;

/// A lock that opens by more than this, in metres and as a share of its arms, stiffens in proportion, by up to this
/// factor. Sweeps stay stable while `(h·ω)²` is under twice their number in a substep, so its batch gets extra ones
/// from a little before.
const STIFFENING_GAP: f32 = 0.015;
const STIFFENING_SHARE: f32 = 0.04;
pub(crate) const MAX_STIFFENING: f32 = 4.0;
const UNSETTLED_SHARE: f32 = 0.7;

/// So does a batch with a lock whose two sides part at over this many m/s, as in a blow.
const UNSETTLED_SPEED: f32 = 1.0;

/// An error counts as at most this, in metres, which bounds the speed that corrects it.
const MAX_ERROR: f32 = 1.0;

/// Past this turn in a substep, in radians, following the curve of an arm would feed the spin.
pub(super) const LONGEST_TURN: f32 = 0.2;

/// The rows of both bodies: x, y, angle and one more.
pub(super) type Columns<S> = [[Wide<S>; 4]; 2];

/// How far a swept lock gives, for each unit of speed that its impulse adds in a substep: `x = Δv / (h·ω²)`.
pub(crate) fn joint_compliance(step: &Step) -> f32 {
    step.substep_seconds * (SUBSTEPS_PER_SWING / TAU) * (SUBSTEPS_PER_SWING / TAU)
}

#[inline(always)]
pub(super) fn sides<S: Simd>([a, b]: &Columns<S>) -> Sides<Wide<S>> {
    [[a[0], a[1], a[2]], [b[0], b[1], b[2]]]
}

#[inline(always)]
pub(super) fn read<S: Simd>(simd: S, lanes: &[Lanes; 3]) -> [Wide<S>; 3] {
    [lanes[0].load(simd), lanes[1].load(simd), lanes[2].load(simd)]
}

#[inline(always)]
pub(super) fn read_sides<S: Simd>(simd: S, lanes: &Sides<Lanes>) -> Sides<Wide<S>> {
    [read(simd, &lanes[0]), read(simd, &lanes[1])]
}

#[inline(always)]
fn written<S: Simd>(values: &[Wide<S>; 3]) -> [Lanes; 3] {
    [values[0].into(), values[1].into(), values[2].into()]
}

impl<S: Simd, const HINGES: bool> JointPass<'_, S, HINGES> {
    #[inline(always)]
    pub(super) fn gather(&self, rows: RowCells) -> Columns<S> {
        [rows.gather(self.simd, &self.work.rows[0]), rows.gather(self.simd, &self.work.rows[1])]
    }

    #[inline(always)]
    pub(super) fn measure(&self, moves: &Sides<Wide<S>>) -> Measure<Wide<S>> {
        self.work.layout.read(self.simd).measure(self.kind(), moves, self.step.meters(NEAR))
    }

    #[inline(always)]
    fn jacobian(&self, axis: usize) -> Sides<Wide<S>> {
        let (zero, one) = (splat(self.simd, 0.0), splat(self.simd, 1.0));
        let [first, second] = &self.work.levers;
        match (HINGES, axis) {
            (true, 0) => [[-one, zero, first.x.load(self.simd)], [one, zero, second.x.load(self.simd)]],
            (true, 1) => [[zero, -one, first.y.load(self.simd)], [zero, one, second.y.load(self.simd)]],
            (true, _) => [[zero, zero, -one], [zero, zero, one]],
            _ => read_sides(self.simd, &self.work.jacobians[axis]),
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn linearize(&mut self) {
        let kind = self.kind();
        let measure = self.measure(&sides(&self.gather(self.rows.moves)));
        self.raise_inertias(&measure);
        let coupling = Coupling::new(kind, &measure.jacobians, &self.raised_inverse_masses());
        self.stiffen(&measure.travel);
        let work = &mut *self.work;
        work.travel = written(&measure.travel);
        work.coupling.masses = written(&coupling.masses);
        for side in 0..if HINGES { 2 } else { 0 } {
            work.levers[side] = Vector { x: measure.jacobians[0][side][2], y: measure.jacobians[1][side][2] }.into();
        }
        for axis in 0..kind.axes() {
            if !HINGES {
                work.jacobians[axis] = [written(&measure.jacobians[axis][0]), written(&measure.jacobians[axis][1])];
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
    #[cfg_attr(not(unoptimized), inline(always))]
    fn speeds(&self, velocities: &Sides<Wide<S>>, is_relaxing: bool) -> [Wide<S>; 3] {
        if HINGES {
            return self.hinge_speeds(velocities, is_relaxing);
        }
        let kind = self.kind();
        let seconds = self.step.substep_seconds;
        let mut speeds: [Wide<S>; 3] = [splat(self.simd, 0.0); 3];
        for (axis, speed) in speeds.iter_mut().enumerate().take(kind.axes()) {
            *speed = dot(&self.jacobian(axis), velocities);
        }
        if !is_relaxing && !matches!(kind, JointKind::Friction | JointKind::Gear) {
            let moves = add_scaled(&sides(&self.gather(self.rows.moves)), velocities, splat(self.simd, seconds));
            let ahead = self.measure(&moves).travel;
            let now = read(self.simd, &self.work.travel);
            let is_slow = (velocities[0][2].abs().at_least(velocities[1][2].abs()) * seconds).simd_lt(LONGEST_TURN);
            for axis in 0..kind.axes() {
                speeds[axis] = is_slow.select((ahead[axis] - now[axis]) * (1.0 / seconds), speeds[axis]);
            }
        }
        speeds
    }

    /// For an axis that moves `mass`. As for a contact, the stiffness is `m·hω·(2ζ + hω)` and the rate `ω / (2ζ + hω)`.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn softness(&self, axis: usize, mass: Wide<S>, is_relaxing: bool) -> Softness<Wide<S>> {
        let step = self.step;
        let phase = TAU / SUBSTEPS_PER_SWING;
        let resistance: f32 = 2.0 * DAMPING_RATIO + phase;

        let correction_rate: f32 = phase / (resistance * step.substep_seconds);
        Softness {
            correcting: mass * (phase * resistance),
            rigid: mass * RIGID,
            correction_rate,
            max_correction: splat(self.simd, correction_rate * step.meters(MAX_ERROR) / self.lever(axis)),
            seconds: step.substep_seconds,
            is_relaxing,
        }
    }

    #[inline(always)]
    pub(super) fn warm_start(&mut self, velocities: &mut Columns<S>) {
        self.apply(&self.axis_impulses(), &read_sides(self.simd, &self.work.inverse_masses), velocities);
        self.repeat_dampers(velocities);
    }

    /// One sweep: solves the rows of each joint, and applies their impulses to `velocities`.
    #[inline(always)]
    pub(super) fn solve(&mut self, velocities: &mut Columns<S>, is_relaxing: bool) {
        let is_damped: bool = self.work.is_damped && !is_relaxing;
        if is_damped {
            self.spread_momentum(velocities);
        }
        let changes: [Wide<S>; 3] = self.solve_rows(velocities, is_relaxing);
        self.apply(&changes, &self.raised_inverse_masses(), velocities);
        if is_damped {
            self.note_dampers(velocities);
        }
    }

    /// Returns the change in the impulse along each axis.
    ///
    /// The locks are solved as one block, by substitution with the factors in [`Coupling`]. Softening them one at a
    /// time instead would launch a body on a long arm, whose rows are nearly parallel.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn solve_rows(&mut self, velocities: &Columns<S>, is_relaxing: bool) -> [Wide<S>; 3] {
        let simd = self.simd;
        let kind = self.kind();
        let zero = splat(self.simd, 0.0);
        let layout: Layout<Wide<S>> = self.work.layout.read(simd);
        let travel = read(simd, &self.work.travel);
        let masses: [Wide<S>; 3] = read(simd, &self.work.coupling.masses);
        let mut speeds: [Wide<S>; 3] = self.speeds(&sides(velocities), is_relaxing);
        let mut changes: [Wide<S>; 3] = [zero; 3];

        if !is_relaxing {
            self.note_if_unsettled(&speeds);
        }
        for lock in 0..kind.locks() {
            let error: Wide<S> = layout.position(kind, lock, &travel);
            let row = Row::lock(error, zero, &self.softness(lock, splat(simd, 1.0), is_relaxing));
            let rigid: Wide<S> = (row.wanted - speeds[lock]) * masses[lock];
            let mut applied: Wide<S> = self.work.impulses[lock][HOLD].load(simd);
            for later in lock + 1..kind.locks() {
                speeds[later] += self.response(lock, later) * rigid;
                applied += self.response(lock, later) * masses[lock] * self.work.impulses[later][HOLD].load(simd);
            }
            // A row of `a` masses ends at `a / (1 + a)` of the rigid total, `applied + rigid`.
            changes[lock] =
                if is_relaxing { rigid } else { rigid - (rigid + applied) * self.work.impulse_scale.load(simd) };
            for free in kind.locks()..kind.axes() {
                speeds[free] += self.response(lock, free) * changes[lock];
            }
        }

        let mut wanted: [Wide<S>; 3] = [zero; 3];
        if kind == JointKind::Drag {
            let fastest = self.step.meters(DRAG_SPEED);
            let seconds = self.step.seconds;
            [wanted[0], wanted[1]] = self.batch.axes[0].read(simd).drag_velocity(layout.gap, &masses, fastest, seconds);
        }
        let strengths: [Wide<S>; 3] = self.strengths([speeds[0] - wanted[0], speeds[1] - wanted[1]], &masses);
        for axis in kind.locks()..kind.axes() {
            let position: Wide<S> = layout.position(kind, axis, &travel);
            changes[axis] = self.solve_axis(
                axis,
                [position, speeds[axis] - wanted[axis], masses[axis], strengths[axis]],
                is_relaxing,
            );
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

    /// An error in a lock counts as the gap that it makes at this distance.
    #[inline(always)]
    fn lever(&self, lock: usize) -> f32 {
        if self.kind().angular_axis() == Some(lock) { self.step.meters(LEVER) } else { 1.0 }
    }

    /// Makes the locks stiffer for being open.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn stiffen(&mut self, travel: &[Wide<S>; 3]) {
        let simd = self.simd;
        let one = splat(simd, 1.0);
        let layout: Layout<Wide<S>> = self.work.layout.read(simd);
        let mut square = splat(simd, 0.0);
        for lock in 0..self.kind().locks() {
            let error: Wide<S> = layout.position(self.kind(), lock, travel) * self.lever(lock);
            square += error * error;
        }
        let span: Wide<S> = layout.arms[0].length() + layout.arms[1].length();
        let opening: Wide<S> =
            square.sqrt() / (span * STIFFENING_SHARE).at_least(splat(simd, self.step.meters(STIFFENING_GAP)));
        let stiffness: Wide<S> =
            self.softness(0, one, false).correcting * opening.within(one, splat(simd, MAX_STIFFENING));
        self.work.open = LaneSet::of(opening.simd_gt(UNSETTLED_SHARE));
        self.work.impulse_scale = (one / (stiffness + 1.0)).into();
    }

    /// Notes whether the batch needs more sweeps.
    #[inline(always)]
    fn note_if_unsettled(&mut self, speeds: &[Wide<S>; 3]) {
        let mut parting = splat(self.simd, 0.0);
        for (lock, speed) in speeds.iter().enumerate().take(self.kind().locks()) {
            parting += speed.abs() * self.lever(lock);
        }
        let struck = LaneSet::of(parting.simd_gt(self.step.meters(UNSETTLED_SPEED)));
        self.work.is_unsettled = ((self.work.open | struck) & self.work.swept).any();
    }

    /// The most impulse of each axis's motor.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn strengths(&self, slips: [Wide<S>; 2], masses: &[Wide<S>; 3]) -> [Wide<S>; 3] {
        let simd = self.simd;
        let seconds = self.step.substep_seconds;
        let axes = &self.batch.axes;
        let mut most: [Wide<S>; 3] = [splat(simd, 0.0); 3];
        for axis in self.kind().locks()..self.kind().axes() {
            most[axis] = axes[axis].strength.load(simd) * seconds;
        }
        if self.kind().has_one_end() {
            let impulses = [self.work.impulses[0][MOTOR].load(simd), self.work.impulses[1][MOTOR].load(simd)];
            [most[0], most[1]] = share_strength([most[0], most[1]], impulses, slips, [masses[0], masses[1]]);
        }
        most
    }

    /// Solves the rows of a free axis in turn, and returns the change in its impulse.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn solve_axis(
        &mut self,
        index: usize,
        [position, speed, mass, strength]: [Wide<S>; 4],
        is_relaxing: bool,
    ) -> Wide<S> {
        let simd = self.simd;
        let seconds = self.step.substep_seconds;
        let axis: Axis<Wide<S>> = self.batch.axes[index].read(simd);
        let inverse_mass = self.response(index, index);
        let mut change = splat(simd, 0.0);
        for slot in [HOLD, MOTOR, LOW, HIGH] {
            if !self.batch.slots[index][slot] || (slot == HOLD && is_relaxing) {
                continue;
            }
            let old: Wide<S> = self.work.impulses[index][slot].load(simd);
            let softness = self.softness(index, mass, is_relaxing);
            let row: Row<Wide<S>> = match slot {
                HOLD => {
                    let Gains { stiffness, damping } = &self.work.gains[index];
                    let gains = Gains { stiffness: stiffness.load(simd), damping: damping.load(simd) };
                    axis.spring_row(gains, position, mass, seconds)
                }
                MOTOR if self.kind().has_one_end() => Row::drive(splat(simd, 0.0), strength, old, &softness),
                MOTOR => Row::drive(axis.motor_speed(position, mass, seconds), strength, old, &softness),
                _ => axis.limit_row(slot, position, old, &softness),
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

    #[inline(always)]
    fn apply(&self, impulses: &[Wide<S>; 3], inverse_masses: &Sides<Wide<S>>, velocities: &mut Columns<S>) {
        if HINGES {
            return self.apply_to_hinge(impulses, inverse_masses, velocities);
        }
        let mut push: Sides<Wide<S>> = [[splat(self.simd, 0.0); 3]; 2];
        for (axis, &impulse) in impulses.iter().enumerate().take(self.kind().axes()) {
            push = add_scaled(&push, &self.jacobian(axis), impulse);
        }
        for (velocity, change) in velocities.iter_mut().zip(product(&push, inverse_masses)) {
            for way in 0..3 {
                velocity[way] += change[way];
            }
        }
    }

    /// Unlike a contact's, these changes are not repeated in the next substep.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn scatter(&self, before: &Columns<S>, after: Columns<S>) {
        let simd = self.simd;
        let most = top_speeds(self.step.settings.max_speed).to_array();
        for (side, movers) in self.work.movers.iter().enumerate() {
            let mut velocity: [Wide<S>; 4] = after[side];
            for way in 0..3 {
                velocity[way] = velocity[way].within(splat(simd, -most[way]), splat(simd, most[way]));
            }
            self.rows.velocities.scatter(simd, movers, velocity);
            if self.work.is_touching {
                let mut without_contacts: [Wide<S>; 4] = self.rows.without_contacts.gather(simd, movers);
                for way in 0..3 {
                    without_contacts[way] += velocity[way] - before[side][way];
                }
                self.rows.without_contacts.scatter(simd, movers, without_contacts);
            }
        }
    }
}
