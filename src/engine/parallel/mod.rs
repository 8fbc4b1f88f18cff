//! Work and memory shared between threads.

#![expect(unsafe_code)]

mod columns;
mod disjoint;
mod pool;
mod prefetch;
mod rows;
mod slots;
mod stage_queue;
mod workers;

pub(crate) use columns::Columns;
pub(crate) use disjoint::{Disjoint, RowUse, are_disjoint};
#[cfg(test)]
pub(crate) use disjoint::{SEEN_BY_HELPERS, note_if_a_helper};
pub(crate) use pool::WorkerPool;
pub(crate) use prefetch::prefetch;
pub(crate) use rows::{RowCells, RowIndices};
pub(crate) use slots::SharedSlots;
pub(crate) use workers::{Workers, even_ranges};
