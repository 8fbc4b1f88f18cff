//! Colliders as a `bevy_picking` backend.

use bevy::camera::visibility::RenderLayers;
use bevy::picking::{
    backend::{
        PointerHits,
        ray::{RayId, RayMap},
    },
    pointer::PointerId,
};

use crate::{figures::*, support::*};

#[test]
fn a_pointer_hits_the_colliders_under_it_with_their_depths_and_cells() {
    let mut scene = TestScene::new();
    scene.app.init_resource::<RayMap>().add_message::<PointerHits>().add_plugins(VerletPickingPlugin::default());
    scene.app.finish();
    let camera = scene.world().spawn(Camera { order: 2, ..default() }).id();
    let map = scene.map(Vec2::ZERO, &["###"]);
    let front = scene.figure(Figure::Cup, Vec2::new(1.5, 0.8), 0.5, Sensor);
    scene.get_mut::<Transform>(front).translation.z = 4.0;
    scene.figure(Figure::Cup, Vec2::new(1.5, 0.3), 0.5, ());
    scene.run(1);

    let ray = Ray3d::new(Vec3::new(1.5, 0.5, 10.0), Dir3::NEG_Z);
    scene.world().resource_mut::<RayMap>().map.insert(RayId::new(camera, PointerId::Mouse), ray);
    scene.run(1);
    let sent: Vec<PointerHits> = scene.world().resource_mut::<Messages<PointerHits>>().drain().collect();
    let [PointerHits { picks, order: 2.0, .. }] = &sent[..] else { panic!("{sent:?}") };
    let mut picks: Vec<_> =
        picks.iter().map(|(entity, hit)| (hit.depth, *entity, hit.extra_as::<Hit>().unwrap().cell)).collect();
    picks.sort_by(|a, b| a.0.total_cmp(&b.0));
    assert_eq!(picks, [(6.0, front, None), (10.0, map, Some(IVec2::X))]);
}

#[test]
fn the_plugin_in_an_app_with_no_pointers_says_so_and_lets_it_run() {
    let mut scene = TestScene::new();
    scene.app.add_plugins(VerletPickingPlugin::default()).finish();
    scene.run(3);
    assert_eq!((scene.warnings().len(), scene.stats().steps), (1, 3));
}

#[test]
fn a_camera_hits_only_what_is_on_its_layers() {
    let mut scene = TestScene::new();
    scene.app.init_resource::<RayMap>().add_message::<PointerHits>().add_plugins(VerletPickingPlugin::default());
    scene.app.finish();
    let wall = scene.wall(0.0, 0.0, 1.0, 1.0);
    let dial = scene.spawn(0.0, 0.0, RenderLayers::layer(1));
    let knob: Entity = scene.spawn(0.0, 0.0, (CircleCollider::new(0.5), ChildOf(dial)));
    scene.run(1);
    for (layers, expected) in [(RenderLayers::default(), wall), (RenderLayers::layer(1), knob)] {
        let camera: Entity = scene.world().spawn((Camera::default(), layers)).id();
        let ray = (RayId::new(camera, PointerId::Mouse), Ray3d::new(Vec3::Z, Dir3::NEG_Z));
        scene.world().resource_mut::<RayMap>().map = [ray].into_iter().collect();
        scene.run(1);
        let sent: Vec<PointerHits> = scene.world().resource_mut::<Messages<PointerHits>>().drain().collect();
        assert_eq!(sent.iter().flat_map(|hits| &hits.picks).map(|pick| pick.0).collect::<Vec<Entity>>(), [expected]);
    }
}
