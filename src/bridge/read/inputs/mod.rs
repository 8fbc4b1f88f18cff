//! Takes in every body's inputs before a step.

mod body;
mod forces;
pub(crate) mod spreading;

use bevy::{ecs::change_detection::ContiguousMut, prelude::*};

use body::{FollowUp, InputReader, Inputs};
pub(crate) use spreading::{Backlogs, Params};

use super::{changes::Changes, links::sync_links, sync::sync, ticks::TickScan};
use crate::{
    bridge::{
        schedule::{ActiveSettings, StepClock, StepProgress, current_step, is_paused},
        store::{SharedBodies, Store, follow_anchors, for_listed_or_all, share_tables, with_store},
    },
    components::{Drag, *},
    engine::{Step, Workers},
    validation::describe,
};

type Fetched<'a> = (
    Entity,
    (&'a Tracked, &'a Transform),
    (&'a mut PriorPosition, Option<&'a mut PriorRotation>, Option<&'a mut Forces>),
    (Option<&'a Gravity>, Option<&'a Acceleration>, Option<&'a Drag>, Option<&'a AngularDrag>),
);

/// The same for some rows of a table.
type Run<'a> = (
    &'a [Tracked],
    &'a [Transform],
    (&'a mut [PriorPosition], Option<&'a mut [PriorRotation]>, Option<&'a mut [Forces]>),
    (Option<&'a [Gravity]>, Option<&'a [Acceleration]>, Option<&'a [Drag]>, Option<&'a [AngularDrag]>),
);

#[inline(always)]
fn inputs_at<'a>((tracked, transforms, own, pulls): &'a mut Run, row: usize) -> Inputs<'a> {
    Inputs {
        tracked: &tracked[row],
        transform: &transforms[row],
        prior: &mut own.0[row],
        rotation: own.1.as_mut().map(|column| &mut column[row]),
        forces: own.2.as_mut().map(|column| &mut column[row]),
        gravity: pulls.0.map(|column| &column[row]),
        acceleration: pulls.1.map(|column| &column[row]),
        drag: pulls.2.map(|column| &column[row]),
        angular_drag: pulls.3.map(|column| &column[row]),
    }
}

/// How to find the sleepers whose inputs have changed. No snapshot has it.
#[derive(Resource, Default)]
pub(crate) struct SleeperInputs {
    /// Whether change ticks are enough to tell.
    pub are_read: bool,
    /// Those that were given a force in the last step. No tick tells when that stops.
    forced: Vec<Entity>,
}

/// Finds the bodies whose inputs must be taken.
pub(crate) struct InputQueries {
    query: QueryState<Fetched<'static>>,
    scan: TickScan,
}

impl FromWorld for InputQueries {
    fn from_world(world: &mut World) -> Self {
        let mut scan = TickScan::new(vec![world.register_component::<PriorPosition>()], Vec::new());
        scan.watch::<Tracked>(world);
        scan.watch::<Transform>(world);
        for_each_component!(inputs, C => scan.watch::<C>(world));
        Self { query: world.query(), scan }
    }
}

impl InputQueries {
    /// Those that are awake or have changed, if that is quicker than going through all.
    fn shortlist(&mut self, world: &World, store: &Store) -> Option<Vec<Entity>> {
        let sleepers: &SleeperInputs = world.resource();
        let mut entities = store.few_recently_awake().filter(|_| sleepers.are_read)?;
        self.scan.collect(world, world.last_change_tick(), &mut entities);
        entities.extend(&sleepers.forced);
        entities.sort_unstable();
        entities.dedup();
        Some(entities)
    }

    fn take(
        &mut self,
        world: &mut World,
        store: &mut Store,
        listed: Option<Vec<Entity>>,
        reader: InputReader,
    ) -> Vec<FollowUp> {
        store.lend_bodies(listed.as_deref(), current_step(world), |shared_bodies, workers| {
            let shared = listed.is_none().then(|| self.take_by_table(world, shared_bodies, &reader, workers)).flatten();
            shared.unwrap_or_else(|| self.take_singly(world, shared_bodies, listed.as_deref(), &reader))
        })
    }

    /// `None` if there are no tables to go through, as when an app's own disabling component is sparse.
    fn take_by_table(
        &mut self,
        world: &mut World,
        shared_bodies: &mut SharedBodies,
        reader: &InputReader,
        workers: &Workers,
    ) -> Option<Vec<FollowUp>> {
        fn unnoticed<T>(column: ContiguousMut<'_, T>) -> &mut [T] {
            ContiguousMut::bypass_change_detection_split(column).0
        }
        let tables =
            self.query.contiguous_iter_mut(world).ok()?.map(|(entities, (tracked, transforms), own, pulls)| {
                let own = (unnoticed(own.0), own.1.map(unnoticed), own.2.map(unnoticed));
                (entities, (tracked, transforms, own, pulls))
            });
        Some(share_tables(workers, tables.collect(), |entities, mut run, follow_ups| {
            let reader = *reader;
            for (row, &entity) in entities.iter().enumerate() {
                // SAFETY: An entity is in one row of one table, and this is the only pass over these slots.
                #[expect(unsafe_code)]
                let Some(mut access) = (unsafe { shared_bodies.lend_row(entity, run.0, row) }) else { continue };
                // Put together afresh for the slow way, the inputs stay in registers for the quick one.
                if !reader.carry_on(&mut access, &inputs_at(&mut run, row)) {
                    reader.take(access, inputs_at(&mut run, row), follow_ups);
                }
            }
        }))
    }

