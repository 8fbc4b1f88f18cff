//! Frame rates, pauses and schedules.

use std::time::Duration;

use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    time::TimeUpdateStrategy,
};

use crate::support::*;

#[test]
fn the_frame_rate_changes_neither_the_steps_nor_the_distance() {
    for frame_rate in [30, 60, 144, 240] {
        at_both_scales(|mut scene| {
            scene.set_frame_rate(frame_rate.into());
            let body = scene.spawn(0.0, 0.0, PriorPosition::default());
            scene.set_velocity(body, 5.0, 0.0);
            scene.run(10 * frame_rate);
            assert!(scene.stats().steps.abs_diff(600) <= 1);
            assert_near!(scene.position(body).x, 50.0, 0.09);
        });
    }
}

type Switch = fn(&mut TestScene, bool);

const PAUSES: [Switch; 2] = [
    |scene, paused| scene.settings().paused = paused,
    |scene, paused| {
        let mut time = scene.world().resource_mut::<Time<Virtual>>();
        if paused { time.pause() } else { time.unpause() }
    },
];

fn stack_and_spinner(scene: &mut TestScene) -> Vec<Entity> {
    scene.floor();
    let mut bodies: Vec<Entity> = (0..3).map(|row| scene.block(0.0, 0.5 + row as f32, 1.0, 1.0)).collect();
    bodies.push(scene.block(4.0, 8.0, 1.0, 1.0));
    scene.get_mut::<PriorRotation>(bodies[3]).set_spin(3.0);
    bodies
}

#[test]
fn a_pause_moves_nothing_and_changes_no_bit_of_what_follows() {
    for pause in PAUSES {
        at_both_scales(|mut scene| {
            let mut unpaused = TestScene::at_scale(scene.units);
            let bodies = stack_and_spinner(&mut scene);
            let twins = stack_and_spinner(&mut unpaused);
            scene.run(30);
            let before = scene.bits(&bodies);
            pause(&mut scene, true);
            scene.run(120);
            assert_eq!(scene.bits(&bodies), before);
            pause(&mut scene, false);
            scene.run(90);
            unpaused.run(120);
            assert_eq!(scene.bits(&bodies), unpaused.bits(&twins));
        });
    }
}

#[test]
fn an_edit_while_paused_is_a_teleport_and_one_just_after_is_motion() {
    for pause in PAUSES {
        let mut scene = TestScene::new();
        let body = scene.spawn(0.0, 0.0, RigidBody);
        scene.run(1);
        pause(&mut scene, true);
        for _ in 0..2 {
            scene.run(1);
            scene.nudge(body, 0.1, 0.0);
            scene.get_mut::<Transform>(body).rotate_z(0.1);
        }
        pause(&mut scene, false);
        let nudge = |mut transform: Single<&mut Transform>| transform.translation.y += 0.05;
        scene.app.add_systems(FixedUpdate, nudge.run_if(run_once));
        scene.run(1);
        assert_near!(scene.velocity(body), Vec2::Y * 3.0, 1e-4);
        assert_near!(scene.position(body).x, 0.2, 1e-6);
        assert_eq!(scene.spin(body), 0.0);
    }
}

#[test]
fn a_single_step_advances_a_paused_world_once() {
    let mut scene = TestScene::new();
    scene.settings().paused = true;
    let body = scene.spawn(0.0, 0.0, PriorPosition::moving(Vec2::X * 60.0));
    scene.settings().single_step = true;
    scene.run(10);
    assert_near!(scene.position(body).x, 1.0, 1e-5);
    assert!(!scene.settings().single_step);
}

#[test]
fn a_step_of_no_length_changes_nothing() {
    let run = |with_empty_steps: bool| {
        let mut scene = TestScene::with_plugin(1.0, VerletPlugin::default().in_schedule(Update));
        let bodies = stack_and_spinner(&mut scene);
        for step in 0..90 {
            if step == 20 {
                scene.nudge(bodies[2], 0.02, 0.0);
            }
            if with_empty_steps && step % 10 == 0 {
                scene.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
                scene.run(1);
                scene.set_frame_rate(60.0);
            }
            scene.run(1);
        }
        scene.bits(&bodies)
    };
    assert_eq!(run(true), run(false));
}

#[test]
fn a_stack_survives_very_short_and_very_long_steps() {
    let mut scene = TestScene::with_plugin(1.0, VerletPlugin::default().in_schedule(Update));
    let bodies = stack_and_spinner(&mut scene);
    for rate in [60.0, 1e9, 60.0, 1e5, 4.0, 1e7, 1e7, 60.0].repeat(30) {
        scene.set_frame_rate(rate);
        scene.run(1);
        assert_near!(scene.position(bodies[2]), Vec2::Y * 2.5, 0.02);
    }
}

#[test]
fn the_step_can_run_in_a_schedule_of_the_apps_own() {
    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Turn;

    let mut app = App::new();
    app.add_plugins(VerletPlugin::default().in_schedule(Turn)).init_resource::<Time>();
    let body = app.world_mut().spawn(PriorPosition::moving(Vec2::X * 10.0)).id();
    app.world_mut().resource_mut::<Time>().advance_by(Duration::from_millis(500));
    app.world_mut().run_schedule(Turn);
    assert_near!(app.world().entity(body).get::<Transform>().map_or(0.0, |it| it.translation.x), 5.0, 1e-4);
}

