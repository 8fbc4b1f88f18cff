//! Tile maps, and changes to them.

use crate::{figures::*, support::*};

fn set(scene: &mut TestScene, map: Entity, x: i32, y: i32, tile: Tile) {
    scene.get_mut::<TileCollider>(map).set(IVec2::new(x, y), tile);
}

/// A sleeping box on the third of five cells, with a floor 3 m below.
fn sleeper_on_a_bridge() -> (TestScene, Entity, Entity) {
    let mut scene = TestScene::at_scale(100.0);
    scene.settings().sleeping = true;
    let map = scene.map(Vec2::ZERO, &[".....", "#####", ".....", ".....", "#####"]);
    let body = scene.block(2.5, 4.4, 0.8, 0.8);
    scene.run(60);
    assert!(scene.is_asleep(body));
    (scene, map, body)
}

#[test]
fn cells_are_read_and_set_by_column_and_row_from_the_bottom_left() {
    let mut map = TileCollider::from_rows(Vec2::new(2.0, 1.0), ["/ \\", "#-"]).unwrap();
    assert_eq!(map.size(), UVec2::new(3, 2));
    let cells = [(0, 0), (1, 0), (2, 0), (2, 1), (3, 0), (0, -1)].map(|cell| map.get(cell.into()));
    assert_eq!(cells, [Some(Tile::Solid), Some(Tile::OneWay), Some(Tile::Empty), Some(Tile::SlopeDown), None, None]);
    assert_eq!((map.set(IVec2::ZERO, Tile::Empty), map.set(IVec2::MIN, Tile::Solid)), (Some(Tile::Solid), None));
    assert_eq!(map.center_of(IVec2::new(2, 0)), Vec2::new(2.0, -0.5));
    assert_eq!(map.cell_at(Vec2::new(-3.1, 0.2)), IVec2::new(-1, 1));

    assert_eq!(
        TileCollider::from_rows(Vec2::ONE, ["#é", ""]),
        Err(ShapeError::UnknownTile { symbol: 'é', cell: IVec2::ONE })
    );
    assert!(matches!(TileCollider::new(Vec2::ONE, UVec2::MAX), Err(ShapeError::TooManyCells { .. })));
}

#[test]
fn digging_a_cell_out_wakes_what_rested_on_it_however_it_is_done() {
    type Dig = fn(&mut TestScene, Entity);
    let ways: [Dig; 4] = [
        |scene, map| set(scene, map, 2, 3, Tile::Empty),
        |scene, map| {
            let mut copy: TileCollider = scene.get(map);
            copy.set(IVec2::new(2, 3), Tile::Empty);
            scene.entity(map).insert(copy);
        },
        |scene, map| scene.get_mut::<TileCollider>(map).path_mut::<String>("cells").unwrap().replace_range(17..18, "."),
        |scene, map| {
            let floor = TileCollider::from_rows(Vec2::splat(100.0), ["", "", "", "", "#######"]).unwrap();
            scene.entity(map).insert(floor);
        },
    ];
    for dig in ways {
        let (mut scene, map, body) = sleeper_on_a_bridge();
        dig(&mut scene, map);
        scene.run(90);
        assert_near!(scene.position(body), Vec2::new(2.5, 1.4), 0.005);
    }
}

#[test]
fn a_change_to_another_cell_wakes_nothing() {
    let (mut scene, map, body) = sleeper_on_a_bridge();
    set(&mut scene, map, 0, 3, Tile::Empty);
    set(&mut scene, map, 4, 4, Tile::Solid);
    set(&mut scene, map, 2, 3, Tile::Solid);
    scene.run(1);
    assert!(scene.is_asleep(body));
}

#[test]
fn a_cell_that_is_filled_or_reshaped_moves_the_sleeper_there() {
    let (mut scene, map, body) = sleeper_on_a_bridge();
    set(&mut scene, map, 2, 4, Tile::Solid);
    scene.run(60);
    assert!(scene.position(body).distance(Vec2::new(2.5, 4.4)) > 0.89);

    let (mut scene, map, body) = sleeper_on_a_bridge();
    set(&mut scene, map, 2, 3, Tile::SlopeDown);
    scene.run(60);
    assert!(scene.position(body).y < 4.35);
}

#[test]
fn a_map_that_moves_or_goes_wakes_what_it_bore() {
    let (mut scene, map, body) = sleeper_on_a_bridge();
    scene.nudge(map, 1.0, -0.5);
    scene.run(60);
    assert_near!(scene.position(body), Vec2::new(2.5, 3.9), 0.005);
    scene.world().despawn(map);
    scene.run(60);
    assert!(scene.position(body).y < -1.0);
    assert_eq!((scene.stats().colliders, scene.stats().pairs), (1, 0));
}

