//! Flush shapes act as one surface.

use core::f32::consts::FRAC_PI_2;

use crate::{figures::*, support::*};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Surface {
    Boxes,
    Map,
    FineMap,
    Chunks,
    OneWayCells,
    Polyline,
    HollowBoxes,
    Polygons,
    Concave,
    Platform,
    Mixed,
}

const SURFACES: [Surface; 11] = {
    use Surface::*;
    [Boxes, Map, FineMap, Chunks, OneWayCells, Polyline, HollowBoxes, Polygons, Concave, Platform, Mixed]
};

/// From x = -2 to 38, with its top at y = 0. Returns its root.
fn build(scene: &mut TestScene, surface: Surface) -> Entity {
    let root = scene.spawn(0.0, 0.0, ());
    let meter = scene.units;
    let square = || Tile::Solid.corners().iter().map(move |&corner| corner * meter);
    let filled = |size: UVec2, pitch: f32, tile: Tile| {
        TileCollider::from_fn(Vec2::splat(pitch * meter), size, |_| tile).unwrap()
    };
    let child = |scene: &mut TestScene, x: f32, y: f32| scene.spawn(x, y, ChildOf(root));
    let whole = child(scene, 18.0, -1.0);
    let top = (0..=80).map(|step| Vec2::new(0.5 * step as f32 - 20.0, 1.0) * meter);
    match surface {
        Surface::Map => _ = scene.entity(whole).insert(filled(UVec2::new(40, 2), 1.0, Tile::Solid)),
        Surface::FineMap => _ = scene.entity(whole).insert(filled(UVec2::new(250, 1), 0.16, Tile::Solid)),
        Surface::OneWayCells => _ = scene.entity(whole).insert(filled(UVec2::new(40, 2), 1.0, Tile::OneWay)),
        Surface::Polyline => _ = scene.entity(whole).insert(PolylineCollider::open(top).unwrap()),
        Surface::Concave => {
            // Teeth that nearly reach the top from below.
            let teeth = (0..=80).rev().map(|step| Vec2::new(0.5 * step as f32 - 20.0, 0.8 * (step % 2) as f32) * meter);
            _ = scene.entity(whole).insert(PolygonCollider::new(top.chain(teeth)).unwrap());
        }
        _ => {
            for index in 0..40 {
                let tile = child(scene, index as f32 - 1.5, -0.5);
                let kinds = [Surface::Boxes, Surface::Chunks, Surface::HollowBoxes, Surface::Polygons];
                match if surface == Surface::Mixed { kinds[index % 4] } else { surface } {
                    Surface::Chunks => scene.entity(tile).insert(filled(UVec2::splat(2), 0.5, Tile::Solid)),
                    Surface::HollowBoxes => scene.entity(tile).insert(PolylineCollider::closed(square()).unwrap()),
                    Surface::Polygons => scene.entity(tile).insert(PolygonCollider::new(square()).unwrap()),
                    _ => scene.entity(tile).insert(BoxCollider::new(meter, meter)),
                };
            }
        }
    }
    if surface == Surface::FineMap {
        scene.nudge(whole, 0.0, 0.92);
    }
    if surface == Surface::Platform {
        scene.entity(root).insert(Kinematic);
    }
    root
}

/// Slides `figure` for `seconds` with all turned by `angle`. Returns how far it went along the
/// surface, and its greatest speed off it.
fn slide(
    mut scene: TestScene,
    surface: Surface,
    figure: Figure,
    (angle, speed, turns): (f32, f32, bool),
) -> (f32, f32) {
    let along = Vec2::from_angle(angle);
    let rotation = Quat::from_rotation_z(angle);
    let meter = scene.units;
    let root = build(&mut scene, surface);
    let start = if speed > 0.0 { 0.0 } else { 35.0 };
    let body = scene.figure(figure, along.rotate(Vec2::new(start, 0.4)), 0.4, slider());
    if turns {
        scene.entity(body).insert(PriorRotation::default());
    }
    for entity in [root, body] {
        scene.get_mut::<Transform>(entity).rotation = rotation;
    }
    scene.settings().gravity = along.perp() * -GRAVITY * meter;
    scene.run(10);
    scene.set_velocity(body, along.x * speed, along.y * speed);
    let mut bump: f32 = 0.0;
    for _ in 0..(25.0 * 60.0 / speed.abs()).round() as u32 {
        scene.run(1);
        bump = bump.max(along.perp_dot(scene.velocity(body)).abs());
        // A push out of an overlap leaves no velocity.
        if (along.perp_dot(scene.position(body)) - 0.4).abs() > 0.003 {
            bump = f32::INFINITY;
        }
    }
    ((along.dot(scene.position(body)) - start).abs(), bump)
}

