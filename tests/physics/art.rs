//! Colliders from sprites and meshes.

use std::path::Path;

use bevy::{asset::RenderAssetUsages, mesh::PrimitiveTopology, sprite::Anchor};
use fastrand::Rng;

use crate::{assets::picture, laws::between, support::*};

const SHEET: [&str; 4] = ["#...####", "#....#..", "###..#..", "....###."];

fn studio() -> TestScene {
    TestScene::with_assets(100.0, Path::new("assets"))
}

#[test]
fn a_sprites_collider_is_where_bevy_finds_its_opaque_pixels_as_frames_anchors_flips_and_sizes_change() {
    let mut scene: TestScene = studio();
    let image: Handle<Image> = scene.add(picture(&SHEET));
    let layout: Handle<TextureAtlasLayout> =
        scene.add(TextureAtlasLayout::from_grid(UVec2::splat(4), 2, 1, None, None));
    let entity: Entity = scene.spawn(0.0, 0.0, (Sprite::from_image(image), SpriteCollider::within(0.0)));
    let mut random = Rng::with_seed(3);
    let mut solid_probes: usize = 0;
    for _ in 0..200 {
        let mut sprite: Mut<Sprite> = scene.get_mut(entity);
        match random.u8(..6) {
            0 => sprite.flip_x ^= true,
            1 => sprite.flip_y ^= true,
            2 => {
                sprite.texture_atlas =
                    (random.u8(..3) > 0).then(|| TextureAtlas { layout: layout.clone(), index: random.usize(..2) })
            }
            3 => {
                sprite.custom_size =
                    random.bool().then(|| Vec2::new(between(&mut random, 2.0, 9.0), between(&mut random, 2.0, 9.0)))
            }
            4 => sprite.rect = random.bool().then_some(Rect::new(0.0, 1.0, 3.0, 4.0)),
            _ => *scene.get_mut(entity) = Anchor(Vec2::new(random.f32(), random.f32()) - 0.5),
        }
        scene.run(1);
        for _ in 0..30 {
            let probe: Vec2 = 10.0 * Vec2::new(random.f32(), random.f32()) - 5.0;
            let world: &World = scene.app.world();
            let sprite: Sprite = scene.get(entity);
            let pixel = sprite.compute_pixel_space_point(probe, scene.get(entity), world.resource(), world.resource());
            let is_opaque: bool = pixel.is_ok_and(|it| SHEET[it.y as usize].as_bytes()[it.x as usize] == b'#');
            let (Ok(pixel) | Err(pixel)) = pixel;
            if (pixel - pixel.round()).abs().min_element() > 0.02 {
                assert_eq!(scene.is_solid_at(probe), is_opaque, "at {probe} of {sprite:?}");
                solid_probes += usize::from(is_opaque);
            }
        }
    }
    assert!(solid_probes > 200);
    assert_eq!(scene.warnings(), [""; 0]);
}

#[test]
fn a_fitted_filled_or_tiled_sprite_has_the_area_that_is_drawn() {
    let tiled = SpriteImageMode::Tiled { tile_x: true, tile_y: true, stretch_value: 1.0 };
    let [fitted, filled] = [SpriteScalingMode::FitCenter, SpriteScalingMode::FillStart].map(SpriteImageMode::Scale);
    // In a square of 8, the 14 pixels are drawn once, the left 5 at twice the size, and all of them twice.
    for (image_mode, area) in [(fitted, 14.0), (filled, 20.0), (tiled, 28.0)] {
        let mut scene: TestScene = studio();
        let sprite =
            Sprite { image: scene.add(picture(&SHEET)), custom_size: Some(Vec2::splat(8.0)), image_mode, ..default() };
        let body: Entity = scene.spawn(0.0, 0.0, (sprite, SpriteCollider::within(0.0), RigidBody, Density(1e4)));
        scene.run(2);
        assert_near!(scene.get::<ComputedMass>(body).mass(), area, 1e-3);
    }
}

