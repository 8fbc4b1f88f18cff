//! Ropes, cloths and soft bodies.

use crate::{joints::car, links::energy, support::*};

fn build(scene: &mut TestScene, spawn: impl FnOnce(&mut Commands) -> Assembly) -> Assembly {
    let assembly = spawn(&mut scene.world().commands());
    scene.world().flush();
    assembly
}

fn outline(scene: &TestScene, assembly: &Assembly) -> Vec<Vec2> {
    assembly.points.iter().map(|&point| scene.position(point)).collect()
}

fn area(points: &[Vec2]) -> f32 {
    points.iter().zip(points.iter().cycle().skip(1)).map(|(a, b)| 0.5 * a.perp_dot(*b)).sum()
}

fn assert_falls_asleep(scene: &mut TestScene, seconds: u32) {
    scene.settings().sleeping = true;
    scene.run(60 * seconds);
    assert_eq!(scene.stats().sleeping, scene.stats().bodies);
}

#[test]
fn a_rope_that_is_dropped_in_a_heap_falls_asleep() {
    at_both_scales(|mut scene| {
        scene.floor();
        let rope = Rope::new(Vec2::Y * 0.2 * scene.units, Vec2::new(0.2, 8.0) * scene.units).with_segments(40);
        let rope = build(&mut scene, |commands| rope.spawn(commands));
        assert_falls_asleep(&mut scene, 15);
        // How it coils is a matter of chance, and gives heaps of 0.4 to 1.3 m.
        assert!(outline(&scene, &rope).iter().all(|point| (0.015..1.5).contains(&point.y)));
    });
}

#[test]
fn a_rope_drapes_over_a_peg_that_is_thinner_than_its_segments_and_falls_asleep() {
    for (radius, offset) in [(0.03, 0.1), (0.03, 0.04), (0.5, 0.0)] {
        let mut scene = TestScene::new();
        scene.spawn(offset, -radius, CircleCollider::new(radius));
        let rope = build(&mut scene, |commands| {
            Rope::new(Vec2::new(-3.0, 0.2), Vec2::new(3.0, 0.2)).with_segments(30).spawn(commands)
        });
        assert_falls_asleep(&mut scene, 25);
        let points = outline(&scene, &rope);
        assert!(points[0].y < -2.0 && points[30].y < -2.0 && points.iter().any(|point| point.y > -0.1));
    }
}

#[test]
fn a_rope_over_a_peg_lifts_the_lighter_of_two_loads() {
    let mut scene = TestScene::new();
    scene.spawn(0.0, -0.55, (CircleCollider::new(0.5), Friction(0.0)));
    let [light, heavy] = [(-4.0, 5.0), (4.0, 5.5)].map(|(x, mass)| scene.point(x, 0.0, mass));
    for load in [light, heavy] {
        scene.entity(load).insert(LinearDrag(4.0));
    }
    let rope = Rope::new(Vec2::X * -4.0, Vec2::X * 4.0).with_segments(40).with_thickness(0.1);
    let rope =
        build(&mut scene, |commands| rope.tied_from(light, Vec2::ZERO).tied_to(heavy, Vec2::ZERO).spawn(commands));
    scene.run(480);
    assert!(scene.position(heavy).y < scene.position(light).y - 0.5);
    assert!(outline(&scene, &rope).iter().all(|point| point.distance(Vec2::Y * -0.55) > 0.5));
    assert!(outline(&scene, &rope).iter().any(|point| point.y > -0.05));
}

#[test]
fn a_car_drives_across_a_rope() {
    let mut scene = TestScene::new();
    for x in [-15.0, 15.0] {
        scene.wall(x, -0.45, 20.0, 1.0);
    }
    let rope = Rope::new(Vec2::X * -5.0, Vec2::X * 5.0).with_mass(5.0).pinned_at_both_ends();
    build(&mut scene, |commands| rope.spawn(commands));
    let (chassis, joints) = car(&mut scene, -8.0, 0.05);
    for it in joints {
        scene.get_mut::<WheelJoint>(it).motor = Some(Motor { speed: -5.0, strength: 15.0 });
    }
    for _ in 0..540 {
        scene.run(1);
        assert!(scene.position(chassis).y > 0.0);
    }
    assert!(scene.position(chassis).x > 8.5, "{}", scene.position(chassis));
}

