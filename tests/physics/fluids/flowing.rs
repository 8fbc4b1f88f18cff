//! Fluid among static colliders.

use super::*;

/// Martin and Moyce (1952), as digitised by PySPH: `t · √(2g / a)`, and the front in widths `a` of the column.
const FRONTS: [(f32, f32); 6] = [(1.22, 1.47), (2.0, 2.29), (2.55, 3.0), (3.35, 4.13), (4.03, 4.94), (5.09, 6.98)];

#[test]
fn a_collapsing_column_runs_out_as_it_was_measured_to() {
    for (units, width) in [(1.0, 1.0), (100.0, 2.0)] {
        let mut scene = TestScene::at_scale(units);
        scene.tank(20.0);
        let water: Entity = scene.fill(Fluid::water(), [0.0; 2], width, 2.0 * width);
        let mut last: f32 = 0.0;
        for (time, expected) in FRONTS {
            scene.pass((time - core::mem::replace(&mut last, time)) / (2.0 * GRAVITY / width).sqrt());
            let front: f32 = scene.places(water).iter().map(|it| it.x).fold(0.0, f32::max) + 0.5 * SIZE;
            println!("{width} m at {time}: {:.3} of the measured front", front / width / expected);
            assert_near!(front / width, expected, 0.2 * expected);
        }
    }
}

#[test]
fn a_pool_forty_particles_deep_keeps_its_volume_and_sleeps() {
    at_both_scales(|mut scene| {
        let water: Entity = scene.basin(2.0, 4.0);
        scene.settle(water, 30);
        println!("{} particles reach {} m", scene.count(water), scene.level(water, 0.0, 2.0));
        assert_near!(scene.count(water) as f32, 800.0, 16.0);
        assert_near!(scene.level(water, 0.0, 2.0), 4.0, 0.2);
        assert_near!(2.0 * scene.middle_of(water).y, 4.0, 0.2);
    });
}

#[test]
fn a_u_tube_levels() {
    let mut scene = TestScene::new();
    scene.tank(2.0);
    scene.spawn(1.0, 0.0, PolylineCollider::open([(0.0, 0.6), (0.0, 9.0)]).expect("it has length"));
    let water: Entity = scene.fill(Fluid::water(), [0.0; 2], 1.0, 4.0);
    scene.settle(water, 60);
    println!("{} m and {} m", scene.level(water, 0.0, 1.0), scene.level(water, 1.0, 2.0));
    assert_near!(scene.level(water, 0.0, 1.0), scene.level(water, 1.0, 2.0), SIZE);
}

#[test]
fn fluids_that_start_upside_down_end_in_the_order_of_their_densities() {
    let mut scene = TestScene::new();
    scene.tank(1.5);
    let layers: [(Fluid, f32); 3] = [(Fluid::oil(), 0.0), (Fluid::water(), 0.6), (Fluid::honey(), 1.2)];
    let [oil, water, honey]: [Entity; 3] = layers.map(|(fluid, y)| scene.fill(fluid, [0.0, y], 1.5, 0.6));
    scene.settle(oil, 60);
    let mut floor: f32 = 0.0;
    for fluid in [honey, water, oil] {
        let depth: f32 = scene.count(fluid) as f32 * SIZE * SIZE / 1.5;
        assert_near!(scene.middle_of(fluid).y, floor + 0.5 * depth, 0.5 * SIZE);
        floor += depth;
    }
}

#[test]
fn honey_spreads_more_slowly_than_oil_and_oil_than_water() {
    let spread = |fluid: Fluid| {
        let mut scene = TestScene::with_floor();
        let fluid: Entity = scene.fill(fluid, [-0.5, 0.0], 1.0, 1.0);
        scene.pass(1.5);
        scene.places(fluid).iter().map(|it| it.x.abs()).fold(0.0, f32::max)
    };
    let [honey, oil, water]: [f32; 3] = [Fluid::honey(), Fluid::oil(), Fluid::water()].map(spread);
    assert!(honey < 0.5 * water && honey < oil && oil < water, "{honey}, {oil}, {water}");
}

