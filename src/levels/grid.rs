//! The tile maps of one layer: one for each surface that its cells have.

use bevy::prelude::*;

use super::surface::Surface;
use crate::{
    components::{Tile, TileCollider},
    validation::describe,
};

pub(super) struct TileMaps {
    /// They are its children.
    layer: Entity,
    size: UVec2,
    cell_size: Vec2,
    /// In the layer's frame.
    center: Vec2,
    /// With no entity, the layer is too large.
    maps: Vec<(Surface, Option<Entity>)>,
}

impl TileMaps {
    pub fn new(layer: Entity, size: UVec2, cell_size: Vec2, center: Vec2) -> Self {
        Self { layer, size, cell_size, center, maps: Vec::new() }
    }

    /// Returns the map that it had to spawn, if any.
    pub fn set(&mut self, world: &mut World, cell: UVec2, filling: Option<(Surface, Tile)>) -> Option<Entity> {
        let filling: Option<(Surface, Tile)> = filling.filter(|&(_, tile)| tile != Tile::Empty);
        // A restore despawns the maps that are newer than its snapshot.
        self.maps.retain(|(_, map)| map.is_none_or(|map| world.get_entity(map).is_ok()));
        let new: Option<Surface> = filling.map(|it| it.0).filter(|new| self.maps.iter().all(|(known, _)| known != new));
        let spawned: Option<Entity> = new.and_then(|surface| self.spawn(world, surface));
        self.maps.extend(new.map(|surface| (surface, spawned)));
        for &(surface, entity) in &self.maps {
            let tile: Tile = filling.filter(|it| it.0 == surface).map_or(Tile::Empty, |it| it.1);
            let map = entity.and_then(|entity| world.get_mut::<TileCollider>(entity));
            if let Some(mut map) = map.filter(|map| map.get(cell.as_ivec2()) != Some(tile)) {
                map.set(cell.as_ivec2(), tile);
            }
        }
        spawned
    }

    fn spawn(&self, world: &mut World, surface: Surface) -> Option<Entity> {
        let report = |error: &_| warn!("{}: {error}. Its tiles don't collide.", describe(world, self.layer));
        let map: TileCollider = TileCollider::new(self.cell_size, self.size).inspect_err(report).ok()?;
        let place = Transform::from_translation(self.center.extend(0.0));
        let mut entity: EntityWorldMut = world.spawn((map, place, ChildOf(self.layer)));
        surface.put_on(&mut entity);
        Some(entity.id())
    }
}
