//! Saving, loading and copying what was tuned, as a preset.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};

use crate::{
    inspector::{
        Inspector,
        history::History,
        scene::files::Outcome,
        widgets::{card, code, hint, report, within_assets},
    },
    prelude::*,
    tuning::settings_of,
};

/// No more names than this are listed.
const MAX_LISTED: usize = 12;

pub(in crate::inspector) fn show(ui: &mut Ui, world: &mut World, inspector: &mut Inspector) {
    card(ui, |ui| controls(ui, world, inspector));
    hint(ui, "A game loads a preset by adding");
    code(ui, format!("VerletPresetPlugin::new({:?})", within_assets(&inspector.preset_path)));
}

fn controls(ui: &mut Ui, world: &mut World, inspector: &mut Inspector) {
    ui.horizontal(|ui| {
        ui.strong("Preset");
        ui.weak("settings, and edits to what has a Name");
    });
    list(ui, &world.resource::<History>().tuned);
    let mut outcome = files::show(ui, world, inspector);
    ui.horizontal(|ui| {
        if ui.button("Copy as Rust").on_hover_text("A system that sets the same values").clicked() {
            ui.ctx().copy_text(current(world).to_rust());
            outcome = Some(Ok("Copied. Run it after your entities are spawned.".into()));
        }
        if ui.button("Copy as RON").on_hover_text("The contents of a preset's file").clicked() {
            let text = current(world).to_ron(&world.resource::<AppTypeRegistry>().read());
            outcome = Some(
                text.map(|text| ui.ctx().copy_text(text))
                    .map(|()| "Copied.".into())
                    .map_err(|error| format!("Not copied: {error}.")),
            );
        }
    });
    report(ui, world, "preset", outcome);
}

fn list(ui: &mut Ui, tuned: &VerletPreset) {
    for (name, components) in tuned.contents().take(MAX_LISTED) {
        ui.add(egui::Label::new(egui::RichText::new(name.replace(char::is_control, " ")).strong()).truncate());
        hint(ui, components.join(", "));
    }
    match tuned.contents().count() {
        0 => _ = hint(ui, "No entity with a Name has been changed yet."),
        count if count > MAX_LISTED => _ = hint(ui, format!("and {} more", count - MAX_LISTED)),
        _ => {}
    }
}

fn current(world: &World) -> VerletPreset {
    let mut preset = world.resource::<History>().tuned.clone();
    preset.keep_settings(&settings_of(world));
    preset
}

#[cfg(not(target_family = "wasm"))]
mod files {
    use std::{io::ErrorKind, path::Path};

    use bevy::asset::io::file::FileAssetReader;

    use super::*;
    use crate::{
        inspector::{
            history::{self, Unsaved},
            scene::drafts,
            widgets::Described,
        },
        presets::UnmatchedNames,
    };

    const THE_REST: &str =
        "To keep what you have built, moved or deleted, and your edits to entities with no Name, press Save scene.";

    pub fn show(ui: &mut Ui, world: &mut World, inspector: &mut Inspector) -> Option<Outcome> {
        ui.add(egui::TextEdit::singleline(&mut inspector.preset_path).desired_width(f32::INFINITY)).named("File");
        let name = inspector.preset_path.trim();
        let path = FileAssetReader::get_base_path().join(inspector.preset_path.trim());
        let buttons = |ui: &mut Ui| {
            let saves = ui
                .button("Save preset")
                .on_hover_text("What the file has, and you have not changed, is kept")
                .clicked();
            if ui.button("Load preset").clicked() {
                return Some(load(world, &path).map_err(|error| format!("Not loaded. {name}: {error}.")).and_then(
                    |slip| match slip {
                        None => Ok(format!("Loaded {name}.")),
                        Some(slip) => Err(format!("Loaded {name}, though {slip}.")),
                    },
                ));
            }
            saves.then(|| {
                save(world, &path).map_err(|error| format!("Not saved. {name}: {error}."))?;
                if world.resource::<History>().unsaved == Unsaved::Scene {
                    return Err(format!("Only the tuning is in {name}. {THE_REST}"));
                }
                drafts::note_saved(world);
                Ok(format!("Saved {name}."))
            })
        };
        ui.horizontal(buttons).inner
    }

    /// A file that can't be read may be someone's work, so it is not replaced.
    fn save(world: &World, path: &Path) -> Result<(), PresetError> {
        let registry = world.resource::<AppTypeRegistry>().read();
        let mut preset = VerletPreset::capture(world, []);
        match VerletPreset::load(path, &registry) {
            Err(PresetError::Io(error)) if error.kind() == ErrorKind::NotFound => {}
            other => preset.absorb(&other?),
        }
        preset.absorb(&world.resource::<History>().tuned);
        preset.save(path, &registry)
    }

    /// Returns the first name that differs from an entity's only in case.
    fn load(world: &mut World, path: &Path) -> Result<Option<String>, PresetError> {
        let preset = VerletPreset::load(path, &world.resource::<AppTypeRegistry>().read())?;
        let changes = preset.changes(world);
        history::commit(world, "loading the preset", None, &changes);
        let mut history = world.resource_mut::<History>();
        history.refusal.take().map_or(Ok(()), |refusal| Err(PresetError::Refused(refusal)))?;
        history.tuned.absorb(&preset);
        Ok(UnmatchedNames::of(&preset, world).1.into_iter().next())
    }
}

#[cfg(target_family = "wasm")]
mod files {
    use super::*;

    pub fn show(ui: &mut Ui, _: &mut World, _: &mut Inspector) -> Option<Outcome> {
        hint(ui, "A browser has no files to save to. Copy the preset, and paste it into one.");
        None
    }
}
