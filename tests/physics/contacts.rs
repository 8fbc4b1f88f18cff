//! Resting, sliding and colliding.

use crate::support::*;

/// How far a box goes down a slope in two seconds.
fn slide(mut scene: TestScene, degrees: f32) -> f32 {
    let angle = -degrees.to_radians();
    let start = Vec2::from_angle(angle).perp();
    let slope = scene.wall(0.0, 0.0, 100.0, 1.0);
    let body = scene.block(start.x, start.y, 1.0, 1.0);
    for entity in [slope, body] {
        scene.get_mut::<Transform>(entity).rotate_z(angle);
    }
    scene.run(120);
    scene.position(body).distance(start)
}

#[test]
fn a_box_holds_on_a_slope_below_its_friction_angle() {
    at_both_scales(|scene| assert_near!(slide(scene, 29.0), 0.0, 0.002));
}

#[test]
fn a_box_slides_down_a_steeper_slope_by_the_textbook_distance() {
    let (sin, cos) = 40f32.to_radians().sin_cos();
    let expected = 0.5 * GRAVITY * (sin - 0.6 * cos) * 2.0 * 2.0;
    at_both_scales(|scene| assert_near!(slide(scene, 40.0), expected, 0.02 * expected));
}

#[test]
fn a_pair_takes_the_geometric_mean_of_its_frictions() {
    let mut scene = TestScene::new();
    let floor = scene.floor();
    let body = scene.block(0.0, 0.5, 1.0, 1.0);
    scene.entity(floor).insert(Friction(0.1));
    scene.entity(body).insert(Friction(0.4));
    scene.set_velocity(body, 4.0, 0.0);
    scene.run(180);
    assert_near!(scene.position(body).x, 4.0 * 4.0 / (2.0 * 0.2 * GRAVITY), 0.04);
}

#[test]
fn a_skidding_disc_rolls_on_at_two_thirds_of_its_speed() {
    let mut scene = TestScene::with_floor();
    let ball = scene.ball(0.0, 0.5, 0.5);
    scene.set_velocity(ball, 3.0, 0.0);
    scene.run(120);
    assert_near!(scene.velocity(ball).x, 2.0, 0.01);
    assert_near!(scene.spin(ball), -4.0, 0.02);
}

#[test]
fn a_resting_body_has_no_velocity_and_its_prior_point_is_its_position() {
    let mut scene = TestScene::with_floor();
    let body = scene.block(0.0, 1.0, 1.0, 1.0);
    scene.run(120);
    assert_near!(scene.velocity(body), Vec2::ZERO, 1e-4);
    assert_near!(scene.get::<PriorPosition>(body).get(), scene.position(body), 1e-5);
}

#[test]
fn a_box_dropped_on_the_join_of_two_blocks_stays_on_top() {
    for offset in -10..=10 {
        at_both_scales(|mut scene| {
            scene.wall(-1.0, -0.5, 2.0, 1.0);
            scene.wall(1.0, -0.5, 2.0, 1.0);
            let body = scene.block(0.025 * offset as f32, 20.5, 0.5, 1.0);
            scene.entity(body).remove::<PriorRotation>();
            scene.run(180);
            assert_near!(scene.position(body), Vec2::new(0.025 * offset as f32, 0.5), 0.01);
        });
    }
}

#[test]
fn bodies_rest_on_a_floor_of_any_width() {
    for half_width in [1e2, 1e4, 1e6] {
        at_both_scales(|mut scene| {
            scene.wall(0.0, -5.0, 2.0 * half_width, 10.0);
            let bodies = [(scene.ball(-1.0, 1.05, 0.05), 0.05), (scene.block(1.0, 1.5, 1.0, 1.0), 0.5)];
            scene.run(27);
            for _ in 0..153 {
                scene.run(1);
                for (body, rest) in bodies {
                    assert_near!(scene.position(body).y, rest, 0.005);
                }
            }
        });
    }
}

#[test]
fn a_tilted_box_falls_flat_and_comes_to_rest() {
    for angle in [0.1, 0.6, -0.7, 2.0] {
        let mut scene = TestScene::with_floor();
        let body = scene.block(0.0, 3.0, 1.0, 1.0);
        scene.get_mut::<Transform>(body).rotate_z(angle);
        scene.run(240);
        assert_near!(scene.position(body).y, 0.5, 0.006);
        assert_near!((2.0 * scene.angle(body)).sin(), 0.0, 0.01);
    }
}

#[test]
fn an_inelastic_collision_keeps_momentum() {
    let mut scene = TestScene::new();
    let light = scene.spawn(-2.0, 0.0, (PriorPosition::moving(Vec2::X * 8.0), CircleCollider::new(0.5), Mass(1.0)));
    let heavy = scene.spawn(0.0, 0.0, (RigidBody, BoxCollider::new(1.0, 1.0), Mass(3.0)));
    scene.run(60);
    assert_near!(scene.velocity(light) + 3.0 * scene.velocity(heavy), Vec2::X * 8.0, 0.001);
    assert_near!(scene.velocity(heavy).x, 2.0, 0.02);
}

