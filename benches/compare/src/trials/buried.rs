//! 20 balls on a row of 100 static boxes, with and without 99 more rows beneath it.

use bevy::prelude::*;

use super::Bench;
use crate::{
    engines::{Engine, Simulation, verlet},
    runner::milliseconds_per_step,
    scenes::{Piece, Scene, Shape},
};

const TURNS: u32 = 5;

/// The milliseconds of a frame on one row, and on 100.
pub fn measure(threads: usize) -> Vec<f64> {
    let mut simulations = [1, 100].map(|rows: u32| {
        let corners = (0..100 * rows).map(|index| Vec2::new((index % 100) as f32, -((index / 100) as f32)));
        let tiles = corners.map(|at| Piece::wall(at.x, at.y - 1.0, at.x + 1.0, at.y));
        let balls = (0..20).map(|index| Piece::new(Shape::Ball { radius: 0.5 }, 2.2 + 4.9 * index as f32, 0.5));
        let scene: Scene = Scene::in_the_air(Rect::EMPTY).with(tiles.chain(balls));
        let mut simulation = verlet::build(&scene, threads);
        for _ in 0..2 {
            simulation.step();
        }
        simulation
    });
    let mut times = vec![0.0; 2];
    for _ in 0..TURNS {
        for (time, simulation) in times.iter_mut().zip(&mut simulations) {
            *time += milliseconds_per_step(|| simulation.step()) / f64::from(TURNS);
        }
    }
    times
}

pub fn report(bench: &Bench) -> Result<(), String> {
    let [row, block, ..] = bench.medians(|| bench.trial(Engine::Verlet, None))?;
    println!(
        "\n20 balls take {row:.3} ms a frame on 100 static boxes, and {:.2} times that on 100 × 100.",
        block / row
    );
    Ok(())
}
