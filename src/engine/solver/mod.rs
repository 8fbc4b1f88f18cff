//! The solver: Erin Catto's Soft Step, with leapfrog timing for bodies in free flight.
//!
//! A substep applies restitution and acceleration, meets links, joints and contacts, moves the bodies, and then takes
//! back the speed that correcting errors added. It works on each body's move within the step and never on positions,
//! beside which a small move would be lost to rounding.

mod contacts;
mod depenetration;
mod direct;
mod impact;
mod pairwise_bounces;
mod prepare;
mod restitution;
mod rocking;

use bevy::math::{Vec3A, Vec4, Vec4Swizzles};
use macro_rules_attribute::macro_rules_derive;

use contacts::{RelaxContacts, SolveContacts};
use depenetration::Depenetrate;
use direct::{DirectSolver, SolverInputs};
pub(crate) use impact::{Impact, solve_together};
use prepare::{ExtraPasses, PrepareContacts};
use restitution::Bounces;
pub(crate) use restitution::least_bounce;

use super::{
    body::{BODY_GRAIN, BlockingImpulse, Bodies, BodyId, BodyRows, SolvedMotion},
    collider::{ColliderId, Colliders},
    constraint::{ContactCounts, LinkSolver, Links, Strain},
    contact::{ContactGraph, ContactId},
    parallel::{RowCells, Workers},
    time_step::{Moment, SQUEEZED_DEPTH, Step},
};
use crate::{
    geometry::{
        Aabb,
        math::{limit_length, min},
    },
    state::{Scratch, impl_state},
};

/// Bounces are passed on through a cluster of bodies in passes. A substep has as many as look at this many contacts in
/// all, within these bounds.
const BOUNCE_WORK: usize = 16_000;
const BOUNCE_PASSES: [usize; 2] = [4, 64];
const OVERLAP_SWEEPS: usize = 4;
const PREFETCHED: usize = 8;

/// Last step's impulses are scaled to the new substep's length, but by no more than this: those of
/// a very short step are mostly noise.
const MAX_IMPULSE_GROWTH: f32 = 4.0;

/// What the substeps leave for the rest of the step.
pub(super) struct Substeps {
    /// The links' pulls against steered bodies.
    pub blocks: Vec<BlockingImpulse>,
    /// The contacts that are left deep.
    pub deep: Vec<ContactId>,
}

#[derive(Default)]
#[macro_rules_derive(impl_state!)]
pub(super) struct Solver {
    pub rows: Scratch<BodyRows>,
    links: Scratch<LinkSolver>,
    direct: DirectSolver,
    bounces: Bounces,
    last_substep_seconds: f32,
    /// The one by which the contacts were flagged as having a high mass ratio.
    mass_ratio_limit: f32,
    /// Whether a body that may have contacts has changed its weight since the last step.
    has_new_masses: bool,
}

impl Solver {
    pub fn note_new_masses(&mut self, are_new: bool) {
        self.has_new_masses |= are_new;
    }

