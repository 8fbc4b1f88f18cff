//! Keeps what is meant for a panel from the game, and obeys the inspector's own keys.

use bevy::{
    camera::NormalizedRenderTarget,
    ecs::{entity::ContainsEntity, system::SystemState},
    input::{
        keyboard::{Key, KeyboardInput},
        mouse::{AccumulatedMouseScroll, MouseButtonInput, MouseWheel},
    },
    prelude::*,
};
use bevy_egui::{EguiContext, EguiInput, PrimaryEguiContext, egui};
use bevy_picking::{
    PickingSystems,
    hover::{HoverMap, generate_hovermap, update_interactions},
    pointer::{PointerId, PointerLocation},
};

use super::{Inspector, rest, screens::Screens, time::clock};

pub(super) fn has_work(inspector: Res<Inspector>, keys: Option<Res<ButtonInput<KeyCode>>>) -> bool {
    inspector.visible || inspector.hide_key.zip(keys).is_some_and(|(key, keys)| keys.just_pressed(key))
}

/// egui has read the input by now. Its own "wants input" is a frame old, so a click that comes with its move would leak.
pub(super) fn take_input(
    world: &mut World,
    contexts: &mut QueryState<&mut EguiContext, With<PrimaryEguiContext>>,
    screens: &mut SystemState<Screens<'static, 'static>>,
) {
    let &Inspector { visible, hide_key, pause_key, .. } = world.resource();
    if visible && let Ok(context) = contexts.single_mut(world).map(|mut context| context.get_mut().clone()) {
        let cursor = screens.get(world).ok().and_then(|screens| screens.cursor());
        if cursor.is_some_and(|cursor| is_on_a_panel(&context, cursor)) {
            swallow_pointer(world);
        } else if context.memory(|memory| memory.focused().is_none()) && !rest::does_the_app_draw(world) {
            _ = world.run_system_cached(leave_tab_to_the_game);
        }
        swallow_touches(world, &context);
        if context.text_edit_focused() {
            swallow_keys::<KeyCode>(world);
            swallow_keys::<Key>(world);
            clear::<KeyboardInput>(world);
        }
    }
    let is_hit = |key: Option<KeyCode>| {
        key.zip(world.get_resource()).is_some_and(|(key, keys)| ButtonInput::just_pressed(keys, key))
    };
    let hides = is_hit(hide_key);
    let pauses = is_hit(pause_key) && visible;
    if hides {
        world.resource_mut::<Inspector>().visible = !visible;
    }
    if pauses {
        clock::toggle(world);
    }
}

/// egui would focus a widget, which would then take the game's Space and Enter.
fn leave_tab_to_the_game(mut input: Single<&mut EguiInput, With<PrimaryEguiContext>>) {
    input.events.retain(|event| !matches!(event, egui::Event::Key { key: egui::Key::Tab, .. }));
}

pub(super) fn keep_from_picking(app: &mut App) {
    let unhover = unhover.run_if(super::is_visible).run_if(resource_exists::<HoverMap>);
    app.add_systems(
        PreUpdate,
        unhover.in_set(PickingSystems::Hover).after(generate_hovermap).before(update_interactions),
    );
}

/// A pointer on a panel is over nothing. A hit on the camera, as `bevy_egui` can report, would bubble up to the game's
/// entities, and would come a frame late.
fn unhover(
    mut contexts: Query<&mut EguiContext, With<PrimaryEguiContext>>,
    screens: Screens,
    pointers: Query<(&PointerId, &PointerLocation)>,
    mut hovered: ResMut<HoverMap>,
) {
    let (Ok(mut context), Some((window, _))) = (contexts.single_mut(), screens.panel_window()) else { return };
    for (id, location) in pointers.iter().filter_map(|(id, location)| Some((id, location.location()?))) {
        let is_in_the_window: bool =
            matches!(location.target, NormalizedRenderTarget::Window(it) if it.entity() == window);
        if is_in_the_window
            && is_on_a_panel(context.get_mut(), location.position)
            && let Some(entities) = hovered.get_mut(id)
        {
            entities.clear();
        }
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
    let point = egui::pos2(cursor.x, cursor.y) / context.zoom_factor();
    let frame = context.cumulative_frame_nr();
    let claim = context.data(|data| data.get_temp(egui::Id::NULL));
    claim.is_some_and(|Claim(area, then)| frame <= then + 1 && area.contains(point))
        || context.layer_id_at(point).is_some_and(|layer| layer.order != egui::Order::Background)
        || context.egui_is_using_pointer()
}

/// A drag that began in the world goes on.
fn swallow_pointer(world: &mut World) {
    let Some(mut buttons) = world.get_resource_mut::<ButtonInput<MouseButton>>() else { return };
    let pressed: Vec<MouseButton> = buttons.get_just_pressed().copied().collect();
    for button in pressed {
        buttons.reset(button);
    }
    if buttons.get_just_released().len() == 0 {
        clear::<MouseButtonInput>(world);
    }
    if let Some(mut scroll) = world.get_resource_mut::<AccumulatedMouseScroll>() {
        scroll.delta = Vec2::ZERO;
    }
    clear::<MouseWheel>(world);
}

fn swallow_touches(world: &mut World, context: &egui::Context) {
    let Some(touches) = world.get_resource::<Touches>() else { return };
    let on_panels = touches.iter_just_pressed().filter(|touch| is_on_a_panel(context, touch.position()));
    for id in on_panels.map(|touch| touch.id()).collect::<Vec<u64>>() {
        world.resource_mut::<Touches>().clear_just_pressed(id);
    }
}

/// A key that was held already is let go, so that the game hears of it.
fn swallow_keys<K: Clone + Eq + core::hash::Hash + Send + Sync + 'static>(world: &mut World) {
    let Some(mut keys) = world.get_resource_mut::<ButtonInput<K>>() else { return };
    let pressed: Vec<K> = keys.get_just_pressed().cloned().collect();
    for key in pressed {
        keys.reset(key);
    }
    keys.release_all();
}

fn clear<M: Message>(world: &mut World) {
    if let Some(mut messages) = world.get_resource_mut::<Messages<M>>() {
        messages.clear();
    }
}
