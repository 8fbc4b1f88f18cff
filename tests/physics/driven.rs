//! `Driven` and `Kinematic` bodies.

use crate::support::*;

/// Metres a second.
#[derive(Resource, Default)]
struct Pace(Vec2);

/// A driven unit box that a system in `Update` walks at the `Pace`.
fn walker(scene: &mut TestScene, y: f32) -> Entity {
    let units = scene.units;
    let walk = move |time: Res<Time>, pace: Res<Pace>, mut body: Single<&mut Transform, With<Driven>>| {
        body.translation += (pace.0 * units * time.delta_secs()).extend(0.0);
    };
    scene.app.init_resource::<Pace>().add_systems(Update, walk);
    scene.spawn(0.0, y, (Driven, BoxCollider::new(units, units)))
}

fn walk(scene: &mut TestScene, x: f32, y: f32, frames: u32) {
    scene.app.insert_resource(Pace(Vec2::new(x, y)));
    scene.run(frames);
}

#[test]
fn a_driven_body_covers_its_distance_at_any_frame_rate_and_stops_dead() {
    for (frame_rate, on_floor) in [(30, false), (60, false), (144, false), (30, true), (60, true), (240, true)] {
        let mut scene = TestScene::at_scale(100.0);
        scene.set_frame_rate(frame_rate.into());
        let body = walker(&mut scene, 0.5);
        if on_floor {
            scene.floor();
            scene.entity(body).insert(Gravity::default());
        }
        scene.run(frame_rate / 2);
        walk(&mut scene, 2.0, 0.0, frame_rate);
        assert_near!(scene.position(body).x, 2.0, 0.002);
        walk(&mut scene, 0.0, 0.0, frame_rate);
        assert_near!(scene.position(body), Vec2::new(2.0, 0.5), 0.002);
        assert_near!(scene.velocity(body), Vec2::ZERO, 1e-3);
    }
}

#[test]
fn a_driven_body_stops_at_a_wall_and_slides_along_it_with_no_recoil() {
    for (speed, restitution) in [(2.0, 0.0), (2.0, 1.0), (150.0, 0.0)] {
        let mut scene = TestScene::new();
        let wall = scene.wall(1.55, 0.0, 0.1, 400.0);
        scene.entity(wall).insert(Restitution(restitution));
        let body = walker(&mut scene, 0.0);
        scene.run(1);
        walk(&mut scene, speed, 2.0, 120);
        walk(&mut scene, 0.0, 0.0, 60);
        assert_near!(scene.position(body), Vec2::new(1.0, 4.0), 0.02);
        assert_near!(scene.velocity(body), Vec2::ZERO, 0.01);
    }
}

#[test]
fn a_driven_body_walked_into_a_wedge_stays_there() {
    let mut scene = TestScene::new();
    for side in [-1.0, 1.0] {
        let wall = scene.wall(4.0, side * 1.2, 10.0, 1.0);
        scene.get_mut::<Transform>(wall).rotate_z(-0.4 * side);
    }
    let body = walker(&mut scene, 0.0);
    scene.entity(body).remove::<BoxCollider>().insert(CircleCollider::new(0.5));
    walk(&mut scene, 4.0, 0.3, 120);
    walk(&mut scene, 0.0, 0.0, 2);
    let wedged = scene.position(body);
    scene.run(60);
    assert_near!(scene.position(body), wedged, 0.02);
}

#[test]
fn a_driven_body_on_a_floor_stays_put_against_a_wall() {
    let mut scene = TestScene::with_floor();
    scene.wall(2.0, 2.0, 1.0, 4.0);
    let body = walker(&mut scene, 0.5);
    scene.entity(body).insert(Gravity::default());
    scene
        .app
        .add_systems(FixedUpdate, |mut body: Single<&mut Transform, With<Driven>>| body.translation.x += 4.0 * STEP);
    scene.run(60);
    let blocked = scene.position(body);
    assert_near!(blocked, Vec2::new(1.0, 0.5), 0.005);
    for _ in 0..240 {
        scene.run(1);
        assert_near!(scene.position(body), blocked, 0.002);
    }
}

#[test]
fn a_driven_body_pushes_a_crate_and_is_left_with_no_inertia() {
    let mut scene = TestScene::with_floor();
    let body = walker(&mut scene, 0.5);
    let cargo = scene.block(1.5, 0.5, 1.0, 1.0);
    scene.entity(body).insert((Gravity::default(), Friction(0.01)));
    walk(&mut scene, 2.0, 0.0, 120);
    walk(&mut scene, 0.0, 0.0, 1);
    let stop = scene.position(body);
    assert!(stop.x > 3.7 && scene.position(cargo).x > stop.x + 0.99, "{stop}");
    scene.run(60);
    assert_near!(scene.position(body), stop, 0.02);
}

