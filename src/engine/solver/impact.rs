//! Impacts that happen at one moment, solved together.
//!
//! The impulses that stop all of them are found first, and then grow by the restitution (Poisson's hypothesis). With
//! one restitution for all, that never adds energy.

use bevy::math::{Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::{
    engine::contact::{Contact, solve_two_points},
    geometry::math::{clamp, max},
};

/// The sweeps end once no impulse changes by more than this share of the largest.
const TOLERANCE: f32 = 1e-5;

/// There are as many as solve this many impacts in all, within these bounds.
const WORK: usize = 256;
const SWEEPS: [usize; 2] = [2, 64];

/// The Jacobians of a row, and what a unit of its impulse does to the velocities.
#[derive(Clone, Copy)]
struct ImpactRow {
    jacobians: [Vec3; 2],
    responses: [Vec3; 2],
}

impl ImpactRow {
    #[inline]
    fn new(direction: Vec2, levers: [f32; 2], inverse_masses: [Vec3; 2]) -> Self {
        let jacobians: [Vec3; 2] = [-direction.extend(levers[0]), direction.extend(levers[1])];
        Self { jacobians, responses: [jacobians[0] * inverse_masses[0], jacobians[1] * inverse_masses[1]] }
    }

    #[inline]
    fn along(&self, [first, second]: [Vec3; 2]) -> f32 {
        self.jacobians[0].dot(first) + self.jacobians[1].dot(second)
    }
}

#[derive(Clone)]
pub(crate) struct Impact {
    /// The two bodies' places among the velocities.
    rows: [usize; 2],
    points: [ImpactRow; 2],
    surface: ImpactRow,
    /// What to add to each point's speed to get that at the moment of impact. A point that does not land has none.
    biases: [Option<f32>; 2],
    restitution: f32,
    friction: f32,
    /// The sliding that friction leaves alone.
    slip: f32,
    impulses: [f32; 2],
    /// How fast each point was parting before any of them.
    speeds: [f32; 2],
    /// What it has done to the two velocities.
    pub changes: [Vec3; 2],
}

impl Impact {
    #[inline]
    pub fn new(rows: [usize; 2], contact: &Contact, inverse_masses: [Vec3; 2], biases: [Option<f32>; 2]) -> Self {
        let points: [ImpactRow; 2] =
            contact.points.map(|point| ImpactRow::new(contact.normal, point.levers, inverse_masses));
        Self {
            rows,
            points,
            surface: ImpactRow::new(contact.normal.perp(), contact.friction_levers, inverse_masses),
            biases: [0, 1].map(|point| biases[point].filter(|_| points[point].along(points[point].responses) > 0.0)),
            restitution: contact.restitution,
            friction: contact.friction,
            slip: contact.steered_slip - contact.surface_speed,
            impulses: [0.0; 2],
            speeds: [0.0; 2],
            changes: [Vec3::ZERO; 2],
        }
    }

    /// Along the normal.
    pub fn impulse(&self) -> f32 {
        self.impulses[0] + self.impulses[1]
    }

    #[inline]
    fn speed(&self, line: &ImpactRow, velocities: &[Vec4]) -> f32 {
        line.along([velocities[self.rows[0]].xyz(), velocities[self.rows[1]].xyz()])
    }

    #[inline]
    fn point_speeds(&self, velocities: &[Vec4]) -> [f32; 2] {
        let speed =
            |point: usize| self.biases[point].map_or(0.0, |bias| self.speed(&self.points[point], velocities) + bias);
        [speed(0), speed(1)]
    }

    #[inline]
    fn apply(&mut self, line: ImpactRow, impulse: f32, velocities: &mut [Vec4]) {
        for side in 0..2 {
            self.changes[side] += line.responses[side] * impulse;
            velocities[self.rows[side]] += (line.responses[side] * impulse).extend(0.0);
        }
    }

    #[inline]
    fn set_impulses(&mut self, impulses: [f32; 2], velocities: &mut [Vec4]) {
        let old: [f32; 2] = self.impulses;
        for (point, impulse) in impulses.into_iter().enumerate().filter(|&(point, impulse)| impulse != old[point]) {
            self.apply(self.points[point], impulse - old[point], velocities);
        }
        self.impulses = impulses;
    }

    /// Stops both points at once, with neither pulling. Returns how much the impulses changed.
    #[inline]
    fn stop(&mut self, velocities: &mut [Vec4]) -> f32 {
        let old: [f32; 2] = self.impulses;
        let coupling: f32 = self.points[0].along(self.points[1].responses);
        let point_target = |point: usize| {
            let (line, Some(bias)) = (&self.points[point], self.biases[point]) else { return (0.0, 0.0) };
            let mass: f32 = 1.0 / line.along(line.responses);
            (old[point] + mass * (coupling * old[1 - point] - self.speed(line, velocities) - bias), mass * coupling)
        };
        let [low, high]: [f32; 2] = solve_two_points([point_target(0), point_target(1)]);
        self.set_impulses([low, high], velocities);
        (low - old[0]).abs() + (high - old[1]).abs()
    }

    #[inline]
    fn apply_friction(&mut self, velocities: &mut [Vec4]) {
        let inverse_mass = self.surface.along(self.surface.responses);
        let most = self.friction * self.impulse();
        if inverse_mass > 0.0 && most > 0.0 {
            let wanted: f32 = (self.slip - self.speed(&self.surface, velocities)) / inverse_mass;
            self.apply(self.surface, clamp(wanted, -most, most), velocities);
        }
    }
}

/// Their restitution is the mean, by impulse.
pub(crate) fn solve_together(impacts: &mut [Impact], velocities: &mut [Vec4]) {
    for impact in impacts.iter_mut() {
        impact.speeds = impact.point_speeds(velocities);
    }
    for _ in 0..if impacts.len() == 1 { 1 } else { (WORK / impacts.len()).clamp(SWEEPS[0], SWEEPS[1]) } {
        let change: f32 = impacts.iter_mut().map(|impact| impact.stop(velocities)).fold(0.0, max);
        if change <= TOLERANCE * impacts.iter().map(Impact::impulse).fold(0.0, max) {
            break;
        }
    }
    let total: f32 = impacts.iter().map(Impact::impulse).sum();
    if total > 0.0 {
        let restitution: f32 = impacts.iter().map(|impact| impact.restitution * (impact.impulse() / total)).sum();
        let scale: f32 =
            (1.0 + restitution) * if impacts.len() == 1 { 1.0 } else { stopping_share(impacts, velocities) };
        for impact in impacts.iter_mut() {
            impact.set_impulses(impact.impulses.map(|impulse| impulse * scale), velocities);
        }
        for impact in impacts.iter_mut() {
            impact.apply_friction(velocities);
        }
    }
}

/// The share of the impulses that leaves the least energy. It is 1 if the sweeps have converged, and otherwise keeps
/// the restitution from adding any. A share `s` changes the energy by `−s·approach + ½·s²·change`.
fn stopping_share(impacts: &[Impact], velocities: &[Vec4]) -> f32 {
    let mut approach: f32 = 0.0;
    let mut change: f32 = 0.0;
    for impact in impacts {
        for (point, after) in impact.point_speeds(velocities).into_iter().enumerate() {
            approach -= impact.impulses[point] * impact.speeds[point];
            change += impact.impulses[point] * (after - impact.speeds[point]);
        }
    }
    if change > 0.0 { clamp(approach / change, 0.0, 1.0) } else { 1.0 }
}
