//! The ground in one cell of a terrain.

use core::ops::Range;

use bevy::math::DVec2;

use crate::geometry::outline::{
    Region, Ring, edges, pieces,
    region::{Bounds, Point},
};

/// Rounding may move a point on a cell's border by a few steps of the lattice.
const ON_THE_BORDER: i64 = 32;

pub(crate) struct Patch {
    /// Its pieces and its parts are both numbered from the start of this.
    pub ids: Range<u32>,
    /// Convex.
    pub pieces: Vec<Ring>,
    pub(super) parts: Vec<Part>,
    pub(super) bounds: Bounds,
    cell: Bounds,
}

/// One island within the cell.
pub(super) struct Part {
    pub id: u32,
    /// The part that it was cut from.
    pub source: Option<u32>,
    pub region: Region,
    pub bounds: Bounds,
    pub seams: Vec<Seam>,
}

/// An edge on the border of the cell, beyond which the ground may go on.
#[derive(Clone, Copy)]
pub(super) struct Seam {
    is_upright: bool,
    /// Where the border is.
    across: i64,
    /// From the edge's start to its end.
    along: [i64; 2],
}

impl Seam {
    fn on([start, end]: [Point; 2], cell: Bounds) -> Option<Self> {
        let lies_on = |ends: [i64; 2], border: i64| ends.iter().all(|end| (end - border).abs() <= ON_THE_BORDER);
        let upright = [cell.min_x, cell.max_x].into_iter().find(|&x| lies_on([start.x, end.x], x));
        let level = [cell.min_y, cell.max_y].into_iter().find(|&y| lies_on([start.y, end.y], y));
        let upright = upright.map(|across| Self { is_upright: true, across, along: [start.y, end.y] });
        upright.or(level.map(|across| Self { is_upright: false, across, along: [start.x, end.x] }))
    }

    /// Holds it, and a little of the cell beyond.
    pub fn bounds(&self) -> Bounds {
        let [near, far] = [self.across - ON_THE_BORDER, self.across + ON_THE_BORDER];
        let [low, high] = self.span();
        if self.is_upright { Bounds::new(near, far, low, high) } else { Bounds::new(low, high, near, far) }
    }

    fn span(&self) -> [i64; 2] {
        [self.along[0].min(self.along[1]), self.along[0].max(self.along[1])]
    }

    pub fn meets(&self, other: &Self) -> bool {
        let [low, high] = self.span();
        let [other_low, other_high] = other.span();
        (self.is_upright, self.across) == (other.is_upright, other.across)
            && high.min(other_high) - low.max(other_low) > ON_THE_BORDER
    }
}

impl Patch {
    /// Each of the `islands` comes with its source. `None` if there are none.
    pub(super) fn new(first_id: u32, cell: Bounds, islands: Vec<(Region, Option<u32>)>) -> Option<Self> {
        let part = |(place, (region, source)): (u32, (Region, Option<u32>))| {
            let sides = region.islands.iter().flatten().flat_map(|ring| edges(ring));
            let seams: Vec<Seam> = sides.filter_map(|side| Seam::on(side, cell)).collect();
            Some(Part { id: first_id + place, source, bounds: region.bounds()?, region, seams })
        };
        let parts: Vec<Part> = (0..).zip(islands).filter_map(part).collect();
        let bounds: Bounds = parts.iter().map(|part| part.bounds).reduce(|a, b| Bounds::with_rects(&a, &b))?;
        let pieces: Vec<Ring> = parts.iter().flat_map(|part| pieces::of_region(&part.region)).collect();
        let ids: Range<u32> = first_id..first_id + pieces.len().max(parts.len()) as u32;
        Some(Self { ids, pieces, parts, bounds, cell })
    }

    pub fn regions(&self) -> impl Iterator<Item = &Region> {
        self.parts.iter().map(|part| &part.region)
    }

    /// Its edges, less those that only divide it from the next patch.
    #[cfg_attr(not(feature = "overlays"), expect(dead_code))]
    pub fn surface(&self) -> impl Iterator<Item = [DVec2; 2]> {
        self.regions().flat_map(|region| {
            let sides = region.islands.iter().flatten().flat_map(|ring| edges(ring));
            sides
                .filter(|&side| Seam::on(side, self.cell).is_none())
                .map(|side| side.map(|it| region.lattice.place(it)))
        })
    }
}
