//! Works out the contact of each pair. [`manifold`] creates one, and the other files settle common cases in lanes.

mod batched;
mod boxes;
mod manifold;
mod occlusion;
mod separated;
mod summaries;
mod turning;

pub(crate) use batched::Refresh;
pub(crate) use manifold::RUSH;
pub(crate) use occlusion::drop_shadowed;
pub(crate) use separated::{Near, NearPairs, release_slack};
