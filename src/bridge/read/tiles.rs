//! Carries tile maps into the engine.

use bevy::prelude::*;

use crate::{
    bridge::store::{MapCopy, Store},
    components::{Tile, TileCollider},
    engine::{CellKind, ColliderSpec, Engine, MapId, MapSpec},
    geometry::{Grid, Polygon, Shape, frame::mirrored, outline::ShapeError},
    validation::{Fault, finite_vector, positive},
};

fn fault(error: ShapeError) -> Fault {
    Fault::in_shape("TileCollider", error)
}

/// If `common` is one-way, so is every cell.
pub(super) fn read_map(map: &TileCollider, scale: Vec2, common: ColliderSpec) -> Result<MapSpec, Fault> {
    positive("TileCollider cell width", map.cell_size.x)?;
    positive("TileCollider cell height", map.cell_size.y)?;
    let grid = Grid { size: map.size(), pitch: map.cell_size * scale };
    positive("TileCollider cell size times the Transform's scale", grid.pitch.abs().min_element())?;
    finite_vector("TileCollider size times the Transform's scale", grid.half_size())?;
    let kind = |&tile: &Tile| {
        let (shape, offset) = match tile.corners() {
            [_, _, _, _] => (Shape::Box { half_size: 0.5 * grid.pitch.abs() }, Vec2::ZERO),
            corners => Polygon::shape(corners.iter().map(|&corner| (corner * grid.pitch).as_dvec2()))?,
        };
        let up = common.up.or((tile == Tile::OneWay).then(|| mirrored(Vec2::Y, scale)));
        Some(CellKind { symbol: tile.symbol() as u8, shape, offset, up })
    };
    let kinds = Tile::ALL.iter().filter_map(kind).collect();
    Ok(MapSpec { common, grid, kinds })
}

/// Every filled cell as a collider, for a map that is on a body.
pub(super) fn expand(map: &TileCollider, spec: &MapSpec) -> Result<impl Iterator<Item = ColliderSpec>, Fault> {
    let on_a_body = |error: ShapeError| Fault::in_shape("TileCollider on a body", error);
    let symbols = map.symbols(TileCollider::MAX_CELLS_ON_A_BODY).map_err(on_a_body)?;
    map.check_symbols().map_err(fault)?;
    Ok(symbols.iter().enumerate().filter_map(|(index, &symbol)| spec.collider(index, symbol)))
}

/// Brings the engine's copy of `entity`'s static map up to date.
pub(super) fn sync_map(world: &mut World, store: &mut Store, entity: Entity, spec: MapSpec) -> Result<(), Fault> {
    let Some(mut map) = world.get_mut::<TileCollider>(entity) else { return Ok(()) };
    let map = map.bypass_change_detection();
    let engine = &mut store.engine;
    let copy = &mut store.records.get_or_insert_with(entity, default).map;
    if let Some(resized) = copy.take_if(|copy| engine.map(copy.id).0.grid.size != spec.grid.size) {
        engine.remove_map(resized.id);
    }
    let mut name = copy.map_or(0, |copy| copy.name);
    let noted = map.journal.restart(&mut name);
    let symbols = map.symbols(TileCollider::MAX_CELLS).map_err(fault)?;
    let id = if let Some(MapCopy { id, .. }) = *copy {
        engine.change_map(id, spec);
        let mut changed = noted.map_or_else(|| differences(map, symbols, engine, id), Ok)?;
        changed.sort_unstable();
        for index in changed {
            engine.set_cell(id, index, symbols[index]);
        }
        id
    } else {
        map.check_symbols().map_err(fault)?;
        engine.add_map(spec, symbols.to_vec())
    };
    *copy = Some(MapCopy { id, name });
    Ok(())
}

fn differences(map: &TileCollider, symbols: &[u8], engine: &Engine, id: MapId) -> Result<Vec<usize>, Fault> {
    let known = engine.map(id).1;
    if known == symbols {
        return Ok(Vec::new());
    }
    map.check_symbols().map_err(fault)?;
    Ok((0..symbols.len()).filter(|&index| known[index] != symbols[index]).collect())
}
