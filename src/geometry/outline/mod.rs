//! Checks the outlines that users give, and works with the regions that they enclose.

mod checks;
mod crossing;
mod error;
mod pieces;
mod region;
mod rounded;
mod solid;
mod terrain;
mod trace;
mod voronoi;

pub use error::ShapeError;
#[cfg(feature = "fluids")]
pub(crate) use region::encloses;
pub(crate) use region::{Lattice, Measure, Region, Ring, edges};
pub(crate) use rounded::rounded_outline;
pub(crate) use terrain::{Footing, Patch, Terrain};
pub(crate) use trace::trace;
pub(crate) use voronoi::cracks;

pub(crate) use checks::Outline;
pub(crate) use solid::{convex_pieces, enclosed};
