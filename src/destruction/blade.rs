//! What a cut is made with.

use bevy::math::{DAffine2, DVec2};

use crate::geometry::outline::{Lattice, Region};

#[derive(Clone, Debug)]
pub(super) enum Blade {
    Slice([DVec2; 2]),
    /// A shape, and the map from its own frame.
    Subtract(Region, DAffine2),
    Add(Region, DAffine2),
    Shatter {
        blow: DVec2,
        pieces: u32,
        seed: u32,
    },
}

impl Blade {
    pub fn moved(&self, map: DAffine2) -> Self {
        match self {
            Self::Slice(ends) => Self::Slice(ends.map(|end| map.transform_point2(end))),
            Self::Subtract(shape, place) => Self::Subtract(shape.clone(), map * *place),
            Self::Add(shape, place) => Self::Add(shape.clone(), map * *place),
            &Self::Shatter { blow, pieces, seed } => Self::Shatter { blow: map.transform_point2(blow), pieces, seed },
        }
    }

    /// The shape that it subtracts or adds. Any other has an empty one.
    pub fn shape(&self, lattice: Lattice) -> Region {
        match self {
            Self::Subtract(shape, place) | Self::Add(shape, place) => shape.transformed(*place, lattice),
            _ => Region::empty(lattice),
        }
    }
}
