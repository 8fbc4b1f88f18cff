//! Saving and loading scenes and prefabs, and the drafts of unsaved work.

use bevy::prelude::*;
use bevy_egui::egui::{Button, Ui};

use crate::inspector::{
    Inspector,
    history::{self, History, Unsaved},
    scene::{
        drafts::{self, Drafts},
        files::{self, Contents, Outcome},
    },
    widgets::{at_right, card, code, hint, report, within_assets},
};

pub(in crate::inspector) fn show(ui: &mut Ui, world: &mut World, inspector: &mut Inspector) {
    for (contents, title) in [(Contents::Scene, "Scene"), (Contents::Prefab, "Prefab")] {
        card(ui, |ui| {
            ui.horizontal(|ui| {
                ui.strong(title);
                ui.weak(if contents == Contents::Scene {
                    "every body and joint, and the settings"
                } else {
                    "the selection, with its joints"
                });
            });
            let outcome: Option<Outcome> = platform::controls(ui, world, inspector, contents);
            report(ui, world, contents, outcome);
        });
    }
    hint(ui, "A game spawns either file, with no inspector, by");
    code(
        ui,
        format!(
            "commands.spawn(DynamicWorldRoot(assets.load({:?})));",
            within_assets(&files::with_extension(&inspector.scene_path))
        ),
    );
    let kept: Vec<u32> = world.get_resource::<Drafts>().map(|drafts| drafts.kept.clone()).unwrap_or_default();
    let mut outcome: Option<Outcome> = None;
    if !kept.is_empty() {
        card(ui, |ui| {
            ui.horizontal(|ui| {
                ui.strong("Drafts");
                ui.weak("unsaved work, newest first");
                if kept.len() > 1 && at_right(ui, |ui| ui.button("Discard all").clicked()) {
                    kept.iter().for_each(|&number| drafts::discard(world, number));
                }
            });
            for &number in kept.iter().rev() {
                outcome = draft_row(ui, world, &format!("Draft {number}"), number).or(outcome.take());
            }
        });
    }
    report(ui, world, "drafts", outcome);
}

fn draft_row(ui: &mut Ui, world: &mut World, label: &str, number: u32) -> Option<Outcome> {
    let buttons = |ui: &mut Ui| {
        if ui.button("Discard").clicked() {
            drafts::discard(world, number);
        }
        ui.button("Restore").on_hover_text("It can be undone").clicked().then(|| files::restore_draft(world, number))
    };
    let row = |ui: &mut Ui| {
        ui.label(label);
        at_right(ui, buttons)
    };
    ui.horizontal(row).inner
}

/// Points out the newest draft that an earlier run has left, until the user takes it up or starts on other work.
/// It also says if none can be written.
pub(in crate::inspector) fn offer_a_draft(ui: &mut Ui, world: &mut World) {
    let is_at_risk: bool = world.resource::<History>().unsaved != Unsaved::Nothing;
    if let Some(cause) =
        world.get_resource::<Drafts>().and_then(|drafts| drafts.failure.as_ref()).filter(|_| is_at_risk)
    {
        ui.colored_label(
            ui.visuals().warn_fg_color,
            format!("No draft of your unsaved work could be written. {cause}."),
        );
    }
    let is_new = |drafts: &&Drafts| drafts.are_news && world.resource::<History>().revision == 0;
    if let Some(number) = world.get_resource::<Drafts>().filter(is_new).and_then(|drafts| drafts.kept.last().copied()) {
        let outcome: Option<Outcome> = card(ui, |ui| draft_row(ui, world, "Unsaved work from last time", number));
        let Drafts { kept, are_news, .. } = world.resource_mut::<Drafts>().into_inner();
        *are_news &= kept.contains(&number);
        if let Some(Err(cause)) = outcome {
            history::refuse(world, cause);
        }
    }
}

fn path_of(inspector: &mut Inspector, contents: Contents) -> &mut String {
    if contents == Contents::Scene { &mut inspector.scene_path } else { &mut inspector.prefab_path }
}

