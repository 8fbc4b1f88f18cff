//! Dense storage with stable indices.

use core::{
    cmp::Reverse,
    ops::{Index, IndexMut, Range},
};
use std::{collections::BinaryHeap, sync::Arc};

use super::rewind::{Heft, Paged, Pages, Rename, Renames, Rewind};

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

    /// As [`Pages::deep_heft`].
    pub fn deep_heft(&self, beside: Option<&Self>, heap_of: impl Fn(&T, Option<&T>) -> usize) -> usize {
        self.slots.deep_heft(beside.map(|it| &it.slots), heap_of) + self.vacant.heft(beside.map(|it| &it.vacant))
    }
}

impl<T> Heft for SavedSlab<T> {
    fn heft(&self, beside: Option<&Self>) -> usize {
        self.deep_heft(beside, |_, _| 0)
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

    /// The slots that loading `saved` would write.
    pub fn differences(&self, saved: &SavedSlab<T>) -> Vec<Range<usize>> {
        self.slots.differences(&saved.slots)
    }
}

impl<T: Clone> Rewind for Slab<T> {
    type Saved = SavedSlab<T>;

    fn save(&mut self) -> SavedSlab<T> {
        SavedSlab { slots: self.slots.save(), vacant: Arc::clone(&self.vacant) }
    }

    fn load(&mut self, saved: &SavedSlab<T>) {
        self.slots.load(&saved.slots);
        self.vacant = Arc::clone(&saved.vacant);
    }
}

impl<T: Rename> Rename for Slab<T> {
    fn rename(&mut self, renames: &Renames) -> bool {
        self.slots.rename(renames)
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
