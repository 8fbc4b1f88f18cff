//! Joints in arrangements that defeat simple solvers.

use core::f32::consts::{FRAC_PI_2, PI, TAU};

use crate::{scenes::mechanisms::doll, support::*};

/// Runs `test` alone, where it is solved directly, and beside so many other joints that it starts out swept.
pub fn alone_and_in_a_crowd(test: impl Fn(TestScene)) {
    for (units, others) in [(1.0, 0), (100.0, 0), (100.0, 140)] {
        println!("at {units} units per metre, beside {others} other joints");
        let mut scene = TestScene::at_scale(units);
        for index in 0..others {
            let [first, second] = [0.0, 1.0].map(|y| scene.spawn(index as f32, 500.0 + y, (RigidBody, NoSleep)));
            scene.link(HingeJoint::new(first, second));
        }
        test(scene);
    }
}

pub fn fastest(scene: &TestScene, bodies: &[Entity]) -> f32 {
    bodies.iter().map(|&body| scene.velocity(body).length()).fold(0.0, f32::max)
}

/// A box of 1 kg with no gravity.
pub fn floating(scene: &mut TestScene, center: Vec2, size: Vec2) -> Entity {
    let collider = BoxCollider::new(size.x * scene.units, size.y * scene.units);
    scene.spawn(center.x, center.y, (RigidBody, collider, Mass(1.0)))
}

#[test]
fn a_small_ball_on_a_long_hinge_swings_as_a_pendulum() {
    for (radius, arm, degrees) in
        [(0.1, 1.0, 90.0), (0.1, 2.0, 45.0), (0.1, 5.0, 90.0), (0.25, 5.0, 5.0), (0.25, 2.0, 90.0f32)]
    {
        alone_and_in_a_crowd(|mut scene| {
            let start: Vec2 = Vec2::from_angle(degrees.to_radians() - FRAC_PI_2) * arm;
            let pin = scene.spawn(0.0, 0.0, ());
            let ball = scene.ball(start.x, start.y, radius);
            scene.link(HingeJoint::new(pin, ball).at(Vec2::ZERO));
            let mut top_speed: f32 = 0.0;
            for _ in 0..21 * 60 {
                scene.run(1);
                top_speed = top_speed.max(scene.velocity(ball).length());
                assert_near!(scene.position(ball).length(), arm, 0.01);
            }
            assert_near!(top_speed / (2.0 * GRAVITY * (arm + start.y)).sqrt(), 1.0, 0.02);
        });
    }
}

/// A row of boxes from a wall at the origin, of which the last weighs `load`.
fn row(
    scene: &mut TestScene,
    count: usize,
    size: Vec2,
    load: f32,
    join: fn(&mut TestScene, [Entity; 2], Vec2),
) -> Vec<Entity> {
    let mut parts: Vec<Entity> = vec![scene.spawn(0.0, 0.0, ())];
    for index in 0..count {
        let part: Entity = scene.block((index as f32 + 0.5) * size.x, 0.0, size.x, size.y);
        scene.entity(part).insert(Mass(if index + 1 == count { load } else { 1.0 }));
        join(scene, [parts[index], part], Vec2::X * index as f32 * size.x * scene.units);
        parts.push(part);
    }
    parts.split_off(1)
}

#[test]
fn a_row_of_welded_boxes_stands_out_from_a_wall() {
    for (count, size, load) in
        [(2, (0.5, 0.5), 20.0), (5, (0.5, 0.5), 1.0), (12, (1.0, 0.2), 5.0), (20, (1.0, 0.2), 20.0)]
    {
        alone_and_in_a_crowd(|mut scene| {
            let boxes = row(&mut scene, count, size.into(), load, |scene, [a, b], at| {
                _ = scene.link(WeldJoint::new(a, b).at(at))
            });
            scene.run(300);
            assert_near!(scene.position(boxes[count - 1]).y, 0.0, 0.005 * count as f32 * size.0);
            assert!(fastest(&scene, &boxes) < 0.01, "{count}: {}", fastest(&scene, &boxes));
        });
    }
}

