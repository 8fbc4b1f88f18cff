//! Finds, changes and removes particles between steps.

use bevy::math::Vec2;
use fearless_simd::Level;

use super::{
    Fluids, Scale, grid,
    particle::{FluidId, FluidSpec, Particle},
    pools::Pool,
};
use crate::{
    engine::collider::{ColliderSpec, Placed},
    geometry::{
        Aabb, Shape,
        math::{limit_length, unrotate},
    },
};

/// Convex pieces in the world, each with its centre and its x axis.
#[derive(Default)]
pub(crate) struct Region {
    pub pieces: Vec<(Shape, Vec2, Vec2)>,
    /// If they are a collider's, it holds only the fluids that meet this.
    pub host: Option<ColliderSpec>,
}

impl Region {
    pub fn add(&mut self, placed: &Placed) {
        self.host.get_or_insert_with(|| placed.spec.clone());
        self.pieces.push((placed.shape.clone(), placed.center, placed.axis));
    }

    pub(super) fn holds(&self, fluid: &FluidSpec) -> bool {
        self.host.as_ref().is_none_or(|host| fluid.meets(host))
    }

    pub fn bounds(&self) -> Aabb {
        self.pieces
            .iter()
            .map(|(shape, center, axis)| shape.bounds(*axis).shifted(*center))
            .fold(Aabb::EMPTY, Aabb::union)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FieldKind {
    Acceleration,
    /// On each square metre of the fluid.
    Force,
    Gravity,
}

pub(crate) struct FluidField<'a> {
    pub region: Region,
    pub kind: FieldKind,
    pub strength_at: &'a dyn Fn(Vec2) -> Vec2,
}

impl Fluids {
    pub fn scale(&self) -> Scale {
        self.scale
    }

    pub fn clock(&self) -> f64 {
        self.clock
    }

    pub fn spec(&self, id: FluidId) -> &FluidSpec {
        &self.specs[usize::from(id.0)]
    }

    pub fn count(&self) -> usize {
        self.awake.len() + self.pools.particle_count
    }

    pub fn awake(&self) -> &[Particle] {
        &self.awake
    }

    pub fn sleeping(&self) -> impl Iterator<Item = &Particle> {
        self.pools.iter().flat_map(|(_, pool)| &pool.particles)
    }

    /// It changes whenever [`Self::sleeping`] does.
    pub fn sleep_epoch(&self) -> u64 {
        self.pools.epoch
    }

    pub fn configure(&mut self, scale: Scale, gravity: Vec2, bounds: Option<Aabb>) {
        if (scale, gravity, bounds) != (self.scale, self.gravity, self.bounds) {
            self.wake_all();
            if scale.size != self.scale.size {
                self.sorted = 0;
                for particle in &mut self.awake {
                    (particle.is_new, particle.slack, particle.row) = (true, 0.0, 0);
                }
            }
            (self.scale, self.gravity, self.bounds) = (scale, gravity, bounds);
        }
    }

    /// `id` is one that is in use, or the next.
    pub fn set_spec(&mut self, id: FluidId, spec: FluidSpec) {
        match self.specs.get_mut(usize::from(id.0)) {
            Some(known) if *known == spec => {}
            Some(known) => {
                *known = spec;
                self.wake_fluid(id);
            }
            None => self.specs.push(spec),
        }
    }

    fn wake_fluid(&mut self, id: FluidId) {
        let has_some = |pool: &Pool| pool.particles.iter().any(|particle| particle.fluid == id);
        self.wake(self.pools.iter().filter(|(_, pool)| has_some(pool)).map(|(slot, _)| slot).collect());
        self.stir();
    }

    pub fn remove_fluid(&mut self, id: FluidId) {
        self.wake_fluid(id);
        self.retain(|_, particle| particle.fluid != id);
    }

