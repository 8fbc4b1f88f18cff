//! Loose bodies of any shapes, on any ground, gain no energy and come to sleep.

use core::f32::consts::{PI, TAU};

use fastrand::Rng;

use super::{advance, assert_few, between, seeds, void};
use crate::{scenes::corners, support::*};

/// The last shape is a hoop of lines. A deep heap of those may stay awake, as docs/limits.md says.
const HOOP: u8 = 10;

/// A floor about the origin, between two walls.
fn add_ground(scene: &mut TestScene, width: f32, random: &mut Rng) {
    let (units, half): (f32, f32) = (scene.units, 0.5 * width);
    for side in [-1.0, 1.0] {
        scene.wall(side * (half + 1.0), 0.0, 2.0, 400.0);
    }
    let line =
        |points: Vec<Vec2>| PolylineCollider::open(points.into_iter().map(|it| it * units)).expect("it is valid");
    match random.u8(..4) {
        0 => scene.wall(0.0, -1.0, 2.0 * width, 2.0),
        1 => scene.spawn(0.0, 0.0, line(vec![Vec2::NEG_X * half, Vec2::NEG_Y * half, Vec2::X * half])),
        2 => {
            let bowl = (0..=24u8).map(|index| Vec2::from_angle(PI + PI * f32::from(index) / 24.0) * half);
            scene.spawn(0.0, 0.0, line(bowl.collect()))
        }
        _ => scene.spawn(0.0, -width, CircleCollider::new(width * units)),
    };
}

/// It fits in a circle that is `size` across.
fn add_body(scene: &mut TestScene, shape: u8, (at, size): (Vec2, f32), random: &mut Rng) -> Entity {
    let body: Entity = scene.spawn(at.x, at.y, (RigidBody, Gravity::default(), Mass(size * size)));
    scene.get_mut::<Transform>(body).rotation = Quat::from_rotation_z(between(random, 0.0, TAU));
    let size: f32 = size * scene.units;
    let polygon = |points: Vec<Vec2>| PolygonCollider::new(points).expect("it is valid");
    let hook = [(-3.0, -3.0), (3.0, -3.0), (3.0, -1.0), (-1.0, -1.0), (-1.0, 3.0), (-3.0, 3.0)];
    let mut entity: EntityWorldMut = scene.entity(body);
    match shape {
        0 => entity.insert(BoxCollider::new(0.8 * size, between(random, 0.3, 0.6) * size)),
        1 => entity.insert(CircleCollider::new(0.5 * size)),
        2 => entity.insert(CapsuleCollider::new(0.25 * size, 0.5 * size)),
        3 => entity.insert(polygon(corners(random.u32(3..=8), 0.5 * size))),
        4 => entity.insert(RoundedBoxCollider::new(0.8 * size, 0.5 * size, 0.15 * size)),
        5 => entity.insert(polygon(hook.map(|it| Vec2::from(it) * 0.115 * size).into())),
        6 => entity.insert(CapsuleCollider::new(0.1 * size, 0.8 * size)),
        7 => entity.insert((CircleCollider::new(0.5 * size), CenterOfMass(Vec2::X * 0.25 * size))),
        8 => entity.insert(polygon(corners(48, 0.5 * size).into_iter().filter(|it| it.y < 0.1 * size).collect())),
        HOOP => entity.insert(PolylineCollider::closed(corners(16, 0.5 * size)).expect("it is valid")),
        _ => entity.with_children(|parts| {
            for side in [-1.0, 1.0] {
                parts.spawn((CircleCollider::new(0.28 * size), Transform::from_xyz(side * 0.22 * size, 0.0, 0.0)));
            }
        }),
    };
    body
}

/// The speed of the fastest rim, if the heap is awake after `seconds`.
fn unrest(seed: u64, seconds: u32) -> Option<f32> {
    let mut random = Rng::with_seed(seed);
    let (mut scene, rate) = void(&mut random);
    scene.settings().sleeping = true;
    let (largest, least_share): (f32, f32) = (between(&mut random, 0.4, 1.2), between(&mut random, 0.3, 0.9));
    // A busy scene keeps the contacts of rubble for longer.
    let (columns, rows): (u32, u32) = if seed % 20 == 19 { (42, 25) } else { (random.u32(4..12), random.u32(8..36)) };
    let pitch: f32 = 1.1 * largest;
    let material = (Friction(between(&mut random, 0.2, 0.9)), Restitution([0.0, 0.0, 0.3][random.usize(..3)]));
    let shapes: Vec<u8> = (0..random.usize(2..5)).map(|_| random.u8(..HOOP)).collect();
    add_ground(&mut scene, columns as f32 * pitch, &mut random);
    let mut bodies: Vec<(Entity, f32)> = Vec::new();
    for index in 0..columns * rows {
        let column: f32 = (index % columns) as f32 - 0.5 * columns as f32 + between(&mut random, 0.46, 0.54);
        let at: Vec2 = Vec2::new(column, (index / columns) as f32 + 0.5) * pitch;
        let size: f32 = largest * between(&mut random, least_share, 1.0);
        let body: Entity = add_body(&mut scene, shapes[random.usize(..shapes.len())], (at, size), &mut random);
        scene.entity(body).insert(material);
        bodies.push((body, size));
    }
    let sleeps: bool = (0..seconds).any(|_| {
        advance(&mut scene, rate, rate);
        scene.stats().sleeping == scene.stats().bodies
    });
    let rim_speed = |&(body, size): &(Entity, f32)| scene.velocity(body).length() + 0.5 * size * scene.spin(body).abs();
    (!sleeps).then(|| bodies.iter().map(rim_speed).fold(0.0, f32::max))
}

