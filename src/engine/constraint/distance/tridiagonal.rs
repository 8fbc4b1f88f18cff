//! A batch's equations, and its own copy of the bodies that they act on.

use fearless_simd::{Simd, prelude::*};

use super::solver::ChainPass;
use crate::engine::{
    constraint::ends::top_speeds,
    simd::{LaneSet, Lanes, Mask, Wide, clamp, load_both, only, splat},
};

/// A chain that is pulled straight between two anchors has singular equations. This much give, and
/// more for each unit of strain, keeps its load sane, and lets one that can't reach come to rest.
const SOFTENING: f32 = 2e-3;
const SOFTENING_PER_STRAIN: f32 = 1.0;

/// Any other chain gets just enough that rounding leaves no pivot at 0.
const ROUNDING_SOFTENING: f32 = 1e-6;

/// How often a chain is solved again after ropes have let go.
const RELEASES: usize = 3;

/// The bodies of a node. Each field is along x, along y and about z.
#[derive(Clone, Copy, Default)]
pub(super) struct ChainNode {
    pub inverse_mass: [Lanes; 3],
    /// The fourth is the pressure on them.
    pub velocity: [Lanes; 4],
    pub moved: [Lanes; 3],
}

/// `mass_scale · (the change in closing speed) + impulse_scale · (the change in impulse) = demand`.
#[derive(Clone, Copy, Default)]
pub(super) struct ChainEquation {
    direction: [Lanes; 2],
    inverse_mass: Lanes,
    mass_scale: Lanes,
    impulse_scale: Lanes,
    demand: Lanes,
    /// The working of the solve, and then its answer.
    ratio: Lanes,
    change: Lanes,
    levers: [Lanes; 2],
}

impl ChainEquation {
    /// Returns the closing speed that an impulse of 1 gives.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn aim<S: Simd, const ARMS: bool>(
        &mut self,
        [x, y]: [Wide<S>; 2],
        arms: &[[Wide<S>; 2]; 2],
        ends: [&ChainNode; 2],
    ) -> Wide<S> {
        let simd = x.simd;
        let [a, b] = [&ends[0].inverse_mass, &ends[1].inverse_mass];
        let mut inverse_mass = splat(simd, 0.0);
        if ARMS {
            for side in 0..2 {
                let lever = arms[side][0] * y - arms[side][1] * x;
                inverse_mass += ends[side].inverse_mass[2].load(simd) * (lever * lever);
                self.levers[side] = lever.into();
            }
        }
        inverse_mass += (a[0].load(simd) + b[0].load(simd)) * (x * x) + (a[1].load(simd) + b[1].load(simd)) * (y * y);
        self.direction = [x.into(), y.into()];
        self.inverse_mass = inverse_mass.into();
        inverse_mass
    }

    #[inline(always)]
    pub fn parting_speed<S: Simd, const ARMS: bool>(&self, simd: S, [first, second]: [&ChainNode; 2]) -> Wide<S> {
        let [x, y] = load_both(simd, &self.direction);
        let a = &first.velocity;
        let b = &second.velocity;
        let straight = (b[0].load(simd) - a[0].load(simd)) * x + (b[1].load(simd) - a[1].load(simd)) * y;
        let levers = load_both(simd, &self.levers);
        if ARMS { straight + (b[2].load(simd) * levers[1] - a[2].load(simd) * levers[0]) } else { straight }
    }

    /// The other lanes keep their impulses.
    #[inline(always)]
    pub fn hold_rigidly<S: Simd>(&mut self, rigid: Mask<S>, demand: Wide<S>) {
        let one = splat(demand.simd, 1.0);
        self.mass_scale = only(rigid, one).into();
        self.impulse_scale = only(!rigid, one).into();
        self.demand = only(rigid, demand).into();
    }

    #[inline(always)]
    pub fn hold_softly<S: Simd>(&mut self, soft: Mask<S>, mass_scale: Wide<S>, demand: Wide<S>) {
        self.mass_scale.update(soft, mass_scale);
        self.impulse_scale.update(soft, splat(demand.simd, 1.0));
        self.demand.update(soft, demand);
    }
}

#[derive(Clone, Default)]
pub(super) struct ChainSystem {
    pub chain_nodes: Vec<ChainNode>,
    pub equations: Vec<ChainEquation>,
}

