//! Links and joints, and what they remember from step to step.

mod coloring;
mod distance;
mod joint;
mod mechanisms;
mod readings;
pub(crate) mod row;
mod saved;
mod spec;
mod spring;
mod suspension;

use std::{collections::BTreeMap, sync::Arc};

use bevy::math::Vec2;
use smallvec::SmallVec;

use distance::find_chains;
pub(crate) use distance::{Bundle, Bundles, ChainPlace};
pub(crate) use joint::{
    Axis, Coupling, Freedom, HIGH, HOLD, JointBatch, JointKind, JointPlace, JointRule, JointState, Joints, LOW, Layout,
    MOTOR, Measure, Motor, Pose, SLOTS, load_of, share_strength,
};
pub(crate) use mechanisms::Mechanism;
use mechanisms::Mechanisms;
pub(crate) use saved::SavedLinks;
pub(crate) use spec::{DistanceKind, End, LinkSpec, Rule};
pub(crate) use spring::{Gains, Spring};

use super::{
    Engine,
    bodies::{Bodies, BodyId},
    collider::ColliderId,
    driven::Block,
    slab::Slab,
    step::Step,
};
use crate::geometry::Rotor;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LinkId(pub(super) u32);

/// Where a link's state is kept.
#[derive(Clone, Copy, Debug)]
pub(super) enum Place {
    /// It is new, or is an area, which has none.
    Nowhere,
    Chain(ChainPlace),
    Joint(JointPlace),
}

#[derive(Clone, Debug)]
pub(super) struct Link {
    pub spec: LinkSpec,
    /// As of the last step. It is empty before the first, and for a link with no fixed anchor.
    pub last_ends: Vec<End>,
    pub place: Place,
    /// The mass that rides on a wheel joint, or 0.
    sprung_mass: f32,
    /// The collider that each end has for its half of the sheath.
    pub halves: [Option<ColliderId>; 2],
}

impl Link {
    pub fn remember_ends(&mut self) {
        self.last_ends.clear();
        self.last_ends.extend(&self.spec.ends);
    }

    /// Whether it is tied to a body away from that body's centre of mass.
    pub fn has_arms(&self, bodies: &Bodies) -> bool {
        self.spec.ends.iter().any(|end| end.body != BodyId::WORLD && end.position != bodies[end.body].extra().center)
    }

    /// Whether both ends are at the origins of bodies, which are their centres of mass too.
    fn is_regular(&self, bodies: &Bodies) -> bool {
        self.spec.ends.iter().all(|end| end.body != BodyId::WORLD && end.position == Vec2::ZERO)
            && !self.has_arms(bodies)
    }

    pub fn bodies(&self) -> impl Iterator<Item = BodyId> + Clone {
        self.spec.bodies()
    }
}

#[derive(Default)]
pub(super) struct Links {
    pub slab: Slab<Option<Link>>,
    pub bundles: Bundles,
    pub joints: Joints,
    /// Their slots, in order.
    pub areas: Vec<u32>,
    pub mechanisms: Arc<Mechanisms>,
    /// Whether those four must be made anew.
    pub stale: bool,
    /// How many links keep each two owners from colliding.
    apart: Arc<BTreeMap<[u64; 2], u32>>,
    sheathed: usize,
}

impl Links {
    pub fn iter(&self) -> impl Iterator<Item = &Link> {
        self.slab.slots().iter().flatten()
    }

    #[inline]
    pub fn keep_apart(&self, a: u64, b: u64) -> bool {
        self.apart.contains_key(&[a.min(b), a.max(b)])
    }

    /// Where on `body` a hinge pins it to the world, and its motor, as of the last [`Self::arrange`]. The motor's
    /// speed is that of the body.
    #[inline]
    pub fn hinge_of(&self, body: BodyId) -> Option<(Vec2, Option<Motor>)> {
        let hinges: &[(BodyId, u32)] = &self.mechanisms.hinges;
        let slot: u32 = hinges[hinges.binary_search_by_key(&body, |&(body, _)| body).ok()?].1;
        let LinkSpec { ends, rule: Rule::Joint(rule), .. } = &self.slab.slots().get(slot as usize)?.as_ref()?.spec
        else {
            return None;
        };
        let side: usize = ends.iter().position(|end| end.body == body)?;
        let own = |motor: Motor| Motor { speed: if side == 0 { -motor.speed } else { motor.speed }, ..motor };
        Some((ends[side].position, rule.freedoms[2].motor.map(own)))
    }

    /// Finds the chains, the colours and the mechanisms anew, if they may have changed.
    pub fn arrange(&mut self, bodies: &Bodies) {
        if !core::mem::take(&mut self.stale) {
            return;
        }
        let mut links: Vec<(u32, &Link)> =
            (0..).zip(self.slab.slots()).filter_map(|(slot, it)| Some((slot, it.as_ref()?))).collect();
        links.sort_by_cached_key(|(_, link)| link.spec.key);
        let slots_of = |(slot, _): (u32, &Link)| slot;
        self.areas = links.extract_if(.., |(_, link)| matches!(link.spec.rule, Rule::Area(_))).map(slots_of).collect();
        let all: Vec<u32> = links.iter().copied().map(slots_of).collect();
        let joints: Vec<u32> =
            links.extract_if(.., |(_, link)| matches!(link.spec.rule, Rule::Joint(_))).map(slots_of).collect();

        self.bundles = self.bundles.rearranged(find_chains(&links, bodies), &mut self.slab, bodies);
        self.mechanisms = Arc::new(Mechanisms::find(&all, &self.slab, bodies));
        suspension::weigh(&joints, &mut self.slab, bodies);
        self.joints = self.joints.rearranged(&joints, &mut self.slab, bodies);
        self.joints.take_extents(&self.mechanisms, &self.slab);
    }

