//! The types that can be tuned.

use core::any::TypeId;
use std::sync::Arc;

use bevy::{
    prelude::*,
    reflect::{TypeInfo, TypeRegistration, TypeRegistry, attributes::CustomAttributes},
};

use super::{copy_of, fields_of};
use crate::components::{Tunability, Tunable};

const THIS_CRATE: Option<&str> = Some("bevy_verlet2d");

/// A reflected type of component, or the settings.
#[derive(Clone)]
pub(crate) struct TunableType {
    pub info: &'static TypeInfo,
    pub reflect: ReflectComponent,
    default: Option<ReflectDefault>,
}

impl PartialEq for TunableType {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl TunableType {
    pub fn new(registration: &TypeRegistration) -> Option<Self> {
        let reflect = registration.data::<ReflectComponent>()?.clone();
        Some(Self { info: registration.type_info(), reflect, default: registration.data().cloned() })
    }

    pub fn of<T: Component + FromReflect + bevy::reflect::Typed + Default>() -> Self {
        use bevy::reflect::FromType;
        Self { info: T::type_info(), reflect: FromType::<T>::from_type(), default: Some(FromType::<T>::from_type()) }
    }

    /// This crate's components, and then those that are [`Tunable`], each by name.
    pub fn all(registry: &TypeRegistry) -> Vec<Self> {
        let is_component = |it: &&TypeRegistration| it.data::<ReflectResource>().is_none();
        let is_tunable = |kind: &Self| {
            let is_marked =
                kind.attributes().is_some_and(CustomAttributes::contains::<Tunable>) && kind.default.is_some();
            (kind.is_built_in() || is_marked)
                && kind.tunability() != Some(Tunability::Hidden)
                && kind.info.generics().is_empty()
        };
        let mut kinds: Vec<Self> =
            registry.iter().filter(is_component).filter_map(Self::new).filter(is_tunable).collect();
        kinds.sort_unstable_by_key(|kind| (!kind.is_built_in(), kind.name(), kind.info.type_path()));
        kinds
    }

    /// As [`Self::all`], as of the first call.
    pub fn known(world: &mut World) -> Arc<[Self]> {
        #[derive(Resource)]
        struct Known(Arc<[TunableType]>);
        let registry = world.resource::<AppTypeRegistry>().clone();
        Arc::clone(&world.get_resource_or_insert_with(|| Known(Self::all(&registry.read()).into())).0)
    }

    /// The reflected components of `entity` that another entity could be given.
    #[cfg(feature = "inspector")]
    pub fn portable_on(world: &World, entity: Entity, registry: &TypeRegistry) -> Option<impl Iterator<Item = Self>> {
        /// Bevy spawns a whole scene under an entity that gets one of these.
        const SCENE_ROOTS: [&str; 2] = ["DynamicWorldRoot", "WorldAssetRoot"];
        let components = world.inspect_entity(entity).ok()?.filter(|info| is_portable(info));
        let kinds = components.filter_map(|info| Self::new(registry.get(info.type_id()?)?));
        Some(kinds.filter(|kind| !SCENE_ROOTS.contains(&kind.name())))
    }

    pub fn id(&self) -> TypeId {
        self.info.type_id()
    }

    pub fn name(&self) -> &'static str {
        self.info.type_path_table().short_path()
    }

    pub fn is_built_in(&self) -> bool {
        self.info.ty().crate_name() == THIS_CRATE
    }

    pub fn attributes(&self) -> Option<&'static CustomAttributes> {
        match self.info {
            TypeInfo::Struct(info) => Some(info.custom_attributes()),
            TypeInfo::TupleStruct(info) => Some(info.custom_attributes()),
            TypeInfo::Enum(info) => Some(info.custom_attributes()),
            _ => None,
        }
    }

    pub fn tunability(&self) -> Option<Tunability> {
        if self.info.is::<Transform>() { Some(Tunability::Momentary) } else { self.attributes()?.get().copied() }
    }

    pub fn names_entities(&self) -> bool {
        fields_of(self.info).into_iter().flatten().any(|field| field.names_entities())
    }

    pub fn default_value(&self) -> Option<Box<dyn Reflect>> {
        self.default.as_ref().map(ReflectDefault::default)
    }

    /// A change is made to a copy, and undone from one.
    pub fn can_be_copied(&self) -> bool {
        self.is_built_in() || self.default_value().is_none_or(|value| copy_of(value.as_partial_reflect()).is_some())
    }

    pub fn read<'w>(&self, world: &'w World, entity: Entity) -> Option<&'w dyn Reflect> {
        self.reflect.reflect(world.get_entity(entity).ok()?)
    }
}

/// Whether a copy of the component means the same on another entity.
#[cfg(feature = "inspector")]
pub(crate) fn is_portable(info: &bevy::ecs::component::ComponentInfo) -> bool {
    !matches!(info.clone_behavior(), bevy::ecs::component::ComponentCloneBehavior::Ignore)
        && info.relationship_accessor().is_none()
}