    /// The indices of those of `particles` that are in `region`, in order. The first `sorted` are in order.
    fn indices_in(&self, particles: &[Particle], sorted: usize, region: &Region) -> Vec<usize> {
        let mut found: Vec<usize> = Vec::new();
        for (shape, center, axis) in &region.pieces {
            let near = grid::within(&particles[..sorted], shape.bounds(*axis).shifted(*center), self.scale.range());
            found.extend(near.chain(sorted..particles.len()).filter(|&index| {
                let Particle { position, fluid, .. } = particles[index];
                shape.surface_near(unrotate(*axis, (position - center.as_dvec2()).as_vec2())).distance <= 0.0
                    && region.holds(self.spec(fluid))
            }));
        }
        if region.pieces.len() > 1 {
            found.sort_unstable();
            found.dedup();
        }
        found
    }

    /// Visits those whose centres are in `region`, awake or not.
    pub fn visit(&self, region: &Region, level: Level, mut visit: impl FnMut(&Particle)) {
        let pools = self.pools.near(region.bounds(), level).map(|(_, pool)| (&pool.particles, pool.particles.len()));
        for (particles, sorted) in [(&self.awake, self.sorted)].into_iter().chain(pools) {
            for index in self.indices_in(particles, sorted, region) {
                visit(&particles[index]);
            }
        }
    }

    /// Wakes the particles in `region`, and returns their indices among the [awake](Self::awake).
    pub fn wake_in(&mut self, region: &Region, level: Level) -> Vec<usize> {
        let has_some = |pool: &Pool| !self.indices_in(&pool.particles, pool.particles.len(), region).is_empty();
        self.wake(
            self.pools.near(region.bounds(), level).filter(|(_, pool)| has_some(pool)).map(|(slot, _)| slot).collect(),
        );
        self.indices_in(&self.awake, self.sorted, region)
    }

    /// Returns how many it removed.
    pub fn remove_in(&mut self, region: &Region, level: Level) -> usize {
        let doomed: Vec<usize> = self.wake_in(region, level);
        let removed: usize = doomed.len();
        if !doomed.is_empty() {
            self.disturb(|| region.bounds());
            let mut doomed = doomed.into_iter().peekable();
            self.retain(|index, _| doomed.next_if_eq(&index).is_none());
        }
        removed
    }

    /// No blast is faster than sound, or particles would pass through each other.
    pub fn kick(&mut self, index: usize, change: Vec2) {
        if let Some(particle) = self.awake.get_mut(index).filter(|_| change.is_finite()) {
            particle.velocity += limit_length(change, self.scale.sound_speed);
            particle.still_seconds = 0.0;
        }
    }

    /// Has gravity and `fields` act on the awake particles in the next step.
    pub fn accelerate(&mut self, fields: &[FluidField], square_meter: f32) {
        // For each particle, the gravity of fields if it is in any, and the rest that they do.
        let mut sums: Vec<(Option<Vec2>, Vec2)> =
            vec![(None, Vec2::ZERO); if fields.is_empty() { 0 } else { self.awake.len() }];
        for field in fields {
            for index in self.indices_in(&self.awake, self.sorted, &field.region) {
                let (gravity, rest) = &mut sums[index];
                let Particle { position, fluid, .. } = self.awake[index];
                let strength: Vec2 = (field.strength_at)(position.as_vec2());
                match field.kind {
                    FieldKind::Acceleration => *rest += strength,
                    FieldKind::Force => *rest += strength / (self.spec(fluid).density * square_meter),
                    FieldKind::Gravity => *gravity.get_or_insert_default() += strength,
                }
            }
        }
        for (index, particle) in self.awake.iter_mut().enumerate() {
            let (gravity, rest) = sums.get(index).copied().unwrap_or_default();
            let spec: &FluidSpec = &self.specs[usize::from(particle.fluid.0)];
            particle.acceleration = spec.gravity_in(gravity.unwrap_or(self.gravity)) + rest;
        }
    }
}
