//! Saves the batched contacts, less what a step works out before it uses it.

use super::{
    COLORS, ContactGraph,
    batch::{Batch, LaneFlags},
    group::{ColorGroup, Occupancy},
};
use crate::{
    engine::{
        body::BodyId,
        collider::{ColliderId, Colliders},
        simd::{LANES, Lanes},
    },
    state::{Checksum, EntityMap, Saved, State},
};

/// For each colour, the contacts with one point and those with two.
pub(super) type Groups = [(ColorGroup<1>, ColorGroup<2>); COLORS];

/// With their colours. The other groups are as new.
pub(crate) struct SavedGroups {
    singles: Vec<(usize, SavedGroup<1>)>,
    doubles: Vec<(usize, SavedGroup<2>)>,
}

impl State for Groups {
    type Saved = SavedGroups;

    fn save(&mut self) -> SavedGroups {
        let mut saved = SavedGroups { singles: Vec::new(), doubles: Vec::new() };
        for (color, (singles, doubles)) in self.iter_mut().enumerate() {
            saved.singles.extend(SavedGroup::of(singles).map(|group| (color, group)));
            saved.doubles.extend(SavedGroup::of(doubles).map(|group| (color, group)));
        }
        saved
    }

    /// [`ContactGraph::rebuild_bodies`] must follow.
    fn load(&mut self, saved: &SavedGroups) {
        fn load<const POINTS: usize>(
            group: &mut ColorGroup<POINTS>,
            color: usize,
            saved: &[(usize, SavedGroup<POINTS>)],
        ) {
            let saved = saved.iter().find(|saved| saved.0 == color).map(|(_, saved)| saved);
            saved.unwrap_or(&SavedGroup::default()).load(group);
        }
        for (color, (singles, doubles)) in self.iter_mut().enumerate() {
            load(singles, color, &saved.singles);
            load(doubles, color, &saved.doubles);
        }
    }

    fn remap(&mut self, _: &EntityMap) {}

    fn saved_size(saved: &SavedGroups, _: Option<&SavedGroups>) -> usize {
        fn of<const POINTS: usize>((_, group): &(usize, SavedGroup<POINTS>)) -> usize {
            size_of_val(group) + size_of_val(&group.batches[..]) + size_of_val(&group.lanes[..])
        }
        saved.singles.iter().map(of).chain(saved.doubles.iter().map(of)).sum()
    }
}

impl ContactGraph {
    /// Follows a load, which leaves out the bodies since the colliders name them.
    pub fn rebuild_bodies(&mut self, colliders: &Colliders) {
        fn rebuild<const POINTS: usize>(group: &mut ColorGroup<POINTS>, colliders: &Colliders) {
            for batch in group.runs(1).flat_map(|run| run.batches(0)) {
                for (bodies, ids) in batch.core.bodies.iter_mut().zip(&batch.tracking.colliders) {
                    bodies.0 = [BodyId::WORLD.0; LANES];
                    for lane in batch.core.flags.filled.lanes() {
                        bodies.0[lane] = colliders.body_of(ids[lane]).0;
                    }
                }
            }
        }
        for (singles, doubles) in &mut self.groups {
            rebuild(singles, colliders);
            rebuild(doubles, colliders);
        }
    }

    pub fn add_to_checksum(saved: &Saved<Self>, checksum: &mut Checksum) {
        for (_, group) in saved.groups.singles.iter() {
            group.add_to(checksum);
        }
        for (_, group) in saved.groups.doubles.iter() {
            group.add_to(checksum);
        }
    }
}

#[derive(Default)]
struct SavedGroup<const POINTS: usize> {
    occupancy: Occupancy,
    batches: Vec<(LaneFlags, [[ColliderId; LANES]; 2])>,
    /// What [`visit_lasting`] visits, batch after batch.
    lanes: Vec<Lanes>,
}

impl<const POINTS: usize> SavedGroup<POINTS> {
    /// `None` if it is as new.
    fn of(group: &mut ColorGroup<POINTS>) -> Option<Self> {
        let occupancy = Some(group.occupancy.clone()).filter(|occupancy| *occupancy != Occupancy::default())?;
        let mut batches = Vec::with_capacity(group.batch_count());
        batches.extend(group.views(0).map(|batch| (batch.core.flags, batch.tracking.colliders)));
        let mut lanes = Vec::with_capacity(batches.iter().map(|(flags, _)| count_lasting::<POINTS>(flags)).sum());
        for mut batch in group.runs(1).flat_map(|run| run.batches(0)) {
            visit_lasting(&mut batch, |lasting| lanes.push(*lasting));
        }
        debug_assert_eq!(lanes.len(), lanes.capacity());
        Some(Self { occupancy, batches, lanes })
    }

