//! Counts how often particles have been moved for a body's sake since it last got anywhere.
//!
//! Moving a particle stirs the fluid, which may bring the next one to the same place, and so on for good.

use bevy::math::Vec2;
use macro_rules_attribute::macro_rules_derive;

use super::coupling::WetBody;
use crate::{
    engine::body::{Body, BodyId},
    state::{impl_plain_value, impl_value},
};

#[derive(Clone, Copy)]
struct Tally {
    body: BodyId,
    /// Its pose when the count began.
    center: Vec2,
    axis: Vec2,
    count: f32,
}

#[derive(Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(super) struct Tallies {
    /// In the order of their bodies.
    all: Vec<Tally>,
}

impl Tallies {
    pub fn forget_all_but(&mut self, wet: &[WetBody]) {
        self.all.retain(|tally| wet.binary_search_by_key(&tally.body, |body| body.id).is_ok());
    }

    /// Adds one, and returns the count. That starts again if `has_progressed` holds for the move of the body's centre
    /// and the distance that its rim has turned.
    pub fn add(&mut self, id: BodyId, body: &Body, has_progressed: impl FnOnce(Vec2, f32) -> bool) -> f32 {
        let fresh = Tally { body: id, center: body.center_of_mass(), axis: body.rotor.axis(), count: 0.0 };
        let place: usize = self.all.binary_search_by_key(&id, |tally| tally.body).unwrap_or_else(|place| {
            self.all.insert(place, fresh);
            place
        });
        let tally: &mut Tally = &mut self.all[place];
        if has_progressed(fresh.center - tally.center, fresh.axis.distance(tally.axis) * body.max_extent) {
            *tally = fresh;
        }
        tally.count += 1.0;
        tally.count
    }
}

impl_plain_value!(Tally);
