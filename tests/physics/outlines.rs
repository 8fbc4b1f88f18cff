//! Polygons as people and tracers draw them: with holes, islands, crossings and many points.

use core::f32::consts::{PI, TAU};

use fastrand::Rng;

use crate::{
    laws::{between, seeds},
    shapes::{assert_weighs, integrate, weigh},
    support::*,
};

/// How many times `ring` goes round `point`.
fn winding(ring: &[Vec2], point: Vec2) -> i32 {
    let crossing = |(a, b): (&Vec2, &Vec2)| {
        let is_right: bool =
            (a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x);
        i32::from(is_right) * if b.y > a.y { 1 } else { -1 }
    };
    ring.iter().zip(ring.iter().cycle().skip(1)).map(crossing).sum()
}

pub fn square(center: Vec2, half: f32) -> Vec<Vec2> {
    Tile::Solid.corners().iter().map(|&corner| center + 2.0 * half * corner).collect()
}

#[test]
fn holes_and_islands_weigh_what_their_area_does_in_any_winding() -> Result {
    let reversed = |ring: Vec<Vec2>| ring.into_iter().rev().collect::<Vec<Vec2>>();
    let outlines = [
        square(Vec2::ZERO, 2.0),
        reversed(square(Vec2::ZERO, 0.5)),
        square(Vec2::splat(3.0), 0.5),
        square(Vec2::X * 2.0, 0.4),
    ];
    let holes = [square(Vec2::ZERO, 1.0), reversed(square(Vec2::splat(-2.0), 0.6))];
    let within = |rings: &[Vec<Vec2>], point: Vec2| rings.iter().filter(|ring| winding(ring, point) != 0).count();
    let expected = integrate(|point| within(&outlines, point) > within(&holes, point));
    assert_weighs(weigh(PolygonCollider::with_holes(outlines, holes)?), expected);
    assert_eq!(
        PolygonCollider::with_holes([square(Vec2::ZERO, 1.0)], [square(Vec2::ZERO, 2.0)]),
        Err(ShapeError::NoArea)
    );
    Ok(())
}

#[test]
fn bevys_round_primitives_convert() -> Result {
    let mass = |polygon: PolygonCollider| weigh(polygon).mass();
    // A polygon of 32 sides has 99.4% of its circle's area.
    assert_near!(mass(Annulus::new(1.0, 2.0).try_into()?), 3.0 * PI, 0.07);
    assert_near!(mass(Capsule2d::new(1.0, 2.0).try_into()?), PI + 4.0, 0.03);
    assert_near!(mass(Ring::new(Rectangle::new(4.0, 2.0), Rectangle::new(3.0, 1.0)).try_into()?), 5.0, 1e-5);
    Ok(())
}

#[test]
fn any_scribble_on_a_small_grid_is_solid_wherever_it_winds() {
    let mut random = Rng::with_seed(9);
    let mut scene = TestScene::new();
    for _ in 0..3000 {
        let points: Vec<Vec2> =
            (0..random.u32(3..12)).map(|_| UVec2::new(random.u32(..5), random.u32(..5)).as_vec2()).collect();
        let entity: Option<Entity> = PolygonCollider::new(points.clone()).ok().map(|it| scene.spawn(0.0, 0.0, it));
        for _ in 0..12 {
            let probe: Vec2 = 4.0 * Vec2::new(random.f32(), random.f32());
            let around =
                [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|way| winding(&points, probe + 0.003 * way) != 0);
            if around == [around[0]; 4] {
                assert_eq!(scene.is_solid_at(probe), around[0], "{points:?} at {probe}");
            }
        }
        entity.map(|entity| scene.world().despawn(entity));
    }
    assert_eq!(scene.warnings(), [""; 0]);
}

#[test]
fn an_outline_of_many_points_is_accepted_and_a_vast_scribble_is_refused() -> Result {
    let wavy =
        |index: u32| Vec2::from_angle(TAU * index as f32 / 20_000.0) * (3.0 + 0.5 * (TAU * index as f32 / 100.0).sin());
    // The mean of (3 + 0.5 sin)² is 9.125.
    assert_near!(weigh(PolygonCollider::new((0..20_000).map(wavy))?).mass(), PI * 9.125, 0.01);

    let mut random = Rng::with_seed(1);
    let scribble = PolygonCollider::new((0..200_000).map(|_| Vec2::new(random.f32(), random.f32())));
    assert!(matches!(scribble, Err(ShapeError::SelfCrossing { .. })));
    let too_many = PolygonCollider::with_islands([0, 1].map(|_| vec![Vec2::ZERO; PolygonCollider::MAX_POINTS]));
    assert!(matches!(too_many, Err(ShapeError::TooManyPoints { .. })));
    assert!(matches!(PolygonCollider::trace(UVec2::MAX, 1.0, |_| true), Err(ShapeError::TooManyPixels { .. })));
    assert_eq!(PolygonCollider::trace(UVec2::new(0, u32::MAX), 1.0, |_| true), Err(ShapeError::NoPixels));
    Ok(())
}

