//! Small bodies end where their densities say, though they are too weak to shear the particles around them.

use fastrand::Rng;

use super::{laws::check, *};
use crate::laws::{between, void};

#[test]
fn a_small_body_sinks_if_it_is_denser_than_water_and_rises_if_it_is_lighter() {
    check(16, "bodies ended at the wrong depth", |random: &mut Rng| {
        let (mut scene, _) = void(random);
        let depth: f32 = between(random, 1.2, 2.5);
        let water: Entity = scene.basin(2.0, depth);
        let width: f32 = 0.06 * 8f32.powf(random.f32());
        let share: f32 = if random.bool() { between(random, 0.1, 0.85) } else { 1.15 * 4f32.powf(random.f32()) };
        let [x, y]: [f32; 2] = [between(random, 0.5, 1.5), if share < 1.0 { 0.5 } else { depth + width }];
        let body: Entity = match random.bool() {
            true => scene.ball(x, y, 0.5 * width),
            false => scene.block(x, y, width, width * between(random, 0.25, 1.0)),
        };
        let density: f32 = share * Fluid::water().density;
        scene.entity(body).insert(Density(density));
        scene.get_mut::<Transform>(body).rotate_z(between(random, 0.0, 3.0));
        let speed: Option<f32> = scene.speed_if_awake_after(water, 60);
        let y: f32 = scene.position(body).y;
        let left: f32 = if share < 1.0 { scene.level(water, 0.0, 2.0) - y } else { y } - 0.5 * width;
        (left > 3.0 * SIZE || speed.is_some())
            .then(|| format!("{width} m wide, of {share} times the density, it has {left} m to go; awake at {speed:?}"))
    });
}

#[test]
fn a_pebble_rests_between_oil_and_water_if_its_density_is_between_theirs() {
    for y in [0.4, 2.4] {
        let mut scene = TestScene::new();
        let water: Entity = scene.basin(1.5, 1.2);
        scene.fill(Fluid::oil(), [0.0, 1.2], 1.5, 1.0);
        let pebble: Entity = scene.ball(0.75, y, 0.1);
        scene.entity(pebble).insert(Density(1.8));
        scene.settle(water, 40);
        assert_near!(scene.position(pebble).y, scene.level(water, 0.0, 1.5), 3.0 * SIZE);
    }
}

#[test]
fn a_pebble_sinks_in_honey_too_but_more_slowly() {
    let [in_water, in_honey]: [usize; 2] = [Fluid::water(), Fluid::honey()].map(|fluid| {
        let mut scene = TestScene::new();
        scene.tank(1.5);
        let pebble: Entity = scene.ball(0.75, 1.6, 0.1);
        scene.entity(pebble).insert(Density(1.5 * fluid.density));
        scene.fill(fluid, [0.0; 2], 1.5, 1.5);
        let has_sunk = |_: u32| {
            scene.pass(1.0);
            scene.position(pebble).y < 0.5
        };
        (0..40).position(has_sunk).expect("it sinks") + 1
    });
    assert!(in_honey >= 2 * in_water, "{in_honey} s and {in_water} s");
}

#[test]
fn a_sunken_pebble_rises_when_it_is_made_light_in_a_pool_that_never_sleeps() {
    let mut scene = TestScene::new();
    scene.settings().sleeping = false;
    let water: Entity = scene.basin(1.5, 1.5);
    let pebble: Entity = scene.ball(0.75, 1.6, 0.05);
    scene.entity(pebble).insert(Density(3.0));
    scene.pass(15.0);
    assert!(scene.position(pebble).y < 0.05 + 3.0 * SIZE);
    scene.entity(pebble).insert(Density(1.0));
    scene.pass(15.0);
    assert_near!(scene.position(pebble).y, scene.level(water, 0.0, 1.5), 2.0 * SIZE);
}

#[test]
fn a_body_as_dense_as_water_stays_at_its_depth() {
    let mut scene = TestScene::new();
    let water: Entity = scene.basin(1.5, 2.0);
    let ball: Entity = scene.ball(0.75, 1.0, 0.15);
    scene.entity(ball).insert(Density(2.0));
    scene.settle(water, 30);
    assert_near!(scene.position(ball).y, 1.0, 2.0 * SIZE);
}
