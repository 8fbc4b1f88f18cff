//! An editor for any reflected value. It reads the value in place, and returns a patch if it is edited.

mod fresh;
mod lists;
mod numbers;
mod special;

use bevy::{
    prelude::*,
    reflect::{
        ReflectRef, TypeInfo, TypeRegistry,
        enums::{Enum, EnumInfo},
    },
};
use bevy_egui::egui::{self, Ui};

pub(super) use fresh::fresh_component;

use super::{
    finder::Finder,
    widgets::{Described, title},
};
use crate::{
    components::{Quantity, Tunability},
    tuning::{Field, Patch, fields_of},
};

/// In points.
const LABEL_WIDTH: f32 = 104.0;
const INDENT: f32 = 9.0;
const PICKER_SIZE: f32 = 200.0;

pub(super) struct Editor<'a> {
    pub world: &'a World,
    pub registry: &'a TypeRegistry,
    pub units_per_meter: f32,
    pub selected_cell: &'a mut Option<IVec2>,
    /// Why an edit made no value.
    pub refusal: Option<String>,
}

/// What is known of a value from the fields that lead to it.
#[derive(Clone)]
pub(super) struct Spot {
    label: String,
    /// The labels from the component down.
    path: String,
    docs: Option<&'static str>,
    depth: u8,
    quantity: Quantity,
    /// For its first two fields.
    quantities: Option<&'static [Quantity]>,
}

impl Spot {
    pub fn root(info: &'static TypeInfo) -> Self {
        let path = info.type_path_table().short_path().into();
        let docs = info.docs();
        Self { label: String::new(), path, docs, depth: 0, quantity: Quantity::NUMBER, quantities: None }
    }

    fn below(&self, label: &str) -> Self {
        let label = label.replace('_', " ");
        let depth = self.depth + u8::from(!self.label.is_empty());
        Self { path: format!("{} {label}", self.path), label, depth, quantities: None, ..self.clone() }
    }

    fn measuring(self, quantity: Quantity) -> Self {
        Self { quantity, ..self }
    }

    /// A lone field with no name stands for the whole.
    fn of_field(&self, field: &Field, count: usize) -> Self {
        let spot = match field.name {
            "" if count == 1 => self.clone(),
            "" => self.below(&field.index.to_string()),
            name => self.below(name),
        };
        let given = self.quantities.and_then(|quantities| quantities.get(field.index).copied()).filter(|_| count > 1);
        let quantity = field.attributes.get().copied().or(given).unwrap_or(self.quantity);
        let pair: Option<&[Quantity]> = field.attributes.get::<[Quantity; 2]>().map(|it| &it[..]);
        Self {
            docs: field.docs.or(spot.docs),
            quantity,
            quantities: pair.or(field.attributes.get::<[Quantity; 3]>().map(|it| &it[..])).or(spot.quantities),
            ..spot
        }
    }

    /// A label, with `contents` beside it.
    fn row<R>(&self, ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
        let labelled = |ui: &mut Ui| {
            let start = ui.cursor().left();
            let indent = INDENT * f32::from(self.depth);
            ui.add_space(indent);
            ui.scope(|ui| {
                ui.set_max_width(LABEL_WIDTH - indent - 2.0);
                let label = if self.label.is_empty() { "value" } else { &self.label };
                ui.add(egui::Label::new(label).wrap().selectable(false)).with_docs(self.docs);
            });
            ui.add_space((start + LABEL_WIDTH - ui.cursor().left()).max(0.0));
            ui.push_id(&self.path, contents).inner
        };
        ui.horizontal(labelled).inner
    }
}

