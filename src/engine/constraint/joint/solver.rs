//! Sweeps over the joints: eight side by side, and batches that share no body on different threads.

use core::{
    ops::Range,
    sync::atomic::{AtomicUsize, Ordering},
};

use bevy::math::Vec4;
use fearless_simd::Simd;

use super::{
    axis::SLOTS,
    batches::{JointBatch, JointState, Joints},
    jacobians::{Coupling, Layout},
};
use crate::{
    engine::{
        body::{Bodies, BodyId, BodyRows},
        constraint::{
            link::Link,
            row::Sides,
            spring::Gains,
            sweep::{BodyCells, ContactCounts, Strain},
        },
        parallel::{Disjoint, RowCells, RowIndices, Workers, prefetch},
        simd::{LANES, LaneSet, Lanes, Vector, dispatch},
        time_step::Step,
    },
    joint_def::JointKind,
    state::Slab,
};

/// The fewest batches worth handing to another thread.
const GRAIN: usize = 16;

/// A batch within a step. All that a sweep over hinges reads comes first, so that it can be fetched ahead.
#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(crate) struct Workspace {
    pub(super) awake: LaneSet,
    /// Those of them that the direct solver has not taken.
    pub(super) swept: LaneSet,
    /// Whether any of their bodies has a contact.
    pub(super) is_touching: bool,
    /// Whether its last [`JointTask::Solve`] found it far from solved.
    pub(super) is_unsettled: bool,
    /// Those whose locks are open far enough to need more sweeps.
    pub(super) open: LaneSet,
    pub(super) is_damped: bool,
    /// The bodies, with rows for the fixed anchors that move in this step.
    pub rows: [RowIndices; 2],
    pub(super) movers: [RowIndices; 2],
    pub(super) inverse_masses: Sides<Lanes>,
    /// These four are as of the bodies' last move.
    pub(super) travel: [Lanes; 3],
    /// The share of their impulses that the locks let go.
    pub(super) impulse_scale: Lanes,
    /// For a hinge, how a turn of each body moves the second anchor from the first.
    pub(super) levers: [Vector<Lanes>; 2],
    pub(super) coupling: Coupling<Lanes>,
    /// The inverse inertias that those are for, which tension may have lowered.
    pub(super) inverse_inertias: [Lanes; 2],
    /// In this substep: the angular impulse of each body's damper, and the impulse of each row.
    pub(super) dampers: [Lanes; 2],
    pub impulses: [[Lanes; SLOTS]; 3],
    /// As [`JointState::load`], summed over the substeps.
    pub(super) total: [Lanes; 4],
    pub layout: Layout<Lanes>,
    pub angle: Lanes,
    pub gains: [Gains<Lanes>; 3],
    /// For all but hinges, as of the bodies' last move.
    pub(super) jacobians: [Sides<Lanes>; 3],
    /// The position and the rotor of each fixed anchor.
    pub(super) anchors: [[Vec4; LANES]; 2],
}

/// The part of a [`Workspace`] that every pass reads.
type HotPart = [u8; core::mem::offset_of!(Workspace, total)];

