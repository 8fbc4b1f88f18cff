//! The palette's buttons.

use bevy::prelude::*;
use bevy_egui::egui::{self, Button, Ui};

use crate::inspector::{
    build::{
        Palette, Tool,
        joints::JOINTS,
        things::{OTHERS, SHAPES},
    },
    history::History,
    time::clock,
    widgets::hint,
};

const COLUMNS: f32 = 3.0;

pub(in crate::inspector) fn show(ui: &mut Ui, world: &mut World) {
    let palette: &mut Palette = world.resource_mut::<Palette>().into_inner();
    let mut taken: Option<Option<Tool>> = None;
    ui.horizontal(|ui| {
        let select = ui.add(Button::new("Select").selected(palette.tool.is_none()));
        taken = select.on_hover_text("Puts the tool down (Esc)").clicked().then_some(None);
        ui.checkbox(&mut palette.sketch.is_fixed, "Fixed")
            .on_hover_text("New shapes stay put. Otherwise they are bodies, and fall");
        ui.checkbox(&mut palette.snaps, "Snap")
            .on_hover_text("To a grid, to centres and to 5°. Hold Ctrl for the opposite");
        ui.checkbox(&mut palette.pauses, "Auto-pause")
            .on_hover_text("Taking a tool pauses, so that parts stay where you put them");
    });
    let groups: Vec<(&str, Vec<Tool>)> = vec![
        ("Shapes", SHAPES.iter().map(Tool::Thing).collect()),
        ("Joints and links", JOINTS.iter().map(Tool::Joint).collect()),
        ("Soft things and fields", OTHERS.iter().map(Tool::Thing).collect()),
        #[cfg(feature = "fluids")]
        ("Fluids", crate::inspector::build::fluids::FLUIDS.iter().map(Tool::Thing).collect()),
    ];
    for (title, tools) in groups {
        ui.strong(title);
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = egui::Vec2::splat(3.0);
            let size = egui::vec2((ui.available_width() / COLUMNS).floor() - 3.0, 20.0);
            for tool in tools {
                let is_in_hand: bool = palette.tool.is_some_and(|it| it.name() == tool.name());
                if ui
                    .add_sized(size, Button::new(tool.name()).selected(is_in_hand))
                    .on_hover_text(tool.hint())
                    .clicked()
                {
                    taken = Some(Some(tool).filter(|_| !is_in_hand));
                }
            }
        });
    }
    ui.separator();
    hint(
        ui,
        palette.tool.map_or("Take a tool, and draw in the world. Select something to get its handles.", Tool::hint),
    );
    if ui.input(|input| input.key_pressed(egui::Key::Escape)) {
        // It drops a half-drawn outline first.
        taken = Some(palette.tool.filter(|_| !palette.sketch.points.is_empty()));
    }
    if let Some(tool) = taken {
        palette.take(tool);
        if tool.is_some() && palette.pauses && !clock::is_paused(world) {
            clock::set_paused(world, true);
        }
        world.resource_mut::<History>().refusal = None;
    }
}
