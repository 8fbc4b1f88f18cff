//! Readies the batches for a step's substeps.

use core::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::{Simd, prelude::*};

use super::restitution::foresee_bounces;
use crate::engine::{
    contact::{Batch, Kernel, Line, in_quickest_form},
    parallel::SharedRows,
    simd::{LaneSet, Lanes, Wide, inverse_or_zero, max, min, only},
    time_step::{DEEP_OVERLAP, Step},
};

/// The optional passes that this step's contacts call for.
#[derive(Default)]
pub(super) struct Needs {
    pub bounces: AtomicBool,
    pub parting: AtomicBool,
    pub uneven: AtomicBool,
}

/// Sets a flag that threads share, with no write if it is set already.
#[inline(always)]
pub(super) fn raise(flag: &AtomicBool) {
    if !flag.load(Ordering::Relaxed) {
        flag.store(true, Ordering::Relaxed);
    }
}

/// Works out the masses that are not known, and starts the bodies off with last step's impulses.
pub(super) struct Load<'a> {
    pub weights: SharedRows<'a>,
    pub pulls: SharedRows<'a>,
    pub unpushed: SharedRows<'a>,
    /// Whether the weight of any body has changed.
    pub reweigh: bool,
    pub impulse_scale: f32,
    pub uneven_ratio: f32,
    pub needs: &'a Needs,
    pub step: &'a Step,
}

#[expect(unsafe_code)]
// SAFETY: It reaches rows only by its batch's bodies.
unsafe impl Kernel for Load<'_> {
    type Found = ();

    #[inline(always)]
    fn run<S: Simd, const POINTS: usize>(&self, simd: S, batch: &mut Batch<POINTS>, _: &mut Vec<()>) {
        let marks = batch.core.marks;
        // A lopsided mass depends on the normal, which turns with no mark of it.
        if marks.unweighed | marks.lopsided | self.reweigh {
            self.take_weights(simd, batch);
            in_quickest_form!(self.find_masses(simd, batch));
        }
        if batch.core.marks.uneven.any() {
            raise(&self.needs.uneven);
        }
        if marks.bouncy.any() {
            raise(&self.needs.bounces);
            foresee_bounces(simd, batch, self.pulls, self.step);
        }
        if marks.overlapped.any() && batch.overlap(simd).simd_gt(self.step.meters(DEEP_OVERLAP)).any_true() {
            raise(&self.needs.parting);
        }
        in_quickest_form!(self.warm_start(simd, batch));
    }
}

impl Load<'_> {
    #[inline(always)]
    fn take_weights<S: Simd, const POINTS: usize>(&self, simd: S, batch: &mut Batch<POINTS>) {
        let [first, second] = batch.gather(simd, self.weights).0;
        // The more dominant body is as good as immovable to the other.
        let (first_yields, second_yields) = (first[3].simd_le(second[3]), second[3].simd_le(first[3]));
        let marks = &mut batch.core.marks;
        marks.lopsided = (first[0].simd_ne(first[1]) | second[0].simd_ne(second[1])).any_true();
        marks.unweighed = false;
        let (heavier, lighter) = (min(first[0], second[0]), max(first[0], second[0]));
        marks.uneven = LaneSet::of(heavier.simd_gt(0.0) & lighter.simd_gt(heavier * self.uneven_ratio));
        batch.core.lightness = [only(first_yields, first[0]).into(), only(second_yields, second[0]).into()];
        if marks.lopsided {
            batch.rare.lightness = [only(first_yields, first[1]).into(), only(second_yields, second[1]).into()];
        }
        if marks.lopsided || (marks.levered | marks.gripping).any() {
            batch.spin.lightness = [only(first_yields, first[2]).into(), only(second_yields, second[2]).into()];
        }
    }

    #[inline(always)]
    fn find_masses<S: Simd, const POINTS: usize, const LEVERS: bool>(
        &self,
        simd: S,
        batch: &mut Batch<POINTS, LEVERS>,
    ) {
        for index in 0..POINTS {
            let line = batch.normal_line(simd, index);
            batch.core.points[index].mass = inverse_or_zero(batch.weights(simd).coupling(&line, &line)).into();
        }
        if POINTS == 2 {
            let lines = [batch.normal_line(simd, 0), batch.normal_line(simd, 1)];
            batch.spin.coupling = batch.weights(simd).coupling(&lines[0], &lines[1]).into();
        }
        if batch.core.marks.gripping.any() {
            let line = batch.surface_line(simd);
            batch.spin.friction_mass = inverse_or_zero(batch.weights(simd).coupling(&line, &line)).into();
        }
    }

    #[inline(always)]
    fn warm_start<S: Simd, const POINTS: usize, const LEVERS: bool>(&self, simd: S, batch: &mut Batch<POINTS, LEVERS>) {
        let mut unpushed = batch.gather(simd, self.unpushed);
        for index in 0..POINTS {
            let point = &mut batch.core.points[index];
            point.start_separation = point.separation;
            let impulse = self.rescale(simd, &mut point.impulse);
            unpushed.apply(-impulse, &batch.normal_line(simd, index), &batch.weights(simd));
        }
        batch.core.total_impulse = Lanes::default();
        if batch.core.marks.gripping.any() {
            let impulse = self.rescale(simd, &mut batch.spin.friction_impulse);
            unpushed.apply(-impulse, &batch.surface_line(simd), &batch.weights(simd));
            if batch.core.marks.slipping.any() {
                let impulse = self.rescale(simd, &mut batch.rare.rolling_impulse);
                unpushed.apply(-impulse, &Line::rolling(simd), &batch.weights(simd));
            }
        }
        batch.scatter(simd, &unpushed, self.unpushed);
    }

    /// An impulse that overflowed is dropped, or it would spoil every later step.
    #[inline(always)]
    fn rescale<S: Simd>(&self, simd: S, stored: &mut Lanes) -> Wide<S> {
        let old = stored.load(simd);
        let impulse = only(old.abs().simd_lt(f32::INFINITY), old * self.impulse_scale);
        *stored = impulse.into();
        impulse
    }
}
