//! The scenes with joints or heavy loads that are timed. docs/performance.md describes them.

use core::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_verlet2d::prelude::*;

use super::{Joint, Piece, Scene, Shape, UNIT_BOX, grid, pyramid_of, within};

const WALL: f32 = 10.0;

fn plank(size: Vec2, center: Vec2, mass: f32) -> Piece {
    Piece { mass: Some(mass), ..Piece::new(Shape::Box { size }, center.x, center.y) }
}

/// It holds joints, and meets nothing.
fn pin(at: Vec2) -> Piece {
    Piece { mass: None, ..Piece::new(Shape::Point, at.x, at.y) }
}

/// The top boxes are last.
pub fn heavy_tops() -> Scene {
    let pyramid = |index: u32| {
        let doubled = |it: Piece| plank(Vec2::splat(2.0), it.position * 2.0, 4.0);
        pyramid_of(10, 1.0 + 12.0 * index as f32).map(doubled)
    };
    let top = |index: u32| {
        let place: Vec2 = pyramid(index).last().map_or(Vec2::ZERO, |it| it.position);
        plank(Vec2::splat(2.0), place + Vec2::Y * 2.0, 400.0 * (index + 1) as f32)
    };
    Scene::on_floor(72.0, 24.0, WALL).with((0..3).flat_map(|index| pyramid(index).take(54))).with((0..3).map(top))
}

pub fn plank_tower() -> Scene {
    let floor = |level: u32| {
        let part =
            |size: Vec2, x: f32, y: f32| plank(size, Vec2::new(4.0 + x, 1.1 * level as f32 + y), size.x * size.y);
        let post = Vec2::new(0.1, 1.0);
        [part(post, -0.45, 0.5), part(post, 0.45, 0.5), part(Vec2::new(1.1, 0.1), 0.0, 1.05)]
    };
    Scene { steps: 1800, ..Scene::on_floor(8.0, 12.0, WALL).with((0..10).flat_map(floor)) }
}

pub fn anvil() -> Scene {
    let stacked = |level: u32| Piece {
        mass: Some(if level == 3 { 1000.0 } else { 1.0 }),
        ..Piece::new(UNIT_BOX, 4.0 + 0.01 * (level % 2) as f32, 0.5 + level as f32)
    };
    Scene::on_floor(8.0, 5.0, WALL).with((0..4).map(stacked))
}

pub fn crane() -> Scene {
    let link = |index: usize| plank(Vec2::new(0.5, 0.1), Vec2::X * (0.25 + 0.5 * index as f32), 1.0);
    let pieces = (0..20).map(link).chain([plank(Vec2::ONE, Vec2::X * 10.5, 1000.0)]);
    let mut scene: Scene = Scene::in_the_air(Rect::new(-12.0, -12.0, 12.0, 1.0)).with([pin(Vec2::ZERO)]);
    scene.pieces.extend(pieces.map(|piece| Piece { collides: false, ..piece }));
    scene.joints.extend((0..21).map(|index| Joint::hinge([index, index + 1], Vec2::X * 0.5 * index as f32)));
    scene
}

pub fn welds() -> Scene {
    let beam = |index: usize| plank(Vec2::new(1.0, 0.25), Vec2::X * (0.5 + index as f32), 0.25);
    let mut scene: Scene =
        Scene::in_the_air(Rect::new(-1.0, -12.0, 13.0, 1.0)).with([pin(Vec2::ZERO)]).with((0..12).map(beam));
    let weld = |index: usize| Joint { is_weld: true, ..Joint::hinge([index, index + 1], Vec2::X * index as f32) };
    scene.joints.extend((0..12).map(weld));
    scene
}

pub fn truck() -> Scene {
    let deck = |index: usize| Vec2::new(index as f32, 0.01 * (index as f32 - 10.0) * (index as f32 - 10.0) - 1.0);
    let board = |index: usize| {
        let run: Vec2 = deck(index + 1) - deck(index);
        let piece: Piece = plank(Vec2::new(run.length(), 0.2), deck(index) + 0.5 * run, 10.0);
        Piece { angle: libm::atan2f(run.y, run.x), ..piece }
    };
    let mut scene: Scene =
        Scene::in_the_air(Rect::new(0.0, -4.0, 20.0, 2.0)).with([pin(deck(0))]).with((0..20).map(board));
    scene.pieces.extend([pin(deck(20)), plank(Vec2::new(3.0, 1.0), Vec2::new(10.0, -0.37), 2000.0)]);
    scene.joints.extend((0..=20).map(|index| Joint::hinge([index, index + 1], deck(index))));
    scene
}

