//! What the sweeps over joints and over chains have in common, and share with the direct solver.

use fearless_simd::{Simd, prelude::*};

use crate::engine::{
    body::{BodyId, BodyRows},
    parallel::RowCells,
    simd::{LaneSet, Wide},
    time_step::Step,
};

/// Points within this distance, in metres, have no direction between them.
pub(crate) const NEAR: f32 = 0.01;

/// An error in an angle is corrected as fast as that of a point this far from the pivot, in metres.
pub(crate) const LEVER: f32 = 0.25;

/// The fastest that a drag joint moves its point, in m/s. A mechanism that is whipped faster turns too far in a substep.
pub(crate) const DRAG_SPEED: f32 = 40.0;

/// A link or a joint is strained once it opens by this much, in metres: at rest, and severely.
pub(crate) const STRAINS: [f32; 2] = [0.008, 0.04];

/// In between, it may open by as far as its bodies move in this many seconds.
const TOLERATED_LAG: f32 = 0.03;

/// A bend in a joint counts as the gap that it makes across a share of its mechanism: for a lock, and past a limit.
pub(crate) const BENT_SHARES: [f32; 2] = [0.25, 0.06];

/// A body of a link or a joint that the sweeps have failed to hold.
#[derive(Clone, Copy)]
pub(crate) struct Strain {
    pub body: BodyId,
    pub is_severe: bool,
}

/// The lanes that are strained, and those that are severely.
#[inline(always)]
pub(super) fn strained_lanes<S: Simd>(error: Wide<S>, speed: Wide<S>, step: &Step) -> [LaneSet; 2] {
    let severe = LaneSet::of(error.simd_gt(step.meters(STRAINS[1])));
    [severe | LaneSet::of(error.simd_gt(speed * TOLERATED_LAG + step.meters(STRAINS[0]))), severe]
}

/// The lists that links and joints read and write.
#[derive(Clone, Copy)]
pub(crate) struct BodyCells<'a> {
    pub inverse_masses: RowCells<'a>,
    pub accelerations: RowCells<'a>,
    pub velocities: RowCells<'a>,
    pub without_contacts: RowCells<'a>,
    pub moves: RowCells<'a>,
}

impl<'a> BodyCells<'a> {
    pub fn new(rows: &'a mut BodyRows) -> Self {
        let BodyRows { inverse_masses, accelerations, velocities, without_contacts, moves, .. } = rows;
        let [inverse_masses, accelerations, velocities, without_contacts, moves] =
            [inverse_masses, accelerations, velocities, without_contacts, moves].map(|it| RowCells::new(it));
        Self { inverse_masses, accelerations, velocities, without_contacts, moves }
    }
}

/// How many contacts there are. A link whose bodies have none takes quicker paths.
pub(crate) struct ContactCounts<'a> {
    pub by_body: &'a [u32],
    pub total: usize,
}

impl ContactCounts<'_> {
    #[inline]
    pub fn of(&self, body: BodyId) -> u32 {
        self.by_body[body.0 as usize]
    }
}
