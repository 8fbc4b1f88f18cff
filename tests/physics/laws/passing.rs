//! Nothing passes through, and an impact adds no energy.

use core::f32::consts::TAU;

use fastrand::Rng;

use super::{advance, assert_few, between, seeds, void};
use crate::{figures::Figure, links::energy, support::*};

const SECONDS: f32 = 1.0;

/// What moves a wall.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Drive {
    Static,
    Free,
    /// By its velocity, and by edits to its `Transform`.
    Kinematic,
    Edited,
    Motor,
}

struct Trial {
    scene: TestScene,
    rate: u32,
    random: Rng,
    /// The ones whose energy counts, unless something drives them.
    bodies: Vec<Entity>,
    is_driven: bool,
    summary: String,
}

impl Trial {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    /// As likely to be near the one end as the other, by ratio.
    fn spread(&mut self, low: f32, high: f32) -> f32 {
        between(&mut self.random, low.ln(), high.ln()).exp()
    }

    fn material(&mut self) -> (Restitution, Friction) {
        (Restitution(self.pick(&[0.0, 0.0, 0.5, 1.0])), Friction(self.pick(&[0.0, 0.3, 0.8])))
    }

    /// Round, thin or compound. It reaches at most 1.5 times `size` from its origin.
    fn projectile(&mut self, at: Vec2, size: f32, velocity: Vec2) -> Entity {
        let units = self.scene.units;
        let spin = self.pick(&[0.0, 50.0]) * between(&mut self.random, -1.0, 1.0);
        let motion = (PriorPosition::moving(velocity * units), PriorRotation::spinning(spin), Gravity::default());
        let parts = (motion, self.material(), Mass(self.spread(0.1, 10.0)));
        let figures = [Figure::Ball, Figure::Ball, Figure::Box, Figure::Capsule, Figure::Wedge, Figure::Compound];
        let body: Entity = match figures.get(self.random.usize(..=figures.len())) {
            Some(&figure) => self.scene.figure(figure, at, size, parts),
            None => self.scene.spawn(at.x, at.y, (parts, BoxCollider::new(2.8 * size * units, 0.4 * size * units))),
        };
        self.bodies.push(body);
        body
    }

    /// Makes `wall` turn about its origin.
    fn drive(&mut self, wall: Entity, drive: Drive, spin: f32) {
        let mass = Mass(self.spread(1.0, 100.0));
        self.is_driven = !matches!(drive, Drive::Static | Drive::Free);
        match drive {
            Drive::Static => {}
            Drive::Free => {
                self.scene.entity(wall).insert((RigidBody, PriorRotation::spinning(spin), mass, Gravity::default()));
                self.bodies.push(wall);
            }
            Drive::Kinematic => _ = self.scene.entity(wall).insert((Kinematic, PriorRotation::spinning(spin))),
            Drive::Edited => _ = self.scene.entity(wall).insert((Kinematic, RigidBody)),
            Drive::Motor => {
                let at = self.scene.position(wall);
                let strength = 1e6 * self.scene.units * self.scene.units;
                let post: Entity = self.scene.spawn(at.x, at.y, ());
                self.scene.entity(wall).insert((RigidBody, mass));
                self.scene.link(HingeJoint::new(post, wall).with_motor(spin, strength));
            }
        }
    }

    fn seen_from(&self, wall: Entity, body: Entity) -> Vec2 {
        Vec2::from_angle(-self.scene.angle(wall)).rotate(self.scene.position(body) - self.scene.position(wall))
    }

    /// `each_step` makes the edits for a step, and says what is on the wrong side.
    fn run(&mut self, mut each_step: impl FnMut(&mut Self) -> Option<String>) -> Record {
        self.scene.world().sync_physics().expect("the plugin is added");
        let weight: f32 = self.bodies.iter().map(|&body| self.scene.get::<ComputedMass>(body).mass() * GRAVITY).sum();
        let start: f32 = energy(&self.scene, &self.bodies) / weight;
        let mut record = Record { start, ..default() };
        let mut least = start;
        for step in 0..(SECONDS * self.rate as f32) as u32 {
            advance(&mut self.scene, self.rate, 1);
            record.passed = each_step(self).map(|what| format!("{what}, at step {step}"));
            if record.passed.is_some() {
                break;
            } else if !self.is_driven {
                let height: f32 = energy(&self.scene, &self.bodies) / weight;
                least = least.min(height);
                record.gained = record.gained.max(height - start);
                record.regained = record.regained.max(height - least);
            }
        }
        record
    }

    fn turn(&mut self, wall: Entity, spin: f32) {
        self.scene.get_mut::<Transform>(wall).rotate_z(spin / self.rate as f32);
    }

