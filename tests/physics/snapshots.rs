//! What a snapshot has, and what restoring it does to entities.

use bevy::ecs::{entity::EntityHashMap, entity_disabling::Disabled};

use crate::{scenes, support::*};

#[test]
fn restoring_is_no_edit() {
    at_both_scales(|mut scene| {
        let body = scene.spawn(0.0, 0.0, PriorPosition::moving(Vec2::X * 3.0 * scene.units));
        scene.run(20);
        let snapshot = scene.capture();
        scene.run(5);
        scene.restore(&snapshot);
        assert_near!(scene.position(body).x, 1.0, 1e-4);
        scene.run(20);
        assert_near!(scene.position(body).x, 2.0, 1e-4);
        assert_near!(scene.velocity(body).x, 3.0, 1e-4);
    });
}

#[test]
fn a_restored_body_is_drawn_where_it_was_even_while_paused() {
    let mut scene = TestScene::new();
    let body = scene.spawn(0.0, 0.0, PriorPosition::moving(Vec2::X * 3.0));
    scene.run(20);
    let snapshot = scene.capture();
    scene.run(40);
    scene.settings().paused = true;
    scene.restore(&snapshot);
    scene.run(3);
    assert!(scene.settings().paused);
    assert_near!(scene.drawn_position(body).x, 1.0, 3.01 * STEP);
    scene.settings().paused = false;
    scene.run(20);
    assert_near!(scene.position(body).x, 2.0, 1e-4);
}

#[test]
fn an_edit_that_no_step_has_taken_is_in_the_snapshot() {
    let mut scene = TestScene::new();
    let body = scene.spawn(0.0, 0.0, PriorPosition::default());
    scene.run(1);
    scene.nudge(body, 0.1, 0.0);
    let snapshot = scene.capture();
    for _ in 0..2 {
        scene.run(10);
        assert_near!(scene.velocity(body).x, 0.1 / STEP, 1e-3);
        scene.restore(&snapshot);
    }
}

#[test]
fn components_and_settings_come_back() {
    let mut scene = TestScene::with_floor();
    let body = scene.block(0.0, 0.5, 1.0, 1.0);
    let map = scene.map(Vec2::X * 5.0, &["##"]);
    scene.run(1);
    let snapshot = scene.capture();
    scene.entity(body).insert((Friction(0.1), BoxCollider::new(3.0, 3.0), Disabled)).remove::<Gravity>();
    scene.get_mut::<TileCollider>(map).set(IVec2::ZERO, Tile::Empty);
    scene.settings().gravity = Vec2::ZERO;
    scene.run(5);
    scene.restore(&snapshot);
    let restored = scene.entity(body);
    assert!(restored.contains::<Gravity>() && !restored.contains::<Friction>() && !restored.contains::<Disabled>());
    assert_eq!(scene.get::<BoxCollider>(body), BoxCollider::new(1.0, 1.0));
    assert_eq!(scene.get::<TileCollider>(map).get(IVec2::ZERO), Some(Tile::Solid));
    assert_eq!((scene.settings().gravity.y, scene.stats().steps), (-GRAVITY, 1));
    let ball = scene.ball(5.5, 3.0, 0.25);
    scene.run(120);
    assert_near!(scene.position(ball).y, 1.25, 0.01);
}

#[test]
fn what_was_spawned_since_is_despawned_and_spares_older_children() {
    let mut scene = TestScene::with_floor();
    let camera = scene.spawn(0.0, 0.0, ());
    let snapshot = scene.capture();
    let body = scene.ball(0.0, 0.5, 0.5);
    let sprite = scene.spawn(0.0, 0.0, ());
    let bystander = scene.spawn(0.0, 0.0, ());
    scene.entity(body).add_children(&[camera, sprite]);
    scene.run(5);
    scene.restore(&snapshot);
    assert_eq!([body, sprite, camera, bystander].map(|entity| scene.exists(entity)), [false, false, true, true]);
    scene.run(1);
    assert_eq!((scene.stats().bodies, scene.touching().len()), (0, 0));
}

