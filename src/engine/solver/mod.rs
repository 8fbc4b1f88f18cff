//! The solver: Erin Catto's Soft Step, with leapfrog timing for bodies in free flight.
//!
//! A substep applies restitution and acceleration, meets links, joints and contacts, moves the bodies, and then takes
//! back the speed that correcting errors added. It works on each body's move within the step and never on positions,
//! beside which a small move would be lost to rounding.

mod bounce;
mod contacts;
mod direct;
mod impulses;
mod links;
mod load;
mod overlap;
mod rows;

use bevy::math::{Vec3A, Vec4, Vec4Swizzles};

use super::{
    Bodies, BodyId, ColliderId, Step,
    body::Outcome,
    collider::Colliders,
    constraint::Links,
    driven::Block,
    graph::Graph,
    rewind,
    shared::{SharedRows, Team},
};
use crate::geometry::{
    Aabb,
    math::{limit_length, min},
};
use bounce::Bounce;
use contacts::{Push, Relax};
use direct::{DirectSolver, Scene};
use links::{LinkSolver, Strain};
use load::{Load, Needs};
pub(super) use overlap::DEEP_OVERLAP;
use overlap::Part;
pub(super) use rows::{BODY_GRAIN, Rows};

/// Bounces are passed on through a cluster of bodies up to this many times in a substep.
const BOUNCE_PASSES: usize = 4;
const OVERLAP_SWEEPS: usize = 4;

/// Last step's impulses are scaled to the new substep's length, but by no more than this: those of
/// a very short step are mostly noise.
const MAX_IMPULSE_GROWTH: f32 = 4.0;

#[derive(Default)]
pub(super) struct Solver {
    pub rows: Rows,
    links: LinkSolver,
    direct: DirectSolver,
    last_substep_seconds: f32,
    /// Whether a body that may have contacts has changed its weight since the last step.
    pub reweigh: bool,
}

rewind!(Solver as pub(super) SavedSolver {
    parts { direct: DirectSolver }
    copies { last_substep_seconds: f32, reweigh: bool }
    scratch { rows, links }
});

impl Solver {
    /// For when any body may have gone to sleep.
    pub fn forget_rows(&mut self) {
        self.rows.bring_all_to_rest();
    }

    /// Returns the links' pulls against steered bodies.
    pub fn run_substeps(
        &mut self,
        bodies: &Bodies,
        graph: &mut Graph,
        links: &mut Links,
        step: &Step,
        team: &Team,
    ) -> Vec<Block> {
        let pulls_on_steered = self.rows.load(bodies, graph, step, team);
        let open_joints: Vec<Strain> = self.links.load(links, bodies, graph, &mut self.rows, step, team);
        let needs = self.load_contacts(graph, step, team);
        let (bounces, parting) = (needs.bounces.into_inner(), needs.parting.into_inner());
        let scene = Scene { bodies, graph, links, sweeps: &mut self.links, rows: &mut self.rows, step };
        self.direct.load(scene, needs.uneven.into_inner(), open_joints);
        let mut strained: Vec<Strain> = Vec::new();

        for substep in 1..=step.substeps {
            let (rows, is_last) = (&mut self.rows, substep == step.substeps);
            let bounced = bounces && bounce(graph, &mut self.direct, rows, step, team);
            rows.kick(&graph.degrees, step, team);
            self.links.warm_start(links, rows, bounced, step, team);
            self.direct.hold(rows, step, team);
            self.links.hold(links, rows, (substep - 1) as f32 * step.substep_seconds, step, team);
            let moves = bounced.then_some(SharedRows::new(&mut rows.moves));
            graph.sweep(&Push::new(SharedRows::new(&mut rows.velocities), moves, step), step, team);
            self.links.refine(links, rows, step, team);
            self.direct.refine(rows, step, team);
            rows.advance(step, team);
            if is_last {
                self.direct.correct(rows, step, team);
            }
            strained = self.links.relax(links, rows, is_last, step, team);
            let [velocities, moves] = [&mut rows.velocities, &mut rows.moves].map(|rows| SharedRows::new(rows));
            graph.sweep(
                &Relax { velocities, moves, weigh: is_last, substep_rate: 1.0 / step.substep_seconds },
                step,
                team,
            );
            self.direct.relax(rows, is_last, step, team);
        }

        if parting {
            part(graph, &mut self.rows, step, team);
            self.rejoin(links, &[], step, team);
        }
        self.links.store(links, &mut self.rows);
        self.direct.store(graph, links, strained, step);
        if pulls_on_steered { links.pulls_on_steered(bodies, step) } else { Vec::new() }
    }

