//! The tree of cells, and its edits.

use std::sync::Arc;

use super::patch::{Part, Patch};
use crate::geometry::outline::{
    Lattice, Region,
    region::{Bounds, Point},
};

/// A cell with more corners is halved.
const MAX_CORNERS: usize = 48;

/// But not one that is this few steps of the lattice across.
const SMALLEST_CELL: i64 = 1 << 16;

/// A tool with more corners is halved along with the cells, so that each meets only its own share.
const MAX_CORNERS_OF_A_TOOL: usize = 256;

/// It is off centre by a third, so that at every level the borders keep clear of round numbers, where people draw edges.
pub(super) const WHOLE_PLANE: Bounds = {
    let low: i64 = Lattice::LIMIT / 3 - 2 * Lattice::LIMIT;
    let high: i64 = low + 4 * Lattice::LIMIT;
    Bounds { min_x: low, max_x: high, min_y: low, max_y: high }
};

/// An island, and the id of the part that it was cut from.
type Sourced = (Region, Option<u32>);

#[derive(Clone)]
pub(super) enum Node {
    Empty,
    Leaf(Arc<Patch>),
    Branch(Arc<Branch>),
}

pub(super) struct Branch {
    halves: [Node; 2],
    bounds: Bounds,
}

fn halves_of(cell: Bounds) -> [Bounds; 2] {
    if cell.width() >= cell.height() {
        let middle: i64 = cell.min_x + cell.width() / 2;
        [Bounds { max_x: middle, ..cell }, Bounds { min_x: middle, ..cell }]
    } else {
        let middle: i64 = cell.min_y + cell.height() / 2;
        [Bounds { max_y: middle, ..cell }, Bounds { min_y: middle, ..cell }]
    }
}

fn clipped(region: &Region, cell: Bounds) -> Region {
    let Some(own) = region.bounds().filter(|own| own.is_intersect_border_exclude(&cell)) else {
        return Region::empty(region.lattice);
    };
    if cell.contains_rect(&own) {
        return region.clone();
    }
    let margin: i64 = SMALLEST_CELL;
    let [left, low] = [cell.min_x.max(own.min_x - margin), cell.min_y.max(own.min_y - margin)];
    let [right, high] = [cell.max_x.min(own.max_x + margin), cell.max_y.min(own.max_y + margin)];
    let window: Vec<Point> =
        [(left, low), (right, low), (right, high), (left, high)].map(|(x, y)| Point::new(x, y)).into();
    region.intersection(&Region { lattice: region.lattice, islands: vec![vec![window]] })
}

impl Node {
    fn branch(halves: [Self; 2]) -> Self {
        let bounds: Option<Bounds> = Bounds::with_optional_rects(halves[0].bounds(), halves[1].bounds());
        bounds.map_or(Self::Empty, |bounds| Self::Branch(Arc::new(Branch { halves, bounds })))
    }

    /// Of the ground in it.
    pub fn bounds(&self) -> Option<Bounds> {
        match self {
            Self::Empty => None,
            Self::Leaf(patch) => Some(patch.bounds),
            Self::Branch(branch) => Some(branch.bounds),
        }
    }

    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Empty, Self::Empty) => true,
            (Self::Leaf(own), Self::Leaf(other)) => Arc::ptr_eq(own, other),
            (Self::Branch(own), Self::Branch(other)) => Arc::ptr_eq(own, other),
            _ => false,
        }
    }

    fn touches(&self, area: Bounds) -> bool {
        self.bounds().is_some_and(|bounds| bounds.is_intersect_border_include(&area))
    }

    pub fn patches_in(&self, area: Bounds) -> Vec<&Arc<Patch>> {
        let mut patches: Vec<&Arc<Patch>> = Vec::new();
        let mut due: Vec<&Self> = vec![self];
        while let Some(node) = due.pop() {
            match node {
                Self::Leaf(patch) if node.touches(area) => patches.push(patch),
                Self::Branch(branch) if node.touches(area) => due.extend(&branch.halves),
                _ => {}
            }
        }
        patches
    }

    pub fn parts_in(&self, area: Bounds) -> impl Iterator<Item = &Part> {
        let parts = self.patches_in(area).into_iter().flat_map(|patch| &patch.parts);
        parts.filter(move |part| part.bounds.is_intersect_border_include(&area))
    }

    /// Adds the patches that only it has to the first list, and those that only `other` has to the second.
    pub fn compare<'a>(&'a self, other: &'a Self, changes: &mut [Vec<&'a Arc<Patch>>; 2]) {
        match (self, other) {
            _ if self.is(other) => {}
            (Self::Branch(own), Self::Branch(other)) => {
                for (own, other) in own.halves.iter().zip(&other.halves) {
                    own.compare(other, changes);
                }
            }
            _ => {
                changes[0].extend(self.patches_in(WHOLE_PLANE));
                changes[1].extend(other.patches_in(WHOLE_PLANE));
            }
        }
    }

    /// Itself, if `edit` changes neither half.
    fn with_halves(&self, branch: &Branch, cell: Bounds, mut edit: impl FnMut(&Self, Bounds) -> Self) -> Self {
        let cells: [Bounds; 2] = halves_of(cell);
        let halves: [Self; 2] = [0, 1].map(|side| edit(&branch.halves[side], cells[side]));
        let is_same: bool = halves.iter().zip(&branch.halves).all(|(new, old)| new.is(old));
        if is_same { self.clone() } else { Self::branch(halves) }
    }
}

