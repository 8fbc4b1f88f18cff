//! The editors, undo and redo.

use bevy_verlet2d::inspector::bevy_egui::egui::{self, Event, PointerButton};

use super::*;
use crate::reflection::COMPONENTS;

/// The engine adds the first four, the builders the next two, and a link is an entity of its own.
const NOT_IN_THE_MENU: &str = "Sleeping ComputedMass Forces CharacterState Assembly Skin Link HingeJoint WeldJoint SliderJoint WheelJoint \
    GearJoint RackJoint PulleyJoint DragJoint FrictionJoint Pressure";

fn has(panel: &mut Panel, entity: Entity, name: &str) -> bool {
    let world = panel.scene().world();
    let registry = world.resource::<AppTypeRegistry>().read();
    let kind =
        registry.get_with_type_path(&format!("bevy_verlet2d::{name}")).and_then(|it| it.data::<ReflectComponent>());
    kind.is_some_and(|kind| kind.contains(world.entity(entity)))
}

#[test]
fn every_component_can_be_added_with_a_good_value_removed_and_brought_back() {
    for name in COMPONENTS.split(' ').filter(|name| !NOT_IN_THE_MENU.split(' ').any(|it| it == *name)) {
        let (mut panel, entity) = Panel::on(());
        panel.add(name);
        assert!(has(&mut panel, entity, name), "{name}");
        panel.click(&format!("Remove {name}"));
        assert!(!has(&mut panel, entity, name), "{name}");
        panel.click("Undo");
        assert!(has(&mut panel, entity, name), "{name}");
        panel.run(2);
        let needs_a_collider =
            name.ends_with("Field") || ["Water", "Character", "SpriteCollider", "MeshCollider"].contains(&name);
        let lacks_a_collider: Vec<bool> =
            panel.scene().warnings().iter().map(|it| it.contains("this has none")).collect();
        assert_eq!(lacks_a_collider.first(), needs_a_collider.then_some(&true), "{name}");
        assert!(!lacks_a_collider.contains(&false), "{name}");
    }
}

#[test]
fn the_anchors_of_links_and_joints_can_be_edited_and_undone() {
    let mut panel = Panel::new();
    let [a, b] = [0.0, 1.0].map(|x| panel.scene().spawn(x, 0.0, RigidBody));
    let rod = panel.scene().link(Link::rod(a, b, 100.0));
    let hinge = panel.scene().link(HingeJoint::new(a, b).with_anchors(Vec2::ZERO, Vec2::ZERO));
    for (entity, field) in [(rod, "Link anchors second y"), (hinge, "HingeJoint pivot anchors second y")] {
        panel.select([entity]);
        panel.enter(field, "2");
    }
    let anchors = [Vec2::ZERO, Vec2::Y * 200.0];
    assert_eq!(panel.scene().get::<Link>(rod).anchors, anchors);
    assert_eq!(panel.scene().get::<HingeJoint>(hinge).pivot, Pivot::Local { anchors, rest_angle: 0.0 });
    for button in ["Undo"; 2] {
        panel.click(button);
    }
    assert_eq!(panel.scene().get::<Link>(rod).anchors, [Vec2::ZERO; 2]);
}

#[test]
fn values_are_shown_and_entered_in_meters() {
    let (mut panel, body) = Panel::on((RigidBody, Acceleration::default(), LinearDrag(0.0), Gravity::default()));
    panel.add("BoxCollider");
    panel.add("Lifetime");
    let entries = [
        ("PriorPosition velocity x", "2"),
        ("PriorRotation spin", "-1"),
        ("Acceleration y", "3"),
        ("Drag", "0.5"),
        ("Gravity", "-1"),
        ("BoxCollider width", "4"),
        ("Lifetime", "1.5"),
        ("Transform position x", "0.25"),
        ("Transform angle", "90"),
    ];
    for (field, text) in entries {
        panel.enter(field, text);
    }
    let scene = panel.scene();
    assert_eq!((scene.velocity(body), scene.spin(body), scene.position(body)), (Vec2::X * 2.0, -1.0, Vec2::X * 0.25));
    assert_eq!((scene.get(body), scene.get(body)), (Acceleration(Vec2::Y * 300.0), LinearDrag(0.5)));
    assert_eq!((scene.get(body), scene.get(body)), (Gravity::scaled(-1.0), BoxCollider::new(400.0, 50.0)));
    assert_eq!(scene.get::<Lifetime>(body), Lifetime::seconds(1.5));
    assert_near!(scene.angle(body), std::f32::consts::FRAC_PI_2, 1e-6);

    panel.choose("Gravity", "Custom");
    assert_eq!(panel.scene().get::<Gravity>(body), Gravity::custom(Vec2::Y * -983.0));
    for button in ["Reset Gravity", "Reset BoxCollider"] {
        panel.click(button);
    }
    assert_eq!((panel.scene().get(body), panel.scene().get(body)), (Gravity::default(), BoxCollider::new(50.0, 50.0)));
}

