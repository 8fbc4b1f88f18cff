//! Nothing passes through a static shape, and fast bodies meet what is in their way.

use crate::{figures::*, support::*};

const MAX_SPEED: f32 = 400.0;

fn moving(velocity: Vec2) -> impl Bundle {
    (PriorPosition::moving(velocity), PriorRotation::default())
}

/// A closed room with thin walls, 2 × `half` across.
fn room(scene: &mut TestScene, kind: u32, half: f32) {
    let corners = Tile::Solid.corners().iter().map(|&corner| corner * 2.0 * half);
    match kind {
        0 => _ = scene.spawn(0.0, 0.0, PolylineCollider::closed(corners).unwrap()),
        1 => {
            for side in [-half - 0.01, half + 0.01] {
                scene.wall(side, 0.0, 0.02, 2.0 * half);
                scene.wall(0.0, side, 2.0 * half + 0.04, 0.02);
            }
        }
        _ => {
            let last = (2.0 * half / 0.1).round() as i32 + 1;
            let wall = |cell: IVec2| {
                if cell.min_element() == 0 || cell.max_element() == last { Tile::Solid } else { Tile::Empty }
            };
            scene.spawn(
                0.0,
                0.0,
                TileCollider::from_fn(Vec2::splat(0.1), UVec2::splat(last as u32 + 1), wall).unwrap(),
            );
        }
    }
}

fn assert_stay_in(scene: &mut TestScene, bodies: &[Entity], half: f32, steps: u32) {
    for step in 0..steps {
        scene.run(1);
        for (index, &body) in bodies.iter().enumerate() {
            let position = scene.position(body);
            assert!(position.abs().max_element() < half, "body {index} is at {position} after step {step}");
        }
    }
}

#[test]
fn no_bullet_ends_behind_a_thin_wall() {
    for speed in [10.0, 50.0, 200.0, MAX_SPEED] {
        let mut scene = TestScene::new();
        scene.wall(0.0, 50.0, 0.1, 200.0);
        let fire = |index: u32| {
            let at = Vec2::new(-1.0 - speed * STEP * index as f32 / 100.0, index as f32);
            scene.figure(Figure::Ball, at, 0.05, moving(Vec2::X * speed))
        };
        let balls: Vec<Entity> = (0..100).map(fire).collect();
        scene.run(30);
        for ball in balls {
            assert_near!(scene.position(ball).x, -0.1, 0.005);
        }
    }
}

#[test]
fn no_shape_ricochets_out_of_a_room() {
    let mut random = fastrand::Rng::with_seed(2);
    for kind in 0..3 {
        for restitution in [1.0, 0.0].repeat(2) {
            println!("room {kind}, restitution {restitution}");
            let mut scene = TestScene::new();
            room(&mut scene, kind, 1.5);
            let fire = |(index, figure): (usize, Figure)| {
                let velocity = Vec2::from_angle(7.0 * random.f32()) * MAX_SPEED;
                let at = Vec2::new((index % 5) as f32, (index / 5) as f32) * 0.4 - 0.8;
                scene.figure(figure, at, 0.06, (moving(velocity), Restitution(restitution), Friction(0.1)))
            };
            let bodies: Vec<Entity> = FIGURES.into_iter().cycle().take(20).enumerate().map(fire).collect();
            assert_stay_in(&mut scene, &bodies, 1.5, 200);
        }
    }
}

#[test]
fn a_ricocheting_ball_keeps_its_speed() {
    for kind in 0..3 {
        let mut scene = TestScene::new();
        room(&mut scene, kind, 1.5);
        let bundle = (moving(Vec2::new(300.0, 170.0)), Restitution(1.0), Friction(0.0));
        let ball = scene.figure(Figure::Ball, Vec2::ZERO, 0.05, bundle);
        assert_stay_in(&mut scene, &[ball], 1.5, 300);
        assert_near!(scene.velocity(ball).abs(), Vec2::new(300.0, 170.0), 3.0);
    }
}

