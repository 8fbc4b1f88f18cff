//! Puts islands of bodies to sleep when all of them are still, and wakes them together.

use bevy::math::{Vec2, Vec3Swizzles};
use macro_rules_attribute::macro_rules_derive;

use super::{
    body::{Bodies, Body, BodyId, DisjointSets},
    collider::{ColliderId, Colliders},
    constraint::Links,
    contact::{ContactPair, ContactPairs},
    time_step::{DEEP_OVERLAP, Step},
};
use crate::state::{Scratch, impl_state};

/// How long every body of an island must be still, in seconds.
const TIME_TO_SLEEP: f32 = 0.5;

/// Bodies that overlap deeply must be still for this long. Whatever has not parted by then is wedged, or held by joints.
const TIME_TO_PART: f32 = 3.0;

/// How often islands are looked for, in seconds. It takes a pass over all contacts.
const SEARCH_INTERVAL: f32 = 0.1;

/// An island whose mean velocity is over this, in m/s, is sliding and not swaying.
const STILL_AS_A_WHOLE: f32 = 0.01;

#[derive(Default)]
#[macro_rules_derive(impl_state!)]
pub(super) struct Sleep {
    /// The bodies that the last step put to sleep.
    pub fell_asleep: Vec<BodyId>,
    since_search: f32,
    sets: Scratch<DisjointSets>,
    /// By each island's lowest slot.
    islands: Scratch<Vec<Island>>,
}

#[derive(Clone, Copy, Default)]
struct Island {
    /// Whether any of it must stay awake.
    prevents_sleep: bool,
    count: f32,
    velocity_sum: Vec2,
}

/// Something that is no body, and that makes one island of those that it touches.
#[derive(Default)]
pub(super) struct Attachment {
    pub bodies: Vec<BodyId>,
    pub is_restless: bool,
}

/// Returns whether any woke.
pub(super) fn wake_marked_islands(bodies: &mut Bodies, pairs: &mut ContactPairs, colliders: &Colliders) -> bool {
    let woken: Vec<BodyId> = bodies.wake_marked_islands();
    pairs.reactivate(woken.iter().flat_map(|&body| colliders.of_body(body)).copied());
    !woken.is_empty()
}

/// Wakes what rested on a static collider that has changed, and has its other pairs looked at.
fn revive_edited_statics(colliders: &Colliders, bodies: &mut Bodies, pairs: &mut ContactPairs) {
    let edited =
        colliders.edited_statics.iter().map(|&index| ColliderId::fixed(index)).filter(|&id| colliders[id].edited);
    for pair in pairs.reactivate(edited).iter().filter(|pair| pair.pushes()) {
        bodies.wake(pair.bodies[1]);
    }
}

/// Afterwards no contact that pushes has one body awake and one asleep.
pub(super) fn wake_touched(bodies: &mut Bodies, pairs: &mut ContactPairs, colliders: &Colliders) {
    wake_marked_islands(bodies, pairs, colliders);
    while bodies.any_asleep() {
        for pair in pairs.unbatched.iter().filter(|pair| pair.pushes()) {
            if pair.disturbed || bodies.has_one_awake(pair.bodies) {
                for body in pair.bodies {
                    bodies.wake_if_asleep(body);
                }
            }
        }
        if !wake_marked_islands(bodies, pairs, colliders) {
            return;
        }
    }
}

impl Sleep {
    /// Wakes what edits have disturbed, and puts still islands to sleep.
    pub fn update(
        &mut self,
        bodies: &mut Bodies,
        pairs: &mut ContactPairs,
        (colliders, links): (&Colliders, &Links),
        attachments: &[Attachment],
        step: &Step,
    ) {
        revive_edited_statics(colliders, bodies, pairs);
        wake_marked_islands(bodies, pairs, colliders);
        self.sleep_still_islands(bodies, pairs, links, attachments, step);
    }

    /// Whether the next update looks for islands.
    pub fn is_search_due(&self, step: &Step) -> bool {
        step.settings.sleeping && self.since_search + step.seconds >= SEARCH_INTERVAL
    }

    fn sleep_still_islands(
        &mut self,
        bodies: &mut Bodies,
        pairs: &mut ContactPairs,
        links: &Links,
        attachments: &[Attachment],
        step: &Step,
    ) {
        self.fell_asleep.clear();
        if !self.is_search_due(step) {
            self.since_search += step.seconds;
            return;
        }
        self.since_search = 0.0;
        let is_ready_to_sleep = |body: &Body| body.may_sleep && body.still_seconds >= TIME_TO_SLEEP;
        if !bodies.awake().any(|id| is_ready_to_sleep(&bodies[id])) {
            return;
        }

        let awake: Vec<BodyId> = bodies.awake().collect();
        self.sets.reset(bodies.slot_count(), awake.iter().map(|id| id.0 as usize));
        let linked =
            links.awake(bodies).flat_map(|link| link.bodies().zip(link.bodies().skip(1))).map(<[BodyId; 2]>::from);
        let attached = attachments.iter().flat_map(|it| it.bodies.array_windows().copied());
        for joined in
            pairs.pushing().chain(linked).chain(attached).filter(|ids| ids.iter().all(|&id| bodies.is_awake(id)))
        {
            self.sets.join(joined);
        }
        self.islands.resize(bodies.slot_count(), Island::default());
        for id in &awake {
            self.islands[id.0 as usize] = Island::default();
        }
        let deep = step.meters(DEEP_OVERLAP);
        let may_part = |&id: &BodyId| bodies.is_awake(id) && bodies[id].still_seconds < TIME_TO_PART;
        let keeps_awake = |pair: &ContactPair| {
            pair.prevents_sleep || (pair.pushes() && pair.contact.overlap > deep && pair.bodies.iter().any(may_part))
        };
        let batched =
            pairs.graph.contacts(|flags| flags.prevents_sleep | flags.overlapped).map(|contact| contact.pair());
        let restless_pairs = batched.chain(pairs.unbatched.iter().cloned()).filter(keeps_awake);
        let restless = restless_pairs.flat_map(|pair| pair.bodies).chain(links.restless_bodies(bodies, step));
        let stirred = attachments.iter().filter(|it| it.is_restless).flat_map(|it| &it.bodies).copied();
        for id in restless.chain(stirred).filter(|&id| bodies.is_awake(id)) {
            let root = self.sets.root(id);
            self.islands[root.0 as usize].prevents_sleep = true;
        }
        for &id in &awake {
            let root = self.sets.root(id);
            let island = &mut self.islands[root.0 as usize];
            island.prevents_sleep |= !is_ready_to_sleep(&bodies[id]);
            island.count += 1.0;
            island.velocity_sum += bodies[id].velocity.xy();
        }
        for id in awake {
            let root = self.sets.root(id);
            let Island { prevents_sleep, count, velocity_sum } = self.islands[root.0 as usize];
            if !prevents_sleep && velocity_sum.length() <= count * step.meters(STILL_AS_A_WHOLE) {
                bodies.put_to_sleep(id, root);
                self.fell_asleep.push(id);
            }
        }
        if !self.fell_asleep.is_empty() {
            pairs.unbatch_sleepers(bodies);
        }
    }
}
