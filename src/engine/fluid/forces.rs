//! The forces between particles, by weakly compressible SPH (Monaghan, 1992).
//!
//! A block of particles gathers from one neighbour at a time, in the order of the list. One that is out of range adds
//! exactly zero, so neither threads nor the width of a block change a bit.

use bevy::math::{DVec2, IVec2, Vec2};
use fearless_simd::{Simd, prelude::*};

use super::{
    density::{Load, Weighing, YIELD, slope},
    grid::{Grid, PARTICLE_GRAIN},
    neighbors::{CHUNK, Neighbor, Places, QUANTA, Surroundings, chunks_of, lanes},
    pairs::{Approach, Block, REPULSION, speed_scale},
    particle::{FluidSpec, Particle},
    scale::{RANGE, SHOCK_VISCOSITY, Scale, Tick},
};
use crate::{
    engine::{
        parallel::{Columns, Workers},
        simd::{Widest, dispatch_widest},
        time_step::Step,
    },
    geometry::math::{self, limit_length},
};

/// The attraction at a surface tension of 1, in weights of a particle.
const COHESION: f32 = 100.0;

/// Fluid that bears weight and is slower than this share of the speed of sound loses speed at this rate, per second.
/// Otherwise a pond would ripple for minutes.
const CREEP_SPEED: f32 = 0.005;
const CREEP_DRAG: f32 = 0.5;

fn per_compression() -> f32 {
    slope() / REPULSION
}

#[derive(Default)]
pub(super) struct Forces {
    neighbors: Vec<Neighbor>,
    loads: Vec<Load>,
    /// By block.
    surroundings: Vec<Surroundings>,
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
        let weighing = Weighing {
            grid,
            specs,
            neighbors: &self.neighbors,
            seconds: tick.seconds,
            per_compression: per_compression(),
            has_new,
        };
        let columns = (&mut *particles, &mut self.loads[..]);
        self.surroundings = grid.share_runs(columns, workers, |runs, columns, first, found| {
            dispatch_widest!(step.settings.level, simd => weighing.run(simd, runs, columns, first, found));
        });
        grid.share_runs::<_, ()>(particles, workers, |_, particles, first, _| {
            let [start, end]: [usize; 2] = [first, first + particles.len()]
                .map(|index| self.surroundings.partition_point(|it| it.block.start < index));
            let blocks: &[Surroundings] = &self.surroundings[start..end];
            dispatch_widest!(step.settings.level, simd => self.accelerate(simd, blocks, particles, specs, tick));
        });
    }

    /// As of the last kick.
    pub fn pressure_of(&self, index: usize, tick: &Tick) -> f32 {
        self.loads[index].pressure / per_compression() * tick.scale.sound_speed * tick.scale.sound_speed
    }

    /// Returns whether any particle is new.
    fn show(&mut self, particles: &[Particle], specs: &[FluidSpec], tick: &Tick, workers: &Workers) -> bool {
        let per_unit: f64 = f64::from(QUANTA / tick.scale.range());
        let per_speed: f32 = speed_scale() / (tick.scale.sound_speed * QUANTA);
        let half: f32 = 0.5 / (speed_scale() * REPULSION);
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
                    viscosity: half
                        * (specs[fluid].viscosity
                            + SHOCK_VISCOSITY * math::clamp(particle.slack * (1.0 / YIELD), 0.0, 1.0)),
                    substance: self.substances[fluid],
                    is_new: particle.is_new,
                };
                has_new |= particle.is_new;
            }
            found.extend(has_new.then_some(()));
        });
        !with_new.is_empty()
    }

    /// `particles` are those of the `blocks`.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn accelerate<S: Simd>(
        &self,
        simd: S,
        blocks: &[Surroundings],
        mut particles: &mut [Particle],
        specs: &[FluidSpec],
        tick: &Tick,
    ) {
        let scale: Scale = tick.scale;
        let unit: f32 = scale.sound_speed * (scale.sound_speed / scale.size);
        let cohesion: f32 = COHESION * RANGE / REPULSION * scale.usual_gravity / math::max(unit, scale.usual_gravity);
        let per_sum: f32 = unit * REPULSION / QUANTA;
        let spec_of = |particle: &Particle| &specs[usize::from(particle.fluid.0)];
        let mut approaches: [Approach<S>; 2 * CHUNK] = [Approach::none(simd); 2 * CHUNK];
        for around in blocks {
            let particles: &mut [Particle] = Columns::split_off(&mut particles, around.block.len());
            let (own, loads): (&[Neighbor], &[Load]) =
                (&self.neighbors[around.block.clone()], &self.loads[around.block.clone()]);
            let block: Block<S> = Block {
                simd,
                places: Places::of(simd, own),
                velocity: [
                    lanes!(Widest<S>, simd, own, |it| it.velocity.x),
                    lanes!(Widest<S>, simd, own, |it| it.velocity.y),
                ],
                viscosity: lanes!(Widest<S>, simd, own, |it| it.viscosity),
                substance: lanes!(Widest<S>, simd, own, |it| it.substance),
                pressure: lanes!(Widest<S>, simd, loads, |it| it.pressure),
                density: lanes!(Widest<S>, simd, loads, |it| it.density),
                tension: lanes!(Widest<S>, simd, particles, |it| spec_of(it).surface_tension) * cohesion,
            };
            let sums: [Widest<S>; 2] = self.sum_forces(&block, around, &mut approaches);
            let density: Widest<S> = lanes!(Widest<S>, simd, particles, |it| spec_of(it).density);
            let pushed: [Widest<S>; 2] = [sums[0] / density * per_sum, sums[1] / density * per_sum];
            add_acceleration(simd, particles, pushed, block.pressure, tick);
        }
    }

    /// Approaches and forces each take a loop of their own. In one, the steps that wait for a root and a quotient would
    /// fill the processor's queue.
    #[inline(always)]
    fn sum_forces<S: Simd>(
        &self,
        block: &Block<S>,
        around: &Surroundings,
        approaches: &mut [Approach<S>; 2 * CHUNK],
    ) -> [Widest<S>; 2] {
        let mut sums: [Widest<S>; 2] = [block.splat(0.0); 2];
        let mut count: usize = 0;
        for (&span, &in_range) in around.spans.iter().zip(&around.in_range) {
            for chunk in chunks_of(span) {
                if count > CHUNK {
                    block.add_forces(&approaches[..core::mem::take(&mut count)], &mut sums);
                }
                let mut bits: u64 = in_range & (u64::MAX >> (CHUNK - chunk.len()));
                let (neighbors, loads): (&[Neighbor], &[Load]) = (&self.neighbors[chunk.clone()], &self.loads[chunk]);
                let found: usize = bits.count_ones() as usize;
                for approach in &mut approaches[count..count + found] {
                    let place: usize = bits.trailing_zeros() as usize;
                    bits &= bits - 1;
                    *approach = block.approach_to(&neighbors[place], loads[place]);
                }
                count += found;
            }
        }
        block.add_forces(&approaches[..count], &mut sums);
        sums
    }
}