    pub fn run_substeps(
        &mut self,
        bodies: &Bodies,
        graph: &mut ContactGraph,
        links: &mut Links,
        mut coupled: impl FnMut(Moment, &mut BodyRows),
        step: &Step,
        workers: &Workers,
    ) -> Substeps {
        let pulls_on_steered = self.rows.load(bodies, &graph.degrees, step, workers);
        coupled(Moment::BeforeAll, &mut self.rows);
        let contacts = ContactCounts { by_body: &graph.degrees, total: graph.contact_count };
        let open_joints: Vec<Strain> = self.links.load(links, bodies, &contacts, &mut self.rows, step, workers);
        let passes = self.load_contacts(graph, step, workers);
        let bounces = passes.bounces.into_inner();
        let has_overlaps = passes.has_overlaps.into_inner();
        let scene = SolverInputs { bodies, graph, links, sweeps: &mut self.links, rows: &mut self.rows, step };
        self.direct.load(scene, passes.high_mass_ratio.into_inner(), open_joints);
        let (mut strained, mut deep): (Vec<Strain>, Vec<ContactId>) = Default::default();
        let depths: [f32; 2] =
            [min(step.meters(SQUEEZED_DEPTH), 0.25 * self.rows.least_min_extent), 0.5 * self.rows.least_min_extent];

        for substep in 1..=step.substeps {
            let rows = &mut *self.rows;
            let is_last = substep == step.substeps;
            let bounced = bounces && bounce(graph, (&mut self.bounces, &mut self.direct), rows, step, workers);
            coupled(Moment::BeforeOne, rows);
            rows.kick(&graph.degrees, step, workers);
            self.links.warm_start(links, rows, bounced, step, workers);
            self.direct.solve(rows, step, workers);
            self.links.solve(links, rows, (substep - 1) as f32 * step.substep_seconds, step, workers);
            let moves = bounced.then_some(RowCells::new(&mut rows.moves));
            graph.sweep(&SolveContacts::new(RowCells::new(&mut rows.velocities), moves, step), step, workers);
            self.links.refine(links, rows, step, workers);
            self.direct.refine(rows, step, workers);
            rows.advance(step, workers);
            if is_last {
                self.direct.correct(rows, step, workers);
            }
            strained = self.links.relax(links, rows, is_last, step, workers);
            let [velocities, moves] = [&mut rows.velocities, &mut rows.moves].map(|rows| RowCells::new(rows));
            let relax = RelaxContacts {
                velocities,
                moves,
                is_last,
                substep_rate: 1.0 / step.substep_seconds,
                step_seconds: step.seconds,
                deep: depths,
            };
            deep = graph.sweep(&relax, step, workers);
            self.direct.relax(rows, is_last, step, workers);
            coupled(Moment::AfterOne, rows);
        }
        coupled(Moment::AfterAll, &mut self.rows);

        if has_overlaps {
            depenetrate(graph, &mut self.rows, step, workers);
            self.rejoin(links, (&[], &[]), step, workers);
        }
        self.links.store(links, &mut self.rows);
        self.direct.store(bodies, graph, links, strained, step);
        Substeps { blocks: if pulls_on_steered { links.pulls_on_steered(bodies, step) } else { Vec::new() }, deep }
    }

    /// As [`LinkSolver::rejoin`].
    pub fn rejoin(&mut self, links: &mut Links, moved: (&[BodyId], &[BodyId]), step: &Step, workers: &Workers) -> bool {
        self.links.rejoin(links, &mut self.rows, moved, step, workers)
    }

    /// As [`DirectSolver::rejoin`].
    pub fn rejoin_groups(&mut self, placed: &[BodyId], step: &Step) -> Vec<BodyId> {
        self.direct.rejoin(placed, &mut self.rows, step)
    }

    fn load_contacts(&mut self, graph: &mut ContactGraph, step: &Step, workers: &Workers) -> ExtraPasses {
        let passes = ExtraPasses::default();
        let last_seconds = core::mem::replace(&mut self.last_substep_seconds, step.substep_seconds);
        let mass_ratio_limit: f32 = direct::mass_ratio_limit(graph.contact_count);
        self.has_new_masses |= core::mem::replace(&mut self.mass_ratio_limit, mass_ratio_limit) != mass_ratio_limit;
        let rows: &mut BodyRows = &mut self.rows;
        let load = PrepareContacts {
            inverse_masses: RowCells::new(&mut rows.inverse_masses),
            accelerations: RowCells::new(&mut rows.accelerations),
            without_contacts: RowCells::new(&mut rows.without_contacts),
            has_new_masses: core::mem::take(&mut self.has_new_masses),
            warm_start_scale: min(step.substep_seconds / last_seconds, MAX_IMPULSE_GROWTH),
            mass_ratio_limit,
            passes: &passes,
            step,
        };
        graph.sweep(&load, step, workers);
        passes
    }

