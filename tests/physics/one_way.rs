//! Platforms that are solid from one side.

use crate::{figures::*, support::*};

#[derive(Clone, Copy, Debug)]
enum Platform {
    Box,
    Line,
    Cells,
}

const PLATFORMS: [Platform; 3] = [Platform::Box, Platform::Line, Platform::Cells];

/// From x = -2 to 2, with its top at `top`.
fn platform(scene: &mut TestScene, kind: Platform, top: f32) -> Entity {
    let entity = match kind {
        Platform::Box => scene.wall(0.0, top - 0.05, 4.0, 0.1),
        Platform::Line => scene.line((-2..=2).map(|x| Vec2::new(x as f32, top))),
        Platform::Cells => return scene.map(Vec2::new(-2.0, top - 1.0), &["----"]),
    };
    scene.entity(entity).insert(OneWay::default()).id()
}

fn for_all(test: impl Fn(TestScene, Platform, Figure)) {
    for kind in PLATFORMS {
        for figure in FIGURES {
            println!("{figure:?} on {kind:?}");
            test(TestScene::at_scale(100.0), kind, figure);
        }
    }
}

#[test]
fn a_jump_from_below_is_unhindered_and_lands_on_top() {
    for_all(|mut scene, kind, figure| {
        platform(&mut scene, kind, 2.5);
        let body = scene.figure(figure, Vec2::new(0.1, 0.4), 0.4, slider());
        scene.set_velocity(body, 0.0, 8.0);
        assert_near!(scene.next_peak(body), 0.4 + 3.2, 0.001);
        scene.run(60);
        assert_near!(scene.position(body), Vec2::new(0.1, 2.9), 0.002);
    });
}

#[test]
fn a_jump_that_falls_short_falls_back() {
    for_all(|mut scene, kind, figure| {
        platform(&mut scene, kind, 3.3);
        let body = scene.figure(figure, Vec2::new(0.1, 0.4), 0.4, slider());
        scene.set_velocity(body, 0.0, 8.0);
        scene.run(96);
        assert_near!(scene.position(body), Vec2::new(0.1, 0.4), 0.001);
    });
}

#[test]
fn a_body_passes_in_from_the_side() {
    for_all(|mut scene, kind, figure| {
        platform(&mut scene, kind, 0.0);
        let body = scene.figure(figure, Vec2::new(-3.0, 0.33), 0.4, PriorPosition::default());
        scene.set_velocity(body, 6.0, 0.0);
        scene.run(60);
        assert_near!(scene.position(body), Vec2::new(3.0, 0.33), 0.001);
    });
}

#[test]
fn the_fastest_fall_is_caught() {
    for_all(|mut scene, kind, figure| {
        platform(&mut scene, kind, 0.0);
        let body = scene.figure(figure, Vec2::Y * 20.3, 0.1, slider());
        scene.set_velocity(body, 0.0, -400.0);
        scene.run(20);
        assert_near!(scene.position(body), Vec2::Y * 0.1, 0.005);
    });
}

#[test]
fn dropping_through_passes_one_platform_and_stops_at_the_next() {
    for_all(|mut scene, kind, figure| {
        scene.settings().sleeping = true;
        platform(&mut scene, kind, 0.0);
        platform(&mut scene, kind, -1.0);
        let [body, other] = [0.1, 1.3].map(|x| scene.figure(figure, Vec2::new(x, 0.4), 0.4, slider()));
        scene.run(60);
        assert!(scene.is_asleep(body));
        scene.world().commands().entity(body).drop_through();
        scene.world().flush();
        scene.run(60);
        assert_near!(scene.position(body), Vec2::new(0.1, -0.6), 0.002);
        assert_near!(scene.position(other), Vec2::new(1.3, 0.4), 0.002);
    });
}

#[test]
fn a_cart_rests_its_front_wheel_on_a_platform_while_the_rear_one_is_below_it() {
    let mut scene = TestScene::new();
    platform(&mut scene, Platform::Box, 0.0);
    let cart = scene.spawn(-1.5, 1.0, slider());
    for (x, y) in [(0.0, 0.0), (-1.0, -1.5)] {
        scene.spawn(x, y, (CircleCollider::new(0.2), ChildOf(cart)));
    }
    scene.run(60);
    assert_near!(scene.position(cart).y, 0.2, 0.002);
}

