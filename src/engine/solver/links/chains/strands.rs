//! Distance links within a step: how they start it, and what they leave for the next.

use bevy::math::{Vec2, Vec4};
use fearless_simd::{Simd, prelude::*};

use super::{
    super::ends::{Tether, longest_move},
    Chains,
};
use crate::engine::{
    Bodies, BodyId,
    graph::Graph,
    lanes::{LANES, LaneSet, Lanes, Wide, clamp, columns, load_both, max, only, splat},
    links::{Bundle, Spring},
    shared::Picks,
};

/// An excess shrinks at least by this many times its own size in a second.
const EXCESS_DECAY: f32 = 4.0;

/// A segment within a step. The fields that most need are first.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Strand {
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
    /// A spring's [gains](Spring::gains).
    pub gains: [Lanes; 2],
    /// From each centre of mass to its anchor: as the step starts, and as of the last move.
    pub arms: [[Lanes; 2]; 2],
    pub turned_arms: [[Lanes; 2]; 2],
}

#[derive(Clone, Default)]
pub(super) struct Strands {
    pub all: Vec<Strand>,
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

impl Strands {
    /// Linked bodies sleep together, so a chain's first link speaks for it.
    pub fn begin(&mut self, bundle: &Bundle, bodies: &Bodies) {
        for lane in 0..LANES {
            let first_link = [0, 1].map(|node| BodyId(bundle.nodes[node].bodies.0[lane]));
            self.awake.set(lane, bodies.has_one_awake(first_link));
        }
        if core::mem::take(&mut self.has_arms) {
            self.all.clear();
        }
        self.all.resize(bundle.segments.len(), Strand::default());
    }

    pub fn work(&self) -> usize {
        if self.awake.any() { self.all.len() } else { 0 }
    }

