//! Adds, changes and removes links and joints. A link must be removed before its bodies are.

use std::sync::Arc;

use crate::{
    engine::{
        Engine,
        body::BodyId,
        collider::{ColliderId, ColliderLabel, ColliderSpec, Order, PieceId},
        constraint::{End, Link, LinkId, LinkSpec, Links, Place, Rule, aim_half},
    },
    joint_def::JointKind,
};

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

    fn add_sheath(&mut self, spec: &LinkSpec) -> [Option<ColliderId>; 2] {
        [0, 1].map(|side| {
            let (sheath, end) = (spec.sheath.as_deref()?, &spec.ends[side]);
            let order = Order { piece: PieceId::new(u8::MAX, side as u32), ..sheath.label.order };
            let label = ColliderLabel { order, body: end.owner, ..sheath.label };
            let mut half =
                (end.body != BodyId::WORLD).then(|| ColliderSpec { body: end.body, label, ..sheath.clone() })?;
            aim_half(&mut half, spec, side, &self.bodies);
            self.bodies[end.body].carry_sheath(half.shape.girth());
            Some(self.add_collider(half))
        })
    }
}
