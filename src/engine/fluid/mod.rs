//! Liquids as particles, which take their ticks within the bodies' substeps.
//!
//! A tick sorts the particles, adds the forces between them, solves their contacts with solids, and moves them.

mod ballast;
mod confine;
mod coupling;
mod creaming;
mod density;
mod draining;
mod edit;
mod films;
mod forces;
mod grid;
mod neighbors;
mod obstacles;
mod pairs;
mod particle;
mod placing;
mod pools;
mod rings;
mod scale;
mod seeping;
mod settling;
mod solid_links;
mod squeezing;
mod tallies;
mod wedges;

use std::sync::Arc;

use bevy::math::Vec2;
use macro_rules_attribute::macro_rules_derive;

use confine::Confinement;
use coupling::{Contact, StandIns, WetBody};
use draining::Drain;
pub(crate) use edit::{FieldKind, FluidField, Region};
use films::Film;
use forces::Forces;
use grid::Grid;
pub(crate) use particle::{FluidId, FluidSpec, Particle};
pub(crate) use placing::{MAX_PARTICLES, Nozzle, TooMany};
use pools::{Pools, STILL_SPEED};
pub(crate) use scale::Scale;
use scale::Tick;
use settling::Settler;
use squeezing::SealedGap;
use tallies::Tallies;

use super::{
    body::{BodyId, BodyRows},
    broad_phase::QueryView,
    constraint::Links,
    parallel::Workers,
    time_step::{Moment, Step},
};
use crate::{
    geometry::{
        Aabb,
        math::{max, min},
    },
    state::{Checksum, Saved, Scratch, impl_state},
};

/// A particle that static colliders have buried for this long, in milliseconds, has no way out and is removed.
const LONGEST_BURIAL: u16 = 3000;

/// One that falls at this speed, in m/s, has dropped over a kilometre and is removed.
const LOST_SPEED: f32 = 150.0;

#[derive(Default)]
#[macro_rules_derive(impl_state!)]
pub(crate) struct Fluids {
    specs: Vec<FluidSpec>,
    scale: Scale,
    /// The settings'.
    gravity: Vec2,
    bounds: Option<Aabb>,
    /// In seconds.
    clock: f64,
    since_creaming: f32,
    /// How many particles have been made.
    made: u32,
    awake: Vec<Particle>,
    /// How many of those are in order.
    sorted: usize,
    contacts: Vec<Contact>,
    wet_bodies: Vec<WetBody>,
    seepages: Tallies,
    /// Of the particles that were squeezed out by bodies at rest.
    squeezes: Tallies,
    /// Of the steps in which bodies were helped each way. One that got stuck may yet be made lighter, or heavier.
    sinkings: Tallies,
    risings: Tallies,
    /// Those that the pools which have just woken touch.
    woken_bodies: Vec<BodyId>,
    pools: Pools,
    drains: Scratch<Vec<Drain>>,
    work: Scratch<Workspace>,
}

#[derive(Default)]
struct Workspace {
    grid: Grid,
    forces: Forces,
    stand_ins: StandIns,
    tick: Tick,
    has_unlike_densities: bool,
    /// They are found in the first tick of a step.
    films: Option<Vec<Film>>,
    sealed_gaps: Vec<SealedGap>,
    settlers: Vec<Settler>,
}

impl Fluids {
    pub fn add_to_checksum(saved: &Saved<Self>, checksum: &mut Checksum) {
        let pooled = saved.pools.slab.slots().flatten().flat_map(|pool| &pool.particles);
        for Particle { position, velocity, slack, fluid, .. } in saved.awake.iter().chain(pooled) {
            let [x, y]: [u64; 2] = (position + 0.0).to_array().map(f64::to_bits);
            let ids: [u32; 5] = [fluid.0.into(), x as u32, (x >> 32) as u32, y as u32, (y >> 32) as u32];
            checksum.add(ids, [velocity.x, velocity.y, *slack]);
        }
    }

