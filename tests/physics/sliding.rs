//! Move-and-slide, and the queries that controllers are made of.

use std::f32::consts::PI;

use crate::support::*;

impl TestScene {
    /// Of a box of 1 × 1 m.
    fn slide(&mut self, from: impl Into<Vec2>, motion: impl Into<Vec2>) -> Slide {
        let slide = |In([from, motion]): In<[Vec2; 2]>, space: SpatialQuery| {
            let units = space.settings().units_per_meter;
            space.move_and_slide(Rectangle::from_length(units), from * units, motion * units, &default())
        };
        let mut slide =
            self.world().run_system_cached_with(slide, [from.into(), motion.into()]).expect("the plugin is added");
        slide.position /= self.units;
        slide
    }
}

#[test]
fn a_slide_keeps_the_part_of_a_move_that_is_along_a_surface_and_ends_in_a_corner() {
    at_both_scales(|mut scene| {
        scene.map(Vec2::new(-5.0, -1.0), &["#.........", "#......../", "##########"]);
        scene.run(1);
        let free = scene.slide((0.0, 2.0), (1.0, 1.0));
        assert_eq!((free.position, free.hits.len()), (Vec2::new(1.0, 3.0), 0));

        let along = scene.slide((-2.0, 1.5), (4.0, -2.0));
        assert_near!(along.position, Vec2::new(2.0, 0.5), 0.003);
        assert_near!(along.deflect(Vec2::new(3.0, -7.0)), Vec2::X * 3.0, 1e-4);

        // Half of the last metre is along the slope, and half of that sideways.
        assert_near!(scene.slide((2.5, 0.5), (2.0, 0.0)).position, Vec2::new(4.0, 1.0), 0.006);

        let cornered = scene.slide((0.0, 1.0), (-9.0, -2.0));
        assert_near!(cornered.position, Vec2::new(-3.5, 0.5), 0.004);
        assert_eq!(cornered.deflect(Vec2::NEG_ONE), Vec2::ZERO);
    });
}

#[test]
fn a_thousand_slides_under_gravity_cross_a_floor_of_tiles_unslowed_and_then_rest() {
    let mut scene = TestScene::new();
    scene.map(Vec2::new(-1.0, -1.0), &[&"#".repeat(110)]);
    scene.run(1);
    let walked = (0..1000).fold(Vec2::Y * 0.5, |at, _| scene.slide(at, (0.1, -0.05)).position);
    assert_near!(walked, Vec2::new(100.0, 0.5), 0.01);
    assert_near!(scene.slide(walked, (0.0, -0.05)).position, walked, 1e-4);
}

#[test]
fn a_slide_leaves_a_wall_that_it_starts_in_but_not_a_one_way_platform() {
    let mut scene = TestScene::with_floor();
    scene.spawn(0.0, 3.0, (BoxCollider::new(4.0, 0.2), OneWay::default()));
    scene.run(1);
    assert_near!(scene.slide((0.0, 0.2), (1.0, 0.0)).position, Vec2::new(1.0, 0.5), 0.003);
    assert_eq!(scene.slide((0.0, 3.0), (0.0, 2.0)).position, Vec2::Y * 5.0);
    assert_near!(scene.slide((0.0, 5.0), (0.0, -9.0)).position, Vec2::Y * 3.6, 0.003);
    assert_eq!(scene.slide((0.0, 5.0), (f32::NAN, 0.0)).position, Vec2::Y * 5.0);
    assert_eq!(scene.warnings().len(), 1);
}

#[test]
fn a_body_is_cast_with_its_parts_turn_and_scale_and_without_its_sensors() -> Result {
    let mut scene = TestScene::with_floor();
    let arm = (BoxCollider::new(1.0, 0.2), Transform::from_xyz(-1.0, 0.0, 0.0));
    let body = scene.spawn(
        0.0,
        9.0,
        (RigidBody, CircleCollider::new(0.2), children![arm, (Sensor, CircleCollider::new(4.0))]),
    );
    scene.get_mut::<Transform>(body).rotate_z(0.5 * PI);
    scene.get_mut::<Transform>(body).scale *= 2.0;
    scene.run(1);
    let drop = |In(body): In<Entity>, space: SpatialQuery| {
        let (shape, position) = space.shape_of(body)?;
        space.cast_shape(shape, position, Vec2::NEG_Y, 99.0, &SpatialFilter::default().solid_to(body))
    };
    assert_near!(scene.world().run_system_cached_with(drop, body)?.ok_or("it missed")?.distance, 6.0, 1e-3);
    Ok(())
}

#[test]
fn an_overlap_has_the_area_and_centroid_of_a_half_disc() -> Result {
    let mut scene = TestScene::new();
    let zone = scene.spawn(0.0, -5.0, (Sensor, BoxCollider::new(10.0, 10.0)));
    let ball = scene.spawn(1.0, 0.0, (RigidBody, CircleCollider::new(2.0)));
    scene.run(1);
    let within = |In(zone): In<Entity>, space: SpatialQuery| space.bodies_within(zone);
    let [overlap] = scene.world().run_system_cached_with(within, zone)?[..] else { panic!("there is one") };
    assert_eq!(overlap.entity, ball);
    assert_near!(Vec2::new(overlap.area, overlap.share), Vec2::new(2.0 * PI, 0.5), 1e-3);
    assert_near!(overlap.center, Vec2::new(1.0, -8.0 / (3.0 * PI)), 2e-3);
    Ok(())
}

#[test]
fn a_surface_moves_with_its_sweep_its_spin_and_its_belt() -> Result {
    let mut scene = TestScene::new();
    let paddle = scene.spawn(0.0, 0.0, (Kinematic, BoxCollider::new(8.0, 0.002), SurfaceSpeed(1.0)));
    scene.run(2);
    scene.nudge(paddle, 0.05, 0.0);
    scene.get_mut::<Transform>(paddle).rotate_z(0.001);
    let speeds = |space: SpatialQuery, motion: MotionQuery| {
        let hit = space.cast_ray(Vec2::new(3.0, 1.0), Vec2::NEG_Y, 2.0, &default())?;
        Some([motion.surface_velocity(&hit), motion.next_surface_velocity(&hit)])
    };
    let swept = Vec2::new(1.0 + 0.05 / STEP, 3.0 * 0.001 / STEP);
    for expected in [[Vec2::X, swept], [swept, Vec2::X]] {
        let found = scene.world().run_system_cached(speeds)?.ok_or("it missed")?;
        for (found, expected) in found.into_iter().zip(expected) {
            assert_near!(found, expected, 0.005);
        }
        scene.run(1);
    }
    Ok(())
}

#[test]
fn a_shift_moves_a_body_and_adds_no_velocity() {
    let mut scene = TestScene::new();
    let body = scene.spawn(0.0, 0.0, PriorPosition::moving(Vec2::X));
    scene.run(30);
    scene.entity(body).shift(Vec2::Y * 0.1).shift(Vec2::NAN);
    scene.run(30);
    assert_near!(scene.position(body), Vec2::new(1.0, 0.1), 1e-5);
    assert_eq!((scene.velocity(body), scene.warnings().len()), (Vec2::X, 1));
}