    pub fn pulls_on_steered(&self, bodies: &Bodies, step: &Step) -> Vec<Block> {
        let ends = self.iter().flat_map(|link| link.spec.ends.iter().zip([-1.0, 1.0]).map(move |end| (link, end)));
        let steered = ends.filter(|(_, (end, _))| bodies[end.body].extra().steer.truncate() != Vec2::ZERO);
        let block = |(link, (end, sign)): (&Link, (&End, f32))| {
            let impulse = link.load(&self.bundles, &self.joints).force * (sign * step.seconds);
            Block::of_link(end.body, impulse * bodies[end.body].lightness.truncate())
        };
        steered.filter_map(block).collect()
    }

    fn get(&self, id: LinkId) -> &Link {
        self.slab[id.0].as_ref().expect("the link exists")
    }
}

impl End {
    /// A point in the world, with no entity of its own.
    pub fn fixed(position: Vec2, owner: u64) -> Self {
        Self { body: BodyId::WORLD, position, rotor: Rotor::IDENTITY, owner }
    }

    pub(super) fn in_world(&self, bodies: &Bodies) -> (Vec2, Rotor) {
        let body = &bodies[self.body];
        (body.position + body.rotor.rotate(self.position), body.rotor * self.rotor)
    }
}

impl LinkSpec {
    fn bodies(&self) -> impl Iterator<Item = BodyId> + Clone {
        self.ends.iter().map(|end| end.body).filter(|&body| body != BodyId::WORLD)
    }

    fn pair_kept_apart(&self) -> Option<[u64; 2]> {
        let [a, b] = [self.ends[0].owner, self.ends[1].owner];
        (!self.ends_collide).then_some([a.min(b), a.max(b)])
    }

    /// Whether `other` can take its place with no change to the books.
    pub fn is_rigged_like(&self, other: &Self) -> bool {
        let ends = |spec: &Self| spec.ends.iter().map(|end| (end.body, end.owner)).collect::<SmallVec<[_; 2]>>();
        let is_same_kind: bool = match (&self.rule, &other.rule) {
            (Rule::Joint(own), Rule::Joint(other)) => own.kind == other.kind,
            (own, other) => core::mem::discriminant(own) == core::mem::discriminant(other),
        };
        is_same_kind
            && (self.key, self.ends_collide, &self.sheath) == (other.key, other.ends_collide, &other.sheath)
            && ends(self) == ends(other)
    }
}

/// [`Engine::purge`] must follow each change. A link must be removed before its bodies are.
impl Engine {
    pub fn add_link(&mut self, spec: LinkSpec) -> LinkId {
        self.count_link(&spec, 1);
        let halves = self.add_sheath(&spec);
        LinkId(self.links.slab.insert(Some(Link {
            spec,
            last_ends: Vec::new(),
            place: Place::Nowhere,
            sprung_mass: 0.0,
            halves,
        })))
    }

    pub fn reserve_links(&mut self, count: usize) {
        self.links.slab.reserve(count);
    }

    pub fn link(&self, id: LinkId) -> &LinkSpec {
        &self.links.get(id).spec
    }

    /// `spec` must be [rigged like](LinkSpec::is_rigged_like) the link's own.
    pub fn change_link(&mut self, id: LinkId, spec: LinkSpec) {
        if *self.link(id) == spec {
            return;
        }
        let Links { slab, bundles, joints, stale, .. } = &mut self.links;
        let Some(link) = &mut slab[id.0] else { return };
        let had_arms: bool = link.has_arms(&self.bodies);
        let old: LinkSpec = core::mem::replace(&mut link.spec, spec);
        match (link.place, &old.rule, &link.spec.rule) {
            (Place::Chain(place), Rule::Distance { kind: before, .. }, Rule::Distance { kind, .. }) => {
                let segment = bundles.segment_mut(place);
                segment.set_rule(place.lane.into(), &link.spec.rule);
                *stale |= segment.irregular.has(place.lane.into()) == link.is_regular(&self.bodies)
                    || had_arms != link.has_arms(&self.bodies)
                    || core::mem::discriminant(before) != core::mem::discriminant(kind);
            }
            (Place::Joint(place), Rule::Joint(before), Rule::Joint(rule)) => {
                if before.handedness != rule.handedness {
                    joints.mirror(place);
                }
                joints.update(place, link, &self.bodies);
                let chassis: &End = &link.spec.ends[0];
                *stale |= rule.kind == JointKind::Wheel && chassis.body != BodyId::WORLD && *chassis != old.ends[0];
            }
            _ => {}
        }
        link.bodies().for_each(|body| self.bodies.rouse(body));
    }

    pub fn remove_link(&mut self, id: LinkId) {
        let Some(link) = self.links.slab[id.0].take() else { return };
        self.links.slab.remove(id.0);
        self.count_link(&link.spec, -1);
        link.halves.into_iter().flatten().for_each(|half| self.remove_collider(half));
    }

    fn count_link(&mut self, spec: &LinkSpec, change: i32) {
        self.links.stale = true;
        self.links.sheathed =
            self.links.sheathed.wrapping_add_signed(if spec.sheath.is_some() { change as isize } else { 0 });
        for id in spec.bodies() {
            let body = &mut self.bodies[id];
            (body.links, body.jolted) = (body.links.wrapping_add_signed(change), true);
            self.bodies.rouse(id);
        }
        if let Some(pair) = spec.pair_kept_apart() {
            let apart = Arc::make_mut(&mut self.links.apart);
            let count = apart.entry(pair).or_default();
            *count = count.wrapping_add_signed(change);
            if *count == 0 {
                apart.remove(&pair);
            }
        }
    }

    pub fn link_count(&self) -> usize {
        self.links.slab.len()
    }
}
