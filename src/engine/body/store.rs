//! All the bodies, and which of them are awake.

use core::ops::{Index, IndexMut};
use std::collections::BTreeSet;

use macro_rules_attribute::macro_rules_derive;

use super::{Body, spans::Spans};
use crate::state::{Checksum, PAGE, Saved, Slab, impl_plain_value, impl_state};

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Eq, PartialOrd, Ord)]
pub(crate) struct BodyId(pub u32);

impl BodyId {
    /// The immovable body that owns every static collider. It is neither awake nor asleep.
    pub const WORLD: Self = Self(0);
}

const AWAKE: u32 = u32::MAX;
const VACANT: u32 = 0;

/// This many states are tested at a time.
const BLOCK: usize = 64;

/// Tells which bodies are asleep.
pub(crate) struct SleepStates<'a>(&'a [u32]);

impl SleepStates<'_> {
    #[inline]
    pub fn is_asleep(&self, id: BodyId) -> bool {
        !matches!(self.0[id.0 as usize], AWAKE | VACANT)
    }
}

#[macro_rules_derive(impl_state!)]
pub(crate) struct Bodies {
    slab: Slab<Body>,
    /// For a sleeping body, its island: the lowest slot in it. This is apart from the bodies so that
    /// a pass over the awake ones reads little of the rest.
    states: Vec<u32>,
    asleep: usize,
    /// Islands that are to wake.
    islands_to_wake: BTreeSet<u32>,
    awake_spans: Spans,
    /// The epoch in which `awake_spans` was made.
    spans_as_of: u64,
    /// Counts the changes to `states`.
    pub epoch: u64,
}

impl Bodies {
    #[cfg(feature = "inspector")]
    pub fn saved_body(saved: &Saved<Self>, slot: usize) -> Option<&Body> {
        saved.slab.get(slot)
    }

    pub fn add_to_checksum(saved: &Saved<Self>, checksum: &mut Checksum) {
        for ((slot, body), &state) in (0..).zip(saved.slab.slots()).zip(&saved.states).filter(|it| *it.1 != VACANT) {
            let Body { position, carry, rotor, velocity, still_seconds, .. } = *body;
            let [x, y] = position.into();
            let [cos, sin] = rotor.0.into();
            let [along_x, along_y, spin] = velocity.into();
            checksum.add([slot, state], [x, y, carry.x, carry.y, cos, sin, along_x, along_y, spin, still_seconds]);
        }
    }
}

impl Default for Bodies {
    fn default() -> Self {
        let mut slab = Slab::default();
        slab.insert(Body::default());
        Self {
            slab,
            states: vec![VACANT],
            asleep: 0,
            islands_to_wake: BTreeSet::new(),
            awake_spans: Spans::default(),
            spans_as_of: 0,
            epoch: 0,
        }
    }
}

impl Bodies {
    pub fn insert(&mut self) -> BodyId {
        let slot = self.slab.insert(Body::default());
        self.states.resize(self.slab.slots().len(), VACANT);
        self.set_state(BodyId(slot), AWAKE);
        BodyId(slot)
    }

    /// Returns how many of `count` more bodies would take new slots.
    pub fn reserve(&mut self, count: usize) -> usize {
        self.slab.reserve(count)
    }

    pub fn remove(&mut self, id: BodyId) {
        self.asleep -= usize::from(self.is_asleep(id));
        self.set_state(id, VACANT);
        self.slab.remove(id.0);
    }

    fn set_state(&mut self, id: BodyId, state: u32) {
        self.states[id.0 as usize] = state;
        self.epoch += 1;
    }

    pub fn find_awake_spans(&mut self) {
        if core::mem::replace(&mut self.spans_as_of, self.epoch) != self.epoch {
            let mut spans = core::mem::take(&mut self.awake_spans);
            spans.clear();
            for id in self.awake() {
                spans.push(id.0 as usize);
            }
            self.awake_spans = spans;
        }
    }

    /// As of [`Self::find_awake_spans`].
    pub fn awake_spans(&self) -> &Spans {
        &self.awake_spans
    }

    /// The bodies to change, beside a way to tell which are asleep. If some are `listed`, only those may be changed.
    pub fn split(&mut self, listed: Option<&[BodyId]>) -> (&mut [Body], SleepStates<'_>) {
        for id in listed.into_iter().flatten() {
            self.slab.note_change(id.0);
        }
        let slots: &mut [Body] = if listed.is_some() { self.slab.slots_unnoticed() } else { self.slab.slots_mut() };
        (slots, SleepStates(&self.states))
    }

