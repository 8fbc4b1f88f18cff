//! Every edit goes through here, so that it can be undone, kept through a rewind, and saved.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::Timeline;
use crate::{
    bridge::cancel_deferred_despawn,
    components::Tunability,
    prelude::*,
    presets::Applied,
    tuning::{Change, Record, Target, TunableType, apply_all},
};

/// Older edits are forgotten past either of these.
const MAX_EDITS: usize = 500;
const MAX_BYTES: usize = 64 << 20;

pub(super) type Changes = Vec<(Target, TunableType, Change)>;

#[derive(Clone)]
struct Edit {
    label: String,
    /// Tells one drag from the next. All that a drag changes is one edit.
    gesture: Option<u64>,
    records: Vec<Record>,
}

impl Edit {
    /// Returns `newer` if it is no part of this one.
    fn absorb(&mut self, newer: Self) -> Option<Self> {
        if newer.gesture.is_none() || (newer.gesture, &newer.label) != (self.gesture, &self.label) {
            return Some(newer);
        }
        let start = self.records.len().saturating_sub(newer.records.len());
        let latest = &mut self.records[start..];
        let subject = |record: &Record| (record.target, record.kind.id());
        if latest.iter().map(subject).eq(newer.records.iter().map(subject)) {
            for (record, newer) in latest.iter_mut().zip(newer.records) {
                record.after = newer.after;
            }
        } else {
            self.records.extend(newer.records);
        }
        None
    }

    fn reversed(&self) -> Self {
        Self {
            label: self.label.clone(),
            gesture: None,
            records: self.records.iter().rev().map(Record::reversed).collect(),
        }
    }

    fn bytes(&self) -> usize {
        let bulk = |value: &dyn Reflect| {
            let cells = value.downcast_ref::<TileCollider>().map(|map| map.size().element_product() as usize);
            cells.or(value.downcast_ref::<PolylineCollider>().map(|line| size_of_val(line.points()))).unwrap_or(0)
        };
        let values = self.records.iter().flat_map(|record| [&record.before, &record.after]).flatten();
        values.map(|value| size_of::<Record>() + size_of_val(&**value) + bulk(&**value)).sum()
    }
}

#[derive(Resource, Default)]
pub(super) struct History {
    done: VecDeque<Edit>,
    undone: Vec<Edit>,
    /// What the timeline's frames may lack, undoing included, each with the serial of its last change.
    log: VecDeque<(u64, Edit)>,
    pub serial: u64,
    /// The settings that were edited, and the components that were on entities with names.
    pub tuned: VerletPreset,
    /// Why the last edit was refused.
    pub refusal: Option<String>,
}

impl History {
    /// Of what undo and redo would do.
    pub fn labels(&self) -> [Option<String>; 2] {
        [self.done.back(), self.undone.last()].map(|edit| edit.map(|edit| edit.label.clone()))
    }

    /// The timeline has no frame from before `serial`.
    pub fn forget_until(&mut self, serial: u64) {
        self.log.retain(|&(logged, _)| logged > serial);
    }

    fn note(&mut self, edit: &Edit, timeline: &Timeline) {
        self.serial += 1;
        if !timeline.is_empty() && !edit.records.is_empty() {
            match self.log.back_mut().map(|(logged, last)| (logged, last.absorb(edit.clone()))) {
                Some((logged, None)) => *logged = self.serial,
                _ => self.log.push_back((self.serial, edit.clone())),
            }
        }
    }
}

/// The game's own preset is tuning too, which a rewind must keep and a save must not undo.
pub(super) fn follow_the_preset(applied: On<Applied>, mut history: ResMut<History>, timeline: Res<Timeline>) {
    history.tuned.absorb(&applied.preset);
    history.note(&Edit { label: default(), gesture: None, records: applied.records.clone() }, &timeline);
}

