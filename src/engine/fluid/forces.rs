//! The forces between particles, by weakly compressible SPH (Monaghan, 1992).
//!
//! Density counts neighbours and not their masses (Solenthaler and Pajarola, 2008), so unlike fluids meet without a gap.
//! Pressure is the gradient of an energy, and every other force is a pair's own potential or damps the pair, so none adds
//! energy. A block of particles gathers from one neighbour at a time, in the order of the list. One that is out of range
//! adds exactly zero, so neither threads nor the width of a block change a bit.

use core::{hint::select_unpredictable, ops::Range};

use bevy::math::{DVec2, IVec2, Vec2};
use fearless_simd::{Simd, prelude::*};

use super::{
    grid::{Grid, NeighborSearch, NeighborSpans, PARTICLE_GRAIN, blocks_of},
    particle::{FluidSpec, Particle},
    scale::{LATTICE, RANGE, SHOCK_VISCOSITY, Tick},
};
use crate::{
    engine::{
        parallel::Workers,
        simd::{MOST_LANES, Widest, clamp, dispatch_widest, max, min},
        time_step::Step,
    },
    geometry::math::{self, limit_length},
};

/// Positions are compared as integers, with this many to a range. They wrap, which leaves a near pair's offset exact.
const QUANTA: f32 = (1 << 20) as f32;

/// Compression beyond this turns into slack, which bounds the pressure and what a crush can store.
const YIELD: f32 = 0.3;

/// How fast slack is let out, as a share of the density in a second.
const RECOVERY: f32 = 0.5;

/// Past this share of the rest density, forces are scaled down, or a clump would be too stiff for a tick.
const CLUMPED: f32 = 1.25;

/// Particles nearer than this many sizes repel, so that they don't pair up. Farther ones of one fluid attract.
const NEAR: f32 = 0.9;

/// Within this many ranges a pair's own forces fade out, or two particles on one spot would chatter.
const BLUNTED: f32 = 0.05;

/// The repulsion of near particles, as a share of the stiffness.
const NEAR_STIFFNESS: f32 = 0.002;

/// The attraction at a surface tension of 1, in weights of a particle.
const COHESION: f32 = 100.0;

/// [`SHOCK_VISCOSITY`] is reached at this share of the speed of sound.
const SHOCK_SPEED: f32 = 0.1;

/// Fluid that bears weight and is slower than this share of the speed of sound loses speed at this rate, per second.
/// Otherwise a pond would ripple for minutes.
const CREEP_SPEED: f32 = 0.005;
const CREEP_DRAG: f32 = 0.5;

/// Wendland's C² kernel, at `distance` ranges, and `rest` more to its edge.
macro_rules! kernel {
    ($distance:expr, $rest:expr) => {
        ($rest * $rest) * ($rest * $rest) * ($distance * 4.0 + 1.0)
    };
}

/// The sum of the kernel over a hexagonal lattice. Its third ring is the last in range.
fn rest_density() -> f32 {
    let ring = |spacings: f32| {
        let distance: f32 = spacings * LATTICE[0] / RANGE;
        6.0 * kernel!(distance, 1.0 - distance)
    };
    1.0 + ring(1.0) + ring(3f32.sqrt()) + ring(2.0)
}

/// The gradient of the density is this, times the way to a neighbour in ranges, times the cube of the rest.
fn slope() -> f32 {
    20.0 / (rest_density() * RANGE)
}

/// What a particle shows its neighbours.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Neighbor {
    at: IVec2,
    /// Over the speed of sound, and over [`QUANTA`].
    velocity: Vec2,
    /// Half of its own, so that a pair adds up to the mean.
    viscosity: f32,
    /// The same for fluids that mix.
    substance: f32,
    /// 1 if it is new.
    novelty: f32,
}

#[derive(Clone, Copy, Default)]
struct Load {
    /// Its density times its compression, times [`slope`].
    pressure: f32,
    /// A pair's own forces go by the lower of these.
    density: f32,
    /// Of the block that starts with it, if one does.
    spans: NeighborSpans,
}