impl<S: Simd, const ARMS: bool> ChainPass<'_, S, ARMS> {
    const WAYS: usize = if ARMS { 3 } else { 2 };

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn gather(&mut self) {
        let ChainSystem { chain_nodes, equations } = &mut *self.system;
        let nodes = &self.batch.nodes;
        chain_nodes.resize(chain_nodes.len().max(nodes.len()), ChainNode::default());
        equations.resize(chain_nodes.len(), ChainEquation::default());
        for (chain_node, node) in chain_nodes.iter_mut().zip(nodes) {
            let inverse_mass = self.rows.inverse_masses.gather(self.simd, &node.rows);
            let velocity = self.rows.velocities.gather(self.simd, &node.rows);
            let moved = self.rows.moves.gather(self.simd, &node.rows);
            chain_node.velocity = [velocity[0].into(), velocity[1].into(), velocity[2].into(), velocity[3].into()];
            for way in 0..Self::WAYS {
                chain_node.inverse_mass[way] = inverse_mass[way].into();
                chain_node.moved[way] = moved[way].into();
            }
        }
    }

    /// Unlike a contact's, these impulses are not repeated in the next substep. `is_last` also marks
    /// the bodies that are held as not being in free flight.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn scatter(&mut self, is_last: bool) {
        let simd = self.simd;
        let rows = self.rows;
        let mut held_before = LaneSet::NONE;
        let is_touching = (self.link_rows.touching & self.link_rows.awake).any();
        for (index, (chain_node, node)) in self.system.chain_nodes.iter().zip(&self.batch.nodes).enumerate() {
            let [x, y, spin, pressure] = &chain_node.velocity;
            let mut velocity = [x.load(simd), y.load(simd), spin.load(simd), pressure.load(simd)];
            if is_touching {
                let old = rows.velocities.gather(simd, &node.movers);
                let mut without_contacts = rows.without_contacts.gather(simd, &node.movers);
                for way in 0..Self::WAYS {
                    without_contacts[way] += velocity[way] - old[way];
                }
                rows.without_contacts.scatter(simd, &node.movers, without_contacts);
            }
            if is_last {
                let held_after = match self.link_rows.all.get(index) {
                    Some(row) => row.holding(simd),
                    None => LaneSet::NONE,
                };
                velocity[3] = (held_before | held_after).mask(simd).select(splat(simd, 1.0), velocity[3]);
                held_before = held_after;
            }
            rows.velocities.scatter(simd, &node.movers, velocity);
        }
    }

    /// Finds and applies the impulses of the `active` chains, with no rope pushing.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn solve(&mut self, active: LaneSet, strain_sum: Wide<S>) {
        let simd = self.simd;
        let strain = (strain_sum / Lanes(self.batch.counts.map(|count| count.max(1) as f32)).load(simd)).abs();
        let spanning = (strain * SOFTENING_PER_STRAIN + 1.0) * (1.0 + SOFTENING);
        let softening = self.link_rows.spanning.mask(simd).select(spanning, splat(simd, 1.0 + ROUNDING_SOFTENING));
        for _ in 0..=RELEASES {
            self.eliminate(softening);
            if !(self.link_rows.has_ropes && self.release_ropes(active)) {
                break;
            }
        }
        self.apply(active);
    }

    /// Thomas's algorithm.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn eliminate(&mut self, softening: Wide<S>) {
        let simd = self.simd;
        let zero = splat(self.simd, 0.0);
        let count = self.link_rows.all.len();
        let equations = &mut self.system.equations[..count];
        let chain_nodes = &self.system.chain_nodes[1..=count];
        let mut below = zero;
        let mut ratio = zero;
        let mut change = zero;
        for index in 0..count {
            let mut above = zero;
            if let [this, next, ..] = &equations[index..] {
                let shared = &chain_nodes[index].inverse_mass;
                for (axis, shared) in shared[..2].iter().enumerate() {
                    above -= this.direction[axis].load(simd) * shared.load(simd) * next.direction[axis].load(simd);
                }
                if ARMS {
                    above -= this.levers[1].load(simd) * shared[2].load(simd) * next.levers[0].load(simd);
                }
            }
            let equation = &mut equations[index];
            let mass_scale = equation.mass_scale.load(simd);
            let coupling = mass_scale * below;
            let diagonal =
                mass_scale * (equation.inverse_mass.load(simd) * softening) + equation.impulse_scale.load(simd);
            let pivot = diagonal - coupling * ratio;
            ratio = mass_scale * above / pivot;
            change = (equation.demand.load(simd) - coupling * change) / pivot;
            equation.ratio = ratio.into();
            equation.change = change.into();
            below = above;
        }
        let mut next = zero;
        for equation in equations.iter_mut().rev() {
            next = equation.change.load(simd) - equation.ratio.load(simd) * next;
            equation.change = next.into();
        }
    }

    /// Returns whether any rope would have pushed.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn release_ropes(&mut self, active: LaneSet) -> bool {
        let simd = self.simd;
        let mut any = false;
        for (row, equation) in self.link_rows.all.iter().zip(&mut self.system.equations) {
            let impulse = row.impulse.load(simd);
            let pushes =
                equation.mass_scale.load(simd).simd_gt(0.0) & (impulse + equation.change.load(simd)).simd_lt(0.0);
            let released = (row.ropes & active).mask(simd) & pushes;
            if released.any_true() {
                equation.hold_softly(released, splat(simd, 0.0), -impulse);
                equation.change.update(released, -impulse);
                any = true;
            }
        }
        any
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn apply(&mut self, active: LaneSet) {
        let simd = self.simd;
        let most = top_speeds(self.step.settings.max_speed).to_array();
        let zero = splat(simd, 0.0);
        let active = active.mask(simd);
        let mut pulled_back = [zero; 3];
        let (chain_nodes, last) = self.system.chain_nodes.split_at_mut(self.link_rows.all.len());
        for ((row, equation), chain_node) in self.link_rows.all.iter_mut().zip(&self.system.equations).zip(chain_nodes)
        {
            let change = equation.change.load(simd);
            let acts = active & change.abs().simd_lt(f32::INFINITY);
            row.impulse = (row.impulse.load(simd) + only(acts, change)).into();
            let [x, y] = load_both(simd, &equation.direction);
            let [first, second] = load_both(simd, &equation.levers);
            let (x, y) = (only(acts, x * change), only(acts, y * change));
            let pull = [x - pulled_back[0], y - pulled_back[1], only(acts, first * change) - pulled_back[2]];
            Self::pull(chain_node, pull, most);
            pulled_back = [x, y, only(acts, second * change)];
        }
        Self::pull(&mut last[0], [-pulled_back[0], -pulled_back[1], -pulled_back[2]], most);
    }

    #[inline(always)]
    fn pull(chain_node: &mut ChainNode, impulse: [Wide<S>; 3], most: [f32; 3]) {
        let simd = impulse[0].simd;
        for way in 0..Self::WAYS {
            let velocity = chain_node.velocity[way].load(simd) + impulse[way] * chain_node.inverse_mass[way].load(simd);
            chain_node.velocity[way] = clamp(velocity, splat(simd, -most[way]), splat(simd, most[way])).into();
        }
    }
}