/// Returns whether the changes were made.
pub(super) fn commit(world: &mut World, label: impl Into<String>, gesture: Option<u64>, changes: &Changes) -> bool {
    let Some(edit) = perform(world, label.into(), gesture, changes) else { return false };
    if !edit.records.is_empty() {
        let History { done, undone, .. } = world.resource_mut::<History>().into_inner();
        undone.clear();
        let fresh = done.back_mut().map_or(Some(edit.clone()), |last| last.absorb(edit));
        if let Some(fresh) = fresh {
            let mut room = MAX_BYTES.saturating_sub(fresh.bytes());
            let fits = |edit: &&Edit| room.checked_sub(edit.bytes()).inspect(|&left| room = left).is_some();
            done.drain(..done.len() - done.iter().rev().take(MAX_EDITS - 1).take_while(fits).count());
            done.push_back(fresh);
        }
    }
    true
}

pub(super) fn undo(world: &mut World) {
    let Some(edit) = world.resource_mut::<History>().done.pop_back() else { return };
    // One that can't be undone any more is dropped, or it would block all before it.
    if repeat(world, &edit.reversed()) {
        world.resource_mut::<History>().undone.push(edit);
    }
}

pub(super) fn redo(world: &mut World) {
    let Some(edit) = world.resource_mut::<History>().undone.pop() else { return };
    if repeat(world, &edit) {
        world.resource_mut::<History>().done.push_back(Edit { gesture: None, ..edit });
    }
}

/// Makes the tuning since `serial` again, in a world that has been rewound to then.
pub(super) fn catch_up(world: &mut World, serial: u64) {
    let lasts = |record: &&Record| {
        let is_a_prior = record.kind.info.is::<PriorPosition>() || record.kind.info.is::<PriorRotation>();
        record.kind.tunability() != Some(Tunability::Momentary)
            || record.kind.info.is::<IgnoreCollisions>()
            || (is_a_prior && record.before.is_some() != record.after.is_some())
    };
    let missed = world.resource::<History>().log.iter().filter(|&&(logged, _)| logged > serial);
    let missed: Vec<Changes> = missed.map(|(_, edit)| changes_of(world, edit.records.iter().filter(lasts))).collect();
    for changes in missed {
        // A link that was made here is tuning, though no earlier frame has its entity.
        for (target, kind, change) in &changes {
            if let (&Target::Entity(link), true, Change::Ensure(_)) = (target, kind.names_entities(), change) {
                cancel_deferred_despawn(world, link);
            }
        }
        drop(apply_all(world, &changes));
    }
}

fn repeat(world: &mut World, edit: &Edit) -> bool {
    let changes = changes_of(world, &edit.records);
    perform(world, edit.label.clone(), None, &changes).is_some()
}

/// For the entities under the ids that they have now.
fn changes_of<'a>(world: &World, records: impl IntoIterator<Item = &'a Record>) -> Changes {
    let current = |(target, kind, change): (Target, TunableType, Change)| match target {
        Target::Entity(entity) => (Target::Entity(world.resource::<Timeline>().current_id(entity)), kind, change),
        Target::Settings => (target, kind, change),
    };
    records.into_iter().filter_map(Record::again).map(current).collect()
}

fn perform(world: &mut World, label: String, gesture: Option<u64>, changes: &Changes) -> Option<Edit> {
    let outcome = apply_all(world, changes);
    world.resource_scope(|world, mut history: Mut<History>| {
        history.refusal = outcome.as_ref().err().map(ToString::to_string);
        let edit = Edit { label, gesture, records: outcome.ok()? };
        for Record { target, kind, before, after } in &edit.records {
            let is_momentary = kind.tunability().is_some() && before.is_some() == after.is_some();
            if let &Target::Entity(entity) = target
                && let Some(name) = world.get::<Name>(entity).filter(|_| !is_momentary)
            {
                history.tuned.keep(name, kind, after.as_deref());
            } else if let (Target::Settings, Some(old), Some(new)) = (target, before, after) {
                history.tuned.keep_edited_settings(old.as_partial_reflect(), new.as_partial_reflect());
            }
        }
        history.note(&edit, world.resource());
        Some(edit)
    })
}
