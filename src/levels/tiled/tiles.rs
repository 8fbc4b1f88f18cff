//! Keeps the colliders of tile layers in line with their tiles' entities.

use std::sync::Arc;

use bevy::{
    ecs::{entity::EntityHashMap, system::SystemState},
    platform::collections::HashMap,
    prelude::*,
};
use bevy_ecs_tiled::prelude::{
    TileFlip, TilePos, TileTextureIndex, TiledColliderSource, TiledEvent, TiledFilter, TiledMapAsset, TiledTileId,
    TilemapAnchor, TilemapCreated, TilemapGridSize, TilemapId, TilemapSize, TilemapTileSize, TilemapType,
    grid_size_from_map, tiled, tilemap_type_from_map,
};

use super::{
    objects::{MapSettings, announce},
    outlines::Outline,
    patches::Patches,
    properties::{Complaints, Settings, named_tile},
};
use crate::{
    components::Tile,
    levels::{
        flip::{Flip, with_corners},
        grid::TileMaps,
        surface::Surface,
    },
};

/// On the entity that holds one layer's tiles from one tileset.
#[derive(Component)]
struct SolidTiles {
    created: TiledEvent<TilemapCreated>,
    layer: Entity,
    layout: Layout,
    tileset: Arc<tiled::Tileset>,
    /// By the tile's id.
    kinds: HashMap<u32, Kind>,
    /// Of a tile that the tileset says nothing about.
    usual: Kind,
    maps: TileMaps,
    patches: Patches,
}

/// Where `bevy_ecs_tilemap` draws tiles.
struct Layout {
    size: TilemapSize,
    grid: TilemapGridSize,
    tile: TilemapTileSize,
    kind: TilemapType,
    anchor: TilemapAnchor,
    offset: Vec2,
}

/// A tile's shapes, in a cell from (-0.5, -0.5) to (0.5, 0.5).
#[derive(Default)]
struct Kind(Vec<(Surface, Outline)>);

/// The tilemap and the cell of each tile that has been read.
#[derive(Resource, Default)]
pub(super) struct TilePlaces(EntityHashMap<(Entity, UVec2)>);

impl Layout {
    fn center_of(&self, cell: UVec2) -> Vec2 {
        TilePos::from(cell).center_in_world(&self.size, &self.grid, &self.tile, &self.kind, &self.anchor) + self.offset
    }

    fn fills_its_cells(&self) -> bool {
        self.kind == TilemapType::Square && Vec2::from(self.tile) == Vec2::from(self.grid)
    }
}

impl Kind {
    fn plain(settings: Settings, tile: Tile) -> Self {
        let surface = Surface { is_one_way: settings.surface.is_one_way || tile == Tile::OneWay, ..settings.surface };
        let outline = Outline { points: tile.corners().to_vec(), is_solid: true };
        Self(Vec::from_iter((settings.is_solid != Some(false) && tile != Tile::Empty).then_some((surface, outline))))
    }

    fn of(
        map: &tiled::Map,
        (id, tile): (u32, &tiled::Tile),
        layer: Settings,
        filter: &TiledFilter,
        complaints: &mut Complaints,
    ) -> Self {
        let holder: String = format!("tile {id} of {:?}", tile.tileset().name);
        let mut settings: Settings = layer.refined(&tile.properties, (map, &holder), complaints);
        let named: Option<Tile> = named_tile(tile);
        let objects: &[tiled::ObjectData] = tile.collision.as_ref().map_or(&[], |shapes| shapes.object_data());
        if objects.is_empty() {
            return Self::plain(
                settings,
                named.unwrap_or(if settings.is_solid == Some(true) { Tile::Solid } else { Tile::Empty }),
            );
        }
        settings.surface.is_one_way |= named == Some(Tile::OneWay);
        let size: Vec2 = bevy_ecs_tiled::prelude::tile_size(tile).into();
        let shape = |object: &tiled::ObjectData| {
            let own: Settings =
                settings.refined(&object.properties, (map, &format!("a shape of {holder}")), complaints);
            let outline: Outline = Outline::of(object).filter(|_| own.is_solid != Some(false))?;
            Some((own.surface, outline.mapped(|point| point / size + Vec2::new(-0.5, 0.5))))
        };
        Self(objects.iter().filter(|object| filter.matches(&object.name)).filter_map(shape).collect())
    }
}

type NewTilemaps = (
    MessageReader<'static, 'static, TiledEvent<TilemapCreated>>,
    Res<'static, Assets<TiledMapAsset>>,
    Query<'static, 'static, (&'static MapSettings, &'static TilemapAnchor)>,
);

