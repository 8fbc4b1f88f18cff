//! Keeps particles in rows, each as high as their range, and in order along each row. All that are near one are then
//! in three spans of the list.

use core::ops::Range;

use bevy::math::DVec2;

use super::particle::Particle;
use crate::{
    engine::{
        parallel::{Columns, Workers},
        simd::MOST_LANES,
    },
    geometry::Aabb,
};

/// The most particles in a run.
pub(super) const RUN: usize = 2 * MOST_LANES;

/// One range along x, and along y, in a key.
pub(super) const KEY_X: u64 = 1 << 8;
pub(super) const KEY_Y: u64 = 1 << 32;

/// Keys hold positions up to this many ranges from the origin, with room for their neighbours.
const FARTHEST: f64 = (1 << 22) as f64;

/// A particle that has passed more than this many others in its row is sorted with those that changed rows.
const LONGEST_INSERTION: usize = 32;

/// The spans of one block are seldom more than this many particles on from those of the last.
const WINDOW: usize = 32;

/// The fewest runs, and particles, worth handing to another thread.
const RUN_GRAIN: usize = 8;
pub(super) const PARTICLE_GRAIN: usize = 512;

/// Orders particles by row, and then by x.
#[inline]
pub(super) fn key_of(position: DVec2, per_range: f64) -> u64 {
    let cell: DVec2 = (position * per_range).clamp(DVec2::splat(-FARTHEST), DVec2::splat(FARTHEST));
    // The bits of a sum of this size hold the cell in fixed point, which is quicker than a conversion.
    let fixed: DVec2 = cell + (2.0 * FARTHEST + 1.0 / (f64::EPSILON * KEY_X as f64));
    u64::from(fixed.y.to_bits() as u32) / KEY_X * KEY_Y + u64::from(fixed.x.to_bits() as u32)
}

#[inline]
pub(super) fn is_in_reach(position: DVec2, range: f32) -> bool {
    position.abs().cmplt(DVec2::splat(FARTHEST * f64::from(range))).all()
}

#[inline]
fn row_of(key: u64) -> i32 {
    (key / KEY_Y) as i32
}

/// The indices of the `sorted` particles that are in `region`, in order.
pub(super) fn within(sorted: &[Particle], region: Aabb, range: f32) -> impl Iterator<Item = usize> {
    let [low, high]: [DVec2; 2] = [region.min.as_dvec2(), region.max.as_dvec2()];
    let per_range: f64 = 1.0 / f64::from(range);
    let [first, last]: [u64; 2] = [low, high].map(|corner| key_of(corner, per_range));
    let seek = move |from: usize, key: u64| {
        from + sorted[from..].partition_point(|it: &Particle| key_of(it.position, per_range) < key)
    };
    let mut next: usize = seek(0, first);
    core::iter::from_fn(move || {
        loop {
            let position: DVec2 = sorted.get(next)?.position;
            let key: u64 = key_of(position, per_range);
            let row_start: u64 = key - key % KEY_Y + first % KEY_Y;
            if key > last {
                return None;
            } else if key < row_start {
                next = seek(next, row_start);
            } else if key % KEY_Y > last % KEY_Y {
                next = seek(next, row_start + KEY_Y);
            } else {
                next += 1;
                if position.cmpge(low).all() && position.cmple(high).all() {
                    return Some(next - 1);
                }
            }
        }
    })
}

#[derive(Default)]
pub(super) struct Grid {
    /// Of each particle, with the index that it had before the sort.
    pub keys: Vec<(u64, u32)>,
    /// Neighbours in a row, with no gap of over a range between them.
    pub runs: Vec<Range<usize>>,
    /// The particles that have contacts.
    pub touching: Vec<u32>,
    staying: Vec<(u64, u32)>,
    spare: Vec<Particle>,
}

