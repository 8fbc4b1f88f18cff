//! What each distance link asks for, before the bodies move and after.

use bevy::math::Vec2;
use fearless_simd::{Simd, prelude::*};

use super::{rows::Strand, solver::Chains, tridiagonal::Knot};
use crate::{
    engine::{
        constraint::spring::Gains,
        simd::{LANES, LaneSet, Lanes, Real, Wide, clamp, load_both, max, only, splat},
        time_step::Step,
    },
    geometry::Rotor,
};

/// Most chains need one or two. A heavy load that snaps a light chain taut needs all of them.
const NEWTON_STEPS: usize = 16;

/// A chain between two anchors may have no solution, and more steps would only pull it into a zigzag.
const SPANNING_NEWTON_STEPS: usize = 4;

/// Newton's method stops once every link is within this share of its length.
const TOLERANCE: f32 = 1e-4;

/// A chain that touches something corrects this share of its standing error in a substep, at up to
/// this many m/s. Correcting it all would fight the contact.
const TOUCHING_SHARE: f32 = 0.2;
const TOUCHING_SPEED: f32 = 2.0;

/// Tension straightens a link like a spring. From this stiffness on, measured in substeps, it pulls
/// along where the link is going and not where it is, which is stable but damps it.
const STIFF: f32 = 0.05;

/// A rope that is slack by more than this share of its length sits a Newton step out.
const SLACK: f32 = 0.05;

/// Links at some moment.
#[derive(Clone, Copy)]
struct Reach<S: Simd> {
    gap: [Wide<S>; 2],
    arms: [[Wide<S>; 2]; 2],
    distance: Wide<S>,
}

impl<S: Simd> Reach<S> {
    #[inline(always)]
    fn new([x, y]: [Wide<S>; 2], arms: [[Wide<S>; 2]; 2]) -> Self {
        Self { gap: [x, y], arms, distance: (x * x + y * y).sqrt() }
    }

    /// Ends on one spot part downwards.
    #[inline(always)]
    fn direction(&self) -> [Wide<S>; 2] {
        let (apart, down) = (self.distance.simd_gt(0.0), splat(self.distance.simd, -1.0));
        [only(apart, self.gap[0] / self.distance), apart.select(self.gap[1] / self.distance, down)]
    }
}

