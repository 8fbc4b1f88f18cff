//! Moving bodies that meet: flippers, drums, lanes, cut shots, gaps and presses.

use core::f32::consts::{FRAC_PI_2, PI, TAU};

use crate::{figures::*, support::*};

fn weightless(velocity: Vec2) -> impl Bundle {
    (PriorPosition::moving(velocity), PriorRotation::default())
}

fn arc(radius: f32, sides: u32, angle: f32) -> impl Iterator<Item = Vec2> {
    (0..=sides).map(move |side| Vec2::from_angle(angle * side as f32 / sides as f32) * radius)
}

#[derive(Resource, Default)]
struct Heard {
    starts: Vec<CollisionStarted>,
    ends: usize,
    crushes: Vec<Crushed>,
}

fn listen(scene: &mut TestScene, body: Entity) {
    scene.app.init_resource::<Heard>();
    let mut body = scene.entity(body);
    body.insert(CollisionEvents);
    body.observe(|it: On<CollisionStarted>, mut heard: ResMut<Heard>| heard.starts.push(*it));
    body.observe(|_: On<CollisionEnded>, mut heard: ResMut<Heard>| heard.ends += 1);
    body.observe(|it: On<Crushed>, mut heard: ResMut<Heard>| heard.crushes.push(*it));
}

#[test]
fn no_ball_passes_through_a_flipper() {
    let mut random = fastrand::Rng::with_seed(1);
    for (is_motored, spin) in [true, false].into_iter().flat_map(|it| [15.0, 30.0, 50.0].map(|spin| (it, spin))) {
        let mut scene = TestScene::new();
        let tables = (0..100).map(|index| {
            let x: f32 = 40.0 * index as f32;
            let radius: f32 = [0.05, 0.1][index % 2];
            let flipper: Entity = scene.spawn(x, 0.0, RigidBody);
            scene.entity(flipper).with_child((BoxCollider::new(1.0, 0.1), Transform::from_xyz(0.5, 0.0, 0.0)));
            if is_motored {
                let post: Entity = scene.spawn(x, 0.0, ());
                scene.link(HingeJoint::new(post, flipper).with_limits(0.0, 1.0).with_motor(0.0, 1e4));
            } else {
                scene.entity(flipper).insert(Kinematic);
            }
            let height: f32 = 0.05 + radius + if index % 4 < 2 { 0.0 } else { 0.4 * random.f32() };
            (flipper, scene.ball(x + 0.2 + 0.6 * random.f32(), height, radius))
        });
        let tables: Vec<(Entity, Entity)> = tables.collect();
        scene.run(3);
        let world: &mut World = scene.world();
        for mut it in world.query::<&mut HingeJoint>().iter_mut(world) {
            *it = it.with_motor(spin, 1e4);
        }
        for step in 1..=8 {
            for &(flipper, _) in tables.iter().filter(|_| !is_motored) {
                scene.get_mut::<Transform>(flipper).rotation =
                    Quat::from_rotation_z((spin * STEP * step as f32).min(1.0));
            }
            scene.run(1);
            for &(flipper, ball) in &tables {
                let seen: Vec2 =
                    Vec2::from_angle(-scene.angle(flipper)).rotate(scene.position(ball) - scene.position(flipper));
                assert!(seen.y > 0.0 || seen.x > 1.0, "motor {is_motored} at {spin} rad/s: the ball is at {seen}");
            }
        }
        for &(flipper, _) in tables.iter() {
            assert_near!(scene.angle(flipper), 1.0, 0.02);
        }
    }
}

#[test]
fn a_bat_sends_a_ball_off_square_to_where_they_meet() {
    for angle in [0.3, 0.7, 1.1, 1.5] {
        let mut scene = TestScene::new();
        let bat: Entity = scene.spawn(0.0, 0.0, (Kinematic, RigidBody, BoxCollider::new(4.0, 0.1), Friction(0.0)));
        let at: Vec2 = Vec2::from_angle(angle).rotate(Vec2::new(1.0, 0.15));
        let ball: Entity = scene.figure(Figure::Ball, at, 0.1, (RigidBody, Restitution(1.0)));
        scene.run(1);
        scene.get_mut::<Transform>(bat).rotate_z(FRAC_PI_2);
        scene.run(1);
        let expected: Vec2 = Vec2::from_angle(angle).perp() * (2.0 * FRAC_PI_2 / STEP);
        assert_near!(scene.velocity(ball), expected, 0.02 * expected.length());
    }
}

