//! A block of water that collapses along a tank.

#[cfg(feature = "peer-engines")]
mod salva;
#[cfg(feature = "fluids")]
mod verlet;

use std::time::Instant;

use bevy::{platform::collections::HashMap, prelude::*};

use super::{Bench, cell};
use crate::{
    engines::Engine,
    heap,
    report::{print_header, print_row},
};

/// The side of the square that a particle fills, in metres.
const SIZE: f32 = 0.1;
const STEPS: u32 = 240;

/// Compression is measured once in this many steps, within this many sizes of each particle.
const SAMPLE_EVERY: u32 = 10;
const RANGE: f32 = 4.0;

/// salva2d has no substeps of its own, so it is tried with each of these.
const SALVA_SUBSTEPS: [u32; 3] = [2, 4, 8];

/// Lengths are from the tank's lower left corner.
struct Dam {
    block: Vec2,
    tank: Vec2,
}

trait Liquid {
    fn step(&mut self);

    fn positions(&self) -> Vec<Vec2>;
}

/// `case` is a count of particles, and for salva2d a slash and its substeps. The figures are milliseconds a step, the
/// highest mean compression in percent, the peak bytes of each particle, and how many have left the tank.
pub fn measure(case: &str, threads: usize) -> Result<Vec<f64>, String> {
    let numbers: Vec<u32> =
        case.split('/').map(str::parse).collect::<Result<_, _>>().map_err(|_| format!("{case} is no count"))?;
    let depth: f32 = (0.5 * numbers[0] as f32).sqrt() * SIZE;
    let dam = Dam { block: Vec2::new(2.0, 1.0) * depth, tank: Vec2::new(4.0, 6.0) * depth };
    let build = || -> Result<Box<dyn Liquid>, String> {
        match numbers[1..] {
            #[cfg(feature = "fluids")]
            [] => Ok(Box::new(verlet::build(&dam, threads))),
            #[cfg(feature = "peer-engines")]
            [substeps] => Ok(Box::new(salva::build(&dam, substeps))),
            _ => Err(format!(
                "this build can't run a block of {} m on {threads} threads; it needs `--features fluids`",
                dam.block
            )),
        }
    };
    let mut liquid: Box<dyn Liquid> = build()?;
    let (mut seconds, mut worst): (f64, f32) = (0.0, 0.0);
    for _ in 0..STEPS / SAMPLE_EVERY {
        let start = Instant::now();
        (0..SAMPLE_EVERY).for_each(|_| liquid.step());
        seconds += start.elapsed().as_secs_f64();
        worst = worst.max(compression_of(&liquid.positions()));
    }
    let positions: Vec<Vec2> = liquid.positions();
    let within: usize = positions.iter().filter(|it| it.y > 0.0 && (0.0..dam.tank.x).contains(&it.x)).count();
    // Counting slows the heap, so it has a run of its own. Nothing grows after the first steps.
    let (built, bytes) = heap::peak(|| build().map(|mut liquid| (0..3 * SAMPLE_EVERY).for_each(|_| liquid.step())));
    built?;
    let count: f64 = positions.len() as f64;
    Ok(vec![seconds * 1000.0 / f64::from(STEPS), 100.0 * f64::from(worst), bytes as f64 / count, count - within as f64])
}

/// The mean of how much denser than at rest the fluid is about each particle. It goes by positions alone, with a wider
/// kernel than either engine's.
fn compression_of(positions: &[Vec2]) -> f32 {
    let cell_of = |position: Vec2| (position / (RANGE * SIZE)).floor().as_ivec2();
    let mut cells: HashMap<IVec2, Vec<Vec2>> = HashMap::new();
    for &position in positions {
        cells.entry(cell_of(position)).or_default().push(position);
    }
    let excess = |&position: &Vec2| {
        let around =
            (0..9).filter_map(|at| cells.get(&cell_of(position).wrapping_add(IVec2::new(at % 3 - 1, at / 3 - 1))));
        let distances = around.flatten().map(|other| (other.distance(position) / (RANGE * SIZE)).min(1.0));
        let sum: f32 = distances.map(|distance| (1.0 - distance).powi(4) * (1.0 + 4.0 * distance)).sum();
        (sum * 7.0 / (std::f32::consts::PI * RANGE * RANGE) - 1.0).max(0.0)
    };
    positions.iter().map(excess).sum::<f32>() / positions.len() as f32
}

pub fn report(bench: &Bench) -> Result<(), String> {
    if cfg!(not(feature = "fluids")) {
        println!("\nThe dam break is left out. It needs `--features fluids`.");
        return Ok(());
    }
    // Any peer's name selects the build that has salva2d in it.
    let mut cases: Vec<(String, Engine, String)> =
        ["20000", "200000"].map(|count| (format!("verlet, {count}"), Engine::Verlet, count.to_owned())).into();
    cases.extend(
        SALVA_SUBSTEPS.map(|it| (format!("salva2d, 20000, {it} substeps"), Engine::Box2d, format!("20000/{it}"))),
    );
    let figures: [f64; 21] = bench.medians(|| {
        let mut figures: [f64; 21] = [f64::NAN; 21];
        for ((_, engine, case), row) in cases.iter().zip(figures.chunks_mut(4)) {
            row.copy_from_slice(&bench.trial(*engine, Some(case))?);
        }
        figures[20] = if bench.has(Engine::Box2d) { bench.scene(Engine::Box2d, "ball_pile")? } else { f64::NAN };
        Ok(figures)
    })?;
    println!("\nDam break, threads {}, {STEPS} steps:\n", bench.threads);
    print_header(["Case", "ms a step", "Compression, %", "Bytes each", "Leaked", "verlet, 20000 / this"].into_iter());
    for ((name, ..), row) in cases.into_iter().zip(figures.chunks(4)) {
        print_row([name].into_iter().chain(row.iter().copied().chain([figures[0] / row[0]]).map(cell)));
    }
    print_row(
        ["box2d, ball_pile".to_owned()]
            .into_iter()
            .chain([figures[20], f64::NAN, f64::NAN, f64::NAN, figures[0] / figures[20]].map(cell)),
    );
    Ok(())
}
