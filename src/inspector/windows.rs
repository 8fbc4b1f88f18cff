//! The inspector's two windows, and its tabs.

use bevy::prelude::*;
use bevy_egui::{
    EguiContext, PrimaryEguiContext,
    egui::{self, Button, Key, KeyboardShortcut, Modifiers, Ui},
};

use super::{
    Inspector, Timeline,
    build::Palette,
    history::{self, History, Unsaved},
    panels,
    presence::Deleted,
    time::forecast,
    widgets::{Described, at_right, icon_button},
};
use crate::VerletSettings;

/// In points.
const WIDTH: f32 = 310.0;
const MARGIN: f32 = 10.0;
/// A window's own margin and border, on both sides.
const FRAME: f32 = 14.0;
const WIDEST_BAR: f32 = 1000.0;
/// With less room than this beside the panel, the time bar goes below it.
const NARROWEST_BAR: f32 = 480.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Tab {
    #[default]
    Edit,
    Build,
    Find,
    Why,
    World,
    See,
    Keep,
}

const TABS: [(Tab, &str); 7] = [
    (Tab::Edit, "The selection's components"),
    (Tab::Build, "Draw shapes, joints, ropes and fields"),
    (Tab::Find, "Search by name"),
    (Tab::Why, "Why isn't this moving? Why didn't these two collide?"),
    (Tab::World, "The settings"),
    (Tab::See, "Overlays and charts"),
    (Tab::Keep, "Save and load scenes, prefabs and presets"),
];

pub(super) fn show(world: &mut World, contexts: &mut QueryState<&mut EguiContext, With<PrimaryEguiContext>>) {
    let Ok(context) = contexts.single_mut(world).map(|mut context| context.get_mut().clone()) else { return };
    let screen = context.content_rect();
    let window =
        |name: &str| egui::Window::new(name).id(egui::Id::new(("verlet", name))).title_bar(false).resizable(false);
    let beside: f32 = screen.width() - WIDTH - 3.0 * MARGIN - 2.0 * FRAME;
    let is_below: bool = beside < NARROWEST_BAR;
    let room: f32 = if is_below { screen.width() - 2.0 * MARGIN - FRAME } else { beside.min(WIDEST_BAR) };
    let bar =
        window("Time").anchor(egui::Align2::LEFT_BOTTOM, [MARGIN, -MARGIN]).default_width(room).show(&context, |ui| {
            ui.set_width(room);
            panels::time::show(ui, world);
        });
    let bottom: f32 =
        bar.filter(|_| is_below).map_or(screen.bottom() - MARGIN, |bar| bar.response.rect.top() - 0.5 * MARGIN);
    window("Physics").anchor(egui::Align2::RIGHT_TOP, [-MARGIN, MARGIN]).default_width(WIDTH).show(&context, |ui| {
        ui.set_width(WIDTH);
        tabs(ui, world, bottom - 0.5 * FRAME);
    });
    forecast::update(world);
}

/// Draws the inspector's time bar and tabs into `ui`, for apps that lay out their own tools. Add
/// [`VerletInspectorPlugin`](super::VerletInspectorPlugin) too, and turn [`Inspector::own_windows`] off.
///
/// ```
/// # use bevy::prelude::*;
/// use bevy_verlet2d::inspector::{bevy_egui::egui, inspector_ui};
///
/// fn tools_window(context: &egui::Context, world: &mut World) {
///     egui::Window::new("Tools").show(context, |ui| inspector_ui(ui, world));
/// }
/// ```
pub fn inspector_ui(ui: &mut Ui, world: &mut World) {
    if !world.contains_resource::<VerletSettings>() || !world.contains_resource::<forecast::Forecast>() {
        ui.label("There is nothing to inspect. Add VerletPlugin and VerletInspectorPlugin to the app.");
        return;
    }
    super::guard::claim(ui);
    panels::time::show(ui, world);
    ui.separator();
    tabs(ui, world, ui.ctx().content_rect().bottom() - MARGIN);
    forecast::update(world);
}

