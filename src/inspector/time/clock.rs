//! Pausing and stepping. The game's clock stops with the physics, or its lifts would run on.

use bevy::prelude::*;

use crate::{
    VerletSettings, VerletStats,
    bridge::{is_netcode_in_charge, is_stopped},
};

#[derive(Resource, Default)]
pub(super) struct Clock {
    holds_virtual_time: bool,
    /// The count of steps at which to pause again.
    stop_at: Option<u64>,
    /// Whether the game had stopped its clock by a speed of 0, which a single step gives back.
    had_no_speed: bool,
}

impl Clock {
    pub fn is_in_use(&self) -> bool {
        self.holds_virtual_time || self.stop_at.is_some()
    }
}

pub(in crate::inspector) fn is_paused(world: &World) -> bool {
    world.get_resource::<VerletSettings>().is_some_and(|settings| settings.paused)
        || world.get_resource::<Time<Virtual>>().is_some_and(is_stopped)
}

/// A single step counts as a pause, so that the buttons don't flicker.
pub(in crate::inspector) fn looks_paused(world: &World) -> bool {
    is_paused(world) || world.get_resource::<Clock>().is_some_and(|clock| clock.stop_at.is_some())
}

pub(in crate::inspector) fn set_paused(world: &mut World, paused: bool) {
    // In a rollback session the setting is part of the game's state.
    if !is_netcode_in_charge(world) {
        if let Some(mut settings) = world.get_resource_mut::<VerletSettings>() {
            settings.paused = paused;
        }
        world.insert_resource(Clock { holds_virtual_time: paused, ..default() });
    }
    if let Some(mut time) = world.get_resource_mut::<Time<Virtual>>() {
        if paused {
            time.pause()
        } else {
            time.unpause()
        }
        if !paused && time.relative_speed() == 0.0 {
            time.set_relative_speed(1.0);
        }
    }
}

pub(in crate::inspector) fn toggle(world: &mut World) {
    set_paused(world, !looks_paused(world));
}

/// It runs for one step, so that what the game's systems do in it is motion, as in any other.
pub(in crate::inspector) fn step(world: &mut World) {
    let had_no_speed: bool = world.get_resource::<Time<Virtual>>().is_some_and(|time| time.relative_speed() == 0.0);
    set_paused(world, false);
    world.insert_resource(Clock { stop_at: Some(steps(world) + 1), had_no_speed, ..default() });
}

pub(super) fn steps(world: &World) -> u64 {
    world.get_resource::<VerletStats>().map_or(0, |stats| stats.steps)
}

pub(super) fn stop_if_due(world: &mut World) {
    if world.resource::<Clock>().stop_at.is_some_and(|stop_at| steps(world) >= stop_at) {
        let had_no_speed: bool = world.resource::<Clock>().had_no_speed;
        set_paused(world, !had_no_speed);
        if had_no_speed && let Some(mut time) = world.get_resource_mut::<Time<Virtual>>() {
            time.set_relative_speed(0.0);
        }
        if let Some(mut time) = world.get_resource_mut::<Time<Fixed>>() {
            let overstep = time.overstep();
            time.discard_overstep(overstep);
        }
    }
}

/// The game may end a pause that began here.
pub(super) fn follow_the_game(world: &mut World) {
    if world.resource::<Clock>().holds_virtual_time
        && world.get_resource().is_some_and(|it: &VerletSettings| !it.paused)
    {
        set_paused(world, false);
    }
}
