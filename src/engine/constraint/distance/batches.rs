//! Lays chains side by side in lanes. What a distance link remembers stays there between steps.

use core::ops::Range;

use bevy::math::Vec2;
use macro_rules_attribute::macro_rules_derive;

use super::chains::ChainLink;
use crate::{
    engine::{
        body::{Bodies, BodyId},
        constraint::{
            coloring::{Coloring, append_colors},
            link::{ChainPlace, Link, Place},
            spec::{DistanceKind, LinkLoad, LinkType},
        },
        parallel::{RowIndices, RowUse, are_disjoint},
        simd::{LANES, LaneSet, Lanes},
    },
    state::{Slab, impl_plain_value, impl_value},
};

/// What a distance link carries from step to step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DistanceState {
    /// In the last step, or `None` before the first.
    pub length: Option<f32>,
    /// How much longer it is let be for now, since it was made or teleported so.
    pub excess: f32,
    /// In the last substep.
    pub force: f32,
    /// Over the last step.
    pub mean_force: f32,
    /// From the first end to the second.
    pub gap: Vec2,
}

impl DistanceState {
    pub fn load(&self) -> LinkLoad {
        LinkLoad { force: self.gap.normalize_or_zero() * -self.mean_force, torque: 0.0, tension: self.mean_force }
    }
}

/// One link of each chain. The last five fields are their [`DistanceState`]s.
#[derive(Clone, Copy, Default)]
pub(crate) struct Segment {
    pub present: LaneSet,
    /// The chain runs from the link's second end to its first.
    pub flipped: LaneSet,
    pub ropes: LaneSet,
    pub springs: LaneSet,
    /// It is not [regular](Link::is_regular).
    pub irregular: LaneSet,
    pub unsolved: LaneSet,
    /// A spring's, as in `SpringDef`.
    pub per_mass: LaneSet,
    pub stiffness: Lanes,
    pub damping: Lanes,
    pub length: Lanes,
    pub last_length: Lanes,
    pub excess: Lanes,
    pub force: Lanes,
    pub mean_force: Lanes,
    /// Along the chain.
    pub gap: [Lanes; 2],
}

impl Segment {
    pub fn set_rule(&mut self, lane: usize, rule: &LinkType) {
        let &LinkType::Distance { length, kind } = rule else { return };
        self.length.0[lane] = length;
        self.ropes.set(lane, kind == DistanceKind::Rope);
        self.springs.set(lane, matches!(kind, DistanceKind::Spring(_)));
        if let DistanceKind::Spring(spring) = kind {
            self.stiffness.0[lane] = spring.stiffness;
            self.damping.0[lane] = spring.damping;
            self.per_mass.set(lane, spring.is_per_mass);
        }
    }

    fn clear(&mut self, lane: usize) {
        let Self {
            present,
            flipped,
            ropes,
            springs,
            irregular,
            unsolved,
            per_mass,
            stiffness,
            damping,
            length,
            last_length,
            excess,
            force,
            mean_force,
            gap: [x, y],
        } = self;
        for set in [present, flipped, ropes, springs, irregular, unsolved, per_mass] {
            set.set(lane, false);
        }
        for lanes in [stiffness, damping, length, last_length, excess, force, mean_force, x, y] {
            lanes.0[lane] = 0.0;
        }
    }

    fn heading(&self, lane: usize) -> f32 {
        if self.flipped.has(lane) { -1.0 } else { 1.0 }
    }

    pub fn tension(&self, lane: usize) -> DistanceState {
        DistanceState {
            length: (!self.unsolved.has(lane)).then_some(self.last_length.0[lane]),
            excess: self.excess.0[lane],
            force: self.force.0[lane],
            mean_force: self.mean_force.0[lane],
            gap: Vec2::new(self.gap[0].0[lane], self.gap[1].0[lane]) * self.heading(lane),
        }
    }

    pub fn set_tension(&mut self, lane: usize, tension: &DistanceState) {
        self.unsolved.set(lane, tension.length.is_none());
        self.last_length.0[lane] = tension.length.unwrap_or_default();
        self.excess.0[lane] = tension.excess;
        self.force.0[lane] = tension.force;
        self.mean_force.0[lane] = tension.mean_force;
        (self.gap[0].0[lane], self.gap[1].0[lane]) = (tension.gap * self.heading(lane)).into();
    }
}

/// The bodies between two segments. A chain that has ended has the static world.
#[derive(Clone, Copy, Default)]
pub(crate) struct NodeBodies {
    pub bodies: RowIndices,
    /// The same, with rows for the fixed anchors that move in this step.
    pub rows: RowIndices,
    /// The same, less those that are pinned.
    pub movers: RowIndices,
}

/// Up to eight chains that move no body in common.
#[derive(Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct ChainBatch {
    pub segments: Vec<Segment>,
    /// One more than the segments.
    pub nodes: Vec<NodeBodies>,
    /// How many links each chain has.
    pub counts: [usize; LANES],
    /// The lanes and the slots of the links that are not [regular](Link::is_regular).
    pub irregular: Vec<(u8, u32)>,
}