/// What reaches below `bottom` scrolls.
fn tabs(ui: &mut Ui, world: &mut World, bottom: f32) {
    let id = egui::Id::new("verlet tab");
    let mut inspector = world.resource::<Inspector>().clone();
    ui.horizontal(|ui| title_bar(ui, world, &mut inspector));
    panels::clipboard::obey_keys(ui, world, &mut inspector);
    let is_rewound: bool = world.resource::<Timeline>().cursor.is_some();
    // One that a rewind may bring back stays in the selection.
    inspector.selected.retain(|&entity| world.get_entity(entity).map_or(is_rewound, |it| !it.contains::<Deleted>()));
    let mut tab: Tab = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding.x = 2.0;
        let size = egui::vec2((ui.available_width().min(WIDTH) - 12.0) / TABS.len() as f32, 22.0);
        for (other, hover) in TABS {
            if ui
                .add_sized(size, Button::new(format!("{other:?}")).selected(tab == other))
                .on_hover_text(hover)
                .clicked()
            {
                tab = other;
                world.resource_mut::<Palette>().take(None);
                world.resource_mut::<History>().refusal = None;
            }
        }
    });
    ui.data_mut(|data| data.insert_temp(id, tab));
    ui.separator();

    // Notes are below the rest, so that nothing moves under a drag.
    let notes_id = id.with("height of the notes");
    let room: f32 = (bottom - ui.cursor().top() - ui.data(|data| data.get_temp(notes_id)).unwrap_or(0.0)).max(32.0);
    egui::ScrollArea::vertical().id_salt(tab as u8).max_height(room).min_scrolled_height(room).show(
        ui,
        |ui| match tab {
            Tab::Edit => panels::edit::show(ui, world, &mut inspector),
            Tab::Build => panels::build::show(ui, world),
            Tab::Find => panels::find::show(ui, world, &mut inspector),
            Tab::Why => panels::why::show(ui, world, &inspector),
            Tab::World => panels::settings::show(ui, world),
            Tab::See => {
                panels::see::show(ui, world);
                ui.separator();
                panels::charts::show(ui, world, &inspector);
            }
            Tab::Keep => {
                panels::scenes::show(ui, world, &mut inspector);
                panels::keep::show(ui, world, &mut inspector);
            }
        },
    );
    let top: f32 = ui.cursor().top();
    if let Some(refusal) = &world.resource::<History>().refusal {
        ui.colored_label(ui.visuals().warn_fg_color, format!("Not changed: {}.", refusal.trim_end_matches('.')));
    }
    if tab != Tab::Keep {
        panels::scenes::offer_a_draft(ui, world);
    }
    let height: f32 = ui.cursor().top() - top;
    ui.data_mut(|data| data.insert_temp(notes_id, height));
    world.resource_mut::<Inspector>().set_if_neq(inspector);
}

fn title_bar(ui: &mut Ui, world: &mut World, inspector: &mut Inspector) {
    let [undo, redo] = world.resource::<History>().labels();
    let is_typing = ui.ctx().text_edit_focused();
    let is_hit = |modifiers: Modifiers, key: Key| {
        !is_typing
            && ui.input_mut(|input| input.consume_shortcut(&KeyboardShortcut::new(Modifiers::COMMAND | modifiers, key)))
    };
    let mut redoes = is_hit(Modifiers::SHIFT, Key::Z) || is_hit(Modifiers::NONE, Key::Y);
    let mut undoes = is_hit(Modifiers::NONE, Key::Z);
    ui.label(egui::RichText::new("Physics").strong().size(15.0));
    if world.resource::<History>().unsaved != Unsaved::Nothing {
        ui.weak("unsaved")
            .on_hover_text("Keep saves it. Until then a draft is kept, in case the game restarts or quits");
    }
    at_right(ui, |ui| {
        if let Some(key) = inspector.hide_key {
            inspector.visible &= !icon_button(ui, "🗙", &format!("Hide ({key:?} shows it again)"));
        }
        for (name, label, is_asked) in [("Redo", redo, &mut redoes), ("Undo", undo, &mut undoes)] {
            let button = ui.add_enabled(label.is_some(), Button::new(name)).named(name);
            *is_asked |= button.on_hover_text(format!("{name} {}", label.unwrap_or_default())).clicked();
        }
    });
    if undoes {
        history::undo(world);
    } else if redoes {
        history::redo(world);
    }
}
