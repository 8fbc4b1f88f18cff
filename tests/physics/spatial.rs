//! Spatial queries, against brute force and in every state of the world.

use bevy::ecs::{entity_disabling::Disabled, system::SystemState};
use fastrand::Rng;

use crate::{
    figures::*,
    shapes::{is_inside, star},
    support::*,
};

fn query<T>(scene: &mut TestScene, ask: impl FnOnce(SpatialQuery) -> T) -> T {
    let mut state = SystemState::<SpatialQuery>::new(scene.world());
    ask(state.get(scene.world()).expect("the plugin is added"))
}

/// What a ray to the right from (-10, `y`) hits first, and at which x.
fn sighted(scene: &mut TestScene, y: f32) -> Option<(Entity, f32)> {
    let hit = query(scene, |space| space.cast_ray(Vec2::new(-10.0, y), Vec2::X, f32::INFINITY, &default()));
    hit.map(|hit| (hit.entity, (hit.point.x * 1000.0).round() / 1000.0))
}

/// A shape as brute force sees it: edges in the world, grown by a radius.
#[derive(Clone)]
struct Solid {
    points: Vec<Vec2>,
    is_filled: bool,
    radius: f32,
}

impl Solid {
    fn point(point: Vec2) -> Self {
        Self { points: vec![point; 2], is_filled: false, radius: 0.0 }
    }

    fn moved(&self, place: impl Fn(Vec2) -> Vec2) -> Self {
        Self { points: self.points.iter().copied().map(place).collect(), ..*self }
    }

    fn edges(&self) -> impl Iterator<Item = (Vec2, Vec2)> {
        let count = self.points.len();
        (0..count - usize::from(!self.is_filled))
            .map(move |index| (self.points[index], self.points[(index + 1) % count]))
    }

    /// It is 0 or less if they overlap.
    fn distance(&self, other: &Self) -> f32 {
        let to_edge = |point: Vec2, (a, b): (Vec2, Vec2)| {
            point.distance(a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b).max(1e-12)).clamp(0.0, 1.0)))
        };
        let straddles =
            |(a, b): (Vec2, Vec2), (c, d): (Vec2, Vec2)| (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0;
        let mut least = f32::MAX;
        for (one, two) in [(self, other), (other, self)] {
            if one.is_filled && is_inside(&one.points, two.points[0]) {
                least = 0.0;
            }
            for (own, theirs) in one.edges().flat_map(|own| two.edges().map(move |theirs| (own, theirs))) {
                let crosses = straddles(own, theirs) && straddles(theirs, own);
                least = least.min(if crosses { 0.0 } else { to_edge(theirs.0, own).min(to_edge(theirs.1, own)) });
            }
        }
        least - self.radius - other.radius
    }

    /// Creeps along `direction`, never farther at a time than it is from `other`.
    fn travel_to(&self, other: &Self, direction: Vec2, margin: f32) -> Option<f32> {
        let mut traveled = 0.0;
        while traveled < REACH {
            let gap = self.moved(|point| point + direction * traveled).distance(other);
            if gap <= margin {
                return Some(traveled);
            }
            traveled += gap;
        }
        None
    }
}

const REACH: f32 = 12.0;

type Target = (Entity, Option<IVec2>);

fn somewhere(random: &mut Rng) -> Vec2 {
    Vec2::new(random.f32(), random.f32()) * 20.0 - 10.0
}

/// Gives `entity` a random collider, and returns it for a query and for brute force.
fn random_collider(random: &mut Rng, entity: &mut EntityWorldMut) -> (QueryShape, Solid) {
    let size = Vec2::new(random.f32(), random.f32()) + 0.1;
    let outline = star(random, 7, 1.2);
    fn give<T: Component + Clone + Into<QueryShape>>(entity: &mut EntityWorldMut, collider: T) -> QueryShape {
        entity.insert(collider.clone());
        collider.into()
    }
    let corners = Tile::Solid.corners().iter().map(|&corner| corner * size).collect();
    let (shape, points, is_filled, radius) = match random.u32(..5) {
        0 => (give(entity, BoxCollider::new(size.x, size.y)), corners, true, 0.0),
        1 => (give(entity, CircleCollider::new(size.x)), vec![Vec2::ZERO; 2], false, size.x),
        2 => (
            give(entity, CapsuleCollider::new(0.5 * size.x, 2.0 * size.y)),
            vec![size * Vec2::Y, -size * Vec2::Y],
            false,
            0.5 * size.x,
        ),
        3 => (give(entity, PolygonCollider::new(outline.clone()).unwrap()), outline, true, 0.0),
        _ => (give(entity, PolylineCollider::open(outline.clone()).unwrap()), outline, false, 0.0),
    };
    (shape, Solid { points, is_filled, radius })
}

