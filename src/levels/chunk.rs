//! A collider for Bevy's own tile maps.

use bevy::prelude::*;
use bevy_sprite_render::{TileData, TilemapChunk, TilemapChunkTileData};

use super::flip::Flip;
use crate::{
    bridge::{AddToSnapshots, PhysicsRemoved},
    components::{Tile, TileCollider},
    validation::describe,
};

/// Gives a `TilemapChunk` a [`TileCollider`], and keeps that in line with its tiles. Slopes turn and flip with them.
///
/// Materials, layers and `Sensor` go on the same entity, as for any collider.
///
/// ```
/// # use bevy_verlet2d::prelude::*;
/// // Tile 0 of the tileset is grass to walk through, 4 a ramp and 5 a plank. All others are solid.
/// let collider = ChunkCollider::default().with(0, Tile::Empty).with(4, Tile::SlopeUp).with(5, Tile::OneWay);
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq, Eq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[non_exhaustive]
pub struct ChunkCollider {
    /// What each tile of the tileset is, by its index.
    pub tiles: Vec<Tile>,
    /// What those past the end of that list are.
    pub others: Tile,
}

/// Every tile is solid, visible or not.
impl Default for ChunkCollider {
    fn default() -> Self {
        Self::all(Tile::Solid)
    }
}

impl ChunkCollider {
    /// Every tile of the tileset is a `tile`.
    pub const fn all(tile: Tile) -> Self {
        Self { tiles: Vec::new(), others: tile }
    }

    /// Makes the one at `tileset_index` a `tile`.
    #[must_use]
    pub fn with(mut self, tileset_index: u16, tile: Tile) -> Self {
        let index: usize = tileset_index.into();
        self.tiles.resize(self.tiles.len().max(index + 1), self.others);
        self.tiles[index] = tile;
        self
    }

    fn tile_for(&self, data: &TileData) -> Tile {
        let turn = data.orientation;
        let flip = Flip { x: turn.mirror_h(), y: turn.mirror_v(), diagonal: turn.mirror_d() };
        let tile: Tile = self.tiles.get(usize::from(data.tileset_index)).copied().unwrap_or(self.others);
        if tile.corners().len() == 3 { flip.tile(tile) } else { tile }
    }
}

pub(crate) fn install(app: &mut App) {
    app.register_type::<ChunkCollider>().add_to_snapshots::<ChunkCollider>();
    // That is just before a frame's steps.
    app.add_systems(PreUpdate, follow_chunks);
    app.add_observer(|removed: On<PhysicsRemoved>, mut commands: Commands| {
        commands.entity(removed.entity).try_remove::<ChunkCollider>();
    });
}

type Chunk = (
    Entity,
    &'static TilemapChunk,
    &'static TilemapChunkTileData,
    &'static ChunkCollider,
    Option<&'static mut TileCollider>,
);
type Edited = Or<(Changed<TilemapChunk>, Changed<TilemapChunkTileData>, Changed<ChunkCollider>)>;

fn follow_chunks(mut chunks: Query<Chunk, Edited>, mut commands: Commands) {
    for (entity, chunk, data, kinds, map) in &mut chunks {
        let size: UVec2 = chunk.chunk_size;
        let cell_size: Vec2 = chunk.tile_display_size.as_vec2();
        let tile_at = |cell: IVec2| {
            data.tile_data_from_tile_pos(size, cell.as_uvec2()).map_or(Tile::Empty, |it| kinds.tile_for(it))
        };
        if let Some(mut map) = map.filter(|map| map.size() == size && map.cell_size == cell_size) {
            for cell in (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y).as_ivec2())) {
                if map.get(cell) != Some(tile_at(cell)) {
                    map.set(cell, tile_at(cell));
                }
            }
            continue;
        }
        let map = TileCollider::from_fn(cell_size, size, tile_at);
        commands.entity(entity).queue_silenced(move |mut entity: EntityWorldMut| match map {
            Ok(map) => _ = entity.insert(map),
            Err(error) => warn!("{}: in its ChunkCollider, {error}.", describe(entity.world(), entity.id())),
        });
    }
}
