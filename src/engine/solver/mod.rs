//! The contact solver: Erin Catto's Soft Step, with leapfrog timing for bodies in free flight.
//!
//! Each substep bounces, kicks, holds links, pushes, moves and relaxes. It works on each body's move within the
//! step and never on positions, beside which a small move would be lost to rounding.

mod batch;
mod bounce;
mod contacts;
mod graph;
mod links;
mod overlap;

use bevy::math::{Vec2, Vec3, Vec4, Vec4Swizzles};
use fearless_simd::dispatch;

use super::{
    Bodies, BodyId, Kind, Step,
    body::Outcome,
    driven::Block,
    links::Links,
    pair::Pair,
    shared::{Harvest, SharedRows, Team},
};
use crate::geometry::math::{limit_length, max, min};
use batch::Kernel;
use bounce::Bounce;
use contacts::{Load, Push, Relax};
use graph::Graph;
use links::{LinkSolver, Rows};
pub(super) use overlap::DEEP_OVERLAP;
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
pub(super) struct Constants {
    /// Inverse mass along x and y, inverse inertia, and dominance.
    weights: Vec4,
    /// Acceleration along x and y and about z, and 1 if the body is free.
    pull: Vec4,
    reach: f32,
    /// Infinite if nothing may stop the body.
    girth: f32,
}

#[derive(Clone, Default)]
pub(super) struct Solver {
    pub graph: Graph,
    links: LinkSolver,
    last_substep_seconds: f32,
    /// Each awake body has a row in the lists below. Row 0 stands for all the others.
    rows: Vec<u32>,
    bodies: Vec<BodyId>,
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
    /// Returns the links' pulls against steered bodies.
    pub fn run_substeps(
        &mut self,
        bodies: &Bodies,
        pairs: &mut Vec<Pair>,
        links: &mut Links,
        step: &Step,
        team: &Team,
    ) -> Vec<Block> {
        let needs = self.graph.arrange(pairs, bodies, step);
        self.load_bodies(bodies, step, team);
        self.with_links(step, |solver, rows| solver.load(links, bodies, rows, step));
        let impulse_scale = min(step.substep_seconds / self.last_substep_seconds, MAX_IMPULSE_GROWTH);
        self.last_substep_seconds = step.substep_seconds;
        let load = Load {
            pairs,
            rows: &self.rows,
            constants: &self.constants,
            unpushed: SharedRows::new(&mut self.unpushed),
            impulse_scale,
        };
        self.graph.sweep(&load, step, team);

        for substep in 1..=step.substeps {
            let bounced = needs.bounces && self.bounce(step, team);
            self.kick(step, team);
            self.with_links(step, |solver, rows| solver.hold(rows, (substep - 1) as f32 * step.substep_seconds, step));
            let moves = bounced.then_some(&self.moves[..]);
            self.graph.sweep(&Push::new(SharedRows::new(&mut self.velocities), moves, step), step, team);
            self.advance(step, team);
            self.with_links(step, |solver, rows| solver.relax(rows, step));
            let is_last = substep == step.substeps;
            let relax = Relax::new(SharedRows::new(&mut self.velocities), &self.moves, is_last, needs.rolling, step);
            self.graph.sweep(&relax, step, team);
        }

        self.shifts.clear();
        if needs.parting {
            self.shifts.resize(self.bodies.len(), Vec4::ZERO);
            for _ in 0..OVERLAP_SWEEPS {
                self.graph.sweep(&Part::new(SharedRows::new(&mut self.shifts), step), step, team);
            }
            let longest = step.settings.push_out_speed * step.seconds;
            self.shifts.iter_mut().for_each(|shift| *shift = limit_length(shift.xy(), longest).extend(0.0).extend(0.0));
        }
        self.with_links(step, |solver, rows| solver.store(links, bodies, rows, step))
    }

    fn with_links<T>(&mut self, step: &Step, work: impl FnOnce(&mut LinkSolver, &mut Rows) -> T) -> T {
        let Self { graph, links, rows, bodies, constants, velocities, unpushed, moves, .. } = self;
        work(
            links,
            &mut Rows {
                graph,
                of_bodies: rows,
                bodies,
                constants,
                velocities,
                unpushed,
                moves,
                max_speed: step.settings.max_speed,
            },
        )
    }

    /// How far the substeps moved and turned `body`.
    #[inline]
    pub fn motion_of(&self, body: BodyId) -> Vec3 {
        self.moves[self.rows[body.0 as usize] as usize].xyz()
    }

