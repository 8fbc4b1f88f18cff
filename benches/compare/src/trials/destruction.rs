//! Craters, shattering and tracing. Each time includes taking the result into the engine.

use std::time::Instant;

use bevy::prelude::*;
use bevy_verlet2d::prelude::*;
use fastrand::Rng;

use super::{Bench, cell};
use crate::{
    engines::{Engine, Headless, Simulation, verlet},
    report::{print_header, print_row},
    scenes::Scene,
};

const CRATERS: u32 = 100;
const PANES: u32 = 100;
/// From one corner of the terrain to the next, in metres.
const SPACING: f32 = 0.1;

/// The milliseconds of a small job and of one ten times its size, or of one shattering.
pub fn measure(job: &str, threads: usize) -> Result<Vec<f64>> {
    Ok(match job {
        "crater" => vec![crater(5_000, threads)?, crater(50_000, threads)?, crater(500_000, threads)?],
        "trace" => vec![trace(648)?, trace(2049)?],
        _ => vec![shatter(threads)?],
    })
}

fn empty(threads: usize) -> Headless {
    verlet::build(&Scene::in_the_air(Rect::EMPTY), threads)
}

fn milliseconds_each(count: u32, mut job: impl FnMut(u32) -> Result) -> Result<f64> {
    let start = Instant::now();
    (0..count).try_for_each(&mut job)?;
    Ok(start.elapsed().as_secs_f64() * 1000.0 / f64::from(count))
}

/// A crater of 2 m, and the frame after it, in hills that crumble.
fn crater(corners: u32, threads: usize) -> Result<f64> {
    let mut random = Rng::with_seed(1);
    let half_width: f32 = 0.5 * SPACING * corners as f32;
    let height = |x: f32| 6.0 * libm::sinf(0.05 * x) + libm::sinf(0.9 * x);
    let top =
        (0..corners).map(|it| it as f32 * SPACING - half_width).map(|x| Vec2::new(x, height(x) + 0.03 * random.f32()));
    let outline = PolygonCollider::new(top.chain([Vec2::new(half_width, -40.0), Vec2::new(-half_width, -40.0)]))?;
    let mut simulation: Headless = empty(threads);
    let ground: Entity = simulation.world_mut().spawn((TerrainCollider::try_from(&outline)?, Crumbles::default())).id();
    simulation.step();
    simulation.step();
    milliseconds_each(CRATERS, |_| {
        let x: f32 = half_width * (2.0 * random.f32() - 1.0);
        Cut::subtract(ground, Circle::new(1.0), Vec2::new(x, height(x))).apply(simulation.world_mut());
        simulation.step();
        Ok(())
    })
}

fn shatter(threads: usize) -> Result<f64> {
    let mut simulation: Headless = empty(threads);
    let world: &mut World = simulation.world_mut();
    let place = |index: u32| Vec2::X * 10.0 * index as f32;
    let pane = |index: u32| {
        (
            RigidBody,
            Gravity::default(),
            BoxCollider::new(4.0, 3.0),
            Transform::from_translation(place(index).extend(0.0)),
        )
    };
    let panes: Vec<Entity> = world.spawn_batch((0..PANES).map(pane)).collect();
    world.sync_physics()?;
    milliseconds_each(PANES, |index| {
        Cut::shatter(panes[index as usize], place(index), 50, index).apply(world);
        Ok(world.sync_physics()?)
    })
}

/// A picture of `side` × `side` pixels that is covered in blobs of one size, so its outline grows as its area does.
fn trace(side: u32) -> Result<f64> {
    let is_solid = |at: Vec2| libm::sinf(0.05 * at.x + 2.0 * libm::sinf(0.031 * at.y)) + libm::sinf(0.043 * at.y) > 0.3;
    let pixels: Vec<bool> = (0..side * side).map(|it| is_solid(UVec2::new(it % side, it / side).as_vec2())).collect();
    milliseconds_each(5, |_| {
        std::hint::black_box(PolygonCollider::trace(UVec2::splat(side), 1.0, |at| {
            pixels[(at.y * side + at.x) as usize]
        })?);
        Ok(())
    })
}

pub fn report(bench: &Bench) -> Result<(), String> {
    let [small, large, vast, _] = bench.medians(|| bench.trial(Engine::Verlet, Some("crater")))?;
    let [few, many, ..] = bench.medians(|| bench.trial(Engine::Verlet, Some("trace")))?;
    let [shatter, pyramid] = bench
        .medians(|| Ok([bench.trial(Engine::Verlet, Some("shatter"))?[0], bench.scene(Engine::Verlet, "pyramid")?]))?;
    println!("\nDestruction, threads {}:\n", bench.threads);
    print_header(["Job", "ms", "Beside", "ms", "Ratio"].into_iter());
    for (job, time, other, other_time) in [
        ("a crater among 50,000 corners", large, "among 5,000", small),
        ("a crater among 500,000 corners", vast, "among 5,000", small),
        ("shattering into 50 pieces", shatter, "a step of pyramid", pyramid),
        ("tracing 2,049 × 2,049 pixels", many, "a tenth as many", few),
    ] {
        print_row(
            [job.to_owned(), cell(time), other.to_owned(), cell(other_time), cell(time / other_time)].into_iter(),
        );
    }
    Ok(())
}
