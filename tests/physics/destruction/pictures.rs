//! Pieces keep their part of the picture.

use std::path::Path;

use bevy::{mesh::VertexAttributeValues, sprite_render::Material2d};

use super::*;
use crate::assets::picture;

/// Each vertex's place in the world, and its place in the texture.
fn vertices(scene: &TestScene, entity: Entity) -> Vec<(Vec2, Vec2)> {
    let mesh: &Mesh =
        scene.app.world().resource::<Assets<Mesh>>().get(scene.get::<Mesh2d>(entity)).expect("it has a mesh");
    let positions =
        mesh.attribute(Mesh::ATTRIBUTE_POSITION).and_then(VertexAttributeValues::as_float3).unwrap_or_default();
    let Some(VertexAttributeValues::Float32x2(uvs)) = mesh.attribute(Mesh::ATTRIBUTE_UV_0) else {
        panic!("it has no UVs")
    };
    let transform: Transform = scene.get(entity);
    positions
        .iter()
        .zip(uvs)
        .map(|(&position, &uv)| (transform.transform_point(position.into()).xy(), uv.into()))
        .collect()
}

fn area(vertices: &[(Vec2, Vec2)]) -> f32 {
    vertices.chunks(3).map(|it| 0.5 * (it[1].0 - it[0].0).perp_dot(it[2].0 - it[0].0).abs()).sum()
}

/// The picture covers 4 × 2 about the origin, and is mirrored.
fn assert_shows(scene: &TestScene, entity: Entity, expected_area: f32) {
    let vertices: Vec<(Vec2, Vec2)> = vertices(scene, entity);
    assert_near!(area(&vertices), expected_area, 1e-3);
    for (point, uv) in vertices {
        assert_near!(uv, 0.5 - point / Vec2::new(4.0, 2.0), 1e-4);
    }
}

#[test]
fn a_sprite_is_shared_out_through_two_cuts_and_is_whole_again_after_a_rewind() -> Result {
    let mut scene = TestScene::with_assets(1.0, Path::new("assets"));
    let image: Handle<Image> = scene.add(picture(&["##", "##"]));
    let sprite = Sprite { image: image.clone(), custom_size: Some(Vec2::new(2.0, 2.0)), flip_x: true, ..default() };
    let parent: Entity = scene
        .world()
        .spawn((RigidBody, sprite, SpriteCollider::default(), Transform::from_scale(Vec3::new(2.0, 1.0, 1.0))))
        .id();
    scene.run(2);
    let whole = VerletSnapshot::capture(scene.world())?;
    let right: Entity = scene.pieces_of(at_x(parent, 0.5))[1];
    let end: Entity = scene.pieces_of(at_x(right, 1.5))[1];
    scene.run(1);
    let parted = VerletSnapshot::capture(scene.world())?;
    for (piece, area) in [(parent, 5.0), (right, 2.0), (end, 1.0)] {
        assert_shows(&scene, piece, area);
        assert!(!scene.entity(piece).contains::<Sprite>());
    }

    whole.restore(scene.world())?;
    scene.run(2);
    assert!(scene.get::<Sprite>(parent).flip_x && !scene.entity(parent).contains::<Mesh2d>());
    assert_near!(scene.mass(parent), 8.0, 1e-4);

    let end: Entity = parted.restore(scene.world())?[&end];
    scene.run(1);
    assert_shows(&scene, parent, 5.0);
    assert_shows(&scene, end, 1.0);
    let material: MeshMaterial2d<ColorMaterial> = scene.get(end);
    assert_eq!(
        scene.world().resource::<Assets<ColorMaterial>>().get(&material).and_then(|it| it.texture.clone()),
        Some(image)
    );
    Ok(())
}

#[derive(Asset, TypePath, bevy::render::render_resource::AsBindGroup, Clone)]
struct Marble {}

impl Material2d for Marble {}

#[test]
fn terrain_and_what_falls_off_it_keep_a_mesh_and_a_material_of_any_type() {
    let mut scene = TestScene::with_assets(1.0, Path::new("assets"));
    scene.settings().gravity = Vec2::ZERO;
    scene.app.init_asset::<Marble>().register_type::<MeshMaterial2d<Marble>>();
    let looks = (Mesh2d(scene.add(Rectangle::new(4.0, 2.0))), MeshMaterial2d::<Marble>(scene.add(Marble {})));
    let mirrored = Transform::from_scale(Vec3::new(-1.0, 1.0, 1.0));
    let ground: Entity = scene.world().spawn((looks.clone(), MeshCollider, Crumbles::default(), mirrored)).id();
    scene.run(2);
    let top: Entity = scene.pieces_of(Cut::subtract(ground, Rectangle::new(9.0, 0.5), Vec2::Y * 0.25))[1];
    scene.run(1);
    assert_shows(&scene, ground, 4.0);
    assert_shows(&scene, top, 2.0);
    assert_eq!(scene.get::<MeshMaterial2d<Marble>>(top).0, looks.1.0);

    scene.cut(Cut::add(ground, Rectangle::new(2.0, 1.0), Vec2::new(2.5, -0.5)));
    scene.run(1);
    assert_shows(&scene, ground, 5.5);
}

#[test]
fn a_picture_is_cut_as_it_is_drawn_where_the_collider_ignores_its_scale() {
    for is_a_body in [true, false] {
        let mut scene = TestScene::with_assets(1.0, Path::new("assets"));
        scene.settings().gravity = Vec2::ZERO;
        let sprite = Sprite { image: scene.add(picture(&["##"])), flip_x: true, ..default() };
        let shape = (BoxCollider::new(4.0, 2.0), IgnoreScale, Transform::from_scale(Vec3::splat(2.0)));
        let parent: Entity = scene.world().spawn((sprite, shape, Crumbles::default())).id();
        if is_a_body {
            scene.entity(parent).insert(RigidBody);
        }
        let top: Entity = scene.pieces_of(Cut::subtract(parent, Rectangle::new(9.0, 0.5), Vec2::Y * 0.25))[1];
        scene.run(1);
        assert_shows(&scene, parent, 4.0);
        assert_shows(&scene, top, 2.0);
    }
}
