//! Dense storage with stable indices.

use core::{
    cmp::Reverse,
    ops::{Index, IndexMut, Range},
};
use std::{collections::BinaryHeap, sync::Arc};

use super::{
    State,
    pages::{Paged, Pages},
    value::{EntityMap, Value},
};

/// A vacant slot holds `T::default()`, so loops can run over every slot with no test. The lowest
/// one is filled first, which makes the layout independent of the order of removals.
#[derive(Default)]
pub(crate) struct Slab<T> {
    slots: Paged<T>,
    vacant: Arc<BinaryHeap<Reverse<u32>>>,
}

pub(crate) struct SavedSlab<T> {
    slots: Pages<T>,
    vacant: Arc<BinaryHeap<Reverse<u32>>>,
}

impl<T> SavedSlab<T> {
    pub fn slots(&self) -> impl Iterator<Item = &T> {
        self.slots.items()
    }

    pub fn slot_count(&self) -> usize {
        self.slots.count()
    }

    #[cfg(feature = "inspector")]
    pub fn get(&self, slot: usize) -> Option<&T> {
        self.slots.item(slot)
    }
}

impl<T: Default> Slab<T> {
    pub fn insert(&mut self, value: T) -> u32 {
        if let Some(&Reverse(index)) = self.vacant.peek() {
            Arc::make_mut(&mut self.vacant).pop();
            self[index] = value;
            return index;
        }
        self.slots.push(value);
        self.slots.len() as u32 - 1
    }

    /// Makes room for `count` more, and returns how many of those take new slots.
    pub fn reserve(&mut self, count: usize) -> usize {
        let new = count.saturating_sub(self.vacant.len());
        self.slots.reserve(new);
        new
    }

    pub fn remove(&mut self, index: u32) {
        self[index] = T::default();
        Arc::make_mut(&mut self.vacant).push(Reverse(index));
    }

    /// The number of slots in use.
    pub fn len(&self) -> usize {
        self.slots.len() - self.vacant.len()
    }

    pub fn slots(&self) -> &[T] {
        &self.slots
    }

    pub fn slots_mut(&mut self) -> &mut [T] {
        self.slots.edit_all()
    }

    /// As [`Paged::edit_unnoticed`].
    pub fn slots_unnoticed(&mut self) -> &mut [T] {
        self.slots.edit_unnoticed()
    }

    pub fn note_change(&mut self, index: u32) {
        self.slots.note_change(index as usize);
    }

    /// The slots that the last load wrote.
    pub fn loaded(&self) -> impl Iterator<Item = usize> {
        self.slots.loaded.iter().cloned().flatten()
    }

    /// The slots that loading `saved` would write.
    pub fn differences(&self, saved: &SavedSlab<T>) -> Vec<Range<usize>> {
        self.slots.differences(&saved.slots)
    }
}

impl<T: Value> State for Slab<T> {
    type Saved = SavedSlab<T>;

    fn save(&mut self) -> SavedSlab<T> {
        SavedSlab { slots: self.slots.save(), vacant: Arc::clone(&self.vacant) }
    }

    fn load(&mut self, saved: &SavedSlab<T>) {
        self.slots.load(&saved.slots);
        self.vacant = Arc::clone(&saved.vacant);
    }

    fn remap(&mut self, map: &EntityMap) {
        self.slots.remap(map);
    }

    fn saved_size(saved: &SavedSlab<T>, beside: Option<&SavedSlab<T>>) -> usize {
        let is_shared: bool = beside.is_some_and(|other| Arc::ptr_eq(&saved.vacant, &other.vacant));
        let vacant: usize = if is_shared { 0 } else { saved.vacant.len() * size_of::<u32>() };
        vacant + Paged::saved_size(&saved.slots, beside.map(|it| &it.slots))
    }
}

impl<T> Index<u32> for Slab<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        &self.slots[index as usize]
    }
}

impl<T> IndexMut<u32> for Slab<T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        self.slots.edit(index as usize)
    }
}
