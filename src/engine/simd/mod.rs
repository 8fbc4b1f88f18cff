//! Vector arithmetic that gives the same bits on every instruction set.
//!
//! Code that works in lanes must be inlined into its `dispatch!`, or it is compiled without the chosen instruction set.
//! Long functions are left out of that in an `unoptimized` build, where their frames would add up to megabytes of stack.

pub(crate) mod lanes;
mod level;
mod real;
#[cfg(feature = "fluids")]
mod widest;

pub(crate) use lanes::{
    LANES, LaneSet, Lanes, Mask, Wide, clamp, columns, inverse_or_zero, load_both, max, min, only, splat,
};
pub(crate) use level::dispatch;
pub(crate) use real::{Real, Vector};
#[cfg(feature = "fluids")]
pub(crate) use widest::{MOST_LANES, Widest, dispatch_widest};
