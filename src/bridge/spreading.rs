//! Spreads the motion that a frame gives a kinematic or driven body over the steps that cover as much time.
//!
//! A frame's edit stands for that frame's length. Taken in one step, the edit after a hitch would throw whatever the
//! body carries. So it is taken out of `Transform` before the fixed steps, each step gets its share as an ordinary edit,
//! and what is left is put back. Outside the steps, `Transform` is always where the game put it.

use std::time::Duration;

use bevy::{
    ecs::{entity::EntityHashMap, system::SystemState},
    prelude::*,
};

use super::{
    absorb_paused_edits, binding::LONGEST_SWEEP, frame, settings::is_paused, simulation::Simulation,
    smoothing::Smoothing,
};
use crate::{
    VerletSystems,
    components::{Driven, Kinematic, Tracked},
    engine::{BodyId, Kind},
    geometry::Rotor,
};

/// A body that is more than a step behind goes this many times as fast as it was moved, until it has caught up.
const CATCH_UP: f64 = 1.25;

type Pose = (Vec2, Quat);
type Steered<'w, 's> =
    Query<'w, 's, (Entity, &'static Tracked, &'static mut Transform), Or<(With<Kinematic>, With<Driven>)>>;

type Params = (Steered<'static, 'static>, ResMut<'static, Backlogs>, ResMut<'static, Simulation>);

#[derive(Clone, Copy, Default)]
struct Backlog {
    /// The move and the turn that steps have yet to take, in the parent's frame, and the time that they stand for.
    motion: Vec3,
    owed: Duration,
    /// `Transform` as it was last seen, and the pose that the physics had written by then. An edit that was made
    /// within a fixed step is in the first, and so is not spread.
    left: Pose,
    written: Pose,
}

#[derive(Resource, Default)]
struct Backlogs {
    all: EntityHashMap<Backlog>,
    /// The length of the last frame that has come to its steps.
    frame: Duration,
    steps_left: u32,
    /// Whether they have been taken out of the `Transform`s.
    are_held_back: bool,
}

pub(crate) fn spread_frames_over_steps(app: &mut App) {
    use RunFixedMainLoopSystems::{AfterFixedMainLoop, BeforeFixedMainLoop, FixedMainLoop};

    let around = (
        hold_back.after(BeforeFixedMainLoop).before(FixedMainLoop),
        give_back.after(FixedMainLoop).before(AfterFixedMainLoop),
    );
    app.init_resource::<Backlogs>().add_systems(RunFixedMainLoop, around);
    app.add_systems(First, note_the_last_frame.after(absorb_paused_edits));
    app.add_systems(FixedFirst, release_a_share.after(absorb_paused_edits).before(VerletSystems::Prepare));
}

fn pose_of(transform: &Transform) -> Pose {
    (transform.translation.xy(), transform.rotation)
}

/// Adds `motion` to `transform`, and has smoothing take it as drawn already.
fn add(motion: Vec3, transform: &mut Mut<Transform>, tracked: &Tracked, simulation: &mut Simulation) {
    let Some(slot) = tracked.body.filter(|_| motion != Vec3::ZERO) else { return };
    transform.translation += motion.with_z(0.0);
    if motion.z != 0.0 {
        transform.rotation = frame::turned(transform.rotation, Rotor::from_angle(motion.z));
    }
    let (binding, _) = simulation.bound_body(BodyId(slot));
    binding.seen += motion.xy();
    binding.seen_turn += motion.z * binding.parent_frame().handedness();
}

impl Backlogs {
    /// Takes note of the edits that have been made since the last time, which stand for `length`.
    fn note_edits(&mut self, length: Duration, bodies: &Steered, simulation: &Simulation) {
        let old: EntityHashMap<Backlog> = core::mem::take(&mut self.all);
        for (entity, tracked, transform) in bodies.iter().take_while(|_| !simulation.was_paused) {
            let Some(slot) = tracked.body else { continue };
            let (binding, body) = (&simulation.bindings[slot as usize], simulation.engine.body(BodyId(slot)));
            if !binding.is_edited(transform) || body.is_new() {
                continue;
            }
            // A teleport or a restore has changed the written pose, and has done away with the backlog.
            let written: Pose = (binding.translation, binding.rotation);
            let kept: Option<Backlog> = old.get(&entity).copied().filter(|it| it.written == written);
            let mut backlog: Backlog = kept.unwrap_or(Backlog { left: written, written, ..default() });
            let (translation, rotation): Pose = core::mem::replace(&mut backlog.left, pose_of(transform));
            let turn: f32 = (frame::rotor_of(transform.rotation) * frame::rotor_of(rotation).inverse()).angle();
            let sweeps: bool = body.kind() == Kind::Kinematic
                && transform.rotation != rotation
                && frame::is_flipped(transform.rotation) == frame::is_flipped(rotation)
                && turn.abs() <= LONGEST_SWEEP;
            let edit: Vec3 = (transform.translation.xy() - translation).extend(if sweeps { turn } else { 0.0 });
            if edit != Vec3::ZERO {
                (backlog.motion, backlog.owed) = (backlog.motion + edit, backlog.owed + length);
            }
            if backlog.motion.is_finite() {
                self.all.insert(entity, backlog);
            }
        }
    }
}

