//! Keeps a copy of unsaved work, so that no restart, quit or crash loses it.

use std::{
    path::{Path, PathBuf},
    thread::JoinHandle,
};

use bevy::{prelude::*, window::ExitSystems};

use super::{format, members, prefab::Prefab, storage};
use crate::inspector::{
    Inspector,
    history::{History, Unsaved},
};

/// While edits go on, a draft is written once a second, and once in as many more as it has this many entities.
const ENTITIES_A_SECOND: f64 = 2000.0;

pub(super) const EXTENSION: &str = ".scn.ron";

#[derive(Resource, Default)]
pub(in crate::inspector) struct Drafts {
    /// Those that are no longer written to, by their numbers.
    pub kept: Vec<u32>,
    /// Whether to point out that an earlier run left some.
    pub are_news: bool,
    /// Why the last one could not be written.
    pub failure: Option<String>,
    /// The one that follows the open scene.
    current: Option<u32>,
    /// The history's counts, as of the last one written.
    revision: u64,
    scene: u64,
    /// In real seconds.
    next_at: f64,
    writer: Option<JoinHandle<Result<(), String>>>,
}

pub(in crate::inspector) fn install(app: &mut App) {
    let is_due = |drafts: Res<Drafts>, history: Res<History>, time: Res<Time<Real>>| {
        let is_behind: bool = drafts.revision != history.revision && time.elapsed_secs_f64() >= drafts.next_at;
        drafts.writer.as_ref().map_or(is_behind || drafts.scene != history.scene, JoinHandle::is_finished)
    };
    let tend = |world: &mut World| {
        wait_for_the_writer(world);
        set_aside_if_stale(world);
        if world.resource::<Time<Real>>().elapsed_secs_f64() >= world.resource::<Drafts>().next_at {
            keep_up(world);
        }
    };
    let finish = |world: &mut World| {
        keep_up(world);
        wait_for_the_writer(world);
    };
    app.init_resource::<Drafts>().add_systems(PostStartup, find_earlier_ones);
    app.add_systems(Last, (tend.run_if(is_due), finish.run_if(on_message::<AppExit>)).chain().after(ExitSystems));
}

fn folder(world: &World) -> Option<PathBuf> {
    world.resource::<Inspector>().drafts_folder.as_deref().map(storage::locate)
}

pub(super) fn path_of(world: &World, number: u32) -> Option<PathBuf> {
    Some(folder(world)?.join(storage::program()).join(format!("{number}{EXTENSION}")))
}

fn numbers_in_storage(world: &World) -> Vec<u32> {
    let number = |path: &Path| path.file_name()?.to_str()?.strip_suffix(EXTENSION)?.parse().ok();
    let paths: Vec<PathBuf> = folder(world).map_or_else(Vec::new, |it| storage::list(&it.join(storage::program())));
    let mut numbers: Vec<u32> = paths.iter().filter_map(|path| number(path)).collect();
    numbers.sort_unstable();
    numbers
}

fn find_earlier_ones(world: &mut World) {
    let kept: Vec<u32> = numbers_in_storage(world);
    let mut drafts: Mut<Drafts> = world.resource_mut();
    drafts.are_news = !kept.is_empty();
    drafts.kept = kept;
}

/// The draft of a scene that has gone stays as it is.
fn set_aside_if_stale(world: &mut World) {
    let now: u64 = world.resource::<History>().scene;
    if let Some(Drafts { kept, current, scene, .. }) = world.get_resource_mut::<Drafts>().map(Mut::into_inner)
        && core::mem::replace(scene, now) != now
    {
        kept.extend(current.take());
    }
}

fn wait_for_the_writer(world: &mut World) {
    if let Some(outcome) = world.resource_mut::<Drafts>().writer.take().and_then(|writer| writer.join().ok()) {
        note_outcome(world, outcome);
    }
}

fn note_outcome(world: &mut World, outcome: Result<(), String>) {
    let stored: Vec<u32> = numbers_in_storage(world);
    let Drafts { kept, current, failure, .. } = world.resource_mut::<Drafts>().into_inner();
    if let Err(cause) = &outcome {
        warn_once!("The inspector can't keep a draft of your unsaved work. {cause}.");
        kept.retain(|number| stored.contains(number));
        current.take_if(|number| !stored.contains(number));
    }
    *failure = outcome.err();
}

/// Writes the current draft, if there is unsaved work that it lacks.
pub(super) fn keep_up(world: &mut World) {
    set_aside_if_stale(world);
    let &History { revision, unsaved, .. } = world.resource();
    let Some(mut drafts) = world.get_resource_mut::<Drafts>() else { return };
    if core::mem::replace(&mut drafts.revision, revision) == revision || unsaved == Unsaved::Nothing {
        return;
    }
    wait_for_the_writer(world);
    let next = || numbers_in_storage(world).last().map_or(1, |last| last.saturating_add(1));
    let number: u32 = world.resource::<Drafts>().current.unwrap_or_else(next);
    let Some((folder, path)) = folder(world).zip(path_of(world, number)) else { return };
    let entities: Vec<Entity> = members::of_the_scene(world).list;
    let prefab: Prefab = Prefab::capture_scene(world, &entities);
    let registry: AppTypeRegistry = world.resource::<AppTypeRegistry>().clone();
    let write = move || {
        let store = |(text, _): (String, format::LeftOut)| {
            let ignore: PathBuf = folder.join(".gitignore");
            _ = storage::read(&ignore).map(drop).or_else(|_| storage::write(&ignore, "*\n"));
            storage::write(&path, &text).map_err(|error| error.to_string())
        };
        format::write(&prefab, &registry.read()).and_then(store).map_err(|cause| format!("{}: {cause}", path.display()))
    };
    let now: f64 = world.get_resource::<Time<Real>>().map_or(0.0, Time::elapsed_secs_f64);
    let mut drafts: Mut<Drafts> = world.resource_mut();
    drafts.current = Some(number);
    drafts.next_at = now + 1.0 + (entities.len() as f64 / ENTITIES_A_SECOND).floor();
    if cfg!(target_family = "wasm") {
        note_outcome(world, write())
    } else {
        drafts.writer = Some(std::thread::spawn(write))
    }
}

/// For when all the work is in a file of the user's.
#[cfg(not(target_family = "wasm"))]
pub(in crate::inspector) fn note_saved(world: &mut World) {
    set_aside_if_stale(world);
    world.resource_mut::<History>().unsaved = Unsaved::Nothing;
    if let Some(current) = world.get_resource_mut::<Drafts>().and_then(|mut drafts| drafts.current.take()) {
        discard(world, current);
    }
}

pub(in crate::inspector) fn discard(world: &mut World, number: u32) {
    wait_for_the_writer(world);
    world.resource_mut::<Drafts>().kept.retain(|&kept| kept != number);
    if let Some(path) = path_of(world, number) {
        storage::remove(&path);
    }
}

pub(super) fn read(world: &mut World, number: u32) -> Result<String, String> {
    wait_for_the_writer(world);
    storage::read(&path_of(world, number).unwrap_or_default()).map_err(|error| error.to_string())
}

/// For when its work is in the scene again, still unsaved.
pub(super) fn resume(world: &mut World, number: u32) {
    set_aside_if_stale(world);
    world.resource_mut::<History>().unsaved = Unsaved::Scene;
    let Drafts { kept, current, are_news, .. } = world.resource_mut::<Drafts>().into_inner();
    kept.retain(|&kept| kept != number);
    *current = Some(number);
    *are_news = false;
}
