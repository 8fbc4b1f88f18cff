//! Limits on bodies, and the finer points of materials.

use crate::support::*;

#[test]
fn a_body_keeps_to_its_own_top_speed() {
    let mut scene = TestScene::new();
    let body = scene.spawn(0.0, 0.0, (RigidBody, Gravity::default(), MaxSpeed(2.0)));
    scene.run(60);
    assert_near!(scene.velocity(body), Vec2::NEG_Y * 2.0, 1e-4);
    assert_near!(scene.position(body).y, -1.8, 0.002);
}

#[test]
fn locked_axes_hold_against_gravity_impulses_and_contacts() {
    let mut scene = TestScene::new();
    let bead = scene.ball(0.0, 0.0, 0.5);
    scene.entity(bead).insert((LockedAxes { y: true, rotation: true, x: false }, Mass(1.0)));
    scene.get_mut::<Forces>(bead).apply_impulse_at(Vec2::Y, Vec2::X);
    let striker = scene.spawn(-3.0, 0.6, (PriorPosition::moving(Vec2::X * 4.0), CircleCollider::new(0.5), Mass(1.0)));
    scene.run(60);
    assert_eq!((scene.position(bead).y, scene.angle(bead)), (0.0, 0.0));
    assert!(scene.velocity(bead).x > 1.0);
    assert_near!(scene.velocity(bead).x + scene.velocity(striker).x, 4.0, 1e-3);
}

#[test]
fn a_dominant_body_is_not_pushed_back_but_still_stops_at_walls() {
    let mut scene = TestScene::new();
    scene.wall(6.0, 0.0, 1.0, 0.2);
    let boss = scene.spawn(0.0, 0.0, (PriorPosition::moving(Vec2::X * 2.0), BoxCollider::new(1.0, 4.0), Dominance(1)));
    let heavy = scene.spawn(2.0, 1.5, (PriorPosition::default(), BoxCollider::new(1.0, 1.0), Mass(1000.0)));
    scene.run(90);
    assert_eq!(scene.velocity(boss), Vec2::X * 2.0);
    assert_near!(scene.velocity(heavy).x, 2.0, 0.05);
    scene.run(120);
    assert_near!(scene.position(boss).x, 5.0, 0.05);
}

#[test]
fn rolling_resistance_stops_a_disc_in_the_textbook_distance() {
    let mut scene = TestScene::with_floor();
    let ball = scene.ball(0.0, 0.5, 0.5);
    scene.entity(ball).insert((
        RollingResistance(0.1),
        PriorPosition::moving(Vec2::X * 2.0),
        PriorRotation::spinning(-4.0),
    ));
    scene.run(300);
    // A torque of c·m·g·r against an inertia of 3/2·m·r² about the contact.
    assert_near!(scene.position(ball).x, 2.0 * 2.0 / (2.0 * 0.1 * GRAVITY / 1.5), 0.03);
    assert_near!(scene.spin(ball), 0.0, 1e-3);
}

#[test]
fn a_conveyor_carries_things_clockwise_and_never_lets_them_sleep() {
    for (speed, side) in [(2.0, 1.0), (2.0, -1.0), (0.005, 1.0)] {
        let mut scene = TestScene::new();
        scene.settings().sleeping = true;
        let belt = scene.wall(0.0, 0.0, 100.0, 1.0);
        let body = scene.block(0.0, side, 1.0, 1.0);
        scene.entity(belt).insert(SurfaceSpeed(speed));
        scene.entity(body).insert(Gravity::scaled(side));
        scene.run(180);
        assert_near!(scene.velocity(body), Vec2::X * speed * side, 1e-3);
    }
}

#[test]
fn combine_rules_choose_a_pairs_friction() {
    use CombineRule::*;
    let cases = [
        (Some(Average), None, 0.5),
        (None, Some(Max), 0.8),
        (Some(Multiply), Some(Average), 0.16),
        (Some(Max), Some(Min), 0.2),
        (None, None, 0.4),
    ];
    for (of_floor, of_body, friction) in cases {
        let mut scene = TestScene::new();
        let floor = scene.floor();
        let body = scene.block(0.0, 0.1, 1.0, 0.2);
        scene.entity(floor).insert((Friction(0.2), Combine { friction: of_floor, restitution: None }));
        scene.entity(body).insert((Friction(0.8), Combine { friction: of_body, restitution: None }));
        scene.set_velocity(body, 10.0, 0.0);
        scene.run(60);
        assert_near!(scene.velocity(body).x, 10.0 - friction * GRAVITY, 0.05);
    }
}

#[test]
fn a_combine_rule_can_deaden_a_bouncy_ball() {
    let mut scene = TestScene::new();
    let floor = scene.floor();
    let ball = scene.ball(0.0, 2.0, 0.5);
    scene.entity(floor).insert(Combine::restitution(CombineRule::Min));
    scene.entity(ball).insert(Restitution(1.0));
    scene.run(45);
    assert_near!(scene.position(ball).y, 0.5, 0.005);
}