#[test]
fn a_stack_stands_still_when_the_step_varies() {
    let mut scene = TestScene::with_plugin(1.0, VerletPlugin::default().in_schedule(Update));
    scene.floor();
    let stack: Vec<Entity> = (0..8).map(|row| scene.block(0.0, 0.5 + row as f32, 1.0, 1.0)).collect();
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..600 {
        scene.set_frame_rate(60.0 / (0.5 + random.f64()));
        scene.run(1);
    }
    assert_near!(scene.position(stack[7]), Vec2::Y * 7.5, 0.03);
    assert_near!(scene.velocity(stack[7]), Vec2::ZERO, 0.02);
}

#[test]
fn a_plank_carries_more_contacts_than_there_are_colors() {
    let mut scene = TestScene::with_floor();
    let plank = scene.block(0.0, 0.5, 60.0, 1.0);
    let load: Vec<Entity> = (0..100).map(|index| scene.block(0.55 * index as f32 - 27.0, 1.5, 0.5, 0.5)).collect();
    scene.run(180);
    assert_near!(scene.position(plank).y, 0.5, 0.01);
    for body in load {
        assert_near!(scene.position(body).y, 1.25, 0.01);
    }
}

#[test]
fn static_colliders_never_form_pairs() {
    let mut scene = TestScene::new();
    for index in 0..400 {
        scene.wall((index % 20) as f32, (index / 20) as f32, 1.5, 1.5);
    }
    scene.run(2);
    assert_eq!((scene.stats().colliders, scene.stats().pairs), (400, 0));
}

#[test]
fn bodies_far_apart_form_no_pairs() {
    let mut scene = TestScene::with_floor();
    for index in 0..50 {
        scene.ball(2.0 * index as f32 - 50.0, 3.0, 0.5);
    }
    scene.run(120);
    assert_eq!((scene.stats().pairs, scene.stats().contacts), (50, 50));
}

#[test]
fn colliders_can_be_moved_resized_and_removed_under_a_resting_body() {
    for frame_rate in [30, 240] {
        let mut scene = TestScene::with_floor();
        scene.set_frame_rate(frame_rate.into());
        let shelf = scene.wall(0.0, 5.0, 4.0, 1.0);
        let body = scene.block(0.0, 6.0, 1.0, 1.0);
        let mut height_after = |change: &dyn Fn(&mut TestScene)| {
            change(&mut scene);
            scene.run(2 * frame_rate);
            scene.position(body).y
        };
        assert_near!(height_after(&|scene| scene.nudge(shelf, 0.0, -1.0)), 5.0, 0.01);
        assert_near!(height_after(&|scene| scene.get_mut::<BoxCollider>(shelf).height = 1.4), 5.2, 0.01);
        assert_near!(height_after(&|scene| scene.get_mut::<BoxCollider>(body).height = 0.4), 4.9, 0.01);
        assert_near!(height_after(&|scene| _ = scene.entity(shelf).remove::<BoxCollider>()), 0.2, 0.01);
        assert!(height_after(&|scene| _ = scene.entity(body).remove::<BoxCollider>()) < -10.0);
    }
}

#[test]
fn a_body_that_loses_its_prior_position_becomes_a_wall() {
    let mut scene = TestScene::new();
    let lower = scene.block(0.0, 0.0, 1.0, 1.0);
    let upper = scene.block(0.0, 2.0, 1.0, 1.0);
    scene.run(6);
    scene.entity(lower).remove::<RigidBody>();
    scene.run(120);
    assert!(!scene.entity(lower).contains::<PriorPosition>() && !scene.entity(lower).contains::<PriorRotation>());
    assert_near!(scene.position(lower).y, -0.05, 1e-4);
    assert_near!(scene.position(upper).y, 0.95, 0.005);
}

#[test]
fn a_box_that_lands_flat_is_not_tipped_or_pushed_sideways() {
    let mut scene = TestScene::with_floor();
    let body = scene.block(0.0, 5.0, 1.0, 1.0);
    scene.run(120);
    assert_near!(scene.position(body).x, 0.0, 1e-4);
    assert_near!(scene.angle(body), 0.0, 1e-4);
}

#[test]
fn bodies_whose_contacts_have_no_color_accelerate_like_the_rest() {
    let mut scene = TestScene::with_floor();
    let deck = scene.block(0.0, 0.5, 90.0, 1.0);
    scene.entity(deck).insert(Friction(0.0));
    let load: Vec<Entity> = (0..100).map(|index| scene.block(0.7 * index as f32 - 35.0, 1.25, 0.5, 0.5)).collect();
    scene.run(30);
    for &body in load.iter() {
        scene.entity(body).insert(Acceleration(Vec2::X));
    }
    scene.run(60);
    for &body in load.iter() {
        assert_near!(scene.velocity(body).x, 1.0, 0.01);
    }
}

#[test]
fn a_disc_rolls_down_the_gentlest_slope_by_the_textbook_distance() {
    let mut scene = TestScene::with_floor();
    scene.settings().gravity.x = 0.03;
    let ball = scene.ball(0.0, 0.5, 0.5);
    scene.run(240);
    assert_near!(scene.position(ball).x, 0.5 * (0.03 / 1.5) * 4.0 * 4.0, 0.003);
}
