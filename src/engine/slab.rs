//! Dense storage with stable indices.

use core::{
    cmp::Reverse,
    ops::{Index, IndexMut},
};
use std::collections::BinaryHeap;

/// A vacant slot holds `T::default()`, so loops can run over every slot with no test. The lowest
/// one is filled first, which makes the layout independent of the order of removals.
#[derive(Clone, Default)]
pub(crate) struct Slab<T> {
    slots: Vec<T>,
    vacant: BinaryHeap<Reverse<u32>>,
}

impl<T: Default> Slab<T> {
    pub fn insert(&mut self, value: T) -> u32 {
        if let Some(Reverse(index)) = self.vacant.pop() {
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
        self.vacant.push(Reverse(index));
    }

    /// The number of slots in use.
    pub fn len(&self) -> usize {
        self.slots.len() - self.vacant.len()
    }

    pub fn slots(&self) -> &[T] {
        &self.slots
    }

    pub fn slots_mut(&mut self) -> &mut [T] {
        &mut self.slots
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
        &mut self.slots[index as usize]
    }
}