#[test]
fn a_struck_ball_stays_on_its_side_of_the_wall() {
    for gap in [0.0, 0.03, 0.3, 1.0] {
        for restitution in [0.0, 1.0] {
            let mut scene = TestScene::new();
            scene.line([Vec2::NEG_Y * 50.0, Vec2::Y * 50.0]);
            let ball = scene.figure(Figure::Ball, Vec2::X * (-0.1 - gap), 0.1, (RigidBody, Restitution(restitution)));
            let hammer = scene.figure(Figure::Box, Vec2::X * -4.0, 0.5, (moving(Vec2::X * 190.0), Mass(100.0)));
            for _ in 0..30 {
                scene.run(1);
                assert!(scene.position(ball).x < 0.0 && scene.position(hammer).x < 0.0, "{gap} m, {restitution}");
            }
        }
    }
}

#[test]
fn no_end_of_a_thin_spinning_plank_gets_through_a_wall() {
    for spin in [20.0, 100.0, -390.0] {
        for speed in [0.5, 20.0, 300.0] {
            let mut scene = TestScene::new();
            scene.line([Vec2::NEG_Y * 900.0, Vec2::Y * 900.0]);
            let motion = (PriorPosition::moving(Vec2::X * speed), PriorRotation::spinning(spin));
            let plank = scene.spawn(-1.1, 0.0, (motion, BoxCollider::new(2.0, 0.02)));
            for step in 0..60 {
                scene.run(1);
                let tip = scene.position(plank).x + scene.angle(plank).cos().abs();
                assert!(tip < 0.02, "at {spin} rad/s and {speed} m/s the tip is at {tip} after step {step}");
            }
            assert!(scene.velocity(plank).x < 0.5 * speed, "it is stuck at {spin} rad/s and {speed} m/s");
        }
    }
}

#[test]
fn a_heavy_pile_does_not_press_a_small_body_through_the_floor() {
    for figure in [Figure::Ball, Figure::Box, Figure::Hexagon, Figure::Capsule] {
        for kind in 0..3 {
            let mut scene = TestScene::new();
            room(&mut scene, kind, 3.0);
            let small = scene.figure(figure, Vec2::new(0.0, -2.95), 0.05, (RigidBody, Gravity::default()));
            for row in 0..4 {
                let slab = scene.block(0.0, -2.0 + 1.2 * row as f32, 5.9, 1.0);
                scene.entity(slab).insert(Mass(1000.0));
            }
            assert_stay_in(&mut scene, &[small], 3.0, 300);
        }
    }
}

#[test]
fn a_kinematic_press_does_not_push_a_body_through_a_wall() {
    let mut scene = TestScene::new();
    room(&mut scene, 0, 2.0);
    let ball = scene.figure(Figure::Ball, Vec2::X, 0.2, RigidBody);
    scene.spawn(-1.0, 0.0, (Kinematic, PriorPosition::moving(Vec2::X * 3.0), BoxCollider::new(1.0, 9.0)));
    assert_stay_in(&mut scene, &[ball], 2.0, 120);
}

#[test]
fn fast_circles_do_not_pass_through_each_other() {
    let mut scene = TestScene::new();
    let fire = |index: u32| {
        [-1.0, 1.0].map(|side| {
            let at = Vec2::new(side * (3.0 + 0.01 * index as f32), index as f32);
            scene.figure(Figure::Ball, at, 0.1, moving(Vec2::X * -60.0 * side))
        })
    };
    let pairs: Vec<[Entity; 2]> = (0..100).map(fire).collect();
    scene.run(30);
    for [left, right] in pairs {
        assert_near!(scene.position(right).x - scene.position(left).x, 0.2, 0.01);
    }
}

#[test]
fn no_two_fast_shapes_pass_through_each_other() {
    for first in FIGURES {
        for second in FIGURES {
            let mut scene = TestScene::new();
            let [below, above] = [(first, -1.0), (second, 1.0)].map(|(figure, side)| {
                let body =
                    (PriorPosition::moving(Vec2::Y * -60.0 * side), LockedAxes { x: true, ..default() }, Mass(1.0));
                scene.figure(figure, Vec2::Y * 3.3 * side, 0.1, body)
            });
            scene.run(20);
            assert!(scene.position(below).y < scene.position(above).y, "{first:?} and {second:?}");
        }
    }
}

