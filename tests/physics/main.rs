//! Behaviour, through the public API. It is one binary, so that Bevy is linked once.

mod abuse;
mod art;
mod assets;
mod bad_values;
mod benchmark_quality;
mod bouncing;
mod builders;
mod busy_scenes;
mod by_hand;
mod character;
mod contacts;
mod control;
mod destruction;
mod determinism;
mod diagnostics;
mod driven;
mod edits;
mod events;
mod fast;
mod fields;
mod figures;
mod filters;
mod flight;
mod fluids;
mod forces;
mod hierarchy;
mod impacts;
#[cfg(feature = "inspector")]
mod inspector;
mod joints;
mod laws;
mod levels;
mod lifecycle;
mod limits;
mod link_lifecycle;
mod links;
mod loads;
mod mass;
mod mechanisms;
mod one_way;
mod outlines;
mod overlap;
mod pairs;
mod picking;
mod preconditions;
#[cfg(feature = "presets")]
mod presets;
#[path = "../../examples/scenes/quality.rs"]
mod quality;
#[path = "../../examples/scenes/reference.rs"]
mod reference;
mod reflection;
mod replay;
mod rollback;
mod scene_files;
#[path = "../../examples/scenes/mod.rs"]
mod scenes;
mod seams;
mod servos_and_springs;
mod shapes;
mod sleep;
mod sliding;
mod smoothing;
mod snapshots;
mod spatial;
mod support;
mod tiles;
mod timing;
mod trace;
mod transmissions;
#[cfg(feature = "presets")]
mod typed_files;
mod world_joints;