    /// Comes before the substeps, which have the links to themselves.
    pub(super) fn meet_links(&mut self, links: &Links, view: QueryView) {
        if !self.awake.is_empty() {
            self.work.stand_ins.mechanisms = Some(Arc::clone(&links.mechanisms));
            self.work.stand_ins.link_halves = solid_links::find_halves(links, view);
            self.empty_rings(links, view);
        }
    }

    /// Takes the fluid's part in the substeps.
    pub(super) fn take_turn(
        &mut self,
        moment: Moment,
        rows: &mut BodyRows,
        view: QueryView,
        step: &Step,
        workers: &Workers,
    ) {
        if self.awake.is_empty() {
            return;
        }
        match moment {
            Moment::BeforeAll => self.begin_step(rows, view, step, workers),
            Moment::BeforeOne => {
                self.work.stand_ins.begin_substep(&self.wet_bodies, view.bodies, rows);
                for _ in 0..self.work.tick.count {
                    self.tick(rows, view, step, workers);
                }
                self.work.stand_ins.push_bodies(&mut self.wet_bodies, view.bodies, rows, step);
            }
            Moment::AfterOne => self.work.stand_ins.measure_supports(&mut self.wet_bodies, rows, step),
            Moment::AfterAll => self.wet_bodies.iter().for_each(|body| rows.mark_as_pressed(body.id)),
        }
    }

    fn begin_step(&mut self, rows: &mut BodyRows, view: QueryView, step: &Step, workers: &Workers) {
        let mut is_awake: Vec<bool> = vec![false; self.specs.len()];
        for particle in &self.awake {
            is_awake[usize::from(particle.fluid.0)] = true;
        }
        let specs = self.specs.iter().zip(is_awake).filter_map(|(spec, is_awake)| is_awake.then_some(spec));
        let (lightest, heaviest, thickest) = specs.fold((f32::MAX, 0.0, 0.0), |(light, heavy, thick), spec| {
            (min(light, spec.density), max(heavy, spec.density), max(thick, spec.viscosity))
        });
        self.work.tick = Tick::new(self.scale, heaviest / lightest, thickest, step);
        self.work.has_unlike_densities = heaviest > lightest;
        self.work.forces.begin_step(&self.specs);
        self.work.stand_ins.begin_step(&mut self.wet_bodies, view.bodies, rows, step);
        // Edits may have moved or removed what the contacts were with.
        self.sort(workers);
        self.confine(0.0, view, workers);

        self.work.films = None;
        self.work.sealed_gaps.clear();
        self.squeezes.forget_all_but(&self.wet_bodies);
        self.work.settlers = self.find_settlers(view, step.seconds);
    }

    fn tick(&mut self, rows: &BodyRows, view: QueryView, step: &Step, workers: &Workers) {
        self.sort(workers);
        let Workspace { grid, forces, tick, .. } = &mut *self.work;
        forces.kick(&mut self.awake, (grid, &self.specs), (tick, step), workers);
        let mut passages: Vec<(usize, Vec2)> = Vec::new();
        if self.work.films.is_none() {
            self.work.films = Some(self.find_films(view));
            if self.clock % seeping::INTERVAL < step.seconds.into() {
                passages = self.find_passages(view);
            }
        }
        self.pass_particles_round_settlers(view.bodies);
        let Workspace { grid, stand_ins, tick, films, .. } = &mut *self.work;
        for &Film { bodies: [first, second], force, points } in films.iter().flatten() {
            stand_ins.push(first, -force * tick.seconds, points[0], view.bodies);
            stand_ins.push(second, force * tick.seconds, points[1], view.bodies);
        }
        stand_ins.solve((&mut self.awake, &grid.touching), &mut self.contacts, (&self.specs, view.bodies), tick);
        stand_ins.advance(view.bodies, rows, tick.seconds);
        let seconds: f32 = tick.seconds;
        let approaches = self.find_approaches(seconds);
        self.confine(seconds, view, workers);
        self.drain(approaches);
        // Last, since all the rest needs the particles in order.
        for (index, outlet) in passages {
            self.awake[index].move_to(outlet);
        }
    }

