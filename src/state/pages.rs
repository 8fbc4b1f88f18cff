//! Copies of a list that share the pages which did not change between them.

use core::ops::{Deref, Range};
use std::sync::Arc;

use super::{
    State,
    value::{ARC_HEADER, EntityMap, Value, heaps_of},
};

/// The items on a page.
pub(crate) const PAGE: usize = 128;

pub(crate) struct Pages<T>(Arc<[Arc<[T]>]>);

impl<T> Clone for Pages<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> Deref for Pages<T> {
    type Target = [Arc<[T]>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> Pages<T> {
    pub fn items(&self) -> impl Iterator<Item = &T> {
        self.iter().flat_map(|page| page.iter())
    }

    /// Of the items, if the pages are [`PAGE`] long.
    pub fn count(&self) -> usize {
        self.last().map_or(0, |last| (self.len() - 1) * PAGE + last.len())
    }

    /// If the pages are [`PAGE`] long.
    #[cfg(feature = "inspector")]
    pub fn item(&self, index: usize) -> Option<&T> {
        self.get(index / PAGE)?.get(index % PAGE)
    }

    /// Its bytes, less the pages that it shares with `beside`. `heap_of` is given each other page, and the one in its place.
    pub fn size_with(&self, beside: Option<&Self>, heap_of: impl Fn(&[T], &[T]) -> usize) -> usize {
        if beside.is_some_and(|other| Arc::ptr_eq(&self.0, &other.0)) {
            return 0;
        }
        let mut size: usize = ARC_HEADER + size_of_val::<[Arc<[T]>]>(self);
        for (index, page) in
            self.iter().enumerate().filter(|&(index, _)| !beside.is_some_and(|it| self.shares(it, index)))
        {
            let other: &[T] = beside.and_then(|other| other.get(index)).map_or(&[], |page| page);
            size += ARC_HEADER.max(align_of::<T>()) + size_of_val::<[T]>(page) + heap_of(page, other);
        }
        size
    }

    pub fn shares(&self, other: &Self, page: usize) -> bool {
        self.get(page).zip(other.get(page)).is_some_and(|(own, other)| Arc::ptr_eq(own, other))
    }

    /// A copy of `items` with `size` to a page. `still_holds` is given an index, and that page as it
    /// was and is.
    pub fn renewed(&self, items: &[T], size: usize, still_holds: impl Fn(usize, &[T], &[T]) -> bool) -> Self
    where
        T: Clone,
    {
        let kept = |(page, now): (usize, &[T])| {
            self.get(page).filter(|then| then.len() == now.len() && still_holds(page, then, now))
        };
        let pages = items.chunks(size).enumerate();
        if pages.len() == self.len() && pages.clone().all(|page| kept(page).is_some()) {
            return self.clone();
        }
        Self(pages.map(|page| kept(page).map_or_else(|| page.1.into(), Arc::clone)).collect())
    }
}

/// A list that knows which of its pages have changed since it was last saved or loaded.
pub(crate) struct Paged<T> {
    items: Vec<T>,
    copy: Pages<T>,
    /// For each page of `copy`, whether the list still has those items.
    holds: Vec<bool>,
    /// The items that the last load wrote.
    pub loaded: Vec<Range<usize>>,
}

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Self { items: Vec::new(), copy: Pages::default(), holds: Vec::new(), loaded: Vec::new() }
    }
}

impl<T> Deref for Paged<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> Paged<T> {
    pub fn push(&mut self, item: T) {
        self.items.push(item);
    }

    /// Makes it at least `length` long.
    pub fn grow(&mut self, length: usize, item: impl FnMut() -> T) {
        self.items.resize_with(length.max(self.items.len()), item);
    }

    pub fn reserve(&mut self, count: usize) {
        self.items.reserve(count);
    }

    #[inline]
    pub fn edit(&mut self, index: usize) -> &mut T {
        self.note_change(index);
        &mut self.items[index]
    }

    #[inline]
    pub fn note_change(&mut self, index: usize) {
        if let Some(holds) = self.holds.get_mut(index / PAGE) {
            *holds = false;
        }
    }

    pub fn edit_all(&mut self) -> &mut [T] {
        self.holds.fill(false);
        &mut self.items
    }

    /// For changes that are saved some other way, or need not be.
    pub fn edit_unnoticed(&mut self) -> &mut [T] {
        &mut self.items
    }

    /// The items that loading `saved` would write.
    pub fn differences(&self, saved: &Pages<T>) -> Vec<Range<usize>> {
        let differs = |&(page, _): &(usize, _)| !(self.copy.shares(saved, page) && self.holds[page]);
        saved.iter().enumerate().filter(differs).map(|(page, items)| page * PAGE..page * PAGE + items.len()).collect()
    }

    fn match_with(&mut self, copy: Pages<T>) {
        self.holds.clear();
        self.holds.resize(copy.len(), true);
        self.copy = copy;
    }
}

impl<T: Value> State for Paged<T> {
    type Saved = Pages<T>;

    fn save(&mut self) -> Pages<T> {
        self.match_with(self.copy.renewed(&self.items, PAGE, |page, _, _| self.holds[page]));
        self.copy.clone()
    }

    fn load(&mut self, saved: &Pages<T>) {
        self.items.truncate(saved.count());
        self.loaded = self.differences(saved);
        for range in self.loaded.clone() {
            let end = range.end.min(self.items.len());
            let (old, new) = saved[range.start / PAGE].split_at(end - range.start);
            self.items[range.start..end].clone_from_slice(old);
            self.items.extend_from_slice(new);
        }
        self.match_with(saved.clone());
    }

    fn remap(&mut self, map: &EntityMap) {
        for index in 0..self.items.len() {
            if self.items[index].remap_entities(map) {
                self.note_change(index);
            }
        }
    }

    fn saved_size(saved: &Pages<T>, beside: Option<&Pages<T>>) -> usize {
        saved.size_with(beside, |page, other| heaps_of(page.iter(), other.iter()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_saved_list_loads_as_it_was_whatever_has_happened_since() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut list = Paged::<u32>::default();
        let mut saves: Vec<(Pages<u32>, Vec<u32>)> = vec![(list.save(), Vec::new())];
        for _ in 0..5000 {
            match random.u8(..5) {
                0 => list.grow(list.len() + random.usize(..40), || random.u32(..)),
                1 | 2 if !list.is_empty() => *list.edit(random.usize(..list.len())) = random.u32(..),
                3 => saves.push((list.save(), list.to_vec())),
                _ => {
                    let (saved, expected) = &saves[random.usize(saves.len().saturating_sub(9)..saves.len())];
                    list.load(saved);
                    assert_eq!(&list[..], expected);
                }
            }
        }
        assert!(list.len() > 3 * PAGE);
    }
}
