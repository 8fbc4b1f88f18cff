//! Random sequences of everything that a game can do, run twice: straight through, and with rewinds from wrong futures.

mod audit;
mod inputs;
mod operations;

use std::{ops::Range, panic::catch_unwind};

use bevy::{ecs::schedule::SingleThreadedExecutor, time::TimeUpdateStrategy};
use fastrand::Rng;

use crate::{support::*, trace::assert_same};
use operations::meddle;

const FRAMES: u32 = 300;

fn yard() -> TestScene {
    let mut scene = operations::yard();
    audit::install(&mut scene.app);
    // In so small a world, handing systems to other threads would take half of the time.
    for (_, schedule) in scene.world().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    scene
}

/// Snapshots leave these alone.
struct Pauses {
    of_physics: bool,
    single_step: bool,
    of_clock: bool,
}

impl Pauses {
    fn of(scene: &mut TestScene) -> Self {
        let of_clock = scene.world().resource::<Time<Virtual>>().is_paused();
        Self { of_physics: scene.settings().paused, single_step: scene.settings().single_step, of_clock }
    }

    fn apply(&self, scene: &mut TestScene) {
        scene.settings().paused = self.of_physics;
        scene.settings().single_step = self.single_step;
        let mut clock = scene.world().resource_mut::<Time<Virtual>>();
        if self.of_clock { clock.pause() } else { clock.unpause() }
    }
}

fn set_the_clock(scene: &mut TestScene, seed: u64, frame: u32) {
    let pause = Rng::with_seed(seed << 32 | u64::from(frame / 3)).u32(..24);
    let steps = [0, 1, 1, 1, 1, 1, 1, 1, 2, 5][Rng::with_seed(seed << 40 | u64::from(frame)).usize(..10)];
    Pauses { of_physics: pause < 2, single_step: pause == 0, of_clock: pause == 2 }.apply(scene);
    let step = scene.world().resource::<Time<Fixed>>().timestep();
    scene.app.insert_resource(TimeUpdateStrategy::ManualDuration(step * steps));
}

fn play(scene: &mut TestScene, seed: u64, frame: u32) -> Vec<String> {
    set_the_clock(scene, seed, frame);
    scene.trace(1)
}

fn assert_nothing_is_left(mut scene: TestScene) {
    for entity in scene.tagged() {
        _ = scene.world().try_despawn(entity);
    }
    *scene.settings() = default();
    scene.world().resource_mut::<Time<Virtual>>().unpause();
    scene.set_rate(60.0);
    scene.run(2);
    let VerletStats { bodies, colliders, pairs, .. } = scene.stats();
    assert_eq!((bodies, colliders, pairs), (0, 0, 0));
    assert_eq!(scene.world().resource::<audit::Open>().pairs, default(), "these starts have had no end");
}

/// Returns the number of operations in the straight run.
fn abuse(seed: u64) -> u32 {
    let mut straight = yard();
    let mut operations = 0;
    let play_once = |frame: u32| {
        operations += meddle(&mut straight, seed, frame);
        play(&mut straight, seed, frame)
    };
    let expected: Vec<Vec<String>> = (0..FRAMES).map(play_once).collect();
    assert_nothing_is_left(straight);

    let mut scene = yard();
    let mut random = Rng::with_seed(seed);
    // Each with its frame, and whether that frame's meddling is in it.
    let mut snapshots: Vec<(VerletSnapshot, u32, bool, Pauses)> = Vec::new();
    let mut frame = 0;
    let mut has_meddled = false;
    while frame < FRAMES {
        if random.u32(..6) == 0 {
            snapshots.push((scene.capture(), frame, has_meddled, Pauses::of(&mut scene)));
        }
        if !snapshots.is_empty() && random.u32(..40) == 0 {
            for wrong_frame in (1050..).take(random.usize(..25)) {
                meddle(&mut scene, seed + 1_000_000, wrong_frame);
                play(&mut scene, seed, wrong_frame);
                snapshots.first().filter(|_| random.u32(..30) == 0).map(|oldest| scene.restore(&oldest.0));
            }
            let (snapshot, then, had_meddled, pauses) =
                &snapshots[random.usize(snapshots.len().saturating_sub(4)..snapshots.len())];
            // What is done during a pause has another meaning, so the pause must be as it was too.
            pauses.apply(&mut scene);
            scene.restore(snapshot);
            assert_same(&scene.trace(0), &[], "on restoring");
            assert_eq!(scene.capture().checksum(), snapshot.checksum(), "back at frame {then}");
            frame = *then;
            has_meddled = *had_meddled;
        } else if has_meddled {
            let seen = play(&mut scene, seed, frame);
            assert_same(&seen, &expected[frame as usize], &format!("in frame {frame}"));
            frame += 1;
            has_meddled = false;
        } else {
            meddle(&mut scene, seed, frame);
            has_meddled = true;
        }
    }
    assert_nothing_is_left(scene);
    operations
}

/// As in `ABUSE_SEEDS=0..1200`.
fn seeds() -> Result<Range<u64>> {
    let text = std::env::var("ABUSE_SEEDS").unwrap_or("0..16".into());
    let (start, end) = text.split_once("..").ok_or("ABUSE_SEEDS is a range, such as 0..100")?;
    Ok(start.parse()?..end.parse()?)
}

#[test]
fn whatever_a_game_does_the_world_stays_sound_and_replays_the_same_bits() -> Result {
    let mut operations = 0;
    let mut failed = Vec::new();
    for seed in seeds()? {
        match catch_unwind(|| abuse(seed)) {
            Ok(count) => operations += count,
            Err(_) => failed.push((seed, println!("That was seed {seed}.")).0),
        }
    }
    println!("{operations} operations");
    assert_eq!(failed, [0; 0], "these seeds failed");
    Ok(())
}