    /// Bodies in a closed drum with thin walls.
    fn drum(&mut self) -> Record {
        let units: f32 = self.scene.units;
        let radius: f32 = between(&mut self.random, 1.5, 4.0);
        let sides: u32 = self.pick(&[4, 7, 16, 48]);
        let corners: Vec<Vec2> =
            (0..sides).map(|it| Vec2::from_angle(TAU * it as f32 / sides as f32) * radius).collect();
        let drum = self.scene.spawn(0.0, 0.0, ());
        let is_a_line = self.random.bool();
        if is_a_line {
            let outline = PolylineCollider::closed(corners.iter().map(|&corner| corner * units));
            self.scene.entity(drum).insert(outline.expect("it is a polygon"));
        }
        let edges: Vec<[Vec2; 2]> =
            (0..corners.len()).map(|it| [corners[it], corners[(it + 1) % corners.len()]]).collect();
        for &[from, to] in edges.iter().filter(|_| !is_a_line) {
            let pose = Transform::from_translation((from.midpoint(to) * units).extend(0.0))
                .with_rotation(Quat::from_rotation_z((to - from).to_angle()));
            self.scene.entity(drum).with_child((pose, BoxCollider::new(from.distance(to) * units, 0.06 * units)));
        }
        let drive: Drive = self.pick(&[Drive::Static, Drive::Free, Drive::Kinematic, Drive::Edited, Drive::Motor]);
        let spin: f32 = self.spread(2.0, 40.0);
        let speed: f32 = self.spread(2.0, 200.0);
        self.drive(drum, drive, spin);
        let count: usize = self.random.usize(1..=16);
        let riders: Vec<Entity> = (0..count)
            .map(|index| {
                let place: Vec2 = (Vec2::new((index % 4) as f32, (index / 4) as f32) - 1.5) * (0.22 * radius);
                let velocity: Vec2 = Vec2::from_angle(TAU * self.random.f32()) * speed;
                let size: f32 = self.spread(0.03, 0.07 * radius);
                self.projectile(place, size, velocity)
            })
            .collect();
        self.summary +=
            &format!(", {count} at {speed:.0} m/s in a {drive:?} drum at {spin:.0} rad/s, line {is_a_line}");
        self.run(|trial| {
            let escaped: Option<usize> =
                riders.iter().position(|&body| is_outside(&edges, trial.seen_from(drum, body)));
            if drive == Drive::Edited {
                trial.turn(drum, spin);
            }
            escaped.map(|index| format!("body {index} left"))
        })
    }

    /// Thin planks that can't turn, in a row with bodies between them, and something that strikes the first.
    fn row(&mut self) -> Record {
        let units: f32 = self.scene.units;
        let speed: f32 = self.spread(5.0, 200.0);
        let mut x: f32 = -1.0 - speed / 30.0 * self.random.f32();
        let mut row: Vec<Entity> = Vec::new();
        let kind: u32 = self.random.u32(..4);
        let hammer: Entity =
            self.scene.spawn(x, 0.0, (PriorPosition::default(), BoxCollider::new(0.3 * units, 900.0 * units)));
        match kind {
            0 => _ = self.scene.entity(hammer).insert((Kinematic, PriorPosition::moving(Vec2::X * speed * units))),
            1 => _ = self.scene.entity(hammer).insert((Driven, Mass(20.0))),
            _ => {
                let mass = Mass(self.spread(1.0, 1000.0));
                self.scene.entity(hammer).insert((
                    PriorPosition::moving(Vec2::X * speed * units),
                    mass,
                    Gravity::default(),
                ));
                self.bodies.push(hammer);
            }
        }
        self.is_driven = kind < 2;
        x = 0.0;
        row.push(hammer);
        for _ in 0..self.random.u32(2..8) {
            let thickness: f32 = self.spread(0.02, 0.2);
            let gap: f32 = self.spread(0.01, 1.0);
            if self.random.bool() {
                let size: f32 = self.spread(0.03, 0.3);
                row.push(self.projectile(Vec2::new(x + 1.5 * size, 0.0), size, Vec2::ZERO));
                x += 3.0 * size + gap;
            }
            let parts = (PriorPosition::default(), Gravity::default(), self.material(), Mass(self.spread(0.1, 10.0)));
            let shape = BoxCollider::new(thickness * units, 400.0 * units);
            row.push(self.scene.spawn(x + 0.5 * thickness, 0.0, (parts, shape)));
            self.bodies.extend(row.last());
            x += thickness + gap;
        }
        // A kinematic hammer would have to pass through what it has crushed.
        if kind > 0 && self.random.bool() {
            row.push(self.scene.wall(x + 0.5, 0.0, 0.02, 900.0));
        }
        self.summary += &format!(", a row of {} with hammer {kind} at {speed:.0} m/s", row.len());
        self.run(|trial| {
            let is_beside = |body: Entity| trial.scene.position(body).y.abs() < 150.0;
            let is_swapped = |pair: &[Entity]| trial.scene.position(pair[0]).x > trial.scene.position(pair[1]).x;
            let swapped: Option<usize> =
                row.windows(2).position(|pair| pair.iter().all(|&it| is_beside(it)) && is_swapped(pair));
            if kind == 1 {
                trial.scene.nudge(hammer, speed.min(30.0) / trial.rate as f32, 0.0);
            }
            swapped.map(|index| format!("body {index} passed the next"))
        })
    }

