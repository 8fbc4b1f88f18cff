//! What the bridge keeps for each body, by its slot in the engine.

use std::collections::BTreeSet;

use bevy::prelude::*;
use macro_rules_attribute::macro_rules_derive;
use smallvec::SmallVec;

use super::pose::WrittenPose;
use crate::{
    engine::{BodyId, BodyLimits},
    geometry::MassProperties,
    state::{Paged, impl_plain_value, impl_state, impl_value},
};

/// One entity's colliders, as a piece of a body.
#[derive(Clone, Copy, Debug)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct ColliderMass {
    pub entity: Entity,
    pub key: u64,
    pub mass: MassProperties,
    pub weight: MassKind,
    /// From the centre of its mass to its farthest point.
    pub radius: f32,
    /// The least of any piece.
    pub min_extent: f32,
    pub pieces: usize,
}

/// What a part's mass counts for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MassKind {
    /// It is a sensor.
    None,
    /// It says how to spread the mass of a body that has only lines.
    OfLines,
    Real,
}

/// What a body's own components say about its size and weight.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BodyProperties {
    /// In the world, with a flip as a negative scale.
    pub scale: Vec2,
    pub mass: Option<f32>,
    pub center: Option<Vec2>,
    pub control: BodyLimits,
}

/// The parts of a body that most steps don't need. What a step writes here, no later result depends on.
#[derive(Clone, Debug, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct BodyMeta {
    pub properties: BodyProperties,
    /// In the order of their keys.
    pub parts: SmallVec<[ColliderMass; 1]>,
    /// How many times in a row an edit has taken the body to the top speed.
    pub capped_edits: u8,
    pub had_bad_push: bool,
    /// Whether its `Transform` was flipped when it was last read.
    pub flipped: bool,
    /// The velocity that impulses last added, and the serial of the step that they did it in.
    pub last_kick: (u64, Vec2),
}

impl_plain_value!(MassKind, BodyProperties);

#[derive(Default)]
#[macro_rules_derive(impl_state!)]
pub(crate) struct BodyTable {
    /// `Entity::PLACEHOLDER` for a vacant slot, and for the static world's.
    pub(super) entities: Paged<Entity>,
    pub poses: Vec<WrittenPose>,
    pub(super) metas: Paged<Option<BodyMeta>>,
    /// The bodies that have a body above them.
    pub nested: BTreeSet<BodyId>,
    /// The bodies whose parts have changed since they were weighed.
    pub stale_masses: Vec<BodyId>,
}

impl BodyTable {
    pub(super) fn insert(&mut self, id: BodyId, entity: Entity) {
        let slot = id.0 as usize;
        self.entities.grow(slot + 1, || Entity::PLACEHOLDER);
        self.poses.resize(self.entities.len(), WrittenPose::default());
        self.metas.grow(slot + 1, || None);
        *self.entities.edit(slot) = entity;
        self.poses[slot] = WrittenPose::default();
        *self.metas.edit(slot) = Some(BodyMeta::default());
    }

    pub(super) fn remove(&mut self, id: BodyId) -> Option<BodyMeta> {
        self.nested.remove(&id);
        *self.entities.edit(id.0 as usize) = Entity::PLACEHOLDER;
        self.metas.edit(id.0 as usize).take()
    }

    pub fn reserve(&mut self, slots: usize) {
        // The static world has a slot too.
        self.entities.reserve(slots + 1);
        self.poses.reserve(slots + 1);
        self.metas.reserve(slots + 1);
    }

    pub fn entity(&self, id: BodyId) -> Option<Entity> {
        self.entities.get(id.0 as usize).copied().filter(|&entity| entity != Entity::PLACEHOLDER)
    }

    #[cfg(feature = "inspector")]
    pub fn saved_entity(saved: &crate::state::Saved<Self>, slot: usize) -> Option<Entity> {
        saved.entities.item(slot).copied().filter(|&entity| entity != Entity::PLACEHOLDER)
    }

    /// `None` for the static world.
    pub fn meta(&self, id: BodyId) -> Option<&BodyMeta> {
        self.metas.get(id.0 as usize)?.as_ref()
    }

    pub fn meta_mut(&mut self, id: BodyId) -> Option<&mut BodyMeta> {
        self.meta(id)?;
        self.metas.edit(id.0 as usize).as_mut()
    }

    pub fn scale_of(&self, id: BodyId) -> Vec2 {
        self.meta(id).map_or(Vec2::ONE, |meta| meta.properties.scale)
    }
}
