use crate::support::*;
#[test]
fn zz_bin() {
    for seed in 0..40 {
        let mut scene = TestScene::new();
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
        let (mut v, mut d, mut at) = (0f32, 0f32, Vec2::ZERO);
        for _ in 0..5 * 60 {
            scene.run(1);
            for (&ball, &rest) in balls.iter().zip(&rest) {
                v = v.max(scene.velocity(ball).length());
                if scene.position(ball).distance(rest) > d {
                    d = scene.position(ball).distance(rest);
                    at = rest;
                }
            }
        }
        if d > 0.001 || v > 0.005 {
            println!("{seed} v {v} d {d} at {at}");
        }
    }
}