    /// Like [`Self::motion_of`], with the move out of overlaps.
    #[inline]
    pub fn travel_of(&self, body: BodyId) -> Vec3 {
        self.travel_in(self.rows[body.0 as usize] as usize)
    }

    #[inline]
    fn travel_in(&self, row: usize) -> Vec3 {
        (self.moves[row] + self.shifts.get(row).copied().unwrap_or_default()).xyz()
    }

    /// The bodies of which some part may have traveled over this share of their girth.
    pub fn bodies_traveling(&self, share: f32) -> impl Iterator<Item = BodyId> {
        let is_fast = move |&row: &usize| {
            let (travel, constants) = (self.travel_in(row).abs(), &self.constants[row]);
            travel.x + travel.y + travel.z * constants.reach > share * constants.girth
        };
        (1..self.bodies.len()).filter(is_fast).map(|row| self.bodies[row])
    }

    /// Keeps only this share of `body`'s travel. Its velocity stays.
    pub fn cut_short(&mut self, body: BodyId, share: f32) {
        let row = self.rows[body.0 as usize] as usize;
        self.moves[row] *= share;
        self.shifts.get_mut(row).into_iter().for_each(|shift| *shift *= share);
    }

    /// Moves `body` along the unit vector `way`, and stops it from going against that.
    pub fn lift(&mut self, body: BodyId, way: Vec2, distance: f32) {
        let row = self.rows[body.0 as usize] as usize;
        let sinking = max(-self.velocities[row].xy().dot(way), 0.0);
        self.moves[row] += (way * distance).extend(0.0).extend(0.0);
        self.velocities[row] += (way * sinking).extend(0.0).extend(0.0);
    }

    fn load_bodies(&mut self, bodies: &Bodies, step: &Step, team: &Team) {
        self.rows.clear();
        self.rows.resize(bodies.slot_count(), 0);
        self.bodies.clear();
        self.bodies.push(BodyId::WORLD);
        for id in bodies.awake() {
            self.rows[id.0 as usize] = self.bodies.len() as u32;
            self.bodies.push(id);
        }
        self.constants.resize(self.bodies.len(), Constants::default());
        self.velocities.resize(self.bodies.len(), Vec4::ZERO);
        let velocities = SharedRows::new(&mut self.velocities);
        team.for_each(&mut self.constants, GRAIN, |first, constants| {
            for ((constants, &id), row) in constants.iter_mut().zip(&self.bodies[first..]).zip(first as u32..) {
                let body = &bodies[id];
                let free = f32::from(body.free || (self.graph.degree(id) == 0 && body.links == 0));
                let immovable = id == BodyId::WORLD || body.kind() == Kind::Kinematic;
                let dominance = if immovable { f32::MAX } else { body.control.dominance.into() };
                *constants = Constants {
                    weights: body.lightness.extend(dominance),
                    pull: body.acceleration.extend(free),
                    reach: body.bulk.reach,
                    girth: if immovable { f32::INFINITY } else { min(body.bulk.girth, body.sheath_girth) },
                };
                // Leapfrog: a free body's velocity runs half a substep behind its position.
                let velocity = body.velocity + body.steer - body.acceleration * (0.5 * step.substep_seconds * free);
                velocities.set(row, velocity.extend(0.0));
            }
        });
        self.unpushed.clone_from(&self.velocities);
        self.moves.clear();
        self.moves.resize(self.bodies.len(), Vec4::ZERO);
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
        let seconds = Vec4::new(step.substep_seconds, step.substep_seconds, step.substep_seconds, 0.0);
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

    /// Returns the bodies that may have left their colliders' scopes.
    pub fn store_bodies(&mut self, bodies: &mut Bodies, step: &Step, team: &Team) -> Vec<BodyId> {
        let strays = Harvest::default();
        team.for_each(bodies.slots_mut(), GRAIN, |first, bodies| {
            let mut found = Vec::new();
            for (body, &row) in bodies.iter_mut().zip(&self.rows[first..]).filter(|&(_, &row)| row != 0) {
                let (row, velocity) = (row as usize, self.velocities[row as usize]);
                let outcome = Outcome {
                    motion: self.moves[row].xyz(),
                    velocity: velocity.xyz(),
                    free: velocity.w == 0.0,
                    contacts: self.graph.degree(self.bodies[row]),
                    shift: self.shifts.get(row).map_or(Vec2::ZERO, |shift| shift.xy()),
                };
                if body.end_step(outcome, step) > 0.5 * step.skin() {
                    found.push(self.bodies[row]);
                }
            }
            strays.add(found);
        });
        strays.sorted_by_key(|&body| body)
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
