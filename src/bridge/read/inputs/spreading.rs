//! Spreads the motion that a frame gives a kinematic or driven body over the steps that cover as much time.
//!
//! A frame's edit stands for that frame's length. Taken in one step, the edit after a hitch would throw whatever the
//! body carries. So it is taken out of `Transform` before the fixed steps, each step gets its share as an ordinary edit,
//! and what is left is put back. Outside the steps, `Transform` is always where the game put it.

use std::time::Duration;

use bevy::{
    ecs::{
        entity::EntityHashSet,
        system::{SystemParam, SystemState},
    },
    platform::collections::HashMap,
    prelude::*,
};
use macro_rules_attribute::macro_rules_derive;

use crate::{
    bridge::{
        read::changes::Changes,
        schedule::{Mode, is_paused},
        store::{LONGEST_SWEEP, Store},
    },
    components::{Driven, Kinematic, Tracked},
    engine::{BodyId, BodyKind},
    geometry::{Rotor, frame},
    state::{impl_plain_value, impl_value},
};

/// A body that is more than a step behind goes this many times as fast as it was moved, until it has caught up.
const CATCH_UP: f64 = 1.25;

/// A move that is waiting as a pause begins is kept if it is at most this many times as fast as the body was steered.
/// Any other is likely to be the first edit of the pause.
const GOES_ON: f32 = 2.0;

type Pose = (Vec2, Quat);
pub(super) type Steered<'w, 's> =
    Query<'w, 's, (&'static Tracked, &'static mut Transform), Or<(With<Kinematic>, With<Driven>)>>;

pub(crate) type Params =
    (Steered<'static, 'static>, ResMut<'static, Store>, ResMut<'static, Backlogs>, Placings<'static, 'static>);

/// Tells which bodies have been given another parent, or were disabled, since the last step. Their edits are teleports.
#[derive(SystemParam)]
pub(crate) struct Placings<'w, 's> {
    parents: Query<'w, 's, &'static ChildOf>,
    changes: Res<'w, Changes>,
}

#[derive(Clone, Copy, Default)]
struct Backlog {
    slot: u32,
    /// The move and the turn that steps have yet to take, in the parent's frame, and the time that they stand for.
    motion: Vec3,
    owed: Duration,
    /// `Transform` as it was last seen, and the pose that the physics had written by then. An edit that was made
    /// within a fixed step is in the first, and so is not spread.
    left: Pose,
    written: Pose,
}

#[derive(Resource, Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct Backlogs {
    /// By the body's key.
    all: HashMap<u64, Backlog>,
    /// The length of the last frame that has come to its steps.
    frame: Duration,
    steps_left: u32,
    /// Whether they have been taken out of the `Transform`s.
    are_held_back: bool,
}

fn pose_of(transform: &Transform) -> Pose {
    (transform.translation.xy(), transform.rotation)
}

/// Adds `motion` to `transform`, and has smoothing take it as drawn already.
fn add(motion: Vec3, transform: &mut Mut<Transform>, tracked: &Tracked, store: &mut Store) {
    let Some(slot) = tracked.body.filter(|_| motion != Vec3::ZERO) else { return };
    transform.translation += motion.with_z(0.0);
    if motion.z != 0.0 {
        transform.rotation = frame::turned(transform.rotation, Rotor::from_angle(motion.z));
    }
    let (pose, _) = store.pose_and_body(BodyId(slot));
    pose.seen += motion.xy();
    pose.seen_turn += motion.z * pose.parent_frame().handedness();
}