#[test]
fn knock_back_and_jumps_act_on_a_body_while_it_walks() {
    let mut scene = TestScene::new();
    let body = walker(&mut scene, 0.0);
    scene.entity(body).insert(LinearDrag(5.0));
    scene.run(1);
    scene.get_mut::<Forces>(body).apply_impulse(Vec2::NEG_X * 10.0);
    walk(&mut scene, 1.0, 0.0, 180);
    assert_near!(scene.position(body).x, 3.0 - 10.0 / 5.0, 0.005);

    scene.entity(body).remove::<LinearDrag>().insert(Gravity::default());
    scene.set_velocity(body, 0.0, 5.0);
    scene.run(30);
    assert_near!(scene.position(body), Vec2::new(1.5, 1.25), 0.005);
}

#[test]
fn a_driven_body_is_drawn_moving_evenly_from_either_schedule() {
    for from_update in [true, false] {
        let mut scene = TestScene::new();
        scene.set_frame_rate(240.0);
        let body = walker(&mut scene, 0.0);
        if !from_update {
            scene
                .app
                .add_systems(FixedUpdate, |mut body: Single<&mut Transform, With<Driven>>| body.translation.x += 0.04);
        }
        walk(&mut scene, if from_update { 2.4 } else { 0.0 }, 0.0, 20);
        for _ in 0..20 {
            let before = scene.drawn_position(body).x;
            scene.run(1);
            assert_near!(scene.drawn_position(body).x - before, 0.01, 1e-4);
        }
    }
}

#[test]
fn a_kinematic_lift_carries_a_stack() {
    let mut scene = TestScene::new();
    scene.settings().sleeping = true;
    let lift = scene.spawn(0.0, 0.0, (Kinematic, Gravity::default(), BoxCollider::new(4.0, 1.0)));
    let stack: Vec<Entity> = (1..=4).map(|row| scene.block(0.0, row as f32, 1.0, 1.0)).collect();
    scene.run(120);
    assert_eq!(scene.stats().sleeping, 5);
    for step in 1..=600 {
        let target = Vec2::new(0.5, 2.0) * (1.0 - (step as f32 * STEP).cos());
        scene.get_mut::<Transform>(lift).translation = target.extend(0.0);
        scene.run(1);
        assert_near!(scene.position(lift), target, 1e-5);
        assert_near!(scene.position(stack[3]) - target, Vec2::Y * 4.0, 0.02);
    }
    assert_eq!(scene.velocity(lift), Vec2::ZERO);
}

#[test]
fn a_kinematic_body_coasts_through_walls_and_shoves_bodies_aside() {
    let mut scene = TestScene::new();
    scene.settings().sleeping = true;
    scene.wall(2.0, 0.0, 1.0, 5.0);
    let ram = scene.spawn(0.0, 0.0, (Kinematic, PriorPosition::moving(Vec2::X * 2.0), BoxCollider::new(1.0, 1.0)));
    let slow = scene.spawn(0.0, 9.0, (Kinematic, PriorPosition::moving(Vec2::X * 0.0005)));
    let boulder = scene.spawn(5.0, 0.0, (RigidBody, CircleCollider::new(0.5), Mass(1e4)));
    scene.get_mut::<Forces>(ram).apply_impulse(Vec2::Y);
    scene.run(240);
    assert_near!(scene.position(ram), Vec2::X * 8.0, 1e-4);
    assert_near!(scene.position(slow).x, 0.002, 1e-6);
    assert_near!(scene.velocity(boulder).x, 2.0, 0.05);
}

#[test]
fn a_kinematic_body_turned_by_edits_strikes_what_it_sweeps() {
    let mut scene = TestScene::new();
    let paddle = scene.spawn(0.0, 0.0, (Kinematic, BoxCollider::new(6.0, 0.2)));
    let ball = scene.spawn(2.0, 0.4, (PriorPosition::default(), CircleCollider::new(0.2), Friction(0.0)));
    scene.run(1);
    for _ in 0..6 {
        scene.get_mut::<Transform>(paddle).rotate_z(STEP);
        scene.run(1);
    }
    scene.run(10);
    assert_near!(scene.angle(paddle), 0.1, 1e-5);
    assert_near!(scene.velocity(ball).length(), 2.0, 0.1);
}

#[test]
fn a_child_sensor_keeps_up_with_its_kinematic_parent() {
    let mut scene = TestScene::new();
    scene.settings().smoothing = false;
    let parent = scene.spawn(0.0, 0.0, Kinematic);
    let sensor = scene.spawn(2.0, 0.0, (Sensor, CircleCollider::new(1.0), ChildOf(parent)));
    scene.wall(9.55, 0.0, 1.0, 1.0);
    scene.run(1);
    for step in 1..=120 {
        scene.nudge(parent, 0.1, 0.0);
        scene.run(1);
        assert_near!(scene.drawn_position(sensor) - scene.drawn_position(parent), Vec2::X * 2.0, 1e-4);
        assert_eq!(scene.touching().len(), usize::from((61..=90).contains(&step)), "step {step}");
    }
}
