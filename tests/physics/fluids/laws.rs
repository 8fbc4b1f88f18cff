//! The laws, on fluids in generated scenes.

use core::f32::consts::TAU;

use fastrand::Rng;

use super::*;
use crate::laws::{advance, assert_few, between, seeds, void};

/// The corners of a room that is seen whole from its middle, with sharp ones among them.
fn room(random: &mut Rng) -> Vec<Vec2> {
    let count: u32 = random.u32(4..12);
    let corner = |index: u32| {
        Vec2::from_angle((index as f32 + 0.6 * random.f32()) * TAU / count as f32) * between(random, 1.2, 2.8)
    };
    (0..count).map(corner).collect()
}

fn is_within(corners: &[Vec2], point: Vec2) -> bool {
    let crosses = |&(a, b): &(&Vec2, &Vec2)| {
        (a.y > point.y) != (b.y > point.y) && point.x < a.x.lerp(b.x, (point.y - a.y) / (b.y - a.y))
    };
    corners.iter().zip(corners.iter().cycle().skip(1)).filter(crosses).count() % 2 == 1
}

/// A closed room of lines or of a thin polygon, with two fluids and some bodies in it.
struct Flask {
    scene: TestScene,
    rate: u32,
    corners: Vec<Vec2>,
    walls: Entity,
    fluids: [Entity; 2],
    bodies: Vec<Entity>,
}

impl Flask {
    fn new(random: &mut Rng) -> Self {
        let (mut scene, rate) = void(random);
        let units: f32 = scene.units;
        let corners: Vec<Vec2> = room(random);
        let scaled = |by: f32| corners.iter().map(|it| it * by * units).collect::<Vec<Vec2>>();
        let walls: Entity = if random.bool() {
            scene.spawn(0.0, 0.0, PolylineCollider::closed(scaled(1.0)).expect("it has corners"))
        } else {
            scene.spawn(0.0, 0.0, PolygonCollider::with_holes([scaled(1.05)], [scaled(1.0)]).expect("it has area"))
        };
        let bodies: Vec<Entity> = (0..random.u32(..4))
            .map(|index| {
                let at: Vec2 = corners[index as usize] * 0.4;
                let size: f32 = between(random, 0.08, 0.25);
                let body: Entity = if random.bool() {
                    scene.ball(at.x, at.y, size)
                } else {
                    scene.block(at.x, at.y, 1.5 * size, size)
                };
                scene.entity(body).insert(Density(10f32.powf(between(random, -1.0, 1.5))));
                body
            })
            .collect();
        let fluids: [Entity; 2] = [0.55, 0.75].map(|share| {
            let odd = Fluid {
                density: between(random, 0.5, 8.0),
                viscosity: 0.3 * random.f32(),
                surface_tension: 0.3 * random.f32(),
                ..default()
            };
            let fluid: Fluid = [Fluid::water(), Fluid::water(), Fluid::oil(), Fluid::honey(), odd][random.usize(..5)];
            scene.spawn(0.0, 0.0, (fluid, PolygonCollider::new(scaled(share)).expect("it has area")))
        });
        scene.world().sync_physics().expect("the plugin is added");
        Self { scene, rate, corners, walls, fluids, bodies }
    }

    fn count_within(&self) -> usize {
        let back: Vec2 = Vec2::from_angle(-self.scene.angle(self.walls));
        let places = self.fluids.into_iter().flat_map(|fluid| self.scene.places(fluid));
        places.filter(|&at| is_within(&self.corners, back.rotate(at - self.scene.position(self.walls)))).count()
    }

