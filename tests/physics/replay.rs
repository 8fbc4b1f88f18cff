//! What follows a restored snapshot is what followed it the first time.

use bevy::ecs::entity_disabling::Disabled;
use fastrand::Rng;

use crate::{figures::FIGURES, support::*, trace::assert_same};

fn pile_rope_and_sensor() -> TestScene {
    let mut scene = TestScene::traced();
    let mut all = vec![scene.floor(), scene.spawn(0.0, 1.0, (Sensor, BoxCollider::new(3.0, 2.0)))];
    for index in 0..30 {
        let (x, y) = ((index % 5) as f32 * 1.1 - 2.0 + 0.13 * (index / 5) as f32, 1.0 + (index / 5) as f32 * 3.5);
        all.push(scene.block(x, y, 1.0, 1.0));
        scene.entity(all[all.len() - 1]).insert(CollisionEvents);
    }
    all.push(scene.block(-20.0, 0.5, 1.0, 1.0));
    all.extend(
        scene.assemble(|commands| Rope::new(Vec2::new(-5.0, 5.0), Vec2::new(-10.0, 5.0)).pinned().spawn(commands)),
    );
    scene.tag(all, 0);
    scene
}

#[test]
fn a_pile_a_rope_and_a_sensor_replay_bit_for_bit() {
    let (mut scene, mut untouched) = (pile_rope_and_sensor(), pile_rope_and_sensor());
    untouched.trace(100);
    let expected = untouched.trace(200);
    for seen in ["heard start", "read end", "asleep", "link"] {
        assert!(expected.iter().any(|line| line.starts_with(seen)), "the scene has no {seen}");
    }
    scene.trace(100);
    let snapshot = scene.capture();
    for round in 0..=10 {
        assert_same(&scene.trace(200), &expected, &format!("in round {round}"));
        assert_eq!(scene.capture().checksum(), untouched.capture().checksum());
        scene.restore(&snapshot);
        assert_eq!(scene.capture().checksum(), snapshot.checksum());
    }
}

/// The floor and the map, which are never despawned.
const FIXTURES: usize = 2;

fn yard() -> TestScene {
    let mut scene = TestScene::traced();
    let fixtures = [scene.floor(), scene.map(Vec2::new(-8.0, 0.0), &["#..............#", "#\\....--....../#"])];
    scene.tag(fixtures, 0);
    scene.settings().bounds = Some(Rect::new(-12.0, -5.0, 12.0, 30.0));
    scene
}

fn spawn_something(scene: &mut TestScene, random: &mut Rng, [first, second]: [Entity; 2]) -> Vec<Entity> {
    let at = Vec2::new(random.f32() * 12.0 - 6.0, 0.5 + random.f32() * 4.0);
    match random.u32(..16) {
        0 => scene.assemble(|commands| Rope::new(at, at + 2.0).with_segments(5).pinned().spawn(commands)),
        1 => scene.assemble(|commands| SoftBody::new(at, 0.5).spawn(commands)),
        2 => vec![scene.spawn(at.x, 1.0, (Sensor, CircleCollider::new(1.0)))],
        3 => vec![scene.spawn(at.x, at.y, (BoxCollider::new(2.0, 0.2), OneWay::default()))],
        4 if first != second => vec![scene.link((Link::rope(first, second, 4.0), Breakable::at_force(200.0)))],
        5 if first != second => vec![scene.link((HingeJoint::new(first, second), Lifetime::seconds(1.0)))],
        _ => {
            let figure = FIGURES[random.usize(..FIGURES.len())];
            let body = scene.figure(figure, at, 0.4, (RigidBody, Gravity::default(), CollisionEvents));
            let children = scene.world().get::<Children>(body).map(|children| children.to_vec());
            [vec![body], children.unwrap_or_default()].concat()
        }
    }
}

fn toggle<C: Component>(entity: &mut EntityWorldMut, component: C) {
    if entity.contains::<C>() {
        entity.remove::<C>()
    } else {
        entity.insert(component)
    };
}

