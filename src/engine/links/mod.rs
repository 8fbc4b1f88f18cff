//! Links and joints, and what they remember from step to step.

mod bundles;
mod chains;
mod saved;
mod sheaths;
mod spec;

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock},
};

use bevy::math::{Vec2, Vec3};
use smallvec::SmallVec;

pub(super) use bundles::{Bundle, Bundles};
use bundles::{Place, Tension};
pub(super) use saved::SavedLinks;
pub(crate) use spec::{DistanceKind, End, Freedom, JointRule, LinkSpec, Load, Rule, Spring};

use super::{Bodies, BodyId, ColliderId, Engine, Slab, Step, driven::Block};
use crate::geometry::Rotor;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LinkId(pub(super) u32);

/// What the solver leaves for the next step.
#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    /// Where fixed anchors were. It is empty before the first step.
    pub ends: SmallVec<[End; 2]>,
    /// A joint's angle, counted on past a whole turn.
    pub angle: f32,
    /// A joint's forces in the last substep, by row: locks, springs, motors, and the two limits.
    pub forces: [Vec3; 5],
    pub load: Load,
}

#[derive(Clone, Debug)]
pub(super) struct Link {
    pub spec: LinkSpec,
    /// A distance link between two bodies has none.
    pub memory: Option<Box<Memory>>,
    /// A distance link's, while the bundles are being made.
    loose_tension: Tension,
    pub place: Option<Place>,
    /// The collider that each end has for its half of the sheath.
    halves: [Option<ColliderId>; 2],
}

impl Link {
    pub fn memory(&self) -> &Memory {
        static BLANK: LazyLock<Memory> = LazyLock::new(Memory::default);
        self.memory.as_deref().unwrap_or_else(|| &BLANK)
    }

    pub fn remember_ends(&mut self) {
        self.memory.get_or_insert_default().ends.clone_from(&self.spec.ends);
    }

    fn is_motorized(&self) -> bool {
        let is_driven = |freedom: &Freedom| freedom.motor.is_some_and(|[speed, most]| speed != 0.0 && most > 0.0);
        matches!(&self.spec.rule, Rule::Joint(it) if it.freedoms.iter().flatten().any(is_driven))
    }

    /// Whether both ends are at the origins of bodies, which are their centres of mass too.
    fn is_regular(&self, bodies: &Bodies) -> bool {
        let is_central = |end: &End| end.position == Vec2::ZERO && bodies[end.body].extra().center == Vec2::ZERO;
        self.spec.ends.iter().all(|end| end.body != BodyId::WORLD && is_central(end))
    }

    fn tension(&self, bundles: &Bundles) -> Tension {
        self.place.map_or(self.loose_tension, |place| bundles.segment(place).tension(place.lane.into()))
    }

    fn load(&self, bundles: &Bundles) -> Load {
        if self.place.is_some() { self.tension(bundles).load() } else { self.memory().load }
    }

    pub fn bodies(&self) -> impl Iterator<Item = BodyId> + Clone {
        self.spec.bodies()
    }
}

#[derive(Default)]
pub(super) struct Links {
    pub slab: Slab<Option<Link>>,
    pub bundles: Bundles,
    /// The slots of joints and areas, in order.
    pub others: Vec<u32>,
    /// Whether those two must be made anew.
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

    /// Finds the chains anew, if they may have changed.
    pub fn arrange(&mut self, bodies: &Bodies) {
        if !core::mem::take(&mut self.stale) {
            return;
        }
        for link in self.slab.slots_mut().iter_mut().flatten() {
            link.loose_tension = link.tension(&self.bundles);
        }
        let mut links: Vec<(u32, &Link)> =
            (0..).zip(self.slab.slots()).filter_map(|(slot, it)| Some((slot, it.as_ref()?))).collect();
        links.sort_by_cached_key(|(_, link)| link.spec.key);
        let others = links.extract_if(.., |(_, link)| !matches!(link.spec.rule, Rule::Distance { .. }));
        self.others = others.map(|(slot, _)| slot).collect();
        self.bundles = Bundles::of(chains::find(&links, bodies), &mut self.slab, bodies);
    }

    /// The bodies that links may move however still they are.
    pub fn restless_bodies(&self) -> impl Iterator<Item = BodyId> {
        self.iter()
            .filter(|link| link.tension(&self.bundles).excess != 0.0 || link.is_motorized())
            .flat_map(Link::bodies)
    }

    pub fn pulls_on_steered(&self, bodies: &Bodies, step: &Step) -> Vec<Block> {
        let ends = self.iter().flat_map(|link| link.spec.ends.iter().zip([-1.0, 1.0]).map(move |end| (link, end)));
        let steered = ends.filter(|(_, (end, _))| bodies[end.body].extra().steer.truncate() != Vec2::ZERO);
        let block = |(link, (end, sign)): (&Link, (&End, f32))| {
            let impulse = link.load(&self.bundles).force * (sign * step.seconds);
            Block::of_link(end.body, impulse * bodies[end.body].lightness.truncate())
        };
        steered.filter_map(block).collect()
    }

    fn get(&self, id: LinkId) -> &Link {
        self.slab[id.0].as_ref().expect("the link exists")
    }
}

impl End {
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
        core::mem::discriminant(&self.rule) == core::mem::discriminant(&other.rule)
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
            memory: None,
            loose_tension: Tension::default(),
            place: None,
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
        if *self.link(id) != spec
            && let Some(link) = &mut self.links.slab[id.0]
        {
            link.spec = spec;
            if let Some(place) = link.place {
                let segment = self.links.bundles.segment_mut(place);
                segment.set_rule(place.lane.into(), &link.spec.rule);
                self.links.stale |= segment.irregular.has(place.lane.into()) == link.is_regular(&self.bodies);
            }
            link.bodies().for_each(|body| self.bodies.rouse(body));
        }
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

    pub fn load_of(&self, id: LinkId) -> Load {
        self.links.get(id).load(&self.links.bundles)
    }

    /// In the world.
    pub fn ends_of(&self, id: LinkId) -> [Vec2; 2] {
        [0, 1].map(|side| self.link(id).ends[side].in_world(&self.bodies).0)
    }

    /// How far a joint has slid, and how far it has turned.
    pub fn travel_of(&self, id: LinkId) -> (f32, f32) {
        let (link, [first, second]) = (self.links.get(id), self.ends_of(id));
        let Rule::Joint(joint) = &link.spec.rule else { return (0.0, 0.0) };
        (link.spec.ends[0].in_world(&self.bodies).1.rotate(joint.axis).dot(second - first), link.memory().angle)
    }

    /// How much farther apart the ends are than they should be.
    pub fn stretch_of(&self, id: LinkId) -> f32 {
        let ([first, second], link) = (self.ends_of(id), self.links.get(id));
        match &link.spec.rule {
            Rule::Distance { length, .. } => first.distance(second) - length - link.tension(&self.links.bundles).excess,
            Rule::Joint(joint) if joint.freedoms[0].is_some() => {
                link.spec.ends[0].in_world(&self.bodies).1.rotate(joint.axis).perp_dot(second - first).abs()
            }
            Rule::Joint(_) => first.distance(second),
            Rule::Area(_) => 0.0,
        }
    }
}