    /// Kinetic and potential, as the height that it would lift everything to.
    fn energy(&self) -> f32 {
        let scene: &TestScene = &self.scene;
        let mut parts: Vec<(f32, f32)> = Vec::new();
        for fluid in self.fluids {
            let mass: f32 = scene.get::<Fluid>(fluid).density * SIZE * SIZE;
            let height = |it: FluidParticle| {
                it.position.y / scene.units + (it.velocity / scene.units).length_squared() / (2.0 * GRAVITY)
            };
            parts.extend(scene.get::<FluidParticles>(fluid).iter().map(|it| (mass, height(it))));
        }
        for &body in &self.bodies {
            let mass: ComputedMass = scene.get(body);
            let rim: f32 = scene.spin(body).powi(2) * mass.inertia() / (mass.mass() * scene.units * scene.units);
            parts.push((
                mass.mass(),
                scene.position(body).y + (scene.velocity(body).length_squared() + rim) / (2.0 * GRAVITY),
            ));
        }
        parts.iter().map(|(mass, height)| mass * height).sum::<f32>() / parts.iter().map(|it| it.0).sum::<f32>()
    }
}

pub(super) fn check(usual: u64, what: &str, fault_of: impl Fn(&mut Rng) -> Option<String>) {
    let fault = |seed: u64| fault_of(&mut Rng::with_seed(seed)).map(|fault| format!("seed {seed}: {fault}"));
    let faults: Vec<String> = seeds(usual).filter_map(fault).collect();
    assert_few(&faults, seeds(usual).count(), 0.0, what);
}

#[test]
fn no_particle_leaves_a_room_that_is_thrown_about() {
    check(12, "rooms leaked", |random| {
        let mut flask = Flask::new(random);
        let count: usize = flask.count_within();
        flask.scene.entity(flask.walls).insert((
            RigidBody,
            Gravity::default(),
            Mass(10f32.powf(between(random, -0.5, 2.0))),
        ));
        if random.bool() {
            flask.scene.entity(flask.walls).insert(Kinematic);
        } else {
            flask.scene.wall(0.0, -9.0, 2000.0, 10.0);
        }
        (0..3 * flask.rate).find_map(|step| {
            if random.u32(..flask.rate / 5) == 0 {
                let velocity: Vec2 = Vec2::from_angle(TAU * random.f32()) * 15.0 * random.f32();
                flask.scene.set_velocity(flask.walls, velocity.x, velocity.y);
                flask.scene.get_mut::<PriorRotation>(flask.walls).set_spin(between(random, -12.0, 12.0));
            }
            advance(&mut flask.scene, flask.rate, 1);
            (flask.count_within() != count)
                .then(|| format!("{} of {count} are left in step {step}", flask.count_within()))
        })
    });
}

fn fault_in_coming_to_rest(random: &mut Rng) -> Option<String> {
    let mut flask = Flask::new(random);
    flask.scene.settings().sleeping = true;
    let mut lowest: f32 = flask.energy();
    for tenth in 0..900 {
        advance(&mut flask.scene, flask.rate, flask.rate / 10);
        let energy: f32 = flask.energy();
        if energy > lowest + 0.05 {
            return Some(format!("it gained {} m after {tenth} tenths of a second", energy - lowest));
        } else if flask.fluids.iter().all(|&fluid| flask.scene.sleeps(fluid)) {
            return None;
        }
        // What an impact stores as compression comes back, so the first seconds are held to the start alone.
        lowest = if tenth < 20 { lowest } else { lowest.min(energy) };
    }
    let speeds = flask
        .fluids
        .map(|it| flask.scene.get::<FluidParticles>(it).iter().map(|it| it.velocity.length()).fold(0.0, f32::max));
    Some(format!("it is awake after 90 s, at {} m/s", speeds[0].max(speeds[1]) / flask.scene.units))
}

#[test]
fn fluid_gains_no_energy_and_comes_to_rest() {
    check(8, "rooms gained energy or stayed awake", fault_in_coming_to_rest);
}

