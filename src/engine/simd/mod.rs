//! Vector arithmetic that gives the same bits on every instruction set.

pub(crate) mod lanes;
mod level;
mod real;

pub(crate) use lanes::{
    LANES, LaneSet, Lanes, Mask, Wide, clamp, columns, inverse_or_zero, load_both, max, min, only, splat,
};
pub(crate) use level::dispatch;
pub(crate) use real::{Real, Vector};
