//! How soon piles fall asleep, and what they cost then.

use bevy_verlet2d::prelude::*;

use super::Bench;
use crate::{
    engines::{Engine, Headless, Simulation, verlet},
    quality::HERTZ,
    report::{print_header, print_row},
    runner::{milliseconds_per_step, scene_named},
};

const SLEEPERS: [&str; 3] = ["pyramid", "box_pile", "ball_pile"];
const LONGEST_WAIT_SECONDS: f64 = 20.0;

/// The seconds until all sleep, then the milliseconds of a frame: asleep, and with the same
/// entities and no physics.
pub fn measure(name: &str, threads: usize) -> Result<Vec<f64>, String> {
    let scene = scene_named(name)?;
    let mut simulation = verlet::build(&scene, threads);
    simulation.world_mut().resource_mut::<VerletSettings>().sleeping = true;
    let steps = (1..=(LONGEST_WAIT_SECONDS * HERTZ) as u32).find(|_| {
        simulation.step();
        let stats = simulation.world_mut().resource::<VerletStats>();
        stats.sleeping == stats.bodies
    });
    let steps = steps.ok_or_else(|| format!("{name} is still awake after {LONGEST_WAIT_SECONDS} s"))?;
    let mut idle =
        Headless::new(Headless::app(threads), &scene, |piece, world| world.spawn(piece.transform(1.0)).id(), |_| None);
    Ok(vec![
        f64::from(steps) / HERTZ,
        milliseconds_per_step(|| simulation.step()),
        milliseconds_per_step(|| idle.step()),
    ])
}

pub fn report(bench: &Bench) -> Result<(), String> {
    println!("\nSleep, threads {}. An idle frame has the same entities and no physics:\n", bench.threads);
    print_header(["Scene", "Asleep after, s", "Awake, ms", "Asleep, ms", "Idle, ms", "Asleep / awake"].into_iter());
    for scene in SLEEPERS {
        let [awake, seconds, asleep, idle] = bench.medians(|| {
            let awake = bench.scene(Engine::Verlet, scene)?;
            let asleep = bench.trial(Engine::Verlet, Some(scene))?;
            Ok([awake, asleep[0], asleep[1], asleep[2]])
        })?;
        let times = [awake, asleep, idle].map(|time| format!("{time:.3}"));
        let share = format!("{:.1}%", 100.0 * asleep / awake);
        print_row([scene.to_owned(), format!("{seconds:.1}")].into_iter().chain(times).chain([share]));
    }
    Ok(())
}
