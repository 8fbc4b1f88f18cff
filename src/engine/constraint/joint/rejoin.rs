//! Closes the gaps that open when single bodies are moved after the substeps: out of an overlap, or back from a wall.
//! It shifts their neighbours along, by position alone.

use fearless_simd::{Simd, prelude::*};

use super::{
    impulses::{Columns, read, read_sides, sides},
    solver::JointPass,
};
use crate::engine::{
    constraint::row::{Sides, add_scaled, dot, product},
    parallel::RowCells,
    simd::{Real, Wide, only, splat},
};

/// A gap may grow by this much, in metres, which the next substeps close unseen.
const SLACK: f32 = 0.004;

impl<S: Simd, const HINGES: bool> JointPass<'_, S, HINGES> {
    /// A body with a fourth number above 0 in `shifts` stays where it is, and one with a number below has been moved.
    /// Returns whether any was shifted.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn rejoin(&mut self, shifts: RowCells) -> bool {
        let simd = self.simd;
        let kind = self.kind();
        let zero = splat(self.simd, 0.0);
        let mut columns: Columns<S> = self.gather(shifts);
        let mut inverse_masses: Sides<Wide<S>> = read_sides(simd, &self.work.inverse_masses);
        let mut is_disturbed = zero.simd_gt(zero);
        for (inverse_mass, [x, y, _, is_stopped]) in inverse_masses.iter_mut().zip(columns) {
            is_disturbed |= (x.abs() + y.abs() + is_stopped.abs()).simd_gt(zero);
            let yields = is_stopped.simd_le(zero);
            *inverse_mass = [only(yields, inverse_mass[0]), only(yields, inverse_mass[1]), zero];
        }
        if !is_disturbed.any_true() {
            return false;
        }

        let moves: Sides<Wide<S>> =
            add_scaled(&sides(&self.gather(self.rows.moves)), &sides(&columns), splat(simd, 1.0));
        let measure = self.measure(&moves);
        let solved = read(simd, &self.work.travel);
        let slack = splat(simd, self.step.meters(SLACK));
        let mut is_open = zero.simd_gt(zero);
        let mut changes: Sides<Wide<S>> = [[zero; 3]; 2];
        for lock in 0..kind.point_locks() {
            let allowed: Wide<S> = solved[lock].abs() + slack;
            let excess: Wide<S> = measure.travel[lock] - measure.travel[lock].within(-allowed, allowed);
            let pushed: Sides<Wide<S>> = product(&measure.jacobians[lock], &inverse_masses);
            let impulse: Wide<S> = -excess * dot(&pushed, &measure.jacobians[lock]).inverse();
            let acts = self.work.awake.mask(simd) & excess.abs().simd_gt(slack * 0.25) & impulse.abs().simd_gt(zero);
            changes = add_scaled(&changes, &pushed, only(acts, impulse));
            is_open |= acts;
        }
        for (side, shift) in columns.iter_mut().enumerate() {
            (shift[0], shift[1]) = (shift[0] + changes[side][0], shift[1] + changes[side][1]);
            shifts.scatter(simd, &self.batch.movers[side], *shift);
        }
        is_open.any_true()
    }
}
