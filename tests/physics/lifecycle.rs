//! Leaving the world, or the physics.

use crate::support::*;

#[derive(Resource, Default)]
struct Deaths(Vec<Entity>);

fn record_deaths(scene: &mut TestScene) {
    scene.app.init_resource::<Deaths>();
    scene.app.add_observer(|death: On<Insert, DeathFlag>, mut deaths: ResMut<Deaths>| deaths.0.push(death.entity));
}

#[test]
fn a_killed_entity_stays_readable_until_despawn_and_goes_with_its_children() {
    let mut scene = TestScene::new();
    record_deaths(&mut scene);
    let body = scene.block(0.0, 0.0, 1.0, 1.0);
    let child = scene.spawn(0.0, 0.0, (ChildOf(body), DeathFlag));
    let last_look = move |bodies: Query<&Transform, With<DeathFlag>>| assert!(bodies.contains(body));
    scene.app.add_systems(FixedPostUpdate, last_look.after(VerletSystems::Writeback).before(VerletSystems::Despawn));
    scene.entity(body).kill().kill();
    scene.run(1);
    assert!(!scene.exists(body) && !scene.exists(child));
    assert_eq!(scene.world().resource::<Deaths>().0, [child, body]);
}

#[test]
fn commands_on_an_entity_that_is_gone_do_nothing() {
    let mut scene = TestScene::new();
    let body = scene.block(0.0, 0.0, 1.0, 1.0);
    scene.run(1);
    let mut commands = scene.world().commands();
    commands.entity(body).despawn();
    commands.entity(body).kill().teleport(Vec2::ONE).remove_physics();
    scene.world().flush();
    scene.run(1);
    assert_eq!((scene.stats().bodies, scene.warnings()), (0, vec![]));
}

#[test]
fn a_flagged_wall_stops_nothing_even_if_flagged_in_mid_step() {
    for set in [VerletSystems::Prepare, VerletSystems::Solve] {
        let mut scene = TestScene::new();
        let level = scene.spawn(0.0, 0.0, ());
        scene.spawn(1.1, 0.0, (BoxCollider::new(1.0, 1.0), ChildOf(level)));
        let ball = scene.spawn(0.0, 0.0, (PriorPosition::moving(Vec2::X * 30.0), CircleCollider::new(0.5)));
        let kill = move |mut commands: Commands| _ = commands.entity(level).kill();
        let after_collide =
            if set == VerletSystems::Solve { kill.after(VerletSystems::Collide) } else { kill.into_configs() };
        scene.app.add_systems(FixedPostUpdate, after_collide.before(set));
        scene.run(1);
        assert_eq!(scene.velocity(ball), Vec2::X * 30.0);
    }
}

#[test]
fn a_lifetime_ends_on_time_and_waits_out_a_pause() {
    let mut scene = TestScene::new();
    record_deaths(&mut scene);
    let spark = scene.spawn(0.0, 0.0, Lifetime::seconds(0.5));
    let forever = scene.spawn(0.0, 0.0, Lifetime::seconds(f32::NAN));
    scene.run(29);
    scene.settings().paused = true;
    scene.run(10);
    assert!(scene.exists(spark));
    scene.settings().paused = false;
    scene.run(1);
    assert!(!scene.exists(spark) && scene.exists(forever));
    assert_eq!(scene.world().resource::<Deaths>().0, [spark]);
}

#[test]
fn a_body_that_leaves_the_bounds_is_flagged_and_a_wall_outside_is_not() {
    let mut scene = TestScene::new();
    record_deaths(&mut scene);
    scene.settings().bounds = Some(Rect::new(-5.0, -4.9, 5.0, 5.0));
    let ball = scene.ball(0.0, 0.0, 0.5);
    let wall = scene.wall(50.0, 0.0, 1.0, 1.0);
    scene.run(59);
    assert!(scene.exists(ball));
    scene.run(1);
    assert!(!scene.exists(ball) && scene.exists(wall));
    assert_eq!(scene.world().resource::<Deaths>().0, [ball]);
}

#[test]
fn remove_physics_leaves_the_entity_as_if_it_never_had_any() {
    let mut scene = TestScene::new();
    let body = scene.block(0.0, 0.0, 1.0, 1.0);
    let plain = scene.spawn(0.0, 0.0, ());
    let extras =
        (LinearDrag(1.0), AngularDrag(1.0), Acceleration(Vec2::X), CircleCollider::new(1.0), NoSmoothing, IgnoreScale);
    scene.entity(body).insert((
        extras,
        Mass(1.0),
        Density(1.0),
        CenterOfMass(Vec2::X),
        Friction(1.0),
        Restitution(1.0),
    ));
    let mortal = scene.spawn(0.0, 0.0, (RigidBody, Lifetime::seconds(0.5)));
    scene.run(10);
    let position = scene.position(body);
    scene.entity(body).remove_physics();
    scene.entity(mortal).remove_physics();
    scene.run(30);
    assert_eq!(scene.entity(body).archetype().id(), scene.entity(plain).archetype().id());
    assert_eq!((scene.position(body), scene.stats().bodies, scene.stats().colliders), (position, 0, 0));
    assert!(!scene.exists(mortal));
}

