//! Craters, and ground that is cut free.

use fastrand::Rng;

use super::*;
use crate::laws::{between, seeds};

fn hills(corners: u16) -> PolygonCollider {
    let top =
        (0..=corners).map(|it| 40.0 * f32::from(it) / f32::from(corners) - 20.0).map(|x| Vec2::new(x, (0.7 * x).sin()));
    PolygonCollider::new(top.chain([Vec2::new(20.0, -8.0), Vec2::new(-20.0, -8.0)])).expect("it is a polygon")
}

#[test]
fn ground_is_solid_where_the_last_shape_to_cover_it_was_added() -> Result {
    for seed in seeds(4) {
        let mut random = Rng::with_seed(seed);
        let mut scene = TestScene::new();
        let place = Transform::from_xyz(3.0, -1.0, 0.0)
            .with_rotation(Quat::from_rotation_z(random.f32()))
            .with_scale(Vec3::new(-1.5, 0.8, 1.0));
        let ground: Entity = scene.world().spawn((hills(2000), place)).id();
        let mut discs: Vec<(Vec2, f32, bool)> = Vec::new();
        let spot = |random: &mut Rng| Vec2::new(between(random, -25.0, 25.0), between(random, -10.0, 4.0));
        for _ in 0..150 {
            let disc: (Vec2, f32, bool) = (spot(&mut random), between(&mut random, 0.2, 2.0), random.u8(..3) == 0);
            let cut = if disc.2 { Cut::add } else { Cut::subtract };
            scene.cut(cut(ground, Circle::new(disc.1), disc.0).dropping_under(0.0));
            discs.push(disc);
            scene.run(u32::from(random.bool()));
        }
        for probe in (0..4000).map(|_| spot(&mut random)) {
            let own: Vec2 = place.compute_affine().inverse().transform_point3(probe.extend(0.0)).xy();
            let depth: f32 = ((0.7 * own.x).sin() - own.y).min(own.y + 8.0).min(20.0 - own.x.abs());
            let is_clear: bool =
                depth.abs() > 0.01 && discs.iter().all(|it| (it.0.distance(probe) - it.1).abs() > 0.015);
            let last: Option<bool> = discs.iter().rfind(|it| it.0.distance(probe) < it.1).map(|it| it.2);
            assert!(!is_clear || scene.is_solid_at(probe) == last.unwrap_or(depth > 0.0), "seed {seed}, at {probe}");
        }
        assert_eq!(scene.warnings(), [""; 0]);
    }
    Ok(())
}

#[test]
fn a_crater_leaves_far_ground_and_its_sleepers_alone_and_wakes_those_over_it() -> Result {
    let mut scene = TestScene::new();
    scene.settings().sleeping = true;
    let ground: Entity = scene.spawn(0.0, 0.0, TerrainCollider::try_from(&hills(3000))?);
    // In two valleys.
    let [near, far] = [-2.244, 15.708].map(|x| scene.block(x, -0.7, 0.4, 0.4));
    scene.run(120);
    assert!(scene.is_asleep(near) && scene.is_asleep(far));
    scene.cut(Cut::subtract(ground, Rectangle::new(2.0, 4.0), Vec2::new(-2.244, -1.0)));
    scene.run(2);
    assert!(!scene.is_asleep(near) && scene.is_asleep(far));
    scene.run(120);
    assert_near!(scene.position(near).y, -2.8, 0.005);
    Ok(())
}

