//! Reads this crate's components from scene files, so that a slip in one is named.
//!
//! Left to itself, reflection ties a link that lacks an end to the file's entity 1, and RON blames a decimal comma on an
//! identifier.

use bevy::{
    prelude::*,
    reflect::{
        ReflectRef, TypeInfo, TypeRegistration, TypeRegistry,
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
    components::{VerletSettings, for_each_component},
    gameplay::for_each_tunable,
};

macro_rules! reader {
    ($component:ty) => {
        impl<'de> DeserializeWithRegistry<'de> for $component {
            fn deserialize<D: Deserializer<'de>>(deserializer: D, registry: &TypeRegistry) -> Result<Self, D::Error> {
                let value: Box<dyn PartialReflect> = read(TypeRegistration::of::<Self>(), deserializer, registry)?;
                Self::from_reflect(&*value)
                    .ok_or_else(|| D::Error::custom(format!("this is no whole {}", Self::short_type_path())))
            }
        }
    };
}

for_each_component!(physics, reader!);
for_each_tunable!(reader!);
reader!(VerletSettings);

pub(crate) fn install(app: &mut App) {
    for_each_component!(physics, C => app.register_type_data::<C, ReflectDeserializeWithRegistry>());
    for_each_tunable!(C => app.register_type_data::<C, ReflectDeserializeWithRegistry>());
    app.register_type_data::<VerletSettings, ReflectDeserializeWithRegistry>();
}

/// `bare` is the type's registration with no data, so that Bevy reads just the fields that are there.
fn read<'de, D: Deserializer<'de>>(
    mut bare: TypeRegistration,
    deserializer: D,
    registry: &TypeRegistry,
) -> Result<Box<dyn PartialReflect>, D::Error> {
    if let Some(skips) = registry.get_type_data::<SerializationData>(bare.type_id()) {
        bare.insert(skips.clone());
    }
    let name: &str = bare.type_info().type_path_table().short_path();
    let read = TypedReflectDeserializer::new(&bare, registry).deserialize(deserializer);
    let value: Box<dyn PartialReflect> =
        read.map_err(|error| D::Error::custom(format!("in {name}, {}", with_advice(error.to_string()))))?;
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
