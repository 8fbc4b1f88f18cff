//! Number editors. They show metres, and leave a value alone until it is edited.

use core::{cell::Cell, time::Duration};

use bevy::prelude::*;
use bevy_egui::egui::{DragValue, Slider, SliderClamping, Ui};

use super::{Editor, Spot};
use crate::{
    inspector::widgets::{Described, figure},
    tuning::Patch,
};

/// The field beside a slider, in points.
const FIELD_WIDTH: f32 = 72.0;
const NOISE: f64 = 1e-4;

/// A number of any type.
#[derive(Clone, Copy)]
pub(super) struct Number {
    value: f64,
    is_whole: bool,
    /// Makes one of the same type, as near as that can be.
    pub remake: fn(f64) -> Patch,
}

pub(super) fn read(value: &dyn PartialReflect) -> Option<Number> {
    macro_rules! of_types {
        ($is_whole:literal: $($kind:ty),*) => {$(
            if let Some(&number) = value.try_downcast_ref::<$kind>() {
                return Some(Number { value: number as f64, is_whole: $is_whole, remake: |it| Patch::whole(it as $kind) });
            }
        )*};
    }
    of_types!(false: f32, f64);
    of_types!(true: i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);
    let &duration = value.try_downcast_ref::<Duration>()?;
    let remake = |seconds: f64| Patch::whole(Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX));
    Some(Number {
        value: if duration > Duration::MAX / 2 { f64::INFINITY } else { duration.as_secs_f64() },
        is_whole: false,
        remake,
    })
}

impl Editor<'_> {
    /// A number or a `Vec2`, across the rest of the line.
    pub(super) fn numeric(&mut self, ui: &mut Ui, value: &dyn PartialReflect, spot: &Spot) -> Option<Patch> {
        if let Some(&old) = value.try_downcast_ref::<Vec2>() {
            let width = 0.5 * (ui.available_width() - ui.spacing().item_spacing.x);
            let [x, y] = [("x", old.x), ("y", old.y)]
                .map(|(axis, old)| self.field(ui, read(&old)?, &spot.below(axis), width).map(|new| new as f32));
            return x.or(y).and_then(|_| Patch::between(&old, &Vec2::new(x.unwrap_or(old.x), y.unwrap_or(old.y))));
        }
        let number = read(value)?;
        let slid = self.slider(ui, number, spot);
        self.field(ui, number, spot, ui.available_width()).or(slid).map(number.remake)
    }

    fn slider(&self, ui: &mut Ui, number: Number, spot: &Spot) -> Option<f64> {
        let [least, most] = spot.quantity.usual?.map(f64::from);
        let scale = f64::from(spot.quantity.scale(self.units_per_meter));
        ui.spacing_mut().slider_width = (ui.available_width() - FIELD_WIDTH - ui.spacing().item_spacing.x).max(20.0);
        let mut shown = Some(number.value / scale).filter(|shown| !shown.is_nan()).unwrap_or(least).clamp(least, most);
        let slider = Slider::new(&mut shown, least..=most)
            .show_value(false)
            .clamping(SliderClamping::Edits)
            .logarithmic(least > 0.0);
        let slider = if number.is_whole { slider.step_by(1.0) } else { slider };
        ui.add(slider).named(&spot.path).changed().then_some(shown * scale)
    }

    fn field(&mut self, ui: &mut Ui, number: Number, spot: &Spot, width: f32) -> Option<f64> {
        let [least, most] = spot.quantity.range.map(f64::from);
        let scale = f64::from(spot.quantity.scale(self.units_per_meter));
        let old = number.value / scale;
        let unit = spot.quantity.unit;
        let mut shown = old;
        let speed = if number.is_whole { 0.1 } else { 0.01_f64.max(0.005 * old.abs().min(1e6)) };
        let field = DragValue::new(&mut shown).speed(speed).range(least..=most).clamp_existing_to_range(false);
        let format = |value: f64| match value {
            _ if number.is_whole => format!("{value:.0}"),
            // Where a value can have either sign, this is what rounding leaves of 0.
            _ if least < 0.0 && value.abs() < NOISE => "0".into(),
            _ => figure(value),
        };
        let typed: Cell<Option<String>> = Cell::new(None);
        let parse_in_range = |text: &str| {
            let number: Option<f64> = parse(text).filter(|&it| (least as f32..=most as f32).contains(&(it as f32)));
            typed.set(number.is_none().then(|| text.trim().to_owned()));
            number
        };
        // Typing 20 over 10 must not pass through 2.
        let field =
            field.update_while_editing(false).custom_formatter(|value, _| format(value)).custom_parser(parse_in_range);
        let field = field.suffix(if matches!(unit, "" | "°") { unit.to_owned() } else { format!(" {unit}") });
        let response =
            ui.add_sized([width, ui.spacing().interact_size.y], field).named(&spot.path).with_docs(spot.docs);
        if let Some(text) = typed.take().filter(|text| *text != format(old)) {
            let wanted: String = match parse(&text) {
                Some(_) => format!("from {} to {} {unit}", figure(least), figure(most)),
                None => "a number, such as 0.5".into(),
            };
            self.refusal = Some(format!("{} can't be {text:?}; it must be {}", spot.path, wanted.trim_end()));
        }
        // Leaving the field enters the text that it shows, which is rounded.
        let is_new = response.changed()
            && !shown.is_nan()
            && shown != old
            && (response.dragged() || parse(&format(old)) != Some(shown));
        let shown = if number.is_whole { shown.round() } else { shown };
        is_new.then_some(shown.clamp(least, most) * scale)
    }
}

fn parse(text: &str) -> Option<f64> {
    text.trim().replace('∞', "inf").replace('−', "-").parse().ok().filter(|number: &f64| !number.is_nan())
}
