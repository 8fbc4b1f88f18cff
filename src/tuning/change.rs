//! Makes changes all together or, if the engine would refuse one, not at all.

use core::fmt;

use bevy::prelude::*;

use super::{Patch, TunableType, copy_of, patch::Kept};
use crate::{
    bridge::{self, flaw_in_settings, position_of},
    prelude::*,
    validation::describe,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    Settings,
    Entity(Entity),
}

#[derive(Clone)]
pub(crate) enum Change {
    /// It does nothing where the component is missing.
    Edit(Patch),
    /// Where the component is missing, it starts from the default.
    Ensure(Patch),
    Remove,
    /// Removes it, and nothing that its removal would take along.
    Retract,
}

/// What became of one component. `None` is its absence.
#[derive(Clone)]
pub(crate) struct Record {
    pub target: Target,
    pub kind: TunableType,
    pub before: Option<Kept>,
    pub after: Option<Kept>,
}

impl Record {
    pub fn reversed(&self) -> Self {
        Self { before: self.after.clone(), after: self.before.clone(), ..self.clone() }
    }

    /// The same change again. It leaves alone the fields that it did not change.
    pub fn again(&self) -> Option<(Target, TunableType, Change)> {
        let change = match (&self.before, &self.after) {
            (Some(old), Some(new)) => Change::Edit(Patch::between(old.as_partial_reflect(), new.as_partial_reflect())?),
            (None, Some(new)) => Change::Ensure(Patch::Whole(new.clone())),
            (_, None) => Change::Retract,
        };
        Some((self.target, self.kind.clone(), change))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Refusal {
    subject: String,
    flaw: String,
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.subject, self.flaw)
    }
}

/// The settings as they are, or the defaults if the resource is gone.
pub(crate) fn settings_of(world: &World) -> VerletSettings {
    world.get_resource().cloned().unwrap_or_default()
}

/// Why `entity`, or a part of it, would be left out of the physics.
pub(crate) fn flaw_in(world: &World, entity: Entity) -> Option<String> {
    bridge::flaw_in(world, entity).or_else(|| crate::gameplay::flaw_in(world.get_entity(entity).ok()?))
}

impl Target {
    fn read(self, world: &World, kind: &TunableType) -> Option<Kept> {
        match self {
            Self::Settings => Some(Kept::new(settings_of(world))),
            Self::Entity(entity) => copy_of(kind.read(world, entity)?.as_partial_reflect()).map(Kept::from),
        }
    }

    fn flaw(self, world: &World) -> Option<Refusal> {
        match self {
            Self::Settings => {
                flaw_in_settings(&settings_of(world)).map(|flaw| Refusal { subject: "VerletSettings".into(), flaw })
            }
            Self::Entity(entity) => {
                flaw_in(world, entity).map(|flaw| Refusal { subject: describe(world, entity), flaw })
            }
        }
    }
}

/// A target that had a bad value already can be changed at will, so that it can be mended a step at a time.
pub(crate) fn apply_all(world: &mut World, changes: &[(Target, TunableType, Change)]) -> Result<Vec<Record>, Refusal> {
    if let Some(kind) = changes.iter().map(|(_, kind, _)| kind).find(|kind| !kind.can_be_copied()) {
        let flaw: String =
            "reflection can't clone one of its fields; derive Clone, and add Clone to its #[reflect(..)]".into();
        return Err(Refusal { subject: kind.name().into(), flaw });
    }
    let mut sound: Vec<Target> = changes.iter().map(|(target, ..)| *target).collect();
    sound.dedup();
    sound.retain(|target| target.flaw(world).is_none());
    let registry = world.resource::<AppTypeRegistry>().clone();
    let mut records = Vec::new();
    let kinds = TunableType::known(world);
    for (target, kind, change) in changes {
        let is_there = |entity: Entity| kind.read(world, entity).is_some();
        // One component can bring others, or take them away.
        let others: &[TunableType] = match (*target, change) {
            (Target::Entity(entity), Change::Ensure(_)) if is_there(entity) => &[],
            (_, Change::Edit(_)) | (Target::Settings, _) => &[],
            _ => &kinds,
        };
        let watched = [kind].into_iter().chain(others.iter().filter(|&other| other != kind));
        let before: Vec<(&TunableType, Option<Kept>)> = watched.map(|it| (it, target.read(world, it))).collect();
        make(world, *target, kind, change, &registry);
        for (watched, before) in before {
            let after = target.read(world, watched);
            let is_news = match (&before, &after) {
                (Some(old), Some(new)) => {
                    watched == kind && Patch::between(old.as_partial_reflect(), new.as_partial_reflect()).is_some()
                }
                (old, new) => old.is_some() != new.is_some(),
            };
            records.extend(is_news.then(|| Record { target: *target, kind: watched.clone(), before, after }));
        }
    }
    let Some(refusal) = sound.into_iter().find_map(|target| target.flaw(world)) else { return Ok(records) };
    for (target, kind, change) in records.iter().rev().filter_map(|record| record.reversed().again()) {
        make(world, target, &kind, &change, &registry);
    }
    Err(refusal)
}

