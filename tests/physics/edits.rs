//! Moving a body by hand.

use std::f32::consts::PI;

use bevy::ecs::entity_disabling::Disabled;

use crate::support::*;

/// A body at rest that has taken its first step.
fn idle_body(scene: &mut TestScene) -> Entity {
    let body = scene.spawn(0.0, 0.0, RigidBody);
    scene.run(1);
    body
}

#[test]
fn a_nudge_moves_a_body_and_leaves_velocity() {
    at_both_scales(|mut scene| {
        let body = idle_body(&mut scene);
        scene.nudge(body, 0.05, 0.0);
        scene.run(1);
        assert_near!(scene.velocity(body), Vec2::X * 3.0, 1e-4);
        assert_near!(scene.position(body).x, 0.1, 1e-5);
    });
}

#[test]
fn edits_between_steps_add_up() {
    let mut scene = TestScene::new();
    let body = idle_body(&mut scene);
    scene.set_frame_rate(240.0);
    for _ in 0..4 {
        scene.nudge(body, 0.0125, 0.0);
        scene.run(1);
    }
    assert_near!(scene.velocity(body).x, 3.0, 1e-3);
}

#[test]
fn a_small_turn_leaves_spin_and_a_large_one_does_not() {
    for (turn, spin) in [(0.1, 6.0), (-0.7, -42.0), (0.8, 0.0), (3.0, 0.0)] {
        let mut scene = TestScene::new();
        let body = idle_body(&mut scene);
        scene.get_mut::<Transform>(body).rotate_z(turn);
        scene.nudge(body, 0.05, 0.0);
        scene.run(1);
        assert_near!(scene.spin(body), spin, 1e-3);
        assert_near!(scene.angle(body), turn + spin * STEP, 1e-4);
        assert_near!(scene.velocity(body).x, 3.0, 1e-3);
    }
}

#[test]
fn a_set_velocity_overrides_what_an_edit_adds() {
    let mut scene = TestScene::new();
    let body = idle_body(&mut scene);
    scene.set_velocity(body, 0.0, 1.0);
    scene.get_mut::<PriorRotation>(body).set_spin(2.0);
    scene.nudge(body, 0.5, 0.0);
    scene.get_mut::<Transform>(body).rotate_z(0.3);
    scene.run(1);
    assert_eq!((scene.velocity(body), scene.spin(body)), (Vec2::Y, 2.0));
    assert_near!(scene.position(body), Vec2::new(0.5, STEP), 1e-6);
}

#[test]
fn writing_back_what_was_read_changes_nothing() {
    let run = |rewrite: fn(&mut PriorPosition)| {
        let mut scene = TestScene::with_floor();
        let body = scene.block(0.0, 2.0, 1.0, 1.0);
        scene.entity(body).insert((Acceleration::default(), LinearDrag(0.3), Restitution(0.5)));
        for step in 0..120 {
            scene.get_mut::<Acceleration>(body).0.x = (step % 7) as f32;
            rewrite(&mut scene.get_mut(body));
            scene.run(1);
        }
        scene.bits(&[body])
    };
    let untouched = run(|_| {});
    assert_eq!(run(|prior| prior.set_velocity(prior.velocity())), untouched);
    assert_eq!(run(|prior| prior.set(prior.get())), untouched);
}

#[test]
fn the_prior_point_sets_the_velocity() {
    let mut scene = TestScene::new();
    let body = scene.spawn(1.0, 0.0, PriorPosition::at(Vec2::X * 0.9));
    let resting = scene.spawn(3.0, 4.0, PriorPosition::default());
    assert_eq!(scene.get::<PriorPosition>(resting).get(), Vec2::new(3.0, 4.0));
    scene.run(1);
    assert_near!(scene.velocity(body), Vec2::X * 6.0, 1e-4);

    let position = scene.position(body);
    scene.get_mut::<PriorPosition>(body).set(position + Vec2::Y * 0.1);
    assert_near!(scene.velocity(body), Vec2::NEG_Y * 6.0, 1e-4);
    scene.run(1);
    assert_near!(scene.position(body), position - Vec2::Y * 0.1, 1e-6);

    // Verlet's classic way to put a body somewhere at rest.
    scene.get_mut::<Transform>(body).translation = Vec3::new(50.0, 0.0, 0.0);
    scene.get_mut::<PriorPosition>(body).set(Vec2::X * 50.0);
    scene.run(5);
    assert_eq!(scene.position(body), Vec2::X * 50.0);
}

#[test]
fn a_teleport_or_a_long_edit_does_not_launch_a_resting_box() {
    for by_command in [true, false] {
        at_both_scales(|mut scene| {
            scene.floor();
            let body = scene.block(0.0, 0.5, 1.0, 1.0);
            scene.run(60);
            let target = (scene.position(body) + Vec2::Y * 5.0) * scene.units;
            if by_command {
                scene.world().commands().entity(body).teleport(target);
                scene.world().flush();
            } else {
                scene.get_mut::<Transform>(body).translation = target.extend(0.0);
            }
            scene.run(1);
            assert!(scene.velocity(body).length() <= 0.17);
            assert_near!(scene.position(body).y, 5.5, 0.01);
            for _ in 0..30 {
                assert!(scene.position(body).y * scene.units <= target.y);
                scene.run(1);
            }
        });
    }
}

