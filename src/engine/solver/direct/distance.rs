//! The rows of a rod, a rope or a spring in a group: one for its length, and a damper across it.

use bevy::math::{DVec3, Vec2};

use super::{
    phase::{Nodes, SolvePhase, Tuning, to_jacobian},
    system::{Equation, System},
};
use crate::engine::{
    constraint::{
        ChainBatches, ChainPlace, LentLink,
        row::{Row, along, dot, product},
    },
    simd::{Real, Vector},
};

pub(super) struct DistanceRows {
    place: ChainPlace,
    pub nodes: [u32; 2],
    link: LentLink,
    first: usize,
    /// These are as of the bodies' last move.
    arms: [Vector<f64>; 2],
    gap: Vector<f64>,
    length: f64,
    stretch: f64,
    /// What each row moves if nothing else holds the ends.
    masses: [f64; 2],
    /// What the curve of this substep's move adds to the speed at which it lengthens.
    curvature: f64,
    total: f64,
}

impl DistanceRows {
    pub fn new(place: ChainPlace, link: LentLink, nodes: [u32; 2], system: &mut System) -> Self {
        let first: usize = system.add_equation(nodes, -link.impulse);
        system.add_equation(nodes, 0.0);
        let arms = link.layout.arms;
        let gap = link.layout.gap;
        Self {
            place,
            nodes,
            link,
            first,
            arms,
            gap,
            length: 0.0,
            stretch: 0.0,
            masses: [0.0; 2],
            curvature: 0.0,
            total: 0.0,
        }
    }

    /// `elapsed` is the time in the step.
    pub fn linearize(&mut self, nodes: &Nodes, elapsed: f64, equations: &mut [Equation]) {
        (self.arms, self.gap) = self.link.layout.reach(&nodes.moves_of(self.nodes));
        self.length = self.gap.length();
        self.curvature = 0.0;
        self.stretch = self.length - (self.link.goal + self.link.goal_speed * elapsed);
        // Ends on one spot part downwards.
        let direction = if self.length > 0.0 { self.gap * (1.0 / self.length) } else { Vector { x: 0.0, y: -1.0 } };
        for (index, direction) in [direction, direction.perp()].into_iter().enumerate() {
            let jacobian = along(direction, self.arms);
            self.masses[index] = dot(&product(&jacobian, &nodes.inverse_masses_of(self.nodes)), &jacobian).inverse();
            equations[self.first + index].jacobian = to_jacobian(&jacobian);
        }
    }

    /// Returns by how much the curvature has changed, as a distance.
    pub fn follow_curve(&mut self, nodes: &Nodes, system: &System, tuning: &Tuning) -> f64 {
        let ahead: f64 = self.link.layout.reach(&nodes.ahead(self.nodes, &system.velocities, tuning)).1.length();
        let [first, second] = system.equations[self.first].jacobian;
        let rates = tuning.followed(self.nodes, &system.velocities);
        let curvature: f64 =
            (ahead - self.length) / f64::from(tuning.seconds) - (first.dot(rates[0]) + second.dot(rates[1]));
        (core::mem::replace(&mut self.curvature, curvature) - curvature).abs().times(tuning.seconds)
    }

    pub fn prepare_rows(&self, phase: SolvePhase, tuning: &Tuning, equations: &mut [Equation]) {
        let impulse = equations[self.first].impulse;
        let softness = tuning.softness(phase, false);
        let mut row: Row<f64> = match (self.link.spring, phase) {
            _ if self.masses[0] == 0.0 => Row::fixed(0.0),
            (Some(gains), SolvePhase::Solve) => gains.row(self.stretch, self.masses[0], tuning.seconds),
            (Some(_), _) => Row::fixed(impulse),
            (None, _) if self.link.is_rope => Row::stop(-self.stretch, -impulse, &softness).reversed(),
            (None, _) => Row::lock(self.stretch, impulse, &softness),
        };
        row.wanted += match phase {
            SolvePhase::Solve => self.link.goal_speed - self.curvature,
            SolvePhase::Relax => self.link.reel_speed,
            SolvePhase::Correct { .. } => 0.0,
        };
        equations[self.first].row = row;
        let damper: &mut Equation = &mut equations[self.first + 1];
        // A spring or a slack rope has no part in a correction.
        let is_idle: bool = matches!(phase, SolvePhase::Correct { .. })
            && (self.link.spring.is_some() || (self.link.is_rope && self.error() == 0.0));
        let mass: f64 = if is_idle { 0.0 } else { self.masses[1] };
        damper.row = tuning.damper(phase, [impulse, self.length.at_least(tuning.near.into()), mass], damper);
    }

    pub fn straighten(&mut self) {
        self.curvature = 0.0;
    }

    /// Its equation, if it is a spring.
    pub fn spring(&self) -> Option<usize> {
        self.link.spring.map(|_| self.first)
    }

    /// The most work that a change of its length does in a substep, before the move and after.
    pub fn reeling_work(&self, equations: &[Equation]) -> f64 {
        equations[self.first].impulse.abs() * (self.link.goal_speed.abs() + self.link.reel_speed.abs())
    }

    pub fn arms(&self) -> [f64; 2] {
        self.arms.map(Vector::length)
    }

    /// Adds the geometric stiffness that its impulse gives each body, times the substep.
    pub fn add_stiffness(&self, equations: &[Equation], stiffnesses: &mut [DVec3]) {
        for (node, arm) in self.nodes.into_iter().zip(self.arms()) {
            stiffnesses[node as usize].z += equations[self.first].impulse.abs() * arm;
        }
    }

    pub fn error(&self) -> f64 {
        match (self.link.spring, self.link.is_rope) {
            (Some(_), _) => 0.0,
            (None, true) => self.stretch.at_least(0.0),
            (None, false) => self.stretch.abs(),
        }
    }

    /// The speed that its impulse would give its bodies, if nothing else held them.
    pub fn strain(&self, equations: &[Equation]) -> f64 {
        if self.link.spring.is_some() { 0.0 } else { equations[self.first].impulse.abs() * self.masses[0].inverse() }
    }

    /// A slack rope leaves its bodies in free flight.
    pub fn is_holding(&self, equations: &[Equation]) -> bool {
        !self.link.is_rope || equations[self.first].impulse < 0.0
    }

    pub fn add_to_load(&mut self, equations: &[Equation]) {
        self.total += equations[self.first].impulse;
    }

    pub fn store(&self, chain_batches: &mut ChainBatches, tuning: &Tuning, equations: &[Equation]) {
        let segment = chain_batches.segment_mut(self.place);
        let lane = usize::from(self.place.lane);
        let forces: [f32; 2] =
            [-equations[self.first].impulse as f32 / tuning.seconds, -self.total as f32 / tuning.step_seconds];
        [segment.force.0[lane], segment.mean_force.0[lane]] =
            forces.map(|force| if force.is_finite() { force } else { 0.0 });
        (segment.gap[0].0[lane], segment.gap[1].0[lane]) = Vec2::new(self.gap.x as f32, self.gap.y as f32).into();
    }
}
