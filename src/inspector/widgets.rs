//! Number editors. They show metres, and leave a value alone until it is edited.

use core::ops::RangeInclusive;

use bevy::math::Vec2;
use bevy_egui::egui::{self, DragValue, Slider, SliderClamping, Ui};

/// A kind of number.
#[derive(Clone)]
pub(super) struct Quantity {
    /// What is stored for each 1 that is shown.
    pub scale: f32,
    pub unit: &'static str,
    /// What can be entered, as shown.
    pub range: RangeInclusive<f32>,
}

impl Quantity {
    pub fn new(scale: f32, unit: &'static str, range: RangeInclusive<f32>) -> Self {
        Self { scale, unit, range }
    }

    pub fn signed(scale: f32, unit: &'static str) -> Self {
        Self::new(scale, unit, -1e6..=1e6)
    }

    pub fn slider(&self, ui: &mut Ui, label: &str, value: &mut f32) -> egui::Response {
        let (least, most) = (*self.range.start(), *self.range.end());
        self.edit(value, |shown| {
            let slider = Slider::new(shown, least..=most).clamping(SliderClamping::Edits).logarithmic(least > 0.0);
            ui.add(slider.suffix(self.unit).max_decimals(2).text(label))
        })
    }

    /// Returns whether the value was edited.
    pub fn number(&self, ui: &mut Ui, label: &str, value: &mut f32) -> bool {
        let label = ui.label(label);
        self.field(ui, &label, value)
    }

    /// A [`number`](Self::number) whose label is drawn already.
    pub fn field(&self, ui: &mut Ui, label: &egui::Response, value: &mut f32) -> bool {
        let response = self.edit(value, |shown| {
            let speed = 0.02_f32.max(0.005 * shown.abs());
            let field = DragValue::new(shown).range(self.range.clone()).clamp_existing_to_range(false);
            ui.add(field.speed(speed).suffix(self.unit).min_decimals(2).max_decimals(3))
        });
        response.labelled_by(label.id).changed()
    }

    pub fn vector(&self, ui: &mut Ui, [x, y]: [&str; 2], value: &mut Vec2) -> bool {
        ui.horizontal(|ui| self.number(ui, x, &mut value.x) | self.number(ui, y, &mut value.y)).inner
    }

    fn edit(&self, value: &mut f32, widget: impl FnOnce(&mut f32) -> egui::Response) -> egui::Response {
        let mut shown = *value / self.scale;
        let mut response = widget(&mut shown);
        // A NaN differs from itself, which egui takes for an edit.
        if response.changed() && shown.is_finite() {
            *value = shown * self.scale;
        } else {
            response.flags.remove(egui::response::Flags::CHANGED);
        }
        response
    }
}
