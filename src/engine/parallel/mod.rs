//! Work and memory shared between threads. This is the crate's only `unsafe` code.
#![allow(unsafe_code)]

mod columns;
mod pool;
mod rows;
mod stage_queue;
mod workers;

pub(crate) use columns::Columns;
pub(crate) use pool::Crew;
pub(crate) use rows::{Picks, SharedRows, SharedSlots, prefetch};
pub(crate) use workers::{Team, even_ranges};
