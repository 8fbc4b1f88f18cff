//! Takes in the settings and the clock at the start of a step.

use bevy::prelude::*;

use super::{
    fault::{Fault, finite_vector, positive},
    mode::Mode,
    simulation::{Progress, Simulation},
};
use crate::{
    components::VerletSettings,
    engine::{MAX_SUBSTEPS, Step, StepSettings},
};

/// A clock that is paused during a frame has given that frame its time already, so it counts from the next.
pub(super) fn is_paused(world: &World) -> bool {
    is_paused_by(world, Time::was_paused)
}

/// Whether the next frame will be, whatever the last one was.
pub(super) fn is_set_to_pause(world: &World) -> bool {
    is_paused_by(world, Time::is_paused)
}

fn is_paused_by(world: &World, is_stopped: fn(&Time<Virtual>) -> bool) -> bool {
    let mode = Mode::of(world);
    // In a rollback session the clock is one peer's own, and must leave no trace.
    let is_asked_for = world.get_resource::<VerletSettings>().is_some_and(|settings| settings.paused)
        || (!mode.holds_messages && world.get_resource::<Time<Virtual>>().is_some_and(is_stopped));
    is_asked_for && !mode.by_hand
}

/// Returns the entities that must be read again for them. If the resource was removed, the last settings go on.
pub(super) fn take(world: &World, simulation: &mut Simulation) -> Vec<Entity> {
    let Some((settings, faults)) = world.get_resource().map(mended) else { return Vec::new() };
    for fault in &faults {
        if !simulation.settings_faults.iter().any(|known| known.has_same_cause(fault)) {
            warn!("VerletSettings: {fault}. The default is used until it is.");
        }
    }
    if changes_the_physics(&simulation.settings, &settings) {
        simulation.engine.rouse_all();
    }
    simulation.engine.level = settings.max_vector_level.resolve();
    let is_rescaled = settings.units_per_meter != simulation.settings.units_per_meter;
    simulation.sleepers_are_read &= settings == simulation.settings;
    (simulation.settings, simulation.settings_faults) = (settings, faults);
    if is_rescaled { simulation.entities().collect() } else { Vec::new() }
}

/// Follows [`take`].
pub(super) fn begin_step(world: &mut World, simulation: &mut Simulation) {
    let (seconds, by_hand) = (world.get_resource::<Time>().map_or(0.0, Time::delta_secs), Mode::of(world).by_hand);
    (simulation.serial, simulation.progress) = (simulation.serial + 1, Progress::Moving);
    let substep_hz = simulation.settings.substep_hz;
    if substep_hz * seconds > MAX_SUBSTEPS + 0.5 && !core::mem::replace(&mut simulation.was_capped, true) {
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

    simulation.clock = world.get_resource::<Time>().map(Time::elapsed).unwrap_or_default();
    let settings = &simulation.settings;
    let is_paused = settings.paused && !by_hand;
    simulation.was_paused |= is_paused;
    simulation.step = (seconds > 0.0 && (!is_paused || settings.single_step)).then(|| {
        let &VerletSettings { substep_hz, units_per_meter, max_speed, push_out_speed, sleeping, max_threads, .. } =
            settings;
        let level = settings.max_vector_level.resolve();
        Step::new(
            seconds,
            StepSettings { substep_hz, units_per_meter, max_speed, push_out_speed, sleeping, max_threads, level },
        )
    });
}

/// Gravity is left out: a change to it wakes just the bodies that feel it.
fn changes_the_physics(old: &VerletSettings, new: &VerletSettings) -> bool {
    let key = |it: &VerletSettings| {
        (it.units_per_meter, it.substep_hz, it.max_speed, it.push_out_speed, it.sleeping, it.bounds)
    };
    key(old) != key(new)
}

/// `wanted`, with the default in place of each bad value.
pub(super) fn mended(wanted: &VerletSettings) -> (VerletSettings, Vec<Fault>) {
    fn or<T>(checked: Result<T, Fault>, default: T, faults: &mut Vec<Fault>) -> T {
        checked.unwrap_or_else(|fault| {
            faults.push(fault);
            default
        })
    }
    let mut faults = Vec::new();
    let units = or(scale(wanted.units_per_meter), VerletSettings::default().units_per_meter, &mut faults);
    let default = VerletSettings::for_units_per_meter(units);
    let settings = VerletSettings {
        units_per_meter: units,
        gravity: or(finite_vector("gravity", wanted.gravity), default.gravity, &mut faults),
        substep_hz: or(positive("substep_hz", wanted.substep_hz), default.substep_hz, &mut faults),
        max_speed: or(speed("max_speed", wanted.max_speed), default.max_speed, &mut faults),
        push_out_speed: or(speed("push_out_speed", wanted.push_out_speed), default.push_out_speed, &mut faults),
        teleport_distance: or(
            wanted.teleport_distance.map(distance).transpose(),
            default.teleport_distance,
            &mut faults,
        ),
        bounds: or(wanted.bounds.map(bounds).transpose(), default.bounds, &mut faults),
        max_threads: or(threads(wanted.max_threads), default.max_threads, &mut faults),
        ..wanted.clone()
    };
    (settings, faults)
}

fn scale(units: f32) -> Result<f32, Fault> {
    if VerletSettings::SCALES.contains(&units) {
        Ok(units)
    } else {
        Err(Fault::new("units_per_meter", units, "from 1e-6 to 1e6"))
    }
}

/// Infinity is a natural way to ask for no limit, and gets the highest that is safe.
fn speed(subject: &'static str, speed: f32) -> Result<f32, Fault> {
    positive(subject, if speed > 1e12 { 1e12 } else { speed })
}

fn distance(distance: f32) -> Result<f32, Fault> {
    if distance >= 0.0 { Ok(distance) } else { Err(Fault::new("teleport_distance", distance, "0 or above")) }
}

fn bounds(bounds: Rect) -> Result<Rect, Fault> {
    let sides = [("the width of bounds", bounds.width()), ("the height of bounds", bounds.height())];
    match sides.into_iter().find(|(_, length)| length.is_nan() || *length <= 0.0) {
        Some((subject, length)) => Err(Fault::new(subject, length, "above 0")),
        None => Ok(bounds),
    }
}

fn threads(count: usize) -> Result<usize, Fault> {
    if count > 0 { Ok(count) } else { Err(Fault::new("max_threads", 0.0, "1 or above")) }
}
