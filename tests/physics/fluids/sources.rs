//! Emitters, drains, fields, commands and queries.

use super::*;

fn amount_in(scene: &mut TestScene, sensor: Entity) -> FluidAmount {
    let ask = |In(sensor): In<Entity>, fluids: FluidQuery| fluids.amount_in_sensor(sensor);
    scene.world().run_system_cached_with(ask, sensor).expect("the plugin is added")
}

#[test]
fn an_emitter_pours_its_width_times_its_speed_at_any_rate() {
    for (units, rate, width, speed) in
        [(1.0, 60.0, 0.5, 2.0), (100.0, 30.0, 0.33, 9.0), (16.0, 144.0, 0.04, 3.0), (1.0, 60.0, 0.3, 0.4)]
    {
        let mut scene = TestScene::at_scale(units);
        scene.set_rate(rate);
        let tap: Entity = scene.spawn(0.0, 0.0, FluidEmitter::new(Vec2::X * speed * units, width * units));
        scene.get_mut::<Transform>(tap).scale.x = -1.0;
        scene.pass(3.0);
        let expected: f32 = width * speed * 3.0 / (SIZE * SIZE);
        assert_near!(scene.count(tap) as f32, expected, 0.03 * expected + width / SIZE);
        assert_near!(scene.mean_velocity(tap).x, -speed, 0.03 * speed);
    }
}

#[test]
fn an_emitter_fills_a_tank_from_under_water_and_pours_nothing_through_a_wall() {
    let mut scene = TestScene::new();
    scene.basin(2.0, 1.0);
    let pump: Entity = scene.spawn(0.3, 0.3, FluidEmitter::new(Vec2::X * 3.0, 0.3));
    scene.spawn(5.0, 0.0, PolylineCollider::open([(0.0, -50.0), (0.0, 50.0)]).expect("it has length"));
    let jet: Entity = scene.spawn(4.85, 0.0, FluidEmitter::new(Vec2::X * 40.0, 0.1));
    scene.pass(2.0);
    assert_near!(scene.count(pump) as f32, 180.0, 60.0);
    assert!(scene.count(jet) > 20 && scene.places(jet).iter().all(|at| at.x < 5.0));
}

#[test]
fn particles_last_their_lifetime_awake_or_asleep() {
    let mut scene = TestScene::new();
    scene.tank(1.0);
    let tap: Entity = scene.spawn(0.5, 0.5, FluidEmitter::new(Vec2::NEG_Y, 0.5).with_lifetime(20.0));
    scene.pass(1.0);
    scene.entity(tap).remove::<FluidEmitter>();
    let count: usize = scene.count(tap);
    scene.settings().sleeping = true;
    scene.pass(18.9);
    assert!(scene.sleeps(tap) && scene.count(tap) == count);
    assert!(scene.get::<FluidParticles>(tap).iter().all(|particle| (0.05..1.15).contains(&particle.lifetime)));
    scene.pass(0.6);
    assert_near!(scene.count(tap) as f32, 0.5 * count as f32, 6.0);
    scene.pass(0.6);
    assert_eq!(scene.count(tap), 0);
}

#[test]
fn a_drain_counts_what_it_takes() {
    let mut scene = TestScene::new();
    let water: Entity = scene.basin(1.0, 2.0);
    scene.run(1);
    let count: usize = scene.count(water);
    let drain: Entity = scene.spawn(0.5, 0.0, (FluidDrain::default(), BoxCollider::new(1.0, 0.4)));
    scene.pass(0.3);
    assert_eq!(scene.get::<FluidDrain>(drain).removed as usize + scene.count(water), count);
    scene.pass(2.0);
    assert_eq!(scene.count(water), 0);
}

