//! Every two colliders, not both static, whose padded bounds overlap and whose filters agree.
//!
//! A pair is in the cheapest of four places that can hold its state, and most stay there from step
//! to step.

use std::sync::Arc;

use macro_rules_attribute::macro_rules_derive;

use super::{
    filter::Screen,
    graph::Graph,
    narrow_phase::{Near, NearPairs, Refresh, drop_shadowed, release_slack},
    pair::Pair,
};
use crate::{
    engine::{
        body::{Bodies, BodyId},
        collider::{ColliderId, Colliders},
        parallel::Team,
        time_step::Step,
    },
    state::{Checksum, Saved, impl_state},
};

#[derive(Default)]
#[macro_rules_derive(impl_state!)]
pub(crate) struct Pairs {
    /// Those with no contact.
    pub near: NearPairs,
    /// Those whose contact pushes on a body that is awake.
    pub graph: Graph,
    /// Those that only overlap, and those on their way from one place to another.
    pub loose: Vec<Pair>,
    /// Those with no body awake.
    pub shelved: Arc<Vec<Pair>>,
}

impl Pairs {
    pub fn add_to_checksum(saved: &Saved<Self>, checksum: &mut Checksum) {
        Graph::add_to_checksum(&saved.graph, checksum);
        for pair in saved.loose.iter().chain(saved.shelved.iter()).filter(|pair| pair.point_count > 0) {
            let [first, last] = [0, pair.point_count - 1].map(|point| pair.contact.points[usize::from(point)].impulse);
            checksum.add(pair.colliders.map(ColliderId::to_bits), [first, last, pair.contact.friction_impulse]);
        }
    }

    pub fn count(&self) -> usize {
        self.awake_count() + self.shelved.len()
    }

    pub fn awake_count(&self) -> usize {
        self.near.list.len() + self.graph.contact_count + self.loose.len()
    }

    /// The narrow phase. Afterwards every contact that is questioned or rushing is loose.
    pub fn update_contacts(&mut self, screen: &Screen, team: &Team) {
        self.graph.evict_overflow(&mut self.loose);
        team.for_each(&mut self.loose, 64, |_, pairs| pairs.iter_mut().for_each(|pair| pair.update(screen)));
        self.near.find_contacts(&mut self.loose, screen, team);
        let evicted = self.graph.sweep(&Refresh(screen), screen.step, team);
        self.graph.take_in(evicted, &mut self.loose);
    }

    pub fn drop_shadowed(&mut self, colliders: &Colliders, step: &Step) {
        drop_shadowed(&mut self.loose, colliders, step);
    }

    /// Sends each loose pair where it belongs for the substeps.
    pub fn arrange(&mut self, bodies: &Bodies, step: &Step, team: &Team) {
        swap_remove_if(&mut self.loose, |pair| {
            if pair.pushes() {
                return false;
            }
            self.graph.release_color(pair);
            // One that was touching stays for a step, to have its end reported.
            let leaves = !pair.touch.touching && (pair.parted || (pair.point_count == 0 && !pair.restless));
            self.near.add((leaves && !pair.parted).then_some(pair.colliders));
            leaves
        });
        self.graph.arrange(&mut self.loose, bodies, step, team);
        release_slack(&mut self.loose);
    }

    pub fn unseat_sleepers(&mut self, bodies: &Bodies) {
        self.graph.evict(&mut self.loose, |[_, second], _| !bodies.is_awake(second));
    }

    pub fn shelve_idle(&mut self, bodies: &Bodies, colliders: &Colliders) {
        if bodies.any_asleep() {
            let is_idle = |near: &mut Near| !bodies.has_one_awake(near.ids.map(|id| colliders.body_of(id)));
            let mut idle: Vec<Pair> =
                self.near.list.extract_if(.., is_idle).map(|near| Pair::new(near.ids, colliders)).collect();
            move_pairs(&mut self.loose, &mut idle, |pair| !pair.parted && !bodies.has_one_awake(pair.bodies));
            if !idle.is_empty() {
                Arc::make_mut(&mut self.shelved).append(&mut idle);
            }
        }
    }

    /// `is_due` may be asked about a pair twice.
    pub fn unshelve(&mut self, mut is_due: impl FnMut(&Pair) -> bool) {
        if self.shelved.iter().any(&mut is_due) {
            let shelved = Arc::make_mut(&mut self.shelved);
            move_pairs(shelved, &mut self.loose, is_due);
            release_slack(shelved);
        }
    }

    /// Drops pairs, after `end` has seen those with a contact.
    pub fn purge(&mut self, is_doomed: impl Fn([ColliderId; 2]) -> bool, mut end: impl FnMut(&mut Pair)) {
        self.near.list.retain(|near| !is_doomed(near.ids));
        self.graph.evict(&mut self.loose, |_, ids| is_doomed(ids));
        let any_shelved = self.shelved.iter().any(|pair| is_doomed(pair.colliders));
        for pairs in [&mut self.loose].into_iter().chain(any_shelved.then(|| Arc::make_mut(&mut self.shelved))) {
            swap_remove_if(pairs, |pair| {
                let doomed = is_doomed(pair.colliders);
                if doomed {
                    end(pair);
                    self.graph.release_color(pair);
                }
                doomed
            });
        }
    }

    /// The static colliders that are in a pair, each as often as it is.
    pub fn statics(&self) -> impl Iterator<Item = ColliderId> {
        let unseated = self.loose.iter().chain(self.shelved.iter()).map(|pair| pair.colliders);
        let all = unseated
            .chain(self.near.list.iter().map(|near| near.ids))
            .chain(self.graph.grounded().map(|it| it.colliders()));
        all.map(|[first, _]| first).filter(|id| id.is_static())
    }

    /// The two moving bodies of each contact that pushes, unless it is shelved.
    pub fn pushing(&self) -> impl Iterator<Item = [BodyId; 2]> {
        let loose = self.loose.iter().filter(|pair| pair.pushes() && pair.bodies[0] != BodyId::WORLD);
        self.graph.seats(|marks| !marks.grounded).map(|seat| seat.bodies()).chain(loose.map(|pair| pair.bodies))
    }
}

fn move_pairs(from: &mut Vec<Pair>, to: &mut Vec<Pair>, mut moves: impl FnMut(&Pair) -> bool) {
    let start = to.len();
    swap_remove_if(from, |pair| {
        pair.disturbed = false;
        moves(pair) && {
            to.push(pair.clone());
            true
        }
    });
    to[start..].sort_unstable_by_key(|pair| (pair.colliders[1], pair.colliders[0]));
}

/// Like `retain`, but it fills gaps from the end, and so moves few pairs.
fn swap_remove_if(pairs: &mut Vec<Pair>, mut remove: impl FnMut(&mut Pair) -> bool) {
    let mut index = 0;
    while let Some(pair) = pairs.get_mut(index) {
        if remove(pair) {
            pairs.swap_remove(index);
        } else {
            index += 1;
        }
    }
}
