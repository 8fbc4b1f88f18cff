//! Editors for lists and arrays.

use bevy::{
    prelude::*,
    reflect::{ReflectMut, array::Array, list::List},
};
use bevy_egui::egui::{self, Ui};

use super::{Editor, Spot, is_one_line};
use crate::{
    inspector::widgets::{at_right, hint, icon_button},
    tuning::{Patch, copy_of},
};

/// A longer list scrolls, in points.
const LIST_HEIGHT: f32 = 130.0;
const INDEX_WIDTH: f32 = 26.0;

enum Action {
    Edit(usize, Patch),
    Insert(usize, Box<dyn Reflect>),
    Remove(usize),
}

impl Editor<'_> {
    pub(super) fn array(&mut self, ui: &mut Ui, array: &dyn Array, spot: &Spot) -> Option<Patch> {
        spot.row(ui, |_| {});
        let label = |index: usize| if array.len() == 2 { ["first", "second"][index].into() } else { index.to_string() };
        let edit = |(index, item): (usize, &dyn PartialReflect)| {
            Some((index, self.value(ui, item, &spot.below(&label(index)))?))
        };
        let (index, patch) = array.iter().enumerate().filter_map(edit).last()?;
        let mut whole = copy_of(array.as_partial_reflect())?;
        patch.apply(whole.reflect_mut().as_array().ok()?.get_mut(index)?);
        Some(Patch::Whole(whole.into()))
    }

    pub(super) fn list(&mut self, ui: &mut Ui, list: &dyn List, spot: &Spot) -> Option<Patch> {
        let is_of_entities = list.try_as_reflect().is_some_and(|list| list.is::<Vec<Entity>>());
        let mut action = spot.row(ui, |ui| {
            hint(ui, format!("{} in all", list.len()));
            let added =
                is_of_entities.then(|| self.pick_entity(ui, "Add".into(), &format!("Add to {}", spot.path)))??;
            Some(Action::Insert(list.len(), Box::new(added)))
        });
        if list.get(0).is_some_and(is_one_line) {
            let area = egui::ScrollArea::vertical().id_salt(&spot.path);
            let row_height = ui.spacing().interact_size.y;
            area.max_height(LIST_HEIGHT).show_rows(ui, row_height, list.len(), |ui, rows| {
                for index in rows {
                    action = ui
                        .push_id(index, |ui| ui.horizontal(|ui| self.item(ui, list, index, spot)).inner)
                        .inner
                        .or(action.take());
                }
            });
        }
        let action = action?;
        let mut whole = copy_of(list.as_partial_reflect())?;
        let ReflectMut::List(items) = whole.reflect_mut() else { return None };
        match action {
            Action::Edit(index, patch) => patch.apply(items.get_mut(index)?),
            Action::Insert(index, item) => items.insert(index, item.into_partial_reflect()),
            Action::Remove(index) => drop(items.remove(index)),
        }
        Some(Patch::Whole(whole.into()))
    }

    fn item(&mut self, ui: &mut Ui, list: &dyn List, index: usize, spot: &Spot) -> Option<Action> {
        let item = list.get(index)?;
        let spot = spot.below(&index.to_string());
        ui.add_sized(
            [INDEX_WIDTH, ui.spacing().interact_size.y],
            egui::Label::new(egui::RichText::new(&spot.label).weak()),
        );
        at_right(ui, |ui| {
            let removed = icon_button(ui, "🗙", &format!("Remove {}", spot.path)).then_some(Action::Remove(index));
            let can_follow = item.try_downcast_ref::<Entity>().is_none();
            let added = (can_follow && icon_button(ui, "➕", &format!("Add one after {}", spot.path)))
                .then(|| successor(list, index));
            let edited =
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| self.line(ui, item, &spot));
            let added = added.flatten().map(|item| Action::Insert(index + 1, item));
            edited.inner.map(|patch| Action::Edit(index, patch)).or(removed).or(added)
        })
    }
}

/// A new point goes halfway to the next.
fn successor(list: &dyn List, index: usize) -> Option<Box<dyn Reflect>> {
    let Some(points) = list.try_as_reflect()?.downcast_ref::<Vec<Vec2>>() else { return copy_of(list.get(index)?) };
    let point = points[index];
    let next = points[(index + 1) % points.len()];
    // Past the second of two, halfway back to the first would lie on the line.
    Some(Box::new(if points.len() == 2 && index == 1 {
        point + 0.5 * (point - next).perp()
    } else {
        point.midpoint(next)
    }))
}
