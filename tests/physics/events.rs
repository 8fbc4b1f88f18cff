//! `CollisionStarted` and `CollisionEnded`.

use bevy::ecs::entity_disabling::Disabled;

use crate::support::*;

#[derive(Resource, Default, Clone)]
struct Heard {
    starts: Vec<CollisionStarted>,
    ends: Vec<CollisionEnded>,
}

/// Reads the messages in `Update`.
fn listening(mut scene: TestScene) -> TestScene {
    let listen = |mut starts: MessageReader<CollisionStarted>,
                  mut ends: MessageReader<CollisionEnded>,
                  mut heard: ResMut<Heard>| {
        heard.starts.extend(starts.read());
        heard.ends.extend(ends.read());
    };
    scene.app.init_resource::<Heard>().add_systems(Update, listen);
    scene
}

fn heard(scene: &mut TestScene) -> Heard {
    scene.world().resource::<Heard>().clone()
}

fn counts(scene: &mut TestScene) -> (usize, usize) {
    let heard = heard(scene);
    (heard.starts.len(), heard.ends.len())
}

#[test]
fn a_hard_landing_is_announced_once_with_its_strength() {
    for extra in 0..12 {
        at_both_scales(|scene| {
            let mut scene = listening(scene);
            scene.settings().sleeping = extra % 2 == 0;
            let floor = scene.floor();
            let balls =
                [(2.0, 5.0 + 0.003 * extra as f32), (5.0, 0.05)].map(|(x, height)| scene.ball(x, height + 0.5, 0.5));
            for ball in balls {
                scene.entity(ball).insert((Mass(1.0), CollisionEvents));
            }
            scene.run(360);
            assert_eq!(counts(&mut scene), (2, 0));
            let hit = heard(&mut scene).starts[1];
            assert_eq!((hit.first, hit.second, hit.normal), (balls[0], floor, Vec2::NEG_Y));
            assert_near!(hit.approach_speed / scene.units, 10.0, 0.2);
            assert_near!(hit.impulse / scene.units, 10.0, 0.5);
            assert_near!(hit.point / scene.units, Vec2::X * 2.0, 0.01);
        });
    }
}

#[test]
fn each_bounce_is_read_exactly_once_at_any_frame_rate() {
    for frame_rate in [30, 60, 240] {
        let mut scene = listening(TestScene::with_floor());
        scene.set_frame_rate(frame_rate.into());
        let ball = scene.ball(0.0, 1.75, 0.5);
        scene.entity(ball).insert((Restitution(1.0), CollisionEvents));
        scene.ball(5.0, 1.0, 0.5);
        scene.run(10 * frame_rate);
        assert_eq!(counts(&mut scene), (10, 10));
        assert_near!(heard(&mut scene).starts[0].impulse / scene.get::<ComputedMass>(ball).mass(), 10.0, 0.01);
    }
}

#[test]
fn observers_on_either_side_hear_it_with_their_own_entity_first() {
    let mut scene = TestScene::new();
    scene.app.init_resource::<Heard>();
    let goal = scene.spawn(0.0, 0.0, (Sensor, BoxCollider::new(2.0, 2.0)));
    let body = scene.spawn(0.0, 3.0, (RigidBody, Gravity::default()));
    let part = scene.spawn(0.0, 0.0, (CircleCollider::new(0.5), ChildOf(body)));
    for entity in [goal, body] {
        scene.entity(entity).observe(|start: On<CollisionStarted>, mut heard: ResMut<Heard>| heard.starts.push(*start));
        scene.entity(entity).observe(|end: On<CollisionEnded>, mut heard: ResMut<Heard>| heard.ends.push(*end));
    }
    scene.run(90);
    let heard = heard(&mut scene);
    let starts: Vec<_> =
        heard.starts.iter().map(|it| (it.first, it.second, it.first_collider, it.second_collider, it.normal)).collect();
    assert_eq!(starts, [(goal, body, goal, part, Vec2::Y), (body, goal, part, goal, Vec2::NEG_Y)]);
    assert_eq!(heard.ends.iter().map(|it| it.first).collect::<Vec<_>>(), [goal, body]);
}

#[test]
fn a_start_gets_one_end_however_the_ball_leaves_the_sensor() {
    let exits: [fn(EntityWorldMut); 7] = [
        |it| it.despawn(),
        |mut it| _ = it.kill(),
        |mut it| _ = it.remove_physics(),
        |mut it| _ = it.insert(Disabled),
        |mut it| _ = it.insert(CircleCollider::new(-1.0)),
        |mut it| _ = it.teleport(Vec2::X * 50.0),
        |mut it| _ = it.insert(CollisionLayers::new(Layers::NONE, Layers::NONE)),
    ];
    for (exit, delay) in exits.into_iter().flat_map(|exit| [0, 1, 10].map(|delay| (exit, delay))) {
        let mut scene = listening(TestScene::new());
        scene.spawn(0.0, 0.0, (Sensor, BoxCollider::new(2.0, 2.0)));
        let ball = scene.ball(0.0, 2.0, 0.5);
        while counts(&mut scene).0 == 0 {
            scene.run(1);
        }
        scene.run(delay);
        exit(scene.entity(ball));
        scene.run(1);
        assert_eq!((counts(&mut scene), scene.touching().len()), ((1, 1), 0));
        scene.run(60);
        assert_eq!(counts(&mut scene), (1, 1));
    }
}

