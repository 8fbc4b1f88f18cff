//! Charts of what the timeline has.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use egui_plot::{GridInput, GridMark, Line, Plot, VLine};

use crate::{
    bridge::{BodyState, body_state},
    inspector::{
        Inspector, Timeline,
        picking::body_above,
        theme::SERIES,
        widgets::{Described, at_right, figure, hint, title},
    },
    prelude::*,
    tuning::settings_of,
};

/// In points.
const HEIGHT: f32 = 62.0;
const AXIS_WIDTH: f32 = 34.0;
const PHASES: [&str; 6] = ["prepare", "integrate", "collide", "solve", "writeback", "despawn"];

/// A name, and values at the timeline's times.
type Series = (&'static str, Vec<[f64; 2]>);

pub(in crate::inspector) fn show(ui: &mut Ui, world: &World, inspector: &Inspector) {
    let timeline = world.resource::<Timeline>();
    let meter = settings_of(world).units_per_meter;
    if timeline.is_empty() {
        hint(ui, "The charts show what is recorded. Turn Record on.");
        return;
    }
    let body = inspector.selected.first().and_then(|&entity| body_above(world, entity));
    if let Some((body, mass)) = body.and_then(|body| Some((body, world.get::<ComputedMass>(body)?))) {
        ui.strong(title(world, body));
        let track = track_of(world, body);
        let series =
            |value: &dyn Fn(&BodyState) -> f32| track.iter().map(|(time, it)| [*time, value(it).into()]).collect();
        chart(ui, timeline, ("Speed", "m/s"), vec![("", series(&|it| it.velocity.length() / meter))]);
        chart(ui, timeline, ("Height", "m"), vec![("", series(&|it| it.pose.translation.y / meter))]);
        chart(
            ui,
            timeline,
            ("Energy", "J"),
            energies(track.iter().map(|(time, it)| (*time, it.energies(mass))), meter),
        );
    } else {
        hint(ui, "Select a body to chart its speed, height and energy.");
    }
    ui.strong("All bodies");
    chart(
        ui,
        timeline,
        ("Total energy", "J"),
        energies(timeline.readings.iter().map(|it| (it.time, it.energies)), meter),
    );
    let phase = |(index, name): (usize, &'static str)| {
        (name, timeline.readings.iter().map(|it| [it.time, 1e3 * it.laps[index].as_secs_f64()]).collect())
    };
    chart(ui, timeline, ("Time per phase", "ms"), PHASES.into_iter().enumerate().map(phase).collect());
}

fn track_of(world: &World, body: Entity) -> Vec<(f64, BodyState)> {
    let timeline = world.resource::<Timeline>();
    let slot = body_state(world, body).map(|(slot, _)| slot);
    let seen = timeline.frames.iter().filter_map(|frame| Some((frame.time, frame.snapshot.body_state(slot?)?)));
    seen.filter(|&(_, (then, _))| timeline.current_id(then) == body)
        .map(|(time, (_, sighting))| (time, sighting))
        .collect()
}

fn energies(readings: impl Iterator<Item = (f64, [f32; 2])> + Clone, meter: f32) -> Vec<Series> {
    let series = |weights: [f32; 2]| {
        let joules = |[kinetic, potential]: [f32; 2]| (kinetic * weights[0] + potential * weights[1]) / (meter * meter);
        readings.clone().map(|(time, energies)| [time, joules(energies).into()]).collect()
    };
    vec![("total", series([1.0, 1.0])), ("kinetic", series([1.0, 0.0])), ("potential", series([0.0, 1.0]))]
}

/// Two or three. The plot's own fade out in so low a chart.
fn round_marks(GridInput { bounds: (least, most), .. }: GridInput) -> Vec<GridMark> {
    let range = most - least;
    let decade = 10_f64.powf(((most - least) / 3.5).log10().floor());
    let step = [1.0, 2.0, 5.0, 10.0].into_iter().map(|it| it * decade).find(|&it| 3.5 * it >= range).unwrap_or(range);
    let values = (0..4_u8).map(|index| ((least / step).ceil() + f64::from(index)) * step);
    values.filter(|&value| value <= most).map(|value| GridMark { value, step_size: 5.0 * range }).collect()
}

fn chart(ui: &mut Ui, timeline: &Timeline, (name, unit): (&str, &str), series: Vec<Series>) {
    let now = timeline.now();
    let end = timeline.end();
    let at_now = |points: &[[f64; 2]]| points.iter().rfind(|point| point[0] <= now).map_or(0.0, |point| point[1]);
    let is_a_sum = series.len() == PHASES.len();
    let value: f64 =
        series.iter().take(if is_a_sum { PHASES.len() } else { 1 }).map(|(_, points)| at_now(points)).sum();
    ui.horizontal(|ui| {
        ui.label(name);
        at_right(ui, |ui| ui.label(format!("{} {unit}", figure(value))));
    });
    let plot = Plot::new(name).height(HEIGHT).include_x(-f64::from(timeline.max_seconds)).include_x(0.0).include_y(0.0);
    let plot = plot
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false);
    let plot =
        plot.show_axes([false, true]).show_grid([false, true]).y_axis_min_width(AXIS_WIDTH).y_grid_spacer(round_marks);
    let plot = plot.grid_color(ui.visuals().window_stroke.color).y_axis_formatter(|mark, _| figure(mark.value));
    let names: Vec<&str> = series.iter().map(|&(name, _)| name).collect();
    let lines = |plot: &mut egui_plot::PlotUi| {
        for ((name, points), color) in series.into_iter().zip(SERIES).rev() {
            let points: Vec<[f64; 2]> = points.into_iter().map(|[time, value]| [time - end, value]).collect();
            plot.line(Line::new(name, points).color(color));
        }
        if timeline.cursor.is_some() {
            plot.vline(VLine::new("now", now - end).color(egui::Color32::GRAY));
        }
    };
    plot.set_margin_fraction(egui::vec2(0.0, 0.1)).show(ui, lines).response.named(&format!("Chart of {name}"));
    if names.len() > 1 {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().interact_size.y = 0.0;
            for (name, color) in names.into_iter().zip(SERIES) {
                ui.label(egui::RichText::new(name).small().color(color));
            }
        });
    }
}
