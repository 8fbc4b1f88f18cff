//! The inspector's window, and its top: time controls and counts.

use bevy::prelude::*;
use bevy_egui::{EguiContext, PrimaryEguiContext, egui};

use super::{Inspector, selection_panel, settings_panel};
use crate::{VerletSettings, VerletStats};

/// In points.
const WIDTH: f32 = 280.0;
const MARGIN: f32 = 12.0;

pub(super) fn show_window(world: &mut World, contexts: &mut QueryState<&mut EguiContext, With<PrimaryEguiContext>>) {
    let Ok(context) = contexts.single_mut(world).map(|mut context| context.get_mut().clone()) else { return };
    let screen = context.content_rect();
    egui::Window::new("Physics")
        .pivot(egui::Align2::RIGHT_TOP)
        .default_pos(screen.right_top() + egui::vec2(-MARGIN, MARGIN))
        .default_width(WIDTH)
        .resizable(false)
        .show(&context, |ui| {
            ui.set_width(WIDTH);
            let tallest = screen.height() - 6.0 * MARGIN;
            egui::ScrollArea::vertical()
                .max_height(tallest)
                .min_scrolled_height(tallest)
                .show(ui, |ui| inspector_ui(ui, world));
        });
}

/// Draws the inspector's panels into `ui`, for apps that lay out their own tools.
///
/// ```
/// # use bevy::prelude::*;
/// use bevy_verlet2d::inspector::{bevy_egui::egui, inspector_ui};
///
/// fn tools_window(context: &egui::Context, world: &mut World) {
///     egui::Window::new("Tools").show(context, |ui| inspector_ui(ui, world));
/// }
/// ```
pub fn inspector_ui(ui: &mut egui::Ui, world: &mut World) {
    let Some(mut settings) = world.get_resource::<VerletSettings>().cloned() else {
        ui.label("There is nothing to inspect. Add VerletPlugin to the app.");
        return;
    };
    let mut inspector = world.get_resource_or_init::<Inspector>().clone();

    ui.horizontal(|ui| {
        let label = if settings.paused { "Resume" } else { "Pause" };
        settings.paused ^=
            ui.add(egui::Button::new(label).selected(settings.paused).min_size(egui::vec2(64.0, 0.0))).clicked();
        if ui.button("Step").on_hover_text("Pause, and advance by one step").clicked() {
            (settings.paused, settings.single_step) = (true, true);
        }
        ui.checkbox(&mut inspector.outlines, "Outlines").on_hover_text("Bodies are green, and static colliders blue");
    });
    if let Some(stats) = world.get_resource::<VerletStats>() {
        let &VerletStats { bodies, sleeping, contacts, steps, .. } = stats;
        ui.label(format!("{bodies} bodies, {sleeping} asleep, {contacts} contacts, step {steps}"));
    }

    ui.separator();
    egui::CollapsingHeader::new("Settings")
        .default_open(true)
        .show_unindented(ui, |ui| settings_panel::show(ui, &mut settings));
    ui.separator();
    selection_panel::show(ui, world, &mut inspector, &settings);

    world.resource_mut::<VerletSettings>().set_if_neq(settings);
    world.resource_mut::<Inspector>().set_if_neq(inspector);
}
