//! Sweeps over links and joints, on the same rows of bodies as contacts.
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
    Bodies, BodyId, Step,
    constraint::{Links, Rule},
    graph::Graph,
    real::Real,
    shared::{SharedRows, Team},
};
use areas::Area;
use chains::ChainSolver;
pub(super) use chains::LentLink;
pub(super) use ends::top_speeds;
use joints::{JointSolver, Task};
pub(super) use joints::{Workspace, joint_compliance};

/// Points within this distance, in metres, have no direction between them.
pub(super) const NEAR: f32 = 0.01;

/// An error in an angle is corrected as fast as that of a point this far from the pivot, in metres.
pub(super) const LEVER: f32 = 0.25;

/// Sweeps have failed to hold a link or a joint that opens by more than this, in metres: at rest, and in a blow.
const TOLERATED_ERRORS: [f32; 2] = [0.008, 0.035];

/// In between, it may open by as far as its bodies move in this many seconds.
const TOLERATED_LAG: f32 = 0.03;

#[inline(always)]
fn tolerated_error<T: Real>(speed: T, step: &Step) -> T {
    let (at_rest, in_a_blow) = (step.meters(TOLERATED_ERRORS[0]), step.meters(TOLERATED_ERRORS[1]));
    (speed.constant(at_rest) + speed.times(TOLERATED_LAG)).at_most(speed.constant(in_a_blow))
}

/// The lists that links and joints read and write.
#[derive(Clone, Copy)]
pub(super) struct LinkRows<'a> {
    pub weights: SharedRows<'a>,
    pub pulls: SharedRows<'a>,
    pub velocities: SharedRows<'a>,
    pub unpushed: SharedRows<'a>,
    pub moves: SharedRows<'a>,
}

impl<'a> LinkRows<'a> {
    pub fn new(rows: &'a mut Rows) -> Self {
        let Rows { weights, pulls, velocities, unpushed, moves, .. } = rows;
        let [weights, pulls, velocities, unpushed, moves] =
            [weights, pulls, velocities, unpushed, moves].map(|it| SharedRows::new(it));
        Self { weights, pulls, velocities, unpushed, moves }
    }
}

#[derive(Default)]
pub(super) struct LinkSolver {
    pub chains: ChainSolver,
    pub joints: JointSolver,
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
        self.joints.load(links, bodies, graph, rows, step, team);
        self.areas.clear();
        for &slot in &links.areas {
            if let Some(link) = links.slab[slot].as_ref().filter(|link| link.bodies().any(|body| bodies.is_awake(body)))
                && let Rule::Area(area) = link.spec.rule
            {
                self.areas.push(Area::new(slot, link, area, bodies, rows, step));
            }
        }
    }

    /// `has_moved` is whether bodies have moved since the last [`Self::relax`], or there was none in this step.
    pub fn warm_start(&mut self, links: &mut Links, rows: &mut Rows, has_moved: bool, step: &Step, team: &Team) {
        self.joints.sweep(Task::WarmStart { has_moved }, &mut links.joints, rows, step, team);
    }

    /// `elapsed` is the time in the step at which this substep starts.
    pub fn hold(&mut self, links: &mut Links, rows: &mut Rows, elapsed: f32, step: &Step, team: &Team) {
        self.chains.hold(&mut links.bundles, rows, elapsed, step, team);
        self.areas.iter_mut().for_each(|area| area.hold(rows, step));
        self.joints.sweep(Task::Hold, &mut links.joints, rows, step, team);
    }

    /// The last one returns a body of each link and joint that the sweeps have failed to hold.
    pub fn relax(&mut self, links: &mut Links, rows: &mut Rows, is_last: bool, step: &Step, team: &Team) -> Vec<BodyId> {
        let mut strained: Vec<BodyId> = self.chains.relax(&mut links.bundles, rows, is_last, step, team);
        self.areas.iter_mut().for_each(|area| area.relax(rows));
        strained.extend(self.joints.sweep(Task::Relax { is_last }, &mut links.joints, rows, step, team));
        strained
    }

    /// Chains and joints have stored theirs in the last [`Self::relax`].
    pub fn store(&self, links: &mut Links, rows: &mut Rows) {
        for area in &self.areas {
            if let Some(link) = &mut links.slab[area.slot] {
                area.store(rows);
                link.remember_ends();
            }
        }
    }
}
