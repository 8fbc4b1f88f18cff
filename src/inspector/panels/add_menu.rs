//! The menu of components to add, in groups and with a search field.

use bevy::prelude::*;
use bevy_egui::egui::{
    self, Ui,
    containers::menu::{MenuButton, MenuConfig},
};

use crate::{
    components::{Tunability, is_a_link},
    inspector::widgets::{Described, hint, summary},
    prelude::*,
    tuning::TunableType,
};

/// In points.
const WIDTH: f32 = 190.0;
const HEIGHT: f32 = 400.0;

/// The game's own components come before these. One of the crate's that is in none goes by its name, or comes last.
const GROUPS: [(&str, &str); 10] = [
    ("Motion", "RigidBody PriorPosition PriorRotation Kinematic Driven Character CharacterInput"),
    ("Forces", "Gravity Acceleration Drag AngularDrag ForceHistory"),
    ("Shapes", "Collider IgnoreScale"),
    ("Material and mass", "Friction Restitution RollingResistance SurfaceSpeed Combine Mass Density CenterOfMass"),
    ("Collisions", "Sensor OneWay CollisionLayers IgnoreCollisions CollisionEvents ContactHook"),
    ("Fields", "Field Water"),
    ("Fluids", "Fluid FluidEmitter FluidDrain FluidParticles"),
    ("Limits", "LockedAxes MaxSpeed Dominance NoSleep Breakable"),
    ("Destruction", "Shatters Crumbles"),
    ("Links", "Joint Link Pressure"),
];

/// Its place in the menu, and its heading.
fn group_of(kind: &TunableType) -> (usize, &'static str) {
    if !kind.is_built_in() {
        return (0, "Your game's");
    }
    let place = GROUPS.iter().position(|(_, names)| names.split(' ').any(|name| kind.name().ends_with(name)));
    place.map_or((usize::MAX, "Other"), |place| (1 + place, GROUPS[place].0))
}

/// Returns the one that was chosen for `first` and the rest of the selection.
pub(super) fn show<'a>(
    ui: &mut Ui,
    first: EntityRef,
    lacking: impl Iterator<Item = &'a TunableType>,
) -> Option<&'a TunableType> {
    // A link is an entity of its own, which has no place, and only the engine puts a body to sleep.
    let may_be_a_link: bool = !first.contains::<Transform>() && !is_a_link(first);
    let is_a_link = |kind: &TunableType| kind.names_entities() && !kind.info.is::<IgnoreCollisions>();
    let is_offered = |kind: &&TunableType| {
        kind.tunability() != Some(Tunability::ReadOnly)
            && !kind.info.is::<Sleeping>()
            && (may_be_a_link || !kind.is_built_in() || !is_a_link(kind))
    };
    let id = egui::Id::new("verlet component search");
    let config: MenuConfig = MenuConfig::new().close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
    let (_, open) =
        MenuButton::new("Add component").config(config).ui(ui, |ui| list(ui, id, lacking.filter(is_offered)));
    if open.is_none() {
        ui.data_mut(|data| data.remove::<String>(id));
    }
    open?.inner
}

fn list<'a>(ui: &mut Ui, id: egui::Id, offered: impl Iterator<Item = &'a TunableType>) -> Option<&'a TunableType> {
    ui.set_width(WIDTH);
    let earlier: Option<String> = ui.data(|data| data.get_temp(id));
    let mut text: String = earlier.clone().unwrap_or_default();
    let field = ui.add(egui::TextEdit::singleline(&mut text).hint_text("Search")).named("Search components");
    if earlier.is_none() || ui.is_sizing_pass() {
        field.request_focus();
    }
    ui.data_mut(|data| data.insert_temp(id, text.clone()));

    let wanted: String = text.trim().to_lowercase();
    let has_it = |text: &str| text.to_lowercase().contains(&wanted);
    let is_named = |kind: &TunableType| kind.name().to_lowercase().contains(&wanted.replace(' ', ""));
    let is_described =
        |kind: &TunableType| has_it(group_of(kind).1) || summary(kind.info.docs()).is_some_and(|it| has_it(&it));
    let mut found: Vec<&TunableType> = offered.filter(|kind| is_named(kind) || is_described(kind)).collect();
    // Descriptions count only where no name has the text.
    if found.iter().any(|kind| is_named(kind)) {
        found.retain(|kind| is_named(kind));
    }
    found.sort_by_key(|kind| (group_of(kind), kind.name()));
    if found.is_empty() {
        hint(ui, "No component to add has that in its name or its description.");
    }
    let is_entered: bool = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
    let mut chosen: Option<&TunableType> =
        found.iter().copied().min_by_key(|kind| kind.name().len()).filter(|_| is_entered && !wanted.is_empty());
    egui::ScrollArea::vertical().max_height(HEIGHT.min(0.6 * ui.ctx().content_rect().height())).show(ui, |ui| {
        for group in found.chunk_by(|a, b| group_of(a) == group_of(b)) {
            ui.weak(group_of(group[0]).1);
            for &kind in group {
                chosen = ui.button(kind.name()).with_docs(kind.info.docs()).clicked().then_some(kind).or(chosen);
            }
        }
    });
    chosen.inspect(|_| ui.close())
}