fn make(world: &mut World, target: Target, kind: &TunableType, change: &Change, registry: &AppTypeRegistry) {
    let Target::Entity(entity) = target else {
        if let Change::Edit(patch) | Change::Ensure(patch) = change {
            let mut settings = settings_of(world);
            patch.apply(&mut settings);
            world.get_resource_or_init::<VerletSettings>().set_if_neq(settings);
        }
        return;
    };
    let old = kind.read(world, entity);
    let (new, was_there) = match (change, old) {
        (Change::Remove | Change::Retract, _) | (Change::Edit(_), None) => (None, false),
        (Change::Edit(patch) | Change::Ensure(patch), Some(old)) => (edited(old, patch), true),
        (Change::Ensure(Patch::Whole(value)), None) if kind.default_value().is_none() => {
            (copy_of(value.as_partial_reflect()), false)
        }
        (Change::Ensure(patch), None) => (kind.default_value().and_then(|it| edited(&*it, patch)), false),
    };
    let is_unchanged = old.zip(new.as_deref()).is_some_and(|(old, new)| old.reflect_partial_eq(new) == Some(true));
    let is_mutable = world.components().get_id(kind.id()).and_then(|id| world.components().get_info(id));
    let is_mutable = is_mutable.is_some_and(|info| info.mutable());
    let Ok(mut holder) = world.get_entity_mut(entity) else { return };
    match new {
        None if matches!(change, Change::Retract) && kind.info.is::<RigidBody>() => retract_rigid_body(&mut holder),
        None if matches!(change, Change::Remove | Change::Retract) => kind.reflect.remove(&mut holder),
        None => {}
        Some(_) if is_unchanged => {}
        Some(new) if was_there && is_mutable => _ = kind.reflect.reflect_mut(&mut holder).map(|mut it| it.set(new)),
        Some(new) => kind.reflect.insert(&mut holder, new.as_partial_reflect(), &registry.read()),
    }
    world.flush();
    // Placing a body is not pushing it.
    if let Some(position) = position_of(world, entity).filter(|_| kind.info.is::<Transform>() && !is_unchanged) {
        _ = world.get_entity_mut(entity).map(|mut it| _ = it.teleport(position));
    }
}

fn retract_rigid_body(holder: &mut EntityWorldMut) {
    let position = holder.get::<PriorPosition>().copied();
    let rotation = holder.get::<PriorRotation>().copied();
    if !holder.remove::<RigidBody>().is_despawned() {
        if let Some(position) = position {
            holder.insert(position);
        }
        if let Some(rotation) = rotation {
            holder.insert(rotation);
        }
    }
}

/// The fields of the two priors must be set through their methods.
fn edited(old: &dyn Reflect, patch: &Patch) -> Option<Box<dyn Reflect>> {
    let mut new = copy_of(old.as_partial_reflect())?;
    patch.apply(new.as_partial_reflect_mut());
    if let Some((&old, new)) = old.downcast_ref::<PriorPosition>().zip(new.downcast_mut::<PriorPosition>()) {
        let wanted = core::mem::replace(new, old);
        if patch.sets("velocity") {
            new.set_velocity(wanted.velocity());
        } else if patch.sets("point") {
            new.set(wanted.get());
        }
    }
    if let Some((old, new)) = old.downcast_ref::<PriorRotation>().zip(new.downcast_mut::<PriorRotation>())
        && new.spin() != old.spin()
    {
        new.set_spin(new.spin());
    }
    Some(new)
}