    fn load(&self, group: &mut ColorGroup<POINTS>) {
        group.occupancy.clone_from(&self.occupancy);
        group.fit();
        let mut lanes = self.lanes.iter();
        for (mut batch, &(flags, ids)) in group.runs(1).flat_map(|run| run.batches(0)).zip(&self.batches) {
            // A lane whose flag is clear must hold zeros.
            visit_flagged(&mut batch, |flagged| *flagged = Lanes::default());
            batch.core.flags = LaneFlags { has_stale_masses: flags.has_stale_masses || POINTS > 1, ..flags };
            batch.tracking.colliders = ids;
            visit_lasting(&mut batch, |lasting| *lasting = lanes.next().copied().unwrap_or_default());
        }
    }

    fn add_to(&self, checksum: &mut Checksum) {
        let mut start = 0;
        for (flags, ids) in &self.batches {
            let impulses = &self.lanes[start..];
            for lane in flags.filled.lanes() {
                let impulses = [0, POINTS - 1, POINTS].map(|index| impulses[index].0[lane]);
                checksum.add(ids.each_ref().map(|ids| ids[lane].to_bits()), impulses);
            }
            start += count_lasting::<POINTS>(flags);
        }
    }
}

/// The impulses of the points and of friction come first.
#[inline(always)]
fn visit_lasting<const POINTS: usize>(batch: &mut Batch<POINTS>, mut visit: impl FnMut(&mut Lanes)) {
    let Batch { core, spin, tracking, .. } = batch;
    for point in core.points.iter_mut() {
        visit(&mut point.impulse);
    }
    visit(&mut spin.friction_impulse);
    for point in core.points.iter_mut() {
        visit(&mut point.separation);
    }
    for item in
        [&mut core.total_impulse, &mut spin.friction, &mut tracking.rotation_drift, &mut tracking.approach_speed]
    {
        visit(item);
    }
    [&mut core.normal, &mut spin.friction_levers, &mut tracking.found_at].into_iter().flatten().for_each(&mut visit);
    // Balls keep their masses as their normals turn, and weighing them again would round otherwise.
    if POINTS == 1 {
        for item in [&mut core.points[0].mass, &mut spin.friction_mass] {
            visit(item);
        }
        [&mut core.inverse_mass, &mut spin.inverse_mass].into_iter().flatten().for_each(&mut visit);
    }
    visit_flagged(batch, visit);
}

#[inline(always)]
fn visit_flagged<const POINTS: usize>(batch: &mut Batch<POINTS>, mut visit: impl FnMut(&mut Lanes)) {
    let flags = batch.core.flags;
    let rare = &mut *batch.rare;
    if flags.has_lever.any() {
        batch.spin.levers.as_flattened_mut().iter_mut().for_each(&mut visit);
    }
    if flags.bouncy.any() {
        visit(&mut rare.restitution);
    }
    if flags.overlapped.any() {
        visit(&mut rare.overlap);
    }
    if flags.rocks.any() {
        rare.rocking_levers.iter_mut().for_each(&mut visit);
    }
    if flags.rolls_or_runs.any() {
        for item in
            [&mut rare.surface_speed, &mut rare.steered_slip, &mut rare.rolling_limit, &mut rare.rolling_impulse]
        {
            visit(item);
        }
    }
}

/// How many [`visit_lasting`] visits.
fn count_lasting<const POINTS: usize>(flags: &LaneFlags) -> usize {
    let flagged = [
        (flags.has_lever, 2 * POINTS),
        (flags.bouncy, 1),
        (flags.overlapped, 1),
        (flags.rocks, 2),
        (flags.rolls_or_runs, 4),
    ];
    let always = 2 * POINTS + if POINTS == 1 { 17 } else { 11 };
    always + flagged.into_iter().map(|(lanes, count)| usize::from(lanes.any()) * count).sum::<usize>()
}
