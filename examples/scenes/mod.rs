//! Scenes as plain data, in metres. The playground, the tests and the benchmark all build from here.

pub mod benchmarks;
pub mod drums;
mod generated;
pub mod mechanisms;
mod showcase;

use bevy::prelude::*;
use bevy_verlet2d::prelude::*;

/// How many steps most scenes are run for.
pub const STEPS: u32 = 600;

/// A scene's name, and how to build it.
pub type Entry = (&'static str, fn() -> Scene);

pub use benchmarks::BENCHMARKS;
pub use showcase::SHOWCASE;

pub fn all() -> impl Iterator<Item = Entry> {
    SHOWCASE.into_iter().chain(BENCHMARKS)
}

/// A scene that has chance in it can be given another seed, as in `box_pile:3`.
pub fn named(name: &str) -> Option<Scene> {
    match name.split_once(':') {
        Some((name, seed)) => benchmarks::seeded(name, seed.parse().ok()?),
        None => all().find(|&(known, _)| known == name).map(|(_, build)| build()),
    }
}

#[derive(Clone, Debug)]
pub struct Scene {
    pub gravity: Vec2,
    pub pieces: Vec<Piece>,
    pub rods: Vec<Rod>,
    pub joints: Vec<Joint>,
    /// How many steps a benchmark runs it for.
    #[allow(dead_code, reason = "the playground runs a scene for as long as it is open")]
    pub steps: u32,
    /// Whether a benchmark lets its bodies sleep.
    #[allow(dead_code, reason = "the playground has settings of its own")]
    pub sleeps: bool,
    /// Where the bodies are meant to stay.
    pub arena: Rect,
}

#[derive(Clone, Copy, Debug)]
pub struct Rod {
    /// Indices into the pieces.
    pub ends: [usize; 2],
    pub length: f32,
}

impl Rod {
    pub fn link(&self, pieces: &[Entity], units_per_meter: f32) -> Link {
        Link::rod(pieces[self.ends[0]], pieces[self.ends[1]], self.length * units_per_meter)
    }
}

/// A hinge or a weld.
#[derive(Clone, Copy, Debug)]
pub struct Joint {
    /// Indices into the pieces.
    pub ends: [usize; 2],
    pub pivot: Vec2,
    pub is_weld: bool,
    /// How far it can turn either way.
    pub limit: Option<f32>,
    /// Of its motor, in rad/s and N·m. With no speed it is a brake.
    pub speed: f32,
    pub torque: f32,
    pub spring: Option<Spring>,
}

impl Joint {
    fn hinge(ends: [usize; 2], pivot: Vec2) -> Self {
        Self { ends, pivot, is_weld: false, limit: None, speed: 0.0, torque: 0.0, spring: None }
    }

    /// The pivot in each end's own frame.
    #[allow(dead_code, reason = "the playground does not measure gaps")]
    pub fn anchors(&self, pieces: &[Piece]) -> [Vec2; 2] {
        self.ends.map(|end| Vec2::from_angle(-pieces[end].angle).rotate(self.pivot - pieces[end].position))
    }

    pub fn spawn<'w>(&self, pieces: &[Entity], world: &'w mut World, units_per_meter: f32) -> EntityWorldMut<'w> {
        let [first, second]: [Entity; 2] = self.ends.map(|end| pieces[end]);
        let pivot: Vec2 = self.pivot * units_per_meter;
        if self.is_weld {
            return world.spawn(WeldJoint::new(first, second).at(pivot));
        }
        let mut hinge: HingeJoint = HingeJoint::new(first, second).at(pivot);
        let strength: f32 = self.torque * units_per_meter * units_per_meter;
        hinge.limits = self.limit.map(|limit| Limits { min: -limit, max: limit });
        hinge.motor = (strength > 0.0).then_some(Motor { speed: self.speed, strength });
        hinge.spring = self.spring;
        world.spawn(hinge)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// It collides with nothing.
    Point,
    Box {
        size: Vec2,
    },
    Ball {
        radius: f32,
    },
    /// Upright. `length` is that of its straight part.
    Capsule {
        radius: f32,
        length: f32,
    },
    /// A regular one, with its corners `radius` from the centre.
    Polygon {
        sides: u32,
        radius: f32,
    },
    /// Two boxes on one body, in a square `size` wide.
    Tee {
        size: f32,
    },
    /// A regular outline of boxes or, with no thickness, of lines. Their middles are `apothem` from the centre.
    Ring {
        sides: u32,
        apothem: f32,
        thickness: f32,
    },
}

