//! Reads the level from a Tiled map. A tile layer becomes a `TileCollider`, and an object what its class says.

use std::path::Path;

use bevy::prelude::*;
use bevy_verlet2d::prelude::*;
use tiled::{Layer, Map, Object, ObjectShape, PropertyValue, TileLayer};

use super::rules::{self, Bomb, Checkpoint, Goal, Hook, Lift, Slime, Spikes};

/// `Transform` units to a pixel of the map.
pub const SCALE: f32 = 3.0;
const METER: f32 = 100.0;

/// The size of the level, whose bottom left corner is the origin.
#[derive(Resource, Clone, Copy)]
pub struct Extent(pub Vec2);

/// Each filled cell of a layer, with its place in the tileset's image.
#[derive(Component)]
pub struct Tiles(pub Vec<(IVec2, Rect)>);

#[derive(Component)]
pub struct Sign(pub String);

pub fn load(world: &mut World, path: &Path) -> Result {
    let map = tiled::Loader::new().load_tmx_map(path)?;
    let extent = Extent(UVec2::new(map.width * map.tile_width, map.height * map.tile_height).as_vec2() * SCALE);
    world.insert_resource(extent);
    for layer in map.layers() {
        if let Some(tiles) = layer.as_tile_layer() {
            spawn_tiles(world, &map, &layer, &tiles, extent)?;
        }
        for object in layer.as_object_layer().iter().flat_map(|objects| objects.objects()) {
            spawn_object(world, &object, extent)?;
        }
    }
    Ok(())
}

fn spawn_tiles(world: &mut World, map: &Map, layer: &Layer, tiles: &TileLayer, Extent(extent): Extent) -> Result {
    let pixels = UVec2::new(map.tile_width, map.tile_height);
    let mut drawn = Vec::new();
    let tile_at = |cell: IVec2| {
        // Tiled counts rows from the top.
        let Some(tile) = tiles.get_tile(cell.x, map.height as i32 - 1 - cell.y) else { return Tile::Empty };
        let columns = tile.get_tileset().columns.max(1);
        let corner = UVec2::new(tile.id() % columns, tile.id() / columns) * pixels;
        drawn.push((cell, URect::from_corners(corner, corner + pixels).as_rect()));
        let class = tile.get_tile().map(|tile| tile.user_type.clone());
        Tile::ALL.iter().copied().find(|tile| class.as_deref() == Some(&format!("{tile:?}"))).unwrap_or(Tile::Solid)
    };
    let collider = TileCollider::from_fn(pixels.as_vec2() * SCALE, UVec2::new(map.width, map.height), tile_at)?;
    let place = |depth: f32| Transform::from_translation((0.5 * extent).extend(depth));
    let mut entity = world.spawn((Name::new(layer.name.clone()), collider, Tiles(drawn), place(0.0)));
    match layer.name.as_str() {
        "Water" => _ = entity.insert((Water::default(), place(5.0))),
        "Spikes" => _ = entity.insert((Spikes, Sensor)),
        _ => {}
    }
    Ok(())
}

fn spawn_object(world: &mut World, object: &Object, Extent(extent): Extent) -> Result {
    let size =
        if let ObjectShape::Rect { width, height } = object.shape { Vec2::new(width, height) } else { Vec2::ZERO };
    let center = (Vec2::new(object.x, object.y) + 0.5 * size) * Vec2::new(SCALE, -SCALE) + Vec2::Y * extent.y;
    let class = object.user_type.as_str();
    let shape = BoxCollider::new(size.x * SCALE, size.y * SCALE);
    let number = |name: &str| match object.properties.get(name) {
        Some(&PropertyValue::FloatValue(value)) => Ok(value),
        _ => Err(format!("object {}, a {class}, needs a float property named {name}", object.id())),
    };
    let tile = object.map().tile_height as f32 * SCALE;
    let mut entity = world.spawn((Name::new(class.to_owned()), Transform::from_translation(center.extend(1.0))));
    match class {
        "Hero" => entity.insert(rules::hero(center)),
        "Coin" => entity.insert(rules::coin()),
        "Step" => entity.insert(shape),
        "Crate" => entity.insert((shape, RigidBody, Gravity::scaled(2.0), Mass(number("mass")?))),
        "Conveyor" => entity.insert((shape, SurfaceSpeed(number("speed")? * METER))),
        "Lift" => entity.insert((shape, Lift::new(center.y, number("rise")? * tile, number("seconds")?))),
        "Updraft" => entity.insert((shape, DirectionalField::acceleration(Vec2::Y * number("strength")? * METER))),
        "Slime" => entity.insert((Slime::default(), BoxCollider::new(44.0, 36.0))),
        "Bomb" => entity.insert(Bomb),
        "Hook" => entity.insert(Hook),
        "Checkpoint" => entity.insert((shape, Checkpoint)),
        "Goal" => entity.insert((shape, Goal)),
        "Sign" => entity.insert(Sign(object.name.clone())),
        _ => return Err(format!("object {} has the class {class:?}, which this game lacks", object.id()).into()),
    };
    Ok(())
}
