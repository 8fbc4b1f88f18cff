//! Falling asleep, and waking.

use crate::{scenes, support::*};

/// The floor, a sleeping stack of five, and a sleeper that is nowhere near.
fn sleeping_stack() -> (TestScene, Entity, Vec<Entity>, Entity) {
    let mut scene = TestScene::new();
    scene.settings().sleeping = true;
    let floor = scene.wall(0.0, -0.5, 20.0, 1.0);
    let stack = (0..5).map(|row| scene.block(0.0, 0.5 + row as f32, 1.0, 1.0)).collect();
    scene.wall(50.0, -0.5, 4.0, 1.0);
    let stranger = scene.block(50.0, 0.5, 1.0, 1.0);
    scene.run(120);
    assert_eq!((scene.stats().sleeping, scene.stats().contacts), (6, 0));
    (scene, floor, stack, stranger)
}

#[test]
fn a_sleeper_has_no_velocity_and_its_transform_is_left_alone() {
    let (mut scene, _, stack, _) = sleeping_stack();
    let last_change = |scene: &mut TestScene| scene.entity(stack[4]).get_ref::<Transform>().map(|it| it.last_changed());
    let before = last_change(&mut scene);
    for _ in 0..30 {
        // Writing back the same values is no disturbance.
        scene.get_mut::<BoxCollider>(stack[0]).set_changed();
        scene.set_velocity(stack[1], 0.0, 0.0);
        scene.settings().set_changed();
        scene.run(1);
    }
    assert_eq!(
        (last_change(&mut scene), scene.velocity(stack[4]), scene.is_asleep(stack[4])),
        (before, Vec2::ZERO, true)
    );
}

#[test]
fn whatever_could_change_an_islands_fate_wakes_it_and_no_other() {
    type Disturbance = fn(&mut TestScene, Entity, Entity);
    let disturbances: [Disturbance; 21] = [
        |scene, _, body| scene.nudge(body, 0.001, 0.0),
        |scene, _, body| scene.get_mut::<Transform>(body).rotate_z(0.001),
        |scene, _, body| scene.get_mut::<Transform>(body).scale.x = 0.9,
        |scene, _, body| _ = scene.entity(body).teleport(Vec2::X * 5.0),
        |scene, _, body| scene.set_velocity(body, 0.01, 0.0),
        |scene, _, body| scene.get_mut::<PriorRotation>(body).set_spin(0.01),
        |scene, _, body| _ = scene.get_mut::<Forces>(body).apply(Vec2::X),
        |scene, _, body| _ = scene.get_mut::<Forces>(body).apply_impulse(Vec2::X),
        |scene, _, body| _ = scene.entity(body).insert(Acceleration(Vec2::X)),
        |scene, _, body| _ = scene.entity(body).remove::<Gravity>(),
        |scene, _, body| _ = scene.entity(body).insert(Mass(50.0)),
        |scene, _, body| _ = scene.entity(body).insert(NoSleep),
        |scene, _, body| _ = scene.entity(body).remove::<Sleeping>(),
        |scene, _, body| _ = scene.entity(body).remove::<BoxCollider>(),
        |scene, _, body| _ = scene.entity(body).remove::<PriorPosition>(),
        |scene, floor, _| scene.nudge(floor, 0.0, -3.0),
        |scene, floor, _| _ = scene.entity(floor).insert(Friction(0.0)),
        |scene, floor, _| _ = scene.entity(floor).insert(SurfaceSpeed(1.0)),
        |scene, floor, _| scene.entity(floor).despawn(),
        |scene, _, _| _ = scene.wall(0.9, 2.0, 1.0, 1.0),
        |scene, _, _| _ = scene.spawn(-1.1, 2.5, (PriorPosition::moving(Vec2::X * 9.0), CircleCollider::new(0.5))),
    ];
    for (index, disturb) in disturbances.into_iter().enumerate() {
        let (mut scene, floor, stack, stranger) = sleeping_stack();
        disturb(&mut scene, floor, stack[0]);
        scene.run(1);
        assert!(stack.iter().all(|&body| !scene.is_asleep(body)) && scene.is_asleep(stranger), "disturbance {index}");
    }
}

#[test]
fn a_changed_setting_wakes_everything() {
    let changes: [fn(&mut VerletSettings); 3] =
        [|it| it.gravity.x = 1.0, |it| it.sleeping = false, |it| it.substep_hz = 120.0];
    for change in changes {
        let (mut scene, ..) = sleeping_stack();
        change(&mut scene.settings());
        scene.run(1);
        assert_eq!(scene.stats().sleeping, 0);
    }
}

#[test]
fn a_sleeping_stack_drops_when_its_bottom_box_is_despawned() {
    let (mut scene, _, stack, _) = sleeping_stack();
    scene.entity(stack[0]).despawn();
    scene.run(1);
    assert!(stack[1..].iter().all(|&body| !scene.is_asleep(body)));
    scene.run(119);
    for (row, &body) in stack[1..].iter().enumerate() {
        assert_near!(scene.position(body).y, 0.5 + row as f32, 0.02);
    }
}

#[test]
fn a_woken_stack_stands_as_it_did() {
    let (mut scene, _, stack, _) = sleeping_stack();
    let top = scene.position(stack[4]);
    scene.entity(stack[0]).insert(NoSleep);
    for _ in 0..120 {
        scene.run(1);
        assert_near!(scene.position(stack[4]), top, 0.001);
    }
    assert_eq!(scene.stats().sleeping, 1);
}

