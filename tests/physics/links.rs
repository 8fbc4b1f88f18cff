//! Rods, ropes and springs, against theory.

use core::f32::consts::TAU;

use crate::{scenes, support::*};

type Make = fn(Entity, Entity, f32) -> Link;
const RIGID: [Make; 2] = [Link::rod, Link::rope];

/// A pin at the origin, and `count` points `step` apart, of which the last weighs `load`.
fn chain(
    scene: &mut TestScene,
    make: Make,
    count: u32,
    step: Vec2,
    mass: f32,
    load: f32,
) -> (Vec<Entity>, Vec<Entity>) {
    let mut points = vec![scene.spawn(0.0, 0.0, ())];
    points.extend(
        (1..=count)
            .map(|at| scene.point(step.x * at as f32, step.y * at as f32, if at == count { load } else { mass })),
    );
    let length = step.length() * scene.units;
    let links = points.windows(2).map(|pair| scene.link(make(pair[0], pair[1], length))).collect();
    (points, links)
}

fn length(scene: &TestScene, points: &[Entity]) -> f32 {
    points.windows(2).map(|pair| scene.position(pair[0]).distance(scene.position(pair[1]))).sum()
}

pub fn energy(scene: &TestScene, bodies: &[Entity]) -> f32 {
    let of = |&body: &Entity| {
        let mass: ComputedMass = scene.get(body);
        let kinetic = mass.kinetic_energy(&scene.get(body), scene.app.world().get(body)) / (scene.units * scene.units);
        kinetic + mass.mass() * GRAVITY * scene.position(body).y
    };
    bodies.iter().map(of).sum()
}

/// The mean time between rises of `value` through 0, over 10 s.
pub fn period(scene: &mut TestScene, value: impl Fn(&TestScene) -> f32) -> f32 {
    let mut rises = Vec::new();
    for step in 0..600 {
        let before = value(scene);
        scene.run(1);
        let after = value(scene);
        rises.extend((before < 0.0 && after >= 0.0).then(|| (step as f32 + before / (before - after)) * STEP));
    }
    (rises[rises.len() - 1] - rises[0]) / (rises.len() - 1) as f32
}

fn fastest(scene: &TestScene, bodies: &[Entity]) -> f32 {
    bodies.iter().map(|&body| scene.velocity(body).length()).fold(0.0, f32::max)
}

#[test]
fn a_pendulum_has_the_period_of_theory() {
    for make in RIGID {
        at_both_scales(|mut scene| {
            let (points, _) = chain(&mut scene, make, 1, Vec2::new(0.1f32.sin(), -0.1f32.cos()) * 2.0, 1.0, 3.0);
            assert_near!(
                period(&mut scene, |it| it.position(points[1]).x) / (TAU * (2.0 / GRAVITY).sqrt()),
                1.0,
                0.002
            );
        });
    }
}

#[test]
fn a_pendulum_keeps_its_energy_and_never_swings_higher() {
    for make in RIGID {
        let mut scene = TestScene::new();
        let (points, _) = chain(&mut scene, make, 1, Vec2::X, 1.0, 1.0);
        for _ in 0..600 {
            scene.run(1);
            assert!(scene.position(points[1]).y < 1e-4);
            // Its energy above the lowest point is 10 J.
            assert_near!(energy(&scene, &points[1..]), 0.0, 0.1);
        }
    }
}

#[test]
fn a_spring_has_its_frequency_at_any_mass_and_keeps_its_swing() {
    for (frequency, masses) in [(0.5, [1.0, 1.0]), (2.0, [0.01, 50.0]), (8.0, [3.0, 1.0])] {
        let mut scene = TestScene::new();
        let [a, b] =
            [0, 1].map(|side| scene.spawn(1.2 * side as f32, 0.0, (PriorPosition::default(), Mass(masses[side]))));
        scene.link(Link::spring(a, b, 1.0, frequency, 0.0));
        let stretch = move |scene: &TestScene| scene.position(b).x - scene.position(a).x - 1.0;
        assert_near!(period(&mut scene, stretch) * frequency, 1.0, 0.01);
        let widest = (0..600).map(|_| (scene.run(1), stretch(&scene)).1).fold(0.0, f32::max);
        assert_near!(widest, 0.2, 0.003);
    }
}

