//! Works out the contact of each pair. [`manifold`] creates one, and the other files settle common cases in lanes.

mod batched;
mod boxes;
mod facets;
mod manifold;
mod occlusion;
mod renewal;
mod rocking;
mod rounded;
mod separated;
mod summaries;
mod tracking;
mod turning;

pub(crate) use batched::UpdateContacts;
pub(crate) use manifold::FAST_APPROACH;
pub(crate) use occlusion::drop_occluded;
pub(crate) use separated::{SeparatedPair, SeparatedPairs, shrink_if_oversized};
