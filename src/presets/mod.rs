//! Tuned values in a file.

mod error;
#[cfg(not(target_family = "wasm"))]
mod files;
mod plugin;
mod reading;
mod rust;
mod spelling;
mod writing;

use core::fmt;
use std::collections::BTreeMap;

use bevy::{prelude::*, reflect::TypeRegistry};

pub use error::PresetError;
#[cfg(all(feature = "inspector", not(target_family = "wasm")))]
pub(crate) use files::write_atomically;
#[cfg(feature = "inspector")]
pub(crate) use plugin::{ActivePreset, Applied};
pub use plugin::{PresetApplied, VerletPresetPlugin};
#[cfg(feature = "inspector")]
pub(crate) use rust::bundle_of;
pub(crate) use spelling::UnmatchedNames;

use crate::{
    components::{Tunability, VerletSettings},
    tuning::{Change, Patch, Target, TunableType, apply_all, fields_of, settings_of},
};

/// Settings, and components for the entities of each `Name`. It needs the feature `presets`.
///
/// The inspector saves one, and [`VerletPresetPlugin`] loads it as an asset. A field or a component that
/// it leaves out stays as the game has it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut app = App::new();
/// # let world = app.add_plugins(VerletPlugin::default()).world_mut();
/// let ball = world.spawn((Name::new("Ball"), RigidBody, Gravity::default())).id();
/// let text = r#"(version: 1, settings: (substep_hz: 480), entities: { "Ball": (Restitution: 0.8, remove: [Gravity]) })"#;
/// let preset = VerletPreset::from_ron(text, &world.resource::<AppTypeRegistry>().read())?;
/// preset.apply(world)?;
/// assert_eq!((world.get(ball), world.get::<Gravity>(ball)), (Some(&Restitution(0.8)), None));
/// # Ok::<(), PresetError>(())
/// ```
#[derive(Asset, TypePath, Clone, Default)]
#[type_path = "bevy_verlet2d"]
pub struct VerletPreset {
    settings: Option<Patch>,
    entities: BTreeMap<String, Entries>,
}

/// By the component's name. `None` removes it.
type Entries = BTreeMap<&'static str, (TunableType, Option<Patch>)>;

/// Removing `RigidBody` would take along a `PriorPosition` that had just been added.
fn removals_first(entries: &Entries) -> impl Iterator<Item = &(TunableType, Option<Patch>)> {
    [false, true].into_iter().flat_map(|is_kept| entries.values().filter(move |(_, patch)| patch.is_some() == is_kept))
}

impl VerletPreset {
    /// The format that this version of the crate writes, and the newest that it reads.
    pub const VERSION: u32 = 1;
    /// The largest file that is read or written.
    pub const MAX_BYTES: usize = 4 << 20;

    /// The settings, and every component that can be tuned on those of `entities` that have a `Name`.
    pub fn capture(world: &World, entities: impl IntoIterator<Item = Entity>) -> Self {
        let mut preset = Self::default();
        let kinds = world.get_resource().map(|it: &AppTypeRegistry| TunableType::all(&it.read()));
        preset.keep_settings(&settings_of(world));
        for (entity, name) in entities.into_iter().filter_map(|entity| Some((entity, world.get::<Name>(entity)?))) {
            for (kind, value) in kinds.iter().flatten().filter_map(|kind| Some((kind, kind.read(world, entity)?))) {
                preset.keep(name, kind, Some(value));
            }
        }
        preset
    }

    /// Reads a file's contents.
    ///
    /// # Errors
    ///
    /// If it is too large, too new or broken, or has a value that the engine would refuse.
    pub fn from_ron(contents: impl AsRef<[u8]>, registry: &TypeRegistry) -> Result<Self, PresetError> {
        reading::read(contents.as_ref(), registry)
    }

    /// The contents of its file.
    ///
    /// # Errors
    ///
    /// If they would not load again.
    pub fn to_ron(&self, registry: &TypeRegistry) -> Result<String, PresetError> {
        let text = writing::write(self, registry)?;
        Self::from_ron(&text, registry).map(|_| text)
    }

    /// The source of a system that does what it does. It needs Bevy's prelude and this crate's.
    pub fn to_rust(&self) -> String {
        rust::system_of(self)
    }

    /// Changes the settings, and every entity that has one of its names. It warns of a name that differs from an
    /// entity's only in case.
    ///
    /// # Errors
    ///
    /// If that would give an entity a bad value, as a size can at a large scale. Nothing is changed then.
    pub fn apply(&self, world: &mut World) -> Result<(), PresetError> {
        let changes = self.changes(world);
        apply_all(world, &changes).map_err(|refusal| PresetError::Refused(refusal.to_string()))?;
        for slip in UnmatchedNames::of(self, world).1 {
            warn!("A preset: {slip}.");
        }
        Ok(())
    }

