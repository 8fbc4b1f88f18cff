//! The selection's components.

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_egui::egui::{self, Ui, collapsing_header::CollapsingState};

use super::{add_menu, clipboard, join};
use crate::{
    components::Tunability,
    inspector::{
        Inspector,
        editors::{Editor, Spot, fresh_component},
        handles::Joint,
        history::{self, Changes},
        picking::body_above,
        widgets::{Described, at_right, card, gesture, hint, icon_button, title},
    },
    prelude::*,
    presets::bundle_of,
    tuning::{Change, Patch, Target, TunableType, fields_of, settings_of},
};

/// No more of the selection than this is compared, to tell whether values differ.
const MAX_COMPARED: usize = 64;

/// What was asked for, in the words that undo shows.
type Request = (String, TunableType, Change);

pub(in crate::inspector) fn show(ui: &mut Ui, world: &mut World, inspector: &mut Inspector) {
    let selected: Vec<Entity> = inspector.selected.iter().copied().filter(|&it| world.get_entity(it).is_ok()).collect();
    if selected.is_empty() {
        ui.label("Nothing is selected.");
        hint(ui, "Click a body, a collider or a link, or drag a box around several. Shift adds to the selection.");
        hint(ui, "Drag a body to carry it, and let go to throw it. Pause to move, turn and resize it.");
        ui.horizontal(|ui| clipboard::buttons(ui, world, inspector));
        return;
    }
    let mut kinds = TunableType::known(world).to_vec();
    kinds.insert(0, TunableType::of::<Transform>());
    kinds.sort_by_key(|kind| {
        let order = [Some(Tunability::Momentary), None, Some(Tunability::ReadOnly)];
        // It comes and goes by itself, and would move the rows below it.
        (kind.info.is::<Sleeping>(), order.iter().position(|&it| it == kind.tunability()))
    });
    let counts = count_holders(world, &selected, &kinds);

    heading(ui, world, inspector, &selected);
    let toolbar = |ui: &mut Ui| {
        let lacking = kinds.iter().zip(&counts).filter(|&(_, &count)| count < selected.len()).map(|(kind, _)| kind);
        let added: Option<Request> = add_menu::show(ui, world.entity(selected[0]), lacking).and_then(|kind| {
            Some((format!("adding {}", kind.name()), kind.clone(), Change::Ensure(fresh_component(world, kind)?)))
        });
        if (selected.len() > 1 || world.get::<PriorPosition>(selected[0]).is_some())
            && let Some(link) = join::menu(ui, world, &selected)
        {
            inspector.selected = vec![link];
        }
        if selected.len() == 1
            && ui.button("Copy as Rust").on_hover_text("Its components, as a bundle to spawn").clicked()
        {
            ui.ctx().copy_text(bundle_of(world, selected[0]));
        }
        added
    };
    let mut request = ui.horizontal(toolbar).inner;
    ui.horizontal(|ui| clipboard::buttons(ui, world, inspector));

    let registry = world.resource::<AppTypeRegistry>().clone();
    let units_per_meter = settings_of(world).units_per_meter;
    let registry = registry.read();
    let selected_cell = &mut inspector.selected_cell;
    let mut editor = Editor { world, registry: &registry, units_per_meter, selected_cell, refusal: None };
    for (kind, &count) in kinds.iter().zip(&counts).filter(|&(_, &count)| count > 0) {
        let asked = ui
            .push_id((selected[0], kind.id()), |ui| card(ui, |ui| component(ui, &mut editor, kind, &selected, count)));
        request = asked.inner.or(request);
    }
    let refusal = editor.refusal;
    drop(registry);
    if let Some(refusal) = refusal {
        history::refuse(world, refusal);
    }
    if let Some((label, kind, change)) = request {
        let is_addition = matches!(change, Change::Ensure(_));
        let targets = selected.iter().filter(|&&entity| kind.read(world, entity).is_none() == is_addition);
        let change_for =
            |entity: Entity| with_the_pivot_in_place(world, entity, &change).unwrap_or_else(|| change.clone());
        let changes: Changes =
            targets.map(|&entity| (Target::Entity(entity), kind.clone(), change_for(entity))).collect();
        history::commit(world, label, gesture(ui), &changes);
    }
}

/// For an edit that gives a joint's pivot another variant. The editor knows only that variant's default, at the origin.
fn with_the_pivot_in_place(world: &World, entity: Entity, change: &Change) -> Option<Change> {
    let Change::Edit(Patch::Fields(fields)) = change else { return None };
    let [(field, Patch::Whole(new))] = &fields[..] else { return None };
    let pivot: Pivot = Joint::of(world, entity)?.pivot_in_place(*new.downcast_ref()?, world)?;
    Some(Change::Edit(Patch::Fields(vec![(*field, Patch::whole(pivot))])))
}