#[test]
fn what_became_a_body_since_only_loses_its_physics() {
    let mut scene = TestScene::new();
    let prop = scene.spawn(0.0, 0.0, Name::new("Vase"));
    let snapshot = scene.capture();
    scene.entity(prop).insert((RigidBody, Gravity::default(), CircleCollider::new(1.0)));
    scene.run(5);
    scene.restore(&snapshot);
    let at = scene.position(prop);
    scene.run(5);
    assert!(scene.entity(prop).contains::<Name>() && !scene.entity(prop).contains::<CircleCollider>());
    assert_eq!((scene.position(prop), scene.stats().bodies), (at, 0));
}

#[test]
fn what_was_despawned_since_comes_back_once_with_its_links_and_parent() {
    let mut scene = TestScene::new();
    let level = scene.spawn(10.0, 0.0, ());
    let hook = scene.spawn(10.0, 2.0, ());
    let bob = scene.point(0.0, 0.0, 3.0);
    scene.entity(bob).insert((ChildOf(level), Name::new("Bob")));
    let rod = scene.link(Link::rod(hook, bob, 2.0));
    scene.run(5);
    let early = scene.capture();
    scene.run(5);
    let late = scene.capture();
    for entity in [level, hook] {
        scene.entity(entity).despawn();
    }
    scene.run(5);

    let reborn = scene.restore(&late);
    assert_eq!(reborn.len(), 4);
    assert_eq!(scene.restore(&early), reborn);
    assert_eq!(scene.get::<Name>(reborn[&bob]).as_str(), "Bob");
    assert_eq!(scene.get::<ChildOf>(reborn[&bob]).parent(), reborn[&level]);
    scene.run(60);
    let state = scene.state_of(reborn[&rod]);
    assert_eq!(state.ends, [reborn[&hook], reborn[&bob]]);
    assert_near!(state.tension, 3.0 * GRAVITY, 0.1);
    assert_eq!((scene.stats().bodies, scene.warnings()), (1, vec![]));
}

#[test]
fn a_body_that_something_else_brought_back_is_mapped() {
    let mut scene = TestScene::new();
    let body = scene.spawn(0.0, 0.0, PriorPosition::moving(Vec2::X * 6.0));
    scene.run(10);
    let snapshot = scene.capture();
    scene.entity(body).despawn();
    scene.run(10);
    let heir = scene.world().spawn_empty().id();
    let reborn: EntityHashMap<Entity> = [(body, heir)].into_iter().collect();
    assert_eq!(snapshot.restore_mapped(scene.world(), reborn.clone()), Ok(reborn));
    scene.run(10);
    assert_near!(scene.position(heir).x, 2.0, 1e-4);
    assert_eq!(scene.stats().bodies, 1);
}