/// Takes note of the edits that have been made since the last time, which stand for `length`. With none, they
/// are teleports.
fn note_edits(length: Duration, bodies: &Steered, placings: &Placings, store: &Store, backlogs: &mut Backlogs) {
    let suspended: EntityHashSet =
        placings.changes.suspended.iter().copied().take_while(|_| !bodies.is_empty()).collect();
    let old: HashMap<u64, Backlog> = core::mem::take(&mut backlogs.all);
    for (tracked, transform) in bodies {
        let Some(slot) = tracked.body else { continue };
        let pose = &store.bodies.poses[slot as usize];
        let body = store.engine.body(BodyId(slot));
        if !pose.is_edited(transform) || body.is_new() {
            continue;
        }
        let Some(entity) = store.bodies.entity(BodyId(slot)) else { continue };
        let parent: Option<Entity> = placings.parents.get(entity).ok().map(ChildOf::parent);
        if parent != pose.parent_frame.as_ref().map(|parent_frame| parent_frame.parent) || suspended.contains(&entity) {
            continue;
        }
        // A teleport has changed the written pose, and has done away with the backlog.
        let written: Pose = (pose.translation, pose.rotation);
        let kept: Option<Backlog> = old.get(&tracked.key).copied().filter(|it| it.written == written);
        let mut backlog: Backlog = kept.unwrap_or(Backlog { slot, left: written, written, ..default() });
        let (translation, rotation): Pose = core::mem::replace(&mut backlog.left, pose_of(transform));
        let turn: f32 = (frame::rotor_of(transform.rotation) * frame::rotor_of(rotation).inverse()).angle();
        let sweeps: bool = body.kind() == BodyKind::Kinematic
            && transform.rotation != rotation
            && frame::is_flipped(transform.rotation) == frame::is_flipped(rotation)
            && turn.abs() <= LONGEST_SWEEP;
        let edit: Vec3 = (transform.translation.xy() - translation).extend(if sweeps { turn } else { 0.0 });
        if edit != Vec3::ZERO {
            backlog.motion += edit;
            backlog.owed += length;
        }
        if backlog.motion.is_finite() && (!length.is_zero() || (translation, rotation) == backlog.left) {
            backlogs.all.insert(tracked.key, backlog);
        }
    }
}

/// Runs as each frame begins.
pub(crate) fn note_the_last_frame(world: &mut World, params: &mut SystemState<Params>) {
    let Ok((bodies, store, mut backlogs, placings)) = params.get_mut(world) else { return };
    note_edits(backlogs.frame, &bodies, &placings, &store, &mut backlogs);
}

/// Runs just before a frame's fixed steps.
pub(crate) fn hold_back(world: &mut World, params: &mut SystemState<Params>) {
    let (Some(frame), Some(fixed)) = (world.get_resource::<Time<Virtual>>(), world.get_resource::<Time<Fixed>>())
    else {
        return;
    };
    let frame: Duration = frame.delta();
    let step: Duration = fixed.timestep();
    let overstep: Duration = fixed.overstep();
    let is_stepping: bool = Mode::of(world).fixed_rate && !is_paused(world);
    let frame: Duration = if is_stepping { frame } else { Duration::ZERO };
    let Ok((mut bodies, mut store, mut backlogs, placings)) = params.get_mut(world) else { return };
    note_edits(frame, &bodies, &placings, &store, &mut backlogs);
    let steps = ((overstep + frame).as_nanos() / step.as_nanos()) as u32;
    backlogs.frame = frame;
    backlogs.steps_left = steps;
    backlogs.are_held_back = is_stepping && steps > 0;
    // One step that takes all of it needs no help.
    backlogs.all.retain(|_, backlog| !(is_stepping && steps == 1 && backlog.owed <= step));
    if !backlogs.are_held_back || backlogs.all.is_empty() {
        return;
    }
    for (tracked, mut transform) in &mut bodies {
        if let Some(&Backlog { motion, .. }) = backlogs.all.get(&tracked.key) {
            add(-motion, &mut transform, tracked, &mut store);
        }
    }
}

/// Runs as each fixed step begins.
pub(crate) fn release_a_share(world: &mut World, params: &mut SystemState<Params>) {
    let step: Option<Duration> = world.get_resource::<Time<Fixed>>().map(Time::timestep);
    let Ok((mut bodies, mut store, mut backlogs, _)) = params.get_mut(world) else { return };

    let Some(step) = step.filter(|_| backlogs.are_held_back && !backlogs.all.is_empty()) else { return };
    let in_this_frame: Duration = step * backlogs.steps_left.max(1);
    backlogs.steps_left = backlogs.steps_left.saturating_sub(1);
    for (tracked, mut transform) in &mut bodies {
        let Some(backlog) = backlogs.all.get_mut(&tracked.key) else { continue };
        let taken: Duration = if backlog.owed > in_this_frame + step { step.mul_f64(CATCH_UP) } else { step };
        let share: Vec3 = backlog.motion * taken.div_duration_f32(backlog.owed.max(in_this_frame));
        backlog.motion -= share;
        backlog.owed = backlog.owed.saturating_sub(taken);
        add(share, &mut transform, tracked, &mut store);
    }
}