#[test]
fn heaps_of_any_shapes_fall_asleep() {
    let fault = |seed: u64| unrest(seed, 60).map(|speed| format!("seed {seed}: {speed} m/s"));
    let awake: Vec<String> = seeds(20).filter_map(fault).collect();
    assert_few(&awake, seeds(20).count(), 0.0, "heaps were awake after a minute");
}

#[test]
fn a_body_that_is_thrown_onto_a_planet_comes_to_rest() {
    let mut faults: Vec<String> = Vec::new();
    for seed in seeds(200) {
        let mut random = Rng::with_seed(seed);
        let (mut scene, rate) = void(&mut random);
        scene.settings().sleeping = true;
        let (size, radius): (f32, f32) = (between(&mut random, 0.3, 1.5), between(&mut random, 4.0, 60.0));
        scene.spawn(0.0, -radius, CircleCollider::new(radius * scene.units));
        for side in [-2.0, 2.0] {
            scene.wall(side * size, 0.0, size, 400.0);
        }
        let shape: u8 = [0, 2, 3, 4, 6, 6][random.usize(..6)];
        let body: Entity = add_body(&mut scene, shape, (Vec2::Y * size, size), &mut random);
        scene.set_velocity(body, between(&mut random, -3.0, 3.0), between(&mut random, -20.0, 0.0));
        scene.get_mut::<PriorRotation>(body).set_spin(between(&mut random, -60.0, 60.0));
        advance(&mut scene, rate, 15 * rate);
        faults.extend((!scene.is_asleep(body)).then(|| format!("seed {seed}: {} rad/s", scene.spin(body))));
    }
    assert_few(&faults, seeds(200).count(), 0.0, "never slept");
}

#[test]
fn a_few_bodies_that_roll_and_slide_gain_no_energy() {
    let mut faults: Vec<String> = Vec::new();
    for seed in seeds(60) {
        let mut random = Rng::with_seed(seed);
        let (mut scene, rate) = void(&mut random);
        let largest: f32 = between(&mut random, 0.3, 2.0);
        let friction = Friction([0.0, 0.05, 0.6, 1.5][random.usize(..4)]);
        add_ground(&mut scene, between(&mut random, 2.0, 6.0) * largest, &mut random);
        let mut bodies: Vec<Entity> = Vec::new();
        for level in 0..random.u8(1..5) {
            let at: Vec2 = Vec2::new(between(&mut random, -0.45, 0.45), 0.55 + 1.1 * f32::from(level)) * largest;
            let (shape, size): (u8, f32) = (random.u8(..=HOOP), between(&mut random, 0.4, 1.0) * largest);
            let body: Entity = add_body(&mut scene, shape, (at, size), &mut random);
            scene.entity(body).insert(friction);
            bodies.push(body);
        }
        let (mut least, mut gain): (f32, f32) = (f32::MAX, 0.0);
        for _ in 0..20 * rate {
            advance(&mut scene, rate, 1);
            let height: f32 = energy_as_a_height(&scene, &bodies);
            (least, gain) = (least.min(height), gain.max(height - least));
        }
        faults.extend((gain > 0.05).then(|| format!("seed {seed}: {gain} m")));
    }
    assert_few(&faults, seeds(60).count(), 0.0, "gained energy");
}

/// How far their energy would lift them all.
fn energy_as_a_height(scene: &TestScene, bodies: &[Entity]) -> f32 {
    let (mut energy, mut weight): (f32, f32) = (0.0, 0.0);
    for &body in bodies {
        let mass: ComputedMass = scene.get(body);
        let center: Vec2 =
            scene.position(body) + Vec2::from_angle(scene.angle(body)).rotate(mass.center()) / scene.units;
        energy += mass.kinetic_energy(&scene.get(body), scene.app.world().get(body)) / (scene.units * scene.units);
        energy += mass.mass() * GRAVITY * center.y;
        weight += mass.mass() * GRAVITY;
    }
    energy / weight
}