#[test]
fn a_row_of_hinged_boxes_rests_on_its_limits() {
    for (count, load) in [(3, 1.0), (8, 20.0), (12, 1.0)] {
        alone_and_in_a_crowd(|mut scene| {
            let hinge = |scene: &mut TestScene, [a, b]: [Entity; 2], at| {
                _ = scene.link(HingeJoint::new(a, b).at(at).with_limits(-0.1, 0.1))
            };
            let boxes: Vec<Entity> = row(&mut scene, count, Vec2::new(1.0, 0.2), load, hinge);
            scene.run(900);
            assert_near!(scene.angle(boxes[count - 1]), -0.1 * count as f32, 0.01);
            assert!(fastest(&scene, &boxes) < 0.01, "{count}: {}", fastest(&scene, &boxes));
        });
    }
}

#[test]
fn a_welded_beam_that_is_tapped_in_free_space_moves_as_one_body() {
    alone_and_in_a_crowd(|mut scene| {
        let boxes: Vec<Entity> =
            (0..12).map(|x| floating(&mut scene, Vec2::X * x as f32, Vec2::new(1.0, 0.2))).collect();
        for (index, pair) in boxes.windows(2).enumerate() {
            scene.link(WeldJoint::new(pair[0], pair[1]).at(Vec2::X * (index as f32 + 0.5) * scene.units));
        }
        scene.set_velocity(boxes[11], 0.0, 1.0);
        scene.run(600);
        // An impulse of 1 at 5.5 m from the middle, on a bar of 12 kg and 12 m.
        for &part in boxes.iter() {
            assert_near!(scene.spin(part), 5.5 / 144.04, 0.002);
        }
    });
}

#[test]
fn a_motor_that_was_stalled_at_a_limit_leaves_it_at_once() {
    for (strength, slides) in [10.0, 1e4, f32::INFINITY].into_iter().flat_map(|it| [(it, false), (it, true)]) {
        alone_and_in_a_crowd(|mut scene| {
            let pin = scene.spawn(0.0, 0.0, ());
            let arm = floating(&mut scene, Vec2::X * 0.5, Vec2::new(1.0, 0.1));
            scene.entity(arm).insert(Mass(0.2));
            let joint = scene.link(());
            let meter = scene.units;
            for (speed, steps) in [(2.0, 600), (-2.0, 3)] {
                let slider = SliderJoint::new(pin, arm);
                let hinge = HingeJoint::new(pin, arm);
                let anchors = (Vec2::ZERO, Vec2::X * -0.5 * meter);
                if slides {
                    let slider = slider.with_anchors(anchors.0, anchors.1).with_limits(-meter, 0.5 * meter);
                    scene.entity(joint).insert(slider.with_motor(speed * meter, strength * meter));
                } else {
                    let hinge = hinge.with_anchors(anchors.0, anchors.1).with_limits(-1.0, 0.5);
                    scene.entity(joint).insert(hinge.with_motor(speed, strength * meter * meter));
                }
                scene.run(steps);
            }
            assert_near!(if slides { scene.velocity(arm).x } else { scene.spin(arm) }, -2.0, 0.02);
        });
    }
}

#[test]
fn a_hinge_that_is_made_past_a_half_turn_keeps_the_angle_within_its_limits() {
    for degrees in [190.0, -190.0, 100.0f32] {
        let mut scene = TestScene::new();
        let pin = scene.spawn(0.0, 0.0, ());
        let bar = floating(&mut scene, Vec2::ZERO, Vec2::ONE);
        scene.get_mut::<Transform>(bar).rotate_z(degrees.to_radians());
        let [low, high] = if degrees > 0.0 { [0.5 * PI, 1.5 * PI] } else { [-1.5 * PI, -0.5 * PI] };
        let hinge = scene.link(HingeJoint::new(pin, bar).with_anchors(Vec2::ZERO, Vec2::ZERO).with_limits(low, high));
        scene.run(60);
        assert_near!(scene.state_of(hinge).angle, degrees.to_radians(), 1e-4);
    }
}

