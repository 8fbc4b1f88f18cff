//! Seeded generators that build scenes nobody scripted, and check the laws of docs/model.md on them.
//!
//! `LAW_SEEDS=0..10000 cargo test --test physics laws` runs other seeds than the usual ones.

mod deaths;
mod edits;
mod frames;
mod mechanism;
mod moving;
mod passing;
mod rocking;
mod settling;
mod standing;
mod struck;

use core::{ops::Range, time::Duration};

use fastrand::Rng;

use crate::support::*;

pub fn seeds(usual: u64) -> Range<u64> {
    let Ok(text) = std::env::var("LAW_SEEDS") else { return 0..usual };
    let (start, end) = text.split_once("..").expect("LAW_SEEDS is a range, such as 0..1000");
    start.parse().expect("its start is a number")..end.parse().expect("its end is a number")
}

pub fn between(random: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * random.f32()
}

/// An empty scene, at one of the scales and rates that games use. Returns its rate too.
pub fn void(random: &mut Rng) -> (TestScene, u32) {
    let mut scene = TestScene::at_scale([1.0, 16.0, 100.0][random.usize(..3)]);
    let rate: u32 = [30, 50, 60, 60, 64, 120, 144][random.usize(..7)];
    scene.set_rate(rate.into());
    scene.settings().smoothing = false;
    (scene, rate)
}

/// The same, with a floor.
fn stage(random: &mut Rng) -> (TestScene, u32) {
    let (mut scene, rate) = void(random);
    scene.wall(0.0, -5.0, 2000.0, 10.0);
    (scene, rate)
}

/// Steps with no frames around them, which is several times as quick.
pub fn advance(scene: &mut TestScene, rate: u32, steps: u32) {
    for _ in 0..steps {
        scene.world().step_physics(Duration::from_secs(1) / rate).expect("the plugin is added");
    }
}

/// Fails if more than `allowed_share` of the `tried` seeds have a fault.
pub fn assert_few(faults: &[String], tried: usize, allowed_share: f32, what: &str) {
    println!("{} of {tried} {what}", faults.len());
    for fault in faults.iter().take(20) {
        println!("  {fault}");
    }
    assert!(faults.len() as f32 <= allowed_share * tried as f32, "{} of {tried} {what}", faults.len());
}
