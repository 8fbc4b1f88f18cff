//! The scenes that are timed. docs/performance.md describes them.

use bevy::prelude::*;
use fastrand::Rng;

use super::{
    Entry, Piece, Rod, Scene, Shape, UNIT_BALL, UNIT_BOX, drums, generated::generated, grid, mechanisms, pyramid_of,
    within,
};

pub const BENCHMARKS: [Entry; 25] = [
    ("pyramid", pyramid),
    ("box_pile", || box_pile(1)),
    ("ball_pile", || ball_pile(1)),
    ("grains", || grains(1000, 1)),
    ("swarm", || swarm(1)),
    ("tiles", tiles),
    ("cloth", cloth),
    ("mixed", || mixed(1)),
    ("stacks", stacks),
    ("rope", rope),
    ("tower", || tower(1)),
    ("heavy", heavy),
    ("small", || pile(10, 5, 1.2, 1, |index| if index % 2 == 0 { UNIT_BOX } else { UNIT_BALL })),
    ("ragdolls", || mechanisms::ragdolls(1)),
    ("joint_grid", mechanisms::joint_grid),
    ("tumbler", drums::tumbler),
    ("spinner", drums::spinner),
    ("smash", drums::smash),
    ("heavy_tops", mechanisms::heavy_tops),
    ("plank_tower", mechanisms::plank_tower),
    ("anvil", mechanisms::anvil),
    ("crane", mechanisms::crane),
    ("welds", mechanisms::welds),
    ("truck", mechanisms::truck),
    ("cart", mechanisms::cart),
];

pub fn seeded(name: &str, seed: u64) -> Option<Scene> {
    Some(match name {
        "box_pile" => box_pile(seed),
        "ball_pile" => ball_pile(seed),
        "grains" => grains(1000, seed),
        "swarm" => swarm(seed),
        "mixed" => mixed(seed),
        "tower" => tower(seed),
        "ragdolls" => mechanisms::ragdolls(seed),
        "generated" => generated(seed),
        _ => return None,
    })
}

const WALL: f32 = 10.0;

fn pyramid() -> Scene {
    Scene::on_floor(140.0, 105.0, WALL).with(pyramid_of(100, 20.0))
}

fn pile(columns: u32, rows: u32, pitch: f32, seed: u64, shape: fn(usize) -> Shape) -> Scene {
    let mut random = Rng::with_seed(seed);
    let place =
        |(index, at): (usize, Vec2)| Piece::new(shape(index), at.x + within(&mut random, 0.45 * (pitch - 1.0)), at.y);
    Scene::in_tank(columns as f32 * pitch, 200.0, WALL).with(grid(columns, rows, pitch).enumerate().map(place))
}

fn box_pile(seed: u64) -> Scene {
    pile(200, 50, 1.6, seed, |_| UNIT_BOX)
}

fn ball_pile(seed: u64) -> Scene {
    pile(400, 50, 1.2, seed, |_| UNIT_BALL)
}

pub fn grains(columns: u32, seed: u64) -> Scene {
    slippery(pile(columns, 50, 1.2, seed, |_| UNIT_BALL))
}

/// Every kind of shape, from 0.4 to 2 across and of one density.
fn mixed(seed: u64) -> Scene {
    let mut random = Rng::with_seed(seed);
    let piece = |at: Vec2| {
        let size = 0.4 + 1.6 * random.f32();
        let shape = match random.u8(..4) {
            0 => Shape::Box { size: Vec2::new(0.8, 0.3 + 0.3 * random.f32()) * size },
            1 => Shape::Ball { radius: 0.5 * size },
            2 => Shape::Capsule { radius: 0.25 * size, length: 0.5 * size },
            _ => Shape::Polygon { sides: random.u32(3..=8), radius: 0.5 * size },
        };
        Piece { mass: Some(size * size), angle: within(&mut random, 3.0), ..Piece::new(shape, at.x, at.y) }
    };
    Scene::in_tank(420.0, 200.0, WALL).with(grid(200, 40, 2.1).map(piece))
}

fn stacks() -> Scene {
    Scene::on_floor(2400.0, 12.0, WALL).with((0..200).flat_map(|index| pyramid_of(10, 1.0 + 12.0 * index as f32)))
}

/// No turning and no friction.
fn slippery(mut scene: Scene) -> Scene {
    for piece in &mut scene.pieces {
        piece.turns = false;
        piece.friction = 0.0;
    }
    scene
}

fn swarm(seed: u64) -> Scene {
    let mut random = Rng::with_seed(seed);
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
    let empty = Scene::in_the_air(Rect::new(0.0, 0.0, 1000.0, 10.0));
    slippery(empty.with(grid(1000, 100, 1.0).map(tile)).with((0..500).map(slider)))
}

const ROD: f32 = 0.25;

fn point(at: Vec2, mass: Option<f32>) -> Piece {
    Piece { mass, turns: false, ..Piece::new(Shape::Point, at.x, at.y) }
}

fn hanging(pieces: impl Iterator<Item = Piece>, rods: impl Iterator<Item = [usize; 2]>, arena: Rect) -> Scene {
    let rods = rods.map(|ends| Rod { ends, length: ROD }).collect();
    Scene { rods, ..Scene::in_the_air(arena).with(pieces) }
}

fn cloth() -> Scene {
    let pin = |(index, at): (usize, Vec2)| point(at, (index < 9900 || index % 100 % 11 != 0).then_some(1.0));
    let rows = (0..10_000).filter(|index| index % 100 < 99).map(|index| [index, index + 1]);
    let columns = (0..9900).map(|index| [index, index + 100]);
    hanging(grid(100, 100, ROD).enumerate().map(pin), rows.chain(columns), Rect::new(-5.0, -5.0, 30.0, 26.0))
}

fn rope() -> Scene {
    let mass = |index: u32| (index > 0).then_some(if index == 50 { 100.0 } else { 1.0 });
    let points = (0..=50).map(|index| point(Vec2::X * ROD * index as f32, mass(index)));
    hanging(points, (0..50).map(|index| [index, index + 1]), Rect::new(-13.0, -13.0, 13.0, 1.0))
}

fn tower(seed: u64) -> Scene {
    let mut random = Rng::with_seed(seed);
    Scene::on_floor(20.0, 22.0, WALL)
        .with((0..20).map(|row| Piece::new(UNIT_BOX, 10.0 + within(&mut random, 0.01), row as f32 + 0.5)))
}

fn heavy() -> Scene {
    let stacked = |(mass, y): (f32, f32)| Piece { mass: Some(mass), ..Piece::new(UNIT_BOX, 4.0, y) };
    Scene::on_floor(8.0, 5.0, WALL).with([(1.0, 0.5), (1.0, 1.5), (100.0, 2.5)].map(stacked))
}