#[test]
fn a_stiff_spring_keeps_its_period() {
    for frequency in [12.0, 15.0, 22.0, 30.0] {
        let mut scene = TestScene::new();
        scene.set_rate(240.0);
        let pin = scene.spawn(0.0, 0.0, ());
        let weight = scene.spawn(1.2, 0.0, PriorPosition::default());
        scene.link(Link::spring(pin, weight, 1.0, frequency, 0.0));
        // Prony's method: any four samples of a decaying swing give its phase in a step.
        let [a, b, c, d] = [(); 4].map(|()| (scene.run(1), scene.position(weight).x - 1.0).1);
        let sum = (b * c - a * d) / (b * b - a * c);
        let product = (c * c - b * d) / (b * b - a * c);
        assert_near!((0.5 * sum / product.sqrt()).acos() * 240.0 / (TAU * frequency), 1.0, 0.01);
    }
}

#[test]
fn a_damped_spring_sags_by_its_frequency_and_a_stiff_one_stays_stable() {
    for frequency in [1.0, 30.0, 1e6] {
        let mut scene = TestScene::new();
        let pin = scene.spawn(0.0, 0.0, ());
        let weight = scene.point(0.0, -1.0, 7.0);
        scene.link(Link::spring(pin, weight, 1.0, frequency, 1.0));
        scene.run(300);
        assert_near!(scene.position(weight).y, -1.0 - GRAVITY / (TAU * frequency).powi(2), 1e-4);
    }
}

#[test]
fn a_swinging_rope_neither_stretches_nor_gains_energy() {
    for (load, limit) in [(100.0, 0.005), (1000.0, 0.01)] {
        let mut data = scenes::named("rope").expect("the scene exists");
        data.pieces[50].mass = Some(load);
        let mut scene = TestScene::new();
        let points = scene.load(&data);
        for step in 0..600 {
            scene.run(1);
            let stretch = (length(&scene, &points) + scene.position(points[0]).length()) / 12.5 - 1.0;
            assert!(stretch < limit, "{load} kg stretch it by {stretch} in step {step}");
            assert!(energy(&scene, &points) < 0.001 * load * GRAVITY * 12.5, "{load} kg in step {step}");
        }
    }
}

#[test]
fn a_hanging_rope_bears_a_heavy_load_and_reads_its_weight() {
    for make in RIGID {
        for load in [10.0, 100.0] {
            at_both_scales(|mut scene| {
                let (points, links) = chain(&mut scene, make, 40, Vec2::NEG_Y * 0.25, 0.1, load);
                scene.run(600);
                assert!(length(&scene, &points) <= 10.1);
                let top = scene.state_of(links[0]);
                let bottom = scene.state_of(links[39]);
                assert_near!(bottom.force / (load * GRAVITY * scene.units), Vec2::Y, 0.01);
                assert_near!(top.tension / ((load + 3.9) * GRAVITY * scene.units), 1.0, 0.01);
            });
        }
    }
}

#[test]
fn a_rope_goes_slack_and_catches_a_fall_where_a_rod_props_it_up() {
    for (make, end) in RIGID.into_iter().zip([2.0, -2.0]) {
        let mut scene = TestScene::new();
        let (points, _) = chain(&mut scene, make, 1, Vec2::Y * 2.0, 1.0, 1.0);
        scene.run(30);
        assert_near!(scene.position(points[1]).y, if end > 0.0 { 2.0 } else { 2.0 - 0.125 * GRAVITY }, 1e-3);
        scene.run(60);
        assert_near!(scene.position(points[1]).y, end, 1e-3);
        assert!(fastest(&scene, &points[1..]) < 1e-3);
    }
}

#[test]
fn a_slack_rope_catches_a_heavy_load_with_no_gain_in_energy() {
    for make in RIGID {
        let mut scene = TestScene::new();
        let (points, _) = chain(&mut scene, make, 30, Vec2::new(0.15, 0.2), 0.1, 50.0);
        scene.run(1);
        let start = energy(&scene, &points[1..]);
        for step in 0..600 {
            scene.run(1);
            assert!(length(&scene, &points) < 7.5 * 1.02, "{} m in step {step}", length(&scene, &points));
            assert!(energy(&scene, &points[1..]) < start + 10.0, "in step {step}");
        }
    }
}

