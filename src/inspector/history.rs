//! Every edit goes through here, so that it can be undone, kept through a rewind, and saved.

use std::collections::VecDeque;

use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled, lifecycle::Despawn},
    prelude::*,
};

use super::{
    Timeline, apps_settings,
    presence::{self, Built, Deleted, Turnover},
};
use crate::{
    components::{Tracked, Tunability},
    prelude::*,
    presets::Applied,
    tuning::{Change, Record, Target, TunableType, apply_all},
};

/// Older edits are forgotten past either of these.
const MAX_EDITS: usize = 500;
const MAX_BYTES: usize = 64 << 20;
/// About what a deleted entity takes, in bytes.
const ENTITY_BYTES: usize = 400;

pub(super) type Changes = Vec<(Target, TunableType, Change)>;

#[derive(Clone, Default)]
struct Edit {
    label: String,
    /// Tells one drag from the next. All that a drag changes is one edit.
    gesture: Option<u64>,
    records: Vec<Record>,
    turnover: Turnover,
    /// If it puts another scene in place of the open one, what is unsaved before it and after it.
    replaces_scene: Option<[Unsaved; 2]>,
}

/// What the user would lose if the app ended now.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Unsaved {
    #[default]
    Nothing,
    /// A preset could hold all of it.
    Tuning,
    Scene,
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

    fn is_empty(&self) -> bool {
        self.records.is_empty() && self.turnover.count() == 0
    }

    fn reversed(&self) -> Self {
        Self {
            label: self.label.clone(),
            gesture: None,
            records: self.records.iter().rev().map(Record::reversed).collect(),
            turnover: self.turnover.reversed(),
            replaces_scene: self.replaces_scene.map(|[before, after]| [after, before]),
        }
    }

    fn bytes(&self) -> usize {
        let bulk = |value: &dyn Reflect| {
            let cells = value.downcast_ref::<TileCollider>().map(|map| map.size().element_product() as usize);
            let polygon = value.downcast_ref::<PolygonCollider>().map(|it| it.point_count() * size_of::<Vec2>());
            cells
                .or(polygon)
                .or(value.downcast_ref::<PolylineCollider>().map(|line| size_of_val(line.points())))
                .unwrap_or(0)
        };
        let values = self.records.iter().flat_map(|record| [&record.before, &record.after]).flatten();
        values.map(|value| size_of::<Record>() + size_of_val(&**value) + bulk(&**value)).sum::<usize>()
            + ENTITY_BYTES * self.turnover.count()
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
    pub unsaved: Unsaved,
    /// Counts the user's edits, undoing included.
    pub revision: u64,
    /// The entities that those have changed.
    pub touched: EntityHashSet,
    /// Counts the times that the scene was replaced, or lost something of the user's. No draft or file from before is then
    /// overwritten without asking.
    pub scene: u64,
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
        if !timeline.is_empty() && !edit.is_empty() {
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
    history.note(&Edit { records: applied.records.clone(), ..default() }, &timeline);
}

type Fate = (Has<Built>, Has<Deleted>, Has<DeathFlag>);

/// The game may be restarting, or going on to another level. A lone body that the physics kills is not worth a draft.
pub(super) fn notice_a_loss(
    despawn: On<Despawn, (Built, Tracked)>,
    fates: Query<Fate, Allow<Disabled>>,
    mut history: ResMut<History>,
) {
    let was_changed: bool = history.touched.remove(&despawn.entity);
    if let Ok((is_built, false, false)) = fates.get(despawn.entity) {
        history.scene += u64::from(is_built || was_changed);
    }
}

/// Returns whether the changes were made.
pub(super) fn commit(world: &mut World, label: impl Into<String>, gesture: Option<u64>, changes: &Changes) -> bool {
    record(world, Edit { label: label.into(), gesture, ..default() }, changes)
}

/// The entities that it adds are there already.
pub(super) fn commit_turnover(world: &mut World, label: impl Into<String>, turnover: Turnover) {
    record(world, Edit { label: label.into(), turnover, ..default() }, &Changes::new());
}

/// As [`commit_turnover`], for a whole scene. Returns whether it was done.
pub(super) fn commit_scene(world: &mut World, label: impl Into<String>, turnover: Turnover, changes: &Changes) -> bool {
    let replaces_scene: Option<[Unsaved; 2]> = Some([world.resource::<History>().unsaved, Unsaved::Nothing]);
    record(world, Edit { label: label.into(), turnover, replaces_scene, ..default() }, changes)
}

pub(super) fn refuse(world: &mut World, cause: impl Into<String>) {
    world.resource_mut::<History>().refusal = Some(cause.into());
}

fn record(world: &mut World, edit: Edit, changes: &Changes) -> bool {
    let Some(edit) = perform(world, edit, changes) else { return false };
    if edit.is_empty() {
        return true;
    }
    let History { done, undone, .. } = world.resource_mut::<History>().into_inner();
    let mut forgotten: Vec<Edit> = core::mem::take(undone);
    if let Some(fresh) = done.back_mut().map_or(Some(edit.clone()), |last| last.absorb(edit)) {
        let mut room = MAX_BYTES.saturating_sub(fresh.bytes());
        let fits = |edit: &&Edit| room.checked_sub(edit.bytes()).inspect(|&left| room = left).is_some();
        forgotten.extend(done.drain(..done.len() - done.iter().rev().take(MAX_EDITS - 1).take_while(fits).count()));
        done.push_back(fresh);
    }
    if forgotten.iter().any(|edit| edit.turnover.count() > 0) {
        let named = world.resource::<History>().done.iter().flat_map(|edit| edit.turnover.entities());
        let needed: EntityHashSet = named.map(|entity| world.resource::<Timeline>().current_id(entity)).collect();
        presence::purge(world, &needed);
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

/// Makes the edits since `serial` again, in a world that has been rewound to then. It leaves out values of the moment.
pub(super) fn catch_up(world: &mut World, serial: u64) {
    let missed = world.resource::<History>().log.iter().filter(|&&(logged, _)| logged > serial);
    for edit in missed.map(|(_, edit)| edit.clone()).collect::<Vec<Edit>>() {
        let changes: Changes = changes_of(world, edit.records.iter().filter(|record| outlasts_a_rewind(world, record)));
        drop(apply_all(world, &changes));
        edit.turnover.apply(world);
    }
}

fn outlasts_a_rewind(world: &World, Record { target, kind, before, after }: &Record) -> bool {
    let is_a_prior: bool = kind.info.is::<PriorPosition>() || kind.info.is::<PriorRotation>();
    let is_a_body: bool = matches!(*target, Target::Entity(entity) if world.get::<PriorPosition>(entity).is_some());
    kind.tunability() != Some(Tunability::Momentary)
        || kind.info.is::<IgnoreCollisions>()
        || (kind.info.is::<Transform>() && !is_a_body)
        || (is_a_prior && before.is_some() != after.is_some())
}

fn repeat(world: &mut World, edit: &Edit) -> bool {
    let changes = changes_of(world, &edit.records);
    perform(world, Edit { gesture: None, ..edit.clone() }, &changes).is_some()
}

/// For the entities under the ids that they have now.
fn changes_of<'a>(world: &World, records: impl IntoIterator<Item = &'a Record>) -> Changes {
    let current = |(target, kind, change): (Target, TunableType, Change)| match target {
        Target::Entity(entity) => (Target::Entity(world.resource::<Timeline>().current_id(entity)), kind, change),
        Target::Settings => (target, kind, change),
    };
    records.into_iter().filter_map(Record::again).map(current).collect()
}

/// Returns `edit` with the records of `changes`.
fn perform(world: &mut World, edit: Edit, changes: &Changes) -> Option<Edit> {
    let the_apps: VerletSettings = apps_settings::get(world);
    let outcome = apply_all(world, changes);
    world.resource_mut::<History>().refusal = outcome.as_ref().err().map(ToString::to_string);
    let edit = Edit { records: outcome.ok()?, ..edit };
    edit.turnover.apply(world);
    if edit.turnover.count() > 0 || edit.records.iter().any(|record| record.kind.tunability().is_some()) {
        presence::note_arrangement(world);
    }
    if edit.turnover.count() > 0 {
        // During a pause no step would take them in, and they could not be picked.
        _ = world.sync_physics();
    }
    if let Some([_, unsaved]) = edit.replaces_scene {
        world.resource_mut::<Timeline>().clear();
        let mut history: Mut<History> = world.resource_mut();
        history.scene += 1;
        history.unsaved = unsaved;
        history.revision += u64::from(unsaved != Unsaved::Nothing);
    } else if !edit.is_empty() {
        apps_settings::note_edit(world, the_apps);
        world.resource_scope(|world, mut history: Mut<History>| history.note_work(world, &edit));
    }
    world.resource_scope(|world, mut history: Mut<History>| history.note(&edit, world.resource()));
    Some(edit)
}

impl History {
    /// Keeps what a preset can hold of `edit`, and notes whether that is all of it.
    fn note_work(&mut self, world: &World, edit: &Edit) {
        let mut is_all_tuning: bool = edit.turnover.count() == 0;
        for Record { target, kind, before, after } in &edit.records {
            match (*target, before, after) {
                (Target::Settings, Some(old), Some(new)) => {
                    self.tuned.keep_edited_settings(old.as_partial_reflect(), new.as_partial_reflect());
                }
                (Target::Settings, ..) => {}
                (Target::Entity(entity), ..) => {
                    let is_momentary: bool = kind.tunability().is_some() && before.is_some() == after.is_some();
                    let name: Option<&Name> = world.get(entity).filter(|_| !is_momentary && !kind.info.is::<Name>());
                    if let Some(name) = name {
                        self.tuned.keep(name, kind, after.as_deref());
                    }
                    is_all_tuning &= name.is_some() && kind.tunability().is_none() && !kind.names_entities();
                    self.touched.insert(entity);
                }
            }
        }

        self.unsaved = self.unsaved.max(if is_all_tuning { Unsaved::Tuning } else { Unsaved::Scene });
        self.revision += 1;
    }
}