#[test]
fn a_near_miss_of_five_centimeters_is_not_deflected() {
    for bullet in FIGURES {
        for obstacle in FIGURES {
            for (speed, is_static) in [(10.0, true), (MAX_SPEED, true), (120.0, false)] {
                let mut scene = TestScene::new();
                let target = scene.figure(obstacle, Vec2::ZERO, 0.5, ());
                if !is_static {
                    scene.entity(target).insert(RigidBody);
                }
                let body = scene.figure(bullet, Vec2::new(-1.7, 0.65), 0.1, moving(Vec2::X * speed));
                scene.run(20);
                let expected = Vec2::new(-1.7 + 20.0 * STEP * speed, 0.65);
                assert!(scene.position(body).distance(expected) < 0.001, "{bullet:?} past {obstacle:?} at {speed}");
            }
        }
    }
}

#[test]
fn a_bullet_does_not_strike_what_is_behind_the_wall_that_stops_it() {
    let mut scene = TestScene::new();
    scene.line([Vec2::NEG_Y, Vec2::Y]);
    let target = scene.figure(Figure::Box, Vec2::X * 0.3, 0.2, RigidBody);
    scene.spawn(0.7, 0.0, (BoxCollider::new(0.1, 2.0), Restitution(1.0)));
    let bullet = scene.figure(Figure::Ball, Vec2::X * -0.3, 0.05, (moving(Vec2::X * MAX_SPEED), Mass(1.0)));
    scene.run(10);
    assert_near!(scene.position(bullet), Vec2::X * -0.05, 0.005);
    assert_eq!(scene.position(target), Vec2::X * 0.3);
}

#[test]
fn a_fast_sensor_reports_all_that_it_crossed_in_time_order() {
    #[derive(Resource, Default)]
    struct Crossed(Vec<(Entity, Option<IVec2>)>, usize);
    for figure in [Figure::Ball, Figure::Box, Figure::Cup, Figure::Capsule] {
        let mut scene = TestScene::new();
        scene.app.init_resource::<Crossed>();
        // Spawned in another order than they are crossed in, and all within one step's travel.
        let line = scene.line([Vec2::new(6.0, -1.0), Vec2::new(6.0, 1.0)]);
        let ball = scene.figure(Figure::Ball, Vec2::X, 0.1, RigidBody);
        let map = scene.map(Vec2::new(3.0, -0.5), &["#-"]);
        let wedge = scene.figure(Figure::Wedge, Vec2::X * 2.0, 0.2, ());
        scene.figure(Figure::Box, Vec2::new(1.5, 0.3), 0.2, ());
        let sensor = scene.figure(figure, Vec2::ZERO, 0.05, (Sensor, moving(Vec2::X * MAX_SPEED)));
        scene.entity(sensor).observe(|it: On<CollisionStarted>, mut crossed: ResMut<Crossed>| {
            crossed.0.push((it.second, it.second_cell))
        });
        scene.entity(sensor).observe(|_: On<CollisionEnded>, mut crossed: ResMut<Crossed>| crossed.1 += 1);
        scene.run(4);
        let Crossed(starts, ends) = scene.world().resource();
        assert_eq!(
            starts,
            &[(ball, None), (wedge, None), (map, Some(IVec2::ZERO)), (map, Some(IVec2::X)), (line, None)]
        );
        assert_eq!(*ends, 5);
    }
}

#[test]
fn a_many_sided_wheel_rolls_fast_without_being_held_back() {
    let mut scene = TestScene::with_floor();
    let wheel = PolygonCollider::try_from(RegularPolygon::new(0.5, 32)).unwrap();
    let motion = (PriorPosition::moving(Vec2::X * 90.0), PriorRotation::spinning(-180.0));
    let body = scene.spawn(0.0, 0.499, (motion, wheel));
    scene.run(1);
    assert_near!(scene.position(body).x, 90.0 * STEP, 0.05);
}

#[test]
fn a_plank_that_spins_five_centimeters_clear_of_a_floor_is_not_deflected() {
    let mut scene = TestScene::with_floor();
    let motion = (PriorPosition::moving(Vec2::X * 9.0), PriorRotation::spinning(100.0));
    let plank = scene.spawn(0.0, 1.05, (motion, BoxCollider::new(2.0, 0.02)));
    scene.run(60);
    assert_eq!((scene.velocity(plank), scene.spin(plank)), (Vec2::X * 9.0, 100.0));
}