    /// A thin blade that turns about its middle, and bodies that lie by it or fly at it.
    fn blade(&mut self) -> Record {
        let units: f32 = self.scene.units;
        let half_length: f32 = between(&mut self.random, 1.0, 3.0);
        let thickness: f32 = self.spread(0.02, 0.2);
        let blade: Entity = self.scene.spawn(0.0, 0.0, ());
        if self.random.bool() {
            self.scene.entity(blade).insert(BoxCollider::new(2.0 * half_length * units, thickness * units));
        } else {
            let lying = Transform::from_rotation(Quat::from_rotation_z(0.25 * TAU));
            self.scene
                .entity(blade)
                .with_child((lying, CapsuleCollider::new(0.5 * thickness * units, 2.0 * half_length * units)));
        }
        let drive: Drive = self.pick(&[Drive::Free, Drive::Kinematic, Drive::Edited, Drive::Motor]);
        let spin: f32 = self.spread(5.0, 50.0).min(1.5 * self.rate as f32);
        let speed: f32 = self.spread(0.1, 200.0);
        self.drive(blade, drive, spin);
        let riders: Vec<Entity> = [-0.7, -0.3, 0.3, 0.7]
            .map(|share| {
                let size: f32 = self.spread(0.03, 0.1);
                let side: f32 = self.pick(&[-1.0, 1.0]);
                let height: f32 = 0.5 * thickness + 1.5 * size + self.random.f32() * (0.4 + speed / 30.0);
                self.projectile(Vec2::new(share * half_length, side * height), size, Vec2::Y * (-side * speed))
            })
            .into();
        self.summary += &format!(", bodies at {speed:.0} m/s and a {drive:?} blade at {spin:.0} rad/s");
        let poses = |trial: &Self| riders.iter().map(|&body| trial.seen_from(blade, body)).collect::<Vec<Vec2>>();
        let mut before: Vec<Vec2> = poses(self);
        self.run(|trial| {
            let after: Vec<Vec2> = poses(trial);
            // A body that stays this near the axle can't have gone round a tip.
            let is_near = |at: &Vec2| at.length() < 0.85 * half_length;
            let crossed =
                before.iter().zip(&after).position(|(from, to)| is_near(from) && is_near(to) && from.y * to.y < 0.0);
            before = after;
            if drive == Drive::Edited {
                trial.turn(blade, spin);
            }
            crossed.map(|index| format!("body {index} crossed"))
        })
    }
}

/// Of a convex outline that runs anticlockwise.
fn is_outside(edges: &[[Vec2; 2]], point: Vec2) -> bool {
    edges.iter().any(|&[from, to]| (to - from).perp_dot(point - from) < 0.0)
}

/// Energies are given as the heights that they would lift the bodies by.
#[derive(Default)]
struct Record {
    passed: Option<String>,
    start: f32,
    /// The most that there was over that, and over the least that there had been.
    gained: f32,
    regained: f32,
}

#[test]
fn nothing_ends_on_the_wrong_side_and_no_impact_adds_energy() {
    let (mut passed, mut gained, mut regained): (Vec<String>, Vec<String>, Vec<String>) = default();
    for seed in seeds(900) {
        let mut random = Rng::with_seed(seed);
        let (mut scene, rate) = void(&mut random);
        scene.settings().sleeping = true;
        let summary: String = format!("seed {seed} at {rate} Hz");
        let mut trial = Trial { scene, rate, random, bodies: Vec::new(), is_driven: false, summary };
        let record: Record = [Trial::drum, Trial::row, Trial::blade][seed as usize % 3](&mut trial);
        let describe = |height: f32| format!("{}: {height} m, of {} m", trial.summary, record.start);
        // At 200 m/s the law's 5 cm are a 40,000th of the energy. docs/limits.md has the figures.
        let most: f32 = 0.05 + 1e-3 * record.start.abs();
        gained.extend((record.gained > most).then(|| describe(record.gained)));
        regained.extend((record.regained > most).then(|| describe(record.regained)));
        passed.extend(record.passed.map(|what| format!("{}: {what}", trial.summary)));
    }
    let tried: usize = seeds(900).count();
    assert_few(&passed, tried, 0.0, "had something pass through");
    assert_few(&gained, tried, 0.0, "gained energy");
    assert_few(&regained, tried, 0.01, "got back energy that they had lost");
}
