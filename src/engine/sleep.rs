//! Puts islands of bodies to sleep when all of them are still, and wakes them together.

use bevy::math::{Vec2, Vec3Swizzles};
use macro_rules_attribute::macro_rules_derive;

use super::{
    body::{Bodies, Body, BodyId, DisjointSets},
    collider::Colliders,
    constraint::Links,
    contact::{Pair, Pairs},
    time_step::{DEEP_OVERLAP, Step},
};
use crate::state::{Scratch, impl_state};

/// How long every body of an island must be still, in seconds.
const TIME_TO_SLEEP: f32 = 0.5;

/// How often islands are looked for, in seconds. It takes a pass over all contacts.
const SEARCH_INTERVAL: f32 = 0.1;

/// An island whose mean velocity is over this, in m/s, is sliding and not swaying.
const STILL_AS_A_WHOLE: f32 = 0.01;

#[derive(Default)]
#[macro_rules_derive(impl_state!)]
pub(super) struct Sleep {
    /// The bodies that the last step put to sleep.
    pub lulled: Vec<BodyId>,
    since_search: f32,
    sets: Scratch<DisjointSets>,
    /// By each island's lowest slot.
    islands: Scratch<Vec<Island>>,
}

#[derive(Clone, Copy, Default)]
struct Island {
    /// Whether any of it must stay awake.
    restless: bool,
    count: f32,
    velocity_sum: Vec2,
}

pub(super) fn wake_roused(bodies: &mut Bodies, pairs: &mut Pairs) -> bool {
    let any = bodies.wake_roused();
    if any {
        pairs.unshelve(|pair| bodies.has_one_awake(pair.bodies));
    }
    any
}

/// Wakes what rested on a static collider that has changed, and has its other pairs looked at.
fn revive_edited_statics(colliders: &Colliders, bodies: &mut Bodies, pairs: &mut Pairs) {
    if colliders.edited_statics.is_empty() {
        return;
    }
    pairs.unshelve(|pair| {
        let edited = pair.colliders[0].is_static() && colliders[pair.colliders[0]].edited;
        if edited && pair.pushes() {
            bodies.rouse(pair.bodies[1]);
        }
        edited
    });
}

/// Afterwards no contact that pushes has one body awake and one asleep.
pub(super) fn wake_touched(bodies: &mut Bodies, pairs: &mut Pairs) {
    wake_roused(bodies, pairs);
    while bodies.any_asleep() {
        for pair in pairs.loose.iter().filter(|pair| pair.pushes()) {
            if pair.disturbed || bodies.has_one_awake(pair.bodies) {
                pair.bodies.into_iter().for_each(|body| bodies.rouse_if_asleep(body));
            }
        }
        if !wake_roused(bodies, pairs) {
            return;
        }
    }
}

impl Sleep {
    /// Wakes what edits have disturbed, and puts still islands to sleep.
    pub fn update(
        &mut self,
        bodies: &mut Bodies,
        pairs: &mut Pairs,
        colliders: &Colliders,
        links: &Links,
        step: &Step,
    ) {
        revive_edited_statics(colliders, bodies, pairs);
        wake_roused(bodies, pairs);
        self.lull_still_islands(bodies, pairs, links, step);
    }

    fn lull_still_islands(&mut self, bodies: &mut Bodies, pairs: &mut Pairs, links: &Links, step: &Step) {
        self.lulled.clear();
        self.since_search += step.seconds;
        if !step.settings.sleeping || self.since_search < SEARCH_INTERVAL {
            return;
        }
        self.since_search = 0.0;
        let is_drowsy = |body: &Body| body.may_sleep && body.still_seconds >= TIME_TO_SLEEP;
        if !bodies.awake().any(|id| is_drowsy(&bodies[id])) {
            return;
        }

        self.sets.reset(bodies.slot_count(), 0..bodies.slot_count());
        let linked = links.iter().flat_map(|link| link.bodies().zip(link.bodies().skip(1))).map(<[BodyId; 2]>::from);
        for joined in pairs.pushing().chain(linked) {
            self.sets.join(joined);
        }
        self.islands.clear();
        self.islands.resize(bodies.slot_count(), Island::default());
        let deep = step.meters(DEEP_OVERLAP);
        let is_restless = |pair: &Pair| pair.restless || (pair.pushes() && pair.contact.overlap > deep);
        let seated = pairs.graph.seats(|marks| marks.restless | marks.overlapped).map(|seat| seat.pair());
        let restless_pairs = seated.chain(pairs.loose.iter().cloned()).filter(is_restless);
        for id in restless_pairs.flat_map(|pair| pair.bodies).chain(links.restless_bodies(bodies, step)) {
            let root = self.sets.root(id);
            self.islands[root.0 as usize].restless = true;
        }
        for id in bodies.awake() {
            let root = self.sets.root(id);
            let island = &mut self.islands[root.0 as usize];
            island.restless |= !is_drowsy(&bodies[id]);
            island.count += 1.0;
            island.velocity_sum += bodies[id].velocity.xy();
        }
        for id in (1..bodies.slot_count() as u32).map(BodyId) {
            let root = self.sets.root(id);
            let Island { restless, count, velocity_sum } = self.islands[root.0 as usize];
            if bodies.is_awake(id) && !restless && velocity_sum.length() <= count * step.meters(STILL_AS_A_WHOLE) {
                bodies.put_to_sleep(id, root);
                self.lulled.push(id);
            }
        }
        if !self.lulled.is_empty() {
            pairs.unseat_sleepers(bodies);
        }
    }
}
