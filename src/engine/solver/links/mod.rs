//! Solves links and joints, on the same rows as contacts.
//!
//! Before bodies move, each rule is met at the positions that they are about to reach, by impulses
//! along the directions that they start from. That is SHAKE (Ryckaert, Ciccotti and Berendsen), which
//! keeps a pendulum's energy. Afterwards the speed that breaks the rule is taken out.

mod areas;
mod chains;
mod ends;
mod joints;

use super::Rows;
use crate::engine::{
    Bodies, Step,
    graph::Graph,
    links::{Links, Rule},
    shared::Team,
};
use areas::Area;
use chains::ChainSolver;
use joints::Joint;

/// Joints take turns this many times before each move.
const JOINT_SWEEPS: usize = 4;

#[derive(Default)]
pub(super) struct LinkSolver {
    chains: ChainSolver,
    joints: Vec<Joint>,
    areas: Vec<Area>,
}

impl LinkSolver {
    /// Takes in the links that have a body awake.
    pub fn load(
        &mut self,
        links: &mut Links,
        bodies: &Bodies,
        graph: &Graph,
        rows: &mut Rows,
        step: &Step,
        team: &Team,
    ) {
        self.chains.load(links, bodies, graph, rows, step, team);
        let awake =
            |slot: u32| links.slab[slot].as_ref().filter(|link| link.bodies().any(|body| bodies.is_awake(body)));
        self.joints.clear();
        self.areas.clear();
        for (slot, link) in links.others.iter().filter_map(|&slot| Some((slot, awake(slot)?))) {
            match &link.spec.rule {
                Rule::Joint(rule) => self.joints.push(Joint::new(slot, link, rule, bodies, rows, step)),
                &Rule::Area(area) => self.areas.push(Area::new(slot, link, area, bodies, rows, step)),
                Rule::Distance { .. } => {}
            }
        }
    }

    /// `elapsed` is the time in the step at which this substep starts.
    pub fn hold(&mut self, links: &mut Links, rows: &mut Rows, elapsed: f32, step: &Step, team: &Team) {
        self.joints.iter_mut().for_each(|joint| joint.warm_start(rows));
        self.chains.hold(&mut links.bundles, rows, elapsed, step, team);
        self.areas.iter_mut().for_each(|area| area.hold(rows, step));
        for sweep in 0..JOINT_SWEEPS {
            let solve = |joint: &mut Joint| joint.hold(rows, step);
            if sweep % 2 == 0 {
                self.joints.iter_mut().for_each(solve)
            } else {
                self.joints.iter_mut().rev().for_each(solve)
            }
        }
    }

    pub fn relax(&mut self, links: &mut Links, rows: &mut Rows, is_last: bool, step: &Step, team: &Team) {
        self.chains.relax(&mut links.bundles, rows, is_last, step, team);
        self.areas.iter_mut().for_each(|area| area.relax(rows));
        self.joints.iter_mut().rev().for_each(|joint| joint.relax(rows, step));
    }

    /// Chains have stored theirs in the last [`Self::relax`].
    pub fn store(&self, links: &mut Links, rows: &mut Rows, step: &Step) {
        for joint in &self.joints {
            if let Some(link) = &mut links.slab[joint.slot] {
                joint.store(link.memory.get_or_insert_default(), rows, step);
                link.remember_ends();
            }
        }
        for area in &self.areas {
            if let Some(link) = &mut links.slab[area.slot] {
                area.store(rows);
                link.remember_ends();
            }
        }
    }
}
