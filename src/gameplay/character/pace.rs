//! How a character's sideways speed follows the stick.
//!
//! The speed has two parts. The *run* is its own, and obeys the stick. The *drift* is from all else, such as a blow or
//! a swing, and lasts until the feet brake it.

use super::{
    Character,
    caster::{greater, lesser},
};

/// Sideways, against the ground that it is on or last left.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub speed: f32,
    pub run: f32,
}

impl Pace {
    /// Whatever has slowed it has slowed its run.
    pub fn new(speed: f32, run: f32, tuning: &Character) -> Self {
        Self {
            speed,
            run: run.clamp(lesser(speed, 0.0), greater(speed, 0.0)).clamp(-tuning.top_speed, tuning.top_speed),
        }
    }

    pub fn steered(self, tuning: &Character, direction: f32, is_grounded: bool, seconds: f32) -> Self {
        let seconds = if is_grounded { seconds } else { seconds * tuning.air_control };
        let mut drift = self.speed - self.run;
        if is_grounded || drift * direction < 0.0 {
            drift = toward(drift, 0.0, tuning.grip * seconds);
        }
        // It can't outrun its top speed by adding to a drift, but a drift can add to its run.
        let sign = direction.signum();
        let wanted = direction.abs() * tuning.top_speed;
        let goal = greater(greater(wanted - drift.abs(), lesser(self.run * sign, wanted)), 0.0);
        let goal = if drift * direction < 0.0 { 0.0 } else { goal * sign };
        let time_for_all = match (self.run * goal < 0.0, goal.abs() < self.run.abs()) {
            (true, _) => lesser(tuning.seconds_to_stop, tuning.seconds_to_top_speed),
            (_, true) => tuning.seconds_to_stop,
            _ => tuning.seconds_to_top_speed,
        };
        let run = toward(self.run, goal, tuning.top_speed * seconds / greater(time_for_all, 1e-9));
        Self { speed: drift + run, run }
    }

    /// A swing is all drift. `gain` is what the stick adds to it.
    pub fn swung(self, tuning: &Character, gain: f32) -> Self {
        let is_slow = self.speed * gain.signum() < tuning.top_speed;
        Self { speed: if is_slow { self.speed + gain } else { self.speed }, run: 0.0 }
    }
}

fn toward(value: f32, goal: f32, most: f32) -> f32 {
    if (goal - value).abs() <= most { goal } else { value + most.copysign(goal - value) }
}