/// Static and bouncing colliders of every kind, after some steps.
fn random_world(random: &mut Rng) -> (TestScene, Vec<(Target, Solid)>) {
    let mut scene = TestScene::new();
    let mut solids = Vec::new();
    for index in 0..40 {
        let at = somewhere(random);
        let velocity = somewhere(random) * 4.0;
        let mut entity = scene.world().spawn(
            Transform::from_translation(at.extend(0.0)).with_rotation(Quat::from_rotation_z(7.0 * random.f32())),
        );
        let (_, mut solid) = random_collider(random, &mut entity);
        if index % 2 == 0 {
            entity.insert((RigidBody, PriorPosition::moving(velocity), Restitution(1.0)));
            solid.radius += if entity.contains::<PolylineCollider>() { 0.0025 } else { 0.0 };
        }
        solids.push(((entity.id(), None), solid));
    }
    let tiles = [
        Tile::Empty,
        Tile::Empty,
        Tile::Empty,
        Tile::Solid,
        Tile::SlopeUp,
        Tile::SlopeDown,
        Tile::CeilingUp,
        Tile::CeilingDown,
    ];
    let map =
        TileCollider::from_fn(Vec2::new(0.8, 1.1), UVec2::new(9, 5), |_| tiles[random.usize(..tiles.len())]).unwrap();
    let transform = Transform::from_rotation(Quat::from_rotation_z(random.f32())).with_scale(Vec3::new(-1.0, 1.2, 1.0));
    let entity = scene.world().spawn((transform, map.clone())).id();
    for cell in (0..45).map(|index| IVec2::new(index % 9, index / 9)) {
        let points: Vec<Vec2> =
            map.get(cell).unwrap().corners().iter().map(|&it| map.center_of(cell) + it * map.cell_size).collect();
        solids.extend(
            (!points.is_empty()).then_some(((entity, Some(cell)), Solid { points, is_filled: true, radius: 0.0 })),
        );
    }
    scene.run(6);
    for ((entity, _), solid) in &mut solids {
        *solid = solid.moved(|point| scene.get::<Transform>(*entity).transform_point(point.extend(0.0)).xy());
    }
    (scene, solids)
}

fn for_random_worlds(trials: u32, check: impl Fn(&SpatialQuery, &[(Target, Solid)], &mut Rng)) {
    for seed in 0..8 {
        let mut random = Rng::with_seed(seed);
        let (mut scene, solids) = random_world(&mut random);
        query(&mut scene, |space| (0..trials).for_each(|_| check(&space, &solids, &mut random)));
    }
}

fn find(hits: &[Hit], target: Target) -> Option<&Hit> {
    hits.iter().find(|hit| (hit.collider, hit.cell) == target)
}

/// A hit must come between passing near the solid and touching it. Only a graze may be missed.
fn check_cast(hits: &[Hit], solids: &[(Target, Solid)], probe: &Solid, direction: Vec2) {
    assert!(hits.is_sorted_by_key(|hit| hit.distance));
    for (target, solid) in solids {
        let near = probe.travel_to(solid, direction, 0.002);
        let touch = probe.travel_to(solid, direction, 1e-5);
        if let Some(hit) = find(hits, *target) {
            let arrived = probe.moved(|point| point + direction * hit.distance);
            assert!(near.is_some_and(|near| near <= hit.distance + 1e-4) && arrived.distance(solid) < 1e-3, "{hit:?}");
            if hit.distance > 0.0 {
                assert!(arrived.distance(solid) > -1e-3 && hit.normal.dot(direction) < 0.0, "{hit:?}");
                assert!(Solid::point(hit.point).distance(solid).abs() < 2e-3, "{hit:?}");
                assert!(Solid::point(hit.point + hit.normal * 0.002).distance(solid) > 0.0, "{hit:?}");
            }
        }
        let until = find(hits, *target).map_or(REACH, |hit| hit.distance);
        if touch.is_some_and(|touch| touch < until - 0.01) {
            let aside =
                |side: f32| probe.moved(|point| point + direction.perp() * side).travel_to(solid, direction, 1e-5);
            assert!(
                [-0.003, 0.003].map(aside).iter().any(|it| it.is_none_or(|it| it > until - 0.02)),
                "{target:?} was missed"
            );
        }
    }
}