pub(super) struct Builder {
    pub next_id: u32,
}

impl Builder {
    /// The `islands` lie within `cell`.
    pub fn build(&mut self, cell: Bounds, islands: Vec<Sourced>) -> Node {
        let corners: usize = islands.iter().map(|(island, _)| island.corner_count()).sum();
        if corners > MAX_CORNERS && cell.width() > SMALLEST_CELL {
            return Node::branch(halves_of(cell).map(|half| {
                let shares = islands.iter().flat_map(|(island, source)| sourced(clipped(island, half), *source));
                self.build(half, shares.collect())
            }));
        }
        let Some(patch) = Patch::new(self.next_id, cell, islands) else { return Node::Empty };
        self.next_id = patch.ids.end;
        Node::Leaf(Arc::new(patch))
    }

    pub fn subtract(&mut self, node: &Node, cell: Bounds, hole: &Region) -> Node {
        match node {
            _ if !hole.bounds().is_some_and(|area| node.touches(area)) => node.clone(),
            Node::Empty => Node::Empty,
            Node::Branch(branch) => node.with_halves(branch, cell, |half, cell| {
                let share: Option<Region> = (hole.corner_count() > MAX_CORNERS_OF_A_TOOL).then(|| clipped(hole, cell));
                self.subtract(half, cell, share.as_ref().unwrap_or(hole))
            }),
            Node::Leaf(patch) => {
                let rests: Vec<Region> = patch.regions().map(|region| region.difference(hole)).collect();
                if patch.regions().zip(&rests).all(|(old, rest)| is_alike(old, rest)) {
                    return node.clone();
                }
                let islands = rests.into_iter().zip(&patch.parts).flat_map(|(rest, part)| sourced(rest, Some(part.id)));
                self.build(cell, islands.collect())
            }
        }
    }

    pub fn add(&mut self, node: &Node, cell: Bounds, addition: &Region) -> Node {
        let addition: Region = clipped(addition, cell);
        match node {
            _ if addition.is_empty() => node.clone(),
            Node::Empty => self.build(cell, sourced(addition, None).collect()),
            Node::Branch(branch) => node.with_halves(branch, cell, |half, cell| self.add(half, cell, &addition)),
            Node::Leaf(patch) => {
                let old: Region = Region::merged(addition.lattice, patch.regions());
                let new: Region = old.union(&addition);
                if is_alike(&old, &new) { node.clone() } else { self.build(cell, sourced(new, None).collect()) }
            }
        }
    }

    /// Takes out the parts with these `ids`, which are in order and all lie within `area`.
    pub fn remove(&mut self, node: &Node, cell: Bounds, area: Bounds, ids: &[u32]) -> Node {
        let stays = |part: &&Part| ids.binary_search(&part.id).is_err();
        match node {
            Node::Branch(branch) if node.touches(area) => {
                node.with_halves(branch, cell, |half, cell| self.remove(half, cell, area, ids))
            }
            Node::Leaf(patch) if !patch.parts.iter().all(|part| stays(&part)) => {
                self.build(cell, patch.parts.iter().filter(stays).map(|it| (it.region.clone(), Some(it.id))).collect())
            }
            _ => node.clone(),
        }
    }
}

fn sourced(region: Region, source: Option<u32>) -> impl Iterator<Item = Sourced> {
    region.into_islands().map(move |island| (island, source))
}

/// For two of which one lies within the other. Rounding moves an outline by up to a step.
fn is_alike(old: &Region, new: &Region) -> bool {
    let [before, after] = [old, new].map(Region::measure);
    old.islands.len() == new.islands.len() && (before.area - after.area).abs() <= before.perimeter * old.lattice.step
}
