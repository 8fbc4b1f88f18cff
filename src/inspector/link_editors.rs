//! Editors for the selected link or joint.

use bevy::prelude::*;
use bevy_egui::egui::Ui;

use super::{editor::Editor, widgets::Quantity};
use crate::prelude::*;

const FIRST_SPRING: Spring = Spring::new(2.0, 0.5);

/// The units of sliding, or of turning.
struct Way {
    position: Quantity,
    speed: Quantity,
    strength: Quantity,
}

impl Editor<'_> {
    /// Returns whether the entity is a link or a joint.
    pub fn links(&mut self, meter: f32) -> bool {
        let (force, torque) = (Quantity::new(meter, " N", 0.0..=1e9), Quantity::new(meter * meter, " N·m", 0.0..=1e9));
        let sliding =
            Way { position: Quantity::signed(meter, " m"), speed: Quantity::signed(meter, " m/s"), strength: force };
        let turning = Way {
            position: Quantity::signed(1f32.to_radians(), "°"),
            speed: Quantity::signed(1.0, " rad/s"),
            strength: torque,
        };
        let length = Quantity::new(meter, " m", 0.0..=1e6);

        let found = [
            self.if_present("Link", |ui, link: &mut Link| distance(ui, link, meter)),
            self.if_present("HingeJoint", |ui, it: &mut HingeJoint| {
                ui.checkbox(&mut it.ends_collide, "Ends collide");
                freedom(ui, (&mut it.limits, &turning), (&mut it.motor, &turning), &mut it.spring);
            }),
            self.if_present("WeldJoint", |ui, it: &mut WeldJoint| {
                ui.checkbox(&mut it.ends_collide, "Ends collide");
                optional(ui, "Spring", &mut it.spring, FIRST_SPRING, spring);
            }),
            self.if_present("SliderJoint", |ui, it: &mut SliderJoint| {
                ui.checkbox(&mut it.ends_collide, "Ends collide");
                freedom(ui, (&mut it.limits, &sliding), (&mut it.motor, &sliding), &mut it.spring);
            }),
            self.if_present("WheelJoint", |ui, it: &mut WheelJoint| {
                ui.checkbox(&mut it.ends_collide, "Ends collide");
                freedom(ui, (&mut it.limits, &sliding), (&mut it.motor, &turning), &mut it.spring);
            }),
        ];
        if !found.contains(&true) {
            return false;
        }
        let get = |In(link): In<Entity>, links: LinkQuery| links.get(link);
        let state = self.world.run_system_cached_with(get, self.entity).ok().flatten();
        self.ui.label(state.map_or("It is waiting for an end, or has a bad value.".to_owned(), |it| {
            format!("It bears {:.1} N and {:.1} N·m.", it.force.length() / meter, it.torque.abs() / (meter * meter))
        }));
        self.component("Breakable", Breakable::default(), |ui, it| {
            // A first limit must not break it at once.
            let limits = [
                ("breaking force", &mut it.force, &sliding.strength, state.map_or(0.0, |it| it.force.length())),
                ("breaking torque", &mut it.torque, &turning.strength, state.map_or(0.0, |it| it.torque.abs())),
                ("breaking stretch", &mut it.stretch, &length, state.map_or(0.0, |it| it.stretch.abs())),
            ];
            for (name, limit, quantity, now) in limits {
                optional(ui, name, limit, 4.0 * now + quantity.scale, |ui, value| _ = quantity.number(ui, name, value));
            }
        });
        true
    }
}

fn distance(ui: &mut Ui, link: &mut Link, meter: f32) {
    let as_spring = if let LinkKind::Spring(_) = link.kind { link.kind } else { LinkKind::Spring(FIRST_SPRING) };
    ui.horizontal(|ui| {
        for (kind, name) in [(LinkKind::Rod, "Rod"), (LinkKind::Rope, "Rope"), (as_spring, "Spring")] {
            ui.selectable_value(&mut link.kind, kind, name);
        }
        ui.checkbox(&mut link.ends_collide, "Ends collide");
    });
    ui.horizontal(|ui| {
        Quantity::new(meter, " m", 0.001..=1e6).number(ui, "length", &mut link.length);
        Quantity::new(meter, " m", 0.0..=1e6).number(ui, "thickness", &mut link.thickness);
    });
    if let LinkKind::Spring(it) = &mut link.kind {
        ui.horizontal(|ui| spring(ui, it));
    }
    for (anchor, labels) in link.anchors.iter_mut().zip([["first anchor x", "y"], ["second anchor x", "y"]]) {
        Quantity::signed(meter, " m").vector(ui, labels, anchor);
    }
}

fn freedom(
    ui: &mut Ui,
    limits: (&mut Option<Limits>, &Way),
    motor: (&mut Option<Motor>, &Way),
    it: &mut Option<Spring>,
) {
    let (position, wide) = (&limits.1.position, if limits.1.position.unit == "°" { 45.0 } else { 1.0 });
    optional(
        ui,
        "Limits",
        limits.0,
        Limits { min: -wide * position.scale, max: wide * position.scale },
        |ui, limits| {
            if position.number(ui, "min", &mut limits.min) {
                limits.min = limits.min.min(limits.max);
            }
            if position.number(ui, "max", &mut limits.max) {
                limits.max = limits.max.max(limits.min);
            }
        },
    );
    let Way { speed, strength, .. } = motor.1;
    optional(ui, "Motor", motor.0, Motor { speed: 0.0, strength: strength.scale }, |ui, motor| {
        speed.number(ui, "speed", &mut motor.speed);
        strength.number(ui, "strength", &mut motor.strength);
    });
    optional(ui, "Spring", it, FIRST_SPRING, spring);
}

fn spring(ui: &mut Ui, spring: &mut Spring) {
    Quantity::new(1.0, " Hz", 0.01..=1000.0).number(ui, "frequency", &mut spring.frequency);
    Quantity::new(1.0, "", 0.0..=100.0).number(ui, "damping", &mut spring.damping_ratio);
}

fn optional<T>(ui: &mut Ui, name: &str, value: &mut Option<T>, initial: T, fields: impl FnOnce(&mut Ui, &mut T)) {
    if ui.checkbox(&mut value.is_some(), name).changed() {
        *value = value.is_none().then_some(initial);
    }
    if let Some(value) = value {
        ui.horizontal(|ui| fields(ui, value));
    }
}
