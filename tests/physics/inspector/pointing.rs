//! The mouse and the keys, sent as a window would send them. It is 1280 × 720.

use bevy::{
    gizmos::GizmoHandles,
    input::{
        ButtonState,
        keyboard::{Key, KeyboardInput},
        mouse::{AccumulatedMouseScroll, MouseButtonInput, MouseScrollUnit, MouseWheel},
        touch::TouchPhase,
    },
    window::{PrimaryWindow, WindowEvent},
};
use bevy_verlet2d::inspector::{
    Inspector,
    bevy_egui::{EguiContext, EguiContexts, EguiPlugin, EguiPrimaryContextPass, PrimaryEguiContext, egui},
    inspector_ui,
};

use super::windowless;
use crate::support::*;

/// Of the world's origin.
const MIDDLE: Vec2 = Vec2::new(640.0, 360.0);
const FIND_TAB: Vec2 = Vec2::new(1030.0, 50.0);
const SEARCH_FIELD: Vec2 = Vec2::new(1100.0, 82.0);
/// A part of the panel with nothing on it.
const TITLE: Vec2 = Vec2::new(1060.0, 26.0);

/// What a game with no guards has heard.
#[derive(Resource, Default, Debug, PartialEq)]
struct Heard {
    clicks: u32,
    held_frames: u32,
    scrolls: u32,
    keys: u32,
}

fn listen(
    (buttons, scroll): (Res<ButtonInput<MouseButton>>, Res<AccumulatedMouseScroll>),
    (mut wheel, mut keys): (MessageReader<MouseWheel>, MessageReader<KeyboardInput>),
    mut heard: ResMut<Heard>,
) {
    heard.clicks += u32::from(buttons.just_pressed(MouseButton::Left));
    heard.held_frames += u32::from(buttons.pressed(MouseButton::Left));
    heard.scrolls += wheel.read().count() as u32 + u32::from(scroll.delta != Vec2::ZERO);
    heard.keys += keys.read().count() as u32;
}

fn game(add: impl FnOnce(&mut App)) -> TestScene {
    // It sets up the task pool and the log.
    drop(TestScene::new());
    let app = windowless::app(|app| {
        app.add_plugins(VerletPlugin::default()).init_resource::<Heard>().add_systems(Update, listen);
        add(app);
    });
    TestScene { app, units: 100.0 }
}

fn inspected() -> TestScene {
    game(|app| _ = app.add_plugins(VerletInspectorPlugin::default()))
}

impl TestScene {
    fn window(&mut self) -> Entity {
        self.world().query_filtered::<Entity, With<PrimaryWindow>>().single(self.app.world()).expect("there is one")
    }

    fn send(&mut self, message: impl Message + Clone + Into<WindowEvent>) {
        self.world().write_message(message.clone());
        self.world().write_message::<WindowEvent>(message.into());
    }

    fn point_at(&mut self, position: Vec2) {
        let window = self.window();
        self.get_mut::<Window>(window).set_cursor_position(Some(position));
        self.send(CursorMoved { window, position, delta: None });
    }

    fn button(&mut self, state: ButtonState) {
        let window = self.window();
        self.send(MouseButtonInput { button: MouseButton::Left, state, window });
        self.run(2);
    }

    /// The press comes in the same frame as the move.
    fn click(&mut self, position: Vec2) {
        self.drag(position, position, 0);
    }

    fn drag(&mut self, from: Vec2, to: Vec2, frames: u8) {
        self.point_at(from);
        self.button(ButtonState::Pressed);
        for frame in 1..=frames {
            self.point_at(from.lerp(to, f32::from(frame) / f32::from(frames)));
            self.run(1);
        }
        self.button(ButtonState::Released);
    }

    fn tap(&mut self, key_code: KeyCode, text: &str) {
        for state in [ButtonState::Pressed, ButtonState::Released] {
            let (window, logical_key) =
                (self.window(), if text.is_empty() { Key::F1 } else { Key::Character(text.into()) });
            self.send(KeyboardInput { key_code, logical_key, state, text: Some(text.into()), repeat: false, window });
            self.run(2);
        }
    }

