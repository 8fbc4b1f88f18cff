//! Fluid among bodies.

use super::*;

#[test]
fn a_box_floats_as_deep_as_its_density_says() {
    for (units, share) in [(1.0, 0.5), (100.0, 0.5), (1.0, 0.25), (1.0, 0.75)] {
        let mut scene = TestScene::at_scale(units);
        let water: Entity = scene.basin(4.0, 1.5);
        let boat: Entity = scene.block(2.0, 2.0, 1.6, 0.8);
        scene.entity(boat).insert(Density(2.0 * share));
        scene.settle(water, 60);
        let level: f32 = 0.5 * (scene.level(water, 0.0, 0.4) + scene.level(water, 3.6, 4.0));
        let under: f32 = (level - (scene.position(boat).y - 0.4)) / 0.8;
        println!("{under} of it is under, at {share} of the density");
        assert_near!(under, share, 0.05);
        assert!(scene.is_asleep(boat));
    }
}

#[test]
fn a_box_of_twice_the_density_sinks() {
    let mut scene = TestScene::new();
    let water: Entity = scene.basin(3.0, 2.0);
    let stone: Entity = scene.block(1.5, 2.5, 0.8, 0.8);
    scene.entity(stone).insert(Density(4.0));
    scene.pass(8.0);
    assert_near!(scene.position(stone).y, 0.4, 0.01);
    scene.settle(water, 30);
}

#[test]
fn a_light_body_leaves_the_floor_of_a_tank_and_a_heavy_one_stays() {
    for (x, is_tiled, is_round) in [(1.5, false, false), (1.5, true, false), (1.5, false, true), (0.4, false, false)] {
        for density in [1.0, 3.0] {
            let mut scene = TestScene::new();
            let [floor, ..]: [Entity; 3] = scene.tank(3.0);
            if is_tiled {
                let map = TileCollider::from_fn(Vec2::splat(0.25), UVec2::new(20, 4), |_| Tile::Solid);
                scene.entity(floor).remove::<BoxCollider>().insert(map.expect("it has cells"));
            }
            let body: Entity = if is_round { scene.ball(x, 0.4, 0.4) } else { scene.block(x, 0.4, 0.8, 0.8) };
            scene.entity(body).insert(Density(density));
            let water: Entity = scene.fill(Fluid::water(), [0.0; 2], 3.0, 2.2);
            println!("x = {x}, tiled: {is_tiled}, round: {is_round}, density {density}");
            scene.settle(water, 40);
            assert_near!(scene.position(body).y, if density < 2.0 { scene.level(water, 2.6, 3.0) } else { 0.4 }, 0.15);
        }
    }
}

#[test]
fn a_box_that_lands_in_a_puddle_stands_on_the_floor() {
    let mut scene = TestScene::new();
    let water: Entity = scene.basin(4.0, 0.12);
    scene.settle(water, 30);
    let count: usize = scene.count(water);
    let block: Entity = scene.block(2.0, 2.0, 1.0, 1.0);
    scene.pass(1.2);
    assert_near!(scene.position(block).y, 0.5, 0.01);
    assert_eq!(
        scene.places(water).iter().filter(|at| at.y > 0.0 && (at.x - scene.position(block).x).abs() > 0.5).count(),
        count
    );
}

#[test]
fn a_full_bucket_presses_on_a_table_with_all_its_weight() {
    let mut scene = TestScene::new();
    let table: Entity = scene.spawn(0.0, -0.1, (PriorPosition::default(), Mass(2.0), BoxCollider::new(3.0, 0.2)));
    let ground: Entity = scene.spawn(0.0, -2.1, ());
    let leg: Entity = scene.link(Link::rod(ground, table, 2.0));
    scene.entity(table).insert(LockedAxes { x: true, ..default() });
    let vessel: PolylineCollider = scene.vessel(1.5, 2.0, false);
    scene.spawn(0.0, 1.01, (RigidBody, Gravity::default(), Mass(1.0), vessel));
    let water: Entity = scene.fill(Fluid::water(), [-0.75, 0.0], 1.5, 1.5);
    scene.pass(6.0);
    let weight: f32 = (1.0 + scene.mass_of_fluid(water)) * GRAVITY;
    assert_near!(scene.state_of(leg).force.length(), weight, 0.05 * weight);
}

#[test]
fn a_piston_is_held_by_the_water_under_it() {
    let mut scene = TestScene::new();
    let water: Entity = scene.basin(1.0, 1.0);
    let piston: Entity =
        scene.spawn(0.5, 1.3, (PriorPosition::default(), Gravity::default(), Mass(10.0), BoxCollider::new(0.98, 0.5)));
    // It has five times the water's mass, and only the water damps it.
    scene.settle(water, 45);
    assert_near!(scene.position(piston).y - 0.25, scene.count(water) as f32 * SIZE * SIZE, SIZE);
}

