//! Restitution, as an event at its own moment within a substep. Applied after the fact, it would
//! lose the part of the substep that the body spent on its way back.

use core::sync::atomic::AtomicBool;

use fearless_simd::{Simd, prelude::*};

use super::{
    impulses::{Demand, Sides, in_quickest_form},
    load::raise,
};
use crate::engine::{
    Step,
    graph::{Batch, Kernel},
    lanes::{clamp, load_both, max, min, only, splat},
    real::Real,
    shared::SharedRows,
};

/// A body comes to rest once it approaches no faster than it gains speed in this many seconds.
/// A fixed speed would instead drain a slow gas.
const SETTLING_TIME: f32 = 0.03;

/// Nothing slower than this bounces, in m/s.
const MIN_BOUNCE_SPEED: f32 = 0.001;

/// The least speed that bounces, for bodies with the acceleration `pull`.
#[inline(always)]
pub(super) fn least_bounce<T: Real>(pull: T, step: &Step) -> T {
    pull.times(SETTLING_TIME) + pull.constant(step.meters(MIN_BOUNCE_SPEED))
}

/// Stores what the bounces of a whole step share.
#[inline(always)]
pub(super) fn foresee_bounces<S: Simd, const POINTS: usize>(
    simd: S,
    batch: &mut Batch<POINTS>,
    pulls: SharedRows,
    step: &Step,
) {
    let [first, second] = batch.gather(simd, pulls).0;
    let [x, y] = load_both(simd, &batch.core.normal);
    let fall = (second[0] * second[3] - first[0] * first[3]) * x + (second[1] * second[3] - first[1] * first[3]) * y;
    let pull = max(first[0] * first[0] + first[1] * first[1], second[0] * second[0] + second[1] * second[1]).sqrt();
    batch.rare.fall = fall.into();
    batch.rare.least_bounce = least_bounce(pull, step).into();
}

pub(super) struct Bounce<'a> {
    velocities: SharedRows<'a>,
    unpushed: SharedRows<'a>,
    moves: SharedRows<'a>,
    seconds: f32,
    fired: AtomicBool,
}

impl<'a> Bounce<'a> {
    pub fn new([velocities, unpushed, moves]: [SharedRows<'a>; 3], step: &Step) -> Self {
        Self { velocities, unpushed, moves, seconds: step.substep_seconds, fired: AtomicBool::new(false) }
    }

    /// Whether anything has bounced.
    pub fn has_fired(self) -> bool {
        self.fired.into_inner()
    }

    #[inline(always)]
    fn bounce<S: Simd, const POINTS: usize, const LEVERS: bool>(&self, simd: S, batch: &mut Batch<POINTS, LEVERS>) {
        let (zero, seconds) = (splat(simd, 0.0), splat(simd, self.seconds));
        let bouncy = (batch.core.marks.bouncy & !batch.core.marks.lent).mask(simd);
        let (mut velocities, mut moves) = (batch.gather(simd, self.velocities), batch.gather(simd, self.moves));
        let (fall, threshold) = (batch.rare.fall.load(simd), batch.rare.least_bounce.load(simd));

        // When the first point lands, and how fast each landing point is going.
        let mut time = seconds;
        let mut speeds = [zero; POINTS];
        let mut lands = [bouncy; POINTS];
        for index in 0..POINTS {
            speeds[index] = velocities.along(&batch.normal_line(simd, index));
            let (separation, closing) = (batch.separation(simd, index, &moves), -(speeds[index] + fall * seconds));
            lands[index] = bouncy & separation.simd_lt(closing * seconds) & closing.simd_gt(threshold);
            time = lands[index].select(min(time, max(separation / closing, zero)), time);
        }
        if !(lands[0] | lands[POINTS - 1]).any_true() {
            return;
        }
        let (one, restitution) = (splat(simd, 1.0), batch.rare.restitution.load(simd));
        let mut demands = [Demand::none(simd); POINTS];
        for index in 0..POINTS {
            let at_impact = speeds[index] + fall * (seconds * 0.5 + time);
            let rigid = -(restitution + one) * at_impact * batch.core.points[index].mass.load(simd);
            demands[index] = Demand { old: zero, rigid, firmness: only(lands[index], one) };
        }

        let impulses = batch.share_out(simd, demands);
        let mut change = Sides::zero(simd);
        let mut pressure = zero;
        for (index, impulse) in impulses.into_iter().enumerate() {
            change.apply(impulse, &batch.normal_line(simd, index), &batch.weights(simd));
            pressure += impulse;
        }
        batch.core.total_impulse = (batch.core.total_impulse.load(simd) + pressure).into();
        if batch.core.marks.gripping.any() {
            let surface = batch.surface_line(simd);
            let sliding = batch.sliding(simd, &velocities) + change.along(&surface);
            let (wanted, limit) =
                (-batch.spin.friction_mass.load(simd) * sliding, pressure * batch.spin.friction.load(simd));
            change.apply(clamp(wanted, -limit, limit), &surface, &batch.weights(simd));
        }

        // The whole substep will run at the new velocity, so take back the part before the impact.
        velocities.add_scaled(&change, one);
        batch.scatter(simd, &velocities, self.velocities);
        moves.add_scaled(&change, -time);
        batch.scatter(simd, &moves, self.moves);
        let mut unpushed = batch.gather(simd, self.unpushed);
        unpushed.add_scaled(&change, one);
        batch.scatter(simd, &unpushed, self.unpushed);
        raise(&self.fired);
    }
}

impl Kernel for Bounce<'_> {
    type Found = ();

    #[inline(always)]
    fn run<S: Simd, const POINTS: usize>(&self, simd: S, batch: &mut Batch<POINTS>, _: &mut Vec<()>) {
        if batch.core.marks.bouncy.any() {
            in_quickest_form!(self.bounce(simd, batch));
        }
    }
}