/// The centre and the size of each box of a [`Shape::Tee`].
pub fn tee_parts(size: f32) -> [(Vec2, Vec2); 2] {
    [(Vec2::Y * 0.3 * size, Vec2::new(1.0, 0.4) * size), (Vec2::Y * -0.2 * size, Vec2::new(0.4, 0.6) * size)]
}

/// The two ends of each side of a [`Shape::Ring`].
pub fn ring_sides(sides: u32, apothem: f32) -> Vec<[Vec2; 2]> {
    let corners: Vec<Vec2> = corners(sides, apothem / libm::cosf(std::f32::consts::PI / sides as f32));
    // Half of a side's turn puts one level at the bottom.
    let (sin, cos) = libm::sincosf(std::f32::consts::PI / sides as f32);
    let corner = |index: usize| Vec2::new(cos, sin).rotate(corners[index % corners.len()]);
    (0..corners.len()).map(|index| [corner(index), corner(index + 1)]).collect()
}

/// Those of a [`Shape::Polygon`].
pub fn corners(sides: u32, radius: f32) -> Vec<Vec2> {
    let corner = |index: u32| Vec2::from(libm::sincosf(-std::f32::consts::TAU * index as f32 / sides as f32)) * radius;
    (0..sides).map(corner).collect()
}

#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub shape: Shape,
    pub position: Vec2,
    pub angle: f32,
    pub velocity: Vec2,
    /// In kg. A piece with none is static.
    pub mass: Option<f32>,
    pub turns: bool,
    pub collides: bool,
    pub is_sensor: bool,
    pub friction: f32,
    pub restitution: f32,
}

impl Piece {
    /// A body of 1 kg.
    pub fn new(shape: Shape, x: f32, y: f32) -> Self {
        let position = Vec2::new(x, y);
        Self {
            shape,
            position,
            angle: 0.0,
            velocity: Vec2::ZERO,
            mass: Some(1.0),
            turns: true,
            collides: true,
            is_sensor: false,
            friction: 0.6,
            restitution: 0.0,
        }
    }

    pub fn wall(left: f32, bottom: f32, right: f32, top: f32) -> Self {
        let area = Rect::new(left, bottom, right, top);
        Self { mass: None, ..Self::new(Shape::Box { size: area.size() }, area.center().x, area.center().y) }
    }

    pub fn transform(&self, units_per_meter: f32) -> Transform {
        let (sin, cos) = libm::sincosf(0.5 * self.angle);
        Transform::from_translation((self.position * units_per_meter).extend(0.0))
            .with_rotation(Quat::from_xyzw(0.0, 0.0, sin, cos))
    }

    pub fn spawn<'w>(&self, world: &'w mut World, units_per_meter: f32) -> EntityWorldMut<'w> {
        let common = (self.transform(units_per_meter), Friction(self.friction), Restitution(self.restitution));
        let mut entity = match self.shape {
            Shape::Point => world.spawn(common),
            Shape::Box { size } => {
                world.spawn((common, BoxCollider::new(size.x * units_per_meter, size.y * units_per_meter)))
            }
            Shape::Ball { radius } => world.spawn((common, CircleCollider::new(radius * units_per_meter))),
            Shape::Capsule { radius, length } => {
                world.spawn((common, CapsuleCollider::new(radius * units_per_meter, length * units_per_meter)))
            }
            Shape::Polygon { sides, radius } => {
                let polygon = PolygonCollider::new(corners(sides, radius * units_per_meter));
                world.spawn((common, polygon.expect("a regular polygon is valid")))
            }
            Shape::Tee { size } => {
                let mut tee = world.spawn(common);
                for (center, size) in tee_parts(size * units_per_meter) {
                    tee.with_child((Transform::from_translation(center.extend(0.0)), BoxCollider::new(size.x, size.y)));
                }
                tee
            }
            Shape::Ring { sides, apothem, thickness: 0.0 } => {
                let outline = ring_sides(sides, apothem * units_per_meter).into_iter().map(|[from, _]| from);
                world.spawn((common, PolylineCollider::closed(outline).expect("a ring is valid")))
            }
            Shape::Ring { sides, apothem, thickness } => {
                let mut ring = world.spawn(common);
                for [from, to] in ring_sides(sides, apothem) {
                    let center: Vec2 = from.midpoint(to);
                    let way: Vec2 = to - from;
                    let side = Self { angle: libm::atan2f(way.y, way.x), ..Self::new(self.shape, center.x, center.y) };
                    let size: Vec2 = Vec2::new(way.length(), thickness) * units_per_meter;
                    ring.with_child((side.transform(units_per_meter), BoxCollider::new(size.x, size.y)));
                }
                ring
            }
        };
        if !self.collides {
            entity.insert(CollisionLayers::new(Layers::NONE, Layers::NONE));
        }
        if self.is_sensor {
            entity.insert(Sensor);
        }
        if let Some(mass) = self.mass {
            entity.insert((PriorPosition::moving(self.velocity * units_per_meter), Gravity::default(), Mass(mass)));
            if self.turns {
                entity.insert(PriorRotation::default());
            }
        }
        entity
    }
}