#[test]
fn placing_a_running_body_gives_it_no_velocity() {
    let (mut panel, body) = Panel::on(RigidBody);
    panel.run(2);
    for (it, text) in [("Transform position y", "0.5"), ("Transform angle", "10")] {
        panel.enter(it, text);
    }
    panel.run(2);
    let scene = panel.scene();
    assert_eq!((scene.position(body), scene.velocity(body), scene.spin(body)), (Vec2::Y * 0.5, Vec2::ZERO, 0.0));
}

#[test]
fn the_settings_act_at_once_and_can_be_reset_to_the_apps() {
    let (mut panel, body) = Panel::on((RigidBody, Gravity::default()));
    let mut the_apps: VerletSettings = panel.scene().settings().clone();
    panel.click("World");
    panel.enter("VerletSettings gravity y", "4");
    for it in ["VerletSettings bounds", "VerletSettings teleport distance"] {
        panel.click(it);
    }
    panel.run(60);
    assert_near!(panel.scene().position(body), Vec2::Y * 2.0, 1e-3);
    let settings = panel.scene().settings().clone();
    assert_eq!((settings.bounds.map(|it| it.max), settings.teleport_distance), (Some(Vec2::splat(1e5)), None));
    // The app's own change counts, whenever it comes.
    panel.scene().settings().substep_hz = 120.0;
    the_apps.substep_hz = 120.0;
    panel.click("Reset the settings");
    assert_eq!(*panel.scene().settings(), the_apps);
}

#[test]
fn an_edit_to_several_sets_that_field_alone_and_is_undone_as_one() {
    let mut panel = Panel::new();
    let [small, large] = [10.0, 30.0].map(|size| panel.scene().spawn(size, 0.0, BoxCollider::new(size, size)));
    let ball = panel.scene().spawn(0.0, 0.0, (CircleCollider::new(1.0), Friction(0.1)));
    panel.select([small, large, ball]);
    assert!(panel.says("on 2"));
    let sizes = |panel: &mut Panel| [small, large].map(|it| panel.scene().get::<BoxCollider>(it).size().to_array());

    panel.enter("BoxCollider width", "2");
    panel.add("Friction");
    assert_eq!([small, ball].map(|it| panel.scene().get::<Friction>(it)), [Friction(0.6), Friction(0.1)]);
    assert_eq!(sizes(&mut panel), [[200.0, 10.0], [200.0, 30.0]]);
    for _ in 0..2 {
        panel.click("Undo");
    }
    assert_eq!((sizes(&mut panel), has(&mut panel, small, "Friction")), ([[10.0, 10.0], [30.0, 30.0]], false));
    panel.0.key_press_modifiers(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    panel.0.run();
    assert_eq!(sizes(&mut panel), [[200.0, 10.0], [200.0, 30.0]]);
}

#[test]
fn undo_takes_away_what_a_component_brought_along() {
    let (mut panel, body) = Panel::on(CircleCollider::new(5.0));
    panel.add("Driven");
    panel.click("Undo");
    assert!(!has(&mut panel, body, "PriorPosition"));

    let (mut panel, body) = Panel::on(PriorPosition::moving(Vec2::X * 100.0));
    panel.add("RigidBody");
    panel.click("Undo");
    assert_eq!((panel.scene().velocity(body), has(&mut panel, body, "PriorRotation")), (Vec2::X, false));

    let (mut panel, body) = Panel::on((RigidBody, PriorPosition::moving(Vec2::X * 100.0)));
    panel.run(60);
    for button in ["Remove RigidBody", "Undo"] {
        panel.click(button);
    }
    panel.run(60);
    assert_near!(panel.scene().position(body), Vec2::X * 2.0, 1e-4);
}

#[test]
fn a_whole_drag_of_a_slider_is_one_edit() {
    let (mut panel, body) = Panel::on(Restitution(0.0));
    let track = panel.0.get_by_role_and_label(Role::Slider, "Restitution").rect();
    let button = |pos: egui::Pos2, pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: default(),
    };
    let moves =
        [0.1, 0.4, 0.7, 1.0].map(|share| Event::PointerMoved(track.left_center().lerp(track.right_center(), share)));
    let start = [Event::PointerMoved(track.center()), button(track.center(), true)];
    for event in start.into_iter().chain(moves).chain([button(track.right_center(), false)]) {
        panel.0.event(event);
        panel.0.step();
    }
    assert_eq!(panel.scene().get::<Restitution>(body), Restitution(1.0));
    panel.click("Undo");
    assert_eq!(panel.scene().get::<Restitution>(body), Restitution(0.0));
}

