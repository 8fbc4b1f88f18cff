//! Bodies that are solved together with their joints, links and contacts, and what happens to them in a substep.

use bevy::math::{DVec3, Vec3, Vec4Swizzles};

use super::{
    contact::ContactRows,
    distance::DistanceRows,
    energy::EnergyBudget,
    joint::JointRows,
    phase::{DAMPED_SHARE, Nodes, SolvePhase, Tuning},
    survey::MAX_SINK,
    system::{Equation, IMMOVABLE, System},
};
use crate::engine::{
    body::BodyId,
    constraint::{BodyCells, top_speeds},
    simd::Real,
    solver::contacts::contact_compliance,
    time_step::Step,
};

/// A substep is solved again while the curves of the moves change by more than this, in metres, or an inertia must
/// grow by this factor, but at most this many times.
const CURVE_TOLERANCE: f64 = 2e-5;
pub(super) const INERTIA_GROWTH: f64 = 1.5;
const REFINEMENTS: usize = 12;

/// A blow lasts while a contact bears this many times the group's weight.
const BLOW_LOAD: f64 = 1.5;

#[derive(Default)]
pub(super) struct Group {
    pub nodes: Nodes,
    pub system: System,
    pub tuning: Tuning,
    pub joints: Vec<JointRows>,
    pub distances: Vec<DistanceRows>,
    pub contacts: Vec<ContactRows>,
    /// Whether the sweeps act on any of its bodies too.
    pub is_open: bool,
    /// The time in the step that the bodies have reached.
    pub elapsed: f64,
    /// The geometric stiffness of each node, times the substep.
    pub stiffnesses: Vec<DVec3>,
    pub budget: EnergyBudget,
    /// The equations, while another problem is solved on the same rows.
    pub set_aside: Vec<Equation>,
}

impl Group {
    pub fn has_links(&self) -> bool {
        !(self.joints.is_empty() && self.distances.is_empty())
    }

    pub fn bodies(&self) -> impl Iterator<Item = BodyId> {
        self.nodes.rows[..self.system.movable].iter().map(|&row| BodyId(row))
    }

    /// A body that a blow or a wedge presses on, harder than the sweeps could hold. They would go on pushing with that
    /// force as the bodies part, and so throw them.
    pub fn pressed_body(&self, step: &Step) -> Option<BodyId> {
        let least: f64 = BLOW_LOAD * self.budget.weight();
        let deepest: f64 = (step.meters(MAX_SINK) / contact_compliance(step)).into();
        self.contacts.iter().find_map(|contact| {
            let pressure: f64 = contact.pressure(&self.system.equations);
            let gives_way = |&node: &u32| pressure * self.nodes.inverse_masses[node as usize].y > deepest;
            let node: u32 = contact.nodes.into_iter().find(gives_way).filter(|_| pressure > least)?;
            Some(BodyId(self.nodes.rows[node as usize]))
        })
    }

    pub fn read_velocities(&mut self, rows: &BodyCells) {
        self.system.velocities.clear();
        self.system.velocities.extend(self.nodes.rows.iter().map(|&row| rows.velocities.get(row).xyz().as_dvec3()));
    }

    /// Unlike those of swept contacts, these impulses are not repeated in the next substep.
    pub fn write_velocities(&self, rows: &BodyCells, step: &Step) {
        let most: Vec3 = top_speeds(step.settings.max_speed);
        if !self.system.velocities.iter().all(|velocity| velocity.is_finite()) {
            return;
        }
        for (node, &row) in self.nodes.rows[..self.system.movable].iter().enumerate() {
            let old = rows.velocities.get(row);
            let solved: Vec3 = self.system.velocities[node].as_vec3().clamp(-most, most);
            let new = Vec3::select(self.nodes.inverse_masses[node].cmpgt(DVec3::ZERO), solved, old.xyz()).extend(old.w);
            rows.velocities.set(row, new);
            rows.without_contacts.set(row, rows.without_contacts.get(row) + (new - old));
        }
    }

