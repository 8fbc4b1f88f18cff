//! The benchmark scenes meet their quality limits, and every other scene holds together.

use crate::{
    quality::{self, Final},
    scenes,
    support::*,
};

fn check(name: &str) {
    let data = scenes::named(name).expect("the scene exists");
    let mut scene = TestScene::new();
    scene.set_rate(quality::HERTZ);
    scene.settings().smoothing = false;
    let bodies = scene.load(&data);
    scene.run(quality::STEPS);
    let finals: Vec<Final> =
        bodies.iter().map(|&body| Final { position: scene.position(body), velocity: scene.velocity(body) }).collect();
    for figure in quality::judge(name, &data, &finals) {
        assert!(figure.passes(), "{name}: {} is {}", figure.label, figure.value);
    }
}

#[test]
fn a_pyramid_of_5050_boxes_stands() {
    check("pyramid");
}

#[test]
fn a_pile_of_10000_boxes_settles() {
    check("box_pile");
}

#[test]
fn a_pile_of_20000_balls_settles_with_little_overlap() {
    check("ball_pile");
}

#[test]
fn a_swarm_of_elastic_balls_keeps_its_energy() {
    check("swarm");
}

#[test]
fn boxes_slide_over_separate_tiles() {
    check("tiles");
}

#[test]
fn a_cloth_of_10000_points_hardly_stretches() {
    check("cloth");
}

#[test]
fn a_tower_of_twenty_boxes_stands() {
    check("tower");
}

#[test]
fn light_boxes_carry_one_a_hundred_times_heavier() {
    check("heavy");
}

#[test]
fn no_body_leaves_a_small_scene() {
    check("small");
    scenes::SHOWCASE.into_iter().for_each(|(name, _)| check(name));
}
