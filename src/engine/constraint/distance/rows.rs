//! Distance links within a step: how they start it, and what they leave for the next.

use bevy::math::{Vec2, Vec4};
use fearless_simd::{Simd, prelude::*};

use super::{batches::ChainBatch, solver::ChainPass};
use crate::engine::{
    body::{Bodies, BodyId},
    constraint::{
        ends::{LinkEnds, longest_move},
        joint::Layout,
        spring::Gains,
        sweep::{ContactCounts, Strain, strained_lanes},
    },
    parallel::RowIndices,
    simd::{LANES, LaneSet, Lanes, Real, Vector, Wide, clamp, columns, load_both, max, only, splat},
};

/// An excess shrinks at least by this many times its own size in a second.
const EXCESS_DECAY: f32 = 4.0;

/// A segment within a step. The fields that most need are first.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct LinkRow {
    pub live: LaneSet,
    pub ropes: LaneSet,
    pub springs: LaneSet,
    /// From one centre of mass to the next, as the step starts.
    pub span: [Lanes; 2],
    /// From one anchor to the next, as of the bodies' last move.
    pub gap: [Lanes; 2],
    pub distance: Lanes,
    /// The length to keep at the start of the step, and how fast that changes.
    pub goal: Lanes,
    pub goal_speed: Lanes,
    /// The part of that speed which is motion.
    pub reel_speed: Lanes,
    /// The inverse of the length that strain is measured by.
    pub strain_scale: Lanes,
    /// The inverse of the length to keep at the end of the step.
    pub end_scale: Lanes,
    /// In this substep. It pulls the ends together.
    pub impulse: Lanes,
    pub total_impulse: Lanes,
    pub gains: Gains<Lanes>,
    /// From each centre of mass to its anchor: as the step starts, and as of the last move.
    pub arms: [[Lanes; 2]; 2],
    pub turned_arms: [[Lanes; 2]; 2],
}

/// A [`LinkRow`] for the direct solver.
pub(crate) struct LentLink {
    pub rows: [u32; 2],
    pub layout: Layout<f64>,
    pub is_rope: bool,
    pub spring: Option<Gains<f64>>,
    pub goal: f64,
    pub goal_speed: f64,
    pub reel_speed: f64,
    pub impulse: f64,
}

#[derive(Clone, Default)]
pub(super) struct LinkRows {
    pub all: Vec<LinkRow>,
    pub awake: LaneSet,
    /// The chains that touch anything.
    pub touching: LaneSet,
    /// Those that run between two ends that don't yield.
    pub spanning: LaneSet,
    pub has_arms: bool,
    pub has_ropes: bool,
    /// Whether the last substep left its relaxing to this one.
    pub skipped_relax: bool,
}

impl LinkRows {
    /// Linked bodies sleep together, so a chain's first link speaks for it.
    pub fn begin(&mut self, batch: &ChainBatch, bodies: &Bodies) {
        for lane in 0..LANES {
            let first_link = [0, 1].map(|node| BodyId(batch.nodes[node].bodies.0[lane]));
            self.awake.set(lane, bodies.has_one_awake(first_link));
        }
        if core::mem::take(&mut self.has_arms) {
            self.all.clear();
        }
        self.all.resize(batch.segments.len(), LinkRow::default());
    }

    pub fn work(&self) -> usize {
        if self.awake.any() { self.all.len() } else { 0 }
    }

    pub fn lend(&mut self, batch: &ChainBatch, index: usize, lane: usize) -> LentLink {
        let row = &mut self.all[index];
        let number = |lanes: &Lanes| f64::read(lane, lanes);
        let vector = |[x, y]: &[Lanes; 2]| Vector { x: number(x), y: number(y) };
        let Gains { stiffness, damping } = &row.gains;
        let lent = LentLink {
            rows: [index, index + 1].map(|node| batch.nodes[node].rows.0[lane]),
            layout: Layout { arms: row.arms.each_ref().map(vector), gap: vector(&row.gap), ..Layout::default() },
            is_rope: row.ropes.has(lane),
            spring: row.springs.has(lane).then(|| Gains { stiffness: number(stiffness), damping: number(damping) }),
            goal: number(&row.goal),
            goal_speed: number(&row.goal_speed),
            reel_speed: number(&row.reel_speed),
            impulse: number(&row.impulse),
        };
        for lanes in [&mut self.awake, &mut row.live, &mut row.ropes, &mut row.springs] {
            lanes.set(lane, false);
        }
        lent
    }

