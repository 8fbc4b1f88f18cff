//! Picks the groups that the direct solver takes in a step, within a bound on its work.
//!
//! Work is counted in products of 3 × 3 blocks for one factorization, and never by a clock, so that every machine
//! picks the same groups.

use super::{
    Scene,
    requests::{Need, Requests},
    survey,
};
use crate::{
    engine::{
        body::{BodyId, DisjointSets, mass_of},
        constraint::Mechanism,
        contact::{MANY_CONTACTS, SeatId},
    },
    geometry::math::{max, min},
};

/// The most work of one group, and of all of them.
pub(super) const MAX_GROUP_WORK: usize = 24_000;
const MAX_WORK: usize = 48_000;

/// This much is spent on what sweeps could probably hold too, since it costs little and is exact.
pub(super) const SPARE_WORK: usize = 1_200;

/// This much is spent on mechanisms that sweeps leave a little open.
pub(super) const STRAIN_WORK: usize = 3_000;

/// Of an island that is too large, a mechanism takes along the bodies this many times as heavy as the part that they touch.
const BURDEN_RATIO: f32 = 4.0;

/// Surveys of the contacts are spread out so that a step looks at this many on average, but are at most this many
/// seconds apart.
pub(super) const SURVEYED_PER_STEP: usize = 32;
const LONGEST_WAIT: f32 = 0.3;

/// An island whose contacts close more loops than this is left to the sweeps while the mean speed of its bodies is
/// over this, in m/s.
const COLLAPSE_LOOPS: u32 = 110;
const COLLAPSE_SPEED: f32 = 0.1;

/// What goes into a group.
#[derive(Default)]
pub(super) struct Members {
    pub bodies: Vec<BodyId>,
    pub mechanisms: Vec<usize>,
    pub contacts: Vec<(SeatId, [BodyId; 2])>,
}

/// The size of a set of bodies.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub bodies: u32,
    pub mass: f32,
    /// Of their speeds along x or y.
    pub top_speed: f32,
    speed_sum: f32,
    /// The joints, links and contacts between two of them.
    pub edges: u32,
    /// The contacts among those.
    contacts: u32,
    /// The edges, and the constraints with fixed bodies.
    constraints: u32,
    /// Whether it has a body beside those of one mechanism.
    is_compound: bool,
    /// Whether it has a mechanism that is anchored, and whether it touches a movable body of another set.
    is_anchored: bool,
    is_open: bool,
}

impl Tally {
    pub fn of(mechanism: &Mechanism) -> Self {
        let links = mechanism.links.len() as u32;
        Self { bodies: mechanism.bodies.len() as u32, edges: links, constraints: links, ..Self::default() }
    }

    /// Such a figure is left to the sweeps. If it were rigid, it would bounce on the soft contacts around it.
    fn is_in_a_heap(&self, need: Need) -> bool {
        need >= Need::Strain && self.is_open && !self.is_anchored
    }

    /// So many contacts come and go in a large pile that moves that each solve would take all the steps that it may.
    fn is_collapsing(&self, speed: f32) -> bool {
        self.contacts > self.bodies + COLLAPSE_LOOPS && self.speed_sum > speed * self.bodies as f32
    }

    /// An estimate. The loops of a planar graph fill in as their number to the power of 1.5 (George, 1973).
    pub fn work(&self) -> usize {
        let loops = (self.edges + 1).saturating_sub(self.bodies) as usize;
        3 * self.bodies as usize + 6 * self.constraints as usize + 2 * loops * loops.isqrt()
    }
}

/// Which contacts hold a group together. Each is tried for what was too large with the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Island,
    Burdens,
    Mechanism,
}

const NO_GROUP: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Selector {
    wanted: Vec<(Need, BodyId)>,
    /// The mechanisms that are awake, and the contacts that a group could take.
    mechanisms: Vec<usize>,
    contacts: Vec<(SeatId, [BodyId; 2])>,
    sets: DisjointSets,
    /// These two are by slot. A tally is at its set's root.
    tallies: Vec<Tally>,
    group_of: Vec<u32>,
    groups: Vec<Members>,
    count: usize,
    work: usize,
    spare_work: usize,
}

impl Scene<'_> {
    #[inline]
    pub(super) fn is_movable(&self, body: BodyId) -> bool {
        self.bodies.is_awake(body) && self.rows.lightness(body.0) != bevy::math::Vec3::ZERO
    }

    pub(super) fn awake(&self) -> impl Iterator<Item = usize> {
        self.bodies.awake_spans().within(0..self.bodies.slot_count()).flatten()
    }

    pub(super) fn bodies_of(&self, mechanism: usize) -> &[BodyId] {
        let mechanisms = &self.links.mechanisms;
        &mechanisms.bodies[mechanisms.all[mechanism].bodies.clone()]
    }
}

