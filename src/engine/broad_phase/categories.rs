//! What a tree knows of its items beside their bounds, so that a search can pass over whole branches.

use crate::{
    engine::{
        body::{Body, BodyKind},
        collider::{Collider, LayerFilter},
    },
    state::impl_plain_value,
};

/// Of one collider, or all that any under a node has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Categories {
    pub filter: LayerFilter,
    pub is_kinematic: bool,
    /// A bit for each size of [rubble](crate::engine::time_step::RUBBLE_RATIO), two to an octave. All else has every bit.
    pub sizes: u64,
}

/// Those of an item that was given none, which every search finds.
impl Default for Categories {
    fn default() -> Self {
        Self { filter: LayerFilter { layers: u32::MAX, mask: u32::MAX }, is_kinematic: true, sizes: u64::MAX }
    }
}

impl Categories {
    pub const NONE: Self = Self { filter: LayerFilter { layers: 0, mask: 0 }, is_kinematic: false, sizes: 0 };

    #[inline]
    pub fn of_collider(collider: &Collider, body: &Body) -> Self {
        // The collider of a link changes its shape with no notice.
        let may_be_rubble: bool = collider.is_compact() && !body.is_pinned() && body.links == 0;
        // A float's exponent, and the first bit after it.
        let size: u32 = body.max_extent.to_bits() >> (f32::MANTISSA_DIGITS - 2);
        let sizes: u64 = if may_be_rubble { 1u64.rotate_left(size) } else { u64::MAX };
        Self { filter: collider.spec.filter, is_kinematic: body.kind() == BodyKind::Kinematic, sizes }
    }

    /// What meets it, unless the two are surely rubble: sizes up to two bits apart differ by a factor of under 3.
    #[inline]
    pub fn unlike(self) -> Wanted {
        let alike: u64 = (0..5).fold(0, |all, shift| all | self.sizes.rotate_right(2).rotate_left(shift));
        if self.sizes == u64::MAX { Wanted::Meeting(self.filter) } else { Wanted::Sized(self.filter, !alike) }
    }

    pub fn of(item: u32, all: &[Self]) -> Self {
        all.get(item as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub fn add(&mut self, other: Self) {
        self.filter.layers |= other.filter.layers;
        self.filter.mask |= other.filter.mask;
        self.is_kinematic |= other.is_kinematic;
        self.sizes |= other.sizes;
    }
}

/// What a search is after. It may be shown other items too.
#[derive(Clone, Copy)]
pub(crate) enum Wanted {
    All,
    Meeting(LayerFilter),
    /// What meets the filter, and has one of the sizes.
    Sized(LayerFilter, u64),
    Immovable,
}

impl Wanted {
    #[inline(always)]
    pub(super) fn may_be_among(self, categories: impl Fn() -> Categories) -> bool {
        match self {
            Self::All => true,
            Self::Meeting(filter) => filter.meets(categories().filter),
            Self::Sized(filter, sizes) => filter.meets(categories().filter) & (categories().sizes & sizes != 0),
            Self::Immovable => categories().is_kinematic,
        }
    }
}

impl_plain_value!(Categories);
