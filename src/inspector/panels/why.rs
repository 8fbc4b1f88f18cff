//! The explanations, with their fixes.

use bevy::prelude::*;
use bevy_egui::egui::{Button, Ui};

use crate::inspector::{
    Inspector,
    explain::{self, Finding},
    history,
    widgets::{card, hint, title},
};

pub(in crate::inspector) fn show(ui: &mut Ui, world: &mut World, inspector: &Inspector) {
    let selected: Vec<Entity> =
        inspector.selected.iter().copied().filter(|&it| world.get_entity(it).is_ok()).take(3).collect();
    ui.strong("Why isn't this moving?");
    if let &[entity] = &selected[..] {
        hint(ui, title(world, entity));
        let findings = explain::stillness(world, entity);
        list(ui, world, findings);
    } else {
        hint(ui, "Select one entity to ask.");
    }
    ui.separator();
    ui.strong("Why didn't these two collide?");
    if let &[first, second] = &selected[..] {
        hint(ui, format!("{} and {}", title(world, first), title(world, second)));
        let findings = explain::miss(world, [first, second]);
        list(ui, world, findings);
        hint(ui, "This is about now. Rewind to ask about an earlier moment.");
    } else {
        hint(ui, "Select two to ask: hold Shift, and click the second.");
    }
}

fn list(ui: &mut Ui, world: &mut World, findings: Vec<Finding>) {
    for Finding { sentence, fix } in findings {
        card(ui, |ui| {
            ui.label(sentence);
            if let Some((label, changes)) =
                fix.filter(|(label, changes)| !changes.is_empty() && ui.add(Button::new(label).wrap()).clicked())
            {
                history::commit(world, format!("\"{label}\""), None, &changes);
            }
        });
    }
}
