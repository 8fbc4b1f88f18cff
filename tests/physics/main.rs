//! Behaviour, through the public API. It is one binary, so that Bevy is linked once.

mod bad_values;
mod benchmark_quality;
mod bouncing;
mod builders;
mod contacts;
mod control;
mod determinism;
mod driven;
mod edits;
mod events;
mod fast;
mod figures;
mod filters;
mod flight;
mod forces;
mod hierarchy;
#[cfg(feature = "inspector")]
mod inspector;
mod joints;
mod lifecycle;
mod link_lifecycle;
mod links;
mod mass;
mod one_way;
mod overlap;
mod pairs;
mod picking;
mod preconditions;
#[path = "../../examples/scenes/quality.rs"]
mod quality;
mod reflection;
#[path = "../../examples/scenes/mod.rs"]
mod scenes;
mod seams;
mod shapes;
mod sleep;
mod smoothing;
mod spatial;
mod support;
mod tiles;
mod timing;
