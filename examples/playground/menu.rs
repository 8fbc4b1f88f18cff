//! The scene menu and the keys.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};
use bevy_verlet2d::prelude::*;

use crate::{
    camera::NARROW,
    gallery::EXHIBITS,
    scenes::{BENCHMARKS, SHOWCASE},
    stage::{Backdrop, Stage},
};

const WIDTH: f32 = 145.0;
/// The points that the menu's title and the time bar take.
const CLEARANCE: f32 = 150.0;

const CONTROLS: [(&str, &str); 7] = [
    ("Drag", "throw a body"),
    ("Right", "add bodies"),
    ("Wheel", "zoom"),
    ("Middle", "pan"),
    ("Space", "pause"),
    ("R", "restart"),
    ("F1", "hide the panel"),
];

pub fn plugin(app: &mut App) {
    app.add_systems(EguiPrimaryContextPass, show_menu);
    app.add_systems(Update, obey_keys);
}

fn show_menu(mut contexts: EguiContexts, mut stage: ResMut<Stage>, backdrop: Option<Single<&Backdrop>>) {
    let Ok(context) = contexts.ctx_mut() else { return };
    let screen: egui::Rect = context.content_rect();
    let window =
        egui::Window::new("Scenes").anchor(egui::Align2::LEFT_TOP, [10.0, 10.0]).default_width(WIDTH).resizable(false);
    window.default_open(screen.width() >= NARROW).show(context, |ui| {
        ui.set_width(WIDTH);
        let height: f32 = screen.height() - CLEARANCE;
        let area = egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height);
        area.show(ui, |ui| {
            ui.with_layout(egui::Layout::top_down_justified(egui::Align::LEFT), |ui| {
                contents(ui, &mut stage, backdrop.as_deref().copied())
            })
        });
    });
}

fn contents(ui: &mut egui::Ui, stage: &mut Stage, backdrop: Option<&Backdrop>) {
    let open: Option<&str> = backdrop.map(|backdrop| backdrop.name.as_str());
    let mut list = |ui: &mut egui::Ui, names: Vec<&str>| {
        for name in names.into_iter().filter(|&name| ui.selectable_label(open == Some(name), name).clicked()) {
            stage.next = Some(name.to_owned());
        }
    };
    list(ui, EXHIBITS.iter().map(|exhibit| exhibit.name).collect());
    for (title, entries) in [("Small scenes", &SHOWCASE[..]), ("Big piles and loads", &BENCHMARKS[..])] {
        let names: Vec<&str> = entries.iter().map(|&(name, _)| name).collect();
        let is_open: bool = open.is_some_and(|open| names.contains(&open));
        egui::CollapsingHeader::new(title).default_open(is_open).show(ui, |ui| list(ui, names));
    }
    ui.separator();
    if let Some(backdrop) = backdrop.filter(|backdrop| !backdrop.hint.is_empty()) {
        ui.vertical(|ui| ui.label(backdrop.hint));
    }
    if ui.button("Restart").on_hover_text("Undo brings back what you had").clicked() {
        stage.next = Some(stage.scene.clone());
    }
    ui.separator();
    egui::Grid::new("controls").show(ui, |ui| {
        for (input, effect) in CONTROLS {
            ui.strong(input);
            ui.label(effect);
            ui.end_row();
        }
    });
}

fn obey_keys(keys: Res<ButtonInput<KeyCode>>, mut stage: ResMut<Stage>, mut settings: ResMut<VerletSettings>) {
    if keys.just_pressed(KeyCode::KeyR) {
        stage.next = Some(stage.scene.clone());
    }
    if keys.just_pressed(KeyCode::Space) {
        settings.paused = !settings.paused;
    }
}
