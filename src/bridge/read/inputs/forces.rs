//! Turns what `Forces` was given into accelerations.

use bevy::prelude::*;

use crate::{
    components::Forces,
    engine::Body,
    validation::{Fault, finite, finite_vector},
};

#[derive(Default)]
pub(super) struct Effect {
    /// `None` if no force was applied.
    pub acceleration: Option<Vec3>,
    pub kick: Vec3,
    /// What was wrong with a push that was left out.
    pub fault: Option<Fault>,
}

pub(super) fn drain(forces: &mut Forces, body: &Body) -> Effect {
    let mut effect = Effect::default();
    forces.is_quiet = false;
    for push in forces.pushes.drain(..) {
        let arm = push.point.map_or(Vec2::ZERO, |point| point - body.center_of_mass());
        let change = push.vector.extend(push.torque + arm.perp_dot(push.vector)) * body.inverse_mass;
        let subject = if push.is_impulse {
            "an impulse given to Forces, over its mass,"
        } else {
            "a force given to Forces, over its mass,"
        };
        match finite(subject, change.z).and(finite_vector(subject, change.xy())) {
            Err(fault) => effect.fault = Some(fault),
            Ok(_) if push.is_impulse => effect.kick += change,
            Ok(_) => *effect.acceleration.get_or_insert_default() += change,
        }
    }
    effect
}
