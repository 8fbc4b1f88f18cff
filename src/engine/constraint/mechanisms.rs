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
    state::{Slab, impl_plain_value, impl_value},
};

#[derive(Clone, Debug)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct Mechanism {
    /// Its parts of [`Mechanisms::bodies`] and [`Mechanisms::links`].
    pub bodies: Range<usize>,
    pub links: Range<usize>,
    /// All of them sleep when this one does.
    pub first_body: BodyId,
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
    /// Whether any of its bodies has no solid collider.
    pub has_bare_points: bool,
}

/// What the mechanisms make of one body.
#[derive(Clone, Copy, Default)]
pub(crate) struct Role {
    pub mechanism: Option<u32>,
    /// The slot of a hinge with the world that it turns about.
    pub hinge: Option<u32>,
    /// Whether only drags and ground friction hold it.
    pub is_untied: bool,
}

#[derive(Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct Mechanisms {
    pub all: Vec<Mechanism>,
    pub bodies: Vec<BodyId>,
    /// Slots, in the order of their keys within each mechanism.
    pub links: Vec<u32>,
    /// The slots of the links that move no body.
    pub idle_links: Vec<u32>,
    /// By slot. It ends at the last body that has had one.
    roles: Vec<Role>,
}

fn movers<'a>(link: &'a Link, bodies: &'a Bodies) -> impl Iterator<Item = BodyId> + Clone {
    link.bodies().filter(|&body| !bodies[body].is_pinned())
}

/// The sets of the bodies of `links` that those which `holds` picks hold together.
pub(super) fn connect<'a>(
    links: impl Iterator<Item = &'a Link> + Clone,
    holds: fn(&Link) -> bool,
    bodies: &Bodies,
) -> DisjointSets {
    let mut sets = DisjointSets::default();
    sets.reset(bodies.slot_count(), links.clone().flat_map(|link| &link.spec.ends).map(|end| end.body.0 as usize));
    for link in links.filter(|link| holds(link)) {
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
        let [first, second] = bodies.map(|body| self.role_of(body).mechanism);
        first.is_some() && first == second
    }

    #[inline]
    pub fn role_of(&self, body: BodyId) -> Role {
        self.roles.get(body.0 as usize).copied().unwrap_or_default()
    }

    pub fn links_of(&self, index: usize) -> &[u32] {
        &self.links[self.all[index].links.clone()]
    }

    /// Of the mechanisms that have any of `bodies`, in order.
    pub(super) fn indices_of(&self, bodies: &[BodyId]) -> Vec<usize> {
        let mut indices: Vec<usize> =
            bodies.iter().filter_map(|&body| Some(self.role_of(body).mechanism? as usize)).collect();
        indices.sort_unstable();
        indices.dedup();
        indices
    }

    /// `indices` must be in order.
    pub(super) fn remove(&mut self, indices: &[usize]) {
        for &index in indices.iter().rev() {
            let removed: Mechanism = self.all.swap_remove(index);
            for body in &self.bodies[removed.bodies.clone()] {
                self.roles[body.0 as usize] = Role::default();
            }
            if removed.links.end == self.links.len() && removed.bodies.end == self.bodies.len() {
                self.links.truncate(removed.links.start);
                self.bodies.truncate(removed.bodies.start);
            }
            for body in self.all.get(index).into_iter().flat_map(|moved| &self.bodies[moved.bodies.clone()]) {
                self.roles[body.0 as usize].mechanism = Some(index as u32);
            }
        }
    }

    /// `slots` are those of joints and distance links, in order. No mechanism may have a body that they move.
    pub(super) fn add(&mut self, slots: &[u32], links: &Slab<Option<Link>>, bodies: &Bodies) {
        let each = slots.iter().filter_map(|&slot| Some((slot, links[slot].as_ref()?)));
        let mut sets: DisjointSets = connect(each.clone().map(|(_, link)| link), |_| true, bodies);
        let idle = each.clone().filter(|(_, link)| movers(link, bodies).next().is_none());
        self.idle_links.extend(idle.map(|(slot, _)| slot));
        let mut members: Vec<(BodyId, u32, &Link)> =
            each.filter_map(|(slot, link)| Some((sets.root(movers(link, bodies).next()?), slot, link))).collect();
        members.sort_by_key(|&(root, ..)| root);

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
            let is_untied: bool = own_links
                .clone()
                .all(|link| matches!(&link.spec.rule, LinkType::Joint(rule) if rule.kind.has_one_end()));
            self.roles.resize(self.roles.len().max(own[own.len() - 1].0 as usize + 1), Role::default());
            for body in &own {
                self.roles[body.0 as usize] = Role { mechanism: Some(self.all.len() as u32), hinge: None, is_untied };
            }
            self.all.push(Mechanism {
                first_body: own[0],
                has_bare_points: own.iter().any(|&body| bodies[body].min_extent == f32::INFINITY),
                bodies: self.bodies.len()..self.bodies.len() + own.len(),
                links: self.links.len()..self.links.len() + members.len(),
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
            self.bodies.extend(&own);
            self.links.extend(members.iter().map(|&(_, slot, _)| slot));
        }
        for &(_, slot, link) in &members {
            let is_hinge: bool = matches!(&link.spec.rule, LinkType::Joint(rule) if rule.kind == JointKind::Hinge);
            let only_body: Option<BodyId> = link.bodies().next().filter(|_| link.bodies().count() == 1);
            if let Some(body) = only_body.filter(|&it| is_hinge && bodies[it].inverse_mass.z > 0.0) {
                self.roles[body.0 as usize].hinge.get_or_insert(slot);
            }
        }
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

impl_plain_value!(Role);
