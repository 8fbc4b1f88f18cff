//! Changes to the settings and to components, by reflection. Presets and the inspector share it.

mod change;
mod fields;
mod kind;
mod patch;

#[cfg(feature = "inspector")]
pub(crate) use change::Record;
pub(crate) use change::{Change, Target, apply_all, flaw_in, settings_of};
pub(crate) use fields::{Field, fields_of};
pub(crate) use kind::TunableType;
pub(crate) use patch::{Patch, copy_of};
#[cfg(feature = "inspector")]
pub(crate) use {kind::is_portable, patch::Kept};