#[test]
fn a_rope_that_is_pinned_too_far_apart_comes_to_rest() {
    for make in RIGID {
        let mut scene = TestScene::new();
        let (points, links) = chain(&mut scene, make, 40, Vec2::X * 0.275, 0.1, 0.1);
        for &link in links.iter() {
            scene.get_mut::<Link>(link).length = 0.25;
        }
        scene.entity(points[40]).remove_physics();
        scene.run(600);
        assert!(fastest(&scene, &points[1..40]) < 0.01, "{}", fastest(&scene, &points[1..40]));
        assert_near!(length(&scene, &points), 11.0, 0.05);
    }
}

#[test]
fn a_braced_square_rests_without_a_tremor() {
    let mut scene = TestScene::with_floor();
    let corners = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)].map(Vec2::from);
    let discs = corners.map(|at| {
        scene.spawn(
            at.x,
            at.y + 0.6,
            (RigidBody, Gravity::default(), CircleCollider::new(0.1), Mass(1.0), Friction(0.5)),
        )
    });
    for (a, b) in [(0, 1), (1, 2), (2, 3), (3, 0), (0, 2), (1, 3)] {
        scene.link(Link::rod(discs[a], discs[b], corners[a].distance(corners[b])));
    }
    scene.run(300);
    let start = scene.position(discs[2]);
    for _ in 0..600 {
        scene.run(1);
        assert!(fastest(&scene, &discs) < 0.01);
    }
    assert_near!(scene.position(discs[2]), start, 0.001);
    assert_near!(start.y, 1.1, 0.002);
}

#[test]
fn a_tree_of_ropes_shares_a_load_by_its_angles() {
    let mut scene = TestScene::new();
    let knot = scene.point(0.0, -3.0, 1.0);
    let load = scene.point(0.0, -4.0, 9.0);
    let arms = [-4.0, 4.0]
        .map(|x| (scene.spawn(x, 0.0, ()), 5.0))
        .map(|(pin, length)| scene.link(Link::rope(pin, knot, length)));
    scene.link(Link::rope(knot, load, 1.0));
    scene.run(300);
    assert_near!(scene.position(load), Vec2::NEG_Y * 4.0, 0.01);
    for arm in arms {
        assert_near!(scene.state_of(arm).tension, 50.0 / 0.6, 0.8);
    }
}

#[test]
fn a_box_that_hangs_by_a_corner_turns_its_centre_under_it() {
    let mut scene = TestScene::at_scale(100.0);
    let pin = scene.spawn(0.0, 2.0, ());
    let body = scene.block(-0.4, 0.7, 1.0, 1.0);
    scene.get_mut::<Transform>(body).scale = Vec3::new(0.8, 0.6, 1.0);
    scene.entity(body).insert((LinearDrag(3.0), AngularDrag(3.0)));
    scene.link(Link::rod(pin, body, 100.0).with_anchors(Vec2::ZERO, Vec2::splat(50.0)));
    scene.run(600);
    assert_near!(scene.position(body), Vec2::Y * 0.5, 0.002);
}

#[test]
fn linked_bodies_keep_their_momentum_and_angular_momentum() {
    let mut scene = TestScene::new();
    let bodies = [(0.0, 1.0), (1.5, 2.0), (3.0, 5.0)]
        .map(|(x, mass)| scene.spawn(x, 0.0, (RigidBody, BoxCollider::new(0.5, 0.5), Mass(mass))));
    scene.link(Link::rod(bodies[0], bodies[1], 1.0).with_anchors(Vec2::X * 0.25, Vec2::X * -0.25));
    scene.link(HingeJoint::new(bodies[1], bodies[2]).at(Vec2::X * 2.0));
    scene.set_velocity(bodies[0], 0.0, 4.0);
    scene.run(300);
    let mut momentum = Vec2::ZERO;
    let mut angular = 0.0;
    for body in bodies {
        let mass: ComputedMass = scene.get(body);
        momentum += scene.velocity(body) * mass.mass();
        angular +=
            scene.position(body).perp_dot(scene.velocity(body)) * mass.mass() + scene.spin(body) * mass.inertia();
    }
    assert_near!(momentum, Vec2::Y * 4.0, 0.004);
    assert_near!(angular, 0.0, 0.05);
}

#[test]
fn a_winch_lifts_at_its_rate_and_a_jump_in_length_launches_nothing() {
    let mut scene = TestScene::new();
    let (points, links) = chain(&mut scene, Link::rope, 1, Vec2::NEG_Y * 10.0, 1.0, 5.0);
    scene.run(1);
    for _ in 0..60 {
        scene.get_mut::<Link>(links[0]).length -= 2.0 * STEP;
        scene.run(1);
    }
    assert_near!(scene.position(points[1]).y, -8.0, 0.01);
    assert_near!(scene.velocity(points[1]).y, 2.0, 0.01);
    scene.run(60);
    scene.get_mut::<Link>(links[0]).length = 3.0;
    for _ in 0..120 {
        scene.run(1);
        assert!(scene.position(points[1]).y < -2.999);
    }
    assert_near!(scene.position(points[1]).y, -3.0, 0.001);
}