pub(super) fn add_tilemaps(
    world: &mut World,
    reader: &mut SystemState<NewTilemaps>,
    mut complaints: Local<Complaints>,
) {
    let Ok((mut created, maps, holders)) = reader.get_mut(world) else { return };
    let read = |event: &TiledEvent<TilemapCreated>| {
        let (filters, &anchor) = holders.get(event.get_map_entity()?).ok()?;
        event.get_layer(&maps).filter(|layer| filters.tiles_layer_filter.matches(&layer.name))?;
        let asset: &TiledMapAsset = event.get_map_asset(&maps)?;
        let tileset: Arc<tiled::Tileset> = event.get_tilemap_tileset(&maps)?.clone();
        let settings: Settings = Settings::of_layer(&asset.map, event.get_layer_id()?, &mut complaints);
        let kind = |(id, tile): (u32, tiled::Tile)| {
            (id, Kind::of(&asset.map, (id, &tile), settings, &filters.tiles_objects_filter, &mut complaints))
        };
        let kinds: HashMap<u32, Kind> = tileset.tiles().map(kind).collect();
        let usual = Kind::plain(settings, if settings.is_solid == Some(true) { Tile::Solid } else { Tile::Empty });
        let layout = Layout {
            size: asset.tilemap_size,
            grid: grid_size_from_map(&asset.map),
            tile: TilemapTileSize::new(tileset.tile_width as f32, tileset.tile_height as f32),
            kind: tilemap_type_from_map(&asset.map),
            anchor,
            offset: IVec2::new(tileset.offset_x, -tileset.offset_y).as_vec2(),
        };
        let layer: Entity = event.get_layer_entity()?;
        let size: UVec2 = layout.size.into();
        let center: Vec2 = layout.center_of(UVec2::ZERO).midpoint(layout.center_of(size.saturating_sub(UVec2::ONE)));
        let maps = TileMaps::new(layer, size, layout.grid.into(), center);
        Some(SolidTiles { created: *event, layer, layout, tileset, kinds, usual, maps, patches: default() })
    };
    for tiles in created.read().filter_map(read).collect::<Vec<SolidTiles>>() {
        _ = world.get_entity_mut(tiles.created.origin).map(|mut tilemap| _ = tilemap.insert(tiles));
    }
}

/// What is in a cell.
#[derive(Clone, Copy)]
struct Placed {
    texture_index: u32,
    id: Option<u32>,
    flip: Flip,
}

type TileState = (
    Entity,
    &'static TilemapId,
    &'static TilePos,
    &'static TileTextureIndex,
    Option<&'static TiledTileId>,
    Option<&'static TileFlip>,
);
type Edited = Or<(Changed<TilePos>, Changed<TileTextureIndex>, Changed<TiledTileId>, Changed<TileFlip>)>;
type Edits = (
    Query<'static, 'static, TileState, Edited>,
    RemovedComponents<'static, 'static, TilePos>,
    ResMut<'static, TilePlaces>,
);

pub(super) fn follow_tiles(world: &mut World, reader: &mut SystemState<Edits>) {
    let Ok((edited, mut removed, mut places)) = reader.get_mut(world) else { return };
    let mut emptied: Vec<(Entity, UVec2)> = removed.read().filter_map(|tile| places.0.remove(&tile)).collect();
    let mut filled: Vec<(Entity, UVec2, Option<Placed>)> = Vec::new();
    for (tile, &TilemapId(tilemap), place, texture, id, flip) in &edited {
        emptied.extend(places.0.insert(tile, (tilemap, place.into())));
        let flip: Flip = flip.map(|it| Flip { x: it.x, y: it.y, diagonal: it.d }).unwrap_or_default();
        filled.push((tilemap, place.into(), Some(Placed { texture_index: texture.0, id: id.map(|it| it.0), flip })));
    }
    let mut edits: Vec<(Entity, UVec2, Option<Placed>)> =
        emptied.into_iter().map(|(map, cell)| (map, cell, None)).collect();
    edits.extend(filled);
    // The order of a query is not the same from run to run, and that of the colliders must be.
    let order = |tilemap: Entity| {
        world.get::<SolidTiles>(tilemap).map(|it| (it.created.get_layer_id(), it.created.get_tilemap_tileset_id()))
    };
    edits.sort_by_cached_key(|&(tilemap, cell, _)| (order(tilemap), tilemap, cell.y, cell.x));

    for run in edits.chunk_by(|a, b| a.0 == b.0) {
        let tilemap: Entity = run[0].0;
        let Some(mut tiles) = world.get_entity_mut(tilemap).ok().and_then(|mut it| it.take::<SolidTiles>()) else {
            continue;
        };
        let last_of_each_cell = run.chunk_by(|a, b| a.1 == b.1).filter_map(<[_]>::last);
        let mut spawned: Vec<Entity> =
            last_of_each_cell.filter_map(|&(_, cell, it)| tiles.set(world, cell, it)).collect();
        spawned.extend(tiles.patches.renew(world, tiles.layer));
        let (created, layer) = (tiles.created, tiles.layer);
        world.entity_mut(tilemap).insert(tiles);
        for collider in spawned {
            announce(world, &created, (TiledColliderSource::TilesLayer, layer), collider);
        }
    }
}

impl SolidTiles {
    /// Returns the tile map that it had to spawn, if any.
    fn set(&mut self, world: &mut World, cell: UVec2, placed: Option<Placed>) -> Option<Entity> {
        let mut shapes: Vec<(Surface, Outline)> = placed.map(|placed| self.shapes_of(placed)).unwrap_or_default();
        let tile: Option<(Surface, Tile)> = match &shapes[..] {
            [(surface, only)] if only.is_solid && self.layout.fills_its_cells() => match with_corners(&only.points) {
                Some(Tile::Solid) if surface.is_one_way => {
                    Some((Surface { is_one_way: false, ..*surface }, Tile::OneWay))
                }
                tile => tile.map(|tile| (*surface, tile)),
            },
            _ => None,
        };
        shapes.retain(|_| tile.is_none());
        for (_, outline) in &mut shapes {
            let center: Vec2 = self.layout.center_of(cell);
            *outline = outline.mapped(|point| center + point * Vec2::from(self.layout.tile));
        }
        self.patches.set(cell, shapes);
        self.maps.set(world, cell, tile)
    }

    fn shapes_of(&self, placed: Placed) -> Vec<(Surface, Outline)> {
        // In a collection of images the index is not the id.
        let id: u32 = placed.id.filter(|_| self.tileset.image.is_none()).unwrap_or(placed.texture_index);
        let Kind(shapes) = self.kinds.get(&id).unwrap_or(&self.usual);
        shapes.iter().map(|(surface, outline)| (*surface, outline.mapped(|point| placed.flip.point(point)))).collect()
    }
}
