//! The length of the step, how far it has got, and whether the physics is paused.

use std::time::Duration;

use bevy::prelude::*;
use macro_rules_attribute::macro_rules_derive;

use super::{loading::waits_for_ground, mode::Mode, settings::ActiveSettings};
use crate::{
    components::VerletSettings,
    engine::{MAX_SUBSTEPS, Step, StepSettings},
    state::impl_value,
};

#[derive(Resource, Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct StepClock {
    /// The step under way or last taken. `None` while paused, and for a step of no length.
    pub step: Option<Step>,
    /// The schedule's time at that step.
    pub elapsed: Duration,
    /// Whether edits that have not been taken yet were made during a pause.
    pub was_paused: bool,
}

/// What no restore takes back.
#[derive(Resource, Default)]
pub(crate) struct StepProgress {
    pub stage: Progress,
    /// Tells the step from all others, replays included.
    pub serial: u64,
    /// Whether it has been said that a step wanted too many substeps.
    was_capped: bool,
}

/// The step under way or last taken, as in [`StepClock`].
pub(crate) fn current_step(world: &World) -> Option<Step> {
    world.get_resource::<StepClock>()?.step
}

/// How far a step has got.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Progress {
    #[default]
    BetweenSteps,
    Moving,
    /// The engine is done, and observers are being told.
    Announcing,
}

/// A clock that is paused during a frame has given that frame its time already, so it counts from the next.
pub(crate) fn is_paused(world: &World) -> bool {
    is_paused_by(world, Time::was_paused)
}

/// Whether the next frame will be, whatever the last one was.
pub(crate) fn is_set_to_pause(world: &World) -> bool {
    is_paused_by(world, is_stopped)
}

pub(crate) fn is_stopped(time: &Time<Virtual>) -> bool {
    time.is_paused() || time.relative_speed() == 0.0
}

fn is_paused_by(world: &World, is_stopped: fn(&Time<Virtual>) -> bool) -> bool {
    let mode = Mode::of(world);
    // In a rollback session the clock is one peer's own, and must leave no trace.
    let is_asked_for = world.get_resource::<VerletSettings>().is_some_and(|settings| settings.paused)
        || (!mode.holds_messages && world.get_resource::<Time<Virtual>>().is_some_and(is_stopped));
    (is_asked_for && !mode.by_hand) || waits_for_ground(world)
}

/// Follows the reading of the settings.
pub(crate) fn begin_step(world: &mut World) {
    let time: Time = world.get_resource().copied().unwrap_or_default();
    let seconds: f32 = time.delta_secs();
    let by_hand: bool = Mode::of(world).by_hand;
    let settings: VerletSettings = ActiveSettings::of(world).clone();
    let VerletSettings { substep_hz, units_per_meter, max_speed, push_out_speed, sleeping, max_threads, .. } = settings;

    let mut progress: Mut<StepProgress> = world.resource_mut();
    progress.serial += 1;
    progress.stage = Progress::Moving;
    if substep_hz * seconds > MAX_SUBSTEPS + 0.5 && !core::mem::replace(&mut progress.was_capped, true) {
        warn!(
            "VerletSettings: a step of {seconds} s at a substep_hz of {substep_hz} needs over {MAX_SUBSTEPS} substeps. \
             Such steps take that many, so their contacts are softer."
        );
    }
    if let Some(mut wanted) = world.get_resource_mut::<VerletSettings>()
        && wanted.single_step
        && seconds > 0.0
        && !by_hand
    {
        wanted.single_step = false;
    }

    let is_paused: bool = (settings.paused && !by_hand) || waits_for_ground(world);
    let mut clock: Mut<StepClock> = world.resource_mut();
    clock.elapsed = time.elapsed();
    clock.was_paused |= is_paused;
    clock.step = (seconds > 0.0 && (!is_paused || settings.single_step)).then(|| {
        let level = settings.max_vector_level.resolve();
        Step::new(
            seconds,
            StepSettings { substep_hz, units_per_meter, max_speed, push_out_speed, sleeping, max_threads, level },
        )
    });
}
