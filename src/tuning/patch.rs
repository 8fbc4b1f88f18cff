//! New values for some of a reflected value's fields.

use std::{ops::Deref, sync::Arc};

use bevy::{prelude::*, reflect::TypeInfo};

use super::{Field, fields_of};
use crate::components::TileCollider;

/// A shared value. A bare `Arc` is `Reflect` itself, and would answer in the value's place.
#[derive(Clone)]
pub(crate) struct Kept(Arc<dyn Reflect>);

impl Kept {
    pub fn new(value: impl Reflect) -> Self {
        Self(Arc::new(value))
    }
}

impl From<Box<dyn Reflect>> for Kept {
    fn from(value: Box<dyn Reflect>) -> Self {
        Self(value.into())
    }
}

impl Deref for Kept {
    type Target = dyn Reflect;

    fn deref(&self) -> &dyn Reflect {
        &*self.0
    }
}

#[derive(Clone)]
pub(crate) enum Patch {
    Whole(Kept),
    Fields(Vec<(Field, Patch)>),
    /// For what an `Option` holds. One that holds nothing is set to `blank` first.
    InOption {
        blank: Kept,
        patch: Box<Patch>,
    },
}

/// `None` for a type with a field that reflection ignores and can't clone.
pub(crate) fn copy_of(value: &dyn PartialReflect) -> Option<Box<dyn Reflect>> {
    // Reflection clones no array.
    let anchors = || Some(Box::new(*value.try_downcast_ref::<[Vec2; 2]>()?) as Box<dyn Reflect>);
    value.reflect_clone().ok().or_else(anchors)
}

impl Patch {
    #[cfg(feature = "inspector")]
    pub fn whole(value: impl Reflect) -> Self {
        Self::Whole(Kept::new(value))
    }

    pub fn copying(value: &dyn PartialReflect) -> Option<Self> {
        copy_of(value).map(|copy| Self::Whole(copy.into()))
    }

    /// What turns `old` into `new`, and leaves all else alone. `None` if they are the same.
    pub fn between(old: &dyn PartialReflect, new: &dyn PartialReflect) -> Option<Self> {
        let bits = |value: &dyn PartialReflect| value.try_downcast_ref::<f32>().map(|it| it.to_bits());
        if old.reflect_partial_eq(new) == Some(true) || bits(old).is_some_and(|old| Some(old) == bits(new)) {
            return None;
        }
        // The fields of these make sense only together.
        let info = new
            .get_represented_type_info()
            .filter(|info| !info.is::<TileCollider>() && !info.is::<Quat>() && !info.is::<Name>());
        let Some(fields) = info.and_then(fields_of) else { return Self::copying(new) };
        let differing = |field: Field| Some((field, Self::between(field.read(old)?, field.read(new)?)?));
        let patches: Vec<(Field, Self)> = fields.into_iter().filter_map(differing).collect();
        (!patches.is_empty()).then_some(Self::Fields(patches))
    }

    /// Does what this does, and then what `later` does.
    #[cfg(feature = "inspector")]
    pub fn then(self, later: &Self) -> Self {
        match (self, later) {
            (Self::Fields(mut patches), Self::Fields(later)) => {
                for (field, patch) in later {
                    match patches.iter_mut().find(|(own, _)| own.index == field.index) {
                        Some((_, own)) => *own = own.clone().then(patch),
                        None => patches.push((*field, patch.clone())),
                    }
                }
                patches.sort_by_key(|(field, _)| field.index);
                Self::Fields(patches)
            }
            (Self::InOption { blank, patch }, Self::InOption { patch: later, .. }) => {
                Self::InOption { blank, patch: Box::new(patch.then(later)) }
            }
            (Self::Whole(value), _) => copy_of(value.as_partial_reflect()).map_or(later.clone(), |mut value| {
                later.apply(value.as_partial_reflect_mut());
                Self::Whole(value.into())
            }),
            _ => later.clone(),
        }
    }

    /// Whether it leaves nothing of a value of that type.
    pub fn is_complete(&self, info: &'static TypeInfo) -> bool {
        let Self::Fields(patches) = self else { return matches!(self, Self::Whole(_)) };
        fields_of(info).is_some_and(|fields| fields.len() == patches.len())
            && patches.iter().all(|(field, patch)| field.info.is_some_and(|info| patch.is_complete(info)))
    }

    pub fn sets(&self, name: &str) -> bool {
        match self {
            Self::Whole(_) | Self::InOption { .. } => true,
            Self::Fields(patches) => patches.iter().any(|(field, _)| field.name == name),
        }
    }

    pub fn apply(&self, target: &mut dyn PartialReflect) {
        match self {
            // `PartialReflect::apply` would never shorten a list.
            Self::Whole(value) => {
                if let Some((copy, target)) = copy_of(value.as_partial_reflect()).zip(target.try_as_reflect_mut()) {
                    _ = target.set(copy);
                }
            }
            Self::InOption { blank, patch } => {
                if target.reflect_ref().as_enum().is_ok_and(|option| option.field_len() == 0) {
                    Self::Whole(blank.clone()).apply(target);
                }
                let held = target.reflect_mut().as_enum().ok().and_then(|option| option.field_at_mut(0));
                if let Some(held) = held {
                    patch.apply(held);
                }
            }
            Self::Fields(patches) => {
                for (field, patch) in patches.iter() {
                    if let Some(it) = field.write(target) {
                        patch.apply(it);
                    }
                }
            }
        }
    }
}