#[test]
fn an_assembly_can_be_cut_and_despawned_as_a_whole() {
    let mut scene = TestScene::new();
    let rope = build(&mut scene, |commands| {
        Rope::new(Vec2::ZERO, Vec2::NEG_Y * 2.0).with_segments(4).pinned().spawn(commands)
    });
    scene.run(10);
    assert_eq!(scene.get::<Assembly>(rope.root), rope);
    scene.entity(rope.links[2]).despawn();
    scene.run(60);
    assert_near!(scene.position(rope.points[2]), Vec2::NEG_Y, 1e-3);
    assert!(scene.position(rope.points[3]).y < -5.0);
    scene.entity(rope.root).despawn();
    scene.run(1);
    let VerletStats { bodies, links, colliders, .. } = scene.stats();
    assert_eq!((bodies, links, colliders), (0, 0, 0));
}

#[test]
fn a_cloth_hangs_from_its_pins_and_its_mesh_follows_it_and_its_tears() {
    let mut scene = TestScene::at_scale(100.0);
    scene.app.init_resource::<Assets<Mesh>>();
    let cloth = build(&mut scene, |commands| {
        Cloth::new(Rect::new(0.0, -100.0, 200.0, 0.0), 21, 11).pinned_every(5).spawn(commands)
    });
    assert_falls_asleep(&mut scene, 10);
    assert_near!(scene.position(cloth.points[230]), Vec2::new(2.0, -1.0), 0.05);
    let mesh = |scene: &mut TestScene| {
        let handle: Mesh2d = scene.get(cloth.root);
        scene.world().resource::<Assets<Mesh>>().get(&handle).expect("it has a mesh").clone()
    };
    let corner = mesh(&mut scene).attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap()[230];
    assert_near!(Vec3::from(corner).xy() / 100.0, scene.position(cloth.points[230]), 1e-4);
    assert_eq!(mesh(&mut scene).indices().unwrap().len(), 3 * 400);
    scene.entity(cloth.links[105]).despawn();
    scene.run(1);
    assert_eq!(mesh(&mut scene).indices().unwrap().len(), 3 * 398);
}

#[test]
fn a_cloth_or_a_soft_body_with_no_drag_gains_no_energy() {
    let builders: [fn(&mut Commands) -> Assembly; 2] = [
        |commands| Cloth::new(Rect::new(0.0, 2.0, 3.0, 4.0), 16, 11).pinned_every(99).spawn(commands),
        |commands| SoftBody::new(Vec2::Y * 3.0, 0.5).spawn(commands),
    ];
    for spawn in builders {
        let mut scene = TestScene::with_floor();
        let assembly = build(&mut scene, spawn);
        for &point in assembly.points.iter() {
            scene.entity(point).remove::<LinearDrag>();
        }
        scene.entity(assembly.points[15]).remove::<Kinematic>();
        scene.run(1);
        let start = energy(&scene, &assembly.points);
        for step in 0..600 {
            scene.run(1);
            assert!(energy(&scene, &assembly.points) < 1.002 * start, "in step {step}");
        }
    }
}

#[test]
fn a_resting_soft_body_sags_keeps_its_area_and_bursts_when_cut() {
    at_both_scales(|mut scene| {
        scene.floor();
        let blob = SoftBody::new(Vec2::Y * 2.0 * scene.units, 0.6 * scene.units);
        let blob = build(&mut scene, |commands| blob.spawn(commands));
        let start = area(&outline(&scene, &blob));
        assert_falls_asleep(&mut scene, 20);
        let points = outline(&scene, &blob);
        assert_near!(area(&points) / start, 1.0, 0.01);
        let height = points.iter().map(|point| point.y).fold(0.0, f32::max);
        assert!((0.8..1.22).contains(&height), "{height}");
        scene.entity(blob.links[3]).despawn();
        scene.run(120);
        assert!(area(&outline(&scene, &blob)).abs() < 0.6 * start);
        assert_eq!(scene.stats().links, 19);
    });
}

