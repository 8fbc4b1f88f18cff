//! Runs engines in child processes, and takes medians.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Instant,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    engines::Engine,
    quality::{self, Figure},
    scenes::{self, STEPS, Scene},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Measurement {
    pub milliseconds_per_step: f64,
    /// The 99th-percentile step over the median one, in the last third of the run.
    pub spike: f64,
    pub figures: Vec<Judged>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Judged {
    pub label: String,
    /// `None` if it is not a number.
    pub value: Option<f32>,
    pub limits: (f32, f32),
    pub passes: bool,
}

pub fn milliseconds_per_step(mut step: impl FnMut()) -> f64 {
    let start = Instant::now();
    for _ in 0..STEPS {
        step();
    }
    start.elapsed().as_secs_f64() * 1000.0 / f64::from(STEPS)
}

pub fn scene_named(name: &str) -> Result<Scene, String> {
    let known: String = scenes::BENCHMARKS.map(|(name, _)| name).join(", ");
    scenes::named(name).ok_or_else(|| format!("there is no scene named {name}. There are {known} and generated:SEED"))
}

pub fn run_here(engine: Engine, name: &str, threads: usize) -> Result<Measurement, String> {
    let scene = scene_named(name)?;
    let mut simulation = engine.build(&scene, threads)?;
    let mut times: Vec<f64> = Vec::new();
    let mut figures: Vec<Figure> = Vec::new();
    for step in 1..=scene.steps {
        let start = Instant::now();
        simulation.step();
        times.push(start.elapsed().as_secs_f64() * 1000.0);
        if step == scene.steps || quality::is_watched_throughout(name) {
            let mut now = simulation.bodies().map(|bodies| quality::judge(name, &scene, &bodies)).unwrap_or_default();
            for (now, before) in now.iter_mut().zip(&figures) {
                *now = now.after(before);
            }
            figures = now;
        }
    }
    let milliseconds_per_step = times.iter().sum::<f64>() / f64::from(scene.steps);
    let landed = &mut times[scene.steps as usize * 2 / 3..];
    landed.sort_by(f64::total_cmp);
    let spike = landed[landed.len() * 99 / 100] / landed[landed.len() / 2];
    let judged = |figure: Figure| Judged {
        label: figure.label.to_owned(),
        value: Some(figure.value),
        limits: figure.limits,
        passes: figure.passes(),
    };
    Ok(Measurement { milliseconds_per_step, spike, figures: figures.into_iter().map(judged).collect() })
}

pub struct Runner {
    own: PathBuf,
    /// This program again, with the peers in it and built for this CPU.
    native: PathBuf,
}

impl Runner {
    pub fn new(engines: &[Engine]) -> Result<Self, String> {
        let own = env::current_exe().map_err(|error| format!("can't find this program: {error}"))?;
        let target = own.ancestors().nth(2).unwrap_or(Path::new(".")).join("native");
        if let Some(peer) = engines.iter().find(|engine| engine.is_peer()) {
            if !cfg!(feature = "peers") {
                return Err(format!("{} needs `--features peers`", peer.name()));
            }
            build_peers(&target)?;
        }
        let native = target.join("release").join(own.file_name().unwrap_or_default());
        Ok(Self { own, native })
    }

    /// One result for each engine that can run the scene. They take turns, so that a slow spell falls on all alike.
    pub fn medians(
        &self,
        engines: &[Engine],
        scene: &str,
        threads: u16,
        rounds: u16,
    ) -> Result<Vec<Option<Measurement>>, String> {
        let data: Scene = scene_named(scene)?;
        let mut runs: Vec<Vec<Measurement>> = vec![Vec::new(); engines.len()];
        for _ in 0..rounds {
            for (&engine, runs) in engines.iter().zip(&mut runs).filter(|(engine, _)| engine.can_run(&data)) {
                let run = self.run(engine, scene, threads)?;
                eprintln!("{scene} on {}, threads {threads}: {:.3} ms", engine.name(), run.milliseconds_per_step);
                runs.push(run);
            }
        }
        let median = |mut runs: Vec<Measurement>| {
            runs.sort_by(|a, b| a.milliseconds_per_step.total_cmp(&b.milliseconds_per_step));
            runs.get(runs.len() / 2).cloned()
        };
        Ok(runs.into_iter().map(median).collect())
    }

    pub fn run(&self, engine: Engine, scene: &str, threads: u16) -> Result<Measurement, String> {
        self.run_with(engine, &["--scenes", scene], threads)
    }

    pub fn run_with<T: DeserializeOwned>(&self, engine: Engine, arguments: &[&str], threads: u16) -> Result<T, String> {
        let program = if engine.is_peer() { &self.native } else { &self.own };
        run_child(program, &[&["--engines", engine.name()], arguments].concat(), threads)
    }
}

fn run_child<T: DeserializeOwned>(program: &Path, arguments: &[&str], threads: u16) -> Result<T, String> {
    let threads = threads.to_string();
    let failed = |cause: String| format!("the run with `{}` failed: {cause}", arguments.join(" "));
    let output = Command::new(program)
        .args(["--once", "--threads", &threads])
        .args(arguments)
        .env("RAYON_NUM_THREADS", &threads)
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| failed(error.to_string()))?;
    // Box2D prints its warnings there too.
    let json: Option<&[u8]> =
        output.stdout.split(|&byte| byte == b'\n').find(|line| matches!(line.first(), Some(b'{' | b'[')));
    serde_json::from_slice(json.unwrap_or_default()).map_err(|_| failed(output.status.to_string()))
}

/// The peers get every instruction of this CPU at compile time. bevy_verlet2d gets no such flags.
fn build_peers(target: &Path) -> Result<(), String> {
    let status = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
        .args(["build", "--release", "--package", "compare", "--features", "peer-engines", "--target-dir"])
        .arg(target)
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env("RUSTFLAGS", "-C target-cpu=native")
        .env("CFLAGS", "-march=native")
        .status()
        .map_err(|error| format!("can't run cargo: {error}"))?;
    if status.success() { Ok(()) } else { Err("the peers did not build; Box2D needs a C compiler".to_owned()) }
}