#[test]
fn a_very_light_ball_rises_from_the_depths_and_rests() {
    let mut scene = TestScene::new();
    let water: Entity = scene.basin(2.5, 2.0);
    let ball: Entity = scene.ball(1.25, 0.6, 0.35);
    scene.entity(ball).insert(Density(0.02));
    scene.settle(water, 60);
    assert!(scene.position(ball).y > scene.level(water, 0.0, 2.5));
}

#[test]
fn a_bucket_on_a_rope_weighs_what_is_in_it() {
    for bucket_mass in [5.0, 0.5, 0.005] {
        let mut scene = TestScene::new();
        let vessel: PolylineCollider = scene.vessel(1.5, 2.0, false);
        let bucket: Entity = scene.spawn(0.0, 0.0, (RigidBody, Gravity::default(), Mass(bucket_mass), vessel));
        let hook: Entity = scene.spawn(0.0, 4.0, ());
        let rope: Entity = scene.link(Link::rope(hook, bucket, 2.5).with_anchors(Vec2::ZERO, Vec2::Y * 1.5));
        let water: Entity = scene.fill(Fluid::water(), [-0.75, -1.0], 1.5, 1.5);
        scene.pass(8.0);
        let weight: f32 = (bucket_mass + scene.mass_of_fluid(water)) * GRAVITY;
        for _ in 0..30 {
            scene.run(1);
            assert_near!(scene.state_of(rope).force.length(), weight, 0.05 * weight);
        }
        println!("{} N of {weight} N", scene.state_of(rope).force.length());
        scene.settle(water, 30);
    }
}

#[test]
fn a_blob_and_a_body_that_it_strikes_keep_their_momentum() {
    let mut scene = TestScene::new();
    scene.settings().gravity = Vec2::ZERO;
    let water: Entity = scene.fill(Fluid::water(), [-2.0, -0.3], 1.0, 1.0);
    let plate: Entity = scene.block(0.0, 0.0, 0.2, 2.0);
    scene.run(1);
    let thrown = scene.places(water).into_iter().map(|at| FluidParticle::new(at, Vec2::X * 5.0));
    scene.entity(water).insert(thrown.collect::<FluidParticles>());
    scene.pass(1.5);
    let momentum: Vec2 = scene.mean_velocity(water) * scene.mass_of_fluid(water) + scene.velocity(plate) * 0.4;
    assert!(scene.velocity(plate).x > 2.0);
    assert_near!(momentum, Vec2::X * 5.0 * scene.mass_of_fluid(water), 0.02);
}

#[test]
fn a_stream_turns_a_wheel() {
    let mut scene = TestScene::new();
    let wheel: Entity = scene.spawn(0.0, 0.0, (RigidBody, Gravity::default()));
    for angle in [0.0, 1.0, 2.0].map(|third: f32| third * core::f32::consts::FRAC_PI_3) {
        scene.world().spawn((
            ChildOf(wheel),
            BoxCollider::new(3.0, 0.1),
            Transform::from_rotation(Quat::from_rotation_z(angle)),
        ));
    }
    let axle: Entity = scene.spawn(0.0, 0.0, ());
    scene.link(HingeJoint::new(axle, wheel));
    scene.spawn(1.0, 2.0, FluidEmitter::new(Vec2::NEG_Y * 3.0, 0.3).with_lifetime(1.5));
    scene.pass(5.0);
    // No paddle outruns the water, which has fallen 2 m.
    assert!((-7.0..-2.0).contains(&scene.spin(wheel)), "{}", scene.spin(wheel));
}

/// A closed box of lines, 2 m by 1.5 m, that is a third full. `velocity_at` gives its velocity and spin by the time.
fn assert_holds(velocity_at: impl Fn(f32) -> Vec3) {
    let mut scene = TestScene::new();
    let vessel: PolylineCollider = scene.vessel(2.0, 1.5, true);
    let shaker: Entity = scene.spawn(0.0, 0.0, (RigidBody, Kinematic, vessel));
    let water: Entity = scene.fill(Fluid::water(), [-1.0, -0.75], 2.0, 0.5);
    scene.run(1);
    let count: usize = scene.count(water);
    for step in 0..3600 {
        let velocity: Vec3 = velocity_at(step as f32 * STEP);
        scene.set_velocity(shaker, velocity.x, velocity.y);
        scene.get_mut::<PriorRotation>(shaker).set_spin(velocity.z);
        scene.pass(STEP);
        let back: Vec2 = Vec2::from_angle(-scene.angle(shaker));
        let is_within = |at: &&Vec2| back.rotate(**at - scene.position(shaker)).abs().cmplt(Vec2::new(1.0, 0.75)).all();
        assert_eq!(scene.places(water).iter().filter(is_within).count(), count, "in step {step}");
    }
}

#[test]
fn no_particle_leaves_a_shaken_box() {
    assert_holds(|time| (Vec2::from_angle(time.floor()) * 5.0 * (25.0 * time).sin().signum()).extend(0.0));
}

