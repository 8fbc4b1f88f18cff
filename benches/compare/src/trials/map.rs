//! A tile map of 1,000 × 1,000 cells, half of them solid. Box2D gets a static box for each of those.

use std::time::Instant;

use bevy::prelude::*;
use bevy_verlet2d::prelude::*;
use fastrand::Rng;

use super::{Bench, cell};
use crate::{
    engines::{Engine, Headless, Simulation, verlet},
    heap,
    report::{print_header, print_row},
    runner::milliseconds_per_step,
    scenes::{Piece, Scene},
};

const SIDE: u32 = 1000;
const SMALL_SIDE: u32 = 100;
const EDITS_PER_STEP: u32 = 100;

fn scene(pieces: Vec<Piece>) -> Scene {
    Scene { gravity: Vec2::ZERO, pieces, ..Scene::in_the_air(Rect::EMPTY) }
}

fn noise(side: u32) -> Result<TileCollider, String> {
    let mut random = Rng::with_seed(1);
    let tile = |_: IVec2| if random.bool() { Tile::Solid } else { Tile::Empty };
    TileCollider::from_fn(Vec2::ONE, UVec2::splat(side), tile).map_err(|error| error.to_string())
}

fn with_map(mut simulation: Headless, side: u32) -> Result<(Headless, Entity), String> {
    let map = simulation.world_mut().spawn(noise(side)?).id();
    simulation.step();
    Ok((simulation, map))
}

/// The milliseconds and megabytes to build it and take the first step. Then, for bevy_verlet2d, the
/// milliseconds of a frame with edits: in that map, and in a small one.
pub fn measure(engine: Engine, threads: usize) -> Result<Vec<f64>, String> {
    if engine.is_peer() {
        let map = noise(SIDE)?;
        let cells = (0..SIDE * SIDE).map(|index| UVec2::new(index % SIDE, index / SIDE).as_ivec2());
        let solid = cells.filter(|&cell| map.get(cell) == Some(Tile::Solid)).map(|cell| cell.as_vec2());
        let scene = scene(solid.map(|at| Piece::wall(at.x, at.y, at.x + 1.0, at.y + 1.0)).collect());
        let start = Instant::now();
        let mut simulation = engine.build(&scene, threads)?;
        simulation.step();
        return Ok(vec![start.elapsed().as_secs_f64() * 1000.0, simulation.foreign_bytes() as f64 / 1e6]);
    }
    let [large, small] = [(); 2].map(|()| {
        let mut empty = verlet::build(&scene(Vec::new()), threads);
        empty.step();
        empty
    });
    let start = Instant::now();
    let (large, bytes) = heap::growth(|| with_map(large, SIDE));
    let milliseconds = start.elapsed().as_secs_f64() * 1000.0;
    Ok(vec![milliseconds, bytes as f64 / 1e6, dig(large?, SIDE), dig(with_map(small, SMALL_SIDE)?, SMALL_SIDE)])
}

fn dig((mut simulation, map): (Headless, Entity), side: u32) -> f64 {
    let mut random = Rng::with_seed(2);
    milliseconds_per_step(|| {
        if let Some(mut map) = simulation.world_mut().get_mut::<TileCollider>(map) {
            for _ in 0..EDITS_PER_STEP {
                let tile = if random.bool() { Tile::Solid } else { Tile::Empty };
                map.set(UVec2::new(random.u32(..side), random.u32(..side)).as_ivec2(), tile);
            }
        }
        simulation.step();
    })
}

pub fn report(bench: &Bench) -> Result<(), String> {
    let [ours, box2d] = bench.side_by_side()?;
    println!("\nA map of {SIDE} × {SIDE} cells:\n");
    print_header(["Figure", "verlet", "box2d", "Ratio"].into_iter());
    for (name, at) in [("build and first step, ms", 0), ("memory, MB", 1)] {
        print_row([name.to_owned()].into_iter().chain([ours[at], box2d[at], ours[at] / box2d[at]].map(cell)));
    }
    let [.., large, small] = ours;
    println!(
        "\nA frame that sets {EDITS_PER_STEP} cells takes {large:.3} ms, {:.2} times as long as with {SMALL_SIDE} × {SMALL_SIDE}.",
        large / small
    );
    Ok(())
}