#[test]
fn a_games_own_components_and_resources_ride_along() {
    #[derive(Component, Clone, Debug, PartialEq)]
    struct Chasing(#[entities] Entity);
    #[derive(Component, Clone, Debug, PartialEq)]
    #[component(immutable)]
    struct Team(u8);
    #[derive(Component, Clone, Debug, PartialEq)]
    #[component(storage = "SparseSet")]
    struct Stunned(u8);
    #[derive(Component, Clone, Debug, PartialEq)]
    struct Unregistered(u8);
    #[derive(Resource, bevy::ecs::entity::MapEntities, Clone, Debug, PartialEq)]
    #[component(map_entities)]
    struct Leader(#[entities] Entity);

    let mut scene = TestScene::new();
    scene.app.add_to_snapshots::<Chasing>().add_to_snapshots::<Team>().add_to_snapshots::<Stunned>();
    scene.app.add_resource_to_snapshots::<Leader>();
    let prey = scene.spawn(5.0, 0.0, (RigidBody, Stunned(7)));
    let hunter = scene.spawn(0.0, 0.0, (RigidBody, Chasing(prey), Team(1), Stunned(1), Unregistered(1)));
    let referee = scene.link((InSnapshots, Team(3)));
    let outsider = scene.link(Team(4));
    scene.app.insert_resource(Leader(prey));
    let snapshot = scene.capture();

    scene.entity(prey).despawn();
    scene.entity(hunter).insert((Team(2), Stunned(2), Unregistered(2)));
    for entity in [referee, outsider] {
        scene.entity(entity).insert((Team(0), Stunned(0)));
    }
    scene.world().remove_resource::<Leader>();
    scene.run(3);
    let prey = scene.restore(&snapshot)[&prey];
    assert_eq!((scene.get(hunter), scene.get(hunter), scene.get(hunter)), (Chasing(prey), Team(1), Stunned(1)));
    assert_eq!((scene.get(prey), scene.get(hunter)), (Stunned(7), Unregistered(2)));
    assert_eq!((scene.get(referee), scene.get(outsider)), (Team(3), Team(0)));
    assert!(!scene.entity(referee).contains::<Stunned>());
    assert_eq!(scene.world().resource::<Leader>(), &Leader(prey));
}

#[test]
fn restoring_sends_nothing_and_takes_back_unread_messages() {
    let mut scene = TestScene::traced();
    let bodies = [scene.floor(), scene.ball(0.0, 0.6, 0.5)];
    scene.entity(bodies[1]).insert(CollisionEvents);
    let airborne = scene.capture();
    while scene.touching().is_empty() {
        scene.run(1);
    }
    let landed = scene.capture();
    assert!(!scene.world().resource::<Messages<CollisionStarted>>().is_empty());
    scene.trace(0);
    for (snapshot, touching) in [(&airborne, 0), (&landed, 1), (&airborne, 0)] {
        scene.restore(snapshot);
        assert!(scene.world().resource::<Messages<CollisionStarted>>().is_empty());
        assert_eq!(scene.touching().len(), touching);
        assert!(scene.trace(1).iter().all(|line| line.starts_with("touching")));
    }
}

#[test]
fn the_checksum_follows_the_physics_and_not_the_entity_values() {
    let checksum = |spent: usize, speed: f32| {
        let mut scene = TestScene::new();
        for _ in 0..spent {
            scene.world().spawn_empty();
        }
        scene.floor();
        let body = scene.ball(0.0, 1.0, 0.5);
        scene.set_velocity(body, speed, 0.0);
        let before = scene.capture().checksum();
        scene.run(1);
        [before, scene.capture().checksum()]
    };
    assert_eq!(checksum(0, 1.0), checksum(9, 1.0));
    let plain = checksum(0, 1.0);
    let faster = checksum(0, 1.0_f32.next_up());
    assert!(plain[0] != faster[0] && plain[1] != faster[1] && plain[0] != plain[1]);
}

#[test]
fn the_spawn_order_makes_peers_agree_who_spawn_in_different_ones() {
    let checksum = |order: [u64; 6], is_given: bool| {
        let mut scene = TestScene::with_floor();
        for index in order {
            let body = scene.block(0.1 * index as f32, 0.5 + 1.2 * index as f32, 1.0, 1.0);
            scene.entity(body).with_child(CircleCollider::new(0.55));
            if is_given {
                scene.entity(body).insert(SpawnOrder(index));
            }
        }
        scene.run(120);
        scene.capture().checksum()
    };
    assert_eq!(checksum([0, 1, 2, 3, 4, 5], true), checksum([4, 2, 5, 0, 3, 1], true));
    assert_ne!(checksum([0, 1, 2, 3, 4, 5], false), checksum([4, 2, 5, 0, 3, 1], false));
}

#[test]
fn a_call_that_cannot_work_is_refused() {
    let mut scene = TestScene::new();
    let mut other = TestScene::new();
    assert_eq!(VerletSnapshot::capture(&mut World::new()).err(), Some(VerletError::NoPlugin));
    let snapshot = scene.capture();
    assert_eq!(snapshot.restore(other.world()), Err(VerletError::OtherWorld));
    let midway = move |world: &mut World| {
        assert_eq!(VerletSnapshot::capture(world).err(), Some(VerletError::MidStep));
        assert_eq!(snapshot.restore(world), Err(VerletError::MidStep));
        world.spawn(Name::new("It ran"));
    };
    scene.app.add_systems(FixedPostUpdate, midway.after(VerletSystems::Collide).before(VerletSystems::Solve));
    scene.run(1);
    assert_eq!(scene.world().query::<&Name>().iter(scene.app.world()).count(), 1);
}

/// The bytes that each of a run of snapshots adds, with 800 awake boxes in a stack 40 wide.
fn bytes_per_snapshot(add_scenery: fn(&mut TestScene)) -> f32 {
    let mut scene = TestScene::new();
    let mut pyramid = scenes::named("pyramid").expect("the scene exists");
    pyramid.pieces.retain(|piece| piece.mass.is_none());
    let cell = |index: u32| {
        scenes::Piece::new(
            scenes::Shape::Box { size: Vec2::ONE },
            (index % 40) as f32 + 0.5 + 0.5 * (index / 40 % 2) as f32,
            (index / 40) as f32 + 0.5,
        )
    };
    pyramid.pieces.extend((0..800).map(cell));
    scene.load(&pyramid);
    add_scenery(&mut scene);
    scene.run(60);
    let mut kept = Vec::with_capacity(32);
    let mut bytes = 0;
    kept.push(scene.capture());
    for _ in 0..30 {
        scene.run(1);
        bytes += allocation_counter::measure(|| kept.push(scene.capture())).bytes_current;
    }
    assert!(scene.stats().contacts > 1500);
    bytes as f32 / 30.0
}

#[test]
fn a_snapshot_takes_under_600_bytes_a_body_and_shares_the_scenery() {
    let bare = bytes_per_snapshot(|_| {});
    let with_tiles = bytes_per_snapshot(|scene| {
        for index in 0..10_000 {
            scene.wall(1000.0 + (index % 100) as f32, (index / 100) as f32, 1.0, 1.0);
        }
    });
    let with_map = bytes_per_snapshot(|scene| _ = scene.map(Vec2::X * 1000.0, &[&*"#".repeat(100); 100]));
    println!("{} bytes a body; tiles {}, map {}", bare / 800.0, with_tiles / bare, with_map / bare);
    assert!(bare / 800.0 <= 600.0);
    assert!(with_tiles < 1.01 * bare && with_map < 1.01 * bare);
}

#[test]
fn a_restore_tells_old_entities_from_new_after_bevy_has_clamped_its_ticks() -> Result {
    let mut scene = TestScene::new();
    let statue: Entity = scene.spawn(0.0, 0.0, ());
    let ball: Entity = scene.ball(5.0, 0.0, 0.5);
    let camera: Entity = scene.spawn(0.0, 0.0, ());
    scene.entity(statue).insert(Friction(0.25));
    scene.run(1);
    let snapshot = VerletSnapshot::capture(scene.world())?;
    let start = scene.bits(&[ball]);
    scene.entity(statue).insert(RigidBody);
    let hero: Entity = scene.ball(9.0, 0.0, 0.5);
    scene.entity(camera).insert(ChildOf(hero));
    // Bevy begins to move ticks forward at its seventh check.
    for _ in 0..8 {
        let world: &mut World = scene.world();
        for _ in 0..bevy::ecs::change_detection::CHECK_TICK_THRESHOLD {
            world.increment_change_tick();
        }
        assert!(world.check_change_ticks().is_some());
        scene.run(1);
    }
    snapshot.restore(scene.world())?;
    assert_eq!([statue, camera, hero].map(|it| scene.exists(it)), [true, true, false]);
    assert!(!scene.entity(statue).contains::<PriorPosition>() && scene.get::<Friction>(statue).0 == 0.25);
    assert_eq!(scene.bits(&[ball]), start);
    Ok(())
}

#[test]
fn an_old_entity_outlives_a_restore_however_deep_it_hangs_below_a_new_body() -> Result {
    let mut scene = TestScene::new();
    let camera: Entity = scene.spawn(0.0, 0.0, ());
    let start = VerletSnapshot::capture(scene.world())?;
    let hero: Entity = scene.ball(0.0, 0.0, 0.5);
    let boom: Entity = scene.spawn(0.0, 0.0, ChildOf(hero));
    scene.entity(camera).insert(ChildOf(boom));
    scene.run(1);
    start.restore(scene.world())?;
    assert_eq!([hero, boom, camera].map(|entity| scene.exists(entity)), [false, false, true]);
    Ok(())
}