fn random_probe(random: &mut Rng) -> (QueryShape, Isometry2d, Solid) {
    let (shape, solid) = random_collider(random, &mut World::new().spawn_empty());
    let pose = Isometry2d::new(somewhere(random), Rot2::radians(7.0 * random.f32()));
    (shape, pose, solid.moved(|point| pose * point))
}

#[test]
fn rays_agree_with_brute_force() {
    for_random_worlds(150, |space, solids, random| {
        let any = Vec2::from_angle(7.0 * random.f32());
        let origin = somewhere(random);
        let direction = random.choice([any, any, any, Vec2::X, Vec2::NEG_Y]).unwrap();
        let hits = space.cast_ray_all(origin, direction * 3.0, REACH, &default());
        check_cast(&hits, solids, &Solid::point(origin), direction);
        assert_eq!(space.cast_ray(origin, direction * 3.0, REACH, &default()), hits.first().copied());
    });
}

#[test]
fn shape_casts_agree_with_brute_force() {
    for_random_worlds(60, |space, solids, random| {
        let (shape, pose, probe) = random_probe(random);
        let direction = Vec2::from_angle(7.0 * random.f32());
        let hits = space.cast_shape_all(shape.clone(), pose, direction, REACH, &default());
        check_cast(&hits, solids, &probe, direction);
        let first = space.cast_shape(shape, pose, direction, REACH, &default());
        assert_eq!(first.map(|hit| hit.distance), hits.first().map(|hit| hit.distance));
    });
}

#[test]
fn overlaps_agree_with_brute_force() {
    for_random_worlds(200, |space, solids, random| {
        let (shape, pose, probe) = random_probe(random);
        let point = somewhere(random);
        let by_shape = (space.overlap_shape(shape, pose, &default()), probe);
        for (hits, probe) in [by_shape, (space.overlap_point(point, &default()), Solid::point(point))] {
            for (target, solid) in solids {
                let distance = probe.distance(solid);
                assert!(
                    find(&hits, *target).is_some() == (distance <= 0.0) || (distance != 0.0 && distance.abs() < 1e-4)
                );
            }
        }
    });
}

#[test]
fn the_nearest_point_agrees_with_brute_force() {
    for_random_worlds(200, |space, solids, random| {
        let point = somewhere(random) * random.choice([1.0, 5.0]).unwrap();
        let least =
            solids.iter().map(|(_, solid)| Solid::point(point).distance(solid)).fold(f32::MAX, f32::min).max(0.0);
        let hit = space.nearest_point(point, f32::INFINITY, &default()).unwrap();
        assert_near!(hit.distance, least, 1e-3);
        assert_near!(hit.point + hit.normal * hit.distance, point, 1e-3);
        assert!(least < 0.01 || space.nearest_point(point, 0.99 * least, &default()).is_none());
    });
}

#[test]
fn no_ray_slips_between_flush_shapes() {
    let mut scene = TestScene::new();
    scene.spawn(3.3, -0.15, TileCollider::from_fn(Vec2::splat(0.3), UVec2::new(999, 1), |_| Tile::Solid).unwrap());
    let joints = || (-400..400).map(|index| Vec2::new(3.45 + 0.3 * index as f32, -5.0 - 0.1 * (index as f32).sin()));
    scene.line(joints());
    scene.run(1);
    query(&mut scene, |space| {
        for joint in joints() {
            assert_eq!(
                space.cast_ray(joint.with_y(1.0), Vec2::NEG_Y, 9.0, &default()).map(|hit| hit.normal),
                Some(Vec2::Y)
            );
            for direction in [Vec2::NEG_Y, Vec2::new(0.6, -0.8)] {
                assert!(space.cast_ray(joint - direction, direction, 2.0, &default()).is_some());
            }
        }
    });
}

