//! Holds the contacts that push, coloured so that no two of one colour share a moving body. Those of
//! a colour can be solved in any order, in lanes and on threads, with the same result.

mod batch;
mod group;
mod impulses;
mod lending;
mod saved;

use fearless_simd::Simd;
use macro_rules_attribute::macro_rules_derive;

pub(crate) use batch::{Batch, RemovedContact};
use batch::{BatchView, LaneFlags};
use group::{BatchRun, ColorGroup};
pub(crate) use impulses::{BodyColumns, Jacobian, PointTarget, in_quickest_form, solve_two_points};
pub(crate) use lending::ContactId;
use saved::Groups;

use super::pair::ContactPair;
use crate::{
    engine::{
        body::{Bodies, BodyId},
        collider::ColliderId,
        parallel::{Disjoint, Workers},
        simd::{LANES, LaneSet, dispatch},
        time_step::{DEEP_OVERLAP, Step},
    },
    state::impl_state,
};

/// A body has a bit for each colour. Colour 0 takes the contacts that fit no other, and those are
/// solved one at a time.
const COLORS: usize = u64::BITS as usize;
const OVERFLOW: u8 = 0;

/// A body with more contacts than this lies in others, or is far larger than they are.
const CROWDED: u32 = 16;

/// A scene with more contacts or awake bodies than this is busy.
pub(crate) const MANY_CONTACTS: usize = 1000;

/// Colours take turns at being sorted, two in a step, and each has its turn once in this many.
const SORTING_ROUND: u32 = 16;

/// The fewest contacts that come or go which are worth handing to other threads.
const SHARED_TRAFFIC: usize = 64;

/// One pass over the contacts.
///
/// Everything that `run` does in lanes must be inlined into it, or it is compiled without the chosen
/// instruction set. That rules out closures and iterator adapters that work on lanes.
///
/// # Safety
///
/// Batches of one colour are run on several threads. So `run` must touch no row but those of its batch's bodies, and the
/// kernel must be `Sync` but for its [`RowCells`](crate::engine::parallel::RowCells).
#[expect(unsafe_code)]
pub(crate) unsafe trait Kernel {
    type Found: Send;

    /// The fewest batches worth handing to another thread.
    const GRAIN: usize = 24;

    fn run<S: Simd, const POINTS: usize>(&self, simd: S, batch: &mut Batch<POINTS>, found: &mut Vec<Self::Found>);
}

/// A contact in its batch.
#[derive(Clone, Copy)]
pub(crate) enum ContactLane<'a> {
    Single(BatchView<'a, 1>, usize),
    Double(BatchView<'a, 2>, usize),
}

macro_rules! in_its_batch {
    ($($name:ident -> $result:ty),*) => {$(
        #[inline]
        pub fn $name(&self) -> $result {
            match *self {
                Self::Single(batch, lane) => batch.$name(lane),
                Self::Double(batch, lane) => batch.$name(lane),
            }
        }
    )*};
}

impl ContactLane<'_> {
    in_its_batch!(bodies -> [BodyId; 2], colliders -> [ColliderId; 2], depth -> f32, pair -> ContactPair, starting_pair -> ContactPair);
}

#[macro_rules_derive(impl_state!)]
pub(crate) struct ContactGraph {
    /// The colours of each body's contacts. A contact keeps its colour for as long as it lasts.
    taken: Vec<u64>,
    /// How many contacts with a colour each moving body has.
    pub degrees: Vec<u32>,
    groups: Groups,
    /// The colours that have batches.
    in_use: u64,
    /// Those of them that may have contacts with statics.
    grounded: u64,
    pub contact_count: usize,
    sorting_turn: u32,
}

impl Default for ContactGraph {
    fn default() -> Self {
        let groups = core::array::from_fn(|_| Default::default());
        Self {
            taken: Vec::new(),
            degrees: Vec::new(),
            groups,
            in_use: 0,
            grounded: 0,
            contact_count: 0,
            sorting_turn: 0,
        }
    }
}

