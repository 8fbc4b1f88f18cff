//! Measurements other than a scene's steps. Each has a part that runs in a process of its own, and
//! one that prints the medians of such runs.

mod buried;
mod map;
mod rays;
mod sleep;
mod survivors;

use clap::ValueEnum;

use crate::{engines::Engine, runner::Runner};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Trial {
    /// The `survivors` example's whole game, beside Box2D on `swarm`
    Survivors,
    /// How soon piles fall asleep, and what they cost then
    Sleep,
    /// 10,000 rays in `box_pile`
    Rays,
    /// Building and digging a tile map of a million cells
    Map,
    /// What static tiles cost that nothing touches
    Buried,
}

impl Trial {
    /// Runs it in this process, and returns its figures.
    pub fn measure(self, engine: Engine, scene: Option<&str>, threads: usize) -> Result<Vec<f64>, String> {
        match self {
            Self::Survivors => Ok(vec![survivors::measure(threads)]),
            Self::Sleep => sleep::measure(scene.ok_or("the sleep trial needs a scene")?, threads),
            Self::Rays => rays::measure(engine, threads),
            Self::Map => map::measure(engine, threads),
            Self::Buried => Ok(buried::measure(threads)),
        }
    }
}

pub struct Bench<'a> {
    pub trial: Trial,
    pub runner: &'a Runner,
    pub with_box2d: bool,
    pub threads: u16,
    pub rounds: u16,
}

impl Bench<'_> {
    pub fn report(&self) -> Result<(), String> {
        match self.trial {
            Trial::Survivors => survivors::report(self),
            Trial::Sleep => sleep::report(self),
            Trial::Rays => rays::report(self),
            Trial::Map => map::report(self),
            Trial::Buried => buried::report(self),
        }
    }

    /// The milliseconds of a step.
    fn scene(&self, engine: Engine, scene: &str) -> Result<f64, String> {
        Ok(self.runner.run(engine, scene, self.threads)?.milliseconds_per_step)
    }

    /// The figures of [`Trial::measure`]. Those of a peer that is not in this run are NaN.
    fn trial(&self, engine: Engine, scene: Option<&str>) -> Result<[f64; 4], String> {
        let name = self.trial.to_possible_value().ok_or("the trial has no name")?;
        let scene = scene.into_iter().flat_map(|scene| ["--scenes", scene]);
        let arguments: Vec<&str> = ["--trials", name.get_name()].into_iter().chain(scene).collect();
        let is_absent = engine.is_peer() && !self.with_box2d;
        let figures: Vec<f64> =
            if is_absent { Vec::new() } else { self.runner.run_with(engine, &arguments, self.threads)? };
        Ok(std::array::from_fn(|index| figures.get(index).copied().unwrap_or(f64::NAN)))
    }

    /// bevy_verlet2d's figures and Box2D's.
    fn side_by_side(&self) -> Result<[[f64; 4]; 2], String> {
        let both: [f64; 8] = self.medians(|| {
            let runs = [self.trial(Engine::Verlet, None)?, self.trial(Engine::Box2d, None)?];
            Ok(std::array::from_fn(|index| runs[index / 4][index % 4]))
        })?;
        Ok([0, 4].map(|start| std::array::from_fn(|index| both[start + index])))
    }

    fn medians<const N: usize>(&self, measure: impl Fn() -> Result<[f64; N], String>) -> Result<[f64; N], String> {
        let mut runs: Vec<[f64; N]> = (0..self.rounds).map(|_| measure()).collect::<Result<_, _>>()?;
        Ok(std::array::from_fn(|figure| {
            runs.sort_by(|a, b| a[figure].total_cmp(&b[figure]));
            runs[runs.len() / 2][figure]
        }))
    }
}

/// A table's cell, which is empty for a peer that was not run.
fn cell(figure: f64) -> String {
    if figure.is_nan() { String::new() } else { format!("{figure:.3}") }
}
