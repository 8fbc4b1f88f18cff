//! When steps are taken, with which settings, and how long they take.

mod clock;
mod error;
mod loading;
mod mode;
mod overrun;
mod settings;
mod systems;
mod timing;

#[cfg(feature = "inspector")]
pub(crate) use clock::is_stopped;
pub(crate) use clock::{Progress, StepClock, StepProgress, begin_step, current_step, is_paused, is_set_to_pause};
pub use error::VerletError;
pub(crate) use error::{check_between_steps, progress_in};
pub(crate) use loading::LoadingGround;
#[cfg(any(feature = "fluids", feature = "inspector"))]
pub(crate) use loading::waits_for_ground;
pub(crate) use mode::{DespawnPolicy, Mode, is_alive, is_gone, set_fixed_rate};
pub(crate) use overrun::{start_overrun_watch, warn_of_overruns};
pub(crate) use settings::units_per_meter;
pub(crate) use settings::{ActiveSettings, mended};
pub use systems::{VerletStep, VerletSystems};
#[cfg(feature = "inspector")]
pub(crate) use timing::Laps;
pub(crate) use timing::{Lap, Phase, Stopwatch};
