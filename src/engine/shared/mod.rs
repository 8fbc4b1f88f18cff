//! Work and memory shared between threads. This is the crate's only `unsafe` code.
#![allow(unsafe_code)]

mod board;
mod columns;
mod crew;
mod memory;
mod team;

pub(crate) use columns::Columns;
pub(crate) use crew::Crew;
pub(crate) use memory::{Picks, SharedRows, SharedSlots, prefetch};
pub(crate) use team::{Team, even_ranges};
