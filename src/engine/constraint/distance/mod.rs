//! Rods, ropes and springs between two points.

mod bundles;
mod chains;
mod sheaths;

pub(crate) use bundles::{Bundle, Bundles, ChainPlace, Tension};
pub(crate) use chains::find_chains;
