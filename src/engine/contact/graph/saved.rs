//! Saves the seated contacts, less what a step works out before it uses it.

use super::{
    COLORS, Graph,
    batch::{Batch, Marks},
    group::{Group, Seating},
};
use crate::engine::{
    body::BodyId,
    collider::{ColliderId, Colliders},
    rewind::Checksum,
    simd::{LANES, Lanes},
};

pub(crate) struct SavedGraph {
    /// With their colours. The other groups are as new.
    singles: Vec<(usize, SavedGroup<1>)>,
    doubles: Vec<(usize, SavedGroup<2>)>,
    taken: Vec<u64>,
    degrees: Vec<u32>,
    in_use: u64,
    grounded: u64,
    contact_count: usize,
    sorting_turn: u32,
}

#[derive(Default)]
struct SavedGroup<const POINTS: usize> {
    seating: Seating,
    batches: Vec<(Marks, [[ColliderId; LANES]; 2])>,
    /// What [`visit_lasting`] visits, batch after batch.
    lanes: Vec<Lanes>,
}

impl Graph {
    pub fn save(&mut self) -> SavedGraph {
        let Self { ref mut groups, ref taken, ref degrees, in_use, grounded, contact_count, sorting_turn } = *self;
        let (mut singles, mut doubles) = (Vec::new(), Vec::new());
        for (color, groups) in groups.iter_mut().enumerate() {
            singles.extend(SavedGroup::of(&mut groups.0).map(|saved| (color, saved)));
            doubles.extend(SavedGroup::of(&mut groups.1).map(|saved| (color, saved)));
        }
        let (taken, degrees) = (taken.clone(), degrees.clone());
        SavedGraph { singles, doubles, taken, degrees, in_use, grounded, contact_count, sorting_turn }
    }

    /// `colliders` must have been loaded.
    pub fn load(&mut self, saved: &SavedGraph, colliders: &Colliders) {
        fn load<const POINTS: usize>(
            (group, color): (&mut Group<POINTS>, usize),
            saved: &[(usize, SavedGroup<POINTS>)],
            colliders: &Colliders,
        ) {
            let saved = saved.iter().find(|saved| saved.0 == color).map(|(_, saved)| saved);
            saved.unwrap_or(&SavedGroup::default()).load(group, colliders);
        }
        for color in 0..COLORS {
            load((&mut self.groups[color].0, color), &saved.singles, colliders);
            load((&mut self.groups[color].1, color), &saved.doubles, colliders);
        }
        self.taken.clone_from(&saved.taken);
        self.degrees.clone_from(&saved.degrees);
        SavedGraph {
            in_use: self.in_use,
            grounded: self.grounded,
            contact_count: self.contact_count,
            sorting_turn: self.sorting_turn,
            ..
        } = *saved;
    }
}

impl SavedGraph {
    pub fn add_to(&self, checksum: &mut Checksum) {
        self.singles.iter().for_each(|(_, group)| group.add_to(checksum));
        self.doubles.iter().for_each(|(_, group)| group.add_to(checksum));
    }
}

impl<const POINTS: usize> SavedGroup<POINTS> {
    /// `None` if it is as new.
    fn of(group: &mut Group<POINTS>) -> Option<Self> {
        let seating = Some(group.seating.clone()).filter(|seating| *seating != Seating::default())?;
        let mut batches = Vec::with_capacity(group.batch_count());
        batches.extend(group.views(0).map(|batch| (batch.core.marks, batch.watch.colliders)));
        let mut lanes = Vec::with_capacity(batches.iter().map(|(marks, _)| count_lasting::<POINTS>(marks)).sum());
        for mut batch in group.runs(1).flat_map(|run| run.batches(0)) {
            visit_lasting(&mut batch, |lasting| lanes.push(*lasting));
        }
        debug_assert_eq!(lanes.len(), lanes.capacity());
        Some(Self { seating, batches, lanes })
    }

