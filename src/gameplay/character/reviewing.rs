//! Sees what a step has done to a character, and keeps it on the ground.

use bevy::prelude::*;

use super::{
    Character, CharacterContact, CharacterInput, CharacterState, Orders,
    caster::{ShapeCaster, greater, lesser},
    footing::{Footing, UNDERFOOT},
    state::Intent,
    steering::{FIDGET, PARTING},
};
use crate::{Hit, gameplay::view::PhysicsView};

/// It has landed once it moves toward the ground, or from it, slower than this, in m/s.
const LANDED: f32 = 0.1;

// These are in metres.
/// A gap or an overlap of less than this is left to the solver.
const SLACK: f32 = 0.001;
/// A body that is this deep in it squeezes it, and crushes it at the second.
const SQUEEZED: f32 = 0.005;
const CRUSHED: f32 = 0.05;

/// `None` unless it was steered in this step.
pub(in crate::gameplay) fn review(view: &PhysicsView, character: EntityRef, seconds: f32) -> Option<Orders> {
    let entity: Entity = character.id();
    let (tuning, input, &old) = character.get_components::<(&Character, &CharacterInput, &CharacterState)>().ok()?;
    let body = view.bodies.get(entity).ok()?;
    let caster = ShapeCaster::new(view, entity, tuning, old.up)?;
    let velocity = body.prior.velocity();
    let mut orders = Orders::new(entity, old);
    let Orders { state, shift, velocity: new_velocity, .. } = &mut orders;
    let intent = state.memory.intent.take()?;
    (*shift, state.is_crushed) = way_out_of_a_squeeze(&caster);

    let surface = |hit: Hit| CharacterContact::new(hit, view.motion.surface_velocity(&hit));
    let footing = ground_to_keep(&caster, caster.position + *shift, &intent, velocity, seconds);
    state.ground = footing.map(|footing| surface(footing.hit));
    if let Some((footing, ground)) = footing.zip(state.ground) {
        *shift -= caster.up * if footing.gap > SLACK * caster.meter { footing.gap } else { 0.0 };
        if intent.ground.is_none() {
            *shift += undo_the_skid(&caster, &footing, &intent, seconds);
            state.landing_speed = greater((ground.velocity - intent.velocity).dot(caster.up), 0.0);
        }
        let speed = speed_kept(&caster, &footing, ground.velocity, &intent, velocity, seconds);
        let kept: Vec2 = ground.velocity + caster.course_on(ground.normal) * speed;
        let is_idle: bool = intent.ground.is_some() && input.direction() == 0.0;
        *new_velocity = (!is_idle || kept.distance(velocity) > FIDGET * caster.meter).then_some(kept);
        state.memory.coyote = tuning.coyote_seconds;
        state.memory.rise = 0.0;
        state.is_hanging = false;
    } else {
        let rise = lesser(state.memory.rise + intent.pull.dot(caster.up) * seconds, velocity.dot(caster.up));
        state.memory.coyote = greater(state.memory.coyote - seconds, 0.0);
        state.memory.rise = greater(rise, 0.0);
    }
    state.wall = caster.wall(caster.position + *shift, input.direction()).map(surface);
    state.ceiling = caster.ceiling(caster.position + *shift).map(surface);
    Some(orders)
}

/// One that walks follows the ground down, unless something has thrown it. Any other must have come to rest on it.
fn ground_to_keep(
    caster: &ShapeCaster,
    position: Vec2,
    intent: &Intent,
    velocity: Vec2,
    seconds: f32,
) -> Option<Footing> {
    let parting = |it: &Footing| (velocity - caster.view.motion.surface_velocity(&it.hit)).dot(it.push) / caster.meter;
    let underfoot = UNDERFOOT * caster.meter;
    let Some([normal, ground_velocity]) = intent.ground else {
        let has_weight = intent.pull.dot(caster.up) <= 0.0;
        return caster.footing(position, underfoot, false).filter(|it| has_weight && parting(it).abs() < LANDED);
    };
    let stride = (intent.velocity - ground_velocity) * seconds;
    let risen = greater((position - intent.position).dot(caster.up), 0.0);
    let fall = stride.dot(caster.right).abs() * caster.steepness + risen;
    // A bend or an edge pushes it square to the way that it then goes, but for what gravity does meanwhile.
    let change = velocity - intent.velocity;
    let way = (velocity - ground_velocity).normalize_or_zero();
    let is_deflected = change.dot(way).abs() < 0.5 * intent.pull.length() * seconds;
    let is_thrown =
        |it: &Footing| change.dot(normal) > PARTING * caster.meter && !is_deflected && parting(it) > PARTING;
    let footing = caster.footing(position, caster.tuning.step_height + fall + underfoot, true)?;
    let is_launched: bool = is_launched(caster, &footing, [velocity, ground_velocity], intent.pull.length());
    (!is_thrown(&footing) && !is_launched && (footing.gap < underfoot || !caster.is_at_a_brink(&footing)))
        .then_some(footing)
}

