//! Steps that the caller takes, and previews.

use std::time::Duration;

use crate::{support::*, trace::assert_same};

fn seconds(seconds: f32) -> Duration {
    Duration::from_secs_f32(seconds)
}

#[test]
fn advancing_by_any_duration_follows_the_parabola() {
    for duration in [0.0, 0.004, 0.5, 1.2345] {
        let mut scene = TestScene::new();
        let body = scene.point(0.0, 0.0, 1.0);
        scene.set_velocity(body, 2.0, 0.0);
        scene.settings().paused = true;
        let clock = scene.world().resource::<Time>().elapsed();
        assert_eq!(scene.world().advance_physics(seconds(duration)), Ok(()));
        assert_near!(scene.position(body), Vec2::new(2.0 * duration, -0.5 * GRAVITY * duration * duration), 1e-3);
        assert_eq!(scene.world().resource::<Time>().elapsed(), clock);
    }
}

#[test]
fn steps_by_hand_give_the_bits_of_steps_by_the_clock() {
    let mut scenes = [VerletPlugin::default(), VerletPlugin::default().in_schedule(VerletStep)].map(|plugin| {
        let mut scene = TestScene::with_plugin(1.0, plugin);
        scene.floor();
        for index in 0..10 {
            scene.block(0.2 * index as f32, 1.0 + 1.2 * index as f32, 1.0, 1.0);
        }
        scene.run(120);
        scene
    });
    assert_eq!(scenes[1].stats().steps, 0);
    assert_eq!(scenes[1].world().advance_physics(seconds(2.0)), Ok(()));
    assert_eq!(scenes[1].stats().steps, 120);
    assert_eq!(scenes[0].capture().checksum(), scenes[1].capture().checksum());
}

#[test]
fn systems_in_verlet_step_see_the_steps_time_and_cannot_step() {
    let mut scene = TestScene::new();
    let body = scene.spawn(0.0, 0.0, (PriorPosition::default(), Driven));
    let walk = |time: Res<Time>, mut walker: Single<&mut Transform, With<Driven>>| {
        walker.translation.x += 3.0 * time.delta_secs();
    };
    let recurse = |world: &mut World| assert_eq!(world.step_physics(seconds(0.1)), Err(VerletError::WithinVerletStep));
    scene.app.add_systems(VerletStep, (walk, recurse).before(VerletSystems::Prepare));
    assert_eq!(scene.world().advance_physics(seconds(0.51)), Ok(()));
    assert_near!(scene.position(body).x, 1.53, 1e-4);
}

#[test]
fn a_duration_that_would_hang_is_refused() {
    assert_eq!(TestScene::new().world().advance_physics(Duration::MAX), Err(VerletError::TooLong(Duration::MAX)));
    let mut bare = World::new();
    assert!(bare.run_system_cached(|_: Pairs<With<Mass>, With<Mass>>| {}).is_ok());
    assert_eq!([bare.step_physics(seconds(0.1)), bare.sync_physics()], [Err(VerletError::NoPlugin); 2]);
}

#[test]
fn a_preview_foretells_what_comes_and_leaves_no_trace() {
    let [mut scene, mut untouched] = [0; 2].map(|_| {
        let mut scene = TestScene::traced();
        let all = [scene.floor(), scene.ball(0.0, 2.0, 0.5), scene.ball(0.1, 4.0, 0.5), scene.point(5.0, 5.0, 1.0)];
        scene.entity(all[1]).insert((CollisionEvents, Restitution(0.5)));
        scene.entity(all[3]).insert(Lifetime::seconds(0.7));
        let rope = scene.link((Link::rope(all[2], all[3], 5.2), Breakable::at_force(1.0)));
        scene.tag(all.into_iter().chain([rope]), 0);
        scene
    });
    let all = scene.tagged();
    let mut foretold = Vec::new();
    for step in 0..120 {
        let before = scene.tagged();
        let look =
            |world: &mut World| world.advance_physics(seconds(1.0)).map(|()| world.get::<Transform>(all[1]).copied());
        foretold.push(scene.world().preview_physics(look));
        assert_eq!(scene.tagged(), before);
        assert_same(&scene.trace(1), &untouched.trace(1), &format!("in step {step}"));
        if step >= 59 {
            assert_eq!(foretold[step - 59], Ok(Ok(Some(scene.get::<Transform>(all[1])))));
        }
    }
    assert!(!scene.exists(all[3]));
}

#[test]
fn a_teleport_that_is_still_queued_leaves_no_velocity() -> Result {
    type Call = fn(&mut World) -> Result<(), VerletError>;
    let calls: [Call; 3] =
        [World::sync_physics, |world| world.step_physics(seconds(STEP)), |world| world.preview_physics(|_| ())];
    for call in calls {
        let mut scene = TestScene::new();
        let ball: Entity = scene.spawn(0.0, 0.0, (RigidBody, CircleCollider::new(0.1)));
        scene.run(1);
        scene.spawn(9.0, 0.0, (RigidBody, CircleCollider::new(0.1)));
        scene.world().commands().entity(ball).teleport(Vec2::X * 0.5);
        call(scene.world())?;
        scene.run(2);
        assert_eq!((scene.position(ball), scene.velocity(ball)), (Vec2::X * 0.5, Vec2::ZERO));
    }
    Ok(())
}