impl ContactGraph {
    /// Takes from `unbatched` the contacts that push on a body that is awake, and closes all holes.
    pub fn arrange(&mut self, unbatched: &mut Vec<ContactPair>, bodies: &Bodies, step: &Step, workers: &Workers) {
        self.taken.resize(bodies.slot_count(), 0);
        self.degrees.resize(bodies.slot_count(), 0);
        let deep = step.meters(DEEP_OVERLAP);
        let mut staying = Vec::new();
        for (index, pair) in (0..).zip(unbatched.iter_mut()) {
            let is_batched = pair.pushes() && bodies.is_awake(pair.bodies[1]) && self.assign_color(pair, index, deep);
            staying.extend((!is_batched).then_some(index as usize));
        }

        self.sorting_turn = (self.sorting_turn + 1) % SORTING_ROUND;
        let in_use = self.in_use;
        let turn = self.sorting_turn;
        let rearrange = |(color, (singles, doubles)): (u8, &mut (ColorGroup<1>, ColorGroup<2>))| {
            let spacing = if color == OVERFLOW { LANES } else { 1 };
            singles.rearrange(unbatched, spacing);
            doubles.rearrange(unbatched, spacing);
            if color != OVERFLOW && u32::from(color).div_ceil(2) % SORTING_ROUND == turn {
                singles.sort_if_jumbled();
                doubles.sort_if_jumbled();
            }
        };
        let groups = (0..).zip(&mut self.groups).filter(|&(color, _)| in_use >> color & 1 != 0);
        if unbatched.len() < SHARED_TRAFFIC {
            for item in groups {
                rearrange(item);
            }
        } else {
            // The lowest colours are the largest, so they are dealt out to the threads in turn.
            let (odd, even): (Vec<_>, Vec<_>) = groups.partition(|(color, _)| color % 2 == 1);
            workers.work_on(odd.into_iter().chain(even), rearrange);
        }
        for color in colors(in_use) {
            let (singles, doubles) = &self.groups[usize::from(color)];
            self.in_use &= !(u64::from(singles.batch_count() + doubles.batch_count() == 0) << color);
        }
        self.grounded &= self.in_use;

        for (place, &index) in staying.iter().enumerate().filter(|&(place, &index)| place != index) {
            unbatched[place] = unbatched[index].clone();
        }
        unbatched.truncate(staying.len());
        debug_assert!(self.is_properly_colored());
    }

    /// Returns whether the pair is to have a lane.
    #[inline]
    fn assign_color(&mut self, pair: &mut ContactPair, index: u32, deep: f32) -> bool {
        let color = pair.color.unwrap_or_else(|| self.take_color(pair.bodies));
        pair.color = Some(color);
        // Thousands of bodies spawned on one spot have millions of contacts. Those that fit no
        // colour can wait for the rest to part the crowd. A drum has many contacts too, but what it holds has few.
        let is_crowded = |body: BodyId| body != BodyId::WORLD && self.degree(body) > CROWDED;
        if color == OVERFLOW && pair.contact.overlap > deep && pair.bodies.into_iter().all(is_crowded) {
            self.release_color(pair);
            return false;
        }
        let (singles, doubles) = &mut self.groups[usize::from(color)];
        if pair.point_count == 1 { &mut singles.arrivals } else { &mut doubles.arrivals }.push(index);
        self.in_use |= 1 << color;
        self.grounded |= u64::from(pair.bodies[0] == BodyId::WORLD) << color;
        self.contact_count += 1;
        true
    }

    /// Notes the holes that `removed` left, and adds their pairs to `unbatched`. They keep their colours.
    pub fn note_removed(&mut self, removed: Vec<RemovedContact>, unbatched: &mut Vec<ContactPair>) {
        self.contact_count -= removed.len();
        unbatched.extend(removed.into_iter().map(|RemovedContact { pair, color, points, place }| {
            let (singles, doubles) = &mut self.groups[usize::from(color)];
            if points == 1 { &mut singles.occupancy.holes } else { &mut doubles.occupancy.holes }.push(place);
            pair
        }));
    }