fn asks_to_save(ui: &mut Ui, inspector: &Inspector, contents: Contents, verb: &str) -> bool {
    let (subject, is_possible) =
        if contents == Contents::Scene { ("scene", true) } else { ("selection", !inspector.selected.is_empty()) };
    let hover: &str = "A file holds only reflected components. Loading it keeps the others on those of the game's entities that are there";
    ui.add_enabled(is_possible, Button::new(format!("{verb} {subject}"))).on_hover_text(hover).clicked()
}

fn asks_to_load(ui: &mut Ui, contents: Contents, verb: &str) -> bool {
    match contents {
        Contents::Scene => {
            ui.button(format!("{verb} scene")).on_hover_text("In place of the open one. It can be undone")
        }
        Contents::Prefab => ui.button("Insert").on_hover_text("Adds a file's entities to the open scene"),
    }
    .clicked()
}

#[cfg(not(target_family = "wasm"))]
mod platform {
    use bevy_egui::egui;

    use super::*;
    use crate::inspector::{
        scene::disk::{self, Saving},
        widgets::Described,
    };

    pub fn controls(ui: &mut Ui, world: &mut World, inspector: &mut Inspector, contents: Contents) -> Option<Outcome> {
        path_field(ui, path_of(inspector, contents), contents);
        let name: String = path_of(inspector, contents).clone();
        let (saves, loads) = ui
            .horizontal(|ui| (asks_to_save(ui, inspector, contents, "Save"), asks_to_load(ui, contents, "Load")))
            .inner;
        // The file that the user is being asked about.
        let id = egui::Id::new(("verlet consent", contents));
        let is_asking: bool = ui.data_mut(|data| data.remove_temp(id)) == Some(name.clone()) && !loads;
        let answer: Option<bool> = is_asking.then(|| ask(ui, &name)).flatten();
        let saving: Option<Saving> = (saves || answer == Some(true))
            .then(|| disk::save(world, contents, &inspector.selected, &name, answer.is_some()));
        match saving {
            Some(Saving::Done(outcome)) => return Some(outcome),
            None if !is_asking || answer.is_some() => {
                return loads.then(|| disk::load(world, inspector, contents, &name));
            }
            _ => ui.data_mut(|data| _ = data.insert_temp(id, name)),
        }
        saves.then(|| Ok(String::new()))
    }

    fn ask(ui: &mut Ui, name: &str) -> Option<bool> {
        ui.colored_label(
            ui.visuals().warn_fg_color,
            format!("Not saved yet: {} has other work in it.", files::with_extension(name)),
        );
        let answers = |ui: &mut Ui| {
            [("Replace it", true), ("Cancel", false)]
                .map(|(label, answer)| ui.button(label).clicked().then_some(answer))
        };
        ui.horizontal(answers).inner.into_iter().flatten().next()
    }

    fn path_field(ui: &mut Ui, path: &mut String, contents: Contents) {
        let list = |ui: &mut Ui, path: &str| {
            let names: Vec<String> = disk::beside(path);
            if names.is_empty() {
                hint(ui, "That folder has no scene files.");
            }
            egui::ScrollArea::vertical()
                .show(ui, |ui| names.into_iter().filter(|name| ui.button(name).clicked()).last())
                .inner
        };
        let row = |ui: &mut Ui| {
            let menu = ui.menu_button("…", |ui| list(ui, path));
            menu.response.on_hover_text("The files in that folder");
            if let Some(chosen) = menu.inner.flatten() {
                *path = chosen;
            }
            ui.add(egui::TextEdit::singleline(path).desired_width(f32::INFINITY)).named(&format!("{contents:?} file"));
        };
        ui.horizontal(|ui| at_right(ui, row));
    }
}

#[cfg(target_family = "wasm")]
mod platform {
    use super::*;
    use crate::inspector::scene::browser;

    pub fn controls(ui: &mut Ui, world: &mut World, inspector: &mut Inspector, contents: Contents) -> Option<Outcome> {
        let (saves, loads) = ui
            .horizontal(|ui| (asks_to_save(ui, inspector, contents, "Download"), asks_to_load(ui, contents, "Upload")))
            .inner;
        if loads {
            browser::ask_for_a_file(world, contents);
        }
        let name: String = path_of(inspector, contents).clone();
        saves
            .then(|| browser::download(world, contents, &inspector.selected, &name))
            .or_else(|| browser::take_upload(world, inspector))
    }
}
