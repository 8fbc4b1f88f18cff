//! What each distance link asks for, before the bodies move and after.

use bevy::math::Vec2;
use fearless_simd::{Simd, prelude::*};

use super::{rows::LinkRow, solver::ChainPass, tridiagonal::ChainNode};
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
struct Span<S: Simd> {
    gap: [Wide<S>; 2],
    arms: [[Wide<S>; 2]; 2],
    distance: Wide<S>,
}

impl<S: Simd> Span<S> {
    #[inline(always)]
    fn new([x, y]: [Wide<S>; 2], arms: [[Wide<S>; 2]; 2]) -> Self {
        Self { gap: [x, y], arms, distance: (x * x + y * y).sqrt() }
    }

    /// Ends on one spot part downwards.
    #[inline(always)]
    fn direction(&self) -> [Wide<S>; 2] {
        let apart = self.distance.simd_gt(0.0);
        let down = splat(self.distance.simd, -1.0);
        [only(apart, self.gap[0] / self.distance), apart.select(self.gap[1] / self.distance, down)]
    }
}

impl<S: Simd, const ARMS: bool> ChainPass<'_, S, ARMS> {
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn run_newton(&mut self, elapsed: f32) {
        let mut active = self.link_rows.awake;
        for newton_step in 0..NEWTON_STEPS {
            if newton_step == SPANNING_NEWTON_STEPS {
                active = active & !self.link_rows.spanning;
            }
            if !active.any() {
                return;
            }
            let (worst, strain_sum) = self.prepare_equations(newton_step == 0, elapsed);
            if newton_step > 0 {
                active = active & !LaneSet::of(worst.simd_lt(TOLERANCE));
            }
            if active.any() {
                self.solve(active, strain_sum);
            }
        }
    }

    /// Returns each chain's worst strain, and the sum of its strains.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn prepare_equations(&mut self, is_first: bool, elapsed: f32) -> (Wide<S>, Wide<S>) {
        let simd = self.simd;
        let seconds = self.step.substep_seconds;
        let zero = splat(self.simd, 0.0);
        let rate = 1.0 / seconds;
        let touching = self.link_rows.touching & self.link_rows.awake;
        let mut worst = zero;
        let mut strain_sum = zero;
        let links = self.link_rows.all.iter_mut().zip(&mut self.system.equations);
        for ((row, equation), chain_nodes) in links.zip(self.system.chain_nodes.windows(2)) {
            let ends = [&chain_nodes[0], &chain_nodes[1]];
            if is_first && self.link_rows.skipped_relax {
                Self::measure(simd, row, ends);
                row.total_impulse = (row.total_impulse.load(simd) + row.impulse.load(simd)).into();
            }
            let ahead = Self::reach(simd, row, ends, seconds);
            let along = if is_first { Self::first_reach(row, &ahead, ends, seconds) } else { ahead };
            let inverse_mass = equation.aim::<S, ARMS>(along.direction(), &along.arms, ends);

            let goal = row.goal.load(simd);
            let goal_speed = row.goal_speed.load(simd);
            let standing = row.distance.load(simd) - (goal + goal_speed * elapsed);
            let full_error = ahead.distance - (goal + goal_speed * (elapsed + seconds));
            let kept =
                if touching.any() { only(touching.mask(simd), error_to_keep(row, standing, self.step)) } else { zero };
            let error = full_error - kept;
            let strain = error * row.strain_scale.load(simd);

            let movable = inverse_mass.simd_gt(zero);
            let mut rigid = (row.live & !row.springs).mask(simd) & movable;
            let mut strained = rigid;
            if row.ropes.any() {
                let idle = row.ropes.mask(simd) & row.impulse.load(simd).simd_le(zero) & strain.simd_le(zero);
                rigid &= !(idle & strain.simd_lt(-SLACK));
                strained &= !idle;
            }
            equation.hold_rigidly(rigid, error * rate);
            if row.springs.any() {
                let gains = Gains { stiffness: row.gains.stiffness.load(simd), damping: row.gains.damping.load(simd) };
                let spring = gains.row(standing, inverse_mass.inverse(), seconds);
                let pull = -spring.unbounded_impulse((full_error - standing) * rate);
                equation.hold_softly(row.springs.mask(simd) & movable, spring.stiffness, pull - row.impulse.load(simd));
            }
            let strain = only(strained, strain);
            worst = max(worst, strain.abs());
            strain_sum += strain;
        }
        (worst, strain_sum)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn relax(&mut self) {
        let simd = self.simd;
        let mut strain_sum = splat(self.simd, 0.0);
        let links = self.link_rows.all.iter_mut().zip(&mut self.system.equations);
        for ((row, equation), chain_nodes) in links.zip(self.system.chain_nodes.windows(2)) {
            let ends = [&chain_nodes[0], &chain_nodes[1]];
            let now = Self::measure(simd, row, ends);
            let inverse_mass = equation.aim::<S, ARMS>(now.direction(), &now.arms, ends);
            let rigid = (row.holding(simd) & !row.springs).mask(simd);
            let demand = equation.parting_speed::<S, ARMS>(simd, ends) - row.reel_speed.load(simd);
            equation.hold_rigidly(rigid & inverse_mass.simd_gt(0.0), demand);
            strain_sum += only(rigid, now.distance * row.end_scale.load(simd) - 1.0);
        }
        self.solve(self.link_rows.awake, strain_sum);
        for row in &mut self.link_rows.all {
            row.total_impulse = (row.total_impulse.load(simd) + row.impulse.load(simd)).into();
        }
    }

    /// Stores where the links are after the bodies' last move.
    #[inline(always)]
    fn measure(simd: S, row: &mut LinkRow, ends: [&ChainNode; 2]) -> Span<S> {
        let now = Self::reach(simd, row, ends, 0.0);
        row.gap = [now.gap[0].into(), now.gap[1].into()];
        row.distance = now.distance.into();
        if ARMS {
            let [first, second] = now.arms;
            row.turned_arms = [[first[0].into(), first[1].into()], [second[0].into(), second[1].into()]];
        }
        now
    }

    /// After the move so far in this step, and `ahead` seconds more.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn reach(simd: S, row: &LinkRow, ends: [&ChainNode; 2], ahead: f32) -> Span<S> {
        let zero = splat(simd, 0.0);
        let mut moves = [[zero; 3]; 2];
        let mut arms = [[zero; 2]; 2];
        for side in 0..2 {
            for (way, moved) in moves[side].iter_mut().enumerate() {
                *moved = ends[side].moved[way].load(simd) + ends[side].velocity[way].load(simd) * ahead;
            }
            if ARMS {
                arms[side] = load_both(simd, &turned(&row.arms[side], &moves[side][2].into()));
            }
        }
        let mut gap = load_both(simd, &row.span);
        for axis in 0..2 {
            let parted = moves[1][axis] - moves[0][axis];
            gap[axis] += if ARMS { parted + (arms[1][axis] - arms[0][axis]) } else { parted };
        }
        Span::new(gap, arms)
    }

    /// What to pull along in the first Newton step. It starts the substep's impulse afresh.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn first_reach(row: &mut LinkRow, ahead: &Span<S>, ends: [&ChainNode; 2], seconds: f32) -> Span<S> {
        let simd = ahead.distance.simd;
        let zero = splat(ahead.distance.simd, 0.0);
        let distance = row.distance.load(simd);
        let mut gap = load_both(simd, &row.gap);
        let mut arms = [load_both(simd, &row.turned_arms[0]), load_both(simd, &row.turned_arms[1])];
        // A tension `T` resists a sideways move with the stiffness `T / L`, and a turn of an arm `r` with `T·(r + r² / L)`.
        let mut inverse_mass = zero;
        for side in 0..2 {
            let inverse_masses = &ends[side].inverse_mass;
            let [x, y] = arms[side];
            inverse_mass += max(inverse_masses[0].load(simd), inverse_masses[1].load(simd));
            if ARMS {
                let square = x * x + y * y;
                inverse_mass +=
                    only(square.simd_gt(zero), inverse_masses[2].load(simd) * (square + square.sqrt() * distance));
            }
        }
        let stiffness = inverse_mass * core::mem::take(&mut row.impulse).load(simd).abs() * seconds;
        let share = stiffness / (max(distance, splat(simd, f32::MIN_POSITIVE / STIFF)) * STIFF) - 1.0;
        let share = clamp(share, zero, splat(simd, 1.0));
        for axis in 0..2 {
            gap[axis] = towards(gap[axis], ahead.gap[axis], share);
            arms[0][axis] = towards(arms[0][axis], ahead.arms[0][axis], share);
            arms[1][axis] = towards(arms[1][axis], ahead.arms[1][axis], share);
        }
        Span::new(gap, arms)
    }
}

#[inline(always)]
fn towards<S: Simd>(from: Wide<S>, to: Wide<S>, share: Wide<S>) -> Wide<S> {
    from + (to - from) * share
}

#[inline(always)]
fn error_to_keep<S: Simd>(row: &LinkRow, standing: Wide<S>, step: &Step) -> Wide<S> {
    let simd = standing.simd;
    let most = step.meters(TOUCHING_SPEED) * step.substep_seconds;
    let standing = row.ropes.mask(simd).select(max(standing, splat(simd, 0.0)), standing);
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
