//! Times the parts of a step, if something has asked for that.

use core::time::Duration;

use bevy::{platform::time::Instant, prelude::*};

use super::{clock::current_step, mode::Mode};

/// In the order of `VerletSystems`.
#[derive(Clone, Copy)]
pub(crate) enum Phase {
    Prepare,
    Integrate,
    Collide,
    Solve,
    Writeback,
    Despawn,
}

pub(crate) type Laps = [Duration; 6];

/// Without this resource no clock is read, since not every platform has one.
#[derive(Resource, Default)]
pub(crate) struct Stopwatch {
    pub last_step: Laps,
    /// Of all the steps since it was last taken, and their number.
    pub total: (Laps, u32),
}

pub(crate) struct Lap(Option<(Phase, Instant)>);

impl Lap {
    pub fn start(world: &World, phase: Phase) -> Self {
        Self(world.contains_resource::<Stopwatch>().then(|| (phase, Instant::now())))
    }

    pub fn finish(self, world: &mut World) {
        let counts = |_: &_| current_step(world).is_some() && !Mode::of(world).preview;
        let Some(((phase, start), mut stopwatch)) = self.0.filter(counts).zip(world.get_resource_mut::<Stopwatch>())
        else {
            return;
        };
        let time = start.elapsed();
        stopwatch.last_step[phase as usize] = time;
        stopwatch.total.0[phase as usize] += time;
        stopwatch.total.1 += u32::from(matches!(phase, Phase::Solve));
    }
}
