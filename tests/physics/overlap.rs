//! Overlap is not motion.

use crate::support::*;

#[test]
fn balls_spawned_on_one_spot_part_gently_and_end_at_rest() {
    for seed in 0..5 {
        at_both_scales(|mut scene| {
            scene.settings().gravity = Vec2::ZERO;
            let mut random = fastrand::Rng::with_seed(seed);
            let mut spots: Vec<Vec2> =
                (0..19).map(|_| Vec2::from_angle(7.0 * random.f32()) * 0.25 * random.f32()).collect();
            spots.push(spots[0]);
            let balls: Vec<Entity> = spots.iter().map(|spot| scene.ball(spot.x, spot.y, 0.5)).collect();
            for _ in 0..300 {
                scene.run(1);
                for (&ball, spot) in balls.iter().zip(&mut spots) {
                    assert!(scene.position(ball).distance(*spot) / STEP <= 5.0);
                    assert_near!(scene.velocity(ball), Vec2::ZERO, 0.01);
                    *spot = scene.position(ball);
                }
            }
            for (index, spot) in spots.iter().enumerate() {
                assert!(spots[..index].iter().all(|other| other.distance(*spot) > 0.99));
            }
        });
    }
}

#[test]
fn identical_boxes_on_one_spot_part_and_end_at_rest() {
    let mut scene = TestScene::new();
    let boxes = [(); 6].map(|()| scene.spawn(0.0, 0.0, (RigidBody, BoxCollider::new(1.0, 1.0), Restitution(1.0))));
    scene.run(300);
    for (index, &body) in boxes.iter().enumerate() {
        assert_near!(scene.velocity(body), Vec2::ZERO, 0.01);
        let gap = |&other: &Entity| (scene.position(other) - scene.position(body)).abs().max_element();
        assert!(boxes[..index].iter().map(gap).all(|gap| gap > 0.985));
    }
}

#[test]
fn a_body_put_into_the_floor_rises_at_the_push_out_speed_and_does_not_hop() {
    let sinkings: [fn(&mut TestScene, Entity, Entity); 3] = [
        |scene, body, _| _ = scene.entity(body).teleport(Vec2::ZERO),
        |scene, _, floor| scene.nudge(floor, 0.0, 0.5),
        |scene, body, _| scene.get_mut::<Transform>(body).scale.y = 2.0,
    ];
    for (sink, surface) in sinkings.into_iter().zip([0.5, 1.0, 1.0]) {
        let mut scene = TestScene::new();
        let floor = scene.floor();
        let body = scene.block(0.0, 0.5, 1.0, 1.0);
        scene.run(30);
        sink(&mut scene, body, floor);
        scene.run(5);
        assert_near!(scene.position(body).y, surface - 0.5 + 3.0 * 5.0 * STEP, 0.01);
        for _ in 0..60 {
            scene.run(1);
            assert!(scene.position(body).y <= surface && scene.velocity(body).y < 0.01);
        }
        assert_near!(scene.position(body).y, surface, 0.006);
    }
}

#[test]
fn a_body_teleported_into_a_stack_makes_room_without_throwing_it() {
    let mut scene = TestScene::with_floor();
    let stack: Vec<Entity> = (0..5).map(|row| scene.block(0.0, 0.5 + row as f32, 1.0, 1.0)).collect();
    let intruder = scene.block(9.0, 0.5, 1.0, 1.0);
    scene.run(30);
    scene.entity(intruder).teleport(Vec2::new(0.0, 0.9));
    for _ in 0..240 {
        scene.run(1);
        assert!(stack.iter().all(|&body| scene.velocity(body).y < 0.2));
    }
    assert_near!(scene.position(stack[4]), Vec2::Y * 5.5, 0.05);
}

#[test]
fn a_burst_on_one_spot_spreads_out_with_a_bounded_number_of_contacts() {
    let mut scene = TestScene::new();
    for _ in 0..400 {
        scene.spawn(0.0, 0.0, (PriorPosition::default(), CircleCollider::new(0.1)));
    }
    scene.run(1);
    assert!(scene.stats().contacts <= 400 * 32);
    scene.run(300);
    // Discs that don't overlap have at most three pairs each that touch, and four more that are near.
    assert!(scene.stats().pairs < 400 * 7);
}