    /// Adds `changes` to the bodies' moves.
    pub fn shift(&self, changes: impl Iterator<Item = DVec3>, rows: &BodyCells) {
        for ((&row, inverse_mass), change) in self.nodes.rows.iter().zip(&self.nodes.inverse_masses).zip(changes) {
            let change: Vec3 = Vec3::select(inverse_mass.cmpgt(DVec3::ZERO), change.as_vec3(), Vec3::ZERO);
            if change != Vec3::ZERO && change.is_finite() {
                rows.moves.set(row, rows.moves.get(row) + change.extend(0.0));
            }
        }
    }

    /// Brings the rows up to date with the bodies' moves.
    pub fn linearize(&mut self, rows: &BodyCells) {
        self.nodes.moves.clear();
        self.nodes.moves.extend(self.nodes.rows.iter().map(|&row| rows.moves.get(row).xyz().as_dvec3()));
        self.system.is_stale |= self.has_links();
        let nodes = &self.nodes;
        let equations = &mut self.system.equations;
        for joint in self.joints.iter_mut() {
            joint.linearize(nodes, &self.tuning, equations);
        }
        for link in self.distances.iter_mut() {
            link.linearize(nodes, self.elapsed, equations);
        }
        for contact in self.contacts.iter_mut() {
            contact.measure(nodes, equations);
        }
    }

    /// For rows that were up to date at this time in the step. Each linearization costs a factorization too.
    pub fn linearize_if_moved(&mut self, rows: &BodyCells) {
        let moves = self.nodes.rows.iter().map(|&row| rows.moves.get(row).xyz().as_dvec3());
        if !moves.eq(self.nodes.moves.iter().copied()) {
            self.linearize(rows);
        }
    }

    pub fn prepare_rows(&mut self, phase: SolvePhase) {
        self.prepare_links(phase);
        for contact in self.contacts.iter() {
            contact.prepare_rows(phase, &self.tuning, &mut self.system.equations);
        }
    }

    pub fn prepare_links(&mut self, phase: SolvePhase) {
        for joint in self.joints.iter() {
            joint.prepare_rows(phase, &self.tuning, &mut self.system);
        }
        for link in self.distances.iter() {
            link.prepare_rows(phase, &self.tuning, &mut self.system.equations);
        }
    }

    pub fn restore_masses(&mut self) {
        let mass_of = |inverse: f64| if inverse > 0.0 { 1.0 / inverse } else { IMMOVABLE };
        for (mass, inverse) in self.system.masses.iter_mut().zip(&self.nodes.inverse_masses) {
            let own: DVec3 = inverse.map(mass_of);
            self.system.is_stale |= core::mem::replace(mass, own) != own;
        }
    }

    /// Raises the inertias that the impulses make too small for a substep.
    fn damp(&mut self, factor: f64) -> bool {
        self.raise_inertias(DAMPED_SHARE.times(self.tuning.seconds), factor)
    }

    /// Raises the inertias to `scale` times the geometric stiffness, if any must grow by more than `factor`, and returns
    /// whether it did. Each body keeps its momentum. Keeping its spin instead would create energy.
    pub fn raise_inertias(&mut self, scale: f64, factor: f64) -> bool {
        if !self.has_links() {
            return false;
        }
        let stiffnesses = &mut self.stiffnesses;
        let System { equations, masses, velocities, movable, .. } = &mut self.system;
        stiffnesses.clear();
        stiffnesses.resize(masses.len(), DVec3::ZERO);
        for joint in self.joints.iter() {
            joint.add_stiffness(&self.nodes, &self.tuning, equations, stiffnesses);
        }
        for link in self.distances.iter() {
            link.add_stiffness(equations, stiffnesses);
        }
        if !(0..*movable).any(|node| (stiffnesses[node] * scale).cmpgt(masses[node] * factor).any()) {
            return false;
        }
        for node in 0..*movable {
            let needed: DVec3 = stiffnesses[node] * scale;
            let raised: DVec3 = DVec3::select(needed.cmpgt(masses[node]), needed, masses[node]);
            velocities[node] *= masses[node] / raised;
            masses[node] = raised;
        }
        self.system.is_stale = true;
        true
    }

