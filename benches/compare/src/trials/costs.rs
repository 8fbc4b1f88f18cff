//! Whether a frame costs what is awake or was edited in it. Each case is the ratio of two times.

use std::time::Instant;

use bevy::prelude::*;
use bevy_verlet2d::prelude::*;

use super::Bench;
use crate::{
    engines::{Engine, Headless, Simulation, verlet},
    report::{print_header, print_row},
    runner::scene_named,
    scenes::{Piece, Scene, Shape},
};

/// The milliseconds of a case, with `true` for the costly side.
type Case = fn(bool, usize) -> Result<f64, String>;

/// Each with its name, what it compares, and the most that the ratio should be.
const CASES: [(&str, &str, f64, Case); 7] = [
    ("sparks", "10,000 sparks from one point that ignore each other, to 1,000", 15.0, sparks),
    ("explosion", "An explosion that reaches 10,000 bodies, to 1,024", 15.0, explosion),
    ("characters", "1,000 idle characters, to 1,000 sleeping boxes", 3.0, characters),
    ("link", "A link replaced in each frame among 1,000 sleeping ropes, to none", 2.0, link),
    ("bullet", "A bullet replaced in each frame among 100,000 sleepers, to none", 2.0, bullet),
    ("water", "A pile of 3,000 that sinks in water, to the dry one", 2.0, water),
    ("snapshot", "A snapshot of `box_pile` asleep, to a step awake", 0.05, snapshot),
];

const FRAMES: u32 = 200;
const LONGEST_WAIT: u32 = 1800;

pub fn measure(name: &str, threads: usize) -> Result<Vec<f64>, String> {
    let &(.., case) = CASES.iter().find(|it| it.0 == name).ok_or(format!("there is no case named {name}"))?;
    Ok(vec![case(true, threads)?, case(false, threads)?])
}

pub fn report(bench: &Bench) -> Result<(), String> {
    println!("\nCosts, threads {}:\n", bench.threads);
    print_header(["Case", "First, ms", "Second, ms", "Ratio", "Limit"].into_iter());
    for (name, label, limit, _) in CASES {
        let [first, second, ..] = bench.medians(|| bench.trial(Engine::Verlet, Some(name)))?;
        let figures = [first, second, first / second].map(|figure| format!("{figure:.3}"));
        print_row([label.to_owned()].into_iter().chain(figures).chain([limit.to_string()]));
    }
    Ok(())
}

fn mean_milliseconds(count: u32, mut work: impl FnMut()) -> f64 {
    let start = Instant::now();
    for _ in 0..count {
        work();
    }
    start.elapsed().as_secs_f64() * 1000.0 / f64::from(count)
}

fn floor() -> Scene {
    Scene { sleeps: true, ..Scene::in_the_air(Rect::EMPTY).with([Piece::wall(-10.0, -5.0, 3000.0, 0.0)]) }
}

fn fall_asleep(simulation: &mut Headless) -> Result<(), String> {
    for _ in 0..LONGEST_WAIT {
        simulation.step();
        let stats: &VerletStats = simulation.world_mut().resource();
        if stats.sleeping == stats.bodies {
            return Ok(());
        }
    }
    Err(format!("the scene is still awake after {LONGEST_WAIT} steps"))
}

fn sparks(is_many: bool, threads: usize) -> Result<f64, String> {
    let mut simulation: Headless = verlet::build(&floor(), threads);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..if is_many { 10_000 } else { 1000 } {
        let velocity: Vec2 = Vec2::from_angle(7.0 * random.f32()) * 10.0 * random.f32();
        let spark = Piece { velocity, ..Piece::new(Shape::Ball { radius: 0.03 }, 5.0, 5.0) };
        spark.spawn(simulation.world_mut(), 1.0).insert(CollisionLayers::new(Layers::bit(1), Layers::DEFAULT));
    }
    Ok(mean_milliseconds(20, || simulation.step()))
}

fn explosion(is_many: bool, threads: usize) -> Result<f64, String> {
    let side: u32 = if is_many { 100 } else { 32 };
    let ball = |index: u32| Piece::new(Shape::Ball { radius: 0.4 }, (index % side) as f32, 0.5 + (index / side) as f32);
    let mut simulation: Headless = verlet::build(&floor().with((0..side * side).map(ball)), threads);
    simulation.step();
    let blast = Explosion::new(Vec2::splat(0.5 * side as f32 + 0.3), side as f32, 1.0);
    Ok(mean_milliseconds(5, || blast.apply(simulation.world_mut())))
}