impl Grid {
    /// It takes linear time while particles move little. Those with one key keep their order.
    pub fn sort(&mut self, particles: &mut Vec<Particle>, range: f32, workers: &Workers) {
        const LEFT: u32 = u32::MAX;
        let per_range: f64 = 1.0 / f64::from(range);
        self.staying.resize(particles.len(), (0, 0));
        let mut movers: Vec<(u64, u32)> = workers.collect(&mut self.staying, PARTICLE_GRAIN, |part, keys, movers| {
            for ((entry, particle), index) in keys.iter_mut().zip(&particles[part.clone()]).zip(part) {
                *entry = (key_of(particle.position, per_range), index as u32);
                if row_of(entry.0) != particle.row {
                    movers.push(*entry);
                    entry.1 = LEFT;
                }
            }
        });
        let staying: &mut [(u64, u32)] = &mut self.staying;
        let mut kept: usize = 0;
        let mut highest: u64 = 0;
        for index in 0..staying.len() {
            let entry: (u64, u32) = staying[index];
            if entry.1 == LEFT {
                continue;
            } else if entry.0 >= highest {
                (staying[kept], highest) = (entry, entry.0);
                kept += 1;
                continue;
            } else if kept > LONGEST_INSERTION && staying[kept - LONGEST_INSERTION].0 > entry.0 {
                movers.push(entry);
                continue;
            }
            let mut place: usize = kept;
            while place > 0 && staying[place - 1].0 > entry.0 {
                staying[place] = staying[place - 1];
                place -= 1;
            }
            staying[place] = entry;
            kept += 1;
        }
        movers.sort_unstable();
        self.keys.clear();
        let mut rest: &[(u64, u32)] = &staying[..kept];
        for mover in movers {
            let before: usize = rest.partition_point(|&entry| entry < mover);
            self.keys.extend_from_slice(&rest[..before]);
            self.keys.push(mover);
            rest = &rest[before..];
        }
        self.keys.extend_from_slice(rest);

        self.spare.resize(particles.len(), Particle::default());
        self.touching = workers.collect(&mut self.spare, PARTICLE_GRAIN, |part, sorted, touching| {
            for ((particle, &(key, old)), index) in sorted.iter_mut().zip(&self.keys[part.clone()]).zip(part) {
                *particle = particles[old as usize];
                particle.row = row_of(key);
                if particles[old as usize].contact_count > 0 {
                    touching.push(index as u32);
                }
            }
        });
        core::mem::swap(particles, &mut self.spare);
        self.find_runs();
    }

    fn find_runs(&mut self) {
        self.runs.clear();
        let mut start: usize = 0;
        for stretch in self.keys.chunk_by(|a, b| b.0 - a.0 <= KEY_X) {
            let end: usize = start + stretch.len();
            self.runs.extend((start..end).step_by(RUN).map(|first| first..end.min(first + RUN)));
            start = end;
        }
    }

    /// Calls `job` with the indices of some runs, their particles' part of `columns`, and the index of the first of
    /// those. What it finds comes back in order.
    pub fn share_runs<C: Columns, F: Send>(
        &self,
        mut columns: C,
        workers: &Workers,
        job: impl Fn(Range<usize>, C, usize, &mut Vec<F>) + Sync,
    ) -> Vec<F> {
        let parts = workers.ranges(self.runs.len(), RUN_GRAIN).filter(|runs| !runs.is_empty()).map(|runs| {
            let first: usize = self.runs[runs.start].start;
            (runs.clone(), columns.split_off(self.runs[runs.end - 1].end - first), first)
        });
        let mut found: Vec<F> = Vec::new();
        workers.share(parts, &mut found, |(runs, part, first), found| job(runs, part, first, found));
        found
    }
}

/// Finds the spans that hold the neighbours of one block of particles after another, in their order.
pub(super) struct NeighborSearch<'a> {
    keys: &'a [(u64, u32)],
    /// The starts and the ends of the last spans.
    borders: [usize; 6],
}

/// In the row below, in the same row and in the row above.
pub(super) type NeighborSpans = [[u32; 2]; 3];

impl<'a> NeighborSearch<'a> {
    pub fn from(grid: &'a Grid, first: usize) -> Self {
        let borders = Self::targets(&grid.keys, &(first..first + 1));
        Self { keys: &grid.keys, borders: borders.map(|key| grid.keys.partition_point(|entry| entry.0 < key)) }
    }

    #[inline(always)]
    fn targets(keys: &[(u64, u32)], block: &Range<usize>) -> [u64; 6] {
        // With one to spare, all that is left out is out of range however its distance is rounded.
        let low: u64 = keys[block.start].0 - (KEY_X + 1);
        let high: u64 = keys[block.end - 1].0 + (KEY_X + 1) + 1;
        [low - KEY_Y, high - KEY_Y, low, high, low + KEY_Y, high + KEY_Y]
    }

    #[inline(always)]
    pub fn spans_around(&mut self, block: &Range<usize>) -> NeighborSpans {
        for (border, target) in self.borders.iter_mut().zip(Self::targets(self.keys, block)) {
            let rest: &[(u64, u32)] = &self.keys[*border..];
            // A search of a fixed length has no branch to mispredict, so the six don't wait for each other.
            *border += match rest.first_chunk::<WINDOW>() {
                Some(near) if near[WINDOW - 1].0 >= target => near.partition_point(|entry| entry.0 < target),
                _ => rest.partition_point(|entry| entry.0 < target),
            };
        }
        let [a, b, c, d, e, f]: [u32; 6] = self.borders.map(|border| border as u32);
        [[a, b], [c, d], [e, f]]
    }
}

/// The parts of a run that fit in so many `lanes`.
#[inline(always)]
pub(super) fn blocks_of(run: &Range<usize>, lanes: usize) -> impl Iterator<Item = Range<usize>> + use<> {
    let end: usize = run.end;
    run.clone().step_by(lanes).map(move |first| first..end.min(first + lanes))
}
