//! Runs fields and characters within a step. Each pass reads all that it needs before it writes anything.

use bevy::{
    ecs::{entity::EntityHashSet, system::SystemState},
    prelude::*,
};

use super::{
    character::{self, Orders},
    fields::{self, Influence},
    flaws::Flawed,
    push::Push,
    view::PhysicsView,
};
use crate::prelude::*;

type Field = Or<(With<DirectionalField>, With<RadialField>, With<Water>)>;

type Steered =
    (Entity, Ref<'static, Character>, &'static CharacterInput, &'static CharacterState, Option<&'static Forces>);

pub(crate) fn before_step(
    world: &mut World,
    view: &mut SystemState<PhysicsView<'static, 'static>>,
    characters: &mut QueryState<Steered>,
    fields: &mut QueryState<Entity, Field>,
) {
    let mut fields: Vec<Entity> = fields.iter(world).collect();
    if fields.is_empty() && characters.iter(world).next().is_none() {
        return;
    }
    let (mut active, mut resting): (Vec<Entity>, Vec<Entity>) = default();
    // The values of one that rests were sound, unless they have changed.
    let mut unchecked: Vec<Entity> = fields.clone();
    if let Ok(view) = view.get(world) {
        let flawed: &EntityHashSet = &world.resource::<Flawed>().0;
        for (entity, tuning, input, state, forces) in characters.iter(world) {
            let rests: bool =
                forces.is_none_or(|it| *it == Forces::default()) && character::is_resting(&view, entity, input, state);
            if rests { &mut resting } else { &mut active }.push(entity);
            unchecked.extend((!rests || tuning.is_changed() || flawed.contains(&entity)).then_some(entity));
        }
    }
    Flawed::renew(world, unchecked);
    for list in [&mut active, &mut resting, &mut fields] {
        list.retain(|entity| !world.resource::<Flawed>().0.contains(entity));
    }
    let Some((mut pushes, orders)) =
        view.get(world).ok().and_then(|view| plan(world, &view, [&active, &resting], &fields))
    else {
        return;
    };
    for orders in orders {
        orders.carry_out(world);
    }
    pushes.sort_unstable_by(|a, b| a.body.cmp(&b.body).then_with(|| a.order().cmp(&b.order())));
    for push in pushes {
        if let Some(mut forces) = world.get_mut::<Forces>(push.body) {
            if push.is_quiet {
                forces.without_waking(|forces| push.give(forces))
            } else {
                push.give(&mut forces)
            };
        }
    }
}

/// `None` during a pause.
fn plan(
    world: &World,
    view: &PhysicsView,
    [active, resting]: [&[Entity]; 2],
    fields: &[Entity],
) -> Option<(Vec<Push>, Vec<Orders>)> {
    let seconds = view.motion.step_seconds()?;
    let ambient = view.space.settings().gravity;
    let fields: Vec<EntityRef> = fields.iter().map(|&entity| world.entity(entity)).collect();
    let influences = fields::gather(view, &fields);
    let push = |(&entity, influence): (&Entity, &Influence)| {
        Some(influence.push(entity, &view.bodies.get(entity).ok()?, ambient, seconds))
    };
    let mut pushes: Vec<Push> = influences.iter().filter_map(push).collect();
    let steer = |&entity: &Entity| {
        let influence = influences.get(&entity).copied().unwrap_or_default();
        let around = influence.surroundings(&view.bodies.get(entity).ok()?, ambient);
        character::steer(view, world.entity(entity), around, seconds, &mut pushes)
    };
    let in_fields = resting.iter().filter(|&entity| influences.contains_key(entity));
    let orders = active.iter().chain(in_fields).filter_map(steer).collect();
    pushes.retain(|push| !view.is_immovable(push.body));
    Some((pushes, orders))
}

pub(crate) fn after_step(
    world: &mut World,
    view: &mut SystemState<PhysicsView<'static, 'static>>,
    characters: &mut QueryState<(Entity, &'static CharacterState), With<Character>>,
) {
    let characters: Vec<Entity> =
        characters.iter(world).filter(|(_, state)| state.is_steered()).map(|(entity, _)| entity).collect();
    let Some(view) = (!characters.is_empty()).then(|| view.get(world).ok()).flatten() else { return };
    let review = |entity: Entity| character::review(&view, world.entity(entity), view.motion.step_seconds()?);
    let orders: Vec<Orders> = characters.into_iter().filter_map(review).collect();
    for orders in orders {
        orders.carry_out(world);
    }
}
