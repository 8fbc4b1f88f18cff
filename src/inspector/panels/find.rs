//! The list of entities.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};

use crate::inspector::{
    Inspector,
    finder::Finder,
    widgets::{at_right, hint},
};

/// In points.
const LIST_HEIGHT: f32 = 420.0;

pub(in crate::inspector) fn show(ui: &mut Ui, world: &World, inspector: &mut Inspector) {
    let finder = Finder::ask(ui, world);
    ui.horizontal(|ui| {
        ui.label(format!("{} found, {} selected", finder.found.len(), inspector.selected.len()));
        if at_right(ui, |ui| ui.add_enabled(!finder.found.is_empty(), egui::Button::new("Select all")).clicked()) {
            inspector.selected = finder.found.to_vec();
        }
    });
    if let Some(entity) = finder.list(ui, world, &inspector.selected, LIST_HEIGHT) {
        inspector.choose(Some((entity, None)), ui.input(|input| input.modifiers.shift || input.modifiers.command));
    }
    hint(ui, "Shift adds to the selection.");
    ui.checkbox(&mut inspector.picking, "Select and drag in the world")
        .on_hover_text("Turn it off to leave the left button to the game");
}