#[test]
fn a_shape_that_rests_on_tiles_can_be_cast_along_them() {
    let mut scene = TestScene::new();
    scene.map(Vec2::new(-1.0, -1.0), &[".......#", "########"]);
    scene.run(1);
    let shapes: [QueryShape; 2] = [Circle::new(0.4).into(), Rectangle::new(0.8, 0.8).into()];
    for shape in shapes {
        let cast = |space: SpatialQuery, way: Vec2| {
            space.cast_shape(shape.clone(), Vec2::Y * 0.3999, way, 9.0, &default()).unwrap()
        };
        let wall = query(&mut scene, |space| cast(space, Vec2::X));
        assert_eq!((wall.cell, wall.normal), (Some(IVec2::new(7, 1)), Vec2::NEG_X));
        assert_near!(wall.distance, 5.6, 1e-4);
        assert_eq!(query(&mut scene, |space| cast(space, Vec2::NEG_Y)).distance, 0.0);
    }
}

#[test]
fn filters_choose_by_layer_entity_closure_and_sensor() {
    let mut scene = TestScene::new();
    let sensor = scene.figure(Figure::Box, Vec2::X, 0.2, Sensor);
    let body = scene.figure(Figure::Compound, Vec2::X * 2.0, 0.2, RigidBody);
    let layered = scene.figure(Figure::Ball, Vec2::X * 3.0, 0.2, CollisionLayers::new(Layers::bit(4), Layers::NONE));
    let last = scene.figure(Figure::Cup, Vec2::X * 4.0, 0.2, ());
    let parts: Vec<Entity> = scene.world().get::<Children>(body).unwrap().to_vec();
    scene.run(1);
    query(&mut scene, |space| {
        let found = |filter: SpatialFilter| -> Vec<Entity> {
            space.cast_ray_all(Vec2::ZERO, Vec2::X, 9.0, &filter).iter().map(|hit| hit.collider).collect()
        };
        let all = SpatialFilter::default;
        assert_eq!(found(all()), [parts[0], parts[1], layered, last]);
        assert_eq!(found(all().with_sensors().excluding(body).excluding(last)), [sensor, layered]);
        assert_eq!(found(all().in_layers(Layers::bit(4))), [layered]);
        assert_eq!(found(all().excluding(parts[0]).matching(|entity, _| entity == body)), [parts[1]]);
    });
}

#[test]
fn casts_hit_a_one_way_collider_only_from_above() {
    let mut scene = TestScene::new();
    scene.map(Vec2::splat(-0.5), &["-"]);
    scene.run(1);
    query(&mut scene, |space| {
        for (from, hits) in [(Vec2::Y, true), (Vec2::NEG_Y, false), (Vec2::X, false), (Vec2::Y * 0.1, false)] {
            assert_eq!(space.cast_ray(from * 2.0, -from, 9.0, &default()).is_some(), hits);
            assert_eq!(space.cast_shape(Circle::new(0.1), from * 2.0, -from, 9.0, &default()).is_some(), hits);
        }
        assert_eq!(space.overlap_point(Vec2::ZERO, &default()).len(), 1);
    });
}

#[test]
fn a_query_sees_changes_by_the_next_frame_even_while_paused() {
    let pauses: [fn(&mut TestScene); 3] =
        [|_| {}, |scene| scene.settings().paused = true, |scene| scene.world().resource_mut::<Time<Virtual>>().pause()];
    for pause in pauses {
        let mut scene = TestScene::new();
        pause(&mut scene);
        scene.run(2);
        let wall = scene.wall(0.0, 0.0, 1.0, 1.0);
        let body = scene.figure(Figure::Ball, Vec2::Y * 5.0, 0.5, RigidBody);
        let map = scene.map(Vec2::new(0.0, 9.5), &["##"]);
        scene.run(1);
        assert_eq!(
            [0.0, 5.0, 10.0].map(|y| sighted(&mut scene, y)),
            [(wall, -0.5), (body, -0.5), (map, 0.0)].map(Some)
        );
        scene.get_mut::<BoxCollider>(wall).width = 4.0;
        scene.nudge(body, 0.0, 2.0);
        scene.get_mut::<TileCollider>(map).set(IVec2::ZERO, Tile::Empty);
        scene.run(1);
        assert_eq!(
            [0.0, 7.0, 10.0].map(|y| sighted(&mut scene, y)),
            [(wall, -2.0), (body, -0.5), (map, 1.0)].map(Some)
        );
    }
}

