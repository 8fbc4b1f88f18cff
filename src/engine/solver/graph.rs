//! Colours the contacts so that no two of one colour share a moving body. Those of a colour can
//! then be solved in any order, in lanes and on threads, with the same result.

use super::{
    batch::{Batch, Kernel},
    overlap::DEEP_OVERLAP,
};
use crate::engine::{Bodies, BodyId, Step, lanes::LANES, pair::Pair, shared::Team};

/// A body has a bit for each colour. Colour 0 takes the contacts that fit no other, and those are
/// solved one at a time.
const COLORS: usize = u64::BITS as usize;
const OVERFLOW: u8 = 0;

/// The fewest batches worth handing to another thread.
const GRAIN: usize = 8;

/// The batches of one colour and point count. They outlast a step only to keep their memory.
#[derive(Clone, Default)]
struct Group<const POINTS: usize> {
    batches: Vec<Batch<POINTS>>,
    seats: usize,
}

impl<const POINTS: usize> Group<POINTS> {
    fn clear(&mut self) {
        self.batches.truncate(2 * self.seats.div_ceil(LANES));
        release_slack(&mut self.batches);
        self.seats = 0;
    }

    #[inline]
    fn seat(&mut self, pair: u32, alone: bool) -> u32 {
        let (index, lane) = (self.seats / LANES, self.seats % LANES);
        if index == self.batches.len() {
            self.batches.push(Batch::default());
        }
        let batch = &mut self.batches[index];
        batch.pairs[lane] = pair;
        batch.filled = lane as u32 + 1;
        let seat = self.seats as u32;
        self.seats += if alone { LANES } else { 1 };
        seat
    }

    #[inline]
    fn sweep(&mut self, kernel: &impl Kernel, in_order: bool, step: &Step, team: &Team) {
        let batches = &mut self.batches[..self.seats.div_ceil(LANES)];
        let grain = if in_order { batches.len().max(1) } else { GRAIN };
        team.for_each(batches, grain, |_, batches| super::run(kernel, batches, step));
    }
}

/// The optional passes that this step's contacts call for.
#[derive(Default)]
pub(super) struct Needs {
    pub bounces: bool,
    pub parting: bool,
    pub rolling: bool,
}

#[derive(Clone)]
pub(in crate::engine) struct Graph {
    /// The colours of each body's contacts. A contact keeps its colour for as long as it lasts.
    taken: Vec<u64>,
    /// How many contacts each body has in this step.
    degrees: Vec<u8>,
    groups: [(Group<1>, Group<2>); COLORS],
    /// The colours that have contacts in this step.
    in_use: u64,
    pub contact_count: usize,
    /// The indices of the pairs that are solved against a static collider.
    pub grounded: Vec<u32>,
}

impl Default for Graph {
    fn default() -> Self {
        Self {
            taken: Vec::new(),
            degrees: Vec::new(),
            groups: core::array::from_fn(|_| Default::default()),
            in_use: 0,
            contact_count: 0,
            grounded: Vec::new(),
        }
    }
}

impl Graph {
    /// Drops the pairs that have parted, and gives every contact a colour and a seat in a batch.
    pub(super) fn arrange(&mut self, pairs: &mut Vec<Pair>, bodies: &Bodies, step: &Step) -> Needs {
        let body_count = bodies.slot_count();
        self.taken.resize(body_count, 0);
        self.degrees.clear();
        self.degrees.resize(body_count, 0);
        for color in colors(core::mem::take(&mut self.in_use)) {
            self.groups[color].0.clear();
            self.groups[color].1.clear();
        }
        let mut needs = Needs::default();
        let deep = step.meters(DEEP_OVERLAP);
        self.contact_count = 0;
        self.grounded.clear();
        let mut index = 0;
        while let Some(pair) = pairs.get_mut(index) {
            pair.seated = false;
            if !pair.pushes() {
                self.release_color(pair);
            } else if !bodies.any_asleep() || bodies.is_awake(pair.bodies[1]) {
                let is_deep = pair.contact.overlap > deep;
                self.seat(pair, index as u32, is_deep);
                needs.bounces |= pair.contact.restitution > 0.0;
                needs.parting |= is_deep;
                needs.rolling |= (pair.contact.rolling_limit > 0.0) | (pair.contact.rolling_impulse != 0.0);
            }
            // One that was touching stays for a step, to have its end reported.
            if pair.parted && !pair.touch.touching {
                pairs.swap_remove(index);
            } else {
                index += 1;
            }
        }
        release_slack(pairs);
        debug_assert!(is_properly_colored(pairs, body_count));
        needs
    }

