//! Keeps egui from running while nothing is drawn with it.
//!
//! Run conditions would not do: egui's skipped systems, and the sync points between them, still cost a small game 5% of
//! its frame. So they are held in schedules of their own, each behind one system.

use bevy::{
    ecs::{
        schedule::{ScheduleLabel, SingleThreadedExecutor},
        system::SystemParam,
    },
    input::InputSystems,
    prelude::*,
};
use bevy_egui::{
    EguiContext, EguiInput, EguiPlugin, EguiPostUpdateSet, EguiPreUpdateSet, EguiPrimaryContextPass,
    PrimaryEguiContext, egui,
    input::{EguiContextPointerPosition, ModifierKeysState},
};

use super::{Inspector, screens::Screens};
use crate::plugin::set_aside;

/// egui takes this many empty passes to forget its windows and its focus.
const PASSES_BEFORE_REST: u8 = 2;

#[derive(Resource)]
struct Rest {
    empty_passes: u8,
    has_just_woken: bool,
}

/// All the systems in egui's pass so far must be the inspector's.
pub(super) fn add_egui_that_can_rest(app: &mut App) {
    let labels = [PreUpdate.intern(), PostUpdate.intern(), Last.intern()];
    let mut schedules: [Schedule; 3] = set_aside(app, labels, |app| _ = app.add_plugins(EguiPlugin::default()));
    for schedule in schedules.iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    let [mut input, mut output, mut tidying] = schedules;

    let waking = catch_up_on_input.run_if(|rest: Res<Rest>| rest.has_just_woken);
    input.add_systems((rest_or_wake, waking).chain().after(EguiPreUpdateSet::ProcessInput));
    let read_input = (move |world: &mut World| input.run(world))
        .run_if(|rest: Res<Rest>, users: Users| rest.is_awake() || users.want_egui());
    let draw = (move |world: &mut World| {
        output.run(world);
        tidying.run(world);
    })
    .run_if(|rest: Res<Rest>| rest.is_awake());
    app.add_systems(PreUpdate, read_input.in_set(EguiPreUpdateSet::ProcessInput).after(InputSystems));
    app.add_systems(PostUpdate, draw.in_set(EguiPostUpdateSet::EndPass));
    app.insert_resource(Rest { empty_passes: 0, has_just_woken: false });
}

pub(super) fn systems_in_the_pass(schedules: &Schedules) -> usize {
    schedules.get(EguiPrimaryContextPass).map_or(0, |pass| pass.graph().systems.len())
}

/// How many of the systems in egui's pass are the inspector's.
#[derive(Resource)]
pub(super) struct OwnSystems(pub usize);

/// Whether the app has widgets of its own in egui.
pub(super) fn does_the_app_draw(world: &World) -> bool {
    systems_in_the_pass(world.resource()) > world.resource::<OwnSystems>().0
}

impl Rest {
    fn is_awake(&self) -> bool {
        self.empty_passes <= PASSES_BEFORE_REST
    }
}

#[derive(SystemParam)]
struct Users<'w, 's> {
    inspector: Res<'w, Inspector>,
    schedules: Res<'w, Schedules>,
    own_systems: Res<'w, OwnSystems>,
    contexts: Query<'w, 's, Option<Ref<'static, PrimaryEguiContext>>, With<EguiContext>>,
}

impl Users<'_, '_> {
    fn want_egui(&self) -> bool {
        // `bevy_egui` must see contexts come and go. A second one is the app's.
        let is_settled: bool = matches!(self.contexts.single(), Ok(Some(primary)) if !primary.is_added());
        self.inspector.visible || !is_settled || systems_in_the_pass(&self.schedules) > self.own_systems.0
    }
}

fn rest_or_wake(mut rest: ResMut<Rest>, users: Users, mut contexts: Query<&mut EguiContext>) {
    // It would never hear of the release.
    let holds_a_button: bool = contexts.iter_mut().any(|mut it| it.get_mut().input(|input| input.pointer.any_down()));
    rest.has_just_woken = !rest.is_awake();
    let is_wanted: bool = rest.has_just_woken || holds_a_button || users.want_egui();
    rest.empty_passes = if is_wanted { 0 } else { rest.empty_passes + 1 };
}

/// The messages that are left from the rest were meant for the game, and egui has missed all the others.
fn catch_up_on_input(
    mut contexts: Query<(&mut EguiContext, &mut EguiInput, &mut EguiContextPointerPosition)>,
    screens: Screens,
    keys: Res<ButtonInput<KeyCode>>,
    mut modifiers: ResMut<ModifierKeysState>,
) {
    let cursor: Option<Vec2> = screens.cursor();
    for (mut context, mut input, mut pointer) in &mut contexts {
        input.events.clear();
        if let Some(cursor) = cursor {
            pointer.position = egui::pos2(cursor.x, cursor.y) / context.get_mut().zoom_factor();
            input.events.push(egui::Event::PointerMoved(pointer.position));
        }
    }
    modifiers.shift = keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]);
    modifiers.ctrl = keys.any_pressed([KeyCode::ControlLeft, KeyCode::ControlRight]);
    modifiers.alt = keys.any_pressed([KeyCode::AltLeft, KeyCode::AltRight]);
    modifiers.win = keys.any_pressed([KeyCode::SuperLeft, KeyCode::SuperRight]);
}
