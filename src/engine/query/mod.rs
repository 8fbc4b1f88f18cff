//! Reads the world as the last step left it.

mod bodies;
mod casts;
#[cfg(feature = "inspector")]
mod diagnosis;
mod links;
mod overlap_area;
mod touches;

pub(crate) use casts::QueryHit;
#[cfg(feature = "inspector")]
pub(crate) use diagnosis::PairDiagnosis;
