//! The drawn surface.

use super::*;

/// The area of all the triangles, and the highest of their corners.
fn drawn(scene: &mut TestScene) -> (f32, f32) {
    let handles: Vec<Mesh2d> = scene.world().query::<&Mesh2d>().iter(scene.app.world()).cloned().collect();
    let meshes: &Assets<Mesh> = scene.app.world().resource();
    let triangles = handles.iter().filter_map(|handle| meshes.get(handle)?.triangles().ok()).flatten();
    triangles
        .fold((0.0, 0.0), |(area, top), it| (area + it.area(), it.vertices.iter().map(|at| at.y).fold(top, f32::max)))
}

#[test]
fn a_pool_is_drawn_as_one_sheet_awake_and_asleep_and_goes_with_its_entity() {
    let mut scene = TestScene::new();
    scene.app.init_resource::<Assets<Mesh>>().init_resource::<Assets<ColorMaterial>>();
    let water: Entity = scene.basin(4.0, 1.5);
    scene.run(120);
    let awake: (f32, f32) = drawn(&mut scene);
    scene.settle(water, 30);
    scene.run(1);
    for (area, top) in [awake, drawn(&mut scene)] {
        assert_near!(area, 6.0, 0.3);
        assert_near!(top, 1.5, SIZE);
    }
    scene.world().despawn(water);
    scene.run(1);
    assert_eq!(drawn(&mut scene).0, 0.0);
}
