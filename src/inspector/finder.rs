//! A list of entities to search by name.

use core::fmt::Write;
use std::sync::Arc;

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_egui::egui::{self, Ui};

use super::{
    presence::Deleted,
    widgets::{Described, hint, sort_of, title},
};
use crate::{components::Tracked, prelude::*};

/// The world is searched again this often, in seconds, and not in every frame.
const REFRESH: f64 = 1.0;

#[derive(Clone, Default)]
pub(super) struct Finder {
    text: String,
    searched_at: Option<f64>,
    pub found: Arc<Vec<Entity>>,
}

impl Finder {
    /// The search field, and the count.
    pub fn ask(ui: &mut Ui, world: &World) -> Self {
        let id = ui.id().with("finder");
        let now = ui.input(|input| input.time);
        let mut finder: Self = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_default();
        let field =
            egui::TextEdit::singleline(&mut finder.text).hint_text("Search by name").desired_width(f32::INFINITY);
        if ui.add(field).named("Search").changed() || finder.searched_at.is_none_or(|then| now - then > REFRESH) {
            finder.found = Arc::new(search(world, &finder.text));
            finder.searched_at = Some(now);
        }
        ui.data_mut(|data| data.insert_temp(id, finder.clone()));
        finder
    }

    /// Only the rows in view are drawn. Returns the one that was clicked.
    pub fn list(&self, ui: &mut Ui, world: &World, selected: &[Entity], height: f32) -> Option<Entity> {
        if self.found.is_empty() {
            hint(ui, "Nothing has that name.");
        }
        let row_height = ui.spacing().interact_size.y;
        let mut clicked = None;
        let area =
            egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink([false, true]);
        area.show_rows(ui, row_height, self.found.len(), |ui, rows| {
            ui.with_layout(egui::Layout::top_down_justified(egui::Align::LEFT), |ui| {
                for &entity in &self.found[rows] {
                    let row = egui::Button::selectable(selected.contains(&entity), title(world, entity)).truncate();
                    clicked = ui.add(row).clicked().then_some(entity).or(clicked);
                }
            });
        });
        clicked
    }
}

/// Those with names come first, and then the oldest. Case does not count.
fn search(world: &World, text: &str) -> Vec<Entity> {
    // One that the user wonders about may have no physics yet.
    type Listed =
        (Or<(With<Tracked>, With<Gravity>, (With<Name>, With<Transform>))>, Allow<Disabled>, Without<Deleted>);
    let Some(mut entities) = world.try_query_filtered::<(EntityRef, Option<&Name>, Option<&Tracked>), Listed>() else {
        return Vec::new();
    };
    let wanted = text.trim().to_lowercase();
    let mut lowered = String::new();
    let mut matches = |entity: EntityRef, name: Option<&Name>| {
        lowered.clear();
        match name.map_or_else(|| sort_of(entity), Name::as_str) {
            ascii if ascii.is_ascii() => {
                lowered.push_str(ascii);
                lowered.make_ascii_lowercase();
            }
            other => lowered.push_str(&other.to_lowercase()),
        }
        if name.is_none() && wanted.contains(|letter: char| letter.is_ascii_digit()) {
            _ = write!(lowered, " {}", entity.id());
        }
        lowered.contains(&wanted)
    };
    let found = entities.iter(world).filter(|&(entity, name, _)| wanted.is_empty() || matches(entity, name));
    let mut found: Vec<(bool, u64, Entity)> = found
        .map(|(entity, name, tracked)| (name.is_none(), tracked.map_or(u64::MAX, |it| it.key), entity.id()))
        .collect();
    found.sort();
    found.into_iter().map(|(.., entity)| entity).collect()
}
