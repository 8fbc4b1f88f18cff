//! Turns a character's input into its velocity for the coming step.

use bevy::prelude::*;

use super::{
    Character, CharacterInput, CharacterState, Orders,
    caster::{ShapeCaster, greater, lesser},
    footing::{Footing, UNDERFOOT},
    pace::Pace,
    state::{Intent, Memory},
};
use crate::{
    PriorRotation,
    gameplay::{fields::Surroundings, push::Push, view::PhysicsView},
};

/// It has been thrown off the ground if it leaves faster than this, in m/s.
pub(super) const PARTING: f32 = 0.05;
/// A change of less than this to its velocity, in m/s, does not keep it awake while it stands idle.
pub(super) const FIDGET: f32 = 0.01;
/// Ground that can move counts as level up to this slope. A force that follows its every tremor would keep it awake.
const LEVEL: f32 = 0.005;
/// It can swim with this share of it in water.
pub(super) const SWIMMING: f32 = 1.0 / 3.0;
/// It hangs from a link that pulls with this share of its weight.
const BORNE: f32 = 0.1;
/// The stick swings it with this share of its gravity.
const SWING: f32 = 0.25;

/// Adds the forces that keep it from slipping to `pushes`. `None` unless it is a character that is in the physics.
pub(in crate::gameplay) fn steer(
    view: &PhysicsView,
    character: EntityRef,
    around: Surroundings,
    seconds: f32,
    pushes: &mut Vec<Push>,
) -> Option<Orders> {
    let entity: Entity = character.id();
    let (tuning, &old_input, &old) =
        character.get_components::<(&Character, &CharacterInput, &CharacterState)>().ok()?;
    let body = view.bodies.get(entity).ok()?;
    let up = (-around.gravity).try_normalize().unwrap_or(old.up);
    let caster = ShapeCaster::new(view, entity, tuning, up)?;
    #[cfg(feature = "fluids")]
    let around: Surroundings = super::wading::wade(&caster, around, pushes);
    let velocity = body.prior.velocity();
    let gravity = around.gravity.length();
    let mass = body.mass.mass();
    let right = caster.right;

    let was_on = old.ground.filter(|it| (velocity - it.velocity).dot(it.normal) <= PARTING * caster.meter);
    let was_on = was_on.filter(|_| around.pull.dot(up) <= 0.0);
    let footing = was_on.and_then(|_| caster.footing(caster.position, 2.0 * UNDERFOOT * caster.meter, true));
    let is_hanging =
        footing.is_none() && view.links.holding(entity).any(|it| it.force.length() > BORNE * mass * gravity);
    let state =
        CharacterState { up, local_gravity: around.local_gravity, submerged: around.submerged, is_hanging, ..old };
    let mut orders = Orders::new(entity, state);
    let mut input = old_input;
    let memory = &mut orders.state.memory;

    let ground_velocity = footing.map(|footing| view.motion.next_surface_velocity(&footing.hit));
    let speed = match was_on.filter(|_| footing.is_some()) {
        Some(ground) => caster.speed_along(ground.normal, velocity - ground.velocity),
        None => velocity.dot(right) - memory.carried,
    };
    if let Some(velocity) = ground_velocity {
        memory.carried = velocity.dot(right);
    }
    let pace = Pace::new(speed, memory.run, tuning);
    let direction = input.direction();
    let pace = match old.wall {
        _ if is_hanging => pace.swung(tuning, direction * SWING * gravity * seconds),
        Some(wall)
            if footing.is_none() && wall.normal.dot(right) * direction < 0.0 && view.is_immovable(wall.entity) =>
        {
            pace.steered(tuning, 0.0, false, seconds)
        }
        _ => pace.steered(tuning, direction, footing.is_some(), seconds),
    };
    memory.run = pace.run;

    let has_hold = footing.is_some() || memory.coyote > 0.0 || (tuning.swims && around.submerged > SWIMMING);
    let jumps = takes_a_press(memory, &mut input, tuning, has_hold, seconds);
    let [full, short] = tuning.jump_speeds(gravity);
    let mut upward = velocity.dot(up);
    if jumps {
        upward = ground_velocity.map_or(greater(upward, full), |ground| greater(ground.dot(up), 0.0) + full);
        memory.rise = full;
        memory.coyote = 0.0;
    }
    if input.is_let_go && memory.rise > short {
        upward -= core::mem::replace(&mut memory.rise, short) - short;
    }

    let mut flight = right * (memory.carried + pace.speed) + up * upward;
    if (footing.is_none() || jumps) && pace.run != 0.0 {
        let excess = caster.run_into_a_slope(flight + around.pull * seconds, pace.run, seconds);
        flight -= right * excess;
        memory.run = pace.run - excess;
    }
    let mut intent = Intent { position: caster.position, velocity: flight, pull: around.pull, ground: None };
    if let Some((footing, ground_velocity)) = footing.zip(ground_velocity).filter(|_| !jumps) {
        let stride = caster.stride(&footing, pace.speed * seconds);
        let speed = if stride.distance == pace.speed * seconds { pace.speed } else { stride.distance / seconds };
        intent.velocity = ground_velocity + caster.course_on(footing.hit.normal) * speed;
        intent.ground = Some([footing.push, ground_velocity]);
        orders.shift = stride.shift;
        hold_fast(&caster, &footing, around.pull * mass, tuning.grip * mass, seconds, pushes);
        if let Some(wall) =
            old.wall.filter(|wall| wall.normal.dot(right) * direction < 0.0 && wall.entity != footing.hit.entity)
        {
            pushes.extend(brace(&caster, &footing, wall.entity, (intent.velocity - velocity) / seconds));
        }
    }
    memory.intent = Some(intent);
    orders.state.jumps = old.jumps.wrapping_add(jumps.into());
    orders.drops = core::mem::take(&mut input.drops);
    let change: Vec2 = intent.velocity - velocity;
    if intent.ground.is_none() || direction != 0.0 || change.length() > FIDGET * caster.meter {
        orders.velocity = Some(intent.velocity);
    } else if change != Vec2::ZERO {
        pushes.push(Push { impulse: change * mass, ..Push::force(entity, Vec2::ZERO, None).quiet() });
    }
    orders.input = Some(input);
    Some(orders)
}

