//! What is drawn between steps.

use crate::support::*;

/// Four frames to a step, and a body that covers 0.1 in each frame.
fn glider() -> (TestScene, Entity) {
    let mut scene = TestScene::new();
    scene.set_frame_rate(240.0);
    let body = scene.spawn(0.0, 0.0, (PriorPosition::moving(Vec2::X * 24.0), PriorRotation::spinning(2.4)));
    scene.run(9);
    (scene, body)
}

#[test]
fn a_body_and_its_children_are_drawn_moving_evenly_while_its_transform_stays_true() {
    let (mut scene, body) = glider();
    let child = scene.spawn(0.0, 0.0, ChildOf(body));
    for frame in 10..30 {
        scene.run(1);
        let frames_drawn = (frame - 4) as f32;
        assert_near!(scene.drawn_position(child).x, 0.1 * frames_drawn, 1e-4);
        assert_near!(scene.get::<GlobalTransform>(child).right().xy().to_angle(), 0.01 * frames_drawn, 1e-4);
        assert_near!(scene.position(body).x, 0.4 * (frame / 4) as f32, 1e-4);
    }
}

#[test]
fn a_body_is_drawn_where_it_is_as_soon_as_smoothing_stops() {
    let stops: [fn(&mut TestScene, Entity); 6] = [
        |scene, body| _ = scene.entity(body).insert(NoSmoothing),
        |scene, body| _ = scene.entity(body).remove_physics(),
        |scene, body| _ = scene.entity(body).teleport(Vec2::splat(0.9)),
        |scene, body| scene.nudge(body, 0.0, 50.0),
        |scene, _| scene.settings().smoothing = false,
        |scene, _| scene.settings().paused = true,
    ];
    for stop in stops {
        let (mut scene, body) = glider();
        assert_ne!(scene.drawn_position(body), scene.position(body));
        stop(&mut scene, body);
        scene.run(1);
        assert_eq!(scene.drawn_position(body), scene.position(body));
    }
}

#[test]
fn a_shift_on_a_collision_is_drawn_as_a_part_of_that_step() {
    let (mut scene, body) = glider();
    scene.spawn(3.0, 0.0, (BoxCollider::new(1.0, 10.0), Sensor));
    let hop = move |_: On<CollisionStarted>, mut commands: Commands| _ = commands.entity(body).shift(Vec2::Y * 0.4);
    scene.entity(body).insert((CircleCollider::new(0.25), CollisionEvents)).observe(hop);
    let mut heights: Vec<f32> = Vec::new();
    for _ in 0..30 {
        scene.run(1);
        heights.push(scene.drawn_position(body).y);
    }
    heights.dedup_by(|next, last| (*next - *last).abs() < 1e-4);
    assert_eq!(heights.len(), 5, "{heights:?}");
    for (drawn, even) in heights.into_iter().zip([0.0, 0.1, 0.2, 0.3, 0.4]) {
        assert_near!(drawn, even, 1e-4);
    }
}

#[test]
fn a_camera_that_follows_after_smooth_sees_the_drawn_pose() {
    let (mut scene, body) = glider();
    let camera = scene.spawn(0.0, 0.0, ());
    let follow = move |mut transforms: Query<&mut Transform>| -> Result {
        *transforms.get_mut(camera)? = *transforms.get(body)?;
        Ok(())
    };
    scene.app.add_systems(PostUpdate, follow.after(VerletSystems::Smooth).before(TransformSystems::Propagate));
    scene.run(1);
    assert_eq!(scene.drawn_position(camera), scene.drawn_position(body));
}

#[test]
fn an_edit_or_a_teleport_made_while_the_drawn_pose_is_in_place_is_kept() {
    let (mut scene, body) = glider();
    let other = scene.spawn(0.0, 0.0, PriorPosition::moving(Vec2::X * 24.0));
    scene.run(4);
    let meddle = move |world: &mut World| {
        world.entity_mut(body).get_mut::<Transform>().expect("it is a body").translation.y += 0.05;
        world.entity_mut(other).teleport(Vec2::ONE);
    };
    scene.app.add_systems(
        PostUpdate,
        meddle.run_if(run_once).after(VerletSystems::Smooth).before(TransformSystems::Propagate),
    );
    scene.run(1);
    assert_eq!(scene.position(other), Vec2::ONE);
    scene.run(4);
    assert_near!(scene.velocity(body), Vec2::new(24.0, 3.0), 1e-3);
    assert_eq!(scene.velocity(other), Vec2::X * 24.0);
}

#[test]
fn a_variable_schedule_is_not_smoothed() {
    let mut scene = TestScene::with_plugin(1.0, VerletPlugin::default().in_schedule(PostUpdate));
    scene.set_frame_rate(100.0);
    let body = scene.ball(0.0, 0.0, 0.5);
    scene.run(7);
    assert!(scene.position(body).y < 0.0);
    assert_eq!(scene.drawn_position(body), scene.position(body));
}

#[test]
fn a_body_that_does_not_move_is_not_marked_changed() {
    let mut scene = TestScene::new();
    let body = scene.spawn(1.0, 2.0, RigidBody);
    scene.run(2);
    let last_change = |scene: &mut TestScene| scene.entity(body).get_ref::<Transform>().map(|it| it.last_changed());
    let before = last_change(&mut scene);
    scene.run(5);
    assert_eq!(last_change(&mut scene), before);
}

#[test]
fn a_body_stands_still_while_a_run_condition_holds_the_step_back() {
    use VerletSystems::*;
    let (mut scene, body) = glider();
    scene
        .app
        .configure_sets(FixedPostUpdate, (Prepare, Integrate, Collide, Solve, Writeback, Despawn).run_if(|| false));
    scene.run(4);
    for _ in 0..8 {
        scene.run(1);
        assert_eq!(scene.drawn_position(body), scene.position(body));
    }
}
