//! The inspector, driven as a user would.

mod building;
mod cameras;
mod desk;
mod drawing;
mod editing;
mod explaining;
mod handling;
mod hiding;
mod keeping;
mod painting;
mod pointing;
mod random_edits;
mod replaying;
mod saving;
mod shielding;
mod timeline;
mod windowless;

use bevy_verlet2d::inspector::{
    Inspector, Timeline,
    bevy_egui::egui::{Key, Modifiers, accesskit::Role},
    inspector_ui,
};
use egui_kittest::{Harness, kittest::Queryable};

use crate::support::*;

/// From one point of the world to another, in metres.
type Stroke = [(f32, f32); 2];

struct Panel(Harness<'static, TestScene>);

impl Panel {
    /// Over an empty world of 100 units to the metre.
    fn new() -> Self {
        let mut scene = TestScene::at_scale(100.0);
        scene.app.add_plugins(VerletInspectorPlugin::default());
        scene.app.finish();
        scene.app.cleanup();
        assert!(matches!(&scene.warnings()[..], [only] if only.contains("no window")));
        scene.world().resource_mut::<Timeline>().recording = true;
        Self::over(scene)
    }

    /// Over a game with a window, whose pointer draws and drags in the world. It is paused.
    fn at_a_desk(add: impl FnOnce(&mut App)) -> Self {
        let mut panel = Self::over(desk::game(|app| {
            app.add_plugins(VerletInspectorPlugin::default()).world_mut().resource_mut::<Inspector>().own_windows =
                false;
            add(app);
        }));
        panel.click("Pause");
        panel.run(1);
        panel
    }

    fn over(scene: TestScene) -> Self {
        let builder = Harness::builder().with_size([340.0, 4000.0]).with_step_dt(STEP).with_max_steps(100);
        Self(builder.build_ui_state(|ui, scene| inspector_ui(ui, scene.world()), scene))
    }

    /// With one entity at the origin, which is selected.
    fn on(bundle: impl Bundle) -> (Self, Entity) {
        let mut panel = Self::new();
        let entity = panel.scene().spawn(0.0, 0.0, bundle);
        panel.select([entity]);
        (panel, entity)
    }

    fn scene(&mut self) -> &mut TestScene {
        self.0.state_mut()
    }

    fn inspector(&mut self) -> Mut<'_, Inspector> {
        self.scene().world().resource_mut()
    }

    fn timeline(&mut self) -> Mut<'_, Timeline> {
        self.scene().world().resource_mut()
    }

    fn select(&mut self, entities: impl IntoIterator<Item = Entity>) {
        self.inspector().selected = entities.into_iter().collect();
        self.0.run();
    }

    fn run(&mut self, frames: u32) {
        self.scene().run(frames);
        self.0.run();
    }

    fn click(&mut self, label: &str) {
        let mut controls = [Role::Button, Role::CheckBox, Role::ComboBox].into_iter();
        let control = controls.find_map(|role| self.0.query_all_by_role_and_label(role, label).last());
        control.unwrap_or_else(|| self.0.get_by_label(label)).click_accesskit();
        self.0.run();
    }

    /// Returns the button's whole label.
    fn click_starting_with(&mut self, start: &str) -> String {
        let label = |node: egui_kittest::Node| egui_kittest::kittest::NodeT::accesskit_node(&node).label();
        let found: Option<String> =
            self.0.query_all_by_role(Role::Button).filter_map(label).find(|it| it.starts_with(start));
        let found: String = found.unwrap_or_else(|| panic!("no button starts with {start}"));
        self.click(&found);
        found
    }

    fn clicks<const N: usize>(&mut self, labels: [&str; N]) {
        for label in labels {
            self.click(label);
        }
    }

    /// Between two points of the world, in metres.
    fn drag(&mut self, from: impl Into<Vec2>, to: impl Into<Vec2>) {
        let [from, to] = [from.into(), to.into()].map(|point| desk::MIDDLE + point * Vec2::new(100.0, -100.0));
        self.scene().drag(from, to, 2);
        self.0.run();
    }

    /// Takes a tool, drags it along each stroke and puts it down. Returns the first that it made.
    fn draw(&mut self, tool: &str, strokes: &[Stroke]) -> Option<Entity> {
        self.select([]);
        self.clicks(["Build", tool]);
        for &[from, to] in strokes {
            self.drag(from, to);
        }
        self.click("Select");
        self.inspector().selected.first().copied()
    }

    fn add(&mut self, component: &str) {
        self.click("Add component");
        self.type_into_search(component);
        self.click(component);
        self.0.key_press(Key::Escape);
        self.0.run();
    }

    fn type_into_search(&mut self, text: &str) {
        self.0.event(bevy_verlet2d::inspector::bevy_egui::egui::Event::Text(text.into()));
        self.0.run();
    }

    fn choose(&mut self, menu: &str, item: &str) {
        self.click(menu);
        self.click(item);
        self.0.key_press(Key::Escape);
        self.0.run();
    }

    fn type_into(&mut self, role: Role, label: &str, text: &str) {
        self.0.get_by_role_and_label(role, label).focus();
        self.0.run_steps(2);
        self.0.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.0.event(bevy_verlet2d::inspector::bevy_egui::egui::Event::Text(text.into()));
        self.0.key_press(Key::Enter);
        self.0.run();
    }

    fn enter(&mut self, label: &str, text: &str) {
        self.type_into(Role::SpinButton, label, text);
    }

    fn says(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }
}

