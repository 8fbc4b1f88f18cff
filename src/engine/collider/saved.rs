//! Saves the colliders. A step works out most of an awake one afresh, so only its scope is copied
//! each time.

use core::ops::Range;

use smallvec::SmallVec;

use super::{
    Collider, ColliderId, Scope,
    store::{Colliders, Status},
    summary::{PlainBox, Probe},
};
use crate::engine::{
    body::{BodyId, Spans},
    rewind::{Pages, Rewind, rename_fields},
    slab::SavedSlab,
};

pub(crate) struct SavedColliders {
    moving: SavedSlab<Collider>,
    statics: SavedSlab<Collider>,
    statuses: [Pages<Status>; 2],
    families: Pages<SmallVec<[ColliderId; 4]>>,
    /// Of the moving ones.
    scopes: Vec<Scope>,
    edited_moving: Vec<u32>,
    edited_statics: Vec<u32>,
    active: Spans,
    active_as_of: Option<u64>,
}

impl SavedColliders {
    /// Of each moving one.
    pub fn scopes_and_bodies(&self) -> impl Iterator<Item = (Scope, BodyId)> {
        self.scopes.iter().copied().zip(self.statuses[0].items().map(|status| status.body))
    }
}

impl Colliders {
    pub fn save(&mut self) -> SavedColliders {
        let Self { moving, statics, statuses, families, edited_statics, active, active_as_of, .. } = self;
        let mut edited_moving = Vec::new();
        let scope = |(index, collider): (usize, &Collider)| {
            edited_moving.extend(collider.edited.then_some(index as u32));
            collider.scope
        };
        SavedColliders {
            scopes: moving.slots().iter().enumerate().map(scope).collect(),
            edited_moving,
            moving: moving.save(),
            statics: statics.save(),
            statuses: statuses.each_mut().map(Rewind::save),
            families: families.save(),
            edited_statics: edited_statics.clone(),
            active: active.clone(),
            active_as_of: *active_as_of,
        }
    }

    /// Returns the static ones that it has written.
    pub fn load(&mut self, saved: &SavedColliders) -> Vec<Range<usize>> {
        let written = [self.moving.differences(&saved.moving), self.statics.differences(&saved.statics)];
        self.moving.load(&saved.moving);
        self.statics.load(&saved.statics);
        let moving = self.moving.slots_unnoticed();
        moving.iter_mut().zip(&saved.scopes).for_each(|(it, &scope)| (it.scope, it.edited) = (scope, false));
        saved.edited_moving.iter().for_each(|&index| moving[index as usize].edited = true);
        for ((slab, probes), written) in [&self.moving, &self.statics].into_iter().zip(&mut self.probes).zip(&written) {
            probes.resize(slab.slots().len(), Probe::default());
            written.iter().cloned().flatten().for_each(|index| probes[index] = Probe::of(&slab.slots()[index]));
        }
        self.plain_boxes.resize(self.probes[0].len(), PlainBox::default());
        for index in written[0].iter().cloned().flatten() {
            self.plain_boxes[index] = PlainBox::of(&self.moving.slots()[index]);
        }
        self.statuses.iter_mut().zip(&saved.statuses).for_each(|(statuses, saved)| statuses.load(saved));
        self.families.load(&saved.families);
        self.edited_statics.clone_from(&saved.edited_statics);
        (self.active, self.active_as_of) = (saved.active.clone(), saved.active_as_of);
        let [_, statics] = written;
        statics
    }
}

rename_fields!(Colliders: moving, statics);
rename_fields!(Collider: spec);

crate::engine::heft_fields!(SavedColliders: moving, statics, statuses, families, scopes, edited_moving, edited_statics);
