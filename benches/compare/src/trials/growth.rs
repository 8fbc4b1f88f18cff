//! How time and memory for each body change with the number of bodies.

use super::{Bench, cell};
use crate::{
    engines::{Engine, Simulation, verlet},
    heap,
    report::{print_header, print_row},
    runner::milliseconds_per_step,
    scenes::benchmarks::grains,
};

/// Of 50 grains each.
const COLUMNS: [u32; 2] = [200, 2000];

/// Nanoseconds a step and peak bytes for each body, in the small scene and then the large one.
pub fn measure(threads: usize) -> Result<Vec<f64>, String> {
    let per_body = |columns: u32| {
        let scene = grains(columns);
        let (milliseconds, bytes) = heap::peak(|| {
            let mut simulation = verlet::build(&scene, threads);
            milliseconds_per_step(|| simulation.step())
        });
        [milliseconds * 1e6, bytes as f64].map(|figure| figure / scene.bodies().count() as f64)
    };
    Ok(COLUMNS.into_iter().flat_map(per_body).collect())
}

pub fn report(bench: &Bench) -> Result<(), String> {
    let figures = bench.medians(|| bench.trial(Engine::Verlet, None))?;
    println!("\nGrowth, threads {}:\n", bench.threads);
    print_header(["For each grain", "Of 10,000", "Of 100,000", "Ratio"].into_iter());
    for (index, label) in ["Nanoseconds a step", "Bytes"].into_iter().enumerate() {
        let few = figures[index];
        let many = figures[index + 2];
        print_row([label.to_owned()].into_iter().chain([few, many, many / few].map(cell)));
    }
    Ok(())
}