    #[inline]
    fn seat(&mut self, pair: &mut Pair, index: u32, is_deep: bool) {
        let color = pair.color.unwrap_or_else(|| self.take_color(pair.bodies));
        // Thousands of bodies spawned on one spot have millions of contacts. Those with no colour
        // can wait for the rest to part the crowd.
        if color == OVERFLOW && is_deep && pair.bodies[0] != BodyId::WORLD {
            pair.color = None;
            return;
        }
        let ((singles, doubles), alone) = (&mut self.groups[usize::from(color)], color == OVERFLOW);
        pair.seat = if pair.point_count == 1 { singles.seat(index, alone) } else { doubles.seat(index, alone) };
        (pair.color, pair.seated) = (Some(color), true);
        self.in_use |= 1 << color;
        self.contact_count += 1;
        if pair.bodies[0] == BodyId::WORLD {
            self.grounded.push(index);
        }
        for body in pair.bodies {
            self.degrees[body.0 as usize] = self.degrees[body.0 as usize].saturating_add(1);
        }
    }

    #[inline]
    pub(super) fn degree(&self, body: BodyId) -> u8 {
        self.degrees[body.0 as usize]
    }

    /// Runs `kernel` on every contact, a colour at a time.
    pub(super) fn sweep(&mut self, kernel: &impl Kernel, step: &Step, team: &Team) {
        for color in colors(self.in_use) {
            let in_order = color == usize::from(OVERFLOW);
            self.groups[color].0.sweep(kernel, in_order, step, team);
            self.groups[color].1.sweep(kernel, in_order, step, team);
        }
    }

    /// Copies the solved impulses and separations to `pair`, to start the next step from. Returns
    /// its total impulse, or `None` if it was not solved.
    #[inline]
    pub fn keep_impulses(&self, pair: &mut Pair) -> Option<f32> {
        let color = pair.color.filter(|_| pair.seated)?;
        let (singles, doubles) = &self.groups[usize::from(color)];
        let (index, lane) = (pair.seat as usize / LANES, pair.seat as usize % LANES);
        Some(if pair.point_count == 1 {
            singles.batches[index].copy_impulses(lane, &mut pair.contact)
        } else {
            doubles.batches[index].copy_impulses(lane, &mut pair.contact)
        })
    }

    /// Contacts with statics take the highest colours. They are solved last, so walls have the
    /// last word.
    fn take_color(&mut self, [first, second]: [BodyId; 2]) -> u8 {
        let open = !(self.taken[first.0 as usize] | self.taken[second.0 as usize] | 1 << OVERFLOW);
        if open == 0 {
            return OVERFLOW;
        }
        let color = if first == BodyId::WORLD { open.ilog2() } else { open.trailing_zeros() };
        if first != BodyId::WORLD {
            self.taken[first.0 as usize] |= 1 << color;
        }
        self.taken[second.0 as usize] |= 1 << color;
        color as u8
    }

    #[inline]
    pub fn release_color(&mut self, pair: &mut Pair) {
        if let Some(color) = pair.color {
            pair.color = None;
            for body in pair.bodies {
                self.taken[body.0 as usize] &= !(1 << color);
            }
        }
    }
}

/// Gives back the memory of a passing crush.
fn release_slack<T>(items: &mut Vec<T>) {
    if items.capacity() > 8 * items.len() + 64 {
        items.shrink_to(2 * items.len());
    }
}

fn colors(mut set: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let color = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        color
    })
}

/// What makes `SharedRows` sound.
fn is_properly_colored(pairs: &[Pair], body_count: usize) -> bool {
    let mut seen = vec![0u64; body_count];
    pairs.iter().all(|pair| {
        let Some(color) = pair.color.filter(|&color| color != OVERFLOW) else { return true };
        pair.bodies.iter().filter(|&&body| body != BodyId::WORLD).all(|body| {
            seen[body.0 as usize] ^= 1 << color;
            seen[body.0 as usize] & 1 << color != 0
        })
    })
}