/// They crowd the surface and pile up on the floor, so particles are caught in many narrow gaps.
#[test]
fn a_pool_that_bodies_are_dropped_into_comes_to_rest() {
    check(12, "pools stayed awake", |random| {
        let mut scene = TestScene::new();
        let water: Entity = scene.basin(2.0, 1.4);
        let lightest: f32 = if random.bool() { 0.2 } else { 1.5 };
        for place in 0..random.u32(4..12) {
            let [x, y]: [f32; 2] = [between(random, 0.4, 1.6), 1.8 + 0.7 * place as f32];
            let width: f32 = between(random, 0.15, 0.6);
            let body: Entity = match random.u8(..3) {
                0 => scene.ball(x, y, 0.5 * width),
                _ => scene.block(x, y, width, width * between(random, 0.25, 1.0)),
            };
            let share: f32 = lightest * (7.0 / lightest).powf(random.f32());
            scene.entity(body).insert(Density(share * Fluid::water().density));
            scene.get_mut::<Transform>(body).rotate_z(random.f32());
        }
        scene.speed_if_awake_after(water, 40).map(|speed| format!("{speed} m/s"))
    });
}

#[test]
fn seeping_does_not_cram_a_small_pocket_until_it_bursts() {
    assert_eq!(fault_in_coming_to_rest(&mut Rng::with_seed(89)), None);
}

/// They stand so near the wall and each other that they shut off pockets from the rest of the water. One tank in a
/// hundred fails, and any change to the arithmetic changes which.
#[test]
fn light_bodies_rise_from_the_corner_of_a_tank() {
    let stuck_of = |seed: u64| {
        let mut random = Rng::with_seed(seed);
        let mut scene = TestScene::new();
        let depth: f32 = between(&mut random, 2.0, 2.8);
        let water: Entity = scene.basin(3.0, depth);
        let mut add_body = |place: u32| {
            let size: f32 = between(&mut random, 0.6, 0.95);
            let [x, y]: [f32; 2] = [0.15, 0.2].map(|most| 0.5 * size + between(&mut random, -most, most).max(0.0));
            let x: f32 = x.min(1.0 - 0.5 * size) + place as f32;
            let body: Entity = match random.u8(..3) {
                0 => scene.ball(x, y, 0.5 * size),
                1 => scene.block(x, y, size, size),
                _ => scene.block(x, y, size, 0.6 * size),
            };
            let share: f32 = between(&mut random, 0.15, 0.7);
            scene.entity(body).insert(Density(share * Fluid::water().density)).id()
        };
        let bodies: Vec<Entity> = (0..=seed as u32 % 3).map(&mut add_body).collect();
        let have_risen = |_: u32| {
            scene.pass(1.0);
            let level: f32 = scene.level(water, 0.0, 3.0);
            bodies.iter().all(|&body| scene.position(body).y > level - 0.6)
        };
        (!(0..30).any(have_risen)).then(|| format!("seed {seed}"))
    };
    let stuck: Vec<String> = seeds(20).filter_map(stuck_of).collect();
    assert_few(&stuck, seeds(20).count(), 0.05, "tanks kept a light body under water");
}

/// A tube that narrows to a point, or ends in a bowl of a few facets.
#[test]
fn water_comes_to_rest_in_a_wedge_or_a_faceted_bowl() {
    check(6, "tubes stayed awake", |random| {
        let mut scene = TestScene::new();
        scene.settings().sleeping = true;
        let (half, facets): (f32, u32) = (between(random, 0.3, 0.6), random.u32(5..20));
        let rim = |index: u32| Vec2::from_angle(0.5 * TAU * (1.0 + index as f32 / facets as f32)) * half;
        let foot: Vec<Vec2> = if random.bool() { vec![Vec2::ZERO] } else { (0..=facets).map(rim).collect() };
        let corners: Vec<Vec2> = [vec![Vec2::new(-half, 5.0)], foot, vec![Vec2::new(half, 5.0)]].concat();
        scene.spawn(0.0, 0.0, PolylineCollider::closed(corners.clone()).expect("it has corners"));
        let filled = PolygonCollider::new(corners.iter().map(|corner| corner * 0.85)).expect("it has area");
        let water: Entity = scene.spawn(0.0, 0.0, (Fluid::water(), filled));
        let sleeps = |_: u32| {
            scene.pass(1.0);
            scene.sleeps(water)
        };
        (!(0..40).any(sleeps)).then(|| "it is awake after 40 s".into())
    });
}
