//! Solves each chain of distance links directly: Newton's method on a tridiagonal system, as in
//! Goldenthal and others' fast projection.

use bevy::math::{Vec2, Vec3, Vec3Swizzles};

use super::rows::{Reach, Rows, Tether, Thrust, is_a_jump};
use crate::{
    engine::{
        Bodies, Step,
        links::{DistanceKind, Link, Load, Memory, Rule},
    },
    geometry::math::{clamp, max, min},
};

/// Most chains need one or two. A heavy load that snaps a light chain taut needs all of them.
const NEWTON_STEPS: usize = 16;

/// A chain between two anchors may have no solution, and more steps would only pull it into a zigzag.
const SPANNING_NEWTON_STEPS: usize = 4;

/// Newton's method stops once every link is within this share of its length.
const TOLERANCE: f32 = 1e-4;

/// A chain that is pulled straight between two anchors has singular equations. This much give, and
/// more for each unit of strain, keeps its load sane, and lets one that can't reach come to rest.
const GIVE: f32 = 2e-3;
const GIVE_PER_STRAIN: f32 = 1.0;

/// Any other chain gets just enough that rounding leaves no pivot at 0.
const ROUNDING_GIVE: f32 = 1e-6;

/// A chain that touches something corrects this share of its standing error in a substep, at up to
/// this many m/s. Correcting it all would fight the contact.
const TOUCHING_SHARE: f32 = 0.2;
const TOUCHING_SPEED: f32 = 2.0;

/// Tension straightens a link like a spring. From this stiffness on, measured in substeps, it pulls
/// along where the link is going and not where it is, which is stable but damps it.
const STIFF: f32 = 0.05;

/// A rope that is slack by more than this share of its length sits a Newton step out.
const SLACK: f32 = 0.05;

/// How often a chain is solved again after ropes have let go.
const RELEASES: usize = 3;

/// An excess shrinks at least by this many times its own size in a second.
const EXCESS_DECAY: f32 = 4.0;

/// A distance link within a step.
#[derive(Clone)]
pub(super) struct Strand {
    pub slot: u32,
    flipped: bool,
    tether: Tether,
    kind: DistanceKind,
    length: f32,
    /// The length to keep at the start of the step, and how fast that changes.
    goal: f32,
    goal_speed: f32,
    /// The part of that speed which is motion.
    reel_speed: f32,
    excess: f32,
    /// In this substep. It pulls the ends together.
    impulse: f32,
    total_impulse: f32,
    /// As of the bodies' last move.
    start: Reach,
    distance: f32,
}

/// `firmness · (the change in closing speed) + give · (the change in impulse) = demand`.
#[derive(Clone, Copy, Default)]
struct Equation {
    thrust: Thrust,
    lightness: f32,
    firmness: f32,
    give: f32,
    demand: f32,
    /// The working of the solve, and then its answer.
    ratio: f32,
    change: f32,
}

impl Equation {
    #[inline]
    fn rigid(thrust: Thrust, strand: &Strand, rows: &Rows, demand: f32) -> Self {
        let lightness = thrust.coupling(&thrust, &strand.tether, rows);
        let equation = Self { thrust, lightness, firmness: 1.0, demand, ..Self::default() };
        if lightness > 0.0 { equation } else { equation.fixed(0.0) }
    }

    #[inline]
    fn fixed(self, change: f32) -> Self {
        Self { firmness: 0.0, give: 1.0, demand: change, ..self }
    }
}

#[derive(Clone, Default)]
pub(super) struct ChainSolver {
    strands: Vec<Strand>,
    /// Where each chain ends in `strands`, and whether it touches anything.
    chains: Vec<(usize, bool)>,
    is_touching: bool,
    equations: Vec<Equation>,
}

impl ChainSolver {
    pub fn clear(&mut self) {
        self.strands.clear();
        self.chains.clear();
    }

    pub fn strands(&self) -> &[Strand] {
        &self.strands
    }

    /// `count` is how many links the chain has.
    pub fn add(
        &mut self,
        (slot, flipped): (u32, bool),
        link: &Link,
        count: usize,
        bodies: &Bodies,
        rows: &mut Rows,
        step: &Step,
    ) {
        let (&Rule::Distance { length, kind }, memory) = (&link.spec.rule, &link.memory) else { return };
        let tether = Tether::new([flipped, !flipped].map(|side| rows.grip(link, side.into(), bodies, step)));
        let start = tether.reach(rows, 0.0);
        let distance = start.gap.length();

        let is_new = memory.ends.is_empty();
        let reeled = if is_new || is_a_jump(length - memory.length, step) { 0.0 } else { length - memory.length };
        let error = distance - (length - reeled);
        let mut excess = if is_new || is_a_jump(error - memory.excess, step) { error } else { memory.excess };
        match kind {
            DistanceKind::Rod => {}
            DistanceKind::Rope => excess = clamp(excess, 0.0, max(error, 0.0)),
            DistanceKind::Spring(_) => excess = 0.0,
        }
        let closing = max(step.settings.push_out_speed / count as f32, EXCESS_DECAY * excess.abs()) * step.seconds;
        let closed = clamp(excess, -closing, closing);

        self.is_touching |= tether.rows.iter().any(|&row| rows.has_contacts(row));
        self.strands.push(Strand {
            slot,
            flipped,
            tether,
            kind,
            length,
            goal: length - reeled + excess,
            goal_speed: (reeled - closed) / step.seconds,
            reel_speed: reeled / step.seconds,
            excess: excess - closed,
            impulse: memory.forces[0].x * step.substep_seconds,
            total_impulse: 0.0,
            start,
            distance,
        });
        // A pin passes nothing on.
        if rows.lightness(tether.rows[1]) == Vec3::ZERO {
            self.end_chain();
        }
    }

