//! Prints the results as Markdown tables.

use crate::{engines::Engine, runner::Measurement};

pub struct Row {
    pub scene: String,
    pub threads: u16,
    /// One for each engine.
    pub results: Vec<Measurement>,
}

/// Returns whether bevy_verlet2d met every quality limit.
pub fn print(engines: &[Engine], rows: &[Row]) -> bool {
    let ours = engines.iter().position(|&engine| engine == Engine::Verlet);
    print_times(engines, rows, ours);
    print_quality(engines, rows, ours);
    rows.iter().all(|row| ours.is_none_or(|ours| row.results[ours].figures.iter().all(|figure| figure.passes)))
}

fn print_times(engines: &[Engine], rows: &[Row], ours: Option<usize>) {
    println!("\nMilliseconds a step and, in brackets, verlet's time divided by that engine's:\n");
    let names = engines.iter().map(|engine| engine.name());
    print_header(["Scene", "Threads"].into_iter().chain(names).chain(ours.map(|_| "verlet's spikes")));
    for row in rows {
        let cell = |(index, result): (usize, &Measurement)| {
            let time = result.milliseconds_per_step;
            match ours.filter(|&ours| ours != index) {
                Some(ours) => format!("{time:.3} ({:.2})", row.results[ours].milliseconds_per_step / time),
                None => format!("{time:.3}"),
            }
        };
        let spike = ours.map(|ours| format!("{:.2}", row.results[ours].spike));
        let cells = row.results.iter().enumerate().map(cell).chain(spike);
        print_row([row.scene.clone(), row.threads.to_string()].into_iter().chain(cells));
    }
}

fn print_quality(engines: &[Engine], rows: &[Row], ours: Option<usize>) {
    let judged: Vec<usize> = (0..engines.len()).filter(|&index| engines[index] != Engine::Empty).collect();
    let Some(&first) = judged.first() else { return };
    println!("\nQuality:\n");
    print_header(["Scene", "Figure", "Limit"].into_iter().chain(judged.iter().map(|&index| engines[index].name())));
    for row in rows.chunk_by(|a, b| a.scene == b.scene).map(|same_scene| &same_scene[0]) {
        for (line, figure) in row.results[first].figures.iter().enumerate() {
            let (least, most) = figure.limits;
            let limit = if least > 0.0 { format!("{least} to {most}") } else { most.to_string() };
            let cell = |&index: &usize| {
                let figure = &row.results[index].figures[line];
                let value = figure.value.unwrap_or(f32::NAN);
                let verdict = if Some(index) == ours && !figure.passes { " FAILS" } else { "" };
                format!("{value:.*}{verdict}", if value.fract() == 0.0 { 0 } else { 3 })
            };
            print_row([row.scene.clone(), figure.label.clone(), limit].into_iter().chain(judged.iter().map(cell)));
        }
    }
}

pub fn print_header<'a>(titles: impl Iterator<Item = &'a str> + Clone) {
    print_row(titles.clone().map(str::to_owned));
    print_row(titles.map(|_| "---".to_owned()));
}

pub fn print_row(cells: impl Iterator<Item = String>) {
    println!("| {} |", cells.collect::<Vec<String>>().join(" | "));
}
