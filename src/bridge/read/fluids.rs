//! Brings the engine's fluids into line with their components.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{frames::frame_of, properties::layer_filter};
use crate::{
    bridge::{
        schedule::{ActiveSettings, mended, waits_for_ground},
        store::{FluidRecord, FluidRecords, Store, entities_with, publish_fluids, report_too_many},
    },
    components::{Fluid, FluidEmitter, FluidParticles, Gravity, IgnoreCollisions, Link, VerletSettings},
    engine::{FluidId, FluidSpec, MAX_PARTICLES, Region, Scale},
    geometry::Aabb,
    validation::{Fault, Requirement, check_all, describe, finite, finite_vector, positive},
};

/// In metres, unless the settings have another.
const PARTICLE_SIZE: f32 = 0.1;

/// No fluid may be over this many times as dense as another, since the time of a step grows with the root of it.
const MAX_DENSITY_RATIO: f32 = 100.0;

const MAX_FLUIDS: usize = 60_000;

pub(crate) fn sync_fluids(world: &mut World, store: &mut Store) {
    let entities: Vec<Entity> = entities_with::<Fluid>(world);
    let Some(records) = world.get_resource_mut::<FluidRecords>() else { return };
    if entities.is_empty() && records.slots.is_empty() && records.faults.is_empty() {
        return;
    }
    let mut records: FluidRecords = core::mem::take(records.into_inner());
    // A pause can come before the first step, which is the first to read the settings.
    let VerletSettings { gravity, units_per_meter, particle_size, bounds, .. } =
        world.get_resource().map_or_else(|| ActiveSettings::of(world).clone(), |it| mended(it).0);
    let scale = Scale::new(particle_size.unwrap_or(PARTICLE_SIZE * units_per_meter), gravity.length(), units_per_meter);
    store.engine.fluids.configure(scale, gravity, bounds.map(|it| Aabb { min: it.min, max: it.max }));

    let mut ids: EntityHashMap<usize> =
        records.slots.iter().enumerate().filter_map(|(slot, it)| Some((it.as_ref()?.entity, slot))).collect();
    let mut faults: Vec<(Entity, Fault)> = Vec::new();
    let mut sound: Vec<(Option<usize>, FluidSpec)> = Vec::new();
    let mut older = Older { fluids: 0, particles: 0, densities: [f32::MAX, 0.0] };
    for entity in entities {
        let known: Option<&FluidRecord> = ids.get(&entity).and_then(|&slot| records.slots[slot].as_ref());
        match read(world.entity(entity), known, units_per_meter)
            .and_then(|spec| older.admit(world.entity(entity)).map(|()| spec))
        {
            Ok(spec) => sound.push((ids.remove(&entity), spec)),
            Err(fault) => faults.push((entity, fault)),
        }
    }
    for (entity, fault) in &faults {
        if !records.faults.iter().any(|(known, old)| known == entity && old.has_same_cause(fault)) {
            warn!(
                "{}: {fault}. Its fluid is left out of the physics until {}.",
                describe(world, *entity),
                fault.cure()
            );
        }
    }
    records.faults = faults;

    let mut gone: Vec<usize> = ids.values().copied().collect();
    gone.sort_unstable();
    let mut has_changed: bool = !gone.is_empty();
    for slot in gone {
        store.engine.fluids.remove_fluid(FluidId(slot as u16));
        records.slots[slot] = None;
    }
    let mut vacant: usize = 0;
    for (slot, spec) in sound {
        let entity: Entity = spec.entity;
        let slot: usize = slot.unwrap_or_else(|| {
            vacant += records.slots[vacant..].iter().take_while(|it| it.is_some()).count();
            records.slots.extend((vacant == records.slots.len()).then_some(None));
            vacant
        });
        let fresh = || FluidRecord { entity, published: default(), has_mortal_sleepers: false, rows: 0.0 };
        store.engine.fluids.set_spec(FluidId(slot as u16), spec);
        has_changed |=
            take_particles(world, store, FluidId(slot as u16), records.slots[slot].get_or_insert_with(fresh));
    }
    // An edited list has no sleepers in the engine, whatever it says.
    records.sleep_epoch.take_if(|_| has_changed);
    while records.slots.pop_if(|slot| slot.is_none()).is_some() {}
    *world.resource_mut() = records;
    if has_changed {
        publish_fluids(world, store);
    }
    note_origins(world);
}

/// Tells the `FluidParticles` that the engine has where their entities are.
pub(crate) fn note_origins(world: &mut World) {
    let moved = |record: &FluidRecord| {
        let particles: &FluidParticles = world.get(record.entity)?;
        let origin: Vec2 = frame_of(world, record.entity)?.position;
        (particles.origin != Some(origin) && particles.list.is_shared_with(&record.published))
            .then_some((record.entity, origin))
    };
    let moved: Vec<(Entity, Vec2)> =
        world.resource::<FluidRecords>().slots.iter().flatten().filter_map(moved).collect();
    for (entity, origin) in moved {
        if let Some(mut particles) = world.get_mut::<FluidParticles>(entity) {
            particles.origin = Some(origin);
        }
    }
}

