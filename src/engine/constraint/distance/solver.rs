//! Solves each chain of distance links directly: Newton's method on a tridiagonal system, as in
//! Goldenthal and others' fast projection. Eight chains go side by side, and batches that share no
//! body go on different threads.

use fearless_simd::Simd;

use super::{
    batches::{ChainBatch, ChainBatches},
    rows::{LentLink, LinkRows},
    tridiagonal::ChainSystem,
};
use crate::{
    engine::{
        body::{Bodies, BodyId, BodyRows},
        constraint::{
            ends::LinkEnds,
            link::{ChainPlace, Link, Place},
            sweep::{BodyCells, ContactCounts, Strain},
        },
        parallel::{Columns, Disjoint, Workers, even_ranges},
        simd::dispatch,
        time_step::Step,
    },
    state::Slab,
};

/// The fewest segments worth handing to another thread.
const GRAIN: usize = 32;

#[derive(Clone, Copy)]
enum ChainTask<'a> {
    Load(&'a Bodies, &'a ContactCounts<'a>),
    /// With the time in the step at which the substep starts.
    Solve(f32),
    Relax {
        is_last: bool,
    },
}

/// Some batches of a colour.
type Part<'a> = (&'a mut [ChainBatch], &'a mut [LinkRows]);

#[derive(Default)]
pub(crate) struct ChainSolver {
    /// For each batch.
    link_rows: Vec<LinkRows>,
    /// For each part of a stage.
    systems: Vec<ChainSystem>,
}

impl ChainSolver {
    pub fn load(
        &mut self,
        (chain_batches, slab): (&mut ChainBatches, &mut Slab<Option<Link>>),
        bodies: &Bodies,
        contacts: &ContactCounts,
        rows: &mut BodyRows,
        step: &Step,
        workers: &Workers,
    ) {
        self.link_rows.resize_with(chain_batches.all.len(), LinkRows::default);
        let mut irregular: Vec<u32> = Vec::new();
        for (link_rows, batch) in self.link_rows.iter_mut().zip(&chain_batches.all) {
            link_rows.begin(batch, bodies);
            if link_rows.awake.any() {
                irregular.extend(batch.irregular.iter().map(|&(_, slot)| slot));
            }
        }
        for slot in irregular {
            let Some(link) = slab[slot].as_mut() else { continue };
            let Place::Chain(place) = link.place else { continue };
            let batch = &mut chain_batches.all[place.batch as usize];
            let index = place.segment as usize;
            let lane = place.lane.into();
            if !link.bodies().any(|body| bodies.is_awake(body)) {
                // The row of an anchor that moved lasts only for one step.
                for node in batch.nodes[index..index + 2].iter_mut() {
                    node.rows.0[lane] = node.bodies.0[lane];
                }
                continue;
            }
            let flipped = batch.segments[index].flipped.has(lane);
            let link_ends =
                LinkEnds::new([flipped, !flipped].map(|side| rows.end_pose(link, side.into(), bodies, step)));
            [batch.nodes[index].rows.0[lane], batch.nodes[index + 1].rows.0[lane]] = link_ends.rows;
            self.link_rows[place.batch as usize].tie(index, lane, &link_ends);
            if link.spec.ends.iter().any(|end| end.body == BodyId::WORLD) {
                link.remember_ends();
            }
        }
        self.sweep(ChainTask::Load(bodies, contacts), chain_batches, rows, step, workers);
    }

    pub fn solve(
        &mut self,
        chain_batches: &mut ChainBatches,
        rows: &mut BodyRows,
        elapsed: f32,
        step: &Step,
        workers: &Workers,
    ) {
        self.sweep(ChainTask::Solve(elapsed), chain_batches, rows, step, workers);
    }

    /// The last one returns a body of each chain that has a link far from its length.
    pub fn relax(
        &mut self,
        chain_batches: &mut ChainBatches,
        rows: &mut BodyRows,
        is_last: bool,
        step: &Step,
        workers: &Workers,
    ) -> Vec<Strain> {
        self.sweep(ChainTask::Relax { is_last }, chain_batches, rows, step, workers)
    }

    /// Leaves a link to the direct solver for this step. The rest of its chain must follow.
    pub fn lend(&mut self, chain_batches: &ChainBatches, place: ChainPlace) -> LentLink {
        let batch = place.batch as usize;
        self.link_rows[batch].lend(&chain_batches.all[batch], place.segment as usize, place.lane.into())
    }

    fn sweep(
        &mut self,
        task: ChainTask,
        chain_batches: &mut ChainBatches,
        rows: &mut BodyRows,
        step: &Step,
        workers: &Workers,
    ) -> Vec<Strain> {
        // SAFETY: A stage has one colour. A chain writes only to its own movers, and no other chain of that colour has those.
        #[expect(unsafe_code)]
        let shared: Disjoint<(BodyCells, ChainTask)> = unsafe { Disjoint::new((BodyCells::new(rows), task)) };
        let mut strained: Vec<Strain> = Vec::new();
        for color in &chain_batches.colors {
            let chain_batches = &mut chain_batches.all[color.clone()];
            let link_rows = &mut self.link_rows[color.clone()];
            let parts = workers.parts(link_rows.iter().map(LinkRows::work).sum(), GRAIN).min(chain_batches.len());
            self.systems.resize_with(self.systems.len().max(parts), ChainSystem::default);
            let ranges = even_ranges(chain_batches.len(), parts);
            let mut rest = (chain_batches, link_rows);
            let parts = ranges.map(|range| rest.split_off(range.len())).zip(&mut self.systems);
            let run = |((batches, all_rows), system): (Part, &mut ChainSystem), strained: &mut Vec<Strain>| {
                let &(ref rows, task) = shared.get();
                for (batch, link_rows) in batches.iter_mut().zip(all_rows).filter(|(_, it)| it.work() > 0) {
                    if link_rows.has_arms {
                        dispatch!(step.settings.level, simd => ChainPass::<_, true> { simd, batch, link_rows, system, rows, step }.run(task, strained));
                    } else {
                        dispatch!(step.settings.level, simd => ChainPass::<_, false> { simd, batch, link_rows, system, rows, step }.run(task, strained));
                    }
                }
            };
            workers.share(parts, &mut strained, run);
        }
        strained
    }
}

/// A batch at work. With `ARMS` false, every link pulls on centres of mass.
pub(super) struct ChainPass<'a, S: Simd, const ARMS: bool> {
    pub simd: S,
    pub batch: &'a mut ChainBatch,
    pub link_rows: &'a mut LinkRows,
    pub system: &'a mut ChainSystem,
    pub rows: &'a BodyCells<'a>,
    pub step: &'a Step,
}

impl<S: Simd, const ARMS: bool> ChainPass<'_, S, ARMS> {
    #[cfg_attr(not(unoptimized), inline(always))]
    fn run(mut self, task: ChainTask, strained: &mut Vec<Strain>) {
        match task {
            ChainTask::Load(bodies, contacts) => self.load(bodies, contacts),
            ChainTask::Solve(elapsed) => {
                self.gather();
                self.run_newton(elapsed);
                self.scatter(false);
            }
            ChainTask::Relax { is_last } => {
                // The next hold pulls along the same lines, so only contacts and ropes would notice.
                let is_noticed =
                    (self.link_rows.touching & self.link_rows.awake).any() || self.link_rows.has_ropes || ARMS;
                self.link_rows.skipped_relax = !(is_last || is_noticed);
                if self.link_rows.skipped_relax {
                    return;
                }
                self.gather();
                self.relax();
                self.scatter(is_last);
                if is_last {
                    self.store(strained);
                }
            }
        }
    }
}
