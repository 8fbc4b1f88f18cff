//! Puts islands of bodies to sleep when all of them are still, and wakes them together.

use bevy::math::{Vec2, Vec3, Vec3Swizzles};

use super::{
    Bodies, Body, BodyId, Kind, Step,
    collider::Colliders,
    links::{Link, Links},
    pair::{Pair, swap_remove_if},
    solver::DEEP_OVERLAP,
};

/// How long every body of an island must be still, in seconds.
const TIME_TO_SLEEP: f32 = 0.5;

/// How often islands are looked for, in seconds. It takes a pass over all contacts.
const SEARCH_INTERVAL: f32 = 0.1;

/// The fastest that a still body moves, in m/s. One that is wedged among others only sways, but a
/// free one is surely going somewhere.
const STILL_IN_A_PILE: f32 = 0.1;
const STILL_ON_ONE_SUPPORT: f32 = 0.05;
const STILL_IN_FLIGHT: f32 = 0.001;

/// An island whose mean velocity is over this, in m/s, is sliding and not swaying.
const STILL_AS_A_WHOLE: f32 = 0.01;

/// How long `body` has been still, after a step in which it had `contacts`.
#[inline]
pub(super) fn still_seconds(body: &Body, contacts: u8, step: &Step) -> f32 {
    let falling = body.free && body.acceleration != Vec3::ZERO;
    let limit = match (body.kind(), body.free && !falling, contacts) {
        (Kind::Kinematic, ..) => 0.0,
        (_, true, _) => STILL_IN_FLIGHT,
        (_, false, 0 | 1) if body.links < 2 => STILL_ON_ONE_SUPPORT,
        _ => STILL_IN_A_PILE,
    };
    let allowed = step.meters(limit) - body.velocity.z.abs() * body.bulk.reach;
    let spins_unseen = body.bulk.reach == 0.0 && body.velocity.z.abs() > limit;
    if allowed < 0.0
        || body.velocity.xy().length_squared() > allowed * allowed
        || spins_unseen
        || body.shift != Vec2::ZERO
    {
        0.0
    } else if falling {
        // However weak the pull, the body is not at rest. It may just have lost touch for a moment.
        body.still_seconds
    } else {
        body.still_seconds + step.seconds
    }
}

#[derive(Clone, Default)]
pub(super) struct Sleep {
    /// The pairs that have no body awake.
    pub shelved: Vec<Pair>,
    /// The bodies that the last step put to sleep.
    pub lulled: Vec<BodyId>,
    since_search: f32,
    /// For each body, one of the same island with no higher a slot.
    parents: Vec<u32>,
    /// By each island's lowest slot.
    islands: Vec<Island>,
}

#[derive(Clone, Copy, Default)]
struct Island {
    /// Whether any of it must stay awake.
    restless: bool,
    count: f32,
    velocity_sum: Vec2,
}

impl Sleep {
    pub fn wake_roused(&mut self, bodies: &mut Bodies, pairs: &mut Vec<Pair>) -> bool {
        let any = bodies.wake_roused();
        if any {
            move_pairs(&mut self.shelved, pairs, |pair| has_a_body_awake(pair, bodies));
        }
        any
    }

    /// Wakes what rested on a static collider that has changed, and has its other pairs looked at.
    pub fn revive_edited_statics(&mut self, colliders: &Colliders, bodies: &mut Bodies, pairs: &mut Vec<Pair>) {
        if colliders.edited_statics.is_empty() {
            return;
        }
        move_pairs(&mut self.shelved, pairs, |pair| {
            let edited = pair.colliders[0].is_static() && colliders[pair.colliders[0]].edited;
            if edited && pair.pushes() {
                bodies.rouse(pair.bodies[1]);
            }
            edited
        });
    }

    /// Afterwards no contact that pushes has one body awake and one asleep.
    pub fn wake_touched(&mut self, bodies: &mut Bodies, pairs: &mut Vec<Pair>) {
        self.wake_roused(bodies, pairs);
        while bodies.any_asleep() {
            for pair in pairs.iter().filter(|pair| pair.pushes()) {
                if pair.disturbed || has_a_body_awake(pair, bodies) {
                    pair.bodies.into_iter().for_each(|body| bodies.rouse_if_asleep(body));
                }
            }
            if !self.wake_roused(bodies, pairs) {
                return;
            }
        }
    }

    pub fn shelve_idle_pairs(&mut self, bodies: &Bodies, pairs: &mut Vec<Pair>) {
        if bodies.any_asleep() {
            move_pairs(pairs, &mut self.shelved, |pair| !pair.parted && !has_a_body_awake(pair, bodies));
        }
    }

    pub fn lull_still_islands(&mut self, bodies: &mut Bodies, pairs: &[Pair], links: &Links, step: &Step) {
        self.lulled.clear();
        self.since_search += step.seconds;
        if !step.settings.sleeping || self.since_search < SEARCH_INTERVAL {
            return;
        }
        self.since_search = 0.0;
        let is_drowsy = |body: &Body| body.control.may_sleep && body.still_seconds >= TIME_TO_SLEEP;
        if !bodies.awake().any(|id| is_drowsy(&bodies[id])) {
            return;
        }

        self.parents.clear();
        self.parents.extend(0..bodies.slot_count() as u32);
        let touching = pairs.iter().filter(|pair| pair.pushes() && pair.bodies[0] != BodyId::WORLD);
        let linked = links.iter().flat_map(|link| link.bodies().zip(link.bodies().skip(1))).map(<[BodyId; 2]>::from);
        for joined in touching.map(|pair| pair.bodies).chain(linked) {
            let [first, second] = joined.map(|body| self.island_of(body).0);
            self.parents[first.max(second) as usize] = first.min(second);
        }
        self.islands.clear();
        self.islands.resize(bodies.slot_count(), Island::default());
        let deep = step.meters(DEEP_OVERLAP);
        let restless_pairs =
            pairs.iter().filter(|pair| pair.restless || (pair.pushes() && pair.contact.overlap > deep));
        for id in restless_pairs
            .flat_map(|pair| pair.bodies)
            .chain(links.iter().filter(|it| it.is_restless()).flat_map(Link::bodies))
        {
            let root = self.island_of(id);
            self.islands[root.0 as usize].restless = true;
        }
        for id in bodies.awake() {
            let root = self.island_of(id);
            let island = &mut self.islands[root.0 as usize];
            island.restless |= !is_drowsy(&bodies[id]);
            island.count += 1.0;
            island.velocity_sum += bodies[id].velocity.xy();
        }
        for id in (1..bodies.slot_count() as u32).map(BodyId) {
            let root = self.island_of(id);
            let Island { restless, count, velocity_sum } = self.islands[root.0 as usize];
            if bodies.is_awake(id) && !restless && velocity_sum.length() <= count * step.meters(STILL_AS_A_WHOLE) {
                bodies.put_to_sleep(id, root);
                self.lulled.push(id);
            }
        }
    }

    fn island_of(&mut self, body: BodyId) -> BodyId {
        let mut slot = body.0 as usize;
        while self.parents[slot] as usize != slot {
            self.parents[slot] = self.parents[self.parents[slot] as usize];
            slot = self.parents[slot] as usize;
        }
        BodyId(slot as u32)
    }
}

#[inline]
fn has_a_body_awake(pair: &Pair, bodies: &Bodies) -> bool {
    bodies.is_awake(pair.bodies[0]) | bodies.is_awake(pair.bodies[1])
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
