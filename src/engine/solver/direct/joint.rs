//! A joint's rows in a group.

use bevy::math::{DVec2, DVec3};

use super::{
    phase::{Nodes, SolvePhase, Tuning, to_jacobian},
    system::{Equation, System},
};
use crate::{
    engine::{
        constraint::{
            Axis, BENT_SHARES, Coupling, Gains, HOLD, JointBatch, JointPlace, JointState, Layout, MOTOR, Measure,
            SLOTS, Workspace, load_of, row::Row, share_strength,
        },
        simd::{Real, Vector},
    },
    joint_def::JointKind,
};

/// The axis along which a slider or a wheel slides.
const SLIDE: usize = 2;

/// A slide counts as having an arm of at least this, in metres.
const LEAST_ARM: f64 = 0.1;

pub(super) struct JointRows {
    pub place: JointPlace,
    pub nodes: [u32; 2],
    kind: JointKind,
    layout: Layout<f64>,
    angle: f64,
    axes: [Axis<f64>; 3],
    gains: [Gains<f64>; 3],
    /// The axis and the slot of each of its equations, which start at `first`. A slide has a damper after them.
    rows: smallvec::SmallVec<[(u8, u8); 8]>,
    first: usize,
    /// These two are as of the bodies' last move.
    measure: Measure<f64>,
    masses: [f64; 3],
    /// What the curve of this substep's move adds to the speed along each axis.
    curvature: [f64; 3],
    total: [f64; 4],
}

impl JointRows {
    pub fn new(place: JointPlace, batch: &JointBatch, work: &Workspace, nodes: [u32; 2], system: &mut System) -> Self {
        let lane = usize::from(place.lane);
        let first = system.equations.len();
        let mut joint = Self {
            place,
            nodes,
            kind: batch.kind,
            layout: work.layout.read(lane),
            angle: f64::read(lane, &work.angle),
            axes: batch.axes.each_ref().map(|axis| axis.read(lane)),
            gains: work
                .gains
                .each_ref()
                .map(|it| Gains { stiffness: f64::read(lane, &it.stiffness), damping: f64::read(lane, &it.damping) }),
            rows: Default::default(),
            first,
            measure: Measure::default(),
            masses: [0.0; 3],
            curvature: [0.0; 3],
            total: [0.0; 4],
        };
        for axis in 0..batch.kind.axes() {
            for slot in (0..SLOTS).filter(|&slot| batch.users[axis][slot].has(lane)) {
                joint.rows.push((axis as u8, slot as u8));
                system.add_equation(nodes, f64::read(lane, &work.impulses[axis][slot]));
            }
        }
        if joint.slides() {
            system.add_equation(nodes, 0.0);
        }
        joint
    }

    fn slides(&self) -> bool {
        matches!(self.kind, JointKind::Slider | JointKind::Wheel)
    }

    /// Each row's axis, slot and equation.
    fn each(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        self.rows.iter().zip(self.first..).map(|(&(axis, slot), index)| (axis.into(), slot.into(), index))
    }

    fn position(&self, axis: usize) -> f64 {
        self.layout.position(self.kind, axis, &self.measure.travel)
    }

    fn is_angular(&self, axis: usize) -> bool {
        self.kind.angular_axis() == Some(axis)
    }

    #[inline(always)]
    fn measure_as(&mut self, kind: JointKind, nodes: &Nodes, tuning: &Tuning) {
        self.measure = self.layout.measure(kind, &nodes.moves_of(self.nodes), tuning.near);
        self.masses = Coupling::new(kind, &self.measure.jacobians, &nodes.inverse_masses_of(self.nodes)).masses;
    }

    pub fn linearize(&mut self, nodes: &Nodes, tuning: &Tuning, equations: &mut [Equation]) {
        // Hinges are by far the most numerous, so they have a copy of the code that knows their kind.
        match self.kind {
            JointKind::Hinge => self.measure_as(JointKind::Hinge, nodes, tuning),
            kind => self.measure_as(kind, nodes, tuning),
        }
        self.curvature = [0.0; 3];
        for (axis, _, index) in self.each() {
            equations[index].jacobian = to_jacobian(&self.measure.jacobians[axis]);
        }
        if self.slides() {
            equations[self.first + self.rows.len()].jacobian = to_jacobian(&self.measure.jacobians[SLIDE]);
        }
    }