fn assert_all_slide(units: f32, angle: f32, speed: f32, turns: bool) {
    let mut snags = Vec::new();
    for surface in SURFACES {
        for figure in FIGURES.into_iter().filter(|figure| !turns || figure.is_steady()) {
            println!("{figure:?} on {surface:?}");
            let (travel, bump) = slide(TestScene::at_scale(units), surface, figure, (angle, speed, turns));
            if (travel - 25.0).abs() > 0.05 || bump >= 0.01 {
                snags.push(format!("{figure:?} on {surface:?} went {travel} m, with a bump of {bump} m/s"));
            }
        }
    }
    assert!(snags.is_empty(), "{snags:#?}");
}

#[test]
fn every_shape_slides_over_every_floor() {
    assert_all_slide(1.0, 0.0, 5.0, true);
}

#[test]
fn every_shape_slides_along_every_wall() {
    assert_all_slide(100.0, FRAC_PI_2, -5.0, false);
}

#[test]
fn every_shape_slides_fast_along_every_ceiling() {
    assert_all_slide(1.0, 2.0 * FRAC_PI_2, 50.0, false);
}

#[test]
fn every_shape_slides_along_a_tilted_surface() {
    assert_all_slide(100.0, 0.6, 12.5, true);
}

#[test]
fn slides_at_random_speeds_and_angles_never_snag() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut snags = Vec::new();
    for _ in 0..400 {
        let surface = random.choice(SURFACES).unwrap();
        let figure = random.choice(FIGURES).unwrap();
        let angle = if random.bool() { FRAC_PI_2 * f32::from(random.u8(..4)) } else { 7.0 * random.f32() };
        let speed = 25.0 * 60.0 / random.u32(4..200) as f32 * random.choice([1.0, -1.0]).unwrap();
        let course = (angle, speed, figure.is_steady() && random.bool());
        let (travel, bump) = slide(TestScene::at_scale(random.choice([1.0, 16.0]).unwrap()), surface, figure, course);
        if (travel - 25.0).abs() > 0.05 || bump >= 0.002 * speed.abs() {
            snags.push(format!("{figure:?} on {surface:?} at {course:?} went {travel} m, with a bump of {bump} m/s"));
        }
    }
    assert!(snags.is_empty(), "{snags:#?}");
}

#[test]
fn a_pushed_box_goes_as_far_on_a_tile_map_as_on_a_slab() {
    let [on_map, on_slab] = [true, false].map(|tiled| {
        let mut scene = TestScene::new();
        let floor = if tiled { scene.map(Vec2::new(-2.0, -1.0), &[&"#".repeat(30)]) } else { scene.floor() };
        scene.entity(floor).insert(Friction(0.5));
        let bundle =
            (PriorPosition::default(), Gravity::default(), Friction(0.5), Mass(1.0), Acceleration(Vec2::X * 7.0));
        let body = scene.figure(Figure::Box, Vec2::Y * 0.4, 0.4, bundle);
        scene.run(240);
        scene.position(body).x
    });
    assert_near!(on_map, 0.5 * (7.0 - 0.5 * GRAVITY) * 16.0, 0.3);
    assert_near!(on_map, on_slab, 0.02);
}