#[test]
fn no_jet_passes_a_drain_however_thin_and_none_is_drained_through_a_wall() {
    for (speed, thickness, is_walled) in
        [(2.0, 0.001, false), (25.0, 0.05, false), (55.0, 0.001, false), (25.0, 0.5, true)]
    {
        let mut scene = TestScene::new();
        scene.settings().gravity = Vec2::ZERO;
        let water: Entity = scene.spawn(0.0, 0.0, Fluid::water());
        let jet = (0..20).map(|index| FluidParticle::new(Vec2::new(0.013, 0.3) * index as f32, Vec2::X * speed));
        *scene.get_mut::<FluidParticles>(water) = jet.collect();
        let drain: Entity = scene.spawn(1.0, 0.0, (FluidDrain::default(), BoxCollider::new(thickness, 20.0)));
        if is_walled {
            scene.wall(0.74, 0.0, 0.01, 30.0);
        }
        scene.pass(1.0);
        let drained: usize = if is_walled { 0 } else { 20 };
        assert_eq!([scene.get::<FluidDrain>(drain).removed as usize, scene.count(water)], [drained, 20 - drained]);
    }
}

#[test]
fn fluid_that_falls_off_the_world_or_out_of_bounds_goes() {
    let mut scene = TestScene::new();
    let lost: Entity = scene.fill(Fluid::water(), [0.0; 2], 0.3, 0.3);
    scene.pass(14.0);
    assert!(scene.count(lost) > 0);
    scene.pass(2.0);
    scene.settings().bounds = Some(Rect::new(-5.0, -5.0, 5.0, 5.0));
    let bounded: Entity = scene.fill(Fluid::water(), [0.0; 2], 0.3, 0.3);
    scene.pass(1.2);
    assert_eq!([scene.count(lost), scene.count(bounded)], [0, 0]);
}

#[test]
fn queries_find_what_a_look_at_every_particle_does() {
    at_both_scales(|mut scene| {
        let units: f32 = scene.units;
        let water: Entity = scene.basin(3.0, 1.0);
        scene.settle(water, 30);
        let oil: Entity = scene.fill(Fluid::oil(), [0.5, 1.5], 2.0, 1.0);
        let sensor: Entity = scene.spawn(1.2, 1.2, (Sensor, CircleCollider::new(0.9 * units)));
        scene.run(2);
        let within =
            |fluid: Entity| scene.places(fluid).iter().filter(|at| at.distance(Vec2::splat(1.2)) < 0.9).count();
        let counts: [usize; 2] = [within(water), within(oil)];
        assert!(scene.sleeps(water) && counts[0] > 20 && counts[1] > 20);
        let amount: FluidAmount = amount_in(&mut scene, sensor);
        assert_eq!(amount.particles, counts[0] + counts[1]);
        assert_near!(amount.area / (units * units), 0.01 * amount.particles as f32, 1e-3);
        assert_near!(amount.mass, 0.02 * counts[0] as f32 + 0.016 * counts[1] as f32, 1e-3);
        let read = |In(units): In<f32>, fluids: FluidQuery| {
            fluids.particles_in(Circle::new(0.9 * units), Vec2::splat(1.2 * units))
        };
        let found = scene.world().run_system_cached_with(read, units).expect("the plugin is added");
        assert_eq!([water, oil].map(|fluid| found.iter().filter(|it| it.0 == fluid).count()), counts);

        let total: usize = scene.count(water) + scene.count(oil);
        scene.world().remove_fluid(Circle::new(0.9 * units), Vec2::splat(1.2 * units));
        assert_eq!(amount_in(&mut scene, sensor).particles, 0);
        assert_eq!(scene.count(water) + scene.count(oil), total - amount.particles);
    });
}

