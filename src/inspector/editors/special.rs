//! Editors for the few types whose fields are not what one would edit.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};

use super::{Editor, Spot};
use crate::{inspector::widgets::Described, prelude::*, tuning::Patch};

const LAYERS_IN_A_ROW: u32 = 16;

impl Editor<'_> {
    /// `None` if it is of no such type.
    pub(super) fn special(&mut self, ui: &mut Ui, value: &dyn PartialReflect, spot: &Spot) -> Option<Option<Patch>> {
        let value = value.try_as_reflect()?;
        let mut outcome = value.downcast_ref().map(|transform| self.transform(ui, transform, spot));
        outcome = outcome.or_else(|| value.downcast_ref().map(|&set| layers(ui, set, spot).map(Patch::whole)));
        outcome = outcome.or_else(|| value.downcast_ref().map(|&old| color(ui, old, spot).map(Patch::whole)));
        outcome = outcome.or_else(|| value.downcast_ref().map(|map| self.tiles(ui, map, spot)));
        outcome.or_else(|| value.downcast_ref().map(|forces| self.forces(ui, forces, spot)))
    }

    /// Edits a copy, and returns whether it did.
    fn typed<T: Reflect>(
        &mut self,
        ui: &mut Ui,
        value: &mut T,
        spot: &Spot,
        (label, quantity): (&str, Quantity),
    ) -> bool {
        let patch =
            self.value(ui, value.as_partial_reflect(), &Spot { docs: None, ..spot.below(label).measuring(quantity) });
        patch.map(|patch| patch.apply(value.as_partial_reflect_mut())).is_some()
    }

    fn transform(&mut self, ui: &mut Ui, old: &Transform, spot: &Spot) -> Option<Patch> {
        let mut position = old.translation.xy();
        let mut scale = old.scale.xy();
        let old_angle = (old.rotation * Vec3::X).xy().to_angle();
        let mut angle = old_angle;
        self.typed(ui, &mut position, spot, ("position", Quantity::LENGTH));
        let is_turned = self.typed(ui, &mut angle, spot, ("angle", Quantity::ANGLE));
        self.typed(ui, &mut scale, spot, ("scale", Quantity::NUMBER));
        let turned = (Quat::from_rotation_z(angle - old_angle) * old.rotation).normalize();
        let new = Transform {
            translation: position.extend(old.translation.z),
            rotation: if is_turned {
                if turned.is_finite() { turned } else { Quat::from_rotation_z(angle) }
            } else {
                old.rotation
            },
            scale: scale.extend(old.scale.z),
        };
        Patch::between(old, &new).filter(|_| is_turned || (position, scale) != (old.translation.xy(), old.scale.xy()))
    }

    fn forces(&mut self, ui: &mut Ui, forces: &Forces, spot: &Spot) -> Option<Patch> {
        let id = ui.id().with("impulse");
        let mut impulse: Vec2 = ui.data(|data| data.get_temp(id)).unwrap_or(Vec2::Y * self.units_per_meter);
        self.typed(ui, &mut impulse, spot, ("impulse", Quantity::new("N·s", 1)));
        ui.data_mut(|data| data.insert_temp(id, impulse));
        let is_struck = spot.below(" ").row(ui, |ui| ui.button("Apply the impulse").clicked());
        is_struck.then(|| Patch::whole(forces.clone().apply_impulse(impulse).clone()))
    }

    fn tiles(&mut self, ui: &mut Ui, map: &TileCollider, spot: &Spot) -> Option<Patch> {
        let mut cell_size = map.cell_size;
        let mut size = map.size();
        let mut cell = self.selected_cell.unwrap_or_default();
        let count = Quantity::NUMBER.within(1.0, 1e9);
        let last = size.as_vec2() - 1.0;
        let is_scaled = self.typed(ui, &mut cell_size, spot, ("cell size", Quantity::SIZE));
        let is_resized =
            self.typed(ui, &mut size.x, spot, ("columns", count)) | self.typed(ui, &mut size.y, spot, ("rows", count));
        self.typed(ui, &mut cell.x, spot, ("at column", Quantity::NUMBER.within(0.0, last.x.max(0.0))));
        self.typed(ui, &mut cell.y, spot, ("at row", Quantity::NUMBER.within(0.0, last.y.max(0.0))));
        *self.selected_cell = Some(cell);
        let choose = |ui: &mut Ui| {
            let is_clicked =
                |&tile: &Tile| ui.selectable_label(map.get(cell) == Some(tile), format!("{tile:?}")).clicked();
            Tile::ALL.iter().copied().filter(is_clicked).last()
        };
        let chosen = ui.horizontal_wrapped(choose).inner;

        let mut new = if is_resized {
            let resized = TileCollider::from_fn(cell_size, size, |cell| map.get(cell).unwrap_or_default());
            resized.inspect_err(|error| self.refusal = Some(format!("in the TileCollider, {error}"))).ok()?
        } else {
            (is_scaled || chosen.is_some()).then(|| map.clone())?
        };
        new.cell_size = cell_size;
        chosen.map(|tile| new.set(cell, tile));
        Some(Patch::whole(new))
    }
}

/// A small square for each.
fn layers(ui: &mut Ui, old: Layers, spot: &Spot) -> Option<Layers> {
    let mut new = spot.row(ui, |ui| {
        let mut offer = |label: &str, set: Layers| {
            ui.small_button(label).named(&format!("{} {label}", spot.path)).clicked().then_some(set)
        };
        offer("all", Layers::ALL).or(offer("none", Layers::NONE)).unwrap_or(old)
    });
    let side = (ui.available_width() / LAYERS_IN_A_ROW as f32).floor();
    for start in [0, LAYERS_IN_A_ROW] {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            ui.spacing_mut().button_padding = egui::Vec2::ZERO;
            for layer in start..start + LAYERS_IN_A_ROW {
                let square = egui::Button::new(egui::RichText::new(layer.to_string()).small())
                    .selected(old & Layers::bit(layer) != Layers::NONE);
                if ui.add_sized([side - 1.0, side], square).named(&format!("{} {layer}", spot.path)).clicked() {
                    new.0 ^= Layers::bit(layer).0;
                }
            }
        });
    }
    (new != old).then_some(new)
}

fn color(ui: &mut Ui, old: Color, spot: &Spot) -> Option<Color> {
    let mut channels: [u8; 4] = old.to_srgba().to_u8_array();
    let is_changed: bool = spot.row(ui, |ui| ui.color_edit_button_srgba_unmultiplied(&mut channels).changed());
    is_changed.then(|| Srgba::from_u8_array(channels).into())
}
