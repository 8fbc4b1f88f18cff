//! The system parameters and views that read the physics between steps.

#[cfg(feature = "inspector")]
mod body_states;
#[cfg(feature = "overlays")]
mod debug_view;
#[cfg(feature = "inspector")]
mod diagnosis;
mod links;
mod motion;
mod spatial;

#[cfg(feature = "inspector")]
pub(crate) use body_states::{BodyState, EnergyData, body_state, step_seconds, total_energies};
#[cfg(feature = "overlays")]
pub(crate) use debug_view::DebugView;
#[cfg(feature = "inspector")]
pub(crate) use diagnosis::{diagnose_pair, supports_of};
pub use links::LinkQuery;
pub use motion::MotionQuery;
pub use spatial::{BodyWithin, Hit, QueryShape, SpatialFilter, SpatialQuery};
