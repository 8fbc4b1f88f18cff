//! What happens at the limits, and past them.

use std::{collections::VecDeque, time::Duration};

use bevy::time::TimeUpdateStrategy;

use crate::support::*;

fn heap(scene: &mut TestScene, count: usize, at: Vec2) -> Vec<Entity> {
    (0..count).map(|_| scene.ball(at.x, at.y, 0.1)).collect()
}

#[test]
fn ten_thousand_bodies_on_one_point_get_one_message_few_pairs_and_a_floor() {
    for is_teleported in [false, true] {
        let mut scene = TestScene::with_floor();
        let balls = heap(&mut scene, 10_000, Vec2::Y * 0.5);
        if is_teleported {
            let place = |index: u16| Vec2::new(f32::from(index % 100), f32::from(1 + index / 100)) * 0.21;
            for (index, &ball) in (0..).zip(&balls) {
                scene.entity(ball).teleport(place(index));
            }
            scene.run(3);
            for &ball in balls.iter() {
                scene.entity(ball).teleport(Vec2::Y * 0.5);
            }
        }
        let heap = allocation_counter::measure(|| scene.run(30));
        assert!(matches!(&scene.warnings()[..], [only] if only.contains("over 256 other colliders lie on top of it")));
        // All of their pairs would be 50 million.
        assert!(scene.stats().pairs < 100_000 && heap.bytes_max < 100 << 20, "{:?} {heap:?}", scene.stats());
        assert!(balls.iter().all(|&ball| scene.position(ball).y > 0.05));
    }
}

#[test]
fn a_heap_spreads_until_all_collide_again_and_a_rewind_into_that_replays_the_same_bits() {
    let mut scene = TestScene::new();
    scene.settings().gravity = Vec2::ZERO;
    scene.settings().sleeping = true;
    let mut balls = heap(&mut scene, 330, Vec2::ZERO);
    scene.run(10);
    for ball in balls.drain(300..) {
        scene.world().despawn(ball);
    }
    scene.run(1);
    let snapshot = scene.capture();
    scene.run(20);
    let first_time = scene.bits(&balls);
    scene.restore(&snapshot);
    scene.run(20);
    assert_eq!(scene.bits(&balls), first_time);

    scene.run(900);
    let places: Vec<Vec2> = balls.iter().map(|&ball| scene.position(ball)).collect();
    for (index, place) in places.iter().enumerate() {
        assert!(places[..index].iter().all(|other| other.distance(*place) > 0.18), "two overlap at {place}");
    }
    assert_eq!(scene.warnings().len(), 1);
}

#[test]
fn a_large_sensor_and_bodies_that_ignore_each_other_are_no_crowd() {
    let mut scene = TestScene::new();
    scene.spawn(0.0, 0.0, (RigidBody, Sensor, CircleCollider::new(5.0)));
    for spark in heap(&mut scene, 400, Vec2::ZERO) {
        scene.entity(spark).insert(CollisionLayers::new(Layers::bit(1), Layers::DEFAULT));
    }
    scene.run(2);
    assert_eq!((scene.touching().len(), scene.warnings()), (400, Vec::new()));
}

#[test]
fn a_hitch_of_five_seconds_disturbs_no_stack() {
    for (plugin, longest_frame) in [
        (VerletPlugin::default(), 0.25),
        (VerletPlugin::default(), 10.0),
        (VerletPlugin::default().in_schedule(Update), 0.25),
        (VerletPlugin::default().in_schedule(Update), 10.0),
    ] {
        let mut scene = TestScene::with_plugin(1.0, plugin);
        scene.world().resource_mut::<Time<Virtual>>().set_max_delta(Duration::from_secs_f32(longest_frame));
        scene.floor();
        let stack = [0.5, 1.5, 2.5, 3.5, 4.5, 5.5].map(|y| scene.block(0.004 * y, y, 1.0, 1.0));
        scene.run(300);
        let before = stack.map(|it| scene.position(it));
        scene.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(5)));
        for _ in 0..60 {
            scene.run(1);
            scene.set_frame_rate(60.0);
            for (block, place) in stack.into_iter().zip(before) {
                assert_near!(scene.position(block), place, 0.005);
                assert_near!(scene.velocity(block), Vec2::ZERO, 0.03);
            }
        }
    }
}

#[test]
fn too_many_substeps_get_one_message() {
    let mut scene = TestScene::with_floor();
    let block = scene.block(0.0, 0.6, 1.0, 1.0);
    scene.settings().substep_hz = 1e9;
    scene.run(30);
    assert!(matches!(&scene.warnings()[..], [only] if only.contains("needs over 1024 substeps")));
    assert_near!(scene.position(block).y, 0.5, 0.005);
}

#[test]
fn replacing_a_ball_in_every_step_grows_neither_the_heap_nor_a_snapshot() {
    let mut built = None;
    let mut heap = allocation_counter::measure(|| built = Some(TestScene::with_floor())).bytes_current;
    let mut scene = built.expect("it was built");
    let mut balls = VecDeque::new();
    let mut random = fastrand::Rng::with_seed(36);
    let sizes = [2_000, 48_000].map(|steps| {
        let run = || {
            for _ in 0..steps {
                balls.push_back(scene.ball(20.0 * random.f32(), 2.0, 0.2));
                scene.entity(balls[balls.len() - 1]).insert(CollisionEvents);
                for oldest in balls.drain(..balls.len().saturating_sub(200)) {
                    scene.world().despawn(oldest);
                }
                scene.run(1);
            }
        };
        heap += allocation_counter::measure(run).bytes_current;
        let mut snapshot = None;
        let taken = allocation_counter::measure(|| snapshot = Some(scene.capture())).bytes_total;
        [heap as f64, taken as f64]
    });
    assert!((0..2).all(|it| sizes[1][it] < 1.1 * sizes[0][it]), "heap and snapshot grew as {sizes:?}");
}