#[test]
fn points_can_be_moved_added_and_removed_unless_that_spoils_the_outline() -> Result {
    let (mut panel, body) = Panel::on(PolygonCollider::new([(0.0, 0.0), (100.0, 0.0), (0.0, 100.0)])?);
    panel.enter("PolygonCollider points 1 x", "4");
    panel.click("Remove PolygonCollider points 0");
    assert!(panel.says("too few distinct points"));
    panel.click("Add one after PolygonCollider points 0");
    let expected = [(0.0, 0.0), (200.0, 0.0), (400.0, 0.0), (0.0, 100.0)].map(Vec2::from);
    assert_eq!(panel.scene().get::<PolygonCollider>(body).points(), expected);
    panel.click("Undo");
    assert_eq!(panel.scene().get::<PolygonCollider>(body).points().len(), 3);
    Ok(())
}

#[test]
fn a_tile_map_can_be_resized_and_its_cells_set() -> Result {
    let (mut panel, body) = Panel::on(TileCollider::from_rows(Vec2::ONE, ["#-"])?);
    let entries = [
        ("columns", "3"),
        ("rows", "2"),
        ("rows", "999999999"),
        ("at column", "2"),
        ("at row", "1"),
        ("cell size x", "2"),
    ];
    for (field, text) in entries {
        panel.enter(&format!("TileCollider {field}"), text);
    }
    panel.click("SlopeUp");
    assert_eq!(
        panel.scene().get::<TileCollider>(body),
        TileCollider::from_rows(Vec2::new(200.0, 1.0), ["../", "#-."])?
    );
    Ok(())
}

#[test]
fn every_joint_that_the_menu_offers_starts_with_good_values_and_so_do_servos_and_spring_rates() {
    for kind in ["DragJoint", "FrictionJoint", "GearJoint", "RackJoint", "PulleyJoint", "HingeJoint"] {
        let mut panel = Panel::new();
        let bodies: [Entity; 2] = [0.0, 2.0].map(|x| panel.scene().spawn(x, 0.0, RigidBody));
        panel.run(2);
        if ["DragJoint", "FrictionJoint"].contains(&kind) {
            panel.select([bodies[0]])
        } else {
            panel.select(bodies)
        }
        panel.choose("Join", kind);
        if kind == "HingeJoint" {
            for name in ["HingeJoint servo", "HingeJoint spring rate"] {
                panel.click(name);
            }
            panel.enter("HingeJoint servo target", "90");
            let joint: Entity = panel.inspector().selected[0];
            assert_eq!(
                panel.scene().get::<HingeJoint>(joint).servo,
                Some(Servo::new(core::f32::consts::FRAC_PI_2, 1e5))
            );
        }
        panel.run(3);
        assert_eq!((panel.scene().stats().links, panel.scene().warnings()), (1, vec![]), "{kind}");
    }
}