    /// The bodies whose contacts must be worked out anew, however little they have moved.
    pub fn sensitive_bodies(&self) -> impl Iterator<Item = BodyId> {
        self.direct.sensitive_bodies()
    }

    /// As [`LinkSolver::rejoin`].
    pub fn rejoin(&mut self, links: &mut Links, stopped: &[BodyId], step: &Step, team: &Team) -> bool {
        self.links.rejoin(links, &mut self.rows, stopped, step, team)
    }

    fn load_contacts(&mut self, graph: &mut Graph, step: &Step, team: &Team) -> Needs {
        let needs = Needs::default();
        let last_seconds = core::mem::replace(&mut self.last_substep_seconds, step.substep_seconds);
        let load = Load {
            weights: SharedRows::new(&mut self.rows.weights),
            pulls: SharedRows::new(&mut self.rows.pulls),
            unpushed: SharedRows::new(&mut self.rows.unpushed),
            reweigh: core::mem::take(&mut self.reweigh),
            impulse_scale: min(step.substep_seconds / last_seconds, MAX_IMPULSE_GROWTH),
            needs: &needs,
            step,
        };
        graph.sweep(&load, step, team);
        needs
    }

    /// Returns the colliders that have left their scopes, with bounds that hold both.
    pub fn store_bodies(
        &self,
        bodies: &mut Bodies,
        colliders: &Colliders,
        graph: &Graph,
        step: &Step,
        team: &Team,
    ) -> Vec<(ColliderId, Aabb)> {
        let rows = &self.rows;
        team.collect(bodies.slots_mut(), BODY_GRAIN, |range, bodies, strays| {
            let step = *step;
            for span in rows.spans.within(range.clone()) {
                let solved = rows.velocities[span.clone()]
                    .iter()
                    .zip(&rows.moves[span.clone()])
                    .zip(&rows.intents[span.clone()]);
                let bodies = bodies[span.start - range.start..].iter_mut().zip(&graph.degrees[span.clone()]).zip(span);
                for (((body, &contacts), slot), ((&velocity, &motion), &intent)) in bodies.zip(solved) {
                    let (id, free) = (BodyId(slot as u32), velocity.w == 0.0);
                    let (intent, motion, velocity) =
                        (Vec3A::from_vec4(intent), Vec3A::from_vec4(motion), Vec3A::from_vec4(velocity));
                    let outcome = Outcome { intent, motion, velocity, free, contacts, shift: rows.shift_of(id) };
                    if body.end_step(outcome, &step) > 0.5 * step.skin() {
                        colliders.note_strays(id, body, strays);
                    }
                }
            }
        })
    }
}

/// Returns whether anything bounced.
fn bounce(graph: &mut Graph, direct: &mut DirectSolver, rows: &mut Rows, step: &Step, team: &Team) -> bool {
    let fires = |_: &usize| {
        let bounce = Bounce::new(
            [&mut rows.velocities, &mut rows.unpushed, &mut rows.moves].map(|it| SharedRows::new(it)),
            step,
        );
        graph.sweep(&bounce, step, team);
        bounce.has_fired() | direct.bounce(rows, step, team)
    };
    (0..BOUNCE_PASSES).take_while(fires).count() > 0
}

fn part(graph: &mut Graph, rows: &mut Rows, step: &Step, team: &Team) {
    rows.shifts.resize(rows.moves.len(), Vec4::ZERO);
    for _ in 0..OVERLAP_SWEEPS {
        graph.sweep(&Part::new(SharedRows::new(&mut rows.shifts), step), step, team);
    }
    let longest = step.settings.push_out_speed * step.seconds;
    team.for_each(&mut rows.shifts, BODY_GRAIN, |_, shifts| {
        shifts.iter_mut().for_each(|shift| *shift = limit_length(shift.xy(), longest).extend(0.0).extend(0.0));
    });
}