#[test]
fn a_character_a_ball_and_a_box_cross_freshly_cut_ground_without_catching() {
    for seed in seeds(48) {
        let mut random = Rng::with_seed(seed);
        let units: f32 = [1.0, 100.0][seed as usize % 2];
        let mut scene = TestScene::at_scale(units);
        let ground: Entity = scene.wall(0.0, -2.0, 60.0, 8.0);
        // A road is dug at y = 0 in uneven bites, over caves, and is mended here and there.
        let mut x: f32 = -30.0;
        while x < 30.0 {
            let width: f32 = between(&mut random, 0.2, 1.5);
            let at = |y: f32| Vec2::new(x + 0.5 * width, y) * units;
            scene.cut(Cut::subtract(ground, Rectangle::new((width + 0.01) * units, 4.0 * units), at(2.0)));
            let radius: f32 = between(&mut random, 0.1, 0.6);
            scene.cut(Cut::subtract(
                ground,
                Circle::new(radius * units),
                at(-radius - between(&mut random, 0.02, 0.5)),
            ));
            if random.u8(..4) == 0 {
                scene.cut(Cut::subtract(ground, Circle::new(0.3 * units), at(0.0)));
                scene.cut(Cut::add(ground, Rectangle::new(0.8 * units, units), at(-0.5)));
            }
            x += width;
        }
        let speed: f32 = between(&mut random, 1.0, 12.0);
        let sliding = |layer: u32| {
            (
                Friction(0.0),
                PriorPosition::moving(Vec2::X * speed * units),
                CollisionLayers::new(Layers::bit(layer), Layers::DEFAULT),
            )
        };
        let [ball, block] = [scene.ball(-25.0, 0.2, 0.2), scene.block(-25.0, 0.25, 0.5, 0.5)];
        scene.entity(ball).insert(sliding(1));
        scene.entity(block).insert(sliding(2));
        let input: CharacterInput = *CharacterInput::default().walk(1.0);
        let hero: Entity = scene.spawn(
            -25.0,
            0.9,
            (Character::for_units_per_meter(units), input, BoxCollider::new(0.6 * units, 1.8 * units)),
        );
        scene.entity(hero).insert(CollisionLayers::new(Layers::bit(3), Layers::DEFAULT));
        scene.run(30);
        let pace: f32 = scene.velocity(hero).x;
        assert!(pace > 2.0);
        for _ in 0..200 {
            // The ground changes under them too.
            let under: Vec2 = Vec2::new(scene.position([ball, block, hero][random.usize(..3)]).x, -0.4) * units;
            scene.cut(Cut::subtract(ground, Circle::new(between(&mut random, 0.05, 0.3) * units), under));
            scene.run(1);
            for (body, speed) in [(ball, speed), (block, speed), (hero, pace)] {
                let error: f32 = scene.velocity(body).distance(Vec2::X * speed);
                assert!(
                    error < 0.02 * speed + 0.02,
                    "seed {seed}: {body} has {} at {}",
                    scene.velocity(body),
                    scene.position(body)
                );
            }
            assert!(scene.get::<CharacterState>(hero).is_grounded(), "seed {seed}");
        }
    }
}

/// A pillar with an overhang, and an island in the air.
fn cliff(scene: &mut TestScene, bundle: impl Bundle) -> Entity {
    let rectangle = |x: f32, y: f32, width: f32, height: f32| {
        let corners =
            Tile::Solid.corners().iter().map(move |&it| Vec2::new(x, y) + (it + 0.5) * Vec2::new(width, height));
        // Enough corners for many patches.
        corners
            .clone()
            .zip(corners.cycle().skip(1))
            .flat_map(|(a, b)| {
                (0..60_u8).map(move |it| {
                    a.lerp(b, f32::from(it) / 60.0) + (b - a).normalize().perp() * 1e-4 * f32::from(it % 2)
                })
            })
            .collect::<Vec<Vec2>>()
    };
    let outlines = [rectangle(0.0, 0.0, 1.0, 5.0), rectangle(0.0, 4.0, 9.0, 1.0), rectangle(-9.0, 7.0, 6.0, 1.0)];
    scene.spawn(0.0, 0.0, (PolygonCollider::with_islands(outlines).expect("it is a polygon"), Density(2.0), bundle))
}

#[test]
fn ground_that_is_cut_free_floats_unless_it_crumbles() {
    let mut scene = TestScene::new();
    let ground: Entity = cliff(&mut scene, ());
    assert_eq!(scene.cut(at_x(ground, 3.0)), None);
    assert_eq!(scene.pieces_of(Cut::subtract(ground, Circle::new(1.0), Vec2::new(3.0, 4.5))), [ground]);
    assert!(scene.is_solid_at(Vec2::new(8.0, 4.5)));
    // But a shaving does not.
    let shaved = scene.cut(Cut::subtract(ground, Rectangle::new(1.0, 2.0), Vec2::new(8.498, 4.5)));
    assert_eq!(shaved.map(|it| it.slivers.len()), Some(1));
    assert!(!scene.is_solid_at(Vec2::new(8.999, 4.5)));
}

