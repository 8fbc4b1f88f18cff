//! How much the simulation holds.

use bevy::prelude::*;

/// Counts as of the last step. Entities that are disabled or have a bad value are not in them.
#[derive(Resource, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[non_exhaustive]
pub struct VerletStats {
    /// The steps taken so far.
    pub steps: u64,
    /// The entities that move.
    pub bodies: usize,
    /// Those of them that sleep.
    pub sleeping: usize,
    /// The shapes, moving and static.
    pub colliders: usize,
    /// The links and joints that are at work.
    pub links: usize,
    /// The pairs of colliders near enough to be watched. Two static ones are never a pair.
    pub pairs: usize,
    /// The pairs that were solved: those that are awake and touch, or might have within the step.
    pub contacts: usize,
}
