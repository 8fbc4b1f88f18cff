//! The scene menu and the keys.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui, input::egui_wants_any_keyboard_input};
use bevy_verlet2d::prelude::*;

use crate::{
    scenes::{BENCHMARKS, Entry, SHOWCASE},
    stage::Stage,
};

const WIDTH: f32 = 145.0;

const CONTROLS: [(&str, &str); 7] = [
    ("Drag", "throw a body"),
    ("Click", "add boxes"),
    ("Right", "add balls"),
    ("Wheel", "zoom"),
    ("Middle", "pan"),
    ("Space", "pause"),
    ("R", "reset"),
];

pub fn plugin(app: &mut App) {
    app.add_systems(EguiPrimaryContextPass, show_menu);
    app.add_systems(Update, obey_keys.run_if(not(egui_wants_any_keyboard_input)));
}

/// Matches the panels to the scene behind them.
fn apply_theme(visuals: &mut egui::Visuals) {
    let shade = |light: u8| egui::Color32::from_rgb(light, light + 4, light + 18);
    visuals.window_fill = shade(28);
    visuals.window_stroke.color = shade(52);
    visuals.window_shadow = egui::Shadow::NONE;
    visuals.selection.bg_fill = egui::Color32::from_rgb(48, 96, 168);
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke.color = shade(52);
    widgets.noninteractive.fg_stroke.color = shade(175);
    widgets.inactive.fg_stroke.color = shade(210);
    for (state, light) in [(&mut widgets.open, 38), (&mut widgets.inactive, 52), (&mut widgets.hovered, 70)] {
        (state.bg_fill, state.weak_bg_fill) = (shade(light), shade(light));
    }
}

fn show_menu(mut contexts: EguiContexts, mut stage: ResMut<Stage>, mut themed: Local<bool>) {
    let Ok(context) = contexts.ctx_mut() else { return };
    if !std::mem::replace(&mut *themed, true) {
        context.set_theme(egui::Theme::Dark);
        context.style_mut_of(egui::Theme::Dark, |style| apply_theme(&mut style.visuals));
    }
    egui::Window::new("Scenes")
        .anchor(egui::Align2::LEFT_TOP, [12.0, 12.0])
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
            (stage.scene, stage.reload) = (name.to_owned(), true);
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
