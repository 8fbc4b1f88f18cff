//! Colliders for the maps of `bevy_ecs_tiled`.

mod objects;
mod outlines;
mod patches;
mod properties;
mod tiles;

use bevy::prelude::*;
use bevy_ecs_tiled::{
    physics::TiledPhysicsDisableGeometrySimplification,
    prelude::{TiledLayer, TiledMap, TiledPhysicsPlugin, TiledPreUpdateSystems, TiledWorld},
};

use super::arrivals::Arrivals;
use crate::bridge::LoadingGround;
pub use objects::TiledPhysicsVerletBackend;

/// Gives colliders to the maps of `bevy_ecs_tiled`. It goes beside `TiledPlugin`, and adds the `TiledPhysicsPlugin` itself.
///
/// Objects collide, and so do tiles that have collision shapes or whose class is the name of a [`Tile`](crate::Tile). Each
/// collider is a child of its layer or object, and has `TiledColliderOf`. These properties can be on a map, a group, a layer, a tile,
/// an object or a collision shape, and the last of those counts:
///
/// | Property | Type | Effect |
/// | --- | --- | --- |
/// | `solid` | bool | If true, a tile with no shape is a box. If false, nothing collides |
/// | `one_way`, `sensor` | bool | [`OneWay`](crate::OneWay), [`Sensor`](crate::Sensor) |
/// | `friction`, `restitution` | float | The materials of those names |
///
/// It follows reloading, and tiles that the game changes, flips, moves, spawns or despawns.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// use bevy_ecs_tiled::prelude::{TiledMap, TiledPlugin};
///
/// App::new()
///     .add_plugins((DefaultPlugins, TiledPlugin::default(), VerletPlugin::default(), VerletTiledPlugin::default()))
///     .add_systems(Startup, |mut commands: Commands, assets: Res<AssetServer>| {
///         commands.spawn(TiledMap(assets.load("level.tmx")));
///     })
///     .run();
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerletTiledPlugin;

impl Plugin for VerletTiledPlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<TiledPhysicsPlugin<TiledPhysicsVerletBackend>>() {
            app.add_plugins(TiledPhysicsPlugin::<TiledPhysicsVerletBackend>::default());
        }
        app.init_resource::<objects::HasPlugin>().init_resource::<tiles::TilePlaces>();
        let follow = (objects::finish_objects, tiles::add_tilemaps, tiles::follow_tiles, wait_for_maps).chain();
        app.add_systems(PreUpdate, follow.in_set(TiledPreUpdateSystems::Last));
        // The union that this spares would go unused.
        app.add_observer(|added: On<Add, TiledLayer>, mut commands: Commands| {
            commands.entity(added.entity).try_insert(TiledPhysicsDisableGeometrySimplification);
        });
    }
}

type MapOrWorld = AnyOf<(&'static TiledMap, &'static TiledWorld)>;
type LayerOrMap = Or<(With<TiledLayer>, With<TiledMap>)>;

/// One that is loading again still has its old colliders.
fn wait_for_maps(
    new: Query<(Entity, Option<&Children>, MapOrWorld)>,
    parts: Query<(), LayerOrMap>,
    server: Res<AssetServer>,
    mut loading: ResMut<LoadingGround>,
    mut arrivals: Local<Arrivals>,
) {
    let empty =
        new.iter().filter(|(_, children, _)| !children.iter().flat_map(|it| it.iter()).any(|it| parts.contains(it)));
    let files = empty.filter_map(|(entity, _, (map, world))| {
        Some((entity, map.map(|it| it.0.id().untyped()).or(world.map(|it| it.0.id().untyped()))?))
    });
    loading.set("Tiled", arrivals.are_due(&server, files));
}
