//! The values that components, options and variants start with: their defaults, sized for the world's scale.

use bevy::{
    prelude::*,
    reflect::{
        ReflectMut, TypeInfo,
        array::DynamicArray,
        enums::{DynamicEnum, DynamicVariant, VariantInfo},
        structs::DynamicStruct,
        tuple::DynamicTuple,
    },
};

use super::{Editor, Spot, numbers};
use crate::{
    prelude::*,
    tuning::{Field, Patch, TunableType, fields_of, settings_of},
};

/// It leaves alone the fields that name entities.
pub(in crate::inspector) fn fresh_component(world: &World, kind: &TunableType) -> Option<Patch> {
    let registry = world.resource::<AppTypeRegistry>().read();
    let units_per_meter = settings_of(world).units_per_meter;
    let editor = Editor { world, registry: &registry, units_per_meter, selected_cell: &mut None, refusal: None };
    let mut value = kind.default_value()?;
    editor.start(value.as_partial_reflect_mut(), &Spot::root(kind.info));
    let Some(fields) = fields_of(kind.info).filter(|fields| kind.names_entities() && fields.len() > 1) else {
        return Some(Patch::Whole(value.into()));
    };
    // A joint that is at work must keep its place, too.
    let others =
        fields.into_iter().filter(|field| !field.names_entities() && !field.info.is_some_and(TypeInfo::is::<Pivot>));
    Some(Patch::Fields(
        others.filter_map(|field| Some((field, Patch::copying(field.read(value.as_partial_reflect())?)?))).collect(),
    ))
}

impl Editor<'_> {
    pub(super) fn fresh_variant(&self, variant: &'static VariantInfo, spot: &Spot) -> Option<DynamicEnum> {
        let fields = Field::of_variant(variant);
        let mut tuple = DynamicTuple::default();
        let mut named = DynamicStruct::default();
        for field in &fields {
            let value = self.fresh(field.info?, &spot.of_field(field, fields.len()))?;
            if field.name.is_empty() { tuple.insert_boxed(value) } else { named.insert_boxed(field.name, value) }
        }
        let contents = match variant {
            VariantInfo::Struct(_) => DynamicVariant::Struct(named),
            VariantInfo::Tuple(_) => DynamicVariant::Tuple(tuple),
            VariantInfo::Unit(_) => DynamicVariant::Unit,
        };
        Some(DynamicEnum::new(variant.name(), contents))
    }

    fn fresh(&self, info: &'static TypeInfo, spot: &Spot) -> Option<Box<dyn PartialReflect>> {
        match (self.registry.get_type_data::<ReflectDefault>(info.type_id()), info) {
            (Some(default), _) => {
                let mut value = default.default().into_partial_reflect();
                self.start(&mut *value, spot);
                Some(value)
            }
            (None, TypeInfo::Enum(info)) => Some(Box::new(self.fresh_variant(info.variant_at(0)?, spot)?)),
            (None, TypeInfo::Array(info)) => {
                let items: Option<DynamicArray> =
                    (0..info.capacity()).map(|_| self.fresh(info.item_info()?, spot)).collect();
                Some(Box::new(items?))
            }
            (None, _) => info.is::<Entity>().then(|| Box::new(Entity::PLACEHOLDER).into_partial_reflect()),
        }
    }

    /// Gives each number within `value` its quantity's start, if that has one.
    fn start(&self, value: &mut dyn PartialReflect, spot: &Spot) {
        let start = spot.quantity.start.map(|start| start * spot.quantity.scale(self.units_per_meter));
        if let Some((number, start)) = numbers::read(value).zip(start) {
            (number.remake)(start.into()).apply(value);
        } else if let Some((vector, start)) = value.try_downcast_mut::<Vec2>().zip(start) {
            *vector = if *vector == Vec2::ZERO { Vec2::Y } else { *vector } * start;
        } else if let Some((area, start)) = value.try_downcast_mut::<Rect>().zip(start) {
            *area = Rect::from_center_half_size(Vec2::ZERO, Vec2::splat(start));
        } else if let Some((limits, start)) = value.try_downcast_mut::<Limits>().zip(start) {
            *limits = Limits { min: -start, max: start };
        } else if let ReflectMut::List(list) = value.reflect_mut() {
            for index in 0..list.len() {
                if let Some(item) = list.get_mut(index) {
                    self.start(item, spot);
                }
            }
        } else if let Some(fields) = value.get_represented_type_info().and_then(fields_of) {
            for field in &fields {
                if let Some(it) = field.write(value) {
                    self.start(it, &spot.of_field(field, fields.len()));
                }
            }
        }
    }
}
