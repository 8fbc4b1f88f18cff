//! Every two colliders, not both static, whose padded bounds overlap and whose filters agree.
//!
//! A pair is in the cheapest of four places that can hold its state, and most stay there from step
//! to step.

use macro_rules_attribute::macro_rules_derive;

use super::{
    filter::ContactFilter,
    graph::ContactGraph,
    narrow_phase::{SeparatedPair, SeparatedPairs, UpdateContacts, drop_occluded, shrink_if_oversized},
    pair::ContactPair,
    sleeping::SleepingPairs,
};
use crate::{
    engine::{
        body::{Bodies, BodyId},
        collider::{ColliderId, Colliders},
        parallel::Workers,
        time_step::Step,
    },
    state::{Checksum, Saved, impl_state},
};

#[derive(Default)]
#[macro_rules_derive(impl_state!)]
pub(crate) struct ContactPairs {
    /// Those with no contact.
    pub near: SeparatedPairs,
    /// Those whose contact pushes on a body that is awake.
    pub graph: ContactGraph,
    /// Those that only overlap, and those on their way from one place to another.
    pub unbatched: Vec<ContactPair>,
    /// Those with no body awake.
    pub sleeping: SleepingPairs,
}

impl ContactPairs {
    pub fn add_to_checksum(saved: &Saved<Self>, checksum: &mut Checksum) {
        ContactGraph::add_to_checksum(&saved.graph, checksum);
        for pair in
            saved.unbatched.iter().chain(SleepingPairs::saved(&saved.sleeping)).filter(|pair| pair.point_count > 0)
        {
            let [first, last] = [0, pair.point_count - 1].map(|point| pair.contact.points[usize::from(point)].impulse);
            checksum.add(pair.colliders.map(ColliderId::to_bits), [first, last, pair.contact.friction_impulse]);
        }
    }

    pub fn count(&self) -> usize {
        self.awake_count() + self.sleeping.len()
    }

    pub fn awake_count(&self) -> usize {
        self.near.list.len() + self.graph.contact_count + self.unbatched.len()
    }

    /// The narrow phase. Afterwards every contact that is hooked or fast is unbatched.
    pub fn update_contacts(&mut self, filter: &ContactFilter, workers: &Workers) {
        self.graph.unbatch_overflow(&mut self.unbatched);
        workers.for_each(&mut self.unbatched, 64, |_, pairs| pairs.iter_mut().for_each(|pair| pair.update(filter)));
        self.near.find_contacts(&mut self.unbatched, filter, workers);
        let removed = self.graph.sweep(&UpdateContacts(filter), filter.step, workers);
        self.graph.note_removed(removed, &mut self.unbatched);
    }

    pub fn drop_occluded(&mut self, colliders: &Colliders, step: &Step) {
        drop_occluded(&mut self.unbatched, colliders, step);
    }

    /// Sends each unbatched pair where it belongs for the substeps.
    pub fn arrange(&mut self, bodies: &Bodies, step: &Step, workers: &Workers) {
        swap_remove_if(&mut self.unbatched, |pair| {
            if pair.pushes() {
                return false;
            }
            self.graph.release_color(pair);
            // One that was touching stays for a step, to have its end reported.
            let leaves = !pair.touch.touching && (pair.parted || (pair.point_count == 0 && !pair.prevents_sleep));
            self.near.add((leaves && !pair.parted).then_some(pair.colliders));
            leaves
        });
        self.graph.arrange(&mut self.unbatched, bodies, step, workers);
        shrink_if_oversized(&mut self.unbatched);
    }

    pub fn unbatch_sleepers(&mut self, bodies: &Bodies) {
        self.graph.unbatch(&mut self.unbatched, |[_, second], _| !bodies.is_awake(second));
    }

    pub fn set_aside_sleeping(&mut self, bodies: &Bodies, colliders: &Colliders) {
        if bodies.any_asleep() {
            let is_idle = |near: &mut SeparatedPair| !bodies.has_one_awake(near.ids.map(|id| colliders.body_of(id)));
            let mut idle: Vec<ContactPair> =
                self.near.list.extract_if(.., is_idle).map(|near| ContactPair::new(near.ids, colliders)).collect();
            swap_remove_if(&mut self.unbatched, |pair| {
                pair.disturbed = false;
                let is_idle: bool = !pair.parted && !bodies.has_one_awake(pair.bodies);
                idle.extend(is_idle.then(|| pair.clone()));
                is_idle
            });
            sort_by_colliders(&mut idle);
            for pair in idle {
                self.sleeping.insert(pair);
            }
        }
    }

    /// Brings back the sleeping pairs of `ids`, and returns them.
    pub fn reactivate(&mut self, ids: impl Iterator<Item = ColliderId>) -> &[ContactPair] {
        let start: usize = self.unbatched.len();
        for id in ids {
            self.sleeping.take(id, |_| true, &mut self.unbatched);
        }
        sort_by_colliders(&mut self.unbatched[start..]);
        &self.unbatched[start..]
    }

    /// Drops pairs, after `end` has seen those with a contact. Each that `is_doomed` must have one of `ids`.
    pub fn purge(
        &mut self,
        ids: &[ColliderId],
        is_doomed: impl Fn([ColliderId; 2]) -> bool,
        mut end: impl FnMut(&mut ContactPair),
    ) {
        self.near.list.retain(|near| !is_doomed(near.ids));
        self.graph.unbatch(&mut self.unbatched, |_, ids| is_doomed(ids));
        for &id in ids {
            self.sleeping.take(id, |pair| is_doomed(pair.colliders), &mut self.unbatched);
        }
        swap_remove_if(&mut self.unbatched, |pair| {
            let doomed = is_doomed(pair.colliders);
            if doomed {
                end(pair);
                self.graph.release_color(pair);
            }
            doomed
        });
    }

    /// The static colliders that are in a pair, each as often as it is.
    pub fn statics(&self) -> impl Iterator<Item = ColliderId> {
        let unbatched = self.unbatched.iter().chain(self.sleeping.iter()).map(|pair| pair.colliders);
        let all = unbatched
            .chain(self.near.list.iter().map(|near| near.ids))
            .chain(self.graph.grounded().map(|it| it.colliders()));
        all.map(|[first, _]| first).filter(|id| id.is_static())
    }

    /// The two moving bodies of each contact that pushes, unless it is asleep.
    pub fn pushing(&self) -> impl Iterator<Item = [BodyId; 2]> {
        let unbatched = self.unbatched.iter().filter(|pair| pair.pushes() && pair.bodies[0] != BodyId::WORLD);
        self.graph
            .contacts(|flags| !flags.grounded)
            .map(|contact| contact.bodies())
            .chain(unbatched.map(|pair| pair.bodies))
    }
}

fn sort_by_colliders(pairs: &mut [ContactPair]) {
    pairs.sort_unstable_by_key(|pair| (pair.colliders[1], pair.colliders[0]));
}

/// Like `retain`, but it fills gaps from the end, and so moves few pairs.
fn swap_remove_if(pairs: &mut Vec<ContactPair>, mut remove: impl FnMut(&mut ContactPair) -> bool) {
    let mut index = 0;
    while let Some(pair) = pairs.get_mut(index) {
        if remove(pair) {
            pairs.swap_remove(index);
        } else {
            index += 1;
        }
    }
}
