//! Reads a preset. Each value is checked as it is read, so that an error has its line.

use core::{fmt, marker::PhantomData};
use std::collections::BTreeSet;

use bevy::{
    prelude::*,
    reflect::{
        ReflectFromReflect, TypeInfo, TypeRegistry, enums::DynamicEnum, serde::TypedReflectDeserializer,
        tuple::DynamicTuple,
    },
};
use ron::{Options, extensions::Extensions};
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeSeed, EnumAccess, Error, IgnoredAny, MapAccess, SeqAccess, VariantAccess, Visitor},
};

use super::{Entries, PresetError, VerletPreset, has_a_place, is_divided, spelling::decimal_comma};
use crate::{
    bridge::{dry_run_world, flaw_in_settings},
    components::{PriorPosition, VerletSettings},
    tuning::{Field, Patch, TunableType, fields_of, flaw_in},
};

pub(super) fn read(contents: &[u8], registry: &TypeRegistry) -> Result<VerletPreset, PresetError> {
    if contents.len() > VerletPreset::MAX_BYTES {
        return Err(PresetError::TooLarge);
    }
    let text = str::from_utf8(contents).map_err(|error| PresetError::Invalid {
        line: 1 + contents[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count(),
        cause: "this is not UTF-8 text; save the file as UTF-8".into(),
    })?;
    // RON wants a line break after a last comment.
    let text = format!("{}\n", text.trim_start_matches('\u{feff}'));
    if text.trim().is_empty() {
        return Err(PresetError::Invalid { line: 1, cause: "the file is empty; the shortest preset is ()".into() });
    }
    let options = Options::default().with_default_extension(Extensions::IMPLICIT_SOME);

    // A newer file may have anything else in it, so its version is looked for first.
    let mut newer = None;
    if let (Err(error), Some(version)) = (options.from_str_seed(&text, Fields(VersionCheck(&mut newer))), newer) {
        return Err(PresetError::Newer { line: error.span.end.line, version });
    }
    let mut reader = Reader { registry, kinds: TunableType::all(registry), ground: dry_run_world() };
    options.from_str_seed(&text, Fields(File(&mut reader))).map_err(|error| {
        let line: usize = error.span.end.line.min(text.trim_end().lines().count().max(1));
        let has_too_many: bool = error.code.to_string().contains(&ron::Error::ExpectedStructLikeEnd.to_string());
        let comma: Option<String> = text.lines().nth(line - 1).and_then(|line| decimal_comma(line, has_too_many));
        PresetError::Invalid { line, cause: comma.unwrap_or_else(|| error.code.to_string()) }
    })
}

struct Reader<'a> {
    registry: &'a TypeRegistry,
    kinds: Vec<TunableType>,
    ground: World,
}

impl Reader<'_> {
    fn kind(&self, name: &str) -> Result<TunableType, String> {
        // The prelude has it under another name, since Bevy's has a `Drag` too.
        let name = if name == "LinearDrag" { "Drag" } else { name };
        match self.kinds.iter().find(|kind| kind.name() == name) {
            None if let Some(like) = self.kinds.iter().find(|kind| kind.name().eq_ignore_ascii_case(name)) => Err(
                format!("there is no component named {name}; write {}, since names must match in case", like.name()),
            ),
            Some(kind) if has_a_place(kind) => Ok(kind.clone()),
            Some(_) => Err(format!("{name} belongs to a moment or is worked out, so a preset can't have it")),
            None => Err(format!(
                "there is no component named {name} that can be tuned; a game's own must be registered, and have @Tunable"
            )),
        }
    }

    fn flaw_in(&mut self, kind: &TunableType, patch: &Patch) -> Option<String> {
        let mut value = kind.default_value()?;
        patch.apply(value.as_partial_reflect_mut());
        if let Some(pressure) = value.downcast_mut::<crate::components::Pressure>() {
            // The points are the game's.
            pressure.points = vec![Entity::PLACEHOLDER; 3];
            pressure.area += f32::from(matches!(patch, Patch::Fields(fields) if fields.is_empty()));
        }
        // A map may be larger than a body's, and a component of the game's may have hooks.
        let is_a_map = value.is::<crate::components::TileCollider>();
        let is_ours = kind.is_built_in();
        let mut entity = self.ground.spawn_empty();
        if is_ours && !is_a_map {
            entity.insert(PriorPosition::default());
        }
        is_ours.then(|| kind.reflect.insert(&mut entity, value.as_partial_reflect(), self.registry));
        let entity = entity.id();
        let flaw = flaw_in(&self.ground, entity);
        self.ground.despawn(entity);
        flaw
    }
}

/// Reads `(name: value, ..)` with the visitor in it.
struct Fields<V>(V);

impl<'de, V: Visitor<'de>> DeserializeSeed<'de> for Fields<V> {
    type Value = V::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<V::Value, D::Error> {
        deserializer.deserialize_struct("", &[], self.0)
    }
}

/// Reads a value and hands it on. By the time that a map returns one, RON has moved on to the next line.
struct Then<S, F>(S, F);

