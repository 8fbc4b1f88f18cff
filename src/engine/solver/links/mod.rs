//! Solves links and joints, on the same rows as contacts.
//!
//! Before bodies move, each rule is met at the positions that they are about to reach, by impulses
//! along the directions that they start from. That is SHAKE (Ryckaert, Ciccotti and Berendsen), which
//! keeps a pendulum's energy. Afterwards the speed that breaks the rule is taken out.

mod areas;
mod chains;
mod joints;
mod rows;

use bevy::math::{Vec2, Vec3Swizzles};

pub(super) use rows::Rows;

use crate::engine::{
    Bodies, Step,
    driven::Block,
    links::{Link, Links, Rule},
};
use areas::Area;
use chains::ChainSolver;
use joints::Joint;

/// Joints take turns this many times before each move.
const JOINT_SWEEPS: usize = 4;

#[derive(Clone, Default)]
pub(super) struct LinkSolver {
    chains: ChainSolver,
    joints: Vec<Joint>,
    areas: Vec<Area>,
}

impl LinkSolver {
    /// Takes in the links that have a body awake.
    pub fn load(&mut self, links: &Links, bodies: &Bodies, rows: &mut Rows, step: &Step) {
        let awake =
            |slot: u32| links.slab[slot].as_ref().filter(|link| link.bodies().any(|body| bodies.is_awake(body)));
        self.chains.clear();
        for (start, &end) in [0].into_iter().chain(links.chains.ends.iter().copied()).zip(&links.chains.ends) {
            for &stride in &links.chains.strides[start..end] {
                if let Some(link) = awake(stride.0) {
                    self.chains.add(stride, link, end - start, bodies, rows, step);
                }
            }
            self.chains.end_chain();
        }
        self.joints.clear();
        self.areas.clear();
        for (slot, link) in links.chains.others.iter().filter_map(|&slot| Some((slot, awake(slot)?))) {
            match &link.spec.rule {
                Rule::Joint(rule) => self.joints.push(Joint::new(slot, link, rule, bodies, rows, step)),
                &Rule::Area(area) => self.areas.push(Area::new(slot, link, area, bodies, rows, step)),
                Rule::Distance { .. } => {}
            }
        }
    }

    /// `elapsed` is the time in the step at which this substep starts.
    pub fn hold(&mut self, rows: &mut Rows, elapsed: f32, step: &Step) {
        self.joints.iter_mut().for_each(|joint| joint.warm_start(rows));
        self.chains.hold(rows, elapsed, step);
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

    pub fn relax(&mut self, rows: &mut Rows, step: &Step) {
        self.chains.relax(rows);
        self.areas.iter_mut().for_each(|area| area.relax(rows));
        self.joints.iter_mut().rev().for_each(|joint| joint.relax(rows, step));
    }

    /// Returns the pulls against steered bodies.
    pub fn store(&self, links: &mut Links, bodies: &Bodies, rows: &mut Rows, step: &Step) -> Vec<Block> {
        let mut blocks = Vec::new();
        let mut keep = |slot: u32, update: &mut dyn FnMut(&mut Link)| {
            let Some(link) = &mut links.slab[slot] else { return };
            update(link);
            link.memory.ends.clone_from(&link.spec.ends);
            for (end, sign) in link.spec.ends.iter().zip([-1.0, 1.0]) {
                let body = &bodies[end.body];
                if body.steer.xy() != Vec2::ZERO {
                    let kick = link.memory.load.force * (sign * step.seconds) * body.lightness.xy();
                    blocks.extend(Block::of_link(end.body, blocks.len(), kick));
                }
            }
        };
        for strand in self.chains.strands() {
            keep(strand.slot, &mut |link| strand.store(&mut link.memory, rows, step));
        }
        for joint in &self.joints {
            keep(joint.slot, &mut |link| joint.store(&mut link.memory, rows, step));
        }
        for area in &self.areas {
            keep(area.slot, &mut |_| area.store(rows));
        }
        blocks
    }
}
