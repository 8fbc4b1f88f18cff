//! A contact's rows in a group: one for each point, and then those of sliding, of rolling and of rocking.

use core::ops::Range;

use bevy::math::{DVec2, DVec3};

use super::{
    phase::{Nodes, SolvePhase, Tuning},
    system::{Equation, System},
};
use crate::{
    engine::{
        constraint::row::Row,
        contact::{ContactGraph, ContactId, ContactPair},
        simd::Real,
        solver::{depenetration::SLOP, rocking::rocking_damper},
        time_step::Step,
    },
    geometry::math::{clamp, max},
};

/// A contact that comes from the sweeps has sunk under its load. So that nothing jumps, it gives up to this depth, in
/// metres, back slowly: this many times the depth in a second, plus this many m/s.
const MAX_SINK: f32 = 0.005;
const RECOVERY_RATE: f32 = 3.0;
const RECOVERY_SPEED: f32 = 0.003;

/// A push on a solid link at under this sine of an angle to it is a push on its end.
const MIN_SIDEWAYS: f64 = 0.01;

pub(super) struct ContactRows {
    id: ContactId,
    pub nodes: [u32; 2],
    /// The equations of its points.
    pub points: Range<usize>,
    /// The most impulse against sliding and against rolling, for each unit along the normal. Each has an equation
    /// if it is above 0.
    limits: [f64; 2],
    /// The sliding that friction leaves alone.
    slip: f64,
    /// The impulse along the normal as the step began, if it has an equation for rocking.
    first_load: Option<f64>,
    pub restitution: f64,
    overlap: f64,
    start_separations: [f64; 2],
    /// As of the bodies' last move.
    pub separations: [f64; 2],
    /// The impulses along the normal, summed over the step.
    pub total: f64,
}

impl ContactRows {
    pub fn new(id: ContactId, pair: &ContactPair, nodes: [u32; 2], system: &mut System, step: &Step) -> Self {
        let contact = &pair.contact;
        let first = system.equations.len();
        let normal = pair.contact.normal.as_dvec2();
        let mut add = |direction: DVec2, levers: [f32; 2], impulse: f32| {
            let index: usize = system.add_equation(nodes, impulse.into());
            system.equations[index].jacobian =
                [-direction.extend(levers[0].into()), direction.extend(levers[1].into())];
        };
        for point in &contact.points[..pair.point_count.into()] {
            add(normal, point.levers, point.impulse);
        }
        // An impulse that is left from before a change of material needs its row, to be taken back.
        let limit =
            |limit: f32, impulse: f32| f64::from(limit).at_least(if impulse == 0.0 { 0.0 } else { f64::MIN_POSITIVE });
        let limits =
            [limit(contact.friction, contact.friction_impulse), limit(contact.rolling_limit, contact.rolling_impulse)];
        if limits[0] > 0.0 {
            add(normal.perp(), contact.friction_levers, contact.friction_impulse);
        }
        if limits[1] > 0.0 {
            add(DVec2::ZERO, [1.0; 2], contact.rolling_impulse);
        }
        if contact.rocks() {
            add(DVec2::ZERO, contact.rocking_levers, 0.0);
        }
        let load: f32 = contact.points[..pair.point_count.into()].iter().map(|point| point.impulse).sum();
        let sink: f32 = clamp(-contact.gap(pair.point_count), 0.0, step.meters(MAX_SINK));
        let kept: f32 =
            max(sink * (1.0 - RECOVERY_RATE * step.seconds) - step.meters(RECOVERY_SPEED) * step.seconds, 0.0);
        let separations: [f64; 2] = contact.points.map(|point| (point.separation + kept).into());
        Self {
            id,
            nodes,
            points: first..first + usize::from(pair.point_count),
            limits,
            slip: (contact.steered_slip - contact.surface_speed).into(),
            first_load: contact.rocks().then_some(load.into()),
            restitution: contact.restitution.into(),
            overlap: contact.overlap.into(),
            start_separations: separations,
            separations,
            total: 0.0,
        }
    }

