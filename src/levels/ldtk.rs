//! Colliders for the int grids of `bevy_ecs_ldtk`.

use bevy::{
    ecs::{entity::EntityHashMap, system::SystemState},
    platform::collections::HashMap,
    prelude::*,
};
use bevy_ecs_ldtk::{
    IntGridCell, LayerMetadata, LdtkProjectHandle,
    assets::{LdtkExternalLevel, LdtkProject},
    ldtk::{LayerDefinition, LayerInstance, Type},
    prelude::RawLevelAccessor,
};
use bevy_ecs_tilemap::{
    map::TilemapId,
    tiles::{TilePos, TileStorage},
};

use super::{
    arrivals::Arrivals,
    grid::TileMaps,
    surface::{Surface, folded, tile_names},
};
use crate::{bridge::LoadingGround, components::Tile, hierarchy::ancestors};

/// Gives [`TileCollider`](crate::TileCollider)s to the int grid layers that `bevy_ecs_ldtk` spawns, as their children.
///
/// Every value but 0 is solid. Words in the name of a layer, of a group of values or of a value say otherwise, in any letter case:
///
/// | Word | Makes it |
/// | --- | --- |
/// | `empty`, `solid`, `one_way`, `slope_up`, `slope_down`, `ceiling_up`, `ceiling_down` | that kind of [`Tile`] |
/// | `sensor` | a sensor |
/// | `friction_5`, `restitution_80` | of that material, in percent |
///
/// It follows reloading, a changed `IntGridCell`, and a tile that is despawned.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerletLdtkPlugin;

impl Plugin for VerletLdtkPlugin {
    fn build(&self, app: &mut App) {
        // Levels are spawned in `PreUpdate`, and must be solid before the frame's steps.
        let follow = (add_layers, follow_cells, wait_for_projects).chain();
        app.init_resource::<TilePlaces>();
        app.add_systems(RunFixedMainLoop, follow.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop));
    }
}

/// One that is loading again still has its old ones.
fn wait_for_projects(
    empty: Query<(Entity, &LdtkProjectHandle), Without<Children>>,
    server: Res<AssetServer>,
    mut loading: ResMut<LoadingGround>,
    mut arrivals: Local<Arrivals>,
) {
    loading.set("LDtk", arrivals.are_due(&server, empty.iter().map(|(entity, it)| (entity, it.handle.id().untyped()))));
}

#[derive(Component)]
struct IntGrid {
    maps: TileMaps,
    /// What each value that the editor knows stands for.
    meanings: HashMap<i32, (Surface, Tile)>,
    /// What any other does.
    usual: (Surface, Tile),
}

/// The layer and the cell of each tile that has a value.
#[derive(Resource, Default)]
struct TilePlaces(EntityHashMap<(Entity, UVec2)>);

impl IntGrid {
    fn set(&mut self, world: &mut World, cell: UVec2, value: i32) {
        self.maps.set(world, cell, (value != 0).then(|| self.meanings.get(&value).copied().unwrap_or(self.usual)));
    }
}

/// `meaning`, changed by the words in `name`.
fn refined((mut surface, tile): (Surface, Tile), name: &str) -> (Surface, Tile) {
    let name: String = folded(name);
    let percent = |word: &str| {
        let digits: String = name.split_once(word)?.1.chars().take_while(char::is_ascii_digit).collect();
        Some(f32::from(digits.parse::<u16>().ok()?) / 100.0)
    };
    surface.is_a_sensor |= name.contains("sensor");
    surface.friction = percent("friction").or(surface.friction);
    surface.restitution = percent("restitution").or(surface.restitution);
    // "Solid" comes before the kinds that say more.
    (surface, tile_names().filter(|(_, word)| name.contains(word)).last().map_or(tile, |(named, _)| named))
}

fn add_layers(world: &mut World, new: &mut QueryState<(Entity, &LayerMetadata), Added<LayerMetadata>>) {
    let int_grids = new.iter(world).filter(|(_, layer)| layer.layer_instance_type == Type::IntGrid);
    // The order of a query is not the same from run to run, and that of the colliders must be.
    let mut layers: Vec<(String, Entity)> = int_grids.map(|(entity, layer)| (layer.iid.clone(), entity)).collect();
    layers.sort_by(|a, b| a.0.cmp(&b.0));
    for (_, layer) in layers {
        let Some((mut grid, values)) = read_layer(world, layer) else { continue };
        let storage: Option<&TileStorage> = world.get(layer);
        let tile = |&(cell, _): &(UVec2, i32)| Some((storage?.checked_get(&TilePos::from(cell))?, (layer, cell)));
        let tiles: Vec<(Entity, (Entity, UVec2))> = values.iter().filter_map(tile).collect();
        world.resource_mut::<TilePlaces>().0.extend(tiles);
        for (cell, value) in values {
            grid.set(world, cell, value);
        }
        world.entity_mut(layer).insert(grid);
    }
}

