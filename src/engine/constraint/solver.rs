//! Sweeps over links and joints, on the same rows of bodies as contacts.
//!
//! Before bodies move, each rule is met at the positions that they are about to reach, by impulses
//! along the directions that they start from. That is SHAKE (Ryckaert, Ciccotti and Berendsen), which
//! keeps a pendulum's energy. Afterwards the speed that breaks the rule is taken out.

use bevy::math::Vec4;

use super::{
    Links,
    area::Area,
    distance::ChainSolver,
    joint::{JointSolver, JointTask},
    spec::LinkType,
    sweep::{ContactCounts, Strain},
};
use crate::engine::{
    body::{Bodies, BodyId, BodyRows},
    parallel::{RowCells, Workers},
    time_step::Step,
};

/// The most sweeps that a batch of joints gets beyond its one, before a move. And the most that rejoin it.
const EXTRA_SWEEPS: usize = 4;
const REJOINING_SWEEPS: usize = 8;

#[derive(Default)]
pub(crate) struct LinkSolver {
    pub chains: ChainSolver,
    pub joints: JointSolver,
    areas: Vec<Area>,
}

impl LinkSolver {
    /// Takes in the links that have a body awake. Returns a body of each joint that is open too far.
    pub fn load(
        &mut self,
        links: &mut Links,
        bodies: &Bodies,
        contacts: &ContactCounts,
        rows: &mut BodyRows,
        step: &Step,
        workers: &Workers,
    ) -> Vec<Strain> {
        self.chains.load((&mut links.chain_batches, &mut links.slab), bodies, contacts, rows, step, workers);
        let strained: Vec<Strain> =
            self.joints.load((&mut links.joints, &mut links.slab), bodies, contacts, rows, step, workers);
        self.areas.clear();
        for &slot in &links.areas {
            if let Some(link) = links.slab[slot].as_ref().filter(|link| link.bodies().any(|body| bodies.is_awake(body)))
                && let LinkType::Area(area) = link.spec.rule
            {
                self.areas.push(Area::new(slot, link, area, bodies, rows, step));
            }
        }
        strained
    }

    /// `has_moved` is whether bodies have moved since the last [`Self::relax`].
    pub fn warm_start(
        &mut self,
        links: &mut Links,
        rows: &mut BodyRows,
        has_moved: bool,
        step: &Step,
        workers: &Workers,
    ) {
        self.joints.sweep(JointTask::WarmStart { has_moved }, &mut links.joints, rows, step, workers);
    }

    /// `elapsed` is the time in the step at which this substep starts.
    pub fn solve(&mut self, links: &mut Links, rows: &mut BodyRows, elapsed: f32, step: &Step, workers: &Workers) {
        self.chains.solve(&mut links.chain_batches, rows, elapsed, step, workers);
        for area in self.areas.iter_mut() {
            area.solve(rows, step);
        }
        self.joints.sweep(JointTask::Solve, &mut links.joints, rows, step, workers);
    }

    /// Follows the contacts, and sweeps again over the joints that are far from solved.
    pub fn refine(&mut self, links: &mut Links, rows: &mut BodyRows, step: &Step, workers: &Workers) {
        for _ in 0..EXTRA_SWEEPS {
            if !self.joints.has_unsettled() {
                break;
            }
            self.joints.sweep(JointTask::Refine, &mut links.joints, rows, step, workers);
        }
    }

    /// Takes jointed bodies along with those that were shifted or `moved` after the substeps, or `stopped` there.
    /// Returns whether it shifted any.
    pub fn rejoin(
        &mut self,
        links: &mut Links,
        rows: &mut BodyRows,
        (moved, stopped): (&[BodyId], &[BodyId]),
        step: &Step,
        workers: &Workers,
    ) -> bool {
        if links.joints.batches.is_empty() {
            return false;
        }
        let mut shifts: Vec<Vec4> = core::mem::take(&mut rows.shifts);
        shifts.resize(rows.moves.len(), Vec4::ZERO);
        for body in moved.iter() {
            shifts[body.0 as usize].w = -1.0;
        }
        for body in stopped.iter() {
            shifts[body.0 as usize].w = 1.0;
        }
        let task = JointTask::Rejoin(RowCells::new(&mut shifts));
        let is_open = |_: &usize| !self.joints.sweep(task, &mut links.joints, rows, step, workers).is_empty();
        let sweeps: usize = (0..REJOINING_SWEEPS).take_while(is_open).count();
        rows.shifts = shifts;
        sweeps > 0
    }

    /// The last one returns a body of each link that the sweeps have failed to hold.
    pub fn relax(
        &mut self,
        links: &mut Links,
        rows: &mut BodyRows,
        is_last: bool,
        step: &Step,
        workers: &Workers,
    ) -> Vec<Strain> {
        let strained: Vec<Strain> = self.chains.relax(&mut links.chain_batches, rows, is_last, step, workers);
        for area in self.areas.iter_mut() {
            area.relax(rows);
        }
        self.joints.sweep(JointTask::Relax { is_last }, &mut links.joints, rows, step, workers);
        strained
    }

    /// Chains and joints have stored theirs in the last [`Self::relax`].
    pub fn store(&self, links: &mut Links, rows: &mut BodyRows) {
        for area in &self.areas {
            if let Some(link) = &mut links.slab[area.slot] {
                area.store(rows);
                link.remember_ends();
            }
        }
    }
}
