//! Prefabs in Bevy's scene format.

use core::any::TypeId;
use std::collections::BTreeSet;

use bevy::{
    asset::{AssetPath, EphemeralHandleBehavior, HandleDeserializeProcessor, HandleSerializeProcessor, LoadFromPath},
    camera::visibility::NoFrustumCulling,
    ecs::entity::{EntityHashMap, EntityHashSet},
    prelude::*,
    reflect::{
        TypeRegistry,
        serde::{TypedReflectDeserializer, TypedReflectSerializer},
    },
    world_serialization::{
        DynamicEntity,
        serde::{DynamicWorldSerializer, WorldDeserializer},
    },
};
use bevy_sprite::Anchor;
use ron::ser::PrettyConfig;
use serde::de::DeserializeSeed;

use super::prefab::{Part, Prefab};
use crate::{
    bridge::{OMITTED_END, RelativeToRoot},
    hierarchy::MAX_DEPTH,
    prelude::*,
    tuning::TunableType,
};

/// The largest file that is read or written.
pub(super) const MAX_BYTES: usize = 256 << 20;

/// These crates work out their components by themselves, but for the few that a game sets.
const DERIVING_CRATES: &str =
    "bevy_camera bevy_ecs bevy_egui bevy_ggrs bevy_picking bevy_render bevy_text bevy_transform";
const SET_BY_GAMES: &str =
    "Disabled Name NoFrustumCulling Pickable RenderLayers TextColor TextFont TextLayout Transform Visibility";

/// The names of types that were passed over.
pub(in crate::inspector) type LeftOut = BTreeSet<&'static str>;

/// For reading with no asset server, and for reading only to check.
struct NoAssets;

impl LoadFromPath for NoAssets {
    fn load_from_path_erased(&mut self, type_id: TypeId, _: AssetPath<'static>) -> UntypedHandle {
        UntypedHandle::Uuid { type_id, uuid: AssetId::<()>::DEFAULT_UUID }
    }
}

pub(super) fn too_large() -> String {
    format!("it is over {} MiB, which is the most that a scene can be", MAX_BYTES >> 20)
}

pub(super) fn write(prefab: &Prefab, registry: &TypeRegistry) -> Result<(String, LeftOut), String> {
    let Prefab { mut parts, settings } = prefab.renumbered();
    let mut left_out = LeftOut::new();
    let mut children: EntityHashMap<Vec<Entity>> = default();
    for part in &mut parts {
        part.components.retain(|(kind, value)| {
            let is_kept: bool =
                kind.is_built_in() || (!is_implied(kind, &**value) && can_be_read_back(&**value, registry));
            left_out.extend((!is_kept && !is_implied(kind, &**value)).then(|| kind.name()));
            is_kept
        });
        if let Some(parent) = part.parent {
            children.entry(parent).or_default().push(part.id);
        }
    }
    // With nothing to see, a file names no type of the renderer's, and opens on a server too.
    let is_drawn = |kind: &TunableType| ["Sprite", "Mesh2d", "Text2d"].contains(&kind.name());
    let has_looks: bool = parts.iter().flat_map(|part| &part.components).any(|(kind, _)| is_drawn(kind));
    let parents: EntityHashMap<Entity> = parts.iter().filter_map(|part| Some((part.id, part.parent?))).collect();
    let entity = |part: Part| {
        let has_world_points: bool = part.get::<PulleyJoint>().is_some() || part.get::<DragJoint>().is_some();
        let is_needed = |value: &dyn Reflect| {
            has_looks || !(value.is::<NoFrustumCulling>() || value.downcast_ref() == Some(&Visibility::Inherited))
        };
        let mut components: Vec<Box<dyn Reflect>> =
            part.components.into_iter().map(|(_, value)| value).filter(|value| is_needed(&**value)).collect();
        if let Some(parent) = part.parent {
            components.push(Box::new(ChildOf(parent)));
        }
        if has_world_points {
            let depth: usize =
                core::iter::successors(part.parent, |it| parents.get(it).copied()).take(MAX_DEPTH).count();
            components.push(Box::new(RelativeToRoot { depth: depth as u32 }));
        }
        if let Some(children) = children.remove(&part.id) {
            components.push(Box::new(Children::from_collection_risky(children)));
        }
        DynamicEntity {
            entity: part.id,
            components: components.into_iter().map(|it| it.into_partial_reflect()).collect(),
        }
    };
    let settings = settings.map(|it| VerletSettings { paused: false, single_step: false, ..it });
    let file = DynamicWorld {
        resources: settings.into_iter().map(|it| Box::new(it).into_partial_reflect()).collect(),
        entities: parts.into_iter().map(entity).collect(),
    };
    // Each component is on one line.
    let layout = PrettyConfig::new().indentor("  ").new_line("\n").depth_limit(4);
    let text: String = ron::ser::to_string_pretty(&DynamicWorldSerializer::new(&file, registry), layout)
        .map_err(|error| error.to_string())?;
    if text.len() < MAX_BYTES { Ok((text + "\n", left_out)) } else { Err(too_large()) }
}

