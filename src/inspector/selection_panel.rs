//! Editors for the selected entity's components.

use core::ops::DerefMut;

use bevy::{ecs::component::Mutable, prelude::*};
use bevy_egui::egui::{self, Ui};

use super::widgets::Quantity;
use crate::{Drag, prelude::*};

pub(super) fn show(ui: &mut Ui, world: &mut World, selected: &mut Option<Entity>, settings: &VerletSettings) {
    *selected = selected.filter(|&entity| world.get_entity(entity).is_ok());
    let Some(entity) = *selected else {
        ui.label("Click a body or a collider to edit it.");
        return;
    };
    ui.horizontal(|ui| {
        ui.strong(
            world.get::<Name>(entity).map_or_else(|| format!("Entity {entity}"), |name| format!("{name} ({entity})")),
        );
        if let Some(body) = body_above(world, entity)
            && ui.small_button("Select its body").clicked()
        {
            *selected = Some(body);
        }
        if ui.small_button("Deselect").clicked() {
            *selected = None;
        }
    });
    if let (Some(mass), Some(_)) = (world.get::<ComputedMass>(entity), world.get::<PriorPosition>(entity)) {
        ui.label(format!("{:.3} kg", mass.mass()));
    }
    ui.push_id(entity, |ui| {
        let mut editor = Editor { ui, world, entity };
        editor.motion(settings);
        editor.shapes(settings.units_per_meter);
        editor.matter();
    });
}

/// The body that `entity`'s colliders are on, if that is another entity.
fn body_above(world: &World, entity: Entity) -> Option<Entity> {
    super::outlines::body_of(entity, |entity| world.get::<PriorPosition>(entity).is_some(), |entity| world.get(entity))
        .filter(|&body| body != entity)
}

struct Editor<'a> {
    ui: &'a mut Ui,
    world: &'a mut World,
    entity: Entity,
}

impl Editor<'_> {
    fn motion(&mut self, settings: &VerletSettings) {
        let meter = settings.units_per_meter;
        let (speed, acceleration) = (Quantity::signed(meter, " m/s"), Quantity::signed(meter, " m/s²"));
        let rate = Quantity::new(1.0, " /s", 0.0..=1000.0);

        self.component("PriorPosition", PriorPosition::default(), |ui, prior| {
            let (mut velocity, mut point) = (prior.velocity(), prior.get());
            if speed.vector(ui, ["vx", "vy"], &mut velocity) {
                prior.set_velocity(velocity);
            }
            if Quantity::signed(meter, " m").vector(ui, ["prior x", "y"], &mut point) {
                prior.set(point);
            }
        });
        self.component("PriorRotation", PriorRotation::default(), |ui, prior| {
            let mut spin = prior.spin();
            if ui.horizontal(|ui| Quantity::signed(1.0, " rad/s").number(ui, "spin", &mut spin)).inner {
                prior.set_spin(spin);
            }
        });
        self.component("Gravity", Gravity::default(), |ui, gravity| {
            ui.horizontal(|ui| {
                let mut custom = matches!(gravity, Gravity::Custom(_));
                if let Gravity::Scaled(scale) = gravity {
                    Quantity::signed(1.0, "").number(ui, "scale", scale);
                }
                if ui.checkbox(&mut custom, "Custom").changed() {
                    *gravity = if custom { Gravity::Custom(gravity.acceleration(settings.gravity)) } else { default() };
                }
            });
            if let Gravity::Custom(own) = gravity {
                acceleration.vector(ui, ["gx", "gy"], own);
            }
        });
        self.component("Acceleration", Acceleration::default(), |ui, own| {
            _ = acceleration.vector(ui, ["ax", "ay"], own)
        });
        self.number("Drag", Drag(1.0), &rate);
        self.number("AngularDrag", AngularDrag(1.0), &rate);
    }

    fn shapes(&mut self, meter: f32) {
        let length = Quantity::new(meter, " m", 0.001..=1e6);
        // A new collider covers what the entity has already, or else is half a metre across.
        let scale =
            self.world.get::<Transform>(self.entity).map_or(1.0, |it| it.scale.xy().abs().max_element().max(1e-6));
        let circle = self.world.get::<CircleCollider>(self.entity).map(|circle| 2.0 * circle.radius);
        let rectangle = self.world.get::<BoxCollider>(self.entity).map(|rectangle| rectangle.size().min_element());
        let across = circle.or(rectangle).filter(|&across| across > 0.0).unwrap_or(0.5 * meter / scale);

        self.component("BoxCollider", BoxCollider::new(across, across), |ui, collider| {
            let mut size = collider.size();
            length.vector(ui, ["width", "height"], &mut size);
            *collider = BoxCollider::new(size.x, size.y);
        });
        self.component("CircleCollider", CircleCollider::new(0.5 * across), |ui, collider| {
            ui.horizontal(|ui| length.number(ui, "radius", &mut collider.radius));
        });
    }

    fn matter(&mut self) {
        let mass = self.world.get::<ComputedMass>(self.entity).map_or(1.0, ComputedMass::mass);
        self.number("Mass", Mass(mass), &Quantity::new(1.0, " kg", 0.001..=1e9));
        self.number("Friction", Friction::default(), &Quantity::new(1.0, "", 0.0..=10.0));
        self.number("Restitution", Restitution::default(), &Quantity::new(1.0, "", 0.0..=1.0));
    }

    /// A component that is one number, on one line.
    fn number<T: Editable + DerefMut<Target = f32>>(&mut self, name: &str, initial: T, quantity: &Quantity) {
        self.ui.horizontal(|ui| {
            edit(ui, self.world, self.entity, name, initial, |ui, label, value| _ = quantity.field(ui, label, value));
        });
    }

    fn component<T: Editable>(&mut self, name: &str, initial: T, fields: impl FnOnce(&mut Ui, &mut T)) {
        let indented = egui::Frame::NONE.outer_margin(egui::Margin { left: 18, ..default() });
        edit(self.ui, self.world, self.entity, name, initial, |ui, _, value| {
            _ = indented.show(ui, |ui| fields(ui, value))
        });
    }
}

/// A checkbox that adds or removes a component, and `fields` while it is there.
fn edit<T: Editable>(
    ui: &mut Ui,
    world: &mut World,
    entity: Entity,
    name: &str,
    initial: T,
    fields: impl FnOnce(&mut Ui, &egui::Response, &mut T),
) {
    // Unticking a component and ticking it again brings back its values.
    let stash = egui::Id::new((entity, name));
    let Ok(mut entity) = world.get_entity_mut(entity) else { return };
    let current = entity.get::<T>().copied();
    let checkbox = ui.checkbox(&mut current.is_some(), name);
    match (current, checkbox.changed()) {
        (None, false) => {}
        (None, true) => _ = entity.insert(ui.data(|data| data.get_temp(stash)).unwrap_or(initial)),
        (Some(current), true) => {
            ui.data_mut(|data| data.insert_temp(stash, current));
            entity.remove::<T>();
        }
        (Some(mut edited), false) => {
            fields(ui, &checkbox, &mut edited);
            if let Some(mut component) = entity.get_mut::<T>() {
                component.set_if_neq(edited);
            }
        }
    }
}

trait Editable: Component<Mutability = Mutable> + Copy + PartialEq {}

impl<T: Component<Mutability = Mutable> + Copy + PartialEq> Editable for T {}
