//! The inspector's panels, driven as a user would.

use bevy_verlet2d::inspector::{
    Inspector,
    bevy_egui::egui::{Key, Modifiers, accesskit::Role},
    inspector_ui,
};
use egui_kittest::{Harness, kittest::Queryable};

use crate::support::*;

type Panel = Harness<'static, TestScene>;

/// The panel over a world of 100 units to the metre, with one body in it, which is selected.
fn open(bundle: impl Bundle) -> (Panel, Entity) {
    let mut scene = TestScene::at_scale(100.0);
    scene.app.init_resource::<Inspector>();
    let body = scene.spawn(0.0, 0.0, bundle);
    scene.world().resource_mut::<Inspector>().selected = Some(body);
    (
        Harness::builder()
            .with_size([400.0, 1400.0])
            .build_ui_state(|ui, scene| inspector_ui(ui, scene.world()), scene),
        body,
    )
}

fn click(panel: &mut Panel, label: &str) {
    let toggle = panel.query_by_role_and_label(Role::CheckBox, label);
    toggle.unwrap_or_else(|| panel.get_by_label(label)).click();
    panel.run();
}

fn enter(panel: &mut Panel, label: &str, text: &str) {
    panel.get_by_role_and_label(Role::SpinButton, label).focus();
    panel.run();
    panel.key_press_modifiers(Modifiers::COMMAND, Key::A);
    panel.get_by_role_and_label(Role::SpinButton, label).type_text(text);
    panel.key_press(Key::Enter);
    panel.run();
}

#[test]
fn pause_step_and_resume_control_time() {
    let (mut panel, _) = open(RigidBody);
    for (button, steps) in [("Pause", 0), ("Step", 1), ("Step", 2), ("Resume", 7)] {
        click(&mut panel, button);
        panel.state_mut().run(5);
        assert_eq!(panel.state().stats().steps, steps, "after {button}");
    }
}

#[test]
fn the_gravity_slider_is_in_meters_and_acts_at_once() {
    let (mut panel, body) = open((RigidBody, Gravity::default()));
    enter(&mut panel, "Gravity y", "4");
    panel.state_mut().run(60);
    assert_near!(panel.state().position(body), Vec2::Y * 2.0, 1e-3);
}

#[test]
fn each_of_the_five_components_can_be_added_edited_and_removed() {
    let (mut panel, body) = open(());
    let five = ["PriorPosition", "Acceleration", "Drag", "Gravity", "BoxCollider"];
    five.into_iter().for_each(|name| click(&mut panel, name));
    for (field, text) in [("vx", "2"), ("ay", "3"), ("Drag", "0.5"), ("scale", "-1"), ("width", "4")] {
        enter(&mut panel, field, text);
    }
    let scene = panel.state();
    assert_eq!(scene.velocity(body), Vec2::X * 2.0);
    assert_eq!(scene.get::<Acceleration>(body).0, Vec2::Y * 300.0);
    assert_eq!(scene.get::<LinearDrag>(body).0, 0.5);
    assert_eq!(scene.get::<Gravity>(body), Gravity::scaled(-1.0));
    assert_eq!(scene.get::<BoxCollider>(body).width, 400.0);

    five.into_iter().for_each(|name| click(&mut panel, name));
    let entity = panel.state_mut().entity(body);
    assert!(
        !entity.contains::<PriorPosition>() && !entity.contains::<Acceleration>() && !entity.contains::<LinearDrag>()
    );
    assert!(!entity.contains::<Gravity>() && !entity.contains::<BoxCollider>());
    click(&mut panel, "BoxCollider");
    assert_eq!(panel.state().get::<BoxCollider>(body).width, 400.0);
}

#[test]
fn capsules_and_one_way_platforms_can_be_added_and_edited() {
    let (mut panel, body) = open(());
    ["CapsuleCollider", "OneWay"].into_iter().for_each(|name| click(&mut panel, name));
    [("end radius", "2"), ("length", "3"), ("up", "180")]
        .into_iter()
        .for_each(|(field, text)| enter(&mut panel, field, text));
    assert_eq!(panel.state().get::<CapsuleCollider>(body), CapsuleCollider::new(200.0, 300.0));
    assert_near!(panel.state().get::<OneWay>(body).up, Vec2::NEG_X, 1e-6);
}

