//! Three lists with a slot for each body, for a stage that goes through Bevy's tables.

use core::{
    marker::PhantomData,
    sync::atomic::{AtomicBool, Ordering},
};
use std::sync::OnceLock;

use bevy::ecs::entity::Entity;

use super::prefetch::prefetch;

pub(crate) struct SharedSlots<'a, A, B, C> {
    firsts: (*mut A, *mut B, *mut C),
    /// No longer than any of the lists.
    owners: &'a [Entity],
    /// Which have been lent. Only builds with debug assertions keep track.
    lent: OnceLock<Vec<AtomicBool>>,
    slots: PhantomData<&'a mut (A, B, C)>,
}

// SAFETY: Only `lend` reaches the lists through a shared reference, and it hands each slot to one caller.
unsafe impl<A: Send, B: Send, C: Send> Sync for SharedSlots<'_, A, B, C> {}

#[expect(clippy::mut_from_ref, reason = "each slot goes to one caller")]
impl<'a, A, B, C> SharedSlots<'a, A, B, C> {
    pub fn new((a, b, c): (&'a mut [A], &'a mut [B], &'a mut [C]), owners: &'a [Entity]) -> Self {
        let owners: &[Entity] = &owners[..owners.len().min(a.len()).min(b.len()).min(c.len())];
        Self {
            firsts: (a.as_mut_ptr(), b.as_mut_ptr(), c.as_mut_ptr()),
            owners,
            lent: OnceLock::new(),
            slots: PhantomData,
        }
    }

    /// Starts to bring a slot of the first two lists into the cache.
    #[inline(always)]
    pub fn prefetch(&self, slot: u32) {
        prefetch(self.firsts.0.wrapping_add(slot as usize));
        prefetch(self.firsts.1.wrapping_add(slot as usize));
        prefetch(self.owners.as_ptr().wrapping_add(slot as usize));
    }

    /// `None` unless the slot is `owner`'s.
    #[inline(always)]
    pub fn get_mut(&mut self, slot: u32, owner: Entity) -> Option<(&mut A, &mut B, &mut C)> {
        // SAFETY: All that was lent borrows `self`, and so is gone.
        unsafe { self.slot_of(slot as usize, owner) }
    }

    /// Like [`Self::get_mut`], on any thread.
    ///
    /// # Safety
    ///
    /// It may be called only once for each `owner`.
    #[inline(always)]
    pub unsafe fn lend(&self, slot: u32, owner: Entity) -> Option<(&mut A, &mut B, &mut C)> {
        if cfg!(debug_assertions) && self.owners.get(slot as usize) == Some(&owner) {
            let lent: &[AtomicBool] =
                self.lent.get_or_init(|| self.owners.iter().map(|_| AtomicBool::new(false)).collect());
            assert!(!lent[slot as usize].swap(true, Ordering::Relaxed), "a slot was lent twice");
        }
        // SAFETY: A slot has one owner, who asks once.
        unsafe { self.slot_of(slot as usize, owner) }
    }

    /// # Safety
    ///
    /// Nothing else may refer to the slot, if it is `owner`'s.
    #[inline(always)]
    unsafe fn slot_of(&self, slot: usize, owner: Entity) -> Option<(&mut A, &mut B, &mut C)> {
        let (a, b, c) = self.firsts;
        // SAFETY: The slot is in bounds, as it is within `owners`.
        (self.owners.get(slot) == Some(&owner))
            .then(|| unsafe { (&mut *a.add(slot), &mut *b.add(slot), &mut *c.add(slot)) })
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;

    #[test]
    #[should_panic = "a slot was lent twice"]
    fn a_second_loan_of_one_slot_is_caught() {
        let [mut a, mut b, mut c] = [[0_u8]; 3];
        let slots = SharedSlots::new((&mut a, &mut b, &mut c), &[Entity::PLACEHOLDER]);
        for _ in 0..2 {
            // SAFETY: The second call panics before it refers to the slot.
            _ = unsafe { slots.lend(0, Entity::PLACEHOLDER) };
        }
    }
}