/// Returns whether it jumps.
fn takes_a_press(
    memory: &mut Memory,
    input: &mut CharacterInput,
    tuning: &Character,
    has_hold: bool,
    seconds: f32,
) -> bool {
    let waiting = core::mem::take(&mut input.jumps).then_some(tuning.jump_buffer_seconds).or(memory.buffer);
    memory.buffer = waiting.filter(|&left| !has_hold && left >= seconds).map(|left| left - seconds);
    waiting.is_some() && has_hold
}

/// Does what friction would for a body at rest: it hands the part of `load` that is along the ground on to that.
fn hold_fast(caster: &ShapeCaster, footing: &Footing, load: Vec2, grip: f32, seconds: f32, pushes: &mut Vec<Push>) {
    let held = if load.dot(caster.right).abs() <= grip { load } else { load.project_onto_normalized(caster.up) };
    // The force lasts the whole step, so it goes by the slope halfway through. One that lagged would pump a swing.
    let rotation: Option<&PriorRotation> = caster.view.bodies.get(footing.hit.entity).ok().and_then(|it| it.rotation);
    let turn: f32 = 0.5 * seconds * rotation.map_or(0.0, PriorRotation::spin);
    let slip: Vec2 = held.reject_from(footing.push + footing.push.perp() * turn);
    let least: f32 = if caster.view.is_immovable(footing.hit.entity) { 0.0 } else { LEVEL * load.length() };
    if slip.length() > least {
        pushes.push(Push::force(caster.entity, -slip, None).quiet());
        pushes.push(Push::force(footing.hit.entity, slip, Some(footing.hit.point)).quiet());
    }
}

/// The ground takes the reaction to a push on a movable `wall`. Otherwise a rider could drive a cart by leaning on its load.
fn brace(caster: &ShapeCaster, footing: &Footing, wall: Entity, acceleration: Vec2) -> Option<Push> {
    let mass_of = |entity: Entity| caster.view.bodies.get(entity).ok().map(|body| body.mass.mass());
    let ground: Entity = footing.hit.entity;
    let (own, borne): (f32, f32) = (mass_of(caster.entity)?, mass_of(wall).and(mass_of(ground))?);
    // All of it would shoot a pebble from under its feet.
    let mass: f32 = lesser(own, borne);
    let force: Vec2 = -mass * acceleration.reject_from_normalized(footing.push);
    Some(Push::force(ground, force, Some(footing.hit.point)))
}