/// Does what a game might before a step. It depends only on the seed, the step and what the scene has.
fn meddle(scene: &mut TestScene, seed: u64, step: u32) {
    let mut random = Rng::with_seed(seed << 32 | u64::from(step));
    // A lull lets bodies fall asleep.
    for turn in 0..if step % 150 < 80 { random.u32(..3) } else { u32::from(random.u32(..20) == 0) } {
        let all = scene.tagged();
        let placed: Vec<Entity> =
            all.iter().copied().filter(|&it| scene.app.world().get::<Transform>(it).is_some()).collect();
        let ends = [0; 2].map(|_| placed[random.usize(..placed.len())]);
        if all.len() == FIXTURES || random.u32(..3) == 0 {
            let spawned = spawn_something(scene, &mut random, ends);
            scene.tag(spawned, 100 * (4 * step + turn + 1));
            continue;
        }
        let (map, amount) = (all[1], random.f32());
        let mut entity = scene.entity(all[random.usize(FIXTURES..all.len())]);
        match random.u32(..19) {
            0 => entity.despawn(),
            1 => _ = entity.kill(),
            2 => toggle(&mut entity, Disabled),
            3 => toggle(&mut entity, Sensor),
            4 => toggle(&mut entity, Restitution(amount)),
            5 => toggle(&mut entity, Gravity::default()),
            6 => toggle(&mut entity, Driven),
            7 => toggle(&mut entity, SurfaceSpeed(amount)),
            8 => toggle(&mut entity, RollingResistance(0.1 * amount)),
            9 => toggle(&mut entity, IgnoreCollisions::with(ends[0])),
            10 => toggle(&mut entity, Mass(1.0 + amount)),
            11 => _ = entity.insert(Lifetime::seconds(amount)),
            12 => entity.get_mut::<Transform>().into_iter().for_each(|mut it| it.translation.x += 0.05 * amount),
            13 => entity.get_mut::<Forces>().into_iter().for_each(|mut it| _ = it.apply_impulse(Vec2::Y * amount)),
            14 => entity
                .get_mut::<PriorPosition>()
                .into_iter()
                .for_each(|mut it| it.set_velocity(Vec2::X * 40.0 * amount)),
            15 => entity.get_mut::<BoxCollider>().into_iter().for_each(|mut it| it.width = 0.5 + amount),
            16 => _ = entity.remove::<PriorRotation>(),
            17 => scene.settings().gravity.y = -9.0 - amount,
            _ => {
                let (cell, tile) = (IVec2::new(random.i32(1..15), 0), Tile::ALL[random.usize(..Tile::ALL.len())]);
                scene.get_mut::<TileCollider>(map).set(cell, tile);
            }
        }
    }
}

fn replay_at_random(seed: u64) {
    const STEPS: u32 = 300;
    let mut untouched = yard();
    let mut step_once = |step: u32| {
        meddle(&mut untouched, seed, step);
        untouched.trace(1)
    };
    let expected: Vec<Vec<String>> = (0..STEPS).map(&mut step_once).collect();

    let (mut scene, mut random) = (yard(), Rng::with_seed(seed));
    // Each with its step, and whether that step's meddling is in it.
    let mut snapshots: Vec<(VerletSnapshot, u32, bool)> = Vec::new();
    let (mut step, mut has_meddled) = (0, false);
    while step < STEPS {
        if random.u32(..6) == 0 {
            snapshots.push((scene.capture(), step, has_meddled));
        }
        if !snapshots.is_empty() && random.u32(..40) == 0 {
            for wrong_step in 0..random.u32(..25) {
                meddle(&mut scene, seed + 1_000_000, 1050 + wrong_step);
                scene.run(u32::from(random.u32(..5) > 0));
                snapshots.first().filter(|_| random.u32(..30) == 0).map(|oldest| scene.restore(&oldest.0));
            }
            scene.trace(0);
            let (snapshot, then, had_meddled) =
                &snapshots[random.usize(snapshots.len().saturating_sub(4)..snapshots.len())];
            scene.restore(snapshot);
            assert_same(&scene.trace(0), &[], "on restoring");
            assert_eq!(scene.capture().checksum(), snapshot.checksum(), "with seed {seed}, back at step {then}");
            (step, has_meddled) = (*then, *had_meddled);
        } else if has_meddled {
            assert_same(&scene.trace(1), &expected[step as usize], &format!("with seed {seed}, in step {step}"));
            (step, has_meddled) = (step + 1, false);
        } else {
            meddle(&mut scene, seed, step);
            has_meddled = true;
        }
    }
}

/// Set `REPLAY_SEEDS` to try more.
#[test]
fn a_world_that_keeps_rewinding_from_wrong_futures_matches_one_that_never_does() {
    let seeds = std::env::var("REPLAY_SEEDS").map_or(Ok(24), |seeds| seeds.parse()).expect("REPLAY_SEEDS is a number");
    (0..seeds).for_each(replay_at_random);
}
