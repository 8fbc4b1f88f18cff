//! Pairs of colliders and their contacts, from the narrow phase to the batches that the solver works on.

mod filter;
mod graph;
mod narrow_phase;
mod pair;
mod pairs;
mod rules;
mod swept_touches;
mod touches;

pub(crate) use filter::Screen;
pub(crate) use graph::{
    Batch, Demand, Graph, Kernel, Line, MANY_CONTACTS, MIN_INDEPENDENCE, Seat, SeatId, Sides, in_quickest_form,
};
pub(crate) use narrow_phase::RUSH;
pub(crate) use pair::{Contact, Pair, Point, Report, Tweak};
pub(crate) use pairs::Pairs;
pub(crate) use rules::{Platform, Waivers, can_meet, may_stop};
pub(crate) use swept_touches::Brush;
pub(crate) use touches::{Kept, TouchChange, TouchLog};
