//! Large scenes from a seed, so that speed is also measured on what nobody has tuned for.
//!
//! Each is a row of yards, and each yard is a pile, a bowl, a drum, a heap of dolls, some bridges or some stacks.

use core::f32::consts::{PI, TAU};

use bevy::prelude::*;
use fastrand::Rng;

use super::{Joint, Piece, Scene, Shape, grid, mechanisms::doll, pyramid_of, within};

const WALL: f32 = 4.0;

pub fn generated(seed: u64) -> Scene {
    let mut random = Rng::with_seed(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let bodies: usize = random.usize(3000..7000);
    let mut scene = Scene { steps: 300, sleeps: random.bool(), ..Scene::in_the_air(Rect::new(0.0, 0.0, 0.0, 0.0)) };
    let yards: [fn(&mut Rng) -> Scene; 7] = [pile, pile, bowl, drum, dolls, bridges, stacks];
    while scene.bodies().count() < bodies {
        let mut yard: Scene = yards[random.usize(..yards.len())](&mut random);
        for _ in 0..random.usize(..4) {
            let at: Vec2 = yard.arena.min + yard.arena.size() * Vec2::new(random.f32(), 0.3 * random.f32());
            let zone = Piece::new(Shape::Ball { radius: 1.0 + 4.0 * random.f32() }, at.x, at.y);
            yard.pieces.push(Piece { mass: None, is_sensor: true, ..zone });
        }
        scene = scene.beside(&yard);
    }
    scene
}

/// What a yard's loose bodies are like.
struct Debris {
    /// Indices of kinds of shape.
    kinds: Vec<u8>,
    /// The largest is this wide, and the smallest this share of that.
    size: f32,
    least_share: f32,
    friction: f32,
    restitution: f32,
}

impl Debris {
    fn new(random: &mut Rng) -> Self {
        Self {
            kinds: (0..random.usize(1..=4)).map(|_| random.u8(..5)).collect(),
            size: 0.5 + random.f32(),
            least_share: 0.4 + 0.6 * random.f32(),
            friction: 0.1 + 0.7 * random.f32(),
            restitution: if random.u8(..4) == 0 { 0.5 * random.f32() } else { 0.0 },
        }
    }

    /// The places of a block of them, from its lower left corner.
    fn places(&self, columns: u32, rows: u32) -> impl Iterator<Item = Vec2> + use<> {
        grid(columns, rows, self.pitch())
    }

    fn pitch(&self) -> f32 {
        1.15 * self.size
    }

    fn piece(&self, at: Vec2, random: &mut Rng) -> Piece {
        let size: f32 = self.size * (1.0 - (1.0 - self.least_share) * random.f32());
        let shape: Shape = match self.kinds[random.usize(..self.kinds.len())] {
            0 => Shape::Box { size: Vec2::new(0.8, 0.3 + 0.3 * random.f32()) * size },
            1 => Shape::Ball { radius: 0.5 * size },
            2 => Shape::Capsule { radius: 0.22 * size, length: 0.56 * size },
            3 => Shape::Polygon { sides: random.u32(3..=8), radius: 0.5 * size },
            _ => Shape::Tee { size: 0.7 * size },
        };
        Piece {
            mass: Some(0.5 * size * size),
            angle: within(random, PI),
            friction: self.friction,
            restitution: self.restitution,
            ..Piece::new(shape, at.x + within(random, 0.05 * self.size), at.y)
        }
    }
}

fn pile(random: &mut Rng) -> Scene {
    let debris = Debris::new(random);
    let columns: u32 = random.u32(30..80);
    let places = debris.places(columns, random.u32(10..30));
    Scene::in_tank(columns as f32 * debris.pitch(), 100.0, WALL).with(places.map(|at| debris.piece(at, random)))
}

/// A ring about the origin, and a square block of debris that fits in it.
fn ring_of_debris(ring: impl FnOnce(f32) -> Piece, random: &mut Rng) -> Scene {
    let debris = Debris::new(random);
    let side: u32 = random.u32(20..36);
    let half: f32 = 0.5 * side as f32 * debris.pitch();
    let apothem: f32 = 1.5 * half;
    let pin = Piece { mass: None, ..Piece::new(Shape::Point, 0.0, 0.0) };
    Scene::in_the_air(Rect::from_center_half_size(Vec2::ZERO, Vec2::splat(1.5 * apothem)))
        .with([pin, ring(apothem)])
        .with(debris.places(side, side).map(|at| debris.piece(at - half, random)))
}

/// A static polyline.
fn bowl(random: &mut Rng) -> Scene {
    let sides: u32 = random.u32(12..200);
    let ring =
        |apothem: f32| Piece { mass: None, ..Piece::new(Shape::Ring { sides, apothem, thickness: 0.0 }, 0.0, 0.0) };
    ring_of_debris(ring, random)
}

/// A compound body that a motor turns.
fn drum(random: &mut Rng) -> Scene {
    let sides: u32 = random.u32(4..12);
    let ring = |apothem: f32| Piece {
        mass: Some(50.0 * TAU * apothem),
        ..Piece::new(Shape::Ring { sides, apothem, thickness: 1.0 }, 0.0, 0.0)
    };
    let mut scene: Scene = ring_of_debris(ring, random);
    scene.joints.push(Joint { speed: 0.1 + 0.4 * random.f32(), torque: 1e8, ..Joint::hinge([0, 1], Vec2::ZERO) });
    scene
}

fn dolls(random: &mut Rng) -> Scene {
    let columns: u32 = random.u32(10..30);
    let mut scene: Scene = Scene::in_tank(2.0 * columns as f32, 40.0, WALL);
    for cell in grid(columns, random.u32(2..7), 1.0) {
        scene.add(&doll(cell * Vec2::new(2.0, 2.2) + Vec2::new(within(random, 0.3), -0.8)), Vec2::ZERO);
    }
    scene
}

/// Planks that hang in slack rows across a tank, with debris on each.
fn bridges(random: &mut Rng) -> Scene {
    let debris = Debris::new(random);
    let planks: usize = random.usize(15..40);
    let span: f32 = planks as f32;
    let mut scene: Scene = Scene::in_tank(span + 1.0, 200.0, WALL);
    for level in 1..=random.u32(3..10) {
        let deck = |index: usize| {
            let along: f32 = index as f32;
            Vec2::new(0.5 + along, 12.0 * level as f32 - 0.4 * along * (span - along) / span)
        };
        let first: usize = scene.pieces.len();
        let pin = |at: Vec2| Piece { mass: None, ..Piece::new(Shape::Point, at.x, at.y) };
        scene.pieces.push(pin(deck(0)));
        for index in 0..planks {
            let run: Vec2 = deck(index + 1) - deck(index);
            let center: Vec2 = deck(index) + 0.5 * run;
            let plank = Piece::new(Shape::Box { size: Vec2::new(run.length(), 0.25) }, center.x, center.y);
            scene.pieces.push(Piece { mass: Some(4.0), angle: libm::atan2f(run.y, run.x), ..plank });
        }
        scene.pieces.push(pin(deck(planks)));
        scene.joints.extend((0..=planks).map(|index| Joint::hinge([first + index, first + index + 1], deck(index))));
        let places = debris.places(((span - 2.0) / debris.pitch()) as u32, 2);
        scene.pieces.extend(places.map(|at| debris.piece(at + deck(0) + Vec2::new(1.0, 0.2), random)));
    }
    scene
}

/// They start at rest, and so are the first to sleep.
fn stacks(random: &mut Rng) -> Scene {
    let base: u32 = random.u32(5..20);
    let count: u32 = random.u32(3..10);
    let pitch: f32 = base as f32 + 2.0;
    Scene::on_floor(pitch * count as f32, 25.0, WALL)
        .with((0..count).flat_map(|index| pyramid_of(base, 1.0 + pitch * index as f32)))
}