/// Takes the velocities of a block through a tick in which their neighbours have `pushed` them with this acceleration.
#[inline(always)]
fn add_acceleration<S: Simd>(
    simd: S,
    particles: &mut [Particle],
    pushed: [Widest<S>; 2],
    pressure: Widest<S>,
    tick: &Tick,
) {
    let pull: [Widest<S>; 2] = [
        lanes!(Widest<S>, simd, particles, |it| it.acceleration.x),
        lanes!(Widest<S>, simd, particles, |it| it.acceleration.y),
    ];
    let x: Widest<S> = lanes!(Widest<S>, simd, particles, |it| it.velocity.x) + (pushed[0] + pull[0]) * tick.seconds;
    let y: Widest<S> = lanes!(Widest<S>, simd, particles, |it| it.velocity.y) + (pushed[1] + pull[1]) * tick.seconds;
    let square: Widest<S> = x * x + y * y;
    let creep_speed: f32 = CREEP_SPEED * tick.scale.sound_speed;
    let creeps: S::mask32s = pressure.simd_gt(0.0)
        & (pull[0].abs() + pull[1].abs()).simd_gt(0.0)
        & square.simd_lt(creep_speed * creep_speed);
    let kept: Widest<S> =
        creeps.select(Widest::<S>::splat(simd, 1.0 / (1.0 + CREEP_DRAG * tick.seconds)), Widest::<S>::splat(simd, 1.0));
    let (x, y): (Widest<S>, Widest<S>) = (x * kept, y * kept);
    for (lane, particle) in particles.iter_mut().enumerate() {
        particle.velocity = Vec2::new(x[lane], y[lane]);
    }
    if !square.simd_lt(tick.max_speed * tick.max_speed).all_true() {
        for Particle { velocity, .. } in particles {
            *velocity = if velocity.is_finite() { limit_length(*velocity, tick.max_speed) } else { Vec2::ZERO };
        }
    }
}
