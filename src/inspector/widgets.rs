//! Small parts that the panels share.

use bevy::prelude::*;
use bevy_egui::egui::{self, Response, Ui};

use super::history::History;
use crate::{
    components::{ShapeComponent, for_each_component, is_a_link},
    prelude::*,
};

/// A number with about four digits that matter.
pub(super) fn figure(number: impl Into<f64>) -> String {
    let number: f64 = number.into();
    match number.abs() {
        size if size.is_infinite() => if number > 0.0 { "∞" } else { "-∞" }.into(),
        size if size < 1e-9 => "0".into(),
        size if !(1e-4..1e7).contains(&size) => format!("{number:.2e}"),
        size => {
            let text = format!("{number:.*}", (3.0 - size.log10().floor()).clamp(0.0, 5.0) as usize);
            if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
        }
    }
}

/// What an entity with no name is called, before its id.
pub(super) fn sort_of(entity: EntityRef) -> &'static str {
    for_each_component!(shapes, S => if entity.contains::<S>() {
        return S::NAME;
    });
    let sorts = [
        (entity.contains::<TileCollider>(), "Tile map"),
        (entity.contains::<PriorPosition>(), "Body"),
        (entity.contains::<Link>(), "Link"),
        (entity.contains::<Pressure>(), "Pressure"),
        (is_a_link(entity), "Joint"),
    ];
    sorts.into_iter().find_map(|(is, sort)| is.then_some(sort)).unwrap_or("Entity")
}

/// On one line, and of a length that fits.
pub(super) fn title(world: &World, entity: Entity) -> String {
    const LONGEST: usize = 48;
    match (world.get_entity(entity), world.get::<Name>(entity)) {
        (_, Some(name)) if !name.trim().is_empty() => {
            let letters = name.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
            letters.take(LONGEST).chain(name.chars().nth(LONGEST).map(|_| '…')).collect()
        }
        (Ok(holder), _) => format!("{} {entity}", sort_of(holder)),
        _ if entity == Entity::PLACEHOLDER => "Nothing yet".into(),
        _ => format!("{entity}, which is gone"),
    }
}

/// The first paragraph of a doc comment, with no markup.
pub(super) fn summary(docs: Option<&str>) -> Option<String> {
    let lines: Vec<&str> = docs?.lines().map(str::trim).take_while(|line| !line.is_empty()).collect();
    let text = lines.join(" ");
    let mut pieces = text.split("](");
    let unlinked =
        pieces.next().into_iter().chain(pieces.map(|piece| piece.split_once(')').map_or(piece, |(_, rest)| rest)));
    Some(unlinked.collect::<String>().replace("Self::", "").replace(['[', ']', '`', '*'], ""))
        .filter(|text| !text.is_empty())
}

pub(super) trait Described {
    /// Sets what a screen reader calls it.
    fn named(self, name: &str) -> Self;

    fn with_docs(self, docs: Option<&str>) -> Self;
}

impl Described for Response {
    fn named(self, name: &str) -> Self {
        self.ctx.accesskit_node_builder(self.id, |node| node.set_label(name));
        self
    }

    fn with_docs(self, docs: Option<&str>) -> Self {
        if docs.is_none() { self } else { self.on_hover_ui(|ui| _ = summary(docs).map(|text| ui.label(text))) }
    }
}

/// Returns whether it was clicked.
pub(super) fn icon_button(ui: &mut Ui, icon: &str, name: &str) -> bool {
    let button = egui::Button::new(icon).frame_when_inactive(false).min_size(egui::vec2(20.0, 0.0));
    ui.add(button).named(name).on_hover_text(name).clicked()
}

/// Lays `contents` out from the right edge.
pub(super) fn at_right<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), contents).inner
}

pub(super) fn card<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let frame = egui::Frame::NONE.fill(ui.visuals().faint_bg_color).corner_radius(4).inner_margin(egui::vec2(6.0, 4.0));
    let filled = |ui: &mut Ui| {
        ui.set_min_width(ui.available_width());
        contents(ui)
    };
    frame.show(ui, filled).inner
}

pub(super) fn hint(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.add(egui::Label::new(egui::RichText::new(text).weak()).wrap())
}

pub(super) fn code(ui: &mut Ui, text: String) {
    ui.add(egui::Label::new(egui::RichText::new(text).monospace().size(10.5)).wrap());
}

/// A path that is seen from the folder above the assets, as the asset server wants it.
pub(super) fn within_assets(path: &str) -> &str {
    path.split_once('/').map_or(path, |(_, rest)| rest)
}

/// Shows the last `outcome` of some buttons until the next edit, after which "Saved" would be untrue. An `Err` stands out.
pub(super) fn report(
    ui: &mut Ui,
    world: &World,
    buttons: impl core::hash::Hash + core::fmt::Debug,
    outcome: Option<Result<String, String>>,
) {
    let id = egui::Id::new(("verlet outcome", buttons));
    let &History { revision, scene, .. } = world.resource();
    if let Some(outcome) = outcome {
        ui.data_mut(|data| data.insert_temp(id, ([revision, scene], outcome)));
    }
    match ui.data(|data| data.get_temp::<([u64; 2], Result<String, String>)>(id)).filter(|it| it.0 == [revision, scene])
    {
        Some((_, Ok(news))) if !news.is_empty() => _ = ui.label(news),
        Some((_, Err(cause))) => _ = ui.colored_label(ui.visuals().warn_fg_color, cause),
        _ => {}
    }
}

/// Tells the drag that is under way from all others.
pub(super) fn gesture(ui: &Ui) -> Option<u64> {
    ui.input(|input| input.pointer.press_start_time()).map(f64::to_bits)
}