#[test]
fn a_teleport_keeps_velocity_however_short_and_a_later_edit_is_motion() {
    let mut scene = TestScene::new();
    let body = scene.spawn(0.0, 0.0, PriorPosition::moving(Vec2::X * 2.0));
    scene.get_mut::<Transform>(body).translation.z = 7.0;
    scene.run(1);
    scene.nudge(body, 0.3, 0.0);
    scene.entity(body).teleport(Vec2::new(0.1, 0.1));
    assert_eq!(scene.get::<Transform>(body).translation, Vec3::new(0.1, 0.1, 7.0));
    assert_near!(scene.get::<PriorPosition>(body).get(), Vec2::new(0.1 - 2.0 * STEP, 0.1), 1e-6);
    scene.nudge(body, 0.0, 0.05);
    scene.run(1);
    assert_near!(scene.velocity(body), Vec2::new(2.0, 3.0), 1e-4);
}

#[test]
fn without_a_teleport_distance_every_edit_is_motion() {
    let mut scene = TestScene::new();
    scene.settings().teleport_distance = None;
    let body = idle_body(&mut scene);
    scene.nudge(body, 5.0, 0.0);
    scene.run(1);
    assert_near!(scene.velocity(body).x, 300.0, 0.01);
}

#[test]
fn an_edit_before_the_first_step_or_while_disabled_is_a_teleport() {
    #[derive(Component)]
    struct Frozen;

    let mut scene = TestScene::new();
    scene.world().register_disabling_component::<Frozen>();
    let body = scene.spawn(0.0, 0.0, PriorPosition::moving(Vec2::Y));
    scene.nudge(body, 0.1, 0.0);
    scene.run(1);
    for (frames, custom) in [(0, false), (5, false), (0, true), (5, true)] {
        let before = scene.position(body);
        if custom {
            scene.entity(body).insert(Frozen);
        } else {
            scene.entity(body).insert(Disabled);
        }
        scene.run(frames);
        scene.nudge(body, 0.1, 0.0);
        scene.entity(body).remove::<(Disabled, Frozen)>();
        scene.run(1);
        assert_eq!(scene.velocity(body), Vec2::Y);
        assert_near!(scene.position(body), before + Vec2::new(0.1, STEP), 1e-6);
    }
}

#[test]
fn edits_and_requests_made_during_a_step_are_not_lost() {
    for set in [VerletSystems::Prepare, VerletSystems::Integrate, VerletSystems::Collide, VerletSystems::Solve] {
        let mut scene = TestScene::new();
        let [nudged, thrown] = [(); 2].map(|()| idle_body(&mut scene));
        let meddle = move |mut bodies: Query<(&mut Transform, &mut PriorPosition)>| -> Result {
            bodies.get_mut(nudged)?.0.translation.x += 0.05;
            bodies.get_mut(thrown)?.1.set_velocity(Vec2::Y);
            Ok(())
        };
        scene.app.add_systems(FixedPostUpdate, meddle.run_if(run_once).after(set).before(VerletSystems::Writeback));
        scene.run(3);
        assert_near!(scene.velocity(nudged), Vec2::X * 3.0, 1e-4);
        assert_eq!(scene.velocity(thrown), Vec2::Y);
    }
}

#[test]
fn depth_scale_and_flips_are_kept_as_a_body_moves_and_turns() {
    for flip in [Quat::IDENTITY, Quat::from_rotation_x(PI), Quat::from_rotation_y(PI), Quat::from_rotation_x(0.4)] {
        let mut scene = TestScene::new();
        let start = Transform::from_xyz(0.0, 0.0, 3.0).with_rotation(flip).with_scale(Vec3::new(2.0, -1.0, 5.0));
        let body = scene.world().spawn((start, PriorPosition::moving(Vec2::X), PriorRotation::spinning(1.0))).id();
        scene.run(60);
        let end = scene.get::<Transform>(body);
        assert_eq!((end.translation.z, end.scale), (3.0, start.scale));
        assert!(end.rotation.abs_diff_eq(Quat::from_rotation_z(1.0) * flip, 1e-4), "{flip} became {}", end.rotation);
    }
}

#[test]
fn flipping_a_body_to_face_the_other_way_adds_no_spin() {
    let mut scene = TestScene::with_floor();
    let body = scene.block(0.0, 0.5, 1.0, 1.0);
    scene.run(30);
    scene.get_mut::<Transform>(body).rotation = Quat::from_rotation_y(PI);
    scene.run(30);
    assert!(scene.get::<Transform>(body).rotation.abs_diff_eq(Quat::from_rotation_y(PI), 1e-3));
    assert_near!(scene.position(body), Vec2::Y * 0.5, 0.005);
}

#[test]
fn walking_a_plain_body_by_edits_gets_one_warning_that_names_driven() {
    let mut scene = TestScene::new();
    let body = scene.spawn(0.0, 0.0, (PriorPosition::default(), Name::new("Hero")));
    for _ in 0..300 {
        scene.nudge(body, 0.1, 0.0);
        scene.run(1);
    }
    let warnings = scene.warnings();
    assert!(matches!(&warnings[..], [only] if only.contains("\"Hero\"") && only.contains("Driven")), "{warnings:?}");
}

#[test]
fn flipping_a_tilted_body_adds_no_spin() {
    let mut scene = TestScene::new();
    let body = scene.world().spawn((RigidBody, Transform::from_rotation(Quat::from_rotation_z(0.17)))).id();
    scene.run(1);
    scene.get_mut::<Transform>(body).rotate_x(PI);
    scene.run(1);
    assert_eq!(scene.spin(body), 0.0);
}
