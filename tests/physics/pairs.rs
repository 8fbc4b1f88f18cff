//! The `Pairs` system parameter.

use bevy::ecs::{query::QueryFilter, system::SystemId};

use crate::support::*;

#[derive(Component)]
struct Red;

#[derive(Component)]
struct Blue;

type Sides = Vec<(Entity, Entity)>;

fn sides(pairs: impl Iterator<Item = Pair>) -> Sides {
    pairs.map(|pair| (pair.first, pair.second)).collect()
}

fn touching<A: QueryFilter + 'static, B: QueryFilter + 'static>(scene: &mut TestScene) -> Sides {
    scene.world().run_system_cached(|pairs: Pairs<A, B>| sides(pairs.touching())).expect("the plugin is added")
}

/// A system that gives what started and ended since it was last run.
fn reader(scene: &mut TestScene) -> impl Fn(&mut TestScene) -> (Sides, Sides) + use<> {
    let read = |pairs: Pairs<With<Red>, ()>| (sides(pairs.started()), sides(pairs.ended()));
    let id: SystemId<(), (Sides, Sides)> = scene.world().register_system(read);
    move |scene| scene.world().run_system(id).expect("it is registered")
}

#[test]
fn sides_come_in_the_order_asked_for_and_each_pair_once_even_asleep() {
    let mut scene = TestScene::new();
    scene.settings().sleeping = true;
    let floor = scene.floor();
    let [red, blue, top] = [0.5, 1.5, 2.5].map(|y| scene.block(0.0, y, 1.0, 1.0));
    scene.entity(red).insert(Red);
    for it in [blue, top] {
        scene.entity(it).insert(Blue);
    }
    scene.run(120);
    assert_eq!(scene.stats().sleeping, 3);
    assert_eq!(touching::<With<Red>, With<Blue>>(&mut scene), [(red, blue)]);
    assert_eq!(touching::<With<Blue>, With<Red>>(&mut scene), [(blue, red)]);
    assert_eq!(touching::<With<Blue>, With<Blue>>(&mut scene), [(blue, top)]);
    assert_eq!(touching::<(), With<Red>>(&mut scene), [(floor, red), (blue, red)]);

    let on_floor = scene.touching()[0];
    assert_near!(on_floor.normal, Vec2::Y, 1e-4);
    assert_near!(on_floor.point, Vec2::ZERO, 0.005);
    assert_near!(on_floor.impulse, 3.0 * GRAVITY * STEP, 0.005);
}

#[test]
fn a_compound_body_is_one_side_and_a_marked_part_can_be_one_too() {
    let mut scene = TestScene::new();
    let read = reader(&mut scene);
    read(&mut scene);
    let floor = scene.floor();
    let body = scene.spawn(0.0, 1.0, (RigidBody, Gravity::default(), Red));
    let legs = [-1.0, 1.0].map(|x| scene.spawn(x, 0.0, (BoxCollider::new(1.0, 1.0), ChildOf(body))));
    scene.entity(legs[1]).insert(Blue);
    scene.run(40);
    assert_eq!(read(&mut scene), (vec![(body, floor)], vec![]));
    assert_eq!(touching::<With<Red>, ()>(&mut scene), [(body, floor)]);
    assert_eq!(touching::<With<Blue>, ()>(&mut scene), [(legs[1], floor)]);
    assert_eq!(touching::<Without<Red>, Without<Red>>(&mut scene), []);
    assert_near!(scene.touching()[0].impulse, 2.0 * GRAVITY * STEP, 0.005);
    scene.entity(legs[0]).despawn();
    scene.run(10);
    assert_eq!(read(&mut scene), (vec![], vec![]));
}

#[test]
fn a_reader_in_update_sees_each_start_and_end_once_at_any_frame_rate() {
    #[derive(Resource, Default)]
    struct Counts(usize, usize);

    for frame_rate in [30, 60, 240] {
        let mut scene = TestScene::with_floor();
        scene.set_frame_rate(frame_rate.into());
        scene.app.init_resource::<Counts>().add_systems(
            Update,
            |pairs: Pairs<With<Red>, ()>, mut counts: ResMut<Counts>| {
                counts.0 += pairs.started().count();
                counts.1 += pairs.ended().count();
            },
        );
        let ball = scene.ball(0.0, 1.75, 0.5);
        scene.entity(ball).insert((Restitution(1.0), Red));
        scene.run(10 * frame_rate);
        let counts = scene.world().resource::<Counts>();
        assert_eq!((counts.0, counts.1), (10, 10));
    }
}

