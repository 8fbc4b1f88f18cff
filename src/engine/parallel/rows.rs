//! A list with a row for each body, which several parts of a stage read and write.

use core::cell::Cell;

use bevy::math::Vec4;
use fearless_simd::{Simd, prelude::*, u32x8};

use crate::engine::simd::{LANES, Wide, lanes};

/// A row for each lane.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct RowIndices(pub [u32; LANES]);

impl RowIndices {
    #[inline(always)]
    fn all_within<S: Simd>(&self, simd: S, first: u32, count: u32) -> bool {
        (u32x8::load_array_ref(simd, &self.0) - first).simd_lt(count).all_true()
    }
}

/// It is not `Sync`. Only [`Disjoint`](super::Disjoint) lets other threads have it.
#[derive(Clone, Copy)]
pub(crate) struct RowCells<'a>(&'a [Cell<Vec4>]);

impl<'a> RowCells<'a> {
    pub fn new(rows: &'a mut [Vec4]) -> Self {
        assert!((1..=u32::MAX as usize).contains(&rows.len()));
        Self(Cell::from_mut(rows).as_slice_of_cells())
    }

    #[inline(always)]
    pub fn get(self, body: u32) -> Vec4 {
        self.0[body as usize].get()
    }

    /// Row 0 is the static world's, which all share, and is left as it is.
    #[inline(always)]
    pub fn set(self, body: u32, row: Vec4) {
        if body != 0 {
            self.0[body as usize].set(row);
        }
    }

    /// The picked rows, as columns.
    #[inline(always)]
    pub fn gather<S: Simd>(self, simd: S, indices: &RowIndices) -> [Wide<S>; 4] {
        assert!(indices.all_within(simd, 0, self.0.len() as u32));
        // SAFETY: Every pick has just been found to be in bounds.
        lanes::columns(simd, |lane| unsafe { self.picked(&indices.0[lane]) }.get())
    }

    /// As [`Self::set`], for each pick.
    #[inline(always)]
    pub fn scatter<S: Simd>(self, simd: S, indices: &RowIndices, columns: [Wide<S>; 4]) {
        let rows: [Vec4; LANES] = lanes::rows(simd, columns);
        if indices.all_within(simd, 1, self.0.len() as u32 - 1) {
            for (pick, row) in indices.0.iter().zip(rows) {
                // SAFETY: Every pick has just been found to be in bounds.
                unsafe { self.picked(pick) }.set(row);
            }
        } else {
            for (&pick, row) in indices.0.iter().zip(rows) {
                self.set(pick, row);
            }
        }
    }

    /// # Safety
    ///
    /// `pick` must be in bounds.
    #[inline(always)]
    unsafe fn picked(self, pick: &u32) -> &'a Cell<Vec4> {
        // SAFETY: As the caller promises. A volatile read keeps the compiler from taking apart the vector that the bounds
        // were checked in, which is slower.
        unsafe { self.0.get_unchecked(core::ptr::read_volatile(pick) as usize) }
    }
}