#[test]
fn events_pairs_and_hooks_name_the_cell() {
    #[derive(Resource, Default)]
    struct Cells(Vec<[Option<IVec2>; 2]>);
    let mut scene = TestScene::new();
    let map = scene.map(Vec2::ZERO, &["..#.", "####"]);
    scene.entity(map).insert(ContactHook);
    let ball = scene.ball(2.5, 2.3, 0.25);
    scene.entity(ball).insert(CollisionEvents);
    scene.app.init_resource::<Cells>();
    scene
        .entity(ball)
        .observe(|it: On<CollisionStarted>, mut cells: ResMut<Cells>| cells.0.push([it.first_cell, it.second_cell]));
    scene
        .entity(ball)
        .observe(|it: On<CollisionEnded>, mut cells: ResMut<Cells>| cells.0.push([it.first_cell, it.second_cell]));
    scene.app.add_contact_hook(|mut contacts: ResMut<HookedContacts>| {
        for contact in contacts.iter_mut() {
            contact.enabled = contact.first_cell != Some(IVec2::new(2, 0));
        }
    });
    scene.run(30);
    let cell = Some(IVec2::new(2, 1));
    assert!(
        matches!(&scene.touching()[..], [pair] if (pair.first, pair.first_cell, pair.second_cell) == (map, cell, None))
    );
    set(&mut scene, map, 2, 1, Tile::Empty);
    scene.run(60);
    assert_eq!(scene.world().resource::<Cells>().0, [[None, cell]; 2]);
    assert!(scene.position(ball).y < 0.0);
}

#[test]
fn pairs_within_a_distance_find_a_map_from_either_side() {
    let mut scene = TestScene::new();
    scene.map(Vec2::ZERO, &["#..", "##."]);
    for x in [2.5, 3.5, 9.0] {
        scene.figure(Figure::Ball, Vec2::new(x, 0.5), 0.25, RigidBody);
    }
    scene.run(1);
    let near = |pairs: Pairs<With<TileCollider>, With<RigidBody>>| {
        pairs.within(2.0).map(|pair| (pair.first_cell, pair.distance)).collect::<Vec<_>>()
    };
    let mut found = scene.world().run_system_cached(near).unwrap();
    found.sort_by(|a, b| a.1.total_cmp(&b.1));
    assert_eq!(found, [(Some(IVec2::X), 0.25), (Some(IVec2::X), 1.25)]);
}

#[test]
fn a_long_slide_leaves_no_trail_of_pairs_or_colliders() {
    let mut scene = TestScene::new();
    scene.map(Vec2::new(-1.0, -1.0), &[&"#".repeat(3000)]);
    let resting = scene.block(0.0, 0.4, 0.8, 0.8);
    let body = scene.figure(Figure::Ball, Vec2::new(2.0, 0.4), 0.4, slider());
    scene.set_velocity(body, 100.0, 0.0);
    scene.run(1500);
    assert_near!(scene.position(body), Vec2::new(2502.0, 0.4), 0.1);
    assert_near!(scene.position(resting), Vec2::Y * 0.4, 0.001);
    assert_eq!(scene.stats().colliders, 3);
    assert!(scene.stats().pairs < 12);
}

#[test]
fn static_tiles_never_pair_with_each_other() {
    let mut scene = TestScene::new();
    for index in 0..10_000 {
        scene.wall((index % 100) as f32, -0.5 - (index / 100) as f32, 1.0, 1.0);
    }
    scene.run(2);
    assert_eq!(scene.stats().pairs, 0);
    for index in 0..20 {
        scene.ball(5.0 * index as f32, 0.25, 0.25);
    }
    scene.run(30);
    assert_eq!(scene.stats().pairs, 20);
}

#[test]
fn a_map_on_a_kinematic_body_carries_its_load_and_can_be_dug() {
    let mut scene = TestScene::new();
    let ship = scene.map(Vec2::ZERO, &["#####"]);
    scene.entity(ship).insert((Kinematic, PriorPosition::moving(Vec2::Y)));
    let body = scene.block(2.5, 1.4, 0.8, 0.8);
    scene.run(60);
    assert_near!(scene.position(body), Vec2::new(2.5, 2.4), 0.005);
    set(&mut scene, ship, 2, 0, Tile::Empty);
    scene.run(60);
    assert!(scene.position(body).y < 0.0);
}

#[test]
fn a_spoiled_or_oversized_map_gets_one_message() {
    for (cells, cause) in [("#", "has 1 cells"), ("#?", "'?'"), ("é", "'é'"), ("#é", "'é'")] {
        let mut scene = TestScene::new();
        let map = scene.map(Vec2::ZERO, &["##"]);
        scene.run(1);
        *scene.get_mut::<TileCollider>(map).path_mut::<String>("cells").unwrap() = cells.into();
        scene.run(3);
        set(&mut scene, map, 1, 0, Tile::Solid);
        let warnings = scene.warnings();
        assert!(matches!(&warnings[..], [only] if only.contains(cause)), "{warnings:?}");
    }
    let mut scene = TestScene::new();
    scene.spawn(0.0, 0.0, (RigidBody, TileCollider::new(Vec2::ONE, UVec2::splat(200)).unwrap()));
    scene.spawn(0.0, 0.0, TileCollider::new(Vec2::ONE, UVec2::ZERO).unwrap());
    scene.ball(0.0, 0.0, 1.0);
    scene.run(3);
    assert!(matches!(&scene.warnings()[..], [only] if only.contains("on a body, the tile map has too many cells")));
}
