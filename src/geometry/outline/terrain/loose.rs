//! Finds the ground that a cut has set free.
//!
//! From each part beside the cut, a search crosses the seams until it finds a footing. It heads for the bedrock, and
//! patches are large away from the surface, so it is short however large the terrain is.

use core::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use bevy::math::DVec2;

use super::{
    Terrain,
    patch::Part,
    tree::{Builder, WHOLE_PLANE},
};
use crate::geometry::outline::{Region, region::Bounds};

/// What keeps ground in its place.
#[derive(Clone, Copy)]
pub(crate) struct Footing {
    /// The lowest and the highest corner of the area that holds whatever reaches into it. With none, all ground floats.
    pub bedrock: Option<[DVec2; 2]>,
    /// Ground that is thinner than this can't float.
    pub sliver: f64,
}

/// The parts that hang together and have no footing, in the order of their ids.
type Mass<'a> = Vec<&'a Part>;

struct Search<'a> {
    terrain: &'a Terrain,
    bedrock: Option<Region>,
    sliver: f64,
    held: BTreeSet<u32>,
}

impl Terrain {
    /// Takes out what has come loose since `before`, by a cut with `tool`, and returns each mass of it. Of an island that
    /// had no footing before, the largest part stays.
    pub fn shed(&mut self, before: &Self, tool: &Region, footing: Footing) -> Vec<Region> {
        let Some(area) = tool.bounds() else { return Vec::new() };
        let mut search = Search::new(self, footing);
        let mut seen: BTreeSet<u32> = BTreeSet::new();
        let mut masses: Vec<(Mass, &Part)> = Vec::new();
        for start in self.root.parts_in(area).filter(|part| part.id >= before.next_id) {
            if let Some(mass) = (!seen.contains(&start.id)).then(|| search.loose_mass(start)).flatten() {
                seen.extend(mass.iter().map(|part| part.id));
                masses.push((mass, start));
            }
        }
        let area_of = |mass: &Mass| mass.iter().map(|part| part.region.measure().area).sum::<f64>();
        masses.sort_by(|a, b| area_of(&b.0).total_cmp(&area_of(&a.0)));

        let mut earlier = Search::new(before, footing);
        let mut kept_islands: BTreeSet<u32> = BTreeSet::new();
        let mut loose: Vec<Region> = Vec::new();
        let mut parts: Vec<&Part> = Vec::new();
        for (mass, start) in masses {
            let region = || Region::merged(self.lattice, mass.iter().map(|part| &part.region));
            let is_thick = |part: &&Part| part.region.measure().thickness() >= footing.sliver;
            let is_sliver: bool = !mass.iter().any(is_thick) && region().measure().thickness() < footing.sliver;
            let source = before.root.parts_in(grown(start.bounds)).find(|part| Some(part.id) == start.source);
            let mut is_left_of_an_island = || {
                let island: Option<Mass> = source.and_then(|source| earlier.loose_mass(source));
                island.is_some_and(|island| kept_islands.insert(island[0].id))
            };
            if is_sliver || (footing.bedrock.is_some() && !is_left_of_an_island()) {
                loose.push(region());
                parts.extend(mass);
            }
        }

        let mut ids: Vec<u32> = parts.iter().map(|part| part.id).collect();
        ids.sort_unstable();
        if let Some(area) = parts.iter().map(|part| part.bounds).reduce(|a, b| Bounds::with_rects(&a, &b)) {
            let mut builder = Builder { next_id: self.next_id };
            self.root = builder.remove(&self.root, WHOLE_PLANE, area, &ids);
            self.next_id = builder.next_id;
        }
        loose
    }
}

/// By more than rounding can move a corner.
fn grown(bounds: Bounds) -> Bounds {
    Bounds::new(bounds.min_x - 8, bounds.max_x + 8, bounds.min_y - 8, bounds.max_y + 8)
}

impl<'a> Search<'a> {
    fn new(terrain: &'a Terrain, Footing { bedrock, sliver }: Footing) -> Self {
        let filled = |[low, high]: [DVec2; 2]| {
            Region::fill(terrain.lattice, &[vec![low, low.with_x(high.x), high, high.with_x(low.x)]], &[])
        };
        Self { terrain, bedrock: bedrock.map(filled), sliver, held: BTreeSet::new() }
    }

    fn is_held(&self, part: &Part) -> bool {
        self.held.contains(&part.id)
            || match &self.bedrock {
                Some(bedrock) => !part.region.intersection(bedrock).is_empty(),
                None => part.region.measure().thickness() >= self.sliver,
            }
    }

    /// `None` if `start` has a footing.
    fn loose_mass(&mut self, start: &'a Part) -> Option<Mass<'a>> {
        let goal: Bounds = self.bedrock.as_ref().and_then(Region::bounds).unwrap_or(start.bounds);
        let gap = |own: Bounds| {
            (goal.min_x - own.max_x).max(own.min_x - goal.max_x).max(0)
                + (goal.min_y - own.max_y).max(own.min_y - goal.max_y).max(0)
        };
        let mut found: BTreeMap<u32, &Part> = BTreeMap::from([(start.id, start)]);
        let mut due: BinaryHeap<Reverse<(i64, u32)>> = BinaryHeap::from([Reverse((0, start.id))]);
        while let Some(Reverse((_, id))) = due.pop() {
            let part: &Part = found[&id];
            if self.is_held(part) {
                self.held.extend(found.into_keys());
                return None;
            }
            for seam in &part.seams {
                let beyond = self.terrain.root.parts_in(seam.bounds());
                for other in beyond.filter(|other| other.seams.iter().any(|it| it.meets(seam))) {
                    if found.insert(other.id, other).is_none() {
                        due.push(Reverse((gap(other.bounds), other.id)));
                    }
                }
            }
        }
        Some(found.into_values().collect())
    }
}
