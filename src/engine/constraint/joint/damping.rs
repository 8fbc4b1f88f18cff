//! Damps the spin of a body that a joint's force makes too stiff for a substep.
//!
//! A body under a force `f` at an arm `r` swings with the stiffness `f·r`. A substep `h` can't follow that once
//! `h²·f·r` passes the inertia, so the excess becomes a damper (Andrews, Teichmann and Kry, 2017). The damper is
//! solved together with its joint, to which the body then seems to have that much more inertia.

use fearless_simd::{Simd, prelude::*};

use super::{
    impulses::{Columns, read_sides},
    jacobians::Measure,
    solver::JointPass,
};
use crate::engine::{
    constraint::row::Sides,
    simd::{Real, Vector, Wide, only, splat},
};

/// The share of its inertia that a body has for each joint, since most have two.
const OWN_SHARE: f32 = 0.5;

impl<S: Simd, const HINGES: bool> JointPass<'_, S, HINGES> {
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn raise_inertias(&mut self, measure: &Measure<Wide<S>>) {
        let simd = self.simd;
        let impulses = self.axis_impulses();
        let one = splat(self.simd, 1.0);
        let mut force: Vector<Wide<S>> = Vector { x: one.zero(), y: one.zero() };
        for (jacobian, &impulse) in measure.jacobians.iter().zip(&impulses).take(self.kind().axes()) {
            force = force + Vector { x: jacobian[1][0], y: jacobian[1][1] } * impulse;
        }
        let first_arm: Vector<Wide<S>> = if HINGES { measure.arms[0] } else { measure.first_arm(self.kind()) };
        let arms: [Vector<Wide<S>>; 2] = [first_arm, measure.arms[1]];
        let seconds: f32 = self.step.substep_seconds;
        let mut squares: [Wide<S>; 2] = [one; 2];
        let mut highest: Wide<S> = one.zero();
        for side in 0..2 {
            let inverse: Wide<S> = self.work.inverse_masses[side][2].load(simd);
            squares[side] = force.dot(force) * arms[side].dot(arms[side]);
            highest = (squares[side] * (inverse * seconds) * (inverse * seconds)).at_least(highest);
            self.work.inverse_inertias[side] = inverse.into();
        }
        // Most batches are far from it, and then nothing has to wait for the root and the division.
        self.work.is_damped = false;
        if !highest.simd_gt(0.5 * OWN_SHARE * OWN_SHARE).any_true() {
            return;
        }
        for (side, square) in squares.into_iter().enumerate() {
            let inverse: Wide<S> = self.work.inverse_masses[side][2].load(simd);
            let excess: Wide<S> = square.sqrt() * seconds * inverse - OWN_SHARE;
            let raised = excess.simd_gt(0.0) & self.work.swept.mask(simd);
            self.work.inverse_inertias[side] = raised.select(inverse / (one + excess), inverse).into();
            self.work.is_damped |= raised.any_true();
        }
    }

    #[inline(always)]
    pub(super) fn raised_inverse_masses(&self) -> Sides<Wide<S>> {
        let mut inverse_masses: Sides<Wide<S>> = read_sides(self.simd, &self.work.inverse_masses);
        for (inverse_mass, inverse_inertia) in inverse_masses.iter_mut().zip(&self.work.inverse_inertias) {
            inverse_mass[2] = inverse_inertia.load(self.simd);
        }
        inverse_masses
    }

    /// A body's true inverse inertia, and the share of it that is left once it is raised.
    #[inline(always)]
    fn inverse_inertia(&self, side: usize) -> (Wide<S>, Wide<S>) {
        let inverse: Wide<S> = self.work.inverse_masses[side][2].load(self.simd);
        let raised: Wide<S> = self.work.inverse_inertias[side].load(self.simd);
        (inverse, raised.simd_lt(inverse).select(raised / inverse, splat(self.simd, 1.0)))
    }

    #[inline(always)]
    pub(super) fn repeat_dampers(&mut self, velocities: &mut Columns<S>) {
        if !self.work.is_damped {
            self.work.dampers = Default::default();
            return;
        }
        for (side, velocity) in velocities.iter_mut().enumerate() {
            velocity[2] += self.work.dampers[side].load(self.simd) * self.inverse_inertia(side).0;
        }
    }

    /// Takes back the dampers' impulses, and leaves each body the spin that its momentum gives the raised inertia.
    #[inline(always)]
    pub(super) fn spread_momentum(&self, velocities: &mut Columns<S>) {
        for (side, velocity) in velocities.iter_mut().enumerate() {
            let (inverse, share) = self.inverse_inertia(side);
            velocity[2] = (velocity[2] - self.work.dampers[side].load(self.simd) * inverse) * share;
        }
    }

    /// The inertia was raised to `I / share`, so the damper took the momentum `ω·(I − I / share)`.
    #[inline(always)]
    pub(super) fn note_dampers(&mut self, velocities: &Columns<S>) {
        for (side, velocity) in velocities.iter().enumerate() {
            let (inverse, share) = self.inverse_inertia(side);
            self.work.dampers[side] = only(share.simd_lt(1.0), velocity[2] * (share - 1.0) / (share * inverse)).into();
        }
    }
}