#[test]
fn two_bodies_can_be_joined_and_the_link_edited() {
    let mut panel = Panel::new();
    let [a, b, c] =
        [("A", 0.0), ("B", 2.0), ("C", 5.0)].map(|(name, x)| panel.scene().spawn(x, 0.0, (RigidBody, Name::new(name))));
    let join = |panel: &mut Panel, kind: &str| {
        panel.select([a, b]);
        panel.choose("Join", kind);
        panel.inspector().selected[0]
    };
    let link = join(&mut panel, "Link");
    panel.choose("Link kind", "Spring");
    panel.enter("Link kind frequency", "3");
    panel.choose("Link second", "A");
    assert!(panel.says("the number of bodies that it joins is 1"));
    panel.choose("Link second", "C");
    panel.add("Breakable");
    panel.click("Breakable stretch");
    assert_eq!(
        (panel.scene().get(link), panel.scene().get(link)),
        (Link::spring(a, c, 200.0, 3.0, 0.7), Breakable::at_stretch(50.0))
    );

    let joint = join(&mut panel, "SliderJoint");
    for name in ["SliderJoint limits", "SliderJoint motor"] {
        panel.click(name);
    }
    let entries = [("limits max", "3"), ("limits min", "5"), ("motor speed", "2"), ("motor strength", "7")];
    for (field, text) in entries {
        panel.enter(&format!("SliderJoint {field}"), text);
    }
    assert_eq!(
        panel.scene().get::<SliderJoint>(joint),
        SliderJoint::new(a, b).with_limits(-100.0, 300.0).with_motor(200.0, 700.0)
    );
}

#[test]
fn layers_are_toggled_one_by_one() {
    let (mut panel, body) = Panel::on(CollisionLayers::default());
    for it in ["member of 31", "collides with none", "collides with 2"] {
        panel.click(&format!("CollisionLayers {it}"));
    }
    assert_eq!(panel.scene().get::<CollisionLayers>(body), CollisionLayers::new(Layers(1 << 31 | 1), Layers(4)));
}

#[test]
fn a_games_own_component_needs_only_an_attribute() {
    #[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
    #[reflect(Component, Default, @Tunable)]
    struct Jump {
        #[reflect(@Quantity::SPEED.within(0.0, 50.0))]
        speed: f32,
        extra_jumps: u8,
    }
    let mut panel = Panel::new();
    panel.scene().app.register_type::<Jump>();
    let body = panel.scene().spawn(0.0, 0.0, ());
    panel.select([body]);
    panel.add("Jump");
    for (field, text) in [("Jump speed", "50"), ("Jump speed", "70"), ("Jump extra jumps", "2.2")] {
        panel.enter(field, text);
    }
    assert_eq!(panel.scene().get::<Jump>(body), Jump { speed: 5000.0, extra_jumps: 2 });
}

#[test]
fn no_field_takes_a_bad_value() -> Result {
    let mut panel = Panel::new();
    let shapes =
        (BoxCollider::new(50.0, 50.0), CapsuleCollider::new(5.0, 5.0), OneWay::default(), PolylineCollider::default());
    let traits =
        (LinearDrag(1.0), Gravity::default(), Mass(1.0), Friction(0.5), MaxSpeed(9.0), CenterOfMass::default());
    let [body, other] = [0.0, 1.0].map(|x| panel.scene().spawn(x, 0.0, (RigidBody, shapes.clone(), traits)));
    let wheel = panel.scene().link(WheelJoint::new(body, other).with_limits(-1.0, 1.0).with_motor(1.0, 1.0));
    let rod = panel.scene().link((Link::rod(body, other, 100.0), Breakable::at_force(f32::MAX)));
    panel.click("Pause");
    let mut count = 0;
    for (tab, entity) in [("Edit", body), ("Edit", wheel), ("Edit", rod), ("World", body)] {
        panel.click(tab);
        panel.select([entity]);
        let label = |node: egui_kittest::Node| egui_kittest::kittest::NodeT::accesskit_node(&node).label();
        let fields: Vec<String> =
            panel.0.get_all_by_role(Role::SpinButton).filter_map(label).filter(|it| it != "Timeline").collect();
        for (field, text) in
            fields.iter().flat_map(|it| ["-3", "0", "NaN", "inf", "-1e40", "wide", "1"].map(|text| (it, text)))
        {
            panel.enter(field, text);
            panel.run(1);
            assert_eq!(panel.scene().warnings(), [""; 0], "{text} for {field}");
        }
        count += fields.len();
    }
    assert!(count > 45, "{count}");
    Ok(())
}

