//! Capsules, polygons and polylines: their weight, their checks, and that all shapes meet.

use core::f32::consts::{PI, TAU};

use crate::{figures::*, support::*};

pub fn weigh(bundle: impl Bundle) -> ComputedMass {
    let mut scene = TestScene::new();
    let body = scene.world().spawn((RigidBody, bundle)).id();
    scene.run(1);
    assert_eq!(scene.warnings(), [""; 0]);
    scene.get(body)
}

/// The mass, its centre and its inertia, by counting the points of a fine grid that are `inside`.
pub fn integrate(inside: impl Fn(Vec2) -> bool) -> (f32, Vec2, f32) {
    let grid = (0..1_000_000).map(|index| (IVec2::new(index % 1000, index / 1000).as_vec2() + 0.5) * 0.008 - 4.0);
    let points: Vec<_> = grid.filter(|&point| inside(point)).map(|point| point.as_dvec2()).collect();
    let center = points.iter().sum::<bevy::math::DVec2>() / points.len() as f64;
    let spread: f64 = points.iter().map(|point| point.distance_squared(center)).sum();
    (points.len() as f32 * 0.008 * 0.008, center.as_vec2(), spread as f32 * 0.008 * 0.008)
}

/// By the even-odd rule.
pub fn is_inside(outline: &[Vec2], point: Vec2) -> bool {
    let crosses = |(a, b): (&Vec2, &Vec2)| {
        (a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
    };
    outline.iter().zip(outline.iter().cycle().skip(1)).filter(|&edge| crosses(edge)).count() % 2 == 1
}

/// A concave outline whose points are within `size` of the origin.
pub fn star(random: &mut fastrand::Rng, points: u32, size: f32) -> Vec<Vec2> {
    let point = |index: u32| {
        Vec2::from_angle(TAU * (index as f32 + 0.4 * random.f32()) / points as f32) * size * (0.3 + 0.7 * random.f32())
    };
    (0..points).map(point).collect()
}

pub fn assert_weighs(computed: ComputedMass, (mass, center, inertia): (f32, Vec2, f32)) {
    assert_near!(computed.mass() / mass, 1.0, 0.01);
    assert_near!(computed.center(), center, 0.01);
    assert_near!(computed.inertia() / inertia, 1.0, 0.02);
}

#[test]
fn a_capsule_weighs_what_its_area_does_and_takes_the_larger_scale() {
    let inside = |point: Vec2| Vec2::new(point.x, (point.y.abs() - 1.5).max(0.0)).length() < 1.0;
    assert_weighs(weigh(CapsuleCollider::new(1.0, 3.0)), integrate(inside));
    assert_weighs(
        weigh((CapsuleCollider::new(0.5, 1.5), Transform::from_scale(Vec3::new(-2.0, 1.0, 1.0)))),
        integrate(inside),
    );
    assert_eq!(weigh(CapsuleCollider::new(1.0, 0.0)), weigh(CircleCollider::new(1.0)));
}

#[test]
fn a_rounded_box_weighs_what_its_area_does_and_ends_as_a_box_a_capsule_or_a_circle() {
    let inside = |point: Vec2| (point.abs() - Vec2::new(2.2, 0.7)).max(Vec2::ZERO).length() < 0.8;
    assert_weighs(weigh(RoundedBoxCollider::new(6.0, 3.0, 0.8)), integrate(inside));
    let stretched = Transform::from_scale(Vec3::new(-6.0, 2.0, 1.0));
    assert_weighs(weigh((RoundedBoxCollider::new(1.0, 1.5, 0.4), stretched)), integrate(inside));
    assert_eq!(weigh(RoundedBoxCollider::new(2.0, 1.0, 0.0)), weigh(BoxCollider::new(2.0, 1.0)));
    assert_eq!(weigh(RoundedBoxCollider::new(1.0, 3.0, 9.0)), weigh(CapsuleCollider::new(0.5, 2.0)));
    assert_eq!(weigh(RoundedBoxCollider::new(2.0, 2.0, 1.0)), weigh(CircleCollider::new(1.0)));
}

#[test]
fn a_concave_polygon_weighs_what_its_area_does_in_any_winding_scale_or_mirror() {
    let mut random = fastrand::Rng::with_seed(4);
    for (round, points) in [3, 4, 7, 12, 40, 200].into_iter().enumerate() {
        let mut outline: Vec<Vec2> = star(&mut random, points, 1.5).into_iter().map(|point| point + 0.4).collect();
        if round % 2 == 1 {
            outline.reverse();
        }
        let scale = [Vec2::ONE, Vec2::new(-2.0, 1.0), Vec2::new(1.5, -2.0)][round % 3];
        let computed =
            weigh((PolygonCollider::new(outline.clone()).unwrap(), Transform::from_scale(scale.extend(1.0))));
        assert_weighs(computed, integrate(|point| is_inside(&outline, point / scale)));
    }
}

#[test]
fn a_tile_map_on_a_body_weighs_its_cells() {
    let map = TileCollider::from_rows(Vec2::new(2.0, 1.0), ["/.", "#F"]).unwrap();
    let outline = [(-2.0, -1.0), (0.0, -1.0), (2.0, 0.0), (0.0, 0.0), (0.0, 1.0), (-2.0, 0.0)].map(Vec2::from);
    assert_weighs(weigh(map), integrate(|point| is_inside(&outline, point)));
}

#[test]
fn a_body_of_lines_is_one_kilogram_spread_along_them() {
    let rod = PolylineCollider::open([(0.0, 0.0), (1.0, 0.0), (6.0, 0.0)]).unwrap();
    assert_weighs(weigh(rod.clone()), (1.0, Vec2::X * 3.0, 36.0 / 12.0));
    assert_weighs(weigh((rod.clone(), Mass(4.0))), (4.0, Vec2::X * 3.0, 4.0 * 36.0 / 12.0));
    assert_eq!(weigh((rod, BoxCollider::new(2.0, 2.0))), weigh(BoxCollider::new(2.0, 2.0)));
}

#[test]
fn a_triangle_weighs_and_rests_the_same_in_both_windings() {
    let [first, second] = [[(0.0, 0.0), (0.0, 1.0), (2.0, 0.0)], [(0.0, 0.0), (2.0, 0.0), (0.0, 1.0)]].map(|points| {
        let mut scene = TestScene::with_floor();
        let body = scene.spawn(0.0, 1.0, (RigidBody, Gravity::default(), PolygonCollider::new(points).unwrap()));
        scene.run(120);
        assert_near!(scene.get::<ComputedMass>(body).mass(), 1.0, 1e-6);
        scene.position(body)
    });
    assert_near!(first, second, 0.001);
    assert_near!(first, Vec2::ZERO, 0.001);
}

#[test]
fn a_bad_outline_is_an_error_that_says_what_is_wrong() {
    let error = |points: &[(f32, f32)]| PolygonCollider::new(points.iter().copied()).unwrap_err();
    assert_eq!(error(&[(0.0, 0.0), (0.1, 0.3), (0.2, 0.6), (0.7, 2.1)]), ShapeError::NoArea);
    assert_eq!(error(&[(1.0, 1.0); 3]), ShapeError::TooFewPoints { found: 1, least: 3 });
    assert_eq!(error(&[(0.0, 0.0), (1.0, 0.0)]), ShapeError::TooFewPoints { found: 2, least: 3 });
    assert_eq!(error(&[]), ShapeError::TooFewPoints { found: 0, least: 3 });
    assert_eq!(error(&[(0.0, 0.0), (f32::NAN, 0.0), (0.0, 1.0)]), ShapeError::BadPoint { index: 1 });
    assert_eq!(
        PolygonCollider::try_from(RegularPolygon::new(1.0, u32::MAX)).unwrap_err(),
        ShapeError::TooManyPoints { found: u32::MAX as usize, most: PolygonCollider::MAX_POINTS }
    );

    assert_eq!(PolylineCollider::open([(1.0, 1.0); 2]), Err(ShapeError::TooFewPoints { found: 1, least: 2 }));
    assert_eq!(PolylineCollider::closed([(0.0, 0.0), (1.0, 0.0), (2.0, 0.0)]), Err(ShapeError::NoArea));
    let long = |count: usize| PolylineCollider::open((0..count).map(|index| Vec2::new(0.0, index as f32)));
    assert!(long(PolylineCollider::MAX_POINTS).is_ok());
    assert!(matches!(long(PolylineCollider::MAX_POINTS + 1), Err(ShapeError::TooManyPoints { .. })));
}

#[test]
fn needless_points_do_no_harm() {
    let square = [(0.0, 0.0), (0.5, 0.0), (1.0, 0.0), (1.0, 1.0), (1.0, 1.0), (0.0, 1.0), (0.0, 0.0)];
    assert_weighs(weigh(PolygonCollider::new(square).unwrap()), (1.0, Vec2::splat(0.5), 1.0 / 6.0));
}

#[test]
fn an_outline_that_was_spoiled_by_reflection_gets_one_message() {
    let mut scene = TestScene::new();
    let body = scene.figure(Figure::Wedge, Vec2::ZERO, 1.0, RigidBody);
    scene.run(1);
    *scene.get_mut::<PolygonCollider>(body).path_mut::<Vec2>("points[1]").unwrap() = Vec2::NEG_Y;
    scene.run(5);
    let warnings = scene.warnings();
    assert!(
        matches!(&warnings[..], [only] if only.contains("PolygonCollider, the outline has no area")),
        "{warnings:?}"
    );
    *scene.get_mut::<PolygonCollider>(body).path_mut::<Vec2>("points[1]").unwrap() = Vec2::Y * 3.0;
    scene.run(1);
    assert_near!(scene.get::<ComputedMass>(body).mass(), 4.0, 1e-5);
}

#[test]
fn a_bad_size_or_scale_gets_one_message_for_every_shape() {
    for (figure, scale) in FIGURES.into_iter().flat_map(|figure| [(figure, 0.0), (figure, 1e12)]) {
        let mut scene = TestScene::with_floor();
        let body = scene.figure(figure, Vec2::Y * 9.0, 3.0, RigidBody);
        scene.get_mut::<Transform>(body).scale = Vec3::splat(scale);
        scene.run(5);
        assert_eq!(scene.warnings().len(), if figure == Figure::Compound { 2 } else { 1 }, "{figure:?} at {scale}");
    }
    let mut scene = TestScene::new();
    scene.spawn(0.0, 0.0, CapsuleCollider::new(1.0, -1.0));
    scene.spawn(0.0, 0.0, (BoxCollider::default(), OneWay::new(Vec2::ZERO)));
    scene.run(3);
    let warnings = scene.warnings();
    assert!(matches!(&warnings[..], [a, b] if a.contains("length is -1") && b.contains("OneWay up")), "{warnings:?}");
}

#[test]
fn bevys_primitives_convert_with_their_areas() {
    fn check(primitive: impl Measured2d + Clone + TryInto<PolygonCollider, Error = ShapeError>) {
        assert_near!(weigh(primitive.clone().try_into().unwrap()).mass() / primitive.area(), 1.0, 0.01);
    }
    check(Triangle2d::default());
    check(Rhombus::new(2.0, 3.0));
    check(RegularPolygon::new(2.0, 7));
    check(RegularPolygon::new(2.0, 100));
    check(Ellipse::new(2.0, 1.0));
    for half_angle in [1.0, 2.5, PI] {
        check(CircularSector::new(2.0, half_angle));
    }
    check(CircularSegment::new(2.0, 1.0));
    assert_near!(weigh(CapsuleCollider::from(Capsule2d::new(1.0, 3.0))).mass(), Capsule2d::new(1.0, 3.0).area(), 1e-4);
    assert_eq!(BoxCollider::from(Rectangle::new(2.0, 3.0)), BoxCollider::new(2.0, 3.0));

    let pentagon = RegularPolygon::new(2.0, 5);
    for (&point, vertex) in PolygonCollider::try_from(pentagon).unwrap().points().iter().zip(pentagon.vertices(0.0)) {
        assert_near!(point, vertex, 1e-5);
    }
    let arc = Arc2d::new(2.0, 1.0);
    assert_near!(PolylineCollider::try_from(arc).unwrap().points()[0], arc.right_endpoint(), 1e-5);
}

#[test]
fn every_shape_bounces_off_every_other_and_keeps_the_momentum() {
    for first in FIGURES {
        for second in FIGURES {
            let mut scene = TestScene::new();
            let bodies = [(first, -2.0, 4.0, 1.0), (second, 2.0, -2.0, 3.0)].map(|(figure, x, speed, mass)| {
                let body = (PriorPosition::moving(Vec2::X * speed), LockedAxes { y: true, ..default() });
                scene.figure(figure, Vec2::X * x, 0.5, (body, Mass(mass), Restitution(1.0), Friction(0.0)))
            });
            scene.run(60);
            // An elastic collision of 1 kg at 4 m/s with 3 kg at -2 m/s.
            let speeds = Vec2::from(bodies.map(|body| scene.velocity(body).x));
            assert!(speeds.distance(Vec2::new(-5.0, 1.0)) < 0.05, "{first:?} and {second:?} leave at {speeds}");
        }
    }
}

#[test]
fn a_heap_of_every_shape_comes_to_rest_and_sleeps() {
    at_both_scales(|mut scene| {
        scene.settings().sleeping = true;
        scene.line([(-3.0, 9.0), (-3.0, 0.5), (0.0, 0.0), (3.0, 0.5), (3.0, 9.0)].map(Vec2::from));
        let drop = |(index, figure): (usize, Figure)| {
            let at = Vec2::new(1.1 * (index % 5) as f32 - 2.3 + 0.01 * index as f32, 1.5 + 1.1 * (index / 5) as f32);
            scene.figure(figure, at, 0.4, (PriorPosition::default(), PriorRotation::spinning(1.0), Gravity::default()))
        };
        let bodies: Vec<Entity> = FIGURES.into_iter().cycle().take(40).enumerate().map(drop).collect();
        scene.run(900);
        assert_eq!(scene.stats().sleeping, bodies.len());
        assert!(bodies.iter().all(|&body| Rect::new(-3.0, 0.0, 3.0, 9.0).contains(scene.position(body))));
        assert!(scene.touching().iter().all(|pair| pair.distance > -0.01 * scene.units));
    });
}

#[test]
fn a_capsule_lies_flat_and_polygons_stack() {
    let mut scene = TestScene::with_floor();
    let capsule = scene.spawn(-5.0, 2.0, (RigidBody, Gravity::default(), CapsuleCollider::new(0.25, 2.0)));
    scene.get_mut::<Transform>(capsule).rotate_z(1.0);
    let stack: Vec<Entity> = (0..8)
        .map(|row| scene.figure(Figure::Hexagon, Vec2::Y * (row as f32 + 0.5), 0.5, (RigidBody, Gravity::default())))
        .collect();
    scene.run(600);
    assert_near!(scene.position(capsule).y, 0.25, 0.001);
    assert_near!(scene.angle(capsule), 0.5 * PI, 0.001);
    assert_near!(scene.position(stack[7]), Vec2::Y * 7.5, 0.01);
}

#[test]
fn a_ramp_is_mirrored_by_scale_and_by_a_flip() {
    let flipped = Transform::from_rotation(Quat::from_rotation_y(PI));
    let scaled = Transform::from_scale(Vec3::new(-1.0, 1.0, 1.0));
    for (transform, ignores_scale, side) in [
        (default(), false, -1.0),
        (scaled, false, 1.0),
        (flipped, false, 1.0),
        (scaled, true, -1.0),
        (flipped, true, 1.0),
    ] {
        for kind in 0..3 {
            let mut scene = TestScene::new();
            let mut ramp = scene.world().spawn(transform);
            match kind {
                0 => ramp.insert(PolygonCollider::new([(-4.0, -4.0), (4.0, -4.0), (4.0, 4.0)]).unwrap()),
                1 => ramp.insert(PolylineCollider::open([(-4.0, -4.0), (4.0, 4.0)]).unwrap()),
                _ => ramp.insert(TileCollider::from_rows(Vec2::splat(4.0), ["./", "/#"]).unwrap()),
            };
            if ignores_scale {
                ramp.insert(IgnoreScale);
            }
            let ball = scene.figure(Figure::Ball, Vec2::Y * 0.5f32.sqrt(), 0.5, slider());
            scene.run(60);
            assert_near!(scene.position(ball), Vec2::new(2.5 * side, 0.5f32.sqrt() - 2.5), 0.03);
        }
    }
}

#[test]
fn a_body_that_rolls_along_a_polyline_starts_and_ends_one_touch() {
    #[derive(Resource, Default)]
    struct Heard(Vec<&'static str>);
    let mut scene = TestScene::new();
    scene.app.init_resource::<Heard>();
    scene.line((0..=20).map(|step| Vec2::X * (0.5 * step as f32 - 1.0)));
    let ball = scene.figure(Figure::Ball, Vec2::Y * 0.4, 0.4, (slider(), CollisionEvents));
    scene.set_velocity(ball, 8.0, 0.0);
    scene.entity(ball).observe(|_: On<CollisionStarted>, mut heard: ResMut<Heard>| heard.0.push("start"));
    scene.entity(ball).observe(|_: On<CollisionEnded>, mut heard: ResMut<Heard>| heard.0.push("end"));
    scene.run(120);
    assert_eq!(scene.world().resource::<Heard>().0, ["start", "end"]);
}
