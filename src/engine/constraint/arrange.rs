//! Gives links their places in batches and mechanisms, after edits.
//!
//! Only the mechanisms that were edited are placed again, at the end, which leaves their old lanes empty. Once that has
//! wasted enough, all are.

use std::sync::Arc;

use macro_rules_attribute::macro_rules_derive;

use super::{
    Links,
    distance::{ChainBatches, find_chains},
    joint::Joints,
    link::{Link, Place},
    mechanisms::Mechanisms,
    spec::LinkType,
    suspension,
};
use crate::{
    engine::body::{Bodies, BodyId},
    state::impl_value,
};

/// All are placed again if the edited mechanisms have over one in this many links, or there are no more than the second.
const EDITED_SHARE: usize = 4;
const FEW_LINKS: usize = 64;

/// Likewise once there is one more batch for this many that they last needed, and the second beside.
const WASTE_SHARE: usize = 8;
const SPARE_BATCHES: usize = 4;

/// What has happened since the links were last arranged.
#[derive(Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct LinkEdits {
    /// Slots. One may be vacant again.
    added: Vec<u32>,
    /// The places of those that were removed.
    vacated: Vec<Place>,
    /// Their mechanisms may have changed.
    bodies: Vec<BodyId>,
    concerns_all: bool,
}

impl LinkEdits {
    pub fn any(&self) -> bool {
        self.concerns_all || !self.bodies.is_empty()
    }

    pub fn note_added(&mut self, slot: u32, link: &Link, bodies: &Bodies) {
        self.added.push(slot);
        self.note_changed(link, bodies);
    }

    pub fn note_removed(&mut self, link: &Link, bodies: &Bodies) {
        self.vacated.push(link.place);
        self.note_changed(link, bodies);
    }

    pub fn note_changed(&mut self, link: &Link, bodies: &Bodies) {
        self.bodies.extend(link.bodies());
        // One that moves nothing is in no mechanism. And edits in a long pause must not add up without end.
        self.concerns_all |=
            link.bodies().all(|body| bodies[body].is_pinned()) || self.bodies.len() > bodies.slot_count();
        self.forget_details();
    }

    /// A body that is pinned, or was, may have links in many mechanisms.
    pub fn note_body(&mut self, body: BodyId, is_or_was_pinned: bool) {
        self.concerns_all |= is_or_was_pinned;
        if self.bodies.last() != Some(&body) {
            self.bodies.push(body);
        }
        self.forget_details();
    }

    fn forget_details(&mut self) {
        if self.concerns_all {
            *self = Self { concerns_all: true, ..Self::default() };
        }
    }
}

impl Links {
    /// Finds the chains, the colours and the mechanisms that may have changed.
    pub fn arrange(&mut self, bodies: &Bodies) {
        if !self.edits.any() {
            return;
        }
        let LinkEdits { added, mut vacated, bodies: edited, concerns_all } = core::mem::take(&mut self.edits);
        let mechanisms: Vec<usize> = self.mechanisms.indices_of(&edited);
        let mut slots: Vec<u32> = added;
        slots.extend(mechanisms.iter().flat_map(|&index| self.mechanisms.links_of(index)));
        let is_wasteful: bool = self.batch_count()
            > self.least_batches + self.least_batches / WASTE_SHARE + SPARE_BATCHES
            || self.mechanisms.links.len() > 2 * self.slab.len();
        if concerns_all || is_wasteful || self.slab.len() <= FEW_LINKS.max(EDITED_SHARE * slots.len()) {
            return self.arrange_all(bodies);
        }

        slots.append(&mut self.areas);
        let slots: Vec<u32> = self.take_areas(slots);
        vacated.extend(slots.iter().flat_map(|&slot| &self.slab[slot]).map(|link| link.place));
        let (chain_batches, joints) = self.batches_for(&slots, bodies);
        for place in vacated {
            match place {
                Place::Chain(place) => self.chain_batches.vacate(place),
                Place::Joint(place) => self.joints.vacate(place),
                Place::Nowhere => {}
            }
        }
        let offsets: [u32; 2] = [self.chain_batches.append(chain_batches), self.joints.append(joints)];
        for &slot in &slots {
            match self.slab[slot].as_mut().map(|link| &mut link.place) {
                Some(Place::Chain(place)) => place.batch += offsets[0],
                Some(Place::Joint(place)) => place.batch += offsets[1],
                _ => {}
            }
        }
        Arc::make_mut(&mut self.mechanisms).remove(&mechanisms);
        self.add_mechanisms(&slots, bodies);
    }

    fn arrange_all(&mut self, bodies: &Bodies) {
        let slots: Vec<u32> = self.take_areas((0..self.slab.slots().len() as u32).collect());
        (self.chain_batches, self.joints) = self.batches_for(&slots, bodies);
        self.least_batches = self.batch_count();
        self.mechanisms = Arc::new(Mechanisms::default());
        self.add_mechanisms(&slots, bodies);
    }

    fn batch_count(&self) -> usize {
        self.chain_batches.all.len() + self.joints.batches.len()
    }

    /// Makes the areas among `slots` the only ones, and returns the other links there. Both are in the order of their keys.
    fn take_areas(&mut self, mut slots: Vec<u32>) -> Vec<u32> {
        slots.retain(|&slot| self.slab[slot].is_some());
        slots.sort_by_cached_key(|&slot| self.slab[slot].as_ref().map(|link| link.spec.key));
        slots.dedup();
        let is_area =
            |&mut slot: &mut u32| self.slab[slot].as_ref().is_some_and(|it| matches!(it.spec.rule, LinkType::Area(_)));
        self.areas = slots.extract_if(.., is_area).collect();
        slots
    }

    /// Gives the links in `slots` places in new batches, with the state that they have in the old ones.
    fn batches_for(&mut self, slots: &[u32], bodies: &Bodies) -> (ChainBatches, Joints) {
        let mut links: Vec<(u32, &Link)> =
            slots.iter().filter_map(|&slot| Some((slot, self.slab[slot].as_ref()?))).collect();
        let joints: Vec<u32> = links
            .extract_if(.., |(_, link)| matches!(link.spec.rule, LinkType::Joint(_)))
            .map(|(slot, _)| slot)
            .collect();
        let chain_batches = self.chain_batches.rearranged(find_chains(&links, bodies), &mut self.slab, bodies);
        suspension::set_sprung_masses(&joints, &mut self.slab, bodies);
        (chain_batches, self.joints.rearranged(&joints, &mut self.slab, bodies))
    }

    fn add_mechanisms(&mut self, slots: &[u32], bodies: &Bodies) {
        let mechanisms: &mut Mechanisms = Arc::make_mut(&mut self.mechanisms);
        let first: usize = mechanisms.all.len();
        mechanisms.add(slots, &self.slab, bodies);
        self.joints.take_extents(mechanisms, first, &self.slab);
    }
}
