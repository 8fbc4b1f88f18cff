//! State that is saved by cloning it.

use core::{hash::Hash, ops::Range, sync::atomic::AtomicBool, time::Duration};
use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::Arc,
};

use bevy::{
    ecs::entity::{Entity, EntityHashMap},
    math::{IVec2, Vec2, Vec3},
    platform::collections::HashMap,
};
use smallvec::{Array, SmallVec};

use crate::geometry::{Aabb, Frame, Grid, MassProperties, Rotor, Shape, outline::Terrain};

/// An `Arc`'s two counts.
pub(super) const ARC_HEADER: usize = 2 * size_of::<usize>();

/// From the old id of each entity that has come back to its new one. No new id is an old one too.
pub(crate) type EntityMap = EntityHashMap<Entity>;

/// Derive it with [`impl_value`]. The two constants let a long list of numbers be passed over.
pub(crate) trait Value: Clone {
    const HAS_ENTITIES: bool = false;
    const HAS_HEAP: bool = false;

    /// Returns whether anything changed.
    fn remap_entities(&mut self, _map: &EntityMap) -> bool {
        false
    }

    /// Its bytes on the heap, less those that it shares with `beside`.
    fn heap_size(&self, _beside: Option<&Self>) -> usize {
        0
    }
}

/// Derives [`Value`].
macro_rules! impl_value {
    ($(#[$_attribute:meta])* $_vis:vis struct $name:ident { $($(#[$_doc:meta])* $_field_vis:vis $field:ident: $kind:ty),* $(,)? }) => {
        impl $crate::state::Value for $name {
            const HAS_ENTITIES: bool = $(<$kind as $crate::state::Value>::HAS_ENTITIES)|*;
            const HAS_HEAP: bool = $(<$kind as $crate::state::Value>::HAS_HEAP)|*;

            fn remap_entities(&mut self, map: &$crate::state::EntityMap) -> bool {
                $($crate::state::Value::remap_entities(&mut self.$field, map))|*
            }

            fn heap_size(&self, beside: Option<&Self>) -> usize {
                0 $(+ $crate::state::Value::heap_size(&self.$field, beside.map(|it| &it.$field)))*
            }
        }
    };
}

pub(crate) use impl_value;

/// Implements [`Value`] for types that are nothing but numbers and flags.
macro_rules! impl_plain_value {
    ($($name:ty),*) => {$(
        const _: () = assert!(!core::mem::needs_drop::<$name>(), "a plain value has no heap");

        impl $crate::state::Value for $name {}
    )*};
}

pub(crate) use impl_plain_value;

impl_plain_value!(bool, u8, i8, u32, u64, usize, f32, Duration, Range<usize>, Vec2, Vec3, IVec2);
impl_plain_value!(Aabb, Frame, Grid, MassProperties, Rotor);

/// A snapshot shares these two with the world.
impl Value for Shape {}

/// Its patches are shared likewise.
impl Value for Terrain {}

impl Value for Arc<AtomicBool> {}

impl Value for Entity {
    const HAS_ENTITIES: bool = true;

    fn remap_entities(&mut self, map: &EntityMap) -> bool {
        let Some(&new) = map.get(self) else { return false };
        *self = new;
        true
    }
}

/// Two things as a key that is the same in either order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct UnorderedPair<T>([T; 2]);

impl<T: Ord + Copy> UnorderedPair<T> {
    #[inline]
    pub fn new([a, b]: [T; 2]) -> Self {
        Self([a.min(b), a.max(b)])
    }
}

impl<T: Value + Ord + Copy> Value for UnorderedPair<T> {
    const HAS_ENTITIES: bool = T::HAS_ENTITIES;

    fn remap_entities(&mut self, map: &EntityMap) -> bool {
        let has_changed: bool = self.0.remap_entities(map);
        *self = Self::new(self.0);
        has_changed
    }
}

impl<A: Value, B: Value> Value for (A, B) {
    const HAS_ENTITIES: bool = A::HAS_ENTITIES | B::HAS_ENTITIES;
    const HAS_HEAP: bool = A::HAS_HEAP | B::HAS_HEAP;

    fn remap_entities(&mut self, map: &EntityMap) -> bool {
        self.0.remap_entities(map) | self.1.remap_entities(map)
    }

    fn heap_size(&self, beside: Option<&Self>) -> usize {
        self.0.heap_size(beside.map(|it| &it.0)) + self.1.heap_size(beside.map(|it| &it.1))
    }
}

impl<T: Value> Value for Box<T> {
    const HAS_ENTITIES: bool = T::HAS_ENTITIES;
    const HAS_HEAP: bool = true;

    fn remap_entities(&mut self, map: &EntityMap) -> bool {
        T::remap_entities(self, map)
    }

    fn heap_size(&self, beside: Option<&Self>) -> usize {
        size_of::<T>() + T::heap_size(self, beside.map(Box::as_ref))
    }
}

impl<T: Value> Value for Arc<T> {
    const HAS_ENTITIES: bool = T::HAS_ENTITIES;
    const HAS_HEAP: bool = true;

    /// It stays shared unless it changes.
    fn remap_entities(&mut self, map: &EntityMap) -> bool {
        if !T::HAS_ENTITIES {
            return false;
        }
        let mut copy: T = T::clone(self);
        let has_changed: bool = copy.remap_entities(map);
        if has_changed {
            *self = Self::new(copy);
        }
        has_changed
    }

    fn heap_size(&self, beside: Option<&Self>) -> usize {
        let is_shared: bool = beside.is_some_and(|other| Arc::ptr_eq(self, other));
        if is_shared { 0 } else { ARC_HEADER + size_of::<T>() + T::heap_size(self, beside.map(Arc::as_ref)) }
    }
}

/// Returns whether any of `items` changed.
fn remap_each<'a, T: Value + 'a>(items: impl Iterator<Item = &'a mut T>, map: &EntityMap) -> bool {
    T::HAS_ENTITIES && items.fold(false, |has_changed, item| item.remap_entities(map) | has_changed)
}

/// The heaps of `items`, each beside the one in its place in `others`.
pub(super) fn heaps_of<'a, T: Value + 'a>(
    items: impl Iterator<Item = &'a T>,
    mut others: impl Iterator<Item = &'a T>,
) -> usize {
    if T::HAS_HEAP { items.map(|item| item.heap_size(others.next())).sum() } else { 0 }
}

/// `$allocates` is whether the list has a heap of its own, and `$slots` counts the items there.
macro_rules! lists {
    ($([$($generics:tt)*] $list:ty: $item:ty, $allocates:expr, $slots:expr;)*) => {$(
        impl<$($generics)*> Value for $list {
            const HAS_ENTITIES: bool = <$item>::HAS_ENTITIES;
            const HAS_HEAP: bool = $allocates || <$item>::HAS_HEAP;

            fn remap_entities(&mut self, map: &EntityMap) -> bool {
                remap_each(self.iter_mut(), map)
            }

            fn heap_size(&self, beside: Option<&Self>) -> usize {
                let slots: fn(&Self) -> usize = $slots;
                slots(self) * size_of::<$item>() + heaps_of(self.iter(), beside.into_iter().flatten())
            }
        }
    )*};
}

lists! {
    [T: Value] Option<T>: T, false, |_| 0;
    [T: Value, const N: usize] [T; N]: T, false, |_| 0;
    [T: Value] Vec<T>: T, true, Vec::len;
    [T: Value] VecDeque<T>: T, true, VecDeque::len;
    [A: Array<Item: Value>] SmallVec<A>: A::Item, true, |list| if list.spilled() { list.len() } else { 0 };
}

/// A key that changes must move, so these are built anew.
macro_rules! maps {
    ($([$($generics:tt)*] $map:ty: $entry:ty;)*) => {$(
        impl<$($generics)*> Value for $map {
            const HAS_ENTITIES: bool = <$entry>::HAS_ENTITIES;
            const HAS_HEAP: bool = true;

            fn remap_entities(&mut self, map: &EntityMap) -> bool {
                if !Self::HAS_ENTITIES {
                    return false;
                }
                let mut entries: Vec<$entry> = core::mem::take(self).into_iter().collect();
                let has_changed: bool = entries.remap_entities(map);
                *self = entries.into_iter().collect();
                has_changed
            }

            /// Trees and tables are about half full.
            fn heap_size(&self, _: Option<&Self>) -> usize {
                const { assert!(!<$entry>::HAS_HEAP, "the heaps of a map's entries are not counted") };
                2 * self.len() * size_of::<$entry>()
            }
        }
    )*};
}

maps! {
    [T: Value + Ord] BTreeSet<T>: T;
    [K: Value + Ord, V: Value] BTreeMap<K, V>: (K, V);
    [K: Value + Eq + Hash, V: Value] HashMap<K, V>: (K, V);
    [V: Value] EntityHashMap<V>: (Entity, V);
}
