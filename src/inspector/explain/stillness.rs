//! Why an entity does not move.

use bevy::prelude::*;

use super::{Case, Finding, links_of};
use crate::{
    bridge::supports_of,
    components::is_a_link,
    inspector::{picking::body_above, time::clock, widgets::figure},
    prelude::*,
    tuning::{Change, Patch, Target, TunableType},
};

/// Slower than this is still, in m/s.
const STILL: f32 = 0.02;

pub(in crate::inspector) fn stillness(world: &mut World, entity: Entity) -> Vec<Finding> {
    let links = links_of(world, entity);
    let mut case = Case::open(world, &[entity]);
    let world: &World = case.world;
    match body_above(world, entity) {
        _ if case.check_presence(entity) => {}
        None if world.get_entity(entity).is_ok_and(is_a_link) => match links.first() {
            Some(state) => {
                let force = figure(state.force.length() / case.settings.units_per_meter);
                case.say(format!("It is a link, and bears {force} N. Only its ends move."), None);
            }
            None => case.say("It is a link, and may be waiting for an end. Only its ends move.", None),
        },
        None => case.say("It has no PriorPosition, so it is no body and stays put.", case.set_loose(entity)),
        Some(body) => {
            if body != entity {
                case.say(format!("It is a part of {}, and moves with that.", case.title(body)), None);
            }
            if body == entity || !case.check_presence(body) {
                case.check_body(body, &links);
            }
        }
    }
    if case.supports.contains(&entity) && world.get::<PriorPosition>(entity).is_none() {
        case.say("Bodies rest on it or hang from it, and would fall with it.", None);
    }
    if clock::is_paused(world) {
        case.say("The physics is paused.", None);
    }
    case.findings
}

impl Case<'_> {
    fn check_body(&mut self, body: Entity, links: &[LinkState]) {
        let world = self.world;
        let meter = self.settings.units_per_meter;
        let count = self.findings.len();
        let speed = world.get::<PriorPosition>(body).map_or(0.0, |prior| prior.velocity().length()) / meter;
        if speed > STILL {
            return self.say(format!("It does move, at {} m/s.", figure(speed)), None);
        }
        if world.get::<Kinematic>(body).is_some() {
            let sentence = "It is Kinematic, so nothing pushes it. It moves when your code moves it.";
            return self.say(sentence, self.set_loose(body));
        }
        let own = world.get::<Acceleration>(body).map_or(Vec2::ZERO, |own| own.0);
        match world.get::<Gravity>(body).map(|gravity| gravity.acceleration(self.settings.gravity)) {
            None if own == Vec2::ZERO => {
                self.say("It has no Gravity, so nothing pulls on it.", self.add::<Gravity>(body))
            }
            Some(Vec2::ZERO) if own == Vec2::ZERO && self.settings.gravity == Vec2::ZERO => {
                let normal =
                    VerletSettings { gravity: VerletSettings::for_units_per_meter(meter).gravity, ..self.settings };
                let change = Patch::between(&self.settings, &normal).map(Change::Edit);
                let fix = change.map(|it| {
                    (
                        "Turn gravity on in the settings".into(),
                        vec![(Target::Settings, TunableType::of::<VerletSettings>(), it)],
                    )
                });
                self.say("The gravity in the settings is 0.", fix);
            }
            Some(Vec2::ZERO) if own == Vec2::ZERO => {
                self.say("Its Gravity is 0.", self.set("Reset", body, TunableType::of::<Gravity>()))
            }
            Some(gravity) if gravity + own == Vec2::ZERO => self.say("Its Acceleration cancels its Gravity.", None),
            gravity => {
                let drag = world.get::<LinearDrag>(body).map_or(0.0, |drag| drag.0);
                if (gravity.unwrap_or_default() + own).length() < STILL * meter * drag {
                    self.say("Its Drag is so high that it hardly creeps.", self.remove::<LinearDrag>(body));
                }
            }
        }
        if world.get::<LockedAxes>(body).is_some_and(|locked| locked.x || locked.y) {
            self.say("LockedAxes keeps it from moving along x or y.", self.remove::<LockedAxes>(body));
        }
        if world.get::<MaxSpeed>(body).is_some_and(|most| most.0 <= STILL * meter) {
            self.say("Its MaxSpeed is next to 0.", self.remove::<MaxSpeed>(body));
        }
        if let Some(&support) = supports_of(world, body).first() {
            self.say(format!("It rests against {}.", self.title(support)), None);
        }
        if let Some(state) = links.iter().find(|state| state.force != Vec2::ZERO) {
            self.say(format!("It is held by {}.", self.title(state.link)), None);
        }
        if let Some((_, changes)) = self.remove::<Sleeping>(body) {
            self.say(
                "It is asleep, until something disturbs it.",
                Some((format!("Wake {}", self.title(body)), changes)),
            );
        }
        if self.findings.len() == count {
            self.say("Nothing holds it back. It is still just now.", None);
        }
    }
}