    /// Moves to `unbatched` the contacts whose bodies and colliders `is_due` picks.
    #[inline]
    pub fn unbatch(&mut self, unbatched: &mut Vec<ContactPair>, is_due: impl Fn([BodyId; 2], [ColliderId; 2]) -> bool) {
        self.unbatch_among(self.in_use, unbatched, is_due);
    }

    /// Contacts that are solved one at a time would be updated so too, if they kept their lanes.
    pub fn unbatch_overflow(&mut self, unbatched: &mut Vec<ContactPair>) {
        self.unbatch_among(self.in_use & 1 << OVERFLOW, unbatched, |_, _| true);
    }

    #[inline]
    fn unbatch_among(
        &mut self,
        set: u64,
        unbatched: &mut Vec<ContactPair>,
        is_due: impl Fn([BodyId; 2], [ColliderId; 2]) -> bool,
    ) {
        #[inline]
        fn search<const POINTS: usize>(
            (group, color): (&mut ColorGroup<POINTS>, u8),
            is_due: &impl Fn([BodyId; 2], [ColliderId; 2]) -> bool,
            removed: &mut Vec<RemovedContact>,
        ) {
            for mut batch in group.runs(1).flat_map(|run| run.batches(color)) {
                for lane in batch.core.flags.filled.lanes() {
                    if is_due(batch.view().bodies(lane), batch.view().colliders(lane)) {
                        removed.push(batch.remove(lane, batch.view().pair(lane)));
                    }
                }
            }
        }
        let mut removed = Vec::new();
        for color in colors(set) {
            let (singles, doubles) = &mut self.groups[usize::from(color)];
            search((singles, color), &is_due, &mut removed);
            search((doubles, color), &is_due, &mut removed);
        }
        self.note_removed(removed, unbatched);
    }