    pub(crate) fn changes(&self, world: &mut World) -> Vec<(Target, TunableType, Change)> {
        let edit = |patch: &Patch| (Target::Settings, TunableType::of::<VerletSettings>(), Change::Edit(patch.clone()));
        let mut named = crate::hierarchy::unfiltered::<(Entity, &Name), ()>(world);
        let of_entities = named.iter(world).flat_map(|(entity, name)| self.changes_for(entity, name));
        self.settings.iter().map(edit).chain(of_entities).collect()
    }

    fn changes_for(&self, entity: Entity, name: &str) -> impl Iterator<Item = (Target, TunableType, Change)> {
        self.entities.get(name).into_iter().flat_map(removals_first).map(move |(kind, patch)| {
            let change = match patch.clone() {
                None => Change::Remove,
                // A preset has no ends to give a new link.
                Some(patch) if kind.names_entities() => Change::Edit(patch),
                Some(patch) => Change::Ensure(patch),
            };
            (Target::Entity(entity), kind.clone(), change)
        })
    }

    pub(crate) fn keep_settings(&mut self, settings: &VerletSettings) {
        self.settings = lasting_part(settings);
    }

    /// Those that differ, and no others.
    #[cfg(feature = "inspector")]
    pub(crate) fn keep_edited_settings(&mut self, old: &dyn PartialReflect, new: &dyn PartialReflect) {
        if let Some((Patch::Fields(mut fields), edit)) = lasting_part(new).zip(Patch::between(old, new)) {
            fields.retain(|(field, _)| edit.sets(field.name));
            self.absorb(&Self { settings: Some(Patch::Fields(fields)), ..default() });
        }
    }

    /// With no `value`, the preset removes the component.
    pub(crate) fn keep(&mut self, name: &str, kind: &TunableType, value: Option<&dyn Reflect>) {
        let patch = match value {
            _ if !has_a_place(kind) => return,
            None => None,
            Some(_) if kind.tunability() == Some(Tunability::Momentary) => Some(Patch::Fields(Vec::new())),
            Some(value) => match lasting_part(value.as_partial_reflect()) {
                None => return,
                patch => patch,
            },
        };
        self.entities.entry(name.to_owned()).or_default().insert(kind.name(), (kind.clone(), patch));
    }

    /// Takes all that `newer` has, and keeps the rest.
    #[cfg(feature = "inspector")]
    pub(crate) fn absorb(&mut self, newer: &Self) {
        let over = |new: &Patch, old: Option<Patch>| old.map_or_else(|| new.clone(), |old| old.then(new));
        self.settings = newer.settings.as_ref().map(|new| over(new, self.settings.clone())).or(self.settings.take());
        for (name, entries) in &newer.entities {
            let own = self.entities.entry(name.clone()).or_default();
            for (component, (kind, patch)) in entries {
                let old = own.remove(component).and_then(|(_, old)| old);
                own.insert(component, (kind.clone(), patch.as_ref().map(|new| over(new, old))));
            }
        }
    }

    /// Each name, with those of its components.
    pub(crate) fn contents(&self) -> impl Iterator<Item = (&str, Vec<&'static str>)> {
        self.entities.iter().map(|(name, entries)| (name.as_str(), entries.keys().copied().collect()))
    }
}

impl fmt::Debug for VerletPreset {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("VerletPreset ")?;
        formatter.debug_map().entries(self.contents()).finish()
    }
}

/// Of the components that belong to a moment, only those that make a body can be added by a preset.
fn has_a_place(kind: &TunableType) -> bool {
    use crate::components::{PriorPosition, PriorRotation};
    kind.tunability().is_none() || kind.info.is::<PriorPosition>() || kind.info.is::<PriorRotation>()
}

/// Whether a preset has its fields one by one. Others are written whole, as they are in scenes.
fn is_divided(info: &'static bevy::reflect::TypeInfo) -> bool {
    let is_whole = info.is::<crate::components::TileCollider>() || info.ty().crate_name() == Some("glam");
    !is_whole && fields_of(info).is_some_and(|fields| fields.len() <= 1 || !fields[0].name.is_empty())
}

fn lasting_part(value: &dyn PartialReflect) -> Option<Patch> {
    let Some(info) = value.get_represented_type_info().filter(|info| is_divided(info)) else {
        return Patch::copying(value);
    };
    let fields = fields_of(info)?.into_iter().filter(|field| field.lasts());
    Some(Patch::Fields(fields.filter_map(|field| Some((field, lasting_part(field.read(value)?)?))).collect()))
}
