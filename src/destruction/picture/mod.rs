//! Gives each piece its part of the parent's sprite or mesh.
//!
//! A cut only notes which part that is, in a component that snapshots have. The meshes follow from it, so they rewind too.

mod clipping;
mod source;

use std::sync::Arc;

use bevy::{
    asset::AssetEventSystems,
    camera::{
        primitives::Aabb,
        visibility::{VisibilityClass, VisibilitySystems},
    },
    math::{DAffine2, DVec2},
    platform::collections::HashMap,
    prelude::*,
};
use bevy_sprite::Sprite;

use crate::{
    bridge::AddToSnapshots,
    components::TerrainCollider,
    geometry::outline::{Patch, Region},
};
use clipping::{Canvas, Vertex, mesh_of};
use source::{Materials, Source};

/// The part of a picture that an entity shows.
#[derive(Component, Clone)]
struct Cutout {
    source: Arc<Source>,
    materials: Materials,
    /// The entity's origin, in the picture's frame.
    origin: DVec2,
    /// Terrain has none, and goes by its collider.
    outline: Option<Arc<Region>>,
    /// From the frame of the outline to that of the picture.
    place: DAffine2,
    /// Whether something was added, so that the picture must go on past its edges.
    is_extended: bool,
}

/// On an entity whose mesh was made here.
#[derive(Component)]
struct Drawn {
    cutout: Cutout,
    /// Terrain keeps the triangles of each patch, by the patch's first id.
    patches: HashMap<u32, (Arc<Patch>, Vec<Vertex>)>,
}

pub(super) fn install(app: &mut App) {
    app.add_to_snapshots::<Cutout>();
    app.add_systems(PostUpdate, (undo, draw).before(AssetEventSystems).before(VisibilitySystems::CalculateBounds));
}

/// Each heir comes with its region, the map from the parent's frame to that region's, and its own origin there.
pub(super) fn share<'a>(
    world: &mut World,
    parent: Entity,
    heirs: impl Iterator<Item = (Entity, Option<&'a Region>, DAffine2, DVec2)>,
) {
    let Some(whole) = Cutout::of(world, parent) else { return };
    for (heir, region, place, origin) in heirs {
        let origin: DVec2 = place.inverse().transform_vector2(origin);
        let cutout = Cutout {
            origin: whole.origin + origin,
            outline: region.cloned().map(Arc::new),
            place: DAffine2::from_translation(whole.origin) * place.inverse(),
            ..whole.clone()
        };
        _ = world.get_entity_mut(heir).map(|mut heir| _ = heir.insert(cutout));
    }
}

pub(super) fn extend(world: &mut World, entity: Entity) {
    if let Some(mut cutout) = world.get_mut::<Cutout>(entity) {
        cutout.is_extended = true;
    }
}

impl Cutout {
    /// `None` if the entity has no picture.
    fn of(world: &mut World, entity: Entity) -> Option<Self> {
        let own: Materials = Materials::of(world, entity);
        if let Some(known) = world.get::<Self>(entity).cloned() {
            return Some(Self { materials: if own.is_empty() { known.materials } else { own }, ..known });
        }
        // After a rewind, the picture may not have been put back yet.
        let (source, materials) = match world.get::<Drawn>(entity) {
            Some(drawn) => (drawn.cutout.source.clone(), own),
            None => {
                let source: Source = Source::of(world.entity(entity))?;
                let materials: Materials = source.material(world).unwrap_or(own);
                (Arc::new(source), materials)
            }
        };
        Some(Self {
            source,
            materials,
            origin: DVec2::ZERO,
            outline: None,
            place: DAffine2::IDENTITY,
            is_extended: false,
        })
    }
}

/// Puts back the whole picture of what a rewind has made whole.
fn undo(whole: Query<(Entity, &Drawn), Without<Cutout>>, mut commands: Commands) {
    for (entity, drawn) in &whole {
        let source: Arc<Source> = drawn.cutout.source.clone();
        commands.entity(entity).queue_silenced(move |mut entity: EntityWorldMut| {
            source.put_back(entity.remove::<(Drawn, Aabb)>());
        });
    }
}

type Stale = (With<Cutout>, Or<(Changed<Cutout>, Changed<TerrainCollider>, Without<Drawn>)>);

fn draw(world: &mut World, stale: &mut QueryState<Entity, Stale>) {
    let stale: Vec<Entity> = stale.iter(world).collect();
    // The pieces of one parent share the work of reading its picture.
    let mut last: Option<((*const Source, bool), Option<Canvas>)> = None;
    for entity in stale {
        let Some(cutout) = world.get::<Cutout>(entity).cloned() else { continue };
        let key: (*const Source, bool) = (Arc::as_ptr(&cutout.source), cutout.is_extended);
        if last.as_ref().is_none_or(|(known, _)| *known != key) {
            last = Some((key, cutout.source.triangles(world).map(|it| Canvas::new(it, cutout.is_extended))));
        }
        // Until its picture has loaded, it stays stale.
        if let Some((_, Some(canvas))) = &last {
            redraw(world, entity, cutout, canvas);
        }
    }
}

fn redraw(world: &mut World, entity: Entity, cutout: Cutout, canvas: &Canvas) {
    let old: Option<Drawn> = world.entity_mut(entity).take();
    let is_new: bool = old.is_none();
    let is_current =
        |old: &Drawn| Arc::ptr_eq(&old.cutout.source, &cutout.source) && old.cutout.is_extended == cutout.is_extended;
    let mut known = old.filter(is_current).map(|old| old.patches).unwrap_or_default();
    let mut patches: HashMap<u32, (Arc<Patch>, Vec<Vertex>)> = HashMap::new();
    let mut vertices: Vec<Vertex> = Vec::new();
    if let Some(region) = cutout.outline.as_deref() {
        canvas.clip(region, cutout.place, &mut vertices);
    } else if let Some(collider) = world.get::<TerrainCollider>(entity) {
        for patch in collider.terrain().patches() {
            let kept = known.remove(&patch.ids.start).filter(|(old, _)| Arc::ptr_eq(old, patch));
            let drawn: (Arc<Patch>, Vec<Vertex>) = kept.unwrap_or_else(|| {
                let mut own: Vec<Vertex> = Vec::new();
                for region in patch.regions() {
                    canvas.clip(region, cutout.place, &mut own);
                }
                (patch.clone(), own)
            });
            vertices.extend(&drawn.1);
            patches.insert(patch.ids.start, drawn);
        }
    }
    let mesh: Mesh = mesh_of(vertices, cutout.origin.as_vec2(), canvas.has_colors);
    let Some(handle) = world.get_resource_mut::<Assets<Mesh>>().map(|mut meshes| meshes.add(mesh)) else { return };
    if is_new && Materials::of(world, entity).is_empty() {
        cutout.materials.put_on(world, entity);
    }
    let mut entity: EntityWorldMut = world.entity_mut(entity);
    // Each kind of picture adds its class, and none takes it off.
    if entity.contains::<Sprite>() {
        entity.remove::<(Sprite, VisibilityClass)>();
    }
    entity.remove::<Aabb>().insert((Mesh2d(handle), Drawn { cutout, patches }));
}
