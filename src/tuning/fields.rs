//! The fields of structs, tuple structs and enum variants, in one form.

use bevy::{
    prelude::*,
    reflect::{
        NamedField, ReflectMut, ReflectRef, TypeInfo, UnnamedField, attributes::CustomAttributes, enums::VariantInfo,
    },
};

use crate::components::Tunability;

#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub index: usize,
    /// It is empty in a tuple.
    pub name: &'static str,
    pub info: Option<&'static TypeInfo>,
    pub attributes: &'static CustomAttributes,
    #[cfg(feature = "inspector")]
    pub docs: Option<&'static str>,
}

impl Field {
    fn named((index, field): (usize, &'static NamedField)) -> Self {
        Self {
            index,
            name: field.name(),
            info: field.type_info(),
            attributes: field.custom_attributes(),
            #[cfg(feature = "inspector")]
            docs: field.docs(),
        }
    }

    fn unnamed(field: &'static UnnamedField) -> Self {
        Self {
            index: field.index(),
            name: "",
            info: field.type_info(),
            attributes: field.custom_attributes(),
            #[cfg(feature = "inspector")]
            docs: field.docs(),
        }
    }

    pub fn of_variant(variant: &'static VariantInfo) -> Vec<Self> {
        match variant {
            VariantInfo::Struct(info) => info.iter().enumerate().map(Self::named).collect(),
            VariantInfo::Tuple(info) => info.iter().map(Self::unnamed).collect(),
            VariantInfo::Unit(_) => Vec::new(),
        }
    }

    pub fn tunability(&self) -> Option<Tunability> {
        self.attributes.get().copied()
    }

    pub fn names_entities(&self) -> bool {
        self.info.is_some_and(names_entities)
    }

    /// Whether a preset can have it.
    pub fn lasts(&self) -> bool {
        self.tunability().is_none() && !self.names_entities()
    }

    pub fn read<'a>(&self, whole: &'a dyn PartialReflect) -> Option<&'a dyn PartialReflect> {
        match whole.reflect_ref() {
            ReflectRef::Struct(whole) => whole.field_at(self.index),
            ReflectRef::TupleStruct(whole) => whole.field(self.index),
            ReflectRef::Enum(whole) => whole.field_at(self.index),
            _ => None,
        }
    }

    pub fn write<'a>(&self, whole: &'a mut dyn PartialReflect) -> Option<&'a mut dyn PartialReflect> {
        match whole.reflect_mut() {
            ReflectMut::Struct(whole) => whole.field_at_mut(self.index),
            ReflectMut::TupleStruct(whole) => whole.field_mut(self.index),
            ReflectMut::Enum(whole) => whole.field_at_mut(self.index),
            _ => None,
        }
    }
}

/// `None` unless it is a struct or a tuple struct.
pub(crate) fn fields_of(info: &'static TypeInfo) -> Option<Vec<Field>> {
    match info {
        TypeInfo::Struct(info) => Some(info.iter().enumerate().map(Field::named).collect()),
        TypeInfo::TupleStruct(info) => Some(info.iter().map(Field::unnamed).collect()),
        _ => None,
    }
}

fn names_entities(info: &TypeInfo) -> bool {
    info.is::<Entity>() || info.is::<Option<Entity>>() || info.is::<Vec<Entity>>()
}