#[test]
fn soft_bodies_that_are_dropped_on_each_other_do_not_tangle() {
    for (offset, height) in [(0.0, 3.0), (0.13, 12.0), (0.4, 6.0)] {
        let mut scene = TestScene::with_floor();
        for x in [-1.5, 1.5] {
            scene.wall(x, 10.0, 1.0, 20.0);
        }
        let blobs = [(0.0, 0.7), (offset, height), (-offset, height + 2.0)]
            .map(|(x, y)| build(&mut scene, |commands| SoftBody::new(Vec2::new(x, y), 0.5).spawn(commands)));
        for step in 0..400 {
            scene.run(1);
            let outlines = blobs.each_ref().map(|blob| outline(&scene, blob));
            for (a, b) in [(0, 1), (1, 0), (1, 2), (2, 1), (0, 2), (2, 0)] {
                assert!(
                    !outlines[a].iter().any(|&point| crate::shapes::is_inside(&outlines[b], point)),
                    "{height} m, step {step}"
                );
            }
        }
        for blob in blobs.iter() {
            assert!(PolygonCollider::new(outline(&scene, blob)).is_ok());
        }
    }
}

#[test]
fn a_bad_builder_gets_one_message_and_spawns_only_its_root() {
    let builders: [fn(&mut Commands) -> Assembly; 5] = [
        |commands| Rope::new(Vec2::ZERO, Vec2::X).with_segments(0).spawn(commands),
        |commands| Rope::new(Vec2::NAN, Vec2::X).spawn(commands),
        |commands| Cloth::new(Rect::new(0.0, 0.0, 1.0, 1.0), u32::MAX, 9).spawn(commands),
        |commands| Cloth::new(Rect::new(0.0, 0.0, 1.0, 1.0), 5, 5).with_mass(0.0).spawn(commands),
        |commands| SoftBody::new(Vec2::ZERO, -1.0).spawn(commands),
    ];
    for spawn in builders {
        let mut scene = TestScene::new();
        let assembly = build(&mut scene, spawn);
        scene.run(2);
        assert_eq!((scene.warnings().len(), assembly.points.len(), scene.stats().bodies), (1, 0, 0));
    }
}

#[test]
fn a_soft_body_inflates_and_deflates_to_the_area_that_is_set() {
    let mut scene = TestScene::new();
    scene.settings().gravity = Vec2::ZERO;
    let blob = build(&mut scene, |commands| SoftBody::new(Vec2::ZERO, 1.0).spawn(commands));
    for wanted in [4.0, 2.5] {
        let world = scene.world();
        world.query::<&mut Pressure>().single_mut(world).expect("it has one").area = wanted;
        scene.run(120);
        assert_near!(area(&outline(&scene, &blob)).abs(), wanted, 0.05 * wanted);
    }
}

#[test]
fn two_skins_that_start_with_one_mesh_each_get_their_own() {
    let mut scene = TestScene::new();
    scene.app.init_resource::<Assets<Mesh>>();
    let roots: [Entity; 2] =
        [0.0, 5.0].map(|x| build(&mut scene, |commands| SoftBody::new(Vec2::X * x, 0.5).spawn(commands)).root);
    scene.run(1);
    let original: Mesh2d = scene.get(roots[0]);
    scene.entity(roots[1]).insert(original);
    scene.run(2);
    for (root, x) in roots.into_iter().zip([0.0, 5.0]) {
        let handle: Mesh2d = scene.get(root);
        let mesh: &Mesh = scene.world().resource::<Assets<Mesh>>().get(&handle).expect("it has a mesh");
        assert_near!(mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap()[0][0], x, 0.6);
    }
}
