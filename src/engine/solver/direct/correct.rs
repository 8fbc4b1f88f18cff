//! Closes a group's large errors by moving its bodies, which leaves them no speed: those of a teleport, of a joint
//! that was made open, or of an overlap.

use bevy::math::DVec3;

use super::{
    group::Group,
    phase::{SMALL_ERROR, SolvePhase},
    system::Equation,
};
use crate::engine::{
    constraint::{BodyCells, LEVER},
    simd::Real,
    time_step::Step,
};

/// A large error shrinks at least by this many times its own size in a second.
const LEAST_RATE: f64 = 4.0;

/// No body is turned further in one step, in radians, since the rows are linear in the turns.
const LONGEST_TURN: f64 = 0.3;

/// A move that does less than this share of what is asked is not made. The rows contradict each other, as in a rope
/// that is pinned too far apart, and the bodies would never come to rest.
const LEAST_PROGRESS: f64 = 0.01;

impl Group {
    pub fn correct(&mut self, rows: &BodyCells, step: &Step) {
        self.linearize(rows);
        let tuning = &self.tuning;
        let errors = || {
            let links = self.distances.iter().map(|link| link.error());
            let contacts = self.contacts.iter().map(|contact| contact.error(tuning));
            self.joints.iter().flat_map(|joint| joint.errors()).chain(links.chain(contacts).map(|error| (error, false)))
        };
        let worst = |lever: f64| {
            errors().map(|(error, is_angle)| if is_angle { error * lever } else { error }).fold(0.0, f64::at_least)
        };
        if worst(tuning.lever) <= SMALL_ERROR * tuning.meter {
            return;
        }
        let error: f64 = worst(step.meters(LEVER).into());
        let closed: f64 =
            f64::from(step.settings.push_out_speed).at_least(LEAST_RATE * error).times(step.seconds).at_most(error);

        self.set_aside.clone_from(&self.system.equations);
        for equation in self.system.equations.iter_mut() {
            equation.impulse = 0.0;
        }
        self.system.velocities.fill(DVec3::ZERO);
        self.resist_turning(closed);
        self.prepare_rows(SolvePhase::Correct { share: (closed / error) as f32, closed });
        self.system.equations.iter_mut().for_each(Equation::guess_bound);
        self.system.solve();

        let moves: &[DVec3] = &self.system.velocities;
        let turn: f64 = moves.iter().map(|moved| moved.z.abs()).fold(LONGEST_TURN, f64::at_least);
        let demands =
            self.system.equations.iter().filter(|it| it.impulse != 0.0).map(|it| (it.row.wanted, it.along(moves)));
        let (met, asked) =
            demands.fold((0.0, 0.0), |(met, asked), (wanted, moved)| (met + wanted * moved, asked + wanted * wanted));
        if met > LEAST_PROGRESS * asked {
            self.shift(moves.iter().map(|moved| moved * (LONGEST_TURN / turn)), rows);
        }
        core::mem::swap(&mut self.system.equations, &mut self.set_aside);
        self.restore_masses();
        self.system.is_stale = true;
    }

    /// Light parts would otherwise be turned by many radians to close a gap of `closed`, which they can't do.
    /// This is the geometric stiffness of the most that the rows pull with.
    fn resist_turning(&mut self, closed: f64) {
        let joints = self.joints.iter().map(|joint| (joint.nodes, joint.arms(&self.tuning)));
        let links = self.distances.iter().map(|link| (link.nodes, link.arms()));
        let contacts = self.contacts.iter().map(|contact| (contact.nodes, contact.arms(&self.system.equations)));
        for (nodes, arms) in joints.chain(links).chain(contacts) {
            for (node, arm) in nodes.into_iter().zip(arms) {
                self.system.masses[node as usize].z += self.tuning.stiffness * closed * arm;
            }
        }
        self.system.is_stale = true;
    }
}
