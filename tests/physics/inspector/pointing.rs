//! Selecting and dragging in the world, and keeping the panel's input from the game.

use bevy::input::{
    ButtonState,
    mouse::{MouseButtonInput, MouseScrollUnit, MouseWheel},
    touch::TouchPhase,
};
use bevy_verlet2d::inspector::{
    Inspector,
    bevy_egui::{EguiContext, EguiPrimaryContextPass, PrimaryEguiContext, egui},
    inspector_ui,
};

use super::desk::*;
use crate::support::*;

#[test]
fn what_is_done_on_the_panel_reaches_neither_the_world_nor_the_game() {
    let mut scene = inspected();
    let under_the_title = (TITLE - MIDDLE) * Vec2::new(0.01, -0.01);
    let covered = scene.float(under_the_title.x, under_the_title.y);
    let open = scene.float(0.0, 0.0);
    for _ in 0..10 {
        scene.click(TITLE);
    }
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
    for (key, text) in keys {
        scene.tap(key, text);
    }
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
    for body in [left, right] {
        assert_near!(scene.velocity(body), Vec2::Y * 1.8, 0.05);
    }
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
fn a_moving_body_that_is_dragged_during_a_pause_is_left_at_rest_unless_that_is_undone() {
    for is_undone in [false, true] {
        let mut scene = inspected();
        let body = scene.float(0.0, 0.0);
        scene.set_velocity(body, 0.6, 0.0);
        scene.get_mut::<PriorRotation>(body).set_spin(1.0);
        scene.run(2);
        scene.tap(KeyCode::F2, "");
        let start = scene.position(body);
        let angle = scene.angle(body);
        scene.drag(MIDDLE, MIDDLE + Vec2::NEG_Y * 100.0, 4);
        if is_undone {
            scene.click(UNDO_BUTTON);
            assert_near!(scene.position(body), start, 1e-4);
        }
        scene.tap(KeyCode::F2, "");
        scene.run(10);
        if is_undone {
            assert_near!(scene.velocity(body), Vec2::X * 0.6, 1e-4);
            assert_near!(scene.spin(body), 1.0, 1e-4);
        } else {
            assert_near!(scene.position(body), start + Vec2::Y, 1e-4);
            assert_near!(scene.angle(body), angle, 1e-4);
            assert_eq!((scene.velocity(body), scene.spin(body)), (Vec2::ZERO, 0.0));
        }
    }
}

#[test]
fn where_a_link_lies_over_a_body_a_click_selects_the_link_and_a_drag_takes_the_body() {
    for is_paused in [false, true] {
        let mut scene = inspected();
        let bob = scene.float(0.0, 0.0);
        let other = scene.float(-2.0, 0.0);
        let rope = scene.link(Link::rope(bob, other, 1e4));
        scene.run(2);
        if is_paused {
            scene.tap(KeyCode::F2, "");
        }
        scene.click(MIDDLE);
        assert_eq!(scene.selected(), [rope]);
        scene.click(MIDDLE + 200.0);

        scene.point_at(MIDDLE);
        scene.button(ButtonState::Pressed);
        scene.point_at(MIDDLE + Vec2::NEG_Y * 100.0);
        scene.run(40);
        assert_near!(scene.position(bob), Vec2::Y, 1e-3);
        assert_eq!(scene.selected(), [bob]);
    }
}

#[test]
fn a_drag_does_not_tear_a_chain_and_leaves_no_joint_behind_even_after_a_rewind() {
    let mut scene = inspected();
    let parts: Vec<Entity> =
        [scene.spawn(-2.0, 0.0, ())].into_iter().chain([-1.0, 0.0].map(|x| scene.float(x, 0.0))).collect();
    let hinges: [Entity; 2] = [0, 1]
        .map(|at| scene.link(HingeJoint::new(parts[at], parts[at + 1]).at(Vec2::X * (100.0 * at as f32 - 175.0))));
    scene.run(2);
    scene.point_at(MIDDLE);
    scene.button(ButtonState::Pressed);
    scene.point_at(MIDDLE + Vec2::NEG_Y * 300.0);
    for _ in 0..60 {
        scene.run(1);
        for hinge in hinges {
            assert!(scene.state_of(hinge).stretch < 1.0);
        }
    }
    // It is stretched straight from the first hinge towards the pointer.
    assert_near!(scene.position(parts[2]), Vec2::X * -1.75 + Vec2::new(1.75, 3.0).normalize() * 1.75, 0.02);
    let held: VerletSnapshot = scene.capture();
    scene.button(ButtonState::Released);
    scene.run(2);
    assert_eq!(scene.stats().links, 2);
    scene.restore(&held);
    scene.run(2);
    assert_eq!(scene.stats().links, 2);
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
    let _ = scene.float(-5.0, -3.0);
    let open = scene.float(0.0, 0.0);
    for spot in [MIDDLE, MIDDLE + Vec2::new(-500.0, 300.0)] {
        scene.click(spot);
    }
    assert_eq!((scene.world().resource::<Heard>().clicks, scene.selected()), (1, vec![open]));
}

#[test]
fn the_games_tab_key_focuses_nothing_on_the_panel() {
    let mut scene = inspected();
    scene.point_at(MIDDLE);
    for _ in 0..3 {
        scene.tap(KeyCode::Tab, "\t");
    }
    let mut contexts = scene.world().query::<&mut EguiContext>();
    let context: egui::Context = contexts.single_mut(scene.world()).expect("there is one").get_mut().clone();
    assert_eq!((context.memory(|memory| memory.focused()), scene.world().resource::<Heard>().keys), (None, 6));
}

#[test]
fn a_touch_selects_as_a_click_does() {
    let mut scene = inspected();
    let body: Entity = scene.float(1.0, 0.0);
    for phase in [TouchPhase::Started, TouchPhase::Ended] {
        let window: Entity = scene.window();
        scene.send(TouchInput { phase, position: MIDDLE + Vec2::X * 100.0, window, force: None, id: 1 });
        scene.run(2);
    }
    assert_eq!(scene.selected(), [body]);
}

#[test]
fn a_click_lands_under_the_resting_pointer_after_the_panels_camera_is_replaced() {
    let mut scene = inspected();
    scene.point_at(HIDE_BUTTON);
    scene.run(2);
    let old = scene.world().query_filtered::<Entity, With<Camera>>().single(scene.app.world()).expect("there is one");
    scene.world().despawn(old);
    scene.world().spawn(Camera2d);
    scene.run(5);
    for state in [ButtonState::Pressed, ButtonState::Released] {
        scene.button(state);
    }
    assert!(!scene.world().resource::<Inspector>().visible);
}

#[path = "../../../examples/playground/mouse.rs"]
mod playground_mouse;

#[test]
fn the_playgrounds_right_clicks_in_a_pause_put_each_body_in_a_free_place() {
    let mut scene: TestScene =
        game(|app| _ = app.add_plugins((VerletInspectorPlugin::default(), playground_mouse::plugin)));
    scene.world().resource_mut::<Time<Virtual>>().pause();
    scene.point_at(MIDDLE);
    let window: Entity = scene.window();
    scene.send(MouseButtonInput { button: MouseButton::Right, state: ButtonState::Pressed, window });
    scene.run(100);
    let mut bodies = scene.world().query_filtered::<&Transform, With<RigidBody>>();
    let places: Vec<Vec2> = bodies.iter(scene.world()).map(|it| it.translation.xy()).collect();
    assert!(places.len() >= 5, "{places:?}");
    for (index, place) in places.iter().enumerate() {
        // None is under 20 across.
        assert!(places[..index].iter().all(|other| other.distance(*place) > 20.0), "{places:?}");
    }
}

#[test]
fn the_time_bar_and_the_panel_lie_apart_and_within_the_window_at_any_scale() {
    for scale in [1.0, 1.5, 2.0] {
        let mut scene: TestScene = inspected();
        let window: Entity = scene.window();
        scene.get_mut::<Window>(window).resolution.set_scale_factor_override(Some(scale));
        scene.send(bevy::window::WindowScaleFactorChanged { window, scale_factor: scale.into() });
        scene.run(10);
        let mut contexts = scene.world().query::<&mut EguiContext>();
        let context: egui::Context = contexts.single_mut(scene.world()).expect("there is one").get_mut().clone();
        let area =
            |title: &str| context.memory(|it| it.area_rect(egui::Id::new(("verlet", title)))).expect("it is shown");
        let [bar, panel] = ["Time", "Physics"].map(area);
        let screen = egui::Rect::from_min_max([0.0, 0.0].into(), [1280.0 / scale, 720.0 / scale].into());
        assert!(!bar.intersects(panel) && screen.contains_rect(bar.union(panel)), "{bar} and {panel} at {scale}");
    }
}
