//! Pairs of colliders and their contacts, from the narrow phase to the batches that the solver works on.

mod filter;
mod graph;
mod narrow_phase;
mod pair;
mod pairs;
mod rules;
mod sleeping;
mod swept_touches;
mod touches;

pub(crate) use filter::ContactFilter;
pub(crate) use graph::{
    Batch, BodyColumns, ContactGraph, ContactId, ContactLane, Jacobian, Kernel, MANY_CONTACTS, PointTarget,
    in_quickest_form, solve_two_points,
};
pub(crate) use narrow_phase::FAST_APPROACH;
pub(crate) use pair::{Contact, ContactMaterial, ContactPair, ContactPoint, ContactReport};
pub(crate) use pairs::ContactPairs;
pub(crate) use rules::{DisabledContacts, Platform, can_meet, may_stop};
pub(crate) use swept_touches::SweptTouch;
pub(crate) use touches::{TouchChange, TouchLog, TouchSource};