#[test]
fn points_can_be_moved_added_and_removed_unless_that_spoils_the_outline() {
    let (mut panel, body) = open(PolygonCollider::new([(0.0, 0.0), (100.0, 0.0), (0.0, 100.0)]).unwrap());
    enter(&mut panel, "x1", "4");
    panel.get_all_by_label("-").next().unwrap().click();
    panel.run();
    assert!(panel.query_by_label_contains("too few distinct points").is_some());
    panel.get_all_by_label("+").next().unwrap().click();
    panel.run();
    let expected = [(0.0, 0.0), (200.0, 0.0), (400.0, 0.0), (0.0, 100.0)].map(Vec2::from);
    assert_eq!(panel.state().get::<PolygonCollider>(body).points(), expected);

    let (mut panel, body) = open(PolylineCollider::open(expected).unwrap());
    click(&mut panel, "closed");
    enter(&mut panel, "y1", "-1");
    let line: PolylineCollider = panel.state().get(body);
    assert_eq!((line.is_closed(), line.points()[1]), (true, Vec2::new(200.0, -100.0)));
}

#[test]
fn a_tile_map_can_be_resized_and_its_cells_set() {
    let (mut panel, body) = open(TileCollider::from_rows(Vec2::ONE, ["#-"]).unwrap());
    for (field, text) in
        [("columns", "3"), ("rows", "2"), ("rows", "999999999"), ("column", "2"), ("row", "1"), ("cell width", "2")]
    {
        enter(&mut panel, field, text);
    }
    click(&mut panel, "SlopeUp");
    assert_eq!(Ok(panel.state().get(body)), TileCollider::from_rows(Vec2::new(200.0, 1.0), ["../", "#-."]));
}

#[test]
fn links_and_joints_can_be_edited() {
    let ends = Entity::PLACEHOLDER;
    let (mut panel, link) = open(Link::rod(ends, ends, 100.0));
    ["Spring", "Breakable", "breaking stretch"].into_iter().for_each(|name| click(&mut panel, name));
    [("length", "2"), ("frequency", "3"), ("breaking stretch", "0.5")]
        .into_iter()
        .for_each(|(it, text)| enter(&mut panel, it, text));
    assert_eq!(panel.state().get::<Link>(link), Link::spring(ends, ends, 200.0, 3.0, 0.5));
    assert_eq!(panel.state().get::<Breakable>(link), Breakable::at_stretch(50.0));

    let (mut panel, joint) = open(SliderJoint::new(ends, ends));
    ["Limits", "Motor"].into_iter().for_each(|name| click(&mut panel, name));
    [("max", "3"), ("min", "5"), ("speed", "2"), ("strength", "7")]
        .into_iter()
        .for_each(|(it, text)| enter(&mut panel, it, text));
    assert_eq!(
        panel.state().get::<SliderJoint>(joint),
        SliderJoint::new(ends, ends).with_limits(300.0, 300.0).with_motor(200.0, 700.0)
    );
}

#[test]
fn a_bad_value_can_not_be_typed_in() {
    let (mut panel, body) = open((RigidBody, BoxCollider::new(50.0, 50.0), LinearDrag(1.0)));
    for text in ["-3", "0", "NaN", "inf", "1e40", "wide"] {
        for field in ["width", "Drag", "vx", "Gravity y", "Substeps"] {
            enter(&mut panel, field, text);
        }
        panel.state_mut().run(1);
        assert_eq!(panel.state().warnings(), [""; 0], "{text}");
        assert!(panel.state().position(body).is_finite());
    }
}

#[test]
fn looking_changes_nothing_even_where_values_are_odd_or_out_of_range() {
    let (mut panel, body) =
        open((PriorPosition::moving(Vec2::splat(1.234_567)), BoxCollider::new(-3.0, 0.012_345), Restitution(2.0)));
    panel.state_mut().settings().gravity = Vec2::new(12.345_67, -9e4);
    let state = |scene: &mut TestScene| {
        (
            scene.settings().clone(),
            scene.get::<PriorPosition>(body),
            scene.get::<BoxCollider>(body),
            scene.get::<Restitution>(body),
        )
    };
    let before = state(panel.state_mut());
    click(&mut panel, "More");
    assert_eq!(state(panel.state_mut()), before);
}

#[test]
fn the_selection_clears_when_its_entity_is_despawned() {
    let (mut panel, body) = open(RigidBody);
    panel.state_mut().entity(body).despawn();
    panel.run();
    assert_eq!(panel.state_mut().world().resource::<Inspector>().selected, None);
}

#[test]
fn the_plugin_in_an_app_with_no_window_says_so_and_lets_it_run() {
    let mut scene = TestScene::new();
    scene.app.add_plugins(VerletInspectorPlugin::default());
    scene.app.finish();
    scene.app.cleanup();
    scene.run(3);
    assert_eq!((scene.warnings().len(), scene.stats().steps), (1, 3));
}