#[test]
fn a_fill_takes_any_shape_and_only_what_is_free_of_it() {
    let mut scene = TestScene::new();
    scene.settings().paused = true;
    let ring = PolygonCollider::with_holes(
        [[(-2.0, -2.0), (2.0, -2.0), (2.0, 2.0), (-2.0, 2.0)]],
        [[(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]],
    );
    let framed: Entity = scene.spawn(0.0, 0.0, (Fluid::water(), ring.expect("it has area")));
    let map = TileCollider::from_rows(Vec2::ONE, ["#.#", "###"]).expect("it has cells");
    let tiled: Entity = scene.spawn(10.0, 0.0, (Fluid::water(), map));
    scene.wall(20.0, -1.0, 4.0, 2.0);
    let half: Entity = scene.spawn(20.0, 0.0, (Fluid::water(), CircleCollider::new(1.5)));
    let poured: Entity = scene.spawn(0.0, 0.0, Fluid::oil());
    scene.run(1);
    scene.world().pour_fluid(poured, Rectangle::new(3.0, 3.0), Vec2::ZERO);
    for (fluid, area) in [(framed, 12.0), (tiled, 5.0), (half, 3.53), (poured, 4.0)] {
        assert_near!(scene.count(fluid) as f32 * SIZE * SIZE, area, 0.1 * area);
    }
}

#[test]
fn fields_act_on_it_as_on_bodies() {
    at_both_scales(|mut scene| {
        let units: f32 = scene.units;
        let push: Vec2 = Vec2::X * 4.0 * units;
        let cases: [(DirectionalField, Vec2); 3] = [
            (DirectionalField::acceleration(push), Vec2::new(4.0, -GRAVITY)),
            (DirectionalField::force(push), Vec2::new(2.0, -GRAVITY)),
            (DirectionalField::gravity(push), Vec2::new(4.0, 0.0)),
        ];
        for ((field, expected), x) in cases.into_iter().zip([0.0, 50.0, 100.0]) {
            scene.spawn(x, 0.0, (field, CircleCollider::new(10.0 * units)));
            let blob: Entity = scene.fill(Fluid::water(), [x, 0.0], 0.3, 0.3);
            scene.pass(1.0);
            assert_near!(scene.mean_velocity(blob), expected, 0.05);
        }
    });
}

#[test]
fn a_sea_settles_round_a_planet() {
    let mut scene = TestScene::new();
    scene.spawn(0.0, 0.0, CircleCollider::new(1.0));
    scene.spawn(0.0, 0.0, (RadialField::planet(1.0, 10.0), CircleCollider::new(20.0)));
    let sea: Entity = scene.fill(Fluid::water(), [-1.0, 1.0], 2.0, 1.5);
    scene.settle(sea, 60);
    // A ring of 3 m² reaches out to 1.4 m.
    assert!(scene.places(sea).iter().all(|at| (1.0..1.5).contains(&at.length())));
}

#[test]
fn a_blast_throws_it_unless_a_wall_is_between() {
    let mut scene = TestScene::new();
    scene.settings().gravity = Vec2::ZERO;
    scene.wall(-1.0, 0.0, 0.1, 4.0);
    let [open, shielded]: [Entity; 2] = [1.85, -2.15].map(|x| scene.fill(Fluid::water(), [x, -0.15], 0.3, 0.3));
    Explosion::new(Vec2::ZERO, 4.0, 12.0).apply(scene.world());
    scene.run(1);
    // Half of 12 N·s on the 2 kg of a square metre.
    assert_near!(scene.mean_velocity(open), Vec2::X * 3.0, 0.1);
    assert_near!(scene.mean_velocity(shielded), Vec2::ZERO, 1e-3);
}

/// It would pour 90 particles a second. The room holds 400, and the nozzle can squeeze those a little.
#[test]
fn an_emitter_stops_once_a_closed_room_is_full() {
    let mut scene = TestScene::new();
    let room: PolylineCollider = scene.vessel(2.0, 2.0, true);
    scene.spawn(0.0, 0.0, room);
    let tap: Entity = scene.spawn(0.0, 0.0, FluidEmitter::new(Vec2::X * 3.0, 0.3));
    scene.settle(tap, 30);
    assert!((400..500).contains(&scene.count(tap)), "{}", scene.count(tap));
    scene.world().remove_fluid(Circle::new(0.6), Vec2::new(-0.4, 0.4));
    let left: usize = scene.count(tap);
    scene.pass(3.0);
    assert!(scene.count(tap) > left + 50);
}
