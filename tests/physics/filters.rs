//! Sensors, layers, ignored pairs and contact hooks.

use crate::support::*;

const GHOSTS: Layers = Layers::bit(1);

#[test]
fn a_sensor_neither_pushes_nor_weighs() {
    let mut scene = TestScene::with_floor();
    scene.spawn(0.0, 2.0, (Sensor, BoxCollider::new(4.0, 1.0)));
    let body = scene.block(0.0, 4.0, 1.0, 1.0);
    scene.spawn(3.0, 0.0, (Sensor, CircleCollider::new(2.0), ChildOf(body)));
    let ghost = scene.ball(9.0, 4.0, 3.0);
    scene.entity(ghost).insert(Sensor);
    scene.run(120);
    assert_near!(scene.position(body), Vec2::Y * 0.5, 0.005);
    assert_near!(scene.position(ghost).y, -16.0, 1e-3);
    assert_eq!([body, ghost].map(|it| scene.get::<ComputedMass>(it).mass()), [1.0, 1.0]);
}

#[test]
fn colliders_meet_only_if_each_accepts_the_other() {
    let cases = [
        (GHOSTS, Layers::ALL, false),
        (Layers::DEFAULT, GHOSTS, false),
        (GHOSTS | Layers::DEFAULT, Layers::DEFAULT, true),
    ];
    for (member_of, collides_with, lands) in cases {
        let mut scene = TestScene::new();
        let floor = scene.floor();
        scene.entity(floor).insert(CollisionLayers::new(Layers::DEFAULT, !GHOSTS));
        let body =
            scene.spawn(0.0, 1.0, (RigidBody, Gravity::default(), CollisionLayers::new(member_of, collides_with)));
        scene.spawn(0.0, 0.0, (CircleCollider::new(0.5), ChildOf(body)));
        scene.run(60);
        assert_eq!((scene.position(body).y > 0.0, scene.stats().pairs), (lands, usize::from(lands)));
    }
}

#[test]
fn every_way_to_pass_through_can_be_switched_on_and_off_under_a_sleeper() {
    type Switch = fn(&mut EntityWorldMut, Entity);
    let switches: [Switch; 3] = [
        |it, _| _ = it.insert(CollisionLayers::new(GHOSTS, GHOSTS)),
        |it, _| _ = it.insert(Sensor),
        |it, other| _ = it.insert(IgnoreCollisions::with(other)),
    ];
    for (switch, on_floor) in switches.into_iter().flat_map(|switch| [(switch, true), (switch, false)]) {
        let mut scene = TestScene::new();
        scene.settings().sleeping = true;
        let floor = scene.floor();
        let body = scene.block(0.0, 0.5, 1.0, 1.0);
        let (target, other) = if on_floor { (floor, body) } else { (body, floor) };
        scene.run(60);
        assert!(scene.is_asleep(body));
        switch(&mut scene.entity(target), other);
        scene.run(12);
        assert_near!(scene.position(body).y, 0.3, 0.005);
        scene.entity(target).remove::<(CollisionLayers, Sensor, IgnoreCollisions)>();
        scene.run(60);
        assert_near!(scene.position(body).y, 0.5, 0.006);
    }
}

#[test]
fn an_ignored_pair_passes_unreported_while_others_collide() {
    let mut scene = TestScene::with_floor();
    let ignored = scene.block(0.0, 0.5, 1.0, 1.0);
    let solid = scene.block(3.0, 0.5, 1.0, 1.0);
    let balls = [0.0, 3.0].map(|x| scene.ball(x, 2.0, 0.3));
    for ball in balls {
        scene.entity(ball).insert(IgnoreCollisions::with(ignored));
    }
    scene.run(60);
    assert_near!(scene.position(balls[0]).y, 0.3, 0.005);
    assert_near!(scene.position(balls[1]).y, 1.3, 0.005);
    let with_a_ball: Vec<Entity> =
        scene.touching().iter().filter(|pair| balls.contains(&pair.second)).map(|pair| pair.first).collect();
    assert!(with_a_ball.contains(&solid) && !with_a_ball.contains(&ignored));
}

#[derive(Component, Clone, Copy)]
#[require(ContactHook)]
struct Trick(fn(&mut HookedContact));

/// A box that slides onto a floor at 4 m/s, beside one on a floor with no hook.
fn tricked(trick: fn(&mut HookedContact)) -> (TestScene, Entity) {
    let mut scene = TestScene::new();
    scene.app.add_contact_hook(|mut contacts: ResMut<HookedContacts>, tricks: Query<&Trick>| {
        for contact in contacts.iter_mut() {
            assert!(contact.distance < -0.1 || contact.normal.y > 0.99);
            tricks.get(contact.first).expect("only hooked contacts come, with the hooked side first").0(contact);
        }
    });
    let floor = scene.floor();
    scene.entity(floor).insert(Trick(trick));
    scene.wall(0.0, 20.0, 9.0, 1.0);
    scene.block(0.0, 21.0, 1.0, 1.0);
    let body = scene.block(0.0, 0.5 + 1.25, 2.0, 1.0);
    scene.set_velocity(body, 4.0, 0.0);
    scene.run(90);
    (scene, body)
}

#[test]
fn a_hook_can_drop_a_contact_or_change_its_surface() {
    let velocity = |trick: fn(&mut HookedContact)| {
        let (scene, body) = tricked(trick);
        scene.velocity(body)
    };
    assert_near!(velocity(|_| {}), Vec2::ZERO, 0.01);
    assert_near!(velocity(|contact| contact.friction = 0.0), Vec2::X * 4.0, 0.01);
    assert_near!(velocity(|contact| contact.surface_speed = -1.0), Vec2::NEG_X, 0.01);
    assert_near!(velocity(|contact| (contact.restitution, contact.friction) = (1.0, 0.0)).y.abs(), 5.0, 0.01);
    let (mut scene, body) = tricked(|contact| contact.enabled = contact.distance > 5.0);
    assert_near!(scene.velocity(body).y, -15.0, 0.01);
    assert_eq!(scene.touching().len(), 1);
}

#[test]
fn a_bad_value_from_a_hook_gets_one_message_and_is_not_used() {
    let (scene, body) = tricked(|contact| contact.friction = f32::NAN);
    assert_near!(scene.velocity(body), Vec2::ZERO, 0.01);
    assert_eq!(scene.warnings().len(), 1);
}