#[test]
fn a_ball_stays_in_a_hole_and_in_the_loop_of_a_line_that_crosses_itself() -> Result {
    let mut scene = TestScene::new();
    scene.spawn(0.0, 0.0, PolygonCollider::with_holes([square(Vec2::ZERO, 2.0)], [square(Vec2::ZERO, 1.0)])?);
    scene.line([(8.0, -2.0), (12.0, 2.0), (8.0, 2.0), (12.0, -2.0), (11.0, -1.0)].map(Vec2::from));
    let [in_the_hole, in_the_loop] = [(0.0, 0.0), (10.3, 1.2)].map(|(x, y)| scene.ball(x, y, 0.25));
    scene.run(400);
    assert_near!(scene.position(in_the_hole), Vec2::NEG_Y * 0.75, 0.005);
    assert_near!(scene.position(in_the_loop), Vec2::new(10.0, 0.25 * 2.0_f32.sqrt()), 0.01);
    Ok(())
}

/// Discs, holes, necks and specks.
pub fn blob(random: &mut Rng) -> (UVec2, Vec<bool>) {
    let size = UVec2::new(random.u32(8..72), random.u32(8..72));
    let mut pixels: Vec<bool> = vec![false; size.element_product() as usize];
    let spot = |random: &mut Rng| Vec2::new(random.f32(), random.f32()) * size.as_vec2();
    for stroke in 0..random.u32(3..16) {
        let [start, end] = [spot(random), spot(random)];
        let (radius, length, is_solid) = match random.u8(..6) {
            0 | 1 => (between(random, 3.0, 20.0), 0.0, true),
            2 => (between(random, 1.0, 6.0), 0.0, stroke == 0),
            3 => (0.5, 1.0, stroke == 0 || random.bool()),
            4 => (between(random, 0.6, 2.0), 1.0, true),
            _ => (0.75, 0.0, stroke == 0 || random.bool()),
        };
        let segment = Segment2d::new(start, start.lerp(end, length) + 1e-3);
        for (index, pixel) in (0..).zip(&mut pixels) {
            let center: Vec2 = UVec2::new(index % size.x, index / size.x).as_vec2() + 0.5;
            *pixel = if segment.closest_point(center).distance(center) < radius { is_solid } else { *pixel };
        }
    }
    for _ in 0..random.u32(1..30) {
        let index: usize = random.usize(..pixels.len());
        pixels[index] = !pixels[index] || random.u8(..4) == 0;
    }
    (size, pixels)
}

#[test]
fn every_traced_blob_is_accepted_and_matches_its_pixels_within_the_tolerance() -> Result {
    let mut scene = TestScene::at_scale(100.0);
    for seed in seeds(1000) {
        let mut random = Rng::with_seed(seed);
        let (size, pixels) = blob(&mut random);
        let tolerance: f32 = [0.0, 0.5, 1.0, 1.0, 2.0, 4.0][random.usize(..6)];
        let is_solid = |at: IVec2| {
            at.min_element() >= 0 && at.cmplt(size.as_ivec2()).all() && pixels[(at.y * size.x as i32 + at.x) as usize]
        };
        let polygon = PolygonCollider::trace(size, tolerance, |at| is_solid(at.as_ivec2()))?;
        let entity: Entity = scene.spawn(0.0, 0.0, polygon);
        scene.world().sync_physics()?;

        // From each pixel's centre to the collider.
        let distances = |In(size): In<UVec2>, space: SpatialQuery| -> Vec<f32> {
            let distance = |index: u32| {
                let center: Vec2 = UVec2::new(index % size.x, index / size.x).as_vec2() + 0.5 - 0.5 * size.as_vec2();
                let hits: Vec<Hit> = space.overlap_shape(Circle::new(5.0), center * Vec2::new(1.0, -1.0), &default());
                hits.iter().map(|hit| (5.0 + hit.distance).max(0.0)).fold(5.0, f32::min)
            };
            (0..size.element_product()).map(distance).collect()
        };
        for (index, distance) in (0..).zip(scene.world().run_system_cached_with(distances, size)?) {
            let pixel: IVec2 = UVec2::new(index % size.x, index / size.x).as_ivec2();
            let around = (0..121)
                .map(|it| IVec2::new(it % 11 - 5, it / 11 - 5))
                .filter(|&it| is_solid(pixel + it) != is_solid(pixel));
            let to_the_edge =
                || around.map(|it| (it.abs().as_vec2() - 0.5).max(Vec2::ZERO).length()).fold(5.0, f32::min);
            // A wrong pixel is near the picture's edge, and a solid one that is missed is near the collider too.
            let is_right: bool = (distance < 1e-3) == is_solid(pixel);
            let is_near: bool = is_right || (to_the_edge() <= tolerance + 2e-3 && distance <= tolerance + 2e-3);
            assert!(
                is_near,
                "seed {seed}: pixel {pixel} is {distance} from the collider, with a tolerance of {tolerance}"
            );
        }
        scene.world().despawn(entity);
    }
    assert_eq!(scene.warnings(), [""; 0]);
    Ok(())
}

#[test]
fn a_larger_tolerance_gives_fewer_corners_and_a_square_has_four() -> Result {
    let corners = |tolerance: f32| {
        let disc =
            PolygonCollider::trace(UVec2::splat(200), tolerance, |at| at.as_vec2().distance(Vec2::splat(100.0)) < 90.5);
        disc.map(|it| it.points().len())
    };
    let counts: [usize; 3] = [corners(0.0)?, corners(1.0)?, corners(4.0)?];
    // A chord that strays by s from a circle of radius r spans √(8 s / r), so 21 sides would do for 1 pixel.
    assert!(counts[0] > 300 && counts[1] < 80 && counts[2] <= 20, "{counts:?}");
    assert_eq!(PolygonCollider::trace(UVec2::new(6, 4), 1.0, |_| true)?.points().len(), 4);
    Ok(())
}
