//! Removes the particles that are in a drain, or that pass through one.

use bevy::{ecs::entity::Entity, math::DVec2};
use fearless_simd::Level;

use super::{Fluids, Region, grid};
use crate::geometry::{Aabb, cast_ray, math::max};

pub(crate) struct Drain {
    pub entity: Entity,
    region: Region,
    /// In this step.
    pub removed: usize,
}

/// A particle that may enter a piece of a drain in this tick.
pub(super) struct Approach {
    drain: usize,
    piece: usize,
    particle: usize,
    from: DVec2,
}

impl Fluids {
    /// Empties `region`, and has it drain until [`Self::close_drains`].
    pub(in crate::engine) fn open_drain(&mut self, entity: Entity, region: Region, level: Level) {
        let removed: usize = self.remove_in(&region, level);
        self.drains.push(Drain { entity, region, removed });
    }

    pub fn close_drains(&mut self) -> Vec<Drain> {
        core::mem::take(&mut *self.drains)
    }

    /// Comes before the particles move, while they are sorted.
    pub(super) fn find_approaches(&self, seconds: f32) -> Vec<Approach> {
        let mut found: Vec<Approach> = Vec::new();
        if self.drains.is_empty() {
            return found;
        }
        let top_speed: f32 = self.awake.iter().map(|it| it.velocity.length_squared()).fold(0.0, max).sqrt();
        for (drain, Drain { region, .. }) in self.drains.iter().enumerate() {
            for (piece, (shape, center, axis)) in region.pieces.iter().enumerate() {
                let near: Aabb = shape.bounds(*axis).shifted(*center).grown(top_speed * seconds + self.scale.size);
                let approach =
                    |particle: usize| Approach { drain, piece, particle, from: self.awake[particle].position };
                found.extend(grid::within(&self.awake, near, self.scale.range()).map(approach));
            }
        }
        found
    }

    /// Comes after they have moved. Those that have met a drain expire, and so go as the step ends.
    pub(super) fn drain(&mut self, approaches: Vec<Approach>) {
        for Approach { drain, piece, particle, from } in approaches {
            let Drain { region, removed, .. } = &mut self.drains[drain];
            let (shape, center, axis) = &region.pieces[piece];
            let particle = &mut self.awake[particle];
            let (way, length) = (particle.position - from).as_vec2().normalize_and_length();
            if particle.expires > self.clock
                && cast_ray((shape, *axis), (from - center.as_dvec2()).as_vec2(), way, 0.0)
                    .is_some_and(|(distance, _)| distance <= length)
                && region.holds(&self.specs[usize::from(particle.fluid.0)])
            {
                particle.expires = self.clock;
                *removed += 1;
            }
        }
    }
}
