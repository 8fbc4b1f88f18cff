//! The picture that an entity had before it was first cut.

use std::sync::Arc;

use bevy::{camera::visibility::VisibilityClass, mesh::VertexAttributeValues, prelude::*};
use bevy_sprite::{Anchor, Sprite};
use bevy_sprite_render::{AlphaMode2d, ColorMaterial, MeshMaterial2d};

use super::clipping::Vertex;
use crate::{
    art::{Quad, quads_of, triangles_of},
    gameplay::Skin,
};

pub(super) enum Source {
    Sprite(Sprite, Anchor),
    Mesh(Handle<Mesh>),
}

impl Source {
    pub fn of(entity: EntityRef) -> Option<Self> {
        let sprite =
            entity.get::<Sprite>().map(|it| Self::Sprite(it.clone(), entity.get().copied().unwrap_or_default()));
        sprite.or_else(|| {
            entity.get::<Mesh2d>().filter(|_| !entity.contains::<Skin>()).map(|it| Self::Mesh(it.0.clone()))
        })
    }

    /// One that draws a mesh as the sprite was drawn.
    pub fn material(&self, world: &mut World) -> Option<Materials> {
        let Self::Sprite(sprite, _) = self else { return None };
        let texture: Option<Handle<Image>> = Some(sprite.image.clone());
        let material = ColorMaterial { color: sprite.color, texture, alpha_mode: AlphaMode2d::Blend, ..default() };
        let handle: Handle<ColorMaterial> = world.get_resource_mut::<Assets<ColorMaterial>>()?.add(material);
        Some(Materials { plain: Some(MeshMaterial2d(handle)), custom: default() })
    }

    pub fn put_back(&self, entity: &mut EntityWorldMut) {
        match self {
            Self::Sprite(sprite, _) => {
                entity.remove::<(Mesh2d, MeshMaterial2d<ColorMaterial>, VisibilityClass)>().insert(sprite.clone())
            }
            Self::Mesh(mesh) => entity.insert(Mesh2d(mesh.clone())),
        };
    }

    /// `None` until it has loaded.
    pub fn triangles(&self, world: &World) -> Option<Vec<[Vertex; 3]>> {
        match self {
            Self::Sprite(sprite, anchor) => {
                let size: UVec2 = world.get_resource::<Assets<Image>>()?.get(&sprite.image)?.size();
                let halves = |quad: Quad| {
                    let Rect { min, max } = quad.pixels;
                    let [a, b, c, d] = [min, min.with_x(max.x), max, max.with_x(min.x)].map(|pixel| Vertex {
                        position: quad.place.transform_point2(pixel.as_dvec2()).as_vec2(),
                        uv: pixel / size.as_vec2(),
                        color: Vec4::ONE,
                    });
                    [[a, b, c], [a, c, d]]
                };
                Some(quads_of(sprite, *anchor, size, world.get_resource())?.into_iter().flat_map(halves).collect())
            }
            Self::Mesh(handle) => {
                let mesh: &Mesh = world.get_resource::<Assets<Mesh>>()?.get(handle)?;
                let uvs: &[[f32; 2]] = match mesh.try_attribute(Mesh::ATTRIBUTE_UV_0) {
                    Ok(VertexAttributeValues::Float32x2(uvs)) => uvs,
                    _ => &[],
                };
                let colors: &[[f32; 4]] = match mesh.try_attribute(Mesh::ATTRIBUTE_COLOR) {
                    Ok(VertexAttributeValues::Float32x4(colors)) => colors,
                    _ => &[],
                };
                let vertex = |(index, position): (usize, Vec2)| Vertex {
                    position,
                    uv: uvs.get(index).copied().unwrap_or_default().into(),
                    color: colors.get(index).map_or(Vec4::ONE, |&color| color.into()),
                };
                Some(triangles_of(mesh)?.into_iter().map(|corners| corners.map(vertex)).collect())
            }
        }
    }
}

/// An entity's `MeshMaterial2d`, of whatever type.
#[derive(Clone)]
pub(super) struct Materials {
    plain: Option<MeshMaterial2d<ColorMaterial>>,
    custom: Arc<[(ReflectComponent, Box<dyn Reflect>)]>,
}

impl Materials {
    /// `Material2dPlugin` registers the component of each material that it is added for.
    pub fn of(world: &World, entity: Entity) -> Self {
        let entity: EntityRef = world.entity(entity);
        let plain: Option<MeshMaterial2d<ColorMaterial>> = entity.get().cloned();
        let registry = world.resource::<AppTypeRegistry>().read();
        let custom = |id: &bevy::ecs::component::ComponentId| {
            let registration = registry.get(world.components().get_info(*id)?.type_id()?)?;
            let is_a_material: bool = registration.type_info().ty().ident() == Some("MeshMaterial2d");
            let reflect: &ReflectComponent = registration.data().filter(|_| is_a_material)?;
            Some((reflect.clone(), reflect.reflect(entity)?.reflect_clone().ok()?))
        };
        let components = entity.archetype().components().iter().filter(|_| plain.is_none());
        Self { custom: components.filter_map(custom).collect(), plain }
    }

    pub fn is_empty(&self) -> bool {
        self.plain.is_none() && self.custom.is_empty()
    }

    pub fn put_on(&self, world: &mut World, entity: Entity) {
        let registry: AppTypeRegistry = world.resource::<AppTypeRegistry>().clone();
        let mut entity: EntityWorldMut = world.entity_mut(entity);
        if let Some(plain) = self.plain.clone() {
            entity.insert(plain);
        }
        for (reflect, material) in self.custom.iter() {
            reflect.insert(&mut entity, material.as_partial_reflect(), &registry.read());
        }
    }
}