#[test]
fn what_is_parted_from_the_bedrock_falls_with_its_joints_however_large_it_is() {
    let mut scene = TestScene::new();
    let ground: Entity = cliff(&mut scene, Crumbles::default());
    let lamp: Entity = scene.ball(8.0, 3.0, 0.2);
    let rod: Entity = scene.link(Link::rod(ground, lamp, 1.0).with_anchors(Vec2::new(8.0, 4.0), Vec2::ZERO));
    scene.run(2);
    assert_eq!(scene.pieces_of(Cut::subtract(ground, Circle::new(0.3), Vec2::new(2.0, 5.0))), [ground]);
    let pieces: Vec<Entity> = scene.pieces_of(at_x(ground, 3.0));
    assert_near!(scene.mass(pieces[1]), 2.0 * 6.0, 0.01);
    assert_eq!(scene.get::<Link>(rod).first, pieces[1]);
    assert!(
        scene.colliders_at(Vec2::new(2.5, 4.5)) == [ground] && scene.colliders_at(Vec2::new(3.5, 4.5)) == [pieces[1]]
    );
    scene.run(60);
    assert_near!(scene.position(pieces[1]), Vec2::new(6.0, 4.5 - 0.5 * GRAVITY), 0.1);

    // The island loses only its smaller part, and the pillar falls once its foot is gone.
    assert_eq!(scene.pieces_of(Cut::subtract(ground, Circle::new(0.3), Vec2::new(-6.0, 8.0))), [ground]);
    let pieces: Vec<Entity> = scene.pieces_of(at_x(ground, -4.0));
    assert_near!(scene.mass(pieces[1]), 2.0, 0.01);
    let pieces: Vec<Entity> = scene.pieces_of(Cut::subtract(ground, Rectangle::new(3.0, 2.0), Vec2::ZERO));
    assert_near!(scene.mass(pieces[1]), 2.0 * (4.0 + 2.0 - 0.14), 0.02);
    assert!(scene.is_solid_at(Vec2::new(-8.0, 7.5)));
    assert_eq!(scene.warnings(), [""; 0]);
}

#[test]
fn two_slices_set_a_wedge_free() {
    let mut scene = TestScene::new();
    let ground: Entity = scene.spawn(0.0, -2.0, (BoxCollider::new(20.0, 4.0), Crumbles::default()));
    let [first, second] = [1.0, -1.0]
        .map(|side| scene.pieces_of(Cut::slice(ground, Vec2::new(2.0 * side, 1.0), Vec2::new(-0.5 * side, -1.5))));
    assert_eq!((first.len(), second.len()), (1, 2));
    assert_near!(scene.mass(second[1]), 1.0, 1e-4);
}

#[test]
fn an_empty_terrain_can_be_built_on_and_an_earlier_version_put_back() {
    let mut scene = TestScene::new();
    let ground: Entity = scene.spawn(0.0, 0.0, TerrainCollider::default());
    scene.run(1);
    scene.cut(Cut::add(ground, hills(500), Vec2::X * 1000.0));
    let whole: TerrainCollider = scene.get(ground);
    let inside = Vec2::new(1000.0, -2.0);
    for _ in 0..2 {
        assert!(scene.is_solid_at(inside));
        scene.cut(Cut::subtract(ground, Circle::new(3.0), inside));
        assert!(!scene.is_solid_at(inside));
        *scene.get_mut(ground) = whole.clone();
    }
    assert_eq!(scene.pieces_of(Cut::subtract(ground, Circle::new(99.0), inside)), [ground]);
    scene.run(1);
    assert_eq!((scene.stats().colliders, scene.warnings().len()), (0, 0));
}