    fn take_singly(
        &mut self,
        world: &mut World,
        shared_bodies: &mut SharedBodies,
        listed: Option<&[Entity]>,
        reader: &InputReader,
    ) -> Vec<FollowUp> {
        let mut follow_ups = Vec::new();
        for_listed_or_all(world, &mut self.query, listed, |(entity, (tracked, transform), mut own, pulls)| {
            let Some(mut access) = shared_bodies.lend(entity, tracked) else { return };
            let (gravity, acceleration, drag, angular_drag) = pulls;
            let prior = own.0.bypass_change_detection();
            let rotation = own.1.as_mut().map(Mut::bypass_change_detection);
            let forces = own.2.as_mut().map(Mut::bypass_change_detection);
            let inputs =
                Inputs { tracked, transform, prior, rotation, forces, gravity, acceleration, drag, angular_drag };
            // The two ways can differ in the sign of a zero.
            if !reader.carry_on(&mut access, &inputs) {
                reader.take(access, inputs, &mut follow_ups);
            }
        });
        follow_ups
    }
}

/// Takes in the edits of a pause as teleports. Each system that does so has one of its own.
#[derive(FromWorld)]
pub(crate) struct PausedEdits {
    bodies: InputQueries,
    /// Whether it ran the last time too, so that change ticks show all that it has not seen.
    is_up_to_date: bool,
}

impl PausedEdits {
    /// For a system that does not call it every time that it runs.
    pub fn absorb_all(&mut self, world: &mut World) {
        self.is_up_to_date = false;
        self.absorb(world);
    }

    pub fn absorb(&mut self, world: &mut World) {
        let was_paused: bool = world.resource::<StepClock>().was_paused;
        let is_up_to_date: bool = core::mem::replace(&mut self.is_up_to_date, was_paused);
        if !was_paused {
            return;
        }
        let changes = Changes::take(world);
        with_store(world, |world, store| {
            changes.apply(world, store);
            let are_read: bool = world.resource::<SleeperInputs>().are_read;
            world.resource_mut::<SleeperInputs>().are_read &= is_up_to_date;
            take_inputs(world, store, &mut self.bodies, None);
            world.resource_mut::<SleeperInputs>().are_read = are_read;
            sync_links(world, store);
            #[cfg(feature = "fluids")]
            super::sync_fluids(world, store);
        });
    }
}

/// With no `step`, edits are teleports.
pub(crate) fn take_inputs(world: &mut World, store: &mut Store, bodies: &mut InputQueries, step: Option<Step>) {
    let &VerletSettings { gravity, teleport_distance, .. } = ActiveSettings::of(world);
    let serial: u64 = world.resource::<StepProgress>().serial;
    let was_paused: bool = world.resource::<StepClock>().was_paused;
    let reader = InputReader { step, gravity, teleport_distance, was_paused, serial, trusting: false };
    let steering = if was_paused { spreading::set_aside(world, store, step.is_some()) } else { Vec::new() };
    let shortlist = bodies.shortlist(world, store);
    world.resource_mut::<SleeperInputs>().forced.clear();
    let follow_ups = bodies.take(world, store, shortlist, reader);
    let suspects = do_follow_ups(world, store, follow_ups);
    if !suspects.is_empty() {
        sync(world, store, suspects.clone());
        let follow_ups = bodies.take(world, store, Some(suspects), InputReader { trusting: true, ..reader });
        do_follow_ups(world, store, follow_ups);
    }
    spreading::put_back(world, steering);
    follow_anchors(world, store);
    store.engine.refresh_index();
    world.resource_mut::<StepClock>().was_paused = is_paused(world);
}

/// Returns the entities that must be read again.
fn do_follow_ups(world: &mut World, store: &mut Store, follow_ups: Vec<FollowUp>) -> Vec<Entity> {
    let mut suspects = Vec::new();
    for follow_up in follow_ups {
        match follow_up {
            FollowUp::Read(entity) => suspects.push(entity),
            FollowUp::Index(id) => store.engine.index_body(id),
            FollowUp::Wake(id) => store.engine.wake(id),
            FollowUp::Watch(entity) => world.resource_mut::<SleeperInputs>().forced.push(entity),
            FollowUp::WarnOfRunaway(entity) => warn!(
                "{}: edits to its Transform keep taking it to max_speed, since every edit adds velocity. To walk a \
                 body by its Transform, make it Driven; or set its velocity on PriorPosition.",
                describe(world, entity)
            ),
            FollowUp::WarnOfBadPush(entity, fault) => warn!("{}: {fault}. It is dropped.", describe(world, entity)),
        }
    }
    suspects
}
