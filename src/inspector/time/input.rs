//! Records a game's input with each step, and feeds it back in a replay.

use core::any::Any;
use std::collections::BTreeMap;

use bevy::{
    ecs::{component::Mutable, query::QueryFilter, schedule::ScheduleLabel},
    prelude::*,
};

use super::{Timeline, clock};
use crate::{VerletSettings, VerletStep, VerletSystems, components::Sealed, plugin::stepping_schedules};

/// Adds `add_to_replays` and `add_resource_to_replays` to `App`. It needs the feature `inspector`.
///
/// The inspector's Replay gives these the values that they had the first time, at the start of each fixed tick and again
/// just before its step. So register what your fixed systems and the physics read. A system in `Update` still sees the real keys.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// #[derive(Component)]
/// struct Player;
///
/// App::new().add_to_replays::<CharacterInput, With<Player>>().add_resource_to_replays::<ButtonInput<KeyCode>>();
/// ```
pub trait AddToReplays: Sealed {
    /// Replays `C` on the entities that match `F`, which is `()` for all.
    fn add_to_replays<C: Component<Mutability = Mutable> + Clone, F: QueryFilter + 'static>(&mut self) -> &mut Self;

    /// Replays `R`. It has its real value again after each tick.
    fn add_resource_to_replays<R: Resource<Mutability = Mutable> + Clone>(&mut self) -> &mut Self;
}

impl AddToReplays for App {
    fn add_to_replays<C: Component<Mutability = Mutable> + Clone, F: QueryFilter + 'static>(&mut self) -> &mut Self {
        let track = Track {
            read: |world| {
                let all = |inputs: Query<(Entity, &C), F>| -> Vec<(Entity, C)> {
                    inputs.iter().map(|(entity, input)| (entity, input.clone())).collect()
                };
                Box::new(world.run_system_cached(all).unwrap_or_default())
            },
            write: |world, sample| {
                for (entity, input) in sample.downcast_ref::<Vec<(Entity, C)>>().into_iter().flatten() {
                    if let Some(mut now) = world.get_mut::<C>(world.resource::<Timeline>().current_id(*entity)) {
                        now.clone_from(input);
                    }
                }
            },
            is_given_back: false,
        };
        self.world_mut().get_resource_or_init::<Tape>().tracks.push(track);
        self
    }

    fn add_resource_to_replays<R: Resource<Mutability = Mutable> + Clone>(&mut self) -> &mut Self {
        let track = Track {
            read: |world| Box::new(world.get_resource::<R>().cloned()),
            write: |world, sample| {
                if let (Some(mut now), Some(Some(input))) =
                    (world.get_resource_mut::<R>(), sample.downcast_ref::<Option<R>>())
                {
                    now.clone_from(input);
                }
            },
            is_given_back: true,
        };
        self.world_mut().get_resource_or_init::<Tape>().tracks.push(track);
        self
    }
}

type Sample = Box<dyn Any + Send + Sync>;

struct Track {
    read: fn(&mut World) -> Sample,
    write: fn(&mut World, &Sample),
    /// Bevy keeps its keys up to date by their changes, so a replayed one would stay down.
    is_given_back: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Moment {
    TickStart,
    BeforeStep,
}

/// It is there only if the game has registered some input.
#[derive(Resource, Default)]
pub(super) struct Tape {
    tracks: Vec<Track>,
    /// One for each track, by the count of steps before them.
    samples: BTreeMap<(u64, Moment), Vec<Sample>>,
    is_playing: bool,
    /// The real values that are due back, by track.
    displaced: BTreeMap<usize, Sample>,
}

pub(super) fn install(app: &mut App) {
    let at = |moment: Moment| (move |world: &mut World| pass(world, moment)).run_if(resource_exists::<Tape>);
    app.add_systems(FixedFirst, at(Moment::TickStart).after(super::before_steps));
    for schedule in stepping_schedules(app.world()).into_iter().filter(|&it| it != VerletStep.intern()) {
        app.add_systems(schedule, at(Moment::BeforeStep).before(VerletSystems::Prepare));
    }
}

pub(in crate::inspector) fn is_playing(world: &World) -> bool {
    world.get_resource::<Tape>().is_some_and(|tape| tape.is_playing)
}

pub(in crate::inspector) fn set_playing(world: &mut World, is_playing: bool) {
    if let Some(mut tape) = world.get_resource_mut::<Tape>() {
        tape.is_playing = is_playing;
    }
}

fn pass(world: &mut World, moment: Moment) {
    if world.get_resource::<VerletSettings>().is_some_and(|settings| settings.paused) {
        return;
    }
    let now: (u64, Moment) = (clock::steps(world), moment);
    let oldest: Option<u64> = world.resource::<Timeline>().frames.front().map(|first| first.snapshot.stats().steps);
    world.resource_scope(|world, tape: Mut<Tape>| {
        let Tape { tracks, samples, is_playing, displaced } = tape.into_inner();
        *samples = samples.split_off(&(oldest.unwrap_or(u64::MAX), Moment::TickStart));
        let recorded: Option<&Vec<Sample>> = samples.get(&now).filter(|_| *is_playing);
        *is_playing = recorded.is_some();
        let Some(recorded) = recorded else {
            drop(samples.split_off(&now));
            samples.extend(oldest.map(|_| (now, tracks.iter().map(|track| (track.read)(world)).collect())));
            return;
        };
        for (index, (track, sample)) in tracks.iter().zip(recorded).enumerate() {
            if track.is_given_back {
                displaced.entry(index).or_insert_with(|| (track.read)(world));
            }
            (track.write)(world, sample);
        }
    });
}

pub(super) fn give_back(world: &mut World) {
    if world.get_resource::<Tape>().is_some_and(|tape| !tape.displaced.is_empty()) {
        for (index, sample) in core::mem::take(&mut world.resource_mut::<Tape>().displaced) {
            (world.resource::<Tape>().tracks[index].write)(world, &sample);
        }
    }
}
