//! Colliders as a `bevy_picking` backend.

use bevy::{camera::visibility::RenderLayers, ecs::entity::EntityHashSet, picking::backend::prelude::*, prelude::*};

use crate::{Hit, SpatialFilter, SpatialQuery, VerletPlugin};

/// Makes every collider, sensors too, a target of Bevy's pointer events. It needs the feature `picking`.
///
/// An event starts at the collider's entity and bubbles up to its body. A higher `z` is in front,
/// and `Pickable` works as it does on sprites. The event's `hit.extra_as::<Hit>()` has the cell of
/// a tile map. A camera hits only what is on its `RenderLayers`; a collider with none has those of its nearest
/// ancestor. Pointers look onto the plane z = 0.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn setup(mut commands: Commands) {
///     commands.spawn(Camera2d);
///     commands.spawn(CircleCollider::new(40.0)).observe(|click: On<Pointer<Click>>, mut commands: Commands| {
///         commands.entity(click.entity).kill();
///     });
/// }
///
/// App::new()
///     .add_plugins((DefaultPlugins, VerletPlugin::default(), VerletPickingPlugin::default()))
///     .add_systems(Startup, setup)
///     .run();
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerletPickingPlugin {}

impl Plugin for VerletPickingPlugin {
    fn build(&self, _: &mut App) {}

    // Only now is it known which plugins the app has.
    fn finish(&self, app: &mut App) {
        if !app.is_plugin_added::<VerletPlugin>() {
            warn!("VerletPickingPlugin has nothing to pick. Add VerletPlugin too.");
        } else if !app.world().contains_resource::<RayMap>() {
            warn!("VerletPickingPlugin has no pointers, so it is off. Add DefaultPlugins to use it.");
        } else {
            app.add_systems(PreUpdate, pick.in_set(PickingSystems::Backend));
        }
    }
}

fn pick(
    rays: Res<RayMap>,
    space: SpatialQuery,
    cameras: Query<(&Camera, Option<&RenderLayers>)>,
    (layers, parents): (Query<&RenderLayers>, Query<&ChildOf>),
    transforms: Query<&GlobalTransform>,
    mut output: MessageWriter<PointerHits>,
) {
    for (id, ray) in rays.iter() {
        let depth_of = |z: f32| (z - ray.origin.z) / ray.direction.z;
        let point = ray.get_point(depth_of(0.0)).xy();
        let Some((camera, sees)) = cameras.get(id.camera).ok().filter(|_| point.is_finite()) else { continue };
        let mut seen = EntityHashSet::new();
        let pick = |hit: Hit| {
            let mut lineage = [hit.collider].into_iter().chain(parents.iter_ancestors(hit.collider));
            let own_layers: Option<&RenderLayers> = lineage.find_map(|entity| layers.get(entity).ok());
            if !sees.unwrap_or_default().intersects(own_layers.unwrap_or_default()) {
                return None;
            }
            let z = transforms.get(hit.collider).ok()?.translation().z;
            let data = HitData::new_with_extra(id.camera, depth_of(z), Some(point.extend(z)), Some(Vec3::Z), hit);
            (data.depth >= 0.0 && seen.insert(hit.collider)).then_some((hit.collider, data))
        };
        let hits = space.overlap_point(point, &SpatialFilter::default().with_sensors());
        let picks: Vec<(Entity, HitData)> = hits.into_iter().filter_map(pick).collect();
        if !picks.is_empty() {
            output.write(PointerHits::new(id.pointer, picks, camera.order as f32));
        }
    }
}