    /// Places an irregular link.
    pub fn tie(&mut self, index: usize, lane: usize, link_ends: &LinkEnds) {
        let set = |lanes: &mut [Lanes; 2], value: Vec2| (lanes[0].0[lane], lanes[1].0[lane]) = value.into();
        let row = &mut self.all[index];
        set(&mut row.span, link_ends.span);
        for (lanes, arm) in row.arms.iter_mut().zip(link_ends.arms) {
            set(lanes, arm);
        }
        self.has_arms |= link_ends.arms != [Vec2::ZERO; 2];
    }
}

/// Each body's position, and what rounding has left out of it.
#[inline(always)]
fn places<S: Simd>(simd: S, indices: &RowIndices, bodies: &Bodies) -> [Wide<S>; 4] {
    columns(simd, |lane| {
        let body = &bodies[BodyId(indices.0[lane])];
        Vec4::new(body.position.x, body.position.y, body.carry.x, body.carry.y)
    })
}

/// The mass that a spring's frequency is meant for. It must not change as the bodies turn, or they could pump the
/// spring, so their inertias count only if neither can move.
#[inline(always)]
fn reduced_mass<S: Simd>(inverse_masses: &[[Wide<S>; 4]; 2], arms: &[[Lanes; 2]; 2]) -> Wide<S> {
    let simd: S = inverse_masses[0][0].simd;
    let mut moving = splat(simd, 0.0);
    let mut turning = splat(simd, 0.0);
    for (inverse_masses, arm) in inverse_masses.iter().zip(arms) {
        let [x, y] = load_both(simd, arm);
        moving += max(inverse_masses[0], inverse_masses[1]);
        turning += inverse_masses[2] * (x * x + y * y);
    }
    moving.simd_gt(0.0).select(moving, turning).inverse()
}

