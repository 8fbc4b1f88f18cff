//! Tells whether a map that has nothing in it yet is still to come.

use bevy::{asset::UntypedAssetId, ecs::entity::EntityHashSet, prelude::*};

/// The empty maps whose files had loaded in the last frame.
#[derive(Default)]
pub(super) struct Arrivals(EntityHashSet);

impl Arrivals {
    /// Call it once in each frame. A map may be spawned a frame after its files have loaded; one that is still empty then stays so.
    pub fn are_due(&mut self, server: &AssetServer, empty: impl Iterator<Item = (Entity, UntypedAssetId)>) -> bool {
        let loaded_before: EntityHashSet = core::mem::take(&mut self.0);
        let mut are_due: bool = false;
        for (map, id) in empty {
            let state = server.recursive_dependency_load_state(id);
            self.0.extend(state.is_loaded().then_some(map));
            are_due |= state.is_loading() || (state.is_loaded() && !loaded_before.contains(&map));
        }
        are_due
    }
}