#[test]
fn a_system_that_was_away_gets_everything_or_past_the_limit_the_net_change() {
    for away in [Pairs::<(), ()>::REMEMBERED_STEPS as u32, 200] {
        let mut scene = TestScene::new();
        let read = reader(&mut scene);
        let floor = scene.floor();
        let [leaves, arrives, visits, stays, dies] = [(0.0, 0.5), (3.0, 1.0), (6.0, 1.75), (9.0, 0.5), (12.0, 0.5)]
            .map(|(x, y)| {
                let ball = scene.ball(x, y, 0.5);
                scene.entity(ball).insert(Red).id()
            });
        scene.entity(visits).insert(Restitution(1.0));
        scene.run(5);
        assert_eq!(read(&mut scene).0, [(leaves, floor), (stays, floor), (dies, floor)]);
        scene.entity(leaves).insert(Gravity::scaled(-1.0));
        scene.entity(dies).despawn();
        scene.run(away);
        let expected = if away == 200 {
            (vec![(arrives, floor)], vec![(leaves, floor)])
        } else {
            (vec![(arrives, floor), (visits, floor)], vec![(leaves, floor), (visits, floor)])
        };
        assert_eq!(read(&mut scene), expected);
        assert_eq!(read(&mut scene), (vec![], vec![]));
    }
}

#[test]
fn a_run_that_does_not_look_still_counts_as_a_run() {
    let mut scene = TestScene::with_floor();
    let ball = scene.ball(0.0, 0.6, 0.5);
    scene.app.add_systems(Update, |pairs: Pairs, stats: Res<VerletStats>| {
        assert!(stats.steps < 30 || pairs.started().count() == 0)
    });
    scene.run(40);
    assert_eq!(scene.touching()[0].second, ball);
}

#[test]
fn within_agrees_with_brute_force() {
    let mut scene = TestScene::new();
    let mut random = fastrand::Rng::with_seed(3);
    let mut balls = Vec::new();
    for index in 0..300 {
        let velocity = Vec2::new(random.f32() - 0.5, random.f32() - 0.5) * 60.0;
        let ball = scene.spawn(30.0 * random.f32(), 30.0 * random.f32(), (CircleCollider::new(0.4), Restitution(1.0)));
        match index % 5 {
            0 => scene.entity(ball).insert(Red),
            1 => scene.entity(ball).insert((Red, PriorPosition::moving(velocity))),
            _ => scene.entity(ball).insert((Blue, PriorPosition::moving(velocity))),
        };
        balls.push((ball, index % 5 < 2));
    }
    for _ in 0..20 {
        scene.run(1);
        let within = |pairs: Pairs<With<Blue>, With<Red>>| sides(pairs.within(1.5));
        let mut found = scene.world().run_system_cached(within).expect("the plugin is added");
        let of_color = |red: bool| balls.iter().filter(move |ball| ball.1 == red).map(|ball| ball.0);
        let mut expected: Sides = of_color(false).flat_map(|blue| of_color(true).map(move |red| (blue, red))).collect();
        expected.retain(|&(blue, red)| scene.position(blue).distance(scene.position(red)) - 0.8 <= 1.5);
        found.sort();
        expected.sort();
        assert!(!expected.is_empty() && found == expected);
    }
}

#[test]
fn within_measures_boxes_from_corner_to_corner() {
    let mut scene = TestScene::new();
    scene.spawn(0.0, 0.0, (RigidBody, BoxCollider::new(2.0, 2.0)));
    scene.wall(5.0, 6.0, 2.0, 2.0);
    scene.run(1);
    let within = |In(distance): In<f32>, pairs: Pairs| pairs.within(distance).collect::<Vec<Pair>>();
    let mut within =
        |distance: f32| scene.world().run_system_cached_with(within, distance).expect("the plugin is added");
    assert_eq!((within(4.9).len(), within(f32::NAN).len()), (0, 0));
    for distance in [5.1, f32::INFINITY] {
        let found = within(distance);
        assert!(matches!(found[..], [pair] if pair.distance == 5.0 && pair.point == Vec2::new(4.0, 5.0)), "{found:?}");
    }
}

