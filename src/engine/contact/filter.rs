//! Weeds out the contacts that the shapes alone would have, but the level must not: those at seams,
//! and those on the open side of one-way platforms.

use bevy::math::Vec2;
use smallvec::SmallVec;

use super::{
    pair::ContactPair,
    rules::{DisabledContacts, Platform, may_stop, pass_through},
};
use crate::{
    engine::{
        body::{BodyId, Dropping},
        broad_phase::{QueryView, Wanted},
        collider::{Collider, ColliderId, ColliderSpec, Colliders, Placed},
        constraint::Links,
        time_step::Step,
    },
    geometry::{
        self, Aabb, Approach, Junction, Manifold, Neighbor, Turned, Verdict,
        math::{blur, min},
    },
};

/// Up to this many pieces of a body are quicker to go through than to search for.
const FEW_PIECES: usize = 16;

#[derive(Clone, Copy)]
pub(crate) struct ContactFilter<'a> {
    pub view: QueryView<'a>,
    pub disabled_contacts: &'a DisabledContacts,
    pub links: &'a Links,
    pub step: &'a Step,
}

impl<'a> ContactFilter<'a> {
    /// The contact that stands, and whether it depends on other colliders than the pair's own.
    pub fn filter_contact(
        &self,
        pair: &ContactPair,
        sides: [&Collider; 2],
        found: Manifold,
        approach: &Approach,
    ) -> Option<(Manifold, bool)> {
        if sides.iter().any(|side| side.spec.roles.sensor) {
            return Some((found, false));
        }
        let judge = |side: usize, manifold: &Manifold| self.judge_seam(pair, sides, side, manifold, approach);
        // A contact that one side has moved must suit the other as it is.
        let (manifold, moved) = match (0..2).map(|side| (side, judge(side, &found))).find(|(_, it)| !it.keeps()) {
            None => (found, false),
            Some((side, Verdict::Move(moved))) if judge(1 - side, &moved).keeps() => (moved, true),
            Some(_) => return None,
        };
        (0..2).all(|side| self.platform_holds(pair, sides, side, &manifold, approach)).then_some((manifold, moved))
    }

    /// As [`pass_through`].
    #[inline]
    pub fn ignores(&self, rider: &Collider, other: &ColliderSpec) -> bool {
        pass_through(&rider.spec, other, rider.is_linked.then_some(self.links))
    }

    /// From the hinge that pins `body` to the world to its centre of mass.
    #[inline]
    pub fn hinge_lever(&self, id: BodyId) -> Option<Vec2> {
        let body = &self.view.bodies[id];
        let hinge = (body.links > 0).then(|| self.links.hinge_of(id)).flatten();
        hinge.map(|(anchor, _)| body.rotor.rotate(body.extra().center - anchor))
    }

    /// Whether `other` can stop `rider`, going by all but the direction.
    pub fn is_solid_to(&self, rider: &Collider, other: &Placed) -> bool {
        may_stop(&rider.spec, other, rider.is_linked.then_some(self.links), self.disabled_contacts)
            && other.up.is_none_or(|up| self.is_above(rider, (other.turned(), other.center), up, up))
    }

    fn judge_seam(
        &self,
        pair: &ContactPair,
        sides: [&Collider; 2],
        side: usize,
        manifold: &Manifold,
        approach: &Approach,
    ) -> Verdict {
        let ground = sides[side];
        let rider = sides[1 - side];
        // A compound body needs every corner that it stands on.
        let has_seams = ground.immovable
            || (ground.is_piece && !geometry::lies_on_face(rider.turned(), 1 - side, manifold, approach.seam));
        let center = ground.base + ground.offset;
        let junction = || Junction::new(sides.map(Collider::turned), side, manifold, approach, blur(center));
        let Some(junction) = has_seams.then(junction).flatten() else { return Verdict::Keep };

        let neighbors_in = |region: Aabb| {
            let mut neighbors: SmallVec<[Neighbor; 8]> = SmallVec::new();
            let mut add = |other: Placed<'a>| {
                let is_other = other.label.order != ground.spec.label.order;
                if is_other && self.moves_with(ground, other.spec.body) && self.is_solid_to(rider, &other) {
                    neighbors.push(Neighbor { shape: other.turned(), offset: other.center - center });
                }
            };
            let region: Aabb = region.shifted(center);
            let pieces: &[ColliderId] = self.view.colliders.of_body(ground.spec.body);
            if ground.immovable {
                self.view.visit_region(Wanted::Immovable, region, add);
            } else if pieces.len() > FEW_PIECES {
                self.view.visit_region(Wanted::All, region, add);
            } else {
                for &id in pieces.iter().filter(|&&id| self.view.colliders.summary(id).proxy().overlaps(region)) {
                    add(self.view.placed(id));
                }
            }
            neighbors
        };
        // All along a large floor lie many bodies, which are looked at only if they must be.
        let near = neighbors_in(junction.region());
        if !junction.is_hidden(&near) {
            return Verdict::Keep;
        }
        let neighbors = junction.whole_region().map_or(near, neighbors_in);
        junction.judge(&neighbors, (pair.point_count > 0).then_some(pair.contact.normal))
    }

    fn moves_with(&self, ground: &Collider, body: BodyId) -> bool {
        let keeps_pace = || self.view.bodies[body].intended_motion(self.step).truncate() == ground.motion;
        body == ground.spec.body || (ground.immovable && self.view.is_immovable(body) && keeps_pace())
    }

    /// A one-way platform takes on a rider that comes from above, and keeps it while it is on top.
    fn platform_holds(
        &self,
        pair: &ContactPair,
        sides: [&Collider; 2],
        side: usize,
        manifold: &Manifold,
        approach: &Approach,
    ) -> bool {
        let platform = sides[side];
        let rider = sides[1 - side];
        let normal = manifold.normal_from(side);
        let Some(up) = platform.spec.up.map(|up| platform.axis.rotate(up)) else { return true };
        if !geometry::faces_up(normal, up) {
            return false;
        }
        if pair.point_count > 0 && rider.dropping != Dropping::Starting {
            let last_gap = min(pair.contact.gap(pair.point_count) - pair.contact.overlap, 0.0);
            return !pair.disturbed || manifold.deepest().separation > last_gap - approach.seam;
        }
        self.is_above(rider, (platform.turned(), platform.base + platform.offset), normal, up)
    }

    fn is_above(&self, rider: &Collider, (shape, center): (Turned, Vec2), normal: Vec2, up: Vec2) -> bool {
        let colliders: &Colliders = self.view.colliders;
        let pieces =
            colliders.of_body(rider.spec.body).iter().map(|&id| &colliders[id]).filter(|it| !it.spec.roles.sensor);
        Platform { shape, normal, up }.is_under(
            (rider.turned(), rider.offset_from(center)),
            pieces.map(|piece| (piece.turned(), piece.offset_from(center))),
            rider.dropping,
            self.step.settings.units_per_meter,
        )
    }
}