    /// The contacts in the lanes that `pick` chooses by their flags.
    #[inline]
    pub fn contacts(&self, pick: impl Fn(&LaneFlags) -> LaneSet + Copy) -> impl Iterator<Item = ContactLane<'_>> {
        self.contacts_among(self.in_use, pick)
    }

    /// The contacts with statics.
    #[inline]
    pub fn grounded(&self) -> impl Iterator<Item = ContactLane<'_>> {
        self.contacts_among(self.grounded, |flags| flags.grounded)
    }

    #[inline]
    fn contacts_among(
        &self,
        set: u64,
        pick: impl Fn(&LaneFlags) -> LaneSet + Copy,
    ) -> impl Iterator<Item = ContactLane<'_>> {
        let lanes = move |flags: &LaneFlags| (pick(flags) & flags.filled).lanes();
        colors(set).flat_map(move |color| {
            let (singles, doubles) = &self.groups[usize::from(color)];
            let singles = singles
                .views(color)
                .flat_map(move |it| lanes(&it.core.flags).map(move |at| ContactLane::Single(it, at)));
            let doubles = doubles
                .views(color)
                .flat_map(move |it| lanes(&it.core.flags).map(move |at| ContactLane::Double(it, at)));
            singles.chain(doubles)
        })
    }

    /// Whether so much is going on that only what would show is worth solving exactly.
    #[inline]
    pub fn is_busy(&self, bodies: &Bodies) -> bool {
        self.contact_count.max(bodies.awake_count()) > MANY_CONTACTS
    }

    #[inline]
    pub fn degree(&self, body: BodyId) -> u32 {
        self.degrees[body.0 as usize]
    }

    /// Runs `kernel` on every contact, a colour at a time, and returns what it finds.
    pub fn sweep<K: Kernel>(&mut self, kernel: &K, step: &Step, workers: &Workers) -> Vec<K::Found> {
        // SAFETY: A kernel keeps to its batch's rows. A stage has one colour, whose batches share no moving body, and the
        // overflow colour is never shared out.
        #[expect(unsafe_code)]
        let shared: Disjoint<&K> = unsafe { Disjoint::new(kernel) };
        let mut found = Vec::new();
        for color in colors(self.in_use) {
            let (singles, doubles) = &mut self.groups[usize::from(color)];
            let work = if color == OVERFLOW { 0 } else { singles.batch_count() + 2 * doubles.batch_count() };
            let parts = workers.parts(work, K::GRAIN);
            let mut found_in_doubles = Vec::new();
            if parts == 1 {
                for batches in singles.runs(1) {
                    run(kernel, batches, color, step, &mut found);
                }
                for batches in doubles.runs(1) {
                    run(kernel, batches, color, step, &mut found);
                }
                continue;
            }
            // Each part has some of both, and their findings are kept apart to stay in one order.
            let mut both: Vec<[Vec<K::Found>; 2]> = Vec::new();
            workers.share(singles.runs(parts).zip(doubles.runs(parts)), &mut both, |(singles, doubles), both| {
                let mut found = [Vec::new(), Vec::new()];
                run(*shared.get(), singles, color, step, &mut found[0]);
                run(*shared.get(), doubles, color, step, &mut found[1]);
                both.extend(found.iter().any(|found| !found.is_empty()).then_some(found));
            });
            for [mut first, mut second] in both {
                found.append(&mut first);
                found_in_doubles.append(&mut second);
            }
            found.append(&mut found_in_doubles);
        }
        found
    }

    /// Contacts with statics take the highest colours. They are solved last, so walls have the
    /// last word.
    fn take_color(&mut self, [first, second]: [BodyId; 2]) -> u8 {
        let open = !(self.taken[first.0 as usize] | self.taken[second.0 as usize] | 1 << OVERFLOW);
        let color = match open {
            0 => OVERFLOW,
            _ if first == BodyId::WORLD => open.ilog2() as u8,
            _ => open.trailing_zeros() as u8,
        };
        for body in [first, second].into_iter().filter(|&body| body != BodyId::WORLD) {
            self.taken[body.0 as usize] |= 1 << color;
            self.degrees[body.0 as usize] += 1;
        }
        color
    }

    /// For an unbatched pair.
    #[inline]
    pub fn release_color(&mut self, pair: &mut ContactPair) {
        let Some(color) = pair.color.take() else { return };
        for body in pair.bodies.into_iter().filter(|&body| body != BodyId::WORLD) {
            self.taken[body.0 as usize] &= !(1 << color);
            self.degrees[body.0 as usize] -= 1;
        }
    }

    /// What [`Self::sweep`] relies on.
    fn is_properly_colored(&self) -> bool {
        let mut seen = vec![0u64; self.taken.len()];
        let mut is_first = |body: u32, color: u8| {
            seen[body as usize] ^= 1 << color;
            body == BodyId::WORLD.0 || seen[body as usize] & 1 << color != 0
        };
        colors(self.in_use & !(1 << OVERFLOW)).all(|color| {
            let (singles, doubles) = &self.groups[usize::from(color)];
            let singles = singles.views(color).flat_map(|batch| &batch.core.bodies);
            let doubles = doubles.views(color).flat_map(|batch| &batch.core.bodies);
            singles.chain(doubles).all(|indices| indices.0.iter().all(|&body| is_first(body, color)))
        })
    }
}

/// Runs `kernel` with the step's instruction set. Each thread must dispatch for itself.
#[inline(never)]
fn run<K: Kernel, const POINTS: usize>(
    kernel: &K,
    run: BatchRun<POINTS>,
    color: u8,
    step: &Step,
    found: &mut Vec<K::Found>,
) {
    dispatch!(step.settings.level, simd => {
        for mut batch in run.batches(color) {
            kernel.run(simd, &mut batch, found);
        }
    });
}

fn colors(mut set: u64) -> impl Iterator<Item = u8> {
    core::iter::from_fn(move || {
        let color = (set != 0).then(|| set.trailing_zeros() as u8);
        set &= set.wrapping_sub(1);
        color
    })
}
