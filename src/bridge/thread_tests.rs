//! Runs every solver that can use threads on them, and compares the bits with those of one thread.

use core::time::Duration;

use bevy::{
    prelude::*,
    tasks::{ComputeTaskPool, TaskPoolBuilder},
};

use crate::{engine::SEEN_BY_HELPERS, prelude::*};

/// A part of the name of what each shares.
const SOLVERS: [&str; 13] = [
    "::take_by_table::",
    "::write_by_table::",
    "::BouncePairs<",
    "::UpdateContacts<",
    "::PrepareContacts<",
    "::FindLandings<",
    "::SolveContacts<",
    "::RelaxContacts<",
    "::Depenetrate<",
    "::UpdateTouches<",
    "::JointTask<",
    "::ChainTask<",
    "sweep::BodyCells<'_>\n",
];

fn body(world: &mut World, at: Vec2, extras: impl Bundle) -> Entity {
    world.spawn((RigidBody, Gravity::default(), Transform::from_translation(at.extend(0.0)), extras)).id()
}

/// A pile of bouncy boxes that overlap, a hail of balls, a net of hinges, a cloth, and cranes that need the direct solver.
fn spawn_scene(world: &mut World) {
    for index in 0..4900 {
        let at = Vec2::new((index % 70) as f32, (index / 70) as f32) * 0.98;
        body(world, at, (BoxCollider::new(1.0, 1.0), Restitution(0.5)));
    }
    for index in 0..4000 {
        let at =
            Vec2::new(-200.0 + (index % 2) as f32 * 1.1 + (index / 2 % 40) as f32 * 4.0, (index / 80) as f32 * 2.0);
        let towards_the_other = PriorPosition::moving(Vec2::X * if index % 2 == 0 { 2.0 } else { -2.0 });
        body(world, at, (CircleCollider::new(0.5), Restitution(1.0), towards_the_other));
    }
    let net: Vec<Entity> =
        (0..1600).map(|index| body(world, Vec2::new((100 + index % 40) as f32, (index / 40) as f32), ())).collect();
    for index in 41..net.len() {
        world.spawn(HingeJoint::new(net[index - 1], net[index]));
        world.spawn(HingeJoint::new(net[index - 40], net[index]));
    }
    world.entity_mut(net[1599]).insert(Kinematic);
    Cloth::new(Rect::new(200.0, 0.0, 210.0, 10.0), 50, 50).pinned_every(7).spawn(&mut world.commands());
    for crane in 0..8 {
        let top = Vec2::new(300.0, 20.0 * crane as f32);
        let mut last: Entity = world.spawn(Transform::from_translation(top.extend(0.0))).id();
        for link in 1..=10 {
            let next: Entity = body(world, top + Vec2::X * link as f32, Mass(if link == 10 { 1000.0 } else { 1.0 }));
            world.spawn(HingeJoint::new(last, next));
            last = next;
        }
    }
    world.flush();
}

fn checksum_on(threads: usize) -> Result<u64> {
    let mut app = App::new();
    let plugin = VerletPlugin::default().with_units_per_meter(1.0).with_settings(|it| it.max_threads = threads);
    let world: &mut World = app.add_plugins(plugin.in_schedule(VerletStep)).world_mut();
    spawn_scene(world);
    world.advance_physics(Duration::from_millis(250))?;
    Ok(VerletSnapshot::capture(world)?.checksum())
}

#[test]
fn every_solver_gives_the_same_bits_when_helpers_do_a_part_of_it() -> Result {
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(3).build());
    let expected: u64 = checksum_on(1)?;
    let mut unseen: Vec<&str> = SOLVERS.to_vec();
    // The leader does all of a stage that no helper is in time for, so it may take several runs.
    for _ in 0..200 {
        assert_eq!(checksum_on(4)?, expected);
        let seen = SEEN_BY_HELPERS.lock().expect("no test panics with it");
        unseen.retain(|solver| !seen.iter().any(|name| format!("{name}\n").contains(solver)));
        if unseen.is_empty() {
            break;
        }
    }
    assert_eq!(unseen, [""; 0], "no helper ever ran these");
    Ok(())
}
