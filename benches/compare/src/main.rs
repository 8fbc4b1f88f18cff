//! Times bevy_verlet2d on the benchmark scenes and judges the results, alone or beside its peers.
//!
//! Each run is a process of its own, since Bevy's task pools can be sized only once.

mod chart;
mod engines;
mod heap;
#[path = "../../../examples/scenes/quality.rs"]
mod quality;
mod report;
mod runner;
#[path = "../../../examples/scenes/mod.rs"]
mod scenes;
#[path = "../../../examples/survivors/rules.rs"]
mod survivors;
mod trials;

use std::{path::PathBuf, process::ExitCode};

use clap::{Parser, ValueEnum, value_parser};

use engines::Engine;
use trials::{Bench, Trial};

/// The seeds that a whole run gives the generator.
const GENERATED: std::ops::RangeInclusive<u64> = 1..=6;

#[derive(Parser)]
#[command(about)]
struct Options {
    /// The scenes to run, such as `pyramid` or, with a seed, `box_pile:3` and `generated:9` [default: all, unless --trials is given]
    #[arg(long, value_delimiter = ',')]
    scenes: Vec<String>,
    /// The trials to run [default: all, unless --scenes is given]
    #[arg(long, value_delimiter = ',')]
    trials: Vec<Trial>,
    /// The engines to run [default: all that this build has]
    #[arg(long, value_delimiter = ',')]
    engines: Vec<Engine>,
    /// The thread counts to run with
    #[arg(long, value_delimiter = ',', default_value = "2", value_parser = value_parser!(u16).range(1..=64))]
    threads: Vec<u16>,
    /// How often to run each engine; the median is reported
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u16).range(1..))]
    rounds: u16,
    /// Draws the large scenes' ratios to Box2D in this SVG file
    #[arg(long)]
    chart: Option<PathBuf>,
    /// Runs the first trial, or else the first scene on the first engine, in this process, and prints the result as JSON
    #[arg(long)]
    once: bool,
}

fn main() -> ExitCode {
    match run(Options::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::from(2)
        }
    }
}

/// Returns whether bevy_verlet2d met every quality limit.
fn run(mut options: Options) -> Result<bool, String> {
    if options.once {
        let scene = options.scenes.first().map(String::as_str);
        let threads = options.threads[0].into();
        let json = match (options.trials.first(), options.engines.first(), scene) {
            (Some(&trial), engine, _) => {
                serde_json::to_string(&trial.measure(engine.copied().unwrap_or(Engine::Verlet), scene, threads)?)
            }
            (None, Some(&engine), Some(scene)) => serde_json::to_string(&runner::run_here(engine, scene, threads)?),
            _ => return Err("--once needs --trials, or both --engines and --scenes".to_owned()),
        };
        println!("{}", json.map_err(|error| error.to_string())?);
        return Ok(true);
    }
    if options.scenes.is_empty() && options.trials.is_empty() {
        options.scenes = scenes::BENCHMARKS.map(|(name, _)| name.to_owned()).into();
        options.scenes.extend(GENERATED.map(|seed| format!("generated:{seed}")));
        options.trials = Trial::value_variants().into();
    }
    if options.engines.is_empty() {
        options.engines =
            Engine::ALL.into_iter().filter(|engine| cfg!(feature = "peers") || !engine.is_peer()).collect();
    }
    for scene in &options.scenes {
        runner::scene_named(scene)?;
    }
    if options.chart.is_some() && ![Engine::Verlet, Engine::Box2d].iter().all(|it| options.engines.contains(it)) {
        return Err("--chart needs the engines verlet and box2d, and so `--features peers`".to_owned());
    }
    let runner = runner::Runner::new(&options.engines)?;
    let mut rows = Vec::new();
    for scene in &options.scenes {
        for &threads in &options.threads {
            let results = runner.medians(&options.engines, scene, threads, options.rounds)?;
            rows.push(report::Row { scene: scene.clone(), threads, results });
        }
    }
    let passed = rows.is_empty() || report::print(&options.engines, &rows);
    if let Some(path) = &options.chart {
        chart::draw(path, &options.engines, &rows)
            .map_err(|error| format!("can't draw {}: {error}", path.display()))?;
    }
    for &trial in &options.trials {
        for &threads in &options.threads {
            Bench { trial, runner: &runner, engines: &options.engines, threads, rounds: options.rounds }.report()?;
        }
    }
    Ok(passed)
}
