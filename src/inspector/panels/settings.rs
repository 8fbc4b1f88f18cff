//! `VerletSettings`, and the counts.

use bevy::prelude::*;
use bevy_egui::egui::Ui;

use crate::{
    inspector::{
        apps_settings,
        editors::{Editor, Spot},
        history,
        widgets::{card, gesture, hint},
    },
    prelude::*,
    tuning::{Change, Patch, Target, TunableType, settings_of},
};

pub(in crate::inspector) fn show(ui: &mut Ui, world: &mut World) {
    let settings = settings_of(world);
    let kind = TunableType::of::<VerletSettings>();
    let units_per_meter =
        Some(settings.units_per_meter).filter(|it| VerletSettings::SCALES.contains(it)).unwrap_or(100.0);
    let (mut patch, refusal) = card(ui, |ui| {
        let registry = world.resource::<AppTypeRegistry>().read();
        let mut editor =
            Editor { world, registry: &registry, units_per_meter, selected_cell: &mut None, refusal: None };
        (editor.value(ui, &settings, &Spot::root(kind.info)), editor.refusal)
    });
    if let Some(refusal) = refusal {
        history::refuse(world, refusal);
    }
    if ui.button("Reset the settings").on_hover_text("To those that the app has set").clicked() {
        patch = Patch::between(&settings, &VerletSettings { paused: settings.paused, ..apps_settings::get(world) });
    }
    if let Some(patch) = patch {
        history::commit(
            world,
            "the edit to the settings",
            gesture(ui),
            &vec![(Target::Settings, kind, Change::Edit(patch))],
        );
    }
    if let Some(&VerletStats { bodies, sleeping, colliders, links, pairs, contacts, steps }) = world.get_resource() {
        ui.separator();
        hint(ui, format!("Bodies: {bodies}   Asleep: {sleeping}   Colliders: {colliders}   Links: {links}"));
        hint(ui, format!("Near pairs: {pairs}   Contacts: {contacts}   Steps: {steps}"));
    }
}
