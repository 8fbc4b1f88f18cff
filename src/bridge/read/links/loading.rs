//! Catches the links of a scene file whose ends are not in it.
//!
//! Bevy maps an unknown entity to one that was despawned, and the link would go with it unnoticed.

use core::any::TypeId;

use bevy::{
    ecs::{component::Mutable, reflect::ReflectComponentFns, relationship::RelationshipHookMode},
    prelude::*,
    reflect::{TypeRegistry, structs::Struct},
};

use crate::{components::*, validation::describe};

/// Stands for an end that a file leaves out. `Entity::PLACEHOLDER` can't, since it is a file's entity 1.
pub(crate) const OMITTED_END: Entity = Entity::from_bits(u64::MAX);

/// Links with their faults. They are reported later, once they lie under the entity that has their file's handle.
#[derive(Resource, Default)]
struct Unreported(Vec<(Entity, String)>);

pub(crate) fn check_ends_in_files(registry: &mut TypeRegistry) {
    registry.register::<super::placing::RelativeToRoot>();
    for_each_component!(links, L => if let Some(registration) = registry.get_mut(TypeId::of::<L>()) {
        let functions = ReflectComponentFns { apply_or_insert_mapped: load::<L>, ..ReflectComponentFns::new::<L>() };
        registration.insert(ReflectComponent::new(functions));
    });
}

fn load<L: Component<Mutability = Mutable> + Clone + FromReflect + Struct + TypePath>(
    entity: &mut EntityWorldMut,
    saved: &dyn PartialReflect,
    registry: &TypeRegistry,
    mapper: &mut dyn EntityMapper,
    hooks: RelationshipHookMode,
) {
    (ReflectComponentFns::new::<L>().apply_or_insert_mapped)(entity, saved, registry, mapper, hooks);
    let (Some(mut link), Ok(saved)) = (entity.get::<L>().cloned(), saved.reflect_ref().as_struct()) else { return };
    let faults: Vec<String> = untie_unknown_ends(entity.world(), saved, &mut link);
    if !faults.is_empty() {
        if let Some(mut loaded) = entity.get_mut::<L>() {
            *loaded = link.clone();
        }
        let report = (entity.id(), format!("its {} {}", L::short_type_path(), faults.join(", and ")));
        entity.world_scope(|world| world.get_resource_or_init::<Unreported>().0.push(report));
    }
}

/// Leaves the link waiting for them, and returns what was wrong.
fn untie_unknown_ends(world: &World, saved: &dyn Struct, link: &mut dyn Struct) -> Vec<String> {
    let mut faults: Vec<String> = Vec::new();
    for (name, saved) in saved.iter_fields() {
        let Some(field) = link.field_mut(name) else { continue };
        let mut check = |saved: Option<&Entity>, end: &mut Entity| {
            let Some(&saved) = saved.filter(|_| world.get_entity(*end).is_err()) else { return };
            *end = Entity::PLACEHOLDER;
            faults.push(if saved == OMITTED_END {
                format!("lacks `{name}`")
            } else {
                format!("has {} in `{name}`, which is no entity in the file", saved.to_bits())
            });
        };
        if let Some(end) = field.try_downcast_mut::<Entity>() {
            check(saved.try_downcast_ref(), end);
        } else if let (Some(ends), Ok(saved)) = (field.try_downcast_mut::<Vec<Entity>>(), saved.reflect_ref().as_list())
        {
            for (saved, end) in saved.iter().zip(ends) {
                check(saved.try_downcast_ref(), end);
            }
        }
    }
    // A ring may name thousands.
    faults.truncate(2);
    faults
}

pub(crate) fn report_unknown_ends(world: &mut World) {
    if !world.contains_resource::<Unreported>() {
        return;
    }
    for (link, fault) in world.remove_resource::<Unreported>().into_iter().flat_map(|it| it.0) {
        let file: String = file_of(world, link).unwrap_or_else(|| "a scene file".to_owned());
        warn!("{}, from {file}: {fault}. It is left out of the physics.", describe(world, link));
    }
}

/// By reflection, so that the crate needs none of Bevy's features for scenes.
#[cfg(feature = "presets")]
fn file_of(world: &World, entity: Entity) -> Option<String> {
    use std::sync::Arc;

    use bevy::{asset::StrongHandle, reflect::GetPath};

    let registry = world.get_resource::<AppTypeRegistry>()?.read();
    let root: &ReflectComponent = registry.get_with_short_type_path("DynamicWorldRoot")?.data()?;
    let mut above = crate::hierarchy::ancestors(world, world.get_entity(entity).ok()?);
    let handle: &Arc<StrongHandle> = above.find_map(|ancestor| root.reflect(ancestor))?.path(".0.0").ok()?;
    UntypedHandle::Strong(Arc::clone(handle)).path().map(ToString::to_string)
}

#[cfg(not(feature = "presets"))]
fn file_of(_: &World, _: Entity) -> Option<String> {
    None
}
