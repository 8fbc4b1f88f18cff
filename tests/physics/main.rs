//! Behaviour, through the public API. It is one binary, so that Bevy is linked once.

mod bad_values;
mod benchmark_quality;
mod bouncing;
mod contacts;
mod determinism;
mod edits;
mod flight;
mod hierarchy;
#[cfg(feature = "inspector")]
mod inspector;
mod lifecycle;
mod mass;
mod overlap;
#[path = "../../examples/scenes/quality.rs"]
mod quality;
mod reflection;
#[path = "../../examples/scenes/mod.rs"]
mod scenes;
mod smoothing;
mod support;
mod timing;
