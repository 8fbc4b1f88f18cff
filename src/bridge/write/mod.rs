//! From the engine to components, once a step is solved.

mod breaking;
mod despawn;
mod force_history;
mod poses;
mod results;
pub(crate) mod smoothing;

pub(crate) use despawn::{despawn_the_dead, flag};
pub(crate) use force_history::{Watched, watch_contacts};
pub(crate) use results::ResultWriter;
pub(crate) use smoothing::{Smoothing, draw_between_steps, restore_true_poses, with_true_poses};
