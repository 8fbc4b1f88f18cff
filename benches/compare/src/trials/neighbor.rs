//! A frame beside other work on the compute pool, such as a pipelined renderer's.

use std::{
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use bevy::tasks::{ComputeTaskPool, TaskPoolBuilder, block_on};

use super::Bench;
use crate::{
    engines::{Engine, Simulation, verlet},
    runner::{milliseconds_per_step, scene_named},
};

const SCENE: &str = "ball_pile";

/// The neighbour's frame is a chain of this many tasks, each of this length.
const TASKS: u32 = 20;
const TASK: Duration = Duration::from_micros(100);

/// Returns how long the chain took.
fn run_the_chain() -> Duration {
    let start = Instant::now();
    for _ in 0..TASKS {
        block_on(ComputeTaskPool::get().spawn(async {
            let start = Instant::now();
            while start.elapsed() < TASK {}
        }));
    }
    start.elapsed()
}

/// The physics may use the caller's thread and all of a pool of `threads - 1`. The milliseconds of a frame with no
/// neighbour, of one that ends when both are done, of the neighbour's part in that, and of its chain alone.
pub fn measure(threads: usize) -> Result<Vec<f64>, String> {
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads((threads - 1).max(1)).build());
    let scene = scene_named(SCENE)?;
    let mut simulation = verlet::build(&scene, threads);
    let alone: f64 = milliseconds_per_step(|| simulation.step());

    let (begin, begun) = mpsc::channel::<()>();
    let (end, ended) = mpsc::channel::<Duration>();
    thread::spawn(move || begun.iter().try_for_each(|()| end.send(run_the_chain())));
    let mut simulation = verlet::build(&scene, threads);
    let mut chains = Vec::<f64>::new();
    let together: f64 = milliseconds_per_step(|| {
        _ = begin.send(());
        simulation.step();
        chains.extend(ended.recv().map(|time| time.as_secs_f64() * 1000.0));
    });
    let chain: f64 = chains.iter().sum::<f64>() / chains.len() as f64;
    Ok(vec![alone, together, chain, milliseconds_per_step(|| _ = run_the_chain())])
}

pub fn report(bench: &Bench) -> Result<(), String> {
    let [alone, together, chain, lone_chain] = bench.medians(|| bench.trial(Engine::Verlet, None))?;
    println!(
        "\nBeside a chain of tasks that takes {lone_chain:.2} ms alone, threads {}: a frame of {SCENE} takes {together:.2} \
         ms, against {alone:.2} with none. The chain takes {chain:.2} ms.",
        bench.threads
    );
    Ok(())
}
