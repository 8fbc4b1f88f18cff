//! The time bar.

use bevy::prelude::*;
use bevy_egui::egui::{self, Button, Ui};

use crate::{
    bridge::is_netcode_in_charge,
    inspector::{
        Inspector, Timeline,
        time::{self, clock, forecast::Forecast, input},
        widgets::{Described, at_right, figure},
    },
};

const SPEEDS: [f32; 6] = [0.05, 0.1, 0.25, 0.5, 1.0, 2.0];
/// In points.
const FIELD_WIDTH: f32 = 58.0;

const WHAT_IS_REWOUND: &str = "Rewound: the physics, and the components and resources that are registered with \
    add_to_snapshots. What you have tuned or built here stays as it is now.\n\n\
    Not rewound: any other component or resource, and the game's clock. Replay feeds back the input that is registered \
    with add_to_replays. A despawned entity comes back under a new id, \
    with only its registered and reflected components.";

pub(in crate::inspector) fn show(ui: &mut Ui, world: &mut World) {
    scrubber(ui, world);
    ui.horizontal_wrapped(|ui| {
        buttons(ui, world);
        speed(ui, world);
        ui.separator();
        status(ui, world);
    });
}

fn scrubber(ui: &mut Ui, world: &mut World) {
    let timeline = world.resource::<Timeline>();
    let end = timeline.end();
    let reach = f64::from(timeline.seconds());
    let now = timeline.now() - timeline.end();
    let mut slid = now;
    let mut typed = now;
    ui.add_enabled_ui(timeline.frames.len() > 1, |ui| {
        ui.horizontal(|ui| {
            ui.spacing_mut().slider_width = ui.available_width() - FIELD_WIDTH - ui.spacing().item_spacing.x;
            let slider = egui::Slider::new(&mut slid, -reach.max(1e-3)..=0.0).show_value(false).smart_aim(false);
            ui.add(slider.clamping(egui::SliderClamping::Edits)).named("Timeline");
            let field =
                egui::DragValue::new(&mut typed).speed(0.01).fixed_decimals(2).suffix(" s").update_while_editing(false);
            ui.add_sized([FIELD_WIDTH, ui.spacing().interact_size.y], field).named("Timeline");
        });
    });
    if let Some(wanted) = [slid, typed].into_iter().find(|&wanted| wanted != now && wanted.is_finite()) {
        time::seek(world, end + wanted);
    }
}

fn buttons(ui: &mut Ui, world: &mut World) {
    let timeline = world.resource::<Timeline>();
    let is_paused = clock::looks_paused(world);
    let before = timeline.cursor.or(timeline.frames.len().checked_sub(1)).and_then(|here| here.checked_sub(1));
    let before = before.map(|index| timeline.frames[index].time);
    let can_replay = timeline.frames.len() > 1;
    let pause = ui.add(
        Button::new(if is_paused { "Resume" } else { "Pause" }).selected(is_paused).min_size(egui::vec2(62.0, 0.0)),
    );
    if world
        .resource::<Inspector>()
        .pause_key
        .into_iter()
        .fold(pause, |it, key| it.on_hover_text(format!("{key:?}")))
        .clicked()
    {
        clock::toggle(world);
    }
    if ui.add_enabled(before.is_some(), Button::new("Back")).on_hover_text("Rewinds by one step").clicked()
        && let Some(time) = before
    {
        time::seek(world, time);
    }
    if ui
        .add_enabled(!is_netcode_in_charge(world), Button::new("Step"))
        .on_hover_text("Takes one step, and pauses")
        .clicked()
    {
        time::step(world);
    }
    let hover = "Runs again from where you last rewound to, with the values that you have tuned since. The earlier run is the ghost";
    if ui.add_enabled(can_replay, Button::new("Replay")).on_hover_text(hover).clicked() {
        time::replay(world);
    }
}

fn speed(ui: &mut Ui, world: &mut World) {
    let Some(mut time) = world.get_resource_mut::<Time<Virtual>>() else { return };
    let current = time.relative_speed();
    let label = |speed: f32| format!("{}×", figure(speed));
    let list = |ui: &mut Ui| {
        SPEEDS.into_iter().filter(|&speed| ui.selectable_label(speed == current, label(speed)).clicked()).last()
    };
    let menu = egui::ComboBox::from_id_salt("speed").selected_text(label(current)).width(FIELD_WIDTH).show_ui(ui, list);
    menu.response.named("Speed of time").on_hover_text("Slow motion, for the whole game");
    if let Some(speed) = menu.inner.flatten() {
        time.set_relative_speed(speed);
    }
}

fn status(ui: &mut Ui, world: &mut World) {
    if is_netcode_in_charge(world) {
        ui.weak("The rollback session has the say over time.");
        return;
    }
    if input::is_playing(world)
        && ui.button("Take over").on_hover_text("Your recorded input is being replayed").clicked()
    {
        input::set_playing(world, false);
    }
    let ahead = world.get_resource::<Forecast>().filter(|it| !it.paths.is_empty()).map(|it| it.seconds);
    let mut timeline = world.resource_mut::<Timeline>();
    ui.checkbox(&mut timeline.recording, "Record")
        .on_hover_text("Keeps a snapshot of each step, which takes time and memory");
    ui.label(format!("{:.1} s in {:.0} MB", timeline.seconds(), timeline.bytes() as f64 / 1e6));
    if let Some(seconds) = ahead {
        let hover = "The orange path. It has the physics alone, and none of your game's systems outside VerletStep";
        ui.colored_label(ui.visuals().warn_fg_color, format!("{seconds:.1} s predicted")).on_hover_text(hover);
    }
    if ui.available_size_before_wrap().x > 260.0 {
        at_right(ui, |ui| ui.weak("Rewinds only physics and registered state"))
    } else {
        ui.add(egui::Label::new(egui::RichText::new("What rewinds?").weak()).extend())
    }
    .on_hover_text(WHAT_IS_REWOUND);
}