#[test]
fn no_particle_leaves_a_spun_box() {
    assert_holds(|time| Vec3::Z * 10.0 * (0.5 * time).sin().signum());
}

#[test]
fn a_box_that_is_spawned_in_a_pool_throws_no_water() {
    let mut scene = TestScene::new();
    let water: Entity = scene.basin(3.0, 1.5);
    scene.pass(1.0);
    let (count, level): (usize, f32) = (scene.count(water), scene.level(water, 0.0, 3.0));
    scene.wall(0.8, 0.7, 0.8, 0.8);
    let block: Entity = scene.block(2.2, 0.7, 0.8, 0.8);
    scene.entity(block).insert(Density(2.0));
    for _ in 0..180 {
        scene.run(1);
        assert!(scene.places(water).iter().all(|at| at.y < level + 1.0));
    }
    assert_eq!(scene.count(water), count);
    assert_near!(scene.level(water, 0.0, 3.0), level + 2.0 * 0.64 / 3.0, 1.5 * SIZE);
}

#[test]
fn no_water_seeps_into_a_boat_that_lies_against_a_ledge() {
    for ledge in [0.9, 1.1, 1.3] {
        let mut scene = TestScene::new();
        let water: Entity = scene.basin(3.0, 1.8);
        scene.wall(0.5, 0.5 * ledge, 1.0, ledge);
        let rectangle = |x: f32, y: f32| [[-x, -y], [x, -y], [x, y], [-x, y]].map(Vec2::from);
        let hull = PolygonCollider::with_holes([rectangle(0.5, 1.2)], [rectangle(0.45, 1.15)]).expect("it has area");
        let boat: Entity = scene.spawn(1.5, 1.7, (PriorPosition::default(), Density(1.5), hull));
        scene.entity(boat).insert(LockedAxes { y: true, rotation: true, ..default() });
        scene.pass(STEP);
        scene.world().remove_fluid(Rectangle::new(0.9, 2.3), Vec2::new(1.5, 1.7));
        scene.pass(3.0);
        let middle: f32 = scene.position(boat).x;
        let inside = scene.places(water).into_iter().filter(|at| (at.x - middle).abs() < 0.45 && at.y > 0.55);
        assert_eq!(inside.count(), 0, "with a ledge at {ledge} m");
    }
}

/// It is half as dense as the water, so its middle is at the surface.
#[test]
fn a_character_floats_sleeps_and_jumps_out() {
    at_both_scales(|mut scene| {
        let units: f32 = scene.units;
        let water: Entity = scene.basin(3.0, 2.0);
        let hero: Entity =
            scene.spawn(1.5, 3.0, (Character::for_units_per_meter(units), BoxCollider::new(0.5 * units, units)));
        scene.settle(water, 60);
        let start: f32 = scene.position(hero).y;
        assert_near!(start, 2.0 + 0.25 / 3.0, 0.15);
        assert_near!(scene.get::<CharacterState>(hero).submerged, 0.5, 0.15);
        scene.get_mut::<CharacterInput>(hero).jump();
        scene.pass(0.35);
        assert_near!(scene.position(hero).y - start, 1.8, 0.4);
    });
}

#[test]
fn a_character_that_stands_in_a_puddle_lets_it_sleep() {
    let mut scene = TestScene::new();
    let water: Entity = scene.basin(4.0, 0.25);
    let hero: Entity = scene.spawn(2.0, 0.5, (Character::for_units_per_meter(1.0), BoxCollider::new(0.5, 1.0)));
    scene.settle(water, 40);
    assert!(scene.get::<CharacterState>(hero).is_grounded());
}

/// It weighs less than half of the water that it displaces.
#[test]
fn a_soft_body_that_is_spawned_under_water_rises_and_rests() {
    for seconds_before in [0.0, 3.0] {
        let mut scene = TestScene::new();
        let water: Entity = scene.basin(3.0, 2.0);
        scene.pass(seconds_before);
        let points: Vec<Entity> = SoftBody::new(Vec2::new(1.5, 1.0), 0.6).spawn(&mut scene.world().commands()).points;
        scene.world().flush();
        scene.settle(water, 60);
        let top: f32 = points.iter().map(|&point| scene.position(point).y).fold(0.0, f32::max);
        assert!(top > scene.level(water, 0.0, 3.0) + 0.2, "{top}");
    }
}

#[test]
fn a_pressure_with_no_skin_takes_no_water() {
    let mut scene = TestScene::new();
    let water: Entity = scene.basin(3.0, 2.0);
    let points: Vec<Entity> =
        [(1.0, 0.5), (2.0, 0.5), (2.0, 1.5), (1.0, 1.5)].map(|(x, y)| scene.ball(x, y, 0.2)).into();
    scene.world().spawn(Pressure { points, area: 1.0 });
    scene.pass(0.01);
    let count: usize = scene.count(water);
    scene.pass(2.0);
    assert_eq!(scene.count(water), count);
    assert!(count > 500);
}
