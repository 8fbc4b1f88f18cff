//! A hinge's rows, written out. Most of its Jacobians are 0 or 1, which the compiler may not leave out of a sum of floats.

use fearless_simd::{Simd, prelude::*};

use super::{
    impulses::{Columns, LONGEST_TURN},
    solver::JointPass,
};
use crate::engine::{
    constraint::row::Sides,
    simd::{Real, Vector, Wide, only},
};

impl<S: Simd, const HINGES: bool> JointPass<'_, S, HINGES> {
    /// A turn `θ` moves the end of an arm by `sin θ` times its lever, and by `1 − cos θ` times the arm back.
    #[inline(always)]
    pub(super) fn hinge_speeds(&self, velocities: &Sides<Wide<S>>, is_relaxing: bool) -> [Wide<S>; 3] {
        let [first, second] = velocities;
        let seconds: f32 = self.step.substep_seconds;
        let mut speeds: [Wide<S>; 3] = [second[0] - first[0], second[1] - first[1], second[2] - first[2]];
        let is_slow = (first[2].abs().at_least(second[2].abs()) * seconds).simd_lt(LONGEST_TURN);
        for (velocity, lever) in velocities.iter().zip(&self.work.levers) {
            let mut way: Vector<Wide<S>> = lever.read(self.simd);
            if !is_relaxing {
                let turn: Wide<S> = only(is_slow, velocity[2] * seconds);
                let square: Wide<S> = turn * turn;
                way = Vector { x: square * (-1.0 / 6.0) + 1.0, y: turn * (square * (-1.0 / 24.0) + 0.5) }.rotate(way);
            }
            speeds[0] += way.x * velocity[2];
            speeds[1] += way.y * velocity[2];
        }
        speeds
    }

    #[inline(always)]
    pub(super) fn apply_to_hinge(
        &self,
        impulses: &[Wide<S>; 3],
        inverse_masses: &Sides<Wide<S>>,
        velocities: &mut Columns<S>,
    ) {
        let [x, y, turn] = *impulses;
        let force = Vector { x, y };
        let [first, second] = velocities;
        first[0] -= x * inverse_masses[0][0];
        first[1] -= y * inverse_masses[0][1];
        first[2] += (force.dot(self.work.levers[0].read(self.simd)) - turn) * inverse_masses[0][2];
        second[0] += x * inverse_masses[1][0];
        second[1] += y * inverse_masses[1][1];
        second[2] += (force.dot(self.work.levers[1].read(self.simd)) + turn) * inverse_masses[1][2];
    }
}
