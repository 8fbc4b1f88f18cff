//! Takes the entities that have a `DeathFlag` out of the engine.

use bevy::prelude::*;

use super::sync::settle;
use crate::{
    bridge::store::Store,
    components::{DeathFlag, Tracked},
    hierarchy::{unfiltered, with_descendants},
};

/// Finds the entities that have a `DeathFlag`.
pub(crate) struct Flagged(QueryState<(&'static Tracked, Entity), With<DeathFlag>>);

impl FromWorld for Flagged {
    fn from_world(world: &mut World) -> Self {
        Self(unfiltered(world))
    }
}

impl Flagged {
    pub fn in_order(&mut self, world: &World) -> Vec<Entity> {
        let mut flagged: Vec<(u64, Entity)> =
            self.0.iter(world).map(|(tracked, entity)| (tracked.key, entity)).collect();
        flagged.sort_unstable();
        flagged.into_iter().map(|(_, entity)| entity).collect()
    }

    /// Takes them and their descendants out of the engine.
    pub fn release(&mut self, world: &mut World, store: &mut Store) {
        for entity in with_descendants(world, self.in_order(world)) {
            store.release(world, entity);
        }
        settle(world, store);
    }
}
