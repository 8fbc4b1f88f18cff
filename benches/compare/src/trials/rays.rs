//! 10,000 rays in `box_pile`, one after another on one thread.

use std::time::Instant;

use bevy::math::Vec2;
use fastrand::Rng;

use super::{Bench, cell};
use crate::{
    engines::{Engine, Simulation},
    report::{print_header, print_row},
    scenes,
    scenes::STEPS,
};

const RAYS: usize = 10_000;
const REPEATS: u32 = 50;

/// The milliseconds and the mean distance to a hit: among the boxes as they start, and onto their pile.
pub fn measure(engine: Engine, threads: usize) -> Result<Vec<f64>, String> {
    let scene = scenes::named("box_pile").ok_or("there is no box_pile")?;
    let mut simulation = engine.build(&scene, threads)?;
    let mut random = Rng::with_seed(1);
    let width = scene.arena.width();
    simulation.step();
    // No ray starts within a box, where the engines differ on what counts as a hit.
    let among = time(&mut *simulation, || {
        let between_rows = Vec2::new(width * random.f32(), 1.6 * random.u32(1..50) as f32);
        (between_rows, Vec2::from_angle(std::f32::consts::TAU * random.f32()) * 100.0)
    });
    for _ in 1..STEPS {
        simulation.step();
    }
    let onto = time(&mut *simulation, || {
        let above = Vec2::new(width * random.f32(), 60.0);
        (above, Vec2::new(width * random.f32(), 0.0) - above)
    });
    Ok([among, onto].concat())
}

fn time(simulation: &mut dyn Simulation, ray: impl FnMut() -> (Vec2, Vec2)) -> [f64; 2] {
    let rays: Vec<(Vec2, Vec2)> = std::iter::repeat_with(ray).take(RAYS).collect();
    let distances: Vec<f32> = simulation.cast_rays(&rays).into_iter().flatten().collect();
    let start = Instant::now();
    for _ in 0..REPEATS {
        drop(std::hint::black_box(simulation.cast_rays(&rays)));
    }
    let milliseconds = start.elapsed().as_secs_f64() * 1000.0 / f64::from(REPEATS);
    [milliseconds, f64::from(distances.iter().sum::<f32>()) / distances.len().max(1) as f64]
}

pub fn report(bench: &Bench) -> Result<(), String> {
    let [ours, box2d] = bench.side_by_side()?;
    println!("\n{RAYS} rays in box_pile:\n");
    print_header(["Rays", "verlet, ms", "box2d, ms", "Ratio", "verlet's mean hit, m", "box2d's"].into_iter());
    for (name, at) in [("among loose boxes", 0), ("onto the pile", 2)] {
        let figures = [ours[at], box2d[at], ours[at] / box2d[at], ours[at + 1], box2d[at + 1]];
        print_row([name.to_owned()].into_iter().chain(figures.map(cell)));
    }
    Ok(())
}