impl Editor<'_> {
    pub fn value(&mut self, ui: &mut Ui, value: &dyn PartialReflect, spot: &Spot) -> Option<Patch> {
        if is_one_line(value) {
            return spot.row(ui, |ui| self.line(ui, value, spot));
        }
        if let Some(outcome) = self.special(ui, value, spot) {
            return outcome;
        }
        let info = value.get_represented_type_info();
        match (value.reflect_ref(), info, info.and_then(fields_of)) {
            (ReflectRef::Enum(choice), Some(TypeInfo::Enum(info)), _) => self.choice(ui, choice, info, spot),
            (ReflectRef::List(list), ..) => self.list(ui, list, spot),
            (ReflectRef::Array(array), ..) => self.array(ui, array, spot),
            (.., Some(fields)) => {
                if !spot.label.is_empty() && fields.first().is_some_and(|first| !first.name.is_empty()) {
                    spot.row(ui, |_| {});
                }
                self.fields(ui, value, &fields, spot)
            }
            _ => {
                spot.row(ui, |ui| ui.add(egui::Label::new(format!("{value:?}")).truncate()));
                None
            }
        }
    }

    fn fields(&mut self, ui: &mut Ui, whole: &dyn PartialReflect, fields: &[Field], spot: &Spot) -> Option<Patch> {
        let mut patches = Vec::new();
        for field in fields.iter().filter(|field| field.tunability() != Some(Tunability::Hidden)) {
            let value = field.read(whole)?;
            let spot = spot.of_field(field, fields.len());
            let edited =
                ui.add_enabled_ui(field.tunability() != Some(Tunability::ReadOnly), |ui| self.value(ui, value, &spot));
            patches.extend(edited.inner.map(|patch| (*field, patch)));
        }
        (!patches.is_empty()).then_some(Patch::Fields(patches))
    }

    /// An `Option` is a checkbox, and any other enum a menu.
    fn choice(&mut self, ui: &mut Ui, choice: &dyn Enum, info: &'static EnumInfo, spot: &Spot) -> Option<Patch> {
        let current = choice.variant_index();
        let is_option = info.ty().ident() == Some("Option");
        let fields = Field::of_variant(info.variant_at(current)?);
        let mut chosen = current;
        let inline = choice.field_at(0).filter(|&only| fields.len() == 1 && is_one_line(only) && is_option);
        let mut edited = spot.row(ui, |ui| {
            if is_option {
                let mut is_some = !fields.is_empty();
                ui.add(egui::Checkbox::without_text(&mut is_some)).named(&spot.path).with_docs(spot.docs);
                chosen = info.index_of(if is_some { "Some" } else { "None" })?;
            } else {
                let menu = egui::ComboBox::from_id_salt("variant")
                    .selected_text(choice.variant_name())
                    .width(ui.available_width());
                let list = |ui: &mut Ui| {
                    for (index, variant) in info.iter().enumerate() {
                        ui.selectable_value(&mut chosen, index, variant.name()).with_docs(variant.docs());
                    }
                };
                menu.show_ui(ui, list).response.named(&spot.path);
            }
            Some(Patch::Fields(vec![(*fields.first()?, self.line(ui, inline?, &spot.of_field(&fields[0], 1))?)]))
        });
        if inline.is_none() {
            edited = self.payload(ui, choice.as_partial_reflect(), &fields, spot);
        }
        // The others that are selected may be of another variant, so they get this one whole.
        let mut whole =
            (chosen != current || edited.is_some()).then(|| crate::tuning::copy_of(choice.as_partial_reflect()))??;
        match edited {
            Some(patch) => patch.apply(whole.as_partial_reflect_mut()),
            None => whole.try_apply(&self.fresh_variant(info.variant_at(chosen)?, spot)?).ok()?,
        }
        Some(Patch::Whole(whole.into()))
    }

    /// A variant's lone field needs no heading of its own.
    fn payload(&mut self, ui: &mut Ui, choice: &dyn PartialReflect, fields: &[Field], spot: &Spot) -> Option<Patch> {
        let &[only @ Field { name: "", .. }] = fields else { return self.fields(ui, choice, fields, spot) };
        let value = only.read(choice)?;
        let spot = spot.of_field(&only, 1);
        let patch = match only.info.and_then(fields_of).filter(|_| !is_one_line(value)) {
            Some(inner) => self.fields(ui, value, &inner, &spot),
            None => self.value(ui, value, &Spot { label: " ".into(), ..spot }),
        };
        Some(Patch::Fields(vec![(only, patch?)]))
    }

    /// For a value that [`is_one_line`].
    fn line(&mut self, ui: &mut Ui, value: &dyn PartialReflect, spot: &Spot) -> Option<Patch> {
        if let Some(&(mut flag)) = value.try_downcast_ref::<bool>() {
            let checkbox = ui.add(egui::Checkbox::without_text(&mut flag)).named(&spot.path).with_docs(spot.docs);
            checkbox.changed().then(|| Patch::whole(flag))
        } else if let Some(mut text) = value.try_downcast_ref::<String>().cloned() {
            ui.text_edit_singleline(&mut text).named(&spot.path).changed().then(|| Patch::whole(text))
        } else if let Some(&entity) = value.try_downcast_ref::<Entity>() {
            self.pick_entity(ui, title(self.world, entity), &spot.path).map(Patch::whole)
        } else {
            self.numeric(ui, value, spot)
        }
    }

    fn pick_entity(&self, ui: &mut Ui, text: String, name: &str) -> Option<Entity> {
        let button = ui.add(egui::Button::new(text).truncate()).named(name);
        let popup = egui::Popup::from_toggle_button_response(&button)
            .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        let list = |ui: &mut Ui| {
            ui.set_width(PICKER_SIZE);
            Finder::ask(ui, self.world).list(ui, self.world, &[], PICKER_SIZE).inspect(|_| ui.close())
        };
        popup.show(list)?.inner
    }
}

fn is_one_line(value: &dyn PartialReflect) -> bool {
    let is_simple =
        |value: &dyn Reflect| value.is::<bool>() || value.is::<String>() || value.is::<Entity>() || value.is::<Vec2>();
    numbers::read(value).is_some() || value.try_as_reflect().is_some_and(is_simple)
}
