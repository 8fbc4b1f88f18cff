//! Solves each chain of distance links directly: Newton's method on a tridiagonal system, as in
//! Goldenthal and others' fast projection. Eight chains go side by side, and bundles that share no
//! body go on different threads.

use fearless_simd::Simd;

use super::{
    batches::{Bundle, Bundles},
    rows::{LentLink, Strands},
    tridiagonal::System,
};
use crate::{
    engine::{
        body::{Bodies, BodyId, Rows},
        constraint::{
            ends::Tether,
            link::{ChainPlace, Link, Place},
            sweep::{ContactCounts, LinkRows, Strain},
        },
        parallel::{Columns, Disjoint, Team, even_ranges},
        simd::dispatch,
        time_step::Step,
    },
    state::Slab,
};

/// The fewest segments worth handing to another thread.
const GRAIN: usize = 32;

#[derive(Clone, Copy)]
enum Task<'a> {
    Load(&'a Bodies, &'a ContactCounts<'a>),
    /// With the time in the step at which the substep starts.
    Hold(f32),
    Relax {
        is_last: bool,
    },
}

#[derive(Default)]
pub(crate) struct ChainSolver {
    /// For each bundle.
    strands: Vec<Strands>,
    /// For each part of a stage.
    systems: Vec<System>,
}

impl ChainSolver {
    pub fn load(
        &mut self,
        (bundles, slab): (&mut Bundles, &mut Slab<Option<Link>>),
        bodies: &Bodies,
        contacts: &ContactCounts,
        rows: &mut Rows,
        step: &Step,
        team: &Team,
    ) {
        self.strands.resize_with(bundles.all.len(), Strands::default);
        self.strands.iter_mut().zip(&bundles.all).for_each(|(strands, bundle)| strands.begin(bundle, bodies));
        for &slot in &bundles.irregular {
            let Some(link) = slab[slot].as_mut() else { continue };
            let Place::Chain(place) = link.place else { continue };
            let (bundle, index, lane) =
                (&mut bundles.all[place.bundle as usize], place.segment as usize, place.lane.into());
            if !link.bodies().any(|body| bodies.is_awake(body)) {
                // The row of an anchor that moved lasts only for one step.
                bundle.nodes[index..index + 2].iter_mut().for_each(|node| node.rows.0[lane] = node.bodies.0[lane]);
                continue;
            }
            let flipped = bundle.segments[index].flipped.has(lane);
            let tether = Tether::new([flipped, !flipped].map(|side| rows.grip(link, side.into(), bodies, step)));
            [bundle.nodes[index].rows.0[lane], bundle.nodes[index + 1].rows.0[lane]] = tether.rows;
            self.strands[place.bundle as usize].tie(index, lane, &tether);
            if link.spec.ends.iter().any(|end| end.body == BodyId::WORLD) {
                link.remember_ends();
            }
        }
        self.sweep(Task::Load(bodies, contacts), bundles, rows, step, team);
    }

    pub fn hold(&mut self, bundles: &mut Bundles, rows: &mut Rows, elapsed: f32, step: &Step, team: &Team) {
        self.sweep(Task::Hold(elapsed), bundles, rows, step, team);
    }

    /// The last one returns a body of each chain that has a link far from its length.
    pub fn relax(
        &mut self,
        bundles: &mut Bundles,
        rows: &mut Rows,
        is_last: bool,
        step: &Step,
        team: &Team,
    ) -> Vec<Strain> {
        self.sweep(Task::Relax { is_last }, bundles, rows, step, team)
    }

    /// Leaves a link to the direct solver for this step. The rest of its chain must follow.
    pub fn lend(&mut self, bundles: &Bundles, place: ChainPlace) -> LentLink {
        let bundle = place.bundle as usize;
        self.strands[bundle].lend(&bundles.all[bundle], place.segment as usize, place.lane.into())
    }

    fn sweep(&mut self, task: Task, bundles: &mut Bundles, rows: &mut Rows, step: &Step, team: &Team) -> Vec<Strain> {
        // SAFETY: A stage has one colour. A chain writes only to its own movers, and no other chain of that colour has those.
        #[expect(unsafe_code)]
        let shared: Disjoint<(LinkRows, Task)> = unsafe { Disjoint::new((LinkRows::new(rows), task)) };
        let mut strained: Vec<Strain> = Vec::new();
        for color in &bundles.colors {
            let (bundles, strands) = (&mut bundles.all[color.clone()], &mut self.strands[color.clone()]);
            let parts = team.parts(strands.iter().map(Strands::work).sum(), GRAIN).min(bundles.len());
            self.systems.resize_with(self.systems.len().max(parts), System::default);
            let (ranges, mut rest) = (even_ranges(bundles.len(), parts), (bundles, strands));
            let parts = ranges.map(|range| rest.split_off(range.len())).zip(&mut self.systems);
            team.share(parts, &mut strained, |((bundles, strands), system), strained| {
                let &(ref rows, task) = shared.get();
 for (bundle, strands) in bundles.iter_mut().zip(strands).filter(|(_, strands)| strands.work() > 0) {
                    if strands.has_arms {
                        dispatch!(step.settings.level, simd => Chains::<_, true> { simd, bundle, strands, system, rows, step }.run(task, strained));
                    } else {
                        dispatch!(step.settings.level, simd => Chains::<_, false> { simd, bundle, strands, system, rows, step }.run(task, strained));
                    }
                }
            });
        }
        strained
    }
}

/// A bundle at work. With `ARMS` false, every link pulls on centres of mass.
pub(super) struct Chains<'a, S: Simd, const ARMS: bool> {
    pub simd: S,
    pub bundle: &'a mut Bundle,
    pub strands: &'a mut Strands,
    pub system: &'a mut System,
    pub rows: &'a LinkRows<'a>,
    pub step: &'a Step,
}

impl<S: Simd, const ARMS: bool> Chains<'_, S, ARMS> {
    #[inline(always)]
    fn run(mut self, task: Task, strained: &mut Vec<Strain>) {
        match task {
            Task::Load(bodies, contacts) => self.load(bodies, contacts),
            Task::Hold(elapsed) => {
                self.gather();
                self.hold(elapsed);
                self.scatter(false);
            }
            Task::Relax { is_last } => {
                // The next hold pulls along the same lines, so only contacts and ropes would notice.
                let is_noticed = (self.strands.touching & self.strands.awake).any() || self.strands.has_ropes || ARMS;
                self.strands.skipped_relax = !(is_last || is_noticed);
                if self.strands.skipped_relax {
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
