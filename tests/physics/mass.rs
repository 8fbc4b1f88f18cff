//! Mass, inertia and the centre of mass.

use std::f32::consts::PI;

use crate::support::*;

#[test]
fn mass_follows_from_area_in_square_meters() {
    at_both_scales(|mut scene| {
        let block = scene.block(0.0, 0.0, 2.0, 3.0);
        let ball = scene.ball(9.0, 0.0, 2.0);
        scene.entity(ball).insert(Density(5.0));
        scene.run(1);
        let square = scene.units * scene.units;
        for (body, mass, inertia) in [(block, 6.0, 6.0 * 13.0 / 12.0), (ball, 20.0 * PI, 40.0 * PI)] {
            assert_near!(scene.get::<ComputedMass>(body).mass(), mass, 1e-4);
            assert_near!(scene.get::<ComputedMass>(body).inertia() / square, inertia, 1e-3);
        }
    });
}

#[test]
fn mass_wins_over_density_and_a_body_with_neither_shape_nor_mass_is_one_kilogram() {
    let mut scene = TestScene::new();
    let body = scene.spawn(0.0, 0.0, (RigidBody, BoxCollider::new(2.0, 2.0), Density(3.0), Mass(7.0)));
    let mut mass_after = |change: fn(&mut EntityWorldMut)| {
        change(&mut scene.entity(body));
        scene.run(1);
        scene.get::<ComputedMass>(body).mass()
    };
    assert_eq!(mass_after(|_| {}), 7.0);
    assert_eq!(mass_after(|body| _ = body.remove::<Mass>()), 12.0);
    assert_eq!(mass_after(|body| _ = body.remove::<BoxCollider>()), 1.0);
}

#[test]
fn two_halves_weigh_and_turn_like_the_whole() {
    let mut scene = TestScene::new();
    let body = scene.spawn(0.0, 0.0, (RigidBody, BoxCollider::new(1.0, 1.0)));
    let half = scene.spawn(1.0, 0.0, (BoxCollider::new(1.0, 1.0), ChildOf(body)));
    scene.run(1);
    let mass = scene.get::<ComputedMass>(body);
    assert_eq!((mass.mass(), mass.center()), (2.0, Vec2::X * 0.5));
    assert_near!(mass.inertia(), 2.0 * (4.0 + 1.0) / 12.0, 1e-6);
    scene.entity(half).despawn();
    scene.run(1);
    assert_eq!(scene.get::<ComputedMass>(body).mass(), 1.0);
}

#[test]
fn a_body_turns_about_its_center_of_mass() {
    let mut scene = TestScene::new();
    let body = scene.spawn(0.0, 0.0, (RigidBody, PriorRotation::spinning(PI), CenterOfMass(Vec2::X)));
    scene.run(60);
    assert_near!(scene.position(body), Vec2::X * 2.0, 1e-4);
}

#[test]
fn kinetic_energy_counts_motion_and_spin() {
    let mut scene = TestScene::new();
    let priors = (PriorPosition::moving(Vec2::new(3.0, 4.0)), PriorRotation::spinning(2.0));
    let body = scene.spawn(0.0, 0.0, (priors, CircleCollider::new(1.0), Mass(2.0)));
    scene.run(1);
    assert_near!(scene.get::<ComputedMass>(body).kinetic_energy(&scene.get(body), Some(&scene.get(body))), 27.0, 1e-4);
}

#[test]
fn mass_on_a_compound_body_keeps_its_balance() {
    let mut scene = TestScene::new();
    let body = scene.spawn(0.0, 0.0, (RigidBody, BoxCollider::new(1.0, 1.0), Mass(80.0)));
    scene.spawn(1.0, 0.0, (BoxCollider::new(1.0, 1.0), ChildOf(body)));
    scene.run(1);
    let mass = scene.get::<ComputedMass>(body);
    assert_eq!((mass.mass(), mass.center()), (80.0, Vec2::X * 0.5));
}