#[derive(Default)]
pub(super) struct Forces {
    neighbors: Vec<Neighbor>,
    loads: Vec<Load>,
    /// By fluid.
    substances: Vec<f32>,
}

impl Forces {
    pub fn begin_step(&mut self, specs: &[FluidSpec]) {
        let mut firsts: Vec<&FluidSpec> = Vec::new();
        self.substances.clear();
        for spec in specs {
            let known: Option<usize> = firsts.iter().position(|first| first.mixes_with(spec));
            self.substances.push(known.unwrap_or(firsts.len()) as f32);
            firsts.extend(known.is_none().then_some(spec));
        }
    }

    /// Adds a tick's acceleration to the velocities of `particles`, which `grid` has just sorted.
    pub fn kick(
        &mut self,
        particles: &mut [Particle],
        (grid, specs): (&Grid, &[FluidSpec]),
        (tick, step): (&Tick, &Step),
        workers: &Workers,
    ) {
        let has_new: bool = self.show(particles, specs, tick, workers);
        self.loads.resize(particles.len(), Load::default());
        let pass = Pass { grid, specs, neighbors: &self.neighbors, tick: *tick };
        grid.share_runs::<_, ()>((&mut *particles, &mut self.loads[..]), workers, |runs, columns, first, _| {
            dispatch_widest!(step.settings.level, simd => pass.weigh(simd, runs, columns, first, has_new));
        });
        grid.share_runs::<_, ()>(particles, workers, |runs, particles, first, _| {
            dispatch_widest!(step.settings.level, simd => pass.accelerate(simd, runs, (particles, &self.loads), first));
        });
    }

    /// As of the last kick.
    pub fn pressure_of(&self, index: usize, tick: &Tick) -> f32 {
        self.loads[index].pressure / slope() * tick.scale.sound_speed * tick.scale.sound_speed
    }

    /// Returns whether any particle is new.
    fn show(&mut self, particles: &[Particle], specs: &[FluidSpec], tick: &Tick, workers: &Workers) -> bool {
        let per_unit: f64 = f64::from(QUANTA / tick.scale.range());
        let per_speed: f32 = 1.0 / (tick.scale.sound_speed * QUANTA);
        self.neighbors.resize(particles.len(), Neighbor::default());
        let with_new: Vec<()> = workers.collect(&mut self.neighbors, PARTICLE_GRAIN, |part, neighbors, found| {
            let mut has_new: bool = false;
            for ((neighbor, particle), index) in neighbors.iter_mut().zip(&particles[part.clone()]).zip(part) {
                // The low bits of so large a sum are the nearest integer.
                let at: DVec2 = particle.position * per_unit + 1.5 / f64::EPSILON;
                // Particles on one spot need a direction to part in.
                let scatter = IVec2::new(index as i32 & 7, index as i32 >> 3 & 7);
                let fluid: usize = particle.fluid.0.into();
                *neighbor = Neighbor {
                    at: IVec2::new(at.x.to_bits() as i32, at.y.to_bits() as i32).wrapping_add(scatter),
                    velocity: particle.velocity * per_speed,
                    // Fluid with slack is thick, so that it parts gently.
                    viscosity: 0.5
                        * (specs[fluid].viscosity
                            + SHOCK_VISCOSITY * math::clamp(particle.slack * (1.0 / YIELD), 0.0, 1.0)),
                    substance: self.substances[fluid],
                    novelty: f32::from(particle.is_new),
                };
                has_new |= particle.is_new;
            }
            found.extend(has_new.then_some(()));
        });
        !with_new.is_empty()
    }
}

/// A field of each item of a block. Spare lanes repeat the last.
macro_rules! lanes {
    ($kind:ty, $simd:expr, $items:expr, |$item:ident| $field:expr) => {{
        let mut values = [Default::default(); MOST_LANES];
        for (lane, value) in values[..<$kind>::LEN].iter_mut().enumerate() {
            let $item = &$items[lane.min($items.len() - 1)];
            *value = $field;
        }
        <$kind>::from_slice($simd, &values[..<$kind>::LEN])
    }};
}

/// The positions of a block.
struct Places<S: Simd>([S::i32s; 2]);