#[test]
fn a_struck_sleeper_takes_its_share_of_the_momentum_at_once() {
    let mut scene = TestScene::new();
    scene.settings().sleeping = true;
    let ball = (CircleCollider::new(0.5), Restitution(1.0));
    let sleeper = scene.spawn(0.0, 0.0, (ball, PriorPosition::default()));
    scene.run(60);
    assert!(scene.is_asleep(sleeper));
    scene.spawn(-3.0, 0.0, (ball, PriorPosition::moving(Vec2::X * 20.0)));
    scene.run(20);
    assert_near!(scene.velocity(sleeper).x, 20.0, 0.01);
}

#[test]
fn a_body_that_is_going_somewhere_slowly_stays_awake() {
    let mut scene = TestScene::with_floor();
    scene.settings().sleeping = true;
    let slider = scene.block(0.0, 0.5, 1.0, 1.0);
    scene.entity(slider).insert((Friction(0.0), PriorPosition::moving(Vec2::X * 0.03)));
    let rider = scene.block(0.0, 1.5, 1.0, 1.0);
    scene.set_velocity(rider, 0.03, 0.0);
    scene.spawn(0.0, 9.0, PriorPosition::moving(Vec2::X * 0.005));
    scene.spawn(0.0, 9.0, (PriorPosition::default(), Acceleration(Vec2::X * 1e-4)));
    scene.spawn(0.0, 9.0, (RigidBody, PriorRotation::spinning(0.01)));
    scene.run(300);
    assert_eq!(scene.stats().sleeping, 0);
}

#[test]
fn despawned_sleepers_leave_no_pairs() {
    let mut scene = TestScene::with_floor();
    scene.settings().sleeping = true;
    for _ in 0..100 {
        let boxes: Vec<Entity> = (0..100).map(|index| scene.block(index as f32 - 50.0, 0.5, 1.0, 1.0)).collect();
        scene.run(45);
        assert_eq!(scene.stats().sleeping, 100);
        for body in boxes {
            scene.entity(body).despawn();
        }
        scene.run(1);
        assert_eq!((scene.stats().pairs, scene.stats().sleeping), (0, 0));
    }
}

#[test]
fn large_piles_fall_asleep_within_twenty_seconds() {
    for name in ["pyramid", "box_pile", "ball_pile"] {
        let mut scene = TestScene::new();
        scene.settings().sleeping = true;
        let bodies = scene.load(&scenes::named(name).expect("the scene exists")).len();
        let seconds = (1..=20).find(|_| {
            scene.run(60);
            scene.stats().sleeping == bodies
        });
        assert!(seconds.is_some(), "{name} has {} bodies awake", bodies - scene.stats().sleeping);
    }
}

#[test]
fn a_sleeper_that_is_struck_after_the_rate_has_changed_has_its_whole_drag() {
    let mut scene = TestScene::new();
    scene.settings().sleeping = true;
    let ball = (CircleCollider::new(0.5), Restitution(1.0));
    let sleeper = scene.spawn(0.0, 0.0, (ball, PriorPosition::default(), LinearDrag(1.0)));
    scene.run(60);
    assert!(scene.is_asleep(sleeper));
    scene.set_rate(15.0);
    scene.spawn(-2.0, 0.0, (ball, PriorPosition::moving(Vec2::X * 5.0)));
    scene.run(8);
    let speed = scene.velocity(sleeper).x;
    assert!(speed > 2.0);
    scene.run(15);
    assert_near!(scene.velocity(sleeper).x, speed * (-1.0f32).exp(), 0.01);
}

#[test]
fn a_body_may_fall_asleep_just_after_its_anchor_has_moved() {
    let mut scene = TestScene::new();
    scene.settings().sleeping = true;
    scene.world().resource_mut::<Time<Virtual>>().set_max_delta(std::time::Duration::from_secs(1));
    scene.set_rate(1.5);
    let anchor = scene.spawn(0.0, 0.0, ());
    let [sleeper, restless] = [1.0, -1.0].map(|x| scene.spawn(x, 0.0, PriorPosition::default()));
    scene.entity(restless).insert(NoSleep);
    let other_anchor = scene.spawn(-2.0, 0.0, ());
    scene.link(Link::rope(anchor, sleeper, 5.0));
    scene.link(Link::rope(other_anchor, restless, 5.0));
    scene.run(3);
    scene.nudge(anchor, 0.1, 0.0);
    scene.run(3);
    assert!(scene.is_asleep(sleeper));
    assert_eq!(scene.position(sleeper), Vec2::X);
}

/// Its parts are so short that each overlaps the next but one.
#[test]
fn a_chain_sleeps_though_its_joints_hold_its_parts_in_each_other() {
    let mut scene = TestScene::with_floor();
    scene.settings().sleeping = true;
    let parts: Vec<Entity> = (0..8).map(|place| scene.ball(0.09 * place as f32, 0.1, 0.1)).collect();
    for (place, pair) in parts.windows(2).enumerate() {
        scene.link(HingeJoint::new(pair[0], pair[1]).at(Vec2::new(0.09 * (place as f32 + 0.5), 0.1)));
    }
    scene.run(900);
    assert_eq!(scene.stats().sleeping, parts.len());
}

#[test]
fn a_crate_sleeps_in_a_slot_that_is_too_narrow_and_moves_out_when_that_opens() {
    let mut scene = TestScene::new();
    scene.settings().sleeping = true;
    let [left, _]: [Entity; 2] = [-0.98, 0.98].map(|x| scene.wall(x, 0.0, 1.0, 100.0));
    scene.wall(0.0, -1.0, 10.0, 1.0);
    let wedged: Entity = scene.block(0.0, 0.0, 1.0, 1.0);
    scene.run(600);
    assert!(scene.is_asleep(wedged));
    scene.world().despawn(left);
    scene.run(60);
    assert_near!(scene.position(wedged).x, -0.02, 0.01);
}