/// Runs as each frame begins.
fn note_the_last_frame(world: &mut World, params: &mut SystemState<Params>) {
    let Ok((bodies, mut backlogs, simulation)) = params.get_mut(world) else { return };
    let length: Duration = backlogs.frame;
    backlogs.note_edits(length, &bodies, &simulation);
}

/// Runs just before a frame's fixed steps.
fn hold_back(world: &mut World, params: &mut SystemState<Params>) {
    let (Some(frame), Some(fixed)) = (world.get_resource::<Time<Virtual>>(), world.get_resource::<Time<Fixed>>())
    else {
        return;
    };
    let (frame, step, overstep): (Duration, Duration, Duration) = (frame.delta(), fixed.timestep(), fixed.overstep());
    let is_stepping: bool = world.resource::<Smoothing>().fixed_rate && !is_paused(world);
    let Ok((mut bodies, mut backlogs, mut simulation)) = params.get_mut(world) else { return };
    let steps = ((overstep + frame).as_nanos() / step.as_nanos()) as u32;
    (backlogs.frame, backlogs.steps_left, backlogs.are_held_back) = (frame, steps, is_stepping && steps > 0);
    backlogs.note_edits(frame, &bodies, &simulation);
    // One step that takes all of it needs no help.
    backlogs.all.retain(|_, backlog| is_stepping && !(steps == 1 && backlog.owed <= step));
    for (&entity, backlog) in backlogs.all.iter().take_while(|_| steps > 0) {
        if let Ok((_, tracked, mut transform)) = bodies.get_mut(entity) {
            add(-backlog.motion, &mut transform, tracked, &mut simulation);
        }
    }
}

/// Runs as each fixed step begins.
fn release_a_share(world: &mut World, params: &mut SystemState<Params>) {
    let step: Option<Duration> = world.get_resource::<Time<Fixed>>().map(Time::timestep);
    let Ok((mut bodies, mut backlogs, mut simulation)) = params.get_mut(world) else { return };
    let Some(step) = step.filter(|_| backlogs.are_held_back) else { return };
    let in_this_frame: Duration = step * backlogs.steps_left.max(1);
    backlogs.steps_left = backlogs.steps_left.saturating_sub(1);
    for (&entity, backlog) in &mut backlogs.all {
        let Ok((_, tracked, mut transform)) = bodies.get_mut(entity) else { continue };
        let taken: Duration = if backlog.owed > in_this_frame + step { step.mul_f64(CATCH_UP) } else { step };
        let share: Vec3 = backlog.motion * taken.div_duration_f32(backlog.owed.max(in_this_frame));
        (backlog.motion, backlog.owed) = (backlog.motion - share, backlog.owed.saturating_sub(taken));
        add(share, &mut transform, tracked, &mut simulation);
    }
}

/// Runs just after a frame's fixed steps.
fn give_back(world: &mut World, params: &mut SystemState<Params>) {
    let Ok((mut bodies, mut backlogs, mut simulation)) = params.get_mut(world) else { return };
    if !core::mem::take(&mut backlogs.are_held_back) {
        return;
    }
    let held: EntityHashMap<Backlog> = core::mem::take(&mut backlogs.all);
    for (entity, tracked, mut transform) in &mut bodies {
        let Some(slot) = tracked.body else { continue };
        let backlog: Backlog = held.get(&entity).copied().unwrap_or_default();
        add(backlog.motion, &mut transform, tracked, &mut simulation);
        let (binding, _) = simulation.bound_body(BodyId(slot));
        if binding.is_edited(&transform) {
            let written: Pose = (binding.translation, binding.rotation);
            backlogs.all.insert(entity, Backlog { left: pose_of(&transform), written, ..backlog });
        }
    }
}

/// A body that is teleported within a step has nowhere left to go.
pub(super) fn forget(world: &mut World, entity: Entity) {
    world.get_resource_mut::<Backlogs>().into_iter().for_each(|mut backlogs| _ = backlogs.all.remove(&entity));
}