#[test]
fn looking_changes_nothing_even_where_values_are_odd_or_out_of_range() {
    let (mut panel, body) = Panel::on((
        PriorPosition::moving(Vec2::splat(1.234_567)),
        BoxCollider::new(-3.0, 0.012_345),
        Restitution(7.0),
        Mass(f32::NAN),
    ));
    panel.scene().settings().gravity = Vec2::new(12.345_67, -9e4);
    let before = panel.scene().world().increment_change_tick();
    panel.0.get_by_role_and_label(Role::SpinButton, "PriorPosition velocity x").focus();
    panel.0.run_steps(2);
    panel.0.key_press(Key::Enter);
    panel.0.run();
    for tab in ["World", "Why", "See", "Keep", "Find"] {
        panel.click(tab);
    }
    let world = panel.scene().world();
    let holder = world.entity(body);
    let now = world.read_change_tick();
    let mut ticks = holder.archetype().components().iter().filter_map(|&id| holder.get_change_ticks_by_id(id));
    assert!(!ticks.any(|ticks| ticks.is_changed(before, now)));
    assert_eq!(world.resource::<VerletSettings>().gravity, Vec2::new(12.345_67, -9e4));
}

#[test]
fn a_number_that_is_out_of_range_or_none_is_refused_with_the_reason() {
    let (mut panel, body) = Panel::on(BoxCollider::new(50.0, 50.0));
    for (text, reason) in
        [("-1", "width can't be \"-1\"; it must be from 0.001 to 1000000 m"), ("0,7", "a number, such as 0.5")]
    {
        panel.enter("BoxCollider width", text);
        assert!(panel.says(reason), "{text}");
        assert_eq!(panel.scene().get::<BoxCollider>(body).width, 50.0);
    }
    panel.enter("BoxCollider width", "0.001");
    assert_near!(panel.scene().get::<BoxCollider>(body).width, 0.1, 1e-6);
}

#[test]
fn what_rounding_leaves_of_an_angle_reads_as_0() {
    let (mut panel, body) = Panel::on(RigidBody);
    panel.scene().get_mut::<Transform>(body).rotation = Quat::from_rotation_z(-2e-9);
    panel.0.run();
    let field = panel.0.get_by_role_and_label(Role::SpinButton, "Transform angle");
    assert_eq!(field.value().as_deref(), Some("0°"));
}

#[test]
fn a_pivot_stays_where_it_is_when_it_is_given_in_another_way() {
    let mut panel = Panel::new();
    let [a, b] = [3.0, 5.0].map(|x| panel.scene().spawn(x, 1.0, RigidBody));
    let hinge: Entity = panel.scene().link(HingeJoint::new(a, b).at(Vec2::new(400.0, 150.0)));
    panel.run(2);
    let local: Pivot = panel.scene().get::<HingeJoint>(hinge).pivot;
    panel.select([hinge]);
    for (variant, pivot) in [("World", Pivot::World(Vec2::new(400.0, 150.0))), ("Local", local)] {
        panel.choose("HingeJoint pivot", variant);
        assert_eq!(panel.scene().get::<HingeJoint>(hinge).pivot, pivot);
    }
}

#[test]
fn components_are_listed_in_groups_and_found_by_name_or_by_description() {
    let (mut panel, body) = Panel::on(());
    panel.click("Add component");
    assert!(panel.says("Material and mass") && panel.says("Shapes"));
    panel.type_into_search("LIQUID");
    assert!(panel.says("Water") && !panel.says("Shapes"));
    panel.type_into(Role::TextInput, "Search components", "box coll");
    assert!(has(&mut panel, body, "BoxCollider"));
}