    fn load(&self, group: &mut Group<POINTS>, colliders: &Colliders) {
        group.seating.clone_from(&self.seating);
        group.fit();
        let mut lanes = self.lanes.iter();
        for (mut batch, &(marks, ids)) in group.runs(1).flat_map(|run| run.batches(0)).zip(&self.batches) {
            // A lane with no mark must hold zeros.
            visit_marked(&mut batch, |marked| *marked = Lanes::default());
            batch.core.marks = Marks { unweighed: marks.unweighed || POINTS > 1, ..marks };
            batch.watch.colliders = ids;
            for (bodies, ids) in batch.core.bodies.iter_mut().zip(&ids) {
                bodies.0 = [BodyId::WORLD.0; LANES];
                marks.filled.lanes().for_each(|lane| bodies.0[lane] = colliders.body_of(ids[lane]).0);
            }
            visit_lasting(&mut batch, |lasting| *lasting = lanes.next().copied().unwrap_or_default());
        }
    }

    fn add_to(&self, checksum: &mut Checksum) {
        let mut start = 0;
        for (marks, ids) in &self.batches {
            let impulses = &self.lanes[start..];
            for lane in marks.filled.lanes() {
                let impulses = [0, POINTS - 1, POINTS].map(|index| impulses[index].0[lane]);
                checksum.add(ids.each_ref().map(|ids| ids[lane].to_bits()), impulses);
            }
            start += count_lasting::<POINTS>(marks);
        }
    }
}

/// The impulses of the points and of friction come first.
#[inline(always)]
fn visit_lasting<const POINTS: usize>(batch: &mut Batch<POINTS>, mut visit: impl FnMut(&mut Lanes)) {
    let Batch { core, spin, watch, .. } = batch;
    core.points.iter_mut().for_each(|point| visit(&mut point.impulse));
    visit(&mut spin.friction_impulse);
    core.points.iter_mut().for_each(|point| visit(&mut point.separation));
    [&mut core.total_impulse, &mut spin.friction, &mut watch.swung, &mut watch.approach_speed]
        .into_iter()
        .for_each(&mut visit);
    [&mut core.normal, &mut spin.friction_levers, &mut watch.found_at].into_iter().flatten().for_each(&mut visit);
    // Balls keep their masses as their normals turn, and weighing them again would round otherwise.
    if POINTS == 1 {
        [&mut core.points[0].mass, &mut spin.friction_mass].into_iter().for_each(&mut visit);
        [&mut core.lightness, &mut spin.lightness].into_iter().flatten().for_each(&mut visit);
    }
    visit_marked(batch, visit);
}

#[inline(always)]
fn visit_marked<const POINTS: usize>(batch: &mut Batch<POINTS>, mut visit: impl FnMut(&mut Lanes)) {
    let (marks, rare) = (batch.core.marks, &mut *batch.rare);
    if marks.levered.any() {
        batch.spin.levers.as_flattened_mut().iter_mut().for_each(&mut visit);
    }
    if marks.bouncy.any() {
        visit(&mut rare.restitution);
    }
    if marks.overlapped.any() {
        visit(&mut rare.overlap);
    }
    if marks.slipping.any() {
        [&mut rare.surface_speed, &mut rare.steered_slip, &mut rare.rolling_limit, &mut rare.rolling_impulse]
            .into_iter()
            .for_each(visit);
    }
}

/// How many [`visit_lasting`] visits.
fn count_lasting<const POINTS: usize>(marks: &Marks) -> usize {
    let marked = [(marks.levered, 2 * POINTS), (marks.bouncy, 1), (marks.overlapped, 1), (marks.slipping, 4)];
    let always = 2 * POINTS + if POINTS == 1 { 17 } else { 11 };
    always + marked.into_iter().map(|(lanes, count)| usize::from(lanes.any()) * count).sum::<usize>()
}

impl crate::engine::Heft for SavedGraph {
    fn heft(&self, _: Option<&Self>) -> usize {
        fn of<const POINTS: usize>((_, group): &(usize, SavedGroup<POINTS>)) -> usize {
            size_of_val(group) + group.seating.holes.heft(None) + group.batches.heft(None) + group.lanes.heft(None)
        }
        let groups = self.singles.iter().map(of).chain(self.doubles.iter().map(of));
        groups.sum::<usize>() + self.taken.heft(None) + self.degrees.heft(None)
    }
}
