//! Rods, ropes and springs between two points.

mod bundles;
pub(super) mod chains;
mod sheaths;

pub(in crate::engine) use bundles::{Bundle, Bundles, ChainPlace, Tension};