#[test]
fn surface_tension_draws_a_weightless_bar_together_and_keeps_its_momentum() {
    let radius_with = |surface_tension: f32| {
        let mut scene = TestScene::new();
        scene.settings().gravity = Vec2::ZERO;
        let drop: Entity = scene.fill(Fluid { surface_tension, ..default() }, [-1.0, -0.25], 2.0, 0.5);
        scene.pass(10.0);
        assert_near!(scene.mean_velocity(drop), Vec2::ZERO, 1e-3);
        let middle: Vec2 = scene.middle_of(drop);
        scene.places(drop).iter().map(|it| it.distance(middle)).fold(0.0, f32::max) + 0.5 * SIZE
    };
    // The bar reaches 1.03 m and a disc of its area 0.56 m. Packed particles bear some shear, so it stops short of that.
    assert!(radius_with(0.0) > 1.0 && radius_with(0.5) < 0.5 * (1.03 + 0.56));
}

#[test]
fn a_drop_slides_over_tiles_as_it_does_over_one_box() {
    let slide = |is_tiled: bool| {
        let mut scene = TestScene::new();
        let map = TileCollider::from_fn(Vec2::splat(0.5), UVec2::new(80, 2), |_| Tile::Solid).expect("it has cells");
        if is_tiled {
            scene.spawn(0.0, -0.5, map)
        } else {
            scene.wall(0.0, -0.5, 40.0, 1.0)
        };
        let particles: FluidParticles =
            [FluidParticle::new(Vec2::new(-15.0, 0.09), Vec2::X * 12.0)].into_iter().collect();
        let drop: Entity = scene.spawn(0.0, 0.0, (Fluid::water(), particles));
        let mut highest: f32 = 0.0;
        for _ in 0..60 {
            scene.run(1);
            highest = highest.max(scene.middle_of(drop).y);
        }
        Vec2::new(scene.middle_of(drop).x, 100.0 * highest)
    };
    assert_near!(slide(true), slide(false), 0.1);
}

#[test]
fn a_pool_is_as_still_ten_kilometres_from_the_origin() {
    let mut scene = TestScene::new();
    let vessel: PolylineCollider = scene.vessel(1.5, 3.0, false);
    scene.spawn(10_000.0, 10_001.5, vessel);
    let water: Entity = scene.fill(Fluid::water(), [9_999.25, 10_000.0], 1.5, 1.0);
    scene.settle(water, 30);
    assert_near!(scene.level(water, 9_999.25, 10_000.75), 10_001.0, SIZE);
}

#[test]
fn layers_and_one_way_platforms_choose_what_holds_it() {
    let mut scene = TestScene::with_floor();
    let sieve: Entity = scene.wall(0.0, 2.0, 100.0, 0.2);
    scene.entity(sieve).insert((CollisionLayers::new(Layers(0b10), Layers::ALL), OneWay::default()));
    let held: Entity = scene.fill(Fluid::water(), [-20.0, 2.5], 0.5, 0.5);
    let sieved: Entity = scene.fill(Fluid::oil(), [-10.0, 2.5], 0.5, 0.5);
    scene.entity(sieved).insert(CollisionLayers::new(Layers::DEFAULT, Layers::DEFAULT));
    let ignoring: Entity = scene.fill(Fluid::water(), [0.0, 2.5], 0.5, 0.5);
    scene.entity(ignoring).insert(IgnoreCollisions(vec![sieve]));
    let from_below: Entity = scene.spawn(10.0, 1.0, FluidEmitter::new(Vec2::new(1.0, 8.0), 0.1));
    scene.pass(0.2);
    scene.entity(from_below).remove::<FluidEmitter>();
    scene.pass(2.5);
    for (fluid, floor) in [(held, 2.1), (sieved, 0.0), (ignoring, 0.0), (from_below, 2.1)] {
        assert_near!(scene.middle_of(fluid).y, floor + 0.1, 0.1);
    }
}