#[test]
fn a_merge_rule_never_uses_one_fruit_twice() {
    #[derive(Component)]
    struct Fruit(u32);

    for frame_rate in [30, 240] {
        let mut scene = TestScene::with_floor();
        scene.set_frame_rate(frame_rate.into());
        let merge = |mut commands: Commands, pairs: Pairs<With<Fruit>, With<Fruit>>, fruits: Query<&Fruit>| -> Result {
            for pair in pairs.touching() {
                let weight = fruits.get(pair.first)?.0;
                if weight == fruits.get(pair.second)?.0 {
                    commands.entity(pair.first).kill();
                    commands.entity(pair.second).kill();
                    let body = (RigidBody, Gravity::default(), CircleCollider::new(0.5));
                    commands.spawn((Fruit(2 * weight), body, Transform::from_translation(pair.point.extend(0.0))));
                }
            }
            Ok(())
        };
        scene.app.add_systems(Update, merge);
        for index in 0..100 {
            let fruit = scene.ball(0.99 * (index % 10) as f32, 0.5 + 0.99 * (index / 10) as f32, 0.5);
            scene.entity(fruit).insert(Fruit(1));
        }
        scene.run(3 * frame_rate);
        let world = scene.world();
        let weights: Vec<u32> =
            world.query_filtered::<&Fruit, Without<DeathFlag>>().iter(world).map(|fruit| fruit.0).collect();
        assert!(weights.len() < 60);
        assert_eq!(weights.iter().sum::<u32>(), 100);
    }
}

#[test]
fn every_sensor_of_a_horde_sees_the_player_in_its_range() {
    let mut scene = TestScene::new();
    let player: Entity = scene.spawn(0.0, 0.0, (PriorPosition::default(), CircleCollider::new(0.1)));
    let places = (0..784).map(|index| (Vec2::new((index % 28) as f32, (index / 28) as f32) - 13.5) * 0.9);
    for place in places.clone() {
        scene.spawn(place.x, place.y, (PriorPosition::default(), Sensor, CircleCollider::new(10.0)));
    }
    scene.run(2);
    let seen: usize = scene.touching().iter().filter(|pair| pair.first == player || pair.second == player).count();
    assert_eq!(seen, places.filter(|place| place.length() < 10.1).count());
    assert_eq!(scene.warnings(), [""; 0]);
}

#[test]
fn starts_reach_a_param_set_and_wait_for_a_system_that_is_skipped() {
    #[derive(Resource, Default)]
    struct Starts([usize; 2]);
    type Reds<'w, 's> = Pairs<'w, 's, With<Red>, ()>;

    let mut scene = TestScene::with_floor();
    let in_a_set = |mut set: ParamSet<(Reds, Query<&mut Transform>)>, mut starts: ResMut<Starts>| {
        _ = set.p0().touching().count();
        starts.0[0] += set.p0().started().count();
    };
    let skipped = |pairs: Reds, _: Single<&Blue>, mut starts: ResMut<Starts>| {
        starts.0[1] += pairs.started().count();
    };
    scene.app.init_resource::<Starts>().add_systems(Update, (in_a_set, skipped));
    let block = scene.block(0.0, 0.6, 1.0, 1.0);
    scene.entity(block).insert(Red);
    for wait in [30, 200] {
        scene.run(wait);
        assert_eq!(scene.world().resource::<Starts>().0, [1, 0]);
    }
    let start = VerletSnapshot::capture(scene.world()).expect("no step is under way");
    scene.world().spawn(Blue);
    scene.run(5);
    assert_eq!(scene.world().resource::<Starts>().0, [1, 1]);
    start.restore(scene.world()).expect("it is this world's");
    scene.run(5);
    assert_eq!(scene.world().resource::<Starts>().0, [1, 2], "only the skipped system had yet to see the start");
}
