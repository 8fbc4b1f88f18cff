//! Measurements other than a scene's steps. Each has a part that runs in a process of its own, and
//! one that prints the medians of such runs.

mod buried;
mod churn;
mod costs;
mod dam_break;
mod destruction;
mod growth;
mod map;
mod memory;
mod neighbor;
mod rays;
mod sleep;
mod snapshot;
mod spawn;
mod survivors;

use clap::ValueEnum;

use crate::{
    engines::Engine,
    runner::{Runner, scene_named},
};

/// The scenes with enough in them for memory and spawning to matter.
const LARGE_SCENES: [&str; 9] =
    ["pyramid", "box_pile", "ball_pile", "grains", "swarm", "tiles", "cloth", "mixed", "stacks"];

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
    /// The most bytes in use on each scene
    Memory,
    /// Time and memory for each body, at ten times the bodies
    Growth,
    /// Replacing 1% of `ball_pile` in every step
    Churn,
    /// Spawning each scene and taking its first step, beside bevy_rapier
    Spawn,
    /// Capturing and restoring a snapshot, beside a step
    Snapshot,
    /// A frame beside other tasks on the compute pool
    Neighbor,
    /// Edits among sleepers, idle characters, sparks, explosions and water
    Costs,
    /// Craters, shattering and tracing
    Destruction,
    /// 20,000 and 200,000 particles of water, beside salva2d. It needs `--features fluids`
    DamBreak,
}

impl Trial {
    /// Runs it in this process, and returns its figures.
    pub fn measure(self, engine: Engine, scene: Option<&str>, threads: usize) -> Result<Vec<f64>, String> {
        let scene = || scene.ok_or("that trial needs a scene");
        match self {
            Self::Survivors => Ok(vec![survivors::measure(threads)]),
            Self::Sleep => sleep::measure(scene()?, threads),
            Self::Rays => rays::measure(engine, threads),
            Self::Map => map::measure(engine, threads),
            Self::Buried => Ok(buried::measure(threads)),
            Self::Memory => Ok(vec![memory::measure(engine, &scene_named(scene()?)?, threads)?]),
            Self::Growth => growth::measure(scene()?, threads),
            Self::Costs => costs::measure(scene()?, threads),
            Self::DamBreak => dam_break::measure(scene()?, threads),
            Self::Churn => churn::measure(threads),
            Self::Destruction => destruction::measure(scene()?, threads).map_err(|error| error.to_string()),
            Self::Snapshot => snapshot::measure(scene()?, threads).map_err(|error| error.to_string()),
            Self::Neighbor => neighbor::measure(threads),
            Self::Spawn => spawn::measure(engine, &scene_named(scene()?)?, threads),
        }
    }
}

pub struct Bench<'a> {
    pub trial: Trial,
    pub runner: &'a Runner,
    pub engines: &'a [Engine],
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
            Trial::Memory => memory::report(self),
            Trial::Costs => costs::report(self),
            Trial::Growth => growth::report(self),
            Trial::DamBreak => dam_break::report(self),
            Trial::Churn => churn::report(self),
            Trial::Destruction => destruction::report(self),
            Trial::Snapshot => snapshot::report(self),
            Trial::Neighbor => neighbor::report(self),
            Trial::Spawn => spawn::report(self),
        }
    }

    fn has(&self, engine: Engine) -> bool {
        !engine.is_peer() || self.engines.contains(&engine)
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
        let figures: Vec<f64> =
            if self.has(engine) { self.runner.run_with(engine, &arguments, self.threads)? } else { Vec::new() };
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
