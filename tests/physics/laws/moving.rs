//! Nothing gains energy, what is joined stays joined, and what stops, sleeps.

use fastrand::Rng;

use super::{advance, assert_few, between, mechanism::Mechanism, seeds, stage};
use crate::{links::energy, scenes::mechanisms::doll, support::*};

/// The worst that a mechanism did.
struct Record {
    /// As the height that it would lift the whole mechanism by.
    energy_gain: f32,
    widest_gap: f32,
    lowest_center: f32,
}

fn watch(mechanism: &mut Mechanism, seconds: u32) -> Record {
    let mut record = Record { energy_gain: 0.0, widest_gap: 0.0, lowest_center: f32::MAX };
    mechanism.scene.world().sync_physics().expect("the plugin is added");
    let bodies: Vec<Entity> = mechanism.bodies.clone();
    let weight: f32 = bodies.iter().map(|&body| mechanism.scene.get::<Mass>(body).0 * GRAVITY).sum();
    let mut least: f32 = energy(&mechanism.scene, &bodies);
    for _ in 0..seconds * mechanism.rate {
        advance(&mut mechanism.scene, mechanism.rate, 1);
        let now: f32 = energy(&mechanism.scene, &bodies);
        assert!(now.is_finite());
        record.energy_gain = record.energy_gain.max((now - least) / weight);
        if !mechanism.has_springs {
            least = least.min(now);
        }
        record.widest_gap = record.widest_gap.max(mechanism.widest_gap());
        let heights = bodies.iter().map(|&body| mechanism.scene.position(body).y);
        record.lowest_center = heights.fold(record.lowest_center, f32::min);
    }
    record
}

#[test]
fn mechanisms_gain_no_energy_stay_joined_and_stay_above_the_floor() {
    let mut gained = Vec::new();
    let mut opened = Vec::new();
    let mut sunk = Vec::new();
    let mut worst: [f32; 2] = [0.0; 2];
    for seed in seeds(300) {
        let Record { energy_gain, widest_gap, lowest_center } = watch(&mut Mechanism::new(seed), 6);
        gained.extend((energy_gain > 0.05).then(|| format!("seed {seed}: {energy_gain} m")));
        opened.extend((widest_gap > 0.05).then(|| format!("seed {seed}: {widest_gap} m")));
        sunk.extend((lowest_center < 0.0).then(|| format!("seed {seed}: {lowest_center} m")));
        worst = [worst[0].max(energy_gain), worst[1].max(widest_gap)];
    }
    let tried: usize = seeds(300).count();
    println!("the most energy gained: {} m; the widest gap: {} m", worst[0], worst[1]);
    println!("{} gained, {} opened, {} sank", gained.len(), opened.len(), sunk.len());
    assert_few(&gained, tried, 0.0, "gained energy");
    assert_few(&sunk, tried, 0.0, "went under the floor");
    assert_few(&opened, tried, 0.001, "opened by 5 cm");
}

fn assert_stay_joined(seeds: &[u64]) {
    for &seed in seeds {
        let gap: f32 = watch(&mut Mechanism::new(seed), 6).widest_gap;
        assert!(gap < 0.05, "seed {seed} opened by {gap} m");
    }
}

#[test]
fn closing_a_gap_at_a_dead_center_does_not_widen_it() {
    assert_stay_joined(&[401, 9739]);
}

/// The limbs meet the floor, a loose body or each other, and hang from rods or from far heavier parts.
#[test]
fn a_mechanism_follows_a_limb_that_is_stopped_within_a_step() {
    assert_stay_joined(&[455, 1106, 1844, 2060, 2948, 3185, 4243, 5572, 5737, 9802]);
}

/// Returns whether everything was asleep within `seconds`.
fn falls_asleep(scene: &mut TestScene, rate: u32, seconds: u32) -> bool {
    scene.settings().sleeping = true;
    (0..seconds).any(|_| {
        advance(scene, rate, rate);
        scene.stats().sleeping == scene.stats().bodies
    })
}

/// Hinges and wheels have no friction of their own, so the air stands in for it.
#[test]
fn damped_mechanisms_fall_asleep_with_their_joints_closed() {
    let mut awake = Vec::new();
    let mut open = Vec::new();
    for seed in seeds(100) {
        let mut mechanism = Mechanism::new(seed);
        for &body in &mechanism.bodies {
            mechanism.scene.entity(body).insert((LinearDrag(1.0), AngularDrag(1.0)));
        }
        awake.extend((!falls_asleep(&mut mechanism.scene, mechanism.rate, 60)).then(|| format!("seed {seed}")));
        let gap: f32 = mechanism.widest_gap();
        open.extend((gap > 0.01).then(|| format!("seed {seed}: {gap} m")));
    }
    assert_few(&open, seeds(100).count(), 0.0, "rest with a joint open by 1 cm");
    assert_few(&awake, seeds(100).count(), 0.0, "never slept");
}

/// The larger heaps are beyond what is solved directly without need, so they pass between the two solvers.
#[test]
fn heaps_of_ragdolls_gain_no_energy_and_fall_asleep() {
    let (mut gained, mut awake): (Vec<String>, Vec<String>) = default();
    for seed in seeds(16) {
        let mut random = Rng::with_seed(seed);
        let (mut scene, rate) = stage(&mut random);
        let (columns, levels): (u32, u32) = [(1, 5), (1, 10), (3, 6), (6, 6)][random.usize(..4)];
        for x in [-2.5, 2.5 * columns as f32] {
            scene.wall(x, 20.0, 1.0, 40.0);
        }
        let mut bodies: Vec<Entity> = Vec::new();
        for index in 0..columns * levels {
            let place = Vec2::new(2.5 * (index % columns) as f32, 0.3 + 2.0 * (index / columns) as f32);
            let mut one = doll(place + Vec2::X * between(&mut random, -0.7, 0.7));
            if seed % 2 == 0 {
                for joint in one.joints.iter_mut() {
                    joint.spring = None;
                }
            }
            bodies.extend(scene.load(&one));
        }
        let weight: f32 = bodies.iter().map(|&body| scene.get::<Mass>(body).0 * GRAVITY).sum();
        let mut least = f32::MAX;
        let mut gain = 0.0f32;
        for _ in 0..4 * rate {
            advance(&mut scene, rate, 1);
            let height: f32 = energy(&scene, &bodies) / weight;
            (least, gain) = (least.min(height), gain.max(height - least));
        }
        // Swept joints and contacts are springs, and give back a little of a crush. docs/limits.md has the figure.
        gained.extend((seed % 2 == 0 && gain > 0.1).then(|| format!("seed {seed}: {gain} m")));
        awake.extend((!falls_asleep(&mut scene, rate, 16)).then(|| format!("seed {seed}")));
    }
    assert_few(&gained, seeds(16).count(), 0.0, "heaps gained energy");
    assert_few(&awake, seeds(16).count(), 0.0, "heaps were awake after 20 s");
}
