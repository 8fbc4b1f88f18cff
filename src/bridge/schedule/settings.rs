//! The settings that a step goes by.

use bevy::prelude::*;
use macro_rules_attribute::macro_rules_derive;

use crate::{
    components::VerletSettings,
    state::{impl_plain_value, impl_value},
    validation::{Fault, finite_vector, positive},
};

#[derive(Resource, Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct ActiveSettings {
    /// The user's as of this step, with defaults in place of bad values.
    pub values: VerletSettings,
    pub faults: Vec<Fault>,
}

impl ActiveSettings {
    pub fn of(world: &World) -> &VerletSettings {
        &world.resource::<Self>().values
    }
}

/// `wanted`, with the default in place of each bad value.
pub(crate) fn mended(wanted: &VerletSettings) -> (VerletSettings, Vec<Fault>) {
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
        particle_size: or(wanted.particle_size.map(|size| particle_size(size, units)).transpose(), None, &mut faults),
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

fn particle_size(size: f32, units_per_meter: f32) -> Result<f32, Fault> {
    // The allowance is for the rounding of a size that is given at a bound.
    if (0.00999..=10.001).contains(&(size / units_per_meter)) {
        Ok(size)
    } else {
        Err(Fault::new("particle_size", size, "from 0.01 m to 10 m"))
    }
}

fn threads(count: usize) -> Result<usize, Fault> {
    if count > 0 { Ok(count) } else { Err(Fault::new("max_threads", 0.0, "1 or above")) }
}

impl_plain_value!(VerletSettings);

/// As the next step will have it. `None` if the world has no physics.
pub(crate) fn units_per_meter(world: &World) -> Option<f32> {
    let active: f32 = world.contains_resource::<ActiveSettings>().then(|| ActiveSettings::of(world).units_per_meter)?;
    let set: Option<f32> = world.get_resource::<VerletSettings>().map(|settings| settings.units_per_meter);
    Some(set.filter(|units| (1e-6..=1e6).contains(units)).unwrap_or(active))
}