impl<S: Simd, const ARMS: bool> ChainPass<'_, S, ARMS> {
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn load(&mut self, bodies: &Bodies, contacts: &ContactCounts) {
        self.survey(bodies, contacts);
        let simd = self.simd;
        let step = self.step;
        let zero = splat(self.simd, 0.0);
        let counts = Lanes(self.batch.counts.map(|count| count.max(1) as f32)).load(simd);
        let slowest_closing = splat(simd, step.settings.push_out_speed) / counts;
        let jump = longest_move(step);
        let mut near = places(simd, &self.batch.nodes[0].bodies, bodies);
        self.link_rows.has_ropes = false;
        let links = self.batch.segments.iter_mut().zip(&mut self.link_rows.all).zip(self.batch.nodes.windows(2));
        for ((segment, row), nodes) in links {
            row.live = segment.present & self.link_rows.awake;
            row.ropes = segment.ropes & row.live;
            row.springs = segment.springs & row.live;
            self.link_rows.has_ropes |= row.ropes.any();
            if row.springs.any() {
                let inverse_masses = [
                    self.rows.inverse_masses.gather(simd, &nodes[0].rows),
                    self.rows.inverse_masses.gather(simd, &nodes[1].rows),
                ];
                let per_mass = segment.per_mass.mask(simd);
                let rates = [segment.stiffness.load(simd), segment.damping.load(simd)];
                let gains = Gains::new(rates, only(per_mass, splat(simd, 1.0)), step.substep_seconds)
                    .scaled(per_mass.select(reduced_mass(&inverse_masses, &row.arms), splat(simd, 1.0)));
                row.gains = Gains { stiffness: gains.stiffness.into(), damping: gains.damping.into() };
            }

            let far = places(simd, &nodes[1].bodies, bodies);
            let live = row.live.mask(simd);
            let regular = (!segment.irregular).mask(simd);
            for axis in 0..2 {
                row.span[axis].update(regular, (far[axis] - near[axis]) + (far[axis + 2] - near[axis + 2]));
                let arms = if ARMS { row.arms[1][axis].load(simd) - row.arms[0][axis].load(simd) } else { zero };
                row.gap[axis] = (row.span[axis].load(simd) + arms).into();
            }
            near = far;
            if ARMS {
                row.turned_arms = row.arms;
            }
            let [x, y] = load_both(simd, &row.gap);
            let distance = (x * x + y * y).sqrt();

            let length = segment.length.load(simd);
            let is_new = segment.unsolved.mask(simd);
            let lengthened = length - segment.last_length.load(simd);
            let old_excess = segment.excess.load(simd);
            let reeled = only(!(is_new | lengthened.abs().simd_gt(jump)), lengthened);
            let error = distance - (length - reeled);
            let excess = (is_new | (error - old_excess).abs().simd_gt(jump)).select(error, old_excess);
            let excess = row.ropes.mask(simd).select(clamp(excess, zero, max(error, zero)), excess);
            let excess = only((!row.springs).mask(simd), excess);
            let closing = max(slowest_closing, excess.abs() * EXCESS_DECAY) * step.seconds;
            let closed = clamp(excess, -closing, closing);
            let goal = length - reeled + excess;

            row.distance = distance.into();
            row.goal = goal.into();
            row.goal_speed = ((reeled - closed) / step.seconds).into();
            row.reel_speed = (reeled / step.seconds).into();
            row.strain_scale = (splat(simd, 1.0) / max(length, goal)).into();
            row.end_scale = (splat(simd, 1.0) / (length + (excess - closed))).into();
            row.impulse = only(live, segment.force.load(simd) * step.substep_seconds).into();
            row.total_impulse = Lanes::default();
            segment.excess.update(live, excess - closed);
            segment.last_length.update(live, length);
            segment.unsolved = segment.unsolved & !row.live;
        }
    }

    #[inline(always)]
    fn survey(&mut self, bodies: &Bodies, contacts: &ContactCounts) {
        let ChainBatch { nodes, counts, .. } = &*self.batch;
        for lane in self.link_rows.awake.lanes() {
            let body = |node: usize| BodyId(nodes[node].bodies.0[lane]);
            let is_anchored = |node: usize| bodies[body(node)].inverse_mass.truncate().min_element() == 0.0;
            let touches = contacts.total > 0 && (0..=counts[lane]).any(|node| contacts.of(body(node)) > 0);
            self.link_rows.touching.set(lane, touches);
            self.link_rows.spanning.set(lane, counts[lane] > 1 && is_anchored(0) && is_anchored(counts[lane]));
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn store(&mut self, strained: &mut Vec<Strain>) {
        let simd = self.simd;
        let mut failed = [LaneSet::NONE; 2];
        for ((segment, row), chain_node) in
            self.batch.segments.iter_mut().zip(&self.link_rows.all).zip(&self.system.chain_nodes)
        {
            let live = row.live.mask(simd);
            let error: Wide<S> = row.distance.load(simd) - (segment.length.load(simd) + segment.excess.load(simd));
            let speed: Wide<S> = chain_node.velocity[0].load(simd).abs() + chain_node.velocity[1].load(simd).abs();
            let [all, severe] = strained_lanes(row.ropes.mask(simd).select(error, error.abs()), speed, self.step);
            let rigid: LaneSet = row.live & !row.springs;
            failed = [failed[0] | (all & rigid), failed[1] | (severe & rigid)];
            segment.force.update(live, row.impulse.load(simd) / self.step.substep_seconds);
            segment.mean_force.update(live, row.total_impulse.load(simd) / self.step.seconds);
            segment.gap[0].update(live, row.gap[0].load(simd));
            segment.gap[1].update(live, row.gap[1].load(simd));
        }
        for lane in failed[0].lanes() {
            let body = BodyId(self.batch.nodes[0].movers.0[lane].max(self.batch.nodes[1].movers.0[lane]));
            strained.push(Strain { body, is_severe: failed[1].has(lane) });
        }
    }
}

impl LinkRow {
    /// The links that keep their length, or pull to.
    #[inline(always)]
    pub fn holding<S: Simd>(&self, simd: S) -> LaneSet {
        self.live & !(self.ropes & !LaneSet::of(self.impulse.load(simd).simd_gt(0.0)))
    }
}
