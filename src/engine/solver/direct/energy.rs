//! Keeps a group from gaining energy that nothing gave it.
//!
//! A substep takes the rows as linear. Near a dead centre, or where a loop is jammed, they are far from that, and
//! their impulses can do work. So each substep's books are kept, and a surplus is taken out of the velocities.

use bevy::math::DVec3;

use super::{group::Group, system::Equation};
use crate::engine::simd::Real;

/// A surplus is left alone up to this share of the kinetic energy, plus that of the group at this many m/s.
const TOLERATED_SHARE: f64 = 1e-5;
const TOLERATED_SPEED: f64 = 0.005;

#[derive(Default)]
pub(super) struct EnergyBudget {
    /// The kinetic energy that the bodies may have.
    allowed: f64,
    /// The momentum that each has had from outside since the substep began: from gravity, forces, springs and sweeps.
    received: Vec<DVec3>,
    /// The velocities as the substep began.
    before: Vec<DVec3>,
}

impl EnergyBudget {
    /// The impulses that the bodies have had from outside in this substep, whatever their directions.
    pub fn weight(&self) -> f64 {
        self.received.iter().map(|momentum| momentum.truncate().length()).sum()
    }
}

impl Group {
    /// Of a node, with 0 for a way that it can't move.
    fn true_mass(&self, node: usize) -> DVec3 {
        self.nodes.inverse_masses[node].map(Real::inverse)
    }

    fn kinetic_energy(&self) -> f64 {
        let velocities = self.system.velocities[..self.system.movable].iter().enumerate();
        velocities.map(|(node, &velocity)| 0.5 * (velocity * self.true_mass(node)).dot(velocity)).sum()
    }

    /// Before a substep's velocities are read.
    pub fn open_budget(&mut self) {
        self.budget.allowed = self.kinetic_energy();
        self.budget.before.clone_from(&self.system.velocities);
        self.budget.received.clear();
        self.budget.received.resize(self.system.movable, DVec3::ZERO);
    }

    /// Notes that something else has changed a node's velocity by `change`, before the move.
    pub fn receive(&mut self, node: usize, change: DVec3) {
        let momentum: DVec3 = change * self.true_mass(node);
        self.budget.received[node] += momentum;
    }

    /// Adds the work that is done over the move, and takes out the energy that the bodies have during it.
    pub fn credit_move(&mut self) {
        let velocities = &self.system.velocities;
        let equations = &self.system.equations;
        let received = &mut self.budget.received;
        let joints = self.joints.iter().flat_map(|joint| joint.springs());
        for spring in
            joints.chain(self.distances.iter().filter_map(|link| link.spring())).map(|index| &equations[index])
        {
            for (node, jacobian) in spring.nodes.into_iter().zip(spring.jacobian) {
                if let Some(momentum) = received.get_mut(node as usize) {
                    *momentum += jacobian * spring.impulse;
                }
            }
        }
        let outside: f64 = received.iter().zip(velocities).map(|(momentum, &velocity)| momentum.dot(velocity)).sum();
        let reeled: f64 = self.distances.iter().map(|link| link.reeling_work(equations)).sum();
        // Lifting a load out of a contact that it has sunk into adds height, and takes nothing from its motion.
        let points = self.contacts.iter().flat_map(|contact| &equations[contact.points.clone()]);
        let (work, speed) = points.fold((0.0, 0.0), |(work, speed): (f64, f64), point| {
            (work + (point.impulse * point.row.wanted).at_least(0.0), speed.at_least(point.row.wanted))
        });
        let lifted: f64 = work.at_most(self.budget.weight() * speed);
        self.budget.allowed += outside + reeled + lifted + self.driven_work() - self.kinetic_energy();
    }

    /// After the velocities have been read again. What the sweeps did to them since the move counts in full.
    pub fn credit_sweeps(&mut self) {
        self.budget.allowed += self.kinetic_energy();
    }

    /// The most that motors, belts and the fixed ends that move can have done with their impulses.
    fn driven_work(&self) -> f64 {
        let speed = |equation: &Equation| {
            let fixed = (0..2).filter(|&side| equation.nodes[side] as usize >= self.system.movable);
            let towing: f64 = fixed
                .map(|side| equation.jacobian[side].dot(self.system.velocities[equation.nodes[side] as usize]))
                .sum();
            towing.abs() + equation.driven_speed.abs()
        };
        self.system.equations.iter().map(|equation| equation.impulse.abs() * speed(equation)).sum()
    }

    /// After the last solve of a substep.
    pub fn close_budget(&mut self) {
        // Velocities run half a substep behind positions, so on a curve the energy seems to rise and fall by this much.
        let changes = self.budget.before.iter().zip(&self.system.velocities).map(|(before, after)| before - after);
        let lag: f64 =
            self.budget.received.iter().zip(changes).map(|(momentum, change)| 0.5 * momentum.dot(change)).sum();
        self.budget.allowed += lag.at_least(0.0);
        let mass: DVec3 = (0..self.system.movable).map(|node| self.true_mass(node)).sum();
        let energy = self.kinetic_energy();
        let slack = TOLERATED_SPEED * self.tuning.meter;
        let surplus: f64 = energy * (1.0 - TOLERATED_SHARE) - self.budget.allowed - 0.5 * mass.x * slack * slack;
        if surplus <= 0.0 {
            return;
        }
        let surplus: f64 = surplus - self.driven_work();
        if surplus <= 0.0 {
            return;
        }
        // A group that nothing holds keeps its momentum.
        let mut drift = DVec3::ZERO;
        if self.system.movable == self.nodes.rows.len() {
            let momentum: DVec3 =
                (0..self.system.movable).map(|node| self.system.velocities[node] * self.true_mass(node)).sum();
            let is_free = |way: usize| self.nodes.inverse_masses.iter().all(|inverse| inverse[way] > 0.0);
            for way in (0..2).filter(|&way| is_free(way)) {
                drift[way] = momentum[way] / mass[way];
            }
        }
        let own: f64 = energy - 0.5 * (drift * mass).dot(drift);
        let kept: f64 = (1.0 - surplus * own.inverse()).within(0.0, 1.0).sqrt();
        let movable: usize = self.system.movable;
        for velocity in self.system.velocities[..movable].iter_mut() {
            *velocity = drift + (*velocity - drift) * kept;
        }
    }
}