#[derive(Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct ChainBatches {
    pub all: Vec<ChainBatch>,
    /// The batches of each colour, which move no body in common either.
    pub colors: Vec<Range<usize>>,
}

impl ChainBatches {
    /// Gives each link a new place, and carries its tension there.
    pub fn rearranged(&self, chains: Vec<Vec<ChainLink>>, links: &mut Slab<Option<Link>>, bodies: &Bodies) -> Self {
        let mut coloring = Coloring::new(bodies);
        let color = |chain: Vec<ChainLink>| {
            (coloring.take(chain.iter().flat_map(|&(slot, _)| &links[slot]).flat_map(Link::bodies)), chain)
        };
        let mut colored: Vec<(usize, Vec<ChainLink>)> = chains.into_iter().map(color).collect();
        colored.sort_by_key(|(color, chain)| (*color, usize::MAX - chain.len()));
        let mut chain_batches = Self::default();
        for same_color in colored.chunk_by(|a, b| a.0 == b.0) {
            let start = chain_batches.all.len();
            for chains in same_color.chunks(LANES) {
                chain_batches.add(chains, self, links, bodies);
            }
            chain_batches.colors.push(start..chain_batches.all.len());
        }
        debug_assert!(chain_batches.is_properly_colored());
        chain_batches
    }

    /// The longest chain is first.
    fn add(&mut self, chains: &[(usize, Vec<ChainLink>)], old: &Self, links: &mut Slab<Option<Link>>, bodies: &Bodies) {
        let longest = chains[0].1.len();
        let segments = vec![Segment::default(); longest];
        let nodes = vec![NodeBodies::default(); longest + 1];
        let mut batch = ChainBatch { segments, nodes, ..ChainBatch::default() };
        for (lane, (_, chain)) in chains.iter().enumerate() {
            batch.counts[lane] = chain.len();
            for (index, &(slot, flipped)) in chain.iter().enumerate() {
                let (Some(link), segment) = (&mut links[slot], &mut batch.segments[index]) else { continue };
                segment.present.set(lane, true);
                segment.flipped.set(lane, flipped);
                segment.irregular.set(lane, !link.is_regular(bodies));
                segment.set_rule(lane, &link.spec.rule);
                if let Place::Chain(place) = link.place {
                    segment.set_tension(lane, &old.segment(place).tension(place.lane.into()));
                } else {
                    segment.set_tension(lane, &DistanceState::default());
                }
                batch.irregular.extend(segment.irregular.has(lane).then_some((lane as u8, slot)));
                link.place =
                    Place::Chain(ChainPlace { batch: self.all.len() as u32, segment: index as u32, lane: lane as u8 });
                for (node, side) in batch.nodes[index..].iter_mut().zip([flipped, !flipped]) {
                    let body = link.spec.ends[usize::from(side)].body;
                    node.bodies.0[lane] = body.0;
                    node.rows.0[lane] = body.0;
                    node.movers.0[lane] = if bodies[body].is_pinned() { BodyId::WORLD.0 } else { body.0 };
                }
            }
        }
        self.all.push(batch);
    }

    /// Empties the lane of the chain that has `place`.
    pub fn vacate(&mut self, place: ChainPlace) {
        let batch: &mut ChainBatch = &mut self.all[place.batch as usize];
        let lane = usize::from(place.lane);
        let count: usize = core::mem::take(&mut batch.counts[lane]);
        if count == 0 {
            return;
        }
        for segment in &mut batch.segments[..count] {
            segment.clear(lane);
        }
        for node in &mut batch.nodes {
            for indices in [&mut node.bodies, &mut node.rows, &mut node.movers] {
                indices.0[lane] = BodyId::WORLD.0;
            }
        }
        batch.irregular.retain(|&(other, _)| other != place.lane);
    }

    /// Puts `more` after the last batch that is in use, and returns where they start.
    pub fn append(&mut self, mut more: Self) -> u32 {
        let count: usize = self.all.iter().rposition(|batch| batch.counts != [0; LANES]).map_or(0, |last| last + 1);
        self.all.truncate(count);
        self.all.append(&mut more.all);
        append_colors(&mut self.colors, count, &more.colors);
        count as u32
    }

    pub fn segment(&self, place: ChainPlace) -> &Segment {
        &self.all[place.batch as usize].segments[place.segment as usize]
    }

    pub fn segment_mut(&mut self, place: ChainPlace) -> &mut Segment {
        &mut self.all[place.batch as usize].segments[place.segment as usize]
    }

    /// What the sweeps rely on to share a colour between threads.
    fn is_properly_colored(&self) -> bool {
        let uses = |(part, batch): (usize, &ChainBatch)| -> Vec<RowUse> {
            batch.nodes.iter().flat_map(|node| RowUse::all(part, &[node.bodies], &[node.movers])).collect()
        };
        self.colors.iter().all(|color| are_disjoint(self.all[color.clone()].iter().enumerate().flat_map(uses)))
    }
}

impl_plain_value!(Segment, NodeBodies);
