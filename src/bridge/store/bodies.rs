//! What the bridge keeps for each body, by its slot in the engine.

use std::collections::BTreeSet;

use bevy::prelude::*;
use macro_rules_attribute::macro_rules_derive;
use smallvec::SmallVec;

use super::pose::Binding;
use crate::{
    engine::{BodyId, Control},
    geometry::MassProperties,
    state::{Paged, Saved, impl_plain_value, impl_state, impl_value},
};

/// One entity's colliders, as a piece of a body.
#[derive(Clone, Copy, Debug)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct Part {
    pub entity: Entity,
    pub key: u64,
    pub mass: MassProperties,
    pub weight: Weight,
    /// From the centre of its mass to its farthest point.
    pub radius: f32,
    /// The least of any piece.
    pub girth: f32,
    pub pieces: usize,
}

/// What a part's mass counts for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Weight {
    /// It is a sensor.
    None,
    /// It says how to spread the mass of a body that has only lines.
    OfLines,
    Real,
}

/// What a body's own components say about its size and weight.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Build {
    /// In the world, with a flip as a negative scale.
    pub scale: Vec2,
    pub mass: Option<f32>,
    pub center: Option<Vec2>,
    pub control: Control,
}

/// The parts of a binding that most steps don't need. What a step writes here, no later result depends on.
#[derive(Clone, Debug, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct Rig {
    pub build: Build,
    /// In the order of their keys.
    pub parts: SmallVec<[Part; 1]>,
    /// How many times in a row an edit has taken the body to the top speed.
    pub capped_edits: u8,
    pub had_bad_push: bool,
    /// Whether its `Transform` was flipped when it was last read.
    pub flipped: bool,
    /// The velocity that impulses last added, and the serial of the step that they did it in.
    pub last_kick: (u64, Vec2),
}

impl_plain_value!(Weight, Build);

#[derive(Default)]
#[macro_rules_derive(impl_state!)]
pub(crate) struct BodyTable {
    /// `Entity::PLACEHOLDER` for a vacant slot, and for the static world's.
    pub(super) entities: Paged<Entity>,
    pub bindings: Vec<Binding>,
    pub(super) rigs: Paged<Option<Rig>>,
    /// The bodies that have a body above them.
    pub nested: BTreeSet<BodyId>,
    /// The bodies whose parts have changed since they were weighed.
    pub unweighed: Vec<BodyId>,
}

impl BodyTable {
    pub(super) fn insert(&mut self, id: BodyId, entity: Entity) {
        let slot = id.0 as usize;
        self.entities.grow(slot + 1, || Entity::PLACEHOLDER);
        self.bindings.resize(self.entities.len(), Binding::default());
        self.rigs.grow(slot + 1, || None);
        *self.entities.edit(slot) = entity;
        self.bindings[slot] = Binding::default();
        *self.rigs.edit(slot) = Some(Rig::default());
    }

    pub(super) fn remove(&mut self, id: BodyId) -> Option<Rig> {
        self.nested.remove(&id);
        *self.entities.edit(id.0 as usize) = Entity::PLACEHOLDER;
        self.rigs.edit(id.0 as usize).take()
    }

    pub fn reserve(&mut self, slots: usize) {
        // The static world has a slot too.
        self.entities.reserve(slots + 1);
        self.bindings.reserve(slots + 1);
        self.rigs.reserve(slots + 1);
    }

    pub fn entity(&self, id: BodyId) -> Option<Entity> {
        self.entities.get(id.0 as usize).copied().filter(|&entity| entity != Entity::PLACEHOLDER)
    }

    #[cfg(feature = "inspector")]
    pub fn saved_entity(saved: &Saved<Self>, slot: usize) -> Option<Entity> {
        saved.entities.item(slot).copied().filter(|&entity| entity != Entity::PLACEHOLDER)
    }

    /// `None` for the static world.
    pub fn rig(&self, id: BodyId) -> Option<&Rig> {
        self.rigs.get(id.0 as usize)?.as_ref()
    }

    pub fn rig_mut(&mut self, id: BodyId) -> Option<&mut Rig> {
        self.rig(id)?;
        self.rigs.edit(id.0 as usize).as_mut()
    }

    pub fn scale_of(&self, id: BodyId) -> Vec2 {
        self.rig(id).map_or(Vec2::ONE, |rig| rig.build.scale)
    }
}
