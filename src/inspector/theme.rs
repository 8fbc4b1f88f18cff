//! The inspector's colours.

use bevy::prelude::*;
use bevy_egui::{
    EguiContext, PrimaryEguiContext,
    egui::{self, Color32},
};

pub(super) const SERIES: [Color32; 6] = [
    Color32::from_rgb(96, 165, 250),
    Color32::from_rgb(251, 191, 36),
    Color32::from_rgb(52, 211, 153),
    Color32::from_rgb(244, 114, 182),
    Color32::from_rgb(167, 139, 250),
    Color32::from_rgb(148, 163, 184),
];

/// Each camera has a context of its own.
pub(super) fn apply(mut contexts: Query<&mut EguiContext, Added<PrimaryEguiContext>>) {
    for mut context in &mut contexts {
        context.get_mut().set_theme(egui::Theme::Dark);
        context.get_mut().style_mut_of(egui::Theme::Dark, |style| paint(&mut style.visuals));
    }
}

fn paint(visuals: &mut egui::Visuals) {
    let shade = |light: u8| Color32::from_rgb(light, light + 4, light + 18);
    visuals.window_fill = shade(28);
    visuals.faint_bg_color = shade(36);
    visuals.extreme_bg_color = shade(16);
    visuals.window_stroke.color = shade(56);
    visuals.window_shadow = egui::Shadow::NONE;
    visuals.selection.bg_fill = Color32::from_rgb(48, 96, 168);
    visuals.selection.stroke.color = Color32::WHITE;
    visuals.weak_text_color = Some(shade(140));
    visuals.warn_fg_color = SERIES[1];
    visuals.slider_trailing_fill = true;
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke.color = shade(52);
    widgets.noninteractive.fg_stroke.color = shade(185);
    widgets.inactive.fg_stroke.color = shade(215);
    for (state, light) in [(&mut widgets.open, 44), (&mut widgets.inactive, 56), (&mut widgets.hovered, 74)] {
        state.bg_fill = shade(light);
        state.weak_bg_fill = shade(light);
    }
}