    /// Takes in what gravity and the sweeps have done. They push on the true masses, and move raised ones less.
    fn take_in_changes(&mut self, rows: &BodyCells) {
        for node in 0..self.system.movable {
            let change: DVec3 =
                rows.velocities.get(self.nodes.rows[node]).xyz().as_dvec3() - self.system.velocities[node];
            let raised: DVec3 = self.system.masses[node] * self.nodes.inverse_masses[node];
            self.system.velocities[node] += change / raised.max(DVec3::ONE);
            self.receive(node, change);
        }
    }

    /// The first solve of a substep, after gravity and before the sweeps.
    pub fn solve(&mut self, rows: &BodyCells, step: &Step) {
        self.open_budget();
        self.take_in_changes(rows);
        self.damp(1.0);
        self.prepare_rows(SolvePhase::Solve);
        self.system.warm_start();
        self.system.solve();
        if self.is_open {
            self.write_velocities(rows, step);
        }
    }

    /// Takes in what the sweeps did, and what depends on the first solve: friction, damping and the curves.
    pub fn refine(&mut self, rows: &BodyCells, step: &Step) {
        if self.is_open {
            self.take_in_changes(rows);
        }
        for count in 0..REFINEMENTS {
            let is_damped: bool = self.damp(INERTIA_GROWTH);
            let mut change: f64 = 0.0;
            if !is_damped {
                let nodes = &self.nodes;
                let system = &self.system;
                let tuning = &self.tuning;
                let joints = self.joints.iter_mut().map(|joint| joint.follow_curve(nodes, &system.velocities, tuning));
                let links = self.distances.iter_mut().map(|link| link.follow_curve(nodes, system, tuning));
                change = joints.chain(links).fold(0.0, f64::at_least);
            }
            if count > 0 && !is_damped && change < CURVE_TOLERANCE * self.tuning.meter {
                break;
            }
            if count + 1 == REFINEMENTS {
                // At a dead centre no impulse along the rows can follow the curves.
                self.joints.iter_mut().for_each(JointRows::straighten);
                self.distances.iter_mut().for_each(DistanceRows::straighten);
            }
            self.prepare_rows(SolvePhase::Solve);
            self.system.solve();
        }
        self.credit_move();
        self.write_velocities(rows, step);
        self.restore_masses();
        self.elapsed += f64::from(self.tuning.seconds);
    }

    /// Takes out the speeds that break the rows at the bodies' new poses, and any energy that the substep has gained.
    pub fn relax(&mut self, rows: &BodyCells, is_last: bool, step: &Step) {
        self.read_velocities(rows);
        self.credit_sweeps();
        // The last one follows `correct`.
        if is_last {
            self.linearize_if_moved(rows)
        } else {
            self.linearize(rows)
        }
        self.prepare_rows(SolvePhase::Relax);
        self.system.solve();
        self.close_budget();
        self.write_velocities(rows, step);

        let equations: &[Equation] = &self.system.equations;
        for joint in self.joints.iter_mut() {
            joint.add_to_load(equations);
        }
        for link in self.distances.iter_mut() {
            link.add_to_load(equations);
        }
        for contact in self.contacts.iter_mut() {
            contact.total += contact.pressure(equations);
        }
        if is_last {
            let joints = self.joints.iter().map(|joint| joint.nodes);
            let links = self.distances.iter().filter(|link| link.is_holding(equations)).map(|link| link.nodes);
            let contacts = self.contacts.iter().filter(|contact| contact.pressure(equations) > 0.0).map(|it| it.nodes);
            for node in joints.chain(links).chain(contacts).flatten().filter(|&it| (it as usize) < self.system.movable)
            {
                // This marks the body as not being in free flight.
                let row: u32 = self.nodes.rows[node as usize];
                rows.velocities.set(row, rows.velocities.get(row).with_w(1.0));
            }
        }
    }
}
