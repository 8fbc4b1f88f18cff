use bevy_verlet2d::prelude::*;

use super::headless::Headless;
use crate::scenes::Scene;

pub fn build(scene: &Scene, threads: usize) -> Headless {
    let mut app = Headless::app(threads);
    app.add_plugins(VerletPlugin::default().with_units_per_meter(1.0).with_settings(|settings| {
        settings.gravity = scene.gravity;
        settings.sleeping = scene.sleeps;
        settings.smoothing = false;
        settings.max_threads = threads;
    }));
    Headless::new(
        app,
        scene,
        |piece, world| piece.spawn(world, 1.0).id(),
        |body| body.get().map(PriorPosition::velocity),
    )
    .with_rods(scene, |rod, pieces, world| _ = world.spawn(rod.link(pieces, 1.0)))
    .with_joints(scene)
}