#[test]
fn despawning_a_support_is_safe_at_any_point_of_a_step_and_any_frame_rate() {
    use VerletSystems::*;
    for frame_rate in [30, 240] {
        for sets in [Prepare, Integrate, Collide, Solve, Writeback, Despawn].windows(2) {
            let mut scene = TestScene::with_floor();
            scene.set_frame_rate(frame_rate.into());
            let bottom = scene.block(0.0, 0.5, 1.0, 1.0);
            let top = scene.block(0.0, 1.5, 1.0, 1.0);
            scene.run(frame_rate);
            let despawn = move |mut commands: Commands| commands.entity(bottom).despawn();
            scene.app.add_systems(FixedPostUpdate, despawn.run_if(run_once).after(sets[0]).before(sets[1]));
            scene.run(frame_rate);
            assert_near!(scene.position(top).y, 0.5, 0.005);
            assert_eq!((scene.stats().bodies, scene.stats().pairs), (1, 1));
        }
    }
}

#[test]
fn a_cloned_body_is_a_body_of_its_own() {
    let mut scene = TestScene::with_floor();
    let body = scene.block(0.0, 3.0, 1.0, 1.0);
    scene.run(10);
    let clone = scene.entity(body).clone_and_spawn();
    scene.nudge(clone, 5.0, 0.0);
    scene.run(90);
    assert_near!(scene.position(body), Vec2::new(0.0, 0.5), 0.005);
    assert_near!(scene.position(clone), Vec2::new(5.0, 0.5), 0.005);
}

#[test]
fn random_changes_to_a_hierarchy_leave_the_books_straight() {
    for seed in 0..20 {
        let mut scene = TestScene::new();
        let mut random = fastrand::Rng::with_seed(seed);
        scene.settings().sleeping = true;
        scene.app.add_systems(Update, |pairs: Pairs| assert!(pairs.within(0.1).all(|pair| pair.distance <= 0.1)));
        let mut entities: Vec<Entity> = Vec::new();
        for _ in 0..600 {
            entities.retain(|&entity| scene.exists(entity));
            entities.push(scene.spawn(4.0 * random.f32(), 4.0 * random.f32(), ()));
            for _ in 0..4 {
                let index = random.usize(..entities.len());
                let older = entities[random.usize(..=index)];
                let has_parent = older != entities[index] && scene.exists(older);
                let Ok(mut entity) = scene.world().get_entity_mut(entities[index]) else { continue };
                match random.u8(..19) {
                    14 => _ = entity.insert(Sensor),
                    15 => _ = entity.insert(Kinematic),
                    16 => _ = entity.insert((Driven, CollisionEvents)),
                    17 => _ = entity.insert(IgnoreCollisions::with(older)),
                    18 => _ = entity.insert(CollisionLayers::new(Layers(random.u32(..4)), Layers(random.u32(..4)))),
                    0 | 1 => _ = entity.insert(RigidBody),
                    2 | 3 => _ = entity.insert(BoxCollider::new(0.2 + random.f32(), 1.0)),
                    4 => _ = entity.insert(CircleCollider::new(0.5)),
                    5 | 6 if has_parent => _ = entity.insert(ChildOf(older)),
                    7 => _ = entity.remove::<ChildOf>(),
                    8 => _ = entity.remove::<PriorPosition>(),
                    9 => _ = entity.remove::<BoxCollider>(),
                    10 => _ = entity.remove_physics(),
                    11 => _ = entity.kill(),
                    12 => entity.despawn(),
                    _ => _ = entity.teleport(Vec2::splat(4.0 * random.f32())),
                }
            }
            scene.run(if random.u8(..50) == 0 { 60 } else { random.u32(..2) });
        }
        scene.run(2);
        let world = scene.world();
        let bodies = world.query::<&PriorPosition>().iter(world).count();
        let colliders =
            world.query::<&BoxCollider>().iter(world).count() + world.query::<&CircleCollider>().iter(world).count();
        assert_eq!((scene.stats().bodies, scene.stats().colliders, scene.warnings()), (bodies, colliders, vec![]));
    }
}

#[test]
fn a_body_goes_on_after_its_lifetime_is_removed_with_what_that_requires() {
    let mut scene = TestScene::new();
    let body = scene.spawn(0.0, 0.0, (PriorPosition::moving(Vec2::X), Lifetime::seconds(0.5)));
    scene.run(10);
    scene.entity(body).remove_with_requires::<Lifetime>();
    scene.run(50);
    assert_near!(scene.position(body).x, 1.0, 1e-5);
}
