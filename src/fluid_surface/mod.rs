//! Draws fluids as meshes with coloured vertices, which need no shader of their own.

mod contour;

use std::sync::Arc;

use bevy::{
    asset::AssetEventSystems,
    camera::visibility::{NoFrustumCulling, RenderLayers, VisibilitySystems},
    prelude::*,
};
use bevy_sprite_render::{AlphaMode2d, ColorMaterial, MeshMaterial2d};

use contour::{Blob, surface_of};

use crate::{bridge::seconds_drawn_behind, prelude::*};

/// Fluids with the same z and render layers share a surface. Sleeping fluid is out of reach of the rest, and so has one
/// of its own, which is not made again in each frame.
#[derive(Clone, PartialEq)]
struct Group {
    z: f32,
    layers: RenderLayers,
    is_asleep: bool,
}

/// All that a surface is made from.
#[derive(Clone, Default)]
struct Contents {
    lists: Vec<(Arc<Vec<FluidParticle>>, Color)>,
    seconds_behind: f32,
    size: f32,
}

impl PartialEq for Contents {
    fn eq(&self, other: &Self) -> bool {
        (self.seconds_behind, self.size, self.lists.len()) == (other.seconds_behind, other.size, other.lists.len())
            && self.lists.iter().zip(&other.lists).all(|(a, b)| Arc::ptr_eq(&a.0, &b.0) && a.1 == b.1)
    }
}

impl Contents {
    fn mesh(&self) -> Mesh {
        let blobs = self.lists.iter().flat_map(|(particles, color)| {
            let color: Vec4 = color.to_linear().to_vec4();
            particles.iter().map(move |&FluidParticle { position, velocity, .. }| Blob {
                position: position - velocity * self.seconds_behind,
                speed: velocity.length(),
                color,
            })
        });
        surface_of(&blobs.filter(|blob| blob.position.is_finite()).collect::<Vec<Blob>>(), self.size)
    }
}

#[derive(Component)]
struct Surface(Group, Contents);

type Drawn = (Entity, &'static mut Surface, &'static Mesh2d, &'static mut Transform, &'static mut GlobalTransform);

type Looks = (
    &'static Fluid,
    &'static FluidParticles,
    &'static GlobalTransform,
    Option<&'static RenderLayers>,
    Option<&'static InheritedVisibility>,
);

pub(crate) fn install(app: &mut App) {
    let can_draw = resource_exists::<Assets<Mesh>>.and_then(resource_exists::<Assets<ColorMaterial>>);
    let has_work = any_with_component::<Fluid>.or_else(any_with_component::<Surface>);
    let system =
        (|world: &World| seconds_drawn_behind(world).unwrap_or(0.0)).pipe(draw).run_if(has_work.and_then(can_draw));
    let system = system.after(TransformSystems::Propagate).after(VisibilitySystems::VisibilityPropagate);
    app.add_systems(PostUpdate, system.before(AssetEventSystems));
}

fn draw(
    In(seconds_behind): In<f32>,
    mut commands: Commands,
    (fluids, query): (Query<Looks>, FluidQuery),
    mut surfaces: Query<Drawn, Without<Fluid>>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<ColorMaterial>>),
    mut material: Local<Option<Handle<ColorMaterial>>>,
) {
    let size: f32 = query.particle_size();
    let mut wanted: Vec<Surface> = Vec::new();
    for (fluid, particles, transform, layers, _) in
        fluids.iter().filter(|it| size > 0.0 && it.4.is_none_or(|it| it.get()))
    {
        for (list, is_asleep) in [(&particles.list.sleeping, true), (&particles.list.awake, false)] {
            let group = Group { z: transform.translation().z, layers: layers.cloned().unwrap_or_default(), is_asleep };
            let place: usize = wanted.iter().position(|it| it.0 == group).unwrap_or_else(|| {
                let seconds_behind: f32 = if is_asleep { 0.0 } else { seconds_behind };
                wanted.push(Surface(group, Contents { lists: Vec::new(), seconds_behind, size }));
                wanted.len() - 1
            });
            wanted[place].1.lists.extend((!list.is_empty()).then(|| (Arc::clone(list), fluid.color)));
        }
    }
    // A new entity is drawn a frame late, so each group keeps its own while it is empty, or fluid would blink as it wakes.
    // That goes for one whose z has changed, too.
    let mut surfaces: Vec<_> = surfaces.iter_mut().collect();
    surfaces.sort_by_key(|(_, surface, ..)| wanted.iter().all(|it| it.0 != surface.0));
    for (entity, mut surface, mesh, mut transform, mut global) in surfaces {
        let is_alike = |it: &Surface| it.0 == Group { z: it.0.z, ..surface.0.clone() };
        let Some(place) = wanted.iter().position(|it| it.0 == surface.0).or_else(|| wanted.iter().position(is_alike))
        else {
            commands.entity(entity).try_despawn();
            continue;
        };
        let new: Surface = wanted.swap_remove(place);
        if new.1 != surface.1 && !(new.1.lists.is_empty() && surface.1.lists.is_empty()) {
            _ = meshes.insert(mesh, new.1.mesh());
        }
        transform.set_if_neq(Transform::from_xyz(0.0, 0.0, new.0.z));
        global.set_if_neq((*transform).into());
        *surface = new;
    }
    for surface in wanted {
        let translucent = || materials.add(ColorMaterial { alpha_mode: AlphaMode2d::Blend, ..default() });
        let looks =
            (Mesh2d(meshes.add(surface.1.mesh())), MeshMaterial2d(material.get_or_insert_with(translucent).clone()));
        let z: f32 = surface.0.z;
        let place =
            (Transform::from_xyz(0.0, 0.0, z), GlobalTransform::from_xyz(0.0, 0.0, z), surface.0.layers.clone());
        commands.spawn((Name::new("Fluid surface"), looks, place, NoFrustumCulling, surface));
    }
}
