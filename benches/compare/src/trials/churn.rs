//! What it costs to despawn and spawn bodies all the time.

use bevy::prelude::*;
use bevy_verlet2d::prelude::*;

use super::Bench;
use crate::{
    engines::{Engine, Simulation, verlet},
    runner::{milliseconds_per_step, scene_named},
    scenes::Piece,
};

const SCENE: &str = "ball_pile";

/// The milliseconds of a step before which 1% of the balls give way to new ones, just like them.
pub fn measure(threads: usize) -> Result<Vec<f64>, String> {
    let scene = scene_named(SCENE)?;
    let ball = *scene.bodies().next().ok_or("the scene has no bodies")?;
    let mut simulation = verlet::build(&scene, threads);
    let mut bodies = simulation.bodies.clone();
    let mut random = fastrand::Rng::with_seed(1);
    Ok(vec![milliseconds_per_step(|| {
        let world = simulation.world_mut();
        let count = bodies.len();
        for _ in 0..count / 100 {
            let body = &mut bodies[random.usize(..count)];
            let position = world.get::<Transform>(*body).map_or(ball.position, |it| it.translation.xy());
            let velocity = world.get(*body).map_or(Vec2::ZERO, PriorPosition::velocity);
            world.despawn(*body);
            *body = Piece { position, velocity, ..ball }.spawn(world, 1.0).id();
        }
        simulation.step();
    })])
}

pub fn report(bench: &Bench) -> Result<(), String> {
    let [steady, churning] =
        bench.medians(|| Ok([bench.scene(Engine::Verlet, SCENE)?, bench.trial(Engine::Verlet, None)?[0]]))?;
    let ratio = churning / steady;
    println!("\nChurn, threads {}: {churning:.3} ms a step, {ratio:.2} of {SCENE}'s {steady:.3}", bench.threads);
    Ok(())
}
