//! Sliders for `VerletSettings`.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};

use super::widgets::Quantity;
use crate::{VectorLevel, VerletSettings};

/// Half the size that `bounds` gets when it is switched on, in metres.
const NEW_BOUNDS: f32 = 1000.0;

pub(super) fn show(ui: &mut Ui, settings: &mut VerletSettings) {
    let meter = settings.units_per_meter;
    ui.spacing_mut().slider_width = 105.0;
    ui.spacing_mut().interact_size.x = 72.0;

    let gravity = Quantity::new(meter, " m/s²", -30.0..=30.0);
    gravity.slider(ui, "Gravity x", &mut settings.gravity.x);
    gravity.slider(ui, "Gravity y", &mut settings.gravity.y);
    Quantity::new(1.0, " Hz", 30.0..=2000.0)
        .slider(ui, "Substeps", &mut settings.substep_hz)
        .on_hover_text("More make stacks stiffer, and cost more time");
    Quantity::new(meter, " m/s", 1.0..=1000.0).slider(ui, "Max speed", &mut settings.max_speed);
    Quantity::new(meter, " m/s", 0.1..=30.0)
        .slider(ui, "Push-out", &mut settings.push_out_speed)
        .on_hover_text("How fast overlapping bodies part");
    egui::CollapsingHeader::new("More").show_unindented(ui, |ui| show_the_rest(ui, settings));
}

fn show_the_rest(ui: &mut Ui, settings: &mut VerletSettings) {
    let meter = settings.units_per_meter;
    ui.checkbox(&mut settings.smoothing, "Smooth between steps");
    if let Some(distance) = optional(ui, "Long edits are teleports", &mut settings.teleport_distance, meter) {
        Quantity::new(meter, " m", 0.01..=100.0).slider(ui, "Longer than", distance);
    }
    let wide = Rect::from_center_half_size(Vec2::ZERO, Vec2::splat(NEW_BOUNDS * meter));
    if let Some(bounds) = optional(ui, "Despawn bodies out of bounds", &mut settings.bounds, wide) {
        let (length, mut edited) = (Quantity::signed(meter, " m"), *bounds);
        let changed = length.vector(ui, ["left", "bottom"], &mut edited.min)
            | length.vector(ui, ["right", "top"], &mut edited.max);
        if changed && !edited.is_empty() {
            *bounds = edited;
        }
    }
    ui.add(
        egui::Slider::new(&mut settings.max_threads, 1..=32).clamping(egui::SliderClamping::Edits).text("Max threads"),
    );
    egui::ComboBox::from_label("Vector level").selected_text(format!("{:?}", settings.max_vector_level)).show_ui(
        ui,
        |ui| {
            let mut levels = VectorLevel::available();
            levels.pop();
            for level in levels.into_iter().chain([VectorLevel::Best]) {
                ui.selectable_value(&mut settings.max_vector_level, level, format!("{level:?}"));
            }
        },
    );
}

/// A checkbox that switches `value` between `None` and `initial`.
fn optional<'a, T>(ui: &mut Ui, label: &str, value: &'a mut Option<T>, initial: T) -> Option<&'a mut T> {
    let mut present = value.is_some();
    if ui.checkbox(&mut present, label).changed() {
        *value = present.then_some(initial);
    }
    value.as_mut()
}
