//! How time and memory for each body change at ten times the bodies.

use std::time::Instant;

use super::{Bench, cell};
use crate::{
    engines::{Engine, Simulation, verlet},
    heap,
    report::{print_header, print_row},
    runner::scene_named,
    scenes::{Scene, benchmarks::grains},
};

const SCENES: [&str; 3] = ["grains", "ragdolls", "spinner"];
const STEPS: u32 = 150;

/// Nanoseconds a step and peak bytes for each body, in the small scene and then the large one.
pub fn measure(name: &str, threads: usize) -> Result<Vec<f64>, String> {
    let scenes: [Scene; 2] = if name == "grains" {
        [grains(200, 1), grains(2000, 1)]
    } else {
        let one: Scene = scene_named(name)?;
        [one.clone(), (1..10).fold(one.clone(), |all, _| all.beside(&one))]
    };
    let per_body = |scene: &Scene| {
        let (seconds, bytes) = heap::peak(|| {
            let mut simulation = verlet::build(scene, threads);
            let start = Instant::now();
            for _ in 0..STEPS {
                simulation.step();
            }
            start.elapsed().as_secs_f64() / f64::from(STEPS)
        });
        [seconds * 1e9, bytes as f64].map(|figure| figure / scene.bodies().count() as f64)
    };
    Ok(scenes.iter().flat_map(per_body).collect())
}

pub fn report(bench: &Bench) -> Result<(), String> {
    println!("\nGrowth, threads {}, for each body in the first {STEPS} steps:\n", bench.threads);
    print_header(["Scene", "ns a step", "At ten times", "Ratio", "Bytes", "At ten times", "Ratio"].into_iter());
    for scene in SCENES {
        let [time, bytes, later_time, later_bytes] = bench.medians(|| bench.trial(Engine::Verlet, Some(scene)))?;
        let figures: [f64; 6] = [time, later_time, later_time / time, bytes, later_bytes, later_bytes / bytes];
        print_row([scene.to_owned()].into_iter().chain(figures.map(cell)));
    }
    Ok(())
}
