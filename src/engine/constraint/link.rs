//! One link or joint, and where its state is kept.

use bevy::{ecs::entity::Entity, math::Vec2};
use macro_rules_attribute::macro_rules_derive;
use smallvec::SmallVec;

use super::spec::{End, LinkSpec, LinkType};
use crate::{
    engine::{
        body::{Bodies, BodyId},
        collider::ColliderId,
    },
    geometry::Rotor,
    state::{UnorderedPair, impl_plain_value, impl_value},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LinkId(pub u32);

/// Where a link's state is kept.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    /// It is new, or is an area, which has none.
    Nowhere,
    Chain(ChainPlace),
    Joint(JointPlace),
}

#[derive(Clone, Debug)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct Link {
    pub spec: LinkSpec,
    /// As of the last step. It is empty before the first, and for a link with no fixed anchor.
    pub last_ends: Vec<End>,
    pub place: Place,
    /// The mass that rides on a wheel joint, or 0.
    pub sprung_mass: f32,
    /// The collider that each end has for its half of the link collider.
    pub halves: [Option<ColliderId>; 2],
}

impl Link {
    pub fn remember_ends(&mut self) {
        self.last_ends.clear();
        self.last_ends.extend(&self.spec.ends);
    }

    /// Whether its pivot was put at another point of both a body and the world. The fixed anchor then takes nothing along.
    pub fn is_seated_afresh(&self, old: &LinkSpec, bodies: &Bodies) -> bool {
        let Some(fixed) = self.spec.ends.iter().take(2).position(|end| end.body == BodyId::WORLD) else { return false };
        let [anchor, held] = [fixed, 1 - fixed].map(|side| &self.spec.ends[side]);
        if held.body == BodyId::WORLD || held.position == old.ends[1 - fixed].position {
            return false;
        }
        let on_the_body: Vec2 = bodies[held.body].position + bodies[held.body].rotor.rotate(held.position);
        on_the_body.distance(anchor.position) < 0.5 * anchor.position.distance(old.ends[fixed].position)
    }

    /// Whether it is tied to a body away from that body's centre of mass.
    pub fn has_arms(&self, bodies: &Bodies) -> bool {
        self.spec.ends.iter().any(|end| end.body != BodyId::WORLD && end.position != bodies[end.body].extra().center)
    }

    /// Whether both ends are at the origins of bodies, which are their centres of mass too.
    pub fn is_regular(&self, bodies: &Bodies) -> bool {
        self.spec.ends.iter().all(|end| end.body != BodyId::WORLD && end.position == Vec2::ZERO)
            && !self.has_arms(bodies)
    }

    pub fn bodies(&self) -> impl Iterator<Item = BodyId> + Clone {
        self.spec.bodies()
    }
}

impl End {
    /// A point in the world, with no entity of its own.
    pub fn fixed(position: Vec2, owner: Entity) -> Self {
        Self { body: BodyId::WORLD, position, rotor: Rotor::IDENTITY, owner }
    }

    pub fn in_world(&self, bodies: &Bodies) -> (Vec2, Rotor) {
        let body = &bodies[self.body];
        (body.position + body.rotor.rotate(self.position), body.rotor * self.rotor)
    }
}

impl LinkSpec {
    pub fn bodies(&self) -> impl Iterator<Item = BodyId> + Clone {
        self.ends.iter().map(|end| end.body).filter(|&body| body != BodyId::WORLD)
    }

    pub fn pair_kept_apart(&self) -> Option<UnorderedPair<Entity>> {
        (!self.ends_collide).then(|| UnorderedPair::new([self.ends[0].owner, self.ends[1].owner]))
    }

    /// Whether `other` can take its place with no change to the graph or the rows.
    pub fn has_same_layout(&self, other: &Self) -> bool {
        let ends = |spec: &Self| spec.ends.iter().map(|end| (end.body, end.owner)).collect::<SmallVec<[_; 2]>>();
        let is_same_kind: bool = match (&self.rule, &other.rule) {
            (LinkType::Joint(own), LinkType::Joint(other)) => own.kind == other.kind,
            (own, other) => core::mem::discriminant(own) == core::mem::discriminant(other),
        };
        is_same_kind
            && (self.key, self.ends_collide, &self.link_collider)
                == (other.key, other.ends_collide, &other.link_collider)
            && ends(self) == ends(other)
    }
}

/// Where a distance link is among the batches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ChainPlace {
    pub batch: u32,
    pub segment: u32,
    pub lane: u8,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct JointPlace {
    pub batch: u32,
    pub lane: u8,
}

impl_plain_value!(LinkId, Place);