#[derive(Clone, Copy)]
pub(crate) enum JointTask<'a> {
    Load(&'a Bodies, &'a ContactCounts<'a>),
    /// Applies the last substep's impulses. `has_moved` is whether bodies have moved since the last pass.
    WarmStart {
        has_moved: bool,
    },
    Solve,
    /// Holds again the batches that are unsettled.
    Refine,
    /// With the bodies' shifts.
    Rejoin(RowCells<'a>),
    Relax {
        is_last: bool,
    },
}

impl JointTask<'_> {
    /// Starts to fetch what it reads of a batch of hinges.
    #[inline(always)]
    fn prefetch(self, batch: &JointBatch, work: &Workspace, state: &JointState) {
        prefetch(&raw const batch.kind);
        prefetch((&raw const *work).cast::<HotPart>());
        if !matches!(self, Self::WarmStart { .. }) {
            prefetch(&raw const work.layout.offset);
        }
        if matches!(self, Self::Load(..) | Self::Relax { .. }) {
            prefetch(&raw const work.total);
            prefetch(&raw const work.layout.arms);
            prefetch(&raw const work.layout.gap);
        }
        if matches!(self, Self::Load(..) | Self::Relax { is_last: true }) {
            prefetch(&raw const work.angle);
            prefetch(state);
        }
        if matches!(self, Self::Load(..)) {
            prefetch(&raw const batch.movers);
            prefetch(&raw const batch.anchors);
            prefetch(&raw const batch.rest);
            prefetch(&raw const batch.extent);
            prefetch(&raw const batch.axes[2].limits);
        }
    }

    fn concerns(self, work: &Workspace) -> bool {
        match self {
            Self::Rejoin(_) => work.awake.any(),
            Self::Refine => work.swept.any() && work.is_unsettled,
            _ => work.swept.any(),
        }
    }
}

#[derive(Default)]
pub(crate) struct JointSolver {
    workspaces: Vec<Workspace>,
    /// How many joints are swept.
    count: usize,
}

impl JointSolver {
    /// Returns a body of each joint that is open too far.
    pub fn load(
        &mut self,
        (joints, slab): (&mut Joints, &mut Slab<Option<Link>>),
        bodies: &Bodies,
        contacts: &ContactCounts,
        rows: &mut BodyRows,
        step: &Step,
        workers: &Workers,
    ) -> Vec<Strain> {
        self.workspaces.resize_with(joints.batches.len(), Workspace::default);
        for index in self.find_awake(&joints.batches, bodies, workers) {
            let (batch, work): (&JointBatch, &mut Workspace) = (&joints.batches[index], &mut self.workspaces[index]);
            for lane in (work.awake & batch.anchored).lanes() {
                let Some(link) = &mut slab[batch.links[lane]] else { continue };
                // A drag's target has no velocity. The pointer that sets it moves by frames and not by steps.
                if batch.kind.has_one_end() {
                    link.last_ends.clear();
                }
                for side in (0..2).filter(|&side| link.spec.ends[side].body == BodyId::WORLD) {
                    let end_pose = rows.end_pose(link, side, bodies, step);
                    work.rows[side].0[lane] = end_pose.row;
                    work.anchors[side][lane] = (end_pose.base, end_pose.rotor.0).into();
                }
                link.remember_ends();
            }
        }
        self.sweep(JointTask::Load(bodies, contacts), joints, rows, step, workers)
    }

    /// Returns the batches in which a joint that is awake has a fixed anchor.
    fn find_awake(&mut self, batches: &[JointBatch], bodies: &Bodies, workers: &Workers) -> Vec<usize> {
        let count = AtomicUsize::new(0);
        let anchored: Vec<usize> = workers.collect(&mut self.workspaces, 8 * GRAIN, |range, workspaces, anchored| {
            let mut awake: usize = 0;
            for ((batch, work), index) in batches[range.clone()].iter().zip(workspaces).zip(range) {
                // An empty lane joins the static world to itself, which is not awake.
                work.awake = LaneSet::NONE;
                for lane in 0..LANES {
                    work.awake.set(lane, bodies.has_one_awake(batch.bodies.map(|side| BodyId(side.0[lane]))));
                }
                work.swept = work.awake;
                work.rows = batch.bodies;
                awake += work.awake.count();
                anchored.extend((work.awake & batch.anchored).any().then_some(index));
            }
            count.fetch_add(awake, Ordering::Relaxed);
        });
        self.count = count.into_inner();
        anchored
    }

    pub fn has_unsettled(&self) -> bool {
        self.count > 0 && self.workspaces.iter().any(|work| work.swept.any() && work.is_unsettled)
    }

