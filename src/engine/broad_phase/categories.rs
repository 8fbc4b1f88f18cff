//! What a tree knows of its items beside their bounds, so that a search can pass over whole branches.

use crate::{engine::collider::LayerFilter, state::impl_plain_value};

/// Of one collider, or all that any under a node has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Categories {
    pub filter: LayerFilter,
    pub is_kinematic: bool,
}

/// Those of an item that was given none, which every search finds.
impl Default for Categories {
    fn default() -> Self {
        Self { filter: LayerFilter { layers: u32::MAX, mask: u32::MAX }, is_kinematic: true }
    }
}

impl Categories {
    pub const NONE: Self = Self { filter: LayerFilter { layers: 0, mask: 0 }, is_kinematic: false };

    pub fn of(item: u32, all: &[Self]) -> Self {
        all.get(item as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub fn add(&mut self, other: Self) {
        self.filter.layers |= other.filter.layers;
        self.filter.mask |= other.filter.mask;
        self.is_kinematic |= other.is_kinematic;
    }
}

/// What a search is after. It may be shown other items too.
#[derive(Clone, Copy)]
pub(crate) enum Wanted {
    All,
    Meeting(LayerFilter),
    Immovable,
}

impl Wanted {
    #[inline(always)]
    pub(super) fn may_be_among(self, categories: impl FnOnce() -> Categories) -> bool {
        match self {
            Self::All => true,
            Self::Meeting(filter) => filter.meets(categories().filter),
            Self::Immovable => categories().is_kinematic,
        }
    }
}

impl_plain_value!(Categories);
