//! The `survivors` example's whole game.

use bevy::prelude::*;
use bevy_verlet2d::prelude::*;

use super::Bench;
use crate::{
    engines::{Engine, Headless},
    runner::milliseconds_per_step,
    scenes::STEPS,
    survivors,
};

/// The player walks in a circle. The clock starts once the crowd has closed in.
pub fn measure(threads: usize) -> f64 {
    let mut app = Headless::app(threads);
    let plugin =
        VerletPlugin::default().with_settings(|settings| (settings.smoothing, settings.max_threads) = (false, threads));
    let walk = |time: Res<Time>, mut player: Single<&mut Transform, With<survivors::Player>>| {
        player.translation +=
            (Vec2::from_angle(time.elapsed_secs()) * survivors::PLAYER_SPEED * time.delta_secs()).extend(0.0);
    };
    app.add_plugins((plugin, survivors::plugin)).add_systems(Update, walk);
    for _ in 0..STEPS {
        app.update();
    }
    milliseconds_per_step(|| app.update())
}

pub fn report(bench: &Bench) -> Result<(), String> {
    let [ours, box2d] = bench.medians(|| {
        let box2d = if bench.has(Engine::Box2d) { bench.scene(Engine::Box2d, "swarm")? } else { f64::NAN };
        Ok([bench.trial(Engine::Verlet, None)?[0], box2d])
    })?;
    println!("\nsurvivors, threads {}: {ours:.3} ms a step", bench.threads);
    if bench.has(Engine::Box2d) {
        println!("That is {:.2} of Box2D's {box2d:.3} on swarm.", ours / box2d);
    }
    Ok(())
}