    /// Returns by how much the curvature has changed, as a distance.
    pub fn follow_curve(&mut self, nodes: &Nodes, velocities: &[DVec3], tuning: &Tuning) -> f64 {
        let before: [f64; 3] = core::mem::take(&mut self.curvature);
        // Friction has no position to keep, and the line between two gears may turn any way as they pass each other.
        if !matches!(self.kind, JointKind::Friction | JointKind::Gear) {
            let ahead: Measure<f64> =
                self.layout.measure(self.kind, &nodes.ahead(self.nodes, velocities, tuning), tuning.near);
            let rates: [DVec3; 2] = tuning.followed(self.nodes, velocities);
            for axis in 0..self.kind.axes() {
                let [first, second] = to_jacobian(&self.measure.jacobians[axis]);
                let speed: f64 = (ahead.travel[axis] - self.measure.travel[axis]) / f64::from(tuning.seconds);
                self.curvature[axis] = speed - (first.dot(rates[0]) + second.dot(rates[1]));
            }
        }
        (DVec3::from(self.curvature) - DVec3::from(before)).length() * f64::from(tuning.seconds)
    }

    pub fn prepare_rows(&self, phase: SolvePhase, tuning: &Tuning, system: &mut System) {
        let seconds = tuning.seconds;
        let strengths = self.strengths(tuning, system);
        for (axis, slot, index) in self.each() {
            let position = self.position(axis);
            let mass = self.masses[axis];
            let impulse = system.equations[index].impulse;
            let softness = tuning.softness(phase, self.is_angular(axis));
            let mut row: Row<f64> = match (slot, phase) {
                // Nothing can move along this axis.
                _ if mass == 0.0 && system.equations[index].inverse_mass(&system.masses) < 1e-40 => Row::fixed(0.0),
                (HOLD, _) if axis < self.kind.locks() => Row::lock(position, impulse, &softness),
                (HOLD, SolvePhase::Solve) => self.axes[axis].spring_row(self.gains[axis], position, mass, seconds),
                (HOLD, _) | (MOTOR, SolvePhase::Correct { .. }) => Row::fixed(impulse),
                (MOTOR, _) => {
                    tuning.drive(self.motor_speed(axis, tuning), strengths[axis], impulse, self.is_angular(axis))
                }
                _ => self.axes[axis].limit_row(slot, position, impulse, &softness),
            };
            system.equations[index].driven_speed = if slot == MOTOR { row.wanted } else { 0.0 };
            row.wanted -= self.curvature[axis];
            system.equations[index].row = row;
        }
        if self.slides() {
            // The force across the slide couples sliding with turning, and so is a stiffness for both.
            let across: f64 = system.equations[self.first].impulse;
            let damper: &mut Equation = &mut system.equations[self.first + self.rows.len()];
            damper.row = tuning.damper(phase, [across, self.slide_arm(tuning), self.masses[SLIDE]], damper);
        }
    }

    fn motor_speed(&self, axis: usize, tuning: &Tuning) -> f64 {
        if self.kind == JointKind::Drag {
            return self.axes[0].drag_velocity(self.layout.gap, &self.masses, tuning.drag_speed, tuning.step_seconds)
                [axis];
        }
        self.axes[axis].motor_speed(self.position(axis), self.masses[axis], tuning.seconds)
    }

    fn slide_arm(&self, tuning: &Tuning) -> f64 {
        self.measure.first_arm(self.kind).length().at_least(LEAST_ARM * tuning.meter)
    }

    /// The most impulse of each axis's motor.
    fn strengths(&self, tuning: &Tuning, system: &System) -> [f64; 3] {
        let mut most: [f64; 3] = self.axes.each_ref().map(|axis| axis.strength.times(tuning.seconds));
        if self.kind.has_one_end() {
            let equations: &[Equation] = &system.equations[self.first..];
            let slips: [f64; 2] =
                [0, 1].map(|axis| equations[axis].along(&system.velocities) - self.motor_speed(axis, tuning));
            let impulses: [f64; 2] = [equations[0].impulse, equations[1].impulse];
            [most[0], most[1]] = share_strength([most[0], most[1]], impulses, slips, [self.masses[0], self.masses[1]]);
        }
        most
    }

