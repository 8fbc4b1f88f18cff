//! The same bits, snapshots, edits and bad values.

use super::*;

/// Enough of two fluids for several threads, with a stream and some bodies.
fn busy() -> (TestScene, Entity) {
    let mut scene = TestScene::new();
    scene.tank(12.0);
    let water: Entity = scene.fill(Fluid::water(), [0.0; 2], 8.0, 3.0);
    scene.fill(Fluid::oil(), [8.0, 0.0], 3.0, 3.0);
    scene.spawn(6.0, 4.0, FluidEmitter::new(Vec2::new(2.0, -5.0), 0.4).with_lifetime(0.3));
    for x in [1.0, 3.0, 9.0] {
        scene.block(x, 3.3, 1.0, 0.5);
    }
    (scene, water)
}

fn checksum(scene: &mut TestScene) -> u64 {
    VerletSnapshot::capture(scene.world()).expect("it is between steps").checksum()
}

#[test]
fn threads_and_vector_levels_change_no_bit() {
    let run = |(threads, level): (usize, VectorLevel)| {
        let (mut scene, _) = busy();
        (scene.settings().max_threads, scene.settings().max_vector_level) = (threads, level);
        scene.run(25);
        checksum(&mut scene)
    };
    let sums: [u64; 4] =
        [(1, VectorLevel::Best), (2, VectorLevel::Avx2), (4, VectorLevel::Best), (1, VectorLevel::Scalar)].map(run);
    assert_eq!(sums, [sums[0]; 4]);
}

#[test]
fn a_snapshot_takes_it_back_even_after_its_entity_has_gone() {
    let (mut scene, water) = busy();
    scene.run(10);
    let start = VerletSnapshot::capture(scene.world()).expect("it is between steps");
    let places: Vec<Vec2> = scene.places(water);
    scene.run(15);
    let expected: u64 = checksum(&mut scene);
    scene.world().despawn(water);
    scene.fill(Fluid::honey(), [1.0; 2], 1.0, 1.0);
    scene.run(3);
    let reborn = start.restore(scene.world()).expect("it is between steps");
    assert_eq!(scene.places(reborn[&water]), places);
    scene.run(15);
    assert_eq!(checksum(&mut scene), expected);
}

#[test]
fn a_bad_value_gets_one_message_and_loses_no_particle() {
    type Spoil = fn(&mut EntityWorldMut);
    let cases: [(&str, Spoil); 7] = [
        ("Fluid density is NaN", |it| _ = it.insert(Fluid { density: f32::NAN, ..default() })),
        ("Fluid density is 1000; it must be within 100 times", |it| {
            _ = it.insert(Fluid { density: 1000.0, ..default() })
        }),
        ("Fluid viscosity is -1", |it| _ = it.insert(Fluid { viscosity: -1.0, ..default() })),
        ("Fluid surface_tension is 2", |it| _ = it.insert(Fluid { surface_tension: 2.0, ..default() })),
        ("FluidEmitter width is 0", |it| _ = it.insert(FluidEmitter::new(Vec2::X, 0.0))),
        ("FluidEmitter velocity y is inf", |it| _ = it.insert(FluidEmitter::new(Vec2::new(0.0, f32::INFINITY), 1.0))),
        ("FluidEmitter lifetime is -1", |it| _ = it.insert(FluidEmitter::default().with_lifetime(-1.0))),
    ];
    let mut scene = TestScene::new();
    scene.basin(1.0, 0.3);
    let water: Entity = scene.fill(Fluid::water(), [0.0, 0.3], 1.0, 0.5);
    scene.run(5);
    let count: usize = scene.count(water);
    for (message, spoil) in cases {
        spoil(&mut scene.entity(water));
        scene.run(5);
        assert!(matches!(&scene.warnings()[..], [only] if only.contains(message)), "{message}");
        scene.entity(water).insert(Fluid::water()).remove::<FluidEmitter>();
        scene.run(5);
        assert_eq!(scene.count(water), count);
    }
}