#[test]
fn asking_or_ceasing_to_ask_in_mid_touch_keeps_starts_and_ends_paired() {
    let mut scene = listening(TestScene::with_floor());
    scene.settings().sleeping = true;
    let body = scene.block(0.0, 0.5, 1.0, 1.0);
    scene.run(60);
    scene.entity(body).insert(CollisionEvents);
    scene.run(60);
    scene.entity(body).remove::<CollisionEvents>();
    scene.run(60);
    assert_eq!(counts(&mut scene), (1, 0));
    scene.set_velocity(body, 0.0, 3.0);
    scene.run(120);
    assert_eq!(counts(&mut scene), (1, 1));
}

#[test]
fn a_sensor_put_over_a_sleeper_reports_it_and_lets_it_sleep() {
    let mut scene = listening(TestScene::with_floor());
    scene.settings().sleeping = true;
    let body = scene.block(0.0, 0.5, 1.0, 1.0);
    scene.run(60);
    let sensor = scene.spawn(0.0, 1.0, (Sensor, CircleCollider::new(0.5)));
    scene.run(2);
    assert_eq!(counts(&mut scene), (1, 0));
    scene.nudge(sensor, 0.0, 0.52);
    scene.run(2);
    assert_eq!((counts(&mut scene), scene.is_asleep(body)), ((1, 1), true));
}

#[test]
fn a_fast_ball_that_crosses_a_thin_sensor_within_a_step_is_reported() {
    let mut scene = listening(TestScene::new());
    scene.spawn(0.0, 0.0, (Sensor, BoxCollider::new(0.05, 2.0)));
    scene.spawn(-5.0, 0.0, (PriorPosition::moving(Vec2::X * 200.0), CircleCollider::new(0.05)));
    scene.run(5);
    assert_eq!(counts(&mut scene), (1, 1));
}

#[test]
fn a_handler_that_despawns_both_sides_never_hears_of_a_dead_entity() {
    let mut scene = listening(TestScene::new());
    scene.app.add_observer(|hit: On<CollisionStarted>, alive: Query<()>, mut commands: Commands| {
        assert!(alive.contains(hit.first) && alive.contains(hit.second));
        commands.entity(hit.first).despawn();
    });
    for row in 0..100 {
        let ball = (PriorPosition::moving(Vec2::X * 10.0), CircleCollider::new(0.05));
        scene.spawn(2.0, row as f32, (RigidBody, CircleCollider::new(0.3), CollisionEvents));
        scene.spawn(0.0, row as f32, ball);
        scene.spawn(-10.0 * STEP, row as f32, ball);
    }
    scene.run(60);
    assert_eq!((scene.stats().bodies, counts(&mut scene), scene.warnings().len()), (100, (100, 100), 0));
}

#[test]
fn replacing_a_touching_ball_in_every_step_leaves_no_dead_contact() {
    let mut scene = listening(TestScene::with_floor());
    scene.settings().sleeping = true;
    scene.wall(-5.5, 5.0, 1.0, 10.0);
    scene.wall(5.5, 5.0, 1.0, 10.0);
    let mut random = fastrand::Rng::with_seed(2);
    let mut add_ball = |scene: &mut TestScene| {
        let ball = scene.ball(9.0 * random.f32() - 4.5, 0.3 + 0.5 * random.f32(), 0.3);
        let layer = Layers::bit(random.u32(1..3));
        scene.entity(ball).insert((CollisionEvents, CollisionLayers::new(layer, [layer, Layers::DEFAULT])));
    };
    for _ in 0..50 {
        add_ball(&mut scene);
    }
    for step in 0..10_000 {
        scene.run(1);
        let touching = scene.touching();
        let starts = scene.world().resource::<Heard>().starts.len();
        let ends = scene.world().resource::<Heard>().ends.len();
        assert_eq!((starts - ends, scene.stats().bodies), (touching.len(), 50));
        if let Some(pair) = touching.get(step % touching.len().max(1)) {
            scene.entity(pair.second).despawn();
            add_ball(&mut scene);
        }
    }
}

#[test]
fn a_level_of_compound_bodies_can_be_torn_down_and_rebuilt() {
    let mut scene = listening(TestScene::new());
    for _ in 0..100 {
        let level = scene.spawn(0.0, 0.0, ());
        for index in 0..20 {
            let body = scene.spawn(0.99 * index as f32, 0.0, (RigidBody, CollisionEvents, ChildOf(level)));
            for x in [-0.25, 0.25] {
                scene.spawn(x, 0.0, (BoxCollider::new(0.5, 1.0), ChildOf(body)));
            }
        }
        scene.run(2);
        assert_eq!((scene.stats().colliders, scene.touching().len()), (40, 19));
        scene.entity(level).despawn();
        scene.run(1);
        assert_eq!((scene.stats().colliders, scene.stats().pairs), (0, 0));
    }
    assert_eq!((counts(&mut scene), scene.warnings().len()), ((1900, 1900), 0));
}