    /// Shares a contact between a static collider and a solid link between the link's ends, by the lever rule. On the
    /// nearer end alone, a taut rope would catch on a round peg as on a cog. `span` leads from that end to the `far` one.
    pub fn spread_along(&mut self, far: u32, span: DVec2, system: &mut System) {
        let across: f64 = span.perp_dot(self.normal(&system.equations).truncate());
        if self.restitution > 0.0 || across.abs() < MIN_SIDEWAYS * span.length() {
            return;
        }
        let mut share: f64 = 0.0;
        for index in self.points.start..self.points.end + self.friction_rows().filter(|&(kind, _)| kind == 0).count() {
            let mut push: DVec3 = system.equations[index].jacobian[1];
            if self.points.contains(&index) {
                share = (push.z / across).within(0.0, 1.0);
                push.z = 0.0;
            }
            system.equations[index].jacobian = [push.with_z(0.0) * share, (push * (1.0 - share)).with_z(push.z)];
            system.connect(index, [far, self.nodes[1]]);
        }
    }

    /// The equations of sliding and of rolling, with 0 for the one and 1 for the other.
    pub fn friction_rows(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..2).filter(|&kind| self.limits[kind] > 0.0).zip(self.points.end..)
    }

    /// The gaps are taken as linear in the moves, as in the sweeps.
    pub fn measure(&mut self, nodes: &Nodes, equations: &[Equation]) {
        for (point, equation) in equations[self.points.clone()].iter().enumerate() {
            self.separations[point] = self.start_separations[point] + equation.along(&nodes.moves);
        }
    }

    pub fn pressure(&self, equations: &[Equation]) -> f64 {
        equations[self.points.clone()].iter().map(|equation| equation.impulse).sum::<f64>().at_least(0.0)
    }

    pub fn prepare_rows(&self, phase: SolvePhase, tuning: &Tuning, equations: &mut [Equation]) {
        let softness = tuning.contact_softness(phase);
        for (equation, &separation) in equations[self.points.clone()].iter_mut().zip(&self.separations) {
            equation.row = match phase {
                // An impact that is still to come belongs to the next substep, where it may bounce.
                SolvePhase::Relax if equation.impulse <= 0.0 && (separation > 0.0 || self.restitution > 0.0) => {
                    Row::fixed(0.0)
                }
                SolvePhase::Correct { .. } => Row::stop(separation - self.excess_overlap(tuning), 0.0, &softness),
                _ => Row::stop(separation, equation.impulse, &softness),
            };
        }
        self.prepare_friction(tuning, equations);
        if let Some(first_load) = self.first_load {
            let stiffness: f64 = rocking_damper(first_load, self.pressure(equations), tuning.step_seconds);
            let damper: &mut Equation = &mut equations[self.points.end + self.friction_rows().count()];
            damper.row = match phase {
                SolvePhase::Solve => Row::damper(stiffness),
                _ => Row::fixed(damper.impulse),
            };
        }
    }

    /// Friction is bounded by the pressure that the last solve found.
    pub fn prepare_friction(&self, tuning: &Tuning, equations: &mut [Equation]) {
        let pressure: f64 = self.pressure(equations);
        for (kind, index) in self.friction_rows() {
            let equation = &mut equations[index];
            let wanted = if kind == 0 { self.slip } else { 0.0 };
            equation.driven_speed = wanted;
            equation.row = tuning.friction(wanted, pressure * self.limits[kind], equation.impulse, kind == 1);
        }
    }

    fn excess_overlap(&self, tuning: &Tuning) -> f64 {
        (self.overlap - f64::from(SLOP) * tuning.meter).at_least(0.0)
    }

    pub fn error(&self, tuning: &Tuning) -> f64 {
        let deepest: f64 = self.separations[0].at_most(self.separations[self.points.len() - 1]);
        (self.excess_overlap(tuning) - deepest).at_least(0.0)
    }

    /// The longest lever that it has on each body.
    pub fn arms(&self, equations: &[Equation]) -> [f64; 2] {
        let lever = |side: usize| equations[self.points.clone()].iter().map(move |it| it.jacobian[side].z.abs());
        [0, 1].map(|side| lever(side).fold(0.0, f64::at_least))
    }

    pub fn normal(&self, equations: &[Equation]) -> DVec3 {
        equations[self.points.start].jacobian[1].with_z(0.0)
    }

    pub fn store(&self, graph: &mut ContactGraph, equations: &[Equation]) {
        let [first, last] =
            [self.points.start, self.points.end - 1].map(|index| equations[index].impulse.at_least(0.0) as f32);
        let mut friction_rows: [f32; 2] = [0.0; 2];
        for (kind, index) in self.friction_rows() {
            friction_rows[kind] = equations[index].impulse as f32;
        }
        graph.take_back(self.id, [first, last], friction_rows, self.total as f32);
    }
}
