//! Hiding the inspector, and showing it again.

use bevy::input::{
    ButtonState,
    keyboard::{Key, KeyboardInput},
};
use bevy_verlet2d::inspector::bevy_egui::{EguiContext, EguiContexts, EguiPlugin, EguiPrimaryContextPass, egui};

use super::desk::*;
use crate::support::*;

#[test]
fn a_key_hides_it_in_an_app_that_has_its_own_egui() {
    let own_window = |mut contexts: EguiContexts| {
        if let Ok(context) = contexts.ctx_mut() {
            egui::Window::new("Physics").show(context, |ui| ui.label("Mine"));
        }
    };
    let mut scene = game(|app| {
        app.add_plugins((VerletInspectorPlugin::default(), EguiPlugin::default()))
            .add_systems(EguiPrimaryContextPass, own_window);
    });
    let body = scene.float(0.0, 0.0);
    for (is_visible, clicks) in [(false, 2), (true, 3)] {
        scene.tap(KeyCode::F1, "");
        scene.run(2);
        for spot in [TITLE, MIDDLE] {
            scene.click(spot);
        }
        assert_eq!((scene.selected() == [body], scene.draws_at(Vec2::splat(0.25))), (is_visible, is_visible));
        assert_eq!(scene.world().resource::<Heard>().clicks, clicks);
    }
}

impl TestScene {
    fn egui_passes_in(&mut self, frames: u32) -> u64 {
        let count = |world: &mut World| -> u64 {
            let mut contexts = world.query::<&mut EguiContext>();
            contexts.single_mut(world).expect("there is one").get_mut().cumulative_frame_nr()
        };
        let before: u64 = count(self.world());
        self.run(frames);
        count(self.world()) - before
    }
}

#[test]
fn egui_rests_while_it_is_hidden_unless_the_app_draws_with_it() {
    let mut scene = inspected();
    assert_eq!(scene.egui_passes_in(10), 10);
    scene.tap(KeyCode::F1, "");
    assert_eq!(scene.egui_passes_in(10), 0);
    scene.app.add_systems(EguiPrimaryContextPass, || {});
    assert_eq!(scene.egui_passes_in(10), 10);
}

#[test]
fn a_click_while_it_is_hidden_selects_nothing_later() {
    let mut scene = inspected();
    let body = scene.float(0.0, 0.0);
    // With no fixed steps, Bevy keeps its messages for as long as the pause lasts.
    for key in [KeyCode::F2, KeyCode::F1] {
        scene.tap(key, "");
    }
    scene.click(MIDDLE);
    scene.tap(KeyCode::F1, "");
    assert_eq!((scene.selected(), scene.world().resource::<Heard>().clicks), (vec![], 1));
    scene.click(MIDDLE);
    assert_eq!(scene.selected(), [body]);
}

#[test]
fn on_showing_again_it_knows_where_the_pointer_is_and_that_shift_was_let_go() {
    let mut scene = inspected();
    let (first, second) = (scene.float(-1.0, 0.0), scene.float(0.0, 0.0));
    scene.click(MIDDLE - Vec2::X * 100.0);
    assert_eq!(scene.selected(), [first]);
    let shift = |scene: &mut TestScene, state: ButtonState| {
        let window = scene.window();
        let key_code = KeyCode::ShiftLeft;
        let logical_key = Key::Shift;
        scene.send(KeyboardInput { key_code, logical_key, state, text: None, repeat: false, window });
        scene.run(10);
    };
    shift(&mut scene, ButtonState::Pressed);
    scene.tap(KeyCode::F1, "");
    scene.point_at(TITLE);
    shift(&mut scene, ButtonState::Released);
    scene.point_at(MIDDLE);
    scene.run(10);
    scene.tap(KeyCode::F1, "");
    for state in [ButtonState::Pressed, ButtonState::Released] {
        scene.button(state);
    }
    assert_eq!(scene.selected(), [second]);
}

#[test]
fn a_camera_that_is_replaced_while_it_is_hidden_gets_the_panel() {
    let mut scene = inspected();
    let body = scene.float(0.0, 0.0);
    scene.tap(KeyCode::F1, "");
    let old = scene.world().query_filtered::<Entity, With<Camera>>().single(scene.app.world()).expect("there is one");
    scene.world().despawn(old);
    scene.world().spawn(Camera2d);
    scene.run(10);
    assert_eq!(scene.egui_passes_in(10), 0);
    scene.tap(KeyCode::F1, "");
    for spot in [MIDDLE, TITLE] {
        scene.click(spot);
    }
    assert_eq!((scene.selected(), scene.world().resource::<Heard>().clicks), (vec![body], 1));
}
