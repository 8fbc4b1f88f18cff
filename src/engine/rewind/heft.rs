//! How much memory a saved state takes.

use std::{
    collections::{BTreeMap, BTreeSet, BinaryHeap, VecDeque},
    sync::Arc,
};

use bevy::platform::collections::HashMap;

use super::pages::Pages;

/// An `Arc`'s two counts.
const HEADER: usize = 2 * size_of::<usize>();

pub(crate) trait Heft {
    /// Its bytes on the heap, less those that it shares with `beside`.
    fn heft(&self, beside: Option<&Self>) -> usize;
}

/// Implements [`Heft`] as the sum over the fields that can be large.
macro_rules! heft_fields {
    ($whole:ty: $($field:tt),*) => {
        impl $crate::engine::Heft for $whole {
            fn heft(&self, beside: Option<&Self>) -> usize {
                0 $(+ $crate::engine::Heft::heft(&self.$field, beside.map(|it| &it.$field)))*
            }
        }
    };
}

pub(crate) use heft_fields;

macro_rules! collections {
    ($(<$($parameter:ident),*> $collection:ty: $item:ty, $slack:expr;)*) => {$(
        impl<$($parameter),*> Heft for $collection {
            fn heft(&self, _: Option<&Self>) -> usize {
                self.len() * size_of::<$item>() * $slack
            }
        }
    )*};
}

// The items' own heaps are left out. Trees and tables are about half full.
collections! {
    <T> Vec<T>: T, 1;
    <T> Box<[T]>: T, 1;
    <T> VecDeque<T>: T, 1;
    <T> BinaryHeap<T>: T, 1;
    <T> BTreeSet<T>: T, 2;
    <K, V> BTreeMap<K, V>: (K, V), 2;
    <K, V> HashMap<K, V>: (K, V), 2;
}

impl<T: Heft> Heft for Arc<T> {
    fn heft(&self, beside: Option<&Self>) -> usize {
        let is_shared = beside.is_some_and(|other| Arc::ptr_eq(self, other));
        if is_shared { 0 } else { HEADER + size_of::<T>() + T::heft(self, beside.map(Arc::as_ref)) }
    }
}

impl<T: Heft> Heft for [T; 2] {
    fn heft(&self, beside: Option<&Self>) -> usize {
        (0..2).map(|index| self[index].heft(beside.map(|it| &it[index]))).sum()
    }
}

impl<T> Heft for Pages<T> {
    fn heft(&self, beside: Option<&Self>) -> usize {
        self.deep_heft(beside, |_, _| 0)
    }
}

impl<T> Pages<T> {
    /// `heap_of` is given each item on a page that is not shared, and the one in its place in `beside`.
    pub fn deep_heft(&self, beside: Option<&Self>, heap_of: impl Fn(&T, Option<&T>) -> usize) -> usize {
        if beside.is_some_and(|other| core::ptr::eq::<[Arc<[T]>]>(&**self, &**other)) {
            return 0;
        }
        let page_heft = |(index, page): (usize, &Arc<[T]>)| {
            let other = beside.and_then(|other| other.get(index));
            if other.is_some_and(|other| Arc::ptr_eq(page, other)) {
                return 0;
            }
            let heaps = page.iter().enumerate().map(|(row, item)| heap_of(item, other.and_then(|it| it.get(row))));
            HEADER.max(align_of::<T>()) + size_of_val::<[T]>(page) + heaps.sum::<usize>()
        };
        HEADER + size_of_val::<[Arc<[T]>]>(self) + self.iter().enumerate().map(page_heft).sum::<usize>()
    }
}
