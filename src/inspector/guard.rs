//! Keeps what is meant for a panel from the game, and obeys the inspector's own keys.

use bevy::{
    input::{
        keyboard::{Key, KeyboardInput},
        mouse::{AccumulatedMouseScroll, MouseButtonInput, MouseWheel},
    },
    prelude::*,
    window::PrimaryWindow,
};
use bevy_egui::{EguiContext, PrimaryEguiContext, egui};

use super::{Inspector, time::clock};

pub(super) fn has_work(inspector: Res<Inspector>, keys: Option<Res<ButtonInput<KeyCode>>>) -> bool {
    inspector.visible || inspector.hide_key.zip(keys).is_some_and(|(key, keys)| keys.just_pressed(key))
}

/// egui has read the input by now. Its own "wants input" is a frame old, so a click that comes with its move would leak.
pub(super) fn take_input(
    world: &mut World,
    contexts: &mut QueryState<&mut EguiContext, With<PrimaryEguiContext>>,
    windows: &mut QueryState<&Window, With<PrimaryWindow>>,
) {
    let &Inspector { visible, hide_key, pause_key, .. } = world.resource();
    if visible && let Ok(context) = contexts.single_mut(world).map(|mut context| context.get_mut().clone()) {
        let cursor = windows.single(world).ok().and_then(Window::cursor_position);
        if cursor.is_some_and(|cursor| is_on_a_panel(&context, cursor)) {
            swallow_pointer(world);
        }
        if context.text_edit_focused() {
            swallow_keys::<KeyCode>(world);
            swallow_keys::<Key>(world);
            clear::<KeyboardInput>(world);
        }
    }
    let is_hit = |key: Option<KeyCode>| {
        key.zip(world.get_resource()).is_some_and(|(key, keys)| ButtonInput::just_pressed(keys, key))
    };
    let (hides, pauses) = (is_hit(hide_key), is_hit(pause_key) && visible);
    if hides {
        world.resource_mut::<Inspector>().visible = !visible;
    }
    if pauses {
        clock::toggle(world);
    }
}

/// Where the inspector was drawn into an app's own `Ui`, and in which of egui's frames.
#[derive(Clone)]
struct Claim(egui::Rect, u64);

/// A side panel has no layer of its own to be known by.
pub(super) fn claim(ui: &egui::Ui) {
    let claim = Claim(ui.max_rect().intersect(ui.clip_rect()), ui.ctx().cumulative_frame_nr());
    ui.data_mut(|data| data.insert_temp(egui::Id::NULL, claim));
}

pub(super) fn is_on_a_panel(context: &egui::Context, cursor: Vec2) -> bool {
    let (point, frame) = (egui::pos2(cursor.x, cursor.y) / context.zoom_factor(), context.cumulative_frame_nr());
    let claim = context.data(|data| data.get_temp(egui::Id::NULL));
    claim.is_some_and(|Claim(area, then)| frame <= then + 1 && area.contains(point))
        || context.layer_id_at(point).is_some_and(|layer| layer.order != egui::Order::Background)
        || context.egui_is_using_pointer()
}

/// A drag that began in the world goes on.
fn swallow_pointer(world: &mut World) {
    let Some(mut buttons) = world.get_resource_mut::<ButtonInput<MouseButton>>() else { return };
    let pressed: Vec<MouseButton> = buttons.get_just_pressed().copied().collect();
    pressed.into_iter().for_each(|button| buttons.reset(button));
    if buttons.get_just_released().len() == 0 {
        clear::<MouseButtonInput>(world);
    }
    world.get_resource_mut::<AccumulatedMouseScroll>().into_iter().for_each(|mut scroll| scroll.delta = Vec2::ZERO);
    clear::<MouseWheel>(world);
}

/// A key that was held already is let go, so that the game hears of it.
fn swallow_keys<K: Clone + Eq + core::hash::Hash + Send + Sync + 'static>(world: &mut World) {
    let Some(mut keys) = world.get_resource_mut::<ButtonInput<K>>() else { return };
    let pressed: Vec<K> = keys.get_just_pressed().cloned().collect();
    pressed.into_iter().for_each(|key| keys.reset(key));
    keys.release_all();
}

fn clear<M: Message>(world: &mut World) {
    world.get_resource_mut::<Messages<M>>().into_iter().for_each(|mut messages| messages.clear());
}
