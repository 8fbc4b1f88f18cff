//! Runs fields and characters within a step. Each pass reads all that it needs before it writes anything.

use bevy::{ecs::system::SystemState, prelude::*};

use super::{
    character::{self, Orders},
    fields::{self, Influence},
    flaws::Flawed,
    push::Push,
    view::PhysicsView,
};
use crate::prelude::*;

type Field = Or<(With<DirectionalField>, With<RadialField>, With<Water>)>;

pub(crate) fn before_step(
    world: &mut World,
    view: &mut SystemState<PhysicsView<'static, 'static>>,
    characters: &mut QueryState<Entity, With<Character>>,
    fields: &mut QueryState<Entity, Field>,
) {
    let mut characters: Vec<Entity> = characters.iter(world).collect();
    let mut fields: Vec<Entity> = fields.iter(world).collect();
    if characters.is_empty() && fields.is_empty() {
        return;
    }
    Flawed::renew(world, characters.iter().chain(&fields).copied());
    for list in [&mut characters, &mut fields] {
        list.retain(|entity| !world.resource::<Flawed>().0.contains(entity));
    }
    let entities = |list: &[Entity]| -> Vec<EntityRef> { list.iter().map(|&entity| world.entity(entity)).collect() };
    let Some((mut pushes, orders)) =
        view.get(world).ok().and_then(|view| plan(&view, &entities(&characters), &entities(&fields)))
    else {
        return;
    };
    for orders in orders {
        orders.carry_out(world);
    }
    pushes.sort_unstable_by_key(Push::order);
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
fn plan(view: &PhysicsView, characters: &[EntityRef], fields: &[EntityRef]) -> Option<(Vec<Push>, Vec<Orders>)> {
    let seconds = view.motion.step_seconds()?;
    let ambient = view.space.settings().gravity;
    let influences = fields::gather(view, fields);
    let push = |(&entity, influence): (&Entity, &Influence)| {
        Some(influence.push(entity, &view.bodies.get(entity).ok()?, ambient, seconds))
    };
    let mut pushes: Vec<Push> = influences.iter().filter_map(push).collect();
    let steer = |&character: &EntityRef| {
        let entity: Entity = character.id();
        let influence = influences.get(&entity).copied().unwrap_or_default();
        let around = influence.surroundings(&view.bodies.get(entity).ok()?, ambient);
        character::steer(view, character, &around, seconds, &mut pushes)
    };
    let orders = characters.iter().filter_map(steer).collect();
    pushes.retain(|push| !view.is_immovable(push.body));
    Some((pushes, orders))
}

pub(crate) fn after_step(
    world: &mut World,
    view: &mut SystemState<PhysicsView<'static, 'static>>,
    characters: &mut QueryState<Entity, With<Character>>,
) {
    let characters: Vec<Entity> = characters.iter(world).collect();
    let Some(view) = (!characters.is_empty()).then(|| view.get(world).ok()).flatten() else { return };
    let review = |entity: Entity| character::review(&view, world.entity(entity), view.motion.step_seconds()?);
    let orders: Vec<Orders> = characters.into_iter().filter_map(review).collect();
    for orders in orders {
        orders.carry_out(world);
    }
}