#[test]
fn a_step_of_five_centimeters_blocks_whatever_has_a_square_foot() {
    for figure in [Figure::Box, Figure::Wedge, Figure::Cup, Figure::Compound, Figure::Frame] {
        for surface in SURFACES {
            // The step is set into the floor, or lies on it.
            for height in [1.0, 0.05] {
                let mut scene = TestScene::new();
                build(&mut scene, surface);
                scene.wall(3.5, 0.05 - 0.5 * height, 1.0, height);
                let body = scene.figure(figure, Vec2::Y * 0.4, 0.4, slider());
                scene.set_velocity(body, 5.0, 0.0);
                scene.run(90);
                let end = scene.position(body);
                assert!(end.distance(Vec2::new(2.6, 0.4)) < 0.01, "{figure:?} on {surface:?} ends at {end}");
            }
        }
    }
}

#[test]
fn flaws_under_two_millimeters_stop_no_thick_shape() {
    for figure in FIGURES.into_iter().filter(|&figure| figure != Figure::Frame) {
        let mut scene = TestScene::new();
        let mut random = fastrand::Rng::with_seed(3);
        for index in 0..20 {
            scene.wall(index as f32, -0.5 + 0.001 * random.f32(), 0.999, 1.0);
        }
        let body = scene.figure(figure, Vec2::Y * 0.401, 0.4, slider());
        scene.set_velocity(body, 5.0, 0.0);
        scene.run(180);
        let end = scene.position(body);
        assert!(end.distance(Vec2::new(15.0, 0.4)) < 0.05, "{figure:?} ends at {end}");
    }
}

#[test]
fn every_shape_stops_in_the_corner_of_a_room() {
    for figure in FIGURES {
        for is_map in [true, false] {
            let mut scene = TestScene::new();
            match is_map {
                true => scene.map(Vec2::new(-1.0, -1.0), &["....#", "....#", "#####"]),
                false => scene.line([Vec2::NEG_X, Vec2::X * 3.0, Vec2::new(3.0, 2.0)]),
            };
            let body = scene.figure(figure, Vec2::Y * 0.4, 0.4, (slider(), Acceleration(Vec2::X * 20.0)));
            scene.run(120);
            let end = scene.position(body);
            let half_width = if figure == Figure::Capsule { 0.24 } else { 0.4 };
            assert!(end.distance(Vec2::new(3.0 - half_width, 0.4)) < 0.003, "{figure:?} ends at {end}");
        }
    }
}

#[test]
fn nothing_falls_into_a_seam_or_through_a_crest() {
    for figure in FIGURES {
        for offset in [0.0, 1e-5, -0.003, 0.4] {
            for surface in SURFACES {
                let mut scene = TestScene::new();
                build(&mut scene, surface);
                let body = scene.figure(figure, Vec2::new(2.0 + offset, 3.0), 0.4, slider());
                scene.run(70);
                let end = scene.position(body);
                assert!(end.distance(Vec2::new(2.0 + offset, 0.4)) < 0.003, "{figure:?} on {surface:?} ends at {end}");
            }
            let mut scene = TestScene::new();
            scene.line([Vec2::new(-50.0, -10.0), Vec2::ZERO, Vec2::new(50.0, -10.0)]);
            let body = scene.figure(figure, Vec2::new(offset, 1.0), 0.4, slider());
            scene.run(120);
            let end = scene.position(body);
            assert!(end.y > 0.39 - 0.2 * end.x.abs(), "{figure:?} ends at {end}");
        }
    }
}

#[test]
fn a_tip_that_is_already_deep_in_a_seam_is_pushed_out() {
    for surface in SURFACES.into_iter().filter(|&surface| surface != Surface::OneWayCells) {
        for offset in [0.0, 0.004, -0.02] {
            let mut scene = TestScene::new();
            build(&mut scene, surface);
            let body = scene.figure(Figure::Diamond, Vec2::new(2.0 + offset, 0.35), 0.4, slider());
            scene.set_velocity(body, 0.0, -200.0);
            scene.run(30);
            let end = scene.position(body);
            assert!((end.y - 0.4).abs() < 0.006, "on {surface:?} it ends at {end}");
        }
    }
}

