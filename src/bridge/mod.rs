//! Carries components into the engine, and its results back out.
//!
//! The systems are exclusive. They read any entity whole with no long list of queries, and they
//! leave the task pool free for the step's helpers.

mod announce;
mod binding;
mod changes;
mod colliders;
mod commands;
mod death;
mod fault;
mod forces;
mod frame;
mod hooks;
mod intake;
mod integrate;
mod links;
mod pairs;
mod reading;
mod settings;
mod shapes;
mod sides;
mod simulation;
mod smoothing;
mod spatial;
mod sync;
mod tables;
mod ticks;
mod tiles;
mod traits;
mod weighing;
mod writeback;

use bevy::{
    ecs::query::{IterQueryData, QueryItem},
    prelude::*,
};

pub use commands::VerletCommands;
pub(crate) use death::despawn_flagged;
pub use hooks::{AddContactHook, HookedContact, HookedContacts};
pub(crate) use integrate::{absorb_paused_edits, integrate};
pub use links::LinkQuery;
pub use pairs::{Pair, Pairs};
pub(crate) use smoothing::{draw_between_steps, restore_true_poses};
pub use spatial::{Hit, QueryShape, SpatialFilter, SpatialQuery};
pub(crate) use writeback::write_back;

use crate::components::VerletStats;
use changes::Changes;
use simulation::Simulation;
use smoothing::Smoothing;

pub(crate) fn install(world: &mut World, fixed_rate: bool) {
    world.init_resource::<Simulation>();
    world.init_resource::<VerletStats>();
    world.init_resource::<HookedContacts>();
    world.insert_resource(Smoothing::new(fixed_rate));
    changes::watch(world);
}

pub(crate) fn prepare(world: &mut World, mut scan: Local<changes::Scan>, mut flagged: Local<death::Flagged>) {
    scan.run(world);
    let mut changes = Changes::take(world);
    with_simulation(world, |world, simulation| {
        let old_scale = simulation.settings.units_per_meter;
        settings::begin_step(world, simulation);
        if simulation.settings.units_per_meter != old_scale {
            changes.touched.extend(simulation.entities());
        }
        // Nothing announces that a bad value has been mended, so those entities are read each time.
        changes.touched.extend(simulation.faults.keys());
        changes.apply(world, simulation);
        flagged.release(world, simulation);
        links::sync(world, simulation);
    });
}

pub(crate) fn collide(world: &mut World) {
    let simulation = world.resource_mut::<Simulation>().into_inner();
    if let Some(step) = simulation.step {
        let threads = simulation.engine.threads(&step);
        simulation.crew.assemble(threads, |team| simulation.engine.collide(&step, team));
        hooks::answer_questions(world, &step);
    }
}

pub(crate) fn solve(world: &mut World, mut flagged: Local<death::Flagged>, watched: &mut forces::Watched) {
    with_simulation(world, |world, simulation| {
        flagged.release(world, simulation);
        forces::watch_contacts(world, simulation, watched);
        if let Some(step) = simulation.step {
            let threads = simulation.engine.threads(&step);
            simulation.crew.assemble(threads, |team| simulation.engine.solve(&step, team));
        }
    });
}

#[inline(always)]
fn for_listed_or_all<D: IterQueryData>(
    world: &mut World,
    query: &mut QueryState<D>,
    listed: Option<Vec<Entity>>,
    mut visit: impl FnMut(QueryItem<D>),
) {
    let Some(listed) = listed else { return query.iter_mut(world).for_each(visit) };
    let mut items = query.iter_many_mut(world, listed);
    while let Some(item) = items.fetch_next() {
        visit(item);
    }
}

/// `work` must not add or remove components, since observers would find the simulation gone.
fn with_simulation<T>(world: &mut World, work: impl FnOnce(&mut World, &mut Simulation) -> T) -> T {
    world.resource_scope(|world, mut simulation: Mut<Simulation>| work(world, &mut simulation))
}
