//! Scenes and prefabs as files on disk.

use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
};

use bevy::{platform::collections::HashMap, prelude::*};

use super::{
    drafts::{self, EXTENSION},
    files::{self, Contents, Outcome, Written},
    format, storage,
};
use crate::inspector::{Inspector, history::History};

/// The files that the open scene was loaded from or saved to. Only those are replaced with no question.
#[derive(Resource, Default)]
struct OwnFiles(HashMap<PathBuf, Stamp>);

/// The history's count of scenes, and a hash of the text.
type Stamp = (u64, u64);

pub(in crate::inspector) enum Saving {
    Done(Outcome),
    /// The file has other work in it.
    NeedsConsent,
}

fn stamp(world: &World, text: &str) -> Stamp {
    (world.resource::<History>().scene, seahash::hash(text.as_bytes()))
}

fn note_own(world: &mut World, path: PathBuf, text: &str) {
    let stamp: Stamp = stamp(world, text);
    world.get_resource_or_init::<OwnFiles>().0.insert(path, stamp);
}

pub(in crate::inspector) fn save(
    world: &mut World,
    contents: Contents,
    selection: &[Entity],
    name: &str,
    may_replace: bool,
) -> Saving {
    let name: String = files::with_extension(name);
    let path: PathBuf = storage::locate(&name);
    let mut attempt = || -> Result<Option<String>, String> {
        if is_other_work(world, contents, &path)? && !may_replace {
            return Ok(None);
        }
        let written = Written::new(world, contents, selection)?;
        storage::write(&path, &written.text).map_err(|error| error.to_string())?;
        if contents == Contents::Scene {
            note_own(world, path.clone(), &written.text);
            drafts::note_saved(world);
        }
        Ok(Some(written.news(&name)))
    };
    attempt()
        .map_err(|cause| format!("Not saved. {name}: {cause}."))
        .transpose()
        .map_or(Saving::NeedsConsent, Saving::Done)
}

/// A file that can't be read may be someone's work, so it is never replaced.
fn is_other_work(world: &World, contents: Contents, path: &Path) -> Result<bool, String> {
    let text: String = match storage::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
        other => other.map_err(|error| error.to_string())?,
    };
    let known: Option<&Stamp> = world.get_resource::<OwnFiles>().and_then(|files| files.0.get(path));
    if contents == Contents::Scene && known == Some(&stamp(world, &text)) {
        return Ok(false);
    }
    let read = format::read(&text, &world.resource::<AppTypeRegistry>().read(), None);
    read.map(|_| true)
        .map_err(|cause| format!("{cause}. A file that can't be read is never replaced, so mend it or choose another"))
}

pub(in crate::inspector) fn load(
    world: &mut World,
    inspector: &mut Inspector,
    contents: Contents,
    name: &str,
) -> Outcome {
    let name: String = files::with_extension(name);
    let path: PathBuf = storage::locate(&name);
    let mut attempt = || -> Result<Outcome, String> {
        let text: String = storage::read(&path).map_err(|error| error.to_string())?;
        let outcome: Outcome = files::take_in(world, inspector, contents, &name, &text)?;
        if contents == Contents::Scene {
            note_own(world, path.clone(), &text);
        }
        Ok(outcome)
    };
    attempt().unwrap_or_else(|cause| Err(format!("Not loaded. {name}: {cause}.")))
}

/// The scene files in the folder of `name`, each named as that is.
pub(in crate::inspector) fn beside(name: &str) -> Vec<String> {
    let folder: &Path = Path::new(name.trim()).parent().unwrap_or(Path::new(""));
    let paths: Vec<PathBuf> = storage::list(&storage::locate(&folder.to_string_lossy()));
    let names = paths.iter().filter_map(|path| Some(folder.join(path.file_name()?).to_str()?.to_owned()));
    let mut names: Vec<String> = names.filter(|name| name.ends_with(EXTENSION)).collect();
    names.sort();
    names
}
