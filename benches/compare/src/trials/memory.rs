//! The most bytes that are in use at once on each scene.

use super::{Bench, LARGE_SCENES, cell};
use crate::{
    engines::Engine,
    heap,
    report::{print_header, print_row},
    scenes::STEPS,
    scenes::Scene,
};

/// In megabytes. Box2D's are counted only between its steps, which is in its favour.
pub fn measure(engine: Engine, scene: &Scene, threads: usize) -> Result<f64, String> {
    let (foreign, own) = heap::peak(|| {
        let mut simulation = engine.build(scene, threads)?;
        let step = |_: u32| {
            simulation.step();
            simulation.foreign_bytes()
        };
        Ok::<usize, String>((0..STEPS).map(step).max().unwrap_or(0))
    });
    Ok((foreign? as f64 + own as f64) / 1e6)
}

pub fn report(bench: &Bench) -> Result<(), String> {
    println!("\nPeak memory in MB, threads {}:\n", bench.threads);
    print_header(["Scene", "verlet", "box2d", "empty", "verlet / (box2d + empty)"].into_iter());
    for scene in LARGE_SCENES.into_iter().chain(["small"]) {
        let peak = |engine: Engine| bench.trial(engine, Some(scene)).map(|figures| figures[0]);
        let ours = peak(Engine::Verlet)?;
        let box2d = peak(Engine::Box2d)?;
        let empty = peak(Engine::Empty)?;
        print_row([scene.to_owned()].into_iter().chain([ours, box2d, empty, ours / (box2d + empty)].map(cell)));
    }
    Ok(())
}
