//! Carries components into the engine, and its results back out.
//!
//! The systems are exclusive. They read any entity whole with no long list of queries, and they
//! leave the task pool free for the step's helpers.

mod announce;
mod arrivals;
mod binding;
mod by_hand;
mod changes;
mod colliders;
mod commands;
mod death;
#[cfg(feature = "inspector")]
mod encounter;
mod error;
mod fault;
mod forces;
mod frame;
mod frames;
mod hooks;
mod intake;
mod integrate;
mod ledger;
mod links;
mod mail;
mod mode;
mod motion;
mod overrun;
mod pairs;
#[cfg(feature = "overlays")]
mod probe;
mod reading;
#[cfg(feature = "ggrs")]
mod replay;
mod saved;
mod settings;
mod shapes;
#[cfg(feature = "inspector")]
mod shelf;
mod sides;
mod simulation;
mod smoothing;
mod snapshot;
mod spatial;
mod spreading;
mod stopwatch;
mod sync;
mod tables;
mod ticks;
mod tiles;
#[cfg(feature = "inspector")]
mod tracks;
mod traits;
#[cfg(feature = "presets")]
mod vetting;
mod weighing;
mod writeback;

use bevy::{
    ecs::query::{IterQueryData, QueryItem},
    prelude::*,
};

pub use by_hand::{VerletStep, VerletWorld};
use changes::Changes;
pub use commands::{PhysicsRemoved, VerletCommands};
pub(crate) use death::despawn_flagged;
#[cfg(feature = "inspector")]
pub(crate) use encounter::{encounter, supports_of};
pub use error::VerletError;
pub(crate) use fault::describe;
pub(crate) use frames::follow_frames;
pub use hooks::{AddContactHook, HookedContact, HookedContacts};
pub(crate) use integrate::integrate;
pub use links::LinkQuery;
pub(crate) use links::OMITTED_END;
#[cfg(feature = "ggrs")]
pub(crate) use mode::Grave;
pub use motion::MotionQuery;
pub use pairs::{Pair, Pairs};
#[cfg(feature = "overlays")]
pub(crate) use probe::Probe;
#[cfg(feature = "ggrs")]
pub(crate) use replay::{begin_frame, end_frame, join_netcode, start_afresh};
#[cfg(feature = "inspector")]
pub(crate) use shelf::{close_shelf, is_netcode_in_charge, open_shelf, unshelve};
use simulation::Simulation;
pub(crate) use smoothing::{Smoothing, draw_between_steps, restore_true_poses};
pub use snapshot::{AddToSnapshots, VerletSnapshot};
#[cfg(feature = "presets")]
pub(crate) use snapshot::{BeforeCapture, is_reborn};
#[cfg(feature = "inspector")]
pub(crate) use snapshot::{Prop, Spared, is_in_snapshots};
pub use spatial::{BodyWithin, Hit, QueryShape, SpatialFilter, SpatialQuery};
#[cfg(feature = "inspector")]
pub(crate) use stopwatch::Laps;
pub(crate) use stopwatch::Stopwatch;
use stopwatch::{Lap, Phase};
#[cfg(feature = "inspector")]
pub(crate) use tracks::{Sighting, Weighed, sight, step_seconds, total_energies};
#[cfg(feature = "inspector")]
pub(crate) use vetting::local_point;
#[cfg(feature = "presets")]
pub(crate) use vetting::{flaw_in, flaw_in_settings, position_of, proving_ground};
pub(crate) use writeback::write_back;

use crate::components::VerletStats;

pub(crate) fn install(world: &mut World) {
    world.init_resource::<Simulation>();
    world.init_resource::<VerletStats>();
    world.init_resource::<HookedContacts>();
    world.init_resource::<mode::Mode>();
    snapshot::outlast_ticks(world);
    links::check_ends_in_files(&mut world.resource::<AppTypeRegistry>().write());
    changes::watch(world);
}

pub(crate) fn prepare(world: &mut World, mut flagged: Local<death::Flagged>) {
    let lap = Lap::start(world, Phase::Prepare);
    overrun::begin_step(world);
    links::report_unknown_ends(world);
    let mut changes = Changes::take(world);
    with_simulation(world, |world, simulation| {
        changes.touched.extend(settings::take(world, simulation));
        settings::begin_step(world, simulation);
        // Nothing announces that a bad value has been mended, so those entities are read each time.
        changes.touched.extend(simulation.faults.keys());
        changes.apply(world, simulation);
        flagged.release(world, simulation);
        links::sync(world, simulation);
    });
    lap.finish(world);
}

pub(crate) fn collide(world: &mut World) {
    let lap = Lap::start(world, Phase::Collide);
    let simulation = world.resource_mut::<Simulation>().into_inner();
    if let Some(step) = simulation.step {
        let threads = simulation.engine.threads(&step);
        if let Some(member) = simulation.crew.assemble(threads, |team| simulation.engine.collide(&step, team)) {
            fault::report_crowd(world, Entity::from_bits(member.collider));
        }
        hooks::answer_questions(world, &step);
    }
    lap.finish(world);
}

pub(crate) fn solve(world: &mut World, mut flagged: Local<death::Flagged>, watched: &mut forces::Watched) {
    let lap = Lap::start(world, Phase::Solve);
    with_simulation(world, |world, simulation| {
        flagged.release(world, simulation);
        forces::watch_contacts(world, simulation, watched);
        if let Some(step) = simulation.step {
            let threads = simulation.engine.threads(&step);
            simulation.crew.assemble(threads, |team| simulation.engine.solve(&step, team));
        }
    });
    lap.finish(world);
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
    // A queued command would run as soon as `work` changed an entity, and would find it gone too.
    world.flush();
    world.resource_scope(|world, mut simulation: Mut<Simulation>| work(world, &mut simulation))
}
