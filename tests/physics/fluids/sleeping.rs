//! What wakes a pool, and what does not.

use super::*;

/// Two sleeping pools of 1 m by 0.5 m, at x = 0 and x = 10. The first stands on a tile and between two walls.
fn ponds() -> (TestScene, [Entity; 2], [Entity; 2]) {
    let mut scene = TestScene::new();
    scene.wall(0.0, -5.5, 100.0, 1.0);
    let map = TileCollider::from_fn(Vec2::ONE, UVec2::new(3, 1), |_| Tile::Solid).expect("it has cells");
    let floor: Entity = scene.spawn(0.5, -0.5, map);
    let [_, wall]: [Entity; 2] = [-0.1, 1.1].map(|x| scene.wall(x, 1.0, 0.2, 2.0));
    let vessel: PolylineCollider = scene.vessel(1.0, 2.0, false);
    scene.spawn(10.5, 1.0, vessel);
    let pools: [Entity; 2] = [0.0, 10.0].map(|x| scene.fill(Fluid::water(), [x, 0.0], 1.0, 0.5));
    for pool in pools {
        scene.settle(pool, 20);
    }
    (scene, pools, [floor, wall])
}

#[test]
fn each_disturbance_wakes_just_the_pool_that_it_reaches() {
    type Disturbance = fn(&mut TestScene, Entity, [Entity; 2]);
    let disturbances: [(&str, Disturbance); 12] = [
        ("a wall goes", |scene, _, [_, wall]| _ = scene.world().despawn(wall)),
        ("a wall moves", |scene, _, [_, wall]| scene.nudge(wall, 1.0, 0.0)),
        ("a tile goes", |scene, _, [floor, _]| _ = scene.get_mut::<TileCollider>(floor).set(IVec2::X, Tile::Empty)),
        ("the map goes", |scene, _, [floor, _]| _ = scene.world().despawn(floor)),
        ("a wall comes", |scene, _, _| _ = scene.wall(0.5, 0.1, 0.5, 0.3)),
        ("a ball falls in", |scene, _, _| _ = scene.ball(0.5, 1.0, 0.3)),
        ("a stream falls in", |scene, _, _| _ = scene.spawn(0.5, 1.0, FluidEmitter::new(Vec2::NEG_Y * 3.0, 0.2))),
        ("a drain opens", |scene, _, _| _ = scene.spawn(0.5, 0.0, (FluidDrain::default(), CircleCollider::new(0.12)))),
        ("a wind blows", |scene, _, _| {
            _ = scene.spawn(0.5, 0.0, (DirectionalField::acceleration(Vec2::X * 9.0), CircleCollider::new(2.0)))
        }),
        ("a blast", |scene, _, _| Explosion::new(Vec2::new(0.5, 0.1), 1.0, 8.0).apply(scene.world())),
        ("some is removed", |scene, _, _| scene.world().remove_fluid(Circle::new(0.3), Vec2::X * 0.5)),
        ("it turns light", |scene, pool, _| _ = scene.entity(pool).insert(Gravity::scaled(-1.0))),
    ];
    let (mut scene, [near, far], solids) = ponds();
    let start = VerletSnapshot::capture(scene.world()).expect("it is between steps");
    let before: Vec<Vec2> = scene.places(near);
    let mut solids: [Entity; 2] = solids;
    for (name, disturb) in disturbances {
        scene.pass(0.5);
        assert_eq!(scene.places(near), before, "before {name}");
        disturb(&mut scene, near, solids);
        scene.pass(0.5);
        let is_moved = |at: &&Vec2| before.iter().all(|old| old.distance(**at) > 0.01);
        assert!(scene.places(near).iter().filter(is_moved).count() > 5 && scene.sleeps(far), "{name}");
        start.restore(scene.world()).expect("it is between steps");
        let mut maps = scene.world().query_filtered::<Entity, With<TileCollider>>();
        let mut walls = scene.world().query_filtered::<(Entity, &Transform), With<BoxCollider>>();
        let wall = walls.iter(scene.app.world()).find(|(_, at)| at.translation.x == 1.1).map(|(wall, _)| wall);
        solids = [maps.single(scene.app.world()).expect("it is back"), wall.expect("it is back")];
    }
}