#[test]
fn no_ball_leaves_a_drum() {
    for (is_a_line, spin) in [true, false].into_iter().flat_map(|it| [4.0, 10.0, 20.0].map(|spin| (it, spin))) {
        let mut scene = TestScene::new();
        let drum: Entity = scene.spawn(0.0, 0.0, (Kinematic, PriorRotation::spinning(spin)));
        if is_a_line {
            scene.entity(drum).insert(PolylineCollider::closed(arc(2.0, 48, TAU).skip(1)).unwrap());
        }
        for place in arc(2.02, 48, TAU).skip(1).filter(|_| !is_a_line) {
            let pose =
                Transform::from_translation(place.extend(0.0)).with_rotation(Quat::from_rotation_z(place.to_angle()));
            scene.entity(drum).with_child((pose, BoxCollider::new(0.05, 0.27)));
        }
        let balls: Vec<Entity> = (0..60)
            .map(|index| scene.ball(0.25 * (index % 10) as f32 - 1.1, 0.25 * (index / 10) as f32 - 0.6, 0.1))
            .collect();
        for _ in 0..20 {
            scene.run(60);
            let farthest: f32 = balls.iter().map(|&ball| scene.position(ball).length()).fold(0.0, f32::max);
            assert!(farthest < 2.0, "line {is_a_line} at {spin} rad/s: a ball is {farthest} m out");
        }
    }
}

#[test]
fn no_box_sinks_into_a_drum_that_has_hundreds_of_contacts() {
    let mut scene = TestScene::new();
    let drum: Entity = scene.spawn(0.0, 0.0, (Kinematic, PriorRotation::spinning(2.0)));
    for place in arc(6.25, 7, TAU).skip(1) {
        let pose =
            Transform::from_translation(place.extend(0.0)).with_rotation(Quat::from_rotation_z(place.to_angle()));
        scene.entity(drum).with_child((pose, BoxCollider::new(0.5, 6.3)));
    }
    let place = |index: u32| (Vec2::new((index % 45) as f32, (index / 45) as f32) - 22.0) * 0.18;
    let boxes: Vec<Entity> = (0..2025).map(|index| scene.block(place(index).x, place(index).y, 0.15, 0.15)).collect();
    for _ in 0..30 {
        scene.run(10);
        let sides: Vec<Vec2> = arc(1.0, 7, TAU).map(|side| Vec2::from_angle(scene.angle(drum)).rotate(side)).collect();
        let reach = |&body: &Entity| sides.iter().map(|side| side.dot(scene.position(body))).fold(0.0, f32::max);
        assert!(boxes.iter().map(reach).fold(0.0, f32::max) < 6.0);
    }
}

#[test]
fn struck_planks_keep_their_order_and_their_momentum() {
    for (phase, is_asleep) in (0..20).flat_map(|phase| [(phase, false), (phase, true)]) {
        let mut scene = TestScene::new();
        scene.settings().sleeping = is_asleep;
        let plank =
            |index: u32| scene.spawn(0.16 * index as f32, 0.0, (PriorPosition::default(), BoxCollider::new(0.06, 1.2)));
        let mut row: Vec<Entity> = (0..4).map(plank).collect();
        scene.run(60);
        let start: Vec2 = Vec2::X * (-1.0 - 20.0 * STEP * phase as f32 / 20.0);
        row.insert(0, scene.figure(Figure::Ball, start, 0.18, (weightless(Vec2::X * 20.0), Density(5.0))));
        for _ in 0..20 {
            scene.run(1);
            assert!(row.is_sorted_by_key(|&body| scene.position(body).x), "phase {phase}");
        }
        let masses: Vec<f32> = row.iter().map(|&body| scene.get::<ComputedMass>(body).mass()).collect();
        let momentum: f32 = row.iter().zip(&masses).map(|(&body, mass)| mass * scene.velocity(body).x).sum();
        assert_near!(momentum / masses[0], 20.0, 0.01);
    }
}