    /// Ends the step for every body that moved in it. Returns the colliders that have left their proxies, with bounds that
    /// hold both. Continuous collision has changed the moves of the `corrected`.
    pub fn store_bodies(
        &self,
        bodies: &mut Bodies,
        colliders: &Colliders,
        graph: &ContactGraph,
        corrected: &[BodyId],
        step: &Step,
        workers: &Workers,
    ) -> Vec<(ColliderId, Aabb)> {
        let mut strays: Vec<(ColliderId, Aabb)> = self.store_awake_bodies(bodies, colliders, graph, step, workers);
        for &id in corrected {
            // It slept until something struck it.
            if bodies.is_asleep(id) {
                let outcome = SolvedMotion {
                    intent: Vec3A::ZERO,
                    motion: self.rows.motion_of(id).into(),
                    velocity: self.rows.velocity_of(id).into(),
                    free: false,
                    contacts: 0,
                    shift: self.rows.shift_of(id),
                };
                bodies[id].end_step(outcome, step);
                colliders.note_strays(id, &bodies[id], &mut strays);
                bodies.wake(id);
            }
        }
        for id in corrected.iter().copied().chain(self.direct.sensitive_bodies()) {
            bodies[id].needs_new_contacts = true;
        }
        strays
    }

    fn store_awake_bodies(
        &self,
        bodies: &mut Bodies,
        colliders: &Colliders,
        graph: &ContactGraph,
        step: &Step,
        workers: &Workers,
    ) -> Vec<(ColliderId, Aabb)> {
        let rows = &self.rows;
        workers.collect(bodies.awake_slots_mut(), BODY_GRAIN, |range, bodies, strays| {
            let step: Step = *step;
            let mut strayed: Vec<BodyId> = Vec::new();
            for span in rows.spans.within(range.clone()) {
                let solved = rows.velocities[span.clone()]
                    .iter()
                    .zip(&rows.moves[span.clone()])
                    .zip(&rows.intents[span.clone()]);
                let bodies = bodies[span.start - range.start..].iter_mut().zip(&graph.degrees[span.clone()]).zip(span);
                for (((body, &contacts), slot), ((&velocity, &motion), &intent)) in bodies.zip(solved) {
                    let id = BodyId(slot as u32);
                    let free = velocity.w == 0.0;
                    let intent = Vec3A::from_vec4(intent);
                    let motion = Vec3A::from_vec4(motion);
                    let velocity = Vec3A::from_vec4(velocity);
                    let outcome = SolvedMotion { intent, motion, velocity, free, contacts, shift: rows.shift_of(id) };
                    if body.end_step(outcome, &step) > 0.5 * step.skin() {
                        strayed.push(id);
                    }
                }
            }
            // They are far apart in memory, so several are fetched at once.
            for ids in strayed.chunks(PREFETCHED) {
                for &id in ids.iter() {
                    colliders.prefetch_those_of(id);
                }
                for &id in ids.iter() {
                    colliders.note_strays(id, &bodies[id.0 as usize - range.start], strays);
                }
            }
        })
    }
}

/// Returns whether anything bounced.
fn bounce(
    graph: &mut ContactGraph,
    (bounces, direct): (&mut Bounces, &mut DirectSolver),
    rows: &mut BodyRows,
    step: &Step,
    workers: &Workers,
) -> bool {
    let passes: usize = (BOUNCE_WORK / graph.contact_count.max(1)).clamp(BOUNCE_PASSES[0], BOUNCE_PASSES[1]);
    let fires =
        |&pass: &usize| bounces.take_pass(pass, graph, rows, step, workers) | direct.bounce(rows, step, workers);
    (0..passes).take_while(fires).count() > 0
}

fn depenetrate(graph: &mut ContactGraph, rows: &mut BodyRows, step: &Step, workers: &Workers) {
    rows.shifts.resize(rows.moves.len(), Vec4::ZERO);
    for _ in 0..OVERLAP_SWEEPS {
        graph.sweep(&Depenetrate::new(RowCells::new(&mut rows.shifts), step), step, workers);
    }
    let longest = step.settings.push_out_speed * step.seconds;
    workers.for_each(&mut rows.shifts, BODY_GRAIN, |_, shifts| {
        for shift in shifts.iter_mut() {
            *shift = limit_length(shift.xy(), longest).extend(0.0).extend(0.0);
        }
    });
}