pub fn cart() -> Scene {
    let axles: [Vec2; 2] = [Vec2::new(3.1, 1.85), Vec2::new(4.9, 1.85)];
    let wheel = |at: Vec2| Piece { mass: Some(1.571), ..Piece::new(Shape::Ball { radius: 0.1 }, at.x, at.y) };
    let chassis: Piece = plank(Vec2::new(2.0, 0.5), Vec2::new(4.0, 2.1), 1000.0);
    let mut scene: Scene = Scene::on_floor(8.0, 4.0, WALL).with([chassis]).with(axles.map(wheel));
    scene.joints.extend([0, 1].map(|side| Joint::hinge([1, 2 + side], axles[side])));
    Scene { gravity: Vec2::NEG_Y * 22.0, ..scene }
}

/// A figure 1.7 m tall that stands on `feet`, with its arms out.
pub fn doll(feet: Vec2) -> Scene {
    let mut scene: Scene = Scene::in_the_air(Rect::EMPTY);
    let mut limb = |from: Vec2, to: Vec2, radius: f32, hinge: Option<(usize, f32)>| {
        let center = feet + from.midpoint(to);
        let length = from.distance(to);
        let angle: f32 = libm::atan2f(to.y - from.y, to.x - from.x) - FRAC_PI_2;
        let mass = Some(radius * (core::f32::consts::PI * radius + 2.0 * length));
        let index: usize = scene.pieces.len();
        let shape = Shape::Capsule { radius, length };
        scene.pieces.push(Piece { angle, mass, friction: 0.2, ..Piece::new(shape, center.x, center.y) });
        scene.joints.extend(hinge.map(|(parent, limit)| Joint {
            limit: Some(limit),
            torque: 0.05,
            spring: Some(Spring::new(5.0, 0.5)),
            ..Joint::hinge([parent, index], feet + from)
        }));
        index
    };
    let torso: usize = limb(Vec2::Y * 0.98, Vec2::Y * 1.3, 0.13, None);
    limb(Vec2::Y * 1.52, Vec2::Y * 1.6, 0.1, Some((torso, 0.6)));
    for side in [-1.0, 1.0] {
        let at = |x: f32, y: f32| Vec2::new(side * x, y);
        let thigh: usize = limb(at(0.09, 0.88), at(0.11, 0.48), 0.06, Some((torso, 0.9)));
        limb(at(0.11, 0.48), at(0.13, 0.045), 0.045, Some((thigh, 1.2)));
        let arm: usize = limb(at(0.15, 1.35), at(0.33, 1.13), 0.04, Some((torso, 1.3)));
        limb(at(0.33, 1.13), at(0.45, 0.88), 0.035, Some((arm, 1.2)));
    }
    scene
}

/// Seed 1 has them exactly over each other, and any other up to 1 cm aside.
pub fn ragdolls(seed: u64) -> Scene {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut scene = Scene { steps: 500, ..Scene::on_floor(300.0, 30.0, WALL) };
    for cell in grid(100, 8, 1.0) {
        let aside: f32 = if seed == 1 { 0.0 } else { within(&mut random, 0.01) };
        scene.add(&doll(cell * Vec2::new(2.0, 2.2) + Vec2::new(50.0 + aside, -0.8)), Vec2::ZERO);
    }
    scene
}

pub fn joint_grid() -> Scene {
    let ball = |(index, at): (usize, Vec2)| Piece {
        mass: (!(9947..9954).contains(&index)).then_some(0.503),
        collides: false,
        ..Piece::new(Shape::Ball { radius: 0.4 }, at.x, at.y)
    };
    let mut scene: Scene =
        Scene::in_the_air(Rect::new(-50.0, -100.0, 150.0, 101.0)).with(grid(100, 100, 1.0).enumerate().map(ball));
    for index in 0..10_000 {
        let neighbors = [(index % 100 < 99).then_some(index + 1), (index < 9900).then_some(index + 100)];
        for other in neighbors.into_iter().flatten() {
            let [first, second]: [Piece; 2] = [scene.pieces[index], scene.pieces[other]];
            if first.mass.or(second.mass).is_some() {
                scene.joints.push(Joint::hinge([index, other], first.position.midpoint(second.position)));
            }
        }
    }
    Scene { steps: 500, ..scene }
}
