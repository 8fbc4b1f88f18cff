//! How long it takes to build an app with a scene in it, and to take the first step.

use std::time::Instant;

use super::{Bench, LARGE_SCENES, cell};
use crate::{
    engines::Engine,
    report::{print_header, print_row},
    scenes::Scene,
};

pub fn measure(engine: Engine, scene: &Scene, threads: usize) -> Result<Vec<f64>, String> {
    let start = Instant::now();
    let mut simulation = engine.build(scene, threads)?;
    simulation.step();
    Ok(vec![start.elapsed().as_secs_f64() * 1000.0])
}

pub fn report(bench: &Bench) -> Result<(), String> {
    println!("\nMilliseconds to spawn a scene and take its first step, threads {}:\n", bench.threads);
    print_header(["Scene", "verlet", "rapier", "Ratio"].into_iter());
    for scene in LARGE_SCENES {
        let time = |engine: Engine| bench.trial(engine, Some(scene)).map(|figures| figures[0]);
        let [ours, rapier] = bench.medians(|| Ok([time(Engine::Verlet)?, time(Engine::Rapier)?]))?;
        print_row([scene.to_owned()].into_iter().chain([ours, rapier, ours / rapier].map(cell)));
    }
    Ok(())
}