impl<'de, S: DeserializeSeed<'de>, F: FnOnce(S::Value) -> Result<(), String>> DeserializeSeed<'de> for Then<S, F> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.1(self.0.deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

#[derive(Deserialize)]
#[serde(field_identifier)]
enum Word {
    Any(String),
}

/// The next field's name, which must not have been `seen`.
fn next_name<'de, A: MapAccess<'de>>(map: &mut A, seen: &mut BTreeSet<String>) -> Result<Option<String>, A::Error> {
    match map.next_key()? {
        Some(Word::Any(name)) if !seen.insert(name.clone()) => Err(A::Error::custom(format!("{name} is given twice"))),
        word => Ok(word.map(|Word::Any(name)| name)),
    }
}

macro_rules! expecting {
    ($what:literal) => {
        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str($what)
        }
    };
}

struct VersionCheck<'a>(&'a mut Option<u64>);

impl<'de> Visitor<'de> for VersionCheck<'_> {
    type Value = ();
    expecting!("a preset");

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(Word::Any(name)) = map.next_key()? {
            if name == "version" {
                return map.next_value_seed(Then(PhantomData, |version: u64| {
                    *self.0 = (version > VerletPreset::VERSION.into()).then_some(version);
                    // An error is what tells the place.
                    Err(String::new())
                }));
            }
            map.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}

struct File<'a, 'r>(&'a mut Reader<'r>);

impl<'de> Visitor<'de> for File<'_, '_> {
    type Value = VerletPreset;
    expecting!("a preset");

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<VerletPreset, A::Error> {
        let mut preset = VerletPreset::default();
        let mut seen = BTreeSet::new();
        while let Some(name) = next_name(&mut map, &mut seen)? {
            match name.as_str() {
                "version" => map.next_value_seed(Then(PhantomData, |version: u64| {
                    (version > 0).then_some(()).ok_or("the first version is 1".to_owned())
                }))?,
                "settings" => {
                    let info = TunableType::of::<VerletSettings>().info;
                    preset.settings = Some(map.next_value_seed(Value { info, registry: self.0.registry })?);
                }
                "entities" => map.next_value_seed(Names(self.0, &mut preset))?,
                _ => return Err(A::Error::unknown_field(&name, &["version", "settings", "entities"])),
            }
        }
        Ok(preset)
    }
}

struct Names<'a, 'r>(&'a mut Reader<'r>, &'a mut VerletPreset);

impl<'de> DeserializeSeed<'de> for Names<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Names<'_, '_> {
    type Value = ();
    expecting!("names in quotes, with their components");

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(name) = map.next_key::<String>()? {
            if self.1.entities.contains_key(&name) {
                return Err(A::Error::custom(format!("{name:?} is given twice")));
            }
            self.1.entities.insert(name, map.next_value_seed(Fields(Components(self.0)))?);
        }
        Ok(())
    }
}

struct Components<'a, 'r>(&'a mut Reader<'r>);

impl<'de> Visitor<'de> for Components<'_, '_> {
    type Value = Entries;
    expecting!("components");

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Entries, A::Error> {
        let mut entries = Entries::new();
        let mut seen = BTreeSet::new();
        let mut add = |kind: TunableType, patch: Option<Patch>| match entries.insert(kind.name(), (kind, patch)) {
            Some((kind, _)) => Err(format!("{} is given twice", kind.name())),
            None => Ok(()),
        };
        while let Some(name) = next_name(&mut map, &mut seen)? {
            if name == "remove" {
                let remove = |names: Vec<String>| names.iter().try_for_each(|name| add(self.0.kind(name)?, None));
                map.next_value_seed(Then(BareNames, remove))?;
            } else {
                let kind = self.0.kind(&name).map_err(A::Error::custom)?;
                map.next_value_seed(Then(Value { info: kind.info, registry: self.0.registry }, |patch: Patch| {
                    self.0.flaw_in(&kind, &patch).map_or_else(|| add(kind, Some(patch)), Err)
                }))?;
            }
        }
        Ok(entries)
    }
}

/// Reads `[Gravity, Sensor]`.
struct BareNames;
struct BareName;

impl<'de> DeserializeSeed<'de> for BareNames {
    type Value = Vec<String>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Vec<String>, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for BareNames {
    type Value = Vec<String>;
    expecting!("a list of components' names");

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<String>, A::Error> {
        core::iter::from_fn(|| list.next_element_seed(BareName).transpose()).collect()
    }
}

impl<'de> DeserializeSeed<'de> for BareName {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        deserializer.deserialize_enum("", &[], self)
    }
}

impl<'de> Visitor<'de> for BareName {
    type Value = String;
    expecting!("a component's name");

    fn visit_enum<A: EnumAccess<'de>>(self, data: A) -> Result<String, A::Error> {
        let (Word::Any(name), variant) = data.variant()?;
        variant.unit_variant().map(|()| name)
    }
}

#[derive(Clone, Copy)]
struct Value<'a> {
    info: &'static TypeInfo,
    registry: &'a TypeRegistry,
}

