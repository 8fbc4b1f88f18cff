//! The scene menu and the keys.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};
use bevy_verlet2d::prelude::*;

use crate::{
    scenes::{BENCHMARKS, Entry, SHOWCASE},
    stage::Stage,
};

const WIDTH: f32 = 145.0;

const CONTROLS: [(&str, &str); 7] = [
    ("Drag", "throw a body"),
    ("Right", "add bodies"),
    ("Wheel", "zoom"),
    ("Middle", "pan"),
    ("Space", "pause"),
    ("R", "reset"),
    ("F1", "hide the inspector"),
];

pub fn plugin(app: &mut App) {
    app.add_systems(EguiPrimaryContextPass, show_menu);
    app.add_systems(Update, obey_keys);
}

fn show_menu(mut contexts: EguiContexts, mut stage: ResMut<Stage>) {
    let Ok(context) = contexts.ctx_mut() else { return };
    egui::Window::new("Scenes")
        .anchor(egui::Align2::LEFT_TOP, [10.0, 10.0])
        .default_width(WIDTH)
        .resizable(false)
        .show(context, |ui| {
            ui.set_width(WIDTH);
            ui.with_layout(egui::Layout::top_down_justified(egui::Align::LEFT), |ui| {
                list(ui, &SHOWCASE, &mut stage);
                let is_open = BENCHMARKS.iter().any(|&(name, _)| name == stage.scene);
                egui::CollapsingHeader::new("Benchmarks")
                    .default_open(is_open)
                    .show(ui, |ui| list(ui, &BENCHMARKS, &mut stage));
            });
            ui.separator();
            if ui.vertical_centered_justified(|ui| ui.button("Reset")).inner.clicked() {
                stage.reload = true;
            }
            ui.separator();
            egui::Grid::new("controls").show(ui, |ui| {
                for (input, effect) in CONTROLS {
                    ui.strong(input);
                    ui.label(effect);
                    ui.end_row();
                }
            });
        });
}

fn list(ui: &mut egui::Ui, entries: &[Entry], stage: &mut Stage) {
    for &(name, _) in entries {
        if ui.selectable_label(stage.scene == name, name).clicked() {
            stage.scene = name.to_owned();
            stage.reload = true;
        }
    }
}

fn obey_keys(keys: Res<ButtonInput<KeyCode>>, mut stage: ResMut<Stage>, mut settings: ResMut<VerletSettings>) {
    if keys.just_pressed(KeyCode::KeyR) {
        stage.reload = true;
    }
    if keys.just_pressed(KeyCode::Space) {
        settings.paused = !settings.paused;
    }
}