#[test]
fn the_plugin_in_an_app_with_no_window_says_so_and_lets_it_run() {
    let mut panel = Panel::new();
    panel.run(3);
    assert_eq!((panel.scene().warnings().len(), panel.scene().stats().steps), (0, 3));
}

#[test]
fn every_tab_survives_the_selection_being_despawned() {
    for tab in ["Edit", "Build", "Find", "Why", "World", "See", "Keep"] {
        let (mut panel, body) = Panel::on((RigidBody, Gravity::default(), CircleCollider::new(5.0)));
        panel.run(5);
        for button in ["Pause", tab] {
            panel.click(button);
        }
        panel.scene().entity(body).despawn();
        panel.run(2);
        assert_eq!(panel.inspector().selected, []);
    }
}

#[test]
fn the_list_finds_names_in_any_case_among_50_000_and_draws_only_a_few() {
    let mut panel = Panel::new();
    let crates = (0..50_000).map(|number| (Name::new(format!("Crate {number}")), PriorPosition::default()));
    let crates: Vec<Entity> = panel.scene().world().spawn_batch(crates).collect();
    let odd = panel.scene().spawn(0.0, 0.0, Name::new("Ärger"));
    panel.click("Find");
    assert!(panel.says("50001 found") && panel.0.query_all_by_label_contains("Crate").count() < 30);

    panel.type_into(Role::TextInput, "Search", "cRATE 4999");
    panel.click("Crate 49997");
    assert_eq!(panel.inspector().selected, [crates[49_997]]);
    panel.click("Select all");
    assert_eq!(panel.inspector().selected.len(), 11);
    panel.type_into(Role::TextInput, "Search", "ärg");
    panel.click("Select all");
    assert_eq!(panel.inspector().selected, [odd]);
}

#[test]
fn the_charts_give_the_speed_height_and_energy_of_a_fall() {
    let (mut panel, _) = Panel::on((PriorPosition::moving(Vec2::Y * 300.0), Gravity::default(), Mass(2.0)));
    panel.run(60);
    panel.click("See");
    // Thrown up at 3 m/s, with 9 J.
    assert!(panel.says("7 m/s") && panel.says("-2 m"));
    assert_eq!(panel.0.query_all_by_label("9 J").count(), 2);
    assert!(panel.says("Chart of Time per phase"));
    panel.click("contacts");
    assert!(panel.scene().world().resource::<Overlays>().contacts);
}
