//! Lists that the threads of a stage write to at once, each in places of its own.

use core::marker::PhantomData;

use bevy::{ecs::entity::Entity, math::Vec4};
use fearless_simd::{Simd, prelude::*, u32x8};

use crate::engine::simd::{LANES, Wide, lanes};

/// A row for each lane.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Picks(pub [u32; LANES]);

impl Picks {
    #[inline(always)]
    fn all_within<S: Simd>(&self, simd: S, first: u32, count: u32) -> bool {
        (u32x8::load_array_ref(simd, &self.0) - first).simd_lt(count).all_true()
    }
}

/// One row for each body.
///
/// Sharing it is sound because of how the solver uses it. A stage either gives each thread a range
/// of bodies or a group of them, or works on contacts, joints or chains of one colour, which write to
/// no row in common. Row 0,
/// the static world's, is never written. Builds with debug assertions check the colourings.
#[derive(Clone, Copy)]
pub(crate) struct SharedRows<'a> {
    first: *mut Vec4,
    length: u32,
    rows: PhantomData<&'a mut [Vec4]>,
}

// SAFETY: No two threads touch the same row unless both only read it; see above.
unsafe impl Sync for SharedRows<'_> {}

impl<'a> SharedRows<'a> {
    pub fn new(rows: &'a mut [Vec4]) -> Self {
        assert!(!rows.is_empty());
        Self { first: rows.as_mut_ptr(), length: rows.len() as u32, rows: PhantomData }
    }

    #[inline(always)]
    pub fn get(self, body: u32) -> Vec4 {
        assert!(body < self.length);
        // SAFETY: The row is in bounds, and no other thread writes to it in this stage.
        unsafe { self.first.add(body as usize).read() }
    }

    #[inline(always)]
    pub fn set(self, body: u32, row: Vec4) {
        assert!(body < self.length);
        if body != 0 {
            // SAFETY: The row is in bounds, and no other thread touches it in this stage.
            unsafe { self.first.add(body as usize).write(row) }
        }
    }

    /// The picked rows, as columns.
    #[inline(always)]
    pub fn gather<S: Simd>(self, simd: S, picks: &Picks) -> [Wide<S>; 4] {
        assert!(picks.all_within(simd, 0, self.length));
        // SAFETY: The rows are in bounds, and no other thread writes to them in this stage. A
        // volatile read keeps the compiler from taking the vector above apart, which is slower.
        let row = |lane: usize| unsafe { self.first.add((&raw const picks.0[lane]).read_volatile() as usize).read() };
        lanes::columns(simd, row)
    }

    #[inline(always)]
    pub fn scatter<S: Simd>(self, simd: S, picks: &Picks, columns: [Wide<S>; 4]) {
        let rows = lanes::rows(simd, columns);
        if picks.all_within(simd, 1, self.length - 1) {
            for (pick, row) in picks.0.iter().zip(rows) {
                // SAFETY: The row is in bounds and is not row 0, and no other thread touches it in
                // this stage.
                unsafe { self.first.add(core::ptr::read_volatile(pick) as usize).write(row) }
            }
        } else {
            for (&pick, row) in picks.0.iter().zip(rows) {
                self.set(pick, row);
            }
        }
    }
}

/// Three lists with one slot for each body, for a stage that goes through a query.
///
/// A slot is lent only to its owner, and a query yields each entity once.
pub(crate) struct SharedSlots<'a, A, B, C> {
    firsts: (*mut A, *mut B, *mut C),
    owners: &'a [Entity],
    slots: PhantomData<&'a mut (A, B, C)>,
}

// SAFETY: Each slot goes to one thread; see above.
unsafe impl<A: Send, B: Send, C: Send> Sync for SharedSlots<'_, A, B, C> {}

impl<'a, A, B, C> SharedSlots<'a, A, B, C> {
    pub fn new((a, b, c): (&'a mut [A], &'a mut [B], &'a mut [C]), owners: &'a [Entity]) -> Self {
        let owners = &owners[..owners.len().min(a.len()).min(b.len()).min(c.len())];
        Self { firsts: (a.as_mut_ptr(), b.as_mut_ptr(), c.as_mut_ptr()), owners, slots: PhantomData }
    }

    /// Starts to bring a slot of the first two lists into the cache.
    #[inline(always)]
    pub fn foresee(&self, slot: u32) {
        prefetch(self.firsts.0.wrapping_add(slot as usize));
        prefetch(self.firsts.1.wrapping_add(slot as usize));
        prefetch(self.owners.as_ptr().wrapping_add(slot as usize));
    }

    /// `None` unless the slot is `owner`'s. Each owner may ask only once.
    #[inline(always)]
    pub fn lend(&self, slot: u32, owner: Entity) -> Option<(&'a mut A, &'a mut B, &'a mut C)> {
        let (slot, (a, b, c)) = (slot as usize, self.firsts);
        // SAFETY: The slot is in bounds, since `owners` is no longer than any list, and nothing
        // else refers to it.
        (self.owners.get(slot) == Some(&owner))
            .then(|| unsafe { (&mut *a.add(slot), &mut *b.add(slot), &mut *c.add(slot)) })
    }
}

/// Starts to bring a value into the cache, on machines where stable Rust can ask for that.
#[inline(always)]
pub(crate) fn prefetch<T>(value: *const T) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of::<T>()).step_by(64) {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: It is only a hint, which any address may be given to, and all x86-64 has it.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(value.cast::<i8>().wrapping_add(offset)) }
    }
    let _ = value;
}