/// By archetype, since thousands may be selected.
fn count_holders(world: &World, selected: &[Entity], kinds: &[TunableType]) -> Vec<usize> {
    let mut groups: HashMap<bevy::ecs::archetype::ArchetypeId, (Entity, usize)> = default();
    for &entity in selected.iter() {
        groups.entry(world.entity(entity).archetype().id()).or_insert((entity, 0)).1 += 1;
    }
    let count = |kind: &TunableType| {
        groups.values().filter(|&&(entity, _)| kind.read(world, entity).is_some()).map(|it| it.1).sum()
    };
    kinds.iter().map(count).collect()
}

fn heading(ui: &mut Ui, world: &mut World, inspector: &mut Inspector, selected: &[Entity]) {
    ui.horizontal(|ui| {
        at_right(ui, |ui| {
            if icon_button(ui, "🗙", "Deselect") {
                inspector.selected.clear();
            }
            let &[only] = selected else {
                let count = egui::RichText::new(format!("{} selected", selected.len())).strong().size(15.0);
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| ui.label(count));
                return;
            };
            if let Some(body) = body_above(world, only).filter(|&body| body != only)
                && ui.button("Select its body").clicked()
            {
                inspector.selected = vec![body];
            }
            if let Some(assembly) = world.get::<ChildOf>(only).and_then(|child| world.get::<Assembly>(child.parent()))
                && ui.button("Select all of it").clicked()
            {
                inspector.selected = assembly.points.clone();
            }
            name_field(ui, world, only);
        });
    });
}

/// Each letter is an edit, and all that is typed in one go is undone in one.
fn name_field(ui: &mut Ui, world: &mut World, entity: Entity) {
    let mut name: String = world.get::<Name>(entity).map(|name| name.as_str().to_owned()).unwrap_or_default();
    let field = egui::TextEdit::singleline(&mut name).id_salt(entity).hint_text(title(world, entity));
    let field = ui.add(field.font(egui::FontId::proportional(15.0)).desired_width(f32::INFINITY));
    let field = field.named("Name").on_hover_text("Its Name. Type to rename it");
    if field.changed() {
        let change: Change =
            if name.is_empty() { Change::Remove } else { Change::Ensure(Patch::whole(Name::new(name))) };
        let changes: Changes = vec![(Target::Entity(entity), TunableType::of::<Name>(), change)];
        history::commit(world, "the new name", Some(entity.to_bits()), &changes);
    }
}

fn component(
    ui: &mut Ui,
    editor: &mut Editor,
    kind: &TunableType,
    selected: &[Entity],
    count: usize,
) -> Option<Request> {
    let world = editor.world;
    let name = kind.name();
    let is_read_only = kind.tunability() == Some(Tunability::ReadOnly);
    let mut values = selected.iter().filter_map(|&entity| kind.read(world, entity));
    let value = values.next()?;
    let has_values = fields_of(kind.info).is_none_or(|fields| !fields.is_empty());
    let differs =
        values.take(MAX_COMPARED).any(|other| other.reflect_partial_eq(value.as_partial_reflect()) == Some(false));
    let mut fold =
        CollapsingState::load_with_default_open(ui.ctx(), egui::Id::new(("component", kind.id())), !is_read_only);
    let mut request = None;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.add_visible(has_values, |ui: &mut Ui| {
            fold.show_toggle_button(ui, egui::collapsing_header::paint_default_icon).named(&format!("Fold {name}"))
        });
        ui.add(egui::Label::new(egui::RichText::new(name).strong()).selectable(false)).with_docs(kind.info.docs());
        if count < selected.len() {
            ui.weak(format!("on {count}"));
        } else if differs {
            ui.weak("mixed").on_hover_text("The first one's values are shown. An edit sets only that field, on all.");
        }
        at_right(ui, |ui| {
            if !is_read_only && !kind.info.is::<Transform>() && icon_button(ui, "🗙", &format!("Remove {name}")) {
                request = Some((format!("removing {name}"), Change::Remove));
            }
            if !is_read_only && has_values && icon_button(ui, "⟲", &format!("Reset {name}")) {
                request = fresh_component(world, kind).map(|patch| (format!("resetting {name}"), Change::Edit(patch)));
            }
        });
    });
    let fields = |ui: &mut Ui| {
        let is_enabled = !is_read_only || kind.info.is::<Forces>();
        ui.add_enabled_ui(is_enabled, |ui| editor.value(ui, value.as_partial_reflect(), &Spot::root(kind.info))).inner
    };
    let patch = has_values.then(|| fold.show_body_unindented(ui, fields)).flatten().and_then(|body| body.inner);
    let (label, change) = patch.map(|patch| (format!("the edit to {name}"), Change::Edit(patch))).or(request)?;
    Some((label, kind.clone(), change))
}
