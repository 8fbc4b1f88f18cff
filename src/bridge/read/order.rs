//! Puts the entities that arrive before one step in the order that their components ask for.

use bevy::prelude::*;
use macro_rules_attribute::macro_rules_derive;

use crate::{
    bridge::store::Store,
    components::{Arrival, NextKey, SpawnOrder, Tracked},
    hierarchy::ancestors,
    state::impl_value,
};

#[derive(Resource, Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct SortedKeys {
    /// The highest that has been put in order.
    newest: u64,
}

/// Deals the keys of the new ones among `touched` out again. Only the order of keys has a meaning.
pub(super) fn put_in_order(world: &mut World, store: &Store, touched: &[Entity]) {
    let newest = world.resource::<NextKey>().last();
    let newest_sorted: u64 = core::mem::replace(&mut world.resource_mut::<SortedKeys>().newest, newest);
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
        claims.filter(|&(.., entity)| !store.knows(entity)).collect();
    claims.sort_unstable();
    claims.dedup();
    let mut keys: Vec<u64> = claims.iter().map(|&(_, _, key, _)| key).collect();
    keys.sort_unstable();
    for ((.., entity), key) in claims.into_iter().zip(keys) {
        if let Some(mut tracked) = world.get_mut::<Tracked>(entity) {
            tracked.key = key;
        }
        if let Some(mut arrival) = world.get_mut::<Arrival>(entity) {
            arrival.0 = key;
        }
    }
}
