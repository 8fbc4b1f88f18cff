//! What stops what. Contacts, continuous collision and queries all go by these rules.

use bevy::math::Vec2;
use macro_rules_attribute::macro_rules_derive;

use crate::{
    engine::{
        body::Dropping,
        collider::{ColliderSpec, Placed, SortKey},
        constraint::Links,
        time_step::{SEAM, SKIN},
    },
    geometry::{self, Turned, math::sign},
    state::impl_value,
};

/// The pairs whose contacts were last dropped by a hook.
#[derive(Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct DisabledContacts {
    pairs: Vec<[SortKey; 2]>,
}

impl DisabledContacts {
    pub fn clear(&mut self) {
        self.pairs.clear();
    }

    /// [`Self::sort`] must follow.
    pub fn add(&mut self, [a, b]: [&ColliderSpec; 2]) {
        self.pairs.push(SortKey::of_pair(a.label.order, b.label.order));
    }

    pub fn sort(&mut self) {
        self.pairs.sort_unstable();
    }

    pub fn has(&self, pair: [SortKey; 2]) -> bool {
        self.pairs.binary_search(&pair).is_ok()
    }
}

/// Whether the two pass through each other by name, or as the ends of a link. `links` may be left out if one has none.
#[inline]
pub(crate) fn pass_through(a: &ColliderSpec, b: &ColliderSpec, links: Option<&Links>) -> bool {
    a.ignores(b) || links.is_some_and(|links| links.keep_apart(a.label.body, b.label.body))
}

/// Whether their layers agree, and they don't [`pass_through`] each other.
#[inline]
pub(crate) fn can_meet(a: &ColliderSpec, b: &ColliderSpec, links: Option<&Links>) -> bool {
    a.filter.meets(b.filter) && !pass_through(a, b, links)
}

/// Whether `other` can stop `rider`, wherever they are.
#[inline]
pub(crate) fn may_stop(
    rider: &ColliderSpec,
    other: &Placed,
    links: Option<&Links>,
    disabled_contacts: &DisabledContacts,
) -> bool {
    !other.spec.roles.sensor
        && can_meet(rider, other.spec, links)
        && !disabled_contacts.has(SortKey::of_pair(other.label.order, rider.label.order))
}

/// A one-way collider.
pub(crate) struct Platform<'a> {
    pub shape: Turned<'a>,
    /// Towards the rider.
    pub normal: Vec2,
    pub up: Vec2,
}

impl Platform<'_> {
    /// Whether it takes on `rider`, which is one of its body's solid `pieces`. Each comes with its offset from the platform.
    /// The pieces that are in line with the rider must be above it too, or a player would hang by the head.
    #[inline]
    pub fn is_under<'a>(
        &self,
        rider: (Turned, Vec2),
        pieces: impl Iterator<Item = (Turned<'a>, Vec2)>,
        dropping: Dropping,
        units_per_meter: f32,
    ) -> bool {
        let least: f32 = if dropping == Dropping::No { -SEAM } else { SKIN } * units_per_meter;
        let is_clear = |(piece, offset): (Turned, Vec2)| {
            geometry::height_above(self.shape, piece, offset, self.normal, self.up) > least
        };
        let ((rider_shape, rider_axis), rider_offset) = rider;
        let is_in_line = |&((shape, axis), offset): &(Turned, Vec2)| {
            let apart: Vec2 = offset - rider_offset;
            let across: Vec2 = self.up.perp() * sign(self.up.perp_dot(apart));
            across.dot(apart) < rider_shape.extent(rider_axis, across) + shape.extent(axis, -across)
        };
        is_clear(rider) && pieces.filter(is_in_line).all(is_clear)
    }
}
