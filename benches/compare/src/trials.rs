//! Measurements of bevy_verlet2d that have no like-for-like peer.

use bevy::prelude::*;
use bevy_verlet2d::prelude::*;
use clap::ValueEnum;

use crate::{
    engines::{Engine, Headless, Simulation, verlet},
    quality::{HERTZ, STEPS},
    report::{print_header, print_row},
    runner::{Runner, milliseconds_per_step},
    scenes, survivors,
};

const SLEEPERS: [&str; 3] = ["pyramid", "box_pile", "ball_pile"];
const LONGEST_WAIT_SECONDS: f64 = 20.0;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Trial {
    /// The `survivors` example's whole game, beside Box2D on `swarm`
    Survivors,
    /// How soon piles fall asleep, and what they cost then
    Sleep,
}

/// Runs one trial in this process, and returns its figures.
pub fn run_here(trial: Trial, scene: Option<&str>, threads: usize) -> Result<Vec<f64>, String> {
    match trial {
        Trial::Survivors => Ok(vec![play_survivors(threads)]),
        Trial::Sleep => fall_asleep(scene.ok_or("the sleep trial needs a scene")?, threads),
    }
}

/// The player walks in a circle. The clock starts once the crowd has closed in.
fn play_survivors(threads: usize) -> f64 {
    let mut app = Headless::app(threads);
    let plugin =
        VerletPlugin::default().with_settings(|settings| (settings.smoothing, settings.max_threads) = (false, threads));
    let walk = |time: Res<Time>, mut player: Single<&mut Transform, With<survivors::Player>>| {
        player.translation +=
            (Vec2::from_angle(time.elapsed_secs()) * survivors::PLAYER_SPEED * time.delta_secs()).extend(0.0);
    };
    app.add_plugins((plugin, survivors::plugin)).add_systems(Update, walk);
    (0..STEPS).for_each(|_| app.update());
    milliseconds_per_step(|| app.update())
}

/// The seconds until all sleep, then the milliseconds of a frame: asleep, and with the same
/// entities and no physics.
fn fall_asleep(name: &str, threads: usize) -> Result<Vec<f64>, String> {
    let scene = scenes::named(name).ok_or_else(|| format!("there is no scene named {name}"))?;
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

pub fn run_and_print(trial: Trial, runner: &Runner, with_box2d: bool, threads: u16, rounds: u16) -> Result<(), String> {
    match trial {
        Trial::Survivors => {
            let [ours, box2d] = medians(rounds, || {
                let box2d = with_box2d.then(|| runner.run(Engine::Box2d, "swarm", threads)).transpose()?;
                Ok([
                    runner.run_trial("survivors", None, threads)?[0],
                    box2d.map_or(f64::NAN, |it| it.milliseconds_per_step),
                ])
            })?;
            let beside = if with_box2d {
                format!(", which is {:.2} of Box2D's {box2d:.3} on swarm", ours / box2d)
            } else {
                String::new()
            };
            println!("\nsurvivors, threads {threads}: {ours:.3} ms a step{beside}");
        }
        Trial::Sleep => {
            println!(
                "\nSleep, threads {threads}. A share is of the awake frame; the last leaves the idle frame out of both:\n"
            );
            print_header(
                ["Scene", "Asleep after, s", "Awake, ms", "Asleep, ms", "Idle, ms", "Share", "Physics' share"]
                    .into_iter(),
            );
            for scene in SLEEPERS {
                let [awake, seconds, asleep, idle] = medians(rounds, || {
                    let (awake, asleep) =
                        (runner.run(Engine::Verlet, scene, threads)?, runner.run_trial("sleep", Some(scene), threads)?);
                    Ok([awake.milliseconds_per_step, asleep[0], asleep[1], asleep[2]])
                })?;
                let times = [awake, asleep, idle].map(|time| format!("{time:.3}"));
                let shares =
                    [asleep / awake, (asleep - idle) / (awake - idle)].map(|share| format!("{:.1}%", 100.0 * share));
                print_row([scene.to_owned(), format!("{seconds:.1}")].into_iter().chain(times).chain(shares));
            }
        }
    }
    Ok(())
}

fn medians<const N: usize>(rounds: u16, measure: impl Fn() -> Result<[f64; N], String>) -> Result<[f64; N], String> {
    let mut runs: Vec<[f64; N]> = (0..rounds).map(|_| measure()).collect::<Result<_, _>>()?;
    Ok(std::array::from_fn(|figure| {
        runs.sort_by(|a, b| a[figure].total_cmp(&b[figure]));
        runs[runs.len() / 2][figure]
    }))
}
