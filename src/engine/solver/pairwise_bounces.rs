//! Restitution for hundreds of impacts at a time, in lanes and on threads.
//!
//! Each contact bounces by itself, in the order of the colours and not of time. That keeps momentum and adds no energy,
//! but shares a blow unevenly between contacts that land together, which nobody can see in a hail of them.

use fearless_simd::{Simd, prelude::*};

use super::restitution::{FindLandings, Forecast};
use crate::engine::{
    contact::{Batch, BodyColumns, Kernel, PointTarget, in_quickest_form},
    parallel::RowCells,
    simd::{LaneSet, Wide, clamp, only, splat},
};

pub(super) struct BouncePairs<'a> {
    pub landings: FindLandings<'a>,
    pub without_contacts: RowCells<'a>,
    /// A batch is passed over unless a contact in it has more restitution than this.
    pub least_restitution: f32,
}

#[expect(unsafe_code)]
// SAFETY: It reaches rows only by its batch's bodies.
unsafe impl Kernel for BouncePairs<'_> {
    /// How many bounced in a batch.
    type Found = usize;

    #[inline(always)]
    fn run<S: Simd, const POINTS: usize>(&self, simd: S, batch: &mut Batch<POINTS>, counts: &mut Vec<usize>) {
        if batch.core.flags.bouncy.any() && batch.rare.restitution.load(simd).simd_gt(self.least_restitution).any_true()
        {
            let bounced: LaneSet = in_quickest_form!(self.bounce(simd, batch));
            counts.extend(bounced.any().then(|| bounced.count()));
        }
    }
}

impl BouncePairs<'_> {
    /// As [`solve_together`](super::solve_together) does for one impact.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn bounce<S: Simd, const POINTS: usize, const LEVERS: bool>(
        &self,
        simd: S,
        batch: &mut Batch<POINTS, LEVERS>,
    ) -> LaneSet {
        let Forecast { lands, seconds, .. } = self.landings.forecast(simd, batch);
        let bounced: LaneSet = lands[0] | lands[POINTS - 1];
        if !bounced.any() {
            return bounced;
        }
        let zero = splat(simd, 0.0);
        let seconds: Wide<S> = seconds.load(simd);
        let before: BodyColumns<S> = batch.gather(simd, self.landings.velocities);
        let bias: Wide<S> =
            batch.rare.normal_acceleration.load(simd) * (seconds + 0.5 * self.landings.step.substep_seconds);
        let mut targets = [PointTarget::none(simd); POINTS];
        for (index, target) in targets.iter_mut().enumerate() {
            let speed: Wide<S> = before.along(&batch.normal_jacobian(simd, index)) + bias;
            target.rigid = only(lands[index].mask(simd), -batch.core.points[index].mass.load(simd) * speed);
            target.mass_scale = only(lands[index].mask(simd), splat(simd, 1.0));
        }
        let inverse_masses = batch.inverse_masses(simd);
        let mut changes = BodyColumns([[zero; 4]; 2]);
        let mut total: Wide<S> = zero;
        for (index, stopping) in batch.solve_normal_block(simd, targets).into_iter().enumerate() {
            let impulse: Wide<S> = stopping * (batch.rare.restitution.load(simd) + 1.0);
            changes.apply(impulse, &batch.normal_jacobian(simd, index), &inverse_masses);
            total += impulse;
        }
        if batch.core.flags.has_friction.any() {
            let tangent = batch.tangent_jacobian(simd);
            let sliding: Wide<S> = batch.sliding(simd, &before) + changes.along(&tangent);
            let limit: Wide<S> = total * batch.spin.friction.load(simd);
            changes.apply(
                clamp(-batch.spin.friction_mass.load(simd) * sliding, -limit, limit),
                &tangent,
                &inverse_masses,
            );
        }
        batch.core.total_impulse = (batch.core.total_impulse.load(simd) + total).into();

        // The whole substep will run at the new velocity, so the part before the impact is taken back.
        let one = splat(simd, 1.0);
        for (rows, scale) in
            [(self.landings.velocities, one), (self.without_contacts, one), (self.landings.moves, -seconds)]
        {
            let mut columns: BodyColumns<S> = batch.gather(simd, rows);
            for side in 0..2 {
                for way in 0..3 {
                    columns.0[side][way] += changes.0[side][way] * scale;
                }
            }
            batch.scatter(simd, &columns, rows);
        }
        bounced
    }
}