#[test]
fn a_fast_ball_runs_round_a_curved_lane_at_its_speed() {
    for speed in [40.0, 120.0] {
        let mut scene = TestScene::new();
        let ends = [Vec2::new(2.0, -1.0), Vec2::new(-2.0, -1.0)];
        let lane: Entity = scene.line([ends[0]].into_iter().chain(arc(2.0, 32, PI)).chain([ends[1]]));
        scene.entity(lane).insert(Friction(0.0));
        let ball: Entity = scene.figure(Figure::Ball, Vec2::new(1.865, -1.0), 0.135, weightless(Vec2::Y * speed));
        // Each corner takes the part of the velocity that is square to the next side.
        let kept: f32 = (PI / 32.0).cos().powi(32);
        let steps: f32 = (2.0 + PI * 1.865) / (speed * kept * STEP);
        scene.run(steps.ceil() as u32);
        assert!(scene.position(ball).cmplt(Vec2::new(-1.8, -1.0)).all(), "it is at {}", scene.position(ball));
        assert_near!(scene.velocity(ball), Vec2::NEG_Y * speed * kept, 0.03 * speed);
    }
}

fn pool_ball(scene: &mut TestScene, at: Vec2, velocity: Vec2) -> Entity {
    let velocity: Vec2 = velocity * scene.units;
    scene.figure(Figure::Ball, at, 0.0285, (weightless(velocity), Restitution(1.0), Friction(0.0)))
}

#[test]
fn a_cut_shot_leaves_along_the_line_of_centres() {
    for (degrees, speed) in [(30.0f32, 0.75), (60.0, 0.75), (45.0, 0.1), (80.0, 3.0), (20.0, 10.0)] {
        for phase in 0..32 {
            let mut scene = TestScene::new();
            let cut = degrees.to_radians();
            let start = Vec2::new(-0.06 - speed * STEP * (3.0 + phase as f32 / 32.0), -0.057 * cut.sin());
            let cue: Entity = pool_ball(&mut scene, start, Vec2::X * speed);
            let object: Entity = pool_ball(&mut scene, Vec2::ZERO, Vec2::ZERO);
            // A cloth that is too smooth to slow them has the direct solver take them.
            for ball in [cue, object].into_iter().filter(|_| phase % 2 == 1) {
                scene.link(FrictionJoint::new(ball, 1e-9, 0.0));
            }
            scene.run(30);
            assert_near!(scene.velocity(object).to_angle().to_degrees(), degrees, 0.5);
            assert_near!(scene.velocity(object).length() / speed, cut.cos(), 0.01);
        }
    }
}

#[test]
fn a_ball_that_strikes_two_at_once_drives_them_off_alike() {
    at_both_scales(|mut scene| {
        let cue: Entity = pool_ball(&mut scene, Vec2::X * -0.3, Vec2::X * 2.0);
        let pair: [Entity; 2] = [0.0285, -0.0285].map(|y| pool_ball(&mut scene, Vec2::Y * y, Vec2::ZERO));
        scene.run(20);
        // Momentum and energy give −1/5 of the speed, and 2·√3/5 of it at 30°.
        assert_near!(scene.velocity(cue), Vec2::X * -0.4, 0.01);
        for (ball, side) in pair.into_iter().zip([1.0, -1.0]) {
            assert_near!(scene.velocity(ball), Vec2::from_angle(side * PI / 6.0) * (0.8 * 3f32.sqrt()), 0.01);
        }
    });
}

#[test]
fn a_break_keeps_its_energy_and_its_momentum() {
    let mut scene = TestScene::new();
    let mut balls: Vec<Entity> = vec![pool_ball(&mut scene, Vec2::X * -1.0, Vec2::X * 10.0)];
    for (row, place) in (0..5).flat_map(|row| (0..=row).map(move |place| (row as f32, place as f32))) {
        balls.push(pool_ball(&mut scene, Vec2::new(row * 0.75f32.sqrt(), place - 0.5 * row) * 0.0572, Vec2::ZERO));
    }
    scene.run(30);
    let velocities = || balls.iter().map(|&ball| scene.velocity(ball));
    assert_near!(velocities().map(Vec2::length_squared).sum::<f32>(), 100.0, 1.0);
    assert_near!(velocities().sum::<Vec2>(), Vec2::X * 10.0, 0.001);
}

