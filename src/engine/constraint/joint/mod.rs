//! Joints. [`jacobians`] says where each kind is along its axes, [`batches`] lays them in lanes, [`solver`] sweeps over those,
//! and [`impulses`] solves one batch.

#![allow(clippy::needless_range_loop, reason = "an axis is an index into several small matrices at once")]

mod axis;
mod batches;
mod damping;
mod hinge;
mod impulses;
mod jacobians;
mod prepare;
mod rejoin;
mod solver;

pub(crate) use axis::{Axis, HOLD, MOTOR, SLOTS, share_strength};
pub(crate) use batches::{JointBatch, JointState, Joints};
pub(crate) use impulses::{MAX_STIFFENING, joint_compliance};
pub(crate) use jacobians::{Coupling, Layout, Measure, load_of};
pub(crate) use solver::{JointSolver, JointTask, Workspace};
