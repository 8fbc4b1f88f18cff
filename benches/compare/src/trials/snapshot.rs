//! What a snapshot costs, as a share of a step.

use std::{collections::VecDeque, error::Error, time::Instant};

use bevy_verlet2d::prelude::*;

use super::Bench;
use crate::{
    engines::{Engine, Simulation, verlet},
    heap,
    report::{print_header, print_row},
    runner::scene_named,
    scenes::STEPS,
};

const SCENES: [&str; 3] = ["box_pile", "ball_pile", "cloth"];
/// The snapshots that are kept, and how far a restore goes back, as in rollback.
const WINDOW: usize = 8;
const STEPS_BETWEEN_RESTORES: u32 = 20;

/// The mean milliseconds of a step, a capture and a restore, then the bytes that a snapshot adds for each body.
pub fn measure(name: &str, threads: usize) -> Result<Vec<f64>, Box<dyn Error>> {
    let mut simulation = verlet::build(&scene_named(name)?, threads);
    let mut kept = VecDeque::<VerletSnapshot>::new();
    let mut times = <[Vec<f64>; 3]>::default();
    let mut note = |kind: usize, start: Instant| times[kind].push(1e3 * start.elapsed().as_secs_f64());
    for step in 1..=STEPS {
        let start = Instant::now();
        simulation.step();
        note(0, start);

        let start = Instant::now();
        kept.drain(..kept.len().saturating_sub(WINDOW - 1));
        kept.push_back(VerletSnapshot::capture(simulation.world_mut())?);
        note(1, start);

        if step % STEPS_BETWEEN_RESTORES == 0 {
            let start = Instant::now();
            kept[0].restore(simulation.world_mut())?;
            note(2, start);
            kept[WINDOW - 1].restore(simulation.world_mut())?;
        }
    }
    simulation.step();
    let (last, bytes) = heap::growth(|| VerletSnapshot::capture(simulation.world_mut()));
    let means = times.iter().map(|times| times.iter().sum::<f64>() / times.len() as f64);
    Ok(means.chain([bytes as f64 / last?.stats().bodies as f64]).collect())
}

pub fn report(bench: &Bench) -> Result<(), String> {
    println!("\nSnapshots, threads {}. A capture includes dropping the oldest of {WINDOW}:\n", bench.threads);
    let columns =
        ["Scene", "Step, ms", "Capture, ms", "Restore, ms", "Capture / step", "Restore / step", "Bytes a body"];
    print_header(columns.into_iter());
    for scene in SCENES {
        let [step, capture, restore, bytes] = bench.medians(|| bench.trial(Engine::Verlet, Some(scene)))?;
        let times = [step, capture, restore].map(|time| format!("{time:.2}"));
        let shares = [capture, restore].map(|time| format!("{:.0}%", 100.0 * time / step));
        print_row([scene.to_owned()].into_iter().chain(times).chain(shares).chain([format!("{bytes:.0}")]));
    }
    Ok(())
}
