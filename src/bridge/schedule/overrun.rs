//! Says once that an unoptimised build can't keep up, and how to mend that.

use core::time::Duration;

use bevy::{platform::time::Instant, prelude::*};

use super::{clock::current_step, mode::Mode};

/// A step that takes in a level is slow in any build, so it takes this many running.
const STEPS_BEFORE_WARNING: u8 = 3;

/// A browser has a clock only with Bevy's feature `web`.
const IS_WATCHED: bool = cfg!(all(unoptimized, not(target_family = "wasm")));

#[derive(Resource, Default)]
struct Overruns {
    step_began: Option<Instant>,
    in_a_row: u8,
}

impl Overruns {
    /// Returns whether it is time for the warning.
    fn count(&mut self, taken: Duration, length: Duration) -> bool {
        if self.in_a_row == STEPS_BEFORE_WARNING {
            return false;
        }
        self.in_a_row = if taken > length { self.in_a_row + 1 } else { 0 };
        self.in_a_row == STEPS_BEFORE_WARNING
    }
}

pub(crate) fn start_overrun_watch(world: &mut World) {
    if IS_WATCHED {
        // A step by hand has no time to keep.
        let began: Option<Instant> = (!Mode::of(world).by_hand).then(Instant::now);
        world.get_resource_or_init::<Overruns>().step_began = began;
    }
}

pub(crate) fn warn_of_overruns(world: &mut World) {
    let Some(step) = current_step(world).filter(|_| IS_WATCHED) else { return };
    let mut overruns: Mut<Overruns> = world.get_resource_or_init();
    let Some(taken) = overruns.step_began.take().map(|began| began.elapsed()) else { return };
    let length = Duration::from_secs_f32(step.seconds);
    if overruns.count(taken, length) {
        warn!(
            "A physics step of {length:.1?} took {taken:.1?}, because bevy_verlet2d was built without optimisation. Put \
             `opt-level = 2` under `[profile.dev.package.\"*\"]` in your Cargo.toml, or run with --release."
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_run_of_slow_steps_is_reported() {
        let mut overruns = Overruns::default();
        let length = Duration::from_millis(16);
        let times: [u64; 11] = [90, 20, 1, 20, 20, 20, 20, 1, 20, 20, 20];
        let reported: [bool; 11] = times.map(|taken| overruns.count(Duration::from_millis(taken), length));
        assert_eq!(reported, core::array::from_fn(|step| step == 5));
    }
}