    pub fn end_chain(&mut self) {
        if self.chains.last().map_or(0, |chain| chain.0) < self.strands.len() {
            self.chains.push((self.strands.len(), core::mem::take(&mut self.is_touching)));
        }
    }

    fn for_each_chain(&mut self, mut work: impl FnMut(Chain)) {
        let mut start = 0;
        for &(end, is_touching) in &self.chains {
            work(Chain { strands: &mut self.strands[start..end], equations: &mut self.equations, is_touching });
            start = end;
        }
    }

    pub fn hold(&mut self, rows: &mut Rows, elapsed: f32, step: &Step) {
        self.for_each_chain(|mut chain| chain.hold(rows, elapsed, step));
    }

    pub fn relax(&mut self, rows: &mut Rows) {
        self.for_each_chain(|mut chain| chain.relax(rows));
    }
}

struct Chain<'a> {
    strands: &'a mut [Strand],
    equations: &'a mut Vec<Equation>,
    is_touching: bool,
}

impl Chain<'_> {
    fn hold(&mut self, rows: &mut Rows, elapsed: f32, step: &Step) {
        let seconds = step.substep_seconds;
        for newton_step in 0..if self.is_spanning(rows) { SPANNING_NEWTON_STEPS } else { NEWTON_STEPS } {
            self.equations.clear();
            let (mut worst, mut strain_sum) = (0.0, 0.0);
            for strand in self.strands.iter_mut() {
                let ahead = strand.tether.reach(rows, seconds);
                let distance = ahead.gap.length();
                let thrust = if newton_step == 0 {
                    strand.first_thrust(&ahead, rows, seconds)
                } else {
                    thrust(&ahead, distance)
                };
                let standing = strand.distance - (strand.goal + strand.goal_speed * elapsed);
                let kept = if self.is_touching { strand.error_to_keep(standing, step) } else { 0.0 };
                let error = distance - (strand.goal + strand.goal_speed * (elapsed + seconds)) - kept;
                let strain = error / max(strand.length, strand.goal);

                let mut equation = Equation::rigid(thrust, strand, rows, error / seconds);
                match strand.kind {
                    DistanceKind::Spring(spring) if equation.lightness > 0.0 => {
                        let [stiffness, resistance] = spring.gains(seconds).map(|gain| gain / equation.lightness);
                        let wanted = stiffness * standing + resistance * (error + kept - standing) / seconds;
                        (equation.firmness, equation.give, equation.demand) =
                            (resistance, 1.0, wanted - strand.impulse);
                    }
                    DistanceKind::Rope if strand.impulse <= 0.0 && strain <= 0.0 => {
                        equation = if strain < -SLACK { equation.fixed(0.0) } else { equation };
                    }
                    _ if equation.lightness > 0.0 => {
                        (worst, strain_sum) = (max(worst, strain.abs()), strain_sum + strain)
                    }
                    _ => {}
                }
                self.equations.push(equation);
            }
            if newton_step > 0 && worst < TOLERANCE {
                return;
            }
            self.solve(rows, strain_sum);
        }
    }

    fn relax(&mut self, rows: &mut Rows) {
        self.equations.clear();
        let mut strain_sum = 0.0;
        for strand in self.strands.iter_mut() {
            strand.start = strand.tether.reach(rows, 0.0);
            strand.distance = strand.start.gap.length();
            let thrust = thrust(&strand.start, strand.distance);
            let equation =
                Equation::rigid(thrust, strand, rows, thrust.speed(&strand.tether, rows) - strand.reel_speed);
            let is_rigid =
                strand.kind == DistanceKind::Rod || (strand.kind == DistanceKind::Rope && strand.impulse > 0.0);
            strain_sum += if is_rigid { strand.distance / (strand.length + strand.excess) - 1.0 } else { 0.0 };
            self.equations.push(if is_rigid { equation } else { equation.fixed(0.0) });
        }
        self.solve(rows, strain_sum);
        self.strands.iter_mut().for_each(|strand| strand.total_impulse += strand.impulse);
    }

    /// Whether it runs between two ends that don't yield.
    fn is_spanning(&self, rows: &Rows) -> bool {
        let is_anchored = |row: u32| rows.lightness(row).xy().min_element() == 0.0;
        matches!(&*self.strands, [first, .., last] if is_anchored(first.tether.rows[0]) && is_anchored(last.tether.rows[1]))
    }

    /// Finds and applies the impulses, with no rope pushing.
    fn solve(&mut self, rows: &mut Rows, strain_sum: f32) {
        let count = self.strands.len();
        let strain = (strain_sum / count as f32).abs();
        let softening =
            if self.is_spanning(rows) { (1.0 + GIVE) * (1.0 + GIVE_PER_STRAIN * strain) } else { 1.0 + ROUNDING_GIVE };
        for _ in 0..=RELEASES {
            self.eliminate(rows, softening);
            let mut released = false;
            for (strand, equation) in self.strands.iter().zip(self.equations.iter_mut()) {
                if strand.kind == DistanceKind::Rope
                    && equation.firmness > 0.0
                    && strand.impulse + equation.change < 0.0
                {
                    *equation = Equation { change: -strand.impulse, ..equation.fixed(-strand.impulse) };
                    released = true;
                }
            }
            if !released {
                break;
            }
        }
        for (strand, equation) in self.strands.iter_mut().zip(self.equations.iter()) {
            if equation.change.is_finite() {
                strand.impulse += equation.change;
                equation.thrust.apply(-equation.change, &strand.tether, rows);
            }
        }
    }

    /// Thomas's algorithm.
    fn eliminate(&mut self, rows: &Rows, softening: f32) {
        let (mut below, mut ratio, mut change) = (0.0, 0.0, 0.0);
        for index in 0..self.equations.len() {
            let shared = self.equations[index].thrust.0[1] * rows.lightness(self.strands[index].tether.rows[1]);
            let above = self.equations.get(index + 1).map_or(0.0, |next| shared.dot(next.thrust.0[0]));
            let equation = &mut self.equations[index];
            let pivot = equation.firmness * (equation.lightness * softening - below * ratio) + equation.give;
            let inverse = 1.0 / pivot;
            ratio = equation.firmness * above * inverse;
            change = (equation.demand - equation.firmness * below * change) * inverse;
            (equation.ratio, equation.change, below) = (ratio, change, above);
        }
        let mut next = 0.0;
        for equation in self.equations.iter_mut().rev() {
            equation.change -= equation.ratio * next;
            next = equation.change;
        }
    }
}

