//! The inspector's tabs, and its time bar.

pub(super) mod charts;
pub(super) mod edit;
pub(super) mod find;
mod join;
pub(super) mod keep;
pub(super) mod see;
pub(super) mod settings;
pub(super) mod time;
pub(super) mod why;