impl Selector {
    pub fn select(&mut self, requests: &mut Requests, scene: &Scene, has_uneven: bool) -> &[Members] {
        (self.count, self.work, self.spare_work) = (0, 0, 0);
        requests.list(scene, &mut self.wanted, &mut self.mechanisms);
        let (contacts, is_crushing) = (scene.graph.contact_count, has_uneven && survey::is_any_crushing(scene));
        requests.was_fruitless &= is_crushing;
        let is_survey_due: bool =
            contacts > 0 && (requests.seconds_to_survey <= 0.0 || (is_crushing && !requests.was_fruitless));
        if self.wanted.is_empty() && !is_survey_due {
            return &[];
        }

        self.group_of.resize(scene.bodies.slot_count(), NO_GROUP);
        scene.awake().for_each(|slot| self.group_of[slot] = NO_GROUP);
        // Among many contacts, islands are not worked out between surveys for mechanisms alone.
        if is_survey_due || requests.has_islands || contacts <= MANY_CONTACTS {
            self.find_contacts(scene, |_| true);
            self.connect(Reach::Island, scene);
            if is_survey_due {
                self.survey(requests, is_crushing, scene);
            }
            requests.has_islands = self.admit(Reach::Island, scene);
        } else {
            self.find_contacts(scene, |body| scene.bodies[body].links > 0);
            self.wanted.retain(|&(_, body)| scene.bodies[body].links > 0);
        }
        for reach in [Reach::Burdens, Reach::Mechanism] {
            if !self.wanted.is_empty() {
                self.connect(reach, scene);
                self.admit(reach, scene);
            }
        }
        self.hand_out(scene);
        &self.groups[..self.count]
    }

    fn survey(&mut self, requests: &mut Requests, is_crushing: bool, scene: &Scene) {
        let found = survey::find_loaded(&self.contacts, &mut self.sets, &self.tallies, is_crushing, scene);
        let steps = (scene.graph.contact_count / SURVEYED_PER_STEP) as f32;
        requests.seconds_to_survey = min((steps + 0.5) * scene.step.seconds, LONGEST_WAIT);
        requests.was_fruitless = found.is_any_refused;
        for (need, body) in found.islands {
            requests.add(body, need);
            self.wanted.push((need, body));
        }
    }

    /// Those with a body that `matters`. One in which only one of two movable bodies yields has no place in a
    /// symmetric system.
    fn find_contacts(&mut self, scene: &Scene, matters: impl Fn(BodyId) -> bool) {
        self.contacts.clear();
        let weights = &scene.rows.weights;
        scene.graph.for_each_seat(|seat, bodies| {
            let dominance = |side: usize| weights[bodies[side].0 as usize].w;
            let yields = |side: usize| dominance(side) <= dominance(1 - side) || !scene.is_movable(bodies[side]);
            if (matters(bodies[0]) || matters(bodies[1])) && yields(0) && yields(1) {
                self.contacts.push((seat, bodies));
            }
        });
    }

    /// Finds the sets of the bodies that have no group yet, and their sizes.
    fn connect(&mut self, reach: Reach, scene: &Scene) {
        let Self { sets, tallies, group_of, .. } = self;
        sets.reset(scene.bodies.slot_count(), scene.awake());
        for &index in &self.mechanisms {
            scene.bodies_of(index).windows(2).for_each(|pair| sets.join([pair[0], pair[1]]));
        }
        let is_open = |body: BodyId| scene.is_movable(body) && group_of[body.0 as usize] == NO_GROUP;
        let is_burden = |[part, other]: [BodyId; 2]| {
            scene.bodies[part].links > 0 && scene.bodies[other].mass() > BURDEN_RATIO * scene.bodies[part].mass()
        };
        for &(_, [first, second]) in self.contacts.iter().take_while(|_| reach != Reach::Mechanism) {
            if is_open(first)
                && is_open(second)
                && (reach == Reach::Island || is_burden([first, second]) || is_burden([second, first]))
            {
                sets.join([first, second]);
            }
        }

        tallies.resize(scene.bodies.slot_count(), Tally::default());
        for slot in scene.awake() {
            // A root comes before the rest of its set.
            tallies[slot] = Tally::default();
            let tally: &mut Tally = &mut tallies[sets.root(BodyId(slot as u32)).0 as usize];
            let velocity = scene.rows.velocities[slot].abs();
            tally.top_speed = max(tally.top_speed, max(velocity.x, velocity.y));
            tally.speed_sum += max(velocity.x, velocity.y);
            tally.bodies += 1;
            // The rows are far less memory to read than the bodies.
            tally.mass += mass_of(scene.rows.lightness(slot as u32));
        }
        for &index in &self.mechanisms {
            let own = Tally::of(&scene.links.mechanisms.all[index]);
            let tally: &mut Tally = &mut tallies[sets.root(scene.bodies_of(index)[0]).0 as usize];
            (tally.edges, tally.constraints) = (tally.edges + own.edges, tally.constraints + own.constraints);
            tally.is_compound = tally.bodies > own.bodies;
            tally.is_anchored |= scene.links.mechanisms.all[index].is_anchored;
        }
        for &(_, bodies) in &self.contacts {
            match bodies.map(|body| scene.is_movable(body).then(|| sets.root(body).0 as usize)) {
                [Some(first), Some(second)] if first == second => {
                    tallies[first].edges += 1;
                    tallies[first].contacts += 1;
                    tallies[first].constraints += 1;
                }
                [Some(first), Some(second)] => (tallies[first].is_open, tallies[second].is_open) = (true, true),
                [Some(root), None] | [None, Some(root)] => tallies[root].constraints += 1,
                [None, None] => {}
            }
        }
    }

