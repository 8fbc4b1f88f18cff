//! Reads this crate's components from scene files, and refuses what Bevy would silently misread.
//!
//! Left to itself, reflection puts a default in place of a whole field once any part of it is missing.

use bevy::{
    prelude::*,
    reflect::{
        ReflectRef, TypeInfo, TypeRegistration, TypeRegistry,
        enums::VariantInfo,
        serde::{DeserializeWithRegistry, ReflectDeserializeWithRegistry, SerializationData, TypedReflectDeserializer},
        structs::DynamicStruct,
    },
};
use serde::{
    Deserializer,
    de::{DeserializeSeed, Error},
};

use crate::{
    bridge::OMITTED_END,
    components::{Drag, *},
    gameplay::{Character, DirectionalField, RadialField, Water},
};

macro_rules! read_with_care {
    ($(($($component:ty),*)),*) => {
        read_with_care!(@all $($($component,)*)* Character, DirectionalField, RadialField, Water, VerletSettings);
    };
    (@all $($component:ty),*) => {
        pub(crate) fn install(app: &mut App) {
            $(app.register_type_data::<$component, ReflectDeserializeWithRegistry>();)*
        }

        $(impl<'de> DeserializeWithRegistry<'de> for $component {
            fn deserialize<D: Deserializer<'de>>(deserializer: D, registry: &TypeRegistry) -> Result<Self, D::Error> {
                let value: Box<dyn PartialReflect> = read(TypeRegistration::of::<Self>(), deserializer, registry)?;
                let lacks = || D::Error::custom(lack_in(&*value).unwrap_or_else(|| "a value is not whole".to_owned()));
                Self::from_reflect(&*value).ok_or_else(lacks)
            }
        })*
    };
}

with_physics_components!(read_with_care);

/// `bare` is the type's registration with no data, so that Bevy reads just the fields that are there.
fn read<'de, D: Deserializer<'de>>(
    mut bare: TypeRegistration,
    deserializer: D,
    registry: &TypeRegistry,
) -> Result<Box<dyn PartialReflect>, D::Error> {
    registry
        .get_type_data::<SerializationData>(bare.type_id())
        .into_iter()
        .for_each(|skips| bare.insert(skips.clone()));
    let name: &str = bare.type_info().type_path_table().short_path();
    let explain = |cause: String| D::Error::custom(format!("in {name}, {cause}"));
    let read = TypedReflectDeserializer::new(&bare, registry).deserialize(deserializer);
    let value: Box<dyn PartialReflect> = read.map_err(|error| explain(with_advice(error.to_string())))?;
    if let Some(lack) = parts_of(&*value).into_iter().find_map(lack_in) {
        return Err(explain(lack));
    }
    let (ReflectRef::Struct(fields), TypeInfo::Struct(info)) = (value.reflect_ref(), bare.type_info()) else {
        return Ok(value);
    };
    let mut whole: DynamicStruct = fields.to_dynamic_struct();
    for end in info.iter().filter(|field| field.is::<Entity>() && fields.field(field.name()).is_none()) {
        whole.insert(end.name(), OMITTED_END);
    }
    Ok(Box::new(whole))
}

/// RON takes what follows a decimal comma for the next field's name, or for one value too many.
fn with_advice(cause: String) -> String {
    const ADVICE: &str = "write decimals with a point, as in 0.3";
    match cause.split_once("raw identifier `r#") {
        Some((_, name)) if name.starts_with(|it: char| it.is_ascii_digit()) => {
            format!("a number has a comma; {ADVICE}")
        }
        _ if cause.starts_with("Expected closing") => format!("{cause}, so it may have a decimal comma; {ADVICE}"),
        _ => cause,
    }
}

/// The first field that is missing in a value which Bevy could not make whole.
fn lack_in(value: &dyn PartialReflect) -> Option<String> {
    let info: &TypeInfo = value.get_represented_type_info().filter(|_| value.is_dynamic())?;
    let lack: Option<(&str, &&str)> = match (value.reflect_ref(), info) {
        (ReflectRef::Struct(given), TypeInfo::Struct(all)) => {
            let name: &str = info.type_path_table().short_path();
            all.field_names().iter().find(|name| given.field(name).is_none()).map(|field| (name, field))
        }
        (ReflectRef::Enum(given), TypeInfo::Enum(all)) => match all.variant(given.variant_name())? {
            VariantInfo::Struct(all) => {
                all.field_names().iter().find(|name| given.field(name).is_none()).map(|field| (all.name(), field))
            }
            _ => None,
        },
        _ => None,
    };
    lack.map(|(owner, field)| format!("{owner} lacks `{field}`"))
        .or_else(|| parts_of(value).into_iter().find_map(lack_in))
}

fn parts_of(value: &dyn PartialReflect) -> Vec<&dyn PartialReflect> {
    match value.reflect_ref() {
        ReflectRef::Struct(fields) => fields.iter_fields().map(|(_, field)| field).collect(),
        ReflectRef::TupleStruct(fields) => fields.iter_fields().collect(),
        ReflectRef::Enum(variant) => variant.iter_fields().map(|field| field.value()).collect(),
        ReflectRef::List(items) => items.iter().collect(),
        _ => Vec::new(),
    }
}
