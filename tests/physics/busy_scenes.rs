//! Scenes with over a thousand bodies take quicker ways, which must agree with physics too.

use crate::{
    scenes::{Piece, Scene, Shape, mechanisms},
    support::*,
};

/// A long floor, with loose balls at rest on its left half.
fn beside_rubble() -> TestScene {
    let mut scene = TestScene::new();
    scene.wall(0.0, -5.0, 2000.0, 10.0);
    for index in 0..1200 {
        scene.ball(-20.0 - 0.6 * index as f32, 0.25, 0.25);
    }
    scene
}

#[test]
fn a_hail_of_balls_and_boxes_rebounds_to_restitution_squared_and_does_not_tip() {
    let mut scene = TestScene::new();
    scene.wall(0.0, -5.0, 4000.0, 10.0);
    let drop = |index: u32| {
        let x: f32 = index as f32 - 1500.0;
        // They land over two substeps, so the first ones make it a hail for the rest.
        let height: f32 = 2.0 + 0.052 * (index % 10) as f32 / 10.0;
        let body: Entity = if index.is_multiple_of(3) {
            scene.block(x, height + 0.25, 0.5, 0.5)
        } else {
            scene.ball(x, height + 0.25, 0.25)
        };
        scene.entity(body).insert(Restitution(0.6));
        (body, height)
    };
    let bodies: Vec<(Entity, f32)> = (0..3000).map(drop).collect();
    scene.run(50);
    for (body, height) in bodies {
        let peak: f32 = scene.position(body).y - 0.25 + scene.velocity(body).y.powi(2) / (2.0 * GRAVITY);
        assert_near!(peak, height * 0.6 * 0.6, 0.02);
        assert_near!(scene.spin(body), 0.0, 0.01);
    }
}

#[test]
fn a_heavy_box_does_not_crush_light_ones_beside_rubble() {
    let mut scene: TestScene = beside_rubble();
    let stack: [Entity; 4] =
        [0, 1, 2, 3].map(|level| scene.block(0.01 * (level % 2) as f32, 0.5 + level as f32, 1.0, 1.0));
    scene.entity(stack[3]).insert(Mass(1000.0));
    scene.run(180);
    assert_near!(scene.position(stack[3]), Vec2::new(0.01, 3.5), 0.03);
}

#[test]
fn a_bridge_under_a_truck_stays_closed_beside_rubble() {
    let mut scene = TestScene::new();
    let truck = mechanisms::truck();
    let mut rubble = Scene::in_the_air(Rect::new(0.0, 0.0, 800.0, 1.0));
    rubble.pieces.push(Piece::wall(0.0, -1.0, 800.0, 0.0));
    let ball = |index: u32| Piece::new(Shape::Ball { radius: 0.25 }, 1.0 + 0.6 * index as f32, 0.25);
    scene.load(&truck.beside(&rubble.with((0..1200).map(ball))));
    for _ in 0..180 {
        scene.run(1);
        let widest = |links: LinkQuery| links.iter().map(|it| it.points[0].distance(it.points[1])).fold(0.0, f32::max);
        assert!(scene.world().run_system_cached(widest).is_ok_and(|gap| gap < 0.02));
    }
}

#[test]
fn a_pellet_that_is_struck_in_a_storm_does_not_pass_through_a_large_ball() {
    let mut scene = TestScene::new();
    scene.settings().gravity = Vec2::ZERO;
    for index in 0..1200 {
        let body: Entity = scene.ball(index as f32, 100.0, 0.1);
        scene.set_velocity(body, 0.0, 60.0);
    }
    let target: Entity = scene.ball(1.2, 0.0, 0.3);
    let [cue, pellet]: [Entity; 2] = [-0.2, 0.0].map(|x| scene.ball(x, 0.0, 0.05));
    scene.entity(cue).insert(Restitution(1.0));
    scene.set_velocity(cue, 120.0, 0.0);
    for _ in 0..5 {
        scene.run(1);
        assert!(scene.position(pellet).x < scene.position(target).x);
    }
    assert!(scene.velocity(target).x > 1.0);
}
