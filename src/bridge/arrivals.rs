//! Puts the entities that arrive before one step in the order that their components ask for.

use bevy::prelude::*;

use super::simulation::Simulation;
use crate::{
    components::{Arrival, NextKey, SpawnOrder, Tracked},
    hierarchy::ancestors,
};

/// Deals the keys of the new ones among `touched` out again. Only the order of keys has a meaning.
pub(super) fn put_in_order(world: &mut World, simulation: &mut Simulation, touched: &[Entity]) {
    let newest = world.resource::<NextKey>().last();
    let newest_sorted = core::mem::replace(&mut simulation.newest_sorted, newest);
    if newest == newest_sorted {
        return;
    }
    let any_asks =
        world.component_id::<SpawnOrder>().is_some_and(|id| world.archetypes().component_index().contains_key(&id));
    let claim = |entity: EntityRef| {
        let key = entity.get::<Tracked>().filter(|it| it.key > newest_sorted && it.body.is_none())?.key;
        let mut lineage = [entity].into_iter().chain(ancestors(world, entity));
        let asked = any_asks.then(|| lineage.find_map(|it| it.get::<SpawnOrder>().copied())).flatten();
        Some((asked, entity.get::<Arrival>().map_or(key, |arrival| arrival.0), key, entity.id()))
    };
    let claims = touched.iter().filter_map(|&entity| world.get_entity(entity).ok()).filter_map(claim);
    if claims.clone().all(|(asked, arrival, key, _)| asked.is_none() && arrival == key) {
        return;
    }
    let mut claims: Vec<(Option<SpawnOrder>, u64, u64, Entity)> =
        claims.filter(|&(.., entity)| !simulation.knows(entity)).collect();
    claims.sort_unstable();
    claims.dedup();
    let mut keys: Vec<u64> = claims.iter().map(|&(_, _, key, _)| key).collect();
    keys.sort_unstable();
    for ((.., entity), key) in claims.into_iter().zip(keys) {
        world.get_mut::<Tracked>(entity).into_iter().for_each(|mut tracked| tracked.key = key);
        world.get_mut::<Arrival>(entity).into_iter().for_each(|mut arrival| arrival.0 = key);
    }
}