    /// Follows continuous collision, which has the last word on where the bodies are.
    pub(super) fn end_step(&mut self, rows: &BodyRows, view: QueryView, step: &Step, workers: &Workers) {
        self.work.stand_ins.mechanisms = None;
        if self.awake.is_empty() {
            return;
        }
        if self.work.stand_ins.catch_up(view.bodies, rows) {
            self.confine(0.0, view, workers);
        }
        self.sort(workers);
        self.since_creaming += step.seconds;
        if self.since_creaming >= creaming::INTERVAL {
            self.since_creaming = 0.0;
            if self.work.has_unlike_densities {
                self.cream();
            }
        }
        let still: f32 = STILL_SPEED * self.scale.sound_speed;
        for particle in &mut self.awake {
            let is_still: bool = particle.velocity.length_squared() < still * still
                && particle.buried_millis == 0
                && particle.slack == 0.0;
            particle.still_seconds = if is_still { particle.still_seconds + step.seconds } else { 0.0 };
        }
        self.remove_the_lost(step);
    }

    fn remove_the_lost(&mut self, step: &Step) {
        let Self { clock, bounds, scale, .. } = *self;
        let lost: f32 = step.meters(LOST_SPEED);
        self.retain(|_, particle| {
            let at: Vec2 = particle.position.as_vec2();
            let Particle { velocity, acceleration, .. } = *particle;
            particle.expires > clock
                && particle.buried_millis < LONGEST_BURIAL
                && (velocity.length_squared() < lost * lost || velocity.dot(acceleration.normalize_or_zero()) < lost)
                && bounds.is_none_or(|bounds| bounds.contains(Aabb { min: at, max: at }))
                && grid::is_in_reach(particle.position, scale.range())
        });
    }

    fn sort(&mut self, workers: &Workers) {
        self.work.grid.sort(&mut self.awake, self.scale.range(), workers);
        self.sorted = self.awake.len();
    }

    fn confine(&mut self, seconds: f32, view: QueryView, workers: &Workers) {
        let Workspace { grid, stand_ins, tick, sealed_gaps, .. } = &mut *self.work;
        let confinement = Confinement { view, stand_ins, specs: &self.specs, scale: tick.scale, seconds };
        let (touching, contacts) = confinement.run(&mut self.awake, &self.contacts, grid, workers);
        if view.bodies.awake_count() > 0 && seconds > 0.0 {
            for index in touching {
                let particle: &mut Particle = &mut self.awake[index as usize];
                confinement.squeeze_out(particle, &contacts[particle.contacts()], sealed_gaps, &mut self.squeezes);
            }
        }
        self.contacts = contacts;
        stand_ins.settle(view.bodies);
    }

    /// Keeps the awake particles for which `keeps` holds, in their order.
    fn retain(&mut self, mut keeps: impl FnMut(usize, &Particle) -> bool) {
        let (sorted, mut index): (usize, usize) = (self.sorted, 0);
        self.awake.retain(|particle| {
            let is_kept: bool = keeps(index, particle);
            self.sorted -= usize::from(!is_kept && index < sorted);
            index += 1;
            is_kept
        });
        if self.awake.len() == index {
            return;
        }
        // A contact that was left behind would wake its body.
        let old: Vec<Contact> = core::mem::take(&mut self.contacts);
        for particle in &mut self.awake {
            let own: &[Contact] = &old[particle.contacts()];
            particle.first_contact = self.contacts.len() as u32;
            self.contacts.extend_from_slice(own);
        }
        if self.awake.is_empty() {
            (self.awake, self.wet_bodies, *self.work) = Default::default();
            (self.seepages, self.squeezes, self.sinkings, self.risings) = Default::default();
        }
    }
}
