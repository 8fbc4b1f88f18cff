//! Finds the mechanisms: the sets of movable bodies that links and joints connect.

use core::ops::Range;

use bevy::math::Vec2;
use macro_rules_attribute::macro_rules_derive;

use super::{
    link::{Link, Place},
    spec::{DistanceKind, End, LinkType},
};
use crate::{
    engine::body::{Bodies, BodyId, DisjointSets},
    geometry::math::{max, min},
    joint_def::JointKind,
    state::{Slab, impl_value},
};

#[derive(Clone, Debug)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct Mechanism {
    /// Its parts of [`Mechanisms::bodies`] and [`Mechanisms::links`].
    pub bodies: Range<usize>,
    pub links: Range<usize>,
    /// Of its heaviest body to the least mass that any of its joints or links acts on.
    pub mass_ratio: f32,
    /// The diagonal of the box that held it when it was found.
    pub extent: f32,
    /// A load that reaches its sheave is held at a point, which is too stiff for sweeps.
    pub has_pulley: bool,
    /// Whether any of its joints or links has an end that nothing can move.
    pub is_anchored: bool,
    /// Whether it is nothing but springs between centres of mass.
    pub is_soft: bool,
    /// Whether it is one chain of links that pull on centres of mass, which the chain solver meets exactly.
    pub is_plain_chain: bool,
}

#[derive(Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct Mechanisms {
    pub all: Vec<Mechanism>,
    pub bodies: Vec<BodyId>,
    /// Slots, in the order of their keys within each mechanism.
    pub links: Vec<u32>,
    /// The bodies that turn about a hinge with the world, in order, each with the slot of one such hinge.
    pub hinges: Vec<(BodyId, u32)>,
    /// The bodies that only drags and ground friction hold, in order.
    pub untied: Vec<BodyId>,
    /// The bodies that had no solid collider.
    pub bare: Vec<BodyId>,
    /// By slot, the lowest slot in the body's mechanism. It ends at the last body that has one.
    roots: Vec<BodyId>,
}

fn movers<'a>(link: &'a Link, bodies: &'a Bodies) -> impl Iterator<Item = BodyId> + Clone {
    link.bodies().filter(|&body| !bodies[body].is_pinned())
}

/// The sets of bodies that `links` hold together.
pub(super) fn connect<'a>(links: impl Iterator<Item = &'a Link>, bodies: &Bodies) -> DisjointSets {
    let mut sets = DisjointSets::default();
    sets.reset(bodies.slot_count(), 0..bodies.slot_count());
    for link in links {
        let ends = movers(link, bodies);
        for pair in ends.clone().zip(ends.skip(1)) {
            sets.join(pair.into());
        }
    }
    sets
}

impl Mechanisms {
    #[inline]
    pub fn holds_both(&self, bodies: [BodyId; 2]) -> bool {
        let [first, second] = bodies.map(|body| self.roots.get(body.0 as usize));
        first.is_some() && first == second
    }

