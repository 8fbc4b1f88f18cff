//! Behaviour, through the public API. It is one binary, so that Bevy is linked once.

mod bad_values;
mod benchmark_quality;
mod bouncing;
mod contacts;
mod control;
mod determinism;
mod driven;
mod edits;
mod events;
mod filters;
mod flight;
mod forces;
mod hierarchy;
#[cfg(feature = "inspector")]
mod inspector;
mod lifecycle;
mod mass;
mod overlap;
mod pairs;
mod preconditions;
#[path = "../../examples/scenes/quality.rs"]
mod quality;
mod reflection;
#[path = "../../examples/scenes/mod.rs"]
mod scenes;
mod sleep;
mod smoothing;
mod support;
mod timing;