#[test]
fn a_flat_shape_bounces_on_a_seam_as_on_a_slab() {
    for (ground, restitution, is_capsule) in (0..12).map(|case| (case % 3, [0.5, 1.0][case / 3 % 2], case >= 6)) {
        let mut scene = TestScene::new();
        match ground {
            0 => (0..200).for_each(|index| _ = scene.wall(2.0 * index as f32 - 9.0, -0.5, 2.0, 1.0)),
            1 => _ = scene.map(Vec2::new(-10.0, -1.0), &[&"#".repeat(400)]),
            _ => _ = scene.line((0..200).map(|index| Vec2::X * (2.0 * index as f32 - 10.0))),
        }
        let drop = |index: u32| {
            let x: f32 = 4.0 * index as f32 + (index as f32 - 20.0) * 0.025;
            let body: Entity = scene.spawn(x, 1.1, (RigidBody, Gravity::default(), Restitution(restitution)));
            if is_capsule {
                scene.get_mut::<Transform>(body).rotate_z(FRAC_PI_2);
                scene.entity(body).insert(CapsuleCollider::new(0.1, 0.8)).id()
            } else {
                scene.entity(body).insert(BoxCollider::new(1.0, 0.2)).id()
            }
        };
        let bodies: Vec<Entity> = (0..41).map(drop).collect();
        scene.run(33);
        let impact: f32 = (2.0 / GRAVITY).sqrt();
        let rising: f32 = GRAVITY * (restitution * impact - (33.0 * STEP - impact));
        for (index, body) in bodies.into_iter().enumerate() {
            assert!(scene.spin(body).abs() < 0.05, "ground {ground}, body {index} spins at {}", scene.spin(body));
            assert_near!(scene.velocity(body), Vec2::Y * rising, 0.05);
        }
    }
}

#[test]
fn a_ball_falls_freely_through_a_gap_that_it_just_fits() {
    for (clearance, sides) in [(0.0, &[-1.0, 1.0][..]), (0.002, &[1.0]), (0.0, &[-1.0])] {
        for phase in 0..20 {
            let mut scene = TestScene::new();
            let height = 0.03 + 0.17 * phase as f32;
            for side in sides.iter() {
                scene.wall(side * (2.5 + clearance), -2.0, 4.0, 4.0);
            }
            let ball: Entity = scene.ball(0.0, height, 0.5);
            scene.run(90);
            assert_near!(scene.position(ball), Vec2::Y * (height - 0.5 * GRAVITY * 2.25), 0.02);
            assert_near!(scene.spin(ball), 0.0, 0.05);
        }
    }
}

#[test]
fn a_ball_slides_into_a_corridor_that_it_just_fits() {
    let mut scene = TestScene::new();
    for side in [-1.0, 1.0] {
        scene.wall(side * 2.5, -2.0, 4.0, 4.0);
    }
    scene.run(1);
    let walk = |In(stride): In<f32>, space: SpatialQuery| {
        let step = |at: Vec2, _| space.move_and_slide(Circle::new(0.5), at, Vec2::NEG_Y * stride, &default()).position;
        (0..(3.0 / stride).round() as u32).fold(Vec2::Y, step)
    };
    for stride in [0.01, 0.05, 0.3, 3.0] {
        assert_near!(scene.world().run_system_cached_with(walk, stride).unwrap(), Vec2::Y * -2.0, 0.005);
    }
}

#[test]
fn nothing_is_squeezed_through_a_gap_that_it_does_not_fit() {
    let mut random = fastrand::Rng::with_seed(3);
    for case in 0..144 {
        let gap: f32 = [0.5, 0.55, 0.58][case % 3];
        let speed: f32 = [3.0, 6.0, 10.0, 30.0][case / 3 % 4];
        let radius: f32 = 0.1 + random.f32();
        let figure: Figure = [Figure::Ball, Figure::Capsule][case / 12 % 2];
        let is_driven: bool = case < 96;
        let mut scene = TestScene::new();
        for side in [-1.0, 1.0] {
            scene.figure(Figure::Ball, Vec2::X * side * (0.5 * gap + radius), radius, Friction(0.0));
        }
        let start = Vec2::new(0.1 * (random.f32() - 0.5), -2.0 - random.f32());
        let size: f32 = if figure == Figure::Ball { 0.3 } else { 0.5 };
        let body: Entity = scene.figure(figure, start, size, PriorPosition::default());
        if is_driven {
            scene.entity(body).insert(Driven);
        } else {
            scene.entity(body).insert((PriorPosition::moving(Vec2::Y * speed), Acceleration(Vec2::Y * 100.0)));
        }
        for _ in 0..90 {
            scene.run(1);
            scene.nudge(body, 0.0, if is_driven { speed * STEP } else { 0.0 });
        }
        let reached: f32 = scene.position(body).y - if is_driven { speed * STEP } else { 0.0 } + size - 0.3;
        assert!((-0.5..0.0).contains(&reached), "{figure:?}, driven {is_driven}, at {speed} m/s in {gap} m: {reached}");
        assert_near!(scene.velocity(body), Vec2::ZERO, 0.2);
    }
}