#[test]
fn a_body_waits_for_its_image_and_follows_a_reloaded_one() -> Result {
    let mut scene: TestScene = studio();
    scene.floor();
    let image: Handle<Image> = scene.world().resource::<Assets<Image>>().reserve_handle();
    let sprite = Sprite { image: image.clone(), custom_size: Some(Vec2::splat(100.0)), ..default() };
    let body: Entity = scene.spawn(0.0, 2.0, (sprite, SpriteCollider::default(), RigidBody, Gravity::default()));
    scene.run(60);
    assert_eq!(scene.position(body), Vec2::Y * 2.0);
    for (rows, height) in [(["##", "##"], 0.5), (["##", ".."], 0.0)] {
        scene.world().resource_mut::<Assets<Image>>().insert(&image, picture(&rows))?;
        scene.run(90);
        assert_near!(scene.position(body), Vec2::Y * height, 0.005);
    }
    assert_eq!(scene.warnings(), [""; 0]);
    Ok(())
}

#[test]
fn the_physics_waits_for_the_image_of_a_floor_but_not_for_one_that_is_missing() {
    let mut scene: TestScene = studio();
    let [floor, missing] = ["platformer/tiles.png", "nowhere.png"].map(|path| {
        let sprite =
            Sprite { rect: Some(Rect::new(16.0, 0.0, 32.0, 16.0)), ..Sprite::from_image(scene.load_asset(path)) };
        scene.spawn(0.0, -0.08, (sprite, SpriteCollider::default()))
    });
    // As at `Startup`, no step comes between the spawning and the end of its frame.
    scene.world().run_schedule(PostUpdate);
    let ball: Entity = scene.ball(0.0, 0.05, 0.05);
    scene.run_until("it takes a step", |world| world.resource::<VerletStats>().steps > 0);
    assert!(scene.entity(floor).contains::<PolygonCollider>() && !scene.entity(missing).contains::<PolygonCollider>());
    scene.run(30);
    assert_near!(scene.position(ball), Vec2::Y * 0.05, 0.002);
    let warnings: Vec<String> = scene.warnings().into_iter().filter(|it| it.contains("SpriteCollider")).collect();
    assert!(matches!(&warnings[..], [only] if only.contains("nowhere.png")), "{warnings:?}");
}

#[test]
fn a_picture_that_is_no_good_gets_one_message_with_the_cause() {
    let mut scene: TestScene = studio();
    let given_away = Image { data: None, ..picture(&SHEET) };
    let images: [Handle<Image>; 2] = [scene.add(given_away), scene.add(picture(&SHEET))];
    let lines: Handle<Mesh> = scene.add(Mesh::new(PrimitiveTopology::LineList, RenderAssetUsages::all()));
    let [unread, sheet] = images.map(Sprite::from_image);
    let entities: [Entity; 3] = [(); 3].map(|()| scene.spawn(0.0, 0.0, ()));
    let mut expect = |entity: Entity, insert: &dyn Fn(&mut EntityWorldMut), cause: &str| {
        insert(&mut scene.entity(entity));
        scene.run(3);
        scene.entity(entity).entry::<Sprite>().and_modify(|mut sprite| sprite.flip_x = true);
        scene.run(3);
        let warnings: Vec<String> = scene.warnings();
        assert!(matches!(&warnings[..], [only] if only.contains(cause)), "{warnings:?}");
    };
    expect(entities[0], &|it| _ = it.insert((unread.clone(), SpriteCollider::default())), "pixels can't be read");
    expect(entities[1], &|it| _ = it.insert((sheet.clone(), SpriteCollider::within(f32::NAN))), "tolerance is NaN");
    expect(entities[2], &|it| _ = it.insert((Mesh2d(lines.clone()), MeshCollider)), "no triangles");
}

#[test]
fn a_meshs_collider_covers_its_triangles_and_follows_them() -> Result {
    let mut scene: TestScene = studio();
    let mesh: Handle<Mesh> = scene.add(Annulus::new(100.0, 200.0).mesh().resolution(4));
    let body: Entity = scene.spawn(0.0, 0.0, (Mesh2d(mesh.clone()), MeshCollider, RigidBody));
    scene.run(2);
    // Two squares on their tips.
    assert_near!(scene.get::<ComputedMass>(body).mass(), 8.0 - 2.0, 1e-4);
    assert!(!scene.is_solid_at(Vec2::ZERO) && scene.is_solid_at(Vec2::X * 150.0));
    scene.world().resource_mut::<Assets<Mesh>>().insert(&mesh, Rectangle::new(300.0, 100.0).into())?;
    scene.run(2);
    assert_near!(scene.get::<ComputedMass>(body).mass(), 3.0, 1e-4);
    assert_eq!(scene.get::<PolygonCollider>(body).points().len(), 4);
    Ok(())
}
