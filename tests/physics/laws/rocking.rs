//! A body that rocks on a curved contact keeps the period of theory, and never rocks harder.

use core::f32::consts::TAU;

use fastrand::Rng;

use super::{advance, assert_few, between, seeds, stage};
use crate::{links::period, support::*};

/// A body that is let go off its balance.
struct Rocker {
    body: Entity,
    /// Of its centre of mass over its contact, and the radius that it rolls on less that.
    height: f32,
    arm: f32,
}

fn turn(scene: &mut TestScene, body: Entity, angle: f32) {
    scene.get_mut::<Transform>(body).rotation = Quat::from_rotation_z(angle);
}

/// It is a planet if `radius` is large.
fn plank_on_a_log(scene: &mut TestScene, size: Vec2, radius: f32, angle: f32) -> Rocker {
    let axle: Vec2 = Vec2::Y * (radius + size.x);
    scene.spawn(axle.x, axle.y, CircleCollider::new(radius * scene.units));
    let angle: f32 = angle.min(0.3 * size.x / radius);
    let center: Vec2 = axle + Vec2::from_angle(angle).rotate(Vec2::new(radius * angle, radius + 0.5 * size.y));
    let body: Entity = scene.block(center.x, center.y, size.x, size.y);
    turn(scene, body, angle);
    Rocker { body, height: 0.5 * size.y, arm: radius - 0.5 * size.y }
}

fn roly_poly(scene: &mut TestScene, radius: f32, arm: f32, angle: f32) -> Rocker {
    let body: Entity = scene.ball(0.0, radius, radius);
    let center = CenterOfMass(Vec2::NEG_Y * arm * scene.units);
    scene.entity(body).insert(center);
    turn(scene, body, angle);
    Rocker { body, height: radius - arm, arm }
}

/// Its bar lies on a thin peg, and its weight hangs below that.
fn hanger(scene: &mut TestScene, size: f32, angle: f32) -> Rocker {
    let bar: Rocker = plank_on_a_log(scene, Vec2::new(size, 0.2 * size), 0.05 * size, angle);
    let drop: f32 = 0.5 * size;
    let center = CenterOfMass(Vec2::NEG_Y * drop * scene.units);
    scene.entity(bar.body).insert(center);
    Rocker { height: bar.height - drop, arm: bar.arm + drop, ..bar }
}

#[test]
fn a_rocker_has_the_period_of_a_pendulum_about_its_contact() {
    let builders: [fn(&mut TestScene) -> Rocker; 2] =
        [|it| plank_on_a_log(it, Vec2::new(4.0, 0.2), 1.0, 0.15), |it| roly_poly(it, 1.0, 0.4, 0.15)];
    for build in builders {
        let mut scene = TestScene::with_floor();
        let Rocker { body, height, arm } = build(&mut scene);
        let measured: f32 = period(&mut scene, |scene| scene.angle(body));
        let mass: ComputedMass = scene.get(body);
        let expected: f32 = TAU * ((mass.inertia() / mass.mass() + height * height) / (GRAVITY * arm)).sqrt();
        assert_near!(measured, expected, 0.02 * expected);
    }
}

#[test]
fn no_rocker_rocks_itself_up() {
    let mut faults: Vec<String> = Vec::new();
    for seed in seeds(80) {
        let mut random = Rng::with_seed(seed);
        let (mut scene, rate) = stage(&mut random);
        let (size, angle): (f32, f32) = (between(&mut random, 0.3, 2.0), between(&mut random, 0.05, 0.3));
        let board = Vec2::new(size, between(&mut random, 0.1, 0.3) * size);
        let Rocker { body, .. } = match seed % 4 {
            0 => plank_on_a_log(&mut scene, board, between(&mut random, 0.3, 2.0) * size, angle),
            1 => plank_on_a_log(&mut scene, board, between(&mut random, 10.0, 100.0), angle),
            2 => roly_poly(&mut scene, 0.5 * size, between(&mut random, 0.05, 0.4) * size, angle),
            _ => hanger(&mut scene, size, angle),
        };
        // A weld makes a mechanism of it, which is solved directly.
        if random.bool() {
            let at: Vec2 = scene.position(body);
            let rider: Entity = scene.spawn(at.x, at.y, (RigidBody, Gravity::default(), Mass(0.1 * board.x * board.y)));
            scene.link(WeldJoint::new(body, rider));
        }
        let mut top_spin = |seconds: u32| {
            let spins = (0..seconds * rate).map(|_| {
                advance(&mut scene, rate, 1);
                scene.spin(body).abs()
            });
            spins.fold(0.0, f32::max)
        };
        let [first, _, last]: [f32; 3] = [top_spin(4), top_spin(8), top_spin(4)];
        faults.extend((last > first).then(|| format!("seed {seed}: from {first} to {last} rad/s")));
    }
    assert_few(&faults, seeds(80).count(), 0.0, "rocked harder");
}

/// The drum's own arm is long, but that is nothing to what tumbles in it.
#[test]
fn a_box_topples_as_soon_in_a_heavy_drum_as_on_the_ground() {
    let steps_to_topple = |is_in_a_drum: bool| {
        let mut scene = TestScene::new();
        let floor: Entity = scene.floor();
        if is_in_a_drum {
            scene.entity(floor).insert((RigidBody, Mass(1e9), CenterOfMass(Vec2::Y * 30.0)));
        }
        let body: Entity = scene.block(0.0, 0.5 * 0.3f32.cos() + 0.1 * 0.3f32.sin(), 0.2, 1.0);
        turn(&mut scene, body, 0.3);
        (0..600).take_while(|_| (scene.run(1), scene.angle(body) < 1.4).1).count() as f32
    };
    assert_near!(steps_to_topple(true), steps_to_topple(false), 1.0);
}