#[test]
fn what_a_press_crushes_stays_on_its_side_and_is_told() {
    for (figure, count, speed) in
        [(Figure::Ball, 1, 1.0), (Figure::Box, 1, 30.0), (Figure::Box, 3, 2.0), (Figure::Hexagon, 2, 8.0)]
    {
        let mut scene = TestScene::new();
        let wall: Entity = scene.line([Vec2::NEG_Y * 900.0, Vec2::Y * 900.0]);
        let add =
            |index: u32| scene.figure(figure, Vec2::X * (-0.5 - 0.5 * index as f32), 0.2, PriorPosition::default());
        let bodies: Vec<Entity> = (0..count).map(add).collect();
        for &body in bodies.iter() {
            listen(&mut scene, body);
        }
        let press: Entity =
            scene.spawn(-4.0, 0.0, (Kinematic, PriorPosition::moving(Vec2::X * speed), BoxCollider::new(4.0, 1800.0)));
        while scene.position(press).x < -1.5 {
            scene.run(1);
            let lack: f32 = 0.4 * count as f32 + scene.position(press).x + 2.0;
            assert!(lack > 0.0 || scene.world().resource::<Heard>().crushes.is_empty(), "{figure:?} has room");
            assert!(bodies.iter().all(|&body| scene.position(body).x < 0.0), "{figure:?} went through the wall");
        }
        for body in bodies {
            let crushes: &[Crushed] = &scene.world().resource::<Heard>().crushes;
            let first: &Crushed = crushes.iter().find(|it| it.entity == body).expect("it was told");
            assert_eq!((first.by, first.against), (press, wall));
            assert_near!(first.normal, Vec2::X, 0.01);
        }
    }
}

#[test]
fn a_load_on_a_lift_is_not_crushed() {
    let mut scene = TestScene::new();
    scene.spawn(0.0, -0.5, (Kinematic, PriorPosition::moving(Vec2::Y * 5.0), BoxCollider::new(4.0, 1.0)));
    let small = scene.block(0.0, 0.2, 0.4, 0.4);
    let large = scene.block(0.0, 0.9, 1.0, 1.0);
    scene.entity(large).insert(Density(2.0));
    listen(&mut scene, small);
    scene.run(60);
    assert_eq!(scene.world().resource::<Heard>().crushes, []);
}

#[test]
fn an_impact_after_a_ricochet_is_announced_once_and_bounces_as_any_other() {
    for restitution in [0.0, 1.0] {
        let mut scene = TestScene::new();
        scene.spawn(1.1, 0.0, (BoxCollider::new(0.1, 4.0), Restitution(1.0)));
        let target: Entity =
            scene.spawn(-0.5, 0.0, (RigidBody, BoxCollider::new(0.02, 1.0), Mass(1.0), Restitution(restitution)));
        let ball: Entity = scene.figure(Figure::Ball, Vec2::X * 0.5, 0.05, (weightless(Vec2::X * 180.0), Mass(1.0)));
        listen(&mut scene, target);
        scene.run(1);
        // It has gone 0.5 m to the wall and 1.44 m back, of the step's 3 m.
        let share: f32 = 0.5 * (1.0 + restitution);
        assert_near!(scene.velocity(target).x, -180.0 * share, 0.1);
        assert!(scene.position(target).x < scene.position(ball).x - 0.05);
        scene.run(3);
        let Heard { starts, ends, .. } = scene.world().resource();
        assert_eq!((starts.len(), starts[0].second, *ends), (1, ball, restitution as usize));
        assert_near!(starts[0].approach_speed, 180.0, 0.1);
        assert_near!(starts[0].impulse, 180.0 * share, 0.1);
    }
}
