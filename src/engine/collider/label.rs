//! What the engine hands back to say which collider it means.

use bevy::{
    ecs::entity::Entity,
    math::{IVec2, UVec2},
};
use macro_rules_attribute::macro_rules_derive;

use crate::state::{impl_plain_value, impl_value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct ColliderLabel {
    pub order: SortKey,
    pub collider: Entity,
    /// A static collider is its own body.
    pub body: Entity,
}

impl ColliderLabel {
    pub const NONE: Self = Self::new(0, Entity::PLACEHOLDER, Entity::PLACEHOLDER);

    /// Of the first piece of the entity with that key.
    pub const fn new(key: u64, collider: Entity, body: Entity) -> Self {
        Self { order: SortKey { key, piece: PieceId(0) }, collider, body }
    }

    #[cfg(feature = "fluids")]
    pub fn is_a_link_half(&self) -> bool {
        self.order.piece.kind() == Some(PieceId::LINK_HALF)
    }

    /// Its cell, if it is of a tile map.
    #[inline]
    pub fn cell(&self) -> Option<IVec2> {
        self.order.piece.as_cell().map(|cell| cell.as_ivec2())
    }
}

/// Unique, and the same from run to run. Reports are sorted by it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SortKey {
    /// The entity's.
    pub key: u64,
    pub piece: PieceId,
}

impl SortKey {
    /// Tells one pair of colliders from all others, whichever is first.
    pub fn of_pair(a: Self, b: Self) -> [Self; 2] {
        [a.min(b), a.max(b)]
    }

    /// The same for all pieces of a polygon or a polyline. Each cell of a tile map is a whole.
    pub fn whole(self) -> Self {
        let index_bits = if self.piece.as_cell().is_some() { 0 } else { u32::MAX.into() };
        Self { piece: PieceId(self.piece.0 & !index_bits), ..self }
    }
}

/// One convex piece among an entity's colliders.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PieceId(u64);

impl PieceId {
    const CELL: u64 = 1 << 63;
    /// The kind of a half of a solid link.
    pub const LINK_HALF: u8 = u8::MAX;

    pub fn new(kind: u8, index: u32) -> Self {
        Self(u64::from(kind) << 32 | u64::from(index))
    }

    pub fn cell(cell: UVec2) -> Self {
        Self(Self::CELL | u64::from(cell.y) << 32 | u64::from(cell.x))
    }

    /// `None` for a cell.
    pub fn kind(self) -> Option<u8> {
        u8::try_from(self.0 >> 32).ok()
    }

    pub fn as_cell(self) -> Option<UVec2> {
        (self.0 & Self::CELL != 0).then_some(UVec2::new(self.0 as u32, ((self.0 & !Self::CELL) >> 32) as u32))
    }
}

impl_plain_value!(SortKey, PieceId);
