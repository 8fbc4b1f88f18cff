//! Parts bodies that were spawned or moved into each other, by position alone.

use fearless_simd::{Simd, prelude::*};

use crate::engine::{
    contact::{Batch, Jacobian, Kernel},
    parallel::RowCells,
    simd::{inverse_or_zero, load_both, max, only, splat},
    time_step::Step,
};

/// The overlap that depenetration leaves, in metres. It is well under [`DEEP_OVERLAP`], so that it comes to an end.
pub(super) const SLOP: f32 = 0.0025;

/// The share of an overlap that one sweep removes. Taking it all makes a crowd overshoot.
const STRENGTH: f32 = 0.8;

pub(super) struct Depenetrate<'a> {
    shifts: RowCells<'a>,
    slop: f32,
    longest_push: f32,
}

impl<'a> Depenetrate<'a> {
    pub fn new(shifts: RowCells<'a>, step: &Step) -> Self {
        Self { shifts, slop: step.meters(SLOP), longest_push: step.settings.push_out_speed * step.seconds }
    }
}

#[expect(unsafe_code)]
// SAFETY: It reaches rows only by its batch's bodies.
unsafe impl Kernel for Depenetrate<'_> {
    type Found = ();

    #[cfg_attr(not(unoptimized), inline(always))]
    fn run<S: Simd, const POINTS: usize>(&self, simd: S, batch: &mut Batch<POINTS>, _: &mut Vec<()>) {
        let zero = splat(simd, 0.0);
        // How much nearer the pair may come. The squeeze of a contact under load is left alone.
        let room = max(max(batch.gap(simd), zero) - batch.overlap(simd) + self.slop, splat(simd, -self.longest_push));

        let [x, y] = load_both(simd, &batch.core.normal);
        let line = Jacobian::<S, false> { x, y, levers: [zero; 2] };
        let mut shifts = batch.gather(simd, self.shifts);
        let lack = -(room + shifts.along(&line));
        let lacking = lack.simd_gt(zero) & (!batch.core.flags.lent).mask(simd);
        if lacking.any_true() {
            let inverse_masses = batch.inverse_masses(simd);
            let mass = inverse_or_zero(inverse_masses.coupling(&line, &line));
            shifts.apply(only(lacking, lack * mass * STRENGTH), &line, &inverse_masses);
            batch.scatter(simd, &shifts, self.shifts);
        }
    }
}