impl<'a> Value<'a> {
    fn of<E: Error>(self, field: Field) -> Result<Self, E> {
        let info = field.info.ok_or_else(|| E::custom(format!("the type of {} is not known", field.name)))?;
        Ok(Self { info, ..self })
    }

    fn whole<'de, D: Deserializer<'de>>(self, deserializer: D) -> Result<Patch, D::Error> {
        let registration = self.registry.get(self.info.type_id()).ok_or_else(|| self.unknown())?;
        let partial = TypedReflectDeserializer::new(registration, self.registry).deserialize(deserializer)?;
        let whole = self.made_of(&*partial)?;
        if whole.reflect_partial_eq(whole.as_partial_reflect()) == Some(false) {
            return Err(D::Error::custom("NaN is no value"));
        }
        Ok(Patch::Whole(whole.into()))
    }

    fn made_of<E: Error>(self, partial: &dyn PartialReflect) -> Result<Box<dyn Reflect>, E> {
        let maker = self.registry.get_type_data::<ReflectFromReflect>(self.info.type_id());
        maker.and_then(|maker| maker.from_reflect(partial)).ok_or_else(|| self.unknown())
    }

    fn unknown<E: Error>(self) -> E {
        E::custom(format!("this is no whole {}", self.info.type_path_table().short_path()))
    }

    /// If it is an `Option` of something that can be given in part.
    fn as_option(self) -> Option<Optional<'a>> {
        let variants = self.info.as_enum().ok().filter(|info| info.ty().ident() == Some("Option"))?;
        let info = Field::of_variant(variants.variant("Some")?).first()?.info.filter(|info| is_divided(info))?;
        let default = self.registry.get_type_data::<ReflectDefault>(info.type_id())?.default();
        Some(Optional { option: self, held: Self { info, ..self }, default })
    }
}

struct Optional<'a> {
    option: Value<'a>,
    held: Value<'a>,
    default: Box<dyn Reflect>,
}

impl<'de> Visitor<'de> for Optional<'_> {
    type Value = Patch;
    expecting!("None, or fields");

    fn visit_none<E: Error>(self) -> Result<Patch, E> {
        Ok(Patch::Whole(self.option.made_of(&DynamicEnum::new("None", ()))?.into()))
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Patch, D::Error> {
        let patch = self.held.deserialize(deserializer)?;
        let held = DynamicTuple::from_iter([self.default.into_partial_reflect()]);
        let blank = self.option.made_of(&DynamicEnum::new("Some", held))?.into();
        let is_whole = patch.is_complete(self.held.info);
        let patch = Patch::InOption { blank, patch: Box::new(patch) };
        if !is_whole {
            return Ok(patch);
        }
        let mut whole = self.option.made_of(&DynamicEnum::new("None", ()))?;
        patch.apply(whole.as_partial_reflect_mut());
        Ok(Patch::Whole(whole.into()))
    }
}

impl<'de> DeserializeSeed<'de> for Value<'_> {
    type Value = Patch;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Patch, D::Error> {
        if let Some(optional) = self.as_option() {
            return deserializer.deserialize_option(optional);
        }
        match fields_of(self.info).filter(|_| is_divided(self.info)).as_deref() {
            None => self.whole(deserializer),
            Some(&[only]) if only.name.is_empty() && only.lasts() => {
                Ok(Patch::Fields(vec![(only, self.of(only)?.deserialize(deserializer)?)]))
            }
            Some(_) => Fields(self).deserialize(deserializer),
        }
    }
}

impl<'de> Visitor<'de> for Value<'_> {
    type Value = Patch;
    expecting!("fields");

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Patch, A::Error> {
        let is_momentary =
            matches!(self.info, TypeInfo::Struct(info) if info.has_attribute::<crate::components::Tunability>());
        let fields: Vec<Field> =
            fields_of(self.info).into_iter().flatten().filter(|it| it.lasts() && !is_momentary).collect();
        let mut patches = Vec::new();
        let mut seen = BTreeSet::new();
        while let Some(name) = next_name(&mut map, &mut seen)? {
            let Some(&field) = fields.iter().find(|field| field.name == name) else {
                let known: Vec<&str> = fields.iter().map(|field| field.name).collect();
                let owner = self.info.type_path_table().short_path();
                let known = known.join(", ");
                let known = if known.is_empty() { "none" } else { &known };
                return Err(A::Error::custom(format!("{owner} has no field {name} in a preset; it has {known}")));
            };
            map.next_value_seed(Then(self.of(field)?, |patch: Patch| {
                // The settings are checked one by one, since each has a line of its own.
                if self.info.is::<VerletSettings>() {
                    let mut settings = VerletSettings::default();
                    Patch::Fields(vec![(field, patch.clone())]).apply(&mut settings);
                    flaw_in_settings(&settings).map_or(Ok(()), Err)?;
                }
                patches.push((field, patch));
                Ok(())
            }))?;
        }
        patches.sort_by_key(|(field, _)| field.index);
        Ok(Patch::Fields(patches))
    }
}
