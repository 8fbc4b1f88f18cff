//! Small scenes to play with.

use bevy::prelude::*;
use fastrand::Rng;

use super::{Entry, Piece, Scene, Shape, grid, pyramid_of, within};

pub const SHOWCASE: [Entry; 6] = [
    ("boxes", boxes),
    ("wrecking", wrecking),
    ("dominoes", dominoes),
    ("pegs", pegs),
    ("bounce", bounce),
    ("gas", gas),
];

const WALL: f32 = 0.6;

fn slab(width: f32, height: f32, x: f32, y: f32, angle: f32) -> Piece {
    Piece { mass: None, angle, ..Piece::new(Shape::Box { size: Vec2::new(width, height) }, x, y) }
}

/// Boxes and balls of many sizes, tumbling down two ramps.
fn boxes() -> Scene {
    let mut random = Rng::with_seed(3);
    let tumbler = |at: Vec2| {
        let size = Vec2::new(0.8 + within(&mut random, 0.3), 0.8 + within(&mut random, 0.3));
        let shape = if random.f32() < 0.22 { Shape::Ball { radius: 0.5 * size.x } } else { Shape::Box { size } };
        Piece {
            angle: within(&mut random, 1.5),
            mass: Some(size.element_product()),
            friction: 0.4,
            restitution: 0.1,
            ..Piece::new(shape, 3.2 + at.x + within(&mut random, 0.1), 17.0 + at.y)
        }
    };
    let ramps =
        [slab(8.0, 0.4, 6.0, 14.0, -0.5), slab(8.0, 0.4, 20.0, 12.5, 0.5)].map(|ramp| Piece { friction: 0.1, ..ramp });
    Scene::in_tank(26.0, 20.0, WALL).with(ramps).with(grid(11, 18, 1.8).map(tumbler))
}

fn wrecking() -> Scene {
    let ball =
        Piece { mass: Some(90.0), velocity: Vec2::new(17.0, 7.0), ..Piece::new(Shape::Ball { radius: 1.6 }, 2.5, 9.0) };
    Scene::in_tank(48.0, 24.0, WALL).with(pyramid_of(18, 20.0)).with([ball])
}

/// Each domino is larger than the last.
fn dominoes() -> Scene {
    let mut x = 1.5;
    let mut height = 0.7;
    let domino = |index: u32| {
        let size = Vec2::new(0.16 * height, height);
        let lean: f32 = if index == 0 { -0.3 } else { 0.0 };
        let piece = Piece::new(Shape::Box { size }, x, 0.5 * (size.y - size.x * lean));
        x += 0.62 * height;
        height *= 1.16;
        Piece { angle: lean, mass: Some(size.element_product()), friction: 0.3, ..piece }
    };
    let mut scene = Scene::on_floor(27.0, 9.0, WALL);
    scene.pieces[0].friction = 2.0;
    scene.with((0..15).map(domino))
}

fn pegs() -> Scene {
    let mut random = Rng::with_seed(5);
    let peg = |(index, at): (usize, Vec2)| {
        let stagger = if (index / 15) % 2 == 0 { 0.4 } else { 1.2 };
        Piece { mass: None, ..Piece::new(Shape::Ball { radius: 0.2 }, at.x + stagger - 0.3, at.y + 8.5) }
    };
    let divider = |index: u32| slab(0.15, 7.0, 25.0 / 13.0 * index as f32, 3.5, 0.0);
    let bead = |at: Vec2| Piece {
        restitution: 0.3,
        friction: 0.1,
        ..Piece::new(Shape::Ball { radius: 0.17 }, 10.0 + at.x + within(&mut random, 0.07), 20.0 + at.y)
    };
    Scene::in_tank(25.0, 21.0, WALL)
        .with(grid(15, 6, 1.6).enumerate().map(peg))
        .with((1..13).map(divider))
        .with(grid(10, 70, 0.5).map(bead))
}

/// Restitution from 0 to 1, left to right.
fn bounce() -> Scene {
    let ball = |step: u32| Piece {
        restitution: step as f32 / 10.0,
        ..Piece::new(Shape::Ball { radius: 0.6 }, 2.0 + 2.0 * step as f32, 11.0)
    };
    Scene::on_floor(24.0, 13.0, WALL).with((0..=10).map(ball))
}

fn gas() -> Scene {
    let mut random = Rng::with_seed(7);
    let elastic = |shape: Shape, at: Vec2| Piece { restitution: 1.0, friction: 0.0, ..Piece::new(shape, at.x, at.y) };
    let atom = |at: Vec2| Piece {
        velocity: Vec2::new(within(&mut random, 6.0), within(&mut random, 6.0)),
        ..elastic(Shape::Ball { radius: 0.2 }, at)
    };
    let mote = Piece { mass: Some(40.0), ..elastic(Shape::Box { size: Vec2::splat(3.0) }, Vec2::new(21.0, 9.0)) };
    Scene::in_room(28.0, 18.0, WALL).with(grid(20, 30, 0.6).map(atom)).with([mote])
}