/// The values come from the file, since a cell has no `IntGridCell` if the game has registered a bundle for it.
fn read_layer(world: &World, entity: Entity) -> Option<(IntGrid, Vec<(UVec2, i32)>)> {
    let layer: &LayerMetadata = world.get(entity)?;
    // Where auto-tiles overlap, a layer is spawned several times.
    let mut siblings = world.get::<Children>(world.get::<ChildOf>(entity)?.parent())?.iter();
    siblings
        .find(|&it| world.get::<LayerMetadata>(it).is_some_and(|it| it.iid == layer.iid))
        .filter(|&it| it == entity)?;

    let handle: &LdtkProjectHandle = ancestors(world, world.entity(entity)).find_map(|above| above.get())?;
    let project: &LdtkProject = world.get_resource::<Assets<LdtkProject>>()?.get(&handle.handle)?;
    let internal = project.iter_raw_levels().flat_map(|level| level.layer_instances.iter().flatten());
    let external = world.get_resource::<Assets<LdtkExternalLevel>>().into_iter().flat_map(Assets::iter);
    let external = external.flat_map(|(_, level)| level.data().raw().layer_instances.iter().flatten());
    let instance: &LayerInstance = internal.chain(external).find(|instance| instance.iid == layer.iid)?;
    let definition: &LayerDefinition =
        project.json_data().defs.layers.iter().find(|it| it.uid == layer.layer_def_uid)?;

    let usual: (Surface, Tile) = refined((Surface::default(), Tile::Solid), &layer.identifier);
    let meanings = definition.int_grid_values.iter().map(|value| {
        let group = definition.int_grid_values_groups.iter().find(|group| group.uid == value.group_uid);
        let names = [group.and_then(|group| group.identifier.as_deref()), value.identifier.as_deref()];
        (value.value, names.into_iter().flatten().fold(usual, refined))
    });
    let size: UVec2 = IVec2::new(layer.c_wid, layer.c_hei).max(IVec2::ONE).as_uvec2();
    let cell_size = Vec2::splat(layer.grid_size as f32);
    let offset: Vec2 = IVec2::new(layer.px_total_offset_x, -layer.px_total_offset_y).as_vec2();
    let center: Vec2 = offset + 0.5 * size.as_vec2() * cell_size - world.get::<Transform>(entity)?.translation.xy();
    let grid = IntGrid { maps: TileMaps::new(entity, size, cell_size, center), meanings: meanings.collect(), usual };

    // LDtk counts rows from the top.
    let cells = (0..size.y).rev().flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)));
    Some((grid, cells.zip(instance.int_grid_csv.iter().copied()).filter(|&(_, value)| value != 0).collect()))
}

type Edits = (
    Query<'static, 'static, (Entity, &'static IntGridCell, &'static TilePos, &'static TilemapId), Changed<IntGridCell>>,
    RemovedComponents<'static, 'static, TilePos>,
    RemovedComponents<'static, 'static, IntGridCell>,
    ResMut<'static, TilePlaces>,
);

fn follow_cells(world: &mut World, edits: &mut SystemState<Edits>) {
    let Ok((changed, mut despawned, mut cleared, mut places)) = edits.get_mut(world) else { return };
    let gone = despawned.read().chain(cleared.read()).filter_map(|tile| places.0.remove(&tile));
    let mut values: Vec<(Entity, UVec2, i32)> = gone.map(|(layer, cell)| (layer, cell, 0)).collect();
    for (tile, cell, place, &TilemapId(layer)) in &changed {
        places.0.insert(tile, (layer, place.into()));
        values.push((layer, place.into(), cell.value));
    }
    values.sort_by_cached_key(|&(layer, cell, _)| {
        (world.get::<LayerMetadata>(layer).map(|it| it.iid.clone()), cell.y, cell.x)
    });
    for run in values.chunk_by(|a, b| a.0 == b.0) {
        let layer: Entity = run[0].0;
        let Some(mut grid) = world.get_entity_mut(layer).ok().and_then(|mut it| it.take::<IntGrid>()) else { continue };
        for &(_, cell, value) in run {
            grid.set(world, cell, value);
        }
        world.entity_mut(layer).insert(grid);
    }
}
