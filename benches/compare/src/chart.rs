//! Draws the large scenes' ratios to Box2D as a bar chart.

use std::{error::Error, path::Path};

use plotters::{
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use crate::{engines::Engine, report::Row, runner::scene_named};

/// In a smaller scene, most of the time is Bevy's own frame.
const FEWEST_BODIES: usize = 2000;

/// For each thread count.
const COLORS: [RGBColor; 3] = [RGBColor(31, 119, 180), RGBColor(255, 160, 60), RGBColor(90, 170, 90)];

const PIXELS_PER_SCENE: u32 = 30;

pub fn draw(path: &Path, engines: &[Engine], rows: &[Row]) -> Result<(), Box<dyn Error>> {
    let ratio = |row: &Row| {
        let time = |engine: Engine| row.results[engines.iter().position(|&it| it == engine)?].as_ref();
        Some(time(Engine::Verlet)?.milliseconds_per_step / time(Engine::Box2d)?.milliseconds_per_step)
    };
    let is_large = |rows: &&[Row]| scene_named(&rows[0].scene).is_ok_and(|it| it.bodies().count() > FEWEST_BODIES);
    let mut scenes: Vec<&[Row]> = rows.chunk_by(|a, b| a.scene == b.scene).filter(is_large).collect();
    scenes.sort_by(|a, b| ratio(&b[0]).unwrap_or(0.0).total_cmp(&ratio(&a[0]).unwrap_or(0.0)));
    let first: &[Row] = scenes.first().ok_or(format!("no scene has over {FEWEST_BODIES} bodies"))?;
    let widest: f64 = scenes.iter().copied().flatten().filter_map(ratio).fold(1.0, f64::max);

    let area = SVGBackend::new(path, (720, 90 + PIXELS_PER_SCENE * scenes.len() as u32)).into_drawing_area();
    area.fill(&WHITE)?;
    let height: f64 = scenes.len() as f64;
    let mut chart = ChartBuilder::on(&area)
        .margin(16)
        .margin_left(110)
        .x_label_area_size(44)
        .build_cartesian_2d(0.0..1.1 * widest, 0.0..height)?;
    let font = ("sans-serif", 16).into_font();
    let mut mesh = chart.configure_mesh();
    mesh.disable_mesh().label_style(font.clone()).x_desc("A whole Bevy frame, over Box2D's bare step").draw()?;
    chart.draw_series([PathElement::new([(1.0, 0.0), (1.0, height)], RGBColor(150, 150, 150))])?;
    let aligned = |size: f64, side: HPos| TextStyle::from(font.resize(size)).pos(Pos::new(side, VPos::Center));
    for (place, rows) in (0..).zip(&scenes) {
        let (x, y): (i32, i32) = chart.backend_coord(&(0.0, f64::from(place) + 0.5));
        area.draw_text(&rows[0].scene, &aligned(16.0, HPos::Right), (x - 8, y))?;
    }
    let thickness: f64 = 0.8 / first.len() as f64;
    for (index, (row, &color)) in first.iter().zip(COLORS.iter().cycle()).enumerate() {
        let top = |place: usize| place as f64 + 0.9 - thickness * index as f64;
        let bars = scenes.iter().enumerate().filter_map(|(place, rows)| Some((ratio(&rows[index])?, top(place))));
        let label = |(ratio, top): (f64, f64)| {
            Text::new(format!("{ratio:.2}"), (ratio + 0.005 * widest, top - 0.5 * thickness), aligned(13.0, HPos::Left))
        };
        chart.draw_series(bars.clone().map(label))?;
        chart
            .draw_series(
                bars.map(|(ratio, top)| Rectangle::new([(0.0, top), (ratio, top - thickness)], color.filled())),
            )?
            .label(format!("Threads: {}", row.threads))
            .legend(move |(x, y)| Rectangle::new([(x, y - 5), (x + 14, y + 5)], color.filled()));
    }
    chart.configure_series_labels().position(SeriesLabelPosition::UpperRight).label_font(font.clone()).draw()?;
    Ok(area.present()?)
}
