//! The contact solver: Erin Catto's Soft Step, with leapfrog timing for bodies in free flight.
//!
//! Each substep bounces, kicks, pushes, moves and relaxes. It works on each body's move within the
//! step and never on positions, beside which a small move would be lost to rounding.

mod batch;
mod bounce;
mod contacts;
mod graph;
mod overlap;

use bevy::math::{Vec4, Vec4Swizzles};
use fearless_simd::dispatch;

use super::{
    Body, Step,
    body::Outcome,
    pair::Pair,
    shared::{SharedRows, Team},
};
use crate::geometry::math::{limit_length, min};
use batch::Kernel;
use bounce::Bounce;
use contacts::{Load, Push, Relax};
use graph::Graph;
use overlap::Part;

/// Bounces are passed on through a cluster of bodies up to this many times in a substep.
const BOUNCE_PASSES: usize = 4;
const OVERLAP_SWEEPS: usize = 4;

/// Last step's impulses are scaled to the new substep's length, but by no more than this: those of
/// a very short step are mostly noise.
const MAX_IMPULSE_GROWTH: f32 = 4.0;

/// The fewest bodies or pairs worth handing to another thread.
const GRAIN: usize = 512;

/// What a body brings to the substeps. Each row is loaded into lanes in one go.
#[derive(Clone, Copy, Default)]
struct Constants {
    /// Inverse mass and inverse inertia.
    weights: Vec4,
    /// The x and y of acceleration, its length, and 1 if the body is free.
    pull: Vec4,
}

#[derive(Clone, Default)]
pub(super) struct Solver {
    pub graph: Graph,
    last_substep_seconds: f32,
    constants: Vec<Constants>,
    /// Velocity x and y, spin, and the sum of the impulses that press on the body.
    velocities: Vec<Vec4>,
    /// What `velocities` would be without this substep's contacts. The difference starts the next
    /// substep, which saves applying every stored impulse again.
    unpushed: Vec<Vec4>,
    /// The move in x and y, and the turn, so far in this step.
    moves: Vec<Vec4>,
    /// The move out of overlaps.
    shifts: Vec<Vec4>,
}

impl Solver {
    pub fn solve(&mut self, bodies: &mut [Body], pairs: &mut Vec<Pair>, step: &Step, team: &Team) {
        let needs = self.graph.arrange(pairs, bodies.len(), step);
        self.load_bodies(bodies, step, team);
        let impulse_scale = min(step.substep_seconds / self.last_substep_seconds, MAX_IMPULSE_GROWTH);
        self.last_substep_seconds = step.substep_seconds;
        let load =
            Load { pairs, constants: &self.constants, unpushed: SharedRows::new(&mut self.unpushed), impulse_scale };
        self.graph.sweep(&load, step, team);

        for substep in 1..=step.substeps {
            let bounced = needs.bounces && self.bounce(step, team);
            self.kick(step, team);
            let moves = bounced.then_some(&self.moves[..]);
            self.graph.sweep(&Push::new(SharedRows::new(&mut self.velocities), moves, step), step, team);
            self.advance(step, team);
            let is_last = substep == step.substeps;
            self.graph.sweep(
                &Relax::new(SharedRows::new(&mut self.velocities), &self.moves, is_last, step),
                step,
                team,
            );
        }

        self.shifts.clear();
        if needs.parting {
            self.shifts.resize(bodies.len(), Vec4::ZERO);
            for _ in 0..OVERLAP_SWEEPS {
                self.graph.sweep(&Part::new(SharedRows::new(&mut self.shifts), step), step, team);
            }
        }
        team.for_each(pairs, GRAIN, |_, pairs| pairs.iter_mut().for_each(|pair| self.graph.keep_impulses(pair)));
        self.store_bodies(bodies, step, team);
    }

    fn load_bodies(&mut self, bodies: &[Body], step: &Step, team: &Team) {
        self.constants.resize(bodies.len(), Constants::default());
        self.velocities.resize(bodies.len(), Vec4::ZERO);
        let velocities = SharedRows::new(&mut self.velocities);
        team.for_each(&mut self.constants, GRAIN, |first, constants| {
            for ((constants, body), index) in constants.iter_mut().zip(&bodies[first..]).zip(first..) {
                let free = f32::from(body.free || !self.graph.has_contacts(index));
                let pull = body.acceleration.extend(body.acceleration.length()).extend(free);
                *constants = Constants { weights: Vec4::new(body.inverse_mass, body.inverse_inertia, 0.0, 0.0), pull };
                // Leapfrog: a free body's velocity runs half a substep behind its position.
                let velocity = body.velocity - body.acceleration * (0.5 * step.substep_seconds * free);
                velocities.set(index as u32, velocity.extend(body.spin).extend(0.0));
            }
        });
        self.unpushed.clone_from(&self.velocities);
        self.moves.clear();
        self.moves.resize(bodies.len(), Vec4::ZERO);
    }

    /// Returns whether anything bounced.
    fn bounce(&mut self, step: &Step, team: &Team) -> bool {
        let rows = [&mut self.velocities, &mut self.unpushed, &mut self.moves].map(|rows| SharedRows::new(rows));
        let bounce = Bounce::new(rows, &self.constants, step);
        let fires = |_: &usize| {
            self.graph.sweep(&bounce, step, team);
            bounce.take_fired()
        };
        (0..BOUNCE_PASSES).take_while(fires).count() > 0
    }

    /// Adds acceleration, and the contacts' impulses of the substep before.
    fn kick(&mut self, step: &Step, team: &Team) {
        let seconds = Vec4::new(step.substep_seconds, step.substep_seconds, 0.0, 0.0);
        let (unpushed, constants) = (SharedRows::new(&mut self.unpushed), &self.constants);
        team.for_each(&mut self.velocities, GRAIN, |first, velocities| {
            for ((velocity, constants), index) in velocities.iter_mut().zip(&constants[first..]).zip(first as u32..) {
                let push = *velocity - unpushed.get(index);
                let kicked = *velocity + constants.pull * seconds;
                unpushed.set(index, kicked);
                *velocity = kicked + push;
            }
        });
    }

    fn advance(&mut self, step: &Step, team: &Team) {
        team.for_each(&mut self.moves, GRAIN, |first, moves| {
            for (moved, velocity) in moves.iter_mut().zip(&self.velocities[first..]) {
                *moved += *velocity * step.substep_seconds;
            }
        });
    }

    fn store_bodies(&self, bodies: &mut [Body], step: &Step, team: &Team) {
        let longest_shift = step.settings.push_out_speed * step.seconds;
        team.for_each(bodies, GRAIN, |first, bodies| {
            for (index, body) in (first..).zip(bodies) {
                let (moved, velocity) = (self.moves[index], self.velocities[index]);
                let shift = self.shifts.get(index).map(|shift| limit_length(shift.xy(), longest_shift));
                let outcome = Outcome {
                    motion: moved.xy(),
                    turn: moved.z,
                    velocity: velocity.xy(),
                    spin: velocity.z,
                    free: velocity.w == 0.0,
                    shift: shift.unwrap_or_default(),
                };
                body.end_step(outcome, step);
            }
        });
    }
}

/// Runs `kernel` over `batches` with the step's instruction set. Each thread must dispatch for
/// itself.
fn run<K: Kernel, const POINTS: usize>(kernel: &K, batches: &mut [batch::Batch<POINTS>], step: &Step) {
    dispatch!(step.settings.level, simd => {
        for batch in batches {
            kernel.run(simd, batch);
        }
    });
}
