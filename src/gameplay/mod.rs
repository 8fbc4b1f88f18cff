//! Helpers for games, built on the public API alone.

mod preconditions;

pub(crate) use preconditions::throw_unmet_preconditions;
pub use preconditions::{AddPrecondition, OnFail, Satisfied, UnmetPrecondition};