#[test]
fn a_query_sees_a_teleport_and_a_death_at_once() {
    let endings: [fn(EntityWorldMut); 3] =
        [|it| it.despawn(), |mut it| _ = it.kill(), |mut it| _ = it.insert(Disabled)];
    for end in endings {
        let mut scene = TestScene::new();
        let body = scene.figure(Figure::Compound, Vec2::ZERO, 0.5, RigidBody);
        scene.run(1);
        scene.entity(body).teleport(Vec2::new(3.0, 20.0));
        assert_eq!([0.0, 20.0].map(|y| sighted(&mut scene, y)), [None, Some((body, 2.5))]);
        end(scene.entity(body));
        assert_eq!(sighted(&mut scene, 20.0), None);
    }
}

#[test]
fn a_bad_query_finds_nothing_and_says_why_once() {
    type Bad = fn(&SpatialQuery) -> bool;
    let queries: [(Bad, &str); 5] = [
        (|space| space.cast_ray(Vec2::NAN, Vec2::X, 1.0, &default()).is_none(), "the origin x is NaN"),
        (|space| space.cast_ray(Vec2::ZERO, Vec2::ZERO, 1.0, &default()).is_none(), "direction's length is 0"),
        (|space| space.nearest_point(Vec2::ZERO, -1.0, &default()).is_none(), "max_distance is -1"),
        (|space| space.overlap_shape(Circle::new(-2.0), Vec2::ZERO, &default()).is_empty(), "radius is -2"),
        (
            |space| space.cast_shape(Circle::new(1.0), Vec2::INFINITY, Vec2::X, 1.0, &default()).is_none(),
            "position x is inf",
        ),
    ];
    for (ask, cause) in queries {
        let mut scene = TestScene::with_floor();
        scene.run(1);
        assert!(query(&mut scene, |space| ask(&space) && ask(&space)));
        let warnings = scene.warnings();
        assert!(matches!(&warnings[..], [only] if only.contains(cause)), "{warnings:?}");
    }
}

#[test]
fn a_ray_can_look_for_one_body_or_for_what_is_immovable() {
    let mut scene = TestScene::new();
    let balls: Vec<Entity> =
        (1..200).map(|x| scene.spawn(x as f32, 0.0, (RigidBody, CircleCollider::new(0.25)))).collect();
    let wall: Entity = scene.wall(300.0, 0.0, 1.0, 1.0);
    scene.run(2);
    let first_hit = |scene: &mut TestScene, filter: SpatialFilter<'static>| {
        let cast = |In(filter): In<SpatialFilter<'static>>, space: SpatialQuery| {
            space.cast_ray(Vec2::ZERO, Vec2::X, 1000.0, &filter).map(|hit| (hit.entity, (100.0 * hit.distance).round()))
        };
        scene.world().run_system_cached_with(cast, filter).expect("the plugin is added")
    };
    assert_eq!(first_hit(&mut scene, SpatialFilter::default().only(balls[49])), Some((balls[49], 4975.0)));
    assert_eq!(first_hit(&mut scene, SpatialFilter::default().only(wall)), Some((wall, 29950.0)));
    assert_eq!(first_hit(&mut scene, SpatialFilter::default().immovable()), Some((wall, 29950.0)));
    scene.entity(balls[99]).insert(Kinematic);
    scene.run(1);
    assert_eq!(first_hit(&mut scene, SpatialFilter::default().immovable()), Some((balls[99], 9975.0)));
}

#[test]
fn a_query_shape_knows_how_far_it_reaches() {
    let shape: QueryShape = Rectangle::new(6.0, 8.0).into();
    assert_near!(shape.extent(Vec2::NEG_Y), 4.0, 1e-6);
    assert_near!(shape.extent(Vec2::new(0.6, 0.8)), 5.0, 1e-6);
    assert_eq!(QueryShape::from(Circle::new(f32::NAN)).extent(Vec2::X), 0.0);
}