    /// `slots` are those of the joints and distance links, in order.
    pub(super) fn find(slots: &[u32], links: &Slab<Option<Link>>, bodies: &Bodies) -> Self {
        let each = slots.iter().filter_map(|&slot| Some((slot, links[slot].as_ref()?)));
        let mut sets: DisjointSets = connect(each.clone().map(|(_, link)| link), bodies);
        let mut members: Vec<(BodyId, u32, &Link)> =
            each.filter_map(|(slot, link)| Some((sets.root(movers(link, bodies).next()?), slot, link))).collect();
        members.sort_by_key(|&(root, ..)| root);

        let mut found = Self::default();
        let mut own = Vec::<BodyId>::new();
        for members in members.chunk_by(|a, b| a.0 == b.0) {
            let own_links = members.iter().map(|&(.., link)| link);
            own.clear();
            own.extend(own_links.clone().flat_map(|link| movers(link, bodies)));
            own.sort_unstable();
            own.dedup();
            let heaviest: f32 = own.iter().map(|&body| bodies[body].mass()).fold(0.0, max);
            let ends = own_links.clone().flat_map(|link| &link.spec.ends);
            let is_spring =
                |link: &Link| matches!(link.spec.rule, LinkType::Distance { kind: DistanceKind::Spring(_), .. });
            let first_chain: Option<(u32, u8)> = chain_of(members[0].2);
            found.all.push(Mechanism {
                bodies: found.bodies.len()..found.bodies.len() + own.len(),
                links: found.links.len()..found.links.len() + members.len(),
                mass_ratio: heaviest * ends.map(|end| inverse_mass_at(end, bodies)).fold(0.0, max),
                extent: extent_of(&own, own_links.clone(), bodies),
                has_pulley: own_links
                    .clone()
                    .any(|link| matches!(&link.spec.rule, LinkType::Joint(rule) if rule.kind == JointKind::Pulley)),
                is_anchored: own_links.clone().any(|link| movers(link, bodies).count() < 2),
                is_soft: own_links.clone().all(|link| is_spring(link) && !link.has_arms(bodies)),
                is_plain_chain: first_chain.is_some()
                    && own_links.clone().all(|link| chain_of(link) == first_chain && !link.has_arms(bodies)),
            });
            if own_links.clone().all(|link| matches!(&link.spec.rule, LinkType::Joint(rule) if rule.kind.has_one_end()))
            {
                found.untied.extend(&own);
            }
            found.bare.extend(own.iter().filter(|&&body| bodies[body].min_extent == f32::INFINITY));
            found.bodies.extend(&own);
            found.links.extend(members.iter().map(|&(_, slot, _)| slot));
        }
        for &(_, slot, link) in &members {
            let is_hinge: bool = matches!(&link.spec.rule, LinkType::Joint(rule) if rule.kind == JointKind::Hinge);
            let only_body: Option<BodyId> = link.bodies().next().filter(|_| link.bodies().count() == 1);
            found
                .hinges
                .extend(only_body.filter(|&it| is_hinge && bodies[it].inverse_mass.z > 0.0).map(|it| (it, slot)));
        }
        let end: u32 = found.bodies.iter().max().map_or(0, |body| body.0 + 1);
        found.roots = (0..end).map(|slot| sets.root(BodyId(slot))).collect();
        found.hinges.sort_by_key(|&(body, _)| body);
        found.hinges.dedup_by_key(|&mut (body, _)| body);
        found
    }
}

/// A push at the end of a bar moves it this many times as much as one at its middle.
const BAR_END: f32 = 4.0;

/// A small body on a long arm is as easy to push aside as a far lighter one. Arms count from those of a bar on.
fn inverse_mass_at(end: &End, bodies: &Bodies) -> f32 {
    let body = &bodies[end.body];
    let arm = end.position - bodies[end.body].extra().center;
    let moving: f32 = max(body.inverse_mass.x, body.inverse_mass.y);
    max(moving, (moving + body.inverse_mass.z * arm.length_squared()) / BAR_END)
}

fn chain_of(link: &Link) -> Option<(u32, u8)> {
    if let Place::Chain(place) = link.place { Some((place.batch, place.lane)) } else { None }
}

fn extent_of<'a>(own: &[BodyId], links: impl Iterator<Item = &'a Link>, bodies: &Bodies) -> f32 {
    let (mut low, mut high) = (Vec2::MAX, Vec2::MIN);
    let mut include = |point: Vec2, radius: f32| {
        low = Vec2::new(min(low.x, point.x - radius), min(low.y, point.y - radius));
        high = Vec2::new(max(high.x, point.x + radius), max(high.y, point.y + radius));
    };
    for &body in own.iter() {
        include(bodies[body].center_of_mass(), 0.5 * bodies[body].max_extent);
    }
    for link in links.filter(|link| matches!(&link.spec.rule, LinkType::Joint(rule) if rule.kind != JointKind::Drag)) {
        include(link.spec.ends[1].in_world(bodies).0, 0.0);
    }
    (high - low).length()
}
