//! State that outlasts a step. A snapshot saves it, loads it, renames its entities and measures it.
//!
//! One derive does all four for every field of a struct, so a new field can't be forgotten by any of them: it does not
//! compile until its type is a [`Value`], a [`State`] or [`Scratch`].

mod checksum;
mod entity_slab;
mod pages;
mod slab;
mod value;

use core::ops::{Deref, DerefMut};

pub(crate) use checksum::Checksum;
pub(crate) use entity_slab::EntitySlab;
pub(crate) use pages::{PAGE, Paged, Pages};
pub(crate) use slab::Slab;
pub(crate) use value::{EntityMap, UnorderedPair, Value, impl_plain_value, impl_value};

/// What [`State::save`] gives.
pub(crate) type Saved<T> = <T as State>::Saved;

/// Every [`Value`] is one, and is saved by cloning it. Derive it with [`impl_state`] for a struct whose parts are saved in
/// cheaper ways, or not at all.
pub(crate) trait State {
    type Saved;

    /// It takes `&mut` to note what the next one can share with this.
    fn save(&mut self) -> Self::Saved;

    fn load(&mut self, saved: &Self::Saved);

    /// As [`Value::remap_entities`].
    fn remap(&mut self, map: &EntityMap);

    /// As [`Value::heap_size`].
    fn saved_size(saved: &Self::Saved, beside: Option<&Self::Saved>) -> usize;
}

impl<T: Value> State for T {
    type Saved = T;

    fn save(&mut self) -> T {
        self.clone()
    }

    fn load(&mut self, saved: &T) {
        self.clone_from(saved);
    }

    fn remap(&mut self, map: &EntityMap) {
        self.remap_entities(map);
    }

    fn saved_size(saved: &T, beside: Option<&T>) -> usize {
        saved.heap_size(beside)
    }
}

/// A field that snapshots leave alone: working memory, or a cache that is rebuilt after a load.
#[derive(Default)]
pub(crate) struct Scratch<T>(pub T);

impl<T> Deref for Scratch<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Scratch<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T> State for Scratch<T> {
    type Saved = ();

    fn save(&mut self) {}

    fn load(&mut self, _: &()) {}

    fn remap(&mut self, _: &EntityMap) {}

    fn saved_size(_: &(), _: Option<&()>) -> usize {
        0
    }
}

/// Derives [`State`]. The [`Saved`] struct has the same fields.
macro_rules! impl_state {
    ($(#[$_attribute:meta])* $_vis:vis struct $name:ident { $($(#[$_doc:meta])* $vis:vis $field:ident: $kind:ty),* $(,)? }) => {
        const _: () = {
            use $crate::state::{EntityMap, Saved, State};

            pub(crate) struct SavedFields {
                $($vis $field: Saved<$kind>,)*
            }

            impl State for $name {
                type Saved = SavedFields;

                fn save(&mut self) -> SavedFields {
                    SavedFields { $($field: State::save(&mut self.$field),)* }
                }

                fn load(&mut self, saved: &SavedFields) {
                    $(State::load(&mut self.$field, &saved.$field);)*
                }

                fn remap(&mut self, map: &EntityMap) {
                    $(State::remap(&mut self.$field, map);)*
                }

                fn saved_size(saved: &SavedFields, beside: Option<&SavedFields>) -> usize {
                    0 $(+ <$kind as State>::saved_size(&saved.$field, beside.map(|it| &it.$field)))*
                }
            }
        };
    };
}

pub(crate) use impl_state;
