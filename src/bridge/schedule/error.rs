//! Why a call on a whole world was refused.

use core::time::Duration;

use bevy::prelude::*;

use super::clock::{Progress, StepProgress};

/// Why a snapshot or a step by hand was refused. The world is as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VerletError {
    /// The world has no physics.
    #[error("this world has no physics; add VerletPlugin to its app first")]
    NoPlugin,
    /// It was asked for in the middle of a step.
    #[error("a step is under way; do this before VerletSystems::Prepare or after VerletSystems::Writeback")]
    MidStep,
    /// A step was asked for by a system in [`VerletStep`](crate::VerletStep).
    #[error("a system in VerletStep can't take a step of its own; move it to another schedule")]
    WithinVerletStep,
    /// The snapshot is of another world.
    #[error("a snapshot can only be restored in the world that it was captured in; to copy bodies, save a scene")]
    OtherWorld,
    /// More than an hour was asked for in one call.
    #[error("the duration is {0:?}; it must be an hour or less")]
    TooLong(Duration),
}

pub(crate) fn check_between_steps(world: &World) -> Result<(), VerletError> {
    if progress_in(world)? == Progress::BetweenSteps { Ok(()) } else { Err(VerletError::MidStep) }
}

pub(crate) fn progress_in(world: &World) -> Result<Progress, VerletError> {
    world.get_resource::<StepProgress>().map(|progress| progress.stage).ok_or(VerletError::NoPlugin)
}
