//! Same input, same bits.

use crate::{
    figures::FIGURES,
    scenes::{self, Scene},
    support::*,
};

/// Boxes and balls, bouncy and not, some spawned overlapping, and enough of them for three threads.
fn busy_scene() -> Scene {
    let mut scene = scenes::named("box_pile").expect("the scene exists");
    scene.pieces.truncate(3 + 3000);
    for (index, piece) in scene.pieces.iter_mut().enumerate().skip(3) {
        if index % 3 == 0 {
            piece.shape = scenes::Shape::Ball { radius: if index % 15 == 0 { 1.3 } else { 0.5 } };
        }
        piece.restitution = if index % 4 == 0 { 0.6 } else { 0.0 };
        piece.angle = index as f32;
    }
    // A plank under so many bodies that its contacts run out of colours.
    let plank = scenes::Shape::Box { size: Vec2::new(200.0, 0.3) };
    scene.pieces.push(scenes::Piece { mass: Some(50.0), ..scenes::Piece::new(plank, 150.0, 0.15) });
    scene
}

fn run_busy_scene(max_threads: usize, level: VectorLevel) -> Vec<u32> {
    let mut scene = TestScene::new();
    scene.settings().max_threads = max_threads;
    scene.settings().max_vector_level = level;
    let bodies = scene.load(&busy_scene());
    scene.settings().sleeping = true;
    for (index, &body) in bodies.iter().enumerate() {
        match index % 23 {
            0 => _ = scene.entity(body).insert((Driven, CollisionEvents)),
            1 => _ = scene.entity(body).insert((RollingResistance(0.1), SurfaceSpeed(1.0))),
            2 => _ = scene.entity(body).insert((LockedAxes::X, IgnoreCollisions::with(bodies[index - 1]))),
            _ => {}
        }
    }
    // Events change the outcome, so their order counts too.
    scene.app.add_observer(|hit: On<CollisionStarted>, mut forces: Query<&mut Forces>, mut count: Local<f32>| {
        *count += 1.0;
        if let Ok(mut forces) = forces.get_mut(hit.first) {
            forces.apply_impulse(Vec2::X * 1e-4 * *count);
        }
    });
    scene.app.add_systems(FixedUpdate, |mut walkers: Query<&mut Transform, With<Driven>>| {
        for mut transform in walkers.iter_mut() {
            transform.translation.x += 0.01;
        }
    });
    scene.run(100);
    assert!(scene.stats().contacts > 3000);
    scene.bits(&bodies)
}

#[test]
fn every_vector_level_and_thread_count_gives_the_same_bits() {
    let levels = VectorLevel::available();
    assert!(levels.len() > 1 || !cfg!(any(target_arch = "x86_64", target_arch = "aarch64")));
    let expected = run_busy_scene(1, VectorLevel::Scalar);
    for level in levels {
        for threads in [1, 2] {
            assert!(run_busy_scene(threads, level) == expected, "{level:?} on {threads} threads differs");
        }
    }
    assert!(run_busy_scene(3, VectorLevel::Best) == expected);
}

#[test]
fn every_shape_on_a_changing_tile_map_gives_the_same_bits_on_any_number_of_threads() {
    let [alone, together] = [(1, VectorLevel::Scalar), (3, VectorLevel::Best)].map(|(threads, level)| {
        let mut scene = TestScene::new();
        let mut random = fastrand::Rng::with_seed(5);
        scene.settings().max_threads = threads;
        scene.settings().max_vector_level = level;
        let map = scene.map(Vec2::new(-5.0, -2.0), &[&"/#\\.-".repeat(32), &"#".repeat(160)]);
        let fire = |index: usize| {
            let velocity = Vec2::from_angle(index as f32).round() * if index.is_multiple_of(7) { 90.0 } else { 2.0 };
            let at = Vec2::new((index % 150) as f32, (index / 150) as f32 + 1.0);
            scene.figure(
                FIGURES[index % FIGURES.len()],
                at,
                0.4,
                (RigidBody, PriorPosition::moving(velocity), Gravity::default()),
            )
        };
        let bodies: Vec<Entity> = (0..900).map(fire).collect();
        for _ in 0..60 {
            let cell = IVec2::new(random.i32(0..160), 1);
            let tile = Tile::ALL[random.usize(..Tile::ALL.len())];
            scene.get_mut::<TileCollider>(map).set(cell, tile);
            scene.run(1);
        }
        assert!(scene.stats().pairs > 2000);
        scene.bits(&bodies)
    });
    assert!(alone == together);
}

fn pile(scene: &mut TestScene) -> Vec<Entity> {
    scene.floor();
    (0..50)
        .map(|index| {
            scene.block((index % 5) as f32 * 1.1 + 0.07 * (index / 5) as f32, 1.0 + (index / 5) as f32 * 1.3, 1.0, 1.0)
        })
        .collect()
}

#[test]
fn entity_values_and_query_order_change_no_bit() {
    #[derive(Component)]
    struct Tag;

    at_both_scales(|mut plain| {
        let mut shuffled = TestScene::at_scale(plain.units);
        let mut spent: Vec<Entity> = (0..1000).map(|_| shuffled.world().spawn_empty().id()).collect();
        fastrand::Rng::with_seed(4).shuffle(&mut spent);
        for entity in spent {
            shuffled.world().despawn(entity);
        }
        let mut bodies = pile(&mut plain);
        let mut twins = pile(&mut shuffled);
        for step in 0..600 {
            shuffled.entity(twins[step * 7 % 50]).insert(Tag);
            shuffled.entity(twins[step * 3 % 50]).remove::<Tag>();
            // Marking a component changed must not matter either.
            shuffled.get_mut::<BoxCollider>(twins[12 + step % 38]).set_changed();
            if step == 200 {
                for (scene, bodies, order) in
                    [(&mut plain, &mut bodies, [3, 8, 11]), (&mut shuffled, &mut twins, [11, 3, 8])]
                {
                    for index in order {
                        scene.entity(bodies[index]).despawn();
                    }
                    for index in [3, 8, 11] {
                        bodies[index] = scene.ball(2.0, 10.0 + index as f32, 0.4);
                    }
                }
            }
            plain.run(1);
            shuffled.run(1);
        }
        assert_eq!(plain.bits(&bodies), shuffled.bits(&twins));
    });
}

#[test]
fn the_frame_rate_and_smoothing_change_no_bit() {
    let run = |frame_rate: f64, smoothing: bool| {
        let mut scene = TestScene::new();
        scene.set_frame_rate(frame_rate);
        scene.settings().smoothing = smoothing;
        let stop = |stats: Res<VerletStats>, mut settings: ResMut<VerletSettings>| settings.paused = stats.steps == 200;
        scene.app.add_systems(FixedLast, stop);
        let bodies = pile(&mut scene);
        scene.run(4 * frame_rate as u32);
        scene.bits(&bodies)
    };
    let expected = run(60.0, false);
    for frame_rate in [23.0, 60.0, 144.0] {
        assert_eq!(run(frame_rate, true), expected);
    }
}

/// `web/check` holds the wasm builds to the same value. A change to the engine's arithmetic changes it.
#[test]
fn the_reference_scene_has_the_checksum_that_it_has_on_other_platforms() -> Result {
    let expected = include_str!("../fixtures/reference_checksum.txt").trim();
    let [bodies, fluids] = crate::reference::SCENES.map(|checksum| checksum());
    assert_eq!(format!("{:016x} {:016x}", bodies?, fluids?), expected);
    Ok(())
}