#[test]
fn joints_under_a_mirrored_root_move_as_their_mirror_image() {
    let [plain, mirrored, flipped_later] = [(1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].map(|(at_first, later)| {
        let mut scene = TestScene::new();
        let root: Entity = scene.world().spawn(Transform::from_scale(Vec3::new(at_first, 1.0, 1.0))).id();
        let pin: Entity = scene.spawn(0.0, 0.0, ChildOf(root));
        let [arm, hand, finger] = [1.0, 2.0, 3.0].map(|x| floating(&mut scene, Vec2::X * x, Vec2::new(0.8, 0.2)));
        for part in [arm, hand, finger] {
            scene.entity(part).insert(ChildOf(root));
        }
        scene.get_mut::<Transform>(hand).rotate_z(0.7);
        let shoulder: Entity = scene.link(HingeJoint::new(pin, arm).with_limits(-0.2, 1.0).with_motor(1.0, 100.0));
        scene.link(WeldJoint::new(arm, hand));
        scene.link(HingeJoint::new(hand, finger).with_servo(-0.4, 50.0));
        scene.run(120);
        scene.get_mut::<Transform>(root).scale.x = later;
        scene.run(120);
        assert_near!(scene.state_of(shoulder).angle, 1.0, 1e-3);
        [arm, hand, finger].map(|part| scene.position(part).extend(scene.angle(part)))
    });
    assert_near!(plain[2].z, 0.6, 1e-3);
    for other in [mirrored, flipped_later] {
        for (pose, plain) in other.iter().zip(plain) {
            assert!(pose.distance(plain) < 2e-3, "{pose} and {plain}");
        }
    }
}

#[test]
fn a_ragdoll_with_one_part_teleported_rejoins_with_no_speed() {
    for (part, distance) in [(0, 2.0), (3, 10.0), (5, 50.0)] {
        alone_and_in_a_crowd(|mut scene| {
            let mut figure = doll(Vec2::ZERO);
            figure.gravity = Vec2::ZERO;
            for joint in figure.joints.iter_mut() {
                joint.spring = None;
            }
            let parts: Vec<Entity> = scene.load(&figure);
            scene.run(2);
            let far: Vec2 = (scene.position(parts[part]) + Vec2::new(0.8, 0.6) * distance) * scene.units;
            scene.entity(parts[part]).teleport(far);
            scene.run(240);
            let links: Vec<LinkState> = scene
                .world()
                .run_system_cached(|links: LinkQuery| links.iter().collect::<Vec<LinkState>>())
                .expect("it runs");
            for link in links.iter() {
                assert_near!(link.stretch / scene.units, 0.0, 0.003);
            }
            // A part that sprang back would have metres a second. What is left goes by the step in which the gap closes.
            assert!(fastest(&scene, &parts) < 0.02, "part {part}: {}", fastest(&scene, &parts));
        });
    }
}

#[test]
fn a_heavy_pot_vaults_on_a_light_hammer() {
    alone_and_in_a_crowd(|mut scene| {
        let meter: f32 = scene.units;
        scene.floor();
        let pot = scene.ball(0.0, 0.35, 0.35);
        let hub = scene.ball(0.0, 0.35, 0.1);
        let head = scene.ball(1.0, 0.35, 0.1);
        scene.entity(pot).insert((Mass(60.0), LockedAxes::ROTATION, IgnoreCollisions::with(head)));
        scene.entity(hub).insert(Mass(1.0));
        scene.entity(head).insert(Mass(3.0));
        let hinge: Entity = scene.link(HingeJoint::new(pot, hub).with_motor(-1.0, 1000.0 * meter * meter));
        let slider: Entity = scene.link(SliderJoint::new(hub, head).with_motor(0.0, 3000.0 * meter));
        let mut highest: f32 = 0.0;
        for _ in 0..240 {
            scene.run(1);
            highest = highest.max(scene.position(pot).y);
            for joint in [hinge, slider] {
                assert!(scene.state_of(joint).stretch < 0.02 * meter);
            }
        }
        assert_near!(highest, 1.1, 0.02);
    });
}

#[test]
fn a_four_bar_linkage_follows_its_closed_form() {
    let ground = 4.0;
    let crank = 1.0;
    let coupler = 3.5;
    let rocker = 3.0;
    // Where the circles about the crank's end and the rocker's pivot meet.
    let elbow = |angle: f32| {
        let end = Vec2::from_angle(angle) * crank;
        let pivot = Vec2::X * ground;
        let way = (pivot - end).normalize();
        let apart = pivot.distance(end);
        let along: f32 = (coupler * coupler - rocker * rocker + apart * apart) / (2.0 * apart);
        end + way * along + way.perp() * (coupler * coupler - along * along).sqrt()
    };
    alone_and_in_a_crowd(|mut scene| {
        let points = [Vec2::ZERO, Vec2::X * crank, elbow(0.0), Vec2::X * ground];
        let frame = scene.spawn(0.0, 0.0, ());
        let bars: [Entity; 3] = [0, 1, 2].map(|index| {
            let run = points[index + 1] - points[index];
            let center = points[index].midpoint(points[index + 1]);
            let bar: Entity = scene.block(center.x, center.y, run.length(), 0.1);
            scene.get_mut::<Transform>(bar).rotate_z(run.to_angle());
            scene.entity(bar).insert((Mass(1.0), CollisionLayers::new(Layers::NONE, Layers::NONE))).id()
        });
        let ends: [Entity; 5] = [frame, bars[0], bars[1], bars[2], frame];
        for index in 0..4 {
            let hinge = HingeJoint::new(ends[index], ends[index + 1]).at(points[index] * scene.units);
            scene.link(if index == 0 { hinge.with_motor(TAU, f32::INFINITY) } else { hinge });
        }
        for _ in 0..300 {
            scene.run(1);
            let expected: f32 = (points[3] - elbow(scene.angle(bars[0]))).to_angle();
            assert_near!(scene.angle(bars[2]), expected, 0.5f32.to_radians());
        }
        assert_near!(scene.spin(bars[0]), TAU, 0.02 * TAU);
    });
}

#[test]
fn a_fast_crank_keeps_its_piston_joined() {
    alone_and_in_a_crowd(|mut scene| {
        let frame = scene.spawn(0.0, 0.0, ());
        let meter = scene.units;
        let crank: Entity = floating(&mut scene, Vec2::ZERO, Vec2::splat(0.5));
        let rod: Entity = floating(&mut scene, Vec2::X * 0.8, Vec2::new(1.0, 0.05));
        let piston: Entity = floating(&mut scene, Vec2::X * 1.3, Vec2::splat(0.2));
        scene.entity(piston).insert(IgnoreCollisions::with(crank));
        scene.link(HingeJoint::new(frame, crank).with_motor(100.0, f32::INFINITY));
        let pin: Entity = scene.link(HingeJoint::new(crank, rod).at(Vec2::X * 0.3 * meter));
        scene.link(HingeJoint::new(rod, piston));
        scene.link(SliderJoint::new(frame, piston));
        scene.run(10);
        for _ in 0..120 {
            scene.run(1);
            assert!(scene.state_of(pin).stretch < 0.02 * meter, "{}", scene.state_of(pin).stretch);
        }
        assert_near!(scene.spin(crank), 100.0, 2.0);
    });
}

#[test]
fn a_ball_bounces_off_a_light_plank_that_is_welded_to_a_wall_as_off_the_wall() {
    let mut scene = TestScene::new();
    let wall = scene.spawn(0.0, 0.0, ());
    let plank = floating(&mut scene, Vec2::new(0.5, -0.05), Vec2::new(2.0, 0.1));
    scene.link(WeldJoint::new(wall, plank));
    let ball: Entity = scene.ball(1.0, 2.25, 0.25);
    scene.entity(ball).insert((Mass(10.0), Restitution(0.8), Combine::both(CombineRule::Max)));
    assert_near!(scene.next_peak(ball) - 0.25, 2.0 * 0.8 * 0.8, 0.02);
}

#[test]
fn newtons_cradle_passes_a_swing_through() {
    let mut scene = TestScene::new();
    let balls: [Entity; 5] = [0, 1, 2, 3, 4].map(|index| {
        let x: f32 = 0.401 * index as f32;
        let at: Vec2 = Vec2::X * x + if index == 0 { Vec2::new(-1.2, -1.6) } else { Vec2::NEG_Y * 2.0 };
        let pin = scene.spawn(x, 0.0, ());
        let ball = scene.ball(at.x, at.y, 0.2);
        scene.link(HingeJoint::new(pin, ball).at(Vec2::X * x));
        scene.entity(ball).insert((Restitution(1.0), Friction(0.0))).id()
    });
    scene.run(50);
    assert_near!(scene.next_peak(balls[4]).min(scene.position(balls[4]).y), -1.6, 0.02);
    assert!(fastest(&scene, &balls[..4]) < 0.1);
}