#[test]
fn too_much_fluid_is_refused_with_one_message() {
    let mut scene = TestScene::new();
    let sea: Entity = scene.fill(Fluid::water(), [0.0; 2], 1e6, 1e6);
    scene.run(3);
    assert!(matches!(&scene.warnings()[..], [only] if only.contains("over 1000000") && only.contains("particle_size")));
    let flood: Entity = scene.spawn(0.0, 0.0, FluidEmitter::new(Vec2::X * 1e9, 1e9));
    scene.run(3);
    assert!(matches!(&scene.warnings()[..], [only] if only.contains("Emitters wait")));
    scene.world().pour_fluid(sea, Circle::new(f32::NAN), Vec2::ZERO);
    scene.settings().particle_size = Some(0.0);
    scene.run(3);
    assert_eq!((scene.warnings().len(), scene.count(sea), scene.count(flood)), (2, 0, 0));
}

#[test]
fn a_disabled_fluid_waits_and_a_stripped_one_goes() {
    let mut scene = TestScene::new();
    let water: Entity = scene.fill(Fluid::water(), [0.0; 2], 0.5, 0.5);
    scene.run(6);
    scene.entity(water).insert(bevy::ecs::entity_disabling::Disabled);
    let places: Vec<Vec2> = scene.places(water);
    scene.run(30);
    assert_eq!(scene.places(water), places);
    scene.entity(water).remove::<bevy::ecs::entity_disabling::Disabled>();
    scene.run(6);
    assert_near!(scene.mean_velocity(water).y, -GRAVITY * 12.0 * STEP, 0.02);
    scene.entity(water).remove_physics();
    scene.run(1);
    assert_eq!(scene.world().run_system_cached(|fluids: FluidQuery| fluids.count()).ok(), Some(0));
}

#[test]
fn particles_on_one_spot_part_gently() {
    let mut scene = TestScene::new();
    scene.tank(2.0);
    let heap: FluidParticles = [FluidParticle::new(Vec2::ONE, Vec2::ZERO); 150].into_iter().collect();
    let water: Entity = scene.spawn(0.0, 0.0, (Fluid::water(), heap));
    for _ in 0..300 {
        scene.run(1);
        assert!(scene.places(water).iter().all(|at| at.y < 3.0));
    }
    scene.settle(water, 60);
    assert_near!(scene.level(water, 0.0, 2.0), 0.75, SIZE);
}

#[test]
fn other_sizes_of_particle_fill_the_same_volume() {
    for size in [0.03, 0.5] {
        let mut scene = TestScene::at_scale(100.0);
        scene.settings().particle_size = Some(100.0 * size);
        let water: Entity = scene.basin(15.0 * size, 20.0 * size);
        scene.settle(water, 40);
        assert_near!(scene.middle_of(water).y, 10.0 * size, 0.5 * size);
    }
}

/// The file has the form of version 0.2. It must never be written again.
#[test]
fn a_file_with_fluids_opens_whole_and_so_does_what_it_is_saved_as() -> Result {
    let mut opened = TestScene::new();
    opened.open_file(include_str!("../../fixtures/fluids-0.2.scn.ron"))?;
    let mut again = TestScene::new();
    opened.world().sync_physics()?;
    again.open_file(&opened.save_file())?;
    for scene in [&mut opened, &mut again] {
        let [tap, drain]: [Entity; 2] = ["tap", "drain"].map(|name| scene.named(name));
        let color: Color = Color::srgba(0.25, 0.5, 0.75, 1.0);
        assert_eq!(scene.get::<Fluid>(tap), Fluid { density: 3.0, viscosity: 0.25, surface_tension: 0.5, color });
        assert_eq!(scene.get::<FluidEmitter>(tap), FluidEmitter::new(Vec2::ZERO, 0.5).with_lifetime(4.0));
        assert_eq!(scene.get::<FluidDrain>(drain).removed, 7);
        scene.pass(0.5);
        // One has had its time, and the other has flown for half a second.
        assert_eq!(scene.count(tap), 1);
        assert_near!(scene.middle_of(tap), Vec2::new(2.0, 0.75), 0.01);
        assert_eq!(scene.warnings(), [""; 0]);
    }
    Ok(())
}
