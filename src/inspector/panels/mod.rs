//! The inspector's tabs, and its time bar.

mod add_menu;
pub(super) mod build;
pub(super) mod charts;
pub(super) mod clipboard;
pub(super) mod edit;
pub(super) mod find;
mod join;
pub(super) mod keep;
pub(super) mod scenes;
pub(super) mod see;
pub(super) mod settings;
pub(super) mod time;
pub(super) mod why;
