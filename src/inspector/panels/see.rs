//! The overlays' switches.

use bevy::{prelude::*, reflect::Typed};
use bevy_egui::egui::Ui;

use crate::{Overlays, inspector::widgets::Described, tuning::fields_of};

const COLUMNS: usize = 4;

pub(in crate::inspector) fn show(ui: &mut Ui, world: &mut World) {
    let mut overlays = world.get_resource::<Overlays>().cloned().unwrap_or_default();
    let switches: Vec<_> =
        fields_of(Overlays::type_info()).into_iter().flatten().filter(|field| field.tunability().is_none()).collect();
    bevy_egui::egui::Grid::new("overlays").spacing([6.0, 3.0]).show(ui, |ui| {
        for row in switches.chunks(COLUMNS) {
            for field in row {
                if let Some(is_on) = field.write(&mut overlays).and_then(|value| value.try_downcast_mut::<bool>()) {
                    ui.checkbox(is_on, field.name).with_docs(field.docs);
                }
            }
            ui.end_row();
        }
    });
    world.get_resource_or_init::<Overlays>().set_if_neq(overlays);
}
