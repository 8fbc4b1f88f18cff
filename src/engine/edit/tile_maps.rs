//! Adds, changes and removes static tile maps.

use std::{collections::BTreeMap, sync::Arc};

use crate::engine::{
    Engine,
    broad_phase::{MapId, MapSpec, TileMap},
    collider::ColliderId,
};

/// Idle cells are taken back once the lent ones have doubled, and grown by this many more.
const SPARE_CELLS: usize = 256;

impl Engine {
    /// `cells` has a symbol for each cell, row by row.
    pub fn add_map(&mut self, spec: MapSpec, cells: Vec<u8>) -> MapId {
        let id = MapId(self.tile_maps.maps.insert(Some(TileMap { spec, cells: cells.into(), lent: BTreeMap::new() })));
        #[cfg(feature = "fluids")]
        self.disturb_fluid_in_map(id, None);
        self.tile_maps.index(id);
        id
    }

    pub fn map(&self, id: MapId) -> (&MapSpec, &[u8]) {
        let map = self.tile_maps.map(id);
        (&map.spec, &map.cells)
    }

    /// `spec` must have as many rows and columns as the map has.
    pub fn change_map(&mut self, id: MapId, spec: MapSpec) {
        if self.tile_maps.map(id).spec != spec {
            #[cfg(feature = "fluids")]
            self.disturb_fluid_in_map(id, None);
            let map = self.tile_maps.map_mut(id);
            map.spec = spec;
            let lent: Vec<usize> = map.lent.keys().copied().collect();
            for index in lent {
                self.renew_lent_cell(id, index);
            }
            #[cfg(feature = "fluids")]
            self.disturb_fluid_in_map(id, None);
            self.tile_maps.index(id);
        }
    }

    pub fn set_cell(&mut self, id: MapId, index: usize, symbol: u8) {
        let map = self.tile_maps.map_mut(id);
        if map.cells[index] != symbol {
            Arc::make_mut(&mut map.cells)[index] = symbol;
            if let Some(bounds) = map.spec.placed(map.spec.grid.cell_of(index), symbol).map(|cell| cell.bounds()) {
                self.tile_maps.freshen(bounds);
            }
            #[cfg(feature = "fluids")]
            self.disturb_fluid_in_map(id, Some(index));
            self.renew_lent_cell(id, index);
        }
    }

    pub fn remove_map(&mut self, id: MapId) {
        #[cfg(feature = "fluids")]
        self.disturb_fluid_in_map(id, None);
        let lent = core::mem::take(&mut self.tile_maps.map_mut(id).lent);
        self.tile_maps.lent -= lent.len();
        for collider in lent.into_values() {
            self.remove_collider(collider);
        }
        self.tile_maps.tree.remove(id.0);
        self.tile_maps.maps.remove(id.0);
    }

    fn renew_lent_cell(&mut self, id: MapId, index: usize) {
        let map = self.tile_maps.map_mut(id);
        let Some(&collider) = map.lent.get(&index) else { return };
        if let Some(spec) = map.spec.collider(index, map.cells[index]) {
            self.change_collider(collider, spec);
        } else {
            map.lent.remove(&index);
            self.tile_maps.lent -= 1;
            self.remove_collider(collider);
        }
    }

    pub(in crate::engine) fn recall_idle_cells(&mut self) {
        if self.tile_maps.lent < 2 * self.tile_maps.lent_after_recall + SPARE_CELLS {
            return;
        }
        let mut paired: Vec<ColliderId> = self.pairs.statics().collect();
        paired.sort_unstable();
        let mut idle = Vec::new();
        for map in self.tile_maps.maps.slots_mut().iter_mut().flatten() {
            idle.extend(map.lent.extract_if(.., |_, id| paired.binary_search(id).is_err()).map(|(_, id)| id));
        }
        self.tile_maps.lent -= idle.len();
        self.tile_maps.lent_after_recall = self.tile_maps.lent;
        for id in idle {
            self.remove_collider(id);
        }
        self.purge();
    }
}