/// Runs just after a frame's fixed steps.
pub(crate) fn give_back(world: &mut World, params: &mut SystemState<Params>) {
    let Ok((mut bodies, mut store, mut backlogs, _)) = params.get_mut(world) else { return };
    if !core::mem::take(&mut backlogs.are_held_back) {
        return;
    }
    let held: HashMap<u64, Backlog> = core::mem::take(&mut backlogs.all);
    for (tracked, mut transform) in &mut bodies {
        let Some(slot) = tracked.body else { continue };
        let backlog: Backlog = held.get(&tracked.key).copied().unwrap_or_default();
        add(backlog.motion, &mut transform, tracked, &mut store);
        let (pose, _) = store.pose_and_body(BodyId(slot));
        if pose.is_edited(&transform) {
            let written: Pose = (pose.translation, pose.rotation);
            backlogs.all.insert(tracked.key, Backlog { slot, left: pose_of(&transform), written, ..backlog });
        }
    }
}

/// Takes the moves that were waiting as the pause began out of their `Transform`s, so that they stay motion. Returns the
/// poses to [`put_back`]. A step that is `taken` during the pause teleports them.
pub(super) fn set_aside(world: &mut World, store: &mut Store, taken: bool) -> Vec<(Entity, Pose)> {
    let mut poses: Vec<(Entity, Pose)> = Vec::new();
    let mut backlogs: Mut<Backlogs> = world.resource_mut();
    if backlogs.are_held_back {
        return poses;
    }
    let mut kept: HashMap<u64, Backlog> = HashMap::default();
    for (key, backlog) in core::mem::take(&mut backlogs.all).into_iter().filter(|_| !taken) {
        let Some(entity) = store.bodies.entity(BodyId(backlog.slot)) else { continue };
        let is_untouched: bool = world.get::<Tracked>(entity).is_some_and(|tracked| tracked.key == key)
            && world.get(entity).map(pose_of) == Some(backlog.left);
        let (pose, body) = store.pose_and_body(BodyId(backlog.slot));
        let most: Vec3 = body.last_steer() * (GOES_ON * backlog.owed.as_secs_f32());
        let way: Vec2 = backlog.motion.xy() * pose.parent_frame().scale;
        let goes_on: bool = way.length() <= most.xy().length() && backlog.motion.z.abs() <= most.z.abs();
        if is_untouched && goes_on && backlog.written == (pose.translation, pose.rotation) {
            put_back(world, [(entity, backlog.written)]);
            poses.push((entity, backlog.left));
            kept.insert(key, backlog);
        }
    }
    world.resource_mut::<Backlogs>().all = kept;
    poses
}

/// It is no change that other systems should notice.
pub(super) fn put_back(world: &mut World, poses: impl IntoIterator<Item = (Entity, Pose)>) {
    for (entity, (translation, rotation)) in poses {
        let Some(mut transform) = world.get_mut::<Transform>(entity) else { continue };
        let transform: &mut Transform = transform.bypass_change_detection();
        transform.translation = translation.extend(transform.translation.z);
        transform.rotation = rotation;
    }
}

/// A body that is teleported within a step has nowhere left to go.
pub(crate) fn forget(world: &mut World, entity: Entity) {
    let key: Option<u64> = world.get::<Tracked>(entity).map(|tracked| tracked.key);
    if let Some((key, mut backlogs)) = key.zip(world.get_resource_mut::<Backlogs>()) {
        backlogs.all.remove(&key);
    }
}

impl_plain_value!(Backlog);