#[test]
fn a_slope_of_tiles_is_as_smooth_as_one_ramp() {
    let rows: Vec<String> = (0..12).map(|row| format!("{}\\", "#".repeat(row))).collect();
    for figure in FIGURES {
        let mut scene = TestScene::new();
        scene.map(Vec2::new(0.0, -12.0), &rows.iter().map(String::as_str).collect::<Vec<&str>>());
        let body = scene.figure(figure, Vec2::new(1.0, 0.0), 0.4, slider());
        scene.run(30);
        let downhill = Vec2::new(1.0, -1.0).normalize();
        let before = scene.velocity(body);
        for step in 1..=60 {
            scene.run(1);
            let expected = before + downhill * (GRAVITY * 0.5f32.sqrt() * STEP * step as f32);
            assert!(scene.velocity(body).distance(expected) < 0.01, "{figure:?} in step {step}");
        }
    }
}

#[test]
fn a_ball_rolls_through_a_valley_of_segments_and_up_the_other_side() {
    let mut scene = TestScene::new();
    let arc = (0..=200).map(|step| Vec2::from_angle(core::f32::consts::PI * (1.0 + step as f32 / 200.0)) * 5.0);
    scene.line(arc);
    let ball = scene.figure(Figure::Ball, Vec2::from_angle(-2.6) * 4.6, 0.4, slider());
    let start = scene.position(ball).y;
    scene.run(80);
    // Each of the 130 joints turns the path by 0.9°, so even ideal impacts take 2% of the 2.2 m drop.
    assert!((start - 0.11..start).contains(&scene.next_peak(ball)));
}

#[test]
fn a_body_that_is_spawned_inside_the_ground_comes_out_on_top() {
    for figure in [Figure::Box, Figure::Ball, Figure::Capsule, Figure::Hexagon] {
        for (size, depth) in [(0.4, 0.1), (0.1, 0.45), (0.4, 1.5), (1.2, 1.0)] {
            for x in [4.0, 4.3] {
                let mut scene = TestScene::new();
                scene.map(Vec2::new(0.0, -5.0), &["########"; 5]);
                let body = scene.figure(figure, Vec2::new(x, -depth), size, slider());
                scene.run(120);
                let end = scene.position(body);
                assert!(end.distance(Vec2::new(x, size)) < 0.01, "{figure:?} of {size} at {depth} ends at {end}");
            }
        }
    }
}

#[test]
fn a_neighbor_that_a_body_passes_through_hides_no_wall_from_it() {
    type Opening = fn(&mut TestScene, Entity, Entity);
    let openings: [Opening; 4] = [
        |scene, door, _| _ = scene.entity(door).insert(Sensor),
        |scene, door, _| _ = scene.entity(door).insert(CollisionLayers::new(Layers::NONE, Layers::NONE)),
        |scene, door, body| _ = scene.entity(body).insert(IgnoreCollisions::with(door)),
        |scene, door, _| {
            scene.entity(door).insert(ContactHook);
            scene.app.add_contact_hook(|mut contacts: ResMut<HookedContacts>| {
                for contact in contacts.iter_mut() {
                    contact.enabled = false;
                }
            });
        },
    ];
    for (open, speed) in openings.into_iter().flat_map(|open| [(open, 3.0), (open, 100.0)]) {
        let mut scene = TestScene::new();
        let door = scene.wall(2.0, 0.0, 1.0, 1.0);
        scene.wall(3.0, 0.0, 1.0, 1.0);
        let body = scene.figure(Figure::Ball, Vec2::Y * 0.499, 0.2, PriorPosition::moving(Vec2::X * speed));
        open(&mut scene, door, body);
        scene.run(90);
        assert_near!(scene.position(body), Vec2::new(2.3, 0.499), 0.006);
    }
}

#[test]
fn a_driven_walker_keeps_its_pace_over_tiles() {
    for figure in FIGURES {
        let mut scene = TestScene::at_scale(100.0);
        build(&mut scene, Surface::FineMap);
        let body = scene.figure(figure, Vec2::Y * 0.4, 0.4, (Driven, Gravity::default()));
        scene.run(5);
        for _ in 0..120 {
            scene.nudge(body, 4.0 * STEP, 0.0);
            scene.run(1);
        }
        let end = scene.position(body);
        assert!(end.distance(Vec2::new(8.0, 0.4)) < 0.02, "{figure:?} ends at {end}");
    }
}
