//! The `FluidQuery` system parameter.

use core::sync::atomic::{AtomicBool, Ordering};

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    bridge::{
        query::QueryShape,
        store::{Store, as_seen},
    },
    components::FluidParticle,
    engine::{FluidSpec, Region},
    validation::Fault,
};

/// How much fluid is somewhere.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FluidAmount {
    /// How many have their centres there.
    pub particles: usize,
    /// What those fill, in units².
    pub area: f32,
    /// In kg.
    pub mass: f32,
}

/// Counts and reads the particles of [`Fluid`](crate::Fluid)s by where they are. It sees what a
/// [`SpatialQuery`](crate::SpatialQuery) would, and wakes nothing. A shape or a pose with a bad value finds nothing, and
/// each system is warned once.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # #[derive(Component)] struct Bathtub;
/// fn is_the_bath_ready(fluids: FluidQuery, tub: Single<Entity, With<Bathtub>>) -> bool {
///     fluids.amount_in_sensor(*tub).mass > 5.0
/// }
/// # bevy::ecs::system::assert_is_system(is_the_bath_ready);
/// ```
#[derive(SystemParam)]
pub struct FluidQuery<'w, 's> {
    store: Res<'w, Store>,
    was_warned: Local<'s, AtomicBool>,
}

pub(super) fn region_of(shape: QueryShape, pose: Isometry2d) -> Result<Region, Fault> {
    Ok(Region { pieces: shape.at(pose)?.into_iter().map(|it| (it.shape, it.center, it.axis)).collect(), host: None })
}

impl FluidQuery<'_, '_> {
    /// How many particles there are in all.
    pub fn count(&self) -> usize {
        self.store.engine.fluids.count()
    }

    /// The side of the square that each fills. It is 0 until there has been a fluid.
    pub fn particle_size(&self) -> f32 {
        self.store.engine.fluids.scale().size
    }

    /// Those in `shape` at `pose`, a `Vec2` or an `Isometry2d`, each with the entity of its fluid.
    pub fn particles_in(
        &self,
        shape: impl Into<QueryShape>,
        pose: impl Into<Isometry2d>,
    ) -> Vec<(Entity, FluidParticle)> {
        self.particles(&self.region(shape.into(), pose.into()))
    }

    /// Those in the collider of `sensor` that its layers meet.
    pub fn particles_in_sensor(&self, sensor: Entity) -> Vec<(Entity, FluidParticle)> {
        self.particles(&self.store.region_of(sensor))
    }

    /// Of all fluids in `shape` at `pose`.
    pub fn amount_in(&self, shape: impl Into<QueryShape>, pose: impl Into<Isometry2d>) -> FluidAmount {
        self.amount(&self.region(shape.into(), pose.into()))
    }

    /// Of all fluids in the collider of `sensor` that its layers meet.
    pub fn amount_in_sensor(&self, sensor: Entity) -> FluidAmount {
        self.amount(&self.store.region_of(sensor))
    }

    fn region(&self, shape: QueryShape, pose: Isometry2d) -> Region {
        region_of(shape, pose).unwrap_or_else(|fault| {
            if !self.was_warned.swap(true, Ordering::Relaxed) {
                warn!("FluidQuery: {fault}. The query finds nothing.");
            }
            Region::default()
        })
    }

    fn particles(&self, region: &Region) -> Vec<(Entity, FluidParticle)> {
        let engine = &self.store.engine;
        let mut found: Vec<(Entity, FluidParticle)> = Vec::new();
        engine.visit_fluid_in(region, |particle| {
            found.push((engine.fluids.spec(particle.fluid).entity, as_seen(particle, engine.fluids.clock())));
        });
        found
    }

    fn amount(&self, region: &Region) -> FluidAmount {
        let engine = &self.store.engine;
        let (mut particles, mut density): (usize, f64) = (0, 0.0);
        engine.visit_fluid_in(region, |particle| {
            let spec: &FluidSpec = engine.fluids.spec(particle.fluid);
            particles += 1;
            density += f64::from(spec.density);
        });
        let each: f32 = self.particle_size() * self.particle_size();
        FluidAmount { particles, area: particles as f32 * each, mass: density as f32 * each }
    }
}
