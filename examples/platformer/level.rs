//! Loads the level. `VerletTiledPlugin` makes its tile layers collide, and each object becomes what its class says.

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::{
    ColliderCreated, LayerCreated, MapCreated, TiledEvent, TiledFilter, TiledMap, TiledMapAsset, TiledMapLayerZOffset,
    TiledName, TiledPhysicsSettings, TiledPlugin, TilemapAnchor,
    tiled::{Object, ObjectShape, PropertyValue},
};
use bevy_verlet2d::prelude::*;

use super::rules::{self, Bomb, Checkpoint, Goal, Hook, Lift, Slime, Spikes};

/// `Transform` units to a pixel of the map.
pub const SCALE: f32 = 3.0;
const METER: f32 = 100.0;

/// The size of the level, whose bottom left corner is the origin. It is set each time that the level has loaded.
#[derive(Resource, Clone, Copy)]
pub struct Extent(pub Vec2);

#[derive(Component)]
pub struct Sign(pub String);

/// What was made from an object.
#[derive(Component, Clone)]
struct Thing;

pub fn plugin(app: &mut App) {
    // The inspector saves its preset to this file.
    let tuning = VerletPresetPlugin::new("platformer/tuning.verlet.ron");
    app.add_plugins((TiledPlugin::default(), VerletTiledPlugin::default(), tuning)).add_to_snapshots::<Thing>();
    app.add_systems(Startup, load).add_observer(spawn_things).add_observer(give_roles).add_observer(raise_the_water);
}

fn load(mut commands: Commands, assets: Res<AssetServer>) {
    // The objects get their colliders below.
    let physics = TiledPhysicsSettings::<TiledPhysicsVerletBackend> { objects_filter: TiledFilter::None, ..default() };
    let place =
        (TilemapAnchor::BottomLeft, TiledMapLayerZOffset(0.1), Transform::from_scale(Vec3::new(SCALE, SCALE, 1.0)));
    commands.spawn((TiledMap(assets.load("platformer/level.tmx")), physics, place));
}

fn give_roles(
    created: On<TiledEvent<ColliderCreated>>,
    maps: Query<&TiledMap>,
    names: Query<&TiledName>,
    mut commands: Commands,
) {
    // The event rises through the layer to the map.
    let layer: Option<&TiledName> =
        names.get(created.event().event.collider_of.0).ok().filter(|_| maps.contains(created.entity));
    match layer.map(|name| name.0.as_str()) {
        Some("Water") => _ = commands.entity(created.origin).insert((Name::new("Water"), Water::default())),
        Some("Spikes") => _ = commands.entity(created.origin).insert((Name::new("Spikes"), Spikes)),
        _ => {}
    }
}

fn raise_the_water(created: On<TiledEvent<LayerCreated>>, mut layers: Query<(&TiledName, &mut Transform)>) {
    if let Some((_, mut transform)) = layers.get_mut(created.origin).ok().filter(|(name, _)| name.0 == "Water") {
        transform.translation.z = 5.0;
    }
}

fn spawn_things(
    created: On<TiledEvent<MapCreated>>,
    maps: Res<Assets<TiledMapAsset>>,
    old: Query<Entity, With<Thing>>,
    mut commands: Commands,
) {
    let Some(asset) = created.get_map_asset(&maps) else { return };
    for thing in &old {
        commands.entity(thing).despawn();
    }
    for object in asset.map.layers().filter_map(|layer| layer.as_object_layer()).flat_map(|layer| layer.objects()) {
        if let Err(fault) = spawn_thing(&mut commands, asset, &object) {
            error!("{}: object {} {fault}.", asset.map.source.display(), object.id());
        }
    }
    commands.insert_resource(Extent(asset.rect.size() * SCALE));
}

fn spawn_thing(commands: &mut Commands, asset: &TiledMapAsset, object: &Object) -> Result<(), String> {
    let size: Vec2 =
        if let ObjectShape::Rect { width, height } = object.shape { Vec2::new(width, height) } else { Vec2::ZERO };
    let corner: Vec2 = asset.object_relative_position(object, &TilemapAnchor::BottomLeft);
    let center: Vec2 = (corner + size * Vec2::new(0.5, -0.5)) * SCALE;
    let class: &str = &object.user_type;
    let shape = BoxCollider::new(size.x * SCALE, size.y * SCALE);
    let number = |name: &str| match object.properties.get(name) {
        Some(&PropertyValue::FloatValue(value)) => Ok(value),
        _ => Err(format!("is a {class}, and needs a float property named {name}")),
    };
    let tile: f32 = asset.map.tile_height as f32 * SCALE;
    let thing = (Thing, Name::new(class.to_owned()), Transform::from_translation(center.extend(1.0)));
    match class {
        "Hero" => commands.spawn((thing, rules::hero(center))),
        "Coin" => commands.spawn((thing, rules::coin())),
        "Step" => commands.spawn((thing, shape)),
        "Crate" => commands.spawn((thing, shape, RigidBody, Gravity::scaled(2.0), Mass(number("mass")?))),
        "Conveyor" => commands.spawn((thing, shape, SurfaceSpeed(number("speed")? * METER))),
        "Lift" => commands.spawn((thing, shape, Lift::new(center.y, number("rise")? * tile, number("seconds")?))),
        "Updraft" => {
            commands.spawn((thing, shape, DirectionalField::acceleration(Vec2::Y * number("strength")? * METER)))
        }
        "Slime" => commands.spawn((thing, Slime::default(), BoxCollider::new(44.0, 36.0))),
        "Bomb" => commands.spawn((thing, Bomb)),
        "Hook" => commands.spawn((thing, Hook)),
        "Checkpoint" => commands.spawn((thing, shape, Checkpoint)),
        "Goal" => commands.spawn((thing, shape, Goal)),
        "Sign" => commands.spawn((thing, Sign(object.name.clone()))),
        _ => return Err(format!("has the class {class:?}, which this game lacks")),
    };
    Ok(())
}