fn characters(are_characters: bool, threads: usize) -> Result<f64, String> {
    let mut simulation: Headless = verlet::build(&floor(), threads);
    for index in 0..1000 {
        let block = Piece { turns: false, ..Piece::new(Shape::Box { size: Vec2::ONE }, 2.0 * index as f32, 0.5) };
        let mut body: EntityWorldMut = block.spawn(simulation.world_mut(), 1.0);
        if are_characters {
            body.insert(Character::for_units_per_meter(1.0));
        }
    }
    fall_asleep(&mut simulation)?;
    Ok(mean_milliseconds(FRAMES, || simulation.step()))
}

fn link(is_replaced: bool, threads: usize) -> Result<f64, String> {
    let mut simulation: Headless = verlet::build(&floor(), threads);
    let world: &mut World = simulation.world_mut();
    for index in 0..1000 {
        let top = Vec2::new(index as f32, 10.0);
        Rope::new(top, top - Vec2::Y * 5.0).pinned().spawn(&mut world.commands());
    }
    world.flush();
    fall_asleep(&mut simulation)?;
    let world: &mut World = simulation.world_mut();
    let mut entity: Entity = world.query_filtered::<Entity, With<Link>>().iter(world).next().ok_or("no link")?;
    Ok(mean_milliseconds(FRAMES, || {
        let world: &mut World = simulation.world_mut();
        if is_replaced && let Some(link) = world.get::<Link>(entity).cloned() {
            world.despawn(entity);
            entity = world.spawn(link).id();
        }
        simulation.step();
    }))
}

fn bullet(is_replaced: bool, threads: usize) -> Result<f64, String> {
    let shelf = |row: u32| Piece::wall(0.0, 3.0 * row as f32 - 1.0, 2000.0, 3.0 * row as f32);
    let block = |index: u32| {
        Piece::new(Shape::Box { size: Vec2::ONE }, 1.0 + 2.0 * (index % 1000) as f32, 0.5 + 3.0 * (index / 1000) as f32)
    };
    let scene: Scene = floor().with((1..100).map(shelf)).with((0..100_000).map(block));
    let mut simulation: Headless = verlet::build(&scene, threads);
    fall_asleep(&mut simulation)?;
    let bullet = Piece { velocity: Vec2::X * 50.0, ..Piece::new(Shape::Ball { radius: 0.05 }, 0.0, 400.0) };
    let mut last: Option<Entity> = None;
    Ok(mean_milliseconds(FRAMES, || {
        let world: &mut World = simulation.world_mut();
        if is_replaced && let Some(old) = last.replace(bullet.spawn(world, 1.0).id()) {
            world.despawn(old);
        }
        simulation.step();
    }))
}

fn water(is_wet: bool, threads: usize) -> Result<f64, String> {
    let block = |index: u32| {
        let at = Vec2::new(0.6 + 0.05 * (index % 7) as f32, 0.6) + UVec2::new(index % 150, index / 150).as_vec2() * 1.3;
        Piece { mass: Some(6.0), ..Piece::new(Shape::Box { size: Vec2::ONE }, at.x, at.y) }
    };
    let walls = [Piece::wall(-5.0, 0.0, 0.0, 50.0), Piece::wall(195.5, 0.0, 200.0, 50.0)];
    let scene = Scene { sleeps: false, ..floor().with(walls).with((0..3000).map(block)) };
    let mut simulation: Headless = verlet::build(&scene, threads);
    if is_wet {
        simulation.world_mut().spawn((
            Water::default(),
            BoxCollider::new(200.0, 40.0),
            Transform::from_xyz(98.0, 19.0, 0.0),
        ));
    }
    Ok(mean_milliseconds(2 * FRAMES, || simulation.step()))
}

fn snapshot(is_asleep: bool, threads: usize) -> Result<f64, String> {
    let scene = Scene { sleeps: is_asleep, ..scene_named("box_pile")? };
    let mut simulation: Headless = verlet::build(&scene, threads);
    if !is_asleep {
        return Ok(mean_milliseconds(scene.steps, || simulation.step()));
    }
    fall_asleep(&mut simulation)?;
    let mut kept = VerletSnapshot::capture(simulation.world_mut());
    let mut total: f64 = 0.0;
    for _ in 0..FRAMES {
        simulation.step();
        total += mean_milliseconds(1, || kept = VerletSnapshot::capture(simulation.world_mut()));
    }
    kept.map(|_| total / f64::from(FRAMES)).map_err(|error| error.to_string())
}