#[test]
fn dropping_through_does_nothing_on_solid_ground() {
    let mut scene = TestScene::with_floor();
    let body = scene.block(0.0, 0.5, 1.0, 1.0);
    for _ in 0..60 {
        scene.entity(body).drop_through();
        scene.run(1);
    }
    assert_near!(scene.position(body), Vec2::Y * 0.5, 0.002);
}

#[test]
fn a_moving_platform_scoops_up_what_is_above_and_passes_what_is_below() {
    for (speed, start, end) in [(3.0, 1.0, 3.4), (-3.0, -1.0, -1.0), (60.0, 1.0, 60.4)] {
        let mut scene = TestScene::new();
        let lift = platform(&mut scene, Platform::Box, 0.0);
        scene.entity(lift).insert((Kinematic, PriorPosition::moving(Vec2::Y * speed)));
        let body = scene.figure(Figure::Capsule, Vec2::Y * start, 0.4, PriorPosition::default());
        scene.run(60);
        assert_near!(scene.position(body).y, end, 0.005);
    }
}

#[test]
fn a_rider_drops_off_a_rising_lift() {
    let mut scene = TestScene::new();
    let lift = scene.spawn(0.0, 0.0, (Kinematic, PriorPosition::moving(Vec2::Y), OneWay::default()));
    scene.spawn(0.0, -0.05, (BoxCollider::new(4.0, 0.1), ChildOf(lift)));
    let body = scene.figure(Figure::Box, Vec2::Y * 0.4, 0.4, slider());
    scene.run(60);
    scene.entity(body).drop_through();
    scene.run(60);
    assert_near!(scene.position(body).y, 1.4 + 1.0 - 0.5 * GRAVITY, 0.1);
}

#[test]
fn the_solid_side_follows_up_and_the_entitys_turn_and_mirror() {
    let turned = Transform::from_rotation(Quat::from_rotation_z(-core::f32::consts::FRAC_PI_2));
    let mirrored = Transform::from_scale(Vec3::new(-1.0, 1.0, 1.0));
    for (up, transform) in [(Vec2::X * 7.0, default()), (Vec2::Y, turned), (Vec2::NEG_X, mirrored)] {
        let mut scene = TestScene::new();
        scene.world().spawn((BoxCollider::new(2.0, 2.0), OneWay::new(up), transform));
        let [stopped, passed] = [1.0, -1.0].map(|side| {
            scene.figure(Figure::Ball, Vec2::new(3.0, 0.5) * side, 0.2, PriorPosition::moving(Vec2::X * -6.0 * side))
        });
        scene.run(60);
        assert_near!(scene.position(stopped).x, 1.2, 0.002);
        assert_near!(scene.position(passed).x, 3.0, 0.002);
    }
}

#[test]
fn a_solid_cell_beside_one_way_cells_is_a_wall_from_within_them_and_a_floor_from_above() {
    for figure in FIGURES {
        let mut scene = TestScene::new();
        scene.map(Vec2::new(0.0, -1.0), &["---#---"]);
        let within = scene.figure(figure, Vec2::new(1.0, -0.6), 0.2, PriorPosition::moving(Vec2::X * 5.0));
        let above = scene.figure(figure, Vec2::new(1.0, 0.4), 0.4, slider());
        scene.set_velocity(above, 5.0, 0.0);
        scene.run(60);
        assert!(scene.position(within).x < 2.9, "{figure:?}");
        assert!(scene.position(above).distance(Vec2::new(6.0, 0.4)) < 0.005, "{figure:?}");
    }
}

#[test]
fn a_query_finds_the_platform_that_holds_a_body_with_a_part_hanging_beside_it() {
    let mut scene = TestScene::new();
    let platform: Entity = scene.spawn(0.0, -0.1, (BoxCollider::new(2.0, 0.2), OneWay::default()));
    let lantern = (BoxCollider::new(0.2, 0.2), Transform::from_xyz(2.0, -1.0, 0.0));
    let body: Entity = scene.spawn(
        0.0,
        0.6,
        (PriorPosition::default(), Gravity::default(), BoxCollider::new(1.0, 1.0), children![lantern]),
    );
    scene.run(60);
    assert_near!(scene.position(body).y, 0.5, 0.01);
    let ground = |In(body): In<Entity>, space: SpatialQuery| {
        space.cast_ray(Vec2::Y * 0.5, Vec2::NEG_Y, 1.0, &SpatialFilter::default().solid_to(body)).map(|hit| hit.entity)
    };
    assert_eq!(scene.world().run_system_cached_with(ground, body).ok(), Some(Some(platform)));
}
