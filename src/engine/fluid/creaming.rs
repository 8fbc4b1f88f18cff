//! Lets light fluid rise through heavy fluid that is nearly at rest.
//!
//! Packed particles bear a little shear, which would hold oil under water for good. So a slow particle trades places
//! with a lighter one beneath it. That keeps momentum, and only ever lowers the energy.

use bevy::math::Vec2;

use super::{
    Fluids,
    grid::{NeighborSearch, blocks_of},
    particle::Particle,
};
use crate::engine::simd::LANES;

/// In seconds.
pub(super) const INTERVAL: f32 = 0.15;

/// Both must be slower than this share of the speed of sound.
const SLOW: f32 = 0.005;

/// The lighter one must be within this many sizes, which no wall fits in, and this many lower.
const BESIDE: f32 = 1.4;
const LOWER: f32 = 0.3;

impl Fluids {
    /// The particles must be sorted.
    pub(super) fn cream(&mut self) {
        let Self { awake: particles, specs, work, scale, .. } = self;
        let density = |particle: &Particle| specs[usize::from(particle.fluid.0)].density;
        let is_slow = |particle: &Particle| particle.velocity.length() < SLOW * scale.sound_speed;
        let mut has_traded: Vec<bool> = vec![false; particles.len()];
        let mut search: NeighborSearch = NeighborSearch::from(&work.grid, 0);
        for block in work.grid.runs.iter().flat_map(|run| blocks_of(run, LANES)) {
            let around = search.spans_around(&block).into_iter().flat_map(|[start, end]| start as usize..end as usize);
            let lightest: f32 = around.clone().map(|index| density(&particles[index])).fold(f32::MAX, f32::min);
            for upper in block {
                let heavy: Particle = particles[upper];
                if has_traded[upper] || density(&heavy) <= lightest || !is_slow(&heavy) {
                    continue;
                }
                let down: Vec2 = heavy.acceleration.normalize_or_zero();
                let may_rise = |&lower: &usize| {
                    let light: &Particle = &particles[lower];
                    let way: Vec2 = (light.position - heavy.position).as_vec2() / scale.size;
                    let weight = |it: &Particle| density(it) * it.acceleration.dot(down);
                    let have_like_walls: bool =
                        specs[usize::from(light.fluid.0)].filter == specs[usize::from(heavy.fluid.0)].filter;
                    way.dot(down) > LOWER
                        && way.length() < BESIDE
                        && density(light) < density(&heavy)
                        && weight(light) < weight(&heavy)
                        && is_slow(light)
                        && have_like_walls
                        && !has_traded[lower]
                };
                if let Some(lower) = around.clone().find(may_rise) {
                    let light: Particle = particles[lower];
                    for (index, newcomer) in [(upper, light), (lower, heavy)] {
                        let Particle { fluid, velocity, acceleration, expires, .. } = newcomer;
                        particles[index] =
                            Particle { fluid, velocity, acceleration, expires, still_seconds: 0.0, ..particles[index] };
                        has_traded[index] = true;
                    }
                }
            }
        }
    }
}