/// What the fluids that have been taken in so far come to.
struct Older {
    fluids: usize,
    particles: usize,
    /// The least and the most.
    densities: [f32; 2],
}

impl Older {
    fn admit(&mut self, entity: EntityRef) -> Result<(), Fault> {
        let density: f32 = entity.get().map_or(0.0, |fluid: &Fluid| fluid.density);
        let particles: usize = self.particles + entity.get().map_or(0, FluidParticles::len);
        let densities: [f32; 2] = [self.densities[0].min(density), self.densities[1].max(density)];
        if densities[1] > MAX_DENSITY_RATIO * densities[0] {
            Err(Fault::new("Fluid density", density, "within 100 times that of every other Fluid"))
        } else if self.fluids >= MAX_FLUIDS {
            Err(Fault::new("the number of Fluid entities", 1.0 + self.fluids as f32, "at most 60000"))
        } else if particles > MAX_PARTICLES {
            Err(Fault::new("the number of particles in all", particles as f32, "at most 1000000"))
        } else {
            *self = Self { fluids: self.fluids + 1, particles, densities };
            Ok(())
        }
    }
}

fn read(entity: EntityRef, known: Option<&FluidRecord>, units_per_meter: f32) -> Result<FluidSpec, Fault> {
    check_fluid(entity)?;
    let Fluid { density, viscosity, surface_tension, .. } = entity.get().copied().unwrap_or_default();
    let is_an_edit = |it: &&FluidParticles| !known.is_some_and(|known| known.published.is_shared_with(&it.list));
    for particle in entity.get::<FluidParticles>().filter(is_an_edit).into_iter().flat_map(FluidParticles::iter) {
        finite_vector("a particle's position", particle.position)?;
        finite_vector("a particle's velocity", particle.velocity)?;
        if particle.lifetime.is_nan() {
            return Err(Fault::new("a particle's lifetime", f32::NAN, "a number"));
        }
    }
    let (own_gravity, gravity_scale): (Vec2, f32) = match entity.get().copied().unwrap_or_default() {
        Gravity::Scaled(scale) => (Vec2::ZERO, finite("Gravity", scale)?),
        Gravity::Custom(gravity) => (finite_vector("Gravity", gravity)?, 0.0),
    };
    Ok(FluidSpec {
        entity: entity.id(),
        density: density / (units_per_meter * units_per_meter),
        viscosity,
        surface_tension,
        own_gravity,
        gravity_scale,
        filter: layer_filter(entity.get().copied().unwrap_or_default()),
        ignored: entity.get::<IgnoreCollisions>().map(|list| list.0.clone()).unwrap_or_default(),
    })
}

/// Checks the values of its `Fluid` and its emitter, if it has them.
pub(super) fn check_fluid(entity: EntityRef) -> Result<(), Fault> {
    if let Some(fluid) = entity.get::<Fluid>() {
        check_all([
            ("Fluid density", fluid.density, Requirement::Within(1e-3, 1e6)),
            ("Fluid viscosity", fluid.viscosity, Requirement::Within(0.0, 10.0)),
            ("Fluid surface_tension", fluid.surface_tension, Requirement::Within(0.0, 1.0)),
        ])?;
    }
    if let Some(emitter) = entity.get::<FluidEmitter>() {
        finite_vector("FluidEmitter velocity", emitter.velocity)?;
        positive("FluidEmitter width", emitter.width)?;
        emitter
            .lifetime
            .filter(|&it| it != f32::INFINITY)
            .map(|it| positive("FluidEmitter lifetime", it))
            .transpose()?;
    }
    Ok(())
}

/// Takes in an edit to the entity's particles, and fills its collider if that is due. Returns whether it did either.
fn take_particles(world: &mut World, store: &mut Store, id: FluidId, record: &mut FluidRecord) -> bool {
    let entity: Entity = record.entity;
    let Some(particles) = world.get::<FluidParticles>(entity) else { return false };
    let is_edited: bool = !record.published.is_shared_with(&particles.list);
    if is_edited {
        record.published = particles.list.clone();
        store.engine.fluids.remove_fluid(id);
        let moved = frame_of(world, entity).zip(particles.origin).map(|(frame, origin)| frame.position - origin);
        let moved: Vec2 = moved.filter(|it| it.is_finite()).unwrap_or_default();
        store.engine.fluids.add(id, particles.iter().map(|it| (it.position + moved, it.velocity, it.lifetime)));
    }
    // `sync_physics` reads no links, and a solid one is in the way too.
    let is_solid = |&link: &Entity| world.get(link).is_some_and(|link: &Link| link.thickness > 0.0);
    let is_due: bool = particles.fill && !waits_for_ground(world) && !store.links.touched.iter().any(is_solid);
    let region: Region = if is_due { store.region_of(entity) } else { default() };
    if region.pieces.is_empty() {
        return is_edited;
    }
    if let Err(excess) = store.engine.fill_with_fluid(id, &region) {
        report_too_many(world, entity, excess, "Its collider is not filled.");
    }
    if let Some(mut particles) = world.get_mut::<FluidParticles>(entity) {
        particles.fill = false;
    }
    true
}
