//! The scenes that are timed. docs/performance.md describes them.

use bevy::prelude::*;
use fastrand::Rng;

use super::{Entry, Piece, Scene, Shape, UNIT_BALL, UNIT_BOX, grid, pyramid_of, within};

pub const BENCHMARKS: [Entry; 9] = [
    ("pyramid", pyramid),
    ("box_pile", || pile(200, 50, 1.6, |_| UNIT_BOX)),
    ("ball_pile", || pile(400, 50, 1.2, |_| UNIT_BALL)),
    ("grains", || slippery(pile(1000, 50, 1.2, |_| UNIT_BALL))),
    ("swarm", swarm),
    ("tiles", tiles),
    ("tower", tower),
    ("heavy", heavy),
    ("small", || pile(10, 5, 1.2, |index| if index % 2 == 0 { UNIT_BOX } else { UNIT_BALL })),
];

const WALL: f32 = 10.0;

fn pyramid() -> Scene {
    Scene::on_floor(140.0, 105.0, WALL).with(pyramid_of(100, 20.0))
}

fn pile(columns: u32, rows: u32, pitch: f32, shape: fn(usize) -> Shape) -> Scene {
    let mut random = Rng::with_seed(1);
    let place =
        |(index, at): (usize, Vec2)| Piece::new(shape(index), at.x + within(&mut random, 0.45 * (pitch - 1.0)), at.y);
    Scene::in_tank(columns as f32 * pitch, 200.0, WALL).with(grid(columns, rows, pitch).enumerate().map(place))
}

/// No turning and no friction.
fn slippery(mut scene: Scene) -> Scene {
    for piece in &mut scene.pieces {
        (piece.turns, piece.friction) = (false, 0.0);
    }
    scene
}

fn swarm() -> Scene {
    let mut random = Rng::with_seed(1);
    let ball = |at: Vec2| Piece {
        velocity: Vec2::new(within(&mut random, 10.0), within(&mut random, 10.0)),
        restitution: 1.0,
        ..Piece::new(UNIT_BALL, at.x, at.y)
    };
    slippery(Scene::in_room(400.0, 200.0, WALL).with(grid(200, 100, 2.0).map(ball)))
}

fn tiles() -> Scene {
    let tile = |at: Vec2| Piece { mass: None, ..Piece::new(UNIT_BOX, at.x, -at.y) };
    let slider =
        |index: u32| Piece { velocity: Vec2::new(5.0, 0.0), ..Piece::new(UNIT_BOX, 100.0 + 1.5 * index as f32, 0.5) };
    let empty = Scene { pieces: Vec::new(), ..Scene::on_floor(1000.0, 10.0, WALL) };
    slippery(empty.with(grid(1000, 100, 1.0).map(tile)).with((0..500).map(slider)))
}

fn tower() -> Scene {
    let mut random = Rng::with_seed(1);
    Scene::on_floor(20.0, 22.0, WALL)
        .with((0..20).map(|row| Piece::new(UNIT_BOX, 10.0 + within(&mut random, 0.01), row as f32 + 0.5)))
}

fn heavy() -> Scene {
    let stacked = |(mass, y): (f32, f32)| Piece { mass: Some(mass), ..Piece::new(UNIT_BOX, 4.0, y) };
    Scene::on_floor(8.0, 5.0, WALL).with([(1.0, 0.5), (1.0, 1.5), (100.0, 2.5)].map(stacked))
}
