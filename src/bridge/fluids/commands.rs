//! Pours, removes and blasts fluid, once.

use bevy::prelude::*;

use super::query::region_of;
use crate::{
    bridge::{
        by_hand::VerletWorld,
        query::QueryShape,
        read::{sync_distance_links, sync_fluids},
        store::{FluidRecords, Store, publish_fluids, report_too_many, with_store},
    },
    components::{Fluid, Layers, Sealed},
    engine::Region,
    validation::describe,
};

/// Adds fluid and takes it away, on `Commands` and `World`. A pose is a `Vec2` or an `Isometry2d`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn splash_and_mop(mut commands: Commands, water: Single<Entity, With<Fluid>>) {
///     commands.pour_fluid(*water, Circle::new(30.0), Vec2::new(0.0, 200.0));
///     commands.remove_fluid(Rectangle::new(100.0, 20.0), Vec2::new(300.0, -190.0));
/// }
/// # bevy::ecs::system::assert_is_system(splash_and_mop);
/// ```
pub trait FluidCommands: Sealed {
    /// Fills what is free of `shape` with the [`Fluid`] of the entity `fluid`.
    fn pour_fluid(&mut self, fluid: Entity, shape: impl Into<QueryShape>, pose: impl Into<Isometry2d>);

    /// Removes the particles of all fluids whose centres are in `shape`.
    fn remove_fluid(&mut self, shape: impl Into<QueryShape>, pose: impl Into<Isometry2d>);
}

impl FluidCommands for World {
    fn pour_fluid(&mut self, fluid: Entity, shape: impl Into<QueryShape>, pose: impl Into<Isometry2d>) {
        edit(self, "pour_fluid", shape.into(), pose.into(), |world, store, region| {
            match world.resource::<FluidRecords>().id_of(fluid).map(|id| store.engine.fill_with_fluid(id, region)) {
                Some(Err(excess)) => report_too_many(world, fluid, excess, "Nothing is poured."),
                None if world.get_entity(fluid).is_ok_and(|it| !it.contains::<Fluid>()) => {
                    warn!("{}: it has no Fluid, so pour_fluid has nothing to pour.", describe(world, fluid));
                }
                _ => {}
            }
        });
    }

    fn remove_fluid(&mut self, shape: impl Into<QueryShape>, pose: impl Into<Isometry2d>) {
        edit(self, "remove_fluid", shape.into(), pose.into(), |_, store, region| {
            store.engine.remove_fluid_in(region);
        });
    }
}

impl Sealed for Commands<'_, '_> {}

impl FluidCommands for Commands<'_, '_> {
    fn pour_fluid(&mut self, fluid: Entity, shape: impl Into<QueryShape>, pose: impl Into<Isometry2d>) {
        let (shape, pose): (QueryShape, Isometry2d) = (shape.into(), pose.into());
        self.queue(move |world: &mut World| world.pour_fluid(fluid, shape, pose));
    }

    fn remove_fluid(&mut self, shape: impl Into<QueryShape>, pose: impl Into<Isometry2d>) {
        let (shape, pose): (QueryShape, Isometry2d) = (shape.into(), pose.into());
        self.queue(move |world: &mut World| world.remove_fluid(shape, pose));
    }
}

fn edit(
    world: &mut World,
    name: &str,
    shape: QueryShape,
    pose: Isometry2d,
    work: impl FnOnce(&World, &mut Store, &Region),
) {
    let region: Region = match region_of(shape, pose) {
        Ok(_) if !world.contains_resource::<Store>() => {
            return warn!("{name} has no physics to act in. Add VerletPlugin.");
        }
        Ok(region) => region,
        Err(fault) => return warn!("{name}: {fault}. It does nothing."),
    };
    // Walls and links that have just been spawned count too. Early in a step this fails, and the step has taken in all
    // that it can.
    let is_synced: bool = world.sync_physics().is_ok();
    with_store(world, |world, store| {
        if is_synced {
            sync_distance_links(world, store);
        }
        sync_fluids(world, store);
        let before: usize = store.engine.fluids.count();
        work(world, store, &region);
        if store.engine.fluids.count() != before {
            publish_fluids(world, store);
        }
    });
}

/// Adds velocity to the particles on `layers` within `radius` of `center`. `kicks_of` is given the position and the density
/// in kg/unit² of each, and returns what to add to each.
pub(crate) fn blast_fluids(
    world: &mut World,
    (center, radius, layers): (Vec2, f32, Layers),
    kicks_of: impl FnOnce(&mut World, Vec<(Vec2, f32)>) -> Vec<Vec2>,
) {
    let Ok(region) = region_of(Circle::new(radius).into(), center.into()) else { return };
    let Some(store) = world.get_resource_mut::<Store>().filter(|it| it.engine.fluids.count() > 0) else { return };
    let engine = &mut store.into_inner().engine;
    let mut reached: Vec<usize> = engine.wake_fluid_in(&region);
    let fluids = &engine.fluids;
    let spec_of = |index: usize| fluids.spec(fluids.awake()[index].fluid);
    reached.retain(|&index| spec_of(index).filter.layers & layers.0 != 0);
    let places =
        reached.iter().map(|&index| (fluids.awake()[index].position.as_vec2(), spec_of(index).density)).collect();
    let kicks: Vec<Vec2> = kicks_of(world, places);
    let mut store: Mut<Store> = world.resource_mut();
    for (index, kick) in reached.into_iter().zip(kicks) {
        store.engine.fluids.kick(index, kick);
    }
}