    fn selected(&self) -> Vec<Entity> {
        self.app.world().resource::<Inspector>().selected.clone()
    }

    fn float(&mut self, x: f32, y: f32) -> Entity {
        let body = self.spawn(x, y, (RigidBody, BoxCollider::new(50.0, 50.0)));
        self.run(2);
        body
    }

    /// The ends of all the lines that gizmos drew in the last frame, in metres.
    fn drawn_points(&self) -> Vec<Vec2> {
        let (handles, assets) =
            (self.app.world().resource::<GizmoHandles>(), self.app.world().resource::<Assets<GizmoAsset>>());
        let buffers =
            handles.handles().values().flatten().filter_map(|handle| assets.get(handle)).map(GizmoAsset::buffer);
        let points = buffers.flat_map(|buffer| buffer.list_positions.iter().chain(&buffer.strip_positions));
        points.filter(|point| point.is_finite()).map(|point| point.xy() / self.units).collect()
    }

    fn draws_at(&self, point: Vec2) -> bool {
        self.drawn_points().iter().any(|drawn| drawn.distance(point) < 0.01)
    }
}

#[test]
fn what_is_done_on_the_panel_reaches_neither_the_world_nor_the_game() {
    let mut scene = inspected();
    let under_the_title = (TITLE - MIDDLE) * Vec2::new(0.01, -0.01);
    let (covered, open) = (scene.float(under_the_title.x, under_the_title.y), scene.float(0.0, 0.0));
    (0..10).for_each(|_| scene.click(TITLE));
    scene.drag(TITLE, MIDDLE + 100.0, 10);
    scene.point_at(TITLE);
    let window = scene.window();
    scene.send(MouseWheel { unit: MouseScrollUnit::Line, x: 0.0, y: 1.0, window, phase: TouchPhase::Moved });
    scene.run(3);
    assert_eq!(
        (scene.app.world().resource::<Heard>(), scene.app.world().resource::<Inspector>().selected.len()),
        (&Heard::default(), 0)
    );
    assert_eq!(scene.position(covered), under_the_title);

    scene.click(MIDDLE);
    assert_eq!((scene.world().resource::<Heard>().clicks, scene.selected()), (1, vec![open]));
}

#[test]
fn what_is_typed_into_a_field_walks_nobody_and_pauses_nothing() {
    let mut scene = inspected();
    let steer = |keys: Res<ButtonInput<KeyCode>>,
                 mut player: Single<&mut Transform, With<Driven>>,
                 mut settings: ResMut<VerletSettings>| {
        player.translation.x += keys.get_pressed().count() as f32;
        settings.paused ^= keys.just_pressed(KeyCode::KeyP);
    };
    scene.app.add_systems(Update, steer);
    let player = scene.spawn(0.0, 0.0, (Driven, Name::new("adw p")));
    scene.spawn(0.0, 0.0, Name::new("adw"));
    scene.click(FIND_TAB);
    scene.run(2);
    scene.click(SEARCH_FIELD);
    scene.point_at(MIDDLE);
    let keys =
        [(KeyCode::KeyA, "a"), (KeyCode::KeyD, "d"), (KeyCode::KeyW, "w"), (KeyCode::Space, " "), (KeyCode::KeyP, "p")];
    keys.into_iter().for_each(|(key, text)| scene.tap(key, text));
    assert_eq!(
        (scene.position(player), scene.settings().paused, scene.world().resource::<Heard>().keys),
        (Vec2::ZERO, false, 0)
    );

    let mut contexts = scene.world().query_filtered::<&mut EguiContext, With<PrimaryEguiContext>>();
    let context = contexts.single_mut(scene.world()).expect("there is one").get_mut().clone();
    let field = context.memory(|memory| memory.focused()).and_then(|id| egui::TextEdit::load_state(&context, id));
    assert_eq!(field.and_then(|it| it.cursor.char_range()).map(|it| usize::from(it.primary.index)), Some(5));

    scene.click(MIDDLE + 200.0);
    scene.tap(KeyCode::KeyD, "d");
    assert!(scene.position(player).x > 0.0, "a click in the world gives the keys back");
}

