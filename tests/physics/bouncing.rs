//! Restitution.

use crate::support::*;

/// A frictionless ball whose underside is 2 m above the floor.
fn drop_ball(scene: &mut TestScene, restitution: f32) -> Entity {
    scene.floor();
    let ball = scene.ball(0.0, 2.25, 0.25);
    scene.entity(ball).insert((Restitution(restitution), Friction(0.0)));
    ball
}

#[test]
fn a_dropped_ball_rebounds_to_restitution_squared() {
    for restitution in [0.5, 0.8] {
        at_both_scales(|mut scene| {
            let ball = drop_ball(&mut scene, restitution);
            assert_near!(scene.next_peak(ball) - 0.25, 2.0 * restitution * restitution, 0.04);
        });
    }
}

#[test]
fn an_elastic_ball_neither_gains_nor_loses_height() {
    for hertz in [30.0, 60.0, 144.0] {
        at_both_scales(|mut scene| {
            scene.set_rate(hertz);
            let ball = drop_ball(&mut scene, 1.0);
            for _ in 0..50 {
                assert_near!(scene.next_peak(ball) - 0.25, 2.0, 0.02);
            }
        });
    }
}

#[test]
fn an_elastic_box_that_lands_flat_comes_back_without_spin() {
    let mut scene = TestScene::new();
    let floor = scene.floor();
    let body = scene.block(0.0, 2.5, 2.0, 1.0);
    scene.entity(floor).insert(Restitution(1.0));
    for _ in 0..3 {
        assert_near!(scene.next_peak(body), 2.5, 0.02);
        assert_near!(scene.spin(body), 0.0, 0.01);
    }
}

#[test]
fn equal_balls_in_an_elastic_collision_trade_velocities_however_slow() {
    for speed in [0.05, 5.0, 60.0] {
        let mut scene = TestScene::new();
        let ball = (CircleCollider::new(0.5), Restitution(1.0));
        let striker = scene.spawn(-1.0 - 0.51 * speed, 0.0, (ball, PriorPosition::moving(Vec2::X * speed)));
        let struck = scene.spawn(0.0, 0.0, (ball, PriorPosition::default()));
        scene.run(60);
        assert_near!(scene.velocity(striker).x, 0.0, 0.001 * speed);
        assert_near!(scene.velocity(struck).x, speed, 0.001 * speed);
        assert_near!(scene.position(struck).x, 0.49 * speed, 0.001 * speed);
    }
}

#[test]
fn bouncy_balls_poured_into_a_bin_come_to_rest() {
    for seed in 0..3 {
        at_both_scales(|mut scene| {
            let mut random = fastrand::Rng::with_seed(seed);
            let walls = [scene.floor(), scene.wall(-2.5, 5.0, 1.0, 10.0), scene.wall(2.5, 5.0, 1.0, 10.0)];
            let pour = |index: u32| {
                let x = (index % 8) as f32 * 0.46 - 1.61 + 0.05 * (random.f32() - 0.5);
                scene.ball(x, 0.5 + (index / 8) as f32 * 0.46, 0.2)
            };
            let balls: Vec<Entity> = (0..150).map(pour).collect();
            for &entity in balls.iter().chain(&walls) {
                scene.entity(entity).insert((Restitution(0.8), Friction(0.5)));
            }
            scene.run(20 * 60);
            let rest: Vec<Vec2> = balls.iter().map(|&ball| scene.position(ball)).collect();
            for _ in 0..5 * 60 {
                scene.run(1);
                for (&ball, &rest) in balls.iter().zip(&rest) {
                    assert_near!(scene.velocity(ball), Vec2::ZERO, 0.02);
                    assert_near!(scene.position(ball), rest, 0.005);
                }
            }
        });
    }
}