    /// Leaves a joint to the direct solver for this step.
    pub fn lend(&mut self, batch: usize, lane: usize) -> &Workspace {
        let work: &mut Workspace = &mut self.workspaces[batch];
        work.swept.set(lane, false);
        for movers in work.movers.iter_mut() {
            movers.0[lane] = BodyId::WORLD.0;
        }
        self.count -= 1;
        work
    }

    /// Loading returns a body of each joint that is open too far, and rejoining something if it shifted any.
    pub fn sweep(
        &mut self,
        task: JointTask,
        joints: &mut Joints,
        rows: &mut BodyRows,
        step: &Step,
        workers: &Workers,
    ) -> Vec<Strain> {
        let mut strained: Vec<Strain> = Vec::new();
        if self.count == 0 && !matches!(task, JointTask::Rejoin(_)) {
            return strained;
        }
        // SAFETY: A stage has one colour. A pass writes only to its batch's movers, and no other batch of that colour has those.
        #[expect(unsafe_code)]
        let shared: Disjoint<(BodyCells, JointTask)> = unsafe { Disjoint::new((BodyCells::new(rows), task)) };
        let batches: &[JointBatch] = &joints.batches;
        for color in &joints.colors {
            let columns = (&mut self.workspaces[color.clone()], &mut joints.states[color.clone()]);
            let run = |range: Range<usize>,
                       (workspaces, states): (&mut [Workspace], &mut [JointState]),
                       strained: &mut Vec<Strain>| {
                let &(ref rows, task) = shared.get();
                let all = batches[color.start + range.start..].iter().zip(workspaces).zip(states);
                let mut due = all.filter(|((_, work), _)| task.concerns(work)).peekable();
                while let Some(((batch, work), state)) = due.next() {
                    if let Some(((next_batch, next_work), next_state)) = due.peek() {
                        task.prefetch(next_batch, next_work, next_state);
                    }
                    if batch.kind == JointKind::Hinge {
                        dispatch!(step.settings.level, simd => JointPass::<_, true> { simd, batch, work, state, rows, step }.run(task, strained));
                    } else {
                        dispatch!(step.settings.level, simd => JointPass::<_, false> { simd, batch, work, state, rows, step }.run(task, strained));
                    }
                }
            };
            workers.share_rows(columns, (color.len(), GRAIN), &mut strained, run);
        }
        strained
    }
}

/// A batch at work. Hinges are by far the most numerous, so with `HINGES` they have a copy of the code that knows their kind.
pub(super) struct JointPass<'a, S: Simd, const HINGES: bool> {
    pub simd: S,
    pub batch: &'a JointBatch,
    pub work: &'a mut Workspace,
    pub state: &'a mut JointState,
    pub rows: &'a BodyCells<'a>,
    pub step: &'a Step,
}

impl<S: Simd, const HINGES: bool> JointPass<'_, S, HINGES> {
    #[inline(always)]
    pub fn kind(&self) -> JointKind {
        if HINGES { JointKind::Hinge } else { self.batch.kind }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn run(mut self, task: JointTask, strained: &mut Vec<Strain>) {
        match task {
            JointTask::Load(bodies, contacts) => self.load(bodies, contacts),
            JointTask::Rejoin(shifts) => {
                return strained
                    .extend(self.rejoin(shifts).then_some(Strain { body: BodyId::WORLD, is_severe: false }));
            }
            _ => {}
        }
        let is_relaxing: bool = matches!(task, JointTask::Relax { .. });
        if is_relaxing || matches!(task, JointTask::Load(..) | JointTask::WarmStart { has_moved: true }) {
            self.linearize();
        }
        let mut velocities = self.gather(self.rows.velocities);
        let before = velocities;
        match task {
            JointTask::Load(..) => return self.find_strained(&velocities, strained),
            JointTask::WarmStart { .. } => self.warm_start(&mut velocities),
            _ => self.solve(&mut velocities, is_relaxing),
        }
        if is_relaxing {
            self.add_to_load();
        }
        if matches!(task, JointTask::Relax { is_last: true }) {
            self.store(&mut velocities);
        }
        self.scatter(&before, velocities);
    }
}
