//! Brings egui to an app that has none, and lets it rest while nothing is drawn with it.

use bevy::{ecs::system::SystemParam, input::InputSystems, prelude::*, render::RenderPlugin, window::PrimaryWindow};
use bevy_egui::{
    EguiContext, EguiGlobalSettings, EguiInput, EguiPlugin, EguiPostUpdateSet, EguiPreUpdateSet,
    EguiPrimaryContextPass, PrimaryEguiContext, egui,
    input::{EguiContextPointerPosition, ModifierKeysState},
};

use super::{Inspector, theme, windows};

/// egui takes this many empty passes to forget its windows and its focus.
const PASSES_BEFORE_REST: u8 = 2;

/// Bevy does not finish a plugin that is added while plugins are being finished, so the inspector
/// finishes `EguiPlugin` itself. That must come after the renderer has finished.
#[derive(Resource)]
struct Setup {
    renderer_comes_first: bool,
    unfinished: bool,
}

/// It changes once a frame, before egui's input, so that a frame has all of a pass or none of it.
#[derive(Resource)]
struct Rest {
    /// How many of the systems in egui's pass are the inspector's.
    own_systems: usize,
    empty_passes: u8,
    has_just_woken: bool,
}

pub(super) fn build(app: &mut App) {
    let renderer_comes_first: bool = app.is_plugin_added::<RenderPlugin>();
    app.insert_resource(Setup { renderer_comes_first, unfinished: false });
}

/// `add_tools` adds the inspector's systems to egui's pass. An app that has its own egui keeps its own theme,
/// and its egui never rests.
pub(super) fn finish(app: &mut App, add_tools: impl FnOnce(&mut App)) {
    let others: usize = systems_in_the_pass(app.world().resource());
    add_tools(app);
    app.add_systems(Update, reattach.run_if(not(any_with_component::<PrimaryEguiContext>)));
    if app.is_plugin_added::<EguiPlugin>() {
        return;
    }
    app.add_plugins(EguiPlugin::default()).add_systems(EguiPrimaryContextPass, theme::apply.before(windows::show));
    let_it_rest(app, systems_in_the_pass(app.world().resource()) - others);
    if app.world().resource::<Setup>().renderer_comes_first {
        EguiPlugin::default().finish(app);
    } else {
        app.world_mut().resource_mut::<Setup>().unfinished = true;
    }
}

pub(super) fn cleanup(app: &mut App) {
    if app.world_mut().remove_resource::<Setup>().is_some_and(|setup| setup.unfinished) {
        EguiPlugin::default().finish(app);
    }
}

/// `bevy_egui` attaches to the first camera only, and games replace their cameras.
fn reattach(mut commands: Commands, settings: Res<EguiGlobalSettings>, cameras: Query<(Entity, Ref<Camera>)>) {
    // A camera that has only just come may be that first one.
    let settled = cameras.iter().filter(|(_, camera)| camera.is_active && !camera.is_added());
    if let Some((camera, _)) =
        settled.max_by_key(|(_, camera)| camera.order).filter(|_| settings.auto_create_primary_context)
    {
        commands.entity(camera).try_insert(PrimaryEguiContext);
    }
}

fn systems_in_the_pass(schedules: &Schedules) -> usize {
    schedules.get(EguiPrimaryContextPass).map_or(0, |pass| pass.graph().systems.len())
}

fn let_it_rest(app: &mut App, own_systems: usize) {
    let is_awake = |rest: Res<Rest>| rest.is_awake();
    app.insert_resource(Rest { own_systems, empty_passes: 0, has_just_woken: false });
    let may_change = |rest: Res<Rest>, users: Users| rest.is_awake() || users.want_egui(&rest);
    app.add_systems(
        PreUpdate,
        (
            rest_or_wake.run_if(may_change).after(InputSystems).before(EguiPreUpdateSet::InitContexts),
            catch_up_on_input
                .run_if(|rest: Res<Rest>| rest.has_just_woken)
                .after(EguiPreUpdateSet::ProcessInput)
                .before(EguiPreUpdateSet::BeginPass),
        ),
    );
    let input = (EguiPreUpdateSet::InitContexts, EguiPreUpdateSet::ProcessInput, EguiPreUpdateSet::BeginPass);
    let output = (EguiPostUpdateSet::EndPass, EguiPostUpdateSet::ProcessOutput, EguiPostUpdateSet::PostProcessOutput);
    app.configure_sets(PreUpdate, input.run_if(is_awake)).configure_sets(PostUpdate, output.run_if(is_awake));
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
    contexts: Query<'w, 's, Option<Ref<'static, PrimaryEguiContext>>, With<EguiContext>>,
}

impl Users<'_, '_> {
    fn want_egui(&self, rest: &Rest) -> bool {
        // `bevy_egui` must see contexts come and go. A second one is the app's.
        let is_settled: bool = matches!(self.contexts.single(), Ok(Some(primary)) if !primary.is_added());
        self.inspector.visible || !is_settled || systems_in_the_pass(&self.schedules) > rest.own_systems
    }
}

fn rest_or_wake(mut rest: ResMut<Rest>, users: Users, mut contexts: Query<&mut EguiContext>) {
    // It would never hear of the release.
    let holds_a_button: bool = contexts.iter_mut().any(|mut it| it.get_mut().input(|input| input.pointer.any_down()));
    rest.has_just_woken = !rest.is_awake();
    let is_wanted: bool = rest.has_just_woken || holds_a_button || users.want_egui(&rest);
    rest.empty_passes = if is_wanted { 0 } else { rest.empty_passes + 1 };
}

/// The messages that are left from the rest were meant for the game, and egui has missed all the others.
fn catch_up_on_input(
    mut contexts: Query<(&mut EguiContext, &mut EguiInput, &mut EguiContextPointerPosition)>,
    windows: Query<&Window, With<PrimaryWindow>>,
    keys: Res<ButtonInput<KeyCode>>,
    mut modifiers: ResMut<ModifierKeysState>,
) {
    let cursor: Option<Vec2> = windows.single().ok().and_then(Window::cursor_position);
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
