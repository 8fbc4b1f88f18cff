//! What the inspector costs, beside the same app without it. Nothing is rendered, so these frames are
//! shorter than a game's.

#[allow(dead_code, reason = "only two scenes are used")]
#[path = "../examples/scenes/mod.rs"]
mod scenes;
#[path = "../tests/physics/inspector/windowless.rs"]
mod windowless;

use std::time::Instant;

use bevy::prelude::*;
use bevy_verlet2d::{
    inspector::{
        Inspector, Timeline,
        bevy_egui::{EguiPlugin, EguiPrimaryContextPass},
    },
    prelude::*,
};

const SCENES: [&str; 2] = ["small", "pyramid"];
const FRAMES: usize = 3000;
const METER: f32 = 100.0;

type Setup = fn(&mut App);

const SETUPS: [(&str, Setup); 6] = [
    ("No inspector", |_| {}),
    ("No inspector, again", |_| {}),
    ("`EguiPlugin` alone", |app| _ = app.add_plugins(EguiPlugin::default()).init_schedule(EguiPrimaryContextPass)),
    ("Hidden, not recording", |app| inspect(app, false, false)),
    ("Hidden, recording", |app| inspect(app, false, true)),
    ("Visible, recording", |app| inspect(app, true, true)),
];

fn inspect(app: &mut App, visible: bool, recording: bool) {
    app.add_plugins(VerletInspectorPlugin::default());
    app.world_mut().resource_mut::<Inspector>().visible = visible;
    app.world_mut().resource_mut::<Timeline>().recording = recording;
}

fn build(scene: &scenes::Scene, setup: Setup) -> App {
    let mut app =
        windowless::app(|app| setup(app.add_plugins(VerletPlugin::default().with_settings(|it| it.sleeping = false))));
    for piece in scene.pieces.iter() {
        piece.spawn(app.world_mut(), METER);
    }
    app
}

fn main() {
    println!("| Scene | Inspector | Median frame, ms | Over none |\n| --- | --- | --- | --- |");
    for (name, scene) in SCENES.into_iter().filter_map(|name| Some((name, scenes::named(name)?))) {
        let mut runs: Vec<(App, Vec<f64>)> =
            SETUPS.iter().map(|&(_, setup)| (build(&scene, setup), Vec::new())).collect();
        // The apps take turns, in a new order each time, so that all meet the same noise.
        let mut order: Vec<usize> = (0..runs.len()).collect();
        for _ in 0..FRAMES {
            fastrand::shuffle(&mut order);
            for &index in &order {
                let (app, times) = &mut runs[index];
                let start = Instant::now();
                app.update();
                times.push(1e3 * start.elapsed().as_secs_f64());
            }
        }
        for (_, times) in runs.iter_mut() {
            times.sort_by(f64::total_cmp);
        }
        for ((label, _), (_, times)) in SETUPS.iter().zip(&runs) {
            let median = times[FRAMES / 2];
            let none = runs[0].1[FRAMES / 2];
            println!("| {name} | {label} | {median:.3} | {:+.1}% |", 100.0 * (median / none - 1.0));
        }
    }
}
