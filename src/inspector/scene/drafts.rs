//! Keeps a copy of unsaved work, so that no restart, quit or crash loses it.

use std::{
    path::{Path, PathBuf},
    thread::JoinHandle,
};

use bevy::{
    ecs::{entity_disabling::Disabled, lifecycle::Despawn},
    prelude::*,
    window::ExitSystems,
};

use super::{format, members, prefab::Prefab, storage};
use crate::{
    DeathFlag,
    components::ends_of,
    inspector::{
        Inspector,
        history::{History, Unsaved},
        presence::{Built, Deleted},
    },
};

/// Of a scene with more entities than this, a draft has only what was edited.
const MAX_ENTITIES: usize = 5000;
/// While edits go on, a draft is written this often, in seconds.
const INTERVAL: f64 = 1.0;

pub(super) const EXTENSION: &str = ".scn.ron";

#[derive(Resource, Default)]
pub(in crate::inspector) struct Drafts {
    /// Those that are no longer written to, by their numbers.
    pub kept: Vec<u32>,
    /// Whether to point out that an earlier run left some.
    pub are_news: bool,
    /// The one that follows the open scene.
    current: Option<u32>,
    /// The history's, as of the last one written.
    revision: u64,
    written_at: Option<f64>,
    writer: Option<JoinHandle<()>>,
}

pub(in crate::inspector) fn install(app: &mut App) {
    let is_due = |drafts: Res<Drafts>, history: Res<History>, time: Res<Time<Real>>| {
        drafts.revision != history.revision
            && drafts.written_at.is_none_or(|then| time.elapsed_secs_f64() > then + INTERVAL)
            && drafts.writer.as_ref().is_none_or(JoinHandle::is_finished)
    };
    let finish = |world: &mut World| {
        keep_up(world);
        wait_for_the_writer(world);
    };
    app.init_resource::<Drafts>().add_observer(notice_a_loss).add_systems(PostStartup, find_earlier_ones);
    app.add_systems(Last, (keep_up.run_if(is_due), finish.run_if(on_message::<AppExit>)).chain().after(ExitSystems));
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

type MeantToGo = (Or<(With<Deleted>, With<DeathFlag>)>, Allow<Disabled>);

/// The game may be restarting, so the next draft must not replace the last one that had this entity.
fn notice_a_loss(despawn: On<Despawn, Built>, expected: Query<(), MeantToGo>, drafts: ResMut<Drafts>) {
    if !expected.contains(despawn.entity) {
        let Drafts { kept, current, .. } = drafts.into_inner();
        kept.extend(current.take());
    }
}

fn wait_for_the_writer(world: &mut World) {
    _ = world.resource_mut::<Drafts>().writer.take().map(JoinHandle::join);
}

/// Writes the current draft, if there is unsaved work that it lacks.
pub(super) fn keep_up(world: &mut World) {
    let &History { revision, unsaved, .. } = world.resource();
    let Some(mut drafts) = world.get_resource_mut::<Drafts>() else { return };
    if core::mem::replace(&mut drafts.revision, revision) == revision || unsaved == Unsaved::Nothing {
        return;
    }
    wait_for_the_writer(world);
    let next = || numbers_in_storage(world).last().map_or(1, |last| last.saturating_add(1));
    let number: u32 = world.resource::<Drafts>().current.unwrap_or_else(next);
    let Some((folder, path)) = folder(world).zip(path_of(world, number)) else { return };
    let prefab: Prefab = capture(world);
    let registry: AppTypeRegistry = world.resource::<AppTypeRegistry>().clone();
    let write = move || {
        let store = |(text, _): (String, format::LeftOut)| {
            let ignore: PathBuf = folder.join(".gitignore");
            _ = storage::read(&ignore).map(drop).or_else(|_| storage::write(&ignore, "*\n"));
            storage::write(&path, &text).map_err(|error| error.to_string())
        };
        if let Err(cause) = format::write(&prefab, &registry.read()).and_then(store) {
            warn_once!("The inspector can't keep your unsaved work in {}: {cause}.", path.display());
        }
    };
    let now: Option<f64> = world.get_resource::<Time<Real>>().map(Time::elapsed_secs_f64);
    let mut drafts: Mut<Drafts> = world.resource_mut();
    drafts.current = Some(number);
    drafts.written_at = now;
    if cfg!(target_family = "wasm") { write() } else { drafts.writer = Some(std::thread::spawn(write)) }
}

fn capture(world: &mut World) -> Prefab {
    let scene: members::Members = members::of_the_scene(world);
    if scene.list.len() <= MAX_ENTITIES {
        return Prefab::capture_scene(world, &scene.list);
    }
    let touched = world.resource::<History>().touched.iter().copied().filter(|&entity| scene.contains(entity));
    let with_ends: Vec<Entity> = touched.flat_map(|it| ends_of(world.entity(it)).into_iter().chain([it])).collect();
    let entities: Vec<Entity> = members::to_copy(world, &with_ends);
    Prefab::capture(world, &entities)
}

/// For when the open scene goes. Its draft stays.
pub(super) fn set_aside(world: &mut World) {
    keep_up(world);
    if let Some(Drafts { kept, current, .. }) = world.get_resource_mut::<Drafts>().map(Mut::into_inner) {
        kept.extend(current.take());
    }
}

/// For when all the work is in a file of the user's.
pub(in crate::inspector) fn note_saved(world: &mut World) {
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
    world.resource_mut::<History>().unsaved = Unsaved::Scene;
    let Drafts { kept, current, are_news, .. } = world.resource_mut::<Drafts>().into_inner();
    kept.retain(|&kept| kept != number);
    kept.extend(current.replace(number));
    *are_news = false;
}