#[test]
fn a_body_that_passes_outside_leaves_a_pool_asleep_and_its_component_unchanged() {
    let (mut scene, [pool, _], _) = ponds();
    let tick = |scene: &mut TestScene| scene.entity(pool).get_ref::<FluidParticles>().map(|it| it.last_changed());
    let before = tick(&mut scene);
    scene.spawn(1.45, 3.0, (PriorPosition::moving(Vec2::NEG_Y * 4.0), Kinematic, CircleCollider::new(0.2)));
    scene.run(60);
    assert_eq!(tick(&mut scene), before);
}

#[test]
fn a_sleeping_boat_and_its_pool_wake_each_other() {
    let mut scene = TestScene::new();
    let water: Entity = scene.basin(2.0, 1.0);
    let boat: Entity = scene.block(1.0, 1.2, 1.0, 0.4);
    scene.settle(water, 60);
    let afloat: f32 = scene.position(boat).y;
    scene.get_mut::<Forces>(boat).apply_impulse(Vec2::NEG_Y * 0.2);
    scene.run(2);
    assert!(!scene.sleeps(water));
    scene.settle(water, 60);
    assert_near!(scene.position(boat).y, afloat, 0.04);
    scene.world().despawn(water);
    scene.pass(2.0);
    assert_near!(scene.position(boat).y, 0.2, 0.01);
}

#[test]
fn a_wave_wakes_a_sleeping_box_and_carries_it_off() {
    let mut scene = TestScene::with_floor();
    scene.settings().sleeping = true;
    let block: Entity = scene.block(2.0, 0.25, 0.5, 0.5);
    scene.pass(2.0);
    assert!(scene.is_asleep(block));
    scene.fill(Fluid::water(), [-1.0, 0.0], 2.0, 2.0);
    scene.pass(2.0);
    assert!(scene.position(block).x > 3.0);
}

#[test]
fn snapshots_share_a_pool_that_sleeps() {
    let mut scene = TestScene::new();
    let water: Entity = scene.basin(5.0, 1.0);
    scene.settle(water, 30);
    let first = VerletSnapshot::capture(scene.world()).expect("it is between steps");
    scene.run(5);
    let second = VerletSnapshot::capture(scene.world()).expect("it is between steps");
    assert!(first.bytes_beside(None) > 500 * 64 && second.bytes_beside(Some(&first)) < first.bytes_beside(None) / 4);
}

#[test]
fn a_copy_of_a_sleeping_pool_has_each_particle_once() {
    let (mut scene, [pool, _], _) = ponds();
    let particles: FluidParticles = scene.get(pool);
    let copy: Entity = scene.spawn(30.5, 0.25, (Fluid::water(), particles));
    scene.run(1);
    assert_eq!(scene.count(copy), scene.count(pool));
    assert_near!(scene.middle_of(copy), scene.middle_of(pool) + Vec2::X * 30.0, 0.01);
}

#[test]
fn a_floor_that_goes_as_its_pool_falls_asleep_lets_it_fall() -> Result {
    let mut scene = TestScene::new();
    scene.settings().sleeping = true;
    let [floor, ..]: [Entity; 3] = scene.tank(1.0);
    let water: Entity = scene.fill(Fluid::water(), [0.0; 2], 1.0, 0.3);
    let mut before: VerletSnapshot = VerletSnapshot::capture(scene.world())?;
    while scene.count(water) == 0 || !scene.sleeps(water) {
        before = VerletSnapshot::capture(scene.world())?;
        scene.pass(STEP);
    }
    before.restore(scene.world())?;
    scene.world().despawn(floor);
    scene.pass(1.0);
    assert!(scene.middle_of(water).y < -3.0);
    Ok(())
}

#[test]
fn a_thin_raft_floats_in_shallow_water_and_rests() {
    let mut scene = TestScene::new();
    let water: Entity = scene.basin(3.0, 0.3);
    let raft: Entity = scene.block(1.5, 0.5, 1.5, 0.1);
    scene.entity(raft).insert(Density(0.5));
    scene.settle(water, 30);
    assert_near!(scene.position(raft).y, scene.level(water, 0.0, 3.0), SIZE);
}
