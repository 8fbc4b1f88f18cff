//! Picks the groups that the direct solver takes in a step, within a bound on its work.
//!
//! Work is counted in products of 3 × 3 blocks for one factorization, and never by a clock, so that every machine
//! picks the same groups.

use super::{
    SolverInputs,
    requests::{Need, Requests},
    survey,
};
use crate::{
    engine::{
        body::{BodyId, DisjointSets, mass_of},
        constraint::Mechanism,
        contact::{ContactId, MANY_CONTACTS},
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

/// In a busy scene, a set of bodies tumbles if one of them is faster than this, in m/s.
const TUMBLING_SPEED: f32 = 1.0;

/// What goes into a group.
#[derive(Default)]
pub(super) struct Members {
    pub bodies: Vec<BodyId>,
    pub mechanisms: Vec<usize>,
    pub contacts: Vec<(ContactId, [BodyId; 2])>,
}

/// The size of a set of bodies.
#[derive(Clone, Copy, Default)]
pub(super) struct GroupSize {
    pub bodies: u32,
    pub mass: f32,
    /// Of their speeds along x or y.
    top_speed: f32,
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

impl GroupSize {
    pub fn of(mechanism: &Mechanism) -> Self {
        let links = mechanism.links.len() as u32;
        Self { bodies: mechanism.bodies.len() as u32, edges: links, constraints: links, ..Self::default() }
    }

    /// Such a figure is left to the sweeps. If it were rigid, it would bounce on the soft contacts around it. In a busy
    /// scene that goes for one that has opened too, and for one that tumbles over its own limbs: either would open further.
    fn is_in_a_heap(&self, need: Need, inputs: &SolverInputs) -> bool {
        let least: Need = if inputs.graph.is_busy(inputs.bodies) { Need::Failure } else { Need::Strain };
        need >= least && !self.is_anchored && (self.is_open || (self.contacts > 0 && self.is_tumbling(inputs)))
    }

    pub fn is_tumbling(&self, inputs: &SolverInputs) -> bool {
        inputs.graph.is_busy(inputs.bodies) && self.top_speed > inputs.step.meters(TUMBLING_SPEED)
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
enum Grouping {
    Island,
    Burdens,
    Mechanism,
}

const NO_GROUP: u32 = u32::MAX;
const NO_CANDIDATE: u32 = u32::MAX - 1;

#[derive(Default)]
pub(super) struct Selector {
    wanted: Vec<(Need, BodyId)>,
    /// The mechanisms that are awake, and the contacts that a group could take.
    mechanisms: Vec<usize>,
    contacts: Vec<(ContactId, [BodyId; 2])>,
    /// The bodies that a group could take, in order. Only these have sets and groups.
    candidates: Vec<BodyId>,
    sets: DisjointSets,
    /// These two are by slot. A size is at its set's root.
    set_sizes: Vec<GroupSize>,
    group_of: Vec<u32>,
    groups: Vec<Members>,
    count: usize,
    work: usize,
    spare_work: usize,
}

impl SolverInputs<'_> {
    #[inline]
    pub(super) fn is_movable(&self, body: BodyId) -> bool {
        self.bodies.is_awake(body) && self.rows.inverse_mass(body.0) != bevy::math::Vec3::ZERO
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
    pub fn select(&mut self, requests: &mut Requests, inputs: &SolverInputs, has_uneven: bool) -> &[Members] {
        self.count = 0;
        self.work = 0;
        self.spare_work = 0;
        requests.list(inputs, &mut self.wanted, &mut self.mechanisms);
        let contacts = inputs.graph.contact_count;
        let is_crushing = has_uneven && survey::is_any_crushing(inputs);
        requests.was_fruitless &= is_crushing;
        let is_survey_due: bool =
            contacts > 0 && (requests.seconds_to_survey <= 0.0 || (is_crushing && !requests.was_fruitless));
        if self.wanted.is_empty() && !is_survey_due {
            return &[];
        }

        self.group_of.resize(inputs.bodies.slot_count(), NO_GROUP);
        // Among many contacts, islands are not worked out between surveys for mechanisms alone.
        if is_survey_due || requests.has_islands || contacts <= MANY_CONTACTS {
            self.find_contacts(inputs, |_| true);
            self.find_candidates(Grouping::Island, inputs);
            self.connect(Grouping::Island, inputs);
            if is_survey_due {
                self.survey(requests, is_crushing, inputs);
            }
            requests.has_islands = self.admit(Grouping::Island, inputs);
        } else {
            let is_linked = |body: BodyId| inputs.links.mechanisms.role_of(body).mechanism.is_some();
            self.wanted.retain(|&(_, body)| is_linked(body));
            self.find_contacts(inputs, is_linked);
            self.find_candidates(Grouping::Burdens, inputs);
        }
        for grouping in [Grouping::Burdens, Grouping::Mechanism] {
            if !self.wanted.is_empty() {
                self.connect(grouping, inputs);
                self.admit(grouping, inputs);
            }
        }
        self.hand_out(inputs);
        &self.groups[..self.count]
    }

    fn survey(&mut self, requests: &mut Requests, is_crushing: bool, inputs: &SolverInputs) {
        let loaded = self.wanted.iter().filter(|&&(need, _)| need == Need::Load);
        let mut held: Vec<BodyId> = loaded.map(|&(_, body)| self.sets.root(body)).collect();
        held.sort_unstable();
        let found = survey::find_loaded(&self.contacts, &held, &mut self.sets, &self.set_sizes, is_crushing, inputs);
        let steps = (inputs.graph.contact_count / SURVEYED_PER_STEP) as f32;
        requests.seconds_to_survey = min((steps + 0.5) * inputs.step.seconds, LONGEST_WAIT);
        requests.was_fruitless = found.is_any_refused;
        for (need, body) in found.islands {
            requests.add(body, need);
            self.wanted.push((need, body));
        }
    }

    /// Those with a body that `matters`. One in which only one of two movable bodies yields has no place in a
    /// symmetric system.
    fn find_contacts(&mut self, inputs: &SolverInputs, matters: impl Fn(BodyId) -> bool) {
        self.contacts.clear();
        let inverse_masses = &inputs.rows.inverse_masses;
        inputs.graph.for_each_contact(|contact, bodies| {
            let dominance = |side: usize| inverse_masses[bodies[side].0 as usize].w;
            let yields = |side: usize| dominance(side) <= dominance(1 - side) || !inputs.is_movable(bodies[side]);
            if (matters(bodies[0]) | matters(bodies[1])) && yields(0) && yields(1) {
                self.contacts.push((contact, bodies));
            }
        });
    }

    /// Short of whole islands, a group can take only mechanisms and what touches them.
    fn find_candidates(&mut self, widest: Grouping, inputs: &SolverInputs) {
        let awake = || inputs.bodies.awake_spans().within(0..inputs.bodies.slot_count());
        for span in awake() {
            self.group_of[span].fill(if widest == Grouping::Island { NO_GROUP } else { NO_CANDIDATE });
        }
        if widest != Grouping::Island {
            let linked = self.mechanisms.iter().flat_map(|&index| inputs.bodies_of(index));
            for body in linked.chain(self.contacts.iter().flat_map(|(_, bodies)| bodies)) {
                self.group_of[body.0 as usize] = NO_GROUP;
            }
        }
        self.candidates.clear();
        for span in awake() {
            self.candidates
                .extend(span.filter(|&slot| self.group_of[slot] == NO_GROUP).map(|slot| BodyId(slot as u32)));
        }
    }

    /// Finds the sets of the bodies that have no group yet, and their sizes.
    fn connect(&mut self, grouping: Grouping, inputs: &SolverInputs) {
        let Self { sets, set_sizes, group_of, .. } = self;
        let candidates = self.candidates.iter().map(|body| body.0 as usize);
        sets.reset(inputs.bodies.slot_count(), candidates.clone());
        for &index in &self.mechanisms {
            for pair in inputs.bodies_of(index).windows(2) {
                sets.join([pair[0], pair[1]]);
            }
        }
        let is_open = |body: BodyId| inputs.is_movable(body) && group_of[body.0 as usize] == NO_GROUP;
        let is_burden = |[part, other]: [BodyId; 2]| {
            inputs.bodies[part].links > 0 && inputs.bodies[other].mass() > BURDEN_RATIO * inputs.bodies[part].mass()
        };
        for &(_, [first, second]) in self.contacts.iter().take_while(|_| grouping != Grouping::Mechanism) {
            if is_open(first)
                && is_open(second)
                && (grouping == Grouping::Island || is_burden([first, second]) || is_burden([second, first]))
            {
                sets.join([first, second]);
            }
        }

        set_sizes.resize(inputs.bodies.slot_count(), GroupSize::default());
        for slot in candidates {
            // A root comes before the rest of its set.
            set_sizes[slot] = GroupSize::default();
            let stats: &mut GroupSize = &mut set_sizes[sets.root(BodyId(slot as u32)).0 as usize];
            let velocity = inputs.rows.velocities[slot].abs();
            stats.top_speed = max(stats.top_speed, max(velocity.x, velocity.y));
            stats.speed_sum += max(velocity.x, velocity.y);
            stats.bodies += 1;
            // The rows are far less memory to read than the bodies.
            stats.mass += mass_of(inputs.rows.inverse_mass(slot as u32));
        }
        for &index in &self.mechanisms {
            let own = GroupSize::of(&inputs.links.mechanisms.all[index]);
            let stats: &mut GroupSize = &mut set_sizes[sets.root(inputs.bodies_of(index)[0]).0 as usize];
            stats.edges += own.edges;
            stats.constraints += own.constraints;
            stats.is_compound = stats.bodies > own.bodies;
            stats.is_anchored |= inputs.links.mechanisms.all[index].is_anchored;
        }
        for &(_, bodies) in &self.contacts {
            match bodies.map(|body| inputs.is_movable(body).then(|| sets.root(body).0 as usize)) {
                [Some(first), Some(second)] if first == second => {
                    set_sizes[first].edges += 1;
                    set_sizes[first].contacts += 1;
                    set_sizes[first].constraints += 1;
                }
                [Some(first), Some(second)] => (set_sizes[first].is_open, set_sizes[second].is_open) = (true, true),
                [Some(root), None] | [None, Some(root)] => set_sizes[root].constraints += 1,
                [None, None] => {}
            }
        }
    }

    /// Gives a group to each wanted set that fits, and leaves the mechanisms of the others in `wanted`.
    /// Returns whether any of those groups is more than one mechanism.
    fn admit(&mut self, grouping: Grouping, inputs: &SolverInputs) -> bool {
        let mut is_compound: bool = false;
        let mut wanted = core::mem::take(&mut self.wanted);
        let before = self.count;
        wanted.sort_unstable();
        for &(need, body) in &wanted {
            let root = self.sets.root(body).0 as usize;
            let work: usize = self.set_sizes[root].work();
            let most: usize = match need {
                _ if self.set_sizes[root].is_in_a_heap(need, inputs) => 0,
                Need::Load if self.set_sizes[root].is_collapsing(inputs.step.meters(COLLAPSE_SPEED)) => 0,
                Need::Spare => SPARE_WORK - self.spare_work,
                // In a busy scene a mechanism is held by itself, and the rubble on it is left to the sweeps.
                Need::Failure | Need::Strain if grouping == Grouping::Island && inputs.graph.is_busy(inputs.bodies) => {
                    0
                }
                // What is merely near a strained joint is not worth much.
                Need::Failure | Need::Strain if grouping == Grouping::Island => STRAIN_WORK,
                _ => MAX_GROUP_WORK,
            };
            if self.group_of[root] == NO_GROUP && work <= most.min(MAX_WORK - self.work) {
                self.group_of[root] = self.count as u32;
                self.count += 1;
                is_compound |= inputs.bodies[body].links == 0 || self.set_sizes[root].is_compound;
                self.work += work;
                self.spare_work += if need == Need::Spare { work } else { 0 };
            }
        }
        if self.count > before {
            for &body in &self.candidates {
                if self.group_of[body.0 as usize] == NO_GROUP {
                    self.group_of[body.0 as usize] = self.group_of[self.sets.root(body).0 as usize];
                }
            }
        }
        wanted.retain(|&(_, body)| self.group_of[body.0 as usize] == NO_GROUP && inputs.bodies[body].links > 0);
        if grouping == Grouping::Burdens {
            // With less around it, a mechanism is only more open.
            wanted.retain(|&(need, body)| !self.set_sizes[self.sets.root(body).0 as usize].is_in_a_heap(need, inputs));
        }
        self.wanted = wanted;
        is_compound
    }

    fn hand_out(&mut self, inputs: &SolverInputs) {
        if self.count == 0 {
            return;
        }
        self.groups.resize_with(self.groups.len().max(self.count), Members::default);
        for members in &mut self.groups[..self.count] {
            members.bodies.clear();
            members.mechanisms.clear();
            members.contacts.clear();
        }
        let groups = &mut self.groups[..self.count];
        let group_of = &self.group_of;
        for &body in &self.candidates {
            if let Some(members) = groups.get_mut(group_of[body.0 as usize] as usize) {
                members.bodies.push(body);
            }
        }
        for &index in &self.mechanisms {
            let group: u32 = group_of[inputs.bodies_of(index)[0].0 as usize];
            if let Some(members) = groups.get_mut(group as usize) {
                members.mechanisms.push(index);
            }
        }
        for &(contact, bodies) in &self.contacts {
            let group: u32 = match bodies.map(|body| inputs.is_movable(body).then(|| group_of[body.0 as usize])) {
                [Some(first), Some(second)] if first == second => first,
                [Some(group), None] | [None, Some(group)] => group,
                _ => NO_GROUP,
            };
            if let Some(members) = groups.get_mut(group as usize) {
                members.contacts.push((contact, bodies));
            }
        }
    }
}
