//! The physics backend, and the colliders of objects.

use core::fmt::Debug;

use bevy::{ecs::system::SystemState, prelude::*};
use bevy_ecs_tiled::prelude::{
    ColliderCreated, ObjectCreated, TiledColliderOf, TiledColliderSource, TiledEvent, TiledMapAsset, TiledObject,
    TiledPhysicsBackend, TiledPhysicsSettings, geo,
    tiled::{Object, ObjectShape, Orientation},
};

use super::properties::{Complaints, Settings, named_tile};
use crate::{
    components::{BoxCollider, CircleCollider, PolygonCollider, PolylineCollider, RoundedBoxCollider, Tile},
    validation::describe,
};

/// The backend that [`VerletTiledPlugin`](crate::VerletTiledPlugin) adds. Name it in a map's `TiledPhysicsSettings` to
/// filter layers and objects.
#[derive(Reflect, Clone, Copy, Debug, Default)]
#[reflect(Clone, Debug, Default)]
#[type_path = "bevy_verlet2d"]
pub struct TiledPhysicsVerletBackend;

pub(super) type MapSettings = TiledPhysicsSettings<TiledPhysicsVerletBackend>;

#[derive(Resource, Default)]
pub(super) struct HasPlugin;

/// What the backend was given for an object.
#[derive(Component)]
struct Handed(PolygonCollider);

impl TiledPhysicsBackend for TiledPhysicsVerletBackend {
    fn spawn_colliders(
        &self,
        commands: &mut Commands,
        source: TiledColliderSource,
        origin: Entity,
        shapes: Vec<geo::MultiPolygon<f32>>,
    ) -> Option<Entity> {
        commands.queue(|world: &mut World| {
            if !world.contains_resource::<HasPlugin>() {
                bevy::log::warn_once!("Maps get no colliders from TiledPhysicsPlugin alone. Add VerletTiledPlugin.");
            }
        });
        // The polygons of a tile layer know nothing of flips, properties or later edits, so the plugin reads the tiles themselves.
        if source == TiledColliderSource::Object {
            let polygons = || shapes.iter().flatten();
            let ring =
                |ring: &geo::LineString<f32>| ring.coords().map(|it| Vec2::new(it.x, it.y)).collect::<Vec<Vec2>>();
            let holes = polygons().flat_map(geo::Polygon::interiors).map(ring);
            // An object with no size only marks a place.
            let polygon = PolygonCollider::with_holes(polygons().map(|it| ring(it.exterior())), holes).ok()?;
            commands.entity(origin).try_insert(Handed(polygon));
        }
        // A collider is announced once it has its properties.
        None
    }
}

/// Announces a collider, as `bevy_ecs_tiled` does for other backends.
pub(super) fn announce<E: Debug + Copy + Reflect>(
    world: &mut World,
    cause: &TiledEvent<E>,
    (source, origin): (TiledColliderSource, Entity),
    collider: Entity,
) {
    let Ok(mut entity) = world.get_entity_mut(collider) else { return };
    entity.insert((source, TiledColliderOf(origin)));
    let created: TiledEvent<ColliderCreated> = cause.transmute(Some(collider), ColliderCreated::new(source, origin));
    world.trigger(created);
    world.write_message(created);
    world.flush();
}

/// What an object is to have, in place of the backend's polygon.
enum Shape {
    AsItIs,
    /// With its size, and the radius of its corners.
    Exact(Vec2, f32),
    Line(Vec<Vec2>),
}

type Reader = (
    MessageReader<'static, 'static, TiledEvent<ObjectCreated>>,
    Res<'static, Assets<TiledMapAsset>>,
    Query<'static, 'static, &'static MapSettings>,
);

/// Spawns their colliders. The backend is handed no properties, exact shapes or lines.
pub(super) fn finish_objects(world: &mut World, reader: &mut SystemState<Reader>, mut complaints: Local<Complaints>) {
    let Ok((mut created, maps, filters)) = reader.get_mut(world) else { return };
    let read = |event: &TiledEvent<ObjectCreated>| {
        let asset: &TiledMapAsset = event.get_map_asset(&maps)?;
        let object: Object = event.get_object(&maps)?;
        let filters: &MapSettings = filters.get(event.get_map_entity()?).ok()?;
        if !filters.objects_layer_filter.matches(&event.get_layer(&maps)?.name)
            || !filters.objects_filter.matches(&object.name)
        {
            return None;
        }
        let holder: String = format!("object {}", object.id());
        let mut settings: Settings = Settings::of_layer(&asset.map, event.get_layer_id()?, &mut complaints);
        let tile = object.get_tile().and_then(|tile| tile.get_tile());
        for properties in tile.iter().map(|tile| &tile.properties).chain([&object.properties]) {
            settings = settings.refined(properties, (&asset.map, &holder), &mut complaints);
        }
        settings.surface.is_one_way |= tile.is_some_and(|tile| named_tile(&tile) == Some(Tile::OneWay));
        let collides: bool = settings.is_solid != Some(false) && !matches!(object.shape, ObjectShape::Text { .. });
        Some((*event, collides.then(|| (settings, shape_of(asset, &object)))))
    };
    for (event, plan) in created.read().filter_map(read).collect::<Vec<_>>() {
        let Ok(mut object) = world.get_entity_mut(event.origin) else { continue };
        let handed: Option<Handed> = object.take();
        let Some((settings, shape)) = plan else { continue };
        let child = ChildOf(event.origin);
        let mut collider: EntityWorldMut = match (shape, handed) {
            (Shape::Line(points), _) => match PolylineCollider::open(points) {
                Ok(line) => world.spawn((line, child)),
                Err(error) => {
                    warn!("{}: {error}. It does not collide.", describe(world, event.origin));
                    continue;
                }
            },
            (Shape::Exact(size, radius), Some(_)) => spawn_exact(world, child, size, radius),
            (Shape::AsItIs, Some(Handed(polygon))) => world.spawn((polygon, child)),
            (_, None) => continue,
        };
        settings.surface.put_on(&mut collider);
        let collider: Entity = collider.id();
        announce(world, &event, (TiledColliderSource::Object, event.origin), collider);
    }
}

fn shape_of(asset: &TiledMapAsset, object: &Object) -> Shape {
    match object.shape {
        ObjectShape::Polyline { .. } => {
            let points = asset.object_vertices(&TiledObject::from_object_data(object), &GlobalTransform::IDENTITY);
            Shape::Line(points.into_iter().map(|it| Vec2::new(it.x, it.y)).collect())
        }
        _ if object.tile_data().is_some() || asset.map.orientation == Orientation::Isometric => Shape::AsItIs,
        ObjectShape::Rect { width, height } => Shape::Exact(Vec2::new(width, height), 0.0),
        ObjectShape::Ellipse { width, height } if width == height => Shape::Exact(Vec2::splat(width), 0.5 * width),
        ObjectShape::Capsule { width, height } => Shape::Exact(Vec2::new(width, height), 0.5 * width.min(height)),
        _ => Shape::AsItIs,
    }
}

/// An object's origin is its top left corner.
fn spawn_exact(world: &mut World, child: ChildOf, size: Vec2, radius: f32) -> EntityWorldMut<'_> {
    let place = (child, Transform::from_xyz(0.5 * size.x, -0.5 * size.y, 0.0));
    match size.abs() {
        size if radius == 0.0 => world.spawn((place, BoxCollider::new(size.x, size.y))),
        size if size.x == size.y => world.spawn((place, CircleCollider::new(radius.abs()))),
        size => world.spawn((place, RoundedBoxCollider::new(size.x, size.y, radius.abs()))),
    }
}
