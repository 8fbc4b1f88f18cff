//! Restitution, as an event at its own moment within a substep. Applied after the fact, it would
//! lose the part of the substep that the body spent on its way back.

use core::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::{Simd, prelude::*};

use super::{
    Constants,
    batch::{Batch, Demand, Kernel, Sides},
};
use crate::engine::{
    Step,
    lanes::{max, min, only, splat},
    shared::SharedRows,
};

/// A body comes to rest once it approaches no faster than it gains speed in this many seconds.
/// A fixed speed would instead drain a slow gas.
const SETTLING_TIME: f32 = 0.03;

/// Nothing slower than this bounces, in m/s.
const MIN_BOUNCE_SPEED: f32 = 0.001;

pub(super) struct Bounce<'a> {
    velocities: SharedRows<'a>,
    unpushed: SharedRows<'a>,
    moves: SharedRows<'a>,
    constants: &'a [Constants],
    seconds: f32,
    min_speed: f32,
    fired: AtomicBool,
}

impl<'a> Bounce<'a> {
    pub fn new([velocities, unpushed, moves]: [SharedRows<'a>; 3], constants: &'a [Constants], step: &Step) -> Self {
        let (seconds, min_speed) = (step.substep_seconds, step.meters(MIN_BOUNCE_SPEED));
        Self { velocities, unpushed, moves, constants, seconds, min_speed, fired: AtomicBool::new(false) }
    }

    /// Whether anything bounced since the last call.
    pub fn take_fired(&self) -> bool {
        self.fired.swap(false, Ordering::Relaxed)
    }
}

impl Kernel for Bounce<'_> {
    #[inline(always)]
    fn run<S: Simd, const POINTS: usize>(&self, simd: S, batch: &mut Batch<POINTS>) {
        let (zero, seconds) = (splat(simd, 0.0), splat(simd, self.seconds));
        let restitution = batch.restitution.load(simd);
        let bouncy = restitution.simd_gt(zero);
        if !bouncy.any_true() {
            return;
        }
        let mut velocities = batch.gather(simd, |body| self.velocities.get(body));
        let mut moves = batch.gather(simd, |body| self.moves.get(body));
        let [first, second] = batch.gather(simd, |body| self.constants[body as usize].pull).0;
        let normal = batch.normal_line(simd, 0);
        let fall = (second[0] * second[3] - first[0] * first[3]) * normal.x
            + (second[1] * second[3] - first[1] * first[3]) * normal.y;
        let pull = max(first[0] * first[0] + first[1] * first[1], second[0] * second[0] + second[1] * second[1]).sqrt();
        let threshold = pull * SETTLING_TIME + self.min_speed;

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
        let fires = lands[0] | lands[POINTS - 1];
        if !fires.any_true() {
            return;
        }
        let one = splat(simd, 1.0);
        let mut demands = [Demand::none(simd); POINTS];
        for index in 0..POINTS {
            let at_impact = speeds[index] + fall * (seconds * 0.5 + time);
            let rigid = -(restitution + one) * at_impact * batch.points[index].axis.mass.load(simd);
            demands[index] = Demand { old: zero, rigid, firmness: only(lands[index], one) };
        }

        let weights = batch.weights(simd);
        let impulses = batch.share_out(simd, demands);
        let mut change = Sides::zero(simd);
        let mut pressure = zero;
        for (index, impulse) in impulses.into_iter().enumerate() {
            change.apply(impulse, &batch.normal_line(simd, index), &weights);
            pressure += impulse;
        }
        batch.total_impulse = (batch.total_impulse.load(simd) + pressure).into();
        let surface = batch.surface_line(simd);
        let (sliding, limit) = (
            velocities.along(&surface) + change.along(&surface) - batch.slip.load(simd),
            pressure * batch.friction.load(simd),
        );
        change.apply(min(max(-batch.surface.mass.load(simd) * sliding, -limit), limit), &surface, &weights);

        // The whole substep will run at the new velocity, so take back the part before the impact.
        let mut unpushed = batch.gather(simd, |body| self.unpushed.get(body));
        velocities.add_scaled(&change, one);
        unpushed.add_scaled(&change, one);
        moves.add_scaled(&change, -time);
        batch.scatter(simd, &velocities, self.velocities);
        batch.scatter(simd, &unpushed, self.unpushed);
        batch.scatter(simd, &moves, self.moves);
        self.fired.store(true, Ordering::Relaxed);
    }
}
