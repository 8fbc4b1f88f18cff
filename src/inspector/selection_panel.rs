//! Editors for the selected entity's components.

use bevy::prelude::*;
use bevy_egui::egui::Ui;

use super::{Inspector, editor::Editor, widgets::Quantity};
use crate::{Drag, prelude::*};

pub(super) fn show(ui: &mut Ui, world: &mut World, inspector: &mut Inspector, settings: &VerletSettings) {
    let Inspector { selected, selected_cell, .. } = inspector;
    *selected = selected.filter(|&entity| world.get_entity(entity).is_ok());
    let Some(entity) = *selected else {
        ui.label("Click a body, a collider or a link to edit it.");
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
        if editor.links(settings.units_per_meter) {
            return;
        }
        editor.motion(settings);
        editor.shapes(settings.units_per_meter, selected_cell);
        editor.matter();
    });
}

/// The body that `entity`'s colliders are on, if that is another entity.
fn body_above(world: &World, entity: Entity) -> Option<Entity> {
    super::outlines::body_of(entity, |entity| world.get::<PriorPosition>(entity).is_some(), |entity| world.get(entity))
        .filter(|&body| body != entity)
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

    fn matter(&mut self) {
        let mass = self.world.get::<ComputedMass>(self.entity).map_or(1.0, ComputedMass::mass);
        self.number("Mass", Mass(mass), &Quantity::new(1.0, " kg", 0.001..=1e9));
        self.number("Friction", Friction::default(), &Quantity::new(1.0, "", 0.0..=10.0));
        self.number("Restitution", Restitution::default(), &Quantity::new(1.0, "", 0.0..=1.0));
    }
}