#[test]
fn a_box_selects_bodies_and_a_drag_throws_them_all() {
    let mut scene = inspected();
    let [left, right, _] = [-1.0, 0.0, 2.0].map(|x| scene.float(x, 0.0));
    scene.drag(MIDDLE - 200.0, MIDDLE + 100.0, 3);
    let selected = scene.selected();
    assert!(selected.len() == 2 && selected.contains(&left) && selected.contains(&right));

    // At 3 pixels a frame, which is 1.8 m/s.
    scene.point_at(MIDDLE);
    scene.button(ButtonState::Pressed);
    for frame in 1..=40_u8 {
        scene.point_at(MIDDLE + Vec2::NEG_Y * 3.0 * f32::from(frame));
        scene.run(1);
    }
    scene.button(ButtonState::Released);
    [left, right].into_iter().for_each(|body| assert_near!(scene.velocity(body), Vec2::Y * 1.8, 0.05));
}

#[test]
fn dragging_during_a_pause_leaves_no_velocity_through_any_camera() {
    let mut scene = inspected();
    let old = scene.world().query_filtered::<Entity, With<Camera>>().single(scene.app.world()).expect("there is one");
    scene.world().despawn(old);
    scene.run(2);
    let zoomed =
        Projection::Orthographic(OrthographicProjection { scale: 2.0, ..OrthographicProjection::default_2d() });
    scene.spawn(50.0, 0.0, (Camera2d, zoomed));
    let body = scene.float(50.0, 0.0);
    scene.run(3);

    scene.tap(KeyCode::F2, "");
    scene.drag(MIDDLE, MIDDLE + Vec2::X * 20.0, 4);
    scene.tap(KeyCode::F2, "");
    scene.run(10);
    assert_near!(scene.position(body), Vec2::X * 50.4, 1e-3);
    assert_eq!((scene.velocity(body), scene.settings().paused), (Vec2::ZERO, false));
}

#[test]
fn a_lift_stops_when_its_drag_ends_in_a_pause_or_with_the_inspector_hidden() {
    for key in [KeyCode::F1, KeyCode::F2] {
        let mut scene = inspected();
        let lift = scene.float(0.0, 0.0);
        scene.entity(lift).insert(Kinematic);
        scene.point_at(MIDDLE);
        scene.button(ButtonState::Pressed);
        scene.point_at(MIDDLE + 100.0);
        scene.run(3);
        assert_ne!(scene.velocity(lift), Vec2::ZERO);
        scene.tap(key, "");
        scene.button(ButtonState::Released);
        assert_eq!(scene.velocity(lift), Vec2::ZERO);
    }
}

#[test]
fn drawn_into_an_apps_own_panel_it_still_guards_and_selects() {
    let own_panel = |world: &mut World, contexts: &mut QueryState<&mut EguiContext>| {
        let Ok(context) = contexts.single_mut(world).map(|mut context| context.get_mut().clone()) else { return };
        let area = egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(340.0, 720.0));
        let builder = egui::UiBuilder::new().layer_id(egui::LayerId::background()).max_rect(area);
        inspector_ui(&mut egui::Ui::new(context, egui::Id::new("mine"), builder), world);
    };
    let mut scene = inspected();
    scene.app.add_systems(EguiPrimaryContextPass, own_panel).world_mut().resource_mut::<Inspector>().own_windows =
        false;
    let (_, open) = (scene.float(-5.0, -3.0), scene.float(0.0, 0.0));
    [MIDDLE, MIDDLE + Vec2::new(-500.0, 300.0)].into_iter().for_each(|spot| scene.click(spot));
    assert_eq!((scene.world().resource::<Heard>().clicks, scene.selected()), (1, vec![open]));
}