impl<S: Simd> Places<S> {
    #[inline(always)]
    fn of(simd: S, block: &[Neighbor]) -> Self {
        Self([lanes!(S::i32s, simd, block, |it| it.at.x), lanes!(S::i32s, simd, block, |it| it.at.y)])
    }

    /// The way from `other` in quanta, and its length in ranges.
    #[inline(always)]
    fn away_from(&self, other: &Neighbor) -> ([Widest<S>; 2], Widest<S>) {
        let x: Widest<S> = (self.0[0] - other.at.x).to_float();
        let y: Widest<S> = (self.0[1] - other.at.y).to_float();
        ([x, y], (x * x + y * y).sqrt() * (1.0 / QUANTA))
    }
}

struct Pass<'a> {
    grid: &'a Grid,
    specs: &'a [FluidSpec],
    neighbors: &'a [Neighbor],
    tick: Tick,
}

impl Pass<'_> {
    /// Works out the pressures.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn weigh<S: Simd>(
        &self,
        simd: S,
        runs: Range<usize>,
        (particles, loads): (&mut [Particle], &mut [Load]),
        first: usize,
        has_new: bool,
    ) {
        let per_density: f32 = 1.0 / rest_density();
        let (zero, one): (Widest<S>, Widest<S>) = (Widest::<S>::splat(simd, 0.0), Widest::<S>::splat(simd, 1.0));
        let mut search: NeighborSearch = NeighborSearch::from(self.grid, first);
        for run in &self.grid.runs[runs] {
            for block in blocks_of(run, Widest::<S>::LEN) {
                let spans: NeighborSpans = search.spans_around(&block);
                let places: Places<S> = Places::of(simd, &self.neighbors[block.clone()]);
                let (mut sum, mut from_new): (Widest<S>, Widest<S>) = (zero, zero);
                for [start, end] in spans {
                    for other in &self.neighbors[start as usize..end as usize] {
                        let distance: Widest<S> = min(places.away_from(other).1, one);
                        let weight: Widest<S> = kernel!(distance, one - distance);
                        sum += weight;
                        if has_new {
                            from_new += weight * other.novelty;
                        }
                    }
                }
                let [sums, from_new]: [Widest<S>; 2] = [sum * per_density, from_new * per_density];
                for (lane, index) in (block.start - first..block.end - first).enumerate() {
                    loads[index] = self.load_of(&mut particles[index], sums[lane], from_new[lane]);
                }
                loads[block.start - first].spans = spans;
            }
        }
    }

    /// `packing` is a share of the rest density, and `from_new` the part of it that new particles give.
    #[inline(always)]
    fn load_of(&self, particle: &mut Particle, packing: f32, from_new: f32) -> Load {
        let compression: f32 = math::max(packing - 1.0, 0.0);
        // A new particle's slack is minus the compression that it may start with.
        let slack: f32 = particle.slack + if core::mem::take(&mut particle.is_new) { compression } else { from_new };
        let least: f32 = math::max(compression - YIELD, 0.0);
        particle.slack = math::clamp(slack - RECOVERY * packing * self.tick.seconds, least, compression);
        let share: f32 = if packing > CLUMPED { CLUMPED / packing } else { 1.0 };
        let density: f32 = self.specs[usize::from(particle.fluid.0)].density * share;
        Load { pressure: density * share * (compression - particle.slack) * slope(), density, spans: [[0; 2]; 3] }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn accelerate<S: Simd>(
        &self,
        simd: S,
        runs: Range<usize>,
        (particles, loads): (&mut [Particle], &[Load]),
        first: usize,
    ) {
        let Tick { scale, seconds, max_speed, .. } = self.tick;
        let (zero, one): (Widest<S>, Widest<S>) = (Widest::<S>::splat(simd, 0.0), Widest::<S>::splat(simd, 1.0));
        // Forces are summed as densities times this acceleration.
        let unit: f32 = scale.sound_speed * (scale.sound_speed / scale.size);
        let cohesion: f32 = COHESION * RANGE * scale.usual_gravity / math::max(unit, scale.usual_gravity);
        let creep_speed: f32 = CREEP_SPEED * scale.sound_speed;
        let creep_share: f32 = 1.0 / (1.0 + CREEP_DRAG * seconds);
        for run in &self.grid.runs[runs] {
            for block in blocks_of(run, Widest::<S>::LEN) {
                let (own, own_loads): (&[Neighbor], &[Load]) = (&self.neighbors[block.clone()], &loads[block.clone()]);
                let particles: &mut [Particle] = &mut particles[block.start - first..block.end - first];
                let places: Places<S> = Places::of(simd, own);
                let against_x: Widest<S> = -lanes!(Widest<S>, simd, own, |it| it.velocity.x);
                let against_y: Widest<S> = -lanes!(Widest<S>, simd, own, |it| it.velocity.y);
                let viscosity: Widest<S> = lanes!(Widest<S>, simd, own, |it| it.viscosity);
                let substance: Widest<S> = lanes!(Widest<S>, simd, own, |it| it.substance);
                let pressure: Widest<S> = lanes!(Widest<S>, simd, own_loads, |it| it.pressure);
                let density: Widest<S> = lanes!(Widest<S>, simd, own_loads, |it| it.density);
                let tension: Widest<S> = lanes!(Widest<S>, simd, particles, |it| self.specs[usize::from(it.fluid.0)]
                    .surface_tension
                    * cohesion);
                let mut sums: [Widest<S>; 2] = [zero; 2];
                for [start, end] in own_loads[0].spans {
                    let span: Range<usize> = start as usize..end as usize;
                    for (other, load) in self.neighbors[span.clone()].iter().zip(&loads[span]) {
                        let ([x, y], distance) = places.away_from(other);
                        let per_distance: Widest<S> = one / max(distance, Widest::<S>::splat(simd, BLUNTED));
                        let rest: Widest<S> = max(one - distance, zero);
                        let square: Widest<S> = rest * rest;
                        // As a share of the speed of sound.
                        let closing: Widest<S> =
                            ((against_x + other.velocity.x) * x + (against_y + other.velocity.y) * y) * per_distance;
                        let shock: Widest<S> = clamp(
                            closing * (SHOCK_VISCOSITY / SHOCK_SPEED),
                            zero,
                            Widest::<S>::splat(simd, SHOCK_VISCOSITY),
                        );
                        let beyond: Widest<S> = distance - NEAR / RANGE;
                        let pull: Widest<S> =
                            max(beyond, zero) * substance.simd_eq(other.substance).select(tension, zero);
                        let overlap: Widest<S> = min(beyond, zero);
                        let lighter: Widest<S> = min(density, Widest::<S>::splat(simd, load.density)) * per_distance;
                        let repulsion: Widest<S> = overlap * overlap * (NEAR_STIFFNESS * RANGE * RANGE / (NEAR * NEAR));
                        let damping: Widest<S> = (viscosity + other.viscosity + shock) * closing;
                        let force: Widest<S> = (pressure + load.pressure) * (rest * square)
                            + (repulsion + square * (damping - pull)) * lighter;
                        sums[0] += force * x;
                        sums[1] += force * y;
                    }
                }
                let own_density: Widest<S> =
                    lanes!(Widest<S>, simd, particles, |it| self.specs[usize::from(it.fluid.0)].density);
                let [x, y]: [Widest<S>; 2] =
                    [sums[0] / own_density * (unit / QUANTA), sums[1] / own_density * (unit / QUANTA)];
                for (lane, particle) in particles.iter_mut().enumerate() {
                    let pushed: Vec2 = Vec2::new(x[lane], y[lane]);
                    let mut velocity: Vec2 = particle.velocity + (pushed + particle.acceleration) * seconds;
                    let creeps: bool = (own_loads[lane].pressure > 0.0)
                        & (particle.acceleration != Vec2::ZERO)
                        & (velocity.length_squared() < creep_speed * creep_speed);
                    velocity *= select_unpredictable(creeps, creep_share, 1.0);
                    particle.velocity =
                        if velocity.is_finite() { limit_length(velocity, max_speed) } else { Vec2::ZERO };
                }
            }
        }
    }
}
