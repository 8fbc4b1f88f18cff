//! Duplicating, copying, pasting and deleting the selection, by button or by key.

use bevy::prelude::*;
use bevy_egui::egui::{Button, Key, KeyboardShortcut, Modifiers, Ui};

use crate::inspector::{
    Inspector, history,
    scene::{editing, prefab::Prefab},
};

#[derive(Resource)]
struct Clipboard(Prefab);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Action {
    Duplicate,
    Copy,
    Paste,
    Delete,
}

const ACTIONS: [(Action, KeyboardShortcut); 4] = [
    (Action::Duplicate, KeyboardShortcut::new(Modifiers::COMMAND, Key::D)),
    (Action::Copy, KeyboardShortcut::new(Modifiers::COMMAND, Key::C)),
    (Action::Paste, KeyboardShortcut::new(Modifiers::COMMAND, Key::V)),
    (Action::Delete, KeyboardShortcut::new(Modifiers::NONE, Key::Delete)),
];

pub(super) fn buttons(ui: &mut Ui, world: &mut World, inspector: &mut Inspector) {
    for (action, shortcut) in ACTIONS {
        let button = ui.add_enabled(action.is_possible(world, inspector), Button::new(format!("{action:?}")));
        if button.on_hover_text(ui.ctx().format_shortcut(&shortcut)).clicked() {
            action.take(world, inspector);
        }
    }
}

pub(in crate::inspector) fn obey_keys(ui: &Ui, world: &mut World, inspector: &mut Inspector) {
    for (action, shortcut) in ACTIONS.into_iter().filter(|_| !ui.ctx().text_edit_focused()) {
        if action.is_possible(world, inspector) && ui.input_mut(|input| input.consume_shortcut(&shortcut)) {
            action.take(world, inspector);
        }
    }
}

impl Action {
    fn is_possible(self, world: &World, inspector: &Inspector) -> bool {
        if self == Self::Paste { world.contains_resource::<Clipboard>() } else { !inspector.selected.is_empty() }
    }

    fn take(self, world: &mut World, inspector: &mut Inspector) {
        match self {
            Self::Delete => editing::delete(world, &core::mem::take(&mut inspector.selected)),
            Self::Paste => world.resource_scope(|world, mut clipboard: Mut<Clipboard>| {
                inspector.selected = editing::paste(world, "the paste", &mut clipboard.0);
            }),
            Self::Copy | Self::Duplicate => match editing::copy(world, &inspector.selected) {
                Err(cause) => history::refuse(world, cause),
                Ok(prefab) if self == Self::Copy => world.insert_resource(Clipboard(prefab)),
                Ok(mut prefab) => inspector.selected = editing::paste(world, "the duplicate", &mut prefab),
            },
        }
    }
}
