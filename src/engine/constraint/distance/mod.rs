//! Rods, ropes and springs between two points. [`chains`] strings them together, [`batches`] lays the chains in lanes, and
//! [`solver`] sweeps over those.

mod batches;
mod chains;
mod link_colliders;
mod newton;
mod rows;
mod solver;
mod tridiagonal;

pub(crate) use batches::{ChainBatches, DistanceState};
pub(crate) use chains::find_chains;
pub(crate) use link_colliders::{aim_half, aim_halves};
pub(crate) use rows::LentLink;
pub(crate) use solver::ChainSolver;