/// Whether a seesaw or a spring that rose with it has slowed so much that it flies higher than a step. `before` has its own
/// velocity and the ground's. A lift keeps it, however it turns.
fn is_launched(caster: &ShapeCaster, footing: &Footing, before: [Vec2; 2], gravity: f32) -> bool {
    let [own, grounds]: [f32; 2] = before.map(|velocity| velocity.dot(caster.up));
    let lead: f32 =
        lesser(own, grounds) - greater(caster.view.motion.surface_velocity(&footing.hit).dot(caster.up), 0.0);
    lead > PARTING * caster.meter
        && lead * lead > 2.0 * gravity * caster.tuning.step_height
        && !caster.view.is_immovable(footing.hit.entity)
}

/// To the right. A wall or a blow changes it, but not the ground's own push, as in a bend or a landing.
fn speed_kept(
    caster: &ShapeCaster,
    footing: &Footing,
    ground: Vec2,
    intent: &Intent,
    velocity: Vec2,
    seconds: f32,
) -> f32 {
    // It was held against the part of the pull that is along the ground that it set out on.
    let unheld = |[normal, then]: [Vec2; 2]| (then, intent.pull.project_onto_normalized(normal));
    let (base, pull) = intent.ground.map_or((ground, intent.pull), unheld);
    let [meant, measured] = [intent.velocity, velocity].map(|velocity| (velocity - base).dot(caster.right));
    let kept = meant + caster.speed_along(footing.push, velocity - intent.velocity - pull * seconds);
    lesser(greater(kept, lesser(meant, measured)), greater(meant, measured))
}

/// With no friction, it has slid down a slope for the rest of the step in which it landed.
fn undo_the_skid(caster: &ShapeCaster, footing: &Footing, intent: &Intent, seconds: f32) -> Vec2 {
    let skid = (caster.position - intent.position - intent.velocity * seconds).dot(caster.right);
    let is_a_skid = skid * footing.hit.normal.dot(caster.right) > 0.0
        && (SLACK * caster.meter..-intent.velocity.dot(caster.up) * seconds).contains(&skid.abs());
    let back = caster.course_on(footing.hit.normal) * -skid;
    if is_a_skid && caster.obstacle(caster.lifted(caster.position), back).is_none() { back } else { Vec2::ZERO }
}

/// The solver shares a squeeze out between both sides, but a level must not give. Returns whether it is crushed, too.
fn way_out_of_a_squeeze(caster: &ShapeCaster) -> (Vec2, bool) {
    let overlaps =
        |shift: Vec2| caster.view.space.overlap_shape(caster.shape.clone(), caster.position + shift, &caster.fine);
    let is_static = |hit: &Hit| caster.view.motion.center_of_mass(hit.entity).is_none();
    let is_a_limit = |hit: &Hit| is_static(hit) && !hit.is_one_way && hit.distance < -SLACK * caster.meter;
    let mut hits = overlaps(Vec2::ZERO);
    let mut shift = Vec2::ZERO;
    let is_pressed = |hits: &[Hit], depth: f32, by: fn(&Hit) -> bool| {
        hits.iter().any(|hit| !is_static(hit) && by(hit) && hit.distance < -depth * caster.meter)
    };
    // Two are enough for a corner.
    for _ in 0..2 * usize::from(is_pressed(&hits, SQUEEZED, |_| true)) {
        let Some(limit) = hits.iter().copied().find(is_a_limit) else { break };
        shift -= limit.normal * limit.distance;
        hits = overlaps(shift);
    }
    (shift, shift != Vec2::ZERO && is_pressed(&hits, CRUSHED, |hit| !hit.is_one_way))
}
