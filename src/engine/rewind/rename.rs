//! Replaces the names of entities that have come back under new ones.

use std::sync::Arc;

use bevy::platform::collections::HashMap;
use smallvec::{Array, SmallVec};

/// From old to new, as labels have them. No new name is an old one too.
pub(crate) type Renames = HashMap<u64, u64>;

pub(crate) trait Rename {
    /// Returns whether anything changed.
    fn rename(&mut self, renames: &Renames) -> bool;
}

/// Implements [`Rename`] for a struct, given its fields that hold names.
macro_rules! rename_fields {
    ($whole:ty: $($($field:ident).+),+) => {
        impl $crate::engine::Rename for $whole {
            fn rename(&mut self, renames: &$crate::engine::Renames) -> bool {
                $(self.$($field).+.rename(renames))|+
            }
        }
    };
}

pub(crate) use rename_fields;

impl Rename for u64 {
    fn rename(&mut self, renames: &Renames) -> bool {
        renames.get(self).map(|&new| *self = new).is_some()
    }
}

impl<T: Rename> Rename for [T] {
    fn rename(&mut self, renames: &Renames) -> bool {
        self.iter_mut().map(|item| usize::from(item.rename(renames))).sum::<usize>() > 0
    }
}

impl<T: Rename> Rename for Vec<T> {
    fn rename(&mut self, renames: &Renames) -> bool {
        self.as_mut_slice().rename(renames)
    }
}

impl<A: Array<Item: Rename>> Rename for SmallVec<A> {
    fn rename(&mut self, renames: &Renames) -> bool {
        self.as_mut_slice().rename(renames)
    }
}

impl<T: Rename> Rename for Option<T> {
    fn rename(&mut self, renames: &Renames) -> bool {
        self.as_mut_slice().rename(renames)
    }
}

impl<T: Rename> Rename for Box<T> {
    fn rename(&mut self, renames: &Renames) -> bool {
        T::rename(self, renames)
    }
}

/// It stays shared unless it changes.
impl<T: Rename + Clone> Rename for Arc<T> {
    fn rename(&mut self, renames: &Renames) -> bool {
        let mut copy = T::clone(self);
        copy.rename(renames).then(|| *self = Self::new(copy)).is_some()
    }
}