    /// The equations of its springs.
    pub fn springs(&self) -> impl Iterator<Item = usize> {
        self.each().filter(|&(axis, slot, _)| slot == HOLD && axis >= self.kind.locks()).map(|(.., index)| index)
    }

    pub fn straighten(&mut self) {
        self.curvature = [0.0; 3];
    }

    fn axis_impulses(&self, equations: &[Equation]) -> [f64; 3] {
        let mut sums: [f64; 3] = [0.0; 3];
        for (axis, _, index) in self.each() {
            sums[axis] += equations[index].impulse;
        }
        sums
    }

    /// The distance from each centre of mass to where the joint pushes it.
    pub fn arms(&self, tuning: &Tuning) -> [f64; 2] {
        let [first, second] = self.measure.arms.map(Vector::length);
        [if self.slides() || self.kind == JointKind::Rack { self.slide_arm(tuning) } else { first }, second]
    }

    /// Adds the geometric stiffness that its impulses give each body, times the substep.
    pub fn add_stiffness(&self, nodes: &Nodes, tuning: &Tuning, equations: &[Equation], stiffnesses: &mut [DVec3]) {
        let impulses = self.axis_impulses(equations);
        let arms = self.arms(tuning);
        for side in 0..2 {
            let part = |axis: usize| DVec2::from_slice(&self.measure.jacobians[axis][side]) * impulses[axis];
            let force: f64 = (part(0) + part(1) + part(2)).length();
            let swing: f64 = match self.kind {
                JointKind::Pulley => {
                    self.layout.fall(side, &nodes.moves_of(self.nodes), &self.measure.arms, tuning.near).1.inverse()
                }
                JointKind::Gear => 2.0 / self.measure.gap.length().at_least(tuning.near.into()),
                _ => 0.0,
            };
            stiffnesses[self.nodes[side] as usize] +=
                DVec3::new(swing, swing, arms[side] * (1.0 + swing * arms[side])) * force;
        }
    }

    /// How far each axis is from where it may be, and whether that is an angle.
    pub fn errors(&self) -> impl Iterator<Item = (f64, bool)> {
        (0..self.kind.axes()).map(|axis| {
            let position: f64 = self.position(axis);
            let error: f64 = if axis < self.kind.locks() { position } else { self.axes[axis].overrun(position) };
            (error.abs(), self.is_angular(axis))
        })
    }

    /// The speeds that the impulses of its locks and limits would give its bodies, if nothing else held them: apart,
    /// and by bending.
    pub fn strain(&self, tuning: &Tuning, equations: &[Equation]) -> DVec2 {
        let mut strain = DVec2::ZERO;
        for (axis, slot, index) in self.each().filter(|&(axis, slot, _)| axis < self.kind.locks() || slot > MOTOR) {
            let speed: f64 = equations[index].impulse.abs() * self.masses[axis].inverse();
            let bent: f64 = tuning.lever.times(BENT_SHARES[usize::from(slot > MOTOR)]);
            strain += if self.is_angular(axis) { DVec2::Y * bent } else { DVec2::X } * speed;
        }
        strain
    }

    pub fn add_to_load(&mut self, equations: &[Equation]) {
        let load: [f64; 4] = load_of(self.kind, &self.layout, &self.measure.jacobians, &self.axis_impulses(equations));
        for (total, part) in self.total.iter_mut().zip(load) {
            *total += part;
        }
    }

    pub fn store(&self, state: &mut JointState, nodes: &Nodes, tuning: &Tuning, equations: &[Equation]) {
        let lane = usize::from(self.place.lane);
        let [first, second] = nodes.moves_of(self.nodes);
        state.angle.0[lane] =
            Some((self.angle + second[2] - first[2]) as f32).filter(|it| it.is_finite()).unwrap_or(0.0);
        if matches!(self.kind, JointKind::Gear | JointKind::Rack) {
            state.slip.0[lane] = self.layout.slip(self.kind, &self.measure.travel) as f32;
        }
        for (load, total) in state.load.iter_mut().zip(self.total) {
            load.0[lane] = total as f32 / tuning.step_seconds;
        }
        for (axis, slot, index) in self.each() {
            state.forces[axis][slot].0[lane] = equations[index].impulse as f32 / tuning.seconds;
        }
    }
}
