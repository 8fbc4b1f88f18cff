//! Adds, changes and removes links and joints. A link must be removed before its bodies are.

use std::sync::Arc;

use crate::{
    engine::{
        Engine,
        body::BodyId,
        collider::{ColliderId, ColliderLabel, ColliderSpec, PieceId, SortKey},
        constraint::{End, Link, LinkId, LinkSpec, LinkType, Links, Place, aim_half},
    },
    joint_def::JointKind,
};

impl Engine {
    pub fn add_link(&mut self, spec: LinkSpec) -> LinkId {
        self.count_link(&spec, 1);
        let halves = self.add_link_collider(&spec);
        let link = Link { spec, last_ends: Vec::new(), place: Place::Nowhere, sprung_mass: 0.0, halves };
        let slot: u32 = self.links.slab.insert(None);
        self.links.edits.note_added(slot, &link, &self.bodies);
        self.links.slab[slot] = Some(link);
        LinkId(slot)
    }

    pub fn reserve_links(&mut self, count: usize) {
        self.links.slab.reserve(count);
    }

    pub fn link(&self, id: LinkId) -> &LinkSpec {
        &self.links.get(id).spec
    }

    /// `spec` must [have the same layout as](LinkSpec::has_same_layout) the link's own.
    pub fn change_link(&mut self, id: LinkId, spec: LinkSpec) {
        if *self.link(id) == spec {
            return;
        }
        let Links { slab, chain_batches, joints, edits, .. } = &mut self.links;
        let Some(link) = &mut slab[id.0] else { return };
        let had_arms: bool = link.has_arms(&self.bodies);
        let old: LinkSpec = core::mem::replace(&mut link.spec, spec);
        if link.is_seated_afresh(&old, &self.bodies) {
            link.last_ends.clear();
        }
        let mut is_rearranged: bool = false;
        match (link.place, &old.rule, &link.spec.rule) {
            (Place::Chain(place), LinkType::Distance { kind: before, .. }, LinkType::Distance { kind, .. }) => {
                let segment = chain_batches.segment_mut(place);
                segment.set_rule(place.lane.into(), &link.spec.rule);
                is_rearranged = segment.irregular.has(place.lane.into()) == link.is_regular(&self.bodies)
                    || had_arms != link.has_arms(&self.bodies)
                    || core::mem::discriminant(before) != core::mem::discriminant(kind);
            }
            (Place::Joint(place), LinkType::Joint(before), LinkType::Joint(rule)) => {
                if before.handedness != rule.handedness {
                    joints.mirror(place);
                }
                joints.update(place, link, &self.bodies);
                let chassis: &End = &link.spec.ends[0];
                is_rearranged =
                    rule.kind == JointKind::Wheel && chassis.body != BodyId::WORLD && *chassis != old.ends[0];
            }
            _ => {}
        }
        if is_rearranged {
            edits.note_changed(link, &self.bodies);
        }
        for body in link.bodies() {
            self.bodies.wake(body);
        }
    }

    /// Has the next step take its fixed anchors to have jumped to where they are, with no velocity.
    pub fn teleport_anchors(&mut self, id: LinkId) {
        if let Some(link) = &mut self.links.slab[id.0] {
            link.last_ends.clear();
        }
    }

    pub fn remove_link(&mut self, id: LinkId) {
        let Some(link) = self.links.slab[id.0].take() else { return };
        self.links.slab.remove(id.0);
        self.links.edits.note_removed(&link, &self.bodies);
        self.count_link(&link.spec, -1);
        for half in link.halves.into_iter().flatten() {
            self.remove_collider(half);
        }
    }

    fn count_link(&mut self, spec: &LinkSpec, change: i32) {
        self.links.solid_count =
            self.links.solid_count.wrapping_add_signed(if spec.link_collider.is_some() { change as isize } else { 0 });
        for id in spec.bodies() {
            let body = &mut self.bodies[id];
            body.links = body.links.wrapping_add_signed(change);
            body.needs_new_contacts = true;
            if body.links == u32::from(change > 0) {
                self.categorize_body(id);
            }
            self.bodies.wake(id);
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

    fn add_link_collider(&mut self, spec: &LinkSpec) -> [Option<ColliderId>; 2] {
        [0, 1].map(|side| {
            let link_collider = spec.link_collider.as_deref()?;
            let end = &spec.ends[side];
            let order = SortKey { piece: PieceId::new(PieceId::LINK_HALF, side as u32), ..link_collider.label.order };
            let label = ColliderLabel { order, body: end.owner, ..link_collider.label };
            let mut half =
                (end.body != BodyId::WORLD).then(|| ColliderSpec { body: end.body, label, ..link_collider.clone() })?;
            aim_half(&mut half, spec, side, &self.bodies);
            self.bodies[end.body].carry_link_collider(half.shape.min_extent());
            Some(self.add_collider(half))
        })
    }
}
