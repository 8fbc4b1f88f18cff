//! A game with a window of 1280 × 720, whose mouse and keys are sent as a window would send them.

use bevy::{
    gizmos::GizmoHandles,
    input::{
        ButtonState,
        keyboard::{Key, KeyboardInput},
        mouse::{AccumulatedMouseScroll, MouseButtonInput, MouseWheel},
    },
    window::{PrimaryWindow, WindowEvent},
};
use bevy_verlet2d::inspector::Inspector;

use super::windowless;
use crate::support::*;

/// Of the world's origin.
pub const MIDDLE: Vec2 = Vec2::new(640.0, 360.0);
pub const FIND_TAB: Vec2 = Vec2::new(1063.0, 50.0);
pub const SEARCH_FIELD: Vec2 = Vec2::new(1100.0, 82.0);
pub const UNDO_BUTTON: Vec2 = Vec2::new(1168.0, 26.0);
pub const HIDE_BUTTON: Vec2 = Vec2::new(1253.0, 26.0);
/// A part of the panel with nothing on it.
pub const TITLE: Vec2 = Vec2::new(1060.0, 26.0);

/// A window that has the input in place of the primary one.
#[derive(Component)]
pub struct Pointed;

/// What a game with no guards has heard.
#[derive(Resource, Default, Debug, PartialEq)]
pub struct Heard {
    pub clicks: u32,
    pub held_frames: u32,
    pub scrolls: u32,
    pub keys: u32,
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

/// It keeps no drafts, unless `add` gives them a folder.
pub fn game(add: impl FnOnce(&mut App)) -> TestScene {
    // It sets up the task pool and the log.
    drop(TestScene::new());
    let app = windowless::app(|app| {
        app.add_plugins(VerletPlugin::default()).init_resource::<Heard>().add_systems(Update, listen);
        add(app);
        if let Some(mut inspector) = app.world_mut().get_resource_mut::<Inspector>() {
            inspector.drafts_folder =
                inspector.drafts_folder.take().filter(|it| Some(it) != Inspector::default().drafts_folder.as_ref());
        }
    });
    TestScene { app, units: 100.0 }
}

pub fn inspected() -> TestScene {
    game(|app| _ = app.add_plugins(VerletInspectorPlugin::default()))
}

impl TestScene {
    /// The one that the mouse and the keys are in.
    pub fn window(&mut self) -> Entity {
        let pointed = self.world().query_filtered::<Entity, With<Pointed>>().single(self.app.world());
        let primary = self.world().query_filtered::<Entity, With<PrimaryWindow>>().single(self.app.world());
        pointed.or(primary).expect("there is one")
    }

    pub fn send(&mut self, message: impl Message + Clone + Into<WindowEvent>) {
        self.world().write_message(message.clone());
        self.world().write_message::<WindowEvent>(message.into());
    }

    pub fn point_at(&mut self, position: Vec2) {
        let window = self.window();
        self.get_mut::<Window>(window).set_cursor_position(Some(position));
        self.send(CursorMoved { window, position, delta: None });
    }

    pub fn button(&mut self, state: ButtonState) {
        let window = self.window();
        self.send(MouseButtonInput { button: MouseButton::Left, state, window });
        self.run(2);
    }

    /// The press comes in the same frame as the move.
    pub fn click(&mut self, position: Vec2) {
        self.drag(position, position, 0);
    }

    pub fn drag(&mut self, from: Vec2, to: Vec2, frames: u8) {
        self.point_at(from);
        self.button(ButtonState::Pressed);
        for frame in 1..=frames {
            self.point_at(from.lerp(to, f32::from(frame) / f32::from(frames)));
            self.run(1);
        }
        self.button(ButtonState::Released);
    }

    pub fn tap(&mut self, key_code: KeyCode, text: &str) {
        for state in [ButtonState::Pressed, ButtonState::Released] {
            let window = self.window();
            let logical_key: Key = match text {
                "" => Key::F1,
                "\t" => Key::Tab,
                _ => Key::Character(text.into()),
            };
            self.send(KeyboardInput { key_code, logical_key, state, text: Some(text.into()), repeat: false, window });
            self.run(2);
        }
    }

    pub fn selected(&self) -> Vec<Entity> {
        self.app.world().resource::<Inspector>().selected.clone()
    }

    pub fn float(&mut self, x: f32, y: f32) -> Entity {
        let body = self.spawn(x, y, (RigidBody, BoxCollider::new(50.0, 50.0)));
        self.run(2);
        body
    }

    /// The ends of all the lines that gizmos drew in the last frame, in metres.
    pub fn drawn_points(&self) -> Vec<Vec2> {
        let handles = self.app.world().resource::<GizmoHandles>();
        let assets = self.app.world().resource::<Assets<GizmoAsset>>();
        let buffers =
            handles.handles().values().flatten().filter_map(|handle| assets.get(handle)).map(GizmoAsset::buffer);
        let points = buffers.flat_map(|buffer| buffer.list_positions.iter().chain(&buffer.strip_positions));
        points.filter(|point| point.is_finite()).map(|point| point.xy() / self.units).collect()
    }

    pub fn draws_at(&self, point: Vec2) -> bool {
        self.drawn_points().iter().any(|drawn| drawn.distance(point) < 0.01)
    }
}
