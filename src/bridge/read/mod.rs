//! From components to the engine.
//!
//! [`changes`] finds the entities that differ, [`sync`] reads each of them whole, and [`inputs`] takes every body's edits and
//! forces before a step.

mod bodies;
mod changes;
mod colliders;
#[cfg(feature = "presets")]
mod dry_run;
mod flagged;
#[cfg(feature = "fluids")]
mod fluids;
mod frames;
pub(crate) mod inputs;
mod links;
mod mass;
mod order;
mod properties;
mod settings;
mod sync;
mod terrain;
mod ticks;
mod tiles;

pub(crate) use bodies::{compose, invertible, own_frame};
pub(crate) use changes::{Changes, Scan, watch_changes};

#[cfg(feature = "presets")]
pub(crate) use dry_run::{dry_run_world, flaw_in, flaw_in_settings};
pub(crate) use flagged::Flagged;
#[cfg(feature = "fluids")]
pub(crate) use fluids::{note_origins, sync_fluids};

#[cfg(feature = "inspector")]
pub(crate) use frames::local_point;
#[cfg(feature = "presets")]
pub(crate) use frames::position_of;
pub(crate) use frames::{SolidFrames, frame_of, parent_frame, solid_frames};
pub(crate) use inputs::{Backlogs, InputQueries, Params, PausedEdits, SleeperInputs, take_inputs};
#[cfg(feature = "inspector")]
pub(crate) use links::RelativeToRoot;
#[cfg(feature = "fluids")]
pub(crate) use links::sync_distance_links;
pub(crate) use links::{
    OMITTED_END, check_ends_in_files, links_on, loose_ends, note_link_edit, place_in_roots, release_links_of_the_dead,
    report_unknown_ends, sync_links,
};
pub(crate) use order::SortedKeys;
pub(crate) use properties::layer_filter;
pub(crate) use settings::read_settings;
pub(crate) use sync::LeftOut;
