//! Nothing gains energy when something heavy strikes a pile.

use fastrand::Rng;

use super::{advance, assert_few, between, seeds, stage};
use crate::{links::energy, support::*};

/// A pyramid or a wall of up to 200 bricks, and a ball or a box of up to 1,000 times their mass that flies at it.
fn struck_pile(random: &mut Rng, scene: &mut TestScene) -> Vec<Entity> {
    let size: Vec2 = Vec2::new(between(random, 0.4, 1.5), between(random, 0.3, 1.0));
    let base: u32 = random.u32(2..20);
    let is_pyramid: bool = random.bool();
    let friction: f32 = between(random, 0.1, 0.9);
    let rows: u32 = if is_pyramid { base } else { random.u32(2..10) };
    let mut bodies: Vec<Entity> = Vec::new();
    for row in 0..rows {
        let indent: u32 = if is_pyramid { row } else { row % 2 };
        for column in 0..base - indent {
            let place = Vec2::new(1.02 * (column as f32 + 0.5 * indent as f32), row as f32 + 0.5) * size;
            let brick: Entity = scene.block(place.x, place.y, size.x, size.y);
            bodies.push(scene.entity(brick).insert((Mass(1.0), Friction(friction))).id());
        }
    }
    let radius: f32 = between(random, 0.3, 1.5);
    let heading: Vec2 = Vec2::from_angle(-between(random, 0.0, 1.6));
    let extent: Vec2 = size * Vec2::new(base as f32, rows as f32);
    let start: Vec2 = 0.5 * extent - heading * (0.5 * extent.length() + 2.0 * radius + 0.5) + Vec2::Y * radius;
    let hammer: Entity = if random.bool() {
        scene.ball(start.x, start.y, radius)
    } else {
        scene.block(start.x, start.y, 2.0 * radius, 2.0 * radius)
    };
    let velocity: Vec2 = heading * between(random, 2.0, 30.0) * scene.units;
    let mass: f32 = 10.0f32.powf(between(random, 1.0, 3.0));
    bodies.push(scene.entity(hammer).insert((Mass(mass), PriorPosition::moving(velocity))).id());
    bodies
}

/// How far its energy rose above the start and above its least, as heights that would lift the whole pile.
fn watch(seed: u64) -> [f32; 2] {
    let mut random = Rng::with_seed(seed);
    let (mut scene, rate) = stage(&mut random);
    let bodies: Vec<Entity> = struck_pile(&mut random, &mut scene);
    scene.world().sync_physics().expect("the plugin is added");
    let weight: f32 = bodies.iter().map(|&body| scene.get::<Mass>(body).0 * GRAVITY).sum();
    let start: f32 = energy(&scene, &bodies) / weight;
    let mut least: f32 = start;
    let mut most: f32 = start;
    let mut rebound: f32 = 0.0;
    for _ in 0..3 * rate {
        advance(&mut scene, rate, 1);
        let height: f32 = energy(&scene, &bodies) / weight;
        (least, most, rebound) = (least.min(height), most.max(height), rebound.max(height - least));
    }
    [most - start, rebound]
}

#[test]
fn a_pile_that_something_heavy_strikes_gains_no_energy() {
    let (mut gained, mut regained): (Vec<String>, Vec<String>) = default();
    for seed in seeds(40) {
        let [gain, rebound]: [f32; 2] = watch(seed);
        gained.extend((gain > 0.05).then(|| format!("seed {seed}: {gain} m")));
        regained.extend((rebound > 0.05).then(|| format!("seed {seed}: {rebound} m")));
    }
    assert_few(&gained, seeds(40).count(), 0.0, "struck piles gained energy");
    // A pile that is too large to solve exactly is a spring. docs/limits.md has the figures.
    assert_few(&regained, seeds(40).count(), 0.02, "struck piles sprang back");
}

#[test]
fn a_pile_does_not_spring_back_from_a_long_blow_or_a_wedge() {
    for seed in [75, 176] {
        let [_, rebound]: [f32; 2] = watch(seed);
        assert!(rebound < 0.05, "seed {seed} sprang back by {rebound} m");
    }
}
