//! A large region in small patches, so that an edit costs only what it touches.
//!
//! The plane is halved until each cell has few corners. An edit copies the way down to the cells that it changes, and shares
//! the rest with earlier versions, which is also how two versions are told apart.

mod loose;
mod patch;
mod tree;

use std::sync::Arc;

use bevy::math::{DAffine2, DVec2};

pub(crate) use loose::Footing;
pub(crate) use patch::Patch;
use tree::{Builder, Node, WHOLE_PLANE};

use super::{Lattice, Region, region::Bounds};

/// A slit is this many steps of the lattice wide: less than an `f32` can show, but enough to part what it divides.
const SLIT: f64 = 1024.0;

#[derive(Clone)]
pub(crate) struct Terrain {
    lattice: Lattice,
    root: Node,
    /// No two patches, however far apart in time, are given the same ids.
    next_id: u32,
}

impl Default for Terrain {
    fn default() -> Self {
        Self::new(Region::empty(Lattice::around([DVec2::ONE].into_iter())))
    }
}

impl Terrain {
    pub fn new(region: Region) -> Self {
        let lattice: Lattice = region.lattice;
        let mut builder = Builder { next_id: 0 };
        let root: Node = builder.build(WHOLE_PLANE, region.into_islands().map(|island| (island, None)).collect());
        Self { lattice, root, next_id: builder.next_id }
    }

    pub fn lattice(&self) -> Lattice {
        self.lattice
    }

    /// Its lowest and its highest corner, unless it is empty.
    pub fn bounds(&self) -> Option<[DVec2; 2]> {
        let Bounds { min_x, max_x, min_y, max_y } = self.root.bounds()?;
        Some([(min_x, min_y), (max_x, max_y)].map(|(x, y)| DVec2::new(x as f64, y as f64) * self.lattice.step))
    }

    /// In the order of their ids.
    pub fn patches(&self) -> Vec<&Arc<Patch>> {
        let mut patches: Vec<&Arc<Patch>> = self.root.patches_in(WHOLE_PLANE);
        patches.sort_unstable_by_key(|patch| patch.ids.start);
        patches
    }

    /// The patches that only `self` has, and those that only `newer` has, each in the order of their ids.
    pub fn changes_to<'a>(&'a self, newer: &'a Self) -> [Vec<&'a Arc<Patch>>; 2] {
        let mut changes: [Vec<&Arc<Patch>>; 2] = Default::default();
        self.root.compare(&newer.root, &mut changes);
        for patches in &mut changes {
            patches.sort_unstable_by_key(|patch| patch.ids.start);
        }
        changes
    }

    /// With no ground, and another lattice.
    pub fn emptied(&self, lattice: Lattice) -> Self {
        Self { lattice, root: Node::Empty, next_id: self.next_id }
    }

    /// Whether there is ground within `distance` of `point`.
    pub fn is_within(&self, point: DVec2, distance: f64) -> bool {
        let area = Bounds::with_ab(self.lattice.snap(point - distance), self.lattice.snap(point + distance));
        self.root.parts_in(area).any(|part| part.region.distance_to(point) <= distance)
    }

    /// All of it in one.
    pub fn region(&self) -> Region {
        Region::merged(self.lattice, self.patches().into_iter().flat_map(|patch| patch.regions()))
    }

    pub fn without(&self, hole: &Region) -> Self {
        self.edited(hole, |builder| builder.subtract(&self.root, WHOLE_PLANE, hole))
    }

    pub fn with(&self, addition: &Region) -> Self {
        self.edited(addition, |builder| builder.add(&self.root, WHOLE_PLANE, addition))
    }

    /// What to subtract for a cut along a line.
    pub fn slit(&self, [start, end]: [DVec2; 2]) -> Region {
        let aside: DVec2 = (end - start).normalize_or_zero().perp() * (0.5 * SLIT * self.lattice.step);
        Region::fill(self.lattice, &[vec![start - aside, end - aside, end + aside, start + aside]], &[])
    }

    fn edited(&self, tool: &Region, edit: impl FnOnce(&mut Builder) -> Node) -> Self {
        debug_assert_eq!(tool.lattice, self.lattice);
        let mut builder = Builder { next_id: self.next_id };
        let root: Node = edit(&mut builder);
        Self { lattice: self.lattice, root, next_id: builder.next_id }
    }

    /// Whether it is this very version.
    pub fn is(&self, other: &Self) -> bool {
        self.root.is(&other.root)
    }
}

impl PartialEq for Terrain {
    fn eq(&self, other: &Self) -> bool {
        self.is(other) || self.region().rings(DAffine2::IDENTITY) == other.region().rings(DAffine2::IDENTITY)
    }
}

impl core::fmt::Debug for Terrain {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter.debug_struct("Terrain").field("bounds", &self.bounds()).finish_non_exhaustive()
    }
}
