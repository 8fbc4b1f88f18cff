//! Saves the books that tie the engine to entities.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{
    announce::Announced,
    binding::{Binding, Mount, Part, Rig},
    fault::Fault,
    ledger::Ledger,
    links::Ties,
    mail::Letter,
    pairs::History,
    simulation::{Record, Simulation},
    spreading::Backlogs,
};
use crate::{
    components::VerletSettings,
    engine::{BodyId, Engine, Paged, Rename, Renames, Rewind, SavedEngine, Step, rename_fields, rewind},
};

rewind!(Simulation as pub(super) SavedSimulation {
    parts {
        engine: Box<Engine>,
        records: Ledger<Record>,
        ties: Ties,
        bindings: Vec<Binding>,
        rigs: Paged<Option<Rig>>,
        owners: Paged<u64>,
        history: History,
    }
    copies {
        nested: BTreeSet<BodyId>,
        unweighed: Vec<BodyId>,
        newest_sorted: u64,
        announced: Announced,
        held_letters: Vec<Letter>,
        backlogs: Backlogs,
        hook_faulted: bool,
        faults: EntityHashMap<Fault>,
        settings: VerletSettings,
        settings_faults: Vec<Fault>,
        step: Option<Step>,
        clock: Duration,
        was_paused: bool,
    }
    scratch { crew, serial, progress, was_capped, sleepers_are_read, forced_sleepers }
});

crate::engine::heft_fields!(SavedSimulation: engine, records, ties, bindings, rigs, owners, history, announced);
crate::engine::heft_fields!(SavedBindings: poses, mounts);

impl SavedSimulation {
    #[cfg(feature = "inspector")]
    pub fn entity_in(&self, slot: usize) -> Option<Entity> {
        self.rigs.item(slot)?.as_ref().map(|rig| rig.entity)
    }

    pub fn engine(&self) -> &SavedEngine {
        &self.engine
    }
}

/// How bodies were being drawn is left out.
pub(super) struct SavedBindings {
    /// Without `Quat`'s alignment.
    poses: Vec<([f32; 4], Vec2, Vec2)>,
    mounts: Box<[(usize, Arc<Mount>)]>,
}

impl Rewind for Vec<Binding> {
    type Saved = SavedBindings;

    fn save(&mut self) -> SavedBindings {
        let mut mounts = Vec::new();
        let pose = |(slot, binding): (usize, &Binding)| {
            mounts.extend(binding.mount.clone().map(|mount| (slot, mount)));
            (binding.rotation.to_array(), binding.translation, binding.scale)
        };
        SavedBindings { poses: self.iter().enumerate().map(pose).collect(), mounts: mounts.into() }
    }

    fn load(&mut self, saved: &SavedBindings) {
        let binding = |&(rotation, translation, scale): &([f32; 4], Vec2, Vec2)| Binding {
            rotation: Quat::from_array(rotation),
            translation,
            scale,
            seen: translation,
            ..default()
        };
        self.clear();
        self.extend(saved.poses.iter().map(binding));
        saved.mounts.iter().for_each(|(slot, mount)| self[*slot].mount = Some(Arc::clone(mount)));
    }
}

impl Rename for Simulation {
    fn rename(&mut self, renames: &Renames) -> bool {
        let Self { engine, records, ties, bindings, rigs, owners, history, announced, held_letters, faults, .. } = self;
        let renamed = |(mut entity, fault): (Entity, Fault)| (entity.rename(renames), (entity, fault)).1;
        *faults = faults.drain().map(renamed).collect();
        let parts: [&mut dyn Rename; 9] =
            [engine, records, ties, bindings, rigs, owners, history, announced, held_letters];
        parts.map(|part| part.rename(renames)).contains(&true)
    }
}

impl Rename for Mount {
    fn rename(&mut self, renames: &Renames) -> bool {
        self.parent.rename(renames) | self.anchor.as_mut().is_some_and(|(anchor, _)| anchor.rename(renames))
    }
}

impl Rename for Record {
    fn rename(&mut self, _: &Renames) -> bool {
        false
    }
}

rename_fields!(Binding: mount);
rename_fields!(Rig: entity, parts);
rename_fields!(Part: entity);