    /// Gives a group to each wanted set that fits, and leaves the mechanisms of the others in `wanted`.
    /// Returns whether any of those groups is more than one mechanism.
    fn admit(&mut self, reach: Reach, scene: &Scene) -> bool {
        let mut is_compound: bool = false;
        let (mut wanted, before) = (core::mem::take(&mut self.wanted), self.count);
        wanted.sort_unstable();
        for &(need, body) in &wanted {
            let root = self.sets.root(body).0 as usize;
            let work: usize = self.tallies[root].work();
            let most: usize = match need {
                _ if self.tallies[root].is_in_a_heap(need) => 0,
                Need::Load if self.tallies[root].is_collapsing(scene.step.meters(COLLAPSE_SPEED)) => 0,
                Need::Spare => SPARE_WORK - self.spare_work,
                // What is merely near a strained joint is not worth much.
                Need::Failure | Need::Strain if reach == Reach::Island => STRAIN_WORK,
                _ => MAX_GROUP_WORK,
            };
            if self.group_of[root] == NO_GROUP && work <= most.min(MAX_WORK - self.work) {
                self.group_of[root] = self.count as u32;
                self.count += 1;
                is_compound |= scene.bodies[body].links == 0 || self.tallies[root].is_compound;
                self.work += work;
                self.spare_work += if need == Need::Spare { work } else { 0 };
            }
        }
        if self.count > before {
            for slot in scene.awake() {
                if self.group_of[slot] == NO_GROUP {
                    self.group_of[slot] = self.group_of[self.sets.root(BodyId(slot as u32)).0 as usize];
                }
            }
        }
        wanted.retain(|&(_, body)| self.group_of[body.0 as usize] == NO_GROUP && scene.bodies[body].links > 0);
        if reach == Reach::Burdens {
            // With less around it, a mechanism is only more open.
            wanted.retain(|&(need, body)| !self.tallies[self.sets.root(body).0 as usize].is_in_a_heap(need));
        }
        self.wanted = wanted;
        is_compound
    }

    fn hand_out(&mut self, scene: &Scene) {
        if self.count == 0 {
            return;
        }
        self.groups.resize_with(self.groups.len().max(self.count), Members::default);
        for members in &mut self.groups[..self.count] {
            members.bodies.clear();
            members.mechanisms.clear();
            members.contacts.clear();
        }
        let (groups, group_of) = (&mut self.groups[..self.count], &self.group_of);
        for slot in scene.awake() {
            groups
                .get_mut(group_of[slot] as usize)
                .into_iter()
                .for_each(|members| members.bodies.push(BodyId(slot as u32)));
        }
        for &index in &self.mechanisms {
            let group: u32 = group_of[scene.bodies_of(index)[0].0 as usize];
            groups.get_mut(group as usize).into_iter().for_each(|members| members.mechanisms.push(index));
        }
        for &(seat, bodies) in &self.contacts {
            let group: u32 = match bodies.map(|body| scene.is_movable(body).then(|| group_of[body.0 as usize])) {
                [Some(first), Some(second)] if first == second => first,
                [Some(group), None] | [None, Some(group)] => group,
                _ => NO_GROUP,
            };
            groups.get_mut(group as usize).into_iter().for_each(|members| members.contacts.push((seat, bodies)));
        }
    }
}