    pub fn count(&self) -> usize {
        self.slab.len() - 1
    }

    pub fn awake_count(&self) -> usize {
        self.count() - self.asleep
    }

    pub fn any_asleep(&self) -> bool {
        self.asleep > 0
    }

    pub fn slot_count(&self) -> usize {
        self.states.len()
    }

    pub fn slots(&self) -> &[Body] {
        self.slab.slots()
    }

    /// Only those in [`Self::awake_spans`] may be changed.
    pub fn awake_slots_mut(&mut self) -> &mut [Body] {
        for span in self.awake_spans.within(0..usize::MAX) {
            for slot in span.clone().step_by(PAGE).chain([span.end - 1]) {
                self.slab.note_change(slot as u32);
            }
        }
        self.slab.slots_unnoticed()
    }

    #[inline]
    pub fn is_awake(&self, id: BodyId) -> bool {
        self.states[id.0 as usize] == AWAKE
    }

    #[inline]
    pub fn has_one_awake(&self, [first, second]: [BodyId; 2]) -> bool {
        self.is_awake(first) | self.is_awake(second)
    }

    #[inline]
    pub fn is_asleep(&self, id: BodyId) -> bool {
        SleepStates(&self.states).is_asleep(id)
    }

    pub fn awake(&self) -> impl Iterator<Item = BodyId> {
        self.with_state_in(AWAKE, AWAKE)
    }

    /// Blocks of slots that have none are passed over in vector lanes.
    fn with_state_in(&self, low: u32, high: u32) -> impl Iterator<Item = BodyId> {
        let is_within = move |state: u32| state.wrapping_sub(low) <= high - low;
        let blocks = (0..).step_by(BLOCK).zip(self.states.chunks(BLOCK));
        blocks
            .filter(move |(_, states)| states.iter().map(|&state| u32::from(is_within(state))).sum::<u32>() > 0)
            .flat_map(move |(first, states)| (first..).zip(states).filter(move |&(_, &state)| is_within(state)))
            .map(|(slot, _)| BodyId(slot))
    }

    /// Whether it sleeps, and its island is not about to wake.
    pub fn stays_asleep(&self, id: BodyId) -> bool {
        self.is_asleep(id) && !self.islands_to_wake.contains(&self.states[id.0 as usize])
    }

    pub fn put_to_sleep(&mut self, id: BodyId, island: BodyId) {
        self[id].come_to_rest();
        self.set_state(id, island.0);
        self.asleep += 1;
    }

    /// Keeps an awake body awake, or marks a sleeping one's island for [`Self::wake_marked_islands`].
    pub fn wake(&mut self, id: BodyId) {
        self[id].still_seconds = 0.0;
        self.wake_if_asleep(id);
    }

    pub fn wake_if_asleep(&mut self, id: BodyId) {
        if self.is_asleep(id) {
            self.islands_to_wake.insert(self.states[id.0 as usize]);
        }
    }

    pub fn wake_all(&mut self) {
        for slot in 1..self.states.len() as u32 {
            self.wake(BodyId(slot));
        }
    }

    /// Returns the bodies that woke.
    pub fn wake_marked_islands(&mut self) -> Vec<BodyId> {
        let islands: &BTreeSet<u32> = &self.islands_to_wake;
        let (Some(&low), Some(&high)) = (islands.first(), islands.last()) else { return Vec::new() };
        let is_marked = |id: &BodyId| islands.contains(&self.states[id.0 as usize]);
        let woken: Vec<BodyId> = self.with_state_in(low, high).filter(is_marked).collect();
        for &id in &woken {
            self.set_state(id, AWAKE);
            self[id].still_seconds = 0.0;
        }
        self.asleep -= woken.len();
        self.islands_to_wake.clear();
        woken
    }
}

impl Index<BodyId> for Bodies {
    type Output = Body;

    #[inline]
    fn index(&self, id: BodyId) -> &Body {
        &self.slab[id.0]
    }
}

impl IndexMut<BodyId> for Bodies {
    #[inline]
    fn index_mut(&mut self, id: BodyId) -> &mut Body {
        &mut self.slab[id.0]
    }
}

impl_plain_value!(BodyId);
