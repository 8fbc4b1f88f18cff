//! Saves and loads scenes and prefabs, and says how that went.

use bevy::prelude::*;

use super::{
    drafts::{self, EXTENSION},
    editing,
    format::{self, LeftOut},
    members,
    prefab::Prefab,
};
use crate::inspector::Inspector;

/// What to tell the user. An `Err` needs their attention.
pub(in crate::inspector) type Outcome = Result<String, String>;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(in crate::inspector) enum Contents {
    Scene,
    /// The selection, about its middle.
    Prefab,
}

/// Bevy's loader goes by the extension.
pub(in crate::inspector) fn with_extension(name: &str) -> String {
    let name: &str = name.trim();
    if name.ends_with(EXTENSION) || name.ends_with(".scn") { name.into() } else { format!("{name}{EXTENSION}") }
}

/// A file's text, and what is to be said of it.
pub(super) struct Written {
    pub text: String,
    count: usize,
    left_out: LeftOut,
}

impl Written {
    pub fn new(world: &mut World, contents: Contents, selection: &[Entity]) -> Result<Self, String> {
        let prefab: Prefab = match contents {
            Contents::Scene => {
                let entities: Vec<Entity> = members::of_the_scene(world).list;
                Prefab::capture_scene(world, &entities)
            }
            Contents::Prefab => {
                let mut prefab: Prefab = editing::copy(world, selection)?;
                prefab.shift(-prefab.bounds().center());
                prefab
            }
        };
        let (text, left_out) = format::write(&prefab, &world.resource::<AppTypeRegistry>().read())?;
        Ok(Self { text, count: prefab.parts.len(), left_out })
    }

    pub fn news(&self, name: &str) -> String {
        let saved: String = format!("Saved {} in {name}.", entities(self.count));
        if self.left_out.is_empty() {
            return saved;
        }
        format!("{saved} Left out, since a file can't hold assets that were made in code: {}.", list(&self.left_out))
    }
}

fn entities(count: usize) -> String {
    if count == 1 { "1 entity".into() } else { format!("{count} entities") }
}

fn list(names: &LeftOut) -> String {
    names.iter().copied().collect::<Vec<&str>>().join(", ")
}

fn parse(world: &World, text: &str) -> Result<(Prefab, LeftOut), String> {
    format::read(text, &world.resource::<AppTypeRegistry>().read(), world.get_resource())
}

/// A scene takes the place of the open one, and a prefab is added to it. An `Err` has only the cause.
pub(super) fn take_in(
    world: &mut World,
    inspector: &mut Inspector,
    contents: Contents,
    name: &str,
    text: &str,
) -> Result<Outcome, String> {
    let (mut prefab, left_out) = parse(world, text)?;
    let loaded: String = format!("Loaded {} from {name}", entities(prefab.parts.len()));
    if contents == Contents::Prefab {
        inspector.selected = editing::paste(world, &format!("inserting {name}"), &mut prefab);
        return Ok(Ok(format!("{loaded}.")));
    }
    let flaw: Option<String> = editing::open(world, &format!("loading {name}"), &prefab)?;
    let unread: Option<String> = (!left_out.is_empty()).then(|| format!("not its resources {}", list(&left_out)));
    Ok(flaw.or(unread).map_or_else(|| Ok(format!("{loaded}.")), |slip| Err(format!("{loaded}, though {slip}."))))
}

pub(in crate::inspector) fn restore_draft(world: &mut World, number: u32) -> Outcome {
    let mut restore = || -> Result<(), String> {
        let text: String = drafts::read(world, number)?;
        let (prefab, _) = parse(world, &text)?;
        editing::open(world, "restoring the draft", &prefab)?;
        drafts::resume(world, number);
        Ok(())
    };
    restore()
        .map(|()| format!("Restored draft {number}."))
        .map_err(|cause| format!("Not restored. Draft {number}: {cause}."))
}
