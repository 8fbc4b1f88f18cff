//! Drag joints and ground friction.

use crate::{
    mechanisms::{alone_and_in_a_crowd, floating},
    scenes,
    support::*,
};

#[test]
fn a_drag_brings_a_point_straight_to_its_target_with_no_more_than_its_force() {
    alone_and_in_a_crowd(|mut scene| {
        let body = floating(&mut scene, Vec2::ZERO, Vec2::ONE);
        let meter = scene.units;
        let target = Vec2::new(4.0, 3.0);
        let drag: Entity = scene.link(DragJoint::new(body, target * meter, 20.0 * meter));
        for _ in 0..180 {
            scene.run(1);
            assert!(scene.state_of(drag).force.length() <= 20.01 * meter);
            assert_near!(target.normalize().perp_dot(scene.position(body)), 0.0, 0.02);
            assert!(scene.position(body).length() < 5.005);
        }
        assert_near!(scene.position(body), target, 0.001);
        assert_eq!(scene.state_of(drag).ends, [drag, body]);
    });
}

#[test]
fn a_drag_lifts_only_what_it_is_strong_enough_for_and_lets_it_hang_from_its_anchor() {
    for (force, lifts) in [(15.0, true), (f32::INFINITY, true), (9.0, false)] {
        alone_and_in_a_crowd(|mut scene| {
            let body = scene.block(0.0, 0.0, 0.8, 0.6);
            let meter = scene.units;
            scene.entity(body).insert((Mass(1.0), AngularDrag(8.0)));
            scene.link(DragJoint::new(body, Vec2::Y * meter, force * meter).with_anchor(Vec2::new(0.4, 0.3) * meter));
            scene.run(600);
            assert_eq!(scene.position(body).distance(Vec2::Y * 0.5) < 0.005, lifts, "{}", scene.position(body));
        });
    }
}

/// With no bound on its force it whips the load of 1 t at 70 m/s, and a joint may open for a moment as the chain snaps taut.
#[test]
fn a_drag_of_any_strength_does_not_pull_a_mechanism_apart() {
    for (force, widest_gap) in [(1e4, 0.05), (f32::INFINITY, 0.2)] {
        let mut scene = TestScene::new();
        let parts: Vec<Entity> = scene.load(&scenes::named("crane").expect("the scene exists"));
        let drag: Entity = scene.link(DragJoint::new(parts[10], Vec2::ZERO, force));
        let mut steps_open: u32 = 0;
        for step in 0..300 {
            scene.get_mut::<DragJoint>(drag).target = Vec2::from_angle((step / 30) as f32 * 2.0) * 12.0;
            scene.run(1);
            let widest = |links: LinkQuery| {
                links.iter().filter(|it| it.ends[0] != it.link).map(|it| it.stretch).fold(0.0, f32::max)
            };
            let gap: f32 = scene.world().run_system_cached(widest).expect("the plugin is added");
            steps_open = if gap < 0.05 { 0 } else { steps_open + 1 };
            assert!(gap < widest_gap && steps_open <= 3, "{gap} m in step {step}, at {force} N");
        }
    }
}

#[test]
fn ground_friction_stops_a_slide_and_a_spin_where_theory_says_and_the_body_sleeps() {
    alone_and_in_a_crowd(|mut scene| {
        scene.settings().sleeping = true;
        let body = floating(&mut scene, Vec2::ZERO, Vec2::ONE);
        let meter = scene.units;
        let friction: Entity = scene.link(FrictionJoint::new(body, 5.0 * meter, 0.5 * meter * meter));
        scene.set_velocity(body, 3.0, 4.0);
        scene.get_mut::<PriorRotation>(body).set_spin(3.0);
        scene.run(30);
        assert_near!(scene.state_of(friction).force / meter, Vec2::new(-3.0, -4.0), 0.05);
        scene.run(32);
        assert_near!(scene.velocity(body), Vec2::ZERO, 1e-3);
        assert_near!(scene.position(body), Vec2::new(1.5, 2.0), 0.02);
        assert_near!(scene.angle(body), 1.5, 0.01);
        scene.run(60);
        assert!(scene.is_asleep(body));
    });
}

#[test]
fn ground_friction_holds_against_a_weak_push_from_any_side() {
    for (push, degrees) in [(4.8, 0.0), (4.8, 50.0), (6.0, 50.0), (6.0, 90.0f32)] {
        alone_and_in_a_crowd(|mut scene| {
            let body = floating(&mut scene, Vec2::ZERO, Vec2::ONE);
            let meter = scene.units;
            let way = Vec2::from_angle(degrees.to_radians());
            scene.entity(body).insert(Acceleration(way * push * meter));
            scene.link(FrictionJoint::new(body, 5.0 * meter, 0.0));
            scene.run(120);
            assert_near!(scene.position(body), way * 2.0 * f32::max(push - 5.0, 0.0), 0.01);
        });
    }
}

#[test]
fn a_car_on_two_tyres_turns_on_the_circle_that_its_steering_gives() {
    alone_and_in_a_crowd(|mut scene| {
        let car = floating(&mut scene, Vec2::ZERO, Vec2::new(4.0, 2.0));
        let meter = scene.units;
        let tyre = FrictionJoint::new(car, 0.01 * meter, 0.0).with_sideways_force(5.0 * meter);
        scene.link(tyre.with_anchor(Vec2::X * -1.25 * meter));
        scene.link(tyre.with_anchor(Vec2::X * 1.25 * meter).along(Vec2::new(10.0, 2.5)));
        scene.set_velocity(car, 5.0, 0.0);
        scene.run(300);
        // The rear axle is 2.5 m / tan(steering) from the centre of the turn.
        assert_near!(scene.velocity(car).length() / scene.spin(car), 10f32.hypot(1.25), 0.1);
        assert!(scene.velocity(car).length() > 4.5);
    });
}

#[test]
fn a_joint_with_one_body_breaks_goes_with_its_body_and_needs_one() {
    let mut scene = TestScene::new();
    let body = floating(&mut scene, Vec2::ZERO, Vec2::ONE);
    let wall = scene.wall(5.0, 0.0, 1.0, 1.0);
    let friction: Entity = scene.link(FrictionJoint::new(body, 1.0, 1.0));
    let drag: Entity = scene.link((DragJoint::new(body, Vec2::X, 10.0), Breakable::at_force(9.0)));
    scene.link(DragJoint::new(wall, Vec2::X, 10.0));
    scene.run(5);
    assert!(matches!(&scene.warnings()[..], [only] if only.contains("bodies that it holds is 0")));
    assert_eq!((scene.exists(friction), scene.exists(drag)), (true, false));
    scene.entity(body).despawn();
    scene.run(2);
    assert_eq!((scene.exists(friction), scene.stats().links), (false, 0));
}