impl<S: Simd, const ARMS: bool> Chains<'_, S, ARMS> {
    #[inline(always)]
    pub(super) fn hold(&mut self, elapsed: f32) {
        let mut active = self.strands.awake;
        for newton_step in 0..NEWTON_STEPS {
            if newton_step == SPANNING_NEWTON_STEPS {
                active = active & !self.strands.spanning;
            }
            if !active.any() {
                return;
            }
            let (worst, strain_sum) = self.pose_equations(newton_step == 0, elapsed);
            if newton_step > 0 {
                active = active & !LaneSet::of(worst.simd_lt(TOLERANCE));
            }
            if active.any() {
                self.solve(active, strain_sum);
            }
        }
    }

    /// Returns each chain's worst strain, and the sum of its strains.
    #[inline(always)]
    fn pose_equations(&mut self, is_first: bool, elapsed: f32) -> (Wide<S>, Wide<S>) {
        let (simd, seconds, zero) = (self.simd, self.step.substep_seconds, splat(self.simd, 0.0));
        let (rate, touching) = (1.0 / seconds, self.strands.touching & self.strands.awake);
        let (mut worst, mut strain_sum) = (zero, zero);
        let links = self.strands.all.iter_mut().zip(&mut self.system.equations);
        for ((strand, equation), knots) in links.zip(self.system.knots.windows(2)) {
            let ends = [&knots[0], &knots[1]];
            if is_first && self.strands.skipped_relax {
                Self::measure(simd, strand, ends);
                strand.total_impulse = (strand.total_impulse.load(simd) + strand.impulse.load(simd)).into();
            }
            let ahead = Self::reach(simd, strand, ends, seconds);
            let along = if is_first { Self::first_reach(strand, &ahead, ends, seconds) } else { ahead };
            let lightness = equation.aim::<S, ARMS>(along.direction(), &along.arms, ends);

            let (goal, goal_speed) = (strand.goal.load(simd), strand.goal_speed.load(simd));
            let standing = strand.distance.load(simd) - (goal + goal_speed * elapsed);
            let full_error = ahead.distance - (goal + goal_speed * (elapsed + seconds));
            let kept = if touching.any() {
                only(touching.mask(simd), error_to_keep(strand, standing, self.step))
            } else {
                zero
            };
            let error = full_error - kept;
            let strain = error * strand.strain_scale.load(simd);

            let movable = lightness.simd_gt(zero);
            let mut rigid = (strand.live & !strand.springs).mask(simd) & movable;
            let mut strained = rigid;
            if strand.ropes.any() {
                let idle = strand.ropes.mask(simd) & strand.impulse.load(simd).simd_le(zero) & strain.simd_le(zero);
                (rigid, strained) = (rigid & !(idle & strain.simd_lt(-SLACK)), strained & !idle);
            }
            equation.hold_rigidly(rigid, error * rate);
            if strand.springs.any() {
                let gains =
                    Gains { stiffness: strand.gains.stiffness.load(simd), damping: strand.gains.damping.load(simd) };
                let row = gains.row(standing, lightness.inverse(), seconds);
                let pull = -row.unbounded_impulse((full_error - standing) * rate);
                equation.hold_softly(
                    strand.springs.mask(simd) & movable,
                    row.stiffness,
                    pull - strand.impulse.load(simd),
                );
            }
            let strain = only(strained, strain);
            (worst, strain_sum) = (max(worst, strain.abs()), strain_sum + strain);
        }
        (worst, strain_sum)
    }

    #[inline(always)]
    pub(super) fn relax(&mut self) {
        let (simd, mut strain_sum) = (self.simd, splat(self.simd, 0.0));
        let links = self.strands.all.iter_mut().zip(&mut self.system.equations);
        for ((strand, equation), knots) in links.zip(self.system.knots.windows(2)) {
            let ends = [&knots[0], &knots[1]];
            let now = Self::measure(simd, strand, ends);
            let lightness = equation.aim::<S, ARMS>(now.direction(), &now.arms, ends);
            let rigid = (strand.holding(simd) & !strand.springs).mask(simd);
            let demand = equation.parting_speed::<S, ARMS>(simd, ends) - strand.reel_speed.load(simd);
            equation.hold_rigidly(rigid & lightness.simd_gt(0.0), demand);
            strain_sum += only(rigid, now.distance * strand.end_scale.load(simd) - 1.0);
        }
        self.solve(self.strands.awake, strain_sum);
        for strand in &mut self.strands.all {
            strand.total_impulse = (strand.total_impulse.load(simd) + strand.impulse.load(simd)).into();
        }
    }

    /// Stores where the links are after the bodies' last move.
    #[inline(always)]
    fn measure(simd: S, strand: &mut Strand, ends: [&Knot; 2]) -> Reach<S> {
        let now = Self::reach(simd, strand, ends, 0.0);
        (strand.gap, strand.distance) = ([now.gap[0].into(), now.gap[1].into()], now.distance.into());
        if ARMS {
            let [first, second] = now.arms;
            strand.turned_arms = [[first[0].into(), first[1].into()], [second[0].into(), second[1].into()]];
        }
        now
    }

    /// After the move so far in this step, and `ahead` seconds more.
    #[inline(always)]
    fn reach(simd: S, strand: &Strand, ends: [&Knot; 2], ahead: f32) -> Reach<S> {
        let zero = splat(simd, 0.0);
        let (mut moves, mut arms) = ([[zero; 3]; 2], [[zero; 2]; 2]);
        for side in 0..2 {
            for (way, moved) in moves[side].iter_mut().enumerate() {
                *moved = ends[side].moved[way].load(simd) + ends[side].velocity[way].load(simd) * ahead;
            }
            if ARMS {
                arms[side] = load_both(simd, &turned(&strand.arms[side], &moves[side][2].into()));
            }
        }
        let mut gap = load_both(simd, &strand.span);
        for axis in 0..2 {
            let parted = moves[1][axis] - moves[0][axis];
            gap[axis] += if ARMS { parted + (arms[1][axis] - arms[0][axis]) } else { parted };
        }
        Reach::new(gap, arms)
    }

    /// What to pull along in the first Newton step. It starts the substep's impulse afresh.
    #[inline(always)]
    fn first_reach(strand: &mut Strand, ahead: &Reach<S>, ends: [&Knot; 2], seconds: f32) -> Reach<S> {
        let (simd, zero) = (ahead.distance.simd, splat(ahead.distance.simd, 0.0));
        let (distance, mut gap) = (strand.distance.load(simd), load_both(simd, &strand.gap));
        let mut arms = [load_both(simd, &strand.turned_arms[0]), load_both(simd, &strand.turned_arms[1])];
        let mut lightness = zero;
        for side in 0..2 {
            let (weights, [x, y]) = (&ends[side].lightness, arms[side]);
            lightness += max(weights[0].load(simd), weights[1].load(simd));
            if ARMS {
                let square = x * x + y * y;
                lightness += only(square.simd_gt(zero), weights[2].load(simd) * (square + square.sqrt() * distance));
            }
        }
        let stiffness = lightness * core::mem::take(&mut strand.impulse).load(simd).abs() * seconds;
        let share = stiffness / (max(distance, splat(simd, f32::MIN_POSITIVE / STIFF)) * STIFF) - 1.0;
        let share = clamp(share, zero, splat(simd, 1.0));
        for axis in 0..2 {
            gap[axis] = towards(gap[axis], ahead.gap[axis], share);
            arms[0][axis] = towards(arms[0][axis], ahead.arms[0][axis], share);
            arms[1][axis] = towards(arms[1][axis], ahead.arms[1][axis], share);
        }
        Reach::new(gap, arms)
    }
}

#[inline(always)]
fn towards<S: Simd>(from: Wide<S>, to: Wide<S>, share: Wide<S>) -> Wide<S> {
    from + (to - from) * share
}

#[inline(always)]
fn error_to_keep<S: Simd>(strand: &Strand, standing: Wide<S>, step: &Step) -> Wide<S> {
    let (simd, most) = (standing.simd, step.meters(TOUCHING_SPEED) * step.substep_seconds);
    let standing = strand.ropes.mask(simd).select(max(standing, splat(simd, 0.0)), standing);
    standing - clamp(standing * TOUCHING_SHARE, splat(simd, -most), splat(simd, most))
}

#[inline(never)]
fn turned(arms: &[Lanes; 2], angles: &Lanes) -> [Lanes; 2] {
    let mut turned = *arms;
    for lane in 0..LANES {
        let arm = Vec2::new(arms[0].0[lane], arms[1].0[lane]);
        if arm != Vec2::ZERO {
            (turned[0].0[lane], turned[1].0[lane]) = Rotor::from_angle(angles.0[lane]).rotate(arm).into();
        }
    }
    turned
}
