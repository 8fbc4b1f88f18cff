//! Checkboxes that add and remove components, with their fields below.

use core::ops::DerefMut;

use bevy::{ecs::component::Mutable, prelude::*};
use bevy_egui::egui::{self, Ui};

use super::widgets::Quantity;

pub(super) trait Editable: Component<Mutability = Mutable> + Clone + PartialEq {}

impl<T: Component<Mutability = Mutable> + Clone + PartialEq> Editable for T {}

pub(super) struct Editor<'a> {
    pub ui: &'a mut Ui,
    pub world: &'a mut World,
    pub entity: Entity,
}

impl Editor<'_> {
    /// A component that is one number, on one line.
    pub fn number<T: Editable + DerefMut<Target = f32>>(&mut self, name: &str, initial: T, quantity: &Quantity) {
        self.ui.horizontal(|ui| {
            edit(ui, self.world, self.entity, name, initial, |ui, label, value| {
                on_a_copy(value, |value| _ = quantity.field(ui, label, value));
            });
        });
    }

    pub fn component<T: Editable>(&mut self, name: &str, initial: T, fields: impl FnOnce(&mut Ui, &mut T)) {
        self.in_place(name, initial, |ui, value| on_a_copy(value, |value| fields(ui, value)));
    }

    /// The fields of a component that can't be added here. Returns whether the entity has it.
    pub fn if_present<T: Editable>(&mut self, name: &str, fields: impl FnOnce(&mut Ui, &mut T)) -> bool {
        let Some(component) = self.world.get_mut::<T>(self.entity) else { return false };
        self.ui.label(name);
        on_a_copy(component, |value| fields(self.ui, value));
        true
    }

    /// For a component that is too large to copy in every frame. `fields` must write only edits.
    pub fn in_place<T: Editable>(&mut self, name: &str, initial: T, fields: impl FnOnce(&mut Ui, Mut<T>)) {
        let indented = egui::Frame::NONE.outer_margin(egui::Margin { left: 18, ..default() });
        edit(self.ui, self.world, self.entity, name, initial, |ui, _, value| {
            indented.show(ui, |ui| ui.push_id(name, |ui| fields(ui, value)));
        });
    }
}

/// Merely looking at a component must not mark it changed.
fn on_a_copy<T: Editable>(mut component: Mut<T>, change: impl FnOnce(&mut T)) {
    let mut copy = component.clone();
    change(&mut copy);
    component.set_if_neq(copy);
}

/// A checkbox that adds or removes a component, and `fields` while it is there.
fn edit<T: Editable>(
    ui: &mut Ui,
    world: &mut World,
    entity: Entity,
    name: &str,
    initial: T,
    fields: impl FnOnce(&mut Ui, &egui::Response, Mut<T>),
) {
    // Unticking a component and ticking it again brings back its values.
    let stash = egui::Id::new((entity, name));
    let Ok(mut entity) = world.get_entity_mut(entity) else { return };
    let checkbox = ui.checkbox(&mut entity.contains::<T>(), name);
    match (entity.get_mut::<T>(), checkbox.changed()) {
        (None, false) => {}
        (None, true) => _ = entity.insert(ui.data(|data| data.get_temp(stash)).unwrap_or(initial)),
        (Some(current), true) => {
            ui.data_mut(|data| data.insert_temp(stash, current.clone()));
            entity.remove::<T>();
        }
        (Some(current), false) => fields(ui, &checkbox, current),
    }
}