#[test]
fn entities_and_settings_from_before_the_plugin_are_taken_up() {
    let mut app = App::new();
    app.insert_resource(VerletSettings::for_units_per_meter(2.0)).init_resource::<Time>();
    let body = app.world_mut().spawn((PriorPosition::default(), Gravity::default())).id();
    app.add_plugins(VerletPlugin::default());
    app.world_mut().resource_mut::<Time>().advance_by(Duration::from_secs(1));
    app.world_mut().run_schedule(FixedPostUpdate);
    assert_near!(app.world().entity(body).get::<Transform>().map_or(0.0, |it| it.translation.y), -9.83, 1e-3);
}

#[test]
fn the_scale_changes_default_lengths_and_leaves_chosen_ones_in_either_order() {
    let choose = |settings: &mut VerletSettings| settings.max_speed = 77.0;
    let plugin = VerletPlugin::default;
    for plugin in [
        plugin().with_settings(choose).with_units_per_meter(2.0),
        plugin().with_units_per_meter(2.0).with_settings(choose),
    ] {
        let mut app = App::new();
        let settings = app.add_plugins(plugin).world().resource::<VerletSettings>();
        assert_eq!((settings.gravity.y, settings.teleport_distance), (-19.66, Some(2.0)));
        assert_eq!((settings.push_out_speed, settings.max_speed), (6.0, 77.0));
    }
}

#[test]
fn an_edit_in_the_frame_that_ends_a_pause_is_a_teleport() {
    let mut scene = TestScene::new();
    let body = scene.spawn(0.0, 0.0, RigidBody);
    scene.run(1);
    scene.world().resource_mut::<Time<Virtual>>().pause();
    scene.run(2);
    scene.app.add_systems(
        Update,
        (|mut transform: Single<&mut Transform>, mut time: ResMut<Time<Virtual>>| {
            transform.translation.x += 0.5;
            time.unpause();
        })
        .run_if(run_once),
    );
    scene.run(3);
    assert_eq!(scene.position(body), Vec2::X * 0.5);
}

/// A lift that is moved from `Update` and a puck that is nudged in each step, which pause in `schedule` if there is one.
fn run_with_a_pause_in(schedule: Option<InternedScheduleLabel>, frame_rate: f64, by_setting: bool) -> Vec<u32> {
    let mut scene = TestScene::new();
    scene.set_frame_rate(frame_rate);
    let lift: Entity = scene.spawn(0.0, -0.5, (Kinematic, BoxCollider::new(4.0, 1.0)));
    let rider: Entity = scene.block(0.0, 0.5, 1.0, 1.0);
    let puck: Entity = scene.spawn(9.0, 0.0, RigidBody);
    let drive = move |body: Entity| {
        move |time: Res<Time>, settings: Res<VerletSettings>, mut transforms: Query<&mut Transform>| {
            let way: Vec3 = Vec3::new(0.5, 1.0, 0.0) * time.delta_secs() * f32::from(!settings.paused);
            if let Ok(mut transform) = transforms.get_mut(body) {
                transform.translation += way;
            }
        }
    };
    scene.app.add_systems(Update, drive(lift)).add_systems(FixedUpdate, drive(puck));
    let pause = move |mut time: ResMut<Time<Virtual>>, mut settings: ResMut<VerletSettings>| {
        if by_setting { settings.paused = true } else { time.pause() }
    };
    let is_due = |stats: Res<VerletStats>, mut has_paused: Local<bool>| {
        stats.steps >= 20 && !core::mem::replace(&mut *has_paused, true)
    };
    if let Some(schedule) = schedule {
        scene.app.add_systems(schedule, pause.run_if(is_due));
    }
    let mut paused_frames: u32 = 0;
    while scene.stats().steps < 60 {
        scene.run(1);
        if scene.settings().paused || scene.world().resource::<Time<Virtual>>().is_paused() {
            paused_frames += 1;
            for pause in PAUSES.iter().filter(|_| paused_frames == 6) {
                pause(&mut scene, false);
            }
        }
    }
    assert_eq!(paused_frames, 6 * u32::from(schedule.is_some()));
    scene.bits(&[lift, rider, puck])
}

#[test]
fn a_pause_of_the_clock_in_any_schedule_changes_no_bit() {
    let frames = [First.intern(), PreUpdate.intern(), Update.intern(), PostUpdate.intern(), Last.intern()];
    let ticks = [FixedFirst.intern(), FixedUpdate.intern(), FixedLast.intern()];
    for frame_rate in [30.0, 60.0, 144.0] {
        let unpaused: Vec<u32> = run_with_a_pause_in(None, frame_rate, false);
        for schedule in frames.into_iter().chain(ticks) {
            assert_eq!(
                run_with_a_pause_in(Some(schedule), frame_rate, false),
                unpaused,
                "{schedule:?}, {frame_rate} Hz"
            );
        }
    }
}

#[test]
fn the_setting_keeps_the_move_of_a_lift_that_was_made_just_before_the_pause() {
    assert_eq!(run_with_a_pause_in(Some(Last.intern()), 60.0, true), run_with_a_pause_in(None, 60.0, true));
}

#[test]
fn a_lift_that_is_put_elsewhere_as_a_pause_begins_throws_nothing() {
    for pause in PAUSES {
        let mut scene = TestScene::new();
        let lift: Entity = scene.spawn(0.0, 0.0, (Kinematic, BoxCollider::new(1.0, 1.0)));
        let ball: Entity = scene.spawn(5.0, 0.0, (RigidBody, CircleCollider::new(0.5)));
        for _ in 0..5 {
            scene.nudge(lift, 0.01, 0.0);
            scene.run(1);
        }
        pause(&mut scene, true);
        scene.nudge(lift, 10.0, 0.0);
        scene.run(3);
        pause(&mut scene, false);
        scene.run(3);
        assert_eq!(scene.velocity(ball), Vec2::ZERO);
    }
}
