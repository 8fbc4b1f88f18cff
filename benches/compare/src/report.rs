//! Prints the results as Markdown tables.

use crate::{engines::Engine, runner::Measurement};

pub struct Row {
    pub scene: String,
    pub threads: u16,
    /// One for each engine, if it can run the scene.
    pub results: Vec<Option<Measurement>>,
}

/// Returns whether bevy_verlet2d met every quality limit.
pub fn print(engines: &[Engine], rows: &[Row]) -> bool {
    let ours = engines.iter().position(|&engine| engine == Engine::Verlet);
    print_times(engines, rows, ours);
    print_quality(engines, rows, ours);
    rows.iter().filter_map(|row| row.results[ours?].as_ref()).flat_map(|it| &it.figures).all(|figure| figure.passes)
}

fn print_times(engines: &[Engine], rows: &[Row], ours: Option<usize>) {
    println!("\nMilliseconds a step and, in brackets, verlet's time divided by that engine's:\n");
    let names = engines.iter().map(|engine| engine.name());
    print_header(["Scene", "Threads"].into_iter().chain(names).chain(ours.map(|_| "verlet's spikes")));
    for row in rows {
        let own: Option<&Measurement> = ours.and_then(|ours| row.results[ours].as_ref());
        let cell = |(index, result): (usize, &Option<Measurement>)| {
            let Some(result) = result else { return String::new() };
            let time = result.milliseconds_per_step;
            match own.filter(|_| ours != Some(index)) {
                Some(own) => format!("{time:.3} ({:.2})", own.milliseconds_per_step / time),
                None => format!("{time:.3}"),
            }
        };
        let spike = own.map(|own| format!("{:.2}", own.spike));
        let cells = row.results.iter().enumerate().map(cell).chain(spike);
        print_row([row.scene.clone(), row.threads.to_string()].into_iter().chain(cells));
    }
}

fn print_quality(engines: &[Engine], rows: &[Row], ours: Option<usize>) {
    let judged: Vec<usize> = (0..engines.len()).filter(|&index| engines[index] != Engine::Empty).collect();
    if judged.is_empty() {
        return;
    }
    println!("\nQuality:\n");
    print_header(["Scene", "Figure", "Limit"].into_iter().chain(judged.iter().map(|&index| engines[index].name())));
    for row in rows.chunk_by(|a, b| a.scene == b.scene).map(|same_scene| &same_scene[0]) {
        let Some(first) = judged.iter().find_map(|&index| row.results[index].as_ref()) else { continue };
        for (line, figure) in first.figures.iter().enumerate() {
            let (least, most) = figure.limits;
            let limit = if least > 0.0 { format!("{least} to {most}") } else { most.to_string() };
            let cell = |&index: &usize| {
                let Some(figure) = row.results[index].as_ref().map(|it| &it.figures[line]) else {
                    return String::new();
                };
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