/// Whether the entity would get it anyway.
fn is_implied(kind: &TunableType, value: &dyn Reflect) -> bool {
    let is_derived: bool = DERIVING_CRATES.split(' ').any(|name| kind.info.ty().crate_name() == Some(name))
        && !SET_BY_GAMES.split(' ').any(|name| name == kind.name());
    is_derived || value.downcast_ref() == Some(&Anchor::CENTER)
}

/// One with an asset that was made in code can't be, since a file names assets by their paths.
fn can_be_read_back(value: &dyn Reflect, registry: &TypeRegistry) -> bool {
    let round_trip = || {
        let registration = registry.get(value.reflect_type_info().type_id())?;
        let handles = HandleSerializeProcessor { ephemeral_handle_behavior: EphemeralHandleBehavior::Error };
        let text: String =
            ron::to_string(&TypedReflectSerializer::with_processor(value.as_partial_reflect(), registry, &handles))
                .ok()?;
        let mut handles = HandleDeserializeProcessor { load_from_path: &mut NoAssets };
        let reader = TypedReflectDeserializer::with_processor(registration, registry, &mut handles);
        let read: Box<dyn PartialReflect> = reader.deserialize(&mut ron::Deserializer::from_str(&text).ok()?).ok()?;
        registration.data::<ReflectFromReflect>()?.from_reflect(&*read)
    };
    value.is::<Transform>() || round_trip().is_some()
}

pub(super) fn read(
    text: &str,
    registry: &TypeRegistry,
    assets: Option<&AssetServer>,
) -> Result<(Prefab, LeftOut), String> {
    let file: DynamicWorld = parse(text.trim_start_matches('\u{feff}'), registry, assets)
        .map_err(|error| format!("line {}: {}", error.span.start.line, error.code))?;
    let parts = file.entities.into_iter().map(|entity| part_of(entity, registry));
    let mut prefab = Prefab::of_parts(parts.collect::<Result<Vec<Part>, String>>()?);
    check_ties(&prefab.parts)?;
    let mut left_out = LeftOut::new();
    for resource in file.resources {
        match resource.try_downcast_ref::<VerletSettings>() {
            Some(settings) => prefab.settings = Some(settings.clone()),
            None => left_out.extend(resource.get_represented_type_info().map(|it| it.type_path_table().short_path())),
        }
    }
    Ok((prefab.renumbered(), left_out))
}

fn parse(
    text: &str,
    type_registry: &TypeRegistry,
    assets: Option<&AssetServer>,
) -> ron::error::SpannedResult<DynamicWorld> {
    let mut reader = ron::Deserializer::from_str(text)?;
    let load_from_path: &mut dyn LoadFromPath = match assets {
        Some(assets) => &mut assets.clone(),
        None => &mut NoAssets,
    };
    let file = WorldDeserializer { type_registry, load_from_path }.deserialize(&mut reader);
    file.and_then(|file| reader.end().map(|()| file)).map_err(|error| reader.span_error(error))
}

fn part_of(DynamicEntity { entity, components }: DynamicEntity, registry: &TypeRegistry) -> Result<Part, String> {
    let mut part = Part { id: entity, parent: None, components: Vec::new() };
    for value in components {
        let info = value.get_represented_type_info();
        let name: &str = info.map_or("a value", |info| info.type_path_table().short_path());
        let kind =
            info.and_then(|info| registry.get(info.type_id())).filter(|it| it.data::<ReflectResource>().is_none());
        let kind: TunableType = kind
            .and_then(TunableType::new)
            .ok_or_else(|| format!("entity {} has {name}, which is no component", entity.to_bits()))?;
        let value: Box<dyn Reflect> =
            value.try_into_reflect().map_err(|_| format!("the {name} of entity {} lacks a field", entity.to_bits()))?;
        if let Some(child) = value.downcast_ref::<ChildOf>() {
            part.parent = Some(child.parent());
        } else if !is_implied(&kind, &*value) && !value.is::<RelativeToRoot>() {
            part.components.push((kind, value));
        }
    }
    Ok(part)
}

fn check_ties(parts: &[Part]) -> Result<(), String> {
    let mut ids = EntityHashSet::new();
    if let Some(twin) = parts.iter().find(|part| !ids.insert(part.id)) {
        return Err(format!("it has two entities with the number {}", twin.id.to_bits()));
    }
    let parents: EntityHashMap<Entity> = parts.iter().filter_map(|part| Some((part.id, part.parent?))).collect();
    for part in parts {
        let number: u64 = part.id.to_bits();
        // A link may be waiting for an end.
        let ends = part.ends().into_iter().filter(|&end| end != Entity::PLACEHOLDER);
        match ends.chain(part.parent).find(|named| !ids.contains(named)) {
            Some(named) if named == OMITTED_END => {
                return Err(format!("the link or joint of entity {number} lacks an end"));
            }
            Some(named) => {
                return Err(format!("entity {number} names {}, which is no entity in the file", named.to_bits()));
            }
            None => {}
        }
        if core::iter::successors(part.parent, |it| parents.get(it).copied()).nth(MAX_DEPTH).is_some() {
            return Err(format!("the parents of entity {number} go round in a circle, or are over {MAX_DEPTH} deep"));
        }
    }
    Ok(())
}
