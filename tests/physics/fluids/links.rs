//! Solid links and chains in fluid.

use core::f32::consts::TAU;

use fastrand::Rng;

use super::*;
use crate::laws::{assert_few, between, seeds};

#[test]
fn a_fill_leaves_room_for_a_solid_link_that_is_spawned_with_it() -> Result {
    let mut twin = TestScene::new();
    let around_a_capsule: Entity = twin.basin(3.0, 2.0);
    twin.spawn(1.5, 1.0, CapsuleCollider::new(0.3, 1.0));
    twin.run(1);
    for is_synced_first in [false, true] {
        let mut scene = TestScene::new();
        let water: Entity = scene.basin(3.0, 2.0);
        let [low, high]: [Entity; 2] = [0.5, 1.5].map(|y| scene.point(1.5, y, 1.0));
        scene.link(Link::rod(low, high, 1.0).with_thickness(0.6));
        if is_synced_first {
            scene.world().sync_physics()?;
        }
        scene.run(1);
        assert_eq!(scene.count(water), twin.count(around_a_capsule));
    }
    Ok(())
}

#[test]
fn pouring_leaves_room_for_a_solid_link_that_has_just_come_and_for_none_that_has_just_gone() {
    let poured = |build: fn(&mut TestScene)| {
        let mut scene = TestScene::new();
        let water: Entity = scene.world().spawn(Fluid::water()).id();
        build(&mut scene);
        let shape = Rectangle::new(3.0 * scene.units, 2.0 * scene.units);
        scene.world().pour_fluid(water, shape, Vec2::ZERO);
        scene.count(water)
    };
    fn add_rod(scene: &mut TestScene) -> Entity {
        let [low, high]: [Entity; 2] = [-0.5, 0.5].map(|y| scene.point(0.0, y, 1.0));
        scene.link(Link::rod(low, high, 1.0).with_thickness(0.6))
    }
    let add_and_remove = |scene: &mut TestScene| {
        let rod: Entity = add_rod(scene);
        scene.run(1);
        scene.world().despawn(rod);
    };
    assert_eq!(
        poured(|scene| _ = add_rod(scene)),
        poured(|scene| _ = scene.spawn(0.0, 0.0, CapsuleCollider::new(0.3, 1.0)))
    );
    assert_eq!(poured(add_and_remove), poured(|_| {}));
}

#[test]
fn the_ends_of_a_solid_link_share_a_load_by_the_law_of_the_lever() {
    let mut scene = TestScene::new();
    let ends: [Entity; 2] = [0.0, 12.0].map(|x| scene.spawn(x, 0.0, (PriorPosition::default(), Mass(20.0))));
    scene.link(Link::rod(ends[0], ends[1], 12.0).with_thickness(0.1));
    let honey: Entity = scene.fill(Fluid::honey(), [2.7, 0.1], 0.6, 0.4);
    scene.pass(0.5);
    let [near, far]: [f32; 2] = ends.map(|end| scene.velocity(end).y);
    assert!(near < 0.0);
    assert_near!(far / (near + far), scene.middle_of(honey).x / 12.0, 0.02);
}

/// Each is a ring of rods or of hinged capsules, with water inside it and out. One in four is left open.
#[test]
fn skins_come_to_rest_under_water() {
    let fault_of = |seed: u64| {
        let mut random = Rng::with_seed(seed);
        let mut scene = TestScene::new();
        let water: Entity = scene.basin(2.0, 1.6);
        let count: usize = random.usize(8..28);
        let radius: f32 = between(&mut random, 0.3, 0.65);
        let mass: f32 = 0.005 * 100f32.powf(random.f32());
        let thickness: f32 = between(&mut random, 0.02, 0.1);
        let corner = |index: usize| Vec2::new(1.0, 0.8) + Vec2::from_angle(TAU * index as f32 / count as f32) * radius;
        let side: f32 = corner(0).distance(corner(1));
        let has_rods: bool = random.f32() < 0.7;
        let add_part = |index: usize| {
            let [from, to]: [Vec2; 2] = [index, index + 1].map(corner);
            if has_rods {
                return scene.point(from.x, from.y, mass);
            }
            let pose: Transform = Transform::from_translation(from.midpoint(to).extend(0.0))
                .with_rotation(Quat::from_rotation_z(Vec2::Y.angle_to(to - from)));
            let shape = CapsuleCollider::new(0.5 * thickness, side);
            scene.world().spawn((pose, RigidBody, Gravity::default(), Mass(mass), shape)).id()
        };
        let parts: Vec<Entity> = (0..count).map(add_part).collect();
        for index in usize::from(seed % 4 == 3)..count {
            let [first, second]: [Entity; 2] = [parts[index], parts[(index + 1) % count]];
            if has_rods {
                scene.link(Link::rod(first, second, side).with_thickness(thickness));
            } else {
                scene.link(HingeJoint::new(first, second).at(corner(index + 1)));
            }
        }
        scene.speed_if_awake_after(water, 40).map(|speed| format!("seed {seed}: {speed} m/s"))
    };
    let awake: Vec<String> = seeds(12).filter_map(fault_of).collect();
    assert_few(&awake, seeds(12).count(), 0.1, "skins kept their water awake");
}