impl Scene {
    pub fn in_the_air(arena: Rect) -> Self {
        let gravity = Vec2::new(0.0, -10.0);
        Self { gravity, pieces: Vec::new(), rods: Vec::new(), joints: Vec::new(), steps: STEPS, sleeps: false, arena }
    }

    /// A floor with its top at y = 0, from x = 0 to `width`.
    fn on_floor(width: f32, height: f32, thickness: f32) -> Self {
        let floor = Piece::wall(-thickness, -thickness, width + thickness, 0.0);
        Self::in_the_air(Rect::new(0.0, 0.0, width, height)).with([floor])
    }

    fn in_tank(width: f32, height: f32, thickness: f32) -> Self {
        Self::on_floor(width, height, thickness)
            .with([Piece::wall(-thickness, 0.0, 0.0, height), Piece::wall(width, 0.0, width + thickness, height)])
    }

    /// A closed tank with no gravity.
    fn in_room(width: f32, height: f32, thickness: f32) -> Self {
        let ceiling = Piece::wall(-thickness, height, width + thickness, height + thickness);
        Self { gravity: Vec2::ZERO, ..Self::in_tank(width, height, thickness).with([ceiling]) }
    }

    pub fn with(mut self, pieces: impl IntoIterator<Item = Piece>) -> Self {
        self.pieces.extend(pieces);
        self
    }

    /// Adds the contents of `other`, moved by `offset`.
    fn add(&mut self, other: &Self, offset: Vec2) {
        let first: usize = self.pieces.len();
        let renumbered = |ends: [usize; 2]| ends.map(|end| first + end);
        self.pieces.extend(other.pieces.iter().map(|piece| Piece { position: piece.position + offset, ..*piece }));
        self.rods.extend(other.rods.iter().map(|rod| Rod { ends: renumbered(rod.ends), ..*rod }));
        for joint in &other.joints {
            self.joints.push(Joint { ends: renumbered(joint.ends), pivot: joint.pivot + offset, ..*joint });
        }
    }

    /// With a copy of `other` to its right, clear of both their walls.
    pub fn beside(mut self, other: &Self) -> Self {
        let offset = Vec2::X * (self.arena.max.x - other.arena.min.x + 25.0);
        self.add(other, offset);
        self.arena = self.arena.union(Rect::from_corners(other.arena.min + offset, other.arena.max + offset));
        self
    }

    pub fn bodies(&self) -> impl Iterator<Item = &Piece> {
        self.pieces.iter().filter(|piece| piece.mass.is_some())
    }
}

const UNIT_BOX: Shape = Shape::Box { size: Vec2::ONE };
const UNIT_BALL: Shape = Shape::Ball { radius: 0.5 };

/// The centres of a grid of cells `pitch` wide, row by row from the bottom.
fn grid(columns: u32, rows: u32, pitch: f32) -> impl Iterator<Item = Vec2> {
    (0..rows).flat_map(move |row| (0..columns).map(move |column| (UVec2::new(column, row).as_vec2() + 0.5) * pitch))
}

/// Unit boxes, flush, with the bottom row starting at x = `left`.
fn pyramid_of(base: u32, left: f32) -> impl Iterator<Item = Piece> {
    (0..base).flat_map(move |row| {
        (0..base - row)
            .map(move |column| Piece::new(UNIT_BOX, left + 0.5 * (row + 1) as f32 + column as f32, row as f32 + 0.5))
    })
}

/// A number from `-limit` to `limit`.
fn within(random: &mut fastrand::Rng, limit: f32) -> f32 {
    (2.0 * random.f32() - 1.0) * limit
}
