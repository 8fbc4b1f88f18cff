//! Readies the batches for a step's substeps.

use core::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::{Simd, prelude::*};

use super::restitution::prepare_bounces;
use crate::engine::{
    contact::{Batch, Jacobian, Kernel, in_quickest_form},
    parallel::RowCells,
    simd::{LaneSet, Lanes, Wide, inverse_or_zero, max, min, only},
    time_step::{DEEP_OVERLAP, Step},
};

/// The optional passes that this step's contacts call for.
#[derive(Default)]
pub(super) struct ExtraPasses {
    pub bounces: AtomicBool,
    pub has_overlaps: AtomicBool,
    pub high_mass_ratio: AtomicBool,
}

/// Sets a flag that threads share, with no write if it is set already.
#[inline(always)]
pub(super) fn raise(flag: &AtomicBool) {
    if !flag.load(Ordering::Relaxed) {
        flag.store(true, Ordering::Relaxed);
    }
}

/// Works out the masses that are not known, and starts the bodies off with last step's impulses.
pub(super) struct PrepareContacts<'a> {
    pub inverse_masses: RowCells<'a>,
    pub accelerations: RowCells<'a>,
    pub without_contacts: RowCells<'a>,
    /// Whether the weight of any body has changed.
    pub has_new_masses: bool,
    pub warm_start_scale: f32,
    pub mass_ratio_limit: f32,
    pub passes: &'a ExtraPasses,
    pub step: &'a Step,
}

#[expect(unsafe_code)]
// SAFETY: It reaches rows only by its batch's bodies.
unsafe impl Kernel for PrepareContacts<'_> {
    type Found = ();

    #[cfg_attr(not(unoptimized), inline(always))]
    fn run<S: Simd, const POINTS: usize>(&self, simd: S, batch: &mut Batch<POINTS>, _: &mut Vec<()>) {
        let flags = batch.core.flags;
        // With a locked axis the mass depends on the normal, and no flag says when that turns.
        if flags.has_stale_masses | flags.axis_locked | self.has_new_masses {
            self.take_inverse_masses(simd, batch);
            in_quickest_form!(self.find_masses(simd, batch));
        }
        if batch.core.flags.high_mass_ratio.any() {
            raise(&self.passes.high_mass_ratio);
        }
        if flags.bouncy.any() {
            raise(&self.passes.bounces);
            prepare_bounces(simd, batch, self.accelerations, self.step);
        }
        if flags.overlapped.any() && batch.overlap(simd).simd_gt(self.step.meters(DEEP_OVERLAP)).any_true() {
            raise(&self.passes.has_overlaps);
        }
        in_quickest_form!(self.warm_start(simd, batch));
    }
}

impl PrepareContacts<'_> {
    #[cfg_attr(not(unoptimized), inline(always))]
    fn take_inverse_masses<S: Simd, const POINTS: usize>(&self, simd: S, batch: &mut Batch<POINTS>) {
        let [first, second] = batch.gather(simd, self.inverse_masses).0;
        // The more dominant body is as good as immovable to the other.
        let first_yields = first[3].simd_le(second[3]);
        let second_yields = second[3].simd_le(first[3]);
        let flags = &mut batch.core.flags;
        flags.axis_locked = (first[0].simd_ne(first[1]) | second[0].simd_ne(second[1])).any_true();
        flags.has_stale_masses = false;
        let heavier = min(first[0], second[0]);
        let lighter = max(first[0], second[0]);
        flags.high_mass_ratio = LaneSet::of(heavier.simd_gt(0.0) & lighter.simd_gt(heavier * self.mass_ratio_limit));
        batch.core.inverse_mass = [only(first_yields, first[0]).into(), only(second_yields, second[0]).into()];
        if flags.axis_locked {
            batch.rare.inverse_mass = [only(first_yields, first[1]).into(), only(second_yields, second[1]).into()];
        }
        if flags.axis_locked || (flags.has_lever | flags.has_friction).any() {
            batch.spin.inverse_mass = [only(first_yields, first[2]).into(), only(second_yields, second[2]).into()];
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn find_masses<S: Simd, const POINTS: usize, const LEVERS: bool>(
        &self,
        simd: S,
        batch: &mut Batch<POINTS, LEVERS>,
    ) {
        for index in 0..POINTS {
            let line = batch.normal_jacobian(simd, index);
            batch.core.points[index].mass = inverse_or_zero(batch.inverse_masses(simd).coupling(&line, &line)).into();
        }
        if POINTS == 2 {
            let lines = [batch.normal_jacobian(simd, 0), batch.normal_jacobian(simd, 1)];
            batch.spin.coupling = batch.inverse_masses(simd).coupling(&lines[0], &lines[1]).into();
        }
        if batch.core.flags.has_friction.any() {
            let line = batch.tangent_jacobian(simd);
            batch.spin.friction_mass = inverse_or_zero(batch.inverse_masses(simd).coupling(&line, &line)).into();
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn warm_start<S: Simd, const POINTS: usize, const LEVERS: bool>(&self, simd: S, batch: &mut Batch<POINTS, LEVERS>) {
        let mut without_contacts = batch.gather(simd, self.without_contacts);
        for index in 0..POINTS {
            let point = &mut batch.core.points[index];
            point.start_separation = point.separation;
            let impulse = self.rescale(simd, &mut point.impulse);
            without_contacts.apply(-impulse, &batch.normal_jacobian(simd, index), &batch.inverse_masses(simd));
        }
        batch.core.total_impulse = Lanes::default();
        if batch.core.flags.rocks.any() {
            let [first, last] =
                [batch.core.points[0].impulse.load(simd), batch.core.points[POINTS - 1].impulse.load(simd)];
            batch.rare.first_load = if POINTS == 1 { first } else { first + last }.into();
            batch.rare.rocking_impulse = Lanes::default();
        }
        if batch.core.flags.has_friction.any() {
            let impulse = self.rescale(simd, &mut batch.spin.friction_impulse);
            without_contacts.apply(-impulse, &batch.tangent_jacobian(simd), &batch.inverse_masses(simd));
            if batch.core.flags.rolls_or_runs.any() {
                let impulse = self.rescale(simd, &mut batch.rare.rolling_impulse);
                without_contacts.apply(-impulse, &Jacobian::rolling(simd), &batch.inverse_masses(simd));
            }
        }
        batch.scatter(simd, &without_contacts, self.without_contacts);
    }

    /// An impulse that overflowed is dropped, or it would spoil every later step.
    #[inline(always)]
    fn rescale<S: Simd>(&self, simd: S, stored: &mut Lanes) -> Wide<S> {
        let old = stored.load(simd);
        let impulse = only(old.abs().simd_lt(f32::INFINITY), old * self.warm_start_scale);
        *stored = impulse.into();
        impulse
    }
}