#[test]
fn a_key_hides_it_in_an_app_that_has_its_own_egui() {
    let own_window = |mut contexts: EguiContexts| {
        contexts
            .ctx_mut()
            .into_iter()
            .for_each(|context| _ = egui::Window::new("Physics").show(context, |ui| ui.label("Mine")));
    };
    let mut scene = game(|app| {
        app.add_plugins((VerletInspectorPlugin::default(), EguiPlugin::default()))
            .add_systems(EguiPrimaryContextPass, own_window);
    });
    let body = scene.float(0.0, 0.0);
    for (is_visible, clicks) in [(false, 2), (true, 3)] {
        scene.tap(KeyCode::F1, "");
        scene.run(2);
        [TITLE, MIDDLE].into_iter().for_each(|spot| scene.click(spot));
        assert_eq!((scene.selected() == [body], scene.draws_at(Vec2::splat(0.25))), (is_visible, is_visible));
        assert_eq!(scene.world().resource::<Heard>().clicks, clicks);
    }
}

#[test]
fn a_paused_body_shows_where_it_will_go_as_values_change() {
    let mut scene = inspected();
    let ball = scene.spawn(0.0, 0.0, (PriorPosition::moving(Vec2::X * 100.0), Gravity::default()));
    scene.settings().paused = true;
    scene.world().resource_mut::<Inspector>().selected = vec![ball];
    for gravity in [1.0, -0.5] {
        scene.settings().gravity = Vec2::Y * 100.0 * gravity;
        scene.run(2);
        assert!(scene.draws_at(Vec2::new(0.2, 0.02 * gravity)) && !scene.draws_at(Vec2::new(0.2, -0.02 * gravity)));
    }
    assert_eq!((scene.position(ball), scene.stats().steps), (Vec2::ZERO, 2));
}

#[test]
fn a_selected_character_shows_its_jump_as_it_is_tuned() {
    let mut scene = inspected();
    let hero = scene.spawn(0.0, 0.0, (Character::default(), Gravity::custom(Vec2::NEG_Y * 1000.0)));
    scene.settings().paused = true;
    scene.world().resource_mut::<Inspector>().selected = vec![hero];
    // At 5 m/s, for the time that it takes to fall from that height.
    for (height, peak) in [(1.25, 2.5), (0.8, 2.0)] {
        scene.get_mut::<Character>(hero).jump_height = 100.0 * height;
        scene.run(2);
        assert!(scene.draws_at(Vec2::new(peak, height)) && scene.draws_at(Vec2::NEG_X * 2.0 * peak));
    }
}

#[test]
fn after_a_rewind_the_earlier_path_is_drawn_as_a_ghost() {
    let mut scene = inspected();
    let ball = scene.spawn(0.0, 0.0, PriorPosition::moving(Vec2::X * 100.0));
    scene.run(60);
    // The middle of the timeline.
    scene.click(Vec2::new(440.0, 673.0));
    assert_near!(scene.position(ball).x, 0.5, 0.1);
    scene.set_velocity(ball, 0.0, 1.0);
    scene.tap(KeyCode::F2, "");
    scene.run(20);
    assert!(scene.position(ball).y > 0.3 && scene.draws_at(Vec2::X * 0.95));
}

#[test]
fn each_overlay_works_with_no_panel_and_draws_only_what_is_in_view() {
    let switches: [fn(&mut Overlays) -> &mut bool; 7] = [
        |it| &mut it.shapes,
        |it| &mut it.links,
        |it| &mut it.sleep,
        |it| &mut it.velocities,
        |it| &mut it.contacts,
        |it| &mut it.forces,
        |it| &mut it.bounds,
    ];
    let mut scene = game(|app| _ = app.add_plugins(VerletOverlayPlugin::default()));
    for x in [0.0, 100.0] {
        let (floor, _) = (scene.wall(x, -0.5, 4.0, 1.0), scene.block(x, 0.5, 1.0, 1.0));
        let bob = scene.point(x + 2.0, -3.0, 1.0);
        scene.entity(bob).insert(NoSleep);
        scene.link(Link::rope(floor, bob, 330.0));
    }
    scene.run(70);
    for (index, switch) in switches.into_iter().enumerate() {
        let mut overlays = scene.world().resource_mut::<Overlays>();
        switches.into_iter().for_each(|other| *other(&mut overlays) = false);
        *switch(&mut overlays) = true;
        scene.run(2);
        let points = scene.drawn_points();
        assert!(!points.is_empty() && points.iter().all(|point| point.x < 10.0), "overlay {index}");
    }
}