    /// Places an irregular link.
    pub fn tie(&mut self, index: usize, lane: usize, tether: &Tether) {
        let set = |lanes: &mut [Lanes; 2], value: Vec2| (lanes[0].0[lane], lanes[1].0[lane]) = value.into();
        let strand = &mut self.all[index];
        set(&mut strand.span, tether.span);
        strand.arms.iter_mut().zip(tether.arms).for_each(|(lanes, arm)| set(lanes, arm));
        self.has_arms |= tether.arms != [Vec2::ZERO; 2];
    }
}

/// Each body's position, and what rounding has left out of it.
#[inline(always)]
fn places<S: Simd>(simd: S, picks: &Picks, bodies: &Bodies) -> [Wide<S>; 4] {
    columns(simd, |lane| {
        let body = &bodies[BodyId(picks.0[lane])];
        Vec4::new(body.position.x, body.position.y, body.carry.x, body.carry.y)
    })
}

impl<S: Simd, const ARMS: bool> Chains<'_, S, ARMS> {
    #[inline(always)]
    pub(super) fn load(&mut self, bodies: &Bodies, graph: &Graph) {
        self.survey(bodies, graph);
        let (simd, step, zero) = (self.simd, self.step, splat(self.simd, 0.0));
        let counts = Lanes(self.bundle.counts.map(|count| count.max(1) as f32)).load(simd);
        let (slowest_closing, jump) = (splat(simd, step.settings.push_out_speed) / counts, longest_move(step));
        let mut near = places(simd, &self.bundle.nodes[0].bodies, bodies);
        self.strands.has_ropes = false;
        let links = self.bundle.segments.iter_mut().zip(&mut self.strands.all).zip(&self.bundle.nodes[1..]);
        for ((segment, strand), node) in links {
            strand.live = segment.present & self.strands.awake;
            (strand.ropes, strand.springs) = (segment.ropes & strand.live, segment.springs & strand.live);
            self.strands.has_ropes |= strand.ropes.any();
            for lane in strand.springs.lanes() {
                let spring =
                    Spring { frequency: segment.frequency.0[lane], damping_ratio: segment.damping_ratio.0[lane] };
                [strand.gains[0].0[lane], strand.gains[1].0[lane]] = spring.gains(step.substep_seconds);
            }

            let far = places(simd, &node.bodies, bodies);
            let (live, regular) = (strand.live.mask(simd), (!segment.irregular).mask(simd));
            for axis in 0..2 {
                strand.span[axis].update(regular, (far[axis] - near[axis]) + (far[axis + 2] - near[axis + 2]));
                let arms = if ARMS { strand.arms[1][axis].load(simd) - strand.arms[0][axis].load(simd) } else { zero };
                strand.gap[axis] = (strand.span[axis].load(simd) + arms).into();
            }
            near = far;
            if ARMS {
                strand.turned_arms = strand.arms;
            }
            let [x, y] = load_both(simd, &strand.gap);
            let distance = (x * x + y * y).sqrt();

            let (length, is_new) = (segment.length.load(simd), segment.unsolved.mask(simd));
            let (lengthened, old_excess) = (length - segment.last_length.load(simd), segment.excess.load(simd));
            let reeled = only(!(is_new | lengthened.abs().simd_gt(jump)), lengthened);
            let error = distance - (length - reeled);
            let excess = (is_new | (error - old_excess).abs().simd_gt(jump)).select(error, old_excess);
            let excess = strand.ropes.mask(simd).select(clamp(excess, zero, max(error, zero)), excess);
            let excess = only((!strand.springs).mask(simd), excess);
            let closing = max(slowest_closing, excess.abs() * EXCESS_DECAY) * step.seconds;
            let (closed, goal) = (clamp(excess, -closing, closing), length - reeled + excess);

            (strand.distance, strand.goal) = (distance.into(), goal.into());
            strand.goal_speed = ((reeled - closed) / step.seconds).into();
            strand.reel_speed = (reeled / step.seconds).into();
            strand.strain_scale = (splat(simd, 1.0) / max(length, goal)).into();
            strand.end_scale = (splat(simd, 1.0) / (length + (excess - closed))).into();
            strand.impulse = only(live, segment.force.load(simd) * step.substep_seconds).into();
            strand.total_impulse = Lanes::default();
            segment.excess.update(live, excess - closed);
            segment.last_length.update(live, length);
            segment.unsolved = segment.unsolved & !strand.live;
        }
    }

    #[inline(always)]
    fn survey(&mut self, bodies: &Bodies, graph: &Graph) {
        let Bundle { nodes, counts, .. } = &*self.bundle;
        for lane in self.strands.awake.lanes() {
            let body = |node: usize| BodyId(nodes[node].bodies.0[lane]);
            let is_anchored = |node: usize| bodies[body(node)].lightness.truncate().min_element() == 0.0;
            let touches = graph.contact_count > 0 && (0..=counts[lane]).any(|node| graph.degree(body(node)) > 0);
            self.strands.touching.set(lane, touches);
            self.strands.spanning.set(lane, counts[lane] > 1 && is_anchored(0) && is_anchored(counts[lane]));
        }
    }

    #[inline(always)]
    pub(super) fn store(&mut self) {
        let simd = self.simd;
        for (segment, strand) in self.bundle.segments.iter_mut().zip(&self.strands.all) {
            let live = strand.live.mask(simd);
            segment.force.update(live, strand.impulse.load(simd) / self.step.substep_seconds);
            segment.mean_force.update(live, strand.total_impulse.load(simd) / self.step.seconds);
            segment.gap[0].update(live, strand.gap[0].load(simd));
            segment.gap[1].update(live, strand.gap[1].load(simd));
        }
    }
}

impl Strand {
    /// The links that keep their length, or pull to.
    #[inline(always)]
    pub fn holding<S: Simd>(&self, simd: S) -> LaneSet {
        self.live & !(self.ropes & !LaneSet::of(self.impulse.load(simd).simd_gt(0.0)))
    }
}
