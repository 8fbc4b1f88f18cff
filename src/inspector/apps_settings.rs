//! The settings as the app would have them, with none of the inspector's edits.

use bevy::prelude::*;

use crate::{
    VerletSettings,
    tuning::{Patch, settings_of},
};

#[derive(Resource)]
struct LastEdit {
    the_apps: VerletSettings,
    /// Whatever has changed since is the app's doing.
    edited: VerletSettings,
}

pub(super) fn get(world: &World) -> VerletSettings {
    let now: VerletSettings = settings_of(world);
    let Some(LastEdit { the_apps, edited }) = world.get_resource() else { return now };
    let mut settings: VerletSettings = the_apps.clone();
    if let Some(since) = Patch::between(edited, &now) {
        since.apply(&mut settings);
    }
    settings
}

/// `the_apps` is from just before the edit.
pub(super) fn note_edit(world: &mut World, the_apps: VerletSettings) {
    world.insert_resource(LastEdit { the_apps, edited: settings_of(world) });
}