#[test]
fn a_moved_anchor_tows_its_load_and_a_teleported_one_does_not_launch_it() {
    let mut scene = TestScene::new();
    let (points, _) = chain(&mut scene, Link::rod, 1, Vec2::NEG_Y, 1.0, 1.0);
    scene.run(1);
    for _ in 0..30 {
        scene.nudge(points[0], 0.0, 6.0 * STEP);
        scene.run(1);
    }
    assert_near!(scene.position(points[1]).y, 2.0, 0.001);
    assert_near!(scene.velocity(points[1]).y, 6.0, 0.01);
    scene.nudge(points[0], 0.0, 20.0);
    scene.run(120);
    assert_near!(scene.position(points[1]).y, 22.0, 0.001);
    assert!(fastest(&scene, &points[1..]) < 0.01);
}

#[test]
fn a_driven_body_stops_at_the_end_of_its_leash() {
    let mut scene = TestScene::new();
    let post = scene.spawn(0.0, 0.0, ());
    let dog = scene.spawn(0.5, 0.0, Driven);
    scene.link(Link::rope(post, dog, 2.0));
    scene.run(1);
    for _ in 0..60 {
        scene.nudge(dog, 5.0 * STEP, 0.0);
        scene.run(1);
    }
    scene.run(30);
    assert_near!(scene.position(dog), Vec2::X * 2.0, 0.002);
}

#[test]
fn the_ends_collide_only_when_asked_to() {
    for (collide, height) in [(false, -3.0), (true, 1.0)] {
        let mut scene = TestScene::new();
        let block = scene.wall(0.0, 0.0, 4.0, 1.0);
        let ball = scene.ball(0.0, 1.0, 0.5);
        scene.run(10);
        let link = scene.link(Link::rope(block, ball, 3.0));
        scene.get_mut::<Link>(link).ends_collide = collide;
        scene.run(90);
        assert_near!(scene.position(ball).y, height, 0.002);
    }
}

#[test]
fn steps_of_no_length_change_nothing() {
    let [plain, halted] = [false, true].map(|halts| {
        let mut scene = TestScene::with_plugin(1.0, VerletPlugin::default().in_schedule(Update));
        let (points, _) = chain(&mut scene, Link::rod, 1, Vec2::X, 1.0, 1.0);
        for step in 0..60 {
            if halts && step % 20 == 0 {
                scene.set_frame_rate(f64::INFINITY);
                scene.run(1);
                scene.set_frame_rate(60.0);
            }
            scene.run(1);
        }
        scene.bits(&points[1..])
    });
    assert_eq!(plain, halted);
}

#[test]
fn a_truss_between_two_pins_stands_and_bears_about_what_statics_says() {
    let mut scene = TestScene::at_scale(100.0);
    let place = |index: usize| Vec2::new(0.45 * index as f32, -0.6 * (index % 2) as f32);
    let nodes: Vec<Entity> = (0..=12).map(place).map(|at| scene.point(at.x, at.y, 2.0)).collect();
    for end in [0, 12] {
        scene.entity(nodes[end]).remove_physics();
    }
    let beams = (0..12).flat_map(|index| [(index, index + 1), (index, index + 2)]).filter(|&(_, to)| to <= 12);
    let beams: Vec<Entity> =
        beams.map(|(a, b)| scene.link(Link::rod(nodes[a], nodes[b], 100.0 * place(a).distance(place(b))))).collect();
    let mut heaviest: f32 = 0.0;
    for _ in 0..300 {
        scene.run(1);
        heaviest = beams.iter().map(|&beam| scene.state_of(beam).tension.abs() / 100.0).fold(heaviest, f32::max);
    }
    // The lower chord takes the moment at midspan: 162 N·m over a depth of 0.6 m. A sudden load doubles it.
    assert!(heaviest < 2.2 * 270.0);
    assert_near!(scene.state_of(beams[11]).tension / 100.0, 270.0, 27.0);
    assert_near!(scene.position(nodes[6]), place(6), 0.03);
}
