//! Where the selected bodies will go, worked out during a pause.

use core::time::Duration;

use bevy::{platform::time::Instant, prelude::*};

use super::{Timeline, clock, ghost};
use crate::{
    bridge::{body_state, is_netcode_in_charge},
    inspector::{Inspector, history::History, picking::selected_bodies},
    prelude::*,
    tuning::settings_of,
};

const SECONDS: f32 = 2.0;
const MAX_BODIES: usize = 8;
/// In a large scene the path is cut short, so that a slider stays smooth.
const BUDGET: Duration = Duration::from_millis(50);

#[derive(Resource, Default)]
pub(in crate::inspector) struct Forecast {
    pub paths: Vec<Vec<Vec2>>,
    pub seconds: f32,
    basis: Option<Basis>,
}

/// All that is watched for a change.
#[derive(PartialEq)]
struct Basis {
    bodies: Vec<(Entity, Option<Transform>)>,
    edits: u64,
    steps: u64,
    cursor: Option<usize>,
    settings: VerletSettings,
}

pub(in crate::inspector) fn update(world: &mut World) {
    let mut bodies =
        if clock::is_paused(world) { selected_bodies(world, world.resource::<Inspector>()) } else { Vec::new() };
    bodies.truncate(MAX_BODIES);
    if bodies.is_empty() || is_netcode_in_charge(world) {
        return world.insert_resource(Forecast::default());
    }
    let basis = Some(Basis {
        bodies: bodies.iter().map(|&body| (body, world.get(body).copied())).collect(),
        edits: world.resource::<History>().serial,
        steps: clock::steps(world),
        cursor: world.resource::<Timeline>().cursor,
        settings: settings_of(world),
    });
    if world.get_resource::<Forecast>().is_none_or(|forecast| forecast.basis != basis) {
        ghost::cover(world, bodies[0]);
        let (paths, seconds) = world.preview_physics(|world| look_ahead(world, &bodies)).unwrap_or_default();
        world.insert_resource(Forecast { paths, seconds, basis });
    }
}

fn look_ahead(world: &mut World, bodies: &[Entity]) -> (Vec<Vec<Vec2>>, f32) {
    let step = world.get_resource::<Time<Fixed>>().copied().unwrap_or_default().timestep();
    let start = Instant::now();
    let mut seconds = 0.0;
    let mut paths: Vec<Vec<Vec2>> =
        bodies.iter().map(|&it| crate::bridge::position_of(world, it).into_iter().collect()).collect();
    while seconds + 0.5 * step.as_secs_f32() < SECONDS && start.elapsed() < BUDGET && world.step_physics(step).is_ok() {
        seconds += step.as_secs_f32();
        for (path, &body) in paths.iter_mut().zip(bodies) {
            path.extend(body_state(world, body).map(|(_, sighting)| sighting.pose.translation));
        }
    }
    (paths, seconds)
}