#[inline(always)]
fn thrust(reach: &Reach, distance: f32) -> Thrust {
    Thrust::along(if distance > 0.0 { reach.gap / distance } else { Vec2::NEG_Y }, reach.arms)
}

impl Strand {
    /// Starts the substep's impulse afresh.
    #[inline]
    fn first_thrust(&mut self, ahead: &Reach, rows: &Rows, seconds: f32) -> Thrust {
        let lightness = |side: usize| {
            let weights = rows.lightness(self.tether.rows[side]);
            let arm = self.start.arms[side].length_squared();
            weights.xy().max_element() + if arm > 0.0 { weights.z * (arm + arm.sqrt() * self.distance) } else { 0.0 }
        };
        let stiffness = (lightness(0) + lightness(1)) * core::mem::take(&mut self.impulse).abs() * seconds;
        let share = clamp(stiffness / (STIFF * max(self.distance, f32::MIN_POSITIVE)) - 1.0, 0.0, 1.0);
        if share == 0.0 {
            return thrust(&self.start, self.distance);
        }
        let arms = [0, 1].map(|side| self.start.arms[side].lerp(ahead.arms[side], share));
        let gap = self.start.gap.lerp(ahead.gap, share);
        thrust(&Reach { gap, arms }, gap.length())
    }

    #[inline]
    fn error_to_keep(&self, standing: f32, step: &Step) -> f32 {
        let most = step.meters(TOUCHING_SPEED) * step.substep_seconds;
        let standing = if self.kind == DistanceKind::Rope { max(standing, 0.0) } else { standing };
        standing - max(min(TOUCHING_SHARE * standing, most), -most)
    }

    pub fn store(&self, memory: &mut Memory, rows: &mut Rows, step: &Step) {
        let tension = self.total_impulse / step.seconds;
        let outward = self.start.gap.normalize_or_zero() * if self.flipped { -1.0 } else { 1.0 };
        memory.load = Load { force: outward * -tension, torque: 0.0, tension };
        (memory.length, memory.excess) = (self.length, self.excess);
        memory.forces[0].x = self.impulse / step.substep_seconds;
        if self.kind != DistanceKind::Rope || self.impulse > 0.0 {
            self.tether.rows.into_iter().for_each(|row| rows.mark_held(row));
        }
    }
}
